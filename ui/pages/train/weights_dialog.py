"""Every weight in one list, to type or freeze from the keyboard."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTableView, QWidget

from playground.messages import Refusal
from playground.network import editing
from playground.network.links import Link
from playground.project import Project

from ...base.text import explain, parse_number, short, tr
from ...base.theme import Theme
from ...figures import names
from ...runtime.state import State
from ...widgets.controls import button, column, label, row

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_NAME, _VALUE, _FROZEN = range(3)


def toggle_frozen(link: Link, project: Project) -> Project:
    value = project.weight(link)
    is_frozen = project.network.layout.weight_number(link) is None
    return project.edited(
        editing.set_frozen(project.experiment.architecture, link, None if is_frozen else value)
    )


def type_weight(state: State, link: Link, text: str) -> bool:
    """Give the link the typed weight. If the text is not a number, tell the user and return False."""
    try:
        value = parse_number(text)
    except Refusal as refusal:
        state.noticed.emit(explain(refusal))
        return False
    state.change(lambda project: project.with_weight(link, value))
    return True


class _Weights(QAbstractTableModel):
    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._network = state.project.network
        self._links = self._network.layout.links

    def follow_network(self) -> None:
        """An edit that was still under way when the dialog opened may add or remove links."""
        network = self._state.project.network
        # Comparing the links of a large network is too slow for every frame.
        if network.layout is not self._network.layout:
            self._network = network
            if network.layout.links != self._links:
                self.beginResetModel()
                self._links = network.layout.links
                self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._links)

    def columnCount(self, parent: Index | None = None) -> int:
        return 3

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        is_title = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return (tr("Link"), tr("Weight"), tr("Frozen"))[section] if is_title else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        extra = (Qt.ItemFlag.NoItemFlags, Qt.ItemFlag.ItemIsEditable, Qt.ItemFlag.ItemIsUserCheckable)
        return super().flags(index) | extra[index.column()]

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        project, link = self._state.project, self._links[index.row()]
        if not project.network.architecture.has(link):
            return None
        if index.column() == _FROZEN and role == Role.CheckStateRole:
            is_frozen = project.network.layout.weight_number(link) is None
            return Qt.CheckState.Checked if is_frozen else Qt.CheckState.Unchecked
        if index.column() == _FROZEN or role not in (Role.DisplayRole, Role.EditRole):
            return None
        return names.link_name(project, link) if index.column() == _NAME else short(project.weight(link), 10)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        link = self._links[index.row()]
        if index.column() == _FROZEN:
            self._state.change(partial(toggle_frozen, link))
        elif value != self.data(index):
            return type_weight(self._state, link, value)
        return True


class WeightsDialog(QDialog):
    def __init__(self, theme: Theme, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        state.set_playing(False)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Weights"))
        self.table = QTableView()
        self.table.setAccessibleName(tr("Weights"))
        self._weights = _Weights(state, self)
        self.table.setModel(self._weights)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(_VALUE, theme.px(140))
        self.table.setColumnWidth(_FROZEN, theme.px(70))
        self.table.setCurrentIndex(self.table.model().index(0, _VALUE))
        self._problem = label(look="problem", wrap=True)
        hint = label(
            tr("Select a weight and type. Before any training, this sets its initial value too."), "muted"
        )
        buttons = row(None, button(tr("Close"), self.accept, "primary"))
        self.setLayout(column(hint, self.table, self._problem, buttons, margins=(theme.px(16),) * 4))
        self.resize(theme.px(640), theme.px(520))
        state.published.connect(self._refresh)
        state.noticed.connect(self._problem.setText)

    def _refresh(self) -> None:
        self._weights.follow_network()
        self.table.viewport().update()
