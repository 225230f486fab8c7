"""Dropout, normalization, residual links, schedules and clipping as settings that runs differ by."""

import numpy as np
import pytest
from cases import with_training

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network.additions import spans_of
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.compare.keeping import opened, with_added
from playground.topics.compare.settings import differing
from playground.topics.compare.what_if import plan_what_if, train_variations
from playground.ui.pages.compare.asking import values_in, written
from playground.ui.runtime.run_names import variation_name


def start(*hidden):
    architecture = Architecture(hidden=hidden or (Dense(3), Dense(3)))
    return Project.start(Experiment(Data(Generated("circle", 30)), architecture))


def planned(project, **texts):
    varied = {key: values_in(key, written(key, text)) for key, text in texts.items()}
    return plan_what_if(project, varied, 1, 4, lambda values, own: variation_name((), values, own)).variations


@pytest.mark.parametrize(
    ("key", "text", "names"),
    [
        ("dropout", "0, 0.5", ["dropout 0", "dropout 0.5"]),
        ("norm", "", ["no normalization", "layer normalization", "batch normalization"]),
        ("residual", "", ["no residual links", "residual links"]),
        ("clip", "0, 1", ["no clipping", "clipped at 1"]),
        ("precision", "", ["float64", "float32"]),
        ("schedule", "constant, warmup-cosine", ["Fixed rate", "Warm-up, then cosine"]),
    ],
)
def test_each_is_varied_named_and_told_apart_by_itself(key, text, names):
    variations = planned(start(), **{key: text})
    assert [each.name for each in variations] == names
    assert differing([Project.start(each.experiment) for each in variations]) == [key]


def test_a_new_schedule_lasts_as_long_as_the_runs_and_a_chosen_length_stays():
    assert planned(start(), schedule="step")[0].experiment.training.schedule_epochs == 4
    chosen = with_training(start(), schedule="cosine", schedule_epochs=9)
    assert planned(chosen, schedule="step")[0].experiment.training.schedule_epochs == 9
    assert len(planned(with_training(start(), optimizer="nesterov"), momentum="0.5, 0.9")) == 2


def test_residual_links_survive_other_sizes():
    project = start(Dense(3), Dense(3, residual=1))
    assert spans_of(planned(project, units="5")[0].experiment.architecture) == {2: 1}
    assert spans_of(planned(project, depth="4")[0].experiment.architecture) == {2: 1, 3: 1, 4: 1}


@pytest.mark.parametrize(
    ("optimizer", "texts", "words"),
    [
        ("lbfgs", {"dropout": "0, 0.5"}, "fixed objective"),
        ("lbfgs", {"schedule": ""}, "does not use"),
        ("bfgs", {"precision": ""}, "does not use that setting"),
        ("sgd", {"schedule_epochs": ""}, "Only a schedule"),
        ("sgd", {"norm": "batch", "batch": "1"}, "batch of one"),
        ("sgd", {"residual": "yes", "hidden": "4-3"}, "same shape"),
    ],
)
def test_what_cannot_train_is_refused_in_the_plan(optimizer, texts, words):
    with pytest.raises(Refusal, match=words):
        planned(with_training(start(), optimizer=optimizer), **texts)


def test_a_kept_run_keeps_its_running_statistics(tmp_path):
    project = start(Dense(2, norm="batch")).train(1)
    (variation,) = planned(project, units="4")
    *_, outcome = train_variations([variation], [project.dataset])
    save_project(with_added(project, outcome.finished), tmp_path / "runs.nnp")
    project = open_project(tmp_path / "runs.nnp")
    kept, alone = opened(project, project.kept_runs[0].seeds[0], "mine"), Project.start(variation.experiment)
    for ours, theirs in [(kept, alone.train(4)), (kept.train(1), alone.train(5)), (kept.rewound(), alone)]:
        assert np.array_equal(ours.run.statistics, theirs.run.statistics)
        assert np.array_equal(ours.predict([[0.1, 0.2]]), theirs.predict([[0.1, 0.2]]))
