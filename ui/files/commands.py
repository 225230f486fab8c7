"""Opening and saving, and seeing to it that no unsaved work is lost on the way."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from playground.data.sources import table_of
from playground.data.table import Table
from playground.experiment import Experiment
from playground.files.project_file import SUFFIX, is_project
from playground.notes import Note
from playground.progress import Progress
from playground.project import Project

from ..document import Document
from ..frame import Options
from ..text import tr
from ..views.train.data_panel import with_source
from .recovery import Recovery
from .saved_view import open_document, save_document
from .work import Work, stamp_of

if TYPE_CHECKING:
    from ..window import MainWindow

Role = QMessageBox.ButtonRole


class FileCommands(QObject):
    def __init__(self, window: "MainWindow", path: Path | None, recovery_folder: Path) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self._works = self._state.works
        if path is not None:
            self._works.give_file(self._state.frame.document, path.absolute())
        self._question: QMessageBox | None = None
        self.recovery = Recovery(recovery_folder, self._state, self)
        self._state.published.connect(self.show_title)

    @property
    def path(self) -> Path | None:
        return self._works.of(self._state.frame.document).path

    @property
    def is_unsaved(self) -> bool:
        return self._works.is_unsaved(self._state.frame.document)

    @property
    def has_nothing_to_lose(self) -> bool:
        is_at_rest = self._state.is_idle and self._window.tasks.is_idle
        return is_at_rest and not (self.is_unsaved or self._works.unsaved_behind(self._state.frame.document))

    def show_title(self) -> None:
        title = tr("Neural Network Playground")
        # Qt puts the modified mark in place of [*], and shows a doubled one as it is.
        name = self.path.name.replace("[*]", "[*][*]") if self.path else ""
        self._window.setWindowTitle(f"{name}[*] – {title}" if name else f"{title}[*]")
        if self._window.isWindowModified() != self.is_unsaved:  # Each call goes to the window manager.
            self._window.setWindowModified(self.is_unsaved)

    def _ask(self, text: str, answers: dict[str, tuple[Role, Callable[[], object]]]) -> None:
        if self._question is not None:
            return
        box = self._question = QMessageBox(self._window, text=text, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle(tr("Neural Network Playground"))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        actions = {box.addButton(words, role): action for words, (role, action) in answers.items()}
        box.setDefaultButton(next(iter(actions)))

        def answer() -> None:
            self._question = None
            next((act for button, act in actions.items() if button is box.clickedButton()), tuple)()

        box.finished.connect(answer)
        box.open()

    def _when_at_rest(self, action: Callable[[], object]) -> None:
        """Once the saves under way have ended, and the frame shows all that was asked for."""
        self._window.tasks.when_idle(lambda: self._state.when_current(action))

    def after_asking_to_save(self, go_on: Callable[[], object]) -> None:
        self._state.set_playing(False)
        self._when_at_rest(lambda: self._ask_to_save(go_on))

    def _ask_to_save(self, go_on: Callable[[], object]) -> None:
        if self.is_unsaved:
            text = tr("Save this project first? Its changes are lost otherwise.")
            # Asked again afterwards: the project can change while it is being written.
            keep = tr("Save"), partial(self.save, then=lambda: self.after_asking_to_save(go_on))
        elif behind := self._works.unsaved_behind(self._state.frame.document):
            text = tr("The work that was open before this lesson or table has not been saved.")
            keep = tr("Go back to it"), partial(self._undo, behind[0])
        else:
            go_on()
            return
        self._ask(
            text,
            {
                keep[0]: (Role.AcceptRole, keep[1]),
                tr("Don’t save"): (Role.DestructiveRole, go_on),
                tr("Cancel"): (Role.RejectRole, lambda: None),
            },
        )

    def _undo(self, steps: int) -> None:
        for _ in range(steps):
            self._state.command(Document.undone)

    def save(self, as_new: bool = False, then: Callable[[], object] = lambda: None) -> None:
        # The file is chosen for the very frame that is written. The timer keeps the dialog out of a turn.
        self._when_at_rest(lambda: QTimer.singleShot(0, self, lambda: self._save(as_new, then)))

    def _save(self, as_new: bool, then: Callable[[], object]) -> None:
        work = self._works.of(self._state.frame.document)
        if as_new or work.path is None:
            table = table_of(self._state.project.experiment.data.source)
            stem = work.path.stem if work.path else Path(table.name).stem if table else "network"
            if path := self._window.places.ask_where(self._window, stem, SUFFIX, tr("Projects")):
                self._write(path, then)
        elif not self._window.tasks.is_idle:
            self.save(as_new, then)
        elif stamp_of(work.path) in (work.stamp, None):
            self._write(work.path, then)
        else:
            self._ask(
                tr("{name} has been changed outside this window.", name=work.path.name),
                {
                    tr("Save as…"): (Role.AcceptRole, partial(self.save, True, then)),
                    tr("Replace it"): (Role.DestructiveRole, partial(self._write, work.path, then)),
                    tr("Cancel"): (Role.RejectRole, lambda: None),
                },
            )

    def save_lesson(self, note: Note, path: Path) -> None:
        """The note joins the project first, so a save that fails loses none of it."""
        self._state.command(lambda document: document.with_note(note))
        self._when_at_rest(lambda: self._write(path, lambda: None))

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        frame = self._state.frame

        def done(_: None) -> None:
            self._works.give_file(frame.document, path)
            self._window.places.remember(path)
            self.show_title()
            self.recovery.keep_up()
            self._state.informed.emit(tr("Saved {name}.", name=path.name))
            then()

        words = tr("Saving {name}…", name=path.name)
        self._window.tasks.run(words, lambda _: save_document(frame.document, frame.options, path), done)

    def new(self) -> None:
        fresh = Document(Project.start(Experiment()))
        self.after_asking_to_save(lambda: self._state.open_document(fresh, Options(), Work(fresh.project)))

    def ask_to_open(self, projects: bool = True) -> None:
        if path := self._window.places.ask_which(tr("Open") if projects else tr("Open a table"), projects):
            self.open(path)

    def open(self, path: Path) -> None:
        if not is_project(path):
            self._preview(path)
            return
        path = path.absolute()

        def read(_: Progress) -> tuple[Document, Options, Work]:
            stamp = stamp_of(path)
            document, options = open_document(path)
            return document, options, Work(document.project, path, stamp, document.note)

        def show(opened: tuple[Document, Options, Work]) -> None:
            if stamp_of(path) != opened[2].stamp:
                # The answer was to save, into this very file.
                self._window.tasks.run(words, read, show)
                return
            self._window.places.remember(path)
            self._state.open_document(*opened)

        # Read first: a file that cannot be opened is no reason to give up the work that is open.
        words = tr("Opening {name}…", name=path.name)
        self._window.tasks.run(words, read, lambda opened: self.after_asking_to_save(partial(show, opened)))

    def receive(self, data: QMimeData) -> None:
        """What was dropped or pasted: a file, or the cells of a table."""
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        if files:
            self.open(Path(files[0]))
        elif data.text().strip():
            self._preview(data.text())
        else:
            self._state.noticed.emit(tr("There is no table to paste. Copy its cells, or its file, first."))

    def paste(self) -> None:
        self.receive(QApplication.clipboard().mimeData() or QMimeData())

    def edit_table(self) -> None:
        if (table := table_of(self._state.project.experiment.data.source)) is not None:
            self._preview(table)

    def _preview(self, origin: Path | str | Table) -> None:
        def use(table: Table) -> None:
            if isinstance(origin, Path):
                self._window.places.remember(origin)
            # The columns as they were are no reason to start the training over.
            if table != origin:
                self._state.replace_problem(partial(with_source, table), not isinstance(origin, Table))

        from ..tables.dialog import TableDialog  # Not needed to open the window.

        self._state.set_playing(False)
        dialog = TableDialog(self._window.theme, origin, self._window)
        dialog.chosen.connect(use)
        dialog.open()

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.places.recent:
            menu.addAction(f"{path.name}  ({path.parent})".replace("&", "&&"), partial(self.open, path))
        if menu.isEmpty():
            menu.addAction(tr("None yet")).setEnabled(False)

    def offer_recovery(self) -> None:
        if (copy := self.recovery.left_by_a_crash()) is None or (stamp := stamp_of(copy)) is None:
            return

        def show(opened: tuple[Document, Options]) -> None:
            self._state.open_document(*opened, Work())
            self.recovery.adopt(copy)

        def recover() -> None:
            self._window.tasks.run(tr("Recovering…"), lambda _: open_document(copy), show)

        def discard() -> None:
            with suppress(OSError):
                copy.unlink()

        when = datetime.fromtimestamp(stamp / 1e9).strftime("%Y-%m-%d %H:%M")
        self._ask(
            tr("The app did not close properly. There is unsaved work from {time}.", time=when),
            {
                tr("Recover it"): (Role.AcceptRole, lambda: self.after_asking_to_save(recover)),
                tr("Discard it"): (Role.DestructiveRole, discard),
                tr("Ask next time"): (Role.RejectRole, lambda: None),
            },
        )
