"""Asks which of the figures on screen become a step, what it says, and where in which lesson it goes."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QDialog, QGridLayout, QToolButton, QWidget

from playground.course.lessons import Lesson
from playground.course.own_lessons import LONGEST_TEXT, own_lesson, spliced, typed, typed_line
from playground.course.steps import MOST_FIGURES, MOST_STOPS, Step
from playground.data.tables.table import Table
from playground.messages import Refusal, mark

from ...base.text import explain, tr
from ...panels.cards import Card
from ...panels.parts import Part
from ...widgets.choices import Choice
from ...widgets.controls import button, column, label, labeled, panel, row, scrolling
from ...widgets.number_field import NumberField
from ...widgets.prose import Prose
from .capture import captured, recaptured
from .fields import LineField, mistake_in, text_field
from .sight import sight_of, walk_in, when_finished

if TYPE_CHECKING:
    from ..window import MainWindow

_TILE = QSize(150, 84)
_TILES_IN_A_ROW = 4
_USUAL_STOPS = 5
PRESSES = mark("In a lecture, PageDown walks this many stops")
# Where a step goes: its place, and how many steps it replaces there.
Slot = tuple[int, int]


def _obstacle(part: Part) -> str:
    if not isinstance(card := part.widget, Card):
        return ""
    if card.figure.example:
        return tr("This shows a built-in problem, not your project.")
    return "" if card.figure.message == tr("Computing…") else card.figure.message


def _picture_of(widget: QWidget, size: QSize) -> QIcon:
    """It has this size whatever the widget's shape, so that the tiles' names stand in one line."""
    picture = QPixmap(size * widget.devicePixelRatioF())
    picture.fill(Qt.GlobalColor.transparent)
    ways = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    small = widget.grab().scaled(picture.size(), *ways)
    place = small.rect()
    place.moveCenter(picture.rect().center())
    with QPainter(picture) as painter:
        painter.drawPixmap(place, small)
    return QIcon(picture)


class AddStepDialog(QDialog):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Add this as a step"))
        self._window, self._author, theme = window, window.author, window.theme
        px, self._is_adding = theme.px, False
        self.lesson, self.slot = Choice(tr("Lesson")), Choice(tr("Place"))
        self.lesson.setToolTip(tr("The lesson that gets this step."))
        self.slot.setToolTip(tr("Where the step goes. It can also give new figures to a step that is there."))
        self.new_title = LineField(tr("Title of the lesson"), tr("Such as Week 3: overfitting"))
        self._new_title_field = labeled(tr("Title of the lesson"), self.new_title)
        self._slot_field = labeled(tr("Place"), self.slot)
        self.title, self.words = (
            LineField(tr("Title of the step"), tr("It may stay empty.")),
            text_field(theme),
        )
        self.preview, self.problem = Prose(theme), label(look="problem", wrap=True)
        self.tiles = {part.name: self._tile(part) for part in window.workspace.parts}
        grid = QGridLayout()
        for number, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(number, _TILES_IN_A_ROW))
        grid.setColumnStretch(_TILES_IN_A_ROW, 1)
        self.add_button = button(tr("Add"), lambda: self._add(then_edit=False), "primary")
        self.add_button.setDefault(True)
        self.add_button.setToolTip(tr("Add the step, and go on working here (Ctrl+Enter)."))
        and_edit = button(tr("Add and edit"), lambda: self._add(then_edit=True))
        and_edit.setToolTip(tr("Add the step, and open the editor, where it can get a question or a goal."))
        preview = labeled(tr("Preview"), scrolling(panel(column(self.preview, None))))
        self._texts = panel(
            column(
                labeled(tr("Title of the step"), self.title),
                _halves(labeled(tr("Words"), self.words), preview),
            )
        )
        layout = column(
            _halves(labeled(tr("Lesson"), self.lesson), panel(row(self._slot_field, self._new_title_field))),
            column(label(tr("Figures to show"), "small"), grid, spacing=2),
            self._texts,
            self._walk_row(),
            label(self._contents(), "muted", wrap=True),
            self.problem,
            row(None, button(tr("Cancel"), self.reject), and_edit, self.add_button),
            spacing=px(8),
            margins=(px(18),) * 4,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setTabOrder(self.words, self.add_button)
        self.setTabOrder(self.add_button, and_edit)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self).activated.connect(self.add_button.click)
        self.lesson.chosen.connect(self._show_lesson)
        self.slot.chosen.connect(self._show_slot)
        self.words.changed.connect(self._preview)
        self.preview.typeset.connect(lambda: self.problem.setText(mistake_in([self.preview])))
        self.words.refused.connect(self.problem.setText)
        window.tasks.refused.connect(self._refuse)
        self._fill()
        self.resize(px(720), px(500))

    def _tile(self, part: Part) -> QToolButton:
        px, tile = self._window.theme.px, QToolButton()
        tile.setCheckable(True)
        tile.setProperty("look", "tile")
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setIcon(_picture_of(part.widget, _TILE * self._window.theme.scale))
        tile.setIconSize(_TILE * self._window.theme.scale)
        tile.setFixedWidth(px(_TILE.width() + 16))
        tile.setAccessibleName(part.title)
        tile.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tile.setEnabled(not _obstacle(part))
        tile.setToolTip(_obstacle(part) or tr("Click to show this in the step, or to leave it out."))

        def name_it() -> None:
            words = "✓ " * tile.isChecked() + part.title
            fitted = tile.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, px(_TILE.width()))
            tile.setText(fitted.replace("&", "&&"))
            self.problem.clear()

        tile.toggled.connect(name_it)
        name_it()
        return tile

    def _walk_row(self) -> QWidget:
        """A whole walk can have hundreds of stops, and a clicker must get to the next slide."""
        left = walk.stops_left if (walk := walk_in(self._window)) else 0
        self.stops = NumberField(tr(PRESSES), 0, min(left, MOST_STOPS))
        self.stops.show_value(min(left, _USUAL_STOPS))
        self.stops.setToolTip(tr("PageDown goes this far through the walk, and then on to the next step."))
        rest = label(tr("of the {count} that are left", count=left), "muted")
        made = panel(row(label(tr(PRESSES)), self.stops, rest, None))
        if not left:
            made.hide()
        return made

    def _contents(self) -> str:
        frame = self._window.state.frame
        words = [tr("The step holds the data, the network with its weights, and the finished results.")]
        if any(isinstance(p.widget, Card) and p.widget.figure.example for p in self._window.workspace.parts):
            words.insert(
                0, tr("A gray figure is a demo. To use it, cancel, and run it on your project first.")
            )
        if isinstance(table := frame.project.experiment.data.source, Table) and table.with_role("ignored"):
            words.append(tr("Of the table’s ignored columns it holds only the names."))
        if frame.options.view == "compare" and frame.project.kept_runs:
            words.append(
                tr("It also holds the runs that are shown, with the columns that they were trained on.")
            )
        return " ".join(words)

    def _fill(self) -> None:
        """At first it offers the largest figures, and the lesson that was changed last."""
        workspace, author = self._window.workspace, self._author
        usable = [part for part in workspace.parts if not _obstacle(part)]
        # The drawing of the network stands beside the point of most pages, so it comes last.
        usable.sort(key=lambda part: (part.name == "network", -part.widget.width() * part.widget.height()))
        for part in usable[: 2 if workspace.stage is None else MOST_FIGURES]:
            self.tiles[part.name].setChecked(True)
        lessons = reversed(author.library.lessons.values())
        self.lesson.offer({each.id: tr(each.title) for each in lessons} | {"": tr("A new lesson")})
        if note := self._window.state.frame.document.note:
            self.title.show_words(typed_line(note.title))
            self.words.show_words(typed(note.text[:LONGEST_TEXT]))
            self._preview()
        latest = author.latest
        self._show_lesson(latest.id if latest else "")
        (self.add_button if self._texts.isHidden() else self.title if latest else self.new_title).setFocus()

    def _show_lesson(self, name: str) -> None:
        self._lesson: Lesson | None = self._author.library.lessons.get(name)
        self.lesson.show_value(name)
        self._new_title_field.setVisible(self._lesson is None)
        self._slot_field.setVisible(self._lesson is not None)
        steps = self._lesson.steps if self._lesson else ()
        slots, usual = {(len(steps), 0): tr("At the end")}, (len(steps), 0)
        for number, step in enumerate(steps):
            words = step_name(number, step)
            slots[number, 0] = tr("Before {step}", step=words)
            slots[number, 1] = tr("In place of the figures of {step}", step=words)
            usual = (
                (number, 1)
                if step.id == self._author.replaced and self._lesson is self._author.shown
                else usual
            )
        self.slot.offer(dict(sorted(slots.items(), key=lambda each: each[0][1])))
        self._show_slot(usual)

    def _show_slot(self, slot: Slot) -> None:
        self._slot = slot
        self.slot.show_value(slot)
        self._texts.setVisible(not slot[1])

    def _preview(self) -> None:
        self.problem.clear()
        self.preview.show_text(tr(self.words.words), self._window.state.options.letters)

    def _refuse(self, words: str) -> None:
        self._is_adding = False
        self.problem.setText(words)

    def _add(self, then_edit: bool) -> None:
        """The dialog stays until the step is in its lesson, so that no typing is lost on the way."""
        window, names = self._window, [name for name, tile in self.tiles.items() if tile.isChecked()]
        if not 1 <= len(names) <= MOST_FIGURES:
            self._refuse(tr("Choose 1 to {limit} figures.", limit=MOST_FIGURES))
        elif self._lesson is None and not self.new_title.words:
            self._refuse(tr("A lesson needs a title."))
            self.new_title.setFocus()
        elif not window.state.is_idle:
            self.problem.setText(tr("The step is added as soon as the figures are finished."))
            when_finished(window.state, self, lambda: self._add(then_edit) if self.isVisible() else None)
        elif not {*names} <= {part.name for part in window.workspace.parts}:
            self._refuse(tr("The window shows other figures by now. Cancel, and add the step again."))
        elif not self._is_adding:
            self._is_adding, title, words = True, self.title.words, self.words.words
            sight, done = sight_of(window, names), partial(self._put, then_edit=then_edit)
            window.tasks.run(tr("Adding the step…"), lambda _: captured(sight, title, words), done)

    def _put(self, step: Step, then_edit: bool) -> None:
        (place, replaced), lesson, author = self._slot, self._lesson, self._author
        step = structs.replace(step, stops=self.stops.value() if self.stops.maximum() else None)
        try:
            if lesson is None:
                lesson = own_lesson(self.new_title.words, [step])
            else:
                step = recaptured(lesson.steps[place], step) if replaced else step
                lesson = spliced(lesson, place, replaced, [step])
            author.keep(lesson)
        except Refusal as refusal:
            self._refuse(explain(refusal))
            return
        author.replaced = ""
        self.accept()
        if then_edit or (author.edited == lesson.id and (replaced or lesson is author.shown)):
            author.edit(lesson, place)
        else:
            words = tr("This is now step {number} of “{title}”.", number=place + 1, title=tr(lesson.title))
            self._window.state.informed.emit(words + " " + tr("Teach ▸ Edit my lesson shows all its steps."))

    def reject(self) -> None:
        if not self._is_adding:
            super().reject()


def step_name(number: int, step: Step) -> str:
    """Its number, with its title or else its first words."""
    words = " ".join(tr(step.title or step.text or step.ask)[:60].replace("**", "").split())
    return f"{number + 1}. {words}" if words else tr("Step {number}", number=number + 1)


def _halves(left: QWidget, right: QWidget) -> QWidget:
    layout = row(left, right, spacing=12)
    layout.setStretch(0, 1)
    layout.setStretch(1, 1)
    return panel(layout)
