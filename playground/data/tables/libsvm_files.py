"""The sparse format of LIBSVM and SVMlight: a label, then index:value for each input that is not 0."""

import io
import re
from collections.abc import Set

from playground.data.tables.limits import require_shape
from playground.data.tables.table import Table, new_column, new_table
from playground.messages import Refusal
from playground.progress import Progress

_NUMBER = r"[-+]?[\d.]++(?:[eE][-+]?\d++)?"
# A time of day, such as 08:05, must not be taken for index:value.
_PAIRS = rf"(?:[ \t]++(?:qid|0|[1-9]\d*+):(?!0\d){_NUMBER})"
_ROW = re.compile(rf"[ \t]*+{_NUMBER}({_PAIRS}*+)\s*+(?:#.*)?")
_DATA_LINE = re.compile(r"^[ \t]*+[^#\s].*", re.MULTILINE)
_SAMPLE_CHARACTERS = 100_000


def is_libsvm(text: str) -> bool:
    lines = _DATA_LINE.findall(text, 0, _SAMPLE_CHARACTERS)
    rows = [_ROW.fullmatch(line) for line in lines[: max(len(lines) // 2, 1)]]
    return all(rows) and any(row and row[1] for row in rows)


def read_libsvm(text: str, name: str, wanted: Set[str], progress: Progress) -> Table:
    """The columns are label, x1, x2 and so on. Those of `wanted` that the file never mentions are 0."""
    from sklearn.datasets import load_svmlight_file  # It takes a second to load.

    rows = {number: line for number, line in enumerate(text.split("\n"), 1) if _DATA_LINE.match(line)}
    require_shape(name, len(rows), 1)
    progress(0.1)
    try:
        inputs, labels = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise Refusal(
            "Line {line} of “{name}” does not follow the libsvm format: "
            "a label, and then index:value with rising indices.",
            line=next((number for number, line in rows.items() if not _is_valid(line)), 1),
            name=name,
        ) from error
    indices = [int(each[1:]) for each in wanted if re.fullmatch(r"x\d{1,9}", each)]
    first, last = min(inputs.indices.min(initial=1), *indices, 1), max(inputs.shape[1] - 1, *indices, 0)
    require_shape(name, len(rows), last - first + 2)
    inputs.resize(len(rows), last + 1)
    inputs, columns = inputs.tocsc(), [new_column("label", labels)]
    for index in range(first, last + 1):
        progress(0.5 + 0.5 * index / (last + 1))
        columns.append(new_column(f"x{index}", inputs[:, [index]].toarray()[:, 0]))
    return new_table(name, columns, list(rows))


def _is_valid(line: str) -> bool:
    indices = [int(index) for index in re.findall(r"\s(\d{1,9}):", line.partition("#")[0])]
    return bool(_ROW.fullmatch(line)) and indices == sorted(set(indices))
