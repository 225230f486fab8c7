"""Choosing the example: in the plot, from a list, or by typing it."""

import pyqtgraph as pg
from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, QPointF, Qt
from PySide6.QtWidgets import QListView

from playground.data.dataset import PARTS, Dataset

from ...frame import Frame
from ...state import State
from ...text import short, tr
from ...theme import Theme
from ...widgets.choices import DropDown
from ...widgets.controls import icon_button
from ...widgets.figure import Card
from ...widgets.points import describe_targets
from ...widgets.prediction import PredictionPlot
from .example_dialog import ExampleDialog

Index = QModelIndex | QPersistentModelIndex


class ExamplePlot(PredictionPlot):
    name = "example"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._ring = self.add(
            pg.ScatterPlotItem(size=theme.px(18), brush=None, pen=self.pen(theme.color("ink"), 2)), 5
        )

    def present(self, frame: Frame) -> None:
        super().present(frame)
        assert frame.walk is not None
        trace = frame.walk.trace
        self.title, self.subtitle = tr("Example"), ""
        self.hint = tr("Click a point to step through it.")
        if len(frame.project.dataset.input_names) > 2:
            self.caption = self.hint = tr("A slice through the ringed point.")
        self._ring.setData(pos=self.place_of(trace.inputs[None], trace.raw_targets[None]))


class _Examples(QAbstractListModel):
    """Words a row only when it is shown, so a long table costs nothing."""

    def __init__(self, dataset: Dataset, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset = dataset

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.dataset.row_ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        dataset, row = self.dataset, index.row()
        inputs = dataset.examples.inputs[row]
        values = ", ".join(map(short, inputs[:2])) + (", …" if len(inputs) > 2 else "")
        part = next(part for part, rows in dataset.rows.items() if row in rows)
        targets = describe_targets(dataset, dataset.examples.targets[row])
        return f"{row + 1}: {targets} · ({values}) · {tr(PARTS[part])}"


class ExampleCard(Card):
    def __init__(self, theme: Theme, state: State) -> None:
        self.plot = ExamplePlot(theme)
        super().__init__(self.plot)
        self._state = state
        self._listed: Dataset | None = None
        self.list = DropDown(tr("Example"), "slim")
        self.list.setPlaceholderText(tr("typed example"))
        self.list.setView(QListView(uniformItemSizes=True))
        self.list.view().setMinimumWidth(theme.px(330))
        self.list.activated.connect(lambda row: state.look(example=row))
        self.type_button = icon_button(
            theme,
            "pencil-outline",
            tr("Type inputs and targets…"),
            lambda: ExampleDialog(theme, state, self).open(),
            size=24,
        )
        self.subtitle.hide()
        self.header.insertWidget(1, self.list, 1)
        self.header.insertWidget(2, self.type_button)
        self.plot.clicked.connect(self._pick)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        assert frame.walk is not None
        if frame.project.dataset is not self._listed:
            self._listed = frame.project.dataset
            self.list.setModel(_Examples(self._listed, self.list))
        if self._state.is_current and not self.list.view().isVisible():
            self.list.setCurrentIndex(-1 if frame.walk.row is None else frame.walk.row)

    def _pick(self, place: QPointF) -> None:
        if (row := self.plot.row_at(place, within=40)) is not None:
            self._state.look(example=row)
