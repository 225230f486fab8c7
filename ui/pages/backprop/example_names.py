"""What the example of a walk is called."""

from playground.data.dataset import PARTS, Dataset
from playground.topics.backprop.walk import original_of

from ...base.text import tr


def example_words(dataset: Dataset, row: int | None) -> str:
    if row is None:
        return tr("typed example")
    original, copy = original_of(dataset, row)
    if copy:
        return tr("copy {copy} of example {number}", copy=copy, number=original + 1)
    return tr("example {number} of {count:,}", number=row + 1, count=len(dataset.row_ids))


def part_name(dataset: Dataset, row: int) -> str:
    return tr(PARTS[next(part for part, rows in dataset.rows.items() if row in rows)])
