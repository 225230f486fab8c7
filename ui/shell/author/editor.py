"""The column in which a lesson is edited. Beside it, the lesson itself is the preview."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QListWidget, QMenu, QStackedWidget, QWidget

from playground.course.goals import quantities_for
from playground.course.lessons import Lesson
from playground.course.own_lessons import moved, new_id, spliced
from playground.course.steps import MOST_STOPS, Step
from playground.messages import Refusal

from ...base.text import explain, tr
from ...base.theme import Theme
from ...runtime.frame import Frame
from ...widgets.controls import (
    Line,
    button,
    check_box,
    column,
    icon_button,
    label,
    labeled,
    panel,
    row,
    scrolling,
)
from ...widgets.number_field import NumberField
from .add_dialog import PRESSES, step_name
from .capture import captured, recaptured
from .fields import Field, LineField, TextField, connect, text_field
from .question_form import QuestionForm
from .sight import controls_for, sight_of, when_finished

if TYPE_CHECKING:
    from ..window import MainWindow

WIDTH = 356
# The place of the tab for the figures.
_FIGURES = 2


class LessonEditor(QFrame):
    """Every change goes to the library at once, so there is nothing to confirm and nothing to lose."""

    # Another tab is shown.
    turned = Signal()

    def __init__(self, theme: Theme, window: "MainWindow") -> None:
        super().__init__()
        self.setProperty("look", "side")
        self._theme, self._window, self._author, px = theme, window, window.author, theme.px
        self.setFixedWidth(px(WIDTH))
        # The IDs of the lesson and of the step that the fields show.
        self._lesson_id = self._step_id = ""
        self._let_go()
        # For each field whose words are not in the lesson, the reason.
        self._refused: dict[Hashable, str] = {}
        self.undo = icon_button(theme, "undo", tr("Undo the last change to the lesson"), self._undo)
        done = button(tr("Preview"), self._author.stop_editing)
        done.setToolTip(tr("Close the editor, and try the lesson as a student would."))
        self.steps = QListWidget()
        self.steps.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.steps.setAccessibleName(tr("Steps"))
        self.steps.setToolTip(tr("Click a step to edit it, or drag it to another place."))
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setProperty("look", "outline")
        self.steps.setFixedHeight(px(150))
        self.steps.currentRowChanged.connect(self._choose_step)
        self.steps.model().rowsMoved.connect(lambda: QTimer.singleShot(0, self, self._follow_drag))
        self.up = icon_button(theme, "arrow-up", tr("Move the step up"), partial(self._move, -1))
        self.down = icon_button(theme, "arrow-down", tr("Move the step down"), partial(self._move, 1))
        double = icon_button(theme, "content-copy", tr("Duplicate the step"), self._duplicate)
        self.remove = icon_button(theme, "delete-outline", tr("Remove the step"), self._remove)
        more = icon_button(
            theme, "plus", tr("Set up a new step on the workbench"), partial(self._explore, False)
        )
        self.question = QuestionForm(theme)
        self.question.changed.connect(self._change_step)
        self.question.refused.connect(self._refuse)
        pages = {
            tr("Text"): self._words_page(),
            tr("Question"): self.question,
            tr("Figures"): self._figures_page(),
            tr("Whole lesson"): self._lesson_page(),
        }
        self._pages = QStackedWidget()
        self.tabs = [button(name, partial(self._turn_to, n), "chip") for n, name in enumerate(pages)]
        for tab, page in zip(self.tabs, pages.values(), strict=True):
            tab.setCheckable(True)
            tab.setToolTip(tr("Show this part of the editor."))
            page.setContentsMargins(0, 0, px(6), 0)
            self._pages.addWidget(scrolling(page))
        self.problem, self.status = label(look="problem", wrap=True), Line("small")
        self.problem.hide()
        rows = column(
            row(label(tr("Edit the lesson"), "heading"), None, self.undo, done),
            row(self.steps, column(self.up, self.down, double, self.remove, more, spacing=0), spacing=px(2)),
            row(*self.tabs, None, spacing=px(2)),
            self._pages,
            self.problem,
            column(self._ways_out(), self.status, spacing=px(4)),
            spacing=px(8),
            margins=(px(14), px(12), px(12), px(8)),
        )
        rows.setStretch(3, 1)
        self.setLayout(rows)
        self._turn_to(0)
        self._author.library.changed.connect(self._show_outline)

    def _bind(self, field: Field, key: str, change: Callable[[Mapping[str, Any], Hashable], None]) -> QWidget:
        assert isinstance(field, LineField | TextField)
        connect(field, lambda _: change({key: field.words}, field), self._refuse)
        return labeled(field.accessibleName(), field)

    def _words_page(self) -> QWidget:
        self.title = LineField(tr("Title of the step"), tr("It may stay empty."))
        self.words = text_field(self._theme)
        help_ = tr("**bold**, *italic*, - a list, $x^2$ in the line, $$x^2$$ on a line of its own")
        fields = (
            self._bind(self.title, "title", self._change_step),
            self._bind(self.words, "text", self._change_step),
        )
        letters = tr(
            "In a formula, \\net, \\act, \\out, \\tgt and \\err give the letters of the reader’s book."
        )
        layout = column(*fields, label(f"{help_}\n{letters}", "small", wrap=True))
        layout.setStretch(1, 1)
        return panel(layout)

    def _figures_page(self) -> QWidget:
        present = button(tr("Keep what the figures show now"), self._recapture)
        present.setToolTip(tr("The step will open with the present weights, settings and zoom."))
        other = button(tr("Choose other figures on the workbench"), partial(self._explore, True))
        other.setToolTip(
            tr("Change the experiment or the view there. The step keeps its words and question.")
        )
        self.stacked = check_box(
            tr("One figure above the other"), lambda on: self._change_step({"stacked": on})
        )
        self.stacked.setToolTip(tr("Otherwise the figures stand side by side."))
        self.controls = button(tr("Controls to show"), None)
        self.controls.setToolTip(tr("These stand above the figures. Space plays even without them."))
        self.controls.setMenu(menu := QMenu(self.controls))
        menu.aboutToShow.connect(partial(self._offer_controls, menu))
        self.stops = NumberField(tr(PRESSES), -1, MOST_STOPS)
        self.stops.setSpecialValueText(tr("all"))
        self.stops.setToolTip(tr("PageDown goes this far through the walk, and then on to the next step."))
        self.stops.entered.connect(lambda n: self._change_step({"stops": None if n < 0 else n}, self.stops))
        self._stops_field = labeled(tr(PRESSES), self.stops)
        about = label(
            tr("Train, step or zoom in the figures at the right, and then keep that."), "muted", True
        )
        parts = about, present, other, self.controls, self.stacked, self._stops_field
        return panel(column(*parts, None, spacing=self._theme.px(8)))

    def _lesson_page(self) -> QWidget:
        theme = self._theme
        self.lesson_fields: dict[str, LineField | TextField] = {
            "title": LineField(tr("Title of the lesson"), tr("Such as Week 3: overfitting")),
            "about": TextField(theme, tr("What it is about"), tr("This stands in the list of lessons."), 3),
            "learned": TextField(theme, tr("What is learned"), tr("This stands after the last step."), 3),
        }
        fields = (self._bind(field, key, self._change_lesson) for key, field in self.lesson_fields.items())
        delete = button(tr("Delete the lesson…"), lambda: self._author.ask_to_delete(self.lesson), "link")
        delete.setToolTip(tr("Files that you have saved of it stay."))
        return panel(column(*fields, row(delete, None), None))

    def _ways_out(self) -> QWidget:
        present = button(tr("Present"), lambda: self._author.present(self.lesson), "primary")
        present.setToolTip(tr("Present the lesson from its first step. F5 starts at the step that is shown."))
        save = button(tr("Save as a file…"), lambda: self._author.save_file(self.lesson))
        save.setToolTip(tr("One file holds the whole lesson, for your students or for another computer."))
        handout = button(tr("Handout"), None)
        handout.setToolTip(tr("Write the lesson as a PDF."))
        handout.setMenu(menu := QMenu(handout))
        for words, with_answers in ((tr("PDF for students…"), False), (tr("PDF with the answers…"), True)):
            menu.addAction(words, partial(self._write_handout, with_answers))
        return panel(row(save, handout, None, present, spacing=self._theme.px(4)))

    def _write_handout(self, with_answers: bool) -> None:
        self._window.exports.lesson_handout(self.lesson, with_answers)

    def _turn_to(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        for number, tab in enumerate(self.tabs):
            tab.setChecked(number == page)
        self.turned.emit()

    @property
    def is_on_figures(self) -> bool:
        return self.tabs[_FIGURES].isChecked()

    @property
    def lesson(self) -> Lesson:
        return self._author.library.lessons[self._lesson_id]

    @property
    def _place(self) -> int:
        return self.lesson.step_named(self._step_id) or 0

    @property
    def _step(self) -> Step:
        return self.lesson.steps[self._place]

    def hideEvent(self, event: QHideEvent) -> None:
        """The lesson may be changed elsewhere meanwhile."""
        if not event.spontaneous():
            self._let_go()

    def _let_go(self) -> None:
        """The controls rest until a frame says which lesson they are for."""
        self._is_stale = True
        self.setEnabled(False)

    def present(self, frame: Frame) -> None:
        """Follow the lesson to another step. Fields that are being typed in are left alone."""
        lesson, number = frame.document.lesson, frame.document.step
        if lesson is None or not self._window.state.is_current:
            return
        shown = lesson.id, lesson.steps[number or 0].id
        is_new = self._is_stale or shown != (self._lesson_id, self._step_id)
        if is_new and lesson.id in self._author.library.lessons:
            (self._lesson_id, self._step_id), self._is_stale = shown, False
            self.setEnabled(True)
            self._pages.setEnabled(True)
            self._show_fields()

    def _show_fields(self) -> None:
        lesson, step = self.lesson, self._step
        self.title.show_words(step.title)
        self.words.show_words(step.text)
        self.question.show_step(step, quantities_for(self._window.state.project))
        self.stacked.setChecked(step.stacked)
        self.stops.show_value(-1 if step.stops is None else step.stops)
        for key, field in self.lesson_fields.items():
            field.show_words(getattr(lesson, key))
        self._refused.clear()
        self._refuse("")
        self._show_outline()

    def _show_outline(self) -> None:
        if self._lesson_id not in self._author.library.lessons:
            self._let_go()
            return
        lesson, place = self.lesson, self._place
        names = [step_name(*each) for each in enumerate(lesson.steps)]
        with QSignalBlocker(self.steps):
            while self.steps.count() > len(names):
                self.steps.takeItem(len(names))
            self.steps.addItems(names[self.steps.count() :])
            for number, name in enumerate(names):
                self.steps.item(number).setText(name)
            self.steps.setCurrentRow(place)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < len(names) - 1)
        self.remove.setEnabled(len(names) > 1)
        self.undo.setEnabled(self._author.can_undo(lesson))
        self.stacked.setVisible(len(self._step.show) > 1)
        self._stops_field.setVisible(self._step.view in ("backprop", "autodiff"))
        self.status.show_text(
            tr("The file that you saved has all your changes.")
            if self._author.is_saved(lesson)
            else tr("Every change is kept on this computer, in Lessons.")
        )

    def _refuse(self, words: str) -> None:
        words = words or next(iter(self._refused.values()), "")
        self.problem.setText(words)
        self.problem.setVisible(bool(words))

    def _keep(self, change: Callable[[Lesson], Lesson], gesture: Hashable = None) -> bool:
        self._refused.pop(gesture, None)
        try:
            self._author.keep(change(self.lesson), gesture and (gesture, self._step_id))
        except Refusal as refusal:
            if gesture in (self.title, self.words, *self.lesson_fields.values()):
                self._refused[gesture] = explain(refusal)
            self._refuse(explain(refusal))
            return False
        self._refuse("")
        return True

    def _change_lesson(self, fields: Mapping[str, Any], gesture: Hashable) -> None:
        self._keep(lambda lesson: structs.replace(lesson, **fields), gesture)

    def _change_step(self, fields: Mapping[str, Any], gesture: Hashable = None) -> None:
        changed = structs.replace(self._step, **fields)
        self._keep(lambda lesson: spliced(lesson, self._place, 1, [changed]), gesture)

    def _choose_step(self, number: int) -> None:
        if number >= 0:
            self._open(number)

    def _open(self, number: int) -> None:
        """The fields rest until the step is there, so that nothing is typed into the wrong one."""
        self._step_id, self._is_stale = self.lesson.steps[number].id, True
        self._pages.setEnabled(False)
        self._show_outline()
        self._window.student.go_to_step(self.lesson, number)

    def _rearrange(self, change: Callable[[Lesson], Lesson], then_open: int) -> None:
        if self._keep(change):
            self._open(min(then_open, len(self.lesson.steps) - 1))

    def _move(self, by: int) -> None:
        place = self._place
        self._rearrange(lambda lesson: moved(lesson, place, place + by), place + by)

    def _follow_drag(self) -> None:
        self._move(self.steps.currentRow() - self._place)

    def _duplicate(self) -> None:
        place, twin = self._place + 1, structs.replace(self._step, id=new_id())
        self._rearrange(lambda lesson: spliced(lesson, place, 0, [twin]), place)

    def _remove(self) -> None:
        place = self._place
        self._rearrange(lambda lesson: spliced(lesson, place, 1), place)

    def _undo(self) -> None:
        """It opens the first step that has changed."""
        now, place = self.lesson, self._place
        earlier = self._author.undo(now)
        changed = (n for n, step in enumerate(earlier.steps) if now.steps[n : n + 1] != (step,))
        self._open(next(changed, min(place, len(earlier.steps) - 1)))

    def _recapture(self) -> None:
        window, step, place = self._window, self._step, self._place

        def take(new: Step) -> None:
            new = structs.replace(new, stops=self._step.stops)
            self._rearrange(lambda lesson: spliced(lesson, place, 1, [recaptured(self._step, new)]), place)
            window.state.informed.emit(tr("The step now opens as you see it."))

        def capture() -> None:
            sight = sight_of(window, step.show)
            if self.isVisible() and self._step.id == step.id and sight.zooms:
                sight = sight._replace(zooms={name: sight.zooms.get(name, ()) for name in step.show})
                window.tasks.run(tr("Adding the step…"), lambda _: captured(sight), take)

        window.state.set_playing(False)
        when_finished(window.state, self, capture)

    def _explore(self, replaces: bool) -> None:
        self._author.replaced = self._step_id * replaces
        self._window.state.look(guided=False)
        self._window.state.informed.emit(tr("Set things up, and then press Add this as a step."))

    def _offer_controls(self, menu: QMenu) -> None:
        menu.clear()
        stage, shown = self._window.workspace.stage, self._step.controls
        for name, words in (controls_for(stage) if stage else {}).items():
            others = tuple(each for each in shown if each != name)
            changed = {"controls": others if name in shown else (*shown, name)}
            action = menu.addAction(words.replace("&", "&&"), partial(self._change_step, changed))
            action.setCheckable(True)
            action.setChecked(name in shown)
