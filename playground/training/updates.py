"""One update of the weights: the objective that its batch sees, and the way from the gradient to the step."""

from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.network.mode import Mode
from playground.training.objective import Objective
from playground.training.optimizers.table import OPTIMIZERS, Memory, Remembered, Training, memory_for
from playground.training.penalties.base import Penalty
from playground.training.penalties.regularization import L2

# PyTorch adds this to the gradient's length before it divides by it.
CLIP_EPSILON = 1e-6


def penalties_in_gradient(objective: Objective, settings: Training) -> tuple[Penalty, ...]:
    """The penalties that an update differentiates. AdamW leaves the weight decay out of them."""
    is_apart = OPTIMIZERS[settings.optimizer].decouples_decay
    return tuple(term for term in objective.penalties if not (is_apart and isinstance(term, L2)))


class Updater:
    """Makes the updates of one epoch. Training and the Backprop view both use it."""

    def __init__(self, objective: Objective, settings: Training, seed: int, epoch: int) -> None:
        self.settings, self.seed, self.epoch = settings, seed, epoch
        optimizer = OPTIMIZERS[settings.optimizer]
        self.factor, self._rule = settings.rate_factor(epoch), optimizer.step
        # λ for each weight, if the optimizer shrinks the weights itself. Then the gradient has no decay.
        self.decay: Array | None = None
        if optimizer.decouples_decay:
            decays = (term.strengths for term in objective.penalties if isinstance(term, L2))
            self.decay = sum(decays, np.zeros(objective.network.layout.size))
            objective = replace(objective, penalties=penalties_in_gradient(objective, settings))
        self.objective = objective

    def objective_for(self, position: int, size: int, statistics: Array) -> Objective:
        """For the batch that starts at this position in the epoch.

        Dropout's masks follow from the seed, the epoch and the position, so no random state is saved.
        """
        network = self.objective.network
        if not network.differs_in_training:
            return self.objective
        # The final 1 keeps these random numbers apart from those that shuffle the epoch's examples.
        masks = network.drawn_masks([self.seed, self.epoch, position, 1], size)
        return self.objective.in_mode(Mode(statistics, size, masks))

    def clip_factor(self, gradient: Array) -> Array:
        """What shortens the whole gradient to the limit; 1 if it is short enough."""
        length = np.linalg.norm(gradient, axis=-1, keepdims=True)
        return np.minimum((self.settings.clip or np.inf) / (length + CLIP_EPSILON), 1.0)  # type: ignore[no-any-return]

    def step(self, weights: Array, gradient: Array, memory: Memory) -> tuple[Array, Memory]:
        """The change of the weights, and the optimizer's memory after it."""
        memory = memory_for(self.settings, weights, memory)
        number = memory.updates + 1
        change = self.step_in_place(weights, gradient.copy(), memory.arrays, number)
        return change, Memory(memory.optimizer, number, memory.arrays)

    def step_in_place(self, weights: Array, gradient: Array, remembered: Remembered, number: int) -> Array:
        """The change in the update with this number, from 1. It overwrites the gradient and `remembered`."""
        settings = self.settings
        if settings.clip:
            gradient *= self.clip_factor(gradient)
        change = self._rule(settings, gradient, remembered, number)
        if self.decay is not None:
            change = change - settings.rate * self.decay * weights
        return change if self.factor == 1 else self.factor * change
