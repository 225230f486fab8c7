"""Small projects for the tests of the Bayesian view."""

import numpy as np

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import Dense
from playground.project import Project
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization


def linear_problem(seed):
    """The project, its design matrix with a last column of ones, and its targets."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(25, 3))
    targets = inputs @ [0.8, -0.3, 0.0] + 0.4 + random.normal(0, 0.3, 25)
    source = Listed(tuple(map(tuple, inputs.tolist())), tuple((value,) for value in targets.tolist()))
    experiment = Experiment(Data(source, validation=0), Architecture(hidden=()), training=Training("lm"))
    return Project.start(experiment), np.column_stack([inputs, np.ones(25)]), targets


def decayed(source, hidden=None):
    return Project.start(
        Experiment(
            Data(Generated(source, 20), validation=0, standardize=True),
            Architecture(hidden=(hidden or Dense(3),)),
            regularization=Regularization(l2=0.01, biases=True),
        )
    )


def untrained(source, units, seed):
    return Project.start(
        Experiment(
            Data(source, seed, validation=0),
            Architecture(hidden=(Dense(units),)),
            initialization=Initialization(seed=seed),
        )
    )


def two_noises(hidden=(), noises=(0.01, 0.5), **settings):
    """Two targets of one input, the first much quieter than the second."""
    random = np.random.default_rng(4)
    inputs = random.uniform(-1, 1, (30, 1))
    signal = np.tanh(2 * inputs) if hidden else inputs
    targets = signal * [0.9, -0.6] + [0.1, 0.4] + random.normal(size=(30, 2)) * noises
    source = Listed(*(tuple(map(tuple, part.tolist())) for part in (inputs, targets)))
    architecture = Architecture(hidden=tuple(map(Dense, hidden)))
    experiment = Experiment(
        Data(source, validation=0), architecture, regularization=Regularization(**settings)
    )
    return Project.start(experiment)
