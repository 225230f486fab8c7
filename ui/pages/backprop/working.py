"""The card that works out one stop: its formula in symbols and in numbers, checked by central differences."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect

from playground.messages import mark
from playground.topics.backprop.stops import Phase

from ...base.text import tr
from ...base.theme import Theme
from ...panels.formula_card import FormulaCard, math_lines
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import button, check_box
from ...widgets.math_rows import Rows
from .norm_wording import speaks_of_single_example
from .number_grids import GridScroller
from .practice.answer_box import AnswerBox
from .practice.wording import HIDDEN, explain_question
from .wording import explain_stop

# The grids leave this much of the width to the formulas.
_LEAST_FORMULA_WIDTH = 500
_PHASES_WITH_GROUPS = (Phase.FORWARD, Phase.BACKWARD, Phase.UPDATE)
# Spaces that cannot be broken follow the "?", and the field stands on them both.
_ROOM_FOR_THE_FIELD = "\u00a0" * 36
_HINTS = {
    Phase.INPUT: mark("Press → to go on."),
    Phase.AFTER: mark("Nothing has changed until you apply the update."),
}


def _has_batch_to_offer(frame: Frame) -> bool:
    dataset, training = frame.project.dataset, frame.project.experiment.training
    return (
        not frame.options.on_batch and dataset.has_examples and training.batch_size(dataset.training_size) > 1
    )


class Working(FormulaCard):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme)
        self.unfold = check_box(tr("Every term"), lambda on: state.look(unfolded=on))
        self._grid_scroller = GridScroller(theme)
        self.grids = self._grid_scroller.grids
        self._digits = 3
        self.answer = AnswerBox(theme, state, self)
        self.to_batch = button(tr("Walk the next batch"), lambda: state.look(on_batch=True), "slim")
        self.tools += [self.to_batch, self.unfold]
        for part in (self.to_batch, self.unfold, self._grid_scroller, self.answer):
            part.setParent(self)
            part.hide()
        self.numbers.verticalScrollBar().valueChanged.connect(self._place_field)

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        theme, walk = self._theme, frame.walk
        colors = {tone: theme.hex(tone) for tone in ("forward", "backward", "muted")}
        quiz = frame.quiz
        if quiz and quiz.asked:
            explanation = explain_question(quiz, frame.options, colors)
        else:
            explanation = explain_stop(walk, frame.options, colors)
        offers_batch = not quiz and speaks_of_single_example(walk) and _has_batch_to_offer(frame)
        is_same_mode = self.answer.isHidden() == (quiz is None) and self.to_batch.isHidden() != offers_batch
        if self.to_batch.hasFocus() and not offers_batch:  # Otherwise Space would press the next button.
            self.to_batch.clearFocus()
        self.to_batch.setVisible(offers_batch)
        self.answer.present(quiz)
        if explanation == self.explanation and frame.options.digits == self._digits and is_same_mode:
            if quiz:  # A longer reply may need another line.
                self.fit()
            return
        self._digits = frame.options.digits
        self._grid_scroller.take(explanation.grids, self._digits)
        self.unfold.setVisible(explanation.has_long_sum)
        self.unfold.setChecked(frame.options.unfolded)
        checks = [each.check for each in explanation.rows if each.check]
        # Beside grids there is no room for the box, or for a column of checks.
        is_narrow = bool(explanation.grids)
        has_box = len(checks) == 1 and not is_narrow and not quiz
        self.check.setVisible(has_box)
        if has_box:
            self.show_check(checks[0])
        lines = math_lines(theme, explanation, walk.left_out, with_checks=not has_box)
        if quiz and quiz.asked:
            lines[-1] = replace(lines[-1], html=lines[-1].html + _ROOM_FOR_THE_FIELD)
        # Where each unit or weight has the same number of rows, they are kept together.
        group, rest = divmod(len(explanation.rows), max(len(walk.links or walk.units), 1))
        is_grouped = walk.stop.phase in _PHASES_WITH_GROUPS and group and not rest and not quiz
        is_grouped = is_grouped and not any(each.is_common for each in explanation.rows)
        rows = Rows(theme, lines, has_column=not is_narrow, group=group if is_grouped else 1)
        self.take(explanation, rows, "" if quiz else tr(_HINTS.get(walk.stop.phase, "")))
        self.fit()

    def _place_aside(self, body: QRect) -> int:
        """The reply has the whole width, below the question."""
        if not self.answer.isHidden():
            height = self.answer.heightForWidth(body.width())
            self.answer.setGeometry(body.left(), body.bottom() + 1 - height, body.width(), height)
            body.setBottom(self.answer.y() - self._theme.px(6))
        return super()._place_aside(body)

    def _place_parts(self) -> int:
        needed = super()._place_parts()
        self._place_field()
        return needed

    def _place_field(self) -> None:
        place = self.numbers.box_of(HIDDEN + _ROOM_FOR_THE_FIELD)
        self.answer.field.stand_at(place.translated(self.numbers.viewport().mapTo(self, QPoint())))

    def _place_arithmetic(self, body: QRect) -> int:
        """The grids get the width that they need at their usual height, and more if the formulas spare it."""
        grids, gap = self._grid_scroller, self._theme.px(12)
        if grids.isHidden():
            return super()._place_arithmetic(body)
        widest = max(body.width() - self._theme.px(_LEAST_FORMULA_WIDTH) - gap, self._theme.px(200))
        usual = grids.fit(widest, grids.needed_height)
        needed = self.arithmetic.needed_height(body.width() - usual - gap)
        width = grids.fit(widest, body.height())
        if width > usual and self.arithmetic.needed_height(body.width() - width - gap) > body.height():
            width = grids.fit(usual, min(grids.needed_height, body.height()))
        grids.move(body.topLeft())
        super()._place_arithmetic(body.adjusted(width + gap, 0, 0, 0))
        return max(needed, grids.needed_height)
