"""Drop-down lists. They report only what the user does, so showing a value never causes a change."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyle, QStyleOptionComboBox, QStylePainter

from playground.messages import Refusal

from ..base.text import MINUS, explain, parse_number, short, tr


def translated(labels: Mapping[Any, str]) -> dict[Any, str]:
    return {key: tr(text) for key, text in labels.items()}


class DropDown(QComboBox):
    """Takes the room it is given; an entry that is too long for it ends in …"""

    def __init__(self, name: str, look: str = "") -> None:
        super().__init__(maxVisibleItems=20)
        # A short form of the current entry, to show while the list is closed.
        self.closed_text = ""
        self.setAccessibleName(name)
        self.setProperty("look", look)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(3)
        self._is_open = False
        self._missed: Callable[[], None] | None = None
        self.textActivated.connect(self._forget_missed)

    def show_index(self, index: int) -> None:
        self._once_closed(partial(self.setCurrentIndex, index))

    def _once_closed(self, show: Callable[[], None]) -> None:
        """Delay a change while the list is open, and apply it if the list is closed without a choice."""
        self._missed = show
        self._catch_up()

    def _catch_up(self) -> None:
        if self._missed is not None and not self._is_open:
            show, self._missed = self._missed, None
            show()

    def _forget_missed(self) -> None:
        self._missed = None

    def showPopup(self) -> None:
        self.view().installEventFilter(self)
        super().showPopup()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._is_open = event.type() == QEvent.Type.Show
            QTimer.singleShot(0, self, self._catch_up)  # A choice is reported after the list has closed.
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self)
        text = self.closed_text or self.currentText() or self.placeholderText()
        width, metrics = room.width() + 1, self.fontMetrics()
        # Qt sizes the box by the ink, and a Chinese closing bracket is half blank.
        fits = metrics.boundingRect(text).width() <= width
        option.currentText = text if fits else metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a control must not change the experiment.


class Choice(DropDown):
    chosen = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str] | None = None, look: str = "") -> None:
        super().__init__(name, look)
        self.choices: dict[Any, str] = {}
        self.offer(choices or {})
        self.activated.connect(lambda index: self.chosen.emit(list(self.choices)[index]))

    def fitted(self) -> "Choice":
        """As wide as its longest entry."""
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        return self

    def offer(self, choices: Mapping[Any, str]) -> None:
        if list(choices.items()) != list(self.choices.items()):
            self.choices = dict(choices)
            self.clear()
            self.addItems(list(choices.values()))

    def show_value(self, value: Any) -> None:
        self._once_closed(partial(self._select, value))

    def _select(self, value: Any) -> None:
        index = list(self.choices).index(value) if value in self.choices else -1
        if index != self.currentIndex():
            self.setCurrentIndex(index)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


class NumberChoice(Choice):
    """Usual values to pick from; any other can be typed."""

    refused = Signal(str)

    def __init__(
        self,
        name: str,
        values: Iterable[float],
        words: Mapping[float, str] | None = None,
        whole: bool = False,
    ) -> None:
        super().__init__(name, {value: (words or {}).get(value, short(value, 6)) for value in values})
        self._whole = whole
        self._shown: float | None = None
        self._words = ""
        self.setEditable(True)
        # PySide would take a field of Qt's own for deleted, along with a widget that once held this one.
        self._editor = editor = QLineEdit()
        self.setLineEdit(editor)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setCompleter(None)  # type: ignore[arg-type]
        editor.editingFinished.connect(self._take_typed)
        self._is_stepping = False
        editor.returnPressed.connect(self._give_up_focus)
        self.activated.connect(self._give_up_focus)

    def _give_up_focus(self) -> None:
        """So that the space bar starts training. The arrow keys keep it, to go on through the values."""
        if not self._is_stepping:
            self.clearFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._is_stepping = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
        super().keyPressEvent(event)
        self._is_stepping = False

    def show_value(self, value: float, words: str = "") -> None:
        """`words` replace the number where the number alone would mislead."""
        text = words or self.choices.get(value) or self._fitting_text(value)
        self._shown, self._words = value, words
        self._once_closed(partial(self._write, value, text))

    def _write(self, value: float, text: str) -> None:
        if self.currentText() != text and not self._editor.isModified():
            self._select(value)
            self.setEditText(text)

    def _fitting_text(self, value: float) -> str:
        """Round the number to fit the field. If it were cut off, 0.000240532 would read as 240532."""
        texts = [short(value, digits) for digits in ((6,) if self._whole else (6, 5, 4, 3, 2))]
        if 0 < value < 0.001:
            texts.append(f"{value:.1e}".replace("e-0", "e-").replace("-", MINUS))
        width = self._editor.fontMetrics().horizontalAdvance
        return next((text for text in texts if width(text) <= self._editor.width() - 4), texts[-1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown is not None and self._shown not in self.choices:
            self.show_value(self._shown, self._words)

    def _take_typed(self) -> None:
        if not self._editor.isModified():
            return
        self._editor.setModified(False)
        text = self.currentText().strip()
        try:
            value = next((v for v, word in self.choices.items() if word == text), None)
            value = parse_number(text) if value is None else value
            if self._whole and (value != int(value) or abs(value) > 2**31):
                raise Refusal("“{text}” is not a whole number of a usable size.", text=text)
            self.chosen.emit(int(value) if self._whole else value)
        except Refusal as refusal:
            self.refused.emit(explain(refusal))
            if self._shown is not None:
                self.show_value(self._shown, self._words)


PENALTY_STRENGTHS = (0, 0.00001, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 1, 10)
