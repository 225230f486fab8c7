"""The learning curves of all runs, and their results against the value of a setting."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QSize

from playground.arrays import Array
from playground.data.dataset import PARTS, Part
from playground.files.spreadsheet import Cell, Columns
from playground.kept_runs import KeptRun
from playground.topics.compare.likeness import Measure
from playground.topics.compare.settings import SETTINGS, differing, numeric_axes, place_of, series_along
from playground.topics.compare.summary import (
    Spread,
    band_of,
    is_higher_better,
    is_jittery,
    standing_of,
    telling_range,
)

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.lines import span_of
from ...runtime.frame import Frame
from ...runtime.run_names import phrase
from ...widgets.legend import Key
from . import wording
from .analyses import Row, measure_of, parts_of, rows_in
from .bands import BandsPlot, Trace
from .options import CompareOptions

# Values are spaced by their ratios once the largest is this many times the smallest.
_WIDE_RATIO = 10
_LEAST_SHARE_BETWEEN_TICKS = 0.07
_MOST_NAMES_ON_AN_AXIS = 6
EACH_RUN = "runs"
_CAUSES_OF_JITTER = {"batch", "rate", "momentum", "optimizer", "schedule", "clip", "dropout"}


def can_be_logarithmic(frame: Frame) -> bool:
    project = frame.project
    if measure_of(frame) == "loss":
        return not project.objective.head.is_density
    return project.dataset.task == "regression"


def axes_offered(rows: Sequence[Row]) -> list[str]:
    return numeric_axes([row.run.project for row in rows if row.is_drawn])


def axis_of(frame: Frame, rows: Sequence[Row]) -> str:
    """The key of the setting along the axis. It is empty if each run has a place of its own."""
    options, offered = frame.options[CompareOptions], axes_offered(rows)
    if options.along in (*offered, EACH_RUN):
        return options.along.removeprefix(EACH_RUN)
    runs = [row.run for row in rows if row.is_drawn]
    for key in (key for key in (options.what_if.vary, *offered) if key in offered):
        has_all = all(place_of(key, run.project) is not None for run in runs)
        if has_all and len(series_along(key, runs)) < len(runs):
            return key
    return ""


class _RunsPlot(BandsPlot):
    seconds_between_drawings = 0.1

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._drawn: object = None
        self._columns: list[tuple[str, list[Cell]]] = []

    def paper_size(self) -> QSize:
        return QSize(680, 400)

    def present(self, frame: Frame) -> None:
        every = rows_in(frame)
        rows, options = [row for row in every if row.is_drawn], frame.options[CompareOptions]
        self.title, self.subtitle = self.heading(frame), wording.seeds_words(rows)
        if rows and all(row.kind == "example" for row in rows) and not options.by_itself:
            self.subtitle = " · ".join(filter(None, [tr("an example"), self.subtitle]))
        self.measure: Measure = measure_of(frame)
        self.parts = parts_of(frame)
        drawn = (
            [(row.run.seeds, row.run.name, row.run.number, row.run.project.posterior) for row in rows],
            options,
            self.measure,
            self.parts,
        )
        if not rows:
            self.message, self._drawn = wording.why_nothing(frame, every), None
        elif drawn != self._drawn:
            self._drawn, self.message = drawn, ""
            self.y_axis.is_logarithmic = options.log and can_be_logarithmic(frame)
            self.height_name = wording.height_name(frame.project, self.measure, self.parts)
            is_higher = is_higher_better(rows[0].run, self.measure)
            self.caption = tr("Higher is better.") if is_higher else tr("Lower is better.")
            self.show_runs(frame, rows)

    def heading(self, frame: Frame) -> str:
        raise NotImplementedError

    def show_runs(self, frame: Frame, rows: Sequence[Row]) -> None:
        raise NotImplementedError

    def show_keys(self, runs: Sequence[KeptRun], has_pairs: bool) -> None:
        ink, keys = self.theme.hex("ink"), []
        if has_pairs:
            keys += [Key(tr("validation"), "line", ink), Key(tr("training"), "line", self.theme.hex("faint"))]
        if any(run.diverged for run in runs):
            keys.append(Key(tr("a seed diverged"), "point", ink, "x"))
        self.legend.show_keys(keys)

    def name_of(self, name: str, part: Part) -> str:
        return name if len(self.parts) == 1 else f"{name}, {tr(PARTS[part])}"

    def numbers(self) -> Columns:
        return self._columns


class CurvesPlot(_RunsPlot):
    name = "runs"
    is_smooth = False

    def heading(self, frame: Frame) -> str:
        return tr("Learning curves")

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.subtitle = " · ".join(filter(None, [self.subtitle, tr("smoothed") * self.is_smooth]))

    def _wants_smoothing(self, frame: Frame, runs: Sequence[KeptRun]) -> bool:
        if (chosen := frame.options[CompareOptions].smooth) is not None:
            return chosen
        bands = [band for run in runs if (band := band_of(run, self.measure, self.parts[0]))]
        is_about_noise = _CAUSES_OF_JITTER.intersection(differing([run.project for run in runs]))
        return len(runs) > 1 and not is_about_noise and is_jittery(bands)

    def show_runs(self, frame: Frame, rows: Sequence[Row]) -> None:
        against, traces, bands, table = (
            frame.options[CompareOptions].against,
            [],
            [],
            list[tuple[Cell, ...]](),
        )
        self.is_smooth = self._wants_smoothing(frame, [row.run for row in rows])
        for run in (row.run for row in rows):
            look, ending = wording.look_of(self.theme, run.number), wording.warning_words(run)
            for part in self.parts:
                if (band := band_of(run, self.measure, part, against, self.is_smooth)) is None:
                    continue
                is_main = part == self.parts[0]
                crosses = band.divergences if is_main else None
                name, remark = self.name_of(run.name, part), f" ({ending})" * bool(ending)
                traces.append(Trace(name, look, *band[:4], run.name * is_main, not is_main, crosses, remark))
                bands.append(band)
                table += [(run.name, part, *point) for point in zip(*band[:4], strict=True)]
        if not bands:
            self.message = tr("No run has numbers for this plot.")
            return
        self._across = tr(wording.AGAINST[against])
        self.x_axis.whole_numbers = True
        self.name_axes(self._across, self.height_name, wording.measure_names(frame.project)[self.measure])
        planned = [row.run.epochs or 0 for row in rows if row.kind != "kept" and against == "epochs"]
        last = float(max(1, *planned, *(band.x[-1] for band in bands)))
        self.show_traces(traces, (-0.012 * last, 1.012 * last), telling_range(bands))
        self.show_keys([row.run for row in rows], len(self.parts) > 1)
        if any(row.run.project.posterior for row in rows):
            self.caption += " " + tr("A curve shows the network’s own weights, and not its posterior.")
        elif self.is_smooth:
            self.caption += " " + tr(
                "A smoothed curve may end a little above or below the last epoch’s score."
            )
        elif against == "gradients":
            self.caption += " " + tr("One evaluation is a pass forward and back over all training examples.")
        elif any(len(row.run.seeds) > 1 for row in rows):
            self.caption += " " + tr("Where two bands overlap, the difference may be only luck.")
        headings = ("run", "part", against, "median", "lowest", "highest")
        self._columns = list(zip(headings, map(list, zip(*table, strict=True)), strict=True))

    def read_out(self, point: QPointF) -> str:
        if (found := self.trace_at(point)) is None:
            return ""
        trace, place = found
        spread = Spread(trace.median[place], trace.low[place], trace.high[place])
        return f"{trace.name} · {self._across} {short(trace.x[place], 4)}: {wording.spread_words(spread, 4)}"


class ValuesPlot(_RunsPlot):
    name, marks_points = "runs-by-value", True

    def heading(self, frame: Frame) -> str:
        is_last = frame.options[CompareOptions].moment == "last"
        return tr("At the last epoch") if is_last else tr("At the best epoch")

    def _lay_out_axis(self, key: str, runs: Sequence[KeptRun]) -> dict[KeptRun, float]:
        """Where each run stands. On a logarithmic axis, 0 gets a place of its own at the left."""
        self.x_axis.is_logarithmic = False
        if not key:
            places = {run: float(number) for number, run in enumerate(runs)}
            # Many names would overlap, so those stand at the side.
            names = [(places[run], run.name[:24]) for run in runs] * (len(runs) <= _MOST_NAMES_ON_AN_AXIS)
            self.x_axis.setTicks([names])
            return places
        values = {run: float(value) for run in runs if (value := place_of(key, run.project)) is not None}
        places, positive = values, [value for value in values.values() if value > 0]
        if max(positive) >= _WIDE_RATIO * min(positive):
            self.x_axis.is_logarithmic = True
            places = {run: float(np.log10(value or min(positive) / 10)) for run, value in values.items()}
        ticks, least = list[tuple[float, str]](), _LEAST_SHARE_BETWEEN_TICKS * np.ptp(list(places.values()))
        for run in sorted(places, key=places.__getitem__):
            if not ticks or places[run] - ticks[-1][0] >= least:
                ticks.append((places[run], short(values[run])))
        self.x_axis.setTicks([ticks])
        return places

    def show_runs(self, frame: Frame, rows: Sequence[Row]) -> None:
        key, moment = axis_of(frame, rows), frame.options[CompareOptions].moment
        places = self._lay_out_axis(key, [row.run for row in rows])
        runs = sorted(places, key=places.__getitem__)
        series = series_along(key, runs) if key else [({}, [run]) for run in runs]
        traces, table, self._runs_of = (
            list[Trace](),
            list[tuple[Cell, ...]](),
            dict[Trace, Sequence[KeptRun]](),
        )
        for settings, members in series:
            look = wording.look_of(self.theme, members[0].number)
            words = ", ".join(phrase(*each) for each in settings.items())
            if not key and len(runs) > _MOST_NAMES_ON_AN_AXIS:
                words = members[0].name
            x = np.array([places[run] for run in members])
            worst = -np.inf if is_higher_better(members[0], self.measure) else np.inf
            crosses = np.array([(places[run], worst) for run in members if run.diverged]).reshape(-1, 2).T
            for part in self.parts:
                standings = [standing_of(run, self.measure, part) for run in members]
                spreads: Array = np.array(
                    [getattr(each, moment) if each else [np.nan] * 3 for each in standings]
                )
                is_main, label = part == self.parts[0], words
                if len(series) == 1 and key:
                    label, look = tr(PARTS[part]), wording.look_of(self.theme, int(not is_main))
                is_faint = not is_main and not (len(series) == 1 and key)
                name = self.name_of("", part)
                median, low, high = spreads.T
                trace = Trace(
                    name,
                    look,
                    x,
                    median,
                    low,
                    high,
                    label * (not is_faint),
                    is_faint,
                    crosses if is_main else None,
                )
                traces.append(trace)
                self._runs_of[trace] = members
                table += [
                    (run.name, part, place_of(key, run.project) if key else None, *spread, run.diverged)
                    for run, spread in zip(members, spreads, strict=True)
                ]
        self.name_axes(tr(SETTINGS[key].label) if key else tr("run"), self.height_name)
        bands = [band for run in runs for part in self.parts if (band := band_of(run, self.measure, part))]
        shown = np.concatenate([values for each in traces for values in (each.median, each.low, each.high)])
        limit = telling_range(bands).max() if bands else np.inf  # An error that has run away lies above it.
        x_span = span_of(np.array(list(places.values())), 0.04) if key else (-0.5, len(runs) - 0.5)
        shown = shown if self.y_axis.is_logarithmic else np.minimum(shown, limit)
        if len(np.unique(shown)) == 1:  # The axis around a lone result must not reach below 0.
            shown = shown[0] * np.array([0.8, 1.2])
        self.show_traces(traces, x_span, shown)
        self.show_keys(runs, any(each.is_faint for each in traces))
        if left_out := len(rows) - len(runs):
            self.caption = tr("Runs without a number for this setting are left out: {count}.", count=left_out)
        elif any(len(run.seeds) > 1 for run in runs):
            self.caption += " " + tr("A bar runs from the best seed to the worst.")
        headings = ("run", "part", key or "value", "median", "lowest", "highest", "diverged")
        self._columns = list(zip(headings, map(list, zip(*table, strict=True)), strict=True))

    def read_out(self, point: QPointF) -> str:
        if (found := self.trace_at(point)) is None:
            return ""
        trace, place = found
        spread = Spread(trace.median[place], trace.low[place], trace.high[place])
        return f"{self._runs_of[trace][place].name}{trace.name}: {wording.spread_words(spread, 4)}"
