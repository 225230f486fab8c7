"""The worked solution in matrix form, for one example or for a mini-batch (NNDL 4.4)."""

from collections.abc import Iterable, Mapping

import numpy as np

from playground.messages import Refusal
from playground.progress import Progress
from playground.topics.backprop.matrix_algebra import Equation, Matrix
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk, stops_of, walk_to

from ...base.text import tr
from ...figures.explanation import Writer
from ...figures.matrix_layout import MatrixGrid, Sign, Token
from ...figures.notation import Math, Notation, joined
from ...pages.backprop.matrices.part_wording import part_sentence, part_title
from ...pages.backprop.matrices.step_wording import notes_on
from ...pages.backprop.matrices.symbols import CLOSE, OPEN, TONES, MatrixSymbols
from ...pages.backprop.wording import explain
from ...runtime.options import Options
from .solution import (
    MatrixLine,
    MatrixSection,
    Section,
    Solution,
    require_short,
    rounded_setting,
    weight_table,
)

# The examples of the batch times the units of the network.
MOST_ACTIVITIES = 5_000
_BREAKS = ("=", "+", "−", "⊙", "×")


def require_few(walk: Walk) -> None:
    require_short(walk)
    if (count := walk.trace.batch.size * sum(walk.trace.network.architecture.sizes)) > MOST_ACTIVITIES:
        raise Refusal(
            "A worked solution holds up to {limit:,} activities; this batch has {count:,}. "
            "Choose a smaller batch.",
            limit=MOST_ACTIVITIES,
            count=count,
        )


def _blank(matrix: Matrix) -> str:
    return "0" if matrix.role == "weights" else "–"


def _latex(matrix: Matrix, notation: Notation) -> str:
    absent = "0" if matrix.role == "weights" else r"\text{--}"
    rows = (
        " & ".join(absent if np.isnan(value) else notation.number(value).latex for value in row)
        for row in matrix.values
    )
    body, columns = r" \\ ".join(rows), "r" * matrix.values.shape[1]
    return rf"\left[\begin{{array}}{{{columns}}} {body} \end{{array}}\right]"


def line_of(equation: Equation, symbols: MatrixSymbols) -> MatrixLine:
    tokens, names, latex, depth = list[Token](), list[Math](), list[str](), 0
    for part in symbols.line(equation):
        if isinstance(part, Matrix):
            names.append(name := symbols.name(part))
            tokens.append(MatrixGrid(name.html, part.values, TONES.get(part.role, ""), _blank(part)))
            latex.append(rf"\underbrace{{{_latex(part, symbols.notation)}}}_{{{name.latex}}}")
        else:
            depth += (part == OPEN) - (part == CLOSE)
            tokens.append(Sign(part.html, may_break=not depth and part.html in _BREAKS))
            names.append(part)
            latex.append(part.latex.replace("÷", r"\oslash "))
    return MatrixLine(tokens, joined(" ", names).html if equation.expression else "", " ".join(latex))


def given_lines(matrices: Iterable[Matrix], notation: Notation) -> list[MatrixLine]:
    return [line_of(Equation(matrix), MatrixSymbols(notation, 1)) for matrix in matrices]


def work_out(walk: Walk, options: Options, colors: Mapping[str, str], progress: Progress) -> Solution:
    require_few(walk)
    trace, sections = walk.trace, list[Section]()
    notation = Notation(trace.project, options.letters, options.digits, colors)
    whole, noted = (MatrixStep.at(trace, stop) for stop in stops_of(trace.project, "layer")), set[str]()
    steps = [step.only(part) for step in whole for part in step.parts]
    for number, step in enumerate(steps):
        progress(number / len(steps))
        stop, symbols = step.stop, MatrixSymbols(notation, trace.batch.size)
        writer = Writer(walk_to(trace, walk.row, "layer", stop), notation, False)
        lines = [line_of(equation, symbols) for equation in step.equations]
        operands = (
            matrix
            for each in step.equations
            if each.expression
            for matrix, _ in each.expression.reads((0, 0))
        )
        notes = notes_on(step, operands, ())
        # On the screen, the last step's sentence speaks of a button.
        sentence = explain(writer).sentence if stop.phase == Phase.AFTER else part_sentence(writer, step)
        sentence = sentence if notes in noted else f"{sentence} {notes}".strip()
        noted.add(notes)
        # The equation only says "loss", and books differ on the ½.
        loss = explain(writer).symbols if stop.phase == Phase.ERROR else ""
        sections.append(MatrixSection(part_title(writer, step), sentence, loss, lines, options.digits))
    sections.append(weight_table(walk, notation))
    return Solution(
        tr("Backpropagation, worked through as matrices"), rounded_setting(walk, options), sections
    )
