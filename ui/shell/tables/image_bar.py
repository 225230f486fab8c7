"""The part of the preview that declares the inputs an image, and shows the first rows as pictures."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from playground.data.examples import Examples
from playground.data.tables.images import LEAST_SIDE
from playground.data.tables.limits import MAX_COLUMNS
from playground.data.tables.table import Table

from ...base.text import short, tr
from ...base.theme import Theme
from ...widgets.colors import tinted_pixels, to_image
from ...widgets.controls import check_box, column, labeled, panel, row
from ...widgets.number_field import NumberField
from .grid import PREVIEW_ROWS

_SIDE, _CAPTION, _GAP = 64, 18, 8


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
            pixels = tinted_pixels(self._theme.color("card"), self._theme.color("ink"), shares)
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
    # 0 for the height or 1 for the width, and its pixels.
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
