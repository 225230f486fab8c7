"""Each activation and output function in each format. A new one needs a row here and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from playground.network.layers.export import Operator


@dataclass(frozen=True)
class Function:
    # Bodies of a Python function of the net inputs `a`, whose axis 1 holds the units or maps.
    # The last line is returned.
    numpy: str
    torch: str
    # (operator, a, parameter) -> the result's name
    onnx: Callable[[Operator, str, Any], str]
    # What the bodies call their second argument, if they have one.
    parameter: str = ""
    # The other entries of `FUNCTIONS` that the NumPy body calls.
    numpy_needs: tuple[str, ...] = ()


def _node(kind: str, **attributes: Any) -> Callable[[Operator, str, Any], str]:
    return lambda op, a, p: op(kind, a, **attributes)


def _onnx_swish(op: Operator, a: str, beta: Any) -> str:
    return op("Mul", a, op("Sigmoid", op("Mul", a, beta)))


def onnx_logistic(op: Operator, a: str, _: Any = None) -> str:
    # onnxruntime's Sigmoid is right to 1e-7 only, which leaves a small probability without a correct digit.
    return op("Exp", op("Neg", op("Softplus", op("Neg", a))))


def _onnx_maxout(op: Operator, a: str, pieces: int) -> str:
    # Sliced, because onnxruntime cannot reshape an empty batch.
    units = op("Div", op("Shape", a, start=1, end=2), np.array(pieces))
    edges = [op("Mul", units, np.array(piece)) for piece in range(pieces + 1)]
    return op("Max", *(op("Slice", a, start, end, np.array([1])) for start, end in pairwise(edges)))


_LEAKY = ("np.where(a > 0, a, gamma * a)", "torch.where(a > 0, a, gamma * a)")
_SWISH = Function(
    "a * logistic(beta * a)", "a * torch.sigmoid(beta * a)", _onnx_swish, "beta", numpy_needs=("logistic",)
)
_NUMPY_GELU = """\
# a Φ(a). NumPy has no erf, so Φ is summed: 1/2 + N(a) (a + a³/3 + a⁵/(3·5) + ...).
near = np.clip(a, -8, 8)  # further out, Φ is 0 or 1 to 15 places
term = total = near
for n in range(3, 250, 2):
    term = term * near**2 / n
    total = total + term
phi = 0.5 + total * np.exp(-0.5 * near**2) / np.sqrt(2 * np.pi)
a * np.where(np.abs(a) > 8, a > 0, phi)"""

# By the name of an activation, or the `function` of a head.
FUNCTIONS: dict[str, Function] = {
    "tanh": Function("np.tanh(a)", "torch.tanh(a)", _node("Tanh")),
    "logistic": Function(
        "np.exp(-np.logaddexp(0, -a))  # 1 / (1 + exp(-a)), without overflow",
        "torch.sigmoid(a)",
        onnx_logistic,
    ),
    "relu": Function("np.maximum(a, 0)", "torch.relu(a)", _node("Relu")),
    "leaky_relu": Function(*_LEAKY, lambda op, a, p: op("LeakyRelu", a, alpha=p), "gamma"),
    "prelu": Function(*_LEAKY, lambda op, a, p: op("PRelu", a, p), "gamma"),
    "elu": Function(
        "np.maximum(a, 0) + gamma * np.expm1(np.minimum(a, 0))",
        "nn.functional.elu(a, gamma)",
        lambda op, a, p: op("Elu", a, alpha=p),
        "gamma",
    ),
    "softplus": Function(
        "np.logaddexp(0, a)  # log(1 + exp(a)), without overflow",
        "torch.logaddexp(torch.zeros_like(a), a)",
        _node("Softplus"),
    ),
    "swish": _SWISH,
    "swish_learned": _SWISH,
    "gelu": Function(_NUMPY_GELU, "nn.functional.gelu(a)", _node("Gelu")),
    "gelu_tanh": Function(
        "0.5 * a * (1 + np.tanh(np.sqrt(2 / np.pi) * (a + 0.044715 * a**3)))",
        'nn.functional.gelu(a, approximate="tanh")',
        _node("Gelu", approximate="tanh"),
    ),
    "gelu_logistic": Function(
        "a * logistic(1.702 * a)",
        "a * torch.sigmoid(1.702 * a)",
        lambda op, a, p: _onnx_swish(op, a, 1.702),
        numpy_needs=("logistic",),
    ),
    "hard_logistic": Function(
        "np.clip(0.25 * a + 0.5, 0, 1)",
        "torch.clamp(0.25 * a + 0.5, 0, 1)",
        _node("HardSigmoid", alpha=0.25, beta=0.5),
    ),
    "hard_tanh": Function(
        "np.clip(a, -1, 1)", "torch.clamp(a, -1, 1)", lambda op, a, p: op("Clip", a, -1.0, 1.0)
    ),
    "identity": Function("a", "a", lambda op, a, p: a),
    "step": Function(
        "np.where(a > 0, 1.0, 0.0)",
        "torch.relu(torch.sign(a))",
        lambda op, a, p: op("Where", op("Greater", a, 0.0), 1.0, 0.0),
    ),
    "maxout": Function(
        "np.max(np.split(a, pieces, axis=1), axis=0)",
        "torch.stack(a.chunk(pieces, dim=1)).max(dim=0).values",
        _onnx_maxout,
        "pieces",
    ),
    "linear": Function("a", "a", lambda op, a, p: a),
    # A mixture has several results, so mixture.py writes its code.
    "mixture": Function("a", "a", lambda op, a, p: a),
    "softmax": Function(
        "e = np.exp(a - a.max(axis=1, keepdims=True))  # the shift cancels, and prevents overflow\n"
        "e / e.sum(axis=1, keepdims=True)",
        "torch.softmax(a, dim=1)",
        _node("Softmax", axis=1),
    ),
}
