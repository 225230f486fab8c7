"""The page that sets fixed Gaussians, the SVM and the RVM beside the user's network (PRML 5, opening)."""

from collections.abc import Iterator
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.topics.relatives.contrast import Fit

from ....base.theme import Theme
from ....panels.cards import Card
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.state import State
from ....widgets.controls import column, row, splitter
from .analyses import ANALYSES, GROWTH, name_of
from .argument import ArgumentTable, GrowthPlot
from .fits import FITS, MODEL_LABELS, RelevanceFit
from .panel import KernelPanel, PruningBar

_ALL = tuple(map(name_of, MODEL_LABELS))


class KernelsPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = {
        **{kind: (name_of(kind.model),) for kind in FITS},
        ArgumentTable: _ALL,
        GrowthPlot: (*_ALL, GROWTH),
    }
    bar: PruningBar

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.panel, self.bar = KernelPanel(theme, state), PruningBar(theme, state)
        fits = [Card(kind(theme)) for kind in FITS]
        table, growth = Card(ArgumentTable(theme)), Card(GrowthPlot(theme))
        self.cards = [*fits, table, growth]
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        upper = splitter(theme, "kernels-fits", across, dict.fromkeys(fits, 25))
        lower = splitter(theme, "kernels-numbers", across, {table: 55, growth: 45})
        figures = splitter(theme, "kernels-cards", down, {upper: 58, lower: 42})
        cards = column(self.bar, figures, spacing=theme.px(8))
        cards.setStretch(1, 1)
        self.setLayout(row(self.panel, cards, spacing=theme.px(10)))

    def why_no_play(self, frame: Frame) -> str:
        """Play needs the RVM, whose pruning it plays."""
        name = name_of("rvm")
        return frame.why_missing(name) if frame.refusal_of(name) else ""

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        fit = frame.found(name_of("rvm"), Fit)
        if figure is RelevanceFit and fit is None and frame.asks_all:  # Its rounds are yet to be computed.
            yield figure, frame.options
        elif figure is RelevanceFit and fit and fit.machine:
            for stage in range(len(fit.machine.stages)):
                yield figure, frame.options.changed("relatives", "kernels", stage=stage)

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        self.bar.present(frame)
        super().present(frame)
