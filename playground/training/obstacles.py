"""The combinations of network and optimizer that cannot train, each with its reason."""

from typing import Literal, NamedTuple

from playground.messages import Refusal
from playground.network.layers.normalization import AcrossExamples
from playground.training.objective import Objective
from playground.training.optimizers.table import OPTIMIZERS, Training

# With dropout or batch normalization a batch goes through the network whole. This is 160 MB a node.
MOST_NUMBERS_IN_A_NODE = 20_000_000


class TrainingObstacle(NamedTuple):
    kind: Literal["dropout", "coupled", "batch_of_one", "large_batch"]
    refusal: Refusal


def obstacle_to(objective: Objective, settings: Training, examples: int) -> TrainingObstacle | None:
    network, optimizer = objective.network, OPTIMIZERS[settings.optimizer]
    if not network.differs_in_training:
        return None
    size = settings.batch_size(examples)
    if optimizer.full_batch and network.dropouts:
        refusal = Refusal(
            "{name} compares errors from one step to the next, so it needs a fixed objective, but dropout "
            "draws a new one for every update. Choose Adam, or switch dropout off.",
            name=optimizer.label,
        )
        return TrainingObstacle("dropout", refusal)
    if settings.optimizer == "lm":
        refusal = Refusal(
            "Levenberg-Marquardt takes each example’s error by itself, but batch normalization couples the "
            "examples. Choose Adam or L-BFGS, or use layer normalization."
        )
        return TrainingObstacle("coupled", refusal)
    if optimizer.full_batch and objective.slope_penalties:
        refusal = Refusal(
            "{name} needs a fixed objective, but a penalty on the slopes depends on batch normalization’s "
            "running statistics, which change. Choose Adam, or use layer normalization.",
            name=optimizer.label,
        )
        return TrainingObstacle("coupled", refusal)
    if size == 1 and any(isinstance(op, AcrossExamples) and op.positions == 1 for op in network.operations):
        refusal = Refusal(
            "Batch normalization subtracts the batch’s mean, so a batch of one example would always give 0. "
            "Choose a larger batch, or use layer normalization."
        )
        return TrainingObstacle("batch_of_one", refusal)
    if size * network.widest > MOST_NUMBERS_IN_A_NODE:
        refusal = Refusal(
            "With dropout or batch normalization, this network takes at most {limit:,} examples in a batch, "
            "not {count:,}. Choose a smaller batch, and an optimizer that uses one, such as Adam.",
            limit=MOST_NUMBERS_IN_A_NODE // network.widest,
            count=size,
        )
        return TrainingObstacle("large_batch", refusal)
    return None
