"""The approaches at work on points, drawn over the network's prediction."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QResizeEvent

from playground.arrays import Array
from playground.data.transformations import KIND_LABELS, TANGENT_KINDS
from playground.files.spreadsheet import Columns
from playground.topics.invariance.methods import Approach
from playground.topics.invariance.pictures import Arrows, Orbits
from playground.topics.invariance.robustness import evenly

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures.names import output_labels
from ....figures.points import classes_of
from ....figures.prediction import PredictionPlot
from ....runtime.document import Document
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import comparison_of, recipe_of
from .offers import Offering
from .wording import awaiting_fits, copies_summary, matched_strength, slope_summary

_MOST_DOTS = 1_500
_TANGENT_COLORS = {"shift": "peak", "scale": "backward", "rotation": "ink"}
_BARB = 0.45
# A map may be this much higher than it is wide.
_TOLERATED_HEIGHT = 80


def _joined(lines: Array) -> Array:
    """`(lines, points, 2)` as one line with gaps."""
    return np.concatenate([lines, np.full((len(lines), 1, 2), np.nan)], axis=1).reshape(-1, 2).T


class Overlay(Offering, PredictionPlot):
    """The prediction with more drawn on it."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        # Points of the overlay by series, for the exported numbers.
        self._extra: dict[str, Array] = {}

    def show_prediction(self, frame: Frame, title: str, subtitle: str, caption: str, *keys: Key) -> None:
        PredictionPlot.present(self, frame)
        self.title, self.subtitle, self.caption = title, subtitle, caption
        self.outer_keys = list(keys)
        if len(frame.project.dataset.input_names) > 2:
            self.outer_keys.append(Key(tr("a slice at the other inputs’ means"), "text"))
        self._keep_map_in_shape()

    def _keep_map_in_shape(self) -> None:
        """In a narrow card a circle would become a tall oval."""
        is_map = self.frame is not None and len(self.frame.scene.inputs) == 2
        spare = max(self.height() - self.legend.height() - self.width(), 0) if is_map else 0
        margin = spare // 2 if spare > self.theme.px(_TOLERATED_HEIGHT) else 0
        self.setContentsMargins(0, margin, 0, margin)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._keep_map_in_shape()

    def numbers(self) -> Columns:
        """The overlay's points follow the prediction's, by their places on the two axes."""
        assert self.frame is not None
        (series, kinds), *rest = super().numbers()
        places = np.vstack([np.empty((0, 2)), *self._extra.values()])
        columns = [(name, list(values)) for name, values in rest]
        vertical = 1 if len(self.frame.scene.inputs) == 2 else 1 + self.frame.output
        columns[0][1].extend(places[:, 0])
        columns[vertical][1].extend(places[:, 1])
        return [(series, [*kinds, *(name for name, each in self._extra.items() for _ in each)]), *columns]


class DottedOverlay(Overlay):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._dots = self.add(pg.ScatterPlotItem(pen=None, size=theme.px(4), antialias=True), -1)
        self._dotted: tuple[object, ...] = ()

    def show_copies(self, copies: Array, source: object) -> None:
        """`copies` is `(copies, training examples, inputs)`, and stays the same for one `source`."""
        assert self.frame is not None
        frame, dataset, theme = self.frame, self.frame.project.dataset, self.theme
        key = (dataset, frame.scene.inputs, frame.output)
        if self._dotted and self._dotted[0] is source and self._dotted[1:] == key:
            return
        self._dotted = (source, *key)
        copy, place = np.divmod(evenly(copies.shape[0] * copies.shape[1], _MOST_DOTS), copies.shape[1])
        rows = dataset.rows["training"][place]
        places = self.place_of(copies[copy, place], dataset.examples.targets[rows])
        brushes: Any = pg.mkBrush(theme.color("muted", 0.45))
        if dataset.task != "regression":
            classes = classes_of(dataset, rows, frame.output).tolist()
            by_class = {number: pg.mkBrush(theme.class_color(number)) for number in set(classes)}
            brushes = [by_class[number] for number in classes]
        self._dots.setData(pos=places, brush=brushes)
        self._extra = {"copy": places}


class CopiesPlot(DottedOverlay):
    name = "copies"

    def present(self, frame: Frame) -> None:
        self.title = tr("Copies")
        if not self.applies(frame, "copies", to_images=False):
            return
        if (sets := self.take(frame, "invariance_copies", np.ndarray)) is not None:
            caption = tr("The small dots are copies, each with its original’s target.")
            self.show_prediction(frame, self.title, copies_summary(frame, sets), caption)
            self.show_copies(sets[1:], sets)


