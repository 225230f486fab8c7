"""Opening and saving, and seeing to it that no unsaved work is lost on the way."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, Qt
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from playground.data.sources import table_of
from playground.data.table import Table
from playground.experiment import Experiment
from playground.files.project_file import SUFFIX, is_project
from playground.project import Project

from ..document import Document
from ..frame import Options
from ..tables.dialog import TableDialog
from ..text import tr
from ..views.train.data_panel import with_source
from .recovery import Recovery
from .saved_view import open_document, save_document

if TYPE_CHECKING:
    from ..window import MainWindow

Role = QMessageBox.ButtonRole


class FileCommands(QObject):
    def __init__(self, window: "MainWindow", path: Path | None, recovery_folder: Path) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.path = path
        # The project as it is in the file, or as it comes with the app.
        self._saved: Project | None = self._state.project
        self.recovery = Recovery(recovery_folder, self._state, lambda: self.is_unsaved, self)
        self._state.lesson_opening.connect(self._leave_file_for_lesson)
        self._state.published.connect(self.show_title)

    @property
    def is_unsaved(self) -> bool:
        return self._state.project is not self._saved

    def show_title(self) -> None:
        name = tr("Neural Network Playground")
        self._window.setWindowTitle(f"{self.path.name}[*] – {name}" if self.path else f"{name}[*]")
        self._window.setWindowModified(self.is_unsaved)

    def _mark_saved(self, project: Project | None, path: Path | None) -> None:
        self._saved, self.path = project, path
        if path is not None:
            self._window.places.remember(path)
        self.show_title()

    def _leave_file_for_lesson(self) -> None:
        """Save must not put the lesson into the project's file. Unsaved work behind it stays unsaved."""
        self.path = None
        if not self.is_unsaved:
            self._state.when_current(lambda: self._mark_saved(self._state.project, None))

    def _ask(self, text: str, answers: dict[str, tuple[Role, Callable[[], object]]]) -> None:
        box = QMessageBox(self._window, text=text, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle(tr("Neural Network Playground"))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        actions = {box.addButton(words, role): action for words, (role, action) in answers.items()}
        box.setDefaultButton(next(iter(actions)))
        box.finished.connect(
            lambda: next((act for b, act in actions.items() if b is box.clickedButton()), tuple)()
        )
        box.open()

    def after_asking_to_save(self, go_on: Callable[[], object]) -> None:
        if not self.is_unsaved and self._state.is_current and not self._state.playing:
            go_on()
            return
        self._state.set_playing(False)
        self._state.when_current(lambda: self._ask_to_save(go_on) if self.is_unsaved else go_on())

    def _ask_to_save(self, go_on: Callable[[], object]) -> None:
        self._ask(
            tr("Save this project first? Its changes are lost otherwise."),
            {
                tr("Save"): (Role.AcceptRole, lambda: self.save(then=go_on)),
                tr("Don’t save"): (Role.DestructiveRole, go_on),
                tr("Cancel"): (Role.RejectRole, lambda: None),
            },
        )

    def save(self, as_new: bool = False, then: Callable[[], object] = lambda: None) -> None:
        path = self.path
        if as_new or path is None:
            table = table_of(self._state.project.experiment.data.source)
            stem = path.stem if path else Path(table.name).stem if table else "network"
            path = self._window.places.ask_where(self._window, stem, SUFFIX, tr("Projects"))
        if path is not None:
            # Projects are told from tables by their suffix.
            named = path if is_project(path) else path.with_name(path.name + SUFFIX)
            if named != path and named.exists():
                self._state.noticed.emit(
                    tr("{name} exists already. Choose it by its full name.", name=named.name)
                )
                return
            self._state.when_current(lambda: self._write(named, then))

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        frame = self._state.frame

        def done(_: None) -> None:
            self._mark_saved(frame.project, path)
            self._state.informed.emit(tr("Saved {name}.", name=path.name))
            then()

        words = tr("Saving {name}…", name=path.name)
        self._window.tasks.run(words, lambda _: save_document(frame.document, frame.options, path), done)

    def new(self) -> None:
        fresh = Document(Project.start(Experiment()))
        self.after_asking_to_save(lambda: self._show(fresh, Options(), fresh.project, None))

    def _show(self, document: Document, options: Options, saved: Project | None, path: Path | None) -> None:
        self._state.open_document(document, options)
        self._state.when_current(lambda: self._mark_saved(saved, path))

    def ask_to_open(self, projects: bool = True) -> None:
        if path := self._window.places.ask_which(tr("Open") if projects else tr("Open a table"), projects):
            self.open(path)

    def open(self, path: Path) -> None:
        if not is_project(path):
            self._preview(path)
            return

        def ask_and_show(opened: tuple[Document, Options]) -> None:
            self.after_asking_to_save(lambda: self._show(*opened, opened[0].project, path))

        # Read first: a file that cannot be opened is no reason to give up the work that is open.
        self._window.tasks.run(
            tr("Opening {name}…", name=path.name), lambda _: open_document(path), ask_and_show
        )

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
            if not isinstance(origin, Table):
                self.path = None
            self._state.replace_problem(partial(with_source, table))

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
        if (copy := self.recovery.left_by_a_crash()) is None:
            return

        def show(opened: tuple[Document, Options]) -> None:
            self._show(*opened, None, None)
            self.recovery.adopt(copy)

        when = datetime.fromtimestamp(copy.stat().st_mtime).strftime("%Y-%m-%d %H:%M")
        self._ask(
            tr("The app did not close properly. There is unsaved work from {time}.", time=when),
            {
                tr("Recover it"): (
                    Role.AcceptRole,
                    lambda: self._window.tasks.run(tr("Recovering…"), lambda _: open_document(copy), show),
                ),
                tr("Discard it"): (Role.DestructiveRole, lambda: copy.unlink(missing_ok=True)),
                tr("Ask next time"): (Role.RejectRole, lambda: None),
            },
        )
