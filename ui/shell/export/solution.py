"""The whole walk through one example as a worked solution, and its form in Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from playground.files.text import writable
from playground.messages import Refusal
from playground.network.links import Link
from playground.network.network import Network
from playground.progress import Progress
from playground.topics.backprop.stops import Stride, link_in, owners, weight_slots, weighted_layers
from playground.topics.backprop.walk import MOST_ITEMS, Walk, stops_of, walk_to
from playground.training.optimizers.table import OPTIMIZERS

from ...base.text import listed, short, tr
from ...figures import names
from ...figures.explanation import Explanation, Row, equation
from ...figures.matrix_layout import Token
from ...figures.notation import Math, Notation, joined
from ...pages.backprop.penalty_wording import has_long_working
from ...pages.backprop.update_wording import notes_on_step
from ...pages.backprop.wording import explain_stop
from ...panels.formula_card import check_words
from ...runtime.options import Options
from .additions import given_additions

MOST_LINKS = 400
# This limit counts a kernel's weight once for each position where it is used.
MOST_SHARED_LINKS = 2_000
_WEIGHTS_PER_ROW = 4


class MatrixLine(NamedTuple):
    """One equation between matrices: as grids, in symbols alone as rich text, and in LaTeX."""

    tokens: list[Token]
    symbols: str
    latex: str


@dataclass(frozen=True)
class MatrixSection:
    title: str
    sentence: str
    symbols: str
    lines: list[MatrixLine]
    digits: int


@dataclass(frozen=True)
class Table:
    title: str
    sentence: str
    headings: list[str]
    rows: list[list[Math]]


Section = Explanation | MatrixSection | Table


@dataclass(frozen=True)
class Solution:
    title: str
    setting: str
    sections: Sequence[Section]


def require_short(walk: Walk) -> None:
    layout = walk.trace.network.layout
    if (count := int(layout.present.sum())) > MOST_LINKS:
        raise Refusal(
            "A worked solution is for networks of up to {limit} weights; this one has {count:,}.",
            limit=MOST_LINKS,
            count=count,
        )
    links = sum(int(layout.present[block.slots].sum()) * block.positions for block in layout.blocks)
    if links > MOST_SHARED_LINKS:
        raise Refusal(
            "A worked solution writes out every position of every map, so it is for networks of up to "
            "{limit:,} links; the kernels of this one make {count:,}. Use fewer maps or a larger stride.",
            limit=MOST_SHARED_LINKS,
            count=links,
        )


def _weights_by_owner(network: Network) -> list[list[Link]]:
    return [
        [link_in(network, slot) for slot in weight_slots(network, layer, owner)]
        for layer in weighted_layers(network)
        for owner in owners(network, layer)
    ]


def _given_pixels(walk: Walk, notation: Notation) -> list[Explanation]:
    """The input image's pixels as a list. On the screen they are drawn as a grid."""
    if walk.trace.network.architecture.image is None:
        return []
    pixels = enumerate(walk.trace.activities(0))
    values = [equation(notation.activity(0, n), notation.number(value, "forward")) for n, value in pixels]
    sentence = tr("As the network gets them, by row and column.")
    return [Explanation(tr("The pixels"), sentence, "", _rows(values))]


def _rows(values: list[Math]) -> list[Row]:
    starts = range(0, len(values), _WEIGHTS_PER_ROW)
    return [Row(joined(",\u2003", values[start : start + _WEIGHTS_PER_ROW])) for start in starts]


def given_weights(walk: Walk, notation: Notation) -> Explanation:
    rows = []
    for links in _weights_by_owner(walk.trace.network):
        values = [equation(notation.weight(link), notation.number(walk.trace.weight(link))) for link in links]
        rows += _rows(values)
    sentence = tr("The first index is the unit that a link leads to, the second the one it comes from.")
    if walk.trace.network.architecture.windows(1):
        sentence += " " + tr("A kernel’s weight has its map first, and its row and column last.")
    return Explanation(tr("The weights"), sentence, "", rows)


def weight_table(walk: Walk, notation: Notation) -> Table:
    trace, rows = walk.trace, []
    for link in (link for links in _weights_by_owner(trace.network) for link in links):
        update = trace.update(link)
        gradient = notation.number(update.gradient, "backward") if update else Math("–", r"\text{--}")
        old, new = (notation.number(trace.weight(link, after)) for after in (False, True))
        rows.append([notation.weight(link), old, gradient, new])
    sentence = tr("A frozen weight has no gradient.") if trace.network.architecture.frozen else ""
    headings = [tr("Weight"), tr("Old weight"), tr("Gradient"), tr("New weight")]
    return Table(tr("The old and the new weights"), sentence, headings, rows)