class TangentsPlot(Overlay):
    name = "tangents"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._curves = {
            kind: self.add_curve(theme.color(_TANGENT_COLORS[kind]), 1.3, depth=3) for kind in TANGENT_KINDS
        }

    def present(self, frame: Frame) -> None:
        self.title = tr("Tangents")
        if not self.applies(frame, "tangent", to_images=False):
            return
        if (found := self.take(frame, "invariance_tangents", Arrows)) is None:
            return
        words = tr("ετ of {kind}")
        keys = [
            Key(words.format(kind=tr(KIND_LABELS[kind])), "line", self.theme.hex(_TANGENT_COLORS[kind]))
            for kind in found.moves
        ]
        caption = tr("The penalty flattens the output along the arrows.")
        self.show_prediction(
            frame,
            self.title,
            slope_summary(frame),
            caption,
            *keys,
            Key(f"ε = {short(found.epsilon)}", "text"),
        )
        starts, self._extra = self.place_of(found.starts, found.targets), {}
        for kind, curve in self._curves.items():
            curve.setVisible(kind in found.moves)
            if kind in found.moves:
                tips = np.vstack(
                    [self.place_of(found.starts + move, found.targets) for move in found.moves[kind]]
                )
                tails = np.tile(starts, (len(found.moves[kind]), 1))
                # A shift along an input that is not plotted has no arrow.
                tails, tips = (ends[(tips != tails).any(axis=1)] for ends in (tails, tips))
                self.set_line(curve, _joined(self._arrows(tails, tips)))
                self._extra |= {f"{kind} tail": tails, f"{kind} tip": tips}

    def _arrows(self, tails: Array, tips: Array) -> Array:
        """The barbs are laid out in the screen's proportions, where the two axes differ in scale."""
        pixel = np.ptp(self.box.viewRange(), axis=1) / np.maximum([self.box.width(), self.box.height()], 1)
        back = ((tails - tips) / pixel) @ np.array([1, 1j])
        back *= np.minimum(self.theme.px(7) / np.abs(back), 0.5)
        left, right = (
            tips + np.column_stack([barb.real, barb.imag]) * pixel
            for barb in (back * np.exp(1j * _BARB), back * np.exp(-1j * _BARB))
        )
        return np.stack([tails, tips, left, tips, right], axis=1)


class RadiusPlot(Overlay):
    name = "radius"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._circles = self.add_curve(theme.color("forward"), 1.4, "dashed", depth=3)

    def present(self, frame: Frame) -> None:
        self.title = tr("Around the origin")
        if not self.applies(frame, "radius"):
            return
        if (found := self.take(frame, "invariance_orbits", Orbits)) is None:
            return
        change = short(round(found.largest_change, 12), 2) if np.isfinite(found.outputs).all() else ""
        subtitle = tr(
            "{output} varies by {change} along a circle",
            output=output_labels(frame.project)[frame.output],
            change=change,
        )
        caption = tr("An output that ignores rotation is constant along each circle.")
        key = Key(tr("equal radius"), "dashed", self.theme.hex("forward"))
        self.show_prediction(frame, self.title, subtitle if change else "", caption, key)
        circles = found.places[..., list(frame.scene.inputs)]
        self.set_line(self._circles, _joined(circles))
        self._extra = {"circle": circles.reshape(-1, 2)}


class FitPlot(DottedOverlay):
    """The network that the comparison has trained with one approach."""

    approach: ClassVar[Approach]

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._plain = self.add_curve(theme.color("muted"), 1.2, "dashed")

    def present(self, frame: Frame) -> None:
        is_noise = self.approach == "noise"
        self.title = tr("Input noise") if is_noise else tr("Tikhonov")
        if not self.applies(frame, self.approach, to_images=False):
            return
        found = comparison_of(frame)
        if found is None or self.approach not in found.scenes:
            self.decline(*awaiting_fits(frame, self.approach))
            return
        project, scene = found.entries[self.approach].project, found.scenes[self.approach]
        assert project is not None
        self.show_prediction(
            replace(frame, document=Document(project), scene=scene),
            self.title,
            f"σ = {short(recipe_of(frame).noise)}" if is_noise else matched_strength(frame),
            tr("Trained on noisy copies, the small dots.")
            if is_noise
            else tr("Trained with the penalty ½λ‖J‖²."),
        )
        if is_noise:
            dataset = project.dataset
            rows = dataset.batches["training"].rows
            self.show_copies(rows.reshape(-1, len(dataset.rows["training"]), rows.shape[1])[1:], dataset)
        line = None
        if plain := found.scenes.get("plain"):
            is_curve = len(plain.inputs) == 1
            line = np.array([plain.axes[0], plain.outputs[frame.output]]) if is_curve else plain.boundary
        self.set_line(self._plain, line)
        if line is not None:
            self.outer_keys = [Key(tr("plain"), "dashed", self.theme.hex("muted")), *self.outer_keys]


class TikhonovFit(FitPlot):
    name, approach = "tikhonov-fit", "tikhonov"


class NoiseFit(FitPlot):
    name, approach = "noise-fit", "noise"
