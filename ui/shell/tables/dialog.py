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

from playground.data.examples import Examples
from playground.data.model_ends import ModelEnds
from playground.data.tables import dates, files, images, reading, roles, workbooks
from playground.data.tables.encoding import table_examples
from playground.data.tables.for_model import arranged_for
from playground.data.tables.options import Reading, ReadOptions, Setting, TableRefusal
from playground.data.tables.table import Table, without_fixed_categories
from playground.messages import Refusal, mark
from playground.progress import Progress

from ...base.text import explain, listed, plain_tooltip, tr
from ...base.theme import Theme
from ...base.worker import Worker
from ...widgets.choices import Choice
from ...widgets.controls import button, check_box, column, label, labeled, row
from .bars import FormatBar, ImageBar, TargetQuestion
from .findings import findings, summary
from .grid import Grid
from .patterns import table_filter

_CONTROLS: dict[Setting, str] = {
    "sheet": mark("Sheet"),
    "encoding": mark("Encoding"),
    "separator": mark("Separator"),
    "decimal_comma": mark("Decimal mark"),
    "header": mark("First row"),
    "day_first": mark("Dates"),
    "words_as_missing": mark("Treat stray words as missing"),
    "fill_missing": mark("Missing values"),
    "role": mark("Role"),
    "kind": mark("Kind"),
}
_MOST_FINDINGS = 4


@dataclass(frozen=True)
class _Checked:
    """A table, and what training would make of it or why it could not."""

    reading: Reading
    outcome: Examples | Refusal
    has_dates_to_order: bool


def _checked(result: Reading, model: ModelEnds | None) -> _Checked:
    times = (each for each in result.table.columns if each.kind == "time" and each.role != "ignored")
    has_dates_to_order = any(dates.depends_on_order(word) for each in times for word in each.words)
    try:
        if model is not None:
            table, model = arranged_for(model, result.table)
            result = replace(result, table=table)
        return _Checked(result, table_examples(result.table, model), has_dates_to_order)
    except Refusal as refusal:
        return _Checked(result, refusal, has_dates_to_order)


def _targets(table: Table) -> list[int]:
    return [number for number, each in enumerate(table.columns) if each.role == "target"]


def _with_answers(result: Reading, earlier: Table | None) -> Reading:
    """Drop a target that was only guessed, and keep the user's choices if the same columns are reread."""
    table = roles.with_targets(result.table, []) if result.likely_targets else result.table
    if earlier is not None and len(earlier.columns) == len(table.columns):
        table = roles.with_targets(table, _targets(earlier) or _targets(table))
        table = structs.replace(table, fill_missing=earlier.fill_missing, keep_ignored=earlier.keep_ignored)
    return replace(result, table=table)


def _look_into(path: Path, progress: Progress) -> tuple[bool, tuple[str, ...]]:
    """Whether a file that was refused may be text, and the names of its sheets."""
    kind: files.Format = "text"
    sheets: tuple[str, ...] = ()
    with suppress(Refusal):
        if (kind := files.format_of(path)) == "workbook":
            sheets = workbooks.load_sheet(files.read_bytes(path), path.name, None, progress).names
    return kind == "text", sheets


