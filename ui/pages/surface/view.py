"""The Surface view: its controls, the error surface, the network and the error curves."""

from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QWidget

from playground.network.links import Link, Unit
from playground.project import Project
from playground.topics.surface.choices import Window
from playground.topics.surface.landscape import Landscape, picked_links

from ...base.text import tr
from ...base.theme import Theme
from ...figures.network.functions import FunctionGraph
from ...figures.network.picking import WeightPicker
from ...figures.plain_prediction import show_plainly
from ...panels.cards import Card, GraphCard, SwitchingCard
from ...panels.example_bar import ExampleBar
from ...panels.network_menu import NetworkMenu
from ...panels.own_figures import OwnPrediction, network_in, prediction_in
from ...panels.status import AnalysisStatus
from ...panels.symmetry_menu import add_symmetry_entries
from ...runtime.frame import Frame
from ...runtime.options import Options
from ...runtime.state import State
from ...runtime.views import PageDeclaration
from ...widgets.controls import detach, row, splitter
from .analyses import ANALYSES, EXAMPLES, RACE, known_racers
from .contours import ContourPlot
from .curves import CutPlot, OneWeightPlot, PathPlot, RacePlot
from .options import SurfaceOptions
from .panel import SurfacePanel, pin, set_plane, set_surface
from .solid import SolidPlot


class PlaneGraph(FunctionGraph):
    follows_weights = True
    is_narrow = True
    picker: WeightPicker

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.picker = WeightPicker(self)

    def present(self, frame: Frame) -> None:
        self.show_network(network_in(frame))
        options = frame.options[SurfaceOptions]
        has_picks = options.kind_for(frame.project) == "weights"
        self.picker.picks = picked_links(frame.project, options.links) if has_picks else []
        if options.kind == "weight":
            self.picker.picks = picked_links(frame.project, options.links[-1:])[:1]
            self.hint = tr("Click a weight to draw the error against it.")
        elif not self.picker.picks:
            self.hint = tr("Right-click a hidden unit to swap or flip it.")
        elif frame.project.dataset.image:
            self.hint = tr("Click two weights, in the kernels or on the links.")
        else:
            self.hint = tr("Click two weights · right-click a unit to swap or flip it")


class PlainFit(OwnPrediction):
    """This view measures no scores and no noise, so its prediction is always plain."""

    def present(self, frame: Frame) -> None:
        show_plainly(self, prediction_in(frame), frame.options.misses if frame.is_plain else "hidden")


