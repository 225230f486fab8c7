"""A step as a slide. Its words stand beside or above the figures, whichever leaves those larger."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEvent, QRect, QTimer

from ...base.text import tr
from ...base.theme import Theme
from ...base.worker import Worker
from ...runtime.frame import Frame
from ..guide.guide import Guide
from .handover import Handover
from .large_stage import LargeStage
from .slide_words import SlideWords

if TYPE_CHECKING:
    from ..window import MainWindow
    from .hall import Hall

# Words that do not fit shrink through these shares of their full size: from 22 to 16 pixels at 1280 × 720.
_SHARES = (1.0, 0.91, 0.82, 0.73)
# Only a text of many paragraphs needs these, and then takes half of the slide.
_LAST_SHARES = (0.64, 0.55, 0.46, 0.37, 0.28)
# Of the slide's width, for words beside the figures.
_WIDTHS = (0.26, 0.3, 0.34, 0.38, 0.42)
_HALF = 0.5


class Split(NamedTuple):
    """How the slide is shared between the words and the stage."""

    share: float
    is_wide: bool
    words: QRect
    stage: QRect


class Slide(Guide):
    stage: LargeStage | None
    panel: SlideWords

    def __init__(self, theme: Theme, window: "MainWindow", hall: "Hall") -> None:
        super().__init__(theme, window, hall)
        self._hall = hall
        self.panel = self._new_words(1.0)
        # The words as they will be once the answer is known. Room is kept for them, so that nothing jumps.
        self._answered = SlideWords(theme, 1.0)
        self._answered.setParent(self)
        self._answered.hide()
        self._split: Split | None = None
        self._stage_share = 1.0
        self.fitting = QTimer(self, singleShot=True, interval=0)
        self.fitting.timeout.connect(self._fit)

    def _new_words(self, share: float) -> SlideWords:
        words = SlideWords(self._theme, share)
        words.setParent(self)
        self._listen_to(words)
        return words

    def _new_stage(self, frame: Frame) -> LargeStage:
        sliders = self.place.lesson.sliders
        commands = self._hall.commands
        stage = LargeStage(self._theme, self._stage_share, self._window, commands, self.step, sliders)
        self._stage_share, self._split = 1.0, None
        stage.setParent(self)
        stage.show()
        stage.dress(frame)
        return stage

    def present(self, frame: Frame) -> None:
        super().present(frame)
        if self._split is None:
            self._fit()
        self._show_heading()

    def _begin(self) -> None:
        assert self.stage is not None
        if self.stage.picked:
            self.stage.show_only(None)
        self._split = None
        self.panel.field.clear()
        super()._begin()

    def _show(self) -> None:
        lesson, attempt, letters = self.place.lesson, self.attempt, self._state.options.letters
        attempt.is_at_end = attempt.is_at_end and bool(lesson.learned)
        self.panel.show_step(lesson, attempt, letters)
        why = next((each.why for each in self.step.choices if each.right), self.step.why)
        answered = replace(attempt, is_solved=True, has_failed=False, reply=why)
        self._answered.show_step(lesson, attempt if self.step.kind == "look" else answered, letters)
        self._fit()

    def _show_heading(self) -> None:
        assert self.stage is not None
        lesson, attempt = self.place.lesson, self.attempt
        title = lesson.title if attempt.is_at_end else self.step.title or lesson.title
        counter = tr("End") if attempt.is_at_end else f"{attempt.step + 1} / {len(lesson.steps)}"
        self.setGeometry(self._hall.heading.show_slide(tr(title), counter, self.stage))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # A formula has been typeset, or a figure has changed.
            self.fitting.start()
        return super().event(event)

    def _needed(self, width: int, share: float, is_wide: bool) -> int:
        for words in (self.panel, self._answered):
            words.set_wide(is_wide)
        # Lines may break a little differently at another size.
        spare = 1.0 if share == self.panel.share else 1.03
        return round(spare * max(words.height_for(width, share) for words in (self.panel, self._answered)))

    def _splits(self, share: float, widths: tuple[float, ...]) -> list[Split]:
        """Those in which the words fit: the narrowest column beside the figures, and the row above them."""
        whole, gap, splits = self.rect(), self._theme.px(6), []
        for width in (round(each * whole.width()) for each in widths):
            if self._needed(width, share, False) <= whole.height():
                words = QRect(0, 0, width, whole.height())
                splits.append(Split(share, False, words, whole.adjusted(width + gap, 0, 0, 0)))
                break
        if (height := self._needed(whole.width(), share, True)) <= _HALF * whole.height():
            words = QRect(0, 0, whole.width(), height)
            splits.append(Split(share, True, words, whole.adjusted(0, height + gap, 0, 0)))
        return splits

    def _best_split(self) -> Split:
        """If the words or the figures have to shrink, the size of the figures counts twice."""
        assert self.stage is not None
        stage, whole = self.stage, self.rect()
        if self.panel.is_empty and self._answered.is_empty:
            return Split(1.0, False, QRect(), whole)

        def merit(split: Split) -> tuple[float, float]:
            fill = stage.fill(split.stage.size())
            shrunk = (stage.smaller_share(fill) or stage.share) / stage.share
            # Figures that do not fit even at their smallest count for nothing.
            return split.share * shrunk**2 * (fill >= shrunk), fill

        found: list[Split] = []
        for share in _SHARES:
            if found and max(map(merit, found))[0] >= share:
                break
            found += self._splits(share, _WIDTHS)
        for share in (_SHARES[-1], *_LAST_SHARES):
            found = found or self._splits(share, (_HALF,))
        if not found:
            half = whole.width() // 2
            words, rest = whole.adjusted(0, 0, -half, 0), whole.adjusted(half + self._theme.px(6), 0, 0, 0)
            return Split(_LAST_SHARES[-1], False, words, rest)
        return max(found, key=merit)

    def _still_fits(self, split: Split) -> bool:
        assert self.stage is not None
        if split.words.isEmpty():
            return self.panel.is_empty
        has_room = self._needed(split.words.width(), split.share, split.is_wide) <= split.words.height()
        return has_room and not self.stage.smaller_share(self.stage.fill(split.stage.size()))

    def _fit(self) -> None:
        """A split stays for as long as everything fits into it."""
        if self.stage is None:
            return
        self._show_heading()
        split = self._split if self._split and self._still_fits(self._split) else self._best_split()
        if share := self.stage.smaller_share(self.stage.fill(split.stage.size())):
            self._restage(share)
        if split.share != self.panel.share:
            self._retype(split.share)
        self._split = split
        self.panel.set_wide(split.is_wide)
        self.panel.setGeometry(split.words)
        self.panel.setVisible(not split.words.isEmpty())
        self.stage.place(split.stage)

    def _retype(self, share: float) -> None:
        old, self.panel = self.panel, self._new_words(share)
        self.panel.field.setText(old.field.text())
        self.panel.show_step(self.place.lesson, self.attempt, self._state.options.letters)
        if old.isAncestorOf(self._window.focusWidget()):
            (self.panel.field if old.field.hasFocus() else self._hall).setFocus()
        old.hide()
        for worker in old.findChildren(Worker):
            worker.shut_down()
        old.deleteLater()

    def _restage(self, share: float) -> None:
        assert self.stage is not None
        frame, handover, picked = self._state.frame, Handover.of(self._hall), self.stage.picked
        self._stage_share = share
        self._set_stage(frame)
        if picked:
            self.stage.show_only(picked)
        handover.give_to(self._hall, frame)
        self._hall.playback.follow(self.stage.view, frame)

    def pick(self, name: str | None) -> None:
        assert self.stage is not None
        self.stage.show_only(name)
        if self.stage.share != 1:
            self._restage(1.0)
        self._split = None
        self._fit()

    @property
    def first_stop(self) -> int | None:
        return self.attempt.first_stop

    @property
    def stop_when_answered(self) -> int | None:
        return self.attempt.stop_when_answered

    @property
    def _is_over(self) -> bool:
        return self.attempt.was_performed or self.attempt.is_at_end

    @property
    def skips_walk(self) -> bool:
        """The step's own moves may have taken the walk anywhere.

        And where they take it to the answer of a question, walking ahead would give that away.
        """
        step = self.step
        leads_to_answer = step.kind == "predict" and any(move.press or move.look for move in step.then)
        return self._is_over or (leads_to_answer and step.stops is None)

    def reveal(self) -> bool:
        """Give the answer to an open question, or show how the goal is reached. False if there is neither."""
        step, attempt = self.step, self.attempt
        can_show = step.kind == "predict" or (step.kind == "do" and bool(step.then))
        if is_open := can_show and not (attempt.is_solved or self._is_over):
            self.show_how()
        return is_open

    def conceal(self) -> bool:
        """Start the slide again, if its answer has been given. False if there is nothing to take back."""
        attempt = self.attempt
        is_answered = attempt.was_performed or (attempt.is_solved and self.step.kind == "predict")
        if is_answered := is_answered and not attempt.is_at_end:
            self._student.go_to_step(self.place.lesson, attempt.step)
        return is_answered

    def turn(self, direction: int, to_end: bool = False) -> None:
        """What the lesson has taught is the last slide, if it says so. No other lesson follows."""
        lesson, attempt = self.place.lesson, self.attempt
        last = len(lesson.steps) - 1
        if to_end:
            self._student.go_to_step(lesson, last if direction > 0 else 0)
        elif direction < 0:
            self._student.go_to_step(lesson, max(attempt.step - (not attempt.is_at_end), 0))
        elif attempt.step < last:
            self._student.go_to_step(lesson, attempt.step + 1)
        elif lesson.learned and not attempt.is_at_end:
            attempt.is_at_end, self._split = True, None
            self._show()
        else:
            self._state.informed.emit(tr("This is the last slide. Esc returns."))
