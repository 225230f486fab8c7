"""The Density view: its pages under a row of tabs."""

import math

from playground.data.dataset import PARTS
from playground.topics.density.least_squares import telling_part

from ...base.text import fixed, tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from . import arm_page, page
from .analyses import PICTURE, Picture, rival_of

# By page: each figure that the command line can plot, with the analyses that it draws.
FIGURES: dict[str, dict[type[Figure], tuple[str, ...]]] = {"density": page.FIGURES, "arm": arm_page.FIGURES}


def _nats(value: float) -> str:
    return fixed(round(value, 2), 2) if math.isfinite(value) else "∞"


class DensityView(PagedView):
    def __init__(self, theme: Theme, state: State) -> None:
        pages = {"density": (tr("Density"), page.DensityPage), "arm": (tr("Robot arm"), arm_page.ArmPage)}
        super().__init__(theme, state, "density", pages)

    def summary(self, frame: Frame) -> str:
        picture, rival = frame.found(PICTURE, Picture), rival_of(frame)
        if picture is None or frame.options.density.page != "density":
            return ""
        values = {"part": tr(PARTS[telling_part(frame.project.dataset)]), "own": _nats(picture.surprise)}
        if rival is None:
            return tr("−ln p per {part} example: {own}", **values)
        return tr(
            "−ln p per {part} example: mixture {own}, least squares {rival}",
            rival=_nats(rival.surprise),
            **values,
        )
