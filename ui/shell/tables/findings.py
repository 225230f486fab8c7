"""How a table was understood, in sentences for the preview and the command line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from playground.data.examples import Examples
from playground.data.tables.dates import time_text
from playground.data.tables.options import Reading
from playground.data.tables.roles import ASKED
from playground.data.tables.table import Table
from playground.files.predictions import Predictions
from playground.messages import mark
from playground.posterior.draws import NOT_MIXED

from ...base.text import listed, tr

_TASKS = {
    "regression": mark("regression"),
    "binary": mark("two classes"),
    "multilabel": mark("independent labels"),
    "multiclass": mark("{count} classes"),
}
_MOST_LISTED = 8


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:_MOST_LISTED])) + ", …" * (len(items) > _MOST_LISTED)


def _lines(numbers: Iterable[int]) -> str:
    """Line numbers with consecutive ones joined, as in "1–3, 7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return _listed(["–".join(map(str, run)) for run in runs])


def _skipped(skipped: Mapping[int, str]) -> str:
    by_reason = defaultdict(list)
    for line, reason in skipped.items():
        by_reason[reason].append(line)
    return "; ".join(f"{_lines(lines)} ({tr(reason)})" for reason, lines in by_reason.items())


def _unseen(unseen: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for name, values in unseen.items():
        yield tr(
            "The training rows have no such value of “{column}”, so these count as missing: {values}.",
            column=name,
            values=_listed(values),
        )


def ignored_columns(table: Table) -> Iterator[str]:
    by_reason = defaultdict(list)
    for column in table.with_role("ignored"):
        by_reason[column.reason or ASKED].append(column.name)
    for reason, names in by_reason.items():
        yield tr("Ignored ({reason}): {names}.", reason=tr(reason), names=listed(names))


def findings(reading: Reading, examples: Examples | None) -> Iterator[str]:
    if reading.skipped:
        yield tr("Lines skipped: {lines}.", lines=_skipped(reading.skipped))
    if reading.test_skipped:
        yield tr("Lines of the test file skipped: {lines}.", lines=_skipped(reading.test_skipped))
    if reading.unread:
        yield tr("Arrays that are no part of the table: {names}.", names=_listed(reading.unread))
    if examples is None:
        return
    if examples.dropped_rows:
        yield tr(
            "Left out for a missing target: {count:,} rows (lines: {lines})."
            if reading.table.fill_missing
            else "Left out for a missing value: {count:,} rows (lines: {lines}).",
            count=examples.dropped_rows,
            lines=_lines(examples.dropped_lines),
        )
    if examples.filled_cells:
        yield tr(
            "Filled {count:,} cells: a missing number with the training mean, and a category with “?”.",
            count=examples.filled_cells,
        )
    yield from _unseen(examples.unseen)
    for variable in examples.variables:
        if variable.pooled:
            yield tr(
                "The {count:,} rarest values of “{column}” share the input “{column} = …”.",
                count=len(variable.pooled),
                column=variable.name,
            )
        if variable.origin is not None:
            yield tr(
                "“{column}” is the days since {time}.", column=variable.name, time=time_text(variable.origin)
            )


def prediction_findings(predictions: Predictions) -> Iterator[str]:
    yield from map(tr, predictions.notes)
    if predictions.is_unmixed:
        yield tr(NOT_MIXED)
    if predictions.skipped:
        yield tr("Lines skipped: {lines}.", lines=_skipped(predictions.skipped))
    yield from _unseen(predictions.unseen)
    if predictions.filled_cells:
        yield tr("Filled {count:,} cells from the training rows.", count=predictions.filled_cells)
    if predictions.empty_rows:
        yield tr(
            "{empty} of {rows} rows left empty for a missing input.",
            empty=predictions.empty_rows,
            rows=predictions.rows,
        )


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
