import json
import zipfile

import numpy as np
import pytest
from cases import make_project, with_penalties, with_training

from playground.files.project_file import open_project, save_project
from playground.training.optimizers.table import OPTIMIZERS

CURVATURE = [name for name, entry in OPTIMIZERS.items() if entry.full_batch]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p.nnp"


@pytest.mark.parametrize("optimizer", CURVATURE)
def test_a_saved_run_goes_on_to_the_bit_from_any_epoch_until_it_converges(path, optimizer):
    project = with_penalties(make_project(links="everything"), l2=0.03, biases=True)
    start = with_training(project, optimizer=optimizer)
    straight = start.train(1000)
    assert straight.epoch > 8
    save_project(start.train(8), path)
    opened = open_project(path)
    for resumed in (opened.train(1000), opened.at_epoch(3).train(1000)):
        np.testing.assert_equal(resumed.weights, straight.weights)
        np.testing.assert_equal(resumed.run.memory, straight.run.memory)
    save_project(straight, path)
    assert open_project(path).run.stopped == "converged"


@pytest.mark.parametrize("optimizer", ["adam", "cg"])
def test_only_a_full_batch_optimizer_writes_the_optional_field(path, optimizer):
    save_project(with_training(make_project(), optimizer=optimizer).train(2), path)
    with zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read("project.json"))
    assert ("curvature" in document["run"]) == (optimizer == "cg")
