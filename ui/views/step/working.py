"""The working of one stop: its formula in symbols and in numbers, beside the central differences."""

from dataclasses import replace

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame

from playground.analysis.probing import Check
from playground.analysis.stops import Phase
from playground.messages import mark

from ...frame import Frame
from ...state import State
from ...text import short, tr
from ...theme import Theme
from ...widgets.controls import Line, check_box, column, label, panel, row, scrolling
from ...widgets.formula import Formula
from ...widgets.math_lines import MathLine, MathLines
from .answer_box import AnswerBox
from .explanation import Explanation
from .number_grids import NumberGrids
from .penalty_wording import has_long_working
from .practice_wording import explain_question
from .wording import explain_stop

_CHECK_DIGITS = 7
# The grids leave this much of the width to the formulas.
_LEAST_FORMULA_WIDTH = 470
_HINTS = {
    Phase.INPUT: mark("Press → to go on."),
    Phase.AFTER: mark("Nothing has changed until you apply the update."),
}
# verdict: (sign, color, words)
VERDICTS = {
    "agree": ("✓", "forward", mark("They agree")),
    "corner": (
        "∠",
        "negative",
        mark("A corner or sharp bend lies within ε, so a difference cannot find the slope"),
    ),
    "rounding": ("≈", "negative", mark("Numbers this large lose a step of ε to rounding")),
    "disagree": ("✗", "validation", mark("They differ")),
}


def check_words(check: Check) -> tuple[str, str]:
    words = tr("central difference {value}", value=short(check.difference, _CHECK_DIGITS))
    remark = {"corner": tr("at a corner"), "rounding": tr("spoiled by rounding")}.get(check.verdict)
    return VERDICTS[check.verdict][0], f"{words} · {remark}" if remark else words


def math_lines(theme: Theme, explanation: Explanation, left_out: int, with_checks: bool) -> list[MathLine]:
    lines = []
    for each in explanation.rows:
        line = MathLine(each.math.html, each.remark)
        if with_checks and each.check:
            sign, words = check_words(each.check)
            line = replace(
                line, aside=words, sign=sign, sign_color=theme.hex(VERDICTS[each.check.verdict][1])
            )
        lines.append(line)
    more = tr("… and {count:,} more, which smaller steps reach.", count=left_out) if left_out else ""
    if note := f"{more} {explanation.note}".strip():
        lines.append(MathLine("", note))
    return lines


