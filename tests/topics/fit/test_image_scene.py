import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import AverageSubsampling, Convolution
from playground.project import Project
from playground.topics.fit.scene import receptive_field, scene_of
from playground.topics.hessian.thinning import curvature_examples, surface_examples
from playground.training.penalties.regularization import Regularization

LAYERS = (
    Convolution(2, kernel=3, padding=1),
    AverageSubsampling(2, 3),
    Convolution(3, kernel=3, stride=2, padding=1),
)


@pytest.fixture(scope="module")
def project():
    architecture = Architecture(256, LAYERS, 4, image=(16, 16))
    return Project.start(Experiment(data=Data(Generated("shapes", 400, 0.1)), architecture=architecture))


def test_the_scene_of_an_image_has_its_outputs_and_no_grid(project):
    pixels = project.dataset.examples.inputs[7]
    scene = scene_of(project, anchor=pixels)
    assert scene.axes == ()
    assert_allclose(scene.outputs, project.predict([pixels])[0])
    assert tuple(map(len, scene.activities)) == project.network.architecture.sizes


@pytest.mark.parametrize("unit", [(1, 0), (1, 300), (2, 31), (3, 0), (3, 13), (3, 26)])
def test_the_receptive_field_is_the_units_that_can_change_it(project, unit):
    network, inputs = project.network, project.dataset.batches["training"].inputs[:, :1]
    field, node = receptive_field(network.architecture, unit), network.activity_node
    for layer in range(unit[0]):
        nudges = np.eye(network.architecture.sizes[layer])
        still = np.tile(inputs, len(nudges))
        before = network.forward(project.weights, still)
        after = network.forward(project.weights, still + (0 if layer else nudges), {node[layer]: nudges})
        changes = (after.nodes[node[unit[0]]] - before.nodes[node[unit[0]]])[unit[1]]
        assert_array_equal(field[layer].ravel(), np.abs(changes) > 1e-13)


def test_only_costly_objectives_are_thinned_and_keep_every_class(project):
    batch = project.dataset.batches["training"]
    assert surface_examples(project.objective, batch) is batch
    assert curvature_examples(project.objective, batch) is batch
    costly = project.with_settings(replace(project.experiment, regularization=Regularization(tikhonov=0.1)))
    for thin in (surface_examples, curvature_examples):
        part = thin(costly.objective, batch)
        assert 20 <= part.size < batch.size
        assert part.targets.any(axis=1).all()
        assert_array_equal(part.inputs, thin(costly.objective, batch).inputs)
