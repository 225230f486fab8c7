import numpy as np
import pytest
from msgspec import structs

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import Convolution, Dense, MaximumSubsampling
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.regularization.choices import Prior, Rescaling
from playground.topics.regularization.prior_draws import BOOK_PRIORS, draw_functions, draw_weights, with_prior
from playground.topics.regularization.rescaling import (
    RescaledDataset,
    consistent_layers,
    equivalent_weights,
    fit_both,
    predictions,
    rescaled_layers,
)
from playground.topics.retraining import with_penalties
from playground.training.penalties.regularization import LayerPrior

RESCALING = Rescaling(a=0.2, b=1.5, c=3.0, d=-2.0)
SHAPES = Data(Generated("shapes", 6))


def curve(*hidden, seed=1, standardize=False, **architecture):
    data = Data(Generated("wave", 20, 0.2), seed, standardize=standardize)
    return Project.start(
        Experiment(
            data,
            Architecture(1, hidden, **architecture),
            initialization=Initialization("gaussian", 1.0, seed),
        )
    )


def on_images(*hidden):
    architecture = Architecture(
        256, hidden, len(Project.start(Experiment(SHAPES)).dataset.output_names), image=(16, 16)
    )
    return Project.start(Experiment(SHAPES, architecture))


def fitted(project, kind, rescaling=RESCALING, **options):
    *_, fits = fit_both(project, kind, 0.003, rescaling, **options)
    return fits


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_rescaling_changes_the_fit_under_plain_decay_but_not_under_the_consistent_prior(seed):
    project = curve(Dense(3), seed=seed, standardize=True)
    plain, consistent = (fitted(project, kind) for kind in ("plain", "consistent"))
    assert plain.have_converged
    assert consistent.have_converged
    assert consistent.rescaled.epoch > 10
    assert predictions(plain).largest_difference > 0.05
    assert predictions(consistent).largest_difference < 1e-5
    before, after = (fit.dataset.batches["training"] for fit in (project, consistent.rescaled))
    np.testing.assert_allclose(after.inputs, 0.2 * before.inputs + 1.5)
    np.testing.assert_allclose(after.targets, 3 * before.targets - 2)


def test_fits_of_a_linear_model_from_scratch_are_the_ridge_solutions():
    project = curve()
    batch = project.dataset.batches["training"]
    design = np.column_stack([0.2 * batch.inputs[0] + 1.5, np.ones(batch.size)])
    for kind, strengths in (("plain", [0.003, 0.003]), ("consistent", [0.003 * 0.2**2, 0])):
        expected = np.linalg.solve(
            design.T @ design / batch.size + np.diag(strengths),
            design.T @ (3 * batch.targets[0] - 2) / batch.size,
        )
        np.testing.assert_allclose(
            fitted(project, kind, from_scratch=True).rescaled.weights, expected, atol=1e-5
        )


def test_the_strengths_on_screen_are_those_in_force_with_a_deeper_network_and_a_skip_link():
    project = curve(Dense(2), Dense(1), skips=frozenset({Link(3, 0, 0)}))
    project = with_penalties(project, layers=(LayerPrior(2, 0.01, 0.5),)).with_sharing(2, 0.01)
    fits = fitted(project, "consistent")
    assert predictions(fits).largest_difference < 1e-5
    shown = [prior.weights for prior in rescaled_layers(consistent_layers(project, 0.003), RESCALING)]
    assert shown == pytest.approx([0.003 * 0.04, 0.01, 0.003 / 9])
    (penalty,), layout = fits.rescaled.objective.penalties, fits.rescaled.network.layout
    links = [Link(1, 0, 0), Link(2, 0, 1), Link(3, 0, 2), Link(3, 0, 0), Link(2, 0, BIAS)]
    in_force = [penalty.strengths[layout.weight_number(link)] / 9 for link in links]
    assert in_force == pytest.approx([*shown, shown[2] * 0.04, 0])


