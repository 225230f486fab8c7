"""What the page's controls do."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from playground.data.dataset import Data
from playground.data.generators import Generated, usual
from playground.data.sources import Bundled
from playground.data.transformations import Kind
from playground.project import Project
from playground.topics.invariance.methods import Approach, Recipe, approaches_in, switched
from playground.topics.problems import with_source

from ....runtime.frame import Frame
from ....runtime.state import State
from .analyses import COMPARISON, comparison_of, options_of, question_of, recipe_field, recipe_of

# A comparison that was asked for goes on through changes that make it up to this much longer.
_LEEWAY = 3.0


def _latest(state: State) -> Frame:
    """With the options that have been set since it was drawn."""
    return replace(state.frame, options=state.options)


def look(state: State, **changes: Any) -> None:
    state.look_within("regularize", "invariance", **changes)


def _keep(state: State, recipe: Recipe) -> None:
    look(state, **{recipe_field(state.project): recipe})


def switch(state: State, approach: Approach, on: bool) -> None:
    """The settings are kept first, so that switching back finds them."""
    recipe = recipe_of(_latest(state))
    _keep(state, recipe)
    state.change(lambda project: switched(project, approach, on, recipe))


def adjust(state: State, approaches: tuple[Approach, ...], gesture: Hashable = None, **changes: Any) -> None:
    """Change the recipe, and the user's network wherever it has one of these approaches switched on."""
    recipe = structs.replace(recipe_of(_latest(state)), **changes)
    _keep(state, recipe)

    def change(project: Project) -> Project:
        for approach in sorted(approaches_in(project).intersection(approaches)):
            project = switched(project, approach, True, recipe)
        return project

    state.change(change, gesture)


def aim(state: State, kind: Kind) -> None:
    _keep(state, recipe_of(_latest(state)).aimed_at(kind, state.project.dataset.examples.image))


def ask_for_comparison(state: State, *also: Approach) -> None:
    look(state, rivals=tuple(dict.fromkeys([*options_of(_latest(state)).rivals, *also])))
    seconds = question_of(_latest(state)).seconds(state.project)
    state.analyst.ask(COMPARISON, _LEEWAY * seconds)


def adopt(state: State, approach: Approach) -> None:
    comparison = comparison_of(state.frame)
    if comparison and (entry := comparison.entries.get(approach)) and (project := entry.project):
        _keep(state, recipe_of(_latest(state)))
        state.set_playing(False)
        state.change(lambda _: project)


def _load(source: Generated | Bundled, state: State) -> None:
    state.replace_problem(partial(with_source, source))


def _hold_out(state: State) -> None:
    state.edit_data(validation=Data().validation)


# By the `offer` of a figure that has nothing to show.
OFFERS: dict[str, Callable[[State], object]] = {
    "digits": partial(_load, Bundled("digits")),
    "circle": partial(_load, usual("circle")),
    "hold_out": _hold_out,
    "fits": lambda state: ask_for_comparison(state, "plain", "tikhonov", "noise"),
}
