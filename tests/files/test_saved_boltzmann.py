"""Both Boltzmann machines come back from a file as they were, and damaged ones are refused."""

import json
from pathlib import Path

import numpy as np
import pytest
from strangers.damage import members_of

from playground.files.archive import zipped
from playground.files.project_file import open_project, save_project
from playground.files.saved.arrays import packed
from playground.messages import Refusal
from playground.topics.relatives.restricted_training import measured, subject_of

SAVED = Path(__file__).parent / "saved" / "format-5-boltzmann.nnp"


def test_a_file_of_format_5_has_its_machines_and_saves_them_unchanged(tmp_path):
    project = open_project(SAVED)
    small, own = project.memories.boltzmann, project.memories.restricted_own
    assert (small.patterns, [each.time for each in small.moments]) == (("000", "001", "110", "111"), [0, 1])
    assert small.machine.weights[0, 1] == pytest.approx(0.25)
    subject = subject_of(project, "own", 1)
    assert subject.work_in(project.memories) is own
    again = measured(own.machine, subject.bits, 5)
    assert own.moments[-1].likelihoods + own.moments[-1].errors == pytest.approx(
        again.likelihoods + again.errors
    )
    assert project.memories.restricted_digits.machine.weights.shape == (1, 64)
    save_project(project, tmp_path / "again.nnp")
    before, after = members_of(SAVED), members_of(tmp_path / "again.nnp")
    names = ["memories/boltzmann", "memories/restricted/own", "memories/restricted/digits"]
    assert [after[name] for name in names] == [before[name] for name in names]


@pytest.mark.parametrize(
    ("key", "changes", "numbers"),
    [
        ("boltzmann", {"units": 40}, None),
        ("boltzmann", {"units": 4}, None),
        ("boltzmann", {"patterns": []}, None),
        ("boltzmann", {"patterns": ["0101"]}, None),
        ("boltzmann", {"patterns": ["012"]}, None),
        ("boltzmann", {"updates": [1, 1]}, None),
        ("boltzmann", {}, np.arange(18.0)),
        ("boltzmann", {}, np.full(18, np.nan)),
        ("boltzmann", {}, np.full(18, 1e9)),
        ("restricted_own", {"hidden": 10**9}, None),
        ("restricted_own", {"has_likelihoods": False}, None),
        ("restricted_own", {"epochs": []}, None),
    ],
)
def test_damaged_machines_are_refused(tmp_path, key, changes, numbers):
    members = members_of(SAVED)
    document = json.loads(members["project.json"])
    document["memories"][key] |= changes
    members["project.json"] = json.dumps(document).encode()
    if numbers is not None:
        members["memories/boltzmann"] = packed(numbers)
    (path := tmp_path / "damaged.nnp").write_bytes(zipped(members))
    with pytest.raises(Refusal, match="damaged"):
        open_project(path)
