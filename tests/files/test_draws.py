"""What chance decided is kept in the file, since another NumPy may draw other numbers from the same seed."""

import numpy as np
import pytest
from msgspec.structs import replace

from playground.data.dataset import Data, Dataset, Point
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.data.transformations import Amounts, Copies
from playground.experiment import Experiment
from playground.files.project_file import open_project, save_project
from playground.project import Project


def use_another_numpy(monkeypatch):
    monkeypatch.setattr(np.random, "default_rng", lambda seed: np.random.Generator(np.random.SFC64(seed)))


@pytest.mark.parametrize("source", [Generated(), Bundled("iris")])
def test_copies_and_training_rows_open_as_they_were_saved(source, tmp_path, monkeypatch):
    data = Data(source, training_rows=20, copies=Copies(3, Amounts(shift=0.2, noise=0.1)))
    project = Project.start(Experiment(data)).train(2)
    save_project(project, tmp_path / "p.nnp")
    use_another_numpy(monkeypatch)
    opened = open_project(tmp_path / "p.nnp").dataset
    for _ in ("as opened", "made again"):
        for part, batch in project.dataset.batches.items():
            np.testing.assert_array_equal(opened.batches[part].inputs, batch.inputs)
            np.testing.assert_array_equal(opened.batches[part].targets, batch.targets)
        opened.release()


def test_adding_a_point_to_an_opened_project_moves_no_other(tmp_path, monkeypatch):
    project = Project.start(Experiment())
    save_project(project, tmp_path / "p.nnp")
    use_another_numpy(monkeypatch)
    data = replace(project.experiment.data, added=(Point((0.0, 0.0), (1.0,)),))
    edited = open_project(tmp_path / "p.nnp").with_data(data).dataset
    np.testing.assert_array_equal(
        edited.batches["training"].inputs[:, :-1], project.dataset.batches["training"].inputs
    )


def test_a_file_of_format_2_gets_the_rows_and_copies_that_its_release_drew():
    """Such a file holds neither. If a new NumPy fails this, pyproject.toml must leave that NumPy out."""
    dataset = Dataset(Data(Generated(), training_rows=4, copies=Copies(1, Amounts(shift=0.2, noise=0.1))))
    assert dataset.row_ids[dataset.rows["training"]].tolist() == [13, 102, 158, 161]
    copies = [[0.466333008, 0.036582191], [0.579244394, 0.295799785], [0.5198739, 0.601748117]]
    np.testing.assert_allclose(dataset.copies, [*copies, [0.324034126, -0.128107194]], atol=1e-9)


def test_numpy_still_draws_what_the_lessons_and_the_order_of_mini_batches_rest_on():
    random = np.random.default_rng([0, 1])
    numbers = [random.random(), random.uniform(-1, 1), random.normal()]
    assert numbers == pytest.approx([0.8897387912781343, 0.11427610041245262, -0.8174783249223175], rel=1e-14)
    assert (random.integers(1000), random.choice(1000)) == (228, 956)
    assert random.permutation(6).tolist() == [0, 4, 1, 5, 3, 2]
    assert random.choice(1000, 3, replace=False).tolist() == [252, 0, 38]
