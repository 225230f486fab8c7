"""The kinds of data that an experiment can name."""

from functools import cache
from importlib import resources

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playground.data.examples import Examples, Task, Variable, numbered
from playground.data.generators import Generated, generate
from playground.data.model_ends import ModelEnds, NoExamples
from playground.data.tables.table import Table
from playground.messages import Refusal, mark

BUNDLED_LABELS = {"iris": mark("Iris"), "penguins": mark("Penguins"), "digits": mark("Handwritten digits")}


class Bundled(Struct, frozen=True, forbid_unknown_fields=True, tag="bundled"):
    """One of the tables that ship with the app."""

    name: str


class Listed(Struct, frozen=True, forbid_unknown_fields=True, tag="listed"):
    """A few examples written out, as in a textbook exercise."""

    inputs: tuple[tuple[float, ...], ...]
    targets: tuple[tuple[float, ...], ...]
    task: Task = "regression"


Source = Generated | Bundled | Listed | Table | NoExamples


@cache
def bundled_table(name: str, rows: int | None = None) -> Table:
    """All of it, or its first rows."""
    from playground.data.tables.reading import read_text  # Not needed to open the window.

    if name not in BUNDLED_LABELS:
        raise Refusal("There is no built-in table “{name}”.", name=name)
    text = (resources.files("playground.assets") / "data" / f"{name}.csv").read_text("utf-8")
    table = read_text(text if rows is None else "\n".join(text.splitlines()[: 1 + rows]), name).table
    # The lessons count on the penguins that have no gaps.
    return replace(table, fill_missing=False)


def table_of(source: Source) -> Table | None:
    if isinstance(source, Bundled):
        return bundled_table(source.name)
    return source if isinstance(source, Table) else None


def load_examples(source: Source, seed: int, model: ModelEnds | None = None) -> Examples:
    """With an imported `model`, the inputs and the classes are numbered as that model numbers them."""
    if isinstance(source, NoExamples):
        if model is None:
            raise Refusal("Only an imported model can be without examples.")
        return model.no_examples()
    if model is not None:
        if not isinstance(source, Table):
            raise Refusal("An imported model takes its examples from a table.")
        return _table_examples(source, model)
    if isinstance(source, Generated):
        return generate(source, seed)
    if isinstance(source, Listed):
        return _listed_examples(source)
    return _table_examples(bundled_table(source.name) if isinstance(source, Bundled) else source)


def _table_examples(table: Table, model: ModelEnds | None = None) -> Examples:
    from playground.data.tables.encoding import table_examples  # Not needed to open the window.

    return table_examples(table, model)


def _listed_examples(source: Listed) -> Examples:
    widths = [{len(row) for row in rows} for rows in (source.inputs, source.targets)]
    if len(source.inputs) != len(source.targets) or any(len(width) != 1 or 0 in width for width in widths):
        raise Refusal("Every listed example needs the same number of inputs, and of targets.")
    inputs, targets = np.array(source.inputs, float), np.array(source.targets, float)
    outputs = targets.shape[1]
    class_names = {"binary": ("0", "1"), "multiclass": tuple(str(n + 1) for n in range(outputs))}
    return Examples(
        source.task,
        inputs,
        targets,
        tuple(map(Variable, numbered("x", inputs.shape[1]))),
        numbered("t", 1 if source.task in class_names else outputs),
        class_names.get(source.task, ()),
    )
