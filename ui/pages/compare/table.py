"""The table of runs: how they differ, how they did, and the commands for them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableWidget, QTableWidgetItem

from playground.data.dataset import PARTS
from playground.project import Project
from playground.topics.compare import keeping
from playground.topics.compare.settings import SETTINGS, differing
from playground.topics.compare.summary import standing_of, typical_seed

from ...base.keys import DELETE_KEYS
from ...base.text import plain_tooltip, short, tr
from ...base.theme import Theme
from ...runtime.frame import Frame
from ...runtime.run_names import NOTHING, proposed_name
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import Line, button, column, label, row
from . import wording
from .analyses import Row, measure_of, parts_of, rows_in, unasked_in
from .bands import draw_sample

_Flag = Qt.ItemFlag
_SAMPLE = QSize(30, 12)
_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_F2, *DELETE_KEYS)


def _remark(entry: Row, project: Project) -> str:
    kinds = {"coming": tr("training…"), "example": tr("not kept"), "present": tr("not kept")}
    is_open = entry.kind != "present" and keeping.holder_of(project, [entry.run])
    words = (
        wording.warning_words(entry.run),
        tr(wording.DIFFERENCES[entry.difference]) if entry.difference else "",
        kinds.get(entry.kind, ""),
        tr("the present run") if is_open else "",
    )
    return " · ".join(filter(None, words))


def cells_of(frame: Frame, rows: Sequence[Row]) -> dict[str, list[str]]:
    """Each column by its heading. A run that does not compare gets no scores."""
    runs, measure, part = [each.run for each in rows], measure_of(frame), parts_of(frame)[0]
    projects = [run.project for run in runs]
    columns = {tr("Name"): [run.name for run in runs]}
    if any(remarks := [_remark(each, frame.project) for each in rows]):
        columns[tr("Remark")] = remarks
    columns |= {tr(SETTINGS[key].label): wording.setting_cells(key, projects) for key in differing(projects)}
    counts = {
        tr("Seeds"): [str(len(run.seeds)) for run in runs],
        tr("Epochs"): [
            short(run.epochs or max(seed.curves.epochs[-1] for seed in run.seeds)) for run in runs
        ],
    }
    columns |= {heading: cells for heading, cells in counts.items() if len(set(cells)) > 1}
    standings = [None if each.difference else standing_of(each.run, measure, part) for each in rows]
    name = wording.measure_names(frame.project)[measure]
    columns[tr("Best epoch")] = [
        short(round(each.best_epoch.median)) if each else NOTHING for each in standings
    ]
    best = tr("Best {part} {measure}", part=tr(PARTS[part]), measure=name)
    columns[best] = [wording.spread_words(each.best) if each else NOTHING for each in standings]
    columns[tr("At the last epoch")] = [
        wording.spread_words(each.last) if each else NOTHING for each in standings
    ]
    return columns


class RunsTable(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._theme, self._state, px = theme, state, theme.px
        self.rows: list[Row] = []
        self.columns: dict[str, list[str]] = {}
        self._icons: dict[int, QIcon] = {}
        self.grid = grid = QTableWidget()
        grid.setShowGrid(False)
        grid.setWordWrap(False)
        grid.setTabKeyNavigation(False)
        grid.setAccessibleName(tr("Runs"))
        grid.setStyleSheet(
            "QTableView { border-color: transparent; } "
            f"QHeaderView::section {{ background: {theme.hex('card')}; padding-left: 3px; }}"
        )
        grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        grid.setIconSize(_SAMPLE * theme.scale)
        grid.setMinimumHeight(px(76))
        grid.verticalHeader().hide()
        grid.verticalHeader().setMinimumSectionSize(px(20))
        grid.verticalHeader().setDefaultSectionSize(px(24))
        header = grid.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setStretchLastSection(True)
        header.setSectionsClickable(False)
        grid.itemChanged.connect(self._take_edit)
        grid.itemSelectionChanged.connect(self._offer_commands)
        grid.cellDoubleClicked.connect(self._take_double_click)
        grid.installEventFilter(self)

        self.note, self.seed = Line(), Choice(tr("Seed to open"), look="slim").fitted()
        self.open = button(tr("Open"), self._open, "slim")
        self.open.setToolTip(tr("Make it the present run, which every view shows. The present one is kept."))
        self.rename = button(tr("Rename"), self._rename, "slim")
        self.delete = button(tr("Delete"), self._delete, "slim")
        heading = row(label(tr("Runs"), "title"), self.note, self.seed, self.open, self.rename, self.delete)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, grid, spacing=px(2), margins=(px(14), px(8), px(10), px(6))))

    @property
    def selected(self) -> list[Row]:
        places = sorted(index.row() for index in self.grid.selectionModel().selectedRows())
        return [self.rows[place] for place in places if place < len(self.rows)]

    def _icon(self, number: int) -> QIcon:
        if number not in self._icons:
            size, ratio = _SAMPLE * self._theme.scale, max(self.devicePixelRatioF(), 2.0)
            picture = QPixmap(size * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                place = QRectF(0, 0, size.width() - 2, size.height())
                draw_sample(painter, wording.look_of(self._theme, number), place, self._theme.scale)
            self._icons[number] = QIcon(picture)
        return self._icons[number]

    def present(self, frame: Frame) -> None:
        rows, chosen = rows_in(frame), {each.run.number for each in self.selected}
        columns = cells_of(frame, rows)
        looks = [
            [(each.run.number, each.kind, each.run.is_hidden) for each in side] for side in (rows, self.rows)
        ]
        is_editing = self.grid.state() == QAbstractItemView.State.EditingState
        if self._state.is_current and not is_editing:
            self.rows = rows
            if columns != self.columns or looks[0] != looks[1]:
                self._fill(columns, chosen)
        self._offer_commands()

    def _fill(self, columns: dict[str, list[str]], chosen: set[int]) -> None:
        grid, is_new_shape = self.grid, list(columns) != list(self.columns)
        self.columns = columns
        with QSignalBlocker(grid):
            grid.setRowCount(len(self.rows))
            grid.setColumnCount(len(columns))
            grid.setHorizontalHeaderLabels(list(columns))
            for place, entry in enumerate(self.rows):
                for across, cells in enumerate(columns.values()):
                    if (item := grid.item(place, across)) is None:
                        grid.setItem(place, across, item := QTableWidgetItem())
                    self._dress(item, entry, cells[place], is_name=not across)
                    item.setSelected(entry.run.number in chosen)
        for across in range(len(columns)):
            # Columns do not shrink while numbers come in, so that the table stands still.
            needed = max(
                grid.sizeHintForColumn(across) + self._theme.px(10),
                grid.horizontalHeader().sectionSizeHint(across),
            )
            if is_new_shape or needed > grid.columnWidth(across):
                grid.setColumnWidth(across, min(needed, self._theme.px(280)))

    def _dress(self, item: QTableWidgetItem, entry: Row, text: str, is_name: bool) -> None:
        flags, is_own = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable, is_name and entry.kind == "kept"
        item.setText(text)
        item.setFlags(flags | _Flag.ItemIsEditable | _Flag.ItemIsUserCheckable if is_own else flags)
        item.setForeground(self._theme.color("ink" if entry.is_drawn else "muted"))
        if is_name:
            tick = Qt.CheckState.Unchecked if entry.run.is_hidden else Qt.CheckState.Checked
            item.setData(Qt.ItemDataRole.CheckStateRole, tick if is_own else None)
            item.setIcon(self._icon(entry.run.number))
            item.setToolTip(plain_tooltip(text))

    def _offer_commands(self) -> None:
        selected = self.selected
        one = selected[0] if len(selected) == 1 else None
        seeds = one.run.seeds if one else ()
        offered = {
            place: tr("seed {value}", value=seed.seed) + (", " + tr("diverged")) * seed.has_diverged
            for place, seed in enumerate(seeds)
        }
        if offered != self.seed.choices:
            self.seed.offer(offered)
            self.seed.show_value(seeds.index(typical_seed(one.run)) if one else None)
        self.seed.setVisible(len(seeds) > 1)
        self.open.setEnabled(one is not None and one.kind in ("kept", "example"))
        self.rename.setEnabled(one is not None and one.kind == "kept")
        self.delete.setEnabled(any(each.kind == "kept" for each in selected))
        self.note.show_text(
            tr(
                "only the settings that differ"
                if selected
                else "only the settings that differ · select one to open it"
            )
        )

    def _open(self) -> None:
        if not self.open.isEnabled():
            return
        entry, frame = self.selected[0], self._state.frame
        seed = entry.run.seeds[max(self.seed.currentIndex(), 0)]
        # The examples would give way to the opened run, so they are kept.
        finished = {run.seeds for run in unasked_in(frame).finished}
        examples = [
            each.run
            for each in self.rows
            if each.kind == entry.kind == "example" and each.run.seeds in finished
        ]

        def change(project: Project) -> Project:
            project = keeping.with_added(project, examples)
            return keeping.opened(project, seed, proposed_name(project, project.kept_runs))

        def confirm() -> None:
            if keeping.is_open(seed, self._state.project):
                words = tr("Every view now shows “{name}”, seed {seed}.", name=entry.run.name, seed=seed.seed)
                self._state.informed.emit(words)

        self._state.open_run(change, is_other_data=entry.difference == "data")
        self._state.when_current(confirm)

    def _rename(self) -> None:
        if self.rename.isEnabled() and (item := self.grid.item(self.rows.index(self.selected[0]), 0)):
            self.grid.setFocus()
            self.grid.editItem(item)

    def _delete(self) -> None:
        numbers = {each.run.number for each in self.selected if each.kind == "kept"}
        self.grid.setFocus()
        self._state.change_runs(lambda project: keeping.without(project, numbers))

    def _change(self, numbers: set[int], **changes: Any) -> None:
        self.columns = {}  # If the change is refused, the next frame shows the old cells again.
        self._state.change_runs(partial(keeping.with_changed, numbers=numbers, **changes))

    def _take_edit(self, item: QTableWidgetItem) -> None:
        name, is_hidden = " ".join(item.text().split()), item.checkState() == Qt.CheckState.Unchecked
        self._change({self.rows[item.row()].run.number}, name=name, is_hidden=is_hidden)

    def _take_double_click(self, place: int, across: int) -> None:
        self._open() if across else self._rename()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (
            isinstance(event, QKeyEvent) and event.key() in _KEYS and self.grid.hasFocus() and self.selected
        ):
            return False
        event.accept()  # So that Space is not taken for Play.
        if event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Space:
                kept = [each.run for each in self.selected if each.kind == "kept"]
                self._change({run.number for run in kept}, is_hidden=not any(run.is_hidden for run in kept))
            elif event.key() in DELETE_KEYS:
                self._delete()
            elif event.key() == Qt.Key.Key_F2:
                self._rename()
            else:
                self._open()
        return True
