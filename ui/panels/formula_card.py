"""A card with one formula in symbols and in numbers, beside its check by central differences."""

from dataclasses import replace

from PySide6.QtCore import QRect, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from playground.messages import mark
from playground.topics.backprop.probing import Check

from ..base.text import short, tr
from ..base.theme import Theme
from ..figures.explanation import Explanation
from ..widgets.arithmetic import Arithmetic
from ..widgets.controls import column, label, panel, row
from ..widgets.math_lines import MathLine
from ..widgets.math_rows import Rows
from .maximizing import Maximizer
from .parts import name_part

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
    """A subclass fills it, and then calls `fit`."""

    # The height at which nothing is cut off.
    height_needed = Signal(int)
    # The name of the method whose derivative is checked.
    method = mark("backprop")

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setProperty("look", "card")
        name_part(self, "working", tr("The arithmetic"))
        self._theme, px = theme, theme.px
        self.title, self.sentence = label(look="title", wrap=True), label(look="muted", wrap=True)
        self.arithmetic = Arithmetic(theme)
        self.symbols, self.numbers = self.arithmetic.symbols, self.arithmetic.numbers
        self.symbols.typeset.connect(self.fit)
        # Room cannot be asked for in the middle of a change of size.
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self.fit)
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
        # The tools follow the sentence, and the boxes aside stand at the right of the arithmetic.
        self.maximizer = Maximizer(theme, self)
        self.tools: list[QWidget] = [self.maximizer.button]
        self.aside: list[QWidget] = [self.check]
        for part in (self.title, self.sentence, self.arithmetic, self.check, *self.tools):
            part.setParent(self)
        self.check.hide()
        self.explanation: Explanation | None = None

    def take(self, explanation: Explanation, rows: Rows, hint: str = "") -> None:
        """Scrolls back to the top if the explanation is about another stop."""
        if self.explanation is None or explanation.title != self.explanation.title:
            self.numbers.verticalScrollBar().setValue(0)
        self.explanation = explanation
        self.title.setText(explanation.title)
        self.sentence.setText(f"{explanation.sentence} {hint}".strip())
        self.arithmetic.take(explanation.symbols, rows)

    def _place_heading(self, area: QRect) -> int:
        """The sentence wraps beside the title. Returns the height of them both."""
        gap, right = self._theme.px(16), area.right() + 1
        tools = [tool for tool in self.tools if not tool.isHidden()]
        title = min(self.title.fontMetrics().horizontalAdvance(self.title.text()) + 4, 3 * area.width() // 5)
        width = max(area.width() - title - gap - sum(tool.sizeHint().width() + gap for tool in tools), 1)
        heights = (self.title.heightForWidth(title), self.sentence.heightForWidth(width))
        height = max(*heights, self._theme.px(20))
        self.title.setGeometry(area.left(), area.top(), title, height)
        self.sentence.setGeometry(area.left() + title + gap, area.top(), width, height)
        for tool in reversed(tools):
            right -= tool.sizeHint().width()
            tool.setGeometry(right, area.top(), tool.sizeHint().width(), height)
            right -= gap
        return height

    def _place_aside(self, body: QRect) -> int:
        """Takes the room of the boxes at the right out of `body`. Returns the height that they need."""
        needed = 0
        for box in (box for box in self.aside if not box.isHidden()):
            width = box.minimumWidth()
            height = box.heightForWidth(width) if box.hasHeightForWidth() else box.sizeHint().height()
            box.setGeometry(body.right() + 1 - width, body.top(), width, height)
            body.setRight(box.x() - self._theme.px(12))
            needed = max(needed, height)
        return needed

    def _place_arithmetic(self, body: QRect) -> int:
        """Returns the height that it needs."""
        self.arithmetic.setGeometry(body)
        self.arithmetic.arrange()
        return self.arithmetic.needed_height(body.width())

    def _place_parts(self) -> int:
        px = self._theme.px
        body = self.rect().adjusted(px(16), px(8), -px(14), -px(8))
        body.setTop(body.top() + self._place_heading(body) + px(4))
        needed = max(self._place_aside(body), self._place_arithmetic(body))
        return self.height() - body.height() + needed

    def fit(self) -> None:
        """Lay the parts out, and ask for room. While a formula is being typeset, its size is not known."""
        needed = self._place_parts()
        if self.isVisible() and not self.symbols.worker.busy:
            self.height_needed.emit(needed)

    def showEvent(self, event: QShowEvent) -> None:
        self._fitting.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_parts()
        if event.size().width() != event.oldSize().width():
            self._fitting.start()

    def show_check(self, check: Check) -> None:
        sign, color, words = VERDICTS[check.verdict]
        self.backprop.setText(short(check.backprop, _CHECK_DIGITS))
        self.difference.setText(short(check.difference, _CHECK_DIGITS))
        self.verdict.setText(f"{sign} {tr(words)}")
        style = f"color: {self._theme.hex(color)}"
        if style != self.verdict.styleSheet():
            self.verdict.setStyleSheet(style)
