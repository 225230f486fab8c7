import dataclasses
import errno
import os
import stat
import sys
import zipfile
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from cases import ACTIVATION_NAMES, HEAD_CASES, LINK_CASES, make_project, with_training
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from strangers.damage import archive_of, members_of, with_field

import playground
from playground.data.dataset import Data, Point
from playground.data.features import feature_choices
from playground.data.generators import GENERATORS, Generated
from playground.data.sources import Bundled, Listed
from playground.data.tables import reading
from playground.experiment import Experiment
from playground.files import archive
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.ui.shell.files.saved_view import open_document

SAVED = Path(__file__).parent / "saved"
TABLE, GENERATED = SAVED / "format-1-table.nnp", SAVED / "format-1-generated.nnp"
TEXT = "size,颜色,t\n" + "".join(
    f"{'NA' if n == 4 else n * 7 % 11},{['<b>x', '=1+1', '红'][n % 3]},{n * n % 13 / 4}\n" for n in range(24)
)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and file modes")


@pytest.fixture(scope="module")
def reopened(tmp_path_factory):
    path = tmp_path_factory.mktemp("projects") / "p.nnp"

    def save_and_open(project):
        save_project(project, path)
        return open_project(path)

    return save_and_open


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p.nnp"


def state(project):
    """All of a project, with its arrays as bytes."""

    def of(point):
        arrays = [array.tobytes() for array in (point.weights, *point.memory.arrays)]
        return point.epoch, point.memory.optimizer, point.memory.updates, arrays

    run, history = project.run, project.run.history
    records = [*history.kept, *filter(None, [history.best])]
    return (
        project.experiment,
        project.initial_weights.tobytes(),
        (of(run), run.position, run.stopped, run.patience_renewed, history.stride),
        [(of(record), record.training_error, record.validation_error) for record in records],
        {part: rows.tolist() for part, rows in project.dataset.rows.items()},
    )


def assert_goes_on_alike(project, reopened):
    opened = reopened(project)
    assert state(opened) == state(project)
    assert state(opened.train(3)) == state(project.train(3))


@pytest.mark.parametrize("batch", [0, 2])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_ten_steps_save_open_and_ten_more_equal_twenty(reopened, optimizer, batch):
    project = with_training(make_project(links="everything"), optimizer=optimizer, rate=0.02, batch=batch)
    resumed = reopened(project.train(10)).train(10)
    assert resumed.epoch == 20
    assert state(resumed) == state(project.train(20))


def test_a_project_saved_mid_epoch_goes_on_from_there(reopened):
    project = Project.start(Experiment(training=Training("adam", 0.01, 1)))
    within = next(project.train(1).snapshots())
    assert within.run.position > 0
    assert state(reopened(within).train(2)) == state(project.train(3))


def test_restore_keeps_the_later_epochs_and_goes_on_from_the_best(reopened):
    data = Data(Generated("sine", 12, 0.5))
    restored = Project.start(Experiment(data, training=Training("adam", 0.2, 0))).train(60).restored()
    assert restored.epoch < reopened(restored).run.history.kept[-1].epoch == 60
    assert_goes_on_alike(restored, reopened)


def test_a_stopped_run_stays_stopped(reopened):
    data = Data(Generated("sine", 12, 0.5))
    for training, reason in (
        (Training("adam", 0.2, 0, patience=2), "patience"),
        (Training(rate=1e6), "diverged"),
    ):
        project = Project.start(Experiment(data, training=training)).train(200)
        assert project.run.stopped == reason
        assert_goes_on_alike(project, reopened)


def test_a_thinned_history_is_kept(reopened):
    project = Project.start(Experiment(architecture=Architecture(hidden=()), training=Training(batch=0)))
    project = project.train(1101)
    assert project.run.history.stride == 2
    assert_goes_on_alike(project, reopened)


