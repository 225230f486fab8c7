"""The Density view: its pages under a row of tabs."""

import math

from playground.data.dataset import PARTS
from playground.topics.density.least_squares import telling_part
from playground.topics.density.pictures import Picture

from ...base.text import fixed, tr
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from .analyses import PICTURE, rival_of


def _nats(value: float) -> str:
    return fixed(round(value, 2), 2) if math.isfinite(value) else "∞"


class DensityView(PagedView):
    def summary(self, frame: Frame) -> str:
        picture, rival = frame.found(PICTURE, Picture), rival_of(frame)
        if picture is None or frame.options.page.name != "density":
            return ""
        values = {"part": tr(PARTS[telling_part(frame.project.dataset)]), "own": _nats(picture.surprise)}
        if rival is None:
            return tr("−ln p per {part} example: {own}", **values)
        words = tr("−ln p per {part} example: mixture {own}, least squares {rival}")
        return words.format(rival=_nats(rival.surprise), **values)
