"""A pop-up menu about a part of the network."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from ..runtime.frame import Frame
from ..runtime.state import State


class NetworkMenu(QMenu):
    """It closes if a pending edit changes the network, since its unit may then have moved or gone."""

    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._network = state.project.network
        state.published.connect(self._close_if_outdated)

    def _close_if_outdated(self, frame: Frame) -> None:
        if frame.project.network.layout is not self._network.layout:
            self.close()
