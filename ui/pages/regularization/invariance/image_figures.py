"""The approaches at work on images, and tangent distance beside Euclidean distance."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array
from playground.data.transformations import KIND_LABELS
from playground.topics.backprop.chosen_example import example_of
from playground.topics.fit.scores import class_numbers
from playground.topics.invariance.methods import APPROACH_LABELS, Approach, approaches_in
from playground.topics.invariance.pictures import Responses
from playground.topics.invariance.studies import Pair, Steps

from ....base.book import lettered
from ....base.text import short, tr
from ....figures.lines import LinesPlot, Series
from ....figures.names import layer_name, output_labels
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import comparison_of, options_of
from .offers import Offering
from .picture_grid import Picture, PictureGrid
from .wording import amount_name, awaiting_fits, copies_summary, matched_strength, slope_summary

_EXAMPLES, _COPIES, _LAYERS = 4, 5, 3
_GALLERY_ROWS, _GALLERY_COLUMNS = 3, 10


class CopyImages(PictureGrid):
    name = "copy-images"

    def present(self, frame: Frame) -> None:
        self.title = tr("Copies")
        self.caption = tr("Each copy is transformed at random and keeps its original’s target.")
        if not self.applies(frame, "copies", to_images=True):
            return
        if (sets := self.take(frame, "invariance_copies", np.ndarray)) is None:
            return
        self.subtitle, training = copies_summary(frame, sets), frame.project.dataset.rows["training"]
        first = np.searchsorted(training, example_of(frame.project, frame.options.example)[2] or 0)
        places = (first + np.arange(min(_EXAMPLES, len(training)))) % len(training)
        headings = [tr("original"), *(tr("copy {number}", number=n) for n in range(1, len(sets))[:_COPIES])]
        name = tr("example {number}, {which}")
        rows = [
            [
                Picture(name.format(number=training[place] + 1, which=heading), images[place])
                for heading, images in zip(headings, sets, strict=False)
            ]
            for place in places
        ]
        self.show_pictures(rows, headings)


class TangentImages(PictureGrid):
    name = "tangent-images"

    def present(self, frame: Frame) -> None:
        self.title = tr("Tangents")
        self.caption = tr("For a small ε, a step along the tangent looks like the transformation.")
        if not self.applies(frame, "tangent", to_images=True):
            return
        if (found := self.take(frame, "invariance_tangents", Steps)) is None:
            return
        self.subtitle = slope_summary(frame)
        # Different tangents τ have different units. Only the steps ετ can share one color scale.
        is_single = len(found.steps) == 1
        headings = [tr("image x"), tr("tangent τ") if is_single else tr("step ετ"), "x + ετ", tr("true")]
        rows = []
        for step in found.steps:
            move = tr(step.label, amount=short(step.amount))
            names = [f"{heading} ({move})" for heading in headings]
            rows.append(
                [
                    Picture(names[0], found.image),
                    Picture(names[1], step.tangent * (1 if is_single else step.epsilon), "signed"),
                    Picture(names[2], step.linear, text=f"ε = {short(step.epsilon)}"),
                    Picture(names[3], step.true, text=move),
                ]
            )
        if is_single:  # In two rows of two, as in PRML figure 5.16, the images are twice as large.
            labeled = [
                replace(each, text=f"{heading}, {each.text}" if each.text else heading)
                for each, heading in zip(rows[0], headings, strict=True)
            ]
            rows, headings = [labeled[:2], labeled[2:]], []
        self.show_pictures(rows, headings, "τ" if is_single else "ετ")


class SlopeImages(PictureGrid):
    name = "slope-images"

    def present(self, frame: Frame) -> None:
        self.title = tr("Tikhonov and noise")
        self.caption = tr("How the example’s own output changes with each pixel; paler is flatter.")
        if not self.applies(frame, "tikhonov", to_images=True):
            return
        found = comparison_of(frame)
        if found is None or not {"tikhonov", "noise"} <= set(found.slopes):
            self.decline(
                *awaiting_fits(frame, "noise" if found and "tikhonov" in found.slopes else "tikhonov")
            )
            return
        self.subtitle = matched_strength(frame)
        shown: list[Approach] = [approach for approach in APPROACH_LABELS if approach in found.slopes]
        headings = [tr("image x"), *(tr(APPROACH_LABELS[approach]) for approach in shown)]
        name, rows = tr("example {number}, {which}"), []
        for place, image in enumerate(found.images):
            number = frame.project.dataset.rows["training"][place] + 1
            rows.append([Picture(name.format(number=number, which=headings[0]), image)])
            for approach, heading in zip(shown, headings[1:], strict=True):
                slopes = found.slopes[approach][place]
                text = tr("length {value}", value=short(float(np.linalg.norm(slopes)), 2))
                rows[-1].append(Picture(name.format(number=number, which=heading), slopes, "signed", text))
        self.show_pictures(rows, headings, lettered("∂{book.output}/∂x"))


class ShiftedMaps(PictureGrid):
    name = "shifted-maps"

    def present(self, frame: Frame) -> None:
        self.title = tr("Under a shift")
        if not self.applies(frame, "convolution", to_images=True):
            return
        project = frame.project
        self.caption = (
            tr("A feature map moves with the image; subsampling forgets how far.")
            if "convolution" in approaches_in(project)
            else tr("In a dense layer, a shifted image gives quite another pattern.")
        )
        if (found := self.take(frame, "invariance_responses", Responses)) is None:
            return
        layers = list(found.layers)
        layers = layers if len(layers) <= _LAYERS else [*layers[: _LAYERS - 1], layers[-1]]
        shapes = project.network.architecture.shapes
        shape = shapes[1]
        number = min(options_of(frame).feature_map + 1, shape.maps) if shape else 0
        self.subtitle = tr("feature map {number}", number=number) if number else tr("no convolution")
        headings = [tr("image x")]
        for layer in layers:
            is_one_map = (maps := shapes[layer]) is not None and maps.positions > 1
            name = layer_name(project, layer)
            headings.append(name if is_one_map else tr("{layer}, all", layer=name))
        rows = []
        for place, shift in enumerate(found.shifts):
            move = tr("shift {amount} px", amount=short(shift))
            row = [Picture(f"{headings[0]} ({move})", found.images[place], text=move)]
            for layer, heading in zip(layers, headings[1:], strict=True):
                words = _output_words(frame, found.outputs, place) if layer == layers[-1] else ""
                row.append(Picture(f"{heading} ({move})", found.layers[layer][place], "signed", words))
            rows.append(row)
        self.show_pictures(rows, headings, tr("activity"))


def _output_words(frame: Frame, outputs: Array, place: int) -> str:
    """The value of the chosen output, or with several classes that of the likeliest one."""
    dataset, output = frame.project.dataset, frame.output
    if dataset.task == "multiclass":
        output = class_numbers(dataset, outputs)[place, 0]
    return f"{output_labels(frame.project)[output]} = {short(outputs[place, output], 2)}"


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
