"""The three posteriors in weight space, the variational bound as it rises, and the sampler's chains."""

import numpy as np
from PySide6.QtCore import QPointF, QSize

from playground.arrays import Array
from playground.files.spreadsheet import Columns, with_mixing_warning
from playground.posterior.draws import CHAINS, NOT_MIXED, STAGES, STEPS_PER_STAGE, spacing_of

from ....base.text import fixed, short, tr
from ....figures import names
from ....figures.fit_plot import Dots, FitPlot, Ground, Line, Mark, nearest_cell
from ....figures.heights import height_pixels, point_words
from ....figures.lines import LinesPlot, Series
from ....figures.ranges import Span
from ....figures.unit_looks import unit_look
from ....runtime.frame import Frame
from ....widgets.legend import Key
from ..options import BayesOptions
from .analyses import three_in
from .predictions import is_unmixed, why_missing


class SamplesPlot(FitPlot):
    name = "posterior-samples"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, three = tr("Two weights"), tr("1σ, 2σ"), three_in(frame)
        self.caption = tr("Only the surface holds the other weights fixed.")
        if three is None or three.ground is None:
            too_few = tr("An ellipse needs at least two weights that are not frozen.")
            self.message = too_few if three else why_missing(frame, "laplace")
            return
        theme, section, relief = self.theme, three.ground.section, three.ground.relief
        self.message, self._surface, self._is_unmixed = "", three.ground.surface, is_unmixed(three)
        laplace = Line(section.outline(section.marginal), theme.color("forward"), 2, depth=3)
        marks: dict[str, Mark] = {
            "surface": Ground(height_pixels(theme, relief.heights), self._surface.x, self._surface.y),
            "contours": Line(relief.contours, theme.color("ink", 0.15), 1, depth=-5),
            "laplace": laplace,
        }
        self._series: dict[str, Array] = {"laplace": laplace.points}
        keys = [laplace.key(tr("Laplace"))]
        if (outline := three.variational_outline(frame.options[BayesOptions].three.stage)) is not None:
            marks["variational"] = line = Line(outline, theme.color("backward"), 2.2, "dashed", 4)
            self._series["variational"] = outline
            keys.append(line.key(tr("Variational")))
        if (samples := three.samples) is not None:
            look = {"pen": None, "brush": theme.color("ink", 0.4), "size": theme.px(3)}
            marks["samples"], self._series["samples"] = Dots(samples, look), samples.T
            words = tr("samples, not mixed") if self._is_unmixed else tr("samples")
            keys.append(Key(words, "point", theme.hex("ink")))
        low, high = tr("{book.error}(w) {value}", value=short(relief.low)), short(relief.high)
        keys.append(Key(high, "ramp", theme.hex("peak"), low_text=low, low_color=theme.hex("valley")))
        self.set_ranges(self._surface.window[:2], self._surface.window[2:])
        across, upward = (names.link_name(three.project, link) for link in three.look.links)
        self.name_axes(across, upward, tr("Weight upward"))
        self.show_fit(None, marks)
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        column, row = nearest_cell((self._surface.x, self._surface.y), point)
        return point_words(self._surface, row, column)

    def paper_size(self) -> QSize:
        return QSize(560, 480)

    def numbers(self) -> Columns:
        """The surface on its grid, then the ellipses and the samples, in one table."""
        surface = self._surface
        series = {"surface": np.reshape(np.meshgrid(surface.x, surface.y), (2, -1))}
        series |= {name: places[:, ~np.isnan(places[0])] for name, places in self._series.items()}
        x, y = np.hstack(list(series.values()))
        errors = [*surface.values.ravel().tolist(), *[None] * (len(x) - surface.values.size)]
        kinds = [name for name, places in series.items() for _ in places[0]]
        return with_mixing_warning(
            [("series", kinds), ("x", x), ("y", y), ("error", errors)], self._is_unmixed
        )


class BoundPlot(LinesPlot):
    name = "variational-bound"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, three = tr("Lower bound"), "", three_in(frame)
        self.caption = tr("It rises, but never above the true log evidence.")
        if three is None or (whole := three.posterior.variational) is None:
            self.message = why_missing(frame, "variational")
            return
        fit, evidence = whole.until(frame.options[BayesOptions].three.stage), three.posterior.log_evidence
        self.message, self.subtitle = "", tr("{value} nats", value=fixed(fit.bounds[-1], 2))
        series = [Series(tr("bound"), fit.steps, fit.bounds, self.theme.color("backward"), symbol="o")]
        if evidence is not None:
            ends, color = np.array([0.0, STAGES * STEPS_PER_STAGE]), self.theme.color("forward")
            series.append(Series(tr("Laplace’s log evidence"), ends, np.full(2, evidence), color, "dashed"))
        self.show_series(series, (tr("training step"), tr("nats")))

    def height_range(self, heights: Array) -> Span:
        return self.steady(super().height_range(heights))


class ChainsPlot(LinesPlot):
    name = "chains"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, three = tr("Chains"), "", three_in(frame)
        self.caption = tr("The prediction on which the chains agree least.")
        if three is None or (chains := three.posterior.chains) is None:
            self.message = why_missing(frame, "hmc")
            return
        found, self._is_unmixed = chains.diagnostics, is_unmixed(three)
        self.message, self.subtitle = "", tr("R-hat {value}", value=fixed(found.r_hat, 3))
        if self._is_unmixed:
            self.title, self.caption = tr("Chains: not mixed"), tr(NOT_MIXED)
        draws = spacing_of(found.draws) * np.arange(1.0, chains.trace.shape[1] + 1)
        series = [
            Series(
                tr("chain {number}", number=number + 1),
                draws,
                values,
                unit_look(self.theme, number)[0],
                width=1,
            )
            for number, values in enumerate(chains.trace)
        ]
        key = Key(tr("{count} chains, a line for each", count=CHAINS), "line", self.theme.hex("muted"))
        self.show_series(series, (tr("draw"), tr("prediction")), keys=[key])

    def numbers(self) -> Columns:
        return with_mixing_warning(super().numbers(), self._is_unmixed)
