"""What if a setting were different? Variations of one experiment, each trained from several seeds."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import prod

from msgspec import structs

from playground.data.dataset import Data, Dataset
from playground.experiment import Experiment
from playground.kept_runs import MOST_SEEDS, Curves, KeptRun, SeedRun, check_room
from playground.messages import Refusal
from playground.network.mode import NO_STATISTICS
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.compare.choices import MOST_EPOCHS
from playground.topics.compare.curves import HISTORY_BYTES, seed_run
from playground.topics.compare.likeness import is_same_experiment
from playground.topics.compare.outcome import Outcome
from playground.topics.compare.settings import SETTINGS, VARIABLE, Value, differing
from playground.topics.comparison import Entrant, one_by_one
from playground.topics.retraining import SECONDS_BETWEEN_YIELDS, rough_seconds_per_epoch
from playground.training.history import MOST_RECORDS


@dataclass(frozen=True)
class Variation:
    """One run that is still to be trained."""

    name: str
    # That of the first seed. Each further seed is one higher.
    experiment: Experiment
    seeds: int
    epochs: int
    # Whether the split's seed rises along with that of the weights, as `--seed` has it on the command line.
    redraws_split: bool = False
    # What is done to each network that has trained without diverging.
    finish: Callable[[Project], Project] | None = None

    def experiment_for(self, number: int) -> Experiment:
        drawn, data = self.experiment.initialization, self.experiment.data
        return structs.replace(
            self.experiment,
            initialization=structs.replace(drawn, seed=drawn.seed + number),
            data=structs.replace(data, seed=data.seed + number) if self.redraws_split else data,
        )

    def is_answered_by(self, run: KeptRun) -> bool:
        if (run.epochs, len(run.seeds)) != (self.epochs, self.seeds):
            return False
        return is_same_experiment(run.seeds[-1].project.experiment, self.experiment_for(self.seeds - 1))


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    variations: tuple[Variation, ...]
    rough_seconds: float
    # The most memory that each of the variations can take once it is trained.
    sizes: tuple[int, ...]


def check_counts(runs: int, seeds: int, epochs: int) -> None:
    if not 1 <= seeds <= MOST_SEEDS:
        raise Refusal("A run has 1 to {limit} seeds.", limit=MOST_SEEDS)
    if not 0 <= epochs <= MOST_EPOCHS:
        raise Refusal("A comparison trains for at most {limit:,} epochs.", limit=MOST_EPOCHS)
    check_room(runs, 0)


def most_bytes(project: Project, seeds: int, epochs: int) -> int:
    """An upper bound for a trained run of this network: its history, its other states and its curves."""
    weights = project.weights.nbytes + project.network.initial_statistics.nbytes
    records, optimizer = min(epochs, MOST_RECORDS) + 2, project.optimizer
    history = min(max(HISTORY_BYTES // seeds, 2 * weights), records * weights)
    remembered = project.weights.size if optimizer.holds_matrix else 40 if optimizer.full_batch else 2
    return seeds * (
        history + 4 * weights + min(remembered * weights, 2**23) + 8 * len(Curves._fields) * records
    )


def plan_what_if(
    base: Project,
    varied: Mapping[str, Sequence[Value]],
    seeds: int,
    epochs: int,
    name_of: Callable[[Mapping[str, Value], Project], str],
    redraws_split: bool = False,
) -> Plan:
    """Plans each combination of the values, and refuses a bad one, without training."""
    check_counts(prod(map(len, varied.values())), seeds, epochs)
    keys = [key for key in VARIABLE if key in varied]
    # The layers must be there before they get an activation or a size.
    keys.sort(key=lambda key: key not in ("hidden", "depth"))
    # A schedule that has been given no length lasts as long as the runs do.
    takes_all_epochs = base.experiment.training.schedule == "constant" and "schedule_epochs" not in varied
    starts, variations, seconds = list[Project](), [], 0.0
    for values in product(*varied.values()):
        experiment, chosen = base.experiment, dict(zip(varied, values, strict=True))
        for key in keys:
            write = SETTINGS[key].write
            assert write is not None
            experiment = write(experiment, chosen[key])
        if experiment.training.is_scheduled and takes_all_epochs:
            training = structs.replace(experiment.training, schedule_epochs=max(epochs, 1))
            experiment = structs.replace(experiment, training=training)
        # With the base's run, nothing is computed on the examples yet.
        start = Project.start(experiment, base.dataset, replace(base.run, statistics=NO_STATISTICS))
        start = replace(start, run=replace(start.run, weights=start.initial_weights))
        if obstacle := start.obstacle:
            raise obstacle.refusal
        if all(differing([start, each]) for each in starts):
            starts.append(start)
            in_effect = {key: value for key, value in chosen.items() if SETTINGS[key].read(start) is not None}
            variations.append(Variation(name_of(in_effect, start), experiment, seeds, epochs, redraws_split))
            cost = experiment.architecture.depth, start.objective.multiplications, base.dataset.training_size
            seconds += seeds * epochs * rough_seconds_per_epoch(experiment.training, *cost)
    for key in {"rate", "momentum", "batch", "schedule", "clip", "precision"}.intersection(varied):
        if all(SETTINGS[key].read(each) is None for each in starts):
            raise Refusal("This optimizer does not use that setting. Choose another optimizer first.")
    if "schedule_epochs" in varied and not any(each.experiment.training.is_scheduled for each in starts):
        raise Refusal("Only a schedule has a length. Choose a schedule first, or vary that too.")
    sizes = tuple(most_bytes(each, seeds, epochs) for each in starts)
    check_room(len(starts), sum(sizes))
    return Plan(base.experiment, tuple(variations), seconds, sizes)


def still_to_train(plan: Plan, kept: Sequence[KeptRun]) -> tuple[Variation, ...]:
    """The variations that are not among the kept runs. Refuses if there is no room for them."""
    pairs = zip(plan.variations, plan.sizes, strict=True)
    new = [(each, size) for each, size in pairs if not any(map(each.is_answered_by, kept))]
    check_room(len(kept) + len(new), sum(each.nbytes for each in kept) + sum(size for _, size in new))
    return tuple(each for each, _ in new)


def train_variations(
    variations: Sequence[Variation], known: Sequence[Dataset], progress: Progress = unobserved
) -> Iterator[Outcome]:
    """Yields a few times a second, and at the end. The `known` data sets are used where they fit."""
    datasets = list(known)

    def dataset_for(data: Data) -> Dataset:
        if not (fitting := [each for each in datasets if each.holds(data)]):
            datasets.append(Dataset(data))
        return fitting[0] if fitting else datasets[-1]

    def start(experiment: Experiment) -> Project:
        return Project.start(experiment, dataset_for(experiment.data))

    places = [(row, seed) for row, each in enumerate(variations) for seed in range(each.seeds)]
    entrants = [
        Entrant(partial(start, variations[row].experiment_for(seed)), variations[row].epochs)
        for row, seed in places
    ]
    latest, ended = [dict[int, SeedRun]() for _ in variations], [dict[int, SeedRun]() for _ in variations]
    made: dict[tuple[SeedRun, ...], KeptRun] = {}

    def runs_of(found: list[dict[int, SeedRun]]) -> tuple[KeptRun, ...]:
        """A run whose seeds have not changed stays the same object, so it need not be drawn again."""
        groups = (tuple(each[seed] for seed in sorted(each)) for each in found)
        return tuple(
            made.get(seeds) or KeptRun(variation.name, seeds, row, variation.epochs)
            for row, (variation, seeds) in enumerate(zip(variations, groups, strict=True))
            if seeds
        )

    yielded = time.monotonic()
    for number, standing in one_by_one(entrants, progress):
        (row, seed), project = places[number], standing.project
        if standing.refusal:
            raise standing.refusal
        if project is None:
            continue
        variation, earlier = variations[row], latest[row].get(seed)
        if standing.is_finished and variation.finish and standing.stopped != "diverged":
            project = variation.finish(project)
        latest[row][seed] = seed_run(project, variation.seeds, earlier.curves if earlier else None)
        if standing.is_finished:
            ended[row][seed] = latest[row][seed]
        if time.monotonic() - yielded >= SECONDS_BETWEEN_YIELDS or len(ended[row]) == variation.seeds:
            outcome = Outcome(runs_of(latest), runs_of(ended))
            made = {run.seeds: run for run in outcome.runs}
            yield outcome
            yielded = time.monotonic()
