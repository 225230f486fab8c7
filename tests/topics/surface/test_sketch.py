"""The surface on screen is computed in float32 only where that cannot be seen."""

import numpy as np
import pytest

from playground.data.dataset import Batch
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Dense
from playground.network.network import Network
from playground.progress import unobserved
from playground.project import Project
from playground.topics.surface.error_surface import relief, survey
from playground.topics.surface.planes import Plane, random_per_unit
from playground.training.objective import Objective

pytestmark = pytest.mark.usefixtures("either_tanh")


def both(objective, batch, plane, reach):
    window = (-reach, reach, -reach, reach)
    return [survey(objective, batch, plane, window, 25, unobserved, is_exact) for is_exact in (False, True)]


def assert_look_alike(sketch, exact):
    """One step of a 256-color scale is 40 times as large."""
    for is_log in (False, True):
        assert np.abs(relief(sketch, is_log).heights - relief(exact, is_log).heights).max() < 1e-4


@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu", "gelu"])
@pytest.mark.parametrize("reach", [1e-7, 1e-3, 1, 30])
def test_it_looks_like_the_exact_surface_at_any_zoom(activation, reach):
    project = Project.start(Experiment(architecture=Architecture(hidden=(Dense(4, activation),)))).train(10)
    plane = random_per_unit(project.network, project.weights, 0)
    sketch, exact = both(project.objective, project.dataset.batches["training"], plane, reach)
    assert_look_alike(sketch, exact)
    np.testing.assert_allclose(sketch.values, exact.values, rtol=1e-5)
    assert np.array_equal(sketch.values, exact.values) == (reach < 1)


def perfect_fit():
    random, network = np.random.default_rng(0), Network(Architecture(1, (Dense(3),), 1))
    weights, inputs = random.normal(size=network.layout.size), random.normal(size=(1, 30))
    batch, plane = (
        Batch(inputs, network.net_outputs(weights, inputs)),
        Plane(weights, np.eye(2, len(weights))),
    )
    return Objective(network, HEADS["linear"]), batch, plane


def test_the_bottom_of_a_perfect_fit_is_exact():
    sketch, exact = both(*perfect_fit(), 0.01)
    assert sketch.values.min() < 1e-25
    assert np.array_equal(sketch.values, exact.values)


def test_values_beyond_float32_do_not_overflow():
    objective, batch, plane = perfect_fit()
    sketch, _ = both(objective, batch._replace(targets=batch.targets + 1e40), plane, 1)
    np.testing.assert_allclose(sketch.values, 0.5e80)
