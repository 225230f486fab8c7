"""Training several networks in order to compare them. Every race, sweep and comparison runs through here."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from playground.messages import Refusal
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.retraining import SECONDS_BETWEEN_YIELDS


@dataclass(frozen=True)
class Entrant:
    """One network of a comparison, and how long it may train."""

    # Builds the network when its turn comes, since a sweep has too many to build them all at once.
    start: Callable[[], Project]
    budget: float = 0
    # The budget's unit. "gradients" counts full-batch ones, of which a second-order step needs several.
    unit: Literal["epochs", "gradients"] = "epochs"
    # Called after every epoch, with the budget spent so far.
    watch: Callable[[float, Project], None] | None = None
    # More training that follows the budget and decides its own length, such as the evidence procedure.
    procedure: Callable[[Project, Progress], Project] | None = None


@dataclass(frozen=True, eq=False)
class Standing:
    """How far one entrant has come."""

    # The project after its latest epoch. It is None before the first turn, and after a refusal.
    project: Project | None = None
    is_finished: bool = False
    refusal: Refusal | None = None

    @property
    def stopped(self) -> str:
        """Why training stopped by itself, such as "converged"; empty if it has not."""
        return (self.project and self.project.run.stopped) or ""


def _with_costs(project: Project, unit: str) -> Iterator[tuple[float, Project]]:
    """Yields each snapshot of training, with the budget spent since the start."""
    examples, gradients = project.dataset.batches["training"].size, 0.0
    for later in project.snapshots():
        gradients += 0.0 if later.run.position else later.run.cost
        epochs = later.epoch - project.epoch + later.run.position / examples
        yield gradients if unit == "gradients" else epochs, later


class Lane:
    """Trains one entrant, a part of its budget at a time."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant, self.standing, self._spent = entrant, Standing(), 0.0
        # A snapshot that costs more than the present lap allows waits here for the next lap.
        self._ahead: tuple[float, Project] | None = None

    def advance(self, limit: float, progress: Progress) -> Iterator[Standing]:
        """Train until `limit` is spent, and yield after each epoch."""
        progress(0.0)
        try:
            if not self.standing.is_finished:
                yield from self._train(limit, progress)
        except Refusal as refusal:
            self.standing = Standing(is_finished=True, refusal=refusal.to_keep())

    def _train(self, limit: float, progress: Progress) -> Iterator[Standing]:
        entrant, project, before = self.entrant, self.standing.project, self._spent
        if project is None:
            project = entrant.start()
            self.standing, self._snapshots = Standing(project), _with_costs(project, entrant.unit)
        while self._spent < limit and not self.standing.stopped:
            spent, later = self._ahead = self._ahead or next(self._snapshots)
            if spent > limit:
                break
            self._spent, self._ahead = spent, None
            progress(max(spent - before, 0.0) / (limit - before))
            if later.run.stopped or not later.run.position:
                project, self.standing = later, Standing(later)
                if entrant.watch:
                    entrant.watch(spent, later)
                yield self.standing
        if self.standing.stopped or limit >= entrant.budget:
            final = entrant.procedure(project, progress) if entrant.procedure else project
            self.standing = replace(self.standing, project=final, is_finished=True)


def _of_turn(progress: Progress, turn: int, turns: int) -> Progress:
    return lambda share: progress((turn + share) / turns)


def one_by_one(
    entrants: Sequence[Entrant], progress: Progress = unobserved
) -> Iterator[tuple[int, Standing]]:
    """Train each entrant to its end before the next. `progress` may raise to cancel.

    Yields an entrant's number and standing a few times a second, and when it is finished.
    """
    for number, entrant in enumerate(entrants):
        lane, yielded = Lane(entrant), time.monotonic()
        for standing in lane.advance(entrant.budget, _of_turn(progress, number, len(entrants))):
            if time.monotonic() - yielded >= SECONDS_BETWEEN_YIELDS:
                yield number, standing
                yielded = time.monotonic()
        yield number, lane.standing
    progress(1.0)


def side_by_side(
    entrants: Sequence[Entrant], laps: int, progress: Progress = unobserved
) -> Iterator[tuple[Standing, ...]]:
    """Train all entrants in turns, so that they keep level. Yields their standings after each lap."""
    lanes = [Lane(entrant) for entrant in entrants]
    for lap in range(laps):
        for number, (entrant, lane) in enumerate(zip(entrants, lanes, strict=True)):
            turn = _of_turn(progress, lap * len(lanes) + number, laps * len(lanes))
            for _ in lane.advance(entrant.budget * (lap + 1) / laps, turn):
                pass
        yield tuple(lane.standing for lane in lanes)
        if all(lane.standing.is_finished for lane in lanes):
            break
    progress(1.0)
