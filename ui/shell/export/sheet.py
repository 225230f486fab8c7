"""Exporting a figure: a copy of it is laid out on white under its title, and drawn in any format."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPainterPath, QPdfWriter, QTransform
from PySide6.QtSvg import QSvgGenerator

from playground.files.atomic import write_atomically
from playground.files.movies import MOVIE_FORMATS
from playground.files.spreadsheet import Columns, write_csv
from playground.files.text import writable
from playground.messages import Refusal, mark

from ...base.book import followed, following
from ...base.fonts import with_chinese_fonts
from ...figures.figure import Figure
from ...runtime.examples import problem_of
from ...runtime.frame import Frame
from ...widgets.legend import Legend
from .axis_ranges import axes_of, has_range, plot_in, require_axes, span_between
from .layout import GAP, MARGIN, UNITS_PER_INCH, Needs, texts_of
from .style import Style, movie_pixels
from .words import PAPER, Words, heading, one_line, width_of

FORMATS = {
    ".png": mark("PNG picture"),
    ".svg": mark("SVG drawing"),
    ".pdf": mark("PDF"),
    ".csv": mark("CSV of the numbers"),
    **MOVIE_FORMATS,
}


def check_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise Refusal(
            "A plot is saved as {formats}, not as “{name}”.", formats=", ".join(FORMATS), name=path.name
        )
    return path.suffix.lower()


def pdf_writer(buffer: QBuffer, page: QPageSize, title: str) -> QPdfWriter:
    """The writer has 96 units to the inch, like the screen's pixels."""
    writer = QPdfWriter(buffer)
    writer.setResolution(UNITS_PER_INCH)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(writable(title))
    return writer


def open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


