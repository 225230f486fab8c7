"""Teach ▸ Set homework: a roster and a kind of exercise become a folder of sheets."""

import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QLineEdit, QListWidget, QWidget

from playground.course.books import BOOKS, Letters
from playground.course.homework.plan import FORMS, HIDDEN_ACTIVATIONS, LONGEST_TITLE, LOSSES, Plan
from playground.course.homework.sheets import labels_of
from playground.course.worked_example import read_sizes
from playground.data.tables.named_columns import ColumnsMissing
from playground.data.tables.options import ReadOptions
from playground.files.homework.folder import new_secret, require_room
from playground.files.homework.roster import Roster, read_roster
from playground.files.text import writable
from playground.messages import Refusal
from playground.network.activations import ACTIVATIONS
from playground.progress import Progress

from ...base.book_choice import LETTERS_OF
from ...base.language import LANGUAGES, spoken
from ...base.text import explain, tr
from ...base.theme import Theme
from ...base.worker import Worker
from ...widgets.choices import Choice, translated
from ...widgets.controls import Line, button, column, label, labeled, panel, row
from ..files.places import Places
from ..tables.bars import ENCODINGS
from ..tasks import Tasks
from .form import shown_name
from .paper import load_fonts, make_homework
from .wording import roster_findings, written_words


def _value(choice: Choice) -> Any:
    return list(choice.choices)[choice.currentIndex()]


def _field(name: str, text: str = "", hint: str = "") -> QLineEdit:
    field = QLineEdit(text, placeholderText=hint)
    field.setAccessibleName(name)
    return field


