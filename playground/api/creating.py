"""A new project from arrays, a DataFrame or a file."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

from playground.api import waiting
from playground.api.keywords import FILE_KEYWORDS, naming_keywords, recipe_from, switch
from playground.api.project import Project
from playground.api.threads import one_thread
from playground.data.dataset import Dataset
from playground.data.tables.choices import read_as_chosen
from playground.data.tables.in_memory import table_from, table_like
from playground.data.tables.matching import with_test_rows
from playground.data.tables.options import Reading
from playground.data.tables.reading import with_test_file
from playground.data.tables.roles import ASKED
from playground.messages import Refusal
from playground.topics.recipe import Recipe, started, with_machine


def is_path(value: object) -> bool:
    return isinstance(value, str | PathLike)


def reading_of(X: Any, y: Any, test: Any, recipe: Recipe) -> Reading:
    if y is not None and (is_path(X) or isinstance(y, str)):
        raise Refusal("y holds the targets themselves. To name their column, write target=.")
    if (y is None) == (not recipe.target):
        raise Refusal("Give the targets as y, or name their columns with target=, but not both.")
    if is_path(X):
        found = read_as_chosen(Path(X), recipe)
    elif given := [name for name in FILE_KEYWORDS if getattr(recipe, name) is not None]:
        raise Refusal("{name} says how a file is read, but these data are no file.", name=given[0])
    else:
        found = Reading(table_from(X, y, recipe))
    if test is None:
        return found
    if is_path(test):
        return with_test_file(found, Path(test), recipe.read_options)
    if isinstance(test, float | int):
        raise Refusal("test takes a path, a DataFrame or a pair (X, y). To hold out a share, use validation.")
    # A list of two may also be two rows.
    is_pair = isinstance(test, tuple | list) and len(test) == 2
    rows = test if is_pair and (isinstance(test, tuple) or y is not None) else (test, None)
    table = with_test_rows(found.table, table_like(found.table, *rows, need_targets=True))
    return Reading(table, skipped=found.skipped)


def warn_of_what_is_left_out(reading: Reading, dataset: Dataset) -> None:
    """The warning points at the line that called this function's caller."""
    ignored = [each for each in reading.table.with_role("ignored") if each.reason != ASKED]
    notes = []
    if ignored:
        listed = ", ".join(f"{each.name} ({each.reason})" for each in ignored[:8]) + ", …" * (
            len(ignored) > 8
        )
        notes.append(f"These columns are ignored: {listed}. To keep one, name it in use=.")
    if count := dataset.examples.dropped_rows:
        notes.append(f"Rows left out for a missing value: {count:,}.")
    if count := len(reading.skipped) + len(reading.test_skipped):
        notes.append(f"Lines skipped, since they hold no example: {count:,}.")
    if notes:
        warnings.warn(" ".join(notes), stacklevel=3)


def new_project(X: Any, y: Any = None, *, test: Any = None, progress: bool = True, **options: Any) -> Project:
    """A network for these data. It is untrained, unless `epochs` is given.

    `X` is an array or a list with one row for each example, a DataFrame, or the path of a table. The targets
    are `y`, or the columns that `target` names. The options are the flags of `playground train`, such as
    `hidden=(8, 8)`, `activation="tanh"`, `optimizer="adam"`, `rate`, `batch`, `decay`, `task` and `seed`.
    No rows are held out unless `validation` or `early_stopping` asks for it. `early_stopping`, `evidence`
    and `posterior` say how `train` ends. With `model="svm"` or `"rvm"`, that machine is fitted at once.
    """
    switch("progress", progress)
    with one_thread(), naming_keywords(is_path(X)):
        recipe = recipe_from(options)
        recipe.check()
        reading = reading_of(X, y, test, recipe)
        start = started(recipe, reading.table)
        if recipe.model != "network":
            with waiting.shown("Fitting", progress) as tell:
                start = with_machine(recipe, start, tell)
    warn_of_what_is_left_out(reading, start.dataset)
    project = Project(start, recipe.early_stopping, recipe.evidence, recipe.posterior, recipe.draws)
    return project if options.get("epochs") is None else project.train(recipe.epochs, progress=progress)
