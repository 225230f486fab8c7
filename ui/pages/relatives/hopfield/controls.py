"""The Hopfield page's controls: which patterns are stored, how one is spoiled, and how it is recalled."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar, get_args

from PySide6.QtWidgets import QWidget

from playground.messages import mark
from playground.relatives.patterns import MOST_PATTERNS, NAMED
from playground.topics.relatives import pattern_edits
from playground.topics.relatives.choices import Cue

from ....base.text import percent, tr
from ....base.theme import Theme
from ....panels.side_panel import SidePanel
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import Slider, button, check_box, labeled, row
from .analyses import PATH, own, recall_in
from .options import Size

W = TypeVar("W", bound=QWidget)

# topic: (name, tooltip)
_TOPICS = {
    "store": (mark("Storing"), mark("Draw or pick patterns, and see the weights that hold them.")),
    "recall": (mark("Recalling"), mark("Spoil a pattern, and watch the network mend it.")),
    "capacity": (mark("Capacity"), mark("Measure how many random patterns a network can hold.")),
}
_SETS = {
    "pictures": mark("Pictures, 100 units"),
    "letters": mark("Letters, 100 units"),
    "random": mark("Random, 100 units"),
    "tiny": mark("Tiny, 5 units"),
}
_HALVES = {"none": mark("Nothing"), "lower": mark("The lower half"), "right": mark("The right half")}
_PICTURES = {
    "heart": mark("A heart"),
    "cross": mark("A cross"),
    "house": mark("A house"),
    "squares": mark("Two squares"),
}


def _explained(control: W, tip: str) -> W:
    control.setToolTip(tip)
    return control


class HopfieldControls(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, 236)
        self._topics = {
            topic: _explained(button(tr(name), partial(self._look, topic=topic), "chip"), tr(tip))
            for topic, (name, tip) in _TOPICS.items()
        }
        for chip in self._topics.values():
            chip.setCheckable(True)
            chip.setStyleSheet(f"padding-left: {theme.px(3)}px; padding-right: {theme.px(3)}px")
        self._set = self._choice(
            tr("Set of patterns"),
            tr("Each set is a network of its own, and keeps your changes. Check the tiny one by hand."),
            lambda name: self.change_cue(patterns=name, pattern=0, by_hand=()),
        )
        self._set.offer(translated(_SETS))
        self._pattern = self._choice(
            tr("Chosen pattern"), tr("The pattern that you draw in, or spoil and recall."), self.choose
        )
        storing, recalling, measuring = self._storing(), self._recalling(), self._measuring()
        draw = button(tr("Other random numbers"), self._draw_again)
        draw.setToolTip(tr("Draws the noise, the random order and the capacity’s patterns again."))
        shared = [labeled(each.accessibleName(), each) for each in (self._set, self._pattern)]
        self._shown_for = {
            "store": [*shared, *storing],
            "recall": [*shared, *recalling, draw],
            "capacity": [*measuring, draw],
        }
        self._fields = [*shared, *storing, *recalling, *measuring, draw]
        self.lay_out([row(*self._topics.values(), spacing=theme.px(2)), *self._fields])

    def _choice(self, name: str, tip: str, chosen: Callable[[Any], object]) -> Choice:
        choice = _explained(Choice(name, look="slim"), tip)
        choice.chosen.connect(chosen)
        return choice

    def _storing(self) -> list[QWidget]:
        self._new = self._choice(
            tr("Add a pattern"),
            tr("Stores one more pattern. Draw in a blank one to make your own."),
            self._add,
        )
        self._new.setPlaceholderText(tr("Pick one…"))
        self._remove = button(
            tr("Remove this pattern"), lambda: self._edit(pattern_edits.removed, self._cue.pattern)
        )
        self._remove.setToolTip(tr("The network forgets the chosen pattern. It needs at least one."))
        self._restore = button(tr("Restore this set"), lambda: self._edit(pattern_edits.restored))
        self._restore.setToolTip(tr("Brings back the set as it comes. Undo brings back your changes."))
        return [labeled(self._new.accessibleName(), self._new), self._remove, self._restore]

    def _recalling(self) -> list[QWidget]:
        self._noise = Slider(tr("Flipped units"), range(0, 101, 5), lambda value: percent(value / 100, 0))
        self._noise.slider.setToolTip(
            tr("Noise: this share of the units is flipped at random before the recall.")
        )
        self._noise.moved.connect(lambda noise, _: self.change_cue(noise=noise))
        self._cover = self._choice(
            tr("Covered"), tr("The covered units start at −1."), lambda half: self.change_cue(covered=half)
        )
        self._mixed = check_box(tr("Mix with the next two"), lambda mixed: self.change_cue(mixed=mixed))
        self._mixed.setToolTip(
            tr("Each unit starts as the majority of three patterns. The set must have three.")
        )
        self._unspoil = button(tr("Clear my flips"), lambda: self.change_cue(by_hand=()))
        self._unspoil.setToolTip(tr("Takes back the units that you have flipped by hand in the state."))
        self._skip = check_box(tr("Skip units that stay"), lambda skip: self._look(only_flips=skip))
        self._skip.setToolTip(
            tr("Every unit is still updated, but a step goes on to the next one that flips.")
        )
        self._shuffled = check_box(tr("Update in random order"), lambda on: self.change_cue(shuffled=on))
        self._shuffled.setToolTip(tr("Each sweep updates every unit once. Without this it goes row by row."))
        cover = labeled(self._cover.accessibleName(), self._cover)
        return [self._noise, cover, self._mixed, self._unspoil, self._skip, self._shuffled]

    def _measuring(self) -> list[QWidget]:
        self._units = self._choice(
            tr("Size of the network"),
            tr("The larger the network, the more sharply its recall collapses."),
            lambda units: self._look(units=units),
        )
        self._units.offer({count: tr("{count} units", count=count) for count in get_args(Size)})
        return [labeled(self._units.accessibleName(), self._units)]

    @property
    def _cue(self) -> Cue:
        return own(self._state.options).cue

    def _look(self, **changes: Any) -> None:
        self._state.look_within(*PATH, **changes)

    def change_cue(self, **changes: Any) -> None:
        """Another cue is another recall, which begins at its start."""
        self._state.options = self._state.options.changed(*PATH, "cue", **changes)
        self._look(stop=0)

    def choose(self, pattern: int) -> None:
        self.change_cue(pattern=pattern, by_hand=())

    def _draw_again(self) -> None:
        self.change_cue(seed=(self._cue.seed + 1) % 2**31)

    def _edit(self, edit: Callable[..., Any], *arguments: Any, gesture: Hashable = None) -> None:
        name = self._cue.patterns
        self._state.change_memories(lambda memories: edit(memories, name, *arguments), gesture)
        self._look(stop=0)

    def paint(self, units: Sequence[int], value: float, stroke: Hashable) -> None:
        self._edit(pattern_edits.painted, self._cue.pattern, units, value, gesture=stroke)

    def _add(self, kind: str) -> None:
        self._edit(pattern_edits.added, kind)
        self.choose(MOST_PATTERNS - 1)  # A number beyond the set stands for its last pattern.

    def present(self, frame: Frame) -> None:
        options, recall = own(self._state.options), recall_in(frame)
        cue, (count, size) = options.cue, recall.network.patterns.shape
        for topic, chip in self._topics.items():
            chip.setChecked(topic == options.topic)
        for field in self._fields:
            if field.isHidden() == (field in self._shown_for[own(frame.options).topic]):
                field.setHidden(not field.isHidden())
        self._set.show_value(cue.patterns)
        self._pattern.offer({each: tr("Pattern {number}", number=each + 1) for each in range(count)})
        self._pattern.show_value(min(cue.pattern, count - 1))
        fitting = (name for name, picture in NAMED.items() if len(picture) == size)
        self._new.offer(
            {"blank": tr("A blank one"), "random": tr("A random one")}
            | {
                name: tr(_PICTURES[name]) if name in _PICTURES else tr("The letter {letter}", letter=name)
                for name in fitting
            }
        )
        self._new.show_value(None)
        self._remove.setEnabled(count > 1)
        self._restore.setEnabled(cue.patterns in frame.project.memories.patterns)
        self._noise.show_value(cue.noise)
        is_row = recall.shape[0] == 1
        self._cover.offer({half: tr(name) for half, name in _HALVES.items() if not is_row or half != "lower"})
        self._cover.show_value("right" if is_row and cue.covered == "lower" else cue.covered)
        self._mixed.setEnabled(count >= 3)
        self._mixed.setChecked(cue.mixed and count >= 3)
        self._unspoil.setEnabled(bool(cue.by_hand))
        self._skip.setChecked(options.only_flips)
        self._shuffled.setChecked(cue.shuffled)
        self._units.show_value(options.units)
