"""The Priors page: functions drawn from a prior, and what rescaling the data does to a fit (PRML 5.5.1)."""

from typing import ClassVar

from PySide6.QtCore import Qt

from ....base.text import tr
from ....base.theme import Theme
from ....figures.names import output_labels
from ....panels.cards import Card
from ....panels.effect import EffectCards
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ....widgets.controls import icon_button, row, splitter
from ..options import RegularizeOptions
from .analyses import ANALYSES, FITS
from .draws_plot import DrawsPlot, drawn_outputs
from .fits_plot import ConsistentFitsPlot, PlainFitsPlot
from .panel import PriorsPanel, set_priors


class PriorsPage(Page):
    analyses = ANALYSES
    figure_choices = ("regularize.priors.topic",)
    named_figures: ClassVar = {
        DrawsPlot: ("prior_draws",),
        PlainFitsPlot: (FITS["plain"],),
        # This plot shares its color scale with that of plain decay, so it needs both results.
        ConsistentFitsPlot: (FITS["consistent"], FITS["plain"]),
    }

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.panel = PriorsPanel(theme, state)
        self.draws, self.effect = Card(DrawsPlot(theme)), EffectCards(theme, state, "priors-effect")
        self.plain, self.consistent = Card(PlainFitsPlot(theme)), Card(ConsistentFitsPlot(theme))
        self.again = icon_button(theme, "dice-5-outline", tr("Draw other functions"), self._reseed, size=24)
        self.draws.header.insertWidget(2, self.again)
        self.along = Choice(tr("Input across"), look="slim")
        self.along.chosen.connect(lambda along: set_priors(state, along=along))
        self.draws.tools.addWidget(self.along)
        self.outputs = [Choice(tr("Output shown"), look="slim") for _ in range(3)]
        for card, choice in zip((self.draws, self.plain, self.consistent), self.outputs, strict=True):
            choice.chosen.connect(lambda output: state.look(output=output))
            card.tools.addWidget(choice)
            card.tools.addStretch()
        for choice in (self.along, *self.outputs):
            choice.setFixedWidth(theme.px(160))
        across = Qt.Orientation.Horizontal
        self._topics = {
            "draws": splitter(theme, "priors-draws", across, {self.draws: 58, self.effect.widget: 42}),
            "rescaling": splitter(theme, "priors-fits", across, {self.plain: 50, self.consistent: 50}),
        }
        self.cards = []
        self.setLayout(row(self.panel, *self._topics.values(), spacing=theme.px(10)))

    def _reseed(self) -> None:
        set_priors(self._state, seed=self._state.options[RegularizeOptions].priors.seed + 1)

    def present(self, frame: Frame) -> None:
        options, dataset = frame.options[RegularizeOptions].priors, frame.project.dataset
        for topic, widget in self._topics.items():
            widget.setVisible(topic == options.topic)
        is_drawing = options.topic == "draws"
        self.cards = [self.draws, *self.effect.cards] if is_drawing else [self.plain, self.consistent]
        self.panel.present(frame)
        super().present(frame)
        if not self._state.is_current:
            return
        inputs = () if dataset.examples.image else dataset.input_names
        self.along.offer({number: tr("along {input}", input=name) for number, name in enumerate(inputs)})
        self.along.show_value(options.along if options.along < len(inputs) else 0)
        self.along.setVisible(len(inputs) > 1)
        labels = (drawn_outputs if is_drawing else output_labels)(frame.project)
        for choice in self.outputs:
            choice.offer(dict(enumerate(labels)))
            choice.show_value(frame.output)
            choice.setVisible(choice.count() > 1)