def test_an_optimizer_whose_memory_overflowed_can_be_opened(reopened):
    data = Data(Listed(((1e100,), (2e100,)), ((1.0,), (2.0,))), validation=0)
    project = Project.start(Experiment(data, Architecture(hidden=()), training=Training("adam"))).train(1)
    assert np.isinf(project.run.memory.arrays[1]).any()
    assert_goes_on_alike(project, reopened)


def test_a_network_without_free_weights_can_be_opened(reopened):
    architecture = Architecture(1, (), 1, output_bias=False, frozen=((Link(1, 0, 0), 2.0),))
    assert_goes_on_alike(
        Project.start(Experiment(Data(Generated("sine", 9)), architecture)).train(1), reopened
    )


@pytest.mark.parametrize(("head", "links"), list(zip(HEAD_CASES, cycle(LINK_CASES))))
def test_every_head_and_kind_of_link_is_kept(reopened, head, links):
    assert_goes_on_alike(make_project("maxout", head, links).train(2), reopened)


def network_edit(edit, *arguments, **changes):
    return lambda project: project.edited(edit(project.experiment.architecture, *arguments, **changes))


def with_points_edited(project):
    examples, data = project.dataset.examples, project.experiment.data
    point = Point(tuple((examples.inputs[0] + 0.1).tolist()), tuple(examples.targets[0].tolist()))
    return project.with_data(replace(data, added=(*data.added, point), removed=frozenset({1})))


def with_every_feature(project):
    choices = feature_choices(project.dataset.input_names, project.dataset.numeric_inputs)
    features = tuple(feature for choice in choices for feature in choice.features)
    return project.with_data(replace(project.experiment.data, features=features))


OWN_TABLE = reading.read_text(TEXT, "own.csv").table
SOURCES = [
    *(Generated(name, 20) for name in GENERATORS),
    Bundled("iris"),
    Bundled("penguins"),
    Listed(((0.0, 1.0), (1.0, 0.5), (0.3, 0.2), (2.0, 1.0)), ((0.1,), (0.9,), (0.4,), (0.0,))),
    OWN_TABLE,
    replace(OWN_TABLE, fill_missing=True, test_rows=4),
]
CHANGES = [
    network_edit(editing.link_layers, 0, 2),
    network_edit(editing.remove_link, Link(2, 1, 1, 1)),
    network_edit(editing.tie, Link(1, 0, 0), Link(2, 0, 1)),
    network_edit(editing.set_frozen, Link(1, 1, BIAS), 0.25),
    network_edit(editing.grow_layer, 1, 1),
    network_edit(editing.set_bias, 2, False),
    network_edit(editing.insert_layer, 3, Dense(2, "relu")),
    with_points_edited,
    with_every_feature,
    lambda project: project.with_weight(Link(1, 0, BIAS), 1 / 3),
    lambda project: project.at_epoch(0),
    lambda project: with_training(project, optimizer="momentum", batch=7),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    source=st.sampled_from(SOURCES),
    activation=st.sampled_from(ACTIVATION_NAMES),
    optimizer=st.sampled_from(list(OPTIMIZERS)),
    validation=st.sampled_from([0.0, 0.3]),
    seed=st.integers(0, 2**32),
    changes=st.lists(st.sampled_from(CHANGES), max_size=6, unique=True),
)
def test_any_project_goes_on_to_the_bit(reopened, source, activation, optimizer, validation, seed, changes):
    data = Data(source, seed, validation, test=0.1, standardize=seed % 2 == 0)
    architecture = Architecture(hidden=(Dense(3, activation), Dense(2)))
    project = Project.start(Experiment(data, architecture, training=Training(optimizer, 0.01, 64)))
    for change in changes:
        project = change(project.train(1))
    assert_goes_on_alike(project, reopened)
    assert_goes_on_alike(project.train(2), reopened)


