"""Training in float32 follows the same updates as in float64, to about seven digits."""

import numpy as np
import pytest
from msgspec.structs import replace

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.activations import ACTIVATION_LABELS
from playground.network.architecture import Architecture
from playground.network.layers import Convolution, Dense, MaximumSubsampling
from playground.network.links import Link
from playground.project import Project
from playground.topics.comparison import Entrant, one_by_one
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.training.penalties.regularization import Regularization

STEPPING = [name for name, each in OPTIMIZERS.items() if not each.full_batch]
USUAL = Experiment(Data(Generated(points=60)), Architecture(hidden=(Dense(4), Dense(4))))


def with_hidden(*hidden, **more):
    return replace(USUAL, architecture=Architecture(hidden=hidden, **more))


CASES = {
    **{name: replace(USUAL, training=Training(name, 0.01)) for name in STEPPING},
    **{name: with_hidden(Dense(4, name)) for name in ACTIVATION_LABELS},
    "full batch": replace(USUAL, training=Training(batch=0)),
    "schedule and clipping": replace(USUAL, training=Training("adam", 0.01, schedule="cosine", clip=0.1)),
    "penalties": replace(USUAL, regularization=Regularization(l2=0.01, l1=0.001, tikhonov=0.01)),
    "decoupled decay": replace(
        USUAL, training=Training("adamw", 0.01), regularization=Regularization(l2=0.1)
    ),
    "additions": with_hidden(Dense(4, norm="batch", dropout=0.2), Dense(4, norm="layer", residual=1)),
    "frozen": with_hidden(Dense(4), frozen=((Link(1, 0, 0, 0), 0.1),)),
    "convolution": Experiment(
        Data(Bundled("digits"), training_rows=40), Architecture(hidden=(Convolution(2), MaximumSubsampling()))
    ),
}


def in_float32(experiment):
    return Project.start(replace(experiment, training=replace(experiment.training, precision="float32")))


@pytest.mark.parametrize("name", CASES)
def test_it_rounds_to_float32_and_stays_close_to_float64(name):
    single, double = in_float32(CASES[name]).train(2), Project.start(CASES[name]).train(2)
    for ours in (single.weights, *single.run.memory.arrays):
        assert ours.dtype == np.float64
        assert np.array_equal(ours, ours.astype(np.float32))
    assert not np.array_equal(single.weights, double.weights)
    np.testing.assert_allclose(single.weights, double.weights, rtol=0, atol=1e-5)
    np.testing.assert_allclose(*(each.run.history.kept[-1].errors for each in (single, double)), rtol=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_it_resumes_from_any_update_with_the_same_result(name):
    stepped = start = in_float32(CASES[name])
    while stepped.epoch < 2:
        stepped = stepped.after_one_update()
    assert np.array_equal(stepped.weights, start.train(2).weights)


def test_a_full_batch_optimizer_stays_in_float64():
    experiment = replace(USUAL, training=Training("bfgs"))
    assert np.array_equal(in_float32(experiment).train(3).weights, Project.start(experiment).train(3).weights)


def test_seeds_of_a_comparison_end_where_they_would_alone():
    projects = [in_float32(USUAL).with_initialization(seed=seed) for seed in (1, 2, 3)]
    standings = dict(one_by_one([Entrant(lambda each=each: each, 2) for each in projects]))
    for standing, project in zip(standings.values(), projects, strict=True):
        assert np.array_equal(standing.project.weights, project.train(2).weights)


def test_an_unknown_precision_is_refused():
    with pytest.raises(Refusal, match="no precision “float16”"):
        Training(precision="float16").check()


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("optimizer", STEPPING)
def test_updates_in_place_leave_earlier_snapshots_as_they_were(optimizer, precision):
    for batch in (10, 0):
        training = Training(optimizer, 0.01, batch, precision=precision)
        earlier = Project.start(replace(USUAL, training=training)).train(1)
        before = np.array([earlier.weights, *earlier.run.memory.arrays])
        earlier.train(2)
        assert np.array_equal([earlier.weights, *earlier.run.memory.arrays], before)