class Sheet:
    """Use it in a `with` statement, or `close` it: it owns widgets, which are never shown."""

    def __init__(self, kind: type[Figure], frame: Frame, style: Style | None = None) -> None:
        self.figure, self._frame, self._stamp = kind(PAPER), frame, ""
        self._figures, self._legend, self._ruler = {kind: self.figure}, Legend(PAPER), Legend(PAPER)
        try:
            self._present()
            if self.figure.message:
                raise Refusal("There is no such plot to export yet. {reason}", reason=self.figure.message)
            self.restyle(style or Style())
        except Refusal:
            self.close()
            raise

    def __enter__(self) -> "Sheet":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for widget in (*self._figures.values(), self._legend, self._ruler):
            widget.hide()
            widget.deleteLater()

    @property
    def pixels(self) -> QSize:
        return self.layout.pixels

    # The layout

    def restyle(self, style: Style, widest_stamp: str = "", stamp: str = "") -> None:
        """With a stamp it is a picture of a movie, which leaves room for the widest."""
        require_axes(self.figure, style)
        if plot := plot_in(self.figure):
            plot.choose_names(*(name and one_line(name) for name in style.names))
        self.style, self._stamp = style, stamp
        self.needs = Needs(style, width_of(widest_stamp, "stamp"), self._ruler).add(self.figure)
        self.lay_out()

    def lay_out(self) -> None:
        """For all that has been added to `needs`."""
        usual = (
            movie_pixels(self.needs.usual_pixels()) if self.needs.stamp_room else self.needs.usual_pixels()
        )
        self.layout = self.needs.layout(self.style.pixels or usual)
        if plot := plot_in(self.figure):
            plot.choose_ranges(None, None)
        self._arrange()
        if plot:
            # The ranges that the plot chooses by itself.
            self.own_ranges, axes = plot.shown_ranges, axes_of(plot)
            x, y = (
                span_between(axes[n], ends, self.own_ranges[n])
                if n in axes and has_range(axes[n])
                else self.style.zoom[n]
                for n, ends in enumerate(self.style.ranges)
            )
            if x or y:
                plot.choose_ranges(x, y)
                self._arrange()

    def restore_zoom(self, kept: Sequence[float | None]) -> None:
        """Zoom as a step of a lesson does. It lasts until the next layout."""
        if kept:
            self.figure.restore_zoom(kept)
            self._arrange()

    def _present(self) -> None:
        self.figure.example = problem_of(self._frame)
        self.figure.present(self._frame)
        self._legend.show_keys(self.figure.outer_keys)

    def _fit_figure(self) -> bool:
        """Whether its size has changed. Room that a plot's legend does not need at present stays empty."""
        layout, figure, plot = self.layout, self.figure, plot_in(self.figure)
        width, height = int(layout.width / layout.zoom), round(layout.height / layout.zoom)
        spare = max(layout.bands.inner_legend - plot.legend.heightForWidth(width), 0) if plot else 0
        has_changed = QSize(width, height - spare) != figure.size() or not figure.isVisible()
        figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        figure.setFixedSize(width, height - spare)
        figure.show()
        return has_changed

    def _arrange(self) -> None:
        self._legend.resize(self.layout.width, self._legend.height())
        self._fit_figure()
        # The sizes of the axes, the legend and the points depend on each other, and take a few rounds.
        for _ in range(3):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            self._present()

    # A movie

    def hold_scales(self) -> None:
        """Keep the axes and the color scales as they are now, whatever is shown from here on."""
        self.figure.holds_scale = True
        if plot := plot_in(self.figure):
            plot.holds_scale = True
            plot.choose_ranges(*plot.shown_ranges)

    def turn_to(self, kind: type[Figure], frame: Frame, stamp: str) -> None:
        """Show another moment in the same layout."""
        if kind not in self._figures:
            self._figures[kind] = kind(PAPER)
        self.figure, self._frame, self._stamp = self._figures[kind], frame, stamp
        self._present()
        if self._fit_figure():
            self._arrange()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    # Drawing

    def draw(self, painter: QPainter, device_width: float) -> None:
        layout, figure, bands, width = self.layout, self.figure, self.layout.bands, self.layout.width
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(*[device_width / layout.size.width()] * 2)
        painter.fillRect(QRectF(QPointF(), layout.size), Qt.GlobalColor.white)
        painter.translate(MARGIN, MARGIN)
        title, subtitle, caption = texts_of(figure, self.style)
        above = heading(title, subtitle, width, self._stamp, self.needs.stamp_room)
        below = Words().add(caption, "caption", width)
        body = Words().add(figure.message, "subtitle", figure.width()) if figure.message else figure
        legend_height = self._legend.heightForWidth(width)

        def put(draw: Callable[[QPainter], None], top: int, scale: float) -> None:
            """A part is drawn smaller where a moment of a movie needs more room than was foreseen."""
            painter.save()
            painter.translate(0, top)
            painter.scale(*[min(scale, 1.0)] * 2)
            draw(painter)
            painter.restore()

        foot = bands.heading + layout.height
        put(above.draw, 0, bands.heading / (above.height or 1))
        put(body.draw, bands.heading, layout.zoom)
        put(self._legend.draw, foot, bands.legend / (legend_height or 1))
        put(below.draw, foot + bands.legend + GAP, bands.caption / (below.height or 1))

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """Where a part of the figure is on the sheet, in the units of its layout."""
        zoom, top = self.layout.zoom, MARGIN + self.layout.bands.heading
        return QTransform(zoom, 0, 0, zoom, MARGIN, top).map(self.figure.outline_of(part, numbers))

    def image(self, pixels: QSize | None = None) -> QImage:
        image = QImage(pixels or self.pixels, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            self.draw(painter, image.width())
        dots = round(self.layout.pixels_per_inch * image.width() / self.pixels.width() / 0.0254)
        image.setDotsPerMeterX(dots)
        image.setDotsPerMeterY(dots)
        return image

    @property
    def _printed_size(self) -> QSizeF:
        """In the units of SVG and of the PDF writer."""
        return QSizeF(self.pixels) * UNITS_PER_INCH / self.layout.pixels_per_inch

    def svg(self) -> bytes:
        buffer, size = open_buffer(), self._printed_size.toSize()
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The first version that can clip.
        generator.setOutputDevice(buffer)
        generator.setResolution(UNITS_PER_INCH)
        generator.setSize(size)
        generator.setViewBox(QRectF(QPointF(), size))
        generator.setTitle(texts_of(self.figure, self.style)[0])
        generator.setDescription(texts_of(self.figure, self.style)[2])
        with QPainter(generator) as painter:
            self.draw(painter, size.width())
        # Qt copies into the file whatever is drawn, even the characters that XML forbids.
        return with_chinese_fonts(writable(bytes(buffer.data().data()).decode(errors="replace")).encode())

    def _pdf(self) -> bytes:
        buffer, points = open_buffer(), self._printed_size * 72 / UNITS_PER_INCH
        page = QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
        writer = pdf_writer(buffer, page, texts_of(self.figure, self.style)[0])
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            self.draw(painter, self._printed_size.width())
        return bytes(buffer.data().data())

    def _png(self) -> bytes:
        buffer = open_buffer()
        self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def numbers(self) -> Columns:
        """Those of an example come with a column that names it."""
        columns = [(name, list(values)) for name, values in self._numbers_in_prml()]
        rows = max((len(values) for _, values in columns), default=1)
        return [*columns, ("demo", [self.figure.example] * rows)] if self.figure.example else columns

    def _numbers_in_prml(self) -> Columns:
        """Scripts read these, so their headings ignore the book. Only Backprop's symbols follow it."""
        if followed() == "prml":
            return self.figure.numbers()
        frame = self._frame
        if frame.walk is None:
            frame = replace(frame, options=frame.options.changed(letters="prml"))
        with following("prml"), Sheet(type(self.figure), frame, self.style) as plain:
            return plain.figure.numbers()

    def save(self, path: Path) -> None:
        """In any format but a movie's."""
        suffix = check_format(path)
        if suffix == ".csv":
            write_csv(path, self.numbers())
        else:
            write_atomically(path, {".png": self._png, ".svg": self.svg, ".pdf": self._pdf}[suffix]())
