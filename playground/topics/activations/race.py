"""Putting an activation into a network, and training several from the same weights (NNDL 4.1)."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.experiment import Experiment
from playground.kept_runs import KeptRun, SeedRun
from playground.messages import Refusal
from playground.network import editing
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.architecture import Architecture
from playground.network.families import family_of
from playground.network.layers import Layer
from playground.network.links import ACTIVATION_PARAMETER
from playground.progress import Progress
from playground.project import Project
from playground.topics.activations.curves import Candidate
from playground.topics.compare.curves import losses_of, shortened
from playground.topics.comparison import Entrant, Standing, side_by_side
from playground.topics.retraining import rough_seconds_per_epoch

LAPS = 10


def layers_to_change(architecture: Architecture, layer: int | None) -> tuple[int, ...]:
    """None means all layers. A recurrent or graph network is one layer unrolled, so all change together."""
    every = architecture.weighted_hidden_layers
    return tuple(n for n in every if layer in (None, n) or family_of(architecture))


def _settings(candidate: Candidate, layer: Layer) -> dict[str, object]:
    """The layer's fields for this candidate. Unused ones stay as the activation menu would leave them."""
    if candidate.name == MAXOUT:
        return {"activation": MAXOUT, "parameter": None, "maxout_pieces": candidate.pieces}
    is_usual = candidate.parameter == ACTIVATIONS[candidate.name].parameter
    parameter = None if is_usual and layer.parameter != candidate.parameter else candidate.parameter
    return {"activation": candidate.name, "parameter": parameter}


def is_in_use(architecture: Architecture, layers: Sequence[int], candidate: Candidate) -> bool:
    found = [architecture.layer(number) for number in layers]
    return bool(found) and all(each.changed(**_settings(candidate, each)) == each for each in found)


def with_candidate(project: Project, layers: Sequence[int], candidate: Candidate) -> Project:
    """Gives these layers the candidate's activation, and keeps the present and the initial weights."""
    if not layers:
        raise Refusal("This network has no hidden layer with an activation.")
    was_family = family_of(project.network.architecture) is not None
    for number in layers:
        old = project.network.architecture
        project = project.edited(editing.change_layer(old, number, **_settings(candidate, old.layer(number))))
    if was_family and family_of(project.network.architecture) is None:
        raise Refusal("A recurrent or graph network takes no maxout, and only the usual, fixed γ or β.")
    return project


@dataclass(frozen=True)
class RacePlan:
    """All that a race depends on. It stays the same when one of the candidates is put to use."""

    experiment: Experiment
    # A checksum of the initial weights, so that a plan with other weights is another plan.
    weights_stamp: int
    layers: tuple[int, ...]
    candidates: tuple[Candidate, ...]
    epochs: int
    rough_seconds: float


def plan_race(
    project: Project, layers: tuple[int, ...], candidates: tuple[Candidate, ...], epochs: int
) -> RacePlan:
    if not layers:
        raise Refusal("This network has no hidden layer with an activation.")
    if not candidates:
        raise Refusal("Tick the activations to race.")
    experiment, layout = project.experiment, project.network.layout
    hidden = tuple(
        layer.changed(activation="identity", parameter=None, maxout_pieces=2) if n in layers else layer
        for n, layer in enumerate(experiment.architecture.hidden, 1)
    )
    stamp = multiplications = 0
    for block, matrix in zip(layout.blocks, layout.matrices(project.initial_weights), strict=True):
        is_changed = block.layer in layers
        if not (is_changed and block.source == ACTIVATION_PARAMETER):
            common = matrix[: block.units] if is_changed else matrix  # Maxout's first piece.
            stamp = zlib.crc32(common.tobytes(), stamp)
            multiplications += common.size * block.positions
    examples = project.dataset.batches["training"].size
    seconds = rough_seconds_per_epoch(experiment.training, len(hidden) + 1, multiplications, examples)
    return RacePlan(
        structs.replace(experiment, architecture=structs.replace(experiment.architecture, hidden=hidden)),
        stamp,
        layers,
        candidates,
        epochs,
        seconds * epochs * len(candidates),
    )


@dataclass(frozen=True, eq=False)
class Runner:
    candidate: Candidate
    # Its network and curves so far. It is None if it could not start, and `refusal` then says why.
    run: SeedRun | None
    refusal: Refusal | None = None

    @property
    def epochs(self) -> Array:
        return self.run.curves.epochs if self.run else np.empty(0)

    @property
    def training(self) -> Array:
        return self.run.curves.training_loss if self.run else np.empty(0)

    @property
    def validation(self) -> Array:
        """Empty without validation examples."""
        errors = self.run.curves.validation_loss if self.run else np.empty(0)
        return errors[~np.isnan(errors)]

    @property
    def stopped(self) -> str:
        """Why training stopped by itself; empty if it has not."""
        return (self.run and self.run.project.run.stopped) or ""


def _runner(candidate: Candidate, standing: Standing) -> Runner:
    project = standing.project
    run = SeedRun(shortened(project, 0), losses_of(project)) if project else None
    return Runner(candidate, run, standing.refusal)


def as_runs(runners: Sequence[Runner]) -> tuple[KeptRun, ...]:
    """What is saved of a finished race: the candidates that could start."""
    return tuple(
        KeptRun(each.candidate.name, (each.run,), place) for place, each in enumerate(runners) if each.run
    )


def race(
    project: Project, plan: RacePlan, progress: Progress, stored: Sequence[KeptRun] = ()
) -> Iterator[tuple[Runner, ...]]:
    """The standings after each lap. All start from the initial weights and see the same batches."""
    by_place = {run.number: run.seeds[0] for run in stored}
    known = [Runner(each, by_place[n]) if n in by_place else None for n, each in enumerate(plan.candidates)]
    waiting = [each for n, each in enumerate(plan.candidates) if n not in by_place]
    start = partial(with_candidate, project.rewound(), plan.layers)
    entrants = [Entrant(partial(start, candidate), plan.epochs) for candidate in waiting]
    for standings in side_by_side(entrants, LAPS, progress):
        running = map(_runner, waiting, standings)
        yield tuple(runner or next(running) for runner in known)
