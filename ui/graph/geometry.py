"""Where the units and links of a network go on the screen."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from playground.arrays import Array
from playground.network.architecture import Link, Unit
from playground.network.network import Network

# With more links than this they are drawn straight, many to a call.
MOST_CURVED_LINKS = 160
_PIECE_GAP = 7.0
_SAMPLES = np.linspace(0, 1, 17)


@dataclass(frozen=True)
class Spacing:
    """A unit gets between `least` and `most` pixels of a column's height."""

    least: float
    most: float


@dataclass(frozen=True)
class Column:
    x: float
    pitch: float
    # The middle of each unit that is shown.
    heights: dict[int, float]
    # Units that there is no room for, and where to say so.
    left_out: int
    left_out_y: float


def arrange_column(x: float, size: int, area: QRectF, spacing: Spacing, focus: int = 0) -> Column:
    """A layer too wide for the area shows a run of units that includes `focus`."""
    room = max(int(area.height() / spacing.least), 2)
    shown = size if size <= room else room - 1
    first = min(focus // shown * shown, size - shown)
    places = shown + (shown < size)
    pitch = min(area.height() / places, spacing.most)
    top = area.center().y() - pitch * (places - 1) / 2
    heights = {first + place: top + pitch * place for place in range(shown)}
    return Column(x, pitch, heights, size - shown, top + pitch * shown)


class Geometry:
    def __init__(self, network: Network, columns: list[Column], boxes: dict[Unit, QRectF]) -> None:
        self.network, self.columns, self.boxes = network, columns, boxes
        layout = network.layout
        self.links: list[Link] = [
            link
            for block in layout.blocks
            if block.source >= 0
            for piece in range(block.shape[0] // block.units)
            for unit in columns[block.layer].heights
            for source_unit in columns[block.source].heights
            if layout.present[block.slot(link := Link(block.layer, unit, block.source, source_unit, piece))]
        ]
        self.slots = np.array([layout.slot(link) for link in self.links], np.intp)
        self.is_curved = len(self.links) <= MOST_CURVED_LINKS
        # (links, start or end, x or y)
        self.ends: Array = np.array([self._ends(link) for link in self.links]).reshape(-1, 2, 2)
        self._paths: dict[int, QPainterPath] = {}

    @cached_property
    def number_of(self) -> dict[Link, int]:
        return {link: number for number, link in enumerate(self.links)}

    def _ends(self, link: Link) -> tuple[tuple[float, float], ...]:
        start, end = self.boxes[link.source, link.source_unit], self.boxes[link.layer, link.unit]
        pieces = self.network.architecture.layer(link.layer).pieces
        offset = (link.piece - (pieces - 1) / 2) * min(_PIECE_GAP, end.height() / (pieces + 1))
        return (start.right(), start.center().y()), (end.left(), end.center().y() + offset)

    def _waypoints(self, number: int) -> list[tuple[float, float]]:
        """A skip link passes through the gaps between the units that it skips."""
        link, (start, end) = self.links[number], self.ends[number]
        points = [(start[0], start[1])]
        for layer in range(link.source + 1, link.layer):
            column = self.columns[layer]
            boxes = [self.boxes[layer, unit] for unit in column.heights]
            margin = min(0.2 * (column.pitch - boxes[0].height()), 14.0)
            gaps = [box.top() - margin for box in boxes] + [boxes[-1].top() + column.pitch - margin]
            straight = float(np.interp(column.x, (start[0], end[0]), (start[1], end[1])))
            y = min(gaps, key=lambda gap: abs(gap - straight))
            points += [(boxes[0].left(), y), (boxes[0].right(), y)]
        return [*points, (end[0], end[1])]

    def path(self, number: int) -> QPainterPath:
        if number not in self._paths:
            path = self._paths[number] = QPainterPath(QPointF(*self.ends[number, 0]))
            if not self.is_curved:
                path.lineTo(*self.ends[number, 1])
                return path
            for (x0, y0), (x1, y1) in pairwise(self._waypoints(number)):
                path.cubicTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1)
        return self._paths[number]

    @cached_property
    def _polylines(self) -> Array:
        if not self.is_curved:
            return self.ends
        points = (self.path(n).pointAtPercent(share) for n in range(len(self.links)) for share in _SAMPLES)
        return np.array([(point.x(), point.y()) for point in points]).reshape(-1, len(_SAMPLES), 2)

    def link_at(self, point: QPointF, within: float) -> Link | None:
        if not self.links:
            return None
        starts, along = self._polylines[:, :-1], np.diff(self._polylines, axis=1)
        offset = np.array([point.x(), point.y()]) - starts
        share = ((offset * along).sum(axis=2) / np.maximum((along**2).sum(axis=2), 1e-9)).clip(0, 1)
        distances = np.linalg.norm(offset - share[..., None] * along, axis=2).min(axis=1)
        return self.links[int(distances.argmin())] if distances.min() <= within else None

    def unit_at(self, point: QPointF) -> Unit | None:
        return next(
            (unit for unit, box in self.boxes.items() if box.adjusted(-2, -2, 2, 2).contains(point)), None
        )

    def touching(self, unit: Unit) -> list[Link]:
        return [
            link for link in self.links if unit in ((link.layer, link.unit), (link.source, link.source_unit))
        ]
