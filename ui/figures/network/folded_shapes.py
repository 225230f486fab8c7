"""Where the parts of a folded form go: the cell or the graph, and the table of its weights."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainterPath

from playground.network.families import Family, MessagePassing, Recurrent, Shared
from playground.topics.backprop.folded import node_places

_CELL_WIDTH, _HEADING_HEIGHT, _GROUP_GAP = 50, 16, 5
# A loop reaches this many radii from the middle of its unit.
_LOOP_REACH = 2.15
_CLEAR_DEGREES = 55


@dataclass
class Diagram:
    radius: float
    # The cell's units, or the graph's nodes.
    units: list[QPointF]
    wires: list[tuple[Shared, QPainterPath]] = field(default_factory=list)
    letters: dict[str, QPointF] = field(default_factory=dict)
    # Of a graph: where each node's number is written.
    values: list[QPointF] = field(default_factory=list)
    # Of a recurrent network: its input and output, and the box around its units.
    ends: tuple[QPointF, ...] = ()
    cell: QRectF | None = None


def _toward(start: QPointF, degrees: float, length: float) -> QPointF:
    return start + QLineF.fromPolar(length, degrees).p2()


def _wire(start: QPointF, end: QPointF, radius: float, bend: float = 0) -> QPainterPath:
    """A curve between the rims of two units, which leaves `bend` degrees to the left of the straight line."""
    line = QLineF(start, end)
    path = QPainterPath(_toward(start, line.angle() + bend, radius))
    middle = _toward(line.center(), line.angle() + 90, line.length() / 2 * math.tan(math.radians(bend)))
    path.quadTo(middle, _toward(end, line.angle() + 180 - bend, radius))
    return path


def _loop(center: QPointF, radius: float, degrees: float) -> QPainterPath:
    path = QPainterPath(_toward(center, degrees + 32, radius))
    out, back = (_toward(center, degrees + side, 2.9 * radius) for side in (32, -32))
    path.cubicTo(out, back, _toward(center, degrees - 32, radius))
    return path


def _cell(family: Recurrent, area: QRectF, scale: float) -> Diagram:
    count, middle = family.units, area.center()
    radius = min(area.height() / (8.6 if count > 1 else 5), area.width() / 16, 22 * scale)
    tall = min(area.height() / 2 - (_LOOP_REACH + 0.3) * radius, 3.2 * radius)
    wide = min(0.13 * area.width(), 3 * radius) if count > 2 else 0
    corners = {1: [(0, 0)], 2: [(0, -1), (0, 1)], 3: [(-1, -1), (-1, 1), (1, 0)]}
    offsets = corners.get(count, [(-1, -1), (-1, 1), (1, -1), (1, 1)])
    units = [middle + QPointF(wide * x, tall * y) for x, y in offsets]
    reach = min(area.width() / 2 - radius - 2, 9 * radius)
    start, end = middle - QPointF(reach, 0), middle + QPointF(reach, 0)
    half = QPointF(wide + 2.3 * radius, tall * (count > 1) + (_LOOP_REACH + 0.25) * radius)
    diagram = Diagram(radius, units, ends=(start, end), cell=QRectF(middle - half, middle + half))
    for unit, place in enumerate(units):
        diagram.wires.append((Shared("W", (unit,)), _wire(start, place, radius)))
        diagram.wires.append((Shared("V", (unit,)), _wire(place, end, radius)))
        for earlier, origin in enumerate(units):
            outward = 270 if offsets[unit][1] > 0 else 90
            path = _loop(place, radius, outward) if earlier == unit else _wire(origin, place, radius, 24)
            diagram.wires.append((Shared("U", (unit, earlier)), path))
    aside = QPointF((reach + half.x()) / 2, -tall * (count > 1) / 2 - radius)
    diagram.letters = {
        "W": middle + QPointF(-aside.x(), aside.y()),
        "U": middle - half + QPointF(0.7, 0.8) * radius,
        "V": middle + aside,
    }
    return diagram


def _free_direction(choices: tuple[int, ...], taken: list[float]) -> int:
    """The first direction that is well clear of the node's edges, or else the one farthest from them."""

    def clearance(choice: int) -> float:
        return min([_CLEAR_DEGREES, *(abs((angle - choice + 180) % 360 - 180) for angle in taken)])

    return max(choices, key=clearance)


