"""Output heads: how the last layer's net inputs `a` become outputs `y`, an error and deltas (PRML 5.2).

Arrays are `(..., outputs, examples)`. Errors are computed from the net inputs, so they stay finite
where an output has rounded to 0 or 1.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from playground.arrays import Array
from playground.messages import mark
from playground.network.dual import primal
from playground.network.special import logistic


class Head(Hashable, Protocol):
    @property
    def function(self) -> Literal["linear", "logistic", "softmax", "mixture"]: ...

    @property
    def loss(self) -> Literal["squared", "cross_entropy", "likelihood"]: ...

    def output(self, net_input: Array, /) -> Any: ...

    def pull_back(self, outputs: Array, seeds: Array, /) -> Any:
        """(∂y/∂a)ᵀ seeds."""

    def prediction(self, outputs: Array) -> Array:
        """The expected targets."""

    def pull_back_prediction(self, outputs: Array, seeds: Array) -> Array:
        """(∂ prediction/∂a)ᵀ seeds."""

    def error(self, net_input: Array, targets: Array) -> Array:
        """One error per example."""

    def delta(self, net_input: Array, targets: Array) -> Array:
        """∂E/∂a."""


@dataclass(frozen=True)
class PlainHead:
    """Each output predicts one target."""

    function: Literal["linear", "logistic", "softmax"]
    loss: Literal["squared", "cross_entropy"]
    output: Callable[[Array], Any]
    pull_back: Callable[[Array, Array], Any]
    cross_entropy: Callable[[Array, Array], Any] | None = None
    # The rₖ of a weighted squared error, ½ Σ rₖ(yₖ − tₖ)². Without them every target counts alike.
    target_weights: tuple[float, ...] = ()

    def weighted(self, rows: Array) -> Array:
        """Each output's row times its target's weight."""
        return rows * np.array(self.target_weights)[:, None] if self.target_weights else rows

    def prediction(self, outputs: Array) -> Array:
        return outputs

    def pull_back_prediction(self, outputs: Array, seeds: Array) -> Array:
        return self.pull_back(outputs, seeds)  # type: ignore[no-any-return]

    def error_terms(self, net_input: Array, targets: Array) -> Any:
        """One for each output of each example."""
        if self.cross_entropy is not None:
            return self.cross_entropy(net_input, targets)
        residual = self.output(net_input) - targets
        return self.weighted(0.5 * residual * residual)

    def error(self, net_input: Array, targets: Array) -> Array:
        return self.error_terms(net_input, targets).sum(axis=-2)  # type: ignore[no-any-return]

    def delta(self, net_input: Array, targets: Array) -> Array:
        """Where the error matches the output function, the slope cancels (PRML 5.18)."""
        outputs = self.output(net_input)
        residual = self.weighted(outputs - targets)
        return residual if self.cross_entropy is not None else self.pull_back(outputs, residual)


def target_weights_of(head: Head) -> tuple[float, ...]:
    """Empty unless the error is a weighted one."""
    return head.target_weights if isinstance(head, PlainHead) else ()


def log_softmax(a: Array) -> Array:
    shifted = a - primal(a).max(axis=-2, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))  # type: ignore[no-any-return]


def log_sum_exp(a: Array) -> Array:
    """Over the rows, which it keeps as an axis of length 1."""
    largest = primal(a).max(axis=-2, keepdims=True)
    return largest + np.log(np.exp(a - largest).sum(axis=-2, keepdims=True))  # type: ignore[no-any-return]


def _softmax(a: Array) -> Any:
    return np.exp(log_softmax(a))


def _logistic_cross_entropy(a: Array, t: Array) -> Any:
    """ln(1 + eᵃ) − ta, with the exponent turned to the side where it cannot overflow."""
    side = 1.0 * (a > 0)
    return np.log1p(np.exp(a * (1.0 - 2.0 * side))) + a * (side - t)


def _through_logistic(y: Array, g: Array) -> Any:
    return g * y * (1.0 - y)


def _through_softmax(y: Array, g: Array) -> Any:
    return y * (g - (g * y).sum(axis=-2, keepdims=True))


HEADS: dict[str, PlainHead] = {
    "linear": PlainHead("linear", "squared", lambda a: a, lambda y, g: g),
    "logistic": PlainHead("logistic", "cross_entropy", logistic, _through_logistic, _logistic_cross_entropy),
    "softmax": PlainHead(
        "softmax", "cross_entropy", _softmax, _through_softmax, lambda a, t: -t * log_softmax(a)
    ),
    "logistic_squared": PlainHead("logistic", "squared", logistic, _through_logistic),
    "softmax_squared": PlainHead("softmax", "squared", _softmax, _through_softmax),
}

FUNCTION_LABELS = {
    "linear": mark("linear"),
    "logistic": mark("logistic"),
    "softmax": mark("softmax"),
    "mixture": mark("mixture density"),
}
LOSS_LABELS = {
    "squared": mark("squared error"),
    "cross_entropy": mark("cross-entropy"),
    "likelihood": mark("negative log likelihood"),
}
