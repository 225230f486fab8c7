"""The table of all optimizers, and the update rules of those that follow the gradient."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from playground.arrays import Array, scalar
from playground.messages import Refusal, mark
from playground.training.optimizers import conjugate, quasi_newton
from playground.training.optimizers.landscape import Iteration
from playground.training.optimizers.levenberg_marquardt import levenberg_marquardt
from playground.training.optimizers.schedules import SCHEDULES

ADAM_DECAYS = (0.9, 0.999)
ADAM_EPSILON = 1e-8
RMSPROP_DECAY = 0.99
MOST_SCHEDULE_EPOCHS = 1_000_000
LONGEST_CLIP = 1e6
PRECISIONS = ("float64", "float32")
# For the optimizers that hold a W × W matrix: 72 MB.
MOST_WEIGHTS_FOR_A_MATRIX = 3_000


class Training(Struct, frozen=True, forbid_unknown_fields=True):
    optimizer: str = "sgd"
    rate: float = 0.1
    # Examples per update: 1 is online learning, 0 the full batch.
    batch: int = 10
    momentum: float = 0.9
    # Stop after this many epochs without a better validation error.
    patience: int | None = None
    # How the learning rate changes, and over how many epochs.
    schedule: str = "constant"
    schedule_epochs: int = 200
    # A gradient that is longer than this is shortened to it.
    clip: float | None = None
    # The numbers that training computes with. Predictions and analyses are always in float64.
    precision: str = "float64"

    def rate_factor(self, epoch: int) -> float:
        """The share of the learning rate that is used once this many epochs are done."""
        return SCHEDULES[self.schedule].factor(epoch, self.schedule_epochs)

    @property
    def is_scheduled(self) -> bool:
        """Whether a schedule changes the rate. A full-batch optimizer has no rate to change."""
        return self.schedule != "constant" and not OPTIMIZERS[self.optimizer].full_batch

    @property
    def is_float32(self) -> bool:
        """Whether updates are in float32. A full-batch optimizer's line search needs all of float64."""
        return self.precision == "float32" and not OPTIMIZERS[self.optimizer].full_batch

    @property
    def is_plain_descent(self) -> bool:
        """Whether every step is the same rate times the gradient."""
        return self.optimizer == "sgd" and not self.is_scheduled and self.clip is None

    @property
    def uses_momentum(self) -> bool:
        return OPTIMIZERS[self.optimizer].uses_momentum

    def rate_at(self, epoch: int) -> float:
        """The learning rate that is used once this many epochs are done."""
        return self.rate * self.rate_factor(epoch)

    def batch_size(self, examples: int) -> int:
        """How many of the training examples one update uses."""
        return examples if OPTIMIZERS[self.optimizer].full_batch else min(self.batch or examples, examples)

    def with_optimizer(self, name: str) -> "Training":
        """If the learning rate was the old optimizer's default, it becomes the new optimizer's default."""
        is_usual = self.rate == OPTIMIZERS[self.optimizer].usual_rate
        return structs.replace(
            self, optimizer=name, rate=OPTIMIZERS[name].usual_rate if is_usual else self.rate
        )

    def check(self) -> None:
        if self.optimizer not in OPTIMIZERS:
            raise Refusal(
                "There is no optimizer “{name}”. Choose from: {names}.",
                name=self.optimizer,
                names=", ".join(OPTIMIZERS),
            )
        if not 0 < self.rate <= 1e6:
            raise Refusal("The learning rate must be above 0 and at most 1,000,000.")
        if not 0 <= self.momentum < 1:
            raise Refusal("The momentum must be at least 0 and below 1.")
        if self.batch < 0:
            raise Refusal("A batch holds at least one example; 0 stands for all of them.")
        if self.patience is not None and self.patience < 1:
            raise Refusal("The patience must be at least one epoch.")
        if self.schedule not in SCHEDULES:
            raise Refusal(
                "There is no schedule “{name}”. Choose from: {names}.",
                name=self.schedule,
                names=", ".join(SCHEDULES),
            )
        if not 1 <= self.schedule_epochs <= MOST_SCHEDULE_EPOCHS:
            raise Refusal("A schedule lasts 1 to {limit:,} epochs.", limit=MOST_SCHEDULE_EPOCHS)
        if self.clip is not None and not 0 < self.clip <= LONGEST_CLIP:
            raise Refusal("The limit on the gradient’s length must be above 0 and at most 1,000,000.")
        if self.precision not in PRECISIONS:
            raise Refusal(
                "There is no precision “{name}”. Choose from: {names}.",
                name=self.precision,
                names=", ".join(PRECISIONS),
            )

    def check_size(self, weights: int) -> None:
        if not OPTIMIZERS[self.optimizer].can_train(weights):
            raise Refusal(
                "{name} holds a matrix of all pairs of weights, so it takes at most {limit:,} weights, "
                "not {count:,}. Choose L-BFGS for a network this large.",
                name=OPTIMIZERS[self.optimizer].label,
                limit=MOST_WEIGHTS_FOR_A_MATRIX,
                count=weights,
            )


Remembered = tuple[Array, ...]


class Memory(NamedTuple):
    """What an optimizer carries from one update to the next."""

    optimizer: str = ""
    updates: int = 0
    # Each array has one entry per weight, as momentum's velocity does.
    arrays: Remembered = ()
    # Only full-batch optimizers use these two. They reuse a memory only if its fingerprint still matches.
    numbers: tuple[float, ...] = ()
    fingerprint: int | None = None


