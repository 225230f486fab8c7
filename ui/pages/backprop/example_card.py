"""Choosing the example: in the plot, from a list, or by typing it."""

from dataclasses import replace

import numpy as np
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

from playground.course.books import Letters
from playground.data.dataset import Dataset
from playground.network.families import family_of
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, link_stop
from playground.topics.backprop.walk import copy_count, original_of
from playground.topics.fit.scores import class_numbers

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.fit_plot import Dots
from ...figures.network.canvas import GraphCanvas
from ...figures.points import describe_targets, places_of
from ...figures.prediction import PredictionPlot
from ...panels.cards import SwitchingCard
from ...panels.own_figures import OwnFolded, prediction_in
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import DropDown
from ...widgets.controls import icon_button
from .example_dialog import ExampleDialog
from .example_image import ExampleImage
from .example_names import example_words, part_name

Index = QModelIndex | QPersistentModelIndex


class ExamplePlot(PredictionPlot):
    name = "example"

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        prediction, trace = prediction_in(frame), frame.walk.trace
        if not frame.project.dataset.image:
            inputs = trace.inputs[None, frame.scene.inputs]
            place = places_of(frame.project.dataset, inputs, trace.raw_targets[None], frame.output)
            look = {"size": self.theme.px(18), "brush": None, "pen": self.pen(self.theme.color("ink"), 2)}
            prediction = replace(prediction, marks={"ring": Dots(place, look, depth=5)})
        self.show_prediction(prediction)
        self.title, self.subtitle = tr("Example"), ""
        if self.message:
            return
        self.hint = tr("Click a point to step through it.")
        if len(frame.project.dataset.input_names) > 2:
            self.caption = self.hint = tr("A slice through the ringed point.")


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

    def __init__(self, theme: Theme, state: State, unrolled: GraphCanvas) -> None:
        self.plot, self.image, self.folded = ExamplePlot(theme), ExampleImage(theme), OwnFolded(theme)
        super().__init__(self.plot, self.image, self.folded)
        self.folded.follow(unrolled)
        self.folded.link_chosen.connect(self._go_to_gradient)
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
        if family_of(frame.project.network.architecture):
            self.switch_to(self.folded)
        else:
            self.folded.show_no_family()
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

    def _go_to_gradient(self, link: Link) -> None:
        phase = Phase.UPDATE if self._state.options.stop.phase == Phase.UPDATE else Phase.GRADIENT
        self._state.look(stride="weight", stop=link_stop(self._state.project.network, phase, link))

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
