"""The commands of the menus, which the bars' buttons share."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from playground.course.books import BOOKS
from playground.data.sources import Listed
from playground.project import Project
from playground.topics.compare.keeping import is_trained

from ..base.language import LANGUAGES, spoken
from ..base.text import tr, without_mnemonic
from ..base.theme import Theme
from ..pages import VIEWS
from ..pages.train.weights_dialog import WeightsDialog
from ..runtime.document import Change, Document
from ..runtime.frame import Frame
from ..runtime.options import is_lesson_changed
from ..runtime.state import State
from ..widgets.typed_text import finish_typing
from .files.recovery import look_for_lost_work
from .playback import Playback

if TYPE_CHECKING:
    from .window import MainWindow

TEXT_SCALES = (1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
_Key = QKeySequence.StandardKey


def _with_new_weights(project: Project) -> Project:
    initialization = project.experiment.initialization
    return project.with_initialization(seed=initialization.seed + 1)


class Actions(QObject):
    def __init__(
        self, window: "MainWindow", theme: Theme, state: State, playback: Playback, parent: QObject
    ) -> None:
        """`state` is the window's own, except for a step that is rehearsed out of sight."""
        super().__init__(parent)
        self._theme, self.state, self.playback = theme, state, playback
        self.menu_bar = QMenuBar()
        file, edit, run, teach, view, help_ = (
            self.menu_bar.addMenu(title)
            for title in (tr("&File"), tr("&Edit"), tr("&Run"), tr("&Teach"), tr("&View"), tr("&Help"))
        )
        files = window.files
        new = file.addMenu(tr("&New"))
        self._add(new, tr("&Project"), files.new, _Key.New)
        self._add(new, tr("&Worked example…"), window.worked_examples.new, "Ctrl+Shift+N")
        self._add(file, tr("&Open…"), files.ask_to_open, _Key.Open)
        self.recent = file.addMenu(tr("Open &recent"))
        self.recent.aboutToShow.connect(lambda: files.fill_recent(self.recent))
        self.lessons = self._add(file, tr("&Lessons…"), window.browse_lessons, "Ctrl+L")
        self._add(file, tr("Re&cover unsaved work…"), lambda: look_for_lost_work(window))
        file.addSeparator()
        self.leave_lesson = self._add(file, tr("&Back to my project"), state.lessons.leave, "Ctrl+W")
        self.make_own = self._add(file, tr("&Make this my project"), state.lessons.make_own)
        self.reset_lesson = self._add(file, tr("Rese&t the lesson"), state.lessons.reset)
        file.addSeparator()
        self._add(file, tr("&Save"), files.save, _Key.Save)
        self._add(file, tr("Save &as…"), lambda: files.save(as_new=True), "Ctrl+Shift+S")
        self.export = file.addMenu(tr("&Export"))
        self.export.aboutToShow.connect(lambda: window.exports.fill(self.export))
        file.addSeparator()
        self._add(file, tr("&Quit"), window.close, "Ctrl+Q")

        self.undo = self._add(edit, tr("&Undo"), lambda: state.command(Document.undone), _Key.Undo, "undo")
        self.redo = self._add(edit, tr("&Redo"), lambda: state.command(Document.redone), _Key.Redo, "redo")
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        edit.addSeparator()
        self._add(edit, tr("&Paste a table"), files.paste, _Key.Paste)
        self._add(edit, tr("&Weights…"), lambda: WeightsDialog(theme, state, window).open(), "Ctrl+Shift+W")
        self.correct = self._add(edit, tr("Worked &example…"), window.worked_examples.correct, "Ctrl+Shift+E")

        self.play = self._add(run, tr("Play"), playback.toggle)
        run.addSeparator()
        self.train = self._add(run, tr("&Train"), lambda: state.set_playing(not state.playing), "F7")
        self.train.setCheckable(True)
        self.one_epoch = self._add(run, tr("One &epoch"), state.train_one_epoch, "Ctrl+.", "skip-next")
        self._add(run, tr("&Step through the next update"), state.step_through_next_update, "F6")
        run.addSeparator()
        self.rewind = self._add(
            run, tr("&Rewind"), lambda: self._restart(Project.rewound), "Ctrl+R", "restore"
        )
        self.rewind.setToolTip(tr("Rewind to the same initial weights"))
        self.new_weights = self._add(
            run,
            tr("&New weights"),
            lambda: self._restart(_with_new_weights),
            "Ctrl+Shift+R",
            "dice-5-outline",
        )
        self.keep_run = self._add(run, tr("&Keep this run"), state.keep_run, "Ctrl+K", "pin-outline")
        self.keep_run.setToolTip(tr("Keep this run, to compare it with others (Ctrl+K)"))
        self._show_playback()
        playback.changed.connect(self._show_playback)

        self.presenting = self._add(teach, tr("&Present"), window.start_presenting)
        self.presenting.setShortcuts([QKeySequence("F5"), QKeySequence("Shift+F5")])
        teach.addSeparator()
        self.add_step = self._add(
            teach, tr("&Add this as a step (slide)…"), window.author.add_step, "Ctrl+Shift+L"
        )
        self._add(teach, tr("&Edit my lesson"), window.author.edit_latest, "Ctrl+E")
        self.copy_lesson = self._add(teach, tr("&Copy this lesson to edit it"), self._copy_lesson)
        self._author = window.author
        teach.addSeparator()
        self._add(teach, tr("&Set homework…"), window.homework.set)
        self._add(teach, tr("&Mark homework…"), window.homework.mark)

        group, self.views = QActionGroup(self), dict[str, QAction]()
        for number, (name, entry) in enumerate(VIEWS.items(), start=1):
            key = f"Ctrl+{number % 10}" if number <= 10 else f"Ctrl+Shift+{number % 10}"
            action = self._add(
                view, tr(entry.label), partial(state.look, view=name, guided=False), key, entry.icon
            )
            group.addAction(action).setCheckable(True)
            self.views[name] = action
        view.addSeparator()
        self.dark = self._add(view, tr("&Dark theme"), window.toggle_dark, "Ctrl+D")
        self.dark.setCheckable(True)
        self.dark.setChecked(theme.dark)
        for text, keys, scales in (
            (tr("&Larger text"), ("Ctrl++", "Ctrl+="), [s for s in TEXT_SCALES if s > theme.scale]),
            (tr("&Smaller text"), ("Ctrl+-",), [s for s in reversed(TEXT_SCALES) if s < theme.scale]),
        ):
            nearest = scales[0] if scales else theme.scale
            action = self._add(view, text, partial(window.set_theme, Theme(theme.dark, nearest)))
            action.setShortcuts([QKeySequence(key) for key in keys])
            action.setEnabled(bool(scales))
        self._add(view, tr("&Full screen"), window.toggle_full_screen, "F11")
        self.language_menu, group = view.addMenu(tr("Lan&guage (语言)")), QActionGroup(self)
        self.languages: dict[str, QAction] = {}
        for code, name in LANGUAGES.items():
            action = group.addAction(self._add(self.language_menu, name, partial(window.set_language, code)))
            action.setCheckable(True)
            action.setChecked(code == spoken())
            self.languages[code] = action
        self._add(help_, tr("&Glossary"), window.hover_help.open_glossary, "F1")
        self.book_menu, group = view.addMenu(tr("&Book")), QActionGroup(self)
        for book, name in BOOKS.items():
            action = group.addAction(self._add(self.book_menu, tr(name), partial(window.set_book, book)))
            action.setCheckable(True)
            action.setChecked(book == window.book)
        self._add(help_, tr("Go on with the &course"), window.student.go_on)
        self._add(help_, tr("One-minute &tour"), partial(window.student.tour_to, 1))
        self._add(help_, tr("&About"), window.show_about)

    def _add(
        self, menu: QMenu, text: str, slot: Callable[[], object], key: _Key | str = "", icon: str = ""
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(key))
        action.setIconVisibleInMenu(False)
        if icon:
            action.setIcon(self._theme.icon(icon))
            action.setIconText(without_mnemonic(text))
            action.setToolTip(action.iconText())
        action.triggered.connect(finish_typing)
        action.triggered.connect(lambda: slot())
        return action

    def _restart(self, change: Change) -> None:
        self.state.set_playing(False)
        self.state.command(lambda document: document.restarted(change))

    def _copy_lesson(self) -> None:
        if lesson := self._author.shown or self.state.frame.document.lesson:
            self._author.copy(lesson)

    def _show_playback(self) -> None:
        playback, playing = self.playback, self.playback.is_playing
        name = tr("Pause") if playing else tr("Play")
        # The window handles Space itself, so that it still presses a button that has the focus.
        self.play.setText(f"{name}\t{tr('Space')}")
        self.play.setIconText(name)
        tip = f"{name} ({tr('Space')})"
        if playback.is_for_walk and not playing:
            tip = tr("Play the steps (Space). To train, choose Run ▸ Train (F7).")
        self.play.setToolTip(playback.why_disabled or tip)
        self.play.setEnabled(not playback.why_disabled)
        self.train.setChecked(self.state.playing)
        self.play.setIcon(self._theme.icon("pause" if playing else "play", "card"))

    def present(self, frame: Frame) -> None:
        document = frame.document
        self.undo.setEnabled(bool(document.past))
        self.redo.setEnabled(bool(document.future))
        self.correct.setEnabled(isinstance(frame.project.experiment.data.source, Listed))
        self.keep_run.setEnabled(frame.project.dataset.has_examples and is_trained(frame.project))
        for action in (self.one_epoch, self.rewind, self.new_weights):
            action.setEnabled(frame.options.page.is_of_network)
        self.leave_lesson.setEnabled(document.is_lesson)
        self.copy_lesson.setEnabled(document.lesson is not None)
        self.make_own.setEnabled(document.is_lesson)
        self.reset_lesson.setEnabled(document.is_lesson and is_lesson_changed(document, frame.options))
        self.views[frame.options.view].setChecked(True)
