"""The maps in the Backprop view's graph: they fill as the walk goes, and each gets a delta map beside it."""

from bisect import bisect_left
from copy import copy

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from playground.arrays import Array, Mask
from playground.topics.backprop.stops import Phase, unit_stop
from playground.topics.backprop.walk import Walk

from ...base.theme import Theme
from ...figures.network.geometry import Geometry
from ...figures.network.maps import draw_field, draw_kernels, draw_maps, draw_wires
from ...panels.timeline import PHASES
from ...widgets.pictures import draw_frame
from .map_grids import mask_of

_GAP = 5


def reached(walk: Walk, phase: Phase, layer: int) -> int:
    """How many units of a layer the walk has been through in this phase."""
    network = walk.trace.network
    return bisect_left(
        range(network.architecture.sizes[layer]),
        True,
        key=lambda number: not walk.stop.has_reached(unit_stop(network, phase, (layer, number))),
    )


def delta_places(theme: Theme, geometry: Geometry, walk: Walk) -> Geometry:
    """A copy of the geometry whose maps are the delta maps found so far, shrunk to fit beside the maps."""
    architecture, places = geometry.network.architecture, copy(geometry)
    places.maps, places.boxes = {}, {}
    layers = {layer for layer, _ in geometry.maps if layer and walk.stop.phase != Phase.AFTER}
    counts = {layer: reached(walk, Phase.BACKWARD, layer) for layer in layers}
    for (layer, number), box in geometry.maps.items():
        if counts.get(layer, 0) > number * architecture.positions(layer):
            room = geometry.left_edge(layer + 1) - box.right() - theme.px(2 * _GAP)
            size = box.size() * min(max(room / box.width(), 0.4), 1.0)
            corner = QPointF(box.right() + theme.px(_GAP), round(box.center().y() - size.height() / 2))
            places.maps[layer, number] = QRectF(corner, size)
    return places


def _shades(walk: Walk, phase: Phase, layer: int, values: Array, least_reach: float) -> Array:
    """The values reached so far, scaled by the largest in the whole layer, so that no color changes later."""
    shades = values / (max(float(np.abs(values).max()), least_reach) or 1.0)
    return shades * (np.arange(len(values)) < reached(walk, phase, layer))


def _mask(walk: Walk, layer: int, units: object) -> Mask:
    shape = walk.trace.network.architecture.shapes[layer]
    assert shape is not None
    return mask_of(shape, units)


def _forward_field(walk: Walk) -> dict[int, Mask]:
    """The position that is worked out, and its patch."""
    architecture, (layer, unit) = walk.trace.network.architecture, walk.units[0]
    patch = list(architecture.fed_by(layer, {unit}))
    return {layer: _mask(walk, layer, unit), layer - 1: _mask(walk, layer - 1, patch)}


def _backward_field(walk: Walk) -> dict[int, Mask]:
    """The position that is worked out, and those of the next layer whose windows hold it."""
    architecture, (layer, unit) = walk.trace.network.architecture, walk.units[0]
    field = {layer: _mask(walk, layer, unit)}
    if (windows := architecture.windows(layer + 1)) and (later := architecture.shapes[layer + 1]):
        is_own = np.arange(later.maps) == unit // windows.source.positions
        maps = is_own if not architecture.layer(layer + 1).has_weights else np.ones(later.maps, bool)
        field[layer + 1] = (maps[:, None] & (windows.patches == unit).any(axis=0)).reshape(later)
    return field


def _draw_halos(painter: QPainter, theme: Theme, places: Geometry, walk: Walk) -> None:
    stop, halo = walk.stop, theme.px(3)
    for (layer, number), box in places.maps.items():
        if layer == stop.layer and stop.map in (None, number):
            painter.fillRect(box.adjusted(-halo, -halo, halo, halo), theme.color(PHASES[stop.phase][1], 0.35))


def _frame_kernels(painter: QPainter, theme: Theme, geometry: Geometry, walk: Walk) -> None:
    """Frame the kernels that the stop multiplies by, or whose gradient or update it works out."""
    stop, tone = walk.stop, PHASES[walk.stop.phase][1]
    if stop.softmax or stop.phase in (Phase.INPUT, Phase.ERROR, Phase.AFTER):
        return
    owner = stop.unit if stop.map is None else stop.map
    if stop.link is not None:
        if cell := geometry.weight_rect(stop.link):
            draw_frame(painter, theme, cell, tone)
        return
    for kernel, box in geometry.kernels.items():
        if stop.phase == Phase.BACKWARD:
            is_lit = kernel.layer == stop.layer + 1 and owner in (None, kernel.source_map)
        else:
            is_lit = kernel.layer == stop.layer and owner in (None, kernel.target)
        if is_lit:
            draw_frame(painter, theme, box, tone, 1.5)


def draw_walk_maps(painter: QPainter, theme: Theme, geometry: Geometry, walk: Walk, ink: Array) -> None:
    """`ink` is the input image, from 0 for the background to 1."""
    trace, stop, architecture = walk.trace, walk.stop, geometry.network.architecture
    after, deltas = stop.phase == Phase.AFTER, delta_places(theme, geometry, walk)
    layers = [layer for layer, shape in enumerate(architecture.shapes) if layer and shape]
    draw_wires(painter, theme, geometry, 0.6)
    if stop.phase != Phase.UPDATE:
        _draw_halos(painter, theme, geometry if stop.phase <= Phase.FORWARD else deltas, walk)
    activities = [_shades(walk, Phase.FORWARD, n, trace.activities(n, after), 1.0) for n in layers]
    draw_maps(painter, theme, geometry, [ink, *activities])
    # Of a maxout unit's pieces, the one that it passes on is drawn.
    active = [
        np.take_along_axis(trace.deltas(n), trace.arguments(n).argmax(axis=0)[None], 0)[0] for n in layers
    ]
    returned = [_shades(walk, Phase.BACKWARD, n, each, 0.0) for n, each in zip(layers, active, strict=True)]
    draw_maps(painter, theme, deltas, [ink, *returned])
    for box in deltas.maps.values():
        draw_frame(painter, theme, box.adjusted(-0.5, -0.5, 0.5, 0.5), "backward", 1.0)
    draw_kernels(painter, theme, geometry, trace.slots(after))
    _frame_kernels(painter, theme, geometry, walk)
    has_one_position = architecture.windows(stop.layer) and len(walk.units) == 1
    if stop.phase == Phase.FORWARD and has_one_position:
        draw_field(painter, theme, geometry, _forward_field(walk))
    elif stop.phase == Phase.BACKWARD and has_one_position:
        draw_field(painter, theme, deltas, _backward_field(walk), "backward")
    elif stop.phase == Phase.GRADIENT and (link := stop.link) and link.joins_units:
        members = [each.source_unit for each in architecture.tied_with(link) if each.source == link.source]
        if architecture.shapes[link.source]:
            draw_field(painter, theme, geometry, {link.source: _mask(walk, link.source, members)})
