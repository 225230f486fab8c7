"""The four fits, with the vectors ringed, and with the margin, the tube or the band."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pyqtgraph as pg

from playground.arrays import Array
from playground.data.dataset import PARTS
from playground.messages import mark
from playground.relatives.machines import KIND_LABELS, Machine
from playground.topics.relatives.contrast import Fit

from ....base.text import tr
from ....figures import points
from ....figures.any_fit import AnyFit
from ....figures.fit_plot import Band, Dots, Line, Mark
from ....figures.prediction import Prediction, PredictionPlot
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import name_of

MODEL_LABELS: dict[str, str] = {
    **{str(kind): text for kind, text in KIND_LABELS.items()},
    "network": mark("Network"),
}
_MANY_RINGS = 30


class ModelFit(AnyFit):
    model: ClassVar[str]
    # How to read its curve or map.
    reading: ClassVar[str]
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.subtitle = self.caption = ""
        if (fit := self.take(frame, name_of(self.model), Fit)) is not None:
            self._show(fit, frame)
        self.title = tr(MODEL_LABELS[self.model])

    def _show(self, fit: Fit, frame: Frame) -> None:
        prediction = Prediction(frame.project, fit.scene, fit.assessment, frame.output, fades_held_out=True)
        if (machine := fit.shown) is not None:
            prediction = self._marked(prediction, fit, machine)
        self.show_prediction(prediction)
        if isinstance(self.form, PredictionPlot):
            is_slice = len(frame.project.dataset.input_names) > 2
            self.caption = self.caption if is_slice else tr(self.reading)
        else:
            self.caption = tr("The diagonal is right.")
            if frame.project.dataset.task != "regression":
                self.caption = f"{tr(PARTS[fit.assessment.telling_part])} · {self.caption}"
        if machine is None:
            self.subtitle = tr("epoch {epoch:,}", epoch=frame.results[name_of(self.model)].project.epoch)
        elif machine.fixed_centers is not None:
            self.subtitle = ""
        else:
            self.subtitle = tr("vectors: {count:,}", count=machine.size)
        if machine and not machine.converged:
            self.caption = tr("The fit was stopped before it converged.")

    def _marked(self, prediction: Prediction, fit: Fit, machine: Machine) -> Prediction:
        theme, is_svm = self.theme, self.model == "svm"
        # Green stands out from two classes, but it is the color of a third.
        color = theme.color("ink" if machine.dataset.task == "multiclass" else "forward")
        marks, keys, series = dict[str, Mark](), list[Key](), dict[str, Array]()
        if len(places := _vector_places(fit, machine, prediction.output)):
            is_many = len(places) > _MANY_RINGS
            pen = pg.mkPen(color, width=(1.3 if is_many else 2.0) * theme.scale)
            marks["vectors"] = Dots(
                places, {"pen": pen, "brush": None, "size": theme.px(11 if is_many else 15)}
            )
            keys.append(Key(tr("vectors"), "hollow", color.name()))
            series["vectors"] = places
        if len(places := _center_places(fit, machine)):
            look = {
                "pen": None,
                "brush": pg.mkBrush(color),
                "size": theme.px(7),
                "symbol": "+",
            }
            marks["centers"] = Dots(places, look)
            keys.append(Key(tr("centers"), "point", color.name(), "+"))
            series["centers"] = places
        if fit.contours is not None:
            line = marks["contours"] = Line(fit.contours, theme.color("ink"), 1.1, "dashed")
            levels = "p = 0.75" if machine.dataset.task == "multiclass" else "p = 0.25, 0.75"
            keys.append(line.key(tr("margin") if is_svm else levels))
            series["margin" if is_svm else "contours"] = fit.contours.T[np.isfinite(fit.contours[0])]
        if fit.reach is not None and (middle := _middle(fit, machine, prediction.output)) is not None:
            x, low, high = middle[0], middle[1] - fit.reach, middle[1] + fit.reach
            band = marks["band"] = Band(x, low, high, theme.color("positive", 0.18))
            keys.append(band.key(tr("tube ±ε") if is_svm else "±σ"))
            series |= {"lower edge": np.column_stack([x, low]), "upper edge": np.column_stack([x, high])}
        name = MODEL_LABELS[self.model]
        return replace(prediction, marks=marks, keys=tuple(keys), series=series, model=name)


def _middle(fit: Fit, machine: Machine, output: int) -> tuple[Array, Array] | None:
    """The line along which a tube or band runs: the curve, or the diagonal of predicted against actual."""
    if fit.scene is None:
        targets = machine.dataset.examples.targets[:, output]
        ends = np.array([targets.min(), targets.max()])
        return ends, ends
    return (fit.scene.axes[0], fit.scene.outputs[output]) if len(fit.scene.axes) == 1 else None


def _vector_places(fit: Fit, machine: Machine, output: int) -> Array:
    """Of several labels or targets, only the vectors of the one that is shown."""
    dataset, rows = machine.dataset, machine.rows
    if len(rows) and dataset.task != "multiclass":
        rows = rows[machine.weights[output, :-1] != 0]
    targets = dataset.examples.targets[rows]
    if len(rows) and fit.scene is not None:
        return points.places_of(dataset, points.inputs_of(dataset, rows, fit.scene.inputs), targets, output)
    predictions = fit.assessment.scores["training"].predictions[
        np.searchsorted(dataset.rows["training"], rows)
    ]
    return np.column_stack([targets[:, output], predictions[:, output]])


def _center_places(fit: Fit, machine: Machine) -> Array:
    """Centers can be drawn only where they lie among the inputs themselves. On a curve they sit below it."""
    dataset, centers = machine.dataset, machine.fixed_centers
    if centers is None or fit.scene is None or not dataset.has_bare_inputs or centers.shape[1] > 2:
        return np.empty((0, 2))
    places = dataset.input_scaling.undo(centers)
    if centers.shape[1] == 2:
        return places
    return np.column_stack([places, np.full(len(places), dataset.examples.targets.min())])


class FixedFit(ModelFit):
    name, model = "fixed-gaussians", "fixed"
    reading = mark("The centers ignore the targets.")


class SupportFit(ModelFit):
    name, model = "svm", "svm"
    reading = mark("Only the ringed examples count.")


class RelevanceFit(ModelFit):
    name, model = "rvm", "rvm"
    reading = mark("The evidence keeps the ringed ones.")


class NetworkFit(ModelFit):
    name, model = "adaptive-basis", "network"
    reading = mark("Training shapes its basis functions.")


FITS = (FixedFit, SupportFit, RelevanceFit, NetworkFit)
