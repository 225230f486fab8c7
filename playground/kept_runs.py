"""The runs that a project keeps beside its present one. `topics/compare` makes and compares them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from playground.arrays import Array
from playground.messages import Refusal

if TYPE_CHECKING:
    from playground.project import Project

MOST_RUNS = 60
MOST_SEEDS = 30
MOST_BYTES = 256 * 2**20
LONGEST_NAME = 60


class Curves(NamedTuple):
    """One entry for each epoch of a history. NaN stands for what was not measured."""

    epochs: Array
    updates: Array
    gradients: Array
    training_loss: Array
    validation_loss: Array
    # The accuracy, or the RMSE in the targets' own units.
    training_score: Array
    validation_score: Array


@dataclass(frozen=True, eq=False)
class SeedRun:
    """One network of a run. Its project has a short history, and its curves have every epoch."""

    project: "Project"
    curves: Curves

    @property
    def seed(self) -> int:
        return self.project.experiment.initialization.seed

    @property
    def has_diverged(self) -> bool:
        return self.project.run.stopped == "diverged"

    @cached_property
    def nbytes(self) -> int:
        project = self.project
        arrays = [project.initial_weights, project.weights, *project.run.memory.arrays, *self.curves]
        size = sum(each.nbytes for each in arrays) + (project.posterior.nbytes if project.posterior else 0)
        return size + sum(each.nbytes for each in project.run.history.records)


@dataclass(frozen=True, eq=False)
class KeptRun:
    """One experiment, trained from one seed or from several."""

    name: str
    seeds: tuple[SeedRun, ...]
    # No two runs of a project have the same number. It chooses the color and the dashes of the curve.
    number: int = 0
    # The epochs that each seed was given. It is None for a run that was trained by hand.
    epochs: int | None = None
    is_hidden: bool = False
    # What has been worked out over its seeds, so that this is done only once.
    summaries: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def project(self) -> "Project":
        """That of the first seed. The others differ from it only by their seeds and weights."""
        return self.seeds[0].project

    @property
    def diverged(self) -> int:
        return sum(each.has_diverged for each in self.seeds)

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self.seeds)


class Study(NamedTuple):
    """The networks that an analysis has trained, such as a sweep's, saved so that it need not train again."""

    # A digest of the plan that it answers.
    plan: str
    runs: tuple[KeptRun, ...]


def check_room(count: int, nbytes: int) -> None:
    if count > MOST_RUNS:
        raise Refusal("A project keeps at most {limit} runs. Delete some, or ask for fewer.", limit=MOST_RUNS)
    if nbytes > MOST_BYTES:
        raise Refusal(
            "The runs of a project may take {limit} MB in all. Delete some, or ask for fewer networks.",
            limit=MOST_BYTES // 2**20,
        )


def check_runs(runs: Sequence[KeptRun]) -> None:
    check_room(len(runs), sum(each.nbytes for each in runs))
    for run in runs:
        if not (run.name.strip() and len(run.name) <= LONGEST_NAME):
            raise Refusal("The name of a run has 1 to {limit} characters.", limit=LONGEST_NAME)
        if not 1 <= len(run.seeds) <= MOST_SEEDS:
            raise Refusal("A run has 1 to {limit} seeds.", limit=MOST_SEEDS)
        if sum(each.name == run.name or each.number == run.number for each in runs) > 1:
            raise Refusal("There is another run like “{name}”. Each needs a name of its own.", name=run.name)
