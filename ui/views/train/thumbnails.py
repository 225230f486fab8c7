"""Small pictures of the built-in data."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPen, QPixmap

from playground.arrays import Array
from playground.data.dataset import Data, Dataset
from playground.data.generators import Generated
from playground.data.sources import Bundled

from ...theme import Theme
from ...widgets.colors import tinted_pixels, to_image
from ...widgets.points import classes_of

_PIXELS = 128
_MOST_POINTS = 220


def _picture(theme: Theme, pixels: Array) -> QIcon:
    shares = (pixels[::-1] / pixels.max()).clip(0, 1)
    image = to_image(tinted_pixels(theme.color("card"), theme.color("ink"), shares))
    return QIcon(QPixmap.fromImage(image.scaled(_PIXELS, _PIXELS)))


@cache
def thumbnail(theme: Theme, source: Generated | Bundled) -> QIcon:
    dataset = Dataset(Data(source, validation=0))
    if dataset.image:
        return _picture(theme, dataset.examples.inputs[3].reshape(dataset.image))
    rows = np.arange(len(dataset.row_ids))
    rows = rows[np.random.default_rng(0).permutation(len(rows))[:_MOST_POINTS]]
    inputs, targets = dataset.examples.inputs[rows], dataset.examples.targets[rows]
    places = (
        inputs[:, [0, 2] if inputs.shape[1] > 2 else [0, 1]]
        if inputs.shape[1] > 1
        else np.hstack([inputs, targets])
    )
    places = 8 + (places - places.min(axis=0)) / np.ptp(places, axis=0) * (_PIXELS - 16)
    if dataset.task == "regression":
        is_high = targets[:, 0] > np.median(targets[:, 0])
        colors = [theme.class_color(int(high or inputs.shape[1] == 1)) for high in is_high]
    elif dataset.task == "multilabel":
        kinds = (theme.color("faint"), *(theme.class_color(number) for number in range(3)))
        colors = [kinds[int(first + 2 * second)] for first, second in targets[:, :2]]
    else:
        colors = [theme.class_color(number) for number in classes_of(dataset, rows, 0)]
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (x, y), color in zip(places, colors, strict=True):
            painter.setPen(QPen(color, 9, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoint(QPointF(x, _PIXELS - y))
    return QIcon(pixmap)
