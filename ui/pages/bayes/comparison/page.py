"""The Model comparison page and its controls: networks of several sizes are ranked by their evidence."""

from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.posterior.gaussian import GROUPING_LABELS

from ....base.text import tr
from ....base.theme import Theme
from ....figures import names, sweep_wording
from ....panels.cards import Card
from ....panels.example_bar import ExampleBar
from ....panels.fit_cards import Shown
from ....panels.pages import Page
from ....panels.plan_panel import PlanPanel
from ....panels.sweeps import TrialCard
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import check_box, column, label, labeled, panel, row, splitter
from ..evidence.fits import BayesFit
from ..options import MOST_STARTS, MOST_UNITS, BayesOptions
from ..posterior.remedy import CurvatureChoice, Remedy
from .analyses import ANALYSES, EXAMPLES, NAME, ask, comparison_in
from .plots import ErrorBySize, EvidenceBySize

_USUAL_SIZES = (1, 2, 4, 6, 8, 10, 12, 16, 32)


class ComparisonPanel(PlanPanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, NAME, ask)
        self.layer = Choice(tr("Layer to resize"))
        self.layer.chosen.connect(lambda layer: self.set(layer=layer))
        self.counts = {
            "smallest": self.count_choice(tr("From"), "smallest", _USUAL_SIZES, 1, MOST_UNITS),
            "largest": self.count_choice(tr("To"), "largest", _USUAL_SIZES, 1, MOST_UNITS),
            "starts": self.count_choice(tr("Starts"), "starts", (1, 3, 5, 10), 1, MOST_STARTS),
        }
        self.curvature = CurvatureChoice(state)
        self.grouping = Choice(tr("Prior"), translated(GROUPING_LABELS))
        self.grouping.chosen.connect(lambda grouping: self.set(grouping=grouping))
        self.symmetry = check_box(tr("Symmetry factor"), lambda on: self.set(symmetry=on))
        smallest, largest, starts = (labeled(each.accessibleName(), each) for each in self.counts.values())
        caveat = tr(
            "M tanh units have M!·2ᴹ equivalent modes if all differ. Where spare units lie idle or "
            "copy each other, the factor counts too many, and keeps climbing."
        )
        self.lay_out(
            (
                label(tr("Hidden units"), "title"),
                self.layer,
                row(smallest, largest),
                starts,
                labeled(tr("Prior"), self.grouping),
                labeled(tr("Curvature"), self.curvature),
                self.start,
                self.note,
                panel(look="rule"),
                self.symmetry,
                label(caveat, "small", wrap=True),
            ),
            gap=6,
        )

    def set(self, **changes: Any) -> None:
        self._state.look_within("bayes", "comparison", **changes)

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        options, project, question = frame.options[BayesOptions].comparison, frame.project, ask(frame)
        layers = project.experiment.architecture.weighted_hidden_layers
        self.layer.offer({layer: names.layer_name(project, layer) for layer in layers})
        self.layer.show_value(options.layer if options.layer in layers else next(iter(layers), None))
        self.layer.setVisible(len(layers) > 1)
        for name, choice in self.counts.items():
            choice.show_value(getattr(options, name))
        self.grouping.show_value(options.grouping)
        self.curvature.present(frame)
        self.symmetry.setChecked(options.symmetry)
        self.note.setVisible(question.plan is not None)
        if question.plan is not None:
            words = tr(
                "{count:,} networks, each with the weight decay that its own evidence procedure finds."
            )
            self.note.setText(words.format(count=question.plan.count))
        self._show(self.start, question.waits_for_start)


class SizeFit(BayesFit):
    name = "size-fit"

    def pick(self, frame: Frame) -> Shown:
        if not (comparison := comparison_in(frame)) or not comparison.trials:
            return Shown(tr("Highest evidence"), message=tr("The network that you point at appears here."))
        loaded = comparison.trial_of(frame.project)
        trial = loaded or comparison.best()
        title = tr("Loaded: {network}") if loaded else tr("Highest: {network}")
        return Shown(title.format(network=sweep_wording.trial_name(comparison.plan, trial)), trial.fit)


class ComparisonPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys((EvidenceBySize, ErrorBySize, SizeFit), (NAME,))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.panel, self.remedy = ComparisonPanel(theme, state), Remedy(theme, state)
        self.plots = (EvidenceBySize(theme), ErrorBySize(theme))
        for plot, other in zip(self.plots, reversed(self.plots), strict=True):
            plot.pointed.connect(other.follow)
        self.evidence, self.errors = map(Card, self.plots)
        self.fit = TrialCard(SizeFit(theme), state, *self.plots)
        self.cards = [self.evidence, self.errors, self.fit]
        left = splitter(theme, "size-plots", Qt.Orientation.Vertical, {self.evidence: 54, self.errors: 46})
        cards = splitter(theme, "size-cards", Qt.Orientation.Horizontal, {left: 50, self.fit: 50})
        self.example = ExampleBar(theme, state, EXAMPLES)
        right = column(self.remedy, self.example.above(cards), spacing=theme.px(8))
        right.setStretch(1, 1)
        self.setLayout(row(self.panel, right, spacing=theme.px(10)))

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        self.remedy.show_refusal(ask(frame).refusal)
        super().present(self.example.follow(frame))
