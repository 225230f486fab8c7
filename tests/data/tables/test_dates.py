"""Dates and times in their usual spellings, checked against the standard library."""

from datetime import UTC, datetime, time

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data.tables.dates import days_of, is_time
from playground.data.tables.encoding import table_examples
from playground.data.tables.reading import read_table, read_text
from playground.messages import Refusal

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%Y"]
DAYS += ["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %B %d, %Y", "%a, %d %b %Y", "%d%b%Y", "%Y-%m", "%B %Y"]
CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S.%f", ", %H:%M", " %H:%M:%S+0530"]


@settings(derandomize=True, database=None, max_examples=400, deadline=None)
@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2049, 12, 31)), st.sampled_from(DAYS), st.sampled_from(CLOCKS)
)
def test_a_moment_is_read_as_strptime_reads_it(moment, day, clock):
    text = moment.strftime(day + clock)
    expected = datetime.strptime(text, (day + clock).replace("+0530", "%z"))
    seconds = expected.replace(tzinfo=expected.tzinfo or UTC).timestamp()
    assert days_of(text, not day.startswith("%m")) == pytest.approx(seconds / 86_400, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "days"),
    [("1970-01-02T06:00:00Z", 1.25), ("18:00", 0.75), ("6:00 PM", 0.75), ("1970/1/2 下午6:00", 1.75)],
)
def test_other_spellings(text, days):
    assert days_of(text, True) == days


@pytest.mark.parametrize(
    "word", ["May", "10-19", "4-Mar", "1.2.3", "16:9", "31/02/2020", "marks 2020", "1st"]
)
def test_what_is_no_time(word):
    assert not is_time(word)


def elapsed(*cells):
    text = "when;y\n" + "".join(f"{cell};{row * row},5\n" for row, cell in enumerate(cells))
    return table_examples(read_text(text, "t").table).inputs[:, 0].tolist()


def test_one_date_settles_the_order_of_the_whole_column():
    assert elapsed("01/02/2024", "02/02/2024", "13/02/2024") == [0, 1, 12]
    assert elapsed("01/02/2024", "02/02/2024", "01/13/2024") == [0, 31, 11]
    assert elapsed("01/01/2023", "01/01/2024") == [0, 365]
    with pytest.raises(Refusal, match="Line 4, column “when”: “02/15/2024” is not a date"):
        elapsed("13/02/2024", "14/02/2024", "02/15/2024")


def test_a_workbook_s_dates_and_times_are_the_same_kind(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["when", "at", "y"])
    for day, hour in ((1, 0), (2, 12), (4, 6)):
        book.active.append([datetime(2024, 3, day, hour), time(hour), day / 8])
    book.save(tmp_path / "t.xlsx")
    examples = table_examples(read_table(tmp_path / "t.xlsx").table)
    assert examples.inputs[:].tolist() == [[0, 0], [1.5, 0.5], [3.25, 0.25]]