class SetHomeworkDialog(QDialog):
    # The folder, and what to tell the lecturer.
    written = Signal(object, str)

    def __init__(self, theme: Theme, places: Places, letters: Letters, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Set homework"))
        self.setAcceptDrops(True)
        self._places, px = places, theme.px
        self._path: Path | None = None
        self._roster: Roster | None = None
        self.tasks, self.problem = Tasks(self), label(look="problem", wrap=True)
        self.tasks.refused.connect(self.problem.setText)
        sides = row(self._class_side(theme), self._exercise_side(letters), spacing=px(22))
        self.folder = _field(tr("Folder"), hint=tr("A new folder for the sheets, the solutions and the key"))
        place = row(label(tr("Folder")), self.folder, button(tr("Choose…"), self._ask_for_folder))
        note = tr(
            "Each student gets other numbers, as a PDF and as a file to answer in the app. The app can work "
            "any example that is typed in, so this is homework and no exam."
        )
        self.make = button(tr("Make the sheets"), self._make, "primary")
        self.make.setDefault(True)
        foot = row(self.problem, button(tr("Cancel"), self.reject), self.make)
        foot.setStretch(0, 1)
        layout = column(
            sides, place, label(note, "muted", wrap=True), foot, spacing=px(12), margins=(px(16),) * 4
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.resize(px(880), px(500))
        self._open_roster.setFocus()

    def _class_side(self, theme: Theme) -> QWidget:
        self._file, self.findings = Line(), label(look="muted", wrap=True)
        self.findings.setText(
            tr("Choose or drop a table with a column “student”, such as a CSV or xlsx file.")
        )
        self.name_column = Choice(tr("Column of names"))
        self.encoding = Choice(tr("Encoding"), {None: tr("as the file shows"), **ENCODINGS})
        self.name_column.chosen.connect(self._read)
        self.encoding.chosen.connect(lambda: self._read(self._roster and self._roster.column))
        for choice in (self.name_column, self.encoding):
            choice.setEnabled(False)
        self.names = QListWidget()
        self.names.setAccessibleName(tr("Students"))
        self.names.setStyleSheet(f"QListWidget::item {{ padding: {theme.px(2)}px; }}")
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._open_roster = button(tr("Open a roster…"), self._ask_for_roster)
        top = row(self._open_roster, self._file)
        top.setStretch(1, 1)
        choices = row(*(labeled(each.accessibleName(), each) for each in (self.name_column, self.encoding)))
        side = panel(column(label(tr("The class"), "title"), top, choices, self.names, self.findings))
        side.setFixedWidth(theme.px(360))
        return side

    def _exercise_side(self, letters: Letters) -> QWidget:
        self.title = _field(tr("Title"), hint=tr("Backpropagation homework"))
        self.title.setMaxLength(LONGEST_TITLE)
        self.sizes = _field(tr("Layer sizes"), "-".join(map(str, Plan().sizes)))
        self.activation = Choice(
            tr("Activation"), {each: tr(ACTIVATIONS[each].label) for each in HIDDEN_ACTIVATIONS}
        )
        self.loss = Choice(tr("Outputs and error"), {name: tr(words) for name, (words, _) in LOSSES.items()})
        self.form = Choice(tr("Questions"), translated(FORMS))
        self.letters = Choice(tr("Letters"), {LETTERS_OF[book]: tr(words) for book, words in BOOKS.items()})
        self.letters.show_value(letters)
        self.language = Choice(tr("Language of the PDFs"), LANGUAGES)
        self.language.show_value(spoken())
        self.secret = _field(tr("Secret"), hint=tr("Only to make the same sheets again"))
        self.secret.setToolTip(
            tr("The same secret, roster and kind of exercise give the same numbers again.")
        )
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        fields = (
            self.title,
            self.sizes,
            self.activation,
            self.loss,
            self.form,
            self.letters,
            self.language,
            self.secret,
        )
        for field in fields:
            form.addRow(label(field.accessibleName()), field)
        return panel(column(label(tr("The exercise"), "title"), form, None))

    def _ask_for_roster(self) -> None:
        if path := self._places.ask_which(tr("Open a roster"), projects=False, parent=self):
            self._open(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._open(Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())))
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the file manager delete the file.
        event.accept()

    def _open(self, path: Path) -> None:
        self._path = path
        self._file.show_text(path.name)
        self.encoding.show_value(None)
        self.encoding.setEnabled(True)
        self.name_column.offer({})
        if not self.folder.isModified():
            names = (f"homework-{number}" for number in range(1, 10_000))
            free = next((name for name in names if not (path.parent / name).exists()), "homework")
            self.folder.setText(str(path.absolute().parent / free))
        self._read(None)

    def _read(self, heading: str | None) -> None:
        path, options = self._path, ReadOptions(encoding=_value(self.encoding))
        assert path is not None

        def read(progress: Progress) -> Roster | ColumnsMissing:
            try:
                return read_roster(path, heading, options, progress)
            except ColumnsMissing as refusal:
                return refusal

        self._roster = None
        for each in (self.names, self.problem, self.findings):
            each.clear()
        self.tasks.run(tr("Opening {name}…", name=path.name), read, self._show_roster)

    def _show_roster(self, roster: Roster | ColumnsMissing) -> None:
        self.name_column.offer({heading: heading for heading in roster.headings})
        self.name_column.setEnabled(bool(roster.headings))
        if isinstance(roster, ColumnsMissing):
            self.name_column.show_value(None)
            self.problem.setText(f"{explain(roster)} {tr('Or choose the column of names.')}")
            return
        self._roster = roster
        self.name_column.show_value(roster.column)
        self.names.addItems([shown_name(each) for each in labels_of(roster.names)])
        count = tr("Students: {size:,}.", size=len(roster.names))
        self.findings.setText(" ".join([count, *roster_findings(roster)]))

    def _ask_for_folder(self) -> None:
        start = str(Path(self.folder.text()).parent)
        if name := QFileDialog.getExistingDirectory(self, tr("Folder for the homework"), start):
            self.folder.setText(name)
            self.folder.setModified(True)

    def _plan(self) -> Plan:
        choices = map(_value, (self.activation, self.loss, self.form, self.letters, self.language))
        activation, loss, form, letters, language = choices
        title = writable(self.title.text().strip())
        return Plan(read_sizes(self.sizes.text()), activation, loss, form, letters, language, title)

    def _folder(self) -> Path:
        """A bare name is taken to lie beside the roster."""
        assert self._path is not None
        if not (text := self.folder.text().strip()) or "\0" in text:
            raise Refusal("Choose a folder for the homework.")
        return self._path.absolute().parent / os.path.expanduser(text)  # noqa: PTH111  `Path` raises for an unknown user.

    def _make(self) -> None:
        try:
            if self._roster is None:
                raise Refusal("Open a roster first.")
            plan, folder, names = self._plan(), self._folder(), self._roster.names
            plan.check()
            require_room(folder)
            load_fonts(plan)
        except Refusal as refusal:
            self.problem.setText(explain(refusal))
            return
        secret = writable(self.secret.text().strip()) or new_secret()

        def done(_: None) -> None:
            self.accept()
            self.written.emit(folder, written_words(folder, len(names)))

        self.problem.clear()
        if self.tasks.is_idle:
            self.tasks.run(
                tr("Making the sheets…"),
                lambda progress: make_homework(folder, plan, names, secret, progress),
                done,
            )

    def done(self, result: int) -> None:
        self.tasks.drop_waiting()
        for worker in self.findChildren(Worker):
            worker.shut_down()
        super().done(result)
