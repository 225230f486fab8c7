"""One image, which can be drawn on, beside what the network makes of it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from playground.data.drawing import Pen, Stroke, pen_of
from playground.files.spreadsheet import Columns, with_mixing_warning
from playground.topics.backprop.chosen_example import example_of

from ..base.keys import DELETE_KEYS
from ..base.text import percent, short, tr
from ..base.theme import Theme
from ..widgets.key_pointer import ARROWS
from ..widgets.pictures import draw_frame, draw_picture, ink_pixels
from . import names
from .figure import Figure
from .names import output_names
from .network.kernels import cell_at, fitted
from .prediction import Prediction, posterior_words, score_text

_LEAST_ROW, _TALLEST_ROW = 11.5, 44
# From this height of a row, a long name stands above its bar.
_TWO_LINES = 30
_FOOT = 18
_Align = Qt.AlignmentFlag


class ImagePrediction(Figure):
    name = "prediction"
    # The pixels, in the user's units.
    drawn = Signal(object)
    nudged = Signal(int, int)
    cleared = Signal()
    class_chosen = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(theme.px(80))
        self._stroke: Stroke | None = None

    @property
    def pen(self) -> Pen:
        return pen_of(self.prediction.project.dataset)

    def show_prediction(self, prediction: Prediction) -> None:
        assert prediction.scene is not None
        self.prediction, dataset = prediction, prediction.project.dataset
        self.title, self.subtitle = tr("Prediction"), score_text(prediction.assessment)
        self.pixels, targets, row = example_of(prediction.project, prediction.example)
        self._names, self.outputs = output_names(prediction.project), prediction.scene.outputs
        if dataset.task == "binary":
            self._names = dataset.examples.class_names
            self.outputs, targets = (np.r_[1 - each, each] for each in (self.outputs, targets))
        self._is_regression = dataset.task == "regression"
        self._has_classes = dataset.task in ("binary", "multiclass")
        self._targets = None if row is None and dataset.has_examples else targets
        self._origin = tr("your image") if row is None else names.example_name(dataset, row)
        self.caption = tr("The network’s outputs for this image; ◆ marks the targets.")
        if self._has_classes:
            self.caption = tr("Each class’s probability for this image; ◆ marks the true class.")
        if self._has_classes and not dataset.has_examples:
            self.caption = tr("Each class’s probability for this image; ◆ marks the target that you chose.")
        if prediction.scene.is_moderated:
            self.subtitle, self.caption = posterior_words(prediction.project, self.subtitle)
        self.hint = tr("Draw on the image · right button erases · arrow keys nudge")
        if self._has_classes and not dataset.has_examples:
            self.hint = tr("Draw on the image · click a class to make it the target ◆")
        self.update()

    @property
    def pad(self) -> QRectF:
        """Where the image is."""
        (rows, columns), room = self.pen.image, self.height() - self.theme.px(_FOOT) - 4
        cell = min(room / rows, 0.5 * self.width() / columns)
        size = fitted((rows, columns), cell * max(rows, columns))
        return QRectF(QPointF(2, 2 + round((room - size.height()) / 2)), size)

    def rows(self) -> dict[int, QRectF]:
        """Where each output is. If there is no room for all, the largest are shown."""
        px, room = self.theme.px, self.height() - self.theme.px(_FOOT) - 2
        shown = np.sort(np.argsort(-self.outputs)[: max(int(room / px(_LEAST_ROW)), 1)]).tolist()
        height, left = min(room / len(shown), px(_TALLEST_ROW)), self.pad.right() + px(10)
        top = 1 + (room - height * len(shown)) / 2
        return {
            number: QRectF(left, top + height * place, self.width() - left, height)
            for place, number in enumerate(shown)
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.has_content:
            with QPainter(self) as painter:
                self.draw(painter)

    def _write(
        self, painter: QPainter, box: QRectF, text: str, align: _Align, is_stressed: bool = False
    ) -> None:
        painter.setFont(self.theme.font(11.5 if box.height() < self.theme.px(22) else 13, is_stressed))
        painter.setPen(self.theme.color("ink" if is_stressed else "muted"))
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
        painter.drawText(box, align | _Align.AlignVCenter | Qt.TextFlag.TextDontClip, shown)

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        theme, pad, shares = self.theme, self.pad, self.pen.shares(self.pixels)
        draw_picture(painter, theme, pad, ink_pixels(theme, shares), "muted")
        if self.hasFocus():
            draw_frame(painter, theme, pad.adjusted(-1, -1, 1, 1), "positive")
        if self._stroke is not None or not shares.any():
            self._draw_guide(painter, pad, is_blank=not shares.any())
        foot = QRectF(0, pad.bottom() + 2, pad.right() + theme.px(8), theme.px(_FOOT))
        self._write(painter, foot, self._origin, _Align.AlignHCenter)
        self._draw_bars(painter)

    def _draw_guide(self, painter: QPainter, pad: QRectF, is_blank: bool) -> None:
        """A network recognizes only what is drawn where the data have their ink."""
        left, top, right, bottom = (place * pad.width() / self.pen.image[1] for place in self.pen.extent)
        guide = QRectF(QPointF(left, top), QPointF(right, bottom)).translated(pad.topLeft())
        painter.setPen(QPen(self.theme.color("forward"), 1.2 * self.theme.scale, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(guide, 4, 4)
        if is_blank:
            painter.setFont(self.theme.font(11.5))
            painter.drawText(guide, _Align.AlignCenter | Qt.TextFlag.TextWordWrap, tr("Draw here"))

    def _span(self) -> tuple[float, float]:
        targets = self.prediction.project.dataset.examples.targets
        if not self._is_regression:
            return 0.0, 1.0
        targets = targets if len(targets) else np.r_[self.outputs, self._targets]
        low, high = min(float(targets.min()), 0.0), max(float(targets.max()), 0.0)
        return low, high if high > low else 1.0

    def _parts(self, row: QRectF, widest_name: float) -> tuple[QRectF, QRectF, QRectF]:
        """The places of an output's name, bar and value."""
        px = self.theme.px
        if row.height() >= px(_TWO_LINES) and (self._is_regression or widest_name > 0.2 * row.width()):
            words = QRectF(row.left(), row.center().y() - px(15), row.width() - px(7), px(17))
            track = QRectF(words.bottomLeft(), QSizeF(words.width(), px(10)))
            return words.adjusted(0, 0, -px(42), 0), track, words
        name = QRectF(row.topLeft(), QSizeF(min(widest_name + 2, 0.36 * row.width()), row.height()))
        width, height = row.width() - name.width() - px(62), min(0.62 * row.height(), px(20))
        track = QRectF(name.right() + px(7), row.center().y() - height / 2, width, height)
        return name, track, row.adjusted(0, 0, -px(2), 0)

    def _draw_bars(self, painter: QPainter) -> None:
        theme, rows, span = self.theme, self.rows(), self._span()
        painter.setFont(theme.font(13, bold=True))
        widest = max(painter.fontMetrics().horizontalAdvance(self._names[number]) for number in rows)
        for number, row in rows.items():
            (name, track, figure), value = self._parts(row, widest), float(self.outputs[number])
            is_winner = self._has_classes and number == int(self.outputs.argmax())
            self._write(painter, name, self._names[number], _Align.AlignLeft, is_winner)
            text = short(value) if self._is_regression else percent(value, 0)
            self._write(painter, figure, text, _Align.AlignRight, is_winner)
            target = 0.0 if self._targets is None else self._targets[number]
            zero, end, aim = np.interp([0, value, target], span, (track.left(), track.right())).tolist()
            bar = QRectF(QPointF(zero, track.top()), QPointF(end, track.bottom())).normalized()
            painter.fillRect(track, theme.color("grid"))
            painter.fillRect(bar, theme.color("positive" if value >= 0 else "negative"))
            if self._targets is not None and (target or not self._has_classes):
                self._draw_diamond(painter, QPointF(aim, track.center().y()))
        foot = QRectF(track.left(), row.bottom() + 1, track.width(), theme.px(_FOOT))
        self._write(painter, foot, short(span[0]), _Align.AlignLeft)
        self._write(painter, foot, short(span[1]), _Align.AlignRight)
        words = tr("output") if self._is_regression else tr("probability")
        width = painter.fontMetrics().horizontalAdvance
        left, right = (width(short(end)) + theme.px(2) for end in span)
        if not self._is_regression or width(words) <= foot.width() - left - right:
            self._write(painter, foot.adjusted(left, 0, -right, 0), words, _Align.AlignHCenter)

    def _draw_diamond(self, painter: QPainter, center: QPointF) -> None:
        size = self.theme.px(6)
        painter.setPen(QPen(self.theme.color("card"), self.theme.scale))
        painter.setBrush(self.theme.color("ink"))
        painter.drawPolygon([center + QPointF(*step) * size for step in ((1, 0), (0, 1), (-1, 0), (0, -1))])

    def numbers(self) -> Columns:
        scene, name = self.prediction.scene, "value" if self._is_regression else "probability"
        is_unmixed = scene is not None and scene.is_moderated and self.prediction.project.is_unmixed
        return with_mixing_warning([("output", self._names), (name, self.outputs)], is_unmixed)

    def paper_size(self) -> QSize:
        return QSize(560, 300)

    def _row_at(self, point: QPointF) -> int | None:
        return next((number for number, box in self.rows().items() if box.contains(point)), None)

    def words_at(self, point: QPointF) -> str:
        if self.pad.contains(point):
            row, column = cell_at(self.pad, self.pen.image, point)
            value = short(self.pixels.reshape(self.pen.image)[row, column], 4)
            return tr("pixel ({row}, {column}): {value}", row=row + 1, column=column + 1, value=value)
        if (number := self._row_at(point)) is None:
            return ""
        name = self._names[number] if self._is_regression else f"p({self._names[number]})"
        text = f"{name} = {short(self.outputs[number], 4)}"
        if self._has_classes and not self.prediction.project.dataset.has_examples:
            return text + " · " + tr("click to make this class the target")
        return text + " · " + tr("click for an example of this class") if self._has_classes else text

    def _reach(self, point: QPointF) -> None:
        assert self._stroke is not None
        place = (point - self.pad.topLeft()) * (self.pen.image[1] / self.pad.width())
        self.drawn.emit(self._stroke.reach(place.x(), place.y()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.has_content:
            return
        if self.pad.contains(event.position()):
            self._stroke = Stroke(self.pen, self.pixels, erases=event.button() == Qt.MouseButton.RightButton)
            self._reach(event.position())
        elif self._has_classes and (number := self._row_at(event.position())) is not None:
            self.class_chosen.emit(number)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.has_content:
            return
        point = event.position()
        if self._stroke is not None:
            self._reach(point)
        self.move_pointer(point)
        self.setCursor(Qt.CursorShape.CrossCursor if self.pad.contains(point) else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._stroke = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in ARROWS:
            self.nudged.emit(*ARROWS[key])
        elif key in DELETE_KEYS:
            self.cleared.emit()
        else:
            event.ignore()
