"""The stage of a slide. It can show one figure alone, and tells how much room its figures need."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from playground.course.steps import Step, WeightSlider

from ...base.theme import Theme
from ...panels.cards import Card
from ...panels.formula_card import FormulaCard
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...widgets.controls import Slider, column, detach, panel, row
from ..actions import Actions
from ..guide.stage import Stage
from .needs import least_size, needed_size, shared

if TYPE_CHECKING:
    from ..window import MainWindow

# On a screen of 1280 × 720, against the workbench. The ticks of an axis are then 15 pixels high.
ENLARGEMENT = 1.4
# Figures that do not fit are drawn at one of these shares of the full size.
SHARES = (1.0, 0.9, 0.8, 1 / ENLARGEMENT)
_LEAST_SLIDER_WIDTH = 110
# A lower card leaves the line of its caption to the figure.
_HEIGHT_FOR_CAPTION = 330


def _arithmetic_in(part: QWidget) -> FormulaCard | None:
    return part if isinstance(part, FormulaCard) else part.findChild(FormulaCard)


class LargeStage(Stage):
    def __init__(
        self,
        theme: Theme,
        share: float,
        window: "MainWindow",
        actions: Actions,
        step: Step,
        sliders: Sequence[WeightSlider] = (),
    ) -> None:
        super().__init__(Theme(theme.dark, theme.scale * share), window, actions, step, sliders)
        self.share = share
        if share != 1:
            self.setStyleSheet(self._theme.style_sheet())
        # What it shows when no figure is picked.
        self.usual: Sequence[str] = step.show
        self.picked: str | None = None
        self._fields: list[tuple[QWidget, int]] = []
        self.shows_play = self.shows_epoch = False
        self._arithmetic_height = 0
        self._status: QWidget | None = None
        # The splitter, the room of the figures and their needs, when that room was last shared out.
        self._placed: tuple[QSplitter, QSize, QSize] | None = None
        self._lines: list[list[int]] = []

    def dress(self, frame: Frame) -> None:
        super().dress(frame)
        px = self._theme.px
        self._rows.setSpacing(px(5))
        self._rows.setSizeConstraint(QBoxLayout.SizeConstraint.SetNoConstraint)
        for part in self.parts.values():
            for card in (part, *part.findChildren(Card)):
                if isinstance(card, Card):
                    card.export_button.hide()
                    card.gives_hints = False
                    card.least_height_with_caption = max(card.least_height_with_caption, _HEIGHT_FOR_CAPTION)
            if arithmetic := _arithmetic_in(part):
                arithmetic.height_needed.connect(self._give_room)
        for slider in self.strip.findChildren(Slider):
            slider.setMinimumWidth(max(px(_LEAST_SLIDER_WIDTH), slider.minimumSizeHint().width()))
        self._take_fields()
        self._cards.show()  # At once, since only a figure in sight is given its zoom.
        if isinstance(self.view, PagedView) and self.view.status.parent() is self:
            detach(status := self.view.status)
            self._status = panel(row(status, margins=(px(10), px(2)) * 2), "news")
            self._status.setParent(self)
            status.said.connect(self._show_status)
            self._show_status(status.words.full_text)

    def _show_status(self, words: str) -> None:
        """What the analyses are doing floats in a corner, so that it takes no room from the figures."""
        if self._status is not None:
            width = min(
                self._status.fontMetrics().horizontalAdvance(words) + self._theme.px(190), self.width()
            )
            height = self._status.sizeHint().height()
            self._status.setGeometry(self.width() - width, self.height() - height, width, height)
            self._status.setVisible(bool(words))
            self._status.raise_()

    def _take_fields(self) -> None:
        """The strip may need several lines. Play and the epoch need none, since the heading has them."""
        px, layout = self._theme.px, self.strip.layout()
        assert isinstance(layout, QBoxLayout)
        play = self.controls.get("Play")
        self.shows_epoch, self.shows_play = layout.indexOf(self._epoch) >= 0, play is not None
        while layout.count():
            stretch, item = layout.stretch(0), layout.takeAt(0)
            if item and (field := item.widget()):
                field.hide() if field in (play, self._epoch) else self._fields.append((field, stretch))
        self.strip.setVisible(bool(self._fields))
        layout.setContentsMargins(px(10), px(4), px(10), px(4))
        self._line_column = column(spacing=px(2))
        layout.addLayout(self._line_column)

    def _give_room(self, height: int) -> None:
        """The drawing gives way to the arithmetic, and for good, so that a walk does not jump."""
        if self._placed and height > self._arithmetic_height:
            self._arithmetic_height = height
            self._share_out(self._cards, self._placed[1])

    @property
    def shown(self) -> list[str]:
        return [name for name in ([self.picked] if self.picked else self.usual) if name in self.parts]

    def show_only(self, picked: str | None) -> None:
        """The other parts go on working out of sight, so they keep their zoom, and a goal can read them."""
        self.picked, old = picked if picked in self.parts else None, self._cards
        hidden = [part for part in self.parts.values() if part.isHidden()]
        for part in self.parts.values():
            part.setParent(self.backstage)
        self._cards = self._arranged(self.shown)
        place = self._rows.indexOf(old)
        detach(old)
        self._rows.insertWidget(place, self._cards, 1)
        old.hide()
        old.deleteLater()
        for part in self.parts.values():
            part.setHidden(part in hidden)
        self._cards.show()
        self.spotlight.raise_()

    def _lines_for(self, width: int) -> list[list[int]]:
        """The numbers of the controls on each line of the strip."""
        lines: list[list[int]] = [[]]
        gap = self._theme.px(10)
        left = room = width - gap - 2
        for number, (field, _) in enumerate(self._fields):
            needed = least_size(field).width() + gap
            if needed > left and lines[-1]:
                lines.append([])
                left = room
            lines[-1].append(number)
            left -= needed
        return lines

    def _wrap_strip(self, width: int) -> None:
        if (lines := self._lines_for(width)) == self._lines:
            return
        self._lines = lines
        while item := self._line_column.takeAt(0):
            if old := item.layout():
                while old.takeAt(0):
                    pass
                old.deleteLater()
        for line in lines:
            layout = row(spacing=self._theme.px(10))
            self._line_column.addLayout(layout)
            for field, stretch in (self._fields[number] for number in line):
                layout.addWidget(field, stretch, Qt.AlignmentFlag.AlignBottom)
            layout.addStretch(0)

    def _strip_height(self, width: int) -> int:
        """Of all that is no figure, if the stage has this width."""
        px, height = self._theme.px, 0
        if not self.strip.isHidden():
            for line in self._lines_for(width):
                fields = [self._fields[number][0] for number in line]
                height += max((least_size(field).height() for field in fields), default=0) + px(2)
            height += px(13)
        return height

    def _needed(self) -> QSize:
        """Of the figures, for them to be whole and readable."""
        widest = max((least_size(field).width() for field, _ in self._fields), default=0)
        return self._least_of(self._cards).expandedTo(QSize(widest + self._theme.px(22), 0))

    def _least_of(self, widget: QWidget) -> QSize:
        if isinstance(widget, QSplitter) and widget not in self.parts.values():
            sizes = [self._least_of(part) for n in range(widget.count()) if (part := widget.widget(n))]
            widths, heights = [0, *(size.width() for size in sizes)], [0, *(size.height() for size in sizes)]
            gaps = widget.handleWidth() * (len(sizes) - 1)
            if widget.orientation() == Qt.Orientation.Horizontal:
                return QSize(sum(widths) + gaps, max(heights))
            return QSize(max(widths), sum(heights) + gaps)
        name = next(name for name, part in self.parts.items() if part is widget)
        return needed_size(self._theme, name, widget)

    def place(self, box: QRect) -> None:
        """Where the lecturer has dragged a splitter, it stays until the room or the needs change."""
        self._wrap_strip(box.width())
        self.setGeometry(box)
        self._rows.activate()
        room = box.size() - QSize(0, self._strip_height(box.width()))
        if (placed := (self._cards, room, self._needed())) != self._placed:
            if self._placed is None or self._placed[:2] != placed[:2]:
                self._arithmetic_height = 0
            self._placed = placed
            self._share_out(self._cards, room)
            for card in self.findChildren(FormulaCard):
                card.fit()

    def _share_out(self, splitter: QSplitter, room: QSize) -> None:
        parts = [part for n in range(splitter.count()) if (part := splitter.widget(n))]
        is_across = splitter.orientation() == Qt.Orientation.Horizontal
        length = (room.width() if is_across else room.height()) - splitter.handleWidth() * (len(parts) - 1)
        leasts = [size.width() if is_across else size.height() for size in map(self._least_of, parts)]
        if not is_across and len(parts) == 2 and (arithmetic := _arithmetic_in(parts[1])):
            wanted = self._arithmetic_height + parts[1].height() - arithmetic.height()
            most = length - least_size(parts[0]).height()
            leasts[1] = max(leasts[1], min(wanted, most, length - round(0.8 * leasts[0])))
            leasts[0] = min(leasts[0], length - leasts[1])
        has_shares = splitter is self._cards and len(self.step.shares) == len(parts)
        sizes = shared(length, self.step.shares if has_shares else [1] * len(parts), leasts)
        splitter.setSizes(sizes)
        for part, size in zip(parts, sizes, strict=True):
            if isinstance(part, QSplitter):
                self._share_out(part, QSize(size, room.height()) if is_across else QSize(room.width(), size))

    def fill(self, size: QSize) -> float:
        """How many times over the figures would fit into a stage of this size. Below 1, they do not."""
        least, height = self._needed(), size.height() - self._strip_height(size.width())
        return min(size.width() / max(least.width(), 1), height / max(least.height(), 1))

    def smaller_share(self, fill: float) -> float | None:
        """The share at which the figures fit, if they do not at this one and can still shrink."""
        smaller = [share for share in SHARES if share < self.share]
        if fill >= 1 or not smaller:
            return None
        return next((share for share in smaller if share <= self.share * fill), smaller[-1])