class SurfaceView(QWidget, PageDeclaration):
    analyses = ANALYSES
    figure_choices = ("surface.kind", "surface.solid")
    named_figures: ClassVar = {
        **dict.fromkeys((ContourPlot, SolidPlot, PathPlot), ("landscape", "race")),
        CutPlot: ("cut",),
        RacePlot: ("race",),
        OneWeightPlot: ("one-weight",),
    }

    @classmethod
    def with_figures_of(cls, step: Options, options: Options) -> Options:
        if options[SurfaceOptions].kind != step[SurfaceOptions].kind:  # These belong to the other plane.
            options = options.taking(step, "surface.links", "surface.pinned", "surface.window")
        return super().with_figures_of(step, options)

    @classmethod
    def options_for(cls, figure: Any, options: Options, project: Project) -> Options:
        own = options[SurfaceOptions]
        kind = {CutPlot: "cut", OneWeightPlot: "weight"}.get(figure)
        if kind != (None if own.is_plane else own.kind):
            own = own.changed(project, kind=kind, pinned=None, window=None)
        if figure is RacePlot and not known_racers(own):
            own = own.changed(project, racers=SurfaceOptions().racers)
        if figure is RacePlot and not own.fits(project, own.race_start):
            own = own.changed(project, race_start=tuple(project.weights.tolist()))
        return options.with_parts(own)

    @classmethod
    def steadied(cls, frame: Frame) -> Options:
        """The plane stays where it is, and the path grows across it."""
        if (landscape := frame.found("landscape", Landscape)) is None:
            return frame.options
        plane, own = landscape.surface.plane, frame.options[SurfaceOptions]
        pinned = tuple(tuple(vector.tolist()) for vector in (plane.origin, *plane.directions))
        kind, window = landscape.options.kind, landscape.surface.window
        return frame.options.with_parts(own.changed(frame.project, kind=kind, pinned=pinned, window=window))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.panel = SurfacePanel(theme, state)
        self.contours, self.solid, self.cut = ContourPlot(theme), SolidPlot(theme), CutPlot(theme)
        self.contours.clicked.connect(self._descend_from)
        self.contours.moved.connect(self._move_window)
        self.contours.reset_asked.connect(self._reset_window)
        self.solid.turned.connect(lambda turn, tilt: set_surface(state, turn=turn, tilt=tilt))
        self.one_weight = OneWeightPlot(theme)
        self.surface = SwitchingCard(self.contours, self.solid, self.cut, self.one_weight)
        self.status = AnalysisStatus(theme, state)
        self.surface.rows.addWidget(self.status)
        self.graph = PlaneGraph(theme)
        self.graph.picker.picked.connect(self._pick)
        self.graph.picker.menu_asked.connect(self._offer_symmetries)
        self.network = GraphCard(self.graph)
        self.path, self.race = PathPlot(theme), RacePlot(theme)
        self.fit = PlainFit(theme)
        self.curves = SwitchingCard(self.path, self.race, self.fit)
        self.example = ExampleBar(theme, state, EXAMPLES)
        self.curves.rows.addWidget(self.example)
        side = splitter(theme, "surface-side", Qt.Orientation.Vertical, {self.network: 55, self.curves: 45})
        side.setMinimumWidth(theme.px(300))
        cards = splitter(theme, "surface-cards", Qt.Orientation.Horizontal, {self.surface: 55, side: 45})
        self.setLayout(row(self.panel, cards, spacing=theme.px(10)))

    @property
    def cards(self) -> list[Card]:
        return [card for card in (self.surface, self.network, self.curves) if not card.isHidden()]

    def present(self, frame: Frame) -> None:
        options, is_racing = frame.options[SurfaceOptions], RACE.request(frame) is not None
        line = self.cut if options.kind == "cut" else self.one_weight
        self.surface.switch_to(
            line if not options.is_plane else self.solid if options.solid else self.contours
        )
        has_fit = options.kind == "weight" and not frame.project.dataset.image
        self.curves.switch_to(self.race if is_racing else self.fit if has_fit else self.path)
        self.curves.setVisible(is_racing or has_fit or options.is_plane)
        self.panel.present(frame)
        self.status.present(frame)
        holder = self.surface if options.kind == "cut" else self.curves
        if holder.rows.indexOf(self.example) < 0:
            detach(self.example)
            holder.rows.addWidget(self.example)
        shown = self.example.follow(frame)
        for card in self.cards:
            card.present(shown if card is holder else frame)

    def _move_window(self, window: Window) -> None:
        if self.contours.before_zoom is None:
            self.contours.before_zoom = self._state.options[SurfaceOptions]
        pin(self._state, window=window)

    def _reset_window(self, before: SurfaceOptions) -> None:
        set_surface(self._state, kind=before.kind, pinned=before.pinned, window=before.window)

    def _pick(self, link: Link) -> None:
        """Make this weight an axis, in place of the one that was picked first."""
        project = self._state.project
        number_of = project.network.layout.weight_number
        current = picked_links(project, self._state.options[SurfaceOptions].links)
        if number_of(link) is None:
            self._state.noticed.emit(tr("That weight is frozen, so it cannot be an axis."))
            return
        others = [each for each in current if number_of(each) != number_of(link)]
        kind = "weight" if self._state.options[SurfaceOptions].kind == "weight" else "weights"
        set_plane(self._state, kind=kind, links=(*others[-1:], link))

    def _descend_from(self, point: QPointF) -> None:
        state = self._state
        if (landscape := state.frame.found("landscape", Landscape)) is None:
            return
        weights = landscape.surface.plane.weights(np.array([point.x(), point.y()]))
        is_racing = RACE.request(state.frame) is not None
        network = state.project.network
        # A queued edit may change the network first, and then these weights would not fit it.
        state.change(
            lambda project: project.moved_to(weights) if project.network.layout is network.layout else project
        )
        pin(state, race_start=tuple(weights.tolist()) if is_racing else None)
        state.set_playing(not is_racing)

    def _offer_symmetries(self, unit: Unit, place: QPoint) -> None:
        menu = NetworkMenu(self, self._state)
        add_symmetry_entries(menu, self._state, unit)
        menu.popup(place)
