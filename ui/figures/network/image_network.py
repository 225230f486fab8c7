"""What a network on images shows in place of its units' functions: their activities for one example."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from playground.arrays import Array
from playground.network.links import BIAS, Link, Unit
from playground.topics.fit.scene import receptive_field

from ...base.text import fixed, short, tr
from ...widgets.colors import MAP_STRENGTH, signed_pixels
from ...widgets.pictures import draw_frame
from .. import names
from .canvas import GraphCanvas
from .maps import draw_field, draw_kernels, draw_maps, draw_wires

_LEAST_SIDE_FOR_NUMBER = 30


def draw_images(painter: QPainter, graph: GraphCanvas, slots: Array) -> None:
    """Maps and kernels, and over them what the unit under the pointer sees."""
    theme, geometry, pointed = graph.theme, graph.places, graph.pointed
    architecture = geometry.network.architecture
    is_on_map = isinstance(pointed, tuple) and architecture.shapes[pointed[0]] is not None
    field = receptive_field(architecture, pointed) if isinstance(pointed, tuple) and is_on_map else None
    draw_wires(painter, theme, geometry, 0.4 if field else 1.0)
    draw_maps(painter, theme, geometry, graph.picture.scene.unit_maps, field)
    draw_kernels(painter, theme, geometry, slots)
    if field:
        draw_field(painter, theme, geometry, field)
    elif isinstance(pointed, Link) and geometry.weight_rect(pointed):
        _frame_ends(painter, graph, pointed)
    elif isinstance(pointed, tuple) and (strip := geometry.strips.get(pointed)):
        draw_frame(painter, theme, strip.box.adjusted(-2, -2, 2, 2))


def _frame_ends(painter: QPainter, graph: GraphCanvas, link: Link) -> None:
    """The units that a kernel's weight multiplies, and those that it feeds."""
    architecture = graph.project.network.architecture
    links = architecture.tied_with(link)
    for ends in (
        {(each.source, each.source_unit) for each in links},
        {(each.layer, each.unit) for each in links},
    ):
        cells = [cell for unit in ends if (cell := graph.places.rect(unit))]
        hull = QRectF()
        for cell in cells if architecture.windows(link.layer) else ():
            hull = hull.united(cell)
        for box in cells if hull.isNull() else [hull]:
            draw_frame(painter, graph.theme, box, "forward")


def draw_activity(painter: QPainter, graph: GraphCanvas, box: QRectF, unit: Unit) -> None:
    """A dense unit, filled by its activity."""
    theme, scene, is_lit = graph.theme, graph.picture.scene, unit == graph.pointed
    shade = scene.unit_maps[unit[0]][unit[1] : unit[1] + 1]
    painter.setBrush(QColor(*signed_pixels(theme, shade, MAP_STRENGTH + 0.1)[0].tolist()))
    painter.setPen(QPen(theme.color("ink" if is_lit else "muted"), 2.2 if is_lit else 1.0))
    painter.drawRoundedRect(box, 3, 3)
    if box.width() >= theme.px(_LEAST_SIDE_FOR_NUMBER):
        value = float(scene.activities[unit[0]][unit[1]])
        text = fixed(round(value, 2), 2) if abs(value) < 9.995 else short(value, 2)
        graph.write(painter, box, text, 10.5, "ink")


def describe_activity(graph: GraphCanvas, unit: Unit, digits: int) -> str:
    project, scene, (layer, number) = graph.project, graph.picture.scene, unit
    name, value = names.unit_name(project, unit), fixed(scene.activities[layer][number], digits)
    if layer == 0 and scene.pixels is not None:
        pixel = short(scene.pixels[number], 4)
        return tr("{unit}: {pixel}, which the network gets as {value}", unit=name, pixel=pixel, value=value)
    text = tr("{unit}: activity {value}", unit=name, value=value)
    if project.network.architecture.has(bias := Link(layer, number, BIAS)):
        text += ", " + tr("bias {value}", value=fixed(graph.number_on(bias), digits))
    if project.network.architecture.shapes[layer] is None:
        return text
    seen = receptive_field(project.network.architecture, unit)[0][0]
    rows, columns = (int(np.count_nonzero(seen.any(axis=axis))) for axis in (1, 0))
    return text + " · " + tr("sees {rows} × {columns} pixels", rows=rows, columns=columns)
