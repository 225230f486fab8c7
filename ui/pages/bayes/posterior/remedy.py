"""What stands in the way of a posterior, with the click that removes it; and the choice of curvature."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from playground.messages import Refusal
from playground.posterior.gaussian import CURVATURE_LABELS, Posterior
from playground.project import Project
from playground.topics.bayes.obstacles import Obstacle, not_positive_definite
from playground.topics.fit.noise import trains_with_noise_of

from ....base.text import explain, short, tr
from ....base.theme import Theme
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import button, label, row
from ..options import BayesOptions
from .analyses import MODE, checksum, is_seeking_mode


def set_posterior(state: State, **changes: object) -> None:
    state.look_within("bayes", "posterior", **changes)


class CurvatureChoice(Choice):
    def __init__(self, state: State) -> None:
        super().__init__(tr("Curvature"), translated(CURVATURE_LABELS))
        self._state = state
        self.setToolTip(
            tr("The outer product is never negative. The exact Hessian’s negative eigenvalues are set to 0.")
        )
        self.chosen.connect(lambda curvature: state.look_within("bayes", curvature=curvature))

    def present(self, frame: Frame) -> None:
        if self._state.is_current:
            self.show_value(frame.options[BayesOptions].curvature)


class Remedy(QFrame):
    """A notice with a button that fixes the problem."""

    # Training to the mode has ended, and the project is about to get its weights.
    trained = Signal()

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self._action: Callable[[], object] | None = None
        self.setProperty("look", "notice")
        self.words = label(look="prose", wrap=True)
        self.button = button("", lambda: self._action and self._action(), "primary")
        layout = row(self.words, self.button, spacing=px(12), margins=(px(12), px(5), px(6), px(5)))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def offer(self, words: str, remedy: str = "", action: Callable[[], object] | None = None) -> None:
        self._action = action
        self.words.setText(words)
        self.button.setText(remedy)
        self.button.setVisible(action is not None)
        self.setVisible(bool(words))

    def show_refusal(self, refusal: Refusal | None) -> None:
        if isinstance(refusal, Obstacle):
            self.offer(explain(refusal), tr(refusal.remedy), partial(self._state.change, refusal.mend))
        else:
            self.offer(explain(refusal) if refusal else "")

    def show_mode(self, frame: Frame, posterior: Posterior | None) -> None:
        """Offer to train to the mode, and load the trained network once that is done."""
        if self._follow_training(frame):
            self.offer(tr("Training to the mode…"), tr("Stop"), self._stop_seeking)
        elif posterior is None or posterior.is_at_mode:
            self.offer("")
        elif not posterior.alphas.any():
            # Training first would not do: the weights of a classifier without a prior can grow for ever.
            words = tr("The weights are not at a mode, and without a prior there may be none to find.")
            prior = not_positive_definite()
            self.offer(words, tr(prior.remedy), partial(self._state.change, prior.mend))
        elif not trains_with_noise_of(frame.project, posterior):
            words = tr(
                "The weights are not at a mode: a Newton step promises {gain} nats. "
                "Training to it weights each target’s error by its own noise precision.",
                gain=short(posterior.gain),
            )
            self.offer(words, tr("Train to the mode"), self._seek)
        elif frame.project.run.stopped in ("converged", "stalled"):
            words = tr(
                "The optimizer gets no further, yet a Newton step promises {gain} nats, as at the kink of "
                "a ReLU. Take this posterior as a rough one.",
                gain=short(posterior.gain),
            )
            self.offer(words)
        else:
            words = tr(
                "The weights are not at a mode: a Newton step promises {gain} nats. "
                "Until they are, this Gaussian is centered on the wrong place.",
                gain=short(posterior.gain),
            )
            self.offer(words, tr("Train to the mode"), self._seek)

    def _seek(self) -> None:
        state = self._state
        state.set_playing(False)
        state.when_current(lambda: state.analyst.ask(MODE, checksum(state.project)))

    def _stop_seeking(self) -> None:
        self._state.analyst.withdraw(MODE)

    def _follow_training(self, frame: Frame) -> bool:
        """Whether training to the mode is under way. Its request is withdrawn, or Undo would restart it."""
        state, result, is_seeking = self._state, frame.results.get(MODE), is_seeking_mode(frame)
        if MODE not in frame.asked or not state.is_current:
            return is_seeking
        if not is_seeking or (result and result.is_cancelled):
            self._stop_seeking()
            return False
        if result and result.is_complete and result.project.run is frame.project.run:
            self._stop_seeking()
            if result.refusal:
                state.noticed.emit(explain(result.refusal))
            elif isinstance(trained := result.value, Project):
                origin = result.project
                state.change(lambda project: trained if project.run is origin.run else project)
                self.trained.emit()
        return True
