"""Formats other than delimited text, written by their own libraries where there are any."""

import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from cases import make_project
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file, load_digits
from strangers.samples import idx

from playground.data.tables import limits
from playground.data.tables.encoding import table_examples
from playground.data.tables.reading import ReadOptions, read_matching, read_table, with_test_file
from playground.files.models import export_model
from playground.files.project_file import save_project
from playground.messages import Refusal

X = np.round(np.random.default_rng(0).normal(size=(12, 3)), 2) * (np.arange(36).reshape(12, 3) % 4 > 0)
Y = np.arange(12) % 2
DIGITS = load_digits()
IMAGES, LABELS = DIGITS.images[:60].astype("u1"), DIGITS.target[:60].astype("u1")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def examples_of(name, **options):
    return table_examples(read_table(Path(name), ReadOptions(**options)).table)


def assert_holds(examples, inputs=X, targets=Y):
    np.testing.assert_array_equal(examples.inputs[:], inputs)
    np.testing.assert_array_equal(examples.targets[:, 0], targets)


ARFF = """% Pots
@RELATION two words

@attribute 'rim width'\tREAL
@attribute glaze {'dark red', NA, 釉}
@attribute made DATE "yyyy-MM-dd"
@attribute grade {1,2,3}
@attribute class {jar,bowl}
@data
7.9,'dark red',2020-01-01,1,jar
% A remark
?, NA, 2020-01-03, 3, bowl
{0 1.5, 1 釉, 2 2020-01-02}
"""


def test_arff_dense_and_sparse():
    table = read_table(written("t.arff", ARFF)).table
    examples = table_examples(table)
    assert [(each.name, each.categories) for each in examples.variables] == [
        ("rim width", ()),
        ("glaze", ("dark red", "NA", "釉")),
        ("made", ()),
        ("grade", ("1", "3")),
    ]
    assert_holds(
        examples, [[7.9, 1, 0, 0, 0, 1, 0], [np.nan, 0, 1, 0, 2, 0, 1], [1.5, 0, 0, 1, 1, 1, 0]], [1, 0, 1]
    )
    assert table.lines.tolist() == [10, 12, 13]


@pytest.mark.parametrize(
    ("old", "new", "line"), [("bowl\n{", "vase\n{", 12), ("7.9,", "", 10), ("REAL", "BLOB", 4)]
)
def test_a_faulty_arff_file_is_refused_with_its_line(old, new, line):
    with pytest.raises(Refusal, match=f"Line {line} of “t.arff” does not follow the ARFF format"):
        read_table(written("t.arff", ARFF.replace(old, new)))


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_has_zeros_where_it_is_silent_in_a_test_file_too(zero_based):
    dump_svmlight_file(X, 2 * Y - 1, "t", zero_based=zero_based, comment="made up")
    reading = read_table(Path("t"))
    assert reading.likely_targets == ()
    reading = with_test_file(reading, written("test", f"+1 {2 - zero_based}:5\n"))
    np.testing.assert_allclose(table_examples(reading.table).inputs[:], [*X, [0, 5, 0]], rtol=1e-15)


def test_libsvm_faults_and_look_alikes():
    with pytest.raises(Refusal, match="Line 3 of “t” does not follow the libsvm format"):
        read_table(written("t", "1 1:2\n0 2:3\n1 3:1 2:1\n"))
    with pytest.raises(Refusal, match="1,000,000,001 columns"):
        read_table(written("t", "1 1:2\n0 1000000000:3\n"))
    assert read_table(written("t", "1 08:05\n0 09:30\n")).table.columns[1].kind == "time"


def test_orange_s_three_rows_give_names_kinds_and_roles():
    header = "kind\tdepth\tsize\twho\ndiscrete\tcontinuous\t1 2\tstring\nclass\t\t\tmeta\n"
    reading = read_table(written("t.tab", header + "jar\t4.3\t1\tA\nbowl\t?\t2\tB\njar\t2.5\t1\tA\n"))
    assert [(each.name, each.role, each.kind) for each in reading.table.columns] == [
        ("kind", "target", "category"),
        ("depth", "input", "number"),
        ("size", "input", "category"),
        ("who", "ignored", "category"),
    ]
    assert (reading.table.lines.tolist(), reading.likely_targets) == ([4, 5, 6], ())


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    "variables",
    [
        {"y": Y[:, None], "X": X},
        {"data": X.T, "label": Y[None]},
        {"X": sparse.csc_matrix(X), "y": Y},
        {"meas": X, "species": np.array(["a", "b"] * 6, object)[:, None]},
        {"set": {"X": X, "y": Y}},
        {"all": np.column_stack([X, Y])},
    ],
    ids=["rows", "columns", "sparse", "cells", "struct", "one matrix"],
)
def test_matlab(variables, compressed):
    savemat("t.mat", variables, do_compression=compressed)
    assert_holds(examples_of("t.mat"))


