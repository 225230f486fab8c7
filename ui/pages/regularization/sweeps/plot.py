"""The errors of all networks of a sweep (PRML figure 5.10)."""

from playground.files.spreadsheet import Columns
from playground.topics.regularization.sweep_trials import JUDGED_PARTS, Sweep, Trial

from ....base.text import tr
from ....figures import sweep_wording
from ....figures.trials_plot import TrialsPlot
from ....panels.plan_panel import why_empty
from ....runtime.frame import Frame
from ....runtime.stop_reasons import remedy_for_divergence
from ..options import RegularizeOptions
from .analyses import ask, can_be_logarithmic, measure_of, sweep_in


def _why_no_points(frame: Frame, sweep: Sweep | None) -> str:
    question = ask(frame)
    if sweep and sweep.done == sweep.plan.count:
        return tr("Every network diverged. {remedy}", remedy=remedy_for_divergence(frame.project))
    if question.plan and question.waits_for_start:
        return tr(
            "Press Start to train {count:,} networks, from random weights, over this range of {quantity}. "
            "Their errors appear here as they finish.",
            count=question.plan.count,
            quantity=sweep_wording.axis_name(question.plan),
        )
    return why_empty(question)


class SweepPlot(TrialsPlot):
    name = "sweep"

    def present(self, frame: Frame) -> None:
        self.title, sweep = tr("Sweep"), sweep_in(frame)
        self.set_sweep(sweep, frame.project)
        if sweep is None or not sweep.trials:
            self.message = _why_no_points(frame, sweep)
            return
        self.measure = measure_of(frame, sweep.plan)
        self.caption = tr("A point is one trained network; the lines join the medians of the starts.")
        self.hint = tr(
            "A point is one trained network. Click it to load it, or use the arrow keys and Enter."
        )
        self.subtitle = self._summary(sweep)
        is_log = frame.options[RegularizeOptions].sweeps.log and can_be_logarithmic(frame)
        drawn = (sweep, self.measure, is_log, self._loaded)
        if drawn != self._drawn:
            self._drawn = drawn
            name = sweep_wording.measure_names(frame.project)[self.measure]
            self.show_errors(sweep, self.measure, JUDGED_PARTS, name, is_log)

    def _summary(self, sweep: Sweep) -> str:
        if sweep.done < sweep.plan.count:
            words = tr("{done:,} of {count:,} networks", done=sweep.done, count=sweep.plan.count)
        else:
            best = sweep_wording.value_name(sweep.plan, sweep.best_value(self.measure))
            words = tr("lowest validation median at {value}", value=best)
        return words + (" · " + tr("{count:,} diverged", count=sweep.diverged) if sweep.diverged else "")

    def heights(self, trial: Trial) -> list[float]:
        return [trial.measured(self.measure, part) for part in JUDGED_PARTS]

    def words_for(self, sweep: Sweep, trial: Trial) -> str:
        return sweep_wording.trial_words(sweep.plan, trial, self.measure)

    def numbers(self) -> Columns:
        assert self.sweep is not None
        trials, (across, measure) = self.sweep.trials, self._axis_names
        return [
            (across, [trial.value for trial in trials]),
            ("start", [trial.start for trial in trials]),
            *(
                (f"{part} {measure}", [trial.measured(self.measure, part) for trial in trials])
                for part in JUDGED_PARTS
            ),
        ]
