"""Tangent distance beside Euclidean distance: the images to choose from, the closest points, the curves."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from playground.data.transformations import KIND_LABELS
from playground.topics.backprop.walk import example_of
from playground.topics.invariance.studies import Pair

from ....base.text import short, tr
from ....figures.lines import LinesPlot, Series
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import options_of
from .offers import Offering
from .picture_grid import Picture, PictureGrid
from .wording import amount_name

_GALLERY_ROWS, _GALLERY_COLUMNS = 3, 10


class DistanceImages(PictureGrid):
    name = "tangent-distance"

    def present(self, frame: Frame) -> None:
        self.title = tr("Tangent distance")
        self.caption = tr("Below, each image has moved in its tangent plane to be nearest the other.")
        if not self.applies(frame, "tangent", to_images=True):
            return
        if (found := self.take(frame, "invariance_pair", Pair)) is None:
            return
        pair = found.chosen
        self.subtitle = tr("planes of shift, scale and rotation")
        lengths = (
            tr("Euclidean {distance}", distance=short(round(pair.euclidean, 9), 4)),
            tr("tangent {distance}", distance=short(round(pair.tangent, 9), 4)),
        )
        rows = [
            [
                Picture(a, first, text=a),
                Picture(b, second, text=b),
                Picture(f"{a} − {b}", first - second, "signed", length, is_stressed=True),
            ]
            for (a, b), (first, second), length in zip(
                (("A", "B"), ("A′", "B′")), (pair.images, pair.closest), lengths, strict=True
            )
        ]
        self.show_pictures(rows, [tr("first"), tr("second"), tr("difference")], tr("difference"))


class Gallery(PictureGrid):
    name = "image-gallery"
    # The example's row, and whether it is to be the second of the two.
    picked = Signal(int, bool)

    def present(self, frame: Frame) -> None:
        self.title = tr("Examples")
        self.caption = tr("The two that are compared are framed.")
        self.hint = tr("Click to choose A; right-click to choose B.")
        if not self.applies(frame, "tangent", to_images=True):
            return
        options, project = options_of(frame), frame.project
        marks = {} if options.to_copy else {example_of(project, options.second)[2]: "backward"}
        marks[example_of(project, frame.options.example)[2]] = "forward"
        images = project.dataset.examples.inputs[: _GALLERY_ROWS * _GALLERY_COLUMNS]
        self._pictures = [
            Picture(tr("example {number}", number=row + 1), image, mark=marks.get(row, ""))
            for row, image in enumerate(images)
        ]
        starts = range(0, len(images), _GALLERY_COLUMNS)
        self.show_pictures([self._pictures[start : start + _GALLERY_COLUMNS] for start in starts])
        self.outer_keys += [
            Key(name, "hollow", self.theme.hex(ink), "s")
            for name, ink in (("A", "forward"), ("B", "backward"))
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self.picture_at(event.position()):
            self.picked.emit(self._pictures.index(found[0]), event.button() == Qt.MouseButton.RightButton)


class DistanceCurves(Offering, LinesPlot):
    name = "distance-curves"

    def present(self, frame: Frame) -> None:
        self.title = tr("From A to its own copy")
        self.caption = tr("Where a curve passes its dashed line, the other example is nearer.")
        if not self.applies(frame, "tangent", to_images=True):
            return
        if (found := self.take(frame, "invariance_pair", Pair)) is None:
            return
        self.subtitle, series, keys = tr(KIND_LABELS[found.kind]), [], []
        other = tr(
            "to example {number}", number=(example_of(frame.project, options_of(frame).second)[2] or 0) + 1
        )
        for name, field, ink in (
            (tr("Euclidean"), "euclidean", "ink"),
            (tr("tangent"), "tangent", "positive"),
        ):
            color, level = self.theme.color(ink), np.full(len(found.amounts), getattr(found.other, field))
            values = np.array([getattr(each, field) for each in found.copies]).round(9)
            series += [
                Series(name, found.amounts, values, color),
                Series(f"{name}, {other}", found.amounts, level.round(9), color, "dashed"),
            ]
            keys.append(Key(name, "line", color.name()))
        keys.append(Key(other, "dashed", self.theme.hex("muted")))
        self.show_series(series, (amount_name(found.kind, frame.project.dataset), tr("distance")), keys=keys)
