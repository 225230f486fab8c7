"""On Windows, a virus scanner or a sync tool holds a file for a moment, and it cannot be replaced."""

import errno
import threading
from pathlib import Path

import pytest

from playground.files import atomic
from playground.messages import Refusal


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "work.nnp").write_bytes(b"old")
    return path


def hold(monkeypatch, seconds, windows_code):
    """Gives the list of pauses. The time passes only in them."""
    pauses, replace = [], Path.replace

    def replace_unless_held(source, target):
        if sum(pauses) < seconds:
            error = PermissionError(errno.EACCES, "It is held")
            error.winerror = windows_code
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_held)
    monkeypatch.setattr(atomic.time, "sleep", pauses.append)
    return pauses


@pytest.mark.parametrize("code", [5, 32])
def test_saving_waits_until_the_file_is_let_go(path, monkeypatch, code):
    hold(monkeypatch, 1.5, code)
    atomic.write_atomically(path, b"new")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"new"]


@pytest.mark.parametrize(("code", "patience"), [(32, 2), (None, 0)])
def test_a_file_that_stays_held_is_refused_and_left_whole(path, monkeypatch, code, patience):
    pauses = hold(monkeypatch, 60, code)
    with pytest.raises(Refusal, match="could not be written: It is held"):
        atomic.write_atomically(path, b"new")
    assert sum(pauses) == pytest.approx(patience)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def test_a_file_that_another_reader_has_open_is_replaced(path):
    with path.open("rb") as reader:
        (letting_go := threading.Timer(0.1, reader.close)).start()
        atomic.write_atomically(path, b"new")
        letting_go.join()
    assert path.read_bytes() == b"new"
