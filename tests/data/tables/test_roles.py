"""Which columns start as what, and how that is changed."""

import pytest

from playground.data.tables.matching import find_column
from playground.data.tables.reading import read_text
from playground.data.tables.roles import with_targets
from playground.messages import Refusal

ROWS = 30
COUNTER = list(range(1, ROWS + 1))
MEASURED = [row * 7 % 11 + 0.5 for row in range(ROWS)]
COLORS = ["red", "green", "blue"] * 10


def read(**columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return read_text("\n".join(",".join(map(str, row)) for row in rows), "pasted")


def roles(table):
    return [column.role for column in table.columns]


def test_useless_columns_start_ignored_with_a_reason():
    reading = read(
        No=COUNTER,
        PatientId=[900 - 3 * row for row in COUNTER],
        site=["A"] * ROWS,
        note=[f"note {row} here" for row in COUNTER],
        gap=[""] * ROWS,
        a=MEASURED,
        b=MEASURED,
    )
    assert [column.reason for column in reading.table.columns] == [
        "row numbers",
        "row numbers",
        "constant",
        "free text",
        "empty",
        "",
        "",
    ]
    assert roles(reading.table) == ["ignored"] * 5 + ["input", "target"]


def test_a_counter_that_is_a_real_input_stays():
    assert roles(read(day=COUNTER, sales=MEASURED).table) == ["input", "target"]
    assert roles(read(x=COUNTER, z=MEASURED, w=MEASURED).table) == ["input", "input", "target"]
    assert roles(read(a=COUNTER, b=COUNTER).table) == ["input", "target"]


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"Label": MEASURED, "a": MEASURED, "b": COLORS}, "Label"),
        ({"类别": MEASURED, "a": MEASURED}, "类别"),
        ({"x": MEASURED, "y": MEASURED, "class": COLORS}, "class"),
        ({"a": COLORS, "b": MEASURED, "c": COLORS}, "c"),
        ({"id": COUNTER, "a": COLORS, "b": MEASURED}, "a"),
        ({"a": MEASURED, "b": MEASURED, "c": [1] * ROWS}, "b"),
        ({"a": [1] * ROWS, "b": [1] * ROWS}, "b"),
    ],
)
def test_default_target(columns, target):
    assert [column.name for column in read(**columns).table.with_role("target")] == [target]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["0.000000", "1.000000"] * 15, "category"),
        ([-1, 1] * 15, "category"),
        ([0, 1, 2] * 10, "category"),
        ([1, 2, 3, 4, 5] * 6, "category"),
        ([3, 4, 5, 6, 7, 8] * 5, "number"),
        (list(range(15)) * 2, "number"),
        ([0, 1] * 14 + [1, "oops"], "number"),
        (["unknown"] * 20 + MEASURED[:10], "number"),
        (["1st", "2nd", "3rd"] * 10, "category"),
        (["a", "b", 1] * 10, "category"),
    ],
)
def test_kind_of_the_target(cells, kind):
    assert read(x=MEASURED, y=cells).table.columns[1].kind == kind


def test_with_targets():
    table = read(a=MEASURED, b=[0, 1, 2] * 10, c=COLORS, y=[0, 1] * 15).table

    def summary(*arguments):
        return [f"{column.role} {column.kind}" for column in with_targets(table, *arguments).columns]

    assert summary([1], [0]) == ["ignored number", "target category", "input category", "input number"]
    assert summary([0, 3]) == ["target number", "input number", "input category", "target number"]
    assert with_targets(table, [3]) == table
    with pytest.raises(Refusal, match="“a” cannot be both"):
        with_targets(table, [0], [0])


def test_find_column():
    table = read_text("x,X,Body mass,1\n1,2,3,4\n5,6,7,8\n", "pasted").table
    assert [find_column(table, key) for key in ("x", "X", " body  MASS", "1", "2")] == [0, 1, 2, 3, 1]
    for key in ("z", "0", "5"):
        with pytest.raises(Refusal, match="from 1 to 4, or one of these names: x, X, Body mass, 1"):
            find_column(table, key)
