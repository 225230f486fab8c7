"""The built-in data sets, one group at a time, each as a picture above its name."""

import re
from functools import partial

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from playground.data.generators import Generated
from playground.data.groups import GROUPS, TABLES, group_of, label_of, source_named
from playground.data.sources import Bundled, Source
from playground.data.tables.table import Table

from ...base.text import tr
from ...base.theme import Theme
from ...widgets.choices import Choice
from ...widgets.controls import on_click
from .thumbnails import thumbnail

_COLUMNS = 3
_PICTURE, _HEIGHT = 36, 75
_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class Tile(QToolButton):
    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self._theme, self._source = theme, source_named(name)
        self.setAccessibleName(tr(label_of(name)))
        self.setToolTip(self.accessibleName())
        # A reference to the book's figure is left to the tooltip.
        self.caption = re.split(" ?[(（]", self.accessibleName())[0]
        self.setCheckable(True)
        self.setProperty("look", "thumbnail")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(theme.px(_HEIGHT))

    @property
    def caption_room(self) -> QRect:
        return self.rect().adjusted(1, self._theme.px(_PICTURE + 5), -1, -1)

    def caption_fits(self, font: QFont) -> bool:
        room = self.caption_room
        return room.contains(QFontMetrics(font).boundingRect(room, _WRAPPED, self.caption))

    def caption_font(self) -> QFont:
        fonts = [self._theme.font(size) for size in (11, 10, 9)]
        return next(filter(self.caption_fits, fonts), fonts[-1])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme, side = self._theme, self._theme.px(_PICTURE)
        with QPainter(self) as painter:
            thumbnail(theme, self._source).paint(painter, (self.width() - side) // 2, theme.px(5), side, side)
            painter.setFont(self.caption_font())
            painter.setPen(theme.color("ink"))
            painter.drawText(self.caption_room, _WRAPPED, self.caption)


class DataPicker(QWidget):
    """`group` is the list of the groups, which the panel places beside its title."""

    chosen = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.group = Choice(tr("Kind of data"), {group: tr(group) for group in GROUPS}, "slim").fitted()
        self.group.chosen.connect(self._show_group)
        self.tiles: dict[str, Tile] = {}
        self._name_shown: str | None = None
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for names in GROUPS.values():
            for place, name in enumerate(names):
                tile = self.tiles[name] = Tile(theme, name)
                on_click(tile, partial(self.chosen.emit, source_named(name)))
                grid.addWidget(tile, *divmod(place, _COLUMNS))
                grid.setColumnStretch(place % _COLUMNS, 1)
        self._show_group(next(iter(GROUPS)))

    def _show_group(self, group: str) -> None:
        self.group.show_value(group)
        for name, tile in self.tiles.items():
            tile.setVisible(name in GROUPS[group])

    def show_source(self, source: Source) -> None:
        """Other data brings up its group. Until then, the group that the user is looking through stays."""
        name = source.name if isinstance(source, Generated | Bundled) else ""
        for other, tile in self.tiles.items():
            tile.setChecked(other == name)
        if name and name != self._name_shown:
            self._show_group(group_of(name))
        elif isinstance(source, Table) and self._name_shown != "":
            self._show_group(TABLES)
        self._name_shown = name
