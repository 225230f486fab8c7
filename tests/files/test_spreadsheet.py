import csv
import io

import numpy as np
import pytest

from playground.files.spreadsheet import csv_text, write_csv
from playground.messages import Refusal


def rows_of(columns):
    return list(csv.reader(io.StringIO(csv_text(columns), newline="")))


@pytest.mark.parametrize(
    "word", ["<b>x", 'a"""b', "x_1^{", "温度", "a,b", "a\nb", "a\rb", "a=b", "-1", "+2.5e-3"]
)
def test_words_come_back_as_they_were(word):
    assert rows_of([(word, [word]), ("n", [1])]) == [[word, "n"], [word, "1"]]


@pytest.mark.parametrize("word", ["=1+1", "+x", "-1+1", "@SUM(A1)", " =1", "\t1", "＝1+1"])
def test_what_a_spreadsheet_would_compute_is_marked_as_text(word):
    assert rows_of([(word, [word])]) == [[f"'{word}"]] * 2


def test_numbers_come_back_to_the_bit():
    random = np.random.default_rng(0)
    numbers = random.normal(size=200) * 10.0 ** random.integers(-300, 300, 200)
    assert [float(cell) for (cell,) in rows_of([("x", numbers)])[1:]] == numbers.tolist()
    assert csv_text([("x", [3, 10.0, np.int64(-2), np.float32(0.5)])]) == "x\n3\n10\n-2\n0.5\n"


def test_gaps_and_short_columns_are_empty_and_names_may_repeat():
    assert csv_text([("a", [None, np.nan, 1]), ("a", iter(["u"]))]) == "a,a\n,u\n,\n1,\n"


def test_a_gap_in_a_single_column_is_still_a_row():
    assert rows_of([("a", [1, None, 2])]) == [["a"], ["1"], [""], ["2"]]


def test_a_file_starts_with_the_mark_that_excel_needs(tmp_path):
    write_csv(tmp_path / "a.csv", [("温度", [1.5])])
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbf" + "温度\n1.5\n".encode()
    with pytest.raises(Refusal, match="could not be written"):
        write_csv(tmp_path / "absent" / "a.csv", [("a", [])])