def test_numpy_arrays():
    np.save("t.npy", np.column_stack([X, Y]))
    assert_holds(examples_of("t.npy"))
    np.save("named.npy", np.rec.fromarrays([*X.T, np.array(["no", "yes"])[Y]], names="a,b,c,class"))
    assert_holds(examples_of("named.npy"))
    np.savez_compressed("t.npz", target=Y, data=X, notes=np.arange(5))
    reading = read_table(Path("t.npz"))
    assert_holds(table_examples(reading.table))
    assert reading.unread == ("notes",)
    np.save("new.npy", X[:2])
    assert (
        read_matching(reading.table, Path("new.npy"), need_targets=False).table.columns[2].numbers[1]
        == X[1, 2]
    )


def test_a_file_s_test_arrays_become_its_test_rows():
    np.savez("t.npz", x_test=IMAGES[50:], x_train=IMAGES[:50], y_train=LABELS[:50], y_test=LABELS[50:])
    examples = examples_of("t.npz")
    assert (examples.image, examples.test_rows, examples.task) == ((8, 8), 10, "multiclass")
    np.testing.assert_array_equal(examples.inputs[:], IMAGES.reshape(60, 64))
    savemat("t.mat", {"X": X[:6], "y": Y[:6], "Xval": X[6:], "yval": Y[6:]})
    assert read_table(Path("t.mat")).unread == ("Xval", "yval")
    assert_holds(examples_of("t.mat", sheet="validation"), X[6:], Y[6:])


@pytest.mark.parametrize(("joint", "pack", "suffix"), [("-", gzip.compress, ".gz"), (".", bytes, "")])
def test_either_file_of_an_idx_pair_opens_both(joint, pack, suffix):
    images = written(f"train-images{joint}idx3-ubyte{suffix}", pack(idx(IMAGES)))
    labels = written(f"train-labels{joint}idx1-ubyte{suffix}", pack(idx(LABELS)))
    for path in (images, labels):
        examples = examples_of(path)
        np.testing.assert_array_equal(examples.inputs[:], IMAGES.reshape(60, 64))
        assert (examples.image, examples.targets.argmax(axis=1).tolist()) == ((8, 8), LABELS.tolist())
    model = read_table(images).table
    labels.write_bytes(idx(LABELS[:9]))
    with pytest.raises(Refusal, match="same number of examples"):
        read_table(images)
    labels.unlink()
    with pytest.raises(Refusal, match="one of a pair"):
        read_table(images)
    assert len(read_matching(model, images, need_targets=False).table.lines) == 60


@pytest.mark.parametrize(
    "text", [ARFF, "a,y\n1.5,2\n2.5,7\n", "1 1:2\n0 2:3\n"], ids=["arff", "csv", "libsvm"]
)
def test_any_text_may_be_gzipped(text):
    packed = read_table(written("t.gz", gzip.compress(text.encode())))
    assert packed.table.columns == read_table(written("t", text)).table.columns


def test_the_limit_is_on_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 20_000)
    written("t.gz", gzip.compress(b"1,2\n" * 6_000))
    np.savez_compressed("t.npz", x=np.zeros((1000, 3)))
    savemat("t.mat", {"x": np.zeros((1000, 3))}, do_compression=True)
    for path in map(Path, ("t.gz", "t.npz", "t.mat")):
        assert path.stat().st_size < 1_000
        with pytest.raises(Refusal, match="when unpacked"):
            read_table(path)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_nothing_is_unpickled():
    np.save("t.npy", np.array([Trap()]))
    np.savez("t.npz", x=np.array([Trap()]))
    written("t.data", pickle.dumps(Trap()))
    for name in ("t.npy", "t.npz", "t.data"):
        with pytest.raises(Refusal, match="pickle"):
            read_table(Path(name))
    assert not Path("sprung").exists()


def test_a_file_that_is_cut_short_is_refused():
    buffers = [io.BytesIO() for _ in range(4)]
    np.save(buffers[0], X)
    np.savez(buffers[1], x=X)
    savemat(buffers[2], {"x": X})
    savemat(buffers[3], {"x": X}, do_compression=True)
    for data in (
        *(each.getvalue() for each in buffers),
        idx(IMAGES),
        gzip.compress(X.tobytes().hex().encode()),
    ):
        for length in (len(data) // 2, len(data) - 20, 30):
            with pytest.raises(Refusal, match="cut short or damaged"):
                read_table(written("t", data[:length]))


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG"),
        (b"%PDF-1.4\n", "PDF"),
        (b"\n\n<!DOCTYPE html>\n<html>1,2</html>", "HTML"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (b"PAR1\x15\x04\0\0", "PARQUET"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
    ],
)
def test_another_file_is_told_what_it_seems_to_be(content, format):
    with pytest.raises(Refusal, match=f"seems to be in the {format} format"):
        read_table(written("t.csv", content))


@pytest.mark.parametrize("rows", [3, 2_000])
def test_a_stray_nul_is_refused_with_its_line(rows):
    with pytest.raises(Refusal, match=f"Line {rows + 2} of “t.csv” holds the invisible character NUL"):
        read_table(written("t.csv", "a,b\n" + "1,cat\n" * rows + "2,d\0g\n"))


def test_the_app_s_own_files_are_no_tables():
    export_model(make_project(), "m.onnx")
    save_project(make_project(), "p.nnp")
    for name, format in (("m.onnx", "ONNX"), ("p.nnp", ".nnp")):
        with pytest.raises(Refusal, match=f"seems to be in the {format} format"):
            read_table(Path(name).replace("renamed.csv"))
