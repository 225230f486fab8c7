"""One line on what training would make of a table."""

from playground.data.examples import Examples
from playground.messages import mark

from ...base.text import tr

_TASKS = {
    "regression": mark("regression"),
    "binary": mark("two classes"),
    "multilabel": mark("independent labels"),
    "multiclass": mark("{count} classes"),
}


def _inputs(examples: Examples) -> str:
    if examples.image:
        return tr("images of {height} × {width} pixels", height=examples.image[0], width=examples.image[1])
    return tr("{count:,} inputs", count=examples.inputs.shape[1])


def summary(examples: Examples) -> str:
    parts = [
        tr("{count:,} rows", count=len(examples.inputs) - examples.test_rows),
        _inputs(examples),
        tr(_TASKS[examples.task], count=len(examples.class_names)),
    ]
    if examples.test_rows:
        parts.append(tr("{count:,} test rows", count=examples.test_rows))
    return " · ".join(parts)
