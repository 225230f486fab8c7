"""The example, if it is an image, beside what the network makes of it."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter

from playground.topics.backprop.walk import original_of

from ...base.text import percent, tr
from ...base.theme import Theme
from ...figures.image_prediction import ImagePrediction
from ...panels.own_figures import prediction_in
from ...runtime.frame import Frame
from .example_names import part_name

_IMAGE_SHARE = 0.33
_ROOMY_ROW, _LINE = 15, 18


class ExampleImage(ImagePrediction):
    """It cannot be drawn on, and leaves the arrow keys to the walk."""

    name = "example"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        row, dataset = frame.walk.row, frame.project.dataset
        original, copy = original_of(dataset, row or 0)
        # A copy has the targets of its original.
        self.show_prediction(
            replace(prediction_in(frame), example=original if copy else frame.options.example)
        )
        self.pixels = frame.walk.trace.inputs
        if row is not None:
            self._origin = tr("copy {copy}", copy=copy) if copy else part_name(dataset, row)
        self.title, self.subtitle = tr("Example"), ""
        self.hint = tr("Click a class for an example of it.") if self._has_classes else ""

    @property
    def pad(self) -> QRectF:
        """Smaller, since the graph has the image too and the bars need the room."""
        pad = super().pad
        center, share = pad.center().y(), min(_IMAGE_SHARE * self.width() / pad.width(), 1.0)
        return QRectF(QPointF(pad.left(), round(center - share * pad.height() / 2)), pad.size() * share)

    @property
    def _is_upright(self) -> bool:
        """Ten digits do not fit below one another in a low card, but they do side by side."""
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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.is_blank and not self.pad.contains(event.position()):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.unsetCursor()
