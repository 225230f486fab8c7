"""A sound file of each kind that the app reads."""

import gzip
import io
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
from homework_student import hand_in
from scipy import sparse
from scipy.io import savemat
from strangers.damage import archive_of

from playground.course.homework.plan import Plan
from playground.course.homework.sheets import set_homework
from playground.course.practice.exercises import experiment_of
from playground.course.practice.record import Exercise
from playground.files.homework.folder import write_homework
from playground.files.models import export_model
from playground.files.project_file import open_project, project_bytes
from playground.progress import unobserved
from playground.project import Project

HERE = Path(__file__).parent
SAVED, EXPORTED = HERE.parent / "files" / "saved", HERE.parent / "files" / "importing" / "exported"
X, Y = np.arange(24).reshape(8, 3) * 7 % 11 / 4, np.arange(8) % 2
ROWS = [["x", "day", "kind"], *([n * 7 % 11 / 4, f"2024-03-1{n}", "猫狗"[n % 2]] for n in range(8))]
ARFF = """@relation pots
@attribute width real
@attribute made date "yyyy-MM-dd"
@attribute class {jar,'a bowl'}
@data
7.9,2020-01-01,jar
?,2020-01-03,'a bowl'
{0 1.5, 1 2020-01-02}
"""


class Sample(NamedTuple):
    # A function of `uses.py`.
    use: str
    name: str
    data: bytes


def written(write, *arguments, **options):
    write(buffer := io.BytesIO(), *arguments, **options)
    return buffer.getvalue()


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return written(book.save)


def xlsb(cells):
    """A binary workbook with numbers at these rows and columns. A record is a type, a length and a body."""

    def record(kind, body=b""):
        return (
            (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7]))
            + bytes([len(body)])
            + body
        )

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    rows = b"".join(
        record(0, struct.pack("<I13x", row)) + record(5, struct.pack("<I4xd", column, number))
        for (row, column), number in cells.items()
    )
    relation = b'<Relationship Id="rId1" Target="worksheets/1.bin"/>'
    sheets = record(156, struct.pack("<2I", 0, 1) + text("rId1") + text("Data")) + record(144)
    return archive_of(
        {
            "xl/workbook.bin": sheets + record(132),
            "xl/_rels/workbook.bin.rels": b"<Relationships>%b</Relationships>" % relation,
            "xl/worksheets/1.bin": record(148, bytes(16)) + record(145) + rows + record(146) + record(130),
        }
    )


def ods(rows, more=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    blank = '<table:table-cell table:number-columns-repeated="1021"/>'
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}{blank}</table:table-row>" for row in rows)
    # LibreOffice ends a formatted sheet in this way.
    end = f'<table:table-row table:number-rows-repeated="1048000">{blank}</table:table-row>'
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="Data">'
        f"{body}{more}{end}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive_of({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()


def graph(*nodes, sides=(1, 2), opset=18, **constants):
    """A model from x to y. Each name is one letter."""
    import onnx  # Most tests that use this module need no model.

    helper = onnx.helper
    ends = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, sides)] for name in "xy")
    stored = [onnx.numpy_helper.from_array(np.array(value), name) for name, value in constants.items()]
    made = helper.make_graph([helper.make_node(*node) for node in nodes], "g", *ends, stored)
    return helper.make_model(made, opset_imports=[helper.make_opsetid("", opset)]).SerializeToString()


def _old_model():
    """The library converts it before it is read."""
    nodes = ("Gemm", "xwb", "a"), ("Tanh", "a", "z"), ("MatMul", "zw", "c"), ("Add", "cb", "y")
    return graph(*nodes, opset=6, w=X[:2, :2].astype("f4"), b=np.ones((1, 2), "f4"))


def _tables():
    names = np.array(["cat", "dog"] * 4, object)
    variables = {"x": sparse.csc_matrix(X), "s": {"w": X[:, 0] + 1, "kind": names}}
    return {
        "t.csv": text_of(ROWS).encode(),
        "gbk.csv": text_of(ROWS, ";").replace(".", ",").encode("gbk"),
        "utf-16.txt": text_of(ROWS, "\t").encode("utf-16"),
        "t.csv.gz": gzip.compress(text_of(ROWS).encode(), mtime=0),
        "t.tab": text_of([ROWS[0], "ctd", ["", "meta", "class"], *ROWS[1:]], "\t").encode(),
        "t.arff": ARFF.encode(),
        "t.libsvm": "".join(f"{n % 2} 1:{n}.5 {2 + n % 3}:1\n" for n in range(8)).encode(),
        "t.xlsx": xlsx(ROWS),
        "t.xls": (HERE / "table.xls").read_bytes(),
        "t.ods": ods(ROWS),
        "t.npy": written(np.save, X),
        "fields.npy": written(np.save, np.rec.fromarrays([X[:, 0], names.astype(str)], names="x,kind")),
        "t.npz": written(np.savez_compressed, x_train=X, y_train=Y, x_test=X, y_test=Y),
        "t.mat": written(savemat, variables),
        "packed.mat": written(savemat, variables, do_compression=True),
        "t-images-idx3-ubyte": idx(np.arange(128, dtype="u1").reshape(8, 4, 4)),
    }


def _exercise():
    exercise = Exercise("softmax", "small", 3)
    practice = {"on": True, "exercise": {"kind": "softmax", "size": "small", "seed": 3}}
    view = {"options": {"view": "backprop", "practice": practice}}
    return project_bytes(Project.start(experiment_of(exercise)), view)


def samples(folder):
    """The files that belong beside them are written into the folder."""
    homework = set_homework(Plan((1, 1, 1)), ["Ana", "张伟"], "1", unobserved)
    write_homework(folder, homework, lambda place: (b"", b""), unobserved)
    hand_in(min((folder / "students").glob("*.nnp")), folder / "returned.nnp")
    answers = [["student", "question", "answer"], ["Ana", "error", 0.5], ["张伟", "net1.1", "1/3"]]
    (folder / "returned.csv").write_text(text_of(answers), "utf-8")
    (folder / "t-labels-idx1-ubyte").write_bytes(idx(Y.astype("u1")))
    for name in ("format-5-additions", "format-1-table"):
        export_model(open_project(SAVED / f"{name}.nnp"), folder / f"{name}.onnx")
    files = {
        "project": SAVED.glob("format-*.nnp"),
        "lesson": SAVED.glob("*.nnl"),
        "sheet": SAVED.glob("answer-sheet-*.nnp"),
        "homework": [folder / "homework.json"],
        "returned": [folder / "returned.nnp", folder / "returned.csv"],
        "model": [*EXPORTED.glob("*.onnx"), *folder.glob("*.onnx")],
    }
    return [
        *(
            Sample(use, path.name, path.read_bytes())
            for use, paths in files.items()
            for path in sorted(paths, key=lambda path: path.name)
        ),
        Sample("project", "exercise.nnp", _exercise()),
        Sample("model", "opset-6.onnx", _old_model()),
        Sample("returned", "returned.xlsx", xlsx(answers)),
        Sample("roster", "roster.csv", text_of([["name", "group"], ["Ana", 1], ["张伟", 2]]).encode("gbk")),
        *(Sample("table", name, data) for name, data in _tables().items()),
    ]
