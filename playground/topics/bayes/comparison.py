"""Comparing sizes of a hidden layer by their evidence (PRML 5.7.2): a sweep that needs no held-out rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import Dataset, Part
from playground.kept_runs import KeptRun
from playground.messages import Refusal, mark
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.network import Network
from playground.network.symmetries import equivalent_count
from playground.posterior.gaussian import Curvature, Evidence, Grouping
from playground.progress import Progress
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.bayes.evidence import evidence_of, finished
from playground.topics.bayes.groups import groups_of
from playground.topics.comparison import Entrant, Standing
from playground.topics.fit.fits import fit_of, with_short_history
from playground.topics.regularization.choices import Measure
from playground.topics.regularization.sweep_plan import MOST_NUMBERS, Plan, stepped
from playground.topics.regularization.sweep_trials import Sweep, Trial, run_sweep
from playground.topics.retraining import converging_optimizer, rough_seconds_per_epoch
from playground.training.penalties.regularization import Regularization

# What the procedure usually takes for one network, for the estimate of the time.
_USUAL_ROUNDS, _USUAL_ITERATIONS = 8, 1_000
_KEPT_EPOCHS = 40


@dataclass(frozen=True)
class SizePlan(Plan):
    grouping: Grouping
    curvature: Curvature


@dataclass(frozen=True, eq=False)
class Candidate(Trial):
    """A network at the end of its evidence procedure."""

    # ln of the number of weight vectors that give the same function: ln(M!·2^M) for M tanh units.
    log_symmetry: float

    @property
    def evidence(self) -> Evidence:
        evidence = evidence_of(self.fit.project)
        assert evidence is not None
        return evidence

    def log_evidence(self, with_symmetry: bool) -> float:
        return self.evidence.rounds[-1].log_evidence + with_symmetry * self.log_symmetry


@dataclass(frozen=True, eq=False)
class Comparison(Sweep):
    """A sweep that is ranked by the evidence, so that the held-out rows play no part in the choice."""

    plan: SizePlan
    trials: tuple[Candidate, ...] = ()
    with_symmetry: bool = True

    def _doubt(self, trial: Trial) -> float:
        assert isinstance(trial, Candidate)
        return -trial.log_evidence(self.with_symmetry)

    def ranked(self, value: float, measure: Measure = "score") -> list[Trial]:
        """The starts of one size, from the lowest evidence up."""
        return sorted(self.by_value[value], key=self._doubt, reverse=True)

    def best(self, measure: Measure = "score") -> Candidate:
        return min(self.trials, key=self._doubt)

    def best_value(self, measure: Measure = "score") -> float:
        return list(self.by_value)[int(self.median_evidence(self.with_symmetry).argmax())]

    def median_evidence(self, with_symmetry: bool) -> Array:
        """The median log evidence of each size in `by_value`."""
        sizes = np.array([trial.value for trial in self.trials])
        found = np.array([trial.log_evidence(with_symmetry) for trial in self.trials])
        return np.array([np.median(found[sizes == size]) for size in self.by_value])

    def entrant(self, start: Callable[[], Project]) -> Entrant:
        grouping, curvature = self.plan.grouping, self.plan.curvature
        return Entrant(start, procedure=lambda project, stage: finished(project, grouping, curvature, stage))

    def trial(self, value: float, start: int, standing: Standing, output: int) -> Candidate | None:
        if (project := standing.project) is None:  # Its error or its curvature overflowed.
            return None
        return self.trial_from(value, start, with_short_history(project, _KEPT_EPOCHS), output)

    def trial_from(self, value: float, start: int, project: Project, output: int) -> Candidate:
        if evidence_of(project) is None:
            raise Refusal(
                "A saved network of this comparison has no evidence. Change a setting to train anew."
            )
        return Candidate(value, start, fit_of(project, output), math.log(equivalent_count(project.network)))


def held_out_part(dataset: Dataset) -> Part | None:
    """The test rows come first. The evidence tunes nothing on held-out rows, so they may be shown."""
    parts: tuple[Part, ...] = ("test", "validation")
    return next((part for part in parts if part in dataset.rows), None)


def _with_hidden_layer(project: Project) -> Project:
    return project.edited(editing.add_dense_layer(project.experiment.architecture))


@lru_cache(maxsize=8)
def _cost(architecture: Architecture, grouping: Grouping) -> tuple[int, int]:
    network = Network(architecture)
    groups_of(network, grouping)  # Refuses a grouping that does not suit it.
    return network.layout.size, network.multiplications


def plan_comparison(
    project: Project,
    ends: tuple[int, int],
    steps: int,
    starts: int,
    grouping: Grouping = "single",
    curvature: Curvature = "outer_product",
    layer: int = 1,
) -> SizePlan:
    """Plans without training. Loading one of the comparison's networks leaves the plan the same."""
    obstacles.check(project)
    experiment, dataset = project.experiment, project.dataset
    if not (layers := experiment.architecture.weighted_hidden_layers):
        raise obstacles.Obstacle(
            mark("This network has no hidden layer whose size could change."),
            mark("Add a hidden layer"),
            _with_hidden_layer,
        )
    if experiment.architecture.residual_links:
        raise obstacles.Obstacle(
            mark("A residual link needs two layers of the same size, so one size cannot change by itself."),
            mark("Remove the residual links"),
            partial(obstacles.with_layers_changed, residual=0),
        )
    if min(ends) < 1:
        raise Refusal("Both ends of the range must be at least 1.")
    if len(sizes := stepped("units", min(ends), max(ends), steps)) < 2:
        raise Refusal("This range holds only one size. A comparison needs at least two.")
    # From all zeros, every start would be the same.
    drawn = experiment.initialization
    drawn = structs.replace(drawn, typed=(), scheme=drawn.scheme.replace("zeros", "glorot"))
    experiment = structs.replace(experiment, initialization=drawn, regularization=Regularization())
    layer = layer if layer in layers else layers[0]
    plan = SizePlan(experiment, "units", layer, sizes, starts, _USUAL_ITERATIONS, 0.0, grouping, curvature)

    plan = replace(plan, experiment=plan.experiment_for(sizes[0], 0))
    largest = plan.experiment_for(sizes[-1], 0).architecture
    weights, multiplications = _cost(largest, grouping)
    if weights > obstacles.MAX_WEIGHTS:
        raise Refusal(
            "A posterior is computed for up to {limit:,} weights; the largest network here has {count:,}.",
            limit=obstacles.MAX_WEIGHTS,
            count=weights,
        )
    if plan.count * (weights**2 + dataset.examples.targets.size) > MOST_NUMBERS:
        raise Refusal("{count:,} networks of this size are too many to keep. Choose fewer.", count=plan.count)
    training = structs.replace(experiment.training, optimizer=converging_optimizer(weights), patience=None)
    batch = dataset.batches["training"]
    per_iteration = rough_seconds_per_epoch(training, largest.depth, multiplications, batch.size)
    seconds = _USUAL_ITERATIONS * per_iteration
    seconds += _USUAL_ROUNDS * weights**2 * (weights + batch.targets.size) * 1e-10
    experiment = structs.replace(plan.experiment, training=training)
    return replace(plan, experiment=experiment, rough_seconds=plan.count * seconds)


def comparisons(
    project: Project,
    plan: SizePlan,
    progress: Progress,
    output: int = 0,
    earlier: Comparison | None = None,
    stored: Sequence[KeptRun] = (),
) -> Iterator[Comparison]:
    """Yields the comparison after each network. An earlier one with the same plan is resumed."""
    start = earlier if earlier and earlier.plan == plan else Comparison(plan)
    if stored and start.done < plan.count:
        start = start.restored(stored, output)
    return run_sweep(start, project.dataset, progress, output)
