"""The controls of the small Boltzmann machine."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from playground.messages import mark
from playground.relatives.boltzmann import FEWEST_VISIBLE, MOST_UNITS
from playground.relatives.boltzmann_work import PRESETS, SmallWork
from playground.relatives.memories import Memories
from playground.topics.relatives import correlation_learning as learning
from playground.topics.relatives import gibbs

from ....base.text import short, tr
from ....base.theme import Theme
from ....panels.side_panel import SidePanel, number_choice
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import Slider, button, check_box, column, label, labeled, panel, row
from ....widgets.number_field import NumberField
from ..boltzmann_options import TEMPERATURES
from ..machine_parts import TrainingStepper, chips, rate_field, seed_field, show_only
from .analyses import link_in, machine_in, moment_in, own, rule_of
from .wording import link_name

_TOPICS = {"sampling": mark("Sampling"), "learning": mark("Learning")}
_WAYS = {
    "chain": mark("One long chain"),
    "chains": mark("Many chains"),
    "annealed": mark("Many chains, annealed"),
}
_WAY_WORDS = {
    "chain": mark("In a sweep, each unit is drawn once. The chain’s state is counted after every sweep."),
    "chains": mark("{chains:,} chains start at random states. Each is counted where it is now."),
    "annealed": mark("{chains:,} chains start {heat} times as hot, and cool down a little in every sweep."),
}


class MachinePanel(SidePanel):
    def __init__(self, theme: Theme, state: State, training: TrainingStepper) -> None:
        super().__init__(theme, state, 226)
        self.topics = chips(_TOPICS, lambda topic: self.look(topic=topic))
        self.topics["sampling"].setToolTip(tr("Watch the machine wander among its states."))
        self.topics["learning"].setToolTip(tr("Let the machine learn its weights from patterns."))
        self.preset = Choice(tr("Example machine"), {name: tr(words) for name, (words, _) in PRESETS.items()})
        self.preset.setPlaceholderText(tr("Your own"))
        self.preset.setToolTip(tr("It replaces the weights and the patterns. Undo brings yours back."))
        self.preset.chosen.connect(lambda name: self._change(lambda _: PRESETS[name][1]))
        self.link = Choice(tr("Link"))
        self.link.setToolTip(tr("Choose a weight w between two units, or a unit’s bias b."))
        self.link.chosen.connect(lambda link: self.look(link=link))
        self.value = number_choice(state, tr("Its value"), (-4, -3, -2, -1, 0, 1, 2, 3, 4), self._set_value)
        self.value.setToolTip(tr("Pick or type a new value for the chosen weight or bias."))
        self.seed = seed_field(state, "boltzmann")
        self._sections = {
            "sampling": self._sampling_controls(),
            "learning": self._learning_controls(training),
        }
        self.lay_out(
            [
                row(*self.topics.values(), None, spacing=theme.px(4)),
                labeled(tr("Example machine"), self.preset),
                row(labeled(tr("Link"), self.link), labeled(tr("Its value"), self.value)),
                *self._sections.values(),
                labeled(tr("Machine’s seed"), self.seed),
            ]
        )

    def _sampling_controls(self) -> QWidget:
        self.temperature = Slider(tr("Temperature"), TEMPERATURES, short)
        self.temperature.moved.connect(lambda value, drag: self._set(drag, temperature=value))
        self.way = Choice(tr("Chains"), translated(_WAYS))
        self.way.setToolTip(tr("A chain is one run of Gibbs sampling, from its own random start."))
        self.way.chosen.connect(lambda way: self._set(way=way))
        self._way_words = label(look="small", wrap=True)
        parts = self.temperature, labeled(tr("Chains"), self.way), self._way_words
        return panel(column(*parts, spacing=self._theme.px(7)))

    def _learning_controls(self, training: TrainingStepper) -> QWidget:
        self.patterns = QLineEdit(maxLength=1000)
        self.patterns.setToolTip(tr("The data: patterns of 0 and 1, with a digit for each visible unit."))
        self.patterns.editingFinished.connect(self._take_patterns)
        self.hidden = NumberField(tr("Hidden units"), 0, MOST_UNITS - FEWEST_VISIBLE)
        self.hidden.setToolTip(tr("The data say nothing about these units. A change draws new weights."))
        self.hidden.entered.connect(self._restart)
        self.rate = rate_field(self._state, "boltzmann", (0.1, 0.3, 1, 2, 3))
        self.sampled = check_box(tr("Estimate by sampling"), lambda on: self._set(sampled=on))
        tip = tr(
            "{chains} chains of {sweeps} sweeps estimate each correlation. "
            "Otherwise it is summed over all states.",
            chains=learning.CHAINS,
            sweeps=learning.SWEEPS,
        )
        self.sampled.setToolTip(tip)
        self.learn = button(tr("Learn"), training.train, "primary")
        self.learn.setToolTip(tr("Make {updates:,} updates, at temperature 1.", updates=learning.UPDATES))
        once = button(tr("One update"), self._update)
        once.setToolTip(tr("Update every weight and bias once."))
        again = button(tr("Start over"), lambda: self._restart(self.hidden.value()))
        again.setToolTip(tr("Go back to random weights, which follow from the seed."))
        return panel(
            column(
                labeled(tr("Patterns to learn"), self.patterns),
                labeled(tr("Hidden units"), self.hidden),
                labeled(tr("Machine’s learning rate"), self.rate),
                self.sampled,
                self.learn,
                training.status,
                row(once, again),
                spacing=self._theme.px(7),
            )
        )

    def look(self, **changes: Any) -> None:
        self._state.look_within("relatives", "boltzmann", **changes)

    def _set(self, drag: Hashable = None, **changes: Any) -> None:
        self._state.look_undoably(("relatives", "boltzmann"), drag, **changes)

    def _change(self, change: Callable[[SmallWork], SmallWork]) -> None:
        def changed(memories: Memories) -> Memories:
            work = change(memories.boltzmann)
            return memories if work is memories.boltzmann else replace(memories, boltzmann=work)

        self._state.change_memories(changed)
        self.look(moment=None)

    def _set_value(self, value: float) -> None:
        frame = replace(self._state.frame, options=self._state.options)
        self._change(partial(learning.edited, place=moment_in(frame), link=link_in(frame), value=value))

    def _take_patterns(self) -> None:
        if self.patterns.isModified():
            self.patterns.setModified(False)
            seed = own(self._state.options).seed
            self._change(partial(learning.with_patterns, text=self.patterns.text(), seed=seed))
            self.patterns.clearFocus()

    def _restart(self, hidden: int) -> None:
        self._change(partial(learning.restarted, hidden=hidden, seed=own(self._state.options).seed))

    def _update(self) -> None:
        self._change(partial(learning.learned, rule=rule_of(self._state.options), updates=1))

    def present(self, frame: Frame) -> None:
        options, work, machine = own(frame.options), frame.project.memories.boltzmann, machine_in(frame)
        show_only(options.topic, self._sections)
        for topic, chip in self.topics.items():
            chip.setChecked(topic == options.topic)
        if not self._state.is_current:
            return
        self.preset.show_value(next((name for name, (_, each) in PRESETS.items() if each is work), None))
        units = range(machine.units)
        self.link.offer(
            {link: link_name(link) for link in (*combinations(units, 2), *zip(units, units, strict=True))}
        )
        self.link.show_value(link_in(frame))
        self.value.show_value(float(machine.parameters[link_in(frame)]))
        self.temperature.show_value(options.temperature)
        self.way.show_value(options.way)
        self._way_words.setText(tr(_WAY_WORDS[options.way], chains=gibbs.CHAINS, heat=gibbs.HEAT))
        if not self.patterns.isModified() and self.patterns.text() != (text := " ".join(work.patterns)):
            self.patterns.setText(text)
        self.hidden.show_value(machine.hidden)
        self.rate.show_value(options.rate)
        self.sampled.setChecked(options.sampled)
        self.seed.show_value(options.seed)
