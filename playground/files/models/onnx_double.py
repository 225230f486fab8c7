"""The operators that onnxruntime has in float32 only, made of those that it has in float64 too."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from playground.files.models.functions import onnx_logistic
from playground.network.layers.export import Operator

# Beyond ±8, Φ is 0 or 1 to 15 places. Within that range, 24 quadrature points are just as accurate.
_NORMAL_REACH, _QUADRATURE_POINTS = 8.0, 24


def _softplus(op: Operator, a: str) -> str:
    return op("Add", op("Max", a, 0.0), op("Log", op("Add", op("Exp", op("Neg", op("Abs", a))), 1.0)))


def _leaky(op: Operator, a: str, alpha: Any) -> str:
    return op("Add", op("Max", a, 0.0), op("Mul", op("Min", a, 0.0), alpha))


def _elu(op: Operator, a: str, alpha: float = 1.0) -> str:
    return op("Add", op("Max", a, 0.0), op("Mul", op("Sub", op("Exp", op("Min", a, 0.0)), 1.0), alpha))


def _hard_sigmoid(op: Operator, a: str, alpha: float, beta: float) -> str:
    return op("Clip", op("Add", op("Mul", a, alpha), beta), 0.0, 1.0)


def _normal_cdf(op: Operator, a: str) -> str:
    """Φ(a) is 1/2 plus the area under the Gaussian from 0 to a, found by Gauss–Legendre quadrature."""
    points, weights = np.polynomial.legendre.leggauss(_QUADRATURE_POINTS)
    near, last = op("Clip", a, -_NORMAL_REACH, _NORMAL_REACH), np.array([-1])
    heights = op("Exp", op("Mul", op("Unsqueeze", op("Mul", near, near), last), -((points + 1) ** 2) / 8))
    mean = op("MatMul", heights, weights[:, None] / (2 * math.sqrt(math.tau)))
    inside = op("Add", op("Mul", near, op("Squeeze", mean, last)), 0.5)
    outside = op("Where", op("Greater", a, 0.0), 1.0, 0.0)
    return op("Where", op("Greater", op("Abs", a), _NORMAL_REACH), outside, inside)


def _gelu(op: Operator, a: str, approximate: str = "none") -> str:
    if approximate == "none":
        return op("Mul", a, _normal_cdf(op, a))
    inner = op("Mul", op("Add", a, op("Mul", op("Pow", a, 3.0), 0.044715)), math.sqrt(2 / math.pi))
    return op("Mul", a, op("Add", op("Mul", op("Tanh", inner), 0.5), 0.5))


SUBSTITUTES: dict[str, Callable[..., str]] = {
    # onnxruntime has Add in float64, but its optimizer drops a term that float32 would round to 0.
    "Add": lambda op, *terms: op("Sum", *terms),
    # Some releases of onnxruntime fuse x Sigmoid(x) into an operator that lacks float64.
    "Sigmoid": onnx_logistic,
    "Softplus": _softplus,
    "LeakyRelu": _leaky,
    "PRelu": _leaky,
    "Elu": _elu,
    "HardSigmoid": _hard_sigmoid,
    "Gelu": _gelu,
}
