"""The Early stopping page. Early stopping is in the upper row of cards, and weight decay in the lower."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt

from playground.topics.fit.fits import Fit
from playground.training.optimizers.table import OPTIMIZERS

from ....base.book import lettered
from ....base.text import short, tr
from ....base.theme import Theme
from ....panels.cards import Card
from ....panels.example_bar import ExampleBar
from ....panels.fit_cards import FitCard, PickedFit, Shown
from ....panels.pages import Page
from ....panels.plan_panel import USUAL_DECAYS, PlanPanel, Remedy
from ....panels.side_panel import number_choice
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import button, label, labeled, panel, row, splitter
from ..options import LEAST_STOPPING_EPOCHS, MOST_STOPPING_EPOCHS, RegularizeOptions
from .analyses import ANALYSES, EXAMPLES, NAME, ask, findings_in
from .plots import CountsPlot, DecaysPlot, EpochsPlot, PathsPlot, why_missing

_USUAL_EPOCHS = (100, 300, 1000, 3000, 10_000, 30_000)
# The effective number of parameters under early stopping, and under weight decay (PRML 5.5.2).
_FORMULAS = "Σ [1 − (1 − {book.rate}λ<sub>j</sub>)<sup>τ</sup>]<br>Σ λ<sub>j</sub> / (λ<sub>j</sub> + λ)"


def _stopped(frame: Frame) -> Shown:
    if (findings := findings_in(frame)) is None or findings.comparison.has_diverged:
        return Shown(tr("Best epoch"), message=why_missing(frame))
    fit = findings.comparison.stopped
    return Shown(tr("Epoch {epoch:,}", epoch=fit.project.epoch), fit)


def _decayed(frame: Frame) -> Shown:
    if (findings := findings_in(frame)) is None or findings.comparison.decayed is None:
        return Shown(tr("Best λ"), message=why_missing(frame))
    return Shown(f"λ = {short(findings.comparison.best_decay)}", findings.comparison.decayed)


class StoppedFit(PickedFit):
    name, pick = "stopping-fit", staticmethod(_stopped)


class DecayedFit(PickedFit):
    name, pick = "decay-fit", staticmethod(_decayed)


class StoppingPanel(PlanPanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, NAME, ask)
        limits = LEAST_STOPPING_EPOCHS, MOST_STOPPING_EPOCHS
        self.epochs = self.count_choice(tr("Epochs"), "epochs", _USUAL_EPOCHS, *limits)
        self.ends = [
            number_choice(state, name, USUAL_DECAYS, partial(self._set_end, end))
            for end, name in enumerate((tr("λ from"), tr("λ to")))
        ]
        self.load_stopped = button(tr("Load the best epoch"), lambda: self._load(_stopped(state.frame).fit))
        self.load_decayed = button(tr("Load the best λ"), lambda: self._load(_decayed(state.frame).fit))
        self.note.setText(
            tr("From your initial weights, with your penalties off. Here the biases decay too.")
        )
        formulas = label(lettered(_FORMULAS))
        formulas.setTextFormat(Qt.TextFormat.RichText)
        words = tr(
            "Parameters in use after τ updates at rate {book.rate}, and under decay λ, "
            "by the Hessian’s eigenvalues:"
        )
        self.lay_out(
            (
                label(tr("Stopping and decay"), "title"),
                labeled(tr("Epochs"), self.epochs),
                row(*(labeled(end.accessibleName(), end) for end in self.ends)),
                self.start,
                self.remedy,
                self.note,
                panel(look="rule"),
                self.load_stopped,
                self.load_decayed,
                panel(look="rule"),
                label(words, "small", wrap=True),
                formulas,
            ),
            gap=6,
        )

    def _set_end(self, end: int, value: float) -> None:
        ends = list(self._state.options[RegularizeOptions].stopping.decay)
        ends[end] = value
        self.set(decay=tuple(ends))

    def _load(self, fit: Fit | None) -> None:
        if fit is not None:
            self._state.pause_and_change(lambda _: fit.project)

    def _remedy_for(self, frame: Frame) -> Remedy | None:
        findings, training = findings_in(frame), frame.project.experiment.training
        change = partial(self._state.edit_settings, "training")
        if findings and findings.comparison.has_diverged:
            rate = min(training.rate / 10, 0.1)
            return tr("Use a rate of {rate}", rate=short(rate)), partial(change, rate=rate)
        if findings and findings.counts and not training.is_plain_descent:
            rate = OPTIMIZERS["sgd"].usual_rate
            plain = partial(change, optimizer="sgd", rate=rate, schedule="constant", clip=None)
            return tr("Use gradient descent"), plain
        return None

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        options = frame.options[RegularizeOptions].stopping
        self.epochs.show_value(options.epochs)
        for field, end in zip(self.ends, options.decay, strict=True):
            field.show_value(end)
        self.load_stopped.setEnabled(_stopped(frame).fit is not None)
        self.load_decayed.setEnabled(_decayed(frame).fit is not None)
        self.show_state(frame, self._remedy_for(frame))


class StoppingPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys(
        (EpochsPlot, DecaysPlot, StoppedFit, DecayedFit, PathsPlot, CountsPlot), (NAME,)
    )

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.panel = StoppingPanel(theme, state)
        self.epochs, self.decays = Card(EpochsPlot(theme)), Card(DecaysPlot(theme))
        self.stopped, self.decayed = FitCard(StoppedFit(theme)), FitCard(DecayedFit(theme))
        self.paths, self.counts = Card(PathsPlot(theme)), Card(CountsPlot(theme))
        self.cards = [self.epochs, self.decays, self.stopped, self.decayed, self.paths, self.counts]
        down = Qt.Orientation.Vertical
        columns = [
            splitter(theme, "stopping-errors", down, {self.epochs: 50, self.decays: 50}),
            splitter(theme, "stopping-fits", down, {self.stopped: 50, self.decayed: 50}),
            splitter(theme, "stopping-theory", down, {self.paths: 50, self.counts: 50}),
        ]
        cards = splitter(theme, "stopping-cards", Qt.Orientation.Horizontal, dict.fromkeys(columns, 33))
        self.example = ExampleBar(theme, state, EXAMPLES)
        self.setLayout(row(self.panel, self.example.above(cards), spacing=theme.px(10)))

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        super().present(self.example.follow(frame))
