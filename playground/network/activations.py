"""Activation functions (NNDL 4.1), each with its slope beside it.

`a` is the net input, `z` the activity, and `p` the function's own parameter (γ or β) where it has one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from playground.arrays import Array
from playground.messages import mark


@dataclass(frozen=True)
class Activation:
    label: str
    value: Callable[[Array, Any], Any]
    slope: Callable[[Array, Array, Any], Any]
    parameter_name: str = ""
    parameter: float = 0.0
    # ∂z/∂p, for the functions that learn their parameter, one per unit.
    parameter_slope: Callable[[Array, Any], Any] | None = None


def _leaky(a: Array, gamma: Any) -> Any:
    return np.maximum(a, 0.0) + gamma * np.minimum(a, 0.0)


def _leaky_slope(a: Array, _: Array, gamma: Any) -> Any:
    return (a > 0) + gamma * (a <= 0)


def _swish(a: Array, beta: Any) -> Any:
    return a * expit(beta * a)


def _swish_slope(a: Array, z: Array, beta: Any) -> Any:
    gate = expit(beta * a)
    return gate + beta * z * (1 - gate)


def _swish_beta_slope(a: Array, beta: Any) -> Any:
    gate = expit(beta * a)
    return a * a * gate * (1 - gate)


# NumPy takes longer to convert a Python number than to subtract a small layer from it.
_ONE = np.array(1.0)
_GELU_SCALE = math.sqrt(2 / math.pi)
_GELU_CUBIC = 0.044715
_GELU_BETA = 1.702


def _gelu_tanh_gate(a: Array) -> Any:
    return np.tanh(_GELU_SCALE * (a + _GELU_CUBIC * a * a * a))


def _gelu_tanh_slope(a: Array, *_: Any) -> Any:
    gate = _gelu_tanh_gate(a)
    return 0.5 * (1 + gate) + 0.5 * a * (1 - gate * gate) * _GELU_SCALE * (1 + 3 * _GELU_CUBIC * a * a)


ACTIVATIONS: dict[str, Activation] = {
    "tanh": Activation(mark("tanh"), lambda a, p: np.tanh(a), lambda a, z, p: _ONE - z * z),
    "logistic": Activation(mark("logistic"), lambda a, p: expit(a), lambda a, z, p: z * (_ONE - z)),
    "relu": Activation(mark("ReLU"), lambda a, p: np.maximum(a, 0.0), lambda a, z, p: (a > 0) * 1.0),
    "leaky_relu": Activation(mark("leaky ReLU"), _leaky, _leaky_slope, "γ", 0.01),
    "prelu": Activation(mark("PReLU"), _leaky, _leaky_slope, "γ", 0.25, lambda a, p: np.minimum(a, 0.0)),
    "elu": Activation(
        mark("ELU"),
        lambda a, p: np.maximum(a, 0.0) + p * np.expm1(np.minimum(a, 0.0)),
        lambda a, z, p: (a > 0) + (a <= 0) * (z + p),
        "γ",
        1.0,
    ),
    "softplus": Activation(mark("softplus"), lambda a, p: np.logaddexp(0.0, a), lambda a, z, p: expit(a)),
    "swish": Activation(mark("swish"), _swish, _swish_slope, "β", 1.0),
    "swish_learned": Activation(mark("swish, learned β"), _swish, _swish_slope, "β", 1.0, _swish_beta_slope),
    "gelu": Activation(
        mark("GELU"),
        lambda a, p: a * ndtr(a),
        lambda a, z, p: ndtr(a) + a * np.exp(-0.5 * a * a) / math.sqrt(2 * math.pi),
    ),
    "gelu_tanh": Activation(
        mark("GELU by tanh"), lambda a, p: 0.5 * a * (1 + _gelu_tanh_gate(a)), _gelu_tanh_slope
    ),
    "gelu_logistic": Activation(
        mark("GELU by logistic"),
        lambda a, p: _swish(a, _GELU_BETA),
        lambda a, z, p: _swish_slope(a, z, _GELU_BETA),
    ),
    "hard_logistic": Activation(
        mark("hard logistic"),
        lambda a, p: np.minimum(np.maximum(0.25 * a + 0.5, 0.0), 1.0),
        lambda a, z, p: 0.25 * ((a > -2) & (a <= 2)),
    ),
    "hard_tanh": Activation(
        mark("hard tanh"),
        lambda a, p: np.minimum(np.maximum(a, -1.0), 1.0),
        lambda a, z, p: 1.0 * ((a > -1) & (a <= 1)),
    ),
    "identity": Activation(mark("identity"), lambda a, p: a, lambda a, z, p: np.ones(a.shape)),
    "step": Activation(mark("step"), lambda a, p: (a > 0) * 1.0, lambda a, z, p: np.zeros(a.shape)),
}

# Maxout is no function of one net input: it is the `Maximum` operation over several.
MAXOUT = "maxout"
ACTIVATION_LABELS = {name: entry.label for name, entry in ACTIVATIONS.items()} | {MAXOUT: mark("maxout")}