class TableDialog(QDialog):
    """`origin` is a file, pasted text, or a table that has been read already.

    If the table is for an imported `model`, its columns are shown as that model will take them.
    """

    chosen = Signal(object)
    _looked_into = Signal(bool, object)

    def __init__(
        self, theme: Theme, origin: Path | str | Table, parent: QWidget, model: ModelEnds | None = None
    ) -> None:
        super().__init__(parent)
        self._model = model
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._origin, self._options, px = origin, ReadOptions(), theme.px
        self._reading: Reading | None = None
        self._name = tr("Pasted table") if isinstance(origin, str) else origin.name
        self.setWindowTitle(self._name.replace("[*]", "[ *]"))
        self.worker = Worker(self)
        self.worker.finished.connect(self._show)
        self.worker.failed.connect(self._show_failure)

        self.target, self.question = Choice(""), TargetQuestion(theme)
        self.target.setMinimumWidth(px(150))
        for signal in (self.target.chosen, self.question.answered):
            signal.connect(lambda number: self._change(lambda table: roles.with_targets(table, [number])))
        self.missing = Choice("", {True: tr("fill them in"), False: tr("leave the row out")}).fitted()
        self.missing.chosen.connect(partial(self._set, "fill_missing"))
        self.date_order = Choice("", {True: tr("day first"), False: tr("month first")}).fitted()
        self.date_order.chosen.connect(partial(self._set, "day_first"))
        self._date_field = labeled(tr("Dates"), self.date_order)
        self.formats = FormatBar(theme, isinstance(origin, Path))
        self.formats.chosen.connect(self._choose_format)
        self._looked_into.connect(self.formats.take_contents)
        self.grid = Grid(theme)
        self.grid.role_chosen.connect(lambda n, role: self._change(lambda t: roles.with_role(t, [n], role)))
        self.grid.kind_chosen.connect(lambda n, kind: self._change(lambda t: roles.with_kind(t, [n], kind)))
        self.image = ImageBar(theme)
        self.image.declared.connect(self._declare_image)
        self.image.side_entered.connect(lambda *side: self._change(lambda t: images.with_side(t, *side)))
        self.progress = QProgressBar(maximum=100, textVisible=False)
        self.worker.progressed.connect(self._show_progress)
        self.summary, self.problem = label(wrap=True), label(look="problem", wrap=True)
        self.findings = label(look="muted", wrap=True)
        self.words_as_missing = check_box(
            tr("Treat stray words as missing"), partial(self._set, "words_as_missing")
        )
        self.keep_ignored = check_box(
            tr("Save the ignored columns with my project"), partial(self._set, "keep_ignored")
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
            self._date_field,
            None,
            self.formats,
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
        preview = (self.question, self.image, hint, self.grid)
        outcome = (self.progress, self.summary, self.findings, self.problem)
        self.setLayout(column(top, *preview, *outcome, buttons, spacing=px(8), margins=(px(16),) * 4))
        self.resize(min(px(1060), parent.width() - 40), min(px(640), parent.height() - 40))
        self._hide_details()
        if isinstance(origin, Table):
            self.formats.hide()
            self._start(lambda _: Reading(origin))
        else:
            self._read(self._options)

    def _hide_details(self) -> None:
        boxes = (self.words_as_missing, self.keep_ignored)
        for widget in (self.question, self.image, self.findings, self._date_field, *boxes):
            widget.hide()

    def _start(self, job: Callable[[Progress], Reading]) -> None:
        self._set_ready(False)
        self.progress.setValue(0)
        self.progress.show()
        self.problem.hide()
        self.worker.start(lambda progress: _checked(job(progress), self._model))

    def _set_ready(self, ready: bool) -> None:
        self.use.setEnabled(ready)
        for widget in (self.target, self.missing):
            widget.setEnabled(self._reading is not None)
        self.test_file.setEnabled(self._reading is not None and bool(_targets(self._reading.table)))

    def _choose_format(self, name: str, value: Any) -> None:
        # What was corrected for one sheet says nothing about another.
        if name == "sheet":
            self._read(ReadOptions(sheet=value))
        else:
            earlier = self._reading.table if self._reading else None
            self._read(replace(self._options, **{name: value}), earlier)

    def _read(self, options: ReadOptions, earlier: Table | None = None) -> None:
        self._options, self._reading = options, None
        self.grid.show_table(Table(self._name, (), b""))
        self._hide_details()
        self.formats.show_unread(options)
        self.summary.setText(tr("Reading…"))
        self._start(lambda progress: _with_answers(self._read_origin(options, progress), earlier))

    def _read_origin(self, options: ReadOptions, progress: Progress) -> Reading:
        if isinstance(origin := self._origin, str):
            return reading.read_text(origin, self._name, options, progress)
        assert isinstance(origin, Path)
        try:
            return reading.read_table(origin, options, progress)
        except Refusal:
            # If the first sheet holds no table, the user must still be able to choose another.
            if options == ReadOptions():
                self._looked_into.emit(*_look_into(origin, progress))
            raise

    def _change(self, change: Callable[[Table], Table]) -> None:
        if self._reading is not None:
            table = change(without_fixed_categories(self._reading.table))
            changed = self._reading = replace(self._reading, table=table)
            self._start(lambda _: changed)

    def _set(self, setting: str, value: bool) -> None:
        self._change(lambda table: structs.replace(table, **{setting: value}))

    def _declare_image(self, is_image: bool) -> None:
        def declared(table: Table) -> Table:
            if not _targets(table) and self._reading and self._reading.likely_targets:
                table = roles.with_targets(table, self._reading.likely_targets[:1])
                table = images.with_likeliest_label(table)
            return images.as_image(table)

        self._change(declared if is_image else images.without_image)

    def _ask_for_test_file(self) -> None:
        folder = str(self._origin.parent) if isinstance(self._origin, Path) else ""
        name, _ = QFileDialog.getOpenFileName(self, tr("Add a test file"), folder, table_filter())
        if name and (current := self._reading) is not None:
            current = replace(current, table=without_fixed_categories(current.table))
            self._start(partial(reading.with_test_file, current, Path(name), self._options))

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    def _show(self, checked: _Checked) -> None:
        result, outcome = checked.reading, checked.outcome
        self._reading, table = result, result.table
        examples, refusal = (None, outcome) if isinstance(outcome, Refusal) else (outcome, None)
        self.progress.hide()
        self.grid.show_table(table)
        self.image.show_table(table, examples)
        if self._model is not None:  # The model says whether its inputs are an image.
            self.image.hide()
        self.formats.show_reading(result)
        self.missing.show_value(table.fill_missing)
        self._date_field.setVisible(checked.has_dates_to_order)
        self.date_order.show_value(table.day_first)
        self.keep_ignored.setVisible(table.has_ignored_cells)
        self.keep_ignored.setChecked(table.keep_ignored)
        has_strays = isinstance(refusal, TableRefusal) and "words_as_missing" in refusal.settings
        self.words_as_missing.setVisible(has_strays or table.words_as_missing)
        self.words_as_missing.setChecked(table.words_as_missing)
        self.summary.setText("" if examples is None else summary(examples))
        self._show_findings(list(findings(result, examples)))
        self._set_ready(examples is not None)
        self._show_target(result)
        self._show_problem(None if self.question.isVisibleTo(self) else refusal)

    def _show_target(self, result: Reading) -> None:
        columns, targets = result.table.columns, _targets(result.table)
        self.target.offer({n: columns[n].name for n in (*result.likely_targets, *range(len(columns)))})
        self.target.setPlaceholderText(
            tr("{count} columns", count=len(targets)) if targets else tr("Choose…")
        )
        self.target.show_value(targets[0] if len(targets) == 1 else None)
        if not targets and result.likely_targets:
            self.question.ask({number: columns[number].name for number in result.likely_targets})
        elif self.question.isVisibleTo(self):
            self.question.hide()
            self.use.setFocus()

    def _show_findings(self, sentences: list[str]) -> None:
        self.findings.setText(" ".join(sentences[:_MOST_FINDINGS]) + " …" * (len(sentences) > _MOST_FINDINGS))
        self.findings.setToolTip(plain_tooltip("\n".join(sentences)))
        self.findings.setVisible(bool(sentences))

    def _show_problem(self, refusal: Refusal | None) -> None:
        text = explain(refusal) if refusal else ""
        settings = refusal.settings if isinstance(refusal, TableRefusal) else ()
        if offered := [tr(_CONTROLS[each]) for each in settings if self.formats.is_reachable(each)]:
            text = tr("{cause} Controls that may help: {controls}.", cause=text, controls=listed(offered))
        self.problem.setText(text)
        self.problem.setVisible(refusal is not None)

    def _show_failure(self, error: Exception) -> None:
        self.progress.hide()
        if not isinstance(error, Refusal):
            raise error
        if self._reading is None:
            self.summary.clear()
            self.formats.show_unread(self._options)
        # If only a test file was refused, the table itself can still be used.
        self._set_ready(self._reading is not None and bool(self.summary.text()))
        self._show_problem(error)

    def _use(self) -> None:
        if self._reading is not None:
            self.chosen.emit(self._reading.table)
            self.accept()

    def done(self, result: int) -> None:
        self.worker.shut_down()
        super().done(result)
