"""The card that works out one stop: its formula in symbols and in numbers, checked by central differences."""

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QResizeEvent

from playground.messages import mark
from playground.topics.backprop.stops import Phase

from ...base.text import tr
from ...base.theme import Theme
from ...panels.formula_card import FormulaCard, math_lines
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import check_box, scrolling
from .answer_box import AnswerBox
from .number_grids import NumberGrids
from .penalty_wording import has_long_working
from .practice_wording import explain_question
from .wording import explain_stop

# The grids leave this much of the width to the formulas.
_LEAST_FORMULA_WIDTH = 470
_HINTS = {
    Phase.INPUT: mark("Press → to go on."),
    Phase.AFTER: mark("Nothing has changed until you apply the update."),
}


class Working(FormulaCard):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme)
        self.unfold = check_box(tr("Every term"), lambda on: state.look(unfolded=on))
        self.heading.addWidget(self.unfold)
        self.grids = NumberGrids(theme)
        self._grid_scroller = scrolling(self.grids)
        self._grid_scroller.setAccessibleName(self.grids.accessibleName())
        self._grid_scroller.hide()
        self._digits = 3
        self.answer = AnswerBox(theme, state)
        self.answer.hide()
        self.aside.insertWidget(1, self.answer)
        self.body.insertWidget(0, self._grid_scroller)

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
        self.take(explanation)
        self._digits = frame.options.digits
        self._show_grids()
        hint = "" if quiz else tr(_HINTS.get(walk.stop.phase, ""))
        self.sentence.show_text(f"{explanation.sentence} {hint}".strip())
        self.unfold.setVisible(explanation.has_long_sum)
        self.unfold.setChecked(frame.options.unfolded)
        # A question shows no formula until a hint is taken. The blank clears the previous stop's formula.
        self.symbols.show_latex(explanation.symbols or r"\quad")
        self.symbols.setVisible(bool(explanation.symbols))
        # Short rows stand beside their formula, which leaves them the whole height.
        is_one_formula = r"\qquad" not in explanation.symbols or walk.stop.phase == Phase.INPUT
        has_short_rows = (walk.stop.softmax and walk.components is not None) or (
            walk.stop.phase in (Phase.INPUT, Phase.GRADIENT, Phase.UPDATE)
            and not has_long_working(frame.project)
        )
        is_beside = is_one_formula and has_short_rows and not explanation.grids and len(explanation.rows) > 2
        self.put_rows_beside(is_beside)
        checks = [each.check for each in explanation.rows if each.check]
        # Beside grids or the answer there is no room for the box, or for a column of checks.
        has_box = len(checks) == 1 and not explanation.grids and not quiz
        self.check.setVisible(has_box)
        if has_box:
            self.show_check(checks[0])
        lines = math_lines(theme, explanation, walk.left_out, with_checks=not has_box)
        self.numbers.show_lines(lines, has_column=not (explanation.grids or quiz))

    def _show_grids(self) -> None:
        lines, px = self.explanation.grids if self.explanation else (), self._theme.px
        self._grid_scroller.setVisible(bool(lines))
        if lines:
            heading = max(self.title.sizeHint().height(), self.unfold.sizeHint().height())
            answer = 0 if self.answer.isHidden() else self.answer.width()
            width = max(self.width() - px(_LEAST_FORMULA_WIDTH + 50) - answer, px(200))
            room = QSizeF(width, max(self.height() - heading - px(22), px(80)))
            self.grids.show_grids(lines, self._digits, room)
            bar = self._grid_scroller.verticalScrollBar().sizeHint().width() if len(lines) > 1 else 0
            self._grid_scroller.setFixedWidth(self.grids.width() + bar + px(8))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_grids()
