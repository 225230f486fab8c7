"""Small controls. Each reports only what the user does, so showing a value never causes a change."""

from collections.abc import Callable, Hashable, Iterable, Mapping

from PySide6.QtCore import QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QCheckBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSplitter,
    QToolButton,
    QWidget,
)

from ..base.text import plain_tooltip
from ..base.theme import Theme
from .typed_text import finish_typing

Item = QWidget | QLayout | None


def _box(
    direction: QBoxLayout.Direction, items: Iterable[Item], spacing: int, margins: tuple[int, ...]
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: Item, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)) -> QBoxLayout:
    """Lay the items out from left to right. None stands for a stretchable gap."""
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margins)


def column(*items: Item, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margins)


def panel(layout: QLayout | None = None, look: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
    if layout is not None:
        frame.setLayout(layout)
    return frame


def scrolling(content: QWidget, sideways: bool = False) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if not sideways:
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def splitter(theme: Theme, name: str, direction: Qt.Orientation, shares: Mapping[QWidget, int]) -> QSplitter:
    """The window remembers where a splitter was left, by its name."""
    widget = QSplitter(direction, childrenCollapsible=False, handleWidth=theme.px(10))
    widget.setObjectName(name)
    for place, child in enumerate(shares):
        widget.addWidget(child)
        widget.setStretchFactor(place, 1)
    widget.setSizes([100 * share for share in shares.values()])
    return widget


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def detach(widget: QWidget) -> None:
    """Take a widget out of its layout, before it is moved to another or deleted.

    If Qt does that by itself, PySide keeps a wrapper of the layout's deleted item, and may crash on it later.
    """
    parent = widget.parentWidget()
    layouts = [layout] if parent and (layout := parent.layout()) else []
    for layout in layouts:
        if (place := layout.indexOf(widget)) >= 0:
            layout.takeAt(place)
            return
        layouts += [inner for inner in layout.children() if isinstance(inner, QLayout)]


def close_popups() -> None:
    """Close every open menu and list. A submenu is a popup of its own."""
    while (popup := QApplication.activePopupWidget()) and popup.close():
        pass


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """Always plain text: it may hold a name from the user's table."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("look", look)
    return widget


def labeled(text: str, control: QWidget) -> QFrame:
    control.setAccessibleName(text)
    field = panel(column(label(text, "small"), control, spacing=2))
    field.setProperty("is_field", True)
    return field


def on_click(widget: QAbstractButton, act: Callable[[], object]) -> None:
    """Ignore the click if a redraw has hidden the button since the press: its target is gone too."""
    widget.clicked.connect(lambda: act() if widget.isVisible() else None)


def button(text: str, clicked: Callable[[], object] | None, look: str = "") -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"), autoDefault=False)
    widget.setProperty("look", look)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.pressed.connect(finish_typing)
    if clicked is not None:
        on_click(widget, clicked)
    return widget


def check_box(text: str, toggled: Callable[[bool], object]) -> QCheckBox:
    box = QCheckBox(text)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    on_click(box, lambda: toggled(box.isChecked()))
    return box


def _tool_button(theme: Theme, name: str, look: str, size: int) -> QToolButton:
    widget = QToolButton()
    widget.setProperty("look", look)
    widget.setFixedSize(theme.px(size), theme.px(size))
    widget.setIconSize(QSize(1, 1) * theme.px(size * 0.66))
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def icon_button(
    theme: Theme, icon: str, name: str, clicked: Callable[[], object], look: str = "flat", size: int = 28
) -> QToolButton:
    widget = _tool_button(theme, name, look, size)
    widget.setIcon(theme.icon(icon, "muted" if look in ("flat", "insert") else "ink"))
    on_click(widget, clicked)
    return widget


def action_button(theme: Theme, action: QAction, look: str = "flat", size: int = 32) -> QToolButton:
    widget = _tool_button(theme, action.iconText(), look, size)
    widget.setDefaultAction(action)
    return widget


class Line(QLabel):
    """One line of plain text that takes the room it is given, and ends in … if that is too little."""

    def __init__(self, look: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.full_text = ""

    def show_text(self, text: str) -> None:
        if text != self.full_text:
            self.full_text = text
            self._fit()

    def _fit(self) -> None:
        shown = self.fontMetrics().elidedText(self.full_text, Qt.TextElideMode.ElideRight, self.width())
        self.setText(shown)
        self.setToolTip("" if shown == self.full_text else plain_tooltip(self.full_text))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()


class Slider(QWidget):
    """A named slider over a list of values. `moved` gives the value, and a token for the drag."""

    moved = Signal(object, object)

    def __init__(self, name: str, values: Iterable[float], write: Callable[[float], str]) -> None:
        super().__init__()
        self._values, self._write = list(values), write
        self._drag: Hashable = None
        self._shown_index = 0
        self._reading = label()
        self.setProperty("is_field", True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(self._values) - 1)
        self.slider.setPageStep(3)
        self.slider.setAccessibleName(name)
        self.slider.wheelEvent = lambda event: event.ignore()  # type: ignore[method-assign]
        self.slider.sliderPressed.connect(self._begin_drag)
        self.slider.sliderReleased.connect(self._end_drag)
        self.slider.valueChanged.connect(self._report)
        self.setLayout(column(row(label(name, "muted"), None, self._reading), self.slider, spacing=1))

    def _begin_drag(self) -> None:
        self._drag = object()

    def _end_drag(self) -> None:
        """If the value was not accepted, send it again, so that the answer can move the handle back."""
        if self.slider.value() != self._shown_index:
            self.moved.emit(self._values[self.slider.value()], self._drag)

    def _report(self, index: int) -> None:
        self._reading.setText(self._write(self._values[index]))
        self.moved.emit(self._values[index], self._drag if self.slider.isSliderDown() else None)

    def position_of(self, value: float) -> int:
        return min(range(len(self._values)), key=lambda index: abs(self._values[index] - value))

    def show_value(self, value: float) -> None:
        self._shown_index = self.position_of(value)
        if not self.slider.isSliderDown():
            self._reading.setText(self._write(value))
            with QSignalBlocker(self.slider):
                self.slider.setValue(self._shown_index)


class _SectionHeader(QPushButton):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__(title, autoDefault=False)
        self._icons = {False: theme.icon("chevron-right", "muted"), True: theme.icon("chevron-down", "muted")}
        self._icon_size = theme.px(18)
        self.setProperty("look", "section")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        place = QRect(0, 0, self._icon_size, self._icon_size)
        place.moveCenter(QPoint(self.width() - self._icon_size // 2, self.height() // 2))
        with QPainter(self) as painter:
            self._icons[self.isChecked()].paint(painter, place)


class Section(QWidget):
    """A heading that folds its controls away."""

    def __init__(self, theme: Theme, title: str, *items: Item, folded: bool = True) -> None:
        super().__init__()
        self.header = _SectionHeader(theme, title)
        body = panel(column(*items, spacing=theme.px(8), margins=(0, 0, 0, theme.px(10))))
        self.setLayout(column(panel(look="rule"), self.header, body, spacing=0))
        self.header.setChecked(not folded)
        body.setVisible(not folded)
        self.header.toggled.connect(body.setVisible)
