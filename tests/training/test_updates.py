"""Training with dropout, batch normalization, schedules and clipping."""

import numpy as np
import pytest
from additions_oracle import everything, mean_error, net_outputs, project_with
from numpy.testing import assert_allclose, assert_array_equal

from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network.layers import Dense
from playground.topics.backprop.walk import trace_next_update

EVERYTHING = {
    "optimizer": "adamw",
    "decay": 0.1,
    "schedule": "warmup-cosine",
    "schedule_epochs": 5,
    "clip": 0.3,
}


def test_training_resumes_to_the_bit_from_a_file_saved_within_an_epoch(tmp_path):
    start = project_with(*everything(), **EVERYTHING)
    save_project(start.train(2).after_one_update(), tmp_path / "p.nnp")
    opened, whole = open_project(tmp_path / "p.nnp"), start.train(5)
    assert opened.run.position == 10
    for resumed in (opened.train(3), opened.at_epoch(1).train(4), opened.rewound().train(5)):
        assert_array_equal(resumed.weights, whole.weights)
        assert_array_equal(resumed.run.statistics, whole.run.statistics)


def test_the_walk_shows_the_update_that_training_makes():
    project = project_with(*everything(), **EVERYTHING).train(2).after_one_update()
    trace, after = trace_next_update(project)[0], project.after_one_update()
    assert_array_equal(trace.new_weights, after.weights)
    assert_array_equal(trace.new_statistics, after.run.statistics)
    assert not np.array_equal(trace.network.mode.masks[1], trace_next_update(after)[0].network.mode.masks[1])


def test_curves_and_predictions_are_those_of_the_whole_network():
    project = project_with(*everything()).train(4)
    architecture, batches = project.experiment.architecture, project.dataset.batches
    for record in project.run.history.records:
        for part, error in [("training", record.training_error), ("validation", record.validation_error)]:
            assert error == pytest.approx(
                mean_error(architecture, record.weights, batches[part], record.statistics)
            )
    rows = project.dataset.examples.inputs
    for then in (project, project.at_epoch(2)):
        a = net_outputs(architecture, then.weights, then.dataset.network_inputs(rows), then.run.statistics)
        assert_allclose(then.predict(rows)[:, -1], 1 / (1 + np.exp(-a[0])))


def test_rounding_does_not_move_a_bias_that_batch_normalization_takes_out():
    start = project_with(Dense(3, norm="batch"), optimizer="adam", batch=7)
    assert_array_equal(start.train(3).weights[6:9], start.weights[6:9])


def test_a_last_example_that_is_alone_leaves_the_statistics_as_they_are():
    size = project_with().dataset.training_size - 1
    first = project_with(Dense(3, norm="batch"), batch=size).after_one_update()
    second = first.after_one_update()
    assert_array_equal(second.run.statistics, first.run.statistics)
    assert second.epoch == 1
    assert (second.weights[:6] != first.weights[:6]).all()


@pytest.mark.parametrize("optimizer", ["cg", "scg", "bfgs", "lbfgs"])
def test_full_batch_optimizers_lower_the_error_with_the_statistics_of_the_batch(optimizer):
    project = project_with(Dense(3, norm="batch"), optimizer=optimizer).train(15)
    batch, architecture = project.dataset.batches["training"], project.experiment.architecture
    errors = [mean_error(architecture, each.weights, batch) for each in project.run.history.records]
    assert (np.diff(errors) < 0).all()
    a = project.weights[:6].reshape(3, 2) @ batch.inputs + project.weights[6:9, None]
    assert_allclose(project.run.statistics, [a.mean(axis=1), a.var(axis=1, ddof=1)])


@pytest.mark.parametrize(
    ("layer", "training", "words"),
    [
        (Dense(3, dropout=0.1), {"optimizer": "lbfgs"}, "fixed objective"),
        (Dense(3, norm="batch"), {"optimizer": "lm"}, "couples the examples"),
        (Dense(3, norm="batch"), {"batch": 1}, "batch of one"),
    ],
)
def test_what_cannot_train_says_why(layer, training, words):
    with pytest.raises(Refusal, match=words):
        project_with(layer, **training).train(1)
