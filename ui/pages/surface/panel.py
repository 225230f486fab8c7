"""The Surface view's controls: the plane, how it is drawn, and the race."""

from functools import partial
from typing import Any

from msgspec import structs

from playground.messages import mark
from playground.network.architecture import MAX_WEIGHTS
from playground.topics.surface.choices import PlaneKind
from playground.topics.surface.landscape import Landscape
from playground.training.optimizers.table import OPTIMIZERS

from ...base.text import tr
from ...base.theme import Theme
from ...panels.side_panel import SidePanel
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice, translated
from ...widgets.controls import Section, button, check_box, column, label, panel, row
from ...widgets.number_field import NumberField
from .analyses import RACE
from .options import SurfaceOptions

_KINDS: dict[PlaneKind, str] = {
    "weights": mark("Two weights"),
    "eigenvectors": mark("Hessian eigenvectors"),
    "path": mark("Along the path"),
    "random": mark("Random directions"),
    "cut": mark("Cut from A to B"),
    "weight": mark("One weight"),
}
_NOTES = {
    "weights": mark("Click them in the network. The others stay as they are."),
    "eigenvectors": mark("Numbered from the largest eigenvalue."),
    "path": mark("The two directions in which training has moved most."),
    "random": mark("Scaled, unit by unit, to the size of its weights."),
    "cut": mark("Keep the present weights as either end."),
    "weight": mark("Click it in the network. The others stay as they are."),
}


def set_surface(state: State, **changes: Any) -> None:
    changed = state.options[SurfaceOptions].changed(state.project, **changes)
    state.look_within("surface", **structs.asdict(changed))


def set_plane(state: State, **changes: Any) -> None:
    """Switch to another plane, centered on the present weights."""
    set_surface(state, pinned=None, window=None, **changes)


def pin(state: State, **changes: Any) -> None:
    """Keep the plane that is on the screen where it is."""
    landscape, options = state.frame.found("landscape", Landscape), state.options[SurfaceOptions]
    if landscape is None or landscape.options.plane_choice != options.survey(state.project).plane_choice:
        changes.pop("window", None)  # Another plane is on its way.
    else:
        plane = landscape.surface.plane
        pinned = tuple(tuple(vector.tolist()) for vector in (plane.origin, *plane.directions))
        window = options.survey(state.project).window or landscape.surface.window
        changes = {"kind": landscape.options.kind, "pinned": pinned, "window": window} | changes
    set_surface(state, **changes)


class SurfacePanel(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.kind = Choice(tr("Plane"), translated(_KINDS))
        self.kind.chosen.connect(lambda kind: set_plane(state, kind=kind))
        self._note = label(look="small", wrap=True)
        self.eigenvectors = [
            NumberField(tr("Eigenvector {number}", number=axis + 1), 1, MAX_WEIGHTS) for axis in range(2)
        ]
        for field in self.eigenvectors:
            field.entered.connect(
                lambda: set_plane(state, eigenvectors=tuple(each.value() - 1 for each in self.eigenvectors))
            )
        self.redraw = button(
            tr("Other directions"), lambda: set_plane(state, seed=state.options[SurfaceOptions].seed + 1)
        )
        self.keep = {end: button("", partial(self._keep, f"solution_{end.lower()}")) for end in "AB"}
        for end, made in self.keep.items():
            made.setObjectName(f"keep-{end}")
        self._extras = {
            "eigenvectors": panel(row(*self.eigenvectors)),
            "random": self.redraw,
            "cut": panel(column(*self.keep.values())),
        }
        self.follow = check_box(tr("Follow the network"), lambda on: set_plane(state) if on else pin(state))
        self.follow.setToolTip(tr("Off, the plane stays where it is. Switch it on again to recenter."))
        self.part = Choice(
            tr("Height"), {"training": tr("training error"), "validation": tr("validation error")}
        )
        self.part.chosen.connect(lambda part: set_surface(state, part=part))
        self.switches = {
            name: check_box(text, partial(self._switch, name))
            for name, text in (
                ("log", tr("Logarithmic")),
                ("solid", tr("In three dimensions")),
                ("gradient", tr("Gradient")),
                ("quadratic", tr("Quadratic approximation")),
            )
        }
        self.racers = {
            name: check_box(tr(entry.label), self._choose_racers) for name, entry in OPTIMIZERS.items()
        }
        self.race = button("", self._toggle_race)
        self._race_section = Section(theme, tr("Race"), self.race, *self.racers.values(), folded=False)
        items = (label(tr("Plane"), "title"), self.kind, self._note, *self._extras.values(), self.follow)
        height = Section(theme, tr("Height"), self.part, *self.switches.values(), folded=False)
        self.lay_out(items, height, self._race_section)

    def _switch(self, name: str, on: bool) -> None:
        set_surface(self._state, **{name: on})

    def _keep(self, end: str) -> None:
        set_surface(self._state, **{end: tuple(self._state.project.weights.tolist())})

    def _choose_racers(self, _: bool) -> None:
        set_surface(self._state, racers=tuple(name for name, box in self.racers.items() if box.isChecked()))

    def _toggle_race(self) -> None:
        if RACE.request(self._state.frame) is not None:
            set_surface(self._state, race_start=None)
        else:
            self._state.set_playing(False)
            pin(self._state, race_start=tuple(self._state.project.weights.tolist()))

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        options, project = frame.options[SurfaceOptions], frame.project
        shown = options.kind_for(project)
        is_plane = options.is_plane
        self.kind.show_value(shown)
        self._note.setText(tr(_NOTES[shown]))
        for kind, widget in self._extras.items():
            widget.setVisible(kind == shown)
        for field, number in zip(self.eigenvectors, options.eigenvectors, strict=True):
            field.show_value(number + 1)
        for end, weights in (("A", options.solution_a), ("B", options.solution_b)):
            if options.fits(project, weights):
                self.keep[end].setText(tr("Replace {end} by these", end=end))
            else:
                self.keep[end].setText(tr("Keep these as {end}", end=end))
        self.follow.setVisible(is_plane)
        self._race_section.setVisible(is_plane or RACE.request(frame) is not None)
        self.follow.setChecked(not options.is_pinned(project) and options.survey(project).window is None)
        self.part.show_value(options.part)
        for name, box in self.switches.items():
            box.setChecked(getattr(options, name))
            box.setVisible(name == "log" or (is_plane and (name == "solid" or not options.solid)))
        for name, box in self.racers.items():
            box.setChecked(name in options.racers)
        self.race.setText(tr("Start from here") if RACE.request(frame) is None else tr("Clear the race"))
        self.race.setEnabled(bool(options.racers) and project.weights.size > 0)
