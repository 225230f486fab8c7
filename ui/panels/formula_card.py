"""A card with one formula in symbols and in numbers, beside its check by central differences."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame

from playground.messages import mark
from playground.topics.backprop.probing import Check

from ..base.text import short, tr
from ..base.theme import Theme
from ..figures.explanation import Explanation
from ..widgets.controls import Line, column, label, panel, row, scrolling
from ..widgets.formula import Formula
from ..widgets.math_lines import MathLine, MathLines

_CHECK_DIGITS = 7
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
            color = theme.hex(VERDICTS[each.check.verdict][1])
            line = replace(line, aside=words, sign=sign, sign_color=color)
        lines.append(line)
    more = tr("… and {count:,} more, which smaller steps reach.", count=left_out) if left_out else ""
    if note := f"{more} {explanation.note}".strip():
        lines.append(MathLine("", note))
    return lines


class FormulaCard(QFrame):
    # The name of the method whose derivative is checked.
    method = mark("backprop")

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme, px = theme, theme.px
        self.title, self.sentence = label(look="title"), Line()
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
        self.heading = row(self.title, self.sentence, spacing=px(16))
        self.heading.setStretch(1, 1)
        self.aside = column(self.check, None, spacing=0)
        self.body = row(self._formulas, self.aside, spacing=px(12))
        self.body.setStretch(0, 1)
        self.setLayout(column(self.heading, self.body, spacing=px(4), margins=(px(16), px(8), px(14), px(6))))
        self.explanation: Explanation | None = None

    def take(self, explanation: Explanation) -> None:
        """Show the explanation's title, and scroll back to the top if it is about another stop."""
        if self.explanation is None or explanation.title != self.explanation.title:
            self._scroller.verticalScrollBar().setValue(0)
        self.explanation = explanation
        self.title.setText(explanation.title)

    def put_rows_beside(self, is_beside: bool) -> None:
        """Beside the formula in symbols, the rows of numbers have the whole height."""
        direction = QBoxLayout.Direction.LeftToRight if is_beside else QBoxLayout.Direction.TopToBottom
        self._formulas.setDirection(direction)
        self._formulas.setSpacing(self._theme.px(36) if is_beside else 0)
        self._formulas.setAlignment(self.symbols, Qt.AlignmentFlag.AlignTop)

    def show_check(self, check: Check) -> None:
        sign, color, words = VERDICTS[check.verdict]
        self.backprop.setText(short(check.backprop, _CHECK_DIGITS))
        self.difference.setText(short(check.difference, _CHECK_DIGITS))
        self.verdict.setText(f"{sign} {tr(words)}")
        style = f"color: {self._theme.hex(color)}"
        if style != self.verdict.styleSheet():
            self.verdict.setStyleSheet(style)
