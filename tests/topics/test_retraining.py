import numpy as np
import pytest

from playground.experiment import Experiment
from playground.project import Project
from playground.topics.retraining import trained, training, with_penalties, with_training


@pytest.fixture(scope="module")
def project():
    return Project.start(Experiment())


def test_it_reaches_the_weights_of_plain_training(project):
    later, shares = project.train(2), []
    snapshots = list(training(later, 4, shares.append, every=0))
    assert [snapshot.epoch for snapshot in snapshots] == [3, 4, 5, 6]
    assert np.array_equal(snapshots[-1].weights, project.train(6).weights)
    assert shares == [0.25, 0.5, 0.75, 1.0]


def test_no_epochs_give_the_project_itself(project):
    assert trained(project, 0) is project


def test_a_run_that_stops_by_itself_ends_early(project):
    ended = trained(with_penalties(with_training(project, rate=1e3), l2=1.0), 50)
    assert ended.run.stopped == "diverged"
    assert ended.epoch < 50


def test_progress_can_cancel_within_an_epoch(project):
    shares = []

    def cancel(share):
        shares.append(share)
        raise InterruptedError

    with pytest.raises(InterruptedError):
        trained(with_training(project, batch=1), 1, cancel)
    assert 0 < shares[0] < 1
