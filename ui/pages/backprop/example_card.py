"""The example that the walk follows: showing it, and choosing it in the plot or from a list."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    QSizeF,
    Qt,
)
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView

from playground.course.books import Letters
from playground.data.dataset import PARTS, Dataset
from playground.network.families import family_of
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, link_stop
from playground.topics.backprop.walk import copy_count, original_of
from playground.topics.fit.scores import class_numbers

from ...base.text import percent, short, tr
from ...base.theme import Theme
from ...figures.fit_plot import Dots
from ...figures.image_prediction import ImagePrediction
from ...figures.network.canvas import GraphCanvas
from ...figures.points import describe_targets, places_of
from ...figures.prediction import PredictionPlot
from ...panels.cards import SwitchingCard
from ...panels.image_tools import choose_target, show_pixels
from ...panels.own_figures import OwnFolded, prediction_in
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import DropDown
from ...widgets.controls import icon_button
from .example_dialog import ExampleDialog

_IMAGE_SHARE = 0.33
_ROOMY_ROW, _LINE = 15, 18
Index = QModelIndex | QPersistentModelIndex


def example_words(dataset: Dataset, row: int | None) -> str:
    if row is None:
        return tr("typed example")
    original, copy = original_of(dataset, row)
    if copy:
        return tr("copy {copy} of example {number}", copy=copy, number=original + 1)
    return tr("example {number} of {count:,}", number=row + 1, count=len(dataset.row_ids))


def _part_name(dataset: Dataset, row: int) -> str:
    return tr(PARTS[next(part for part, rows in dataset.rows.items() if row in rows)])


class ExampleImage(ImagePrediction):
    """An image beside the network's outputs. It leaves the arrow keys to the walk.

    It can be drawn on only if there are no examples to choose from.
    """

    name = "example"
    follows_weights = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        row, dataset = frame.walk.row, frame.project.dataset
        original, copy = (0, 0) if row is None else original_of(dataset, row)
        # A copy has the targets of its original.
        example = original if copy else frame.options.example
        self.show_prediction(replace(prediction_in(frame), example=example))
        self.pixels = frame.walk.trace.inputs
        if row is not None:
            self._origin = tr("copy {copy}", copy=copy) if copy else _part_name(dataset, row)
        self.title, self.subtitle = tr("Example"), ""
        self.hint = tr("Click a class for an example of it.") if self._has_classes else ""
        if not dataset.has_examples:
            self.hint = tr("Draw, and click a class as the target.") if self._has_classes else ""

    @property
    def pad(self) -> QRectF:
        """The image is smaller than usual, since the graph shows it too and the bars need the room."""
        pad = super().pad
        center, share = pad.center().y(), min(_IMAGE_SHARE * self.width() / pad.width(), 1.0)
        return QRectF(QPointF(pad.left(), round(center - share * pad.height() / 2)), pad.size() * share)

    @property
    def _is_upright(self) -> bool:
        """Whether the bars stand upright. In a low card, ten classes only fit side by side."""
        count, metrics = len(self.outputs), QFontMetrics(self.theme.font(11.5, bold=True))
        if not self._has_classes or count * self.theme.px(_ROOMY_ROW) <= self.height() - self.theme.px(_LINE):
            return False
        return count * (max(map(metrics.horizontalAdvance, self._names)) + 2) <= self._chart.width()

    @property
    def _chart(self) -> QRectF:
        return QRectF(self.rect()).adjusted(self.pad.right() + self.theme.px(10), 0, 0, 0)

    def rows(self) -> dict[int, QRectF]:
        if not self._is_upright:
            return super().rows()
        chart, width = self._chart, self._chart.width() / len(self.outputs)
        return {
            n: QRectF(chart.left() + n * width, 0, width, chart.height()) for n in range(len(self.outputs))
        }

    def _draw_bars(self, painter: QPainter) -> None:
        if not self._is_upright:
            super()._draw_bars(painter)
            return
        theme, line, winner = self.theme, self.theme.px(_LINE), int(self.outputs.argmax())
        verdict = f"p({self._names[winner]}) = {percent(self.outputs[winner], 0)}"
        head = QRectF(self._chart.topLeft(), QSizeF(self._chart.width(), line))
        self._write(painter, head, verdict, Qt.AlignmentFlag.AlignHCenter, True)
        for number, column in self.rows().items():
            track = column.adjusted(0.15 * column.width(), line + theme.px(6), -0.15 * column.width(), -line)
            bar = track.adjusted(0, (1 - self.outputs[number]) * track.height(), 0, 0)
            painter.fillRect(track, theme.color("grid"))
            painter.fillRect(bar, theme.color("positive"))
            foot = QRectF(column.left(), track.bottom(), column.width(), line)
            self._write(painter, foot, self._names[number], Qt.AlignmentFlag.AlignHCenter, number == winner)
            if self._targets is not None and self._targets[number]:
                self._draw_diamond(painter, QPointF(track.center().x(), track.top()))

    def _write(
        self, painter: QPainter, box: QRectF, text: str, align: Qt.AlignmentFlag, is_stressed: bool = False
    ) -> None:
        is_cut = text == tr("probability") and painter.fontMetrics().horizontalAdvance(text) > box.width()
        super()._write(painter, box, "p" if is_cut else text, align, is_stressed)

    @property
    def _takes_ink(self) -> bool:
        return not self.prediction.project.dataset.has_examples

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.is_blank and (self._takes_ink or not self.pad.contains(event.position())):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.is_blank or not self._takes_ink:
            self.unsetCursor()


class ExamplePlot(PredictionPlot):
    name = "example"
    follows_weights = True
    _ring: Dots | None = None

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        prediction, trace = prediction_in(frame), frame.walk.trace
        if not frame.project.dataset.image:
            inputs = trace.inputs[None, frame.scene.inputs]
            place = places_of(frame.project.dataset, inputs, trace.raw_targets[None], frame.output)
            if self._ring is None or not np.array_equal(place, self._ring.places):
                look = {"size": self.theme.px(18), "brush": None, "pen": self.pen(self.theme.color("ink"), 2)}
                self._ring = Dots(place, look, depth=5)
            prediction = replace(prediction, marks={"ring": self._ring})
        self.show_prediction(prediction)
        self.title, self.subtitle = tr("Example"), ""
        if self.message:
            return
        self.hint = tr("Click a point to step through it.")
        if len(frame.project.dataset.input_names) > 2:
            self.caption = self.hint = tr("A slice through the ringed point.")
        if not frame.project.dataset.has_examples:
            self.hint = tr("Type the ringed example with the pencil above.")


class _Examples(QAbstractListModel):
    """The list of examples. A row's text is made only when it is shown, so a long table costs nothing."""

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
        part = _part_name(dataset, row)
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
        self.image.drawn.connect(lambda pixels: show_pixels(state, pixels))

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
        self.list.setEnabled(frame.project.dataset.has_examples)
        if self._state.is_current:
            self.list.show_index(-1 if frame.walk.row is None else frame.walk.row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.plot.legend.set_brief(self.caption.isHidden())

    def _go_to_gradient(self, link: Link) -> None:
        phase = Phase.UPDATE if self._state.options.stop.phase == Phase.UPDATE else Phase.GRADIENT
        self._state.look(stride="weight", stop=link_stop(self._state.project.network, phase, link))

    def _pick_class(self, number: int) -> None:
        """Choose the next example of this class, so that repeated clicks go through them all."""
        dataset = self._state.project.dataset
        if not dataset.has_examples:
            choose_target(self._state, number)
            return
        rows = np.flatnonzero(class_numbers(dataset, dataset.examples.targets)[:, 0] == number)
        if len(rows):
            following = np.searchsorted(rows, self.list.currentIndex(), "right") % len(rows)
            self._state.look(example=int(rows[following]))

    def _pick(self, place: QPointF) -> None:
        if (row := self.plot.row_at(place, within=40)) is not None:
            self._state.look(example=row)
