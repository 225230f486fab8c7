"""A stop's calculation as pictures: patches, kernels and maps, each a grid with its numbers in place."""

import math
from dataclasses import replace

import numpy as np

from playground.arrays import Array, Mask
from playground.network.layers import Subsampling
from playground.network.links import BIAS, MIXTURE, SCALE, SHIFT
from playground.network.maps import OUTSIDE, Shape
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk

from ...base.text import short, tr
from ...figures.explanation import Cell, Grid

Lines = list[list[Grid]]


def _cells(mask: Mask | None) -> frozenset[Cell]:
    return frozenset(() if mask is None else ((row, column) for row, column in np.argwhere(mask).tolist()))


def _grid(
    title: str,
    values: Array | float,
    tone: str = "ink",
    sign: str = "",
    marked: Mask | None = None,
    padding: Mask | None = None,
) -> Grid:
    rows = np.atleast_2d(values).tolist()
    cells = tuple(tuple(None if math.isnan(value) else value for value in row) for row in rows)
    return Grid(title, cells, tone, sign, _cells(marked), _cells(padding))


def _products(left: Array, right: Array) -> Grid:
    products = left * right
    return _grid(tr("products, sum {value}", value=short(float(np.nansum(products)), 4)), products, sign="=")


def mask_of(shape: Shape, units: object) -> Mask:
    """An array of this shape that is True at the units with these numbers."""
    return np.isin(np.arange(shape.size), np.asarray(units)).reshape(shape)


def _map_title(layer: int, number: int) -> str:
    return tr("map {map}, layer {layer}", map=number + 1, layer=layer) if layer else tr("image")


