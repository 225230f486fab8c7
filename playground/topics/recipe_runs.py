"""Comparing recipes, as `playground compare` and Python's `compare` do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from playground.data.dataset import Dataset
from playground.data.tables.table import Table
from playground.kept_runs import KeptRun, check_room
from playground.messages import Refusal
from playground.posterior.gaussian import Round
from playground.project import Project
from playground.topics.compare.keeping import with_added
from playground.topics.compare.what_if import Variation, check_counts, most_bytes
from playground.topics.recipe import Recipe, finished, started

# The fields of a recipe that can be varied.
VALUED = (
    "hidden", "activation", "dropout", "norm", "optimizer", "rate", "schedule", "clip", "precision",
    "batch", "epochs", "decay", "components", "validation",
)  # fmt: skip
SWITCHES = ("raw", "early_stopping", "evidence", "residual")
_FIRST_SEED = 1


class Combination(NamedTuple):
    settings: dict[str, Any]
    recipe: Recipe
    seeds: int


def combinations(base: Recipe, varied: Mapping[str, Sequence[Any]], seeds: int | None) -> list[Combination]:
    """Every combination of the values, checked. The last setting changes fastest."""
    if base.model != "network":
        raise Refusal(
            "A comparison trains networks, so leave out --model. The Relatives view compares kernel machines."
        )
    count = 1 if seeds is None else seeds
    check_counts(runs := prod(map(len, varied.values())), count, 0)
    if base.seed is None and seeds is not None:
        base = replace(base, seed=_FIRST_SEED)
    settings = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    found = [Combination(each, replace(base, **each), count) for each in settings]
    for each in found:
        each.recipe.check()
        check_counts(runs, count, each.recipe.epochs)
    return found


def planned(
    wanted: Sequence[Combination],
    table: Table,
    name_of: Callable[[Mapping[str, Any], Project], str],
    tell: Callable[[Round], None] = lambda _: None,
) -> tuple[list[Variation], list[Dataset]]:
    """What `train_variations` takes. A combination that does not suit the table is refused here."""
    variations, datasets, size = list[Variation](), list[Dataset](), 0
    for settings, recipe, seeds in wanted:
        start = started(recipe, table, datasets)
        datasets.append(start.dataset)
        check_room(len(wanted), size := size + most_bytes(start, seeds, recipe.epochs))
        name, finish = name_of(settings, start), partial(finished, recipe, tell=tell)
        redraws_split = recipe.split_seed is None
        variations.append(Variation(name, start.experiment, seeds, recipe.epochs, redraws_split, finish))
    return variations, datasets


def holding(runs: Sequence[KeptRun]) -> Project:
    """The first network that did not diverge, with all the runs kept beside it for the Compare view."""
    sound = (seed for run in runs for seed in run.seeds if not seed.has_diverged)
    project = with_added(next(sound, runs[0].seeds[0]).project, runs)
    return replace(project, view={"options": {"view": "compare"}})
