import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.layers import AverageSubsampling, Convolution, Dense
from playground.network.links import Link
from playground.progress import unobserved
from playground.project import Project
from playground.topics.regularization.sweep_plan import plan_sweep, stepped
from playground.topics.regularization.sweep_trials import Sweep, run_sweep
from playground.topics.retraining import with_training

ENDS = {"units": (1, 3), "decay": (0.001, 0.1), "rows": (4, 12)}


@pytest.fixture(scope="module")
def project():
    data = Data(Generated("sine", points=30, noise=0.3), standardize=True)
    return Project.start(Experiment(data, Architecture(1, (Dense(4),))))


def planned(project, quantity, epochs=4):
    return plan_sweep(project, quantity, ENDS[quantity], steps=3, starts=3, epochs=epochs)


def swept(project, plan):
    return list(run_sweep(Sweep(plan), project.dataset, unobserved))


@pytest.mark.parametrize(
    ("quantity", "value", "changed"),
    [
        ("units", 2, lambda old: replace(old, architecture=Architecture(1, (Dense(2),)))),
        ("decay", 0.01, lambda old: replace(old, regularization=replace(old.regularization, l2=0.01))),
        ("rows", 8, lambda old: replace(old, data=replace(old.data, training_rows=8))),
    ],
)
def test_a_point_is_the_network_that_play_would_train(project, quantity, value, changed):
    sweep = swept(project, planned(project, quantity))[-1]
    by_hand = [
        Project.start(changed(project.experiment)).with_initialization(seed=n).train(4) for n in (1, 2, 3)
    ]
    for trial, wanted in zip(sweep.by_value[value], by_hand, strict=True):
        assert trial.fit.project.experiment == wanted.experiment
        assert_array_equal(trial.fit.project.weights, wanted.weights)
    examples, rows = by_hand[0].dataset.examples, by_hand[0].dataset.rows["validation"]
    squares = [
        np.mean((each.predict(examples.inputs[rows]) - examples.targets[rows]) ** 2) for each in by_hand
    ]
    scale = by_hand[0].dataset.target_scaling.scale[0]
    assert_allclose(sweep.medians("score", "validation")[1], np.sqrt(sorted(squares)[1]))
    assert_allclose(sweep.medians("error", "validation")[1], sorted(squares)[1] / 2 / scale**2)


@pytest.mark.parametrize("quantity", ENDS)
def test_each_of_its_networks_gives_the_same_plan(project, quantity):
    marked = project.edited(editing.set_frozen(project.experiment.architecture, Link(1, 2, 0, 0), 0.5))
    marked = marked.with_initialization(scheme="zeros")
    plan = planned(marked, quantity, 1)
    trials = swept(marked, plan)[-1].trials
    assert all(planned(trial.fit.project, quantity, 1) == plan for trial in trials)
    assert len({trial.fit.project.weights.tobytes() for trial in trials}) == 9
    assert planned(with_training(marked, rate=0.2), quantity, 1) != plan


def test_it_fills_in_value_by_value_and_goes_on_where_it_was(project):
    stages = swept(project, planned(project, "units"))
    assert [(trial.value, trial.start) for trial in stages[4].trials] == [(1, 1), (2, 1), (3, 1), (1, 2)]
    resumed = list(run_sweep(stages[4], project.dataset, unobserved))
    assert len(resumed) == 6
    assert_array_equal(resumed[-1].medians("error", "training"), stages[-1].medians("error", "training"))


def test_a_kept_network_can_be_saved_rewound_and_trained_on(project, tmp_path):
    plan = plan_sweep(project, "units", (1, 2), 2, 1, 130)
    kept = swept(project, plan)[-1].trials[-1].fit.project
    assert len(kept.run.history.kept) == 100
    save_project(kept, tmp_path / "kept.nnp")
    opened = open_project(tmp_path / "kept.nnp")
    assert_array_equal(opened.train(2).weights, kept.rewound().train(132).weights)


def test_diverged_networks_are_counted_and_left_out(project):
    sweep = swept(project, plan_sweep(project, "decay", (0.01, 1e4), 2, 2, 5))[-1]
    assert (sweep.diverged, list(sweep.by_value)) == (2, [0.01])


def test_the_maps_of_a_convolution_are_swept():
    layers = (AverageSubsampling(4, 4), Convolution(2))
    project = Project.start(
        Experiment(Data(Generated("shapes", points=20)), Architecture(256, layers, image=(16, 16)))
    )
    sweep = swept(project, plan_sweep(project, "units", (1, 3), 2, 1, 1))[-1]
    assert [trial.fit.project.network.architecture.layer(2).size for trial in sweep.trials] == [1, 3]


def test_values_are_round_and_wide_ranges_go_by_ratios():
    assert stepped("units", 1, 4, 10) == (1, 2, 3, 4)
    assert stepped("rows", 2, 200, 3) == (2, 20, 200)
    assert stepped("decay", 0.01, 1, 5) == (0.01, 0.032, 0.1, 0.32, 1)


@pytest.mark.parametrize(
    ("quantity", "ends", "reason"),
    [
        ("units", (0, 3), "at least 1"),
        ("units", (1, 9999), "at most 512"),
        ("decay", (0, 1), "by ratios"),
        ("rows", (50, 90), "only one value"),
    ],
)
def test_a_range_that_cannot_work_is_refused(project, quantity, ends, reason):
    with pytest.raises(Refusal, match=reason):
        plan_sweep(project, quantity, ends, 3, 1, 1)
