"""What the Density view draws, against SciPy's distributions and closed forms."""

import numpy as np
import pytest
from scipy import stats

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.density.conditional import Density, density_at
from playground.topics.density.density_map import density_map, map_of
from playground.topics.density.least_squares import DensityFit, least_squares
from playground.topics.density.pictures import key_step, round_values, rounded_within, samples_of, section_of
from playground.topics.density.robot_arm import angle_map, exact_angles, pose_of


def project_on(name, hidden=(3,), head="mixture", points=60, **data):
    data = Data(Generated(name, points, 0.1), standardize=True, **data)
    return Project.start(Experiment(data, Architecture(hidden=tuple(map(Dense, hidden))), head))


def mixture_pdf(density, example, target, values):
    normals = stats.norm(density.means[example, :, target, None], density.widths[example, :, target, None])
    return density.mixing[example] @ normals.pdf(values)


def test_the_map_is_the_chosen_targets_density_with_the_other_input_at_its_mean():
    project = project_on("arm")
    found = density_map(project, along=1, target=1)
    held = project.dataset.examples.inputs[project.dataset.rows["training"], 0].mean()
    density = density_at(project, np.array([[held, found.x[70]]]))
    assert found.heights[:, 70] == pytest.approx(mixture_pdf(density, 0, 1, found.t), rel=2e-3, abs=1e-6)
    assert found.mean[70] == pytest.approx(project.predict([[held, found.x[70]]])[0, 1])


def test_a_component_narrower_than_a_cell_keeps_its_mass_and_the_mode_jumps():
    def at(rows):
        mixing = np.where(rows < 0.5, [0.7, 0.3], [0.2, 0.8])
        return Density(mixing, np.tile([[0.2], [0.8]], (len(rows), 1, 1)), np.full((len(rows), 2, 1), 1e-7))

    found = map_of(at, project_on("inverse").dataset, 0, 0)
    assert found.heights.sum(axis=0) * (found.t[1] - found.t[0]) == pytest.approx(1)
    (gap,) = np.flatnonzero(np.isnan(found.mode_line[1]))
    assert found.mode_line[1, [gap - 1, gap + 1]].tolist() == [0.2, 0.8]


def test_the_section_and_the_samples_follow_the_density():
    project = project_on("inverse", points=1, validation=0)
    fit, found, x = DensityFit.of(project), density_map(project), project.dataset.examples.inputs
    density, section = density_at(project, x), section_of(fit, found, x[0, 0])
    assert section.total == pytest.approx(mixture_pdf(density, 0, 0, section.t))
    normals = stats.norm(density.means[0], density.widths[0])
    assert (
        stats.kstest(samples_of(fit, found, 0)[1], lambda t: density.mixing[0] @ normals.cdf(t)).pvalue > 0.01
    )


def test_the_surprise_is_the_engines_error_in_the_targets_units():
    project = project_on("arm")
    error = project.run.history.kept[0].validation_error + np.log(project.dataset.target_scaling.scale).sum()
    assert DensityFit.of(project).surprise() == pytest.approx(error, rel=1e-12)


def test_least_squares_without_hidden_layers_is_linear_regression():
    project = project_on("inverse", hidden=(), validation=0)
    x, t = project.dataset.examples.inputs, project.dataset.examples.targets[:, 0]
    line = np.polyval(np.polyfit(x[:, 0], t, 1), x[:, 0])
    *_, fit = least_squares(project)
    assert fit.project.predict(x)[:, 0] == pytest.approx(line, abs=1e-6)
    assert fit.surprise() == pytest.approx(-stats.norm(line, (t - line).std()).logpdf(t).mean())


def test_too_large_a_rival_is_refused():
    with pytest.raises(Refusal, match="too long"):
        next(least_squares(project_on("inverse", hidden=(400, 400), points=1500)))


def test_the_angle_map_is_the_joint_density():
    project = project_on("arm")
    density = density_at(project, np.array([[0.3, 0.6]]))
    across, up, heights = angle_map(density, project.dataset)
    parts = zip(density.mixing[0], density.means[0], density.widths[0], strict=True)
    expected = sum(p * stats.multivariate_normal(m, s**2).pdf([across[60], up[130]]) for p, m, s in parts)
    assert heights[130, 60] == pytest.approx(expected, rel=1e-3)


def test_poses_and_exact_solutions():
    pose = pose_of(np.array([0, np.pi / 2]), np.array([0.9, 0.9]))
    assert pose.points == pytest.approx(np.array([[0, 0.6, 0.6], [0, 0, 0.5]]))
    assert pose.miss == pytest.approx(0.5)
    target = np.array([-0.4, 0.3])
    assert [pose_of(angles, target).miss for angles in exact_angles(target)] == pytest.approx([0, 0])
    assert [len(exact_angles(np.array([0, y]))) for y in (0, 0.1, 1.1, 1.15)] == [0] * 4


def test_places_are_round_numbers():
    assert [rounded_within(x, -2.016, 62.016) for x in (-9, 10.04, 99)] == [-2.0, 10.0, 62.0]
    assert key_step(-2.016, 62.016) == 0.5
    assert round_values(0, 1) == [n / 10 for n in range(11)]
