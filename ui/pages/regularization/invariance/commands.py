"""What the page's controls do."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from msgspec import structs

from playground.data.transformations import Kind
from playground.project import Project
from playground.topics.invariance.methods import Approach, Recipe, approaches_in, switched

from ....runtime.frame import Frame
from ....runtime.state import State
from .analyses import COMPARISON, comparison_of, options_of, question_of, recipe_field, recipe_of

# After Compare is pressed, new settings start at once if they take at most this many times as long.
_LEEWAY = 3.0


def _latest(state: State) -> Frame:
    """The frame on the screen, with any options that have been set since it was drawn."""
    return replace(state.frame, options=state.options)


def look(state: State, **changes: Any) -> None:
    state.look_within("regularize", "invariance", **changes)


def _save_recipe(state: State, recipe: Recipe) -> None:
    look(state, **{recipe_field(state.project): recipe})


def switch(state: State, approach: Approach, on: bool) -> None:
    """Turn an approach on or off. Its settings are saved first, so that switching back restores them."""
    recipe = recipe_of(_latest(state))
    _save_recipe(state, recipe)
    state.change(lambda project: switched(project, approach, on, recipe))


def adjust(state: State, approaches: tuple[Approach, ...], gesture: Hashable = None, **changes: Any) -> None:
    """Change the recipe, and the user's network wherever it has one of these approaches switched on."""
    recipe = structs.replace(recipe_of(_latest(state)), **changes)
    _save_recipe(state, recipe)

    def change(project: Project) -> Project:
        for approach in sorted(approaches_in(project).intersection(approaches)):
            project = switched(project, approach, True, recipe)
        return project

    state.change(change, gesture)


def choose_transformation(state: State, kind: Kind) -> None:
    _save_recipe(state, recipe_of(_latest(state)).aimed_at(kind, state.project.dataset.examples.image))


def ask_for_comparison(state: State, *also: Approach) -> None:
    look(state, rivals=tuple(dict.fromkeys([*options_of(_latest(state)).rivals, *also])))
    seconds = question_of(_latest(state)).seconds(state.project)
    state.analyst.ask(COMPARISON, _LEEWAY * seconds)


def adopt(state: State, approach: Approach) -> None:
    comparison = comparison_of(state.frame)
    if comparison and (entry := comparison.entries.get(approach)) and (project := entry.project):
        _save_recipe(state, recipe_of(_latest(state)))
        state.pause_and_change(lambda _: project)
