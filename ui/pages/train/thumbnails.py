"""Small pictures of the built-in data."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from playground.arrays import Array
from playground.data.dataset import Data, Dataset
from playground.data.generators import EDGES, Generated
from playground.data.sources import Bundled, bundled_table

from ...base.theme import Theme
from ...figures.points import classes_of
from ...widgets.colors import tinted_pixels, to_image
from ...widgets.pictures import round_pen

_PIXELS = 128
_MOST_POINTS = 220


def _picture(theme: Theme, pixels: Array) -> QIcon:
    shares = (pixels[::-1] / pixels.max()).clip(0, 1)
    image = to_image(tinted_pixels(theme.color("card"), theme.color("ink"), shares))
    return QIcon(QPixmap.fromImage(image.scaled(_PIXELS, _PIXELS)))


def _sequences(theme: Theme, painter: QPainter, dataset: Dataset) -> None:
    """Draw two sequences of each class, as lines over time."""
    rows = np.arange(4)
    for values, number in zip(dataset.examples.inputs[rows], classes_of(dataset, rows, 0), strict=True):
        across = np.linspace(10, _PIXELS - 10, len(values))
        points = [QPointF(x, _PIXELS / 2 - 46 * y) for x, y in zip(across, values, strict=True)]
        painter.setPen(round_pen(theme.class_color(number), 7))
        painter.drawPolyline(points)
        painter.setPen(round_pen(theme.class_color(number), 22))
        painter.drawPoint(points[0])


def _graph(theme: Theme, painter: QPainter, dataset: Dataset) -> None:
    """Draw the graph with the labels of the example whose nodes are split most evenly."""
    targets = dataset.examples.targets
    labels = targets[np.abs(targets.mean(axis=1) - 0.5).argmin()]
    angles = 2 * np.pi * (np.arange(len(labels)) + 0.5) / len(labels)
    points = [QPointF(_PIXELS / 2 - 48 * np.sin(a), _PIXELS / 2 + 48 * np.cos(a)) for a in angles]
    painter.setPen(round_pen(theme.color("muted"), 6))
    for one, other in EDGES:
        painter.drawLine(points[one], points[other])
    for point, label in zip(points, labels, strict=True):
        painter.setPen(round_pen(theme.class_color(int(label)), 27))
        painter.drawPoint(point)


@cache
def thumbnail(theme: Theme, source: Generated | Bundled) -> QIcon:
    # Reading all the digits for one picture would take a fifth of the app's start.
    shown = bundled_table(source.name, rows=4) if source == Bundled("digits") else source
    dataset = Dataset(Data(shown, validation=0))
    if dataset.image:
        return _picture(theme, dataset.examples.inputs[3].reshape(dataset.image))
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        {"bit": _sequences, "marks": _graph}.get(source.name, _scatter)(theme, painter, dataset)
    return QIcon(pixmap)


def _scatter(theme: Theme, painter: QPainter, dataset: Dataset) -> None:
    rows = np.arange(len(dataset.row_ids))
    rows = rows[np.random.default_rng(0).permutation(len(rows))[:_MOST_POINTS]]
    inputs, targets = dataset.examples.inputs[rows], dataset.examples.targets[rows]
    # Plot two of the inputs against each other, or the only input against the target.
    places = np.hstack([inputs, targets])[:, [0, 2 if inputs.shape[1] > 2 else 1]]
    places = 8 + (places - places.min(axis=0)) / np.ptp(places, axis=0) * (_PIXELS - 16)
    if dataset.task == "regression":
        kinds = (targets[:, 0] > np.median(targets[:, 0])) | (inputs.shape[1] == 1)
    elif dataset.task == "multilabel":
        kinds = targets[:, 0] + 2 * targets[:, 1] - 1
    else:
        kinds = classes_of(dataset, rows, 0)
    numbers = kinds.astype(int).tolist()
    pens = {n: round_pen(theme.class_color(n) if n >= 0 else theme.color("faint"), 9) for n in set(numbers)}
    for (x, y), number in zip(places.tolist(), numbers, strict=True):
        painter.setPen(pens[number])
        painter.drawPoint(QPointF(x, _PIXELS - y))
