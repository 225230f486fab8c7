"""A project from a model that was trained elsewhere."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from playground.api import keywords
from playground.api.creating import is_path, reading_of, warn_of_what_is_left_out
from playground.api.project import Project
from playground.arrays import Array
from playground.data.examples import Variable
from playground.data.tables.for_model import arranged_for
from playground.data.tables.in_memory import as_array, is_pandas
from playground.data.tables.table import Table
from playground.files.importing import read_model
from playground.messages import Refusal
from playground.topics.imported import project_by, project_of

_FIXED_BY_THE_MODEL = ("hidden", "activation", "components", "raw", "dropout", "norm", "residual")


def import_model(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    input_shape: Sequence[int] | None = None,
    test: Any = None,
    progress: bool = True,
    **options: Any,
) -> Project:
    """A project that starts from the model's weights, and predicts what the model does.

    `model` is the path of an ONNX file, a `torch.nn.Module` or a fitted scikit-learn MLP. `X`, `y` and the
    options are as for `new_project`, but the model brings its own layers and scaling. Without `X` the project
    can predict, trace and be exported, but not train. `input_shape` is the shape of one example, such as
    (1, 28, 28). It is needed only if neither the model nor `X` shows it. A warning says where the project
    predicts or trains otherwise than the model.
    """
    keywords.switch("progress", progress)
    if fixed := [name for name in _FIXED_BY_THE_MODEL if options.get(name) is not None]:
        raise Refusal("An imported model has its own layers and scaling, so leave out {name}.", name=fixed[0])
    if X is None and not (y is None and test is None and options.get("target") is None):
        raise Refusal("Targets and test rows need their inputs. Give X as well.")
    is_array = not (X is None or is_path(X) or is_pandas(X, "DataFrame") or isinstance(X, Mapping))
    X = as_array(X, "X") if is_array else X
    with keywords.naming_keywords(is_path(X)):
        recipe = keywords.recipe_from(options)
        recipe.check()
        network = read_model(model, _example_in(X) if is_array and y is not None else None, input_shape)
        if X is None:
            start = project_by(recipe, network)
        else:
            if is_array and X.ndim > 2:
                sides = [side for side in X.shape[1:] if side > 1]
                image = network.architecture.image or ((sides[0], sides[1]) if len(sides) == 2 else None)
                recipe = replace(recipe, image=recipe.image or image)
            reading = reading_of(X, y, test, recipe)
            ends, table = project_of(network).experiment.data.model, reading.table
            assert ends is not None
            if is_array and ends.has_input_names:
                table = _named_like(table, ends.variables)
            start = project_by(recipe, network, table)
            warn_of_what_is_left_out(replace(reading, table=arranged_for(ends, table)[0]), start.dataset)
    for note in network.notes:
        warnings.warn(note, stacklevel=2)
    project = Project(start, recipe.early_stopping, recipe.evidence, recipe.posterior, recipe.draws)
    return project if options.get("epochs") is None else project.train(recipe.epochs, progress=progress)


def _example_in(rows: Any) -> Array | None:
    """A reader needs only its shape."""
    return np.zeros(rows.shape[1:] or (1,)) if rows.ndim else None


def _named_like(table: Table, variables: Sequence[Variable]) -> Table:
    """An array's columns have no names, so they take those of the model's inputs."""
    if len(table.with_role("input")) != len(variables):
        return table
    names = iter(variable.name for variable in variables)
    return table.with_columns(
        structs.replace(column, name=next(names)) if column.role == "input" else column
        for column in table.columns
    )
