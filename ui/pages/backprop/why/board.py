"""The figure under the drawing. Each stage writes its sentence and its arithmetic on one."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent

from playground.topics.backprop.paths import MOST_PATHS
from playground.topics.backprop.why import Why

from ....base.text import tr
from ....base.theme import Theme
from ....figures import names
from ....figures.figure import Figure
from ....figures.notation import Notation
from ....runtime.frame import Frame
from ....widgets.key_pointer import KeepsArrows, KeyPointer
from .boxes import Box, Setter, Spot
from .stages import obstacle_in

# The lines of a table, besides its heading and its sum.
_FEWEST_LINES, _USUAL_LINES, _MOST_LINES = 3, 4, MOST_PATHS + 1
# Rather than lose a line, a table is drawn this much smaller.
_SMALLEST_SCALE = 0.9
_PAPER_WIDTH = 1100


class Board(Figure):
    """A table shows as many lines as there is room for. If the fewest do not fit, all is drawn smaller."""

    # The path under the pointer, or None.
    path_pointed = Signal(object)
    why: Why
    notation: Notation

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.set = Setter(theme)
        self.content, self._scale = Box(), 1.0
        self._composed: dict[tuple[float, int], Box] = {}
        self.spots: list[tuple[QRectF, Spot]] = []
        self._lit: QRectF | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(theme.px(200), theme.px(100))
        self.key_pointer = KeyPointer(theme, self, self._places_to_point_at)
        KeepsArrows(self.key_pointer)

    def name_it(self) -> None:
        """Set the title and the caption."""
        raise NotImplementedError

    def compose(self, width: float, lines: int) -> Box:
        raise NotImplementedError

    def present(self, frame: Frame) -> None:
        self._composed = {}
        if frame.reading.why is None:
            self.title, self.subtitle, self.message = (
                tr("Why"),
                "",
                obstacle_in(frame),
            )
        else:
            colors = {tone: self.theme.hex(tone) for tone in ("forward", "backward", "positive", "negative")}
            self.why, self.message = frame.reading.why, ""
            self.notation = Notation(frame.project, frame.options.letters, frame.options.digits, colors)
            self.subtitle = names.link_name(frame.project, self.why.link, frame.options.letters)
            self.name_it()
        self._fit()

    def _at(self, width: float, lines: int) -> Box:
        if (width, lines) not in self._composed:
            self._composed[width, lines] = self.compose(width, lines) if self.has_content else Box()
        return self._composed[width, lines]

    @property
    def wanted_height(self) -> int:
        return round(self._at(self.width(), _USUAL_LINES).height) + 1

    def _fit(self) -> None:
        width, height = self.width(), self.height()
        spare = height - self._at(width, _USUAL_LINES).height
        lines = min(_USUAL_LINES + max(int(spare // self.theme.px(25)), 0), _MOST_LINES)
        while lines > _USUAL_LINES and self._at(width, lines).height > height:
            lines -= 1
        if _SMALLEST_SCALE * self._at(width, lines).height > height:
            lines = _FEWEST_LINES
        scale = min(1.0, height / max(self._at(width, lines).height, 1))
        self.content = self._at(width / scale, lines)
        self._scale = min(scale, width / max(self.content.width, 1))
        self.spots = list(self.content.spots(QPointF()))
        self.key_pointer.setVisible(bool(self.spots))
        self.move_pointer(self.pointer)
        self.update()

    def with_words(self, sentence: str, width: float, *boxes: Box, notes: list[str] | None = None) -> Box:
        below = [self.set.paragraph(" ".join(notes), width, "muted", 12.5)] if notes else []
        return self.set.stack(self.set.paragraph(sentence, width), *boxes, *below, gap=4)

    def _spot_at(self, place: QPointF | None) -> tuple[QRectF, Spot] | None:
        under = (each for each in reversed(self.spots) if place and each[0].contains(place / self._scale))
        return next(under, None)

    def _places_to_point_at(self) -> list[list[QPointF]]:
        """The paths lie in one column, and the slopes of the heading beside it."""
        rows = [QPointF(area.left() + 4, area.center().y()) for area, spot in self.spots if spot.path]
        others = [[area.center() * self._scale] for area, spot in self.spots if not spot.path]
        return [sorted((place * self._scale for place in rows), key=QPointF.y), *others]

    def words_at(self, place: QPointF) -> str:
        return found[1].words if (found := self._spot_at(place)) else ""

    def move_pointer(self, place: QPointF | None) -> None:
        super().move_pointer(place)
        area, spot = self._spot_at(place) or (None, Spot(""))
        self.path_pointed.emit(spot.path)
        if (lit := area if spot.path else None) != self._lit:
            self._lit = lit
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move_pointer(event.position())

    def hideEvent(self, event: QEvent) -> None:
        self.leaveEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._composed = {}
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(self._scale, self._scale)
        self.content.draw(painter)
        if self._lit:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.theme.color("last_layer", 0.2))
            painter.drawRoundedRect(self._lit, 4, 4)

    def paper_size(self) -> QSize:
        content = self._at(_PAPER_WIDTH, _MOST_LINES)
        return QSize(max(round(content.width), _PAPER_WIDTH), round(content.height) + 4)
