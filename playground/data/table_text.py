"""From text to rows of cells, and which separator does that best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress

from playground.data.cells import Row, folded, is_number
from playground.data.table_header import filled_length, is_comment, take_sample
from playground.messages import Refusal, mark
from playground.progress import Progress

SEPARATORS = {
    ",": mark("Comma"),
    ";": mark("Semicolon"),
    "\t": mark("Tab"),
    "|": mark("Pipe"),
    " ": mark("Spaces"),
}
# Aligned text whose names or labels hold single spaces. To the user this is still "Spaces".
_WIDE_GAPS = "  "
# On a tie the earlier one wins: it is less likely to occur inside a cell.
_CANDIDATES = ("\t", ";", "|", ",", " ", _WIDE_GAPS)
_MAX_LINE_LENGTH = 1_000_000
_LINE = re.compile(rf"[^\r\n]{{1,{_MAX_LINE_LENGTH}}}(?:\r\n?|\n)?|\r\n?|\n")
_END = "\0"


def text_rows(text: str, separator: str, progress: Progress) -> Iterator[Row]:
    """Each row with the line on which it starts. A blank line has no cells."""
    lines = _lines(text, progress)
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    elif separator == _WIDE_GAPS:
        lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator.replace(_WIDE_GAPS, "\t"), skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            if cells == [_END]:
                return
            if cells and _END in cells[-1]:
                break
            yield line, cells
            line = reader.line_num + 1
    raise Refusal(
        "Line {line} has a quotation mark that is never closed, or a cell too long to read. Correct it.",
        line=line,
    )


def _lines(text: str, progress: Progress) -> Iterator[str]:
    next_report = 0
    for number, match in enumerate(_LINE.finditer(text), 1):
        if match.end() >= next_report:
            progress(match.end() / len(text))
            next_report = match.end() + 10_000
        if len(line := match[0]) >= _MAX_LINE_LENGTH:
            raise Refusal(
                "Line {line} is too long for a table. Put each example on its own line.", line=number
            )
        yield line
    # `csv` lets an open quotation swallow the rest of the file in silence; this shows when it has.
    yield _END


def choose_separator(text: str, wanted: str | None, known_names: Set[str], progress: Progress) -> str:
    if wanted not in (None, " "):
        return str(wanted)
    candidates = _CANDIDATES if wanted is None else (" ", _WIDE_GAPS)
    fits = {separator: _fit(_sample(text, separator, progress), known_names) for separator in candidates}
    return max(fits, key=fits.__getitem__)


def _sample(text: str, separator: str, progress: Progress) -> list[list[str]]:
    def readable_rows() -> Iterator[Row]:
        # A wrong separator can leave a quotation open; the right one gets to report it later.
        with suppress(Refusal):
            yield from text_rows(text, separator, lambda _: None)

    progress(0)
    rows = [cells for _, cells in take_sample(readable_rows(), progress) if filled_length(cells)]
    return [cells for cells in rows if not is_comment(cells)] or rows


def _fit(rows: list[list[str]], known_names: Set[str]) -> float:
    """Mostly the share of rows of equal width; then whether the cells look whole."""
    if not rows:
        return -1
    # Counted from the end, so that a tie goes to the data and not to the titles.
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    agreeing = [cells for cells in rows if len(cells) == width]
    is_named = any(folded(cell) in known_names for cell in agreeing[0])
    if width == 1 and not is_named:
        return 0
    cells = [cell for cells in agreeing[-20:] for cell in cells[:50] if cell.strip()] or [""]
    wholeness = sum(1 if is_number(cell) else -bool(re.search("[,;\t|]", cell)) for cell in cells)
    return len(agreeing) / len(rows) + 0.5 * wholeness / len(cells) + is_named
