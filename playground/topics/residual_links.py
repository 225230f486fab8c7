"""Residual links as one setting of a whole network, for the command line and for comparisons."""

from collections.abc import Mapping

from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network import editing
from playground.network.additions import usual_spans


def with_spans(experiment: Experiment, spans: Mapping[int, int]) -> Experiment:
    """The experiment with those of these residual links that fit, and no others."""
    for number in experiment.architecture.weighted_hidden_layers:
        old, span = experiment.architecture, spans.get(number, 0)
        span = span if old.can_add(number - span, number) else 0
        if span != old.layer(number).residual:
            experiment = experiment.edited(editing.change_layer(old, number, residual=span))
    return experiment


def with_residual_links(experiment: Experiment, are_on: bool = True) -> Experiment:
    spans = usual_spans(experiment.architecture) if are_on else {}
    if are_on and not spans:
        raise Refusal(
            "A residual link needs a hidden layer with the same shape as the layer before it, and this "
            "network has none. Use hidden layers of one size."
        )
    return with_spans(experiment, spans)
