"""What the user can tell the reader, and what the reader tells the user."""

from dataclasses import dataclass, field
from typing import Literal, Self

from playground.data.tables.table import Table
from playground.messages import Refusal

# What the preview and the command line can both set.
Setting = Literal[
    "sheet",
    "encoding",
    "separator",
    "decimal_comma",
    "header",
    "day_first",
    "words_as_missing",
    "fill_missing",
    "role",
    "kind",
]


class TableRefusal(Refusal):
    """A refusal with the settings that may help, which the preview and the command line each point to."""

    settings: tuple[Setting, ...] = ()

    def helped_by(self, *settings: Setting) -> Self:
        self.settings = settings
        return self


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader."""

    separator: str | None = None
    header: bool | None = None
    decimal_comma: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    # Whether "NA" among words is a label, as for North America, and not a gap.
    na_is_label: bool | None = None
    day_first: bool | None = None
    words_as_missing: bool = False


@dataclass(frozen=True)
class Reading:
    table: Table
    # The options that were used. One that the file did not need is None.
    options: ReadOptions = ReadOptions()
    sheets: tuple[str, ...] = ()
    # By line number, why a line was skipped. Empty lines and the header are not listed.
    skipped: dict[int, str] = field(default_factory=dict)
    test_skipped: dict[int, str] = field(default_factory=dict)
    # In a file of several arrays: those that are no part of the table, and whether some are its test rows.
    unread: tuple[str, ...] = ()
    holds_test_rows: bool = False
    # If nothing marks the target, the table's is only a guess, and these are the likeliest columns.
    likely_targets: tuple[int, ...] = ()
