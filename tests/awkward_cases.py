"""Data and networks at the edge of what makes sense, each trained a little."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from playground.data.dataset import Data
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import Link
from playground.project import Project
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization

POINTS = np.random.default_rng(1).normal(size=(100, 2))
PLANE, LINE = POINTS[:16], POINTS[:16, :1]
CLASSES, CURVE = 1.0 * (PLANE[:, :1] * PLANE[:, 1:] > 0), np.sin(2 * LINE)
_HIDDEN = (Dense(2),)


def _project(inputs, targets, task="regression", hidden=_HIDDEN, head=None, removed=frozenset(), **data):
    source = Listed(*(tuple(map(tuple, rows.tolist())) for rows in (inputs, targets)), task)
    architecture = Architecture(inputs.shape[1], hidden, targets.shape[1], removed=removed)
    settings = {"regularization": Regularization(l2=0.01), "training": Training(batch=0)}
    return Project.start(Experiment(Data(source, **data), architecture, head, **settings))


def _frozen(project):
    frozen = tuple((link, project.weight(link)) for link in project.network.layout.links)
    architecture = replace(project.experiment.architecture, frozen=frozen)
    return Project.start(replace(project.experiment, architecture=architecture))


AWKWARD = {
    "one example": lambda: _project(LINE[:1], CURVE[:1], standardize=True),
    "one class": lambda: _project(PLANE, 0 * CLASSES, "binary"),
    "no validation rows": lambda: _project(LINE, CURVE, head="mixture", validation=0),
    "no hidden layer": lambda: _project(PLANE, CLASSES, "binary", hidden=()),
    "a lone unit": lambda: _project(LINE, CURVE, removed=frozenset({Link(1, 0, 0), Link(2, 0, 1)})),
    "all frozen": lambda: _frozen(_project(LINE, CURVE)),
    "all zero": lambda: _project(PLANE, CLASSES, "binary").with_initialization(scheme="zeros"),
    "far away": lambda: _project(1e12 + LINE, CURVE),
    "far away, standardized": lambda: _project(1e12 + PLANE, CLASSES, "binary", standardize=True),
    "far apart": lambda: _project(1e12 * PLANE, CLASSES, "binary", hidden=(Dense(3, "relu"),)),
    "50 classes": lambda: _project(POINTS, np.eye(50)[np.arange(100) % 50], "multiclass"),
}


@cache
def awkward(case):
    return AWKWARD[case]().train(3)
