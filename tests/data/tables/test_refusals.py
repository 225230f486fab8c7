"""What cannot be read, or could be read in two ways, is refused with its cause."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from playground.data.tables import limits
from playground.data.tables.encoding import table_examples
from playground.data.tables.reading import ReadOptions, read_table, read_text
from playground.messages import Refusal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of data"),
        (" \n,,\n", "no rows of data"),
        ("x,y\n", "no rows of data"),
        ("# only a comment\n", "no rows of data"),
        ("x,y,z\n1,2,3\n4,5\n7,8,9\n", "Line 3 ends before column “z”: it has 2 of the 3"),
        ("1,2\n3,4,5\n6,7,8\n", "Line 1 ends before column “column 3”"),
        ("x,y,z\n1\n3,4,5\n6,7,8\n", "Line 2 ends before column “y”"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "Line 3 goes on after the last column, “y”: it has 3"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "Line 1 names 2 columns, but the rows below it have 4"),
        ('x,y\n1,a\n2,b\n3,"c\n4,d\n', "Line 4 has a quotation mark that is never closed"),
        ("x;y\n1;5\n2;1,234\n", "Line 3, column “y”: the mark in “1,234” may set off decimals or thousands"),
        ("x;y\n1;5\n2;1.234\n", "Line 3, column “y”: the mark in “1.234”"),
        pytest.param("1," * 600_000, "Line 1 is too long", id="one endless line"),
        pytest.param(("1," * 1_000 + "1\n") * 2, "1,001 columns; the limit is 1,000", id="wide"),
        pytest.param("1,2\n" * 200_001, "more than 200,000 rows", id="just too long"),
        pytest.param("1,2\n" * 300_000, "more than 200,000 rows", id="far too long"),
    ],
)
def test_refused_text(text, message):
    with pytest.raises(Refusal, match=message):
        read_text(text, "pasted")


def test_tables_at_the_limits_are_read():
    assert len(read_text("x,y\n" + "1,2\n" * 200_000, "pasted").table.lines) == 200_000
    assert len(read_text(("1," * 1_000 + "\n") * 2, "pasted").table.columns) == 1_000


@pytest.mark.parametrize(("decimal_comma", "number"), [(True, 1.234), (False, 1234)])
def test_option_settles_a_doubtful_mark(decimal_comma, number):
    table = read_text("x;y\n1;5\n2;1,234\n", "pasted", ReadOptions(decimal_comma=decimal_comma)).table
    assert table.columns[1].numbers[1] == number


def test_refused_files(tmp_path, monkeypatch):
    path = tmp_path / "table.csv"
    with pytest.raises(Refusal, match="There is no file"):
        read_table(path)
    with pytest.raises(Refusal, match="is a folder"):
        read_table(tmp_path)
    path.touch()
    with pytest.raises(Refusal, match="no rows of data"):
        read_table(path)
    path.write_bytes(b"\1\0\0\0" * 50)
    with pytest.raises(Refusal, match="binary data of an unknown format"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(Refusal, match="limit of 500 MB"):
        read_table(path)

    def deny(*_):
        raise PermissionError(13, "Permission denied")

    path.write_text("1,2\n")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", deny)
        with pytest.raises(Refusal, match="cannot be opened: Permission denied"):
            read_table(path)


@pytest.mark.parametrize("word", ["oops", "inf", "about 3", "2,5"])
def test_stray_word_is_reported_and_can_count_as_missing(word):
    table = read_text(f"x\ty\n0.5\t1.5\n\n{word}\t2.5\n0.7\t4.5\n", "pasted").table
    column, target = table.columns
    assert (column.kind, column.words) == ("number", (word,))
    with pytest.raises(Refusal, match=f"Line 4, column “x”: “{word}” is not a number"):
        table_examples(table)
    assert table_examples(replace(table, words_as_missing=True)).filled_cells == 1
    as_category = replace(table, columns=(replace(column, kind="category"), target))
    assert table_examples(as_category).variables[0].categories == ("0.5", "0.7", word)


@pytest.mark.parametrize("other", ["{} g", "{}"])
def test_numbers_in_mixed_units_do_not_become_categories(other):
    cells = [f"{n}.5 kg" for n in range(25)] + [other.format(300 + n) for n in range(5)]
    with pytest.raises(Refusal, match=r"Line 2, column “x”: “0\.5 kg” is not a number"):
        table_examples(read_text("x,y\n" + "".join(f"{x},{n}\n" for n, x in enumerate(cells)), "t").table)