def _graph(family: MessagePassing, area: QRectF, scale: float) -> Diagram:
    radius = min(area.width() / (3.1 * family.nodes), area.height() / 7.5, 20 * scale)
    side = max(1.3 * radius, 20 * scale)
    inner = area.adjusted(side, (_LOOP_REACH + 0.15) * radius, -side, -radius - 15 * scale)
    spare = max(inner.height() - 0.4 * inner.width(), 0) / 2
    inner.adjust(0, spare, 0, -spare)
    units = [
        QPointF(inner.left() + x * inner.width(), inner.bottom() - y * inner.height())
        for x, y in node_places(family)
    ]
    wires, values = [], []
    for node, place in enumerate(units):
        taken = [QLineF(place, units[sum(edge) - node]).angle() for edge in family.edges if node in edge]
        wires.append((Shared("S"), _loop(place, radius, _free_direction((90, 125, 55), taken))))
        direction = _free_direction((270, 0, 180), taken)
        # A number at the side stands a little high, clear of the loop of a node below.
        gap, lift = (8, 0.0) if direction == 270 else (19, 0.6 * radius)
        values.append(_toward(place, direction, radius + gap * scale) - QPointF(0, lift))
    for one, other in family.edges:
        wires.append((Shared("M"), _wire(units[one], units[other], radius, 16)))
        wires.append((Shared("M"), _wire(units[other], units[one], radius, 16)))
    letters = {"S": units[0] - QPointF(0, _LOOP_REACH * radius + 8 * scale)}
    if family.edges:
        letters["M"] = QLineF(*(units[end] for end in family.edges[-1])).center() - QPointF(0, 1.1 * radius)
    return Diagram(radius, units, wires, letters, values)


def _groups(family: Family) -> dict[str, list[list[Shared]]]:
    """For each letter, its columns. A row holds the weights of one unit."""
    if isinstance(family, MessagePassing):
        return {letter: [[Shared(letter)]] for letter in "SMbVc"}
    units = range(family.units)
    vectors = {letter: [[Shared(letter, (unit,)) for unit in units]] for letter in "WbV"}
    matrix = [[Shared("U", (unit, earlier)) for unit in units] for earlier in units]
    return {"W": vectors["W"], "U": matrix, "b": vectors["b"], "V": vectors["V"], "c": [[Shared("c")]]}


def _table_size(family: Family, row_height: float, scale: float) -> QSizeF:
    groups = _groups(family)
    columns, rows = sum(map(len, groups.values())), len(groups["b"][0])
    width = columns * _CELL_WIDTH + (len(groups) - 1) * _GROUP_GAP
    return QSizeF(width, _HEADING_HEIGHT + rows * row_height) * scale


def _table(family: Family, area: QRectF, scale: float) -> tuple[dict[str, QRectF], dict[Shared, QRectF]]:
    """The headings, and a cell for each weight."""
    groups, gap, top = _groups(family), _GROUP_GAP * scale, area.top() + _HEADING_HEIGHT * scale
    width = (area.width() - (len(groups) - 1) * gap) / sum(map(len, groups.values()))
    height, left = (area.bottom() - top) / len(groups["b"][0]), area.left()
    headings: dict[str, QRectF] = {}
    cells: dict[Shared, QRectF] = {}
    for letter, columns in groups.items():
        headings[letter] = QRectF(left, area.top(), width * len(columns), top - area.top())
        for column in columns:
            for row, shared in enumerate(column):
                cells[shared] = QRectF(left, top + row * height, width, height)
            left += width
        left += gap
    return headings, cells


@dataclass(frozen=True)
class Places:
    diagram: Diagram
    headings: dict[str, QRectF]
    cells: dict[Shared, QRectF]


@lru_cache(maxsize=4)
def arrange_folded(family: Family, width: int, height: int, row_height: int, scale: float) -> Places:
    """The table goes beside the diagram in a wide figure, and else below it."""
    area = QRectF(1, 1, width - 2, height - 2)
    table = QRectF(QPointF(), _table_size(family, row_height, scale))
    is_wide = width > 1.9 * height and width > 420 * scale
    share = 0.52 if isinstance(family, Recurrent) else 0.4
    table.setSize(table.size().boundedTo(QSizeF(area.width() * (share if is_wide else 1), area.height())))
    table.moveCenter(area.center())
    if is_wide:
        table.moveRight(area.right())
        area.setRight(table.left() - 14 * scale)
    else:
        table.setHeight(min(table.height(), 0.55 * height))
        table.moveBottom(area.bottom())
        area.setBottom(table.top() - 2 * scale)
    diagram = _cell(family, area, scale) if isinstance(family, Recurrent) else _graph(family, area, scale)
    return Places(diagram, *_table(family, table, scale))
