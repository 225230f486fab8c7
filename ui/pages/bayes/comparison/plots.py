"""The evidence and the held-out error of each network, against its number of hidden units."""

import numpy as np

from playground.data.dataset import PARTS, Part
from playground.files.spreadsheet import Columns
from playground.topics.bayes.comparison import Candidate, Comparison, held_out_part
from playground.topics.regularization.sweep_trials import Sweep, Trial

from ....base.text import fixed, short, tr
from ....figures import sweep_wording
from ....figures.lines import Series
from ....figures.trials_plot import TrialsPlot
from ....panels.plan_panel import why_empty
from ....runtime.frame import Frame
from ....widgets.legend import Key
from ..evidence.fits import score_words
from .analyses import ask, comparison_in


class _CandidatesPlot(TrialsPlot):
    sweep: Comparison | None

    def _draw_points(self, frame: Frame, comparison: Comparison) -> None:
        raise NotImplementedError

    def _show_comparison(self, frame: Frame, placeholder: str) -> Comparison | None:
        """Draw the comparison and return it. If there is none yet, `message` says why."""
        found, question = comparison_in(frame), ask(frame)
        self.set_sweep(found, frame.project)
        if self.sweep is None:
            if found and found.done == found.plan.count:
                self.message = tr("No network could be trained: the numbers overflow. Standardize the data.")
            elif question.refusal:
                self.message = tr("Nothing can be compared yet; the note above says why.")
            else:
                self.message = placeholder if question.waits_for_start else why_empty(question)
        elif (self.sweep, self._loaded) != self._drawn:
            self._drawn = (self.sweep, self._loaded)
            self._draw_points(frame, self.sweep)
        return self.sweep

    def follow(self, trial: Trial | None) -> None:
        """Ring the network that is pointed at in the other plot."""
        self._ring(self._pointed_rings, trial if self.sweep else None)

    def words_for(self, sweep: Sweep, trial: Trial) -> str:
        assert isinstance(trial, Candidate)
        return tr(
            "{network}: ln p(D) {evidence}, symmetry + {symmetry}, γ {gamma}, {score}",
            network=sweep_wording.trial_name(sweep.plan, trial),
            evidence=fixed(trial.log_evidence(False), 2),
            symmetry=fixed(trial.log_symmetry, 2),
            gamma=short(sum(trial.evidence.rounds[-1].gammas)),
            score=score_words(trial.fit),
        )

    def numbers(self) -> Columns:
        assert self.sweep is not None
        trials = self.sweep.trials
        project = trials[0].fit.project
        measure = sweep_wording.measure_names(project)["score"]
        return [
            (self._axis_names[0], [trial.value for trial in trials]),
            ("start", [trial.start for trial in trials]),
            ("log evidence", [trial.log_evidence(False) for trial in trials]),
            ("log symmetry factor", [trial.log_symmetry for trial in trials]),
            ("gamma", [sum(trial.evidence.rounds[-1].gammas) for trial in trials]),
            ("ending", [trial.evidence.ending or "out of rounds" for trial in trials]),
            *(
                (f"{part} {measure}", [trial.measured("score", part) for trial in trials])
                for part in project.dataset.rows
            ),
        ]


class EvidenceBySize(_CandidatesPlot):
    name = "size-evidence"

    def present(self, frame: Frame) -> None:
        self.title = tr("Evidence")
        placeholder = tr("Press Start. Each network’s evidence appears here as it finishes.")
        if (comparison := self._show_comparison(frame, placeholder)) is None:
            return
        self.caption = tr(
            "A point is one network; higher is better. The lines join the medians of the starts."
        )
        self.hint = tr("Higher is better. Click a point to load it, or use the arrow keys and Enter.")
        if comparison.done < comparison.plan.count:
            words = tr("{done:,} of {count:,} networks", done=comparison.done, count=comparison.plan.count)
        else:
            best = sweep_wording.value_name(comparison.plan, comparison.best_value())
            words = tr("highest median at {size}", size=best)
        failed = tr("{count:,} overflowed", count=comparison.diverged)
        self.subtitle = f"{words} · {failed}" if comparison.diverged else words

    def heights(self, trial: Trial) -> list[float]:
        assert self.sweep is not None
        assert isinstance(trial, Candidate)
        return [trial.log_evidence(self.sweep.with_symmetry)]

    def _draw_points(self, frame: Frame, comparison: Comparison) -> None:
        theme, sizes, is_on = self.theme, np.array(list(comparison.by_value)), comparison.with_symmetry
        names = {True: tr("with symmetry factor"), False: tr("without")}
        colors = {True: "positive", False: "forward"}
        series = []
        for with_symmetry, name in names.items():
            medians, color = comparison.median_evidence(with_symmetry), theme.color(colors[with_symmetry])
            series.append(Series(name, sizes, medians, color, "line" if with_symmetry == is_on else "dashed"))
        keys = [Key(each.name, each.kind, each.color.name()) for each in series]
        x, y = np.array([(trial.value, *self.heights(trial)) for trial in comparison.trials]).T
        series.append(Series(tr("one start"), x, y, theme.color(colors[is_on], 0.6), "point", "o"))
        keys.append(Key(tr("one start"), "point", theme.hex(colors[is_on])))
        self.show_trials(comparison, series, keys, tr("log evidence ln p(D)"), log=False)


def _judged_parts(trial: Trial) -> list[Part]:
    held_out = held_out_part(trial.fit.project.dataset)
    return ["training", held_out] if held_out else ["training"]


class ErrorBySize(_CandidatesPlot):
    name = "size-error"

    def present(self, frame: Frame) -> None:
        part = held_out_part(frame.project.dataset)
        titles = {"test": tr("Test error"), "validation": tr("Validation error")}
        self.title = titles.get(part or "", tr("Training error"))
        if self._show_comparison(frame, tr("The errors of the same networks appear here.")) is None:
            return
        if part is None:
            self.subtitle = tr("no test or validation rows")
            self.caption = tr(
                "The evidence needs no held-out rows, but without them nothing checks its choice."
            )
        else:
            self.subtitle = tr("there are no test rows") if part == "validation" else ""
            self.caption = tr(
                "Lower is better. The evidence has never seen the {part} rows.", part=tr(PARTS[part])
            )

    def heights(self, trial: Trial) -> list[float]:
        return [trial.measured("score", part) for part in _judged_parts(trial)]

    def _draw_points(self, frame: Frame, comparison: Comparison) -> None:
        name = sweep_wording.measure_names(frame.project)["score"]
        self.show_errors(comparison, "score", _judged_parts(comparison.trials[0]), name, log=False)