def test_a_project_opens_without_its_table_and_keeps_its_view(tmp_path, path):
    original = tmp_path / "own.csv"
    original.write_text(TEXT, "utf-8")
    project = Project.start(Experiment(Data(reading.read_table(original).table))).train(2)
    save_project(project, path, {"zoom": [1, "大"]})
    original.unlink()
    opened = open_project(path)
    view = opened.view
    assert (state(opened), view) == (state(project), {"zoom": [1, "大"]})
    assert str(tmp_path).encode() not in members_of(path)["project.json"]


def test_a_table_whose_file_name_is_not_unicode_can_be_saved(reopened):
    project = Project.start(Experiment(Data(replace(OWN_TABLE, name="a\udcb1.csv"))))
    assert reopened(project).experiment.data.source.name == "a?.csv"


# The saved projects and these numbers stay for good: a later version must open them as they are.


def test_the_saved_table_project_of_format_1():
    project, rows = open_project(TABLE), [[500, 0, 1, 0, 15], [850, 0, 0, 1, 22.5]]
    assert project.dataset.input_names == ("rain", "soil = clay", "soil = loam", "soil = sand", "温度")
    assert [len(part) for part in project.dataset.rows.values()] == [27, 12, 10]
    assert project.epoch == 10
    np.testing.assert_allclose(project.predict(rows), [[11.048221423686], [11.424710143125]], rtol=1e-9)
    np.testing.assert_allclose(
        project.train(5).predict(rows), [[9.778572193513], [11.939097852552]], rtol=1e-9
    )


def test_the_saved_generated_project_of_format_1():
    document, options = open_document(GENERATED)
    project, rows = document.project, [[0.3, -0.5]]
    assert (document.lesson.id, document.variant.label) == ("xor-step-or-tanh", "tanh units")
    assert (options.view, options.example, options.digits, options.letters) == ("backprop", 4, 5, "nndl")
    assert [len(part) for part in project.dataset.rows.values()] == [37, 17, 6]
    now, later = (
        [0.312719078318, 0.197939941147, 0.489340980535],
        [0.176228348193, 0.053495432809, 0.770276218998],
    )
    np.testing.assert_allclose(project.predict(rows), [now], rtol=1e-9)
    np.testing.assert_allclose(project.train(5).predict(rows), [later], rtol=1e-9)


def test_the_public_interface(path):
    assert {"Project", "Refusal", "export_model", "open_project", "save_project"} <= {*playground.__all__}
    project = playground.open_project(str(TABLE))
    trained = project.train(3)
    assert (project.epoch, trained.epoch, trained.weights.shape) == (10, 13, (29,))
    playground.save_project(trained, str(path))
    assert np.array_equal(playground.open_project(path).weights, trained.weights)
    playground.export_model(trained, path.with_suffix(".npz"))
    with np.load(path.with_suffix(".npz")) as arrays:
        assert np.array_equal(arrays["W1"].ravel(), trained.weights[:20])
    with pytest.raises(playground.Refusal, match="5 inputs"):
        trained.predict([[1.0, 2.0]])


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.replace"])
def test_a_full_disk_leaves_the_old_file_whole_and_no_litter(path, monkeypatch, step):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(TABLE.read_bytes())
    monkeypatch.setattr(step, fail)
    with pytest.raises(Refusal, match="could not be written: No space left"):
        save_project(make_project(), path)
    assert path.read_bytes() == TABLE.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_a_missing_folder_or_a_folder_in_the_way_leaves_no_litter(tmp_path, path):
    path.mkdir()
    for target in path, tmp_path / "absent" / "p.nnp":
        with pytest.raises(Refusal, match="could not be written"):
            save_project(make_project(), target)
    assert list(tmp_path.rglob("*")) == [path]


def test_a_read_only_file_is_not_replaced(path, monkeypatch):
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # A file's mode does not bind root.
    with pytest.raises(Refusal, match="Permission denied"):
        save_project(make_project(), path)
    assert path.read_bytes() == b"old"


