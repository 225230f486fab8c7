"""The bars above the preview's grid: the file's format, the column to predict, and inputs that are pixels."""

import codecs
from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from playground.data.examples import Examples
from playground.data.tables.images import LEAST_SIDE
from playground.data.tables.limits import MAX_COLUMNS
from playground.data.tables.options import Reading, ReadOptions
from playground.data.tables.table import Table
from playground.data.tables.text import SEPARATORS

from ...base.text import short, tr
from ...base.theme import Theme
from ...widgets.choices import Choice, translated
from ...widgets.colors import to_image
from ...widgets.controls import button, check_box, clear, column, label, labeled, panel, row
from ...widgets.number_field import NumberField
from ...widgets.pictures import ink_pixels
from .grid import PREVIEW_ROWS

_SIDE, _CAPTION, _GAP = 64, 18, 8
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp1252": "Windows-1252",
}


def _listed_encoding(encoding: str | None) -> str | None:
    """The entry of `ENCODINGS` that covers this encoding, such as utf-8 for utf-8-sig."""
    name = codecs.lookup(encoding).name if encoding else ""
    return next((listed for listed in ENCODINGS if name.startswith(listed)), None)


class FormatBar(QWidget):
    """Says how the file is written. After a change, the file is read again."""

    # A field of `ReadOptions`, and its value.
    chosen = Signal(str, object)

    def __init__(self, theme: Theme, is_file: bool) -> None:
        super().__init__()
        self._is_file, self._may_be_text = is_file, True
        offers = {
            "sheet": (tr("Sheet"), {}),
            "encoding": (tr("Encoding"), ENCODINGS),
            "separator": (tr("Separator"), translated(SEPARATORS)),
            "decimal_comma": (tr("Decimal mark"), {False: tr("point"), True: tr("comma")}),
            "header": (tr("First row"), {True: tr("names"), False: tr("data")}),
            "na_is_label": (tr("NA is"), {False: tr("missing"), True: tr("a label")}),
        }
        self.choices = {name: Choice("", offered).fitted() for name, (_, offered) in offers.items()}
        self._fields = {name: labeled(text, self.choices[name]) for name, (text, _) in offers.items()}
        for name, choice in self.choices.items():
            choice.chosen.connect(partial(self.chosen.emit, name))
        self.choices["sheet"].setMaximumWidth(theme.px(160))
        self.setLayout(row(*self._fields.values(), spacing=theme.px(10)))

    def take_contents(self, may_be_text: bool, sheets: tuple[str, ...]) -> None:
        self._may_be_text = may_be_text
        self._offer_sheets(sheets)

    def _offer_sheets(self, sheets: tuple[str, ...]) -> None:
        self.choices["sheet"].offer({name: name for name in sheets})

    def show_reading(self, reading: Reading) -> None:
        """Show only the choices that apply to this file."""
        self._offer_sheets(reading.sheets)
        relevant = {name for name in self.choices if getattr(reading.options, name) is not None}
        self._show(reading.options, relevant)

    def show_unread(self, options: ReadOptions) -> None:
        """Show every choice that might help to read the file."""
        helpful: set[str] = set()
        if self.choices["sheet"].choices:
            helpful = {"sheet", "decimal_comma", "header"}
        elif self._may_be_text:
            helpful = {"separator", "decimal_comma", "header", *(["encoding"] if self._is_file else [])}
        self._show(options, helpful)

    def is_reachable(self, setting: str) -> bool:
        """False only if this bar holds the setting's control and hides it."""
        return setting not in self._fields or self._fields[setting].isVisibleTo(self.window())

    def _show(self, options: ReadOptions, names: set[str]) -> None:
        for name, choice in self.choices.items():
            value = getattr(options, name)
            self._fields[name].setVisible(name in names)
            choice.show_value(_listed_encoding(value) if name == "encoding" else value)


