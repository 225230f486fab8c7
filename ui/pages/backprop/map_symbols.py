"""The symbolic formulas of convolution and subsampling, with the stride and the padding worked in.

A unit is at map m, row r and column c; a kernel's entry is at source map n, row u and column v.
"""

from playground.network.layers import Subsampling
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT, Link
from playground.network.maps import Shape, Windows

from ...base.text import MINUS
from ...figures.explanation import Writer, derivative
from . import norm_wording

# A row or a column: a number counted from 1, or a letter that stands for any of them.
Index = int | str


def _total(*terms: Index) -> str:
    """A sum in LaTeX: the letters in their order, then the total of the numbers."""
    letters, number = [t for t in terms if isinstance(t, str)], sum(t for t in terms if isinstance(t, int))
    return "+".join(letters) + (f"+{number}" if number > 0 else f"{MINUS}{-number}" if number else "")


def _under(windows: Windows, position: Index, entry: Index) -> str:
    """The source's row under a row of the kernel: stride × (r − 1) + u − padding."""
    stride = windows.stride
    start = stride * position if isinstance(position, int) else f"{stride if stride > 1 else ''}{position}"
    return _total(start, entry, -stride - windows.padding)


def _place(writer: Writer) -> tuple[Index, Index, Index]:
    stop, shape = writer.stop, writer.architecture.shapes[writer.stop.layer]
    assert shape is not None
    if stop.unit is None:
        return "m" if stop.map is None else stop.map + 1, "r", "c"
    number, row, column = shape.place(stop.unit)
    return number + 1, row + 1, column + 1


def _source(writer: Writer, number: Index, row: Index, column: Index, u: Index = "u", v: Index = "v") -> str:
    windows, source = writer.windows, writer.stop.layer - 1
    assert windows is not None
    index = f"{_under(windows, row, u)},{_under(windows, column, v)}"
    return writer.notation.activity(source, f"{number},{index}" if source else index).latex


def any_entry(writer: Writer) -> str:
    return "u,v" if writer.stop.layer == 1 else "n,u,v"


def convolution_sum(writer: Writer) -> str:
    layer, entry, (_, row, column) = writer.stop.layer, any_entry(writer), _place(writer)
    weight = writer.notation.weight_between(layer, writer.index, layer - 1, entry, "p").latex
    return rf"\sum_{{{entry}}} {weight}\,{_source(writer, 'n', row, column)}"


def subsampling_of(writer: Writer) -> str:
    layer, source = writer.architecture.layer(writer.stop.layer), _source(writer, *_place(writer))
    assert isinstance(layer, Subsampling)
    if layer.takes_maximum:
        return rf"\max_{{u,v}}\,{source}"
    return rf"\frac{{1}}{{{layer.kernel**2}}}\sum_{{u,v}} {source}"


def _window_row(windows: Windows, at: Index, entry: str) -> str:
    """The row r of the window whose kernel entry lies on the source's row `at`: `_under`, solved for r."""
    offset = windows.padding + (windows.stride == 1)
    start = str(at + offset) if isinstance(at, int) else _total(at, offset)
    return f"{start}{MINUS}{entry}" if windows.stride == 1 else f"({start}{MINUS}{entry})/{windows.stride}+1"


def returned_through_maps(writer: Writer) -> str:
    """What comes back to a unit from the convolution or subsampling after it."""
    notation, number = writer.notation, writer.stop.layer
    later, windows = writer.architecture.layer(number + 1), writer.architecture.windows(number + 1)
    assert windows is not None
    if isinstance(later, Subsampling):
        total = r"\sum_k " if later.stride < later.kernel else ""
        delta = notation.delta(number + 1, "k").latex
        if not later.takes_maximum:
            return rf"\frac{{1}}{{{later.kernel**2}}}\,{total}{delta}"
        own, largest = notation.activity(number, writer.index), notation.activity(number + 1, "k")
        return rf"{total}[{own.latex} = {largest.latex}]\,{delta}"
    own_map, row, column = _place(writer)
    weight = notation.weight_between(number + 1, "k", number, f"{own_map},u,v", "q")
    position = f"{_window_row(windows, row, 'u')},{_window_row(windows, column, 'v')}"
    delta = notation.delta(number + 1, f"k,{position}", "q").latex
    return rf"\sum_{{{'k,q' if later.pieces > 1 else 'k'},u,v}} {weight.latex}\,{delta}"


def kernel_gradient(writer: Writer, link: Link | None) -> str:
    """The gradient of the error without penalties, for this kernel weight or for any of the stop's."""
    notation, stop, windows = writer.notation, writer.stop, writer.windows
    assert windows is not None
    delta = notation.delta(stop.layer, writer.index, "p" if link is None else link.piece).latex
    if link is None or stop.entry is None:
        term = rf"{delta}\,{_source(writer, 'n', 'r', 'c')}"
    elif link.source in (SCALE, SHIFT):
        term = norm_wording.gradient_term(writer, link.source, stop.layer, writer.index, link.piece)
    elif link.source == ACTIVATION_PARAMETER:
        activity = notation.before_mask(stop.layer, writer.index)
        term = rf"{derivative(notation.error, activity)}\,{derivative(activity, notation.weight(link))}"
    elif link.source == BIAS:
        term = delta
    else:
        number, u, v = (index + 1 for index in Shape(1, windows.kernel, windows.kernel).place(stop.entry))
        term = rf"{delta}\,{_source(writer, number, 'r', 'c', u, v)}"
    return rf"\sum_{{r,c}} {term}"
