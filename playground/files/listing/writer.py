"""Collects the lines of a listing, and knows what each name holds at the line that is being written."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from playground.arrays import Array
from playground.course.books import Letters
from playground.files.listing.lines import Flow, Line, Listing, Value
from playground.files.models.functions import LISTING_HELPERS
from playground.messages import mark
from playground.network.maps import Shape
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.trace import Trace

# A variable or a function, but no attribute and no keyword argument.
NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*\b(?!=)")
# The net input, activity, output, target, error and learning rate.
_LETTERS = {"prml": ("a", "z", "y", "t", "E", "eta"), "nndl": ("z", "a", "y_hat", "y", "L", "alpha")}
_LONGEST_LITERALS = 16


def substituted(template: str, **parts: str) -> str:
    """Put expressions in the place of names, in brackets where they need them."""

    def put(name: re.Match[str]) -> str:
        if (part := parts.get(name[0])) is None:
            return name[0]
        before, after = template[: name.start()], template[name.end() :]
        stands_alone = (not before or before.endswith(("(", ", "))) and after[:1] in ("", ")", ",")
        has_operator = isinstance(ast.parse(part, mode="eval").body, ast.BinOp | ast.UnaryOp)
        return f"({part})" if has_operator and not stands_alone else part

    return NAME.sub(put, template)


def constant(name: str, numbers: ArrayLike, note: str) -> Value:
    return Value(name, np.asarray(numbers), note)


class Writer:
    def __init__(self, trace: Trace, letters: Letters) -> None:
        self.trace, self.architecture = trace, trace.network.architecture
        self._net, self._activity, self._output, self.target, self._error, self.rate = _LETTERS[letters]
        self.error_note = mark("error") if letters == "prml" else mark("loss")
        # A sum over the examples is divided by their number. For one example that is left out.
        self.over_batch = " / B" if trace.among else ""
        # Whether the forward pass that is being written is the one after the update.
        self.is_after = False
        self.helpers = list(LISTING_HELPERS)
        self.values: dict[str, Value] = {}
        self.lines: list[Line] = []
        self._given: dict[tuple[str, ...], list[Value]] = {}
        self._printed: list[str] = []

    # Names

    def renewed(self, name: str) -> str:
        """The pass after the update has names of its own, so that both passes can be compared."""
        return f"{name}_new" if self.is_after else name

    def net_input(self, layer: int) -> str:
        return self.renewed(f"{self._net}{layer}")

    def standardized(self, layer: int) -> str:
        return self.renewed(f"{self._net}_hat{layer}")

    def argument(self, layer: int) -> str:
        """What the activation is applied to."""
        is_normalized = self.architecture.layer(layer).norm
        return self.renewed(f"{self._net}_tilde{layer}") if is_normalized else self.net_input(layer)

    def function_value(self, layer: int) -> str:
        """The activation's result, before dropout and a residual link."""
        settings = self.architecture.layer(layer)
        is_changed = settings.dropout or settings.residual
        return self.renewed(f"{self._activity}_tilde{layer}") if is_changed else self.activity(layer)

    def activity(self, layer: int) -> str:
        if layer == self.architecture.depth:
            return self.renewed(self._output)
        return self.renewed(f"{self._activity}{layer}") if layer else "x"

    @property
    def error(self) -> str:
        return self.renewed(self._error)

    # Values

    def maps(self, layer: int) -> Shape | None:
        """An image is written as a map only if the first layer looks at it through windows."""
        return self.architecture.shapes[layer] if self.architecture.windows(layer or 1) else None

    def of_layer(self, layer: int, name: str, columns: Array, note: str, flow: Flow) -> Value:
        if maps := self.maps(layer):
            columns = columns.reshape(-1, maps.height, maps.width, columns.shape[-1])
        return Value(name, columns, note, flow, is_by_example=True)

    # Lines

    def going_forward(self, phase: Phase, layer: int, softmax: bool = False) -> Stop:
        """A stop of the forward pass. The whole pass after the update is a single stop."""
        if self.is_after:
            return Stop(Phase.AFTER, self.architecture.depth)
        return Stop(phase, layer, softmax=softmax)

    def give(self, value: Value, *notes: str) -> str:
        """Add data to the top of the listing. Values with the same notes share a line."""
        if value.name not in self.values:
            self.values[value.name] = value
            self._given.setdefault(notes or (value.note,), []).append(value)
        return value.name

    def assign(self, stop: Stop, result: Value, expression: str) -> str:
        self.write([stop], f"{result.name} = {expression}", [result], result.note)
        return result.name

    def write(self, stops: Iterable[Stop], code: str, results: list[Value], note: str) -> None:
        read = dict.fromkeys(NAME.findall(code.rpartition(" = ")[2]))
        operands = tuple(self.values[name] for name in read if name in self.values)
        self.lines.append(Line(code, (note,), tuple(stops), tuple(results), operands))
        self.values |= {result.name: result for result in results}

    def remark(self, stop: Stop, note: str, names: Iterable[str]) -> None:
        """A comment about these names, for a stop at which there is nothing to compute."""
        self.lines.append(Line("", (note,), (stop,), (), tuple(self.values[name] for name in names)))

    def changed(self, name: str, numbers: Array, note: str) -> Value:
        return replace(self.values[name], numbers=numbers, note=note)

    def print(self, *names: str) -> None:
        self._printed += names

    def finished(self) -> Listing:
        given = [_given_line(notes, values) for notes, values in self._given.items()]
        called = {name for line in self.lines for name in NAME.findall(line.code)}
        for _ in ("the helpers that the lines call", "and those that these call"):
            helpers = [helper for helper in dict.fromkeys(self.helpers) if helper.name in called]
            called |= {name for helper in helpers for name in NAME.findall(helper.code)}
        return Listing((*given, *self.lines), tuple(helpers), tuple(self._printed))


def _given_line(notes: tuple[str, ...], values: list[Value]) -> Line:
    literals = ", ".join(repr(value.numbers.item()) for value in values if not value.numbers.ndim)
    is_short = len(literals) <= _LONGEST_LITERALS and not any(value.numbers.ndim for value in values)
    code = f"{', '.join(value.name for value in values)} = {literals if is_short else '...'}"
    return Line(code, notes, (Stop(),), tuple(values), is_given=not is_short)
