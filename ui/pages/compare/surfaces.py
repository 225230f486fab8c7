"""The error surfaces around the runs' networks, side by side."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.files.spreadsheet import Columns
from playground.topics.surface.side_by_side import RunSurface

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.heights import height_pixels, words_near
from ...figures.plot import Plot, Scatter
from ...runtime.frame import Frame
from ...widgets.legend import Key
from .analyses import SURFACES, Row, surveyed_rows
from .tiles import Tile, TilesFigure


class _SurfacePlot(Plot):
    proportions = "framed"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._map = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._contours = self.add_curve(theme.color("ink", 0.3), 1, depth=-5)
        pen = pg.mkPen(theme.color("card"), width=theme.scale)
        self.add(Scatter([0], [0], pen=pen, brush=theme.color("ink"), size=theme.px(9)), 5)
        self.legend.hide()

    def show_surface(self, found: RunSurface) -> None:
        self._surface = surface = found.surface
        self.set_map(self._map, height_pixels(self.theme, found.relief.heights), surface.x, surface.y)
        self.set_line(self._contours, found.relief.contours)
        self.set_ranges(surface.window[:2], surface.window[2:])
        self.name_axes(*(tr("random direction {number}", number=n) for n in (1, 2)))

    def read_out(self, point: QPointF) -> str:
        return words_near(self._surface, point.x(), point.y())

    def numbers(self) -> Columns:
        x, y = np.meshgrid(self._surface.x, self._surface.y)
        return [("x", x.ravel()), ("y", y.ravel()), ("error", self._surface.values.ravel())]


class _SurfaceTile(Tile):
    def __init__(self, theme: Theme) -> None:
        self._plot = _SurfacePlot(theme)
        super().__init__(self._plot)

    def show_result(self, result: RunSurface) -> None:
        self.score.show_text(tr("error {value}", value=short(result.center)))
        self._plot.show_surface(result)


class SurfacesFigure(TilesFigure):
    name = "runs-surfaces"
    analysis, tile_kind = SURFACES, _SurfaceTile

    def rows_of(self, frame: Frame) -> list[Row]:
        return surveyed_rows(frame)

    def present(self, frame: Frame) -> None:
        self.title = tr("Surfaces")
        self.caption = tr("The training error around each run’s weights, all on one scale.")
        if not (shown := self.show_runs(frame)):
            return
        theme, relief = self.theme, shown[0].relief
        high = f"{short(relief.high)} {tr('(log of the rise)') if relief.low < 0 else tr('(log)')}"
        self.outer_keys = [
            Key(high, "ramp", theme.hex("peak"), low_text=short(relief.low), low_color=theme.hex("valley")),
            Key(tr("the network"), "point", theme.hex("ink")),
        ]
        notes = dict.fromkeys(note for each in shown for note in names.mode_notes(each.project))
        self.outer_keys += [Key(note, "text") for note in notes]
        count, total = min(each.examples for each in shown), frame.project.dataset.training_size
        if count < total:
            words = tr("on only {count:,} of {total:,} examples, for speed", count=count, total=total)
            self.outer_keys.append(Key(words, "text"))
