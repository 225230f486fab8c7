"""Which networks a sweep trains: one for each value of one quantity, and each random start (PRML 5.5)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from msgspec import structs

from playground.data.dataset import Dataset
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network import editing
from playground.network.additions import lost_residuals
from playground.network.architecture import Architecture
from playground.network.network import Network
from playground.project import Project
from playground.topics.regularization.choices import Quantity
from playground.topics.retraining import rough_seconds_per_epoch
from playground.training.penalties.regularization import MAX_STRENGTH

LEAST_DECAY = 1e-12
# The limit on the weights and predictions of all networks together, which is 240 MB.
MOST_NUMBERS = 30_000_000
# A range of whole numbers is stepped by ratios once its end is this many times its start.
_WIDE_RATIO = 16


@dataclass(frozen=True)
class Plan:
    """All that a sweep depends on. Any of its own networks gives the same plan, so loading one keeps it."""

    # The user's experiment at the first value, without its seed.
    experiment: Experiment
    quantity: Quantity
    layer: int
    values: tuple[float, ...]
    starts: int
    epochs: int
    rough_seconds: float

    @property
    def count(self) -> int:
        return len(self.values) * self.starts

    @property
    def is_logarithmic(self) -> bool:
        return _goes_by_ratios(self.quantity, self.values[0], self.values[-1])

    def experiment_for(self, value: float, start: int) -> Experiment:
        """Start n draws its weights from seed n."""
        experiment = _set_to(self.experiment, self.quantity, self.layer, value)
        seeded = structs.replace(experiment.initialization, seed=start)
        return structs.replace(experiment, initialization=seeded)


def available_rows(dataset: Dataset) -> int:
    """The source's training rows, whatever `Data.training_rows` takes of them."""
    return int((dataset.sample.parts == 0).sum())


def _goes_by_ratios(quantity: Quantity, low: float, high: float) -> bool:
    return quantity == "decay" or high >= _WIDE_RATIO * low


def stepped(quantity: Quantity, low: float, high: float, steps: int) -> tuple[float, ...]:
    """Whole numbers, or decays of two digits, so that the value on screen is the one that was used."""
    values = (np.geomspace if _goes_by_ratios(quantity, low, high) else np.linspace)(low, high, steps)
    return tuple(sorted({float(f"{value:.2g}" if quantity == "decay" else round(value)) for value in values}))


@lru_cache(maxsize=64)
def _resized(architecture: Architecture, layer: int, size: int) -> Architecture:
    """The layers that residual links join to this one change with it."""
    resized = editing.resize_layer(architecture, layer, size).architecture
    if lost_residuals(architecture, resized):
        raise Refusal(
            "A residual link ties this layer’s size to the inputs. Sweep another layer or quantity."
        )
    return resized


@lru_cache(maxsize=8)
def _size(architecture: Architecture) -> tuple[int, int]:
    network = Network(architecture)
    return network.layout.size, network.multiplications


def _set_to(experiment: Experiment, quantity: Quantity, layer: int, value: float) -> Experiment:
    if quantity == "units":
        return structs.replace(experiment, architecture=_resized(experiment.architecture, layer, int(value)))
    if quantity == "rows":
        return structs.replace(experiment, data=structs.replace(experiment.data, training_rows=int(value)))
    return structs.replace(experiment, regularization=structs.replace(experiment.regularization, l2=value))


def values_between(
    project: Project, quantity: Quantity, ends: tuple[float, float], steps: int
) -> tuple[float, ...]:
    low, high = sorted(ends)
    if quantity == "decay" and not LEAST_DECAY <= low <= high <= MAX_STRENGTH:
        raise Refusal("The weight decay is stepped by ratios, so both ends must lie between 10⁻¹² and 10⁶.")
    if quantity != "decay" and low < 1:
        raise Refusal("Both ends of the range must be at least 1.")
    if quantity == "rows":
        low, high = (min(end, available_rows(project.dataset)) for end in (low, high))
    values = stepped(quantity, low, high, steps)
    if len(values) < 2:
        raise Refusal("This range holds only one value. A sweep needs at least two.")
    return values


def plan_sweep(
    project: Project,
    quantity: Quantity,
    ends: tuple[float, float],
    steps: int,
    starts: int,
    epochs: int,
    layer: int = 1,
) -> Plan:
    """Plans without training. If `layer` has no size of its own, the first layer with one is taken."""
    experiment, dataset = project.experiment, project.dataset
    if "validation" not in dataset.rows:
        raise Refusal("There are no validation examples. Raise their share in the Train view.")
    layers = experiment.architecture.weighted_hidden_layers if quantity == "units" else [0]
    if not layers:
        raise Refusal("This network has no hidden layer whose size could change.")
    layer = layer if layer in layers else layers[0]
    values = values_between(project, quantity, ends, steps)

    drawn = experiment.initialization
    # From all zeros, every start would be the same.
    drawn = structs.replace(drawn, seed=0, typed=(), scheme=drawn.scheme.replace("zeros", "glorot"))
    first = _set_to(structs.replace(experiment, initialization=drawn), quantity, layer, values[0])
    last = _set_to(first, quantity, layer, values[-1])
    weights, multiplications = _size(last.architecture)
    last.training.check_size(weights)
    count = len(values) * starts
    if count * (weights + len(dataset.sample.parts) * len(dataset.output_names)) > MOST_NUMBERS:
        raise Refusal("{count:,} networks of this size are too many to keep. Choose fewer.", count=count)

    rows = min(last.data.training_rows or len(dataset.sample.parts), available_rows(dataset))
    passes = project.objective.multiplications // project.network.multiplications
    seconds = rough_seconds_per_epoch(
        last.training,
        last.architecture.depth * passes,
        multiplications * passes,
        rows * (1 + last.data.copies.count),
    )
    return Plan(first, quantity, layer, values, starts, epochs, count * epochs * seconds)
