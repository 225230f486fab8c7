"""Functions drawn from the prior (PRML figure 5.11)."""

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.project import Project
from playground.topics.regularization.prior_draws import Draws

from ....base.text import short, tr
from ....figures.lines import LinesPlot, Series
from ....figures.names import output_labels
from ....runtime.frame import Frame


def drawn_outputs(project: Project) -> list[str]:
    if project.dataset.task != "multiclass":
        return output_labels(project)
    return [tr("net input of class {name}", name=name) for name in project.dataset.output_names]


def _steady_span(values: Array, middle: float) -> tuple[float, float]:
    """A range that changes only in large steps, so that a slider stretches the curves and not the axis."""
    largest = float(np.abs(values - middle).max()) or 1.0
    power = 10 ** np.floor(np.log10(largest))
    reach = 1.03 * power * (3 if largest <= 3 * power else 10)
    return middle - reach, middle + reach


class DrawsPlot(LinesPlot):
    name = "prior-draws"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Drawn from the prior"), ""
        self.caption = tr("Each curve is this network with random weights, before it has seen any data.")
        if (draws := self.take(frame, "prior_draws", Draws)) is None:
            return
        dataset = frame.project.dataset
        self.subtitle = "σ = " + ", ".join(map(short, structs.astuple(draws.prior)))
        if draws.along is None:
            across = tr("from one image (0) to another (1)")
            self.caption = tr(
                "Each curve is this network with random weights, as one image fades into another."
            )
        else:
            across = dataset.input_names[draws.along]
            if len(dataset.input_names) > 1:
                self.caption = tr(
                    "Each curve is this network with random weights; other inputs are at their means."
                )
        series = []
        for number, outputs in enumerate(draws.outputs, 1):
            name, color = tr("draw {number}", number=number), self.theme.class_color(number + 1)
            series.append(Series(name, draws.positions, outputs[frame.output], color))
        self.show_series(series, (across, drawn_outputs(frame.project)[frame.output]))
        span = (-0.05, 1.05)
        if dataset.task in ("regression", "multiclass"):
            span = _steady_span(draws.outputs[:, frame.output], dataset.target_scaling.shift[frame.output])
        self.set_ranges((draws.positions[0], draws.positions[-1]), span)
