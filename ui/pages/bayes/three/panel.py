"""The page's controls, with the held-out scores and the sampler's report."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from playground.data.dataset import PARTS
from playground.posterior.draws import (
    FEWEST_DRAWS,
    FEWEST_EFFECTIVE,
    LARGEST_R_HAT,
    METHOD_LABELS,
    MOST_DRAWS,
)
from playground.topics.bayes.side_by_side import Three, Wanted, predicting_by

from ....base.text import fixed, percent, short, tr
from ....base.theme import Theme
from ....panels.image_tools import ImageTools
from ....panels.parts import name_part
from ....panels.side_panel import number_choice
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ....widgets.controls import Section, button, column, label, labeled, row
from ....widgets.readings import ReadingGrid
from ..options import BayesOptions
from ..posterior.choices import ChoicesPanel
from .analyses import obstacle_in, start, three_in, wanted_in
from .predictions import is_unmixed

_USUAL_DRAWS = (25, 100, 400, 1600, 6400)


class Readings(QWidget):
    """The log loss of each posterior, and how the sampler has done."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        name_part(self, "posterior-scores", tr("Scores"))
        loss = tr("The mean of −ln p(target | input) in nats. Lower is better.")
        losses = {str(method): (tr(words), loss) for method, words in METHOD_LABELS.items()}
        report = {
            "acceptance": (tr("Acceptance"), tr("The share of the proposals that the Metropolis test took.")),
            "step": (
                tr("Tuned step"),
                tr("The size of a leapfrog step, and the most steps of one proposal."),
            ),
            "divergences": (tr("Divergences"), tr("Proposals whose energy ran away. They were rejected.")),
            "r_hat": (
                tr("R-hat"),
                tr(
                    "It is 1 if the chains agree on every prediction, and must be {limit} or less.",
                    limit=LARGEST_R_HAT,
                ),
            ),
            "ess": (
                tr("Effective draws"),
                tr(
                    "How many independent draws the chains are worth. They must be {limit} or more.",
                    limit=FEWEST_EFFECTIVE,
                ),
            ),
        }
        self.heading, self.grid = label(look="small", wrap=True), ReadingGrid(theme, losses, report)
        self.setLayout(column(self.heading, self.grid, None, spacing=theme.px(3)))

    def show_three(self, three: Three | None) -> None:
        texts, heading = dict[str, str](), tr("Log loss, in nats an example")
        if three:
            heading = tr(
                "Log loss on {count:,} {part} examples", count=three.scored, part=tr(PARTS[three.part])
            )
            texts |= {method: fixed(answer.log_loss, 3) for method, answer in three.answers.items()}
        if three and three.posterior.chains:
            found = three.posterior.chains.diagnostics
            texts |= {
                "acceptance": percent(found.acceptance, 0),
                "step": f"{short(found.step_size, 2)} × {found.leapfrog_steps}",
                "divergences": f"{found.divergences:,}",
                "r_hat": fixed(found.r_hat, 3),
                "ess": f"{int(found.ess):,}",
            }
            if is_unmixed(three):
                texts["hmc"] = tr("{value}, not mixed", value=texts["hmc"])
        self.heading.setText(heading)
        self.grid.show_values(texts)


class ThreePanel(ChoicesPanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, width=232)
        self.fit = button(tr("Fit the Gaussian"), partial(start, state, Wanted(variational=True)))
        self.fit.setToolTip(tr("Train a Gaussian of independent weights by variational inference"))
        self.sample = button(tr("Sample"), lambda: state.when_current(self._sample))
        self.sample.setToolTip(tr("Draw weights from the posterior by Hamiltonian Monte Carlo"))
        self.draws = number_choice(state, tr("Draws a chain"), _USUAL_DRAWS, self._choose_draws, whole=True)
        self.draws.setToolTip(tr("Half as many again come first, and serve to tune the step"))
        self.readings, self.method = Readings(theme), Choice(tr("Predict with"))
        self.method.setToolTip(tr("The posterior that the Train view and the saved project predict with"))
        self.method.chosen.connect(lambda method: state.change(partial(predicting_by, method=method)))
        self._method = labeled(tr("Predict with"), self.method)
        self._picks = [labeled(each.accessibleName(), each) for each in self.links]
        self.image_tools = ImageTools(theme, state)
        controls = (self.image_tools, self.output, self.along, *self.plane, *self._picks)
        self._figures = Section(theme, tr("Figures"), *controls, folded=False)
        title = label(tr("Three posteriors"), "title")
        buttons = row(self.fit, self.sample)
        items = (title, labeled(tr("Draws a chain"), self.draws), buttons, self.readings, self._method)
        self.lay_out(items, self._figures)

    def _sample(self) -> None:
        start(self._state, Wanted(draws=self._state.options[BayesOptions].three.draws))

    def _choose_draws(self, draws: int) -> None:
        is_allowed = FEWEST_DRAWS <= draws <= MOST_DRAWS
        words = tr("A chain makes {least} to {most:,} draws.", least=FEWEST_DRAWS, most=MOST_DRAWS)
        self._state.noticed.emit("" if is_allowed else words)
        self._state.look_within("bayes", "three", **({"draws": draws} if is_allowed else {}))

    def present(self, frame: Frame, shows_example: bool) -> None:
        """The readings are always those of the user's project, and never those of the demo."""
        self.readings.show_three(None if shows_example else three_in(frame))
        self.readings.setVisible(not shows_example)
        # The tools act on the frame's data, so they follow them at once, even if edits are pending.
        dataset = frame.project.dataset
        self.image_tools.setVisible(dataset.task != "regression" and bool(dataset.image))
        if not self._state.is_current:
            return
        kept, is_running = frame.project.posterior, wanted_in(frame) is not None
        can_start = not is_running and obstacle_in(frame) is None
        if not can_start and (self.fit.hasFocus() or self.sample.hasFocus()):
            # Otherwise the focus would move to the next button, and the space bar would press that.
            self.setFocus(Qt.FocusReason.OtherFocusReason)
        self.fit.setEnabled(can_start)
        self.sample.setEnabled(can_start)
        self.draws.show_value(frame.options[BayesOptions].three.draws)
        self.method.offer({method: tr(METHOD_LABELS[method]) for method in (kept.methods if kept else ())})
        self.method.show_value(kept and kept.method)
        self._method.setVisible(self.method.count() > 1)
        self._figures.setVisible(not shows_example)
        for control in (self.method, self._figures):  # A run goes on with what it was started with.
            control.setEnabled(not is_running)
        if not shows_example:
            self._show_figure_controls(frame)

    def _show_figure_controls(self, frame: Frame) -> None:
        has_classes = frame.project.dataset.task != "regression"
        self.image_tools.stepper.present(frame)
        self._show_inputs(frame, has_predictions=True, has_map=has_classes)
        has_two = self._show_links(frame)
        for pick in self._picks:
            pick.setVisible(has_two)
