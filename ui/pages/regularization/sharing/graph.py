"""The network, with each link in the color of the component that is most responsible for its weight."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from playground.arrays import Indices
from playground.files.spreadsheet import Columns
from playground.network.links import Link, Unit
from playground.topics.regularization.weight_clusters import Clusters, Components

from ....base.text import fixed, tr
from ....figures.network.functions import FunctionGraph
from ....figures.network.geometry import Geometry
from ....figures.network.links import MOST_DRAWN_LINKS, link_width
from ....panels.own_figures import network_in
from ....runtime.frame import Frame
from ....widgets.colors import component_color
from ....widgets.legend import Key
from ....widgets.pictures import draw_frame, draw_picture
from .histogram import component_keys


class ComponentGraph(FunctionGraph):
    name = "weight-components"
    _components: Components | None = None

    def present(self, frame: Frame) -> None:
        found = frame.found("clusters", Clusters)
        self._components = components = found.components if found else None
        self.show_network(network_in(frame))
        if components is None:
            return
        layout = frame.project.network.layout
        # For each slot; −1 where it is frozen or not shared.
        self._owners: Indices = np.where(layout.free, components.owners[layout.weight_of_slot], -1)
        self.caption = tr("A weight has its component’s color; point at one for the responsibility.")
        self.outer_keys = component_keys(self.theme, len(components.means))
        if frame.project.network.architecture.frozen:
            self.outer_keys.append(Key(tr("frozen"), "dashed", self.theme.hex("faint")))

    def _color(self, owner: int, opacity: float = 1.0) -> QColor:
        return (
            self.theme.color("faint", opacity) if owner < 0 else component_color(self.theme, owner, opacity)
        )

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        if self._components is None:
            super().draw_network(painter, geometry)
            return
        pointed = self.pointed
        lit = [] if pointed is None else [geometry.number_of[k] for k in self._lit_links(geometry, pointed)]
        every, opacity = np.arange(len(geometry.links)), 0.2 if lit else 0.8
        self.draw_or_keep(
            painter,
            (geometry, opacity, self._owners.tobytes()),
            self.link_weights(geometry),
            lambda target: self._draw_links(target, geometry, every, opacity),
        )
        self._draw_links(painter, geometry, np.array(lit, np.intp), 1.0)
        self._draw_units(painter, geometry)
        if self._is_on_images:
            self._color_kernels(painter, geometry)

    def _draw_links(self, painter: QPainter, geometry: Geometry, numbers: Indices, opacity: float) -> None:
        weights, owners = self.link_weights(geometry), self._owners[geometry.slots]
        numbers = numbers[np.argsort(np.abs(weights[numbers]))][-MOST_DRAWN_LINKS:]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if not geometry.is_curved:
            for owner in np.unique(owners[numbers]).tolist():
                points = geometry.ends[numbers[owners[numbers] == owner]].reshape(-1, 2)
                painter.setPen(QPen(self._color(owner, opacity**2), 1.0))
                painter.drawPath(pg.arrayToQPath(points[:, 0], points[:, 1], connect="pairs"))
            return
        for number in numbers.tolist():
            style = Qt.PenStyle.SolidLine if owners[number] >= 0 else Qt.PenStyle.DashLine
            width = link_width(self.theme, weights[number])
            painter.setPen(QPen(self._color(owners[number], opacity), width, style, Qt.PenCapStyle.FlatCap))
            painter.drawPath(geometry.path(number))

    def _color_kernels(self, painter: QPainter, geometry: Geometry) -> None:
        assert self._components is not None
        owners = (*range(len(self._components.means)), -1)
        palette = np.array([self._color(owner).getRgb() for owner in owners], np.uint8)
        for kernel, box in geometry.kernels.items():
            draw_picture(painter, self.theme, box, palette[self._owners[geometry.kernel_slots[kernel]]])
        if isinstance(self.pointed, Link) and (cell := geometry.weight_rect(self.pointed)):
            draw_frame(painter, self.theme, cell)

    def describe(self, thing: Unit | Link) -> str:
        text = super().describe(thing)
        if self._components is None or not isinstance(thing, Link):
            return text
        weight = self.project.network.layout.weight_number(thing)
        if weight is None or (owner := int(self._components.owners[weight])) < 0:
            return text
        # First, since a long name is cut short at its end.
        return tr(
            "Component {number}, responsibility {share} · {link}",
            number=owner + 1,
            share=fixed(self._components.responsibilities[owner, weight], 2),
            link=text,
        )

    def numbers(self) -> Columns:
        if self._components is None:
            return super().numbers()
        layout = self.project.network.layout
        owners, weights = self._owners[layout.present], layout.weight_of_slot[layout.present]
        shares = self._components.responsibilities[owners, weights]
        return [
            *super().numbers(),
            ("component", [str(owner + 1) if owner >= 0 else "" for owner in owners]),
            ("responsibility", np.where(owners >= 0, shares, 0.0)),
        ]
