"""Small networks with feature maps, and with every penalty, for the tests of the Backprop view."""

import numpy as np
from msgspec.structs import replace

from playground.data.dataset import Data
from playground.data.features import Feature
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import LAYER_KINDS, Convolution, Dense
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.training.penalties.regularization import LayerPrior, Regularization

DIGITS = Data(Bundled("digits"), standardize=True, training_rows=10)
EVERY_PENALTY = Regularization(
    l2=0.03,
    l1=0.02,
    layers=(LayerPrior(1, 0.05, 0.2), LayerPrior(2, 0.4)),
    sharing=0.04,
    tangent=0.7,
    tangent_kinds=("shift", "rotation"),
    tikhonov=0.6,
)


def convolution(maps, activation="tanh", **window):
    return Convolution(maps, activation, **window)


def subsampling(kind, kernel=2, stride=2):
    return LAYER_KINDS[kind](kernel, stride)


MAP_CASES = {
    "average": {"hidden": (convolution(2), subsampling("average"))},
    "stride-padding-maximum": {
        "hidden": (convolution(2, "prelu", stride=2, padding=1), subsampling("maximum", 2, 1))
    },
    "two-convolutions": {
        "hidden": (
            convolution(2, "softplus", kernel=4),
            convolution(2, "maxout", stride=2, padding=1),
            Dense(2),
        ),
        "frozen": ((Link(1, 0, 0, 1), 0.3), (Link(2, 9, BIAS), -0.2)),
    },
    # The subsampling leaves out the last row and column.
    "skip": {
        "hidden": (subsampling("average", 2, 1), convolution(2), subsampling("maximum")),
        "skips": frozenset({Link(4, 2, 0, 27), Link(4, 5, 2, 31), Link(4, 1, 1, 9)}),
    },
    "dense": {"hidden": (Dense(3),), "removed": frozenset({Link(1, 0, 0, 20)})},
}


def _with_random_weights(experiment):
    project = Project.start(experiment)
    return project.with_weights(np.random.default_rng(3).normal(0, 0.4, project.weights.size))


def map_project(name, penalized=False, data=DIGITS):
    architecture = Architecture(64, outputs=10, image=(8, 8), components=2 * penalized, **MAP_CASES[name])
    settings = EVERY_PENALTY if penalized else Regularization()
    return _with_random_weights(Experiment(data, architecture, regularization=settings))


def penalized_project(problem="blobs", **changes):
    features = (Feature("radius", (0, 1)), Feature("product", (0,)))
    data = Data(Generated(problem, 9), standardize=True, features=features)
    architecture = Architecture(hidden=(Dense(2, "swish_learned"),), components=3)
    settings = replace(EVERY_PENALTY, **changes)
    return _with_random_weights(Experiment(data, architecture, regularization=settings))
