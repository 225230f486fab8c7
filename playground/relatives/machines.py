"""Kernel machines: weighted sums of Gaussian basis functions (the opening of PRML 5, and chapter 7)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset
from playground.messages import Refusal, mark
from playground.network.special import log_softmax
from playground.progress import checkpoint

Kind = Literal["fixed", "svm", "rvm"]
KIND_LABELS: dict[Kind, str] = {"fixed": mark("Fixed Gaussians"), "svm": mark("SVM"), "rvm": mark("RVM")}
# Training rows. The RVM inverts a matrix with one row and one column for each.
MOST_ROWS: dict[Kind, int] = {"fixed": 5_000, "svm": 5_000, "rvm": 2_000}
# Each class or target gets a machine of its own.
MOST_OUTPUTS = 30
MOST_FIXED_CENTERS = 256
MOST_STAGES = 60
SMALLEST_SETTING, LARGEST_SETTING = 1e-6, 1e9
# The solver's time grows with C.
LARGEST_COST = 1e4
_ROWS_PER_PASS = 500


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """A setting that the machine has no use for is None."""

    kind: Kind
    # The r in exp(−‖x − x′‖²/r²), in the units of the network's inputs.
    width: float
    # The SVM's C, and for a regression the half width ε of its tube, in the units of the network's targets.
    cost: float | None = None
    epsilon: float | None = None


def check_numbers(width: float | None, cost: float | None, epsilon: float | None) -> None:
    if width is not None and not SMALLEST_SETTING <= width <= LARGEST_SETTING:
        raise Refusal("The width of a Gaussian must be between 10⁻⁶ and 10⁹.")
    if cost is not None and not SMALLEST_SETTING <= cost <= LARGEST_COST:
        raise Refusal("The cost C must be between 10⁻⁶ and 10,000.")
    if epsilon is not None and not 0 <= epsilon <= LARGEST_SETTING:
        raise Refusal("The tube’s ε must be between 0 and 10⁹.")


class Stage(NamedTuple):
    """The weights after one round of fitting."""

    round: int
    # The examples on which the basis functions are centered. Fixed Gaussians have none.
    rows: Indices
    # `(outputs, basis functions + 1)`, with the biases last.
    weights: Array


class Uncertainty(NamedTuple):
    """The posterior of one target of a regression."""

    beta: float
    # The columns of the weights that this target uses, and R, where RRᵀ is their covariance.
    columns: Indices
    root: Array


def gaussians(points: Array, centers: Array, width: float) -> Array:
    """exp(−‖x − c‖²/r²) for each row x of `points` and each row c of `centers`."""
    from scipy.spatial.distance import cdist  # Not needed to open the window.

    values: Array = np.exp(-cdist(points / width, centers / width, "sqeuclidean"))
    return values


def points_of(dataset: Dataset, rows: Indices) -> Array:
    """These examples as the network gets them, one row each. A machine sees the same inputs."""
    if not len(rows):
        return np.empty((0, len(dataset.features)))
    return dataset.network_inputs(np.asarray(dataset.examples.inputs[rows])).T


def log_probabilities(dataset: Dataset, logits: Array) -> Array:
    """ln σ(a). Each of several classes was fitted against the rest, so theirs are scaled to add up to 1."""
    logs: Array = -np.logaddexp(0, -logits)
    return log_softmax(logs.T).T if dataset.task == "multiclass" else logs


@dataclass(frozen=True, eq=False)
class Machine:
    settings: Settings
    dataset: Dataset
    # How many training examples it was fitted to.
    examples: int
    # The last is the machine itself. An RVM also keeps rounds on the way there.
    stages: tuple[Stage, ...]
    # Roughly how many multiplications the fit took.
    effort: float
    converged: bool
    fixed_centers: Array | None = None
    # An SVM's score f is no logit. Its probabilities are σ(slope · f), which leaves its decisions alone.
    slope: float = 1.0
    uncertainties: tuple[Uncertainty, ...] = ()

    @property
    def rows(self) -> Indices:
        return self.stages[-1].rows

    @property
    def weights(self) -> Array:
        return self.stages[-1].weights

    @property
    def size(self) -> int:
        """The number of basis functions."""
        return int(self.weights.shape[1]) - 1

    @property
    def multiplications(self) -> int:
        """For one prediction: a distance to each center, and then the weights that are not 0."""
        return self.size * len(self.dataset.features) + int(np.count_nonzero(self.weights[:, :-1]))

    @cached_property
    def centers(self) -> Array:
        return points_of(self.dataset, self.rows) if self.fixed_centers is None else self.fixed_centers

    def at_stage(self, index: int) -> "Machine":
        if index >= len(self.stages) - 1:
            return self
        return replace(self, stages=self.stages[: index + 1], uncertainties=())

    def _basis(self, inputs: Array) -> Array:
        checkpoint()
        values = gaussians(self.dataset.network_inputs(inputs).T, self.centers, self.settings.width)
        return np.column_stack([values, np.ones(len(inputs))])

    def scores(self, inputs: Array) -> Array:
        """f(x) = Σ wⱼφⱼ(x) + b, `(examples, outputs)`, for rows in the user's units."""
        return np.vstack([self._basis(part) @ self.weights.T for part in _parts(inputs)])

    def from_scores(self, scores: Array) -> Array:
        """Targets in the user's units, or probabilities."""
        if self.dataset.task == "regression":
            return self.dataset.target_scaling.undo(scores)
        return np.exp(log_probabilities(self.dataset, self.slope * scores))

    def predict(self, inputs: Array) -> Array:
        """As `Project.predict`: NaN marks a missing input."""
        outputs = self.from_scores(self.scores(self.dataset.filled(inputs)))
        if not self.dataset.fills_gaps:
            outputs[np.isnan(inputs).any(axis=1)] = np.nan
        return outputs

    def spread(self, inputs: Array) -> Array | None:
        """σ = (1/β + φᵀΣφ)^½ in the user's units, if the machine has a posterior."""
        if not self.uncertainties:
            return None
        variances = [
            [
                1 / beta + np.square(basis[:, columns] @ root).sum(axis=1)
                for beta, columns, root in self.uncertainties
            ]
            for basis in map(self._basis, _parts(inputs))
        ]
        spread: Array = np.sqrt(np.hstack(variances)).T * self.dataset.target_scaling.scale
        return spread


def _parts(inputs: Array) -> list[Array]:
    return np.split(inputs, range(_ROWS_PER_PASS, len(inputs), _ROWS_PER_PASS))


def check_size(dataset: Dataset, kind: Kind) -> None:
    dataset.require_examples()
    if (count := len(dataset.rows["training"])) > MOST_ROWS[kind]:
        raise Refusal(
            "This machine takes at most {limit:,} training rows, and these data have {count:,}. "
            "Train on fewer rows, or use a network.",
            limit=MOST_ROWS[kind],
            count=count,
        )
    if (count := len(dataset.output_names)) > MOST_OUTPUTS:
        raise Refusal(
            "A kernel machine takes at most {limit} classes or targets, and these data have {count}. "
            "Choose fewer, or use a network.",
            limit=MOST_OUTPUTS,
            count=count,
        )
