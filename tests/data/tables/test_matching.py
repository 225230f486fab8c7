"""A second file, for testing or prediction, arranged like the first."""

import numpy as np
import pytest

from playground.data.tables.encoding import table_examples
from playground.data.tables.matching import with_test_rows
from playground.data.tables.reading import read_matching, read_text
from playground.messages import Refusal

TRAINING = "id,size,color,label\n1,0.5,Red,yes\n2,1.5,blue,no\n3,0.7,Red,no\n"
MODEL = read_text(TRAINING, "training").table


@pytest.fixture
def match(tmp_path):
    def read(text, model=MODEL, need_targets=False):
        (tmp_path / "new.csv").write_text(text, "utf-8")
        return read_matching(model, tmp_path / "new.csv", need_targets=need_targets).table

    return read


def cells(table):
    return [
        [names[code] if code >= 0 else None for code in codes]
        for names, codes in (column.categories() for column in table.columns)
    ]


def settings(table):
    return [(column.name, column.role, column.kind) for column in table.columns]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("id,size,color,label\n9,2.5,Red,no\n", ["9", "2.5", "Red", "no"]),
        ("New rows\nLABEL; Color ;extra;Size\nNO; red;7;2,5\n", [None, "2.5", "Red", "no"]),
        ("color,size\ngreen,2.5\n", [None, "2.5", "green", None]),
        ("size,color\n,Red\n", [None, None, "Red", None]),
        ("9,2.5,red,no", ["9", "2.5", "Red", "no"]),
        ("9,2.5,red", ["9", "2.5", "Red", None]),
        ("2.5,red", [None, "2.5", "Red", None]),
    ],
)
def test_single_row(match, text, row):
    table = match(text)
    assert settings(table) == settings(MODEL)
    assert cells(table) == [[cell] for cell in row]


def test_model_with_one_input(match):
    model = read_text("x,y\n0.5,1\n0.7,3\n0.9,4\n", "training").table
    assert cells(match("x\n1,5\n2,5\n", model))[0] == ["1.5", "2.5"]
    assert cells(match("1.5", model))[0] == ["1.5"]


def test_model_of_words_only(match):
    model = read_text("sky,wind,play\nsun,low,yes\nrain,high,no\nsun,high,no\n", "training").table
    assert cells(match("rain,low\n", model)) == [["rain"], ["low"], [None]]


def test_model_without_a_header_matches_by_position(match):
    model = read_text("0.5,1\n0.7,3\n0.9,4\n", "training").table
    assert cells(match("a,b\n1.5,2\n", model, need_targets=True)) == [["1.5"], ["2"]]
    assert cells(match("column 2,column 1\n1.5,2\n", model)) == [["2"], ["1.5"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size,colour,label\n1,Red,no\n", "no column “color”.*size, colour, label"),
        ("size,color\n1,Red\n", "no column “label”"),
        ("1,Red\n", "The 2 columns of “new.csv” cannot be matched.*size, color, label"),
    ],
)
def test_missing_column(match, text, message):
    with pytest.raises(Refusal, match=message):
        match(text, need_targets=True)


def test_test_rows_are_appended_and_replaced(match):
    first = with_test_rows(MODEL, match("size,color,label\n1,amber,yes\n2,RED,no\n", need_targets=True))
    assert (first.test_rows, list(first.lines)) == (2, [2, 3, 4, 2, 3])
    assert cells(first)[2] == ["Red", "blue", "Red", "amber", "Red"]
    assert settings(first) == settings(MODEL)
    other = match("size,color,label\n8,blue,yes\n", need_targets=True)
    second = with_test_rows(first, other)
    assert second == with_test_rows(MODEL, other)
    np.testing.assert_array_equal(second.columns[1].numbers, [0.5, 1.5, 0.7, 8])


def test_stray_word_names_the_test_file(match):
    table = with_test_rows(MODEL, match("size,color,label\nbig,Red,yes\n", need_targets=True))
    with pytest.raises(Refusal, match="Line 2 of the test file, column “size”: “big”"):
        table_examples(table)
