"""The thinned networks of dropout, drawn over the whole network's prediction."""

from dataclasses import replace

import numpy as np

from playground.topics.fit.thinned import Thinned
from playground.topics.grids import joined

from ..base.text import short, tr
from ..base.theme import Theme
from ..widgets.legend import Key
from .fit_plot import Line, Mark
from .prediction import Prediction


def with_thinned(theme: Theme, prediction: Prediction, thinned: Thinned) -> Prediction:
    each = Line(joined(thinned.lines), theme.color("muted", 0.5), 1.0, depth=-1)
    mean = Line(thinned.mean, theme.color("bypass"), 2.4, "dashed", 3)
    marks: dict[str, Mark] = {"thinned": each, "thinned mean": mean}
    keys = [each.key(tr("{count} thinned networks", count=len(thinned.lines))), mean.key(tr("their mean"))]
    if thinned.whole is not None:
        marks["whole"] = Line(thinned.whole, theme.color("ink"), 1.5)
    if prediction.scene and len(prediction.scene.axes) == 2:
        keys.append(Key(tr("whole network"), "line", theme.hex("ink")))
    if thinned.level is not None:
        keys.append(Key(tr("lines: where the output is {value}", value=short(thinned.level)), "text"))
    lines = {f"thinned {number}": line for number, line in enumerate(thinned.lines, 1)}
    lines["thinned mean"] = thinned.mean
    series = {name: line[:, ~np.isnan(line[0])].T for name, line in lines.items()}
    return replace(prediction, marks=marks, keys=tuple(keys), series=series)
