"""The words and formulas of residual links: one more term in a sum, forward and backward."""

from playground.network.links import Unit

from ...base.text import tr
from ...figures.explanation import Writer, derivative
from ...figures.notation import Math


def _sources(writer: Writer) -> list[int]:
    source = writer.architecture.residual_source(writer.stop.layer)
    return [] if source is None else [source]


def forward_terms(writer: Writer, unit: Unit) -> list[Math]:
    return [writer.notation.factor(writer.trace.activity((n, unit[1])), "forward") for n in _sources(writer)]


def forward_symbols(writer: Writer) -> list[str]:
    return [writer.notation.activity(source, writer.index).latex for source in _sources(writer)]


def forward_sentence(writer: Writer) -> str:
    return tr("The residual link adds the earlier activity as it is.") if _sources(writer) else ""


def backward_terms(writer: Writer, unit: Unit) -> list[Math]:
    shares = (writer.trace.returned(end)[unit[1]] for end in writer.trace.residual_ends(unit[0]))
    return [writer.notation.factor(share, "backward") for share in shares]


def backward_symbols(writer: Writer) -> list[str]:
    notation, ends = writer.notation, writer.trace.residual_ends(writer.stop.layer)
    return [derivative(notation.error, notation.activity(end, writer.index)) for end in ends]


def backward_sentence(writer: Writer) -> str:
    if not writer.trace.residual_ends(writer.stop.layer):
        return ""
    return tr("A residual link hands back all that reached its end, with no weight and no slope.")
