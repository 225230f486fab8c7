"""Small built-in projects. A page shows its figures for one of them while it has none for the user's."""

from collections.abc import Callable

from msgspec import structs

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.network import editing
from playground.network.activations import MAXOUT
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers.dense import Dense
from playground.project import Project
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization

Maker = Callable[[], Project]

_BFGS = Training("bfgs", batch=0)
_ADAM = Training("adam", 0.03, batch=0)


def _hidden(units: int) -> Architecture:
    return Architecture(hidden=(Dense(units, activation="tanh"),))


def _sine(training_rows: int, seed: int) -> Data:
    return Data(Generated("sine", 120, 0.3), seed, 0.5, standardize=True, training_rows=training_rows)


def sine_to_overfit() -> Project:
    """Ten noisy points, and an optimizer that soon passes through them all."""
    start = Initialization(scheme="gaussian", width=1.0, seed=1)
    return Project.start(Experiment(_sine(10, 439), _hidden(10), initialization=start, training=_BFGS))


def sine_by_descent() -> Project:
    """Plain gradient descent, for which the theory of early stopping holds."""
    start, training = Initialization(scheme="gaussian", width=0.5, seed=1), Training("sgd", 0.15, batch=0)
    return Project.start(Experiment(_sine(10, 4), _hidden(10), initialization=start, training=training))


def sine_for_evidence() -> Project:
    data = Data(Generated("sine", 100, 0.2), validation=0.6, standardize=True)
    return Project.start(Experiment(data, _hidden(3), training=_BFGS))


def sine_at_a_mode() -> Project:
    """Every weight has a prior, so there is a posterior."""
    decay = Regularization(l2=0.001, biases=True)
    return Project.start(Experiment(_sine(20, 1), _hidden(3), regularization=decay, training=_BFGS)).train(
        300
    )


def gap_at_a_mode() -> Project:
    """So few examples that the three posteriors differ, and so few weights that a sampler mixes soon."""
    data = Data(Generated("gap", 20, 0.2), validation=0.3, standardize=True)
    decay = Regularization(l2=0.003, biases=True)
    return Project.start(Experiment(data, _hidden(3), regularization=decay, training=_BFGS)).train(200)


def overfitted_classes() -> Project:
    data = Data(Generated("mixture", 200, 0.0), validation=0.5)
    return Project.start(Experiment(data, _hidden(4), training=_BFGS)).train(40)


def circle() -> Project:
    return Project.start(Experiment(Data(), _hidden(6), training=_ADAM))


def trained_circle() -> Project:
    return circle().train(100)


def from_another_start(project: Project) -> Project:
    """The same experiment, trained as long from other initial weights."""
    start = project.experiment.initialization
    other = structs.replace(project.experiment, initialization=structs.replace(start, seed=start.seed + 1))
    return Project.start(other).train(project.epoch)


def maxout_parabola() -> Project:
    data = Data(Generated("square", 50, 0.0), validation=0.0)
    architecture = Architecture(hidden=(Dense(1, activation=MAXOUT, maxout_pieces=4),))
    start = Initialization(scheme="gaussian", width=0.3, seed=0)
    return Project.start(Experiment(data, architecture, initialization=start, training=_ADAM)).train(400)


def _mixture(data: Data, units: int, components: int, seed: int) -> Project:
    start = Initialization(seed=seed)
    return Project.start(
        Experiment(data, _hidden(units), "mixture", start, training=_BFGS, head_components=components)
    )


def inverse_problem() -> Project:
    return _mixture(Data(Generated("inverse", 300, 0.1), standardize=True), 5, 3, 1).train(120)


def robot_arm() -> Project:
    return _mixture(Data(Generated("arm", 400, 0.05)), 10, 2, 3).train(150)


def few_digits() -> Project:
    """A convolutional network, briefly trained on a part of the digits."""
    data, image = Data(Bundled("digits"), validation=0.02, standardize=True, training_rows=100), (8, 8)
    architecture = Architecture(hidden=editing.usual_layers(image), image=image)
    return Project.start(Experiment(data, architecture, training=_ADAM)).train(30)


def batch_normalized() -> Project:
    architecture = Architecture(hidden=(Dense(8, norm="batch"), Dense(8, norm="batch")))
    return Project.start(
        Experiment(Data(Generated("moons")), architecture, training=Training(batch=10))
    ).train(10)
