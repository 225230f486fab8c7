"""The learning curves of one network, and a copy of it that is small enough to keep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Part
from playground.kept_runs import Curves, SeedRun
from playground.progress import checkpoint
from playground.project import Project
from playground.relatives.memories import NO_MEMORIES
from playground.topics.fit.scores import score_of
from playground.training.effort import efforts_at
from playground.training.history import Record
from playground.training.optimizers.table import Memory
from playground.training.run import Run

JUDGED_PARTS: tuple[Part, ...] = ("training", "validation")
# The memory for the earlier weights of one run, which all its seeds share.
HISTORY_BYTES = 2 * 2**20
_MOST_OPTIMIZER_BYTES = 8 * 2**20
# A score takes a pass over all examples, so a large problem is scored at fewer epochs.
_FEWEST_SCORES, _MOST_SCORES, _MULTIPLICATIONS_FOR_SCORES = 8, 256, 5e9


def _scores(project: Project, record: Record) -> list[float]:
    checkpoint()
    dataset = project.dataset
    then = replace(project, run=Run.at(record, project.run.history), kept_posterior=None)

    def score(part: Part) -> float:
        found = score_of(dataset, then.predict_part(part), dataset.examples.targets[dataset.rows[part]])
        return (found.rmse or 0.0) if found.accuracy is None else found.accuracy

    return [score(part) if len(dataset.rows.get(part, ())) else np.nan for part in JUDGED_PARTS]


def _scored_epochs(project: Project, records: Sequence[Record]) -> set[int]:
    """Multiples of a power of two, so that most of them stay the same as the run goes on."""
    history, cost = project.run.history, project.network.multiplications * len(project.dataset.row_ids)
    count = int(np.clip(_MULTIPLICATIONS_FOR_SCORES / max(cost, 1), _FEWEST_SCORES, _MOST_SCORES))
    first, last = records[0].epoch, records[-1].epoch
    step = 1 << (max(last - first - 1, 0) // count).bit_length()
    best = history.best.epoch if history.best else last
    return {first, last, best} | {each.epoch for each in records if each.epoch % step == 0}


def losses_of(project: Project) -> Curves:
    """The curves without the scores, which take time."""
    epochs, training, validation = np.array([each.errors for each in project.run.history.records], float).T
    effort = efforts_at(project.efforts, epochs, project.experiment.training, project.dataset.training_size)
    unknown = np.full(len(epochs), np.nan)
    return Curves(epochs, effort[0], effort[1], training, validation, unknown, unknown)


@np.errstate(all="ignore")
def curves_of(project: Project, earlier: Curves | None = None) -> Curves:
    """Scores are taken from `earlier` where it has the same epoch with the same error."""
    records = project.run.history.records
    known: dict[tuple[float, float], Array] = {}
    if earlier is not None:
        points = zip(earlier.epochs.tolist(), earlier.training_loss.tolist(), strict=True)
        pairs = np.column_stack([earlier.training_score, earlier.validation_score])
        known = {point: pair for point, pair in zip(points, pairs, strict=True) if not np.isnan(pair[0])}
    wanted, scores = _scored_epochs(project, records), np.full((len(records), 2), np.nan)
    for place, record in enumerate(records):
        if record.epoch in wanted:
            point = (record.epoch, record.training_error)
            scores[place] = known[point] if point in known else _scores(project, record)
    return losses_of(project)._replace(training_score=scores[:, 0], validation_score=scores[:, 1])


def shortened(project: Project, nbytes: int) -> Project:
    """Keep about `nbytes` of earlier weights, and always the first, the best, the present and the last."""
    run, history = project.run, project.run.history
    count = min(max(nbytes // max(run.weights.nbytes, 1), 2), len(history.kept))
    # There are more early epochs, where training moves fastest.
    places = np.arange(count) + (len(history.kept) - count) * np.linspace(0, 1, count) ** 2
    chosen = [*(history.kept[place] for place in places.round().astype(int)), history.nearest(run.epoch)]
    by_epoch = {each.epoch: replace(each, memory=Memory()) for each in chosen}
    best = history.best and replace(history.best, memory=Memory())
    history = replace(history, kept=tuple(by_epoch[epoch] for epoch in sorted(by_epoch)), best=best)
    is_small = sum(array.nbytes for array in run.memory.arrays) <= _MOST_OPTIMIZER_BYTES
    run = replace(run, history=history, memory=run.memory if is_small else Memory())
    project = replace(project, machine=None, spare_machines=())
    return replace(
        project, run=run, kept_runs=(), studies={}, memories=NO_MEMORIES, view=None, trained_with=None
    )


def seed_run(project: Project, seeds: int = 1, earlier: Curves | None = None) -> SeedRun:
    """What is kept of one of the `seeds` networks of a run."""
    return SeedRun(shortened(project, HISTORY_BYTES // seeds), curves_of(project, earlier))
