"""Dual numbers: forward-mode differentiation. Backprop on dual numbers gives second derivatives.

A dual number is `value + ε·tangent` with ε² = 0, so f(x + εt) = f(x) + ε f′(x) t. The two parts may be dual
numbers themselves. The tangent may have extra leading axes, one entry per direction, so code that is given
dual numbers must count axes from the end and start every index with `...`.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NoReturn, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from playground.arrays import Array

Elementwise = Callable[[Any], Any]

# Each differentiation has its own ε, so that nested ones cannot be confused.
_levels = itertools.count()

# For y = f(*x), one rule per argument: (tangent of that argument, y, *x) -> its share of y's tangent.
_RULES: dict[np.ufunc, tuple[Callable[..., Any], ...]] = {
    np.add: (lambda t, y, a, b: t, lambda t, y, a, b: t),
    np.subtract: (lambda t, y, a, b: t, lambda t, y, a, b: -t),
    np.multiply: (lambda t, y, a, b: t * b, lambda t, y, a, b: a * t),
    np.divide: (lambda t, y, a, b: t / b, lambda t, y, a, b: t * (-y / b)),
    np.matmul: (lambda t, y, a, b: t @ b, lambda t, y, a, b: a @ t),
    np.maximum: (lambda t, y, a, b: t * (a > b), lambda t, y, a, b: t * (a <= b)),
    np.minimum: (lambda t, y, a, b: t * (a <= b), lambda t, y, a, b: t * (a > b)),
    np.logaddexp: (lambda t, y, a, b: t * np.exp(a - y), lambda t, y, a, b: t * np.exp(b - y)),
    np.negative: (lambda t, y, a: -t,),
    np.absolute: (lambda t, y, a: t * np.sign(a),),
    np.exp: (lambda t, y, a: t * y,),
    np.expm1: (lambda t, y, a: t * (y + 1),),
    np.log: (lambda t, y, a: t / a,),
    np.log1p: (lambda t, y, a: t / (1 + a),),
    np.sqrt: (lambda t, y, a: t / (2 * y),),
    np.tanh: (lambda t, y, a: t * (1 - y * y),),
}
_PIECEWISE_CONSTANT = {np.greater, np.greater_equal, np.less, np.less_equal, np.sign}


class Dual(NDArrayOperatorsMixin):
    """Stands in for an array. Anything that would silently drop the tangent raises instead."""

    __slots__ = ("level", "tangent", "value")

    def __init__(self, value: Any, tangent: Any, level: int) -> None:
        if tangent.shape[tangent.ndim - value.ndim :] != value.shape:
            tangent = np.broadcast_to(tangent, np.broadcast_shapes(tangent.shape, value.shape))
        self.value = value
        self.tangent = tangent
        self.level = level

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.value.shape)

    @property
    def ndim(self) -> int:
        return int(self.value.ndim)

    @property
    def mT(self) -> "Dual":
        return self._linear(lambda part: part.mT)

    def _linear(self, function: Callable[[Any], Any]) -> "Dual":
        return Dual(function(self.value), function(self.tangent), self.level)

    def _directions(self) -> tuple[int, ...]:
        return tuple(self.tangent.shape[: self.tangent.ndim - self.ndim])

    def __getitem__(self, index: tuple[Any, ...]) -> "Dual":
        if not isinstance(index, tuple) or index[0] is not Ellipsis:
            raise TypeError("an index into a dual number must start with ...")
        return self._linear(lambda part: part[index])

    def reshape(self, shape: tuple[int, ...]) -> "Dual":
        value = self.value.reshape(shape)
        return Dual(value, self.tangent.reshape(self._directions() + value.shape), self.level)

    def sum(self, axis: int, keepdims: bool = False) -> "Dual":
        _require_trailing(axis)
        return self._linear(lambda part: part.sum(axis=axis, keepdims=keepdims))

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("turning a dual number into an array would drop its derivative")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if ufunc is np.add and method == "reduceat" and options.keys() == {"axis"}:
            _require_trailing(options["axis"])
            return self._linear(lambda part: np.add.reduceat(part, operands[1], **options))
        if method != "__call__" or options:
            return NotImplemented
        if ufunc in _PIECEWISE_CONSTANT:
            return ufunc(*map(primal, operands))
        if ufunc not in _RULES:
            return NotImplemented
        level, values, tangents = _split(operands)
        result = ufunc(*values)
        shares = [
            rule(tangent, result, *values)
            for rule, tangent in zip(_RULES[ufunc], tangents, strict=True)
            if tangent is not None
        ]
        return Dual(result, sum(shares[1:], shares[0]), level)

    def __array_function__(self, function: Any, _: object, arguments: Any, options: Any) -> Any:
        if function is np.broadcast_to:
            return Dual(np.broadcast_to(self.value, arguments[1]), self.tangent, self.level)
        if function is np.concatenate:
            return _concatenate(*arguments, **options)
        return NotImplemented


def _require_trailing(axis: int) -> None:
    if axis >= 0:
        raise TypeError("the axes of a dual number are counted from the end")


def _split(operands: Sequence[Any]) -> tuple[int, list[Any], list[Any]]:
    """Split the operands by the newest ε. An operand without that ε is a constant, with tangent None."""
    level = max(operand.level for operand in operands if isinstance(operand, Dual))
    pairs = [
        (operand.value, operand.tangent)
        if isinstance(operand, Dual) and operand.level == level
        else (operand, None)
        for operand in operands
    ]
    return level, [value for value, _ in pairs], [tangent for _, tangent in pairs]


def _concatenate(parts: Sequence[Any], axis: int) -> Dual:
    _require_trailing(axis)
    level, values, tangents = _split(parts)
    leading = np.broadcast_shapes(*(tangent.shape[:axis] for tangent in tangents if tangent is not None))
    filled = [
        np.broadcast_to(0.0 if tangent is None else tangent, leading + value.shape[axis:])
        for value, tangent in zip(values, tangents, strict=True)
    ]
    return Dual(np.concatenate(values, axis=axis), np.concatenate(filled, axis=axis), level)


def with_slope(slope: Callable[[Any, Any], Any]) -> Callable[[Elementwise], Elementwise]:
    """Lets dual numbers through an elementwise function y = f(a), whose derivative is `slope(a, y)`."""

    def decorate(function: Elementwise) -> Elementwise:
        @wraps(function)
        def applied(a: Any) -> Any:
            if not isinstance(a, Dual):
                return function(a)
            y = applied(a.value)
            return Dual(y, a.tangent * slope(a.value, y), a.level)

        return applied

    return decorate


def primal(number: Any) -> Array:
    """The plain value, for choices that have no derivative, such as which piece is the largest."""
    while isinstance(number, Dual):
        number = number.value
    return cast(Array, number)


def seeded(point: Array, direction: Array) -> Array:
    """point + ε·direction, with an ε of its own."""
    return cast(Array, Dual(point, direction, next(_levels)))


def tangent_of(result: Any, seed: Array) -> Array | None:
    """The derivative of something computed from `seed`; None if it does not depend on it."""
    depends = isinstance(result, Dual) and result.level == cast(Dual, seed).level
    return cast(Array, result.tangent) if depends else None


def directional_derivative(function: Callable[[Array], Array], point: Array, direction: Array) -> Array:
    """d/dε function(point + ε·direction) at ε = 0. Extra leading axes of `direction` are more directions."""
    seed = seeded(point, direction)
    result = function(seed)
    tangent = tangent_of(result, seed)
    return np.broadcast_to(0.0 if tangent is None else tangent, cast(Dual, seed)._directions() + result.shape)
