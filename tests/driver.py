"""Drives the window as a user does, with mouse and key events."""

from PySide6.QtCore import Qt


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.state = qtbot, window, window.state

    @property
    def project(self):
        return self.state.project

    @property
    def workspace(self):
        return self.window.workspace

    def settle(self):
        self.qtbot.wait(1)
        self.qtbot.waitUntil(lambda: self.window.is_settled, timeout=20_000)
        return self

    def click(self, widget, at=None, button=Qt.MouseButton.LeftButton, settle=True):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, button, pos=widget.rect().center() if at is None else at)
        if settle:
            self.settle()

    def choose(self, combo, text):
        """Open a drop-down list and click an entry."""
        assert combo.findText(text) >= 0, text
        self.click(combo, combo.rect().center() + type(combo.pos())(combo.width() // 2 - 8, 0), settle=False)
        view, index = combo.view(), combo.model().index(combo.findText(text), 0)
        view.scrollTo(index)
        place = view.visualRect(index).center()
        self.qtbot.mouseMove(view.viewport(), place)
        view.setCurrentIndex(index)
        self.qtbot.keyClick(view, Qt.Key.Key_Return)
