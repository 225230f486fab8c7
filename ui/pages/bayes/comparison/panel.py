"""The comparison's controls."""

from typing import Any

from playground.posterior.gaussian import GROUPING_LABELS
from playground.topics.regularization.sweep_plan import sizable_layers

from ....base.text import tr
from ....base.theme import Theme
from ....figures import names
from ....panels.plan_panel import PlanPanel
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import check_box, label, labeled, panel, row
from ..options import MOST_STARTS, MOST_UNITS, BayesOptions
from ..posterior.remedy import CurvatureChoice
from .analyses import NAME, ask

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
        self.grouping, self.curvature = (
            Choice(tr("Prior"), translated(GROUPING_LABELS)),
            CurvatureChoice(state),
        )
        self.grouping.chosen.connect(lambda grouping: self.set(grouping=grouping))
        self.symmetry = check_box(tr("Symmetry factor"), lambda on: self.set(symmetry=on))
        smallest, largest, starts = (labeled(each.accessibleName(), each) for each in self.counts.values())
        caveat = tr(
            "M tanh units have M!·2ᴹ equivalent modes if all differ. Where spare units lie idle or "
            "copy each other, the factor counts too many, and keeps climbing."
        )
        self.lay_out(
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
        )

    def set(self, **changes: Any) -> None:
        self._state.look_within("bayes", "comparison", **changes)

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        options, project, question = frame.options[BayesOptions].comparison, frame.project, ask(frame)
        layers = sizable_layers(project.experiment.architecture)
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
