"""The Gradients view: its pages, with the fit and the error curves beside them."""

from playground.topics.gradients.flow import flow_examples

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...panels.cards import Card
from ...panels.effect import EffectCards
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import View


class GradientsView(PagedView):
    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__(theme, state, view)
        self.effect = EffectCards(theme, state, "gradients-effect")
        self.effect.widget.setMinimumWidth(theme.px(300))
        self.body.addWidget(self.effect.widget, 28)
        self.body.setStretch(0, 72)

    @property
    def cards(self) -> list[Card]:
        return [*super().cards, *self.effect.cards]

    def summary(self, frame: Frame) -> str:
        project = frame.project
        if frame.options.page.name == "jacobian":
            line = tr("Of the mixture’s conditional mean") if project.objective.head.is_density else ""
            return names.with_mode(line, project)
        error = tr("mean {error}", error=names.error_name(project))
        return names.with_mode(
            names.examples_line(error, flow_examples(project).size), project, as_one_batch=True
        )

    def present(self, frame: Frame) -> None:
        super().present(frame)
        for card in self.effect.cards:
            card.present(frame)
