"""The Compare view: a figure of the runs above their table, beside the "What if" panel."""

from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from playground.topics.compare.settings import SETTINGS

from ...base.text import tr
from ...base.theme import Theme
from ...panels.cards import Card
from ...panels.pages import Page, PagedView
from ...panels.parts import name_part
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import View
from ...widgets.choices import Choice, translated
from ...widgets.controls import check_box, detach, label, panel, row, scrolling, splitter
from . import wording
from .analyses import ANALYSES, FITS, SURFACES, measure_of, rows_in
from .options import CompareOptions
from .panel import WhatIfPanel
from .plots import EACH_RUN, CurvesPlot, ValuesPlot, axes_offered, axis_of, can_be_logarithmic
from .predictions import PredictionsFigure
from .surfaces import SurfacesFigure
from .table import RunsTable

_NAMES = tuple(each.name for each in ANALYSES)


class _PlotPage(Page):
    analyses = ANALYSES

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.cards = [Card(kind(theme)) for kind in self.named_figures]
        parts = {"validation": tr("validation"), "training": tr("training"), "both": tr("both")}
        self.part, self.measure = (
            self._choice(tr("Examples"), "part", parts),
            self._choice(tr("Measure"), "measure"),
        )
        self.log = check_box(tr("Log"), lambda on: state.look_within("compare", log=on))
        self.log.setAccessibleName(tr("Logarithmic error axis"))
        self.setLayout(row(*self.cards))

    def _choice(self, name: str, field: str, choices: dict[Any, str] | None = None) -> Choice:
        choice = Choice(name, choices, "slim").fitted()
        choice.setToolTip(name)
        choice.chosen.connect(lambda value: self._state.look_within("compare", **{field: value}))
        return choice

    def _offer(self, *controls: Any) -> None:
        self.tools = panel(row(self.part, self.measure, *controls, self.log))

    def present(self, frame: Frame) -> None:
        if self._state.is_current:
            options, has_validation = (
                frame.options[CompareOptions],
                "validation" in frame.project.dataset.rows,
            )
            self.part.show_value(options.part if has_validation else "training")
            self.part.setEnabled(has_validation)
            self.measure.offer(wording.measure_names(frame.project))
            self.measure.show_value(measure_of(frame))
            self.log.setVisible(can_be_logarithmic(frame))
            self.log.setChecked(options.log)
            self.show_own_options(frame, options)
        super().present(frame)

    def show_own_options(self, frame: Frame, options: CompareOptions) -> None:
        raise NotImplementedError


class CurvesPage(_PlotPage):
    named_figures: ClassVar = {CurvesPlot: _NAMES}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.against = self._choice(tr("Horizontal axis"), "against", translated(wording.AGAINST))
        self.smooth = check_box(tr("Smooth"), lambda on: state.look_within("compare", smooth=on))
        self._offer(label(tr("against"), "muted"), self.against, self.smooth)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        if self._state.is_current and isinstance(plot := self.cards[0].figure, CurvesPlot):
            self.smooth.setChecked(plot.is_smooth)

    def show_own_options(self, frame: Frame, options: CompareOptions) -> None:
        self.against.show_value(options.against)


class ValuesPage(_PlotPage):
    named_figures: ClassVar = {ValuesPlot: _NAMES}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.moment = self._choice(
            tr("Epoch to judge by"), "moment", {"last": tr("last"), "best": tr("best")}
        )
        self.along = self._choice(tr("Horizontal axis"), "along")
        self._offer(self.moment, self.along)

    def show_own_options(self, frame: Frame, options: CompareOptions) -> None:
        rows = rows_in(frame)
        self.moment.show_value(options.moment)
        self.along.offer(
            {key: tr(SETTINGS[key].label) for key in axes_offered(rows)} | {EACH_RUN: tr("each run")}
        )
        self.along.show_value(axis_of(frame, rows) or EACH_RUN)
        self.along.setVisible(len(self.along.choices) > 1)


class _TilesPage(Page):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        figures = (kind(theme) for kind in self.named_figures)
        self.cards = [Card(figure, scrolling(figure, sideways=True)) for figure in figures]
        self.setLayout(row(*self.cards))


class PredictionsPage(_TilesPage):
    analyses = (*ANALYSES, FITS)
    named_figures: ClassVar = {PredictionsFigure: (*_NAMES, FITS.name)}


class SurfacesPage(_TilesPage):
    analyses = (*ANALYSES, SURFACES)
    named_figures: ClassVar = {SurfacesFigure: (*_NAMES, SURFACES.name)}


class CompareView(PagedView):
    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__(theme, state, view)
        self.table, self.panel = RunsTable(theme, state), WhatIfPanel(theme, state)
        name_part(self.table, "runs-table", tr("Runs"))
        self.panel.setObjectName("what-if")
        self.used.hide()
        self._tools: dict[Page, QWidget] = {}
        self.page_built.connect(self._take_tools)
        detach(self._stack)
        shares: dict[QWidget, int] = {
            panel(row(self._stack, self.panel, spacing=theme.px(10))): 71,
            self.table: 29,
        }
        self.body.addWidget(splitter(theme, "compare", Qt.Orientation.Vertical, shares))

    def _take_tools(self, page: Page) -> None:
        """A plot's controls stand beside the tabs, where they take nothing from its title."""
        if isinstance(page, _PlotPage):
            self._tools[page] = page.tools
            self.top.insertWidget(1, page.tools)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        for page, tools in self._tools.items():
            tools.setVisible(page is self._stack.currentWidget())
        self.table.present(frame)
        self.panel.present(frame)
