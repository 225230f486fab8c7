"""The first stage: a gradient says what a small nudge of the weight does to the error."""

import numpy as np

from playground.files.spreadsheet import Columns

from ....base.text import tr
from ....figures.lines import LinesPlot, Series
from ....figures.notation import formula
from ....runtime.frame import Frame
from .board import Board
from .boxes import Box, Row
from .stages import obstacle_in
from .wording import notes


class NudgeBoard(Board):
    name = "nudge-ratio"

    def name_it(self) -> None:
        self.title = tr("What a gradient means")
        self.caption = tr("The smaller the nudge, the closer the ratio comes to the gradient.")
        self.hint = tr("Click a link to nudge another weight.")

    def compose(self, width: float, lines: int) -> Box:
        why, notation, put = self.why, self.notation, self.set
        nudge, weight, error = why.nudge, notation.weight(why.link), notation.error
        moved, changed = formula("Δw"), formula("Δ{error}", error=error)
        old = why.trace.weight(why.link)
        rows = [
            Row(
                [
                    put.words(words),
                    put.line(name, ":", notation.change(before, before + step)),
                    put.line(change, "=", notation.number(step)),
                ]
            )
            for words, name, before, change, step in (
                (tr("You nudge the weight"), weight, old, moved, nudge.size),
                (tr("The error follows"), error, why.trace.error, changed, nudge.error_change),
            )
        ]
        gradient = put.line(put.slope(error, weight), "=", notation.number(why.gradient, "backward"))
        if nudge.size:
            numbers = put.fraction(notation.number(nudge.error_change), notation.number(nudge.size))
            ratio = put.line(
                put.fraction(changed, moved), "=", numbers, "=", notation.number(nudge.error_per_nudge)
            )
            lead = (
                tr("at a corner, backprop takes")
                if why.is_at_corner
                else tr("for ever smaller nudges, the gradient")
            )
            result = put.line(ratio, put.gap(24), put.words(lead, "ink"), gradient)
        else:
            result = put.line(
                put.words(tr("Move the slider, and compare the changes with the gradient"), "ink"), gradient
            )
        sentence = tr("Drag the slider: the change travels from layer to layer, and ends in the error.")
        remarks = notes(why, notation)
        if why.gradient < 0:
            remarks.append(tr("The gradient is negative, so raising this weight lowers the error."))
        elif why.gradient > 0:
            remarks.append(tr("The gradient is positive, so lowering this weight lowers the error."))
        remarks.append(tr("Backprop finds it without nudging: press → to see how."))
        table = put.table(rows, width, has_rules=False)
        return self.with_words(sentence, width, table, put.tinted(result, width=width), notes=remarks)

    def numbers(self) -> Columns:
        why = self.why
        return [
            ("nudge", [why.nudge.size]),
            ("change of the error", [why.nudge.error_change]),
            ("gradient", [why.gradient]),
        ]


class NudgeCurve(LinesPlot):
    name = "nudge-curve"

    def present(self, frame: Frame) -> None:
        self.title, why = tr("Error against nudge"), frame.reading.why
        self.caption = tr("The gradient is the tangent’s slope.")
        self.message = obstacle_in(frame)
        if why:
            nudge, color = why.nudge, self.theme.color
            now = np.array([[nudge.size], [why.trace.error + nudge.error_change]])
            series = [
                Series(tr("actual"), nudge.curve[0], nudge.curve[1], color("forward")),
                Series(tr("predicted"), why.tangent[0], why.tangent[1], color("backward"), "dashed"),
                Series(tr("now"), now[0], now[1], color("ink"), "point", "o"),
            ]
            self.show_series(series, ("Δw", "L" if frame.options.letters == "nndl" else "E"))
