"""The words and formulas of dropout. The mask and the scaling are the same forward and backward."""

from playground.network.links import Unit

from ...base.text import tr
from ...figures.explanation import Writer
from ...figures.notation import Math, formula


def masked(writer: Writer, unit: Unit, value: Math) -> Math:
    """ξ × value / (1 − p), or the value itself in a layer without dropout."""
    if not (probability := writer.architecture.layer(unit[0]).dropout):
        return value
    mask = formula("0" if writer.trace.is_dropped(unit) else "1")
    return formula("{m} × {value} / (1 − {p})", m=mask, value=value, p=writer.notation.setting(probability))


def masked_symbols(writer: Writer, latex: str) -> str:
    if not writer.architecture.layer(writer.stop.layer).dropout:
        return latex
    return rf"\frac{{{writer.notation.mask(writer.stop.layer, writer.index).latex}}}{{1 - p}}\,{latex}"


def remark(writer: Writer, unit: Unit) -> str:
    if not writer.architecture.layer(unit[0]).dropout:
        return ""
    return tr("dropped") if writer.trace.is_dropped(unit) else tr("kept")


def forward_sentence(writer: Writer) -> str:
    if not writer.architecture.layer(writer.stop.layer).dropout:
        return ""
    return tr("The mask ξ drops a unit with probability p, and dividing by 1 − p keeps the mean.")


def backward_sentence(writer: Writer) -> str:
    if not writer.architecture.layer(writer.stop.layer).dropout:
        return ""
    return tr("What comes back meets the same mask and the same scaling.")
