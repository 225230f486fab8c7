"""The files that the random user finds in the run's folder: at least one of every kind that the app opens."""

import gzip
import shutil
import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
from scipy.io import savemat

from playground.course.homework.plan import Plan
from playground.course.homework.sheets import set_homework
from playground.files.homework.folder import STUDENTS, write_homework
from playground.files.project_file import SUFFIX
from playground.progress import unobserved
from playground.ui.base.theme import asset

from ..homework_student import hand_in

TABLES, MODELS, PROJECTS, LESSONS, SHEETS, DAMAGED = (
    "tables",
    "models",
    "projects",
    "lessons",
    "sheets",
    "damaged",
)
ROSTER, HOMEWORK, RETURNED = "roster.csv", "homework", "returned"
_FILES = Path(__file__).parents[1] / "files"
_NAMES = ["Ann Lee", "张伟"]
# Four inputs and three classes, so that the imported model of the irises takes these tables.
_CLASSES = np.arange(24) % 3
_INPUTS = np.round(np.random.default_rng(0).normal(size=(24, 4)) + _CLASSES[:, None], 2)
_ROWS = [[*row, kind] for row, kind in zip(_INPUTS.tolist(), _CLASSES.tolist(), strict=True)]
_HEADINGS = ["a", "b", "c", "d", "kind"]


def _lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def _idx(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()


def _write_ods(path):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in _ROWS)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    sheet = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )


def _xls():
    """Excel 97: a stream of records in a compound file, after a sector of links and one of names."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def begin(part):
        return record(0x809, struct.pack("<HH12x", 0x600, part))

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    cells = (struct.pack("<HHHd", row, column, 0, value) for (row, column), value in np.ndenumerate(_ROWS))
    book = begin(5) + record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S") + record(0xA)
    stream = book + begin(16) + b"".join(record(0x203, cell) for cell in cells) + record(0xA)
    fields = (0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0, *[-1] * 108)
    return (
        struct.pack("<8s16x5H6x118i", bytes.fromhex("d0cf11e0a1b11ae1"), *fields)
        + struct.pack("<128i", -3, -2, *range(3, 10), -2, *[-1] * 118)
        + (entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)).ljust(512, b"\0")
        + stream.ljust(4096, b"\0")
    )


def _write_tables(folder):
    plain = _lines([_HEADINGS, *_ROWS])
    dated = [
        [f"2024-01-{day + 1:02}", "" if day == 5 else row[0], "甲乙丙"[row[-1]]]
        for day, row in enumerate(_ROWS)
    ]
    attributes = "".join(f"@attribute {name} real\n" for name in _HEADINGS[:-1])
    sparse = [[row[-1], *(f"{number}:{value}" for number, value in enumerate(row[:-1], 1))] for row in _ROWS]
    orange = [_HEADINGS, ["continuous"] * 4 + ["discrete"], [""] * 4 + ["class"]]
    pictures = np.random.default_rng(0).integers(0, 256, (24, 6, 6), np.uint8)
    for name, content in {
        "plain.tsv": plain.replace(",", "\t").encode(),
        "plain.data": _lines(_ROWS, " ").encode(),
        "plain.csv.gz": gzip.compress(plain.encode()),
        "成绩 1.txt": _lines([["日期", "分数", "等级"], *dated], ";").encode("gbk"),
        "weka.arff": f"@relation r\n{attributes}@attribute kind {{0,1,2}}\n@data\n{_lines(_ROWS)}".encode(),
        "sparse.libsvm": _lines(sparse, " ").encode(),
        "orange.tab": _lines([*orange, *_ROWS], "\t").encode(),
        "train-images-idx3-ubyte": _idx(pictures),
        "train-labels-idx1-ubyte": _idx(_CLASSES.astype(np.uint8)),
        "book.xls": _xls(),
    }.items():
        (folder / name).write_bytes(content)
    shutil.copy(asset("data") / "penguins.csv", folder)
    savemat(folder / "matlab.mat", {"X": _INPUTS, "y": _CLASSES[:, None]})
    np.save(folder / "array.npy", _ROWS)
    np.savez(
        folder / "arrays.npz",
        x_train=_INPUTS[6:],
        y_train=_CLASSES[6:],
        x_test=_INPUTS[:6],
        y_test=_CLASSES[:6],
    )
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("More")):
        for row in (_HEADINGS, *_ROWS):
            sheet.append(row)
    book.save(folder / "book.xlsx")
    _write_ods(folder / "book.ods")


def _write_homework(folder):
    (folder / ROSTER).write_text("\n".join(["student", *_NAMES]), "utf-8")
    homework = set_homework(Plan((2, 2, 1)), _NAMES, "secret", unobserved)
    write_homework(folder / HOMEWORK, homework, lambda _: (b"", b""), unobserved)
    sheets = sorted((folder / HOMEWORK / STUDENTS).glob(f"*{SUFFIX}"))
    for sheet, slips in zip(sheets, ({}, {"error": "half"}), strict=True):
        hand_in(sheet, folder / RETURNED / sheet.name, slips)
        shutil.copy(sheet, folder / SHEETS)


def lay_in(folder):
    for name in (TABLES, MODELS, PROJECTS, LESSONS, SHEETS, DAMAGED, RETURNED):
        (folder / name).mkdir()
    _write_tables(folder / TABLES)
    _write_homework(folder)
    for kind, pattern in {
        MODELS: "importing/exported/*.onnx",
        PROJECTS: f"saved/format-*{SUFFIX}",
        LESSONS: "saved/*.nnl",
        SHEETS: f"saved/answer-sheet-*{SUFFIX}",
    }.items():
        for path in _FILES.glob(pattern):
            shutil.copy(path, folder / kind)
    for suffix in (SUFFIX, ".nnl", ".onnx", ".xlsx"):
        (folder / DAMAGED / f"cut{suffix}").write_bytes(b"PK\x03\x04 and no more")