@pytest.mark.parametrize("first", [(), (MaximumSubsampling(2, 2),)])
def test_equivalent_weights_of_a_convolution_compute_the_same(first):
    project = on_images(*first, Convolution(2, "maxout", stride=2))
    rescaling, network = RESCALING.suited_to(project), project.network
    rescaled = RescaledDataset(project.dataset, rescaling).batches["training"]
    np.testing.assert_allclose(
        network.net_outputs(equivalent_weights(network, project.weights, rescaling), rescaled.inputs),
        network.net_outputs(project.weights, project.dataset.batches["training"].inputs),
        atol=1e-12,
    )


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: curve(Dense(2, bias=False)), "free biases"),
        (lambda: curve(Dense(2), frozen=((Link(2, 0, BIAS), 0.0),)), "free biases"),
        (lambda: curve(Dense(2), frozen=((Link(1, 0, 0), 1.0),)), "frozen, or tied"),
        (lambda: curve(Dense(2), tied=((Link(1, 0, 0), Link(2, 0, 1)),)), "frozen, or tied"),
        (lambda: on_images(Convolution(1, padding=1)), "pad the image"),
        (lambda: Project.start(Experiment(architecture=Architecture(hidden=(Dense(500),) * 2))), "too long"),
    ],
)
def test_what_cannot_be_rescaled_is_refused(make, reason):
    with pytest.raises(Refusal, match=reason):
        fitted(make(), "consistent")


def test_each_group_is_drawn_with_its_standard_deviation_from_the_same_numbers():
    project, prior = curve(Dense(2), Dense(2, "prelu")), Prior(2, 3, 5, 7)
    scaled, standard = (draw_weights(project, each, 0, 2000) for each in (prior, Prior()))
    deviations = {
        Link(1, 1, 0): 2,
        Link(1, 0, BIAS): 3,
        Link(2, 0, 1): 5,
        Link(3, 0, 2): 5,
        Link(3, 0, BIAS): 7,
    }
    for link, deviation in deviations.items():
        number = project.network.layout.weight_number(link)
        np.testing.assert_allclose(scaled[:, number], deviation * standard[:, number])
        assert scaled[:, number].std() == pytest.approx(deviation, rel=0.06)
    is_slope = project.network.layout.weight_sources < BIAS
    assert (scaled[:, is_slope] == project.weights[is_slope]).all()


def test_the_drawn_functions_are_the_network_by_hand():
    project = curve(Dense(12))
    draws = draw_functions(project, BOOK_PRIORS[2])
    for weights, outputs in zip(draw_weights(project, BOOK_PRIORS[2], 0), draws.outputs, strict=True):
        first, biases, second, (bias,) = np.split(weights, [12, 24, 36])
        np.testing.assert_allclose(
            outputs[0], np.tanh(np.outer(draws.positions, first) + biases) @ second + bias
        )


@pytest.mark.parametrize("is_regression", [True, False])
def test_the_prior_as_a_penalty_is_its_negative_logarithm_per_example(is_regression):
    project = (
        curve(Dense(3))
        if is_regression
        else Project.start(Experiment(architecture=Architecture(hidden=(Dense(3),))))
    )
    prior, batch = Prior(2, 0.5, 10, 1), project.dataset.batches["training"]
    (penalty,) = with_prior(with_penalties(project, l2=0.1), prior, noise=0.3).objective.penalties
    deviations = np.repeat(structs.astuple(prior), [3 * len(batch.inputs), 3, 3, 1])
    precisions = batch.size * penalty.strengths / (0.3**2 if is_regression else 1)
    np.testing.assert_allclose(precisions, 1 / deviations**2, rtol=0.005)


def test_the_noise_is_otherwise_that_of_the_present_errors():
    project = curve(Dense(3))
    examples, rows = project.dataset.examples, project.dataset.rows["training"]
    variance = np.mean((project.predict(examples.inputs[rows]) - examples.targets[rows]) ** 2)
    strength = with_prior(project, Prior()).experiment.regularization.layers[0].weights
    assert strength == pytest.approx(variance / len(rows), rel=0.005)