class TargetQuestion(QFrame):
    answered = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.buttons: list[QPushButton] = []
        self._answers = row(spacing=theme.px(6))
        self.setProperty("look", "lesson")
        self.setLayout(
            row(
                label(tr("Which column should the network predict?"), "title"),
                self._answers,
                label(tr("or choose another under Predict"), "muted"),
                None,
                spacing=theme.px(10),
                margins=(theme.px(12), theme.px(8)) * 2,
            )
        )

    def ask(self, likely: Mapping[int, str]) -> None:
        clear(self._answers)
        self.buttons = []
        for number, name in likely.items():
            text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, self._theme.px(130))
            self.buttons.append(button(text.replace("&", "&&"), partial(self.answered.emit, number), "chip"))
            self._answers.addWidget(self.buttons[-1])
        self.show()
        for each in self.buttons:
            each.show()
        if self.buttons:
            self.buttons[0].setFocus()


def _caption(examples: Examples, number: int) -> str:
    targets = examples.targets[number]
    if examples.task in ("binary", "multiclass"):
        return examples.class_names[int(targets[0] if examples.task == "binary" else targets.argmax())]
    return ", ".join(short(float(target), 3) for target in targets)


class Pictures(QWidget):
    """As many of the first examples as there is room for, each above its target."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.shown: list[tuple[QImage, str]] = []
        self.setAccessibleName(tr("The first rows as pictures"))
        self.setToolTip(tr("The first rows, with their targets. Pixels run row by row from the top left."))
        self.setFixedHeight(theme.px(_SIDE + _CAPTION))

    def show_examples(self, examples: Examples | None) -> None:
        self.shown = []
        if examples is not None and examples.image:
            rows = examples.inputs[:PREVIEW_ROWS]
            known = rows[~np.isnan(rows)]
            low, span = (known.min(), np.ptp(known) or 1.0) if known.size else (0.0, 1.0)
            shares = np.nan_to_num((rows - low) / span).reshape(-1, *examples.image)
            pixels = ink_pixels(self._theme, shares)
            self.shown = [(to_image(each[::-1]), _caption(examples, n)) for n, each in enumerate(pixels)]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, left = self._theme, 0
        side = theme.px(_SIDE)
        with QPainter(self) as painter:
            painter.setFont(theme.font(12))
            if not self.shown:
                painter.setPen(theme.color("muted"))
                words = tr("The pictures appear once the problem below is solved.")
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, words)
            for image, caption in self.shown:
                size = image.size().scaled(3 * side, side, Qt.AspectRatioMode.KeepAspectRatio)
                place = QRect(left, (side - size.height()) // 2, size.width(), size.height())
                if place.right() >= self.width():
                    break
                painter.drawImage(place, image)
                painter.setPen(theme.color("faint"))
                painter.drawRect(place.adjusted(0, 0, -1, -1))
                painter.setPen(theme.color("muted"))
                text = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, place.width())
                below = QRect(left, side, place.width(), theme.px(_CAPTION))
                painter.drawText(below, Qt.AlignmentFlag.AlignCenter, text)
                left += place.width() + theme.px(_GAP)


class ImageBar(QWidget):
    declared = Signal(bool)
    # The axis (0 for the height, 1 for the width), and its length in pixels.
    side_entered = Signal(int, int)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.box = check_box(tr("The inputs are the pixels of an image"), self.declared.emit)
        names = (tr("Height"), tr("Width"))
        self.sides = [NumberField(name, LEAST_SIDE, MAX_COLUMNS // LEAST_SIDE) for name in names]
        for axis, field in enumerate(self.sides):
            field.entered.connect(partial(self.side_entered.emit, axis))
        self._fields = panel(row(*map(labeled, names, self.sides), None, spacing=theme.px(10)))
        self.pictures = Pictures(theme)
        controls = column(self.box, self._fields, None, spacing=theme.px(6))
        layout = row(controls, spacing=theme.px(20), margins=(0, theme.px(4)) * 2)
        layout.addWidget(self.pictures, stretch=1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_table(self, table: Table, examples: Examples | None) -> None:
        self.setVisible(len(table.columns) > LEAST_SIDE**2)
        self.box.setChecked(table.image is not None)
        for widget in (self._fields, self.pictures):
            widget.setVisible(table.image is not None)
        for field, side in zip(self.sides, table.image or (), strict=False):
            field.show_value(side)
        self.pictures.show_examples(examples)