class _Pictures:
    """Has one method for each phase, which returns that phase's lines of grids."""

    def __init__(self, walk: Walk) -> None:
        self.trace, self.stop, self.layer = walk.trace, walk.stop, walk.stop.layer
        self.architecture = architecture = walk.trace.network.architecture
        self.shapes, self.windows = architecture.shapes, architecture.windows(self.layer)
        self.subsamples = not architecture.layer(self.layer).has_weights
        self.has_additions = self.trace.has_additions(self.layer)
        self.worked = [number for _, number in walk.units]
        # Only this one of a maxout unit's pieces is drawn.
        self.piece = walk.stop.link.piece if walk.stop.link else self.trace.active_piece(walk.units[0])
        # The map or the dense unit whose weights the stop works on. It is None for a whole layer.
        self.owner = self.stop.map if self.windows else self.stop.unit
        self.maps = [number // architecture.positions(self.layer) for number in self.worked]

    def _shape(self, layer: int) -> Shape:
        shape = self.shapes[layer]
        assert shape is not None
        return shape

    def _activities(self, layer: int) -> Array:
        return self.trace.activities(layer).reshape(self._shape(layer))

    def _own(self, title: str, values: Array, number: int, tone: str, sign: str = "") -> Grid:
        """One map of this layer, with the position that is worked out marked."""
        shape = self._shape(self.layer)
        marked = mask_of(shape, self.worked)[number] if self.stop.phase < Phase.GRADIENT else None
        return _grid(title, values.reshape(shape)[number], tone, sign, marked)

    def _titled(self, title: str) -> str:
        has_pieces = self.architecture.layer(self.layer).pieces > 1
        return tr("{title}, piece {piece}", title=title, piece=self.piece + 1) if has_pieces else title

    def _sources(self) -> list[tuple[int, Shape]]:
        """The layers of maps that feed this one, each with the shape of one unit's weights from it."""
        if windows := self.windows:
            return [(self.layer - 1, Shape(windows.source.maps, windows.kernel, windows.kernel))]
        return [(n, shape) for n in self.architecture.sources(self.layer) if (shape := self.shapes[n])]

    def forward(self) -> Lines:
        if self.stop.unit is None:
            maps = self.maps if self.windows else []
            return [line for number in maps for line in self._forward_map(number)]
        unit, lines = (self.layer, self.stop.unit), []
        if isinstance(layer := self.architecture.layer(self.layer), Subsampling):
            square = (layer.kernel, layer.kernel)
            shares, window = (part.reshape(square) for part in self.trace.incoming(unit, 0, self.layer - 1))
            title, winner = (tr("largest"), shares > 0) if layer.takes_maximum else (tr("mean"), None)
            result = _grid(title, self.trace.activity(unit), "forward", "→")
            return [[_grid(tr("window"), window, "forward", marked=winner), result]]
        weights_title = self._titled(tr("kernel") if self.windows else tr("weights"))
        for source, shape in self._sources():
            weights, seen = (part.reshape(shape) for part in self.trace.incoming(unit, self.piece, source))
            outside = np.zeros(shape, bool)
            if self.windows:
                patches = self.windows.patches
                outside = (patches[:, unit[1] % patches.shape[1]] == OUTSIDE).reshape(shape)
            for n in range(shape.maps):
                patch_title = tr("patch of map {map}", map=n + 1) if source else tr("patch")
                title = patch_title if self.windows else _map_title(source, n)
                first = _grid(title, seen[n], "forward", padding=outside[n])
                second = _grid(weights_title, weights[n], sign="×")
                lines.append([first, second, _products(seen[n], weights[n])])
        return lines

    def _forward_map(self, number: int) -> Lines:
        trace, layer, [(source, kernel)] = self.trace, self.layer, self._sources()
        unit = self.worked[self.maps.index(number)]
        seen = mask_of(self._shape(source), list(self.architecture.fed_by(layer, {unit})))
        inputs = [
            _grid(_map_title(source, n), values, "forward", marked=seen[n])
            for n, values in enumerate(self._activities(source))
            if n == number or not self.subsamples
        ]
        result = self._own(_map_title(layer, number), trace.activities(layer), number, "forward", "→")
        if self.subsamples:
            return [[*inputs, result]]
        kernels = trace.matrix(layer, source)[self.piece, number].reshape(kernel)
        net_inputs = self._own(
            self._titled(tr("net inputs")), trace.net_inputs(layer)[self.piece], number, "ink"
        )
        pairs = [
            [grid, _grid(self._titled(tr("kernel")), kernels[n], sign="∗")] for n, grid in enumerate(inputs)
        ]
        if self.has_additions:
            sums = [[*pair, replace(net_inputs, sign="→")] for pair in pairs if self.stop.map is not None]
            return [*sums, *self._forward_steps(number, net_inputs, result)]
        if len(pairs) == 1:
            return [[*pairs[0], result]]
        if self.stop.map is not None:
            title = tr("map {map}, from all {count}", map=number + 1, count=len(pairs))
            return [[*pair, replace(result, title=title)] for pair in pairs]
        return [[net_inputs, result]]

    def _of_piece(self, rows: Array) -> Array:
        """The drawn piece of the followed example, out of a whole batch."""
        return rows[:, self.trace.column].reshape(-1, self._shape(self.layer).size)[self.piece]  # type: ignore[no-any-return]

    def _mask_factors(self, number: int) -> list[Grid]:
        if (drop := self.trace.network.dropouts.get(self.layer)) is None:
            return []
        factors = np.asarray(drop.factors(self.trace.tape))[:, self.trace.column]
        return [self._own(tr("mask / (1 − p)"), factors, number, "ink", "×")]

    def _forward_steps(self, number: int, net_inputs: Grid, result: Grid) -> Lines:
        """From a map's net inputs to its activities, through normalization, dropout and a residual link."""
        trace, layer, first = self.trace, self.layer, [net_inputs]
        if trace.standardization(layer):
            standardized = self._of_piece(trace.batch_inner(layer, "standardized"))
            first.append(self._own(self._titled(tr("standardized")), standardized, number, "ink", "→"))
        after = self._mask_factors(number)
        if (source := self.architecture.residual_source(layer)) is not None:
            after.append(
                self._own(_map_title(source, number), trace.activities(source), number, "forward", "+")
            )
        if not after:
            return [[*first, result]]
        values = trace.batch_inner(layer, "function")[:, trace.column]
        activated = self._own(tr("after the activation"), values, number, "forward")
        return [[*first, replace(activated, sign="→")], [activated, *after, replace(result, sign="=")]]

    def _backward_steps(self, number: int) -> Lines:
        """From what comes back to a map's activities to its deltas, through the same additions."""
        trace, layer = self.trace, self.layer
        title = self._titled(tr("deltas of map {map}", map=number + 1))
        deltas = self._own(title, trace.deltas(layer)[self.piece], number, "backward", "=")
        factors = [
            self._own(tr("slopes"), trace.slopes(layer)[self.piece], number, "ink"),
            self._own(tr("what comes back"), trace.returned(layer), number, "backward", "×"),
            *self._mask_factors(number),
        ]
        if not trace.standardization(layer):
            return [[*factors, deltas]]
        scale = _grid(tr("scale"), trace.matrix(layer, SCALE)[self.piece, number], sign="×")
        adjoints = self._of_piece(trace.batch_inner_adjoints(layer, "standardized"))
        titles = tr("direct"), tr("through the mean"), tr("through the variance")
        routes = [
            self._own(name, self._of_piece(route), number, "backward", sign)
            for name, route, sign in zip(titles, trace.batch_routes(layer), ("", "+", "+"), strict=True)
        ]
        return [[*factors, scale, self._own("δ\u0302", adjoints, number, "backward", "=")], [*routes, deltas]]

    def backward(self) -> Lines:
        if not self.windows:
            return []
        later = self.architecture.windows(self.layer + 1)
        if self.stop.unit is None or later is None:
            return [line for number in self.maps for line in self._backward_map(number)]
        side, unit = later.kernel, self.stop.unit
        if not self.architecture.layer(self.layer + 1).has_weights:
            return self._handed_back(unit) or self._backward_map(self.maps[0])
        weights, deltas = (
            part.reshape(-1, side, side) for part in self.trace.outgoing((self.layer, unit), self.layer + 1)
        )
        maps = self._shape(self.layer + 1).maps
        return [
            [
                _grid(tr("deltas of map {map}", map=n % maps + 1), deltas[n], "backward"),
                _grid(tr("kernel, turned 180°"), weights[n], sign="×"),
                _products(deltas[n], weights[n]),
            ]
            for n in range(len(deltas))
        ]

    def _handed_back(self, unit: int) -> Lines:
        """One line for each subsampling window that holds the unit: how the window's delta is shared out."""
        later, number, lines = self.layer + 1, self.maps[0], []
        windows, positions = self.architecture.windows(later), self.architecture.positions(later)
        assert windows is not None
        square = (windows.kernel, windows.kernel)
        for position in np.flatnonzero((windows.patches == unit).any(axis=0)).tolist():
            delta = self.trace.delta((later, number * positions + position))
            shares = self.trace.shares(later)[number, :, position].reshape(square)
            own = (windows.pool(number * positions + position) == unit).reshape(square)
            lines.append(
                [
                    _grid(tr("window’s delta"), delta, "backward"),
                    _grid(tr("shares"), shares, sign="×", marked=own),
                    _grid(tr("handed back"), delta * shares, "backward", "=", own),
                ]
            )
        return lines

    def _backward_map(self, number: int) -> Lines:
        trace, layer = self.trace, self.layer
        if self.has_additions:
            return self._backward_steps(number)
        title = self._titled(tr("deltas of map {map}", map=number + 1))
        deltas = trace.deltas(layer)[self.piece]
        if not self.architecture.layer(layer + 1).has_weights and not trace.residual_ends(layer):
            later = trace.deltas(layer + 1).reshape(self._shape(layer + 1))[number]
            first = _grid(tr("deltas of layer {layer}", layer=layer + 1), later, "backward")
            title = title if self.subsamples else tr("{title}, after the slopes", title=title)
            return [[first, self._own(title, deltas, number, "backward", "→")]]
        if self.subsamples:
            return [[self._own(title, deltas, number, "backward")]]
        return self._backward_steps(number)

    def _by_source_map(self) -> list[tuple[int, Shape, int, Mask]]:
        """For each map that the stop's weights come from: (layer, shape, map, mask of the stop's weight)."""
        link, found = self.stop.link, []
        entry: object = (
            [] if link is None else link.source_unit if self.stop.entry is None else self.stop.entry
        )
        for source, shape in self._sources():
            own = mask_of(shape, entry)
            for n in range(shape.maps):
                if link is None or (link.source == source and own[n].any()):
                    found.append((source, shape, n, own[n]))
        return found

    def gradient(self) -> Lines:
        trace, layer, link, owner, lines = self.trace, self.layer, self.stop.link, self.owner, []
        if (
            owner is None or trace.batch.size > 1
        ):  # These grids hold one example, and would not give the mean.
            return []
        deltas = trace.deltas(layer)[self.piece]
        if self.windows:
            delta_grid = self._own(self._titled(tr("deltas")), deltas, owner, "backward")
        else:
            delta_grid = _grid(self._titled(tr("delta")), deltas[owner], "backward")
        if self.windows and link and not link.joins_units:
            left, right = (part.reshape(self._shape(layer)[1:]) for part in trace.gradient_factors(link))
            total = _grid(tr("sum"), float((left * right).sum()), "backward", "→")
            if link.source == BIAS:
                return [[delta_grid, total]]
            returned, factors = _grid(tr("what comes back"), left, "backward"), tr("slopes")
            if link.source == SHIFT:
                return [[returned, total]]
            factors = tr("standardized") if link.source == SCALE else factors
            return [[returned, _grid(factors, right, sign="×"), total]]
        for source, shape, n, own in self._by_source_map():
            gradients = trace.error_gradients(layer, source)[self.piece, owner].reshape(shape)[n]
            title = tr("error’s gradient") if trace.minimized.penalties else tr("gradient")
            source_title, activities = _map_title(source, n), self._activities(source)[n]
            if not self.windows:
                seen, sign = _grid(source_title, activities, "forward", "×", own), "="
            elif link is None:
                seen, sign = _grid(source_title, activities, "forward", "∗"), "="
            else:
                under = trace.gradient_factors(link)[1].reshape(self._shape(layer)[1:])
                padding, sign = np.isnan(under), "→"
                seen = _grid(tr("under this entry"), np.nan_to_num(under), "forward", "×", padding=padding)
            lines.append([delta_grid, seen, _grid(title, gradients, "backward", sign, own)])
        return lines

    def update(self) -> Lines:
        trace, layer, owner, lines = self.trace, self.layer, self.owner, []
        if owner is None:
            return []
        for source, shape, n, own in self._by_source_map():
            before, after = trace.matrix(layer, source), trace.matrix(layer, source, True)
            matrices = before, trace.gradients(layer, source), after
            old, gradients, new = (matrix[self.piece, owner].reshape(shape)[n] for matrix in matrices)
            weights_title = tr("kernel") if self.windows else tr("weights")
            title = tr("on map {map}", map=n + 1) if source else weights_title
            lines.append(
                [
                    _grid(self._titled(title), old, marked=own),
                    _grid(tr("gradient"), gradients, "backward", ",", own),
                    _grid(tr("after the update"), new, sign="→", marked=own),
                ]
            )
        return lines


def grids_of(walk: Walk) -> Lines:
    trace, stop, image = walk.trace, walk.stop, walk.trace.network.architecture.image
    if image is None or stop.layer == MIXTURE or stop.softmax or stop.phase in (Phase.ERROR, Phase.AFTER):
        return []
    if stop.phase == Phase.INPUT:
        pixels = trace.activities(0).reshape(image)
        if not trace.project.experiment.data.standardize:
            return [[_grid(tr("inputs x"), pixels, "forward")]]
        raw = _grid(tr("pixels u"), trace.inputs.reshape(image))
        return [[raw, _grid(tr("inputs x"), pixels, "forward", "→")]]
    pictures = _Pictures(walk)
    return {
        Phase.FORWARD: pictures.forward,
        Phase.BACKWARD: pictures.backward,
        Phase.GRADIENT: pictures.gradient,
        Phase.UPDATE: pictures.update,
    }[stop.phase]()
