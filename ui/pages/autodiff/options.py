"""What the Autodiff view is set to."""

from typing import Annotated

from msgspec import Meta

from playground.topics.autodiff.choices import LEAST_POWER, MAX_NESTING, Stage
from playground.topics.autodiff.presets import PRESETS

from ...runtime.views import ViewOptions


class AutodiffOptions(ViewOptions, frozen=True):
    text: str = PRESETS["nndl"].text
    values: tuple[tuple[str, float], ...] = PRESETS["nndl"].values
    # Differentiate the network's error on the Backprop view's example, in place of the typed text.
    network: bool = False
    # The variable to differentiate by.
    variable: str = ""
    # The stop of the walk: its stage, and its place there.
    stage: Stage = "evaluate"
    place: Annotated[int, Meta(ge=0)] = 0
    # How deep the expression is nested in itself for the symbolic derivative.
    levels: Annotated[int, Meta(ge=1, le=MAX_NESTING)] = 1
    # The step ε of the finite differences is 10 to this power.
    power: Annotated[float, Meta(ge=LEAST_POWER, le=0)] = 0.0

    @property
    def typed_text(self) -> str | None:
        """The expression, unless it is one that comes with the app."""
        return None if any(self.text == preset.text for preset in PRESETS.values()) else self.text
