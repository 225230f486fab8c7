"""Choosing the example: in the plot, from a list, or by typing it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPointF,
    Qt,
)
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListView

from playground.data.dataset import Dataset
from playground.project import Project
from playground.topics.backprop.walk import copy_count, original_of
from playground.topics.fit.scores import class_numbers

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.figure import SwitchingCard
from ...figures.points import describe_targets
from ...figures.prediction import PredictionPlot
from ...runtime.frame import Frame
from ...runtime.options import Letters
from ...runtime.state import State
from ...widgets.choices import DropDown
from ...widgets.controls import icon_button
from .example_dialog import ExampleDialog
from .example_image import ExampleImage
from .example_names import example_words, part_name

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
        if self.message:
            return
        self.hint = tr("Click a point to step through it.")
        if len(frame.project.dataset.input_names) > 2:
            self.caption = self.hint = tr("A slice through the ringed point.")
        self._ring.setData(pos=self.place_of(trace.inputs[None], trace.raw_targets[None]))


class _Examples(QAbstractListModel):
    """Words a row only when it is shown, so a long table costs nothing."""

    def __init__(self, project: Project, letters: Letters, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._letters, self.dataset = project, letters, project.dataset

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.dataset.row_ids) + copy_count(self.dataset)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        dataset, (row, copy) = self.dataset, original_of(self.dataset, index.row())
        targets = describe_targets(self._project, dataset.examples.targets[row], self._letters)
        if copy:
            return f"{example_words(dataset, index.row())}: {targets}"
        part = part_name(dataset, row)
        if dataset.examples.image:
            return f"{row + 1}: {targets} · {part}"
        inputs = dataset.examples.inputs[row]
        values = ", ".join(map(short, inputs[:2])) + (", …" if len(inputs) > 2 else "")
        return f"{row + 1}: {targets} · ({values}) · {part}"


class ExampleCard(SwitchingCard):
    least_height_with_caption = 215

    def __init__(self, theme: Theme, state: State) -> None:
        self.plot, self.image = ExamplePlot(theme), ExampleImage(theme)
        super().__init__(self.plot, self.image)
        self._state = state
        self._listed: tuple[Dataset, Letters] | None = None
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
        self.image.class_chosen.connect(self._pick_class)

    def present(self, frame: Frame) -> None:
        self.switch_to(self.image if frame.project.dataset.image else self.plot)
        super().present(frame)
        assert frame.walk is not None
        if (listed := (frame.project.dataset, frame.options.letters)) != self._listed:
            self._listed = listed
            self.list.setModel(_Examples(frame.project, frame.options.letters, self.list))
        if self._state.is_current:
            self.list.show_index(-1 if frame.walk.row is None else frame.walk.row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.plot.legend.set_brief(self.caption.isHidden())

    def _pick_class(self, number: int) -> None:
        """The next example of it, so that repeated clicks go through them all."""
        dataset = self._state.project.dataset
        rows = np.flatnonzero(class_numbers(dataset, dataset.examples.targets)[:, 0] == number)
        if len(rows):
            following = np.searchsorted(rows, self.list.currentIndex(), "right") % len(rows)
            self._state.look(example=int(rows[following]))

    def _pick(self, place: QPointF) -> None:
        if (row := self.plot.row_at(place, within=40)) is not None:
            self._state.look(example=row)
