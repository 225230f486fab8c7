"""The many ways to save one table all read as that table."""

import csv
import io
import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data.tables.encoding import table_examples
from playground.data.tables.reading import ReadOptions, read_table, read_text
from playground.messages import Refusal

CLEAN = "length,mass,kind\n1.5,1200,red fox\n-2.25,35,Wolf\n3,4.5,red fox\n0.125,7,Wolf\n"
BODY = CLEAN.partition("\n")[2]
VALUES = [[1.5, -2.25, 3, 0.125], [1200, 35, 4.5, 7], ["red fox", "Wolf", "red fox", "Wolf"]]


def read(text, **options):
    return read_text(text, "pasted", ReadOptions(**options))


def names(table):
    return [column.name for column in table.columns]


def values(table):
    return [
        [
            column.words[code] if code >= 0 else None if math.isnan(number) else number
            for number, code in zip(column.numbers, column.word_codes, strict=True)
        ]
        for column in table.columns
    ]


def test_clean_table():
    reading = read(CLEAN)
    assert names(reading.table) == ["length", "mass", "kind"]
    assert values(reading.table) == VALUES
    assert reading.table.columns[2].words == ("red fox", "Wolf")
    assert list(reading.table.lines) == [2, 3, 4, 5]
    assert reading.options == ReadOptions(",", True, False)


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\xa0200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("3\t", "3\t\t"),
    "pipes": CLEAN.replace(",", "|"),
    "markdown": "|length|mass|kind|\n|---|---|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.splitlines()),
    "code fence": f"```csv\n{CLEAN}```\n",
    "aligned": "  " + CLEAN.replace(",", "    ").replace("\n", " \n "),
    "spaces and quotes": CLEAN.replace(",", " ").replace("red fox", '"red fox"'),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "space after separator": CLEAN.replace(",", ", "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN,
    "no final newline": CLEAN.strip(),
    "title": "Animals seen in 2024\n\n" + CLEAN,
    "title of the same width": "Animals, by weight, in winter\n" + CLEAN,
    "padded title": "Animals,,\nRows,4,\n,,\n" + CLEAN,
    "comments": "# one, two, three\n" * 150 + CLEAN.replace("3,4.5", "# checked\n3,4.5"),
    "separator line": "sep=;\n" + EUROPEAN,
    "commented header": "# " + CLEAN,
    "group names": "size,,label\n" + CLEAN,
    "units": "length,mass,kind\ncm,(kg),\n" + BODY,
    "empty rows": CLEAN.replace("\n", "\n\n") + ",,\n  \n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": "length,mass,kind\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "length,mass,kind,\n" + BODY,
    "margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "label spellings": CLEAN.replace("4.5,red fox", "4.5, RED  Fox ").replace("7,Wolf", "7,ｗolf"),
    "number spellings": CLEAN.replace("-2.25", "−2.25").replace("35", "３５").replace("1200", "1.2E+03"),
    "totals": CLEAN + "Total,1246.5,\n",
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_variant_gives_the_clean_table(text):
    reading = read(text)
    assert reading.table.columns == read(CLEAN).table.columns
    assert read_text(text, "pasted", reading.options) == reading


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("labels", [("山鸢尾", "变色鸢尾"), ("猫", "狗")])
def test_chinese(tmp_path, encoding, labels):
    path = tmp_path / "数据.csv"
    path.write_bytes("长度,类别\r\n1.5,{0}\r\n2.5,{1}\r\n3.5,{0}\r\n".format(*labels).encode(encoding))
    table = read_table(path).table
    assert (table.name, names(table)) == ("数据.csv", ["长度", "类别"])
    assert values(table) == [[1.5, 2.5, 3.5], [*labels, labels[0]]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_western_accents(tmp_path, encoding):
    path = tmp_path / "birds.csv"
    path.write_bytes("durée;espèce\n1,5;Adélie\n2,5;Papou\n3,5;Adélie\n".encode(encoding))
    table = read_table(path).table
    assert names(table) == ["durée", "espèce"]
    assert table.columns[1].words == ("Adélie", "Papou")


@pytest.mark.parametrize("above", ["", "Animals seen\n", "# a comment\n\n"])
def test_no_header(above):
    reading = read(above + EUROPEAN.partition("\n")[2])
    assert names(reading.table) == ["column 1", "column 2", "column 3"]
    assert values(reading.table) == VALUES
    assert reading.options == ReadOptions(";", False, True)
    assert list(reading.skipped) == [1] * bool(above)


@pytest.mark.parametrize(
    ("text", "expected_names", "first_row"),
    [
        ("x,x,,x (2)\n1,2,3,4\n5,6,7,8\n", ["x", "x (3)", "column 3", "x (2)"], [1, 2, 3, 4]),
        ("0,1,2\n0.5,3,1\n0.7,2,0\n", ["0", "1", "2"], [0.5, 3, 1]),
        ("0,1,2\n5,3,1\n7,2,0\n", ["column 1", "column 2", "column 3"], [0, 1, 2]),
        ('"x" "y"\n"1" 0.5 3\n"2" 0.7 2\n', ["column 1", "x", "y"], [1, 0.5, 3]),
        ("# x y\n0.5 3\n0.7 2\n", ["x", "y"], [0.5, 3]),
        ("My own data\nx y z\n1 2 3\n4 5 6\n", ["x", "y", "z"], [1, 2, 3]),
        ("Rows,2\nx,y\n0.5,3\n0.7,2\n", ["x", "y"], [0.5, 3]),
        ("#,x,y\n1,0.5,3\n2,0.7,2\n", ["#", "x", "y"], [1, 0.5, 3]),
        ("# of rooms,price\n3,1.5\n4,2.5\n", ["# of rooms", "price"], [3, 1.5]),
        ("tag,y\n#news,3\n#fun,2\n#news,5\n", ["tag", "y"], ["#news", 3]),
        ("sky,play\nsun,yes\nrain,no\nsun,no\n", ["sky", "play"], ["sun", "yes"]),
        ("sun,yes\nrain,no\nsun,no\nrain,yes\n", ["column 1", "column 2"], ["sun", "yes"]),
        ("x,y\n#DIV/0!,2\n3,4\n5,6\n", ["x", "y"], [None, 2]),
        ("x,y\nNA,NA\n3,4\n5,6\n", ["x", "y"], [None, None]),
        ("name,y\nAnn,oops\nBob,3\nCy,4\nDi,5\n", ["name", "y"], ["Ann", "oops"]),
        ("oops,2\n3,4\n5,6\n", ["column 1", "column 2"], ["oops", 2]),
        ("1,5 2,5\n3,5 4,5\n", ["column 1", "column 2"], [1.5, 2.5]),
        ("x\n1.5\n2.5\n", ["x"], [1.5]),
    ],
)
def test_header_is_told_from_data(text, expected_names, first_row):
    table = read(text).table
    assert names(table) == expected_names
    assert [column[0] for column in values(table)] == first_row


def test_options_overrule_the_guess():
    assert names(read("10,20\n1,2\n3,4\n", header=True).table) == ["10", "20"]
    assert values(read("a,b\nc,d\n", header=False).table) == [["a", "c"], ["b", "d"]]
    assert values(read("1,5\n2,5\n", separator=";").table) == [[1.5, 2.5]]


def test_missing_values_and_what_is_no_number():
    cells = ["", "NA", "n/a", "NaN", " ? ", "NULL", "#N/A", "inf", "1e999", "1_0", "None"]
    table = read("x,y\n" + "1,2\n" * 12 + "".join(f"1,{cell}\n" for cell in cells)).table
    assert values(table)[1][12:] == [None] * 7 + cells[7:]


def test_commonest_spelling_wins():
    table = read("x,y\n1,CAT\n2,cat \n3,cat\n4,Dog\n5,ant\n").table
    assert table.columns[1].words == ("ant", "cat", "Dog")


def test_lines_count_blank_lines_and_breaks_in_cells():
    reading = read('Title\n\nx,y\n1,"a\nb"\n\n2,c\n')
    assert (reading.skipped, list(reading.table.lines)) == ({1: "title"}, [4, 7])


def test_totals_row_is_left_out_unless_it_is_a_category():
    assert read(CLEAN + "Total,1246.5,\n").skipped == {6: "totals"}
    assert len(read("who,n\nmen,1\ntotal,3\nmen,2\ntotal,5\n").table.lines) == 4


def test_late_decimal_commas_and_words():
    table = read("x;y\n" + "1;2\n" * 5_000 + "2,5;late\n").table
    assert [column[-1] for column in values(table)] == [2.5, "late"]


def test_progress_rises_to_one_and_can_cancel():
    text, shares = "x,y\n" + "1.5,2.5\n" * 10_000, []
    read_text(text, "pasted", progress=shares.append)
    assert (np.diff(shares) >= 0).all()
    assert (shares[0], shares[-1]) == (0, 1)
    assert len(set(shares)) > 8

    def cancel(share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        read_text(text, "pasted", progress=cancel)


NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
LABELS = st.sampled_from(["cat", "a, b", 'say "hi"', "x;y", "类别", "=1+1", "<b>x"])


@settings(derandomize=True, database=None, max_examples=80, deadline=None)
@given(
    rows=st.lists(st.tuples(NUMBERS, st.none() | NUMBERS, LABELS), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_round_trip(rows, separator, mark, quoting):
    # One plain fraction settles what a mark in a number such as 1,125 means.
    rows = [*rows, (0.5, 0.5, "cat")]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["a", "b", "c"])
    for *numbers, label in rows:
        writer.writerow([*("" if x is None else repr(x).replace(".", mark) for x in numbers), label])
    assert values(read(text.getvalue()).table) == [list(column) for column in zip(*rows, strict=True)]


PIECES = [
    *',;\t|"\n\r #',
    "\n",
    "a",
    "b",
    "1",
    "2.5",
    "1,5",
    "-",
    "NA",
    "1e999",
    "inf",
    "%",
    "温",
    "\0",
    "\ufeff",
]


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_refused_or_gives_finite_examples(text):
    with suppress(Refusal):
        examples = table_examples(read("a,b\n1,2\n" * (len(text) % 2) + text).table)
        assert len(examples.inputs) == len(examples.targets) > 0
        assert np.isfinite(examples.targets).all()
        assert np.isinf(examples.inputs[:]).sum() == 0


def test_a_first_row_of_missing_numbers_and_a_rare_label_is_no_header():
    table = read(CLEAN.replace("\n", "\nNA,NA,lynx\n", 1)).table
    assert names(table) == ["length", "mass", "kind"]
    assert [column[0] for column in values(table)] == [None, None, "lynx"]


def test_accented_utf_8_is_not_taken_for_chinese(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n" + "1.5,Laë Sîbä-Viçfübä\n2.5,Gentoo\n" * 9, "utf-8")
    assert read_table(path).table.columns[1].words == ("Gentoo", "Laë Sîbä-Viçfübä")
