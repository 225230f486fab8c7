"""What the panels of Posterior and Three posteriors share: the lists that choose what their figures show."""

from functools import partial
from typing import TypeVar

from playground.network.links import Link
from playground.network.network import Network
from playground.topics.bayes.obstacles import MAX_WEIGHTS, uncertain_weights
from playground.topics.bayes.pictures import EXAMPLES, has_spread_map, sliceable

from ....base.text import plain_tooltip, tr
from ....base.theme import Theme
from ....figures import names
from ....panels.side_panel import SidePanel
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ..options import BayesOptions
from .analyses import axis_links
from .remedy import set_posterior

T = TypeVar("T")


def _with_pick(pair: list[T], axis: int, pick: T) -> tuple[T, ...]:
    """Picking what the other axis has swaps the two."""
    if pick in pair:
        pair[pair.index(pick)] = pair[axis]
    pair[axis] = pick
    return tuple(pair)


class ChoicesPanel(SidePanel):
    """A subclass lays the lists out, and says which of them apply."""

    def __init__(self, theme: Theme, state: State, width: int) -> None:
        super().__init__(theme, state, width)
        self.output, self.along = Choice(tr("Output shown")), Choice(tr("Draw the predictions along"))
        self.output.chosen.connect(lambda output: state.look(output=output))
        self.along.setToolTip(tr("Draw the predictions along"))
        self.along.chosen.connect(lambda along: set_posterior(state, along=along))
        self.plane = (Choice(tr("Input across")), Choice(tr("Input upward")))
        self.links = (Choice(tr("↔ Weight across"), look="slim"), Choice(tr("↕ Weight upward"), look="slim"))
        for axis in range(2):
            self.plane[axis].chosen.connect(partial(self._choose_input, axis))
            self.links[axis].chosen.connect(partial(self._choose_link, axis))
        self._listed: Network | None = None

    def _choose_input(self, axis: int, index: int) -> None:
        self._state.look(plane=_with_pick(list(self._state.frame.scene.inputs), axis, index))

    def _choose_link(self, axis: int, link: Link) -> None:
        links = axis_links(self._state.project, self._state.options[BayesOptions].posterior)
        set_posterior(self._state, links=_with_pick(links, axis, link))

    def _show_inputs(self, frame: Frame, has_predictions: bool, has_map: bool) -> None:
        dataset, along = frame.project.dataset, frame.options[BayesOptions].posterior.along
        is_regression, ways = dataset.task == "regression", sliceable(dataset)
        self.output.offer(dict(enumerate(names.output_names(frame.project))))
        self.output.show_value(frame.output)
        is_per_output = is_regression or (dataset.task == "multilabel" and not dataset.image)
        self.output.setVisible(has_predictions and is_per_output and self.output.count() > 1)
        words = {way: tr("along {input}", input=dataset.input_names[way]) for way in ways if way != EXAMPLES}
        self.along.offer({way: words.get(way, tr("along the examples")) for way in ways})
        self.along.show_value(along if along in ways else ways[0])
        self.along.setVisible(has_predictions and is_regression and len(ways) > 1)
        is_sliced = has_predictions and has_map and len(dataset.input_names) > 2 and has_spread_map(dataset)
        for axis, (choice, sign) in enumerate(zip(self.plane, "↔↕", strict=True)):
            choice.setVisible(is_sliced)
            if is_sliced:
                choice.offer({number: f"{sign} {name}" for number, name in enumerate(dataset.input_names)})
                choice.show_value(frame.scene.inputs[axis])

    def _show_links(self, frame: Frame) -> bool:
        """Returns whether there are two weights to choose."""
        project, layout = frame.project, frame.project.network.layout
        links = axis_links(project, frame.options[BayesOptions].posterior)
        if project.network is not self._listed:
            self._listed = project.network
            every = map(layout.first_link, uncertain_weights(project)[:MAX_WEIGHTS].tolist())
            listed = {link: names.link_name(project, link) for link in every}
            for choice in self.links:
                choice.offer(listed)
        for choice, link in zip(self.links, links, strict=False):
            choice.show_value(layout.first_link(layout.weight_number(link) or 0))
            choice.setToolTip(plain_tooltip(choice.currentText()))  # Few names fit the closed list.
        return len(links) == 2
