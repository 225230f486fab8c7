"""The words and the looks of runs."""

import math
from collections.abc import Hashable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from playground.data.dataset import PARTS, Part
from playground.kept_runs import KeptRun
from playground.messages import mark
from playground.project import Project
from playground.topics.compare.choices import Against
from playground.topics.compare.likeness import Difference, Measure
from playground.topics.compare.settings import SETTINGS
from playground.topics.compare.summary import Spread

from ...base.text import explain, fixed, short, tr
from ...base.theme import Theme
from ...figures.names import error_name
from ...runtime.frame import Frame
from ...runtime.run_names import NOTHING, value_words
from ...widgets.colors import class_symbol
from .analyses import EXAMPLE_PLAN, PLAN, PRESENT_NUMBER, UNASKED, Row
from .options import CompareOptions

AGAINST: dict[Against, str] = {
    "epochs": mark("epochs"),
    "updates": mark("updates"),
    "gradients": mark("gradient evaluations"),
}
DIFFERENCES: dict[Difference, str] = {
    "data": mark("not drawn: other data"),
    "split": mark("not drawn: another split"),
    "scaling": mark("not drawn: other target scaling"),
    "loss": mark("not drawn: another loss"),
}
# Numbers of the theme's class colors. Blue and orange come late, as they mean positive and negative.
_COLORS = (2, 3, 9, 4, 5, 0, 8, 1, 7)
_DASHES = ((), (4.0, 1.6), (1.0, 1.4), (5.0, 1.5, 1.0, 1.5))


class Look(NamedTuple):
    color: QColor
    dashes: tuple[float, ...]
    symbol: str

    def pen(self, width: float) -> QPen:
        pen = QPen(self.color, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        if self.dashes:
            pen.setDashPattern(list(self.dashes))
        return pen


def look_of(theme: Theme, number: int) -> Look:
    if number == PRESENT_NUMBER:
        return Look(theme.color("ink"), (), "star")
    color = theme.class_color(_COLORS[number % len(_COLORS)])
    color = color.lighter(115) if theme.dark else color.darker(112)
    return Look(color, _DASHES[number % len(_DASHES)], class_symbol(number))


def measure_names(project: Project) -> dict[Measure, str]:
    return {
        "loss": tr("loss"),
        "score": tr("RMSE") if project.dataset.task == "regression" else tr("accuracy"),
    }


def height_name(project: Project, measure: Measure, parts: Sequence[Part]) -> str:
    name = measure_names(project)[measure]
    return tr("{part} {measure}", part=tr(PARTS[parts[0]]), measure=name) if len(parts) == 1 else name


def spread_words(spread: Spread, digits: int = 3) -> str:
    """With the same number of decimals in all three."""
    decimals = digits - 1 - math.floor(math.log10(0.9999 * abs(spread.median) or 1))
    is_plain = 1 <= decimals <= digits + 2
    median, low, high = (fixed(each, decimals) if is_plain else short(each, digits) for each in spread)
    return median if low == high else f"{median}  ({low} … {high})"


def warning_words(run: KeptRun) -> str:
    if not run.diverged:
        return tr("sampler not mixed") if run.project.is_unmixed else ""
    if len(run.seeds) == 1:
        return tr("diverged")
    return tr("{count} of {total} diverged", count=run.diverged, total=len(run.seeds))


def seeds_words(rows: Sequence[Row]) -> str:
    counts = {len(row.run.seeds) for row in rows}
    if len(counts) > 1:
        return tr("median and range of the seeds")
    return tr("median and range of {count} seeds", count=max(counts)) if counts - {1} else ""


def setting_cells(key: str, projects: Sequence[Project]) -> list[str]:
    """A setting without a short form gets a letter for each of its variants."""
    setting, values = SETTINGS[key], [SETTINGS[key].read(each) for each in projects]
    if setting.write or setting.number or setting.names:
        return [value_words(key, value) for value in values]
    variants: list[Hashable] = [each for each in dict.fromkeys(values) if each is not None]

    def words(value: Hashable, project: Project) -> str:
        place = variants.index(value)
        letter = ascii_uppercase[place % 26] * (1 + place // 26)
        return f"{letter}: {error_name(project)}" if key == "output" else letter

    return [
        NOTHING if value is None else words(value, each) for value, each in zip(values, projects, strict=True)
    ]


def why_nothing(frame: Frame, rows: Sequence[Row]) -> str:
    """The words for a figure without any run to draw."""
    if any(row.difference for row in rows):
        return tr(
            "The kept runs do not compare with the present project. "
            "Open one of them below to see it with its like, or train new ones under “What if”."
        )
    if rows:
        return tr("Every run is hidden. Tick one below to draw it.")
    planning = PLAN if frame.options[CompareOptions].by_itself else EXAMPLE_PLAN
    if refusal := frame.refusal_of(planning.name) if planning.answers(frame) else None:
        return explain(refusal)
    if UNASKED.answers(frame):
        return frame.why_missing(UNASKED.name)
    is_too_long = planning.answers(frame) and UNASKED.request(frame) is None
    return tr("This takes a while. Press Train under “What if”.") if is_too_long else tr("Computing…")
