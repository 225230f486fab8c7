"""Varying settings over several seeds, as `playground compare` does."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from playground.api import keywords, waiting
from playground.api.creating import is_path, reading_of, warn_of_what_is_left_out
from playground.api.project import Project
from playground.api.results import History, history_of
from playground.api.threads import one_thread
from playground.api.values import locked
from playground.arrays import Array
from playground.kept_runs import KeptRun
from playground.messages import Refusal, mark
from playground.topics.compare.what_if import train_variations
from playground.topics.recipe import Recipe
from playground.topics.recipe_runs import SWITCHES, VALUED, combinations, holding, planned

_FIGURES = ("error", "error_rate", "rmse", "nll")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """A row stands for each combination of the settings, and a column for each seed."""

    _settings: tuple[Mapping[str, Any], ...]
    _runs: tuple[KeptRun, ...]

    def __repr__(self) -> str:
        varied = ", ".join(self._settings[0]) or "nothing"
        return f"<Comparison of {len(self._runs)} × {len(self.seeds)} networks, varying {varied}>"

    @property
    def settings(self) -> tuple[dict[str, Any], ...]:
        """The varied options of each row. The last option changes fastest."""
        return tuple(map(dict, self._settings))

    @property
    def seeds(self) -> tuple[int, ...]:
        return tuple(each.seed for each in self._runs[0].seeds)

    @property
    def projects(self) -> tuple[tuple[Project, ...], ...]:
        """The trained networks, `[row][column]`. They keep fewer epochs than `histories` has."""
        return tuple(tuple(Project(each.project) for each in run.seeds) for run in self._runs)

    @property
    def histories(self) -> tuple[tuple[History, ...], ...]:
        return tuple(tuple(history_of(each.curves) for each in run.seeds) for run in self._runs)

    @property
    def project(self) -> Project:
        """The first network that did not diverge, with all the runs kept for the Compare view."""
        return Project(holding(self._runs))

    @cached_property
    def _reports(self) -> list[list[dict[str, Any]]]:
        return [
            [{} if each.stopped == "diverged" else each.scores() for each in row] for row in self.projects
        ]

    def scores(self, part: str | None = None, figure: str = "error") -> Array:
        """One of the figures of `Project.scores`, `(rows, seeds)`. It is NaN where a network diverged.

        By default the part is "validation", or "train" if no rows are held out.
        """
        reports = [each for row in self._reports for each in row if each]
        parts = [name for name in ("validation", "train", "test") if any(name in each for each in reports)]
        if reports:
            part = "train" if part == "training" else part or parts[0]
            keywords.require_among("part", part, parts)
            known = [name for name in _FIGURES if any(name in each.get(part, ()) for each in reports)]
            keywords.require_among("figure", figure, known)
        found = [[each.get(part or "", {}).get(figure) for each in row] for row in self._reports]
        return locked([[np.nan if value is None else value for value in row] for row in found])


def _read(name: str, value: Any) -> Any:
    """Among the values of these options, None stands for leaving the addition out."""
    if value is None and name in ("dropout", "norm", "schedule", "clip"):
        return getattr(Recipe, name)
    return keywords.READERS[name](name, value)


def _varied(vary: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping):
        raise keywords.wrong("vary", vary, mark("a dict with a list of values for each option"))
    varied = {}
    for name, listed in vary.items():
        if name not in (*VALUED, *SWITCHES) and name in keywords.READERS:
            names = ", ".join((*VALUED, *SWITCHES))
            raise Refusal("--vary cannot vary “{flag}”. Choose from: {names}.", flag=name, names=names)
        keywords.require_keyword(name, (*VALUED, *SWITCHES))
        is_list = isinstance(listed, Iterable) and not isinstance(listed, str)
        if not (values := [_read(name, value) for value in listed] if is_list else []):
            raise keywords.wrong("vary", vary, mark("a dict with a list of values for each option"))
        if len(set(values)) < len(values):
            raise Refusal("--vary names {flag}, or one of its values, twice.", flag=name)
        varied[name] = values
    return varied


def _name(settings: Mapping[str, Any], start: object) -> str:
    def written(value: object) -> str:
        return "-".join(map(str, value)) or "0" if isinstance(value, tuple) else str(value)

    return ", ".join(f"{name} {written(value)}" for name, value in settings.items()) or "network"


def compare(
    X: Any,
    y: Any = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    test: Any = None,
    progress: bool = True,
    **options: Any,
) -> Comparison:
    """Train every combination of the values in `vary`, such as `{"decay": [0, 0.01]}`, from `seeds` seeds.

    The data and the other options are those of `new_project`, but `epochs` is 200 by default.
    """
    with keywords.naming_keywords(is_path(X)):
        recipe, varied = keywords.recipe_from(options), _varied({} if vary is None else vary)
        if options.get("validation") is None and True in varied.get("early_stopping", ()):
            # With and without early stopping, the networks must be judged on the same rows.
            recipe = replace(recipe, validation=keywords.USUAL_SHARE)
        wanted = combinations(recipe, varied, None if seeds is None else keywords.whole("seeds", seeds))
        reading = reading_of(X, y, test, recipe)
        variations, datasets = planned(wanted, reading.table, _name)
    warn_of_what_is_left_out(reading, datasets[0])
    with (
        one_thread(any(each.recipe.evidence or each.recipe.posterior for each in wanted)),
        waiting.shown("Comparing", progress) as tell,
    ):
        for outcome in train_variations(variations, datasets, tell):
            runs = outcome.finished
    return Comparison(tuple(each.settings for each in wanted), runs)