def work_out(walk: Walk, options: Options, colors: Mapping[str, str], progress: Progress) -> Solution:
    """Explain every step of the walk, with each sum written out in full."""
    require_short(walk)
    project, network = walk.trace.project, walk.trace.network
    # A long penalty's gradient is worked out only when each step covers a single weight.
    is_wide = network.architecture.image or max(map(len, _weights_by_owner(network))) > MOST_ITEMS
    stride: Stride = "weight" if is_wide or has_long_working(project) else "node"
    unfolded = Options(digits=options.digits, letters=options.letters, unfolded=True)
    notation = Notation(project, options.letters, options.digits, colors)
    sections: list[Section] = [given_weights(walk, notation), *_given_pixels(walk, notation)]
    sections += given_additions(walk.trace, notation)
    stops, written = stops_of(project, stride), set[tuple[int, Row]]()
    for number, stop in enumerate(stops):
        progress(number / len(stops))
        section = explain_stop(walk_to(walk.trace, walk.row, stride, stop), unfolded, colors)
        # What several units have in common, such as their mean, is worked out at the first of them.
        rows = [row for row in section.rows if (stop.layer, row) not in written]
        written |= {(stop.layer, row) for row in rows if row.is_common}
        sections.append(replace(section, rows=rows))
    sections.append(weight_table(walk, notation))
    return Solution(tr("Backpropagation, worked through"), rounded_setting(walk, options), sections)


def rounded_setting(walk: Walk, options: Options) -> str:
    rounding = tr("Numbers are rounded to {digits} decimals for display only.", digits=options.digits)
    return f"{setting_of(walk)} {rounding}"


def setting_of(walk: Walk) -> str:
    project, training = walk.trace.project, walk.trace.settings
    layers = range(1, project.network.architecture.depth + 1)
    setting = tr(
        "Network {shape}. Functions: {functions}. Error: {error}. {optimizer}, learning rate {rate}.",
        shape=names.shape_summary(project),
        functions=listed(names.function_name(project, n) for n in layers),
        error=names.error_name(project),
        optimizer=tr(OPTIMIZERS[training.optimizer].label),
        rate=short(training.rate, 6),
    )
    clipping = (
        [tr("The gradient is clipped at length {limit}.", limit=short(training.clip, 6))]
        if training.clip
        else []
    )
    return " ".join([setting, *clipping, *notes_on_step(walk.trace)])


def _as_text(text: str) -> str:
    """Names from the user's table must not turn into Markdown, HTML or mathematics."""
    return re.sub(r"([\\`*_\[\]<>$&#|~!{}^@])", r"\\\1", writable(" ".join(text.split())))


def _markdown_table(table: Table) -> str:
    rows = [list(map(_as_text, table.headings)), [":--", *["--:"] * (len(table.headings) - 1)]]
    rows += [[f"${cell.latex.strip()}$" for cell in row] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _markdown_blocks(solution: Solution) -> Iterator[str]:
    yield f"# {_as_text(solution.title)}"
    yield _as_text(solution.setting)
    for section in solution.sections:
        yield f"## {_as_text(section.title)}"
        if section.sentence:
            yield _as_text(section.sentence)
        if isinstance(section, Table):
            yield _markdown_table(section)
            continue
        if section.symbols:
            yield f"$$\n{section.symbols}\n$$"
        if isinstance(section, MatrixSection):
            yield from (f"$$\n{line.latex}\n$$" for line in section.lines)
            continue
        for row in section.rows:
            if row.math.latex:
                yield f"$$\n{row.math.latex}\n$$"
            check = " ".join(check_words(row.check)) if row.check else ""
            if notes := "; ".join(filter(None, (row.remark, check))):
                yield f"({_as_text(notes)})"


def notebook_markdown(solution: Solution) -> str:
    """Jupyter looks for formulas after it has undone Markdown's escapes, but never across an element."""

    def guarded(escape: re.Match[str]) -> str:
        return f"<span>&#{ord(escape[1])};</span>" if escape[1] in "$\\" else escape[0]

    return "\n\n".join(
        block if block.startswith(("$$", "|")) else re.sub(r"\\(.)", guarded, block)
        for block in _markdown_blocks(solution)
    )


def markdown(solution: Solution) -> bytes:
    return ("\n\n".join(_markdown_blocks(solution)) + "\n").encode()
