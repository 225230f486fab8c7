"""Activation functions (NNDL 4.1), each with its slope beside it.

`a` is the net input, `z` the activity, and `p` the function's own parameter (γ or β) where it has one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from playground.arrays import Array, scalar
from playground.messages import mark
from playground.network.special import logistic, normal_cdf, normal_density


class Formulas(NamedTuple):
    """Text templates in a, z and p. A is a with brackets where a factor needs them; u is `GELU_ARGUMENT`."""

    value: str
    slope: str
    # The value as a user would type it. Its max and min break ties in the same way as `slope` does.
    typed: str


@dataclass(frozen=True)
class Activation:
    label: str
    value: Callable[[Array, Any], Any]
    slope: Callable[[Array, Array, Any], Any]
    formulas: Formulas
    parameter_name: str = ""
    parameter: float = 0.0
    # ∂z/∂p, for the functions that learn their parameter, one per unit.
    parameter_slope: Callable[[Array, Any], Any] | None = None
    # The constant c, if the function has the symmetry h(−a) = c − h(a).
    mirror: float | None = None
    # Whether the slope only takes values such as 0 and 1, which rounding for display leaves exact.
    has_round_slopes: bool = False


def _leaky(a: Array, gamma: Any) -> Any:
    return np.maximum(a, 0.0) + gamma * np.minimum(a, 0.0)


def _leaky_slope(a: Array, _: Array, gamma: Any) -> Any:
    return (a > 0) + gamma * (a <= 0)


def _swish(a: Array, beta: Any) -> Any:
    return a * logistic(beta * a)


def _swish_slope(a: Array, z: Array, beta: Any) -> Any:
    gate = logistic(beta * a)
    return gate + beta * z * (1 - gate)


def _swish_beta_slope(a: Array, beta: Any) -> Any:
    gate = logistic(beta * a)
    return a * a * gate * (1 - gate)


_ONE = scalar(1)
_GELU_SCALE = math.sqrt(2 / math.pi)
_GELU_CUBIC = 0.044715
_GELU_BETA = 1.702
GELU_ARGUMENT = "√(2/π) × ({a} + 0.044715 × {A}³)"


def _gelu_tanh_gate(a: Array) -> Any:
    return np.tanh(_GELU_SCALE * (a + _GELU_CUBIC * a * a * a))


def _gelu_tanh_slope(a: Array, *_: Any) -> Any:
    gate = _gelu_tanh_gate(a)
    return 0.5 * (1 + gate) + 0.5 * a * (1 - gate * gate) * _GELU_SCALE * (1 + 3 * _GELU_CUBIC * a * a)


_LEAKY = Activation(
    mark("leaky ReLU"),
    _leaky,
    _leaky_slope,
    Formulas(
        "max(0, {a}) + {p} × min(0, {a})",
        "[{a} > 0] + {p} × [{a} ≤ 0]",
        "max(0, {a}) + {p} × min({a}, 0)",
    ),
    "γ",
    0.01,
)
_SWISH = Activation(
    mark("swish"),
    _swish,
    _swish_slope,
    Formulas("{A} × σ({p} × {A})", "{p} × {z} + σ({p} × {A}) × (1 − {p} × {z})", "{a} × σ({p} × {a})"),
    "β",
    1.0,
)
ACTIVATIONS: dict[str, Activation] = {
    "tanh": Activation(
        mark("tanh"),
        lambda a, p: np.tanh(a),
        lambda a, z, p: _ONE - z * z,
        Formulas("tanh({a})", "1 − {z}²", "tanh({a})"),
        mirror=0.0,
    ),
    "logistic": Activation(
        mark("logistic"),
        lambda a, p: logistic(a),
        lambda a, z, p: z * (_ONE - z),
        Formulas("1 / (1 + exp(−{A}))", "{z} × (1 − {z})", "σ({a})"),
        mirror=1.0,
    ),
    "relu": Activation(
        mark("ReLU"),
        lambda a, p: np.maximum(a, 0.0),
        lambda a, z, p: (a > 0) * 1.0,
        Formulas("max(0, {a})", "[{a} > 0]", "max(0, {a})"),
        has_round_slopes=True,
    ),
    "leaky_relu": _LEAKY,
    "prelu": replace(
        _LEAKY, label=mark("PReLU"), parameter=0.25, parameter_slope=lambda a, p: np.minimum(a, 0.0)
    ),
    "elu": Activation(
        mark("ELU"),
        lambda a, p: np.maximum(a, 0.0) + p * np.expm1(np.minimum(a, 0.0)),
        lambda a, z, p: (a > 0) + (a <= 0) * (z + p),
        Formulas(
            "max(0, {a}) + {p} × (exp(min(0, {a})) − 1)",
            "[{a} > 0] + {p} × exp({a}) × [{a} ≤ 0]",
            "max(0, {a}) + {p} × (exp(min({a}, 0)) − 1)",
        ),
        "γ",
        1.0,
    ),
    "softplus": Activation(
        mark("softplus"),
        lambda a, p: np.logaddexp(0.0, a),
        lambda a, z, p: logistic(a),
        Formulas("ln(1 + exp({a}))", "1 / (1 + exp(−{A}))", "softplus({a})"),
    ),
    "swish": _SWISH,
    "swish_learned": replace(_SWISH, label=mark("swish, learned β"), parameter_slope=_swish_beta_slope),
    "gelu": Activation(
        mark("GELU"),
        lambda a, p: a * normal_cdf(a),
        lambda a, z, p: normal_cdf(a) + a * normal_density(a),
        Formulas("{A} × Φ({a})", "Φ({a}) + {A} × exp(−{A}² / 2) / √(2π)", "{a} × Φ({a})"),
    ),
    "gelu_tanh": Activation(
        mark("GELU by tanh"),
        lambda a, p: 0.5 * a * (1 + _gelu_tanh_gate(a)),
        _gelu_tanh_slope,
        Formulas(
            "½ × {A} × (1 + tanh(" + GELU_ARGUMENT + "))",
            "½ × (1 + tanh({u})) × (1 + {A} × (1 − tanh({u})) × √(2/π) × (1 + 0.134145 × {A}²))",
            "0.5 × {a} × (1 + tanh(sqrt(2 / π) × ({a} + 0.044715 × {a}^3)))",
        ),
    ),
    "gelu_logistic": Activation(
        mark("GELU by logistic"),
        lambda a, p: _swish(a, _GELU_BETA),
        lambda a, z, p: _swish_slope(a, z, _GELU_BETA),
        Formulas(
            "{A} × σ(1.702 × {A})", "1.702 × {z} + σ(1.702 × {A}) × (1 − 1.702 × {z})", "{a} × σ(1.702 × {a})"
        ),
    ),
    "hard_logistic": Activation(
        mark("hard logistic"),
        lambda a, p: np.minimum(np.maximum(0.25 * a + 0.5, 0.0), 1.0),
        lambda a, z, p: 0.25 * ((a > -2) & (a <= 2)),
        Formulas(
            "min(max(0.25 × {A} + 0.5, 0), 1)", "0.25 × [−2 < {a} ≤ 2]", "min(max(0, 0.25 × {a} + 0.5), 1)"
        ),
        mirror=1.0,
    ),
    "hard_tanh": Activation(
        mark("hard tanh"),
        lambda a, p: np.minimum(np.maximum(a, -1.0), 1.0),
        lambda a, z, p: 1.0 * ((a > -1) & (a <= 1)),
        Formulas("min(max({a}, −1), 1)", "[−1 < {a} ≤ 1]", "min(max(−1, {a}), 1)"),
        mirror=0.0,
        has_round_slopes=True,
    ),
    "identity": Activation(
        mark("identity"),
        lambda a, p: a,
        lambda a, z, p: np.ones(a.shape),
        Formulas("{a}", "1", "{a}"),
        mirror=0.0,
        has_round_slopes=True,
    ),
    "step": Activation(
        mark("step"),
        lambda a, p: (a > 0) * 1.0,
        lambda a, z, p: np.zeros(a.shape),
        Formulas("[{a} > 0]", "0", "{a} > 0"),
        has_round_slopes=True,
    ),
}

# Maxout takes several net inputs, so it is not in this table. See `Maximum` in operations.py.
MAXOUT = "maxout"
ACTIVATION_LABELS = {name: entry.label for name, entry in ACTIVATIONS.items()} | {MAXOUT: mark("maxout")}