@posix_only
def test_saving_goes_through_a_link_and_keeps_the_mode(tmp_path, path):
    path.touch(0o600)
    (link := tmp_path / "link.nnp").symlink_to(path)
    save_project(make_project().train(1), link)
    assert (link.is_symlink(), stat.S_IMODE(path.stat().st_mode)) == (True, 0o600)
    assert open_project(path).epoch == 1


def write_members(path, members, method=zipfile.ZIP_STORED):
    path.write_bytes(archive_of(members, method))


def write_changed(path, members, keys, value):
    write_members(path, members | {"project.json": with_field(members["project.json"], keys, value)})


def assert_one_sentence(refusal, path):
    message = str(refusal)
    assert path.name in message
    assert message.endswith(".")
    assert ". " not in message
    assert "\n" not in message


def assert_refused(path, words=None):
    with pytest.raises(Refusal, match=words) as caught:
        open_document(path)
    assert_one_sentence(caught.value, path)


def test_foreign_files_are_refused(path):
    assert_refused(path, "could not be read")
    for data in b"x,t\n1,2\n", b"\x80\x04K\x01.", b"\x89PNG\r\n":
        path.write_bytes(data)
        assert_refused(path, "not a project")
    for members in {"xl/workbook.xml": b"<a/>"}, {"project.json": b'{"format": "other", "version": 9}'}:
        write_members(path, members)
        assert_refused(path, "not a project")
    for text in b"", b"[]", b"\xff", b'{"view": ' + b"[" * 20_000:
        write_members(path, {"project.json": text})
        assert_refused(path)
    write_members(path, members_of(TABLE), zipfile.ZIP_BZIP2)
    assert_refused(path)


def test_a_newer_file_is_refused_whatever_else_it_holds(path):
    write_members(path, {"project.json": b'{"format": "nn-playground project", "version": 99, "new": 1}'})
    assert_refused(path, "newer version.*format 99")


def test_oversized_projects_are_neither_opened_nor_saved(path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 50_000)
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        write_members(path, members_of(TABLE) | {"states": bytes(60_000)}, method)
        assert_refused(path, "limit")
    with pytest.raises(Refusal, match="larger than"):
        save_project(open_project(TABLE).train(100), path)


def test_a_large_network_of_zeros_opens_although_it_packs_so_well(reopened):
    project = Project.start(Experiment(architecture=Architecture(hidden=(Dense(512), Dense(512)))))
    zeros = dataclasses.replace(project, initial_weights=np.zeros_like(project.weights)).rewound()
    assert not reopened(zeros).weights.any()


@pytest.mark.parametrize("name", ["states", "initial_weights", "inputs", "targets", "parts"])
def test_impossible_numbers_are_refused(path, name):
    members = members_of(GENERATED)
    write_members(path, members | {name: b"\xff" * 8 + members[name][8:]})
    assert_refused(path, "damaged")


@pytest.mark.parametrize(
    ("keys", "value", "words"),
    [
        (["run", "position"], 27, "past its end"),
        (["run", "epoch"], 11, "out of order"),
        (["run", "optimizer"], "eve", "no optimizer “eve”"),
        (["history", 3, "epoch"], 1, "out of order"),
        (["history", 3, "validation_error"], None, "history does not fit"),
        (["experiment", "architecture", "inputs"], 10**6, "does not fit the data"),
        (["experiment", "architecture", "hidden", 0, "size"], 5, "wrong length"),
        (["experiment", "architecture", "hidden", 0, "activation"], "a\nb", "no activation"),
        (["experiment", "data", "validation"], 2, "split"),
        (["experiment", "data", "source", "test_rows"], 50, "test rows"),
        (["experiment", "data", "source", "columns", 2, "words"], ["clay"], "does not fit"),
        (["experiment", "training", "rate"], -1, "learning rate"),
        (["experiment", "extra"], 1, "unknown field"),
        (["view", "note"], 99, "note"),
    ],
)
def test_an_inconsistent_file_is_refused(path, keys, value, words):
    write_changed(path, members_of(TABLE), keys, value)
    assert_refused(path, f"is damaged: .*{words}")
