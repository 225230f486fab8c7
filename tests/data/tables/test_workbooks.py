import datetime
import zipfile

import openpyxl
import psutil
import pytest
from strangers.damage import archive_of, members_of
from strangers.samples import ods, xlsb

from playground.data.tables import limits, workbooks
from playground.data.tables.reading import ReadOptions, read_table, read_text
from playground.messages import Refusal
from playground.progress import Cancelled

ROWS = [["x", "y", "kind"], [1.234, 0.1 + 0.7, "cat"], [-2, 1.5e-9, "dog"], [1e22, None, "cat"]]
TEXT = f"x,y,kind\n1.234,{0.1 + 0.7},cat\n-2,1.5e-9,dog\n1e22,,cat\n"


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_first_sheet_with_data_reads_like_text(workbook):
    offset = [[], [None, "A title"], [], *([None, *row] for row in ROWS)]
    reading = read_table(workbook(Blank=[], Notes=[["Read me"], ["first"]], Data=offset))
    assert reading.table.columns == read_text(TEXT, "pasted").table.columns
    assert reading.options == ReadOptions(None, True, False, "Data")
    assert reading.sheets == ("Blank", "Notes", "Data")
    assert (reading.skipped, list(reading.table.lines)) == ({2: "title"}, [5, 6, 7])


def test_choice_of_sheet(workbook):
    path = workbook(First=ROWS, Second=[["a", 0.5, "b"], [1, 2, 3], [4, 5, 7]], Blank=[])
    table = read_table(path, ReadOptions(sheet="Second")).table
    assert [column.name for column in table.columns] == ["a", "0.5", "b"]
    with pytest.raises(Refusal, match=r"no sheet “Third”\. Its sheets are: First, Second, Blank"):
        read_table(path, ReadOptions(sheet="Third"))
    with pytest.raises(Refusal, match="“Blank” is empty"):
        read_table(path, ReadOptions(sheet="Blank"))


def test_numbers_typed_as_text_leave_true_numbers_alone(workbook):
    day = datetime.date(2024, 1, 2)
    path = workbook(Data=[["x", "day", "ok"], [1.234, day, True], ["2,5", day, False]])
    x, days, ok = read_table(path).table.columns
    assert (list(x.numbers), days.words, ok.words) == ([1.234, 2.5], ("2024-01-02",), ("False", "True"))


def test_empty_damaged_and_foreign_workbooks(workbook):
    with pytest.raises(Refusal, match="no rows of data"):
        read_table(workbook(Blank=[]))
    path = workbook(Data=ROWS)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(Refusal, match="cut short or damaged"):
        read_table(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", TEXT)
    with pytest.raises(Refusal, match="seems to be a ZIP archive"):
        read_table(path)


def test_workbook_with_a_password(tmp_path):
    entry = b"<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
    members = members_of(ods(ROWS[:2])) | {
        "META-INF/manifest.xml": b"<manifest:manifest>%b</manifest:manifest>" % entry
    }
    (tmp_path / "locked.ods").write_bytes(archive_of(members))
    with pytest.raises(Refusal, match="protected by a password"):
        read_table(tmp_path / "locked.ods")


def test_binary_workbook(tmp_path):
    cells = {(row, column): row / 4 + column for row in range(3) for column in range(2)}
    (tmp_path / "book.xlsb").write_bytes(xlsb(cells))
    columns = read_table(tmp_path / "book.xlsb", ReadOptions(header=False)).table.columns
    assert [list(column.numbers) for column in columns] == [[0, 0.25, 0.5], [1, 1.25, 1.5]]


def test_cancelling_ends_the_loader(workbook):
    def cancel(_):
        raise Cancelled

    children = psutil.Process().children()
    with pytest.raises(Cancelled):
        workbooks.load_sheet(workbook(Data=ROWS).read_bytes(), "book.xlsx", None, cancel)
    assert psutil.Process().children() == children


def test_workbooks_too_large_to_load(workbook, monkeypatch):
    path = workbook(Data=ROWS)
    book = openpyxl.load_workbook(path)
    book["Data"]["XFD5000"] = 1
    book.save(path)
    with pytest.raises(Refusal, match=r"too large to load\. One stray cell"):
        read_table(path)
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size)
    with pytest.raises(Refusal, match="when unpacked"):
        read_table(path)
