"""The part of the preview that says how the file is written. A change has the file read again."""

import codecs
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from playground.data.tables.options import Reading, ReadOptions
from playground.data.tables.text import SEPARATORS

from ...base.text import tr
from ...base.theme import Theme
from ...widgets.choices import Choice, translated
from ...widgets.controls import labeled, row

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
    """Such as utf-8 for utf-8-sig."""
    name = codecs.lookup(encoding).name if encoding else ""
    return next((listed for listed in ENCODINGS if name.startswith(listed)), None)


class FormatBar(QWidget):
    # A field of `ReadOptions`, and its value.
    chosen = Signal(str, object)

    def __init__(self, theme: Theme, is_file: bool) -> None:
        super().__init__()
        self._is_file = is_file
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

    def offer_sheets(self, names: tuple[str, ...]) -> None:
        self.choices["sheet"].offer({name: name for name in names})

    def show_reading(self, reading: Reading) -> None:
        """Only the choices that this file called for."""
        self.offer_sheets(reading.sheets)
        self._show(
            reading.options, {name for name in self.choices if getattr(reading.options, name) is not None}
        )

    def show_unread(self, options: ReadOptions) -> None:
        """Every choice that may get the file read."""
        text = {"separator", "encoding"} if self._is_file else {"separator"}
        self._show(
            options, {"decimal_comma", "header", *({"sheet"} if self.choices["sheet"].choices else text)}
        )

    def does_not_hide(self, setting: str) -> bool:
        return setting not in self._fields or self._fields[setting].isVisibleTo(self.window())

    def _show(self, options: ReadOptions, names: set[str]) -> None:
        for name, choice in self.choices.items():
            value = getattr(options, name)
            self._fields[name].setVisible(name in names)
            choice.show_value(_listed_encoding(value) if name == "encoding" else value)
