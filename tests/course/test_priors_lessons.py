import numpy as np
from msgspec import convert

from playground.course.lessons import lesson
from playground.project import Project
from playground.topics.regularization.choices import Prior, Rescaling
from playground.topics.regularization.prior_draws import draw_functions
from playground.topics.regularization.rescaling import (
    consistent_layers,
    fit_both,
    predictions,
    rescaled_layers,
)
from playground.topics.regularization.weight_clusters import clusters


def test_consistent_priors_coincide_and_each_layer_has_its_effect():
    chosen = lesson("consistent-priors")
    project, look = Project.start(chosen.opening), chosen.look["regularize"]["priors"]

    def difference(kind, rescaling):
        *_, fits = fit_both(project, kind, look["strength"], rescaling)
        return predictions(fits).largest_difference

    rescaling = convert(look["rescaling"], Rescaling)
    assert difference("plain", rescaling) > 0.2
    assert difference("consistent", rescaling) < 1e-5
    assert difference("plain", Rescaling(1, 0, 1, 0)) < 1e-5

    usual, tall, fast = (
        draw_functions(project, prior).outputs for prior in (Prior(), Prior(second_weights=10), Prior(10))
    )
    assert np.ptp(tall) > 5 * np.ptp(usual)
    assert np.ptp(fast) < 3 * np.ptp(usual)
    assert np.abs(np.diff(fast)).max() > 5 * np.abs(np.diff(usual)).max()


def test_soft_weight_sharing_gathers_the_weights_and_keeps_the_fit():
    shared, unshared = (Project.start(each.experiment) for each in lesson("soft-weight-sharing").variants)

    def groups(project):
        """Of weights with no gap above 0.1 between them."""
        weights = np.sort(project.weights[project.network.layout.weight_sources >= 0])
        return 1 + np.count_nonzero(np.diff(weights) > 0.1)

    trained = shared.train(400)
    assert groups(shared) > 12
    assert groups(trained) <= 4
    assert clusters(trained).components.widths.max() < 0.05
    assert trained.run.history.records[-1].validation_error < 0.1
    assert groups(unshared.train(400)) > 12
    assert groups(shared.with_sharing(1, 0.001).train(400)) > 12


def test_consistent_priors_rescale_the_first_strength_by_the_factor_that_is_asked_for():
    (step,) = [each for each in lesson("consistent-priors").steps if each.answer]
    rescaling = convert(step.look["regularize"]["priors"]["rescaling"], Rescaling)
    before = consistent_layers(Project.start(step.opening), 1.0)
    assert np.allclose([each.weights for each in rescaled_layers(before, rescaling)], [0.04, 1])
    assert step.answer == 0.04
