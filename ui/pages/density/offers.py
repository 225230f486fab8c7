"""What a page shows in place of the figures that do not apply: the reason, and the click that mends it."""

from collections.abc import Callable
from typing import Literal

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from playground.data.generators import usual
from playground.messages import mark
from playground.project import Project
from playground.topics.density.least_squares import has_fixed_rate, with_steady_steps
from playground.topics.problems import with_source

from ...base.text import tr
from ...base.theme import Theme
from ...runtime.state import State
from ...widgets.controls import button, column, label, row

Offer = Literal["mixture", "inverse", "arm"]


def _with_mixture(project: Project) -> Project:
    return with_steady_steps(project.with_head("mixture"))


def _load(state: State, name: str, standardize: bool) -> None:
    def change(project: Project) -> Project:
        loaded = with_source(usual(name), project)
        loaded = loaded.with_problem(structs.replace(loaded.experiment.data, standardize=standardize))
        return _with_mixture(loaded)

    state.replace_problem(change)


_OFFERS: dict[Offer, tuple[str, Callable[[State], None]]] = {
    "mixture": (mark("Use a mixture head"), lambda state: state.change(_with_mixture)),
    "inverse": (mark("Load the inverse problem"), lambda state: _load(state, "inverse", standardize=True)),
    "arm": (mark("Load the robot arm"), lambda state: _load(state, "arm", standardize=False)),
}


class OfferCard(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._state = state
        self._offer: Offer = "mixture"
        self.reason, self.effect = label(look="muted", wrap=True), label(look="small", wrap=True)
        for words in (self.reason, self.effect):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = button("", lambda: _OFFERS[self._offer][1](state), "primary")
        parts = (None, self.reason, row(None, self.button, None), self.effect, None)
        self.setLayout(column(*parts, spacing=theme.px(14), margins=(theme.px(28),) * 4))

    def offer(self, reason: str, offer: Offer) -> None:
        """With no reason it is hidden."""
        self.setVisible(bool(reason))
        self._offer = offer
        self.reason.setText(tr(reason))
        self.button.setText(tr(_OFFERS[offer][0]))
        switches_optimizer = has_fixed_rate(self._state.project)
        if offer == "mixture" and switches_optimizer:
            self.effect.setText(tr("The hidden layers keep their weights; Adam takes over. Then press Play."))
        elif offer == "mixture":
            self.effect.setText(tr("The hidden layers keep their weights. Then press Play."))
        elif switches_optimizer:
            self.effect.setText(tr("It comes with a mixture head and the Adam optimizer. Then press Play."))
        else:
            self.effect.setText(tr("It comes with a mixture head. Then press Play."))
