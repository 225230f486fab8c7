"""A figure with one small plot for each run."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from playground.files.spreadsheet import Cell, Columns

from ...base.text import tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...runtime.analysis import Analysis
from ...runtime.frame import Frame
from ...widgets.controls import Line, column, detach
from ...widgets.legend import Key
from . import wording
from .analyses import MOST_TILES, Row, rows_in

_LEAST_WIDTH, _LEAST_HEIGHT = 205, 220


class Tile(QWidget):
    def __init__(self, plot: Figure) -> None:
        super().__init__()
        self.heading, self.score, self.plot = Line("title"), Line("small"), plot
        self.result: object = None
        self.keys: list[Key] = []
        self.setMinimumWidth(plot.theme.px(_LEAST_WIDTH))
        self.setLayout(layout := column(self.heading, self.score, self.plot, spacing=0))
        layout.setStretch(2, 1)

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        theme = self.plot.theme
        for line, font, ink in (
            (self.heading, theme.font(13, True), "ink"),
            (self.score, theme.font(11), "muted"),
        ):
            painter.setFont(font)
            painter.setPen(theme.color(ink))
            painter.drawText(QPointF(0, line.geometry().bottom() - 3), line.text())
        painter.translate(self.plot.pos())
        self.plot.draw(painter)


class TilesFigure(Figure):
    seconds_between_drawings = 0.1
    # It gives a result for each run, by the run's number.
    analysis: ClassVar[Analysis]
    tile_kind: Callable[[Theme], Tile]

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(theme.px(6))
        self._made: list[Tile] = []
        self.tiles: list[Tile] = []
        self._arranged = (0, 0)

    def rows_of(self, frame: Frame) -> list[Row]:
        raise NotImplementedError

    def show_runs(self, frame: Frame) -> list[Any]:
        """Gives the results that are shown. Without any, `message` says why."""
        rows, name = self.rows_of(frame), self.analysis.name
        results = self.take(frame, name, dict) or {}
        shown = [row for row in rows if row.run.number in results]
        if not shown:
            self.message = (
                frame.why_missing(name) if rows else wording.why_nothing(frame, rows_in(frame, "score"))
            )
            return []
        while len(self._made) < len(shown):
            self._made.append(self.tile_kind(self.theme))
            self._made[-1].plot.hovered.connect(self.hovered)
        self.tiles = self._made[: len(shown)]
        for tile, row in zip(self.tiles, shown, strict=True):
            ending, result = wording.warning_words(row.run), results[row.run.number]
            tile.heading.show_text(f"{row.run.name} ({ending})" if ending else row.run.name)
            tile.plot.is_passing = self.is_passing
            if result is not tile.result:
                tile.result = result
                tile.show_result(result)
        words = [tr("the median seed of each run")] * any(len(row.run.seeds) > 1 for row in shown)
        if len(rows) > MOST_TILES:
            words.append(
                tr(
                    "the first {count} of {total}; hide some to see the others",
                    count=len(shown),
                    total=len(rows),
                )
            )
        self.subtitle = " · ".join(words)
        self._arrange()
        return [results[row.run.number] for row in shown]

    def _arrange(self) -> None:
        """In two rows, if there is the height for them. What is still too wide scrolls sideways."""
        count, px = len(self.tiles), self.theme.px
        across = math.ceil(count / 2) if count > 3 and self.height() >= 2 * px(_LEAST_HEIGHT) else count
        if (count, across) != self._arranged:
            self._arranged = (count, across)
            for number, tile in enumerate(self._made):
                detach(tile)
                if number < count:
                    self._grid.addWidget(tile, number // across, number % across)
                tile.setVisible(number < count)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paper_size(self) -> QSize:
        count = len(self.tiles)
        return QSize(max(300 * count, 560), 340) if count <= 3 else QSize(300 * math.ceil(count / 2), 660)

    def draw(self, painter: QPainter) -> None:
        for tile in self.tiles:
            painter.save()
            painter.translate(tile.pos())
            tile.draw(painter)
            painter.restore()

    def numbers(self) -> Columns:
        """The numbers of each run below those of the one before."""
        columns: dict[str, list[Cell]] = {"run": []}
        for tile in self.tiles:
            before = len(columns["run"])
            for name, cells in tile.plot.numbers():
                own = columns.setdefault(name if name != "run" else "run ", [])
                own += [*[None] * (before - len(own)), *cells]
            columns["run"] += [tile.heading.full_text] * (max(map(len, columns.values())) - before)
        return [
            (name, cells + [None] * (len(columns["run"]) - len(cells))) for name, cells in columns.items()
        ]
