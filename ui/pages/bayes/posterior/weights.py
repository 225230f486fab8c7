"""The posterior in weight space: its ellipse on the error surface, and each weight's σ in the graph."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.network.links import BIAS, Link, Unit
from playground.posterior.gaussian import Posterior
from playground.topics.bayes.studies import EllipseView
from playground.topics.surface.error_surface import RESOLUTIONS

from ....base.text import fixed, short, tr
from ....base.theme import Theme
from ....figures import names
from ....figures.fit_plot import nearest_cell
from ....figures.heights import height_pixels, point_words
from ....figures.network.functions import FunctionGraph
from ....figures.network.geometry import Geometry
from ....figures.network.picking import WeightPicker
from ....figures.plot import Plot, Scatter
from ....panels.own_figures import network_in
from ....runtime.frame import Frame
from ....widgets.legend import Key
from ..options import BayesOptions
from .analyses import ELLIPSE, POSTERIOR, axis_links

# The link with the largest σ is drawn like a weight of this size.
_WIDEST = 8.0
# Outputs need this many pixels between them for both a name and a σb. If closer, only the name is shown.
_PITCH_FOR_TWO_LINES = 52


def _has_true_outline(view: EllipseView) -> bool:
    """Whether the grid resolves the true contours. It cannot when coarsest, or in the marginal window."""
    return view.kind != "marginal" and len(view.ground.surface.x) > RESOLUTIONS[0]


class EllipsePlot(Plot):
    name = "posterior-ellipse"
    proportions = "framed"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._map = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._contours = self.add_curve(theme.color("ink", 0.2), 1, depth=-5)
        self._conditional = self.add_curve(theme.color("forward"), 2.2)
        self._marginal = self.add_curve(theme.color("backward"), 2.2, "dashed")
        self._true = self.add_curve(theme.color("ink"), 1.5, "dotted", depth=2)
        self._dot = self.add(Scatter(pen=theme.color("card"), brush=theme.color("ink")), 5)
        self._view: EllipseView | None = None

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Ellipse"), ""
        self._view = view = self.take(frame, ELLIPSE, EllipseView)
        if view is None:
            return
        theme, ground = self.theme, view.ground
        section, surface, relief = ground.section, ground.surface, ground.relief
        self.set_map(self._map, height_pixels(theme, relief.heights), surface.x, surface.y)
        self.set_ranges(surface.window[:2], surface.window[2:])
        self.set_line(self._contours, relief.contours)
        self.set_line(self._conditional, section.outline(section.conditional))
        self.set_line(self._marginal, section.outline(section.marginal) if view.kind == "marginal" else None)
        self.set_line(self._true, ground.true_outline if _has_true_outline(view) else None)
        self._dot.setData(pos=section.center[None], size=theme.px(7), antialias=True)
        self._describe(frame, view)
        low, high = tr("{book.error}(w) {value}", value=short(relief.low)), short(relief.high)
        levels = tr("1σ, 2σ") if view.kind == "axes" else tr("conditional 1σ, 2σ")
        keys = [
            Key(high, "ramp", theme.hex("peak"), low_text=low, low_color=theme.hex("valley")),
            Key(levels, "line", theme.hex("forward")),
        ]
        if view.kind == "marginal":
            keys.append(Key(tr("marginal"), "dashed", theme.hex("backward")))
        if _has_true_outline(view):
            keys.append(Key(tr("{book.error} up by ½, 2"), "dotted", theme.hex("ink")))
        self.legend.show_keys(keys)

    def _describe(self, frame: Frame, view: EllipseView) -> None:
        section = view.ground.section
        covariance = section.marginal if view.kind == "marginal" else section.conditional
        x, y = map(short, np.sqrt(covariance.diagonal()))
        if view.kind == "axes":
            self.name_axes(tr("along the widest axis"), tr("along the narrowest"))
            self.subtitle = tr("σ = {x} and {y}, conditional and marginal alike", x=x, y=y)
            self.caption = tr(
                "The two scales differ. For a Gaussian, {book.error} rises by ½ and 2 on the ellipses."
            )
            return
        across, upward = (names.link_name(frame.project, link) for link in view.links)
        self.name_axes(across, upward, tr("Weight upward"))
        if view.kind == "marginal":
            self.subtitle = tr("marginal σ = {x} and {y}", x=x, y=y)
            self.caption = tr("Marginal is wider: the other weights can make up for these two.")
        else:
            self.subtitle = tr("conditional σ = {x} and {y}", x=x, y=y)
            self.caption = tr(
                "Other weights are fixed. For a Gaussian, {book.error} rises by ½ and 2 on the ellipses."
            )

    def read_out(self, point: QPointF) -> str:
        assert self._view is not None
        surface = self._view.ground.surface
        column, row = nearest_cell((surface.x, surface.y), point)
        return point_words(surface, row, column)

    def paper_size(self) -> QSize:
        return QSize(560, 480)

    def numbers(self) -> Columns:
        """The surface on its grid, then the ellipses, in one table."""
        assert self._view is not None
        section, surface = self._view.ground.section, self._view.ground.surface
        series = {"surface": np.reshape(np.meshgrid(surface.x, surface.y), (2, -1))}
        for name, covariance in (("conditional", section.conditional), ("marginal", section.marginal)):
            outline = section.outline(covariance)
            series[name] = outline[:, ~np.isnan(outline[0])]
        x, y = np.hstack(list(series.values()))
        errors = [*map(repr, surface.values.ravel().tolist()), *[""] * (len(x) - surface.values.size)]
        kinds = [name for name, places in series.items() for _ in places[0]]
        return [("series", kinds), ("x", x), ("y", y), ("error", errors)]


class UncertaintyGraph(FunctionGraph):
    """Draws each weight's marginal σ in place of the weight."""

    name = "weight-uncertainty"
    label_prefix = "σ"
    _posterior: Posterior | None = None
    _deviations: Array
    _largest = 0.0
    is_narrow = True
    picker: WeightPicker

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.picker = WeightPicker(self)

    def present(self, frame: Frame) -> None:
        layout = frame.project.network.layout
        self._posterior = posterior = self.take(frame, POSTERIOR, Posterior)
        deviations = posterior.deviations if posterior else np.zeros(layout.size)
        self._deviations = np.where(layout.free, layout.spread(deviations), 0.0)
        self.show_network(network_in(frame))
        self.title, self.subtitle = tr("Uncertainty of the weights"), tr("marginal σ")
        self.caption = tr("A wider link has a larger σ; σb is that of a bias.")
        self.hint = tr("A wider link has a larger σ · click two weights for the ellipse")
        self._largest = float(deviations[layout.weight_sources >= 0].max(initial=0.0))
        words = tr("largest σ of a link: {value}", value=short(self._largest))
        self.outer_keys[0] = Key(words, "line", self.theme.hex("positive"))
        options = frame.options[BayesOptions].posterior
        self.picker.picks = (
            axis_links(frame.project, options) if posterior and options.ellipse != "axes" else []
        )

    def slots(self) -> Array:
        return self._deviations

    def link_weights(self, geometry: Geometry) -> Array:
        # Squared, since a link's width levels off for large weights.
        return _WIDEST * (super().link_weights(geometry) / (self._largest or 1.0)) ** 2

    def labels(self, unit: Unit) -> list[tuple[QRectF, list[Link]]]:
        architecture = self.places.network.architecture
        is_named = unit[0] == architecture.depth and architecture.outputs > 1 and not architecture.image
        is_crowded = is_named and self.places.columns[unit[0]].pitch < self.theme.px(_PITCH_FOR_TWO_LINES)
        return [] if is_crowded else super().labels(unit)

    def _weights(self) -> Array:
        weights = self._posterior.weights if self._posterior else self.project.weights
        return self.project.network.layout.spread(weights)

    def describe(self, thing: Unit | Link) -> str:
        link = thing if isinstance(thing, Link) else Link(*thing, BIAS)
        if not self.project.network.architecture.has(link):
            return super().describe(thing)
        slot, digits = self.project.network.layout.slot(link), self.picture.digits
        weight, name = fixed(self._weights()[slot], digits), names.link_name(self.project, link)
        if not self._deviations[slot]:
            return tr("{weight}, held fixed · {link}", weight=weight, link=name)
        # The numbers come first, since a long name is cut short at its end.
        return f"{weight} ± {fixed(self._deviations[slot], digits)} · {name}"

    def numbers(self) -> Columns:
        present = self.project.network.layout.present
        return [
            super().numbers()[0],
            ("weight", self._weights()[present]),
            ("deviation", self._deviations[present]),
        ]
