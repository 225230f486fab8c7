"""Exporting a figure: a copy of it is laid out on white under its title, and drawn in any format."""

import math
from pathlib import Path

from PySide6.QtCore import (
    QBuffer,
    QCoreApplication,
    QEvent,
    QMarginsF,
    QPointF,
    QRect,
    QRectF,
    QSize,
    QSizeF,
    Qt,
)
from PySide6.QtGui import QFontMetricsF, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from playground.files.atomic import write_atomically
from playground.files.spreadsheet import write_csv
from playground.files.text import writable
from playground.messages import Refusal, mark

from ...base.fonts import with_chinese_fonts
from ...base.theme import Theme
from ...figures.figure import Figure
from ...runtime.frame import Frame
from ...widgets.legend import Legend

FORMATS = {
    ".png": mark("PNG picture"),
    ".svg": mark("SVG drawing"),
    ".pdf": mark("PDF"),
    ".csv": mark("CSV of the numbers"),
}
SIDES = range(200, 8001)
PAPER = Theme(dark=False, scale=1.0)
# A sheet is laid out at about the size of a card and then enlarged, so its text keeps its proportions.
PIXELS_PER_UNIT = 2.5
_MARGIN, _TITLE_HEIGHT, _CAPTION_HEIGHT = 14, 26, 20


def check_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise Refusal(
            "A plot is saved as {formats}, not as “{name}”.", formats=", ".join(FORMATS), name=path.name
        )
    return path.suffix.lower()


def pdf_writer(buffer: QBuffer, page: QPageSize, title: str) -> QPdfWriter:
    """The writer has 96 units to the inch, like the screen's pixels."""
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(writable(title))
    return writer


def open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


class Sheet:
    """Use it in a `with` statement: it owns widgets, which are never shown."""

    def __init__(self, kind: type[Figure], frame: Frame, pixels: QSize | None = None) -> None:
        self.figure, self._legend = kind(PAPER), Legend(PAPER)
        self.figure.present(frame)
        if self.figure.message:
            self.__exit__()
            raise Refusal("There is no such plot to export yet. {reason}", reason=self.figure.message)
        self._legend.show_keys(self.figure.outer_keys)
        least = self.figure.paper_size()
        self.size = QSize(
            least.width() + 2 * _MARGIN, least.height() + self._height_around_figure(least.width())
        )
        enlargement = min(PIXELS_PER_UNIT, SIDES[-1] / max(self.size.width(), self.size.height()))
        self.pixels = pixels or self.size * enlargement
        scale = min(self.pixels.width() / self.size.width(), self.pixels.height() / self.size.height())
        self.size = QSize(math.ceil(self.pixels.width() / scale), math.ceil(self.pixels.height() / scale))
        width = self.size.width() - 2 * _MARGIN
        self.figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.figure.setFixedSize(width, self.size.height() - self._height_around_figure(width))
        self._legend.resize(width, self._legend.height())
        self.figure.show()
        # The sizes of the axes, the legend and the points depend on each other, and take a few rounds.
        for _ in range(3):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            self.figure.present(frame)

    def __enter__(self) -> "Sheet":
        return self

    def __exit__(self, *_: object) -> None:
        for widget in (self.figure, self._legend):
            widget.hide()
            widget.deleteLater()

    def _height_around_figure(self, width: int) -> int:
        return 2 * _MARGIN + _TITLE_HEIGHT + _CAPTION_HEIGHT + self._legend.heightForWidth(width)

    def _draw(self, painter: QPainter) -> None:
        figure = self.figure
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(QRectF(QPointF(), self.size), Qt.GlobalColor.white)
        painter.translate(_MARGIN, _MARGIN)
        end = self._write(painter, QPointF(0, 14), figure.title, 15, "ink")
        self._write(painter, QPointF(end + 10, 14), figure.subtitle, 12, "muted")
        painter.translate(0, _TITLE_HEIGHT)
        legend_height = self._legend.heightForWidth(figure.width())
        for part, height in ((figure, figure.height()), (self._legend, legend_height)):
            painter.save()
            part.draw(painter)
            painter.restore()
            painter.translate(0, height)
        self._write(painter, QPointF(0, _CAPTION_HEIGHT - 3), figure.caption, 11, "muted")

    def _write(self, painter: QPainter, start: QPointF, text: str, size: float, ink: str) -> float:
        font = PAPER.font(size, bold=ink == "ink")
        metrics = QFontMetricsF(font)
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.figure.width() - start.x())
        painter.setFont(font)
        painter.setPen(PAPER.color(ink))
        painter.drawText(start, shown)
        return start.x() + metrics.horizontalAdvance(shown)

    def image(self, pixels: QSize | None = None) -> QImage:
        image = QImage(pixels or self.pixels, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.scale(image.width() / self.size.width(), image.height() / self.size.height())
            self._draw(painter)
        return image

    def svg(self) -> bytes:
        buffer = open_buffer()
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The first version that can clip.
        generator.setOutputDevice(buffer)
        generator.setResolution(96)
        generator.setSize(self.size)
        generator.setViewBox(QRect(0, 0, self.size.width(), self.size.height()))
        generator.setTitle(self.figure.title)
        generator.setDescription(self.figure.caption)
        with QPainter(generator) as painter:
            self._draw(painter)
        # Qt copies into the file whatever is drawn, even the characters that XML forbids.
        return with_chinese_fonts(writable(bytes(buffer.data().data()).decode(errors="replace")).encode())

    def _pdf(self) -> bytes:
        buffer = open_buffer()
        points = QSizeF(self.size) * 0.75  # An inch has 72 points and 96 of our units.
        page = QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
        writer = pdf_writer(buffer, page, self.figure.title)
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            self._draw(painter)
        return bytes(buffer.data().data())

    def _png(self) -> bytes:
        buffer = open_buffer()
        self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def save(self, path: Path) -> None:
        suffix = check_format(path)
        if suffix == ".csv":
            write_csv(path, self.figure.numbers())
        else:
            write_atomically(path, {".png": self._png, ".svg": self.svg, ".pdf": self._pdf}[suffix]())
