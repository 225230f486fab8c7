"""An optimizer's update as sums of products. The readings by neuron, as matrices and as code all write it.

The numbers themselves come from `training/updates.py`, and the tests hold these sums to them.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.table import ADAM_DECAYS, RMSPROP_DECAY, Training
from playground.training.updates import Updater

Remembered = Literal["velocity", "mean", "square"]


class Factor(NamedTuple):
    # "kept" is the β of a running mean, and "added" is its 1 − β.
    name: Literal["rate", "momentum", "schedule", "kept", "added"]
    value: float


class Term(NamedTuple):
    sign: Literal["+", "−"]
    factors: tuple[Factor, ...]
    # The gradient is the clipped one, and "decayed" is λ times the weight.
    of: Remembered | Literal["gradient", "decayed"]
    is_squared: bool = False
    # Whether it is divided by the root of the new mean square, plus a tiny number.
    is_over_root: bool = False


class MemoryRule(NamedTuple):
    """One array of the optimizer's memory. Its new value is the sum of the terms, which read the old one."""

    name: Remembered
    terms: tuple[Term, ...]
    # Adam's step reads the array divided by 1 − βⁿ, with this β.
    correction: float | None = None


class Clipping(NamedTuple):
    limit: float
    # The length of the gradient of all weights together, and what that gradient is multiplied by.
    length: float
    factor: float


class UpdateRule(NamedTuple):
    # In the order of the optimizer's arrays.
    memory: tuple[MemoryRule, ...]
    # What is added to a weight. These terms read the new memory.
    step: tuple[Term, ...]
    clipping: Clipping | None = None
    # The schedule's factor, which is among the factors of each term of the step. None for a fixed rate.
    schedule: float | None = None

    def place(self, name: str) -> int:
        return next(place for place, each in enumerate(self.memory) if each.name == name)

    @property
    def is_corrected(self) -> bool:
        return any(each.correction for each in self.memory)

    @property
    def has_decay(self) -> bool:
        return any(term.of == "decayed" for term in self.step)

    @property
    def is_plain(self) -> bool:
        """Whether the new weight is just the old one minus the rate times the gradient."""
        is_shortened = self.clipping is not None and self.clipping.factor < 1
        return not (self.memory or is_shortened) and self.schedule in (None, 1)


def _downhill(settings: Training) -> Term:
    return Term("−", (Factor("rate", settings.rate),), "gradient")


def _coasting(settings: Training) -> Term:
    return Term("+", (Factor("momentum", settings.momentum),), "velocity")


def _velocity(settings: Training) -> MemoryRule:
    return MemoryRule("velocity", (_coasting(settings), _downhill(settings)))


def _running(name: Remembered, kept: float, is_corrected: bool = False) -> MemoryRule:
    old = Term("+", (Factor("kept", kept),), name)
    new = Term("+", (Factor("added", 1 - kept),), "gradient", is_squared=name == "square")
    return MemoryRule(name, (old, new), kept if is_corrected else None)


def _adam(settings: Training) -> UpdateRule:
    means = _running("mean", ADAM_DECAYS[0], True), _running("square", ADAM_DECAYS[1], True)
    return UpdateRule(means, (_downhill(settings)._replace(of="mean", is_over_root=True),))


_RULES: dict[str, Callable[[Training], UpdateRule]] = {
    "sgd": lambda settings: UpdateRule((), (_downhill(settings),)),
    "momentum": lambda settings: UpdateRule((_velocity(settings),), (Term("+", (), "velocity"),)),
    "nesterov": lambda settings: UpdateRule(
        (_velocity(settings),), (_coasting(settings), _downhill(settings))
    ),
    "rmsprop": lambda settings: UpdateRule(
        (_running("square", RMSPROP_DECAY),), (_downhill(settings)._replace(is_over_root=True),)
    ),
    "adam": _adam,
    "adamw": _adam,
}


def update_rule(updater: Updater, gradient: Array) -> UpdateRule:
    settings = updater.settings
    rule = _RULES[settings.optimizer](settings)
    if updater.decay is not None and updater.decay.any():
        rule = rule._replace(step=(*rule.step, _downhill(settings)._replace(of="decayed")))
    if settings.is_scheduled:
        share = Factor("schedule", updater.factor)
        step = tuple(term._replace(factors=(share, *term.factors)) for term in rule.step)
        rule = rule._replace(step=step, schedule=updater.factor)
    if settings.clip:
        length, factor = float(np.linalg.norm(gradient)), updater.clip_factor(gradient).item()
        rule = rule._replace(clipping=Clipping(settings.clip, length, factor))
    return rule