@dataclass(frozen=True)
class Optimizer:
    label: str
    usual_rate: float
    remembered_arrays: int
    # (settings, gradient, remembered, the update's number) -> the change of the weights. It renews the
    # remembered arrays in place, and may overwrite the gradient.
    step: Callable[[Training, Array, Remembered, int], Array]
    # A full-batch optimizer trains with this function and not with `step`.
    iterate: Iteration | None = None
    holds_matrix: bool = False
    uses_momentum: bool = False
    # It divides by the root of the squared gradients that it remembers.
    is_adaptive: bool = False
    # It keeps weight decay out of the gradient, and shrinks the weights directly.
    decouples_decay: bool = False

    @property
    def full_batch(self) -> bool:
        """Whether it uses all examples and finds its own step lengths, ignoring the batch size and rate."""
        return self.iterate is not None

    def can_train(self, weights: int) -> bool:
        return not self.holds_matrix or weights <= MOST_WEIGHTS_FOR_A_MATRIX


# The rules work in place, which for a large network is much faster than making new arrays.


def _gradient_descent(settings: Training, gradient: Array, *_: object) -> Array:
    gradient *= scalar(-settings.rate, gradient.dtype)  # PRML 5.41
    return gradient


def _momentum(settings: Training, gradient: Array, remembered: Remembered, number: int) -> Array:
    (velocity,) = remembered
    velocity *= settings.momentum
    velocity += _gradient_descent(settings, gradient)
    return velocity


def _nesterov(settings: Training, gradient: Array, remembered: Remembered, number: int) -> Array:
    """The weights stand one momentum step ahead, so the gradient is taken where they are heading."""
    downhill = -settings.rate * gradient
    return settings.momentum * _momentum(settings, gradient, remembered, number) + downhill


def _take_in(mean: Array, new: Array, decay: float) -> None:
    """mean ← decay × mean + (1 − decay) × new"""
    mean *= decay / (1 - decay)
    mean += new
    mean *= 1 - decay


def _adaptive_step(direction: Array, square: Array, rate: float, epsilon: float, out: Array) -> Array:
    """out ← −rate × direction / (√square + ε)"""
    np.sqrt(square, out=out)
    out += epsilon
    np.divide(direction, out, out=out)
    out *= -rate
    return out


def _rmsprop(settings: Training, gradient: Array, remembered: Remembered, number: int) -> Array:
    (square,), scratch = remembered, gradient * gradient
    _take_in(square, scratch, RMSPROP_DECAY)
    return _adaptive_step(gradient, square, settings.rate, ADAM_EPSILON, out=scratch)


def adam_shares(updates: int) -> tuple[float, float]:
    """Adam's running means start at 0, so after this many updates they hold only these shares."""
    return 1 - ADAM_DECAYS[0] ** updates, 1 - ADAM_DECAYS[1] ** updates


def _adam(settings: Training, gradient: Array, remembered: Remembered, number: int) -> Array:
    """The bias correction divides both means by their shares. Correcting the rate and ε comes to the same."""
    mean, square = remembered
    _take_in(mean, gradient, ADAM_DECAYS[0])
    _take_in(square, np.square(gradient, out=gradient), ADAM_DECAYS[1])
    mean_share, square_share = adam_shares(number)
    root = math.sqrt(square_share)
    return _adaptive_step(mean, square, settings.rate * root / mean_share, ADAM_EPSILON * root, out=gradient)


def _full_batch(label: str, iterate: Iteration, holds_matrix: bool = False) -> Optimizer:
    return Optimizer(label, 0.1, 0, _gradient_descent, iterate, holds_matrix)


OPTIMIZERS: dict[str, Optimizer] = {
    "sgd": Optimizer(mark("Gradient descent"), 0.1, 0, _gradient_descent),
    "momentum": Optimizer(mark("Momentum"), 0.03, 1, _momentum, uses_momentum=True),
    "nesterov": Optimizer(mark("Nesterov momentum"), 0.03, 1, _nesterov, uses_momentum=True),
    "rmsprop": Optimizer(mark("RMSProp"), 0.003, 1, _rmsprop, is_adaptive=True),
    "adam": Optimizer(mark("Adam"), 0.01, 2, _adam, is_adaptive=True),
    "adamw": Optimizer(mark("AdamW"), 0.01, 2, _adam, is_adaptive=True, decouples_decay=True),
    "cg": _full_batch(mark("Conjugate gradients"), conjugate.polak_ribiere),
    "scg": _full_batch(mark("Scaled conjugate"), conjugate.scaled),
    "bfgs": _full_batch(mark("BFGS"), quasi_newton.bfgs, holds_matrix=True),
    "lbfgs": _full_batch(mark("L-BFGS"), quasi_newton.limited_bfgs),
    "lm": _full_batch(mark("Levenberg-Marquardt"), levenberg_marquardt, holds_matrix=True),
}


def memory_for(settings: Training, weights: Array, memory: Memory) -> Memory:
    """A copy of the memory in the weights' precision, or a fresh one if it belongs to another optimizer."""
    if memory.optimizer != settings.optimizer:
        count = OPTIMIZERS[settings.optimizer].remembered_arrays
        return Memory(settings.optimizer, 0, tuple([np.zeros_like(weights) for _ in range(count)]))
    return Memory(
        memory.optimizer, memory.updates, tuple([each.astype(weights.dtype) for each in memory.arrays])
    )
