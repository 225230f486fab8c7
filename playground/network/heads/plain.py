"""The heads in which each output predicts one target: linear, logistic and softmax (PRML 5.2)."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from playground.arrays import Array
from playground.messages import mark
from playground.network.heads.base import Head
from playground.network.special import log_softmax, logistic


@dataclass(frozen=True, kw_only=True)
class PlainHead(Head):
    def error_terms(self, a: Array, t: Array) -> Any:
        """The error of each output for each example."""
        if self.loss == "cross_entropy":
            return self.cross_entropy(a, t)
        residual = self.output(a) - t
        return self.weighted(0.5 * residual * residual)  # PRML 5.11

    def error(self, a: Array, t: Array) -> Array:
        return self.error_terms(a, t).sum(axis=-2)  # type: ignore[no-any-return]

    def delta(self, a: Array, t: Array) -> Array:
        y = self.output(a)
        if self.loss == "cross_entropy":
            return y - t  # The error matches the output function, so the slope cancels (PRML 5.18).
        return self.pull_back(y, self.weighted(y - t))

    def curvature_roots(self, a: Array, t: Array) -> Array:
        y, unit_vectors = self.output(a), np.eye(a.shape[-2])[:, None, :, None]
        if self.loss == "cross_entropy":
            return self.cross_entropy_roots(y, unit_vectors)
        # This leaves out the term with the residual, which can be negative.
        roots = self.pull_back(y, unit_vectors * np.sqrt(self.weighted(np.ones((len(unit_vectors), 1)))))
        return np.broadcast_to(roots, (len(unit_vectors), *y.shape))

    def cross_entropy(self, a: Array, t: Array) -> Any:
        raise NotImplementedError

    def cross_entropy_roots(self, y: Array, unit_vectors: Array) -> Array:
        """`curvature_roots` for the cross-entropy. There is one unit vector for each output."""
        raise NotImplementedError

    def weighted(self, rows: Array) -> Array:
        """Each output's row times its target's weight, and doubled if the error has no ½."""
        if self.error_factor == 2:
            rows = 2.0 * rows
        return rows * np.array(self.target_weights)[:, None] if self.target_weights else rows

    def built_for(self, targets: Array, components: int, target_weights: tuple[float, ...]) -> Self:
        has_one_per_target = len(target_weights) == len(targets) > 1
        return replace(self, target_weights=target_weights) if has_one_per_target else self

    @property
    def error_label(self) -> str:
        if self.loss == "cross_entropy":
            return mark("cross-entropy")
        if self.error_factor == 2:
            return mark(
                "weighted squared error without ½" if self.target_weights else "squared error without ½"
            )
        return mark("weighted squared error") if self.target_weights else mark("squared error")


class LinearHead(PlainHead):
    function, label = "linear", mark("linear")

    def output(self, a: Array) -> Array:
        return a

    def pull_back(self, y: Array, seeds: Array) -> Array:
        return seeds


class LogisticHead(PlainHead):
    function, label = "logistic", mark("logistic")
    is_bounded = True

    def output(self, a: Array) -> Array:
        return logistic(a)  # type: ignore[no-any-return]

    def pull_back(self, y: Array, seeds: Array) -> Array:
        return seeds * y * (1.0 - y)

    def cross_entropy(self, a: Array, t: Array) -> Any:
        """PRML 5.21 equals ln(1 + eᵃ) − ta. For a > 0, ln(1 + e⁻ᵃ) + (1 − t)a avoids the overflow."""
        return np.log1p(np.exp(np.minimum(a, -a))) + (np.maximum(a, 0.0) - t * a)

    def cross_entropy_roots(self, y: Array, unit_vectors: Array) -> Array:
        return unit_vectors * np.sqrt(y * (1 - y))


class SoftmaxHead(PlainHead):
    function, label = "softmax", mark("softmax")
    couples_outputs = is_bounded = True

    def output(self, a: Array) -> Array:
        return np.exp(log_softmax(a))  # PRML 5.25

    def pull_back(self, y: Array, seeds: Array) -> Array:
        return y * (seeds - (seeds * y).sum(axis=-2, keepdims=True))  # type: ignore[no-any-return]

    def cross_entropy(self, a: Array, t: Array) -> Any:
        return -t * log_softmax(a)  # PRML 5.24

    def cross_entropy_roots(self, y: Array, unit_vectors: Array) -> Array:
        return np.sqrt((unit_vectors * y).sum(axis=-2, keepdims=True)) * (unit_vectors - y)  # type: ignore[no-any-return]
