import numpy as np
import pytest

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.features import Feature
from playground.data.generators import Generated, mixture_posterior
from playground.data.sources import Bundled, Listed
from playground.experiment import Experiment
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.fit.scene import scene_of, varying_inputs

FEATURES = (Feature("product", (0, 1)), Feature("sine", (0,)), Feature("bump", (0, 1), 3, (1, 2)))
LINE = tuple((x,) for x in np.linspace(10, 20, 12).tolist())
PLANE = ((0.0, 1.0), (2.0, 5.0), (3.0, -1.0))
PROBLEMS = {
    "circle": Data(),
    "features": Data(features=FEATURES, standardize=True),
    "blobs": Data(Generated("blobs")),
    "penguins": Data(Bundled("penguins"), standardize=True),
    "two-targets": Data(Listed(PLANE, ((100.0, 1.0), (300.0, 2.0), (250.0, 4.0))), standardize=True),
    "curve": Data(Listed(LINE, tuple((x * x,) for (x,) in LINE)), standardize=True),
    "classes-on-a-line": Data(Listed(LINE, tuple(map(tuple, np.eye(3).repeat(4, 0).tolist())), "multiclass")),
    "two-classes-on-a-line": Data(Listed(LINE, tuple((1.0 * (x > 15),) for (x,) in LINE), "binary")),
}


def trained(name, epochs=40):
    return Project.start(Experiment(PROBLEMS[name])).train(epochs)


def points_on(line):
    points = line.T[~np.isnan(line[0])]
    assert len(points) > 20
    return points


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_scene_shows_what_the_project_predicts(name):
    project = trained(name, 2)
    anchor = project.dataset.examples.inputs[1]
    for given, held in ((None, project.dataset.input_means), (anchor, anchor)):
        scene = scene_of(project, (3, 2), given, with_units=True)
        meshes = np.meshgrid(*scene.axes)
        rows = np.tile(held, (meshes[0].size, 1))
        for index, mesh in zip(scene.inputs, meshes, strict=True):
            rows[:, index] = mesh.ravel()
        expected = project.predict(rows).T.reshape(-1, *meshes[0].shape)
        np.testing.assert_allclose(scene.outputs, expected, rtol=1e-10, atol=1e-12)
        assert tuple(map(len, scene.unit_maps)) == project.network.architecture.sizes
        assert all(np.abs(maps).max() <= 1 for maps in scene.unit_maps)
        assert (scene.boundary is None) == (len(scene.inputs) == 1 or project.dataset.task == "regression")


@pytest.mark.parametrize("name", ["circle", "features"])
def test_the_boundary_is_at_one_half(name):
    project = trained(name)
    assert project.predict(points_on(scene_of(project).boundary)) == pytest.approx(0.5, abs=0.02)


def test_the_boundary_of_many_classes_is_where_the_best_two_tie():
    project = trained("blobs")
    ranked = np.sort(project.predict(points_on(scene_of(project).boundary)))
    gaps = ranked[:, -1] - ranked[:, -2]
    # Where three classes meet, a cell of the grid holds a corner.
    assert np.median(gaps) < 0.001
    assert gaps.max() < 0.1


def test_unit_lines_and_the_optimal_boundary():
    source = Generated("mixture", noise=0.0)
    project = Project.start(Experiment(Data(source)))
    scene = scene_of(project, with_units=True)
    assert mixture_posterior(points_on(scene.optimal_boundary), 0.0) == pytest.approx(0.5, abs=0.02)
    assert len(scene.unit_lines) == 4
    for unit, line in enumerate(scene.unit_lines):
        weights = [project.weight(Link(1, unit, 0, index)) for index in range(2)]
        assert points_on(line) @ weights == pytest.approx(-project.weight(Link(1, unit, BIAS)), abs=1e-9)


def test_a_slice_that_does_not_fit_gives_way_to_numeric_inputs():
    dataset = trained("penguins", 0).dataset
    assert varying_inputs(dataset, (3, 2)) == (3, 2)
    for wanted in (None, (1, 1), (0, 99)):
        assert varying_inputs(dataset, wanted) == tuple(dataset.numeric_inputs[:2])


def test_a_logistic_output_is_colored_from_0_to_1():
    assert scene_of(Project.start(lesson("backprop-mazur").experiment)).color_range == (0, 1)
    assert scene_of(trained("circle", 0)).color_range == (0, 1)


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ((0.01,) * 3, (-1, 1)),
        ((0,) * 3, (-1, 1)),
        ((-7,) * 3, (-7, 7)),
        ((-1, 0, 3), (-3, 3)),
        ((2, 3, 5), (2, 5)),
    ],
)
def test_a_linear_output_is_colored_by_its_targets(targets, expected):
    data = Data(Listed(PLANE, tuple((target,) for target in targets)))
    assert scene_of(Project.start(Experiment(data))).color_range == expected