class Working(QFrame):
    # What gave the derivative that is checked.
    method = mark("backprop")

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, px = theme, theme.px
        self.title, self.sentence = label(look="title"), Line()
        self.unfold = check_box(tr("Every term"), lambda on: state.look(unfolded=on))
        self.symbols = Formula(theme)
        self.numbers = MathLines(theme)
        self.numbers.setAccessibleName(tr("The formula with its numbers"))
        self._scroller = scrolling(self.numbers)
        self._formulas = column(self.symbols, self._scroller, spacing=0)
        self._formulas.setStretch(1, 1)
        self.backprop, self.difference, self.verdict = label(), label(), label(wrap=True)
        self.check = panel(
            column(
                label(tr("Check by central difference"), "muted"),
                row(label(tr(self.method), "muted"), None, self.backprop),
                row(label("ε = 10⁻⁶", "muted"), None, self.difference),
                self.verdict,
                margins=(px(14), px(10), px(14), px(10)),
            ),
            "inset",
        )
        self.check.setFixedWidth(px(250))
        heading = row(self.title, self.sentence, self.unfold, spacing=px(16))
        heading.setStretch(1, 1)
        self.grids = NumberGrids(theme)
        self._grid_scroller = scrolling(self.grids)
        self._grid_scroller.setAccessibleName(self.grids.accessibleName())
        self._grid_scroller.hide()
        self._digits = 3
        self.answer = AnswerBox(theme, state)
        self.answer.hide()
        aside = column(self.check, self.answer, None, spacing=0)
        body = row(self._grid_scroller, self._formulas, aside, spacing=px(12))
        body.setStretch(1, 1)
        self.setLayout(column(heading, body, spacing=px(4), margins=(px(16), px(8), px(14), px(6))))
        self.explanation: Explanation | None = None

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        theme, walk = self._theme, frame.walk
        colors = {tone: theme.hex(tone) for tone in ("forward", "backward", "muted")}
        quiz = frame.quiz
        if quiz and quiz.asked:
            explanation = explain_question(quiz, frame.options, colors)
        else:
            explanation = explain_stop(walk, frame.options, colors)
        is_same_mode = self.answer.isHidden() == (quiz is None)
        self.answer.setVisible(quiz is not None)
        if quiz:
            self.answer.present(quiz)
        if explanation == self.explanation and frame.options.digits == self._digits and is_same_mode:
            return
        if self.explanation is None or explanation.title != self.explanation.title:
            self._scroller.verticalScrollBar().setValue(0)
        self.explanation, self._digits = explanation, frame.options.digits
        self._show_grids()
        self.title.setText(explanation.title)
        hint = "" if quiz else tr(_HINTS.get(walk.stop.phase, ""))
        self.sentence.show_text(f"{explanation.sentence} {hint}".strip())
        self.unfold.setVisible(explanation.has_long_sum)
        self.unfold.setChecked(frame.options.unfolded)
        # A question without a hint has no formula. The blank keeps an old one from showing with the hint.
        self.symbols.show_latex(explanation.symbols or r"\quad")
        self.symbols.setVisible(bool(explanation.symbols))
        # Short rows stand beside their formula, which leaves them the whole height.
        is_one_formula = r"\qquad" not in explanation.symbols or walk.stop.phase == Phase.INPUT
        has_short_rows = (walk.stop.softmax and walk.components is not None) or (
            walk.stop.phase in (Phase.INPUT, Phase.GRADIENT, Phase.UPDATE)
            and not has_long_working(frame.project)
        )
        is_beside = is_one_formula and has_short_rows and not explanation.grids and len(explanation.rows) > 2
        self._formulas.setDirection(
            QBoxLayout.Direction.LeftToRight if is_beside else QBoxLayout.Direction.TopToBottom
        )
        self._formulas.setSpacing(theme.px(36) if is_beside else 0)
        self._formulas.setAlignment(self.symbols, Qt.AlignmentFlag.AlignTop)
        checks = [each.check for each in explanation.rows if each.check]
        # Beside grids or the answer there is no room for the box, or for a column of checks.
        has_box = len(checks) == 1 and not explanation.grids and not quiz
        self.check.setVisible(has_box)
        if has_box:
            self._show_check(checks[0])
        lines = math_lines(theme, explanation, walk.left_out, with_checks=not has_box)
        self.numbers.show_lines(lines, has_column=not (explanation.grids or quiz))

    def _show_grids(self) -> None:
        lines, px = self.explanation.grids if self.explanation else (), self._theme.px
        self._grid_scroller.setVisible(bool(lines))
        if lines:
            height = (
                self.height() - max(self.title.sizeHint().height(), self.unfold.sizeHint().height()) - px(22)
            )
            taken = 0 if self.answer.isHidden() else self.answer.width()
            room = QSizeF(
                max(self.width() - px(_LEAST_FORMULA_WIDTH + 50) - taken, px(200)), max(height, px(80))
            )
            self.grids.show_grids(lines, self._digits, room)
            bar = self._grid_scroller.verticalScrollBar().sizeHint().width() if len(lines) > 1 else 0
            self._grid_scroller.setFixedWidth(self.grids.width() + bar + px(8))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_grids()

    def _show_check(self, check: Check) -> None:
        sign, color, words = VERDICTS[check.verdict]
        self.backprop.setText(short(check.backprop, _CHECK_DIGITS))
        self.difference.setText(short(check.difference, _CHECK_DIGITS))
        self.verdict.setText(f"{sign} {tr(words)}")
        style = f"color: {self._theme.hex(color)}"
        if style != self.verdict.styleSheet():
            self.verdict.setStyleSheet(style)
