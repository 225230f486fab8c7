"""The projects that the benchmarks train."""

import numpy as np

from playground.data.dataset import Data
from playground.data.generators import Generated, usual
from playground.data.sources import Bundled
from playground.data.tables.table import Column, Table
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.autodiff.from_network import small_project
from playground.topics.bayes.obstacles import not_positive_definite
from playground.topics.density.least_squares import with_steady_steps
from playground.training.optimizers.table import Training


def _sgd(source, hidden, batch):
    architecture = Architecture(hidden=tuple(Dense(size) for size in hidden))
    return Project.start(
        Experiment(Data(source, validation=0), architecture, training=Training("sgd", 0.1, batch))
    )


def small(batch=10):
    """2-8-8-1 on 250 points of the circle."""
    return _sgd(Generated(points=250), (8, 8), batch)


def wide(inputs, hidden, rows, batch=64):
    """Two classes of random points, on either side of a plane."""
    points = np.random.default_rng(0).normal(size=(inputs, rows))
    columns = [Column(f"x{number}", "input", "number", row.tobytes()) for number, row in enumerate(points)]
    target = Column("t", "target", "category", (1.0 * (points.sum(axis=0) > 0)).tobytes())
    return _sgd(Table("random", (*columns, target), np.arange(rows, dtype="<i4").tobytes()), hidden, batch)


def pixels(precision):
    """784-128-10 on 6,000 noisy copies of ten random pictures."""
    random = np.random.default_rng(0)
    labels = random.integers(10, size=6000)
    images = 0.2 * random.random((784, 10))[:, labels] + 0.8 * random.random((784, 6000))
    columns = [Column(f"x{number}", "input", "number", row.tobytes()) for number, row in enumerate(images)]
    target = Column("t", "target", "category", (1.0 * labels).tobytes())
    table = Table("random", (*columns, target), np.arange(6000, dtype="<i4").tobytes())
    architecture = Architecture(hidden=(Dense(128, "relu"),))
    training = Training("adam", 0.001, 64, precision=precision)
    return Project.start(Experiment(Data(table, validation=0), architecture, training=training))


def shown(hidden=(8, 8)):
    """As the app trains it: on 250 points of the circle in batches of 10, with validation points beside."""
    architecture = Architecture(hidden=tuple(Dense(size) for size in hidden))
    return Project.start(Experiment(Data(Generated(points=357)), architecture))


def _mixture(name, standardize):
    architecture = Architecture(hidden=(Dense(8), Dense(8)))
    project = Project.start(Experiment(Data(usual(name), standardize=standardize), architecture))
    return with_steady_steps(project.with_head("mixture"))


def drawn_on(view, page):
    """The usual project, or one like the page's offer where it would only say why it does not apply."""
    match view, page:
        case "autodiff", _:
            return small_project(shown())
        case "bayes", "posterior":
            return not_positive_definite().mend(shown())
        case "density", "density":
            return _mixture("inverse", standardize=True)
        case "density", "arm":
            return _mixture("arm", standardize=False)
    return shown()


def ten_classes():
    """64-128-128-10 on the digits."""
    architecture = Architecture(hidden=(Dense(128), Dense(128)))
    return Project.start(Experiment(Data(Bundled("digits")), architecture))
