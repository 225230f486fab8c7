"""Small files that declare a huge size, or unpack to one."""

import gzip
import io
import re
import struct
import zipfile
import zlib

import numpy as np
from scipy import sparse
from scipy.io import savemat
from strangers.damage import archive_of, members_of
from strangers.samples import HERE, ROWS, SAVED, X, graph, ods, written, xlsb, xlsx

MB = 2**20


def swollen(data, name, megabytes, filler=b"\0", start=b"", end=b""):
    """An archive in which one member unpacks to that size."""
    buffer = io.BytesIO(archive_of(members_of(data) | {name: None}))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        file.open(name, "w") as member,
    ):
        member.write(start)
        for _ in range(megabytes):
            member.write(filler * (MB // len(filler)))
        member.write(end)
    return buffer.getvalue()


def declaring(data, name, size):
    """An archive whose directory gives a member that size. It is far quicker to make than a true one."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for each, member in members_of(data).items():
            file.writestr(each, member)
        file.getinfo(name).file_size = size
    return buffer.getvalue()


def gzipped(start, filler, megabytes):
    return gzip.compress(start) + gzip.compress(filler * (MB // len(filler))) * megabytes


def edited(data, name, old, new):
    members = members_of(data)
    changed, count = re.subn(old, new, members[name])
    assert count
    return archive_of(members | {name: changed})


def npy(shape, descr="<f8"):
    return written(
        np.lib.format.write_array_header_1_0, {"descr": descr, "fortran_order": False, "shape": shape}
    ) + bytes(64)


def mat(value, sides):
    """The first variable's sides are changed."""
    data = written(savemat, {"x": value})
    return data[:160] + struct.pack("<2i", *sides) + data[168:]


def large_mat():
    """Its numbers keep to the limit, and take 800 MB once they are written out."""
    return written(savemat, {"x": sparse.csc_matrix((100_000, 1_000))})


def sideless_mat():
    data = written(savemat, {"x": "a"})
    return data[:132] + struct.pack("<I", len(data) - 144) + data[136:156] + bytes(4) + data[168:]


def nested_mat(depth):
    """A cell that holds a cell, and so on."""
    data, inner = written(savemat, {"x": np.array([""], object)}), struct.pack("<2I", 14, 0)
    for _ in range(depth):
        inner = struct.pack("<2I", 14, 40 + len(inner)) + data[136:176] + inner
    return data[:128] + inner


def packed_mat(megabytes):
    """Its compressed variable declares its true, small size, and then goes on."""
    data, packer = written(savemat, {"x": X}), zlib.compressobj(1)
    stream = b"".join(map(packer.compress, [data[128:], *[bytes(MB)] * megabytes])) + packer.flush()
    return data[:128] + struct.pack("<2I", 15, len(stream)) + stream


def xls(record, new):
    data = (HERE / "table.xls").read_bytes()
    place = data.rindex(record) + len(record)
    return data[:place] + new + data[place + len(new) :]


PROJECT, LESSON, SHEET = SAVED / "format-1-table.nnp", SAVED / "lesson-1.nnl", SAVED / "answer-sheet-1.nnp"
CELLS = "xl/worksheets/sheet1.xml"
FULL_ROWS = (
    '<table:table-row table:number-rows-repeated="{}"><table:table-cell office:value-type="float" '
    'office:value="1" table:number-columns-repeated="{}"/></table:table-row>'
)
TEXT_ROW = (
    '<table:table-row><table:table-cell office:value-type="string" {}><text:p>{}</text:p>'
    "</table:table-cell></table:table-row>"
)


def far_cell():
    """The sheet's own statement of its extent still says A1:C9."""
    return edited(xlsx(ROWS), CELLS, b'r="C9"', b'r="XFD1048576"')


def inner_project():
    return next(name for name in members_of(LESSON) if name.endswith(".nnp"))


# The use, the file's name, what makes it, and words of its refusal.
CASES = {
    "project over the limit": ("project", "p.nnp", lambda: declaring(PROJECT, "states", 2**31), "1 GB"),
    "project's states": ("project", "p.nnp", lambda: swollen(PROJECT, "states", 20), "far larger"),
    "project's split": ("project", "p.nnp", lambda: swollen(PROJECT, "parts", 20), "far larger"),
    "project's split within reason": ("project", "p.nnp", lambda: swollen(PROJECT, "parts", 3), "split"),
    "project's lines": ("project", "p.nnp", lambda: swollen(PROJECT, "table/lines", 3), "rows"),
    "project's document": (
        "project",
        "p.nnp",
        lambda: swollen(
            PROJECT,
            "project.json",
            40,
            b"[],",
            members_of(PROJECT)["project.json"][:-1] + b',"view":{"a":[',
            b"[]]}}",
        ),
        "far larger",
    ),
    "project's run": (
        "project",
        "p.nnp",
        lambda: swollen(SAVED / "format-4-runs.nnp", "runs/0", 20),
        "far larger",
    ),
    "project's members": (
        "project",
        "p.nnp",
        lambda: archive_of(dict.fromkeys(map(str, range(6_000)), b"")),
        "not a project",
    ),
    "lesson over the limit": (
        "lesson",
        "l.nnl",
        lambda: declaring(LESSON, inner_project(), 600 * MB),
        "512 MB",
    ),
    "lesson's project": ("lesson", "l.nnl", lambda: swollen(LESSON, inner_project(), 20), "far larger"),
    "lesson's project's states": (
        "lesson",
        "l.nnl",
        lambda: archive_of(members_of(LESSON) | {inner_project(): swollen(PROJECT, "states", 20)}),
        "far larger",
    ),
    "lesson's steps": (
        "lesson",
        "l.nnl",
        lambda: swollen(LESSON, "lesson.json", 15, b"{},", b'{"steps":[', b"{}]}"),
        "far larger",
    ),
    "returned sheet": (
        "returned",
        "s.nnp",
        lambda: swollen(SHEET, "project.json", 20, b" "),
        "not an answer sheet",
    ),
    "returned table": (
        "returned",
        "s.csv",
        lambda: gzipped(b"student,question,answer\n", b"Ana,error,1\n", 400),
        "lines",
    ),
    "returned workbook": ("returned", "s.xlsx", far_cell, "stray cell"),
    "roster": ("roster", "r.csv", lambda: gzipped(b"name\n", b"\n", 400), "lines"),
    "gzip over the limit": (
        "table",
        "t.csv.gz",
        lambda: gzipped(b"a,b\n", b"1," * 511 + b"1\n", 4_000),
        "500 MB",
    ),
    "gzip of rows": ("table", "t.csv.gz", lambda: gzipped(b"a,b\n", b"1,2\n", 400), "lines"),
    "gzip of one line": ("table", "t.csv.gz", lambda: gzipped(b"a,b\n", b"1,", 400), "too long"),
    "gzip of blank lines": ("table", "t.csv.gz", lambda: gzipped(b"a,b\n", b"\n", 15), "lines"),
    "wide text": ("table", "t.csv", lambda: b"1," * 400_000 + b"1\n", "columns"),
    "long numbers": ("table", "t.csv", lambda: b"a,b\n" + (b"9" * 100_000 + b"-1,1\n") * 2, "input"),
    "empty columns": ("table", "t.csv", lambda: (b"a,b" + b"," * 100_000 + b"\n") * 3, "columns"),
    "ARFF's attributes": (
        "table",
        "t.arff",
        lambda: (
            b"@relation r\n"
            + b"".join(b"@attribute a%d real\n" % n for n in range(20_000))
            + b"@data\n"
            + b"{}\n" * 100_000
        ),
        "columns",
    ),
    "ARFF's index": (
        "table",
        "t.arff",
        lambda: b"@relation r\n@attribute a real\n@data\n{2000000000 1}\n",
        "ARFF",
    ),
    "libsvm's index": ("table", "t.txt", lambda: b"1 1:1\n0 1:2 2000000000:1\n", "columns"),
    "xlsx over the limit": ("table", "t.xlsx", lambda: declaring(xlsx(ROWS), CELLS, 2**30), "500 MB"),
    "xlsx's far cell": ("table", "t.xlsx", far_cell, "stray cell"),
    "xlsx's far row": (
        "table",
        "t.xlsx",
        lambda: edited(xlsx(ROWS), CELLS, b'<row r="9">.*</row>', b"<row r='99999999'><c><v>1</v></c></row>"),
        "too large",
    ),
    "xlsx's repeated word": (
        "table",
        "t.xlsx",
        lambda: archive_of(
            members_of(
                edited(
                    xlsx(ROWS),
                    CELLS,
                    b"</sheetData>",
                    b'<row><c t="s"><v>0</v></c></row>' * 20_000 + b"</sheetData>",
                )
            )
            | {"xl/sharedStrings.xml": b"<sst><si><t>" + b"a" * MB + b"</t></si></sst>"}
        ),
        "large",
    ),
    "xlsx's stray cell": (
        "table",
        "t.xlsx",
        lambda: edited(xlsx(ROWS), CELLS, b'r="C9"', b'r="ALL40000"'),
        "stray cell",
    ),
    "xlsx's cells without addresses": (
        "table",
        "t.xlsx",
        lambda: edited(
            xlsx(ROWS),
            CELLS,
            b"</sheetData>",
            b"<row>"
            + b"<c/>" * 16_000
            + b"<c><v>1</v></c></row>"
            + b"<row><c><v>1</v></c></row>" * 1_200
            + b"</sheetData>",
        ),
        "too large",
    ),
    "xlsb's far cell": ("table", "t.xlsb", lambda: xlsb({(0, 0): 1, (900_000, 16_000): 2}), "too large"),
    "xls's far cell": ("table", "t.xls", lambda: xls(b"\xfd\x00\x0a\x00", b"\xff\xff\xff\xff"), "too large"),
    "ods's rows": ("table", "t.ods", lambda: ods(ROWS, FULL_ROWS.format(10**6, 16_000)), "too large"),
    "ods's rows within reason": (
        "table",
        "t.ods",
        lambda: ods(ROWS, FULL_ROWS.format(10**6, 90)),
        "too large",
    ),
    "ods's spaces": (
        "table",
        "t.ods",
        lambda: ods(
            ROWS, TEXT_ROW.format('table:number-columns-repeated="16000"', '<text:s text:c="2000000000"/>')
        ),
        "large",
    ),
    "ods's repeated word": (
        "table",
        "t.ods",
        lambda: ods(ROWS, TEXT_ROW.format('table:number-columns-repeated="16000"', "a" * MB)),
        "large",
    ),
    "npy's shape": ("table", "t.npy", lambda: npy((10**6, 10**3)), "cut short"),
    "npy of nothing": ("table", "t.npy", lambda: npy((10**9, 10**9), "<U0"), "cut short"),
    "npz's shape": ("table", "t.npz", lambda: archive_of({"x.npy": npy((10**6, 10**3))}), "cut short"),
    "MATLAB's numbers": ("table", "t.mat", lambda: mat(X, (10**6, 10**3)), "cut short"),
    "MATLAB's cells": (
        "table",
        "t.mat",
        lambda: mat(np.array(["a", "b"], object), (10**6, 10**3)),
        "cut short",
    ),
    "MATLAB's structs": ("table", "t.mat", lambda: mat({"a": 1}, (10**6, 10**3)), "cut short"),
    "MATLAB's letters": ("table", "t.mat", lambda: mat("", (10**6, 10**3)), "cut short"),
    "MATLAB's sparse matrices": (
        "table",
        "t.mat",
        lambda: written(savemat, {f"x{n}": sparse.csc_matrix((50_000, 1_000)) for n in range(30)}),
        "cells",
    ),
    "MATLAB's nesting": ("table", "t.mat", lambda: nested_mat(3_000), "cut short"),
    "MATLAB's stream": ("table", "t.mat", lambda: packed_mat(100), "cut short"),
    "IDX's shape": (
        "table",
        "t-images-idx3-ubyte",
        lambda: b"\0\0\x08\x03" + struct.pack(">3I", 10**6, 10**3, 10**3),
        "cut short",
    ),
    "MATLAB's text without sides": ("table", "t.mat", sideless_mat, "cut short"),
    "model's opset": ("model", "m.onnx", lambda: graph(("Relu", "x", "y"), opset=-(2**40)), "damaged"),
    "model's name": ("model", "m.onnx", lambda: graph(("Re\0lu", "x", "y")), "Re\ufffdlu"),
    "model's input": ("model", "m.onnx", lambda: graph(("Relu", "x", "y"), sides=(1, 10**9)), "limit"),
    "model's batch": (
        "model",
        "m.onnx",
        lambda: graph(("MatMul", "xw", "y"), sides=(10**9, 2), w=np.eye(2, dtype="f4")),
        "limit",
    ),
    "model's constant": (
        "model",
        "m.onnx",
        lambda: graph(("ConstantOfShape", "s", "w"), ("MatMul", "xw", "y"), s=[2, 10**9]),
        "limit",
    ),
    "model's product": (
        "model",
        "m.onnx",
        lambda: graph(
            ("ConstantOfShape", "s", "a"),
            ("Transpose", "a", "b"),
            ("MatMul", "ab", "w"),
            ("MatMul", "xw", "y"),
            s=[10**6, 1],
        ),
        "limit",
    ),
    "model's padding": (
        "model",
        "m.onnx",
        lambda: graph(("Pad", "xp", "y"), sides=(1, 1, 4, 4), p=[0, 0, 10**6, 10**6] * 2),
        "limit",
    ),
}
