from itertools import islice

import numpy as np
import oracle
import pytest
from cases import training_error, validation_error, with_penalties, with_training
from numpy.testing import assert_array_equal

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.generators import usual
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.links import Link
from playground.project import Project
from playground.training import history
from playground.training.history import History, Record
from playground.training.optimizers.table import OPTIMIZERS, Memory, Training

FIRST_ORDER = [name for name, entry in OPTIMIZERS.items() if not entry.full_batch]


def started(name="circle", **training):
    return Project.start(Experiment(Data(usual(name)), training=Training(**training)))


def overfitting(**training):
    return with_training(Project.start(lesson("early-stopping").opening), **training)


def curves(project):
    return [(r.epoch, r.training_error, r.validation_error) for r in project.run.history.records]


def assert_same_run(one, other):
    assert_array_equal(one.weights, other.weights)
    assert curves(one) == curves(other)


def test_the_same_seed_gives_the_same_run():
    assert_same_run(started().train(5), started().train(5))
    assert curves(started().with_initialization(seed=9).train(5)) != curves(started().train(5))


def test_the_curves_show_the_mean_error_without_the_penalty(monkeypatch):
    monkeypatch.setattr("playground.network.network._EXAMPLES_PER_PASS", 25)
    project = with_penalties(started(), l2=0.01).train(3)
    expected = [
        oracle.mean_error(project, project.weights, batch) for batch in project.dataset.batches.values()
    ]
    assert [training_error(project), validation_error(project)] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("optimizer", FIRST_ORDER)
@pytest.mark.parametrize("batch", [1, 32, 0])
def test_resuming_from_any_snapshot_equals_a_straight_run(optimizer, batch):
    snapshots = list(islice(started(optimizer=optimizer, rate=0.03, batch=batch).snapshots(), 9))
    straight = snapshots[-1]
    assert any(snapshot.run.position for snapshot in snapshots) == (batch == 1)
    for snapshot in snapshots[:-1]:
        assert_same_run(snapshot.train(straight.epoch - snapshot.epoch), straight)
    assert_same_run(straight.at_epoch(1).train(straight.epoch - 1), straight)


@pytest.mark.parametrize("problem", ["sine", "saddle"])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
@pytest.mark.parametrize("batch", [1, 10, 0])
def test_rate_10_on_a_regression_stops_with_finite_weights(problem, optimizer, batch):
    project = started(problem, optimizer=optimizer, rate=10, batch=batch).train(50)
    assert project.run.stopped == "diverged"
    assert np.isfinite(curves(project)).all()
    assert_array_equal(project.weights, project.run.history.records[-1].weights)
    assert np.isfinite(project.predict(project.dataset.examples.inputs)).all()

    calmer = with_training(project, rate=0.01).train(20)
    assert calmer.run.stopped is None
    assert training_error(calmer) < training_error(project)


@pytest.mark.parametrize("batch", [1, 10, 0])
def test_adam_s_bounded_steps_keep_rate_10_finite(batch):
    project = started("sine", optimizer="adam", rate=10, batch=batch).train(50)
    assert np.isfinite(curves(project)).all()
    assert np.abs(project.weights).max() < 1000


@pytest.mark.parametrize("optimizer", FIRST_ORDER)
def test_the_largest_rate_stops_every_optimizer_that_has_one(optimizer):
    project = started("saddle", optimizer=optimizer, rate=1e6).train(50)
    assert project.run.stopped == "diverged"
    assert np.isfinite(curves(project)).all()


@pytest.mark.parametrize("problem", ["circle", "sine", "blobs"])
@pytest.mark.parametrize("batch", [10, 0])
def test_decay_10_at_rate_0_3_stops_however_often_it_is_played(problem, batch):
    project = with_penalties(started(problem, rate=0.3, batch=batch), l2=10)
    for _ in range(5):
        project = project.train(100)
        assert project.run.stopped == "diverged"
        assert np.isfinite(curves(project)).all()
        assert np.isfinite(project.weights).all()


@pytest.mark.parametrize("problem", ["circle", "blobs", "labels", "sine", "saddle"])
@pytest.mark.parametrize("optimizer", FIRST_ORDER)
def test_a_healthy_run_never_stops(problem, optimizer):
    start = started(problem, optimizer=optimizer, rate=OPTIMIZERS[optimizer].usual_rate)
    project = start.train(30)
    assert (project.epoch, project.run.stopped) == (30, None)
    assert training_error(project) < training_error(start)


def test_a_huge_weight_typed_mid_run_is_no_divergence():
    assert started().train(2).with_weight(Link(1, 0, 0, 0), 1e12).train(3).run.stopped is None


def test_restore_returns_to_the_lowest_validation_error_of_all_epochs(monkeypatch):
    monkeypatch.setattr(history, "MOST_RECORDS", 8)
    snapshots = list(islice(overfitting().snapshots(), 200))
    best, last = min(snapshots, key=validation_error), snapshots[-1]
    assert best.epoch % last.run.history.stride
    assert last.restored().epoch == best.epoch
    assert_array_equal(last.restored().weights, best.weights)
    assert curves(last.restored()) == curves(last)
    assert_array_equal(last.restored().train(200 - best.epoch).weights, last.weights)


def test_without_validation_there_is_no_best_epoch_and_no_patience():
    project = Project.start(Experiment(Data(validation=0), training=Training(patience=1))).train(5)
    assert project.epoch == 5
    with pytest.raises(Refusal, match="without validation examples"):
        project.restored()


def test_patience_stops_the_run_and_playing_on_grants_it_anew():
    stopped = overfitting(patience=25).train(1000)
    assert stopped.run.stopped == "patience"
    assert stopped.epoch == stopped.run.history.best.epoch + 25
    for resumed in (stopped, stopped.train(3)):
        assert resumed.train(1000).epoch == stopped.epoch + 25


def test_training_on_from_an_earlier_epoch_replaces_the_later_ones(monkeypatch):
    monkeypatch.setattr(history, "MOST_RECORDS", 16)
    late = overfitting().train(200)
    earlier = late.at_epoch(17)
    assert earlier.epoch == 16
    assert curves(earlier) == curves(late)
    branch = with_training(earlier, rate=0.001).train(2)
    assert [epoch for epoch, *_ in curves(branch)] == [0, 16, 18]
    assert branch.run.history.best.epoch <= 18
    assert_same_run(late.at_epoch(0).train(10), overfitting().train(10))


@pytest.mark.parametrize(("weights", "most"), [(30, 1024), (10_000, 279), (300_000, 32)])
def test_the_history_stays_bounded_and_evenly_spread(weights, most):
    array = np.zeros(weights)
    records = [Record(epoch, array, Memory(), 0.0, abs(epoch - 1001.0)) for epoch in range(5000)]
    kept = History.starting_with(records[0])
    for record in records[1:]:
        kept = kept.with_record(record)
        assert len(kept.kept) <= most
    assert len(kept.kept) > most / 2
    assert [record.epoch for record in kept.records] == sorted({*range(0, 5000, kept.stride), 1001, 4999})
