"""Why a batch-normalized network answers in one way while it trains, and in another when it predicts."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.mode import Mode
from playground.network.network import Network
from playground.network.operations import Tape
from playground.progress import Progress
from playground.project import Project
from playground.topics.gradients.flow import flow_examples
from playground.training.run import example_order

MOST_BATCHES = 60
MOST_DOTS = 1_200
_MULTIPLICATIONS = 2e8


@dataclass(frozen=True, eq=False)
class BatchStatistics:
    layer: int
    unit: int
    size: int
    # The mean and the standard deviation of the unit's net input: in each batch, `(2, batches)`; as the
    # running statistics have them; and over the training examples as one batch.
    of_batches: Array
    running: Array
    of_all: Array
    # `(2, dots)`: the prediction for an example, and its output in one of the batches that hold it.
    outputs: Array
    # The mean error on those batches with their own statistics, and with the running ones.
    error_in_batches: float
    error_predicting: float

    @property
    def gaps(self) -> Array:
        return np.abs(self.outputs[1] - self.outputs[0])  # type: ignore[no-any-return]


def _batches(project: Project, examples: Batch, size: int) -> list[Batch]:
    """Whole batches, from as many shuffles as it takes. They stay the same while the network trains."""
    count = int(np.clip(_MULTIPLICATIONS / (size * project.network.multiplications), 1, MOST_BATCHES))
    if size >= examples.size:
        return [examples]
    each = examples.size // size
    orders = (example_order(0, shuffle, examples.size)[: each * size] for shuffle in range(-(-count // each)))
    return [examples.take(places) for order in orders for places in order.reshape(-1, size)][:count]


def batch_statistics(
    project: Project, layer: int, unit: int, output: int, progress: Progress
) -> BatchStatistics:
    """No unit is dropped, so all that differs between the two answers comes from the statistics."""
    if (obstacle := project.obstacle) and obstacle.kind in ("batch_of_one", "large_batch"):
        raise obstacle.refusal
    network, head, dataset = project.network, project.objective.head, project.dataset
    norm, examples = network.batch_norms[layer], dataset.batches["training"]
    size = project.experiment.training.batch_size(examples.size)

    def training_on(batch: Batch) -> Network:
        return network.in_mode(Mode(project.run.statistics, batch.size))

    def moments(tape: Tape) -> Array:
        mean, variance = (each[unit * norm.positions, 0] for each in norm.moments(tape))
        return np.array([mean, np.sqrt(max(variance, 0.0))])

    def answers(tape: Tape) -> Array:
        return dataset.target_scaling.undo(head.prediction(head.output(tape.nodes[-1])).T)[:, output]

    batches, of_batches, outputs, errors = _batches(project, examples, size), [], [], []
    for number, batch in enumerate(batches):
        progress(number / len(batches))
        tapes = [each.forward(project.weights, batch.inputs) for each in (network, training_on(batch))]
        of_batches.append(moments(tapes[1]))
        outputs.append([answers(tape) for tape in tapes])
        errors.append([head.error(tape.nodes[-1], batch.targets).mean() for tape in tapes])
    everything = flow_examples(project)
    of_all = moments(training_on(everything).forward(project.weights, everything.inputs))
    predicting, in_batches = np.mean(errors, axis=0).tolist()
    dots = np.hstack(outputs)[:, :MOST_DOTS]
    if not np.isfinite([predicting, in_batches, *dots.ravel(), *of_all]).all():
        raise Refusal("With these weights and data the error is too large to compute.")
    return BatchStatistics(
        layer, unit, size, np.transpose(of_batches), moments(tapes[0]), of_all, dots, in_batches, predicting
    )
