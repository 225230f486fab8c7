"""Opening and saving, and seeing to it that no unsaved work is lost on the way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QMimeData, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMenu

from playground.data.model_ends import NoExamples
from playground.data.sources import table_of
from playground.data.tables.files import format_of
from playground.data.tables.table import Table, without_fixed_categories
from playground.files.importing import is_model_file, read_onnx
from playground.files.lesson_file import is_lesson_file
from playground.files.project_file import SUFFIX, is_project
from playground.progress import Progress
from playground.topics.problems import with_source

from ...base.text import tr
from ...runtime.desk import first_document
from ...runtime.document import Document
from ...runtime.options import Options
from ...runtime.work import stamp_of
from ..questions import Role
from .kept_lessons import LESSONS_FOLDER, KeptLessons
from .recovery import Recovery
from .saved_view import open_document, save_document

if TYPE_CHECKING:
    from ..window import MainWindow


# How long a question about saving waits for an edit that is still under way.
_PATIENCE_MILLISECONDS = 500


class FileCommands(QObject):
    saved = Signal()
    answer_sheet_opened = Signal(object, object)

    def __init__(self, window: "MainWindow", data_folder: Path) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.recovery = Recovery(data_folder / "recovery", self._state, self)
        self.lessons = KeptLessons(data_folder / LESSONS_FOLDER, self._state, window.tasks, self)
        self._state.published.connect(self.show_title)
        self._state.replacing_asked.connect(self.after_asking_to_save)
        self._state.table_asked.connect(self._ask_for_table)
        self._state.columns_asked.connect(self.edit_table)

    @property
    def path(self) -> Path | None:
        return self._state.frame.document.work.path

    @property
    def is_unsaved(self) -> bool:
        """Whether the shown document needs saving. A lesson never does: it is kept by itself."""
        return self._state.desk.shown is None and self._state.has_unsaved_work

    @property
    def has_nothing_to_lose(self) -> bool:
        state = self._state
        return state.is_idle and self._window.tasks.is_idle and not state.has_unsaved_work

    def show_title(self) -> None:
        title = tr("Neural Network Playground")
        # Qt puts the modified mark in place of [*], and shows a doubled one as it is.
        name = (self._state.frame.document.work.name or "").replace("[*]", "[*][*]")
        self._window.setWindowTitle(f"{name}[*] – {title}" if name else f"{title}[*]")
        if self._window.isWindowModified() != self.is_unsaved:  # Each call goes to the window manager.
            self._window.setWindowModified(self.is_unsaved)

    def when_at_rest(self, action: Callable[[], object]) -> None:
        """Run the action once all saves have ended and the frame shows every change that was asked for."""
        self._window.tasks.when_idle(lambda: self._state.when_current(action))

    def after_asking_to_save(self, go_on: Callable[[], object]) -> None:
        """Offer to save the user's project, even while a lesson is shown. Then `go_on`, unless canceled."""
        self._state.set_playing(False)
        self._window.tasks.when_idle(lambda: self._ask_soon(go_on))

    def _ask_soon(self, go_on: Callable[[], object]) -> None:
        """Wait briefly for an edit that is under way. If the edit is slow, it counts as unsaved work."""
        once = [go_on]

        def ask() -> None:
            if once:
                self._ask_to_save(once.pop())

        def ask_if_slow() -> None:
            if self._state.is_taking_long:
                ask()
            elif once:  # The slow turn may be a later one, as when the scores are renewed at a pause.
                QTimer.singleShot(_PATIENCE_MILLISECONDS // 10, self, ask_if_slow)

        self._state.when_current(ask)
        QTimer.singleShot(_PATIENCE_MILLISECONDS, self, ask_if_slow)

    def _ask_to_save(self, go_on: Callable[[], object]) -> None:
        if self._state.is_replacing:  # The question could not yet name the project that it is about.
            self._state.when_current(partial(self.after_asking_to_save, go_on))
            return
        desk = self._state.desk
        if not (self._state.has_unsaved_work or (desk.shown is None and self._state.has_edits_waiting)):
            go_on()
            return
        # After saving we check again, because the project can change while it is being written.
        save = partial(self.save, then=lambda: self.after_asking_to_save(go_on), own=True)

        def give_up() -> None:
            """The answer is about the project that the question names. Another may have opened meanwhile."""
            is_named = self._state.desk.own.work is desk.own.work and not self._state.is_replacing
            go_on() if is_named else self.after_asking_to_save(go_on)

        words = [tr("Save your project “{name}” first? Its changes are lost otherwise.", name=desk.own.name)]
        if desk.own.work.name is None and isinstance(desk.own.project.experiment.data.source, Table):
            words.append(tr("A project is a file of its own, so your table stays as it is."))
        if (lesson := self._window.author.latest) and lesson not in self._window.author.library.unwritten:
            words.append(tr("Your own lessons are kept either way."))
        self._window.questions.ask(
            "\n\n".join(words),
            {
                tr("Save"): (Role.AcceptRole, save),
                tr("Don’t save"): (Role.DestructiveRole, give_up),
                tr("Cancel"): (Role.RejectRole, lambda: None),
            },
        )

    def save(
        self, as_new: bool = False, then: Callable[[], object] = lambda: None, own: bool = False
    ) -> None:
        """Save the shown document, or with `own` the user's project. Of a lesson it saves a copy."""
        # Waiting makes sure that the file is chosen for the frame that is written.
        self._window.tasks.when_idle(lambda: self._state.soon(lambda: self._save(as_new, then, own)))

    def _save(self, as_new: bool, then: Callable[[], object], own: bool) -> None:
        state = self._state
        document = state.desk.own if own else state.desk.document
        if not own and self._window.workspace.stage and (lesson := self._window.author.shown):
            self._window.author.save_file(lesson, then)
            return
        work = document.work
        options = state.lessons.options_of(None if own else state.desk.shown) or Options()
        write = partial(self._write, document, options)
        if as_new or work.path is None:
            path = self._window.places.ask_where(self._window, _stem_of(document), SUFFIX, tr("Projects"))
            if path:
                write(path, then)
        elif not self._window.tasks.is_idle:
            self.save(as_new, then, own)
        elif stamp_of(work.path) in (work.stamp, None):
            write(work.path, then)
        else:
            self._window.questions.ask(
                tr("{name} has been changed outside this window.", name=work.path.name),
                {
                    tr("Save as…"): (Role.AcceptRole, partial(self.save, True, then, own)),
                    tr("Replace it"): (Role.DestructiveRole, partial(write, work.path, then)),
                    tr("Cancel"): (Role.RejectRole, lambda: None),
                },
            )

    def _write(
        self, document: Document, options: Options, path: Path, then: Callable[[], object] = lambda: None
    ) -> None:
        def done(_: None) -> None:
            if (own := self._state.desk.own.work).path == path:
                own.lose_file()
            if not document.is_lesson:
                document.marked_saved().work.give_file(path, stamp_of(path))
                document.work.saved_expression = options.typed_text
            self._window.places.remember(path)
            self.show_title()
            self.recovery.keep_up()
            self._state.informed.emit(
                tr("Saved a copy of this lesson as {name}.", name=path.name)
                if document.is_lesson
                else tr("Saved {name}.", name=path.name)
            )
            self.saved.emit()
            then()

        words = tr("Saving {name}…", name=path.name)
        self._window.tasks.run(words, lambda _: save_document(document, options, path), done)

    def new(self) -> None:
        self.after_asking_to_save(lambda: self._state.open_document(first_document(), Options()))

    def ask_to_open(self) -> None:
        if path := self._window.places.ask_which(tr("Open"), projects=True):
            self.open(path)

    def _ask_for_table(self) -> None:
        if path := self._window.places.ask_which(tr("Open a table"), projects=False):
            self.open(path)

    def open(self, path: Path) -> None:
        words = tr("Opening {name}…", name=path.name)
        if is_lesson_file(path):
            self._window.author.open_file(path.absolute())
            return
        if is_model_file(path):
            self._import(path.absolute(), words)
            return
        if not is_project(path):
            # `format_of` refuses a file that holds no table, so no preview opens for it.
            self._window.tasks.run(words, lambda _: format_of(path), lambda _: self._preview(path))
            return
        from playground.files.homework.sheet_file import (  # Not needed at the start.
            AnswerSheet,
            read_answer_sheet,
        )

        path = path.absolute()

        def read(_: Progress) -> tuple[Document, Options]:
            return open_document(path)

        def show(opened: tuple[Document, Options]) -> None:
            if stamp_of(path) != opened[0].work.stamp:
                # The user has just saved into this very file, so it must be read again.
                self._window.tasks.run(words, read, show)
                return
            self._window.places.remember(path)
            self._state.open_document(*opened)

        def receive(opened: AnswerSheet | tuple[Document, Options]) -> None:
            if isinstance(opened, AnswerSheet):
                self.answer_sheet_opened.emit(path, opened)
            else:
                self.after_asking_to_save(partial(show, opened))

        # Read first: a file that cannot be opened is no reason to give up the work that is open.
        self._window.tasks.run(words, lambda progress: read_answer_sheet(path) or read(progress), receive)

    def _import(self, path: Path, words: str) -> None:
        def read(progress: Progress) -> tuple[Document, tuple[str, ...]]:
            from playground.topics.imported import project_of  # Not needed to open the window.

            network = read_onnx(path, progress)
            return Document(project_of(network)), network.notes

        def show(document: Document, notes: tuple[str, ...]) -> None:
            self._window.places.remember(path)
            # The model is still in its file, so nothing is lost until the project is changed.
            self._state.open_document(document.marked_saved(), Options())
            if notes:  # Closing the old project builds the workspace anew, which would lose the notice.
                tell = partial(self._state.noticed.emit, " ".join(map(tr, notes)))
                self._state.project_closed.connect(tell, Qt.ConnectionType.SingleShotConnection)

        self._window.tasks.run(words, read, lambda found: self.after_asking_to_save(partial(show, *found)))

    def receive(self, data: QMimeData) -> None:
        """Open what was dropped or pasted: a file, or the cells of a table."""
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
        # A model without examples takes any new table, and one with a table stays if its columns change.
        project = self._state.project
        is_for_model = isinstance(origin, Table) or not project.dataset.has_examples
        model = project.experiment.data.model if is_for_model else None

        def use(table: Table) -> None:
            if isinstance(origin, Path):
                self._window.places.remember(origin)
            if model and not (isinstance(origin, Table) and _settings_of(table) == _settings_of(origin)):
                from playground.topics.imported import with_examples  # Not needed to open the window.

                self._state.change_data(partial(with_examples, table=table))
            elif not isinstance(origin, Table):
                self._state.start_project(partial(with_source, table), is_work=True)
            # If the columns are used as before, the training need not start over.
            elif _settings_of(table) == _settings_of(origin):
                self._state.change(lambda project: project.with_ignored_kept(table.keep_ignored))
            else:
                self._state.change_data(partial(with_source, table))

        from ..tables.dialog import TableDialog  # Not needed to open the window.

        self._state.set_playing(False)
        dialog = TableDialog(self._window.theme, origin, self._window, model)
        dialog.chosen.connect(use)
        dialog.open()

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.places.recent:
            menu.addAction(f"{path.name}  ({path.parent})".replace("&", "&&"), partial(self.open, path))
        if menu.isEmpty():
            menu.addAction(tr("None yet")).setEnabled(False)


def _settings_of(table: Table) -> Table:
    """The table, reduced to the user's choices that affect its examples."""
    return without_fixed_categories(structs.replace(table, keep_ignored=False))


def _stem_of(document: Document) -> str:
    """The file name to propose for the document, without a suffix."""
    if document.is_lesson and document.lesson:
        return document.lesson.id
    source = document.project.experiment.data.source
    named = source if isinstance(source, NoExamples) else table_of(source)
    return Path(document.work.name or (named and named.name) or "network").stem
