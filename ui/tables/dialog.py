"""The preview of a table: what was understood, and the controls to correct it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QProgressBar, QWidget

from playground.data import reading, table_files, table_images
from playground.data.encoding import table_examples
from playground.data.examples import Examples
from playground.data.reading import Reading, ReadOptions
from playground.data.table import Table
from playground.messages import Refusal, mark
from playground.progress import Progress

from ..text import explain, tr
from ..theme import Theme
from ..widgets.choices import Choice, translated
from ..widgets.controls import button, check_box, column, label, labeled, row
from ..worker import Worker
from .changes import target_names, with_column_changed, without_stray_words
from .grid import Grid
from .image_bar import ImageBar
from .summary import summary

TABLE_PATTERNS = "*.csv *.tsv *.txt *.data *.dat *.xlsx"


def table_filter() -> str:
    return f"{tr('Tables')} ({TABLE_PATTERNS});;{tr('All files')} (*)"


@dataclass(frozen=True)
class _Checked:
    """A table, and what training would make of it or why it could not."""

    reading: Reading
    outcome: Examples | Refusal


def _checked(result: Reading) -> _Checked:
    try:
        return _Checked(result, table_examples(result.table))
    except Refusal as refusal:
        return _Checked(result, refusal)


def _without_cells(table: Table) -> dict[int, str]:
    """Why the ignored columns of a reopened project are empty."""
    columns = enumerate(table.columns)
    return {
        number: mark("no cells kept") for number, each in columns if each.role == "ignored" and each.is_empty
    }


def _sheet_names(path: Path, progress: Progress) -> tuple[str, ...]:
    with suppress(Refusal):
        if table_files.is_workbook(data := table_files.read_bytes(path)):
            return table_files.load_sheet(data, path.name, None, progress)[1]
    return ()


class TableDialog(QDialog):
    """`origin` is a file, pasted text, or a table that has been read already."""

    chosen = Signal(object)
    _sheets_found = Signal(object)

    def __init__(self, theme: Theme, origin: Path | str | Table, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._origin, self._options, px = origin, ReadOptions(), theme.px
        self._reading: Reading | None = None
        # The targets that the reader guessed, as long as the user has not chosen others.
        self._guessed: list[str] | None = None
        self._name = tr("Pasted table") if isinstance(origin, str) else origin.name
        self.setWindowTitle(self._name.replace("[*]", "[ *]"))
        self.worker = Worker(self)
        self.worker.finished.connect(self._show)
        self.worker.failed.connect(self._show_failure)

        self.target = Choice("")
        self.target.setMinimumWidth(px(190))
        self.target.chosen.connect(
            lambda number: self._change(lambda table: reading.with_targets(table, [number]))
        )
        self.missing = Choice("", {False: tr("leave the row out"), True: tr("fill in the mean")}).fitted()
        self.missing.chosen.connect(
            lambda fill: self._change(lambda table: structs.replace(table, fill_missing=fill))
        )
        self.formats = {
            "sheet": (tr("Sheet"), Choice("").fitted()),
            "separator": (tr("Separator"), Choice("", translated(reading.SEPARATORS)).fitted()),
            "decimal_comma": (
                tr("Decimal mark"),
                Choice("", {False: tr("point"), True: tr("comma")}).fitted(),
            ),
            "header": (tr("First row"), Choice("", {True: tr("names"), False: tr("data")}).fitted()),
        }
        self._format_fields = {name: labeled(text, choice) for name, (text, choice) in self.formats.items()}
        for name, (_, choice) in self.formats.items():
            choice.chosen.connect(partial(self._choose_format, name))
        self._sheets_found.connect(self._offer_sheets)
        self.grid = Grid(theme)
        self.grid.changed.connect(
            lambda *change: self._change(lambda table: with_column_changed(table, *change))
        )
        self.image = ImageBar(theme)
        self.image.declared.connect(self._declare_image)
        self.image.side_entered.connect(
            lambda *side: self._change(lambda table: table_images.with_side(table, *side))
        )
        self.progress = QProgressBar(maximum=100, textVisible=False)
        self.worker.progressed.connect(self._show_progress)
        self.summary, self.problem = label(wrap=True), label(look="problem", wrap=True)
        self.words_as_missing = button(
            tr("Treat such words as missing"), lambda: self._change(without_stray_words)
        )
        self.keep_ignored = check_box(
            tr("Save the ignored columns with my project"),
            lambda keep: self._change(lambda table: structs.replace(table, keep_ignored=keep)),
        )
        self.keep_ignored.setToolTip(
            tr("Otherwise a saved file holds only their names, as lessons and exercises always do.")
        )
        self.test_file = button(tr("Add a test file…"), self._ask_for_test_file)
        self.use = button(tr("Use this table"), self._use, "primary")
        self.use.setDefault(True)

        top = row(
            labeled(tr("Predict"), self.target),
            labeled(tr("Missing values"), self.missing),
            None,
            *self._format_fields.values(),
            spacing=px(10),
        )
        hint = label(
            tr("Click a column’s role or kind to change it. Several columns can be targets."), "muted"
        )
        buttons = row(
            self.test_file,
            self.words_as_missing,
            self.keep_ignored,
            None,
            button(tr("Cancel"), self.reject),
            self.use,
        )
        self.setLayout(
            column(
                top,
                self.image,
                hint,
                self.grid,
                self.progress,
                self.summary,
                self.problem,
                buttons,
                spacing=px(8),
                margins=(px(16),) * 4,
            )
        )
        self.resize(min(px(1000), parent.width() - 40), min(px(600), parent.height() - 40))
        self.words_as_missing.hide()
        self.keep_ignored.hide()
        self.image.hide()
        self._show_formats(None)
        if isinstance(origin, Table):
            self._start(lambda _: Reading(origin, ReadOptions(), reasons=_without_cells(origin)))
        else:
            self._read(self._options)

    def _start(self, job: Callable[[Progress], Reading]) -> None:
        self._set_ready(False)
        self.progress.setValue(0)
        self.progress.show()
        self.problem.hide()
        self.worker.start(lambda progress: _checked(job(progress)))

    def _set_ready(self, ready: bool) -> None:
        self.use.setEnabled(ready)
        for widget in (self.target, self.missing, self.test_file):
            widget.setEnabled(self._reading is not None)

    def _choose_format(self, name: str, value: Any) -> None:
        # What was corrected for one sheet says nothing about another.
        self._read(replace(ReadOptions() if name == "sheet" else self._options, **{name: value}))

    def _read(self, options: ReadOptions) -> None:
        origin, name = self._origin, self._name
        self._options, self._reading, self._guessed = options, None, None
        self.grid.show_table(Table(name, (), b""), {})
        self.words_as_missing.hide()
        self.keep_ignored.hide()
        self.image.hide()
        self.summary.setText(tr("Reading…"))
        if isinstance(origin, Path):
            self._start(partial(self._read_file, origin, options))
        elif isinstance(origin, str):
            self._start(lambda progress: reading.read_text(origin, name, options, progress))

    def _read_file(self, path: Path, options: ReadOptions, progress: Progress) -> Reading:
        try:
            return reading.read_table(path, options, progress)
        except Refusal:
            # A first sheet that is no table must not bar the way to the others.
            if options == ReadOptions():
                self._sheets_found.emit(_sheet_names(path, progress))
            raise

    def _offer_sheets(self, names: tuple[str, ...]) -> None:
        self.formats["sheet"][1].offer({name: name for name in names})
        self._show_formats(None)

    def _change(self, change: Callable[[Table], Table]) -> None:
        if self._reading is not None:
            changed = self._reading = replace(self._reading, table=change(self._reading.table))
            self._start(lambda _: changed)

    def _declare_image(self, is_image: bool) -> None:
        def declared(table: Table) -> Table:
            is_guess = not isinstance(self._origin, Table) and target_names(table) == self._guessed
            return table_images.as_image(table_images.with_likeliest_label(table) if is_guess else table)

        self._change(declared if is_image else table_images.without_image)

    def _ask_for_test_file(self) -> None:
        folder = str(self._origin.parent) if isinstance(self._origin, Path) else ""
        name, _ = QFileDialog.getOpenFileName(self, tr("Add a test file"), folder, table_filter())
        if name and (current := self._reading) is not None:

            def add(progress: Progress) -> Reading:
                test = reading.read_matching(current.table, Path(name), need_targets=True, progress=progress)
                return replace(current, table=reading.with_test_rows(current.table, test))

            self._start(add)

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    def _show_formats(self, result: Reading | None) -> None:
        self.formats["sheet"][1].offer(
            {name: name for name in result.sheets} if result else self.formats["sheet"][1].choices
        )
        is_workbook = bool(self.formats["sheet"][1].choices)
        for name, (_, choice) in self.formats.items():
            applies = {"sheet": is_workbook, "separator": not is_workbook}.get(name, True)
            self._format_fields[name].setVisible(applies and not isinstance(self._origin, Table))
            choice.show_value(getattr(result.options if result else self._options, name))

    def _show(self, checked: _Checked) -> None:
        result, outcome = checked.reading, checked.outcome
        self._reading, table = result, result.table
        self.progress.hide()
        self._guessed = self._guessed or target_names(table)
        self.grid.show_table(table, result.reasons)
        self.image.show_table(table, None if isinstance(outcome, Refusal) else outcome)
        self._show_formats(result)
        targets = [number for number, each in enumerate(table.columns) if each.role == "target"]
        self.target.offer({number: each.name for number, each in enumerate(table.columns)})
        self.target.setPlaceholderText(tr("{count} columns", count=len(targets)))
        self.target.show_value(targets[0] if len(targets) == 1 else None)
        self.missing.show_value(table.fill_missing)
        self.keep_ignored.setVisible(table.has_ignored_cells)
        self.keep_ignored.setChecked(table.keep_ignored)
        self.words_as_missing.setVisible(
            any(c.words and c.kind == "number" and c.role != "ignored" for c in table.columns)
        )
        self.summary.setText("" if isinstance(outcome, Refusal) else summary(result, outcome))
        self._show_problem(outcome if isinstance(outcome, Refusal) else None)
        self._set_ready(not isinstance(outcome, Refusal))

    def _show_problem(self, refusal: Refusal | None) -> None:
        self.problem.setText(explain(refusal) if refusal else "")
        self.problem.setVisible(refusal is not None)

    def _show_failure(self, error: Exception) -> None:
        self.progress.hide()
        if not isinstance(error, Refusal):
            raise error
        if self._reading is None:
            self.summary.clear()
        # A test file that does not fit leaves the table itself as good as it was.
        self._set_ready(self._reading is not None and bool(self.summary.text()))
        self._show_problem(error)

    def _use(self) -> None:
        if self._reading is not None:
            self.chosen.emit(self._reading.table)
            self.accept()

    def done(self, result: int) -> None:
        self.worker.shut_down()
        super().done(result)
