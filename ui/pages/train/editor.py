"""The graph as an editor: controls above the layers, dragging to link, and a menu on everything."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QLineEdit, QWidget

from playground.network import editing
from playground.network.links import Link, Unit
from playground.project import Project

from ...base.keys import DELETE_KEYS
from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.network.additions import Darkness
from ...figures.network.arrangement import Arrangement
from ...figures.network.functions import FunctionGraph
from ...figures.network.geometry import Geometry, Spacing
from ...panels.own_figures import OwnNetwork, network_in
from ...runtime.frame import Frame
from ...runtime.state import State
from .fading import FadingMask
from .layer_controls import HEADER_HEIGHT, LayerHeader
from .weights_dialog import type_weight

# The units stand closer than usual, so that all of them fit above the card with the folded form.
_FAMILY_SPACING = Spacing(20, 130)


def _with_tie(link: Link, other: Link, project: Project) -> Project:
    """The link that was chosen first keeps its weight, and the other takes it."""
    tied = project.edited(editing.tie(project.experiment.architecture, link, other))
    return tied.with_weight(link, project.weight(link))


class GraphEditor(FunctionGraph):
    """A recurrent or graph network has no controls over single layers, since they would break its pattern."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme)
        self._state = state
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.add_key_pointer()
        self._focus_after_typing: QWidget = self
        self.header = LayerHeader(theme, state, self)
        self.weight_field = QLineEdit(self, alignment=Qt.AlignmentFlag.AlignCenter)
        self.weight_field.hide()
        self.weight_field.editingFinished.connect(self._take_typed_weight)
        self._mask = FadingMask(self)
        self._edited: Link | None = None
        self._tying: Link | None = None
        self._drag: tuple[Unit, QPointF] | None = None
        state.noticed.connect(self._give_up_tying)
        self.arranged.connect(self._place_header)

    @classmethod
    def paper_kind(cls) -> type[FunctionGraph]:
        return OwnNetwork

    def layer_title(self, layer: int, room: float) -> str:
        """No title is painted above a hidden layer, since a button stands there."""
        if self.family:
            return super().layer_title(layer, room)
        depth = self.project.network.architecture.depth
        if layer == depth and self._is_mixture:
            return tr("Components")
        return "" if 0 < layer < depth else names.layer_heading(self.project, layer)

    def arrange(self) -> Arrangement:
        if self.family:
            return replace(super().arrange(), spacing=_FAMILY_SPACING)
        return replace(super().arrange(), column_width=self.theme.px(110), header_height=HEADER_HEIGHT)

    def present(self, frame: Frame) -> None:
        if self._is_editing and frame.project.network.layout is not self.project.network.layout:
            self._cancel_edit()  # In another network, the unit or link may be a different one, or gone.
        if not self.is_blank and frame.project.network.layout is not self.project.network.layout:
            self._mask.clear()
        self._mask.follow(frame.dropped, frame.is_training)
        self.show_network(network_in(frame))
        if self.family:
            self.hint = tr("Point at a link to see its copies · double-click to edit · right-click for more")
        elif frame.project.dataset.image:
            self.hint = tr("Point at a map to see what a unit sees · double-click a weight to edit it")
        else:
            self.hint = tr(
                "Drag between units to link them · double-click a weight to edit it · right-click for more"
            )
        self._place_header()
        if self._state.is_current:
            self.header.present(frame.project)

    def darkness(self) -> Darkness:
        return self._mask.darkness

    def _place_header(self) -> None:
        self.header.place(None if self.family else self.places)

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        super().draw_network(painter, geometry)
        if self._drag is not None and (start := geometry.rect(self._drag[0])):
            painter.setPen(QPen(self.theme.color("ink"), 2 * self.theme.scale, Qt.PenStyle.DashLine))
            painter.drawLine(start.center(), self._drag[1])

    def draw_enlarged(self, painter: QPainter, unit: Unit) -> None:
        if self._drag is None:
            super().draw_enlarged(painter, unit)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        thing, tying, self._tying = self.thing_at(event.position()), self._tying, None
        if tying is not None:
            self._state.noticed.emit("")
            if isinstance(thing, Link):
                self._state.change(partial(_with_tie, tying, thing))
        elif isinstance(thing, tuple):
            self._drag = (thing, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._drag is not None:
            self._drag = (self._drag[0], event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        end = self.places.unit_at(event.position())
        if drag is not None and end is not None and not self._is_on_one_map(drag[0], end):
            self._state.edit_network(lambda old: editing.add_links(old, [(drag[0], end)]))
        self.update()

    def _is_on_one_map(self, start: Unit, end: Unit) -> bool:
        """A drag within one map, or within one dense unit, is a click that slipped, and adds no link."""
        positions = self.project.network.architecture.positions(end[0])
        return start[0] == end[0] and start[1] // positions == end[1] // positions

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if link := self.weight_at(event.position()):
            self.edit_weight(link, event.position().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (thing := self.thing_at(QPointF(event.pos()))) is not None:
            edit = partial(self.edit_weight, place=event.pos())
            from .graph_menu import graph_menu  # Not needed to open the window.

            graph_menu(self, self._state, thing, edit, self._begin_tying).popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        thing = self.pointed
        if event.key() == Qt.Key.Key_Escape:
            self._cancel_edit()
            self._state.noticed.emit("")
        elif event.key() in DELETE_KEYS and isinstance(thing, Link):
            self._state.edit_network(lambda old: editing.remove_link(old, thing))
        elif event.key() in DELETE_KEYS and isinstance(thing, tuple):
            self._state.edit_network(lambda old: editing.remove_unit(old, thing))
        else:
            event.ignore()

    @property
    def _is_editing(self) -> bool:
        return any(each is not None for each in (self._drag, self._edited, self._tying))

    def _cancel_edit(self) -> None:
        if self._tying is not None:
            self._state.noticed.emit("")
        self._edited = self._tying = self._drag = None
        self.weight_field.hide()

    def _keyboard_holder(self) -> QWidget:
        return self.key_pointer if self.window().focusWidget() is self.key_pointer else self

    def _begin_tying(self, link: Link) -> None:
        self._keyboard_holder().setFocus()
        self._state.noticed.emit(tr("Click the link that should share this weight, or press Esc."))
        self._tying = link

    def _give_up_tying(self) -> None:
        """Once the prompt has gone, a click on a link must not tie it unasked."""
        self._tying = None

    def edit_weight(self, link: Link, place: QPoint) -> None:
        self._edited, field = link, self.weight_field
        self._focus_after_typing = self._keyboard_holder()
        field.setAccessibleName(names.link_name(self.project, link))
        field.setText(short(self.project.weight(link), 6))
        field.resize(self.theme.px(104), field.sizeHint().height())
        left = min(max(place.x() - field.width() // 2, 0), self.width() - field.width())
        field.move(left, min(place.y() - field.height() // 2, self.height() - field.height()))
        self.pointed = None
        self.update()
        field.show()
        field.setFocus()
        field.selectAll()

    def _take_typed_weight(self) -> None:
        link, self._edited = self._edited, None
        self._focus_after_typing.setFocus()
        self.weight_field.hide()
        if link is not None and self.weight_field.isModified():
            type_weight(self._state, link, self.weight_field.text())
