"""The elementary operations and their derivatives (NNDL 4.5). `u` and `v` are operands, `y` the result."""

import math
from collections.abc import Callable
from dataclasses import dataclass

# How tightly a written form binds, loosest first.
CHOICE, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(7)


@dataclass(frozen=True)
class Rule:
    written: str
    value: Callable[..., float]
    # ∂y/∂operand for each operand: as a function of the operands and y, and in writing.
    slopes: tuple[Callable[..., float], ...]
    written_slopes: tuple[str, ...]
    # For symbolic differentiation, in the grammar of typed text. `du` and `dv` are the operands' derivatives.
    derivative: str
    binding: int = ATOM
    # An operand that binds less tightly than this needs brackets.
    operand_bindings: tuple[int, ...] = (CHOICE, CHOICE, CHOICE)


def _function(
    name: str, value: Callable[[float], float], slope: Callable[..., float], written: str, derivative: str
) -> Rule:
    return Rule(name + "({u})", value, (slope,), (written,), derivative)


def _comparison(sign: str, holds: Callable[[float, float], bool]) -> Rule:
    """A comparison gives 1 or 0, and no derivative passes through it."""
    return Rule(f"{{u}} {sign} {{v}}", lambda u, v: float(holds(u, v)), (), (), "0", COMPARISON, (SUM, SUM))


def _logistic(u: float) -> float:
    return 1 / (1 + math.exp(-u)) if u >= 0 else math.exp(u) / (1 + math.exp(u))


def _one(*_: float) -> float:
    return 1.0


RULES: dict[str, Rule] = {
    "add": Rule("{u} + {v}", lambda u, v: u + v, (_one, _one), ("1", "1"), "du + dv", SUM, (SUM, PRODUCT)),
    "subtract": Rule(
        "{u} − {v}", lambda u, v: u - v, (_one, lambda *_: -1.0), ("1", "−1"), "du − dv", SUM, (SUM, PRODUCT)
    ),
    "multiply": Rule(
        "{u} × {v}",
        lambda u, v: u * v,
        (lambda u, v, y: v, lambda u, v, y: u),
        ("{v}", "{u}"),
        "du × v + u × dv",
        PRODUCT,
        (PRODUCT, POWER),
    ),
    "divide": Rule(
        "{u} / {v}",
        lambda u, v: u / v,
        (lambda u, v, y: 1 / v, lambda u, v, y: -y / v),
        ("1 / {v}", "−{u} / {v}²"),
        "(du × v − u × dv) / v^2",
        PRODUCT,
        (PRODUCT, POWER),
    ),
    "power": Rule(
        "{u}^{v}",
        math.pow,
        (
            lambda u, v, y: v * math.pow(u, v - 1) if v else 0.0,
            lambda u, v, y: 0.0 if u == 0 and v > 0 else y * math.log(u),
        ),
        ("{v} × {u}^({v} − 1)", "{y} × ln({u})"),
        "y × (dv × ln(u) + v × du / u)",
        POWER,
        (ATOM, ATOM),
    ),
    "negate": Rule("−{u}", lambda u: -u, (lambda *_: -1.0,), ("−1",), "−du", SIGN, (POWER,)),
    "exp": _function("exp", math.exp, lambda u, y: y, "exp({u})", "y × du"),
    "ln": _function("ln", math.log, lambda u, y: 1 / u, "1 / {u}", "du / u"),
    "sin": _function("sin", math.sin, lambda u, y: math.cos(u), "cos({u})", "cos(u) × du"),
    "cos": _function("cos", math.cos, lambda u, y: -math.sin(u), "−sin({u})", "−sin(u) × du"),
    "tanh": _function("tanh", math.tanh, lambda u, y: 1 - y * y, "1 − {y}²", "(1 − y^2) × du"),
    "sqrt": _function("sqrt", math.sqrt, lambda u, y: 0.5 / y, "1 / (2 × {y})", "du / (2 × y)"),
    "σ": _function("σ", _logistic, lambda u, y: y * (1 - y), "{y} × (1 − {y})", "y × (1 − y) × du"),
    "softplus": _function(
        "softplus",
        lambda u: max(u, 0.0) + math.log1p(math.exp(-abs(u))),
        lambda u, y: _logistic(u),
        "σ({u})",
        "σ(u) × du",
    ),
    "Φ": _function(
        "Φ",
        lambda u: 0.5 * math.erfc(-u / math.sqrt(2)),
        lambda u, y: math.exp(-0.5 * u * u) / math.sqrt(2 * math.pi),
        "exp(−{u}² / 2) / sqrt(2π)",
        "exp(−u^2 / 2) / sqrt(2π) × du",
    ),
    "abs": _function(
        "abs", abs, lambda u, y: float(u > 0) - (u < 0), "[{u} > 0] − [{u} < 0]", "((u > 0) − (u < 0)) × du"
    ),
    # At a tie the first operand wins, so max(0, x) has ReLU's slope of 0 at 0.
    "max": Rule(
        "max({u}, {v})",
        max,
        (lambda u, v, y: float(u >= v), lambda u, v, y: float(v > u)),
        ("[{u} ≥ {v}]", "[{v} > {u}]"),
        "du if u ≥ v else dv",
    ),
    "min": Rule(
        "min({u}, {v})",
        min,
        (lambda u, v, y: float(u <= v), lambda u, v, y: float(v < u)),
        ("[{u} ≤ {v}]", "[{v} < {u}]"),
        "du if u ≤ v else dv",
    ),
    ">": _comparison(">", lambda u, v: u > v),
    "≥": _comparison("≥", lambda u, v: u >= v),
    "<": _comparison("<", lambda u, v: u < v),
    "≤": _comparison("≤", lambda u, v: u <= v),
    # Only the branch that is taken is evaluated, and only it has a link for derivatives.
    "if": Rule(
        "{v} if {u} else {w}",
        lambda u, v, w: v if u else w,
        (lambda *_: 0.0, _one, _one),
        ("0", "1", "1"),
        "dv if u else dw",
        CHOICE,
        (COMPARISON, COMPARISON, CHOICE),
    ),
}
OPERAND_LETTERS = "uvw"
