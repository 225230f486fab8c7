"""Dropout's thinned networks, the scene of a normalized network, and the remedies for obstacles."""

from itertools import product

import numpy as np
import pytest

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Convolution, Dense
from playground.network.links import BIAS, SHIFT, Link
from playground.project import Project
from playground.topics.fit.remedies import remedies
from playground.topics.fit.scene import receptive_field, scene_of
from playground.topics.fit.thinned import dropped_in_next_update, thinned_of, thinned_predictions
from playground.training import obstacles
from playground.training.optimizers.table import Training

SINE = Data(Generated("sine", 30, 0.1))


def project_of(*hidden, **fields):
    return Project.start(Experiment(architecture=Architecture(hidden=hidden), **fields))


def test_each_thinned_curve_is_one_subset_of_the_units_doubled():
    project = project_of(Dense(3, dropout=0.5), data=SINE).train(2)
    thinned, w = thinned_of(project, scene_of(project), 0), project.weight
    x = thinned.mean[0]
    units = np.array(
        [w(Link(2, 0, 1, j)) * np.tanh(w(Link(1, j, 0)) * x + w(Link(1, j, BIAS))) for j in range(3)]
    )
    subsets = [2 * np.array(mask) @ units + w(Link(2, 0, BIAS)) for mask in product((0, 1), repeat=3)]
    found = [
        next(n for n, curve in enumerate(subsets) if np.allclose(line[1], curve)) for line in thinned.lines
    ]
    assert len(set(found)) > 4
    assert np.allclose(thinned.mean[1], np.mean([subsets[n] for n in found], axis=0))
    assert np.array_equal(thinned.lines, thinned_of(project, scene_of(project), 0).lines)


def test_the_mean_boundary_is_where_the_mean_probability_is_a_half():
    project = project_of(Dense(6, dropout=0.2, norm="batch"), Dense(6, residual=1)).train(10)
    line = thinned_of(project, scene_of(project), 0).mean
    rows = line[:, ~np.isnan(line[0])].T
    assert len(rows) > 20
    assert np.abs(thinned_predictions(project, rows).mean(axis=0) - 0.5).max() < 0.01


def test_the_dark_units_are_those_that_the_next_update_leaves_alone():
    project = project_of(Dense(12, dropout=0.5), training=Training(batch=1)).train(1).after_one_update()
    after = project.after_one_update()
    still = [after.weight(Link(1, j, BIAS)) == project.weight(Link(1, j, BIAS)) for j in range(12)]
    assert dropped_in_next_update(project)[1].tolist() == still
    assert 0 < sum(still) < 12


@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_a_normalized_units_line_is_where_its_activity_changes_sign(norm):
    project = project_of(Dense(4, norm=norm)).train(3).with_weight(Link(1, 0, SHIFT), 0.5)
    line = scene_of(project, with_units=True).unit_lines[0]
    inputs = project.dataset.network_inputs(line[:, ~np.isnan(line[0])].T)
    activities = project.network.forward(project.weights, inputs).nodes[project.network.activity_node[1]]
    assert inputs.size
    assert np.median(np.abs(activities[0])) < 0.01


def test_layer_normalization_lets_a_unit_see_the_whole_image():
    for norm, pixels in ((None, 9), ("batch", 9), ("layer", 64)):
        architecture = Architecture(64, (Convolution(2, norm=norm),), image=(8, 8))
        assert receptive_field(architecture, (1, 0))[0].sum() == pixels


@pytest.mark.parametrize(
    ("layer", "training", "kind"),
    [
        (Dense(4, dropout=0.2), Training("bfgs"), "dropout"),
        (Dense(4, norm="batch"), Training("lm", batch=1), "coupled"),
        (Dense(4, norm="batch"), Training(batch=1), "batch_of_one"),
        (Dense(40, dropout=0.2), Training(batch=0), "large_batch"),
        (Dense(40, norm="batch"), Training("lbfgs", batch=0), "large_batch"),
    ],
)
def test_every_remedy_lets_the_network_train(monkeypatch, layer, training, kind):
    monkeypatch.setattr(obstacles, "MOST_NUMBERS_IN_A_NODE", 600)
    project = project_of(layer, training=training, data=SINE)
    assert project.obstacle.kind == kind
    assert remedies(project)
    for remedy in remedies(project):
        assert remedy.change(project).train(1).epoch == 1
