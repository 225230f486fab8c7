"""What the seeds of a run say together: their median and range, and the range of an axis that shows them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Part
from playground.kept_runs import KeptRun, SeedRun
from playground.topics.compare.choices import Against
from playground.topics.compare.likeness import Measure

_MOST_POINTS = 600
# The first steep drop, over this share of a curve, does not count towards the range of an axis.
_OPENING_SHARE = 0.04
# Nor does an error that is this many times as large as the untrained network's.
_RUNAWAY_RATIO = 10
# The worst seed is in view for at least this share of the rest.
_SHARE_IN_VIEW = 0.9
# The window of the smoothing, as a share of the curve, and the jitter that calls for it, as one of the axis.
_SMOOTHING_SHARE, _HIDING_JITTER = 0.08, 0.03


class Band(NamedTuple):
    x: Array
    # A seed that has diverged counts as the worst from there on. The median ends once half of them have.
    median: Array
    low: Array
    high: Array
    # The last point of each seed that has diverged, `(2, n)`.
    divergences: Array
    # The lowest and highest value that an axis should show for this run; empty if all seeds ran away.
    telling: Array


class Spread(NamedTuple):
    median: float
    low: float
    high: float


class Standing(NamedTuple):
    """Over the seeds that have not diverged."""

    best_epoch: Spread
    best: Spread
    last: Spread


def is_higher_better(run: KeptRun, measure: Measure) -> bool:
    return measure == "score" and run.project.dataset.task != "regression"


def _points(seed: SeedRun, measure: Measure, part: Part, against: Against) -> tuple[Array, Array]:
    x, y = getattr(seed.curves, against), getattr(seed.curves, f"{part}_{measure}")
    is_known = np.isfinite(x) & np.isfinite(y)
    return x[is_known], y[is_known]


def _smoothed(y: Array) -> Array:
    """A running median and then a running mean. The window narrows towards the steep start."""
    places = np.arange(len(y))
    half = np.minimum(places // 2, max(round(len(y) * _SMOOTHING_SHARE / 2), 1))
    offsets = np.arange(-half.max(), half.max() + 1)
    around = places[:, None] + offsets
    is_inside = (np.abs(offsets) <= half[:, None]) & (around < len(y))
    for average in (np.nanmedian, np.nanmean):
        y = average(np.where(is_inside, y[around.clip(0, len(y) - 1)], np.nan), axis=1)
    return y


def _telling(x: Array, values: Array, rises: bool) -> Array:
    """`values` has a row for each sound seed. Their median counts wholly, but not their rare spikes."""
    is_late = (x > x[0] + _OPENING_SHARE * (x[-1] - x[0])) | (x == x[-1])
    signed = -values if rises else values
    ceiling = np.inf if rises else np.nanmax(signed[:, 0] + _RUNAWAY_RATIO * np.abs(signed[:, 0]))
    late = signed[:, is_late]
    late = late[:, np.isfinite(late).any(axis=0)]
    worst = (
        [np.nanmedian(late, axis=0), np.quantile(np.fmax.reduce(late), [_SHARE_IN_VIEW])] if late.size else []
    )
    if not (shown := [value for each in worst for value in each if value <= ceiling]):
        return np.empty(0)
    ends = np.array([np.nanmin(signed[:, min(1, len(x) - 1) :]), max(shown)])
    return -ends if rises else ends


def _band(run: KeptRun, measure: Measure, part: Part, against: Against, is_smooth: bool) -> Band | None:
    lines = [(seed, *_points(seed, measure, part, against)) for seed in run.seeds]
    if not (
        lines := [
            (seed, x, _smoothed(y) if is_smooth and not seed.has_diverged else y)
            for seed, x, y in lines
            if x.size
        ]
    ):
        return None
    grid = np.unique(np.concatenate([x for _, x, _ in lines]))
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, _MOST_POINTS).round().astype(int))]
    rises = is_higher_better(run, measure)
    worst, rows = -np.inf if rises else np.inf, []
    for seed, x, y in lines:
        # A seed that has ended stays where it is. One that is still training has no say further on.
        is_under_way = not seed.project.run.stopped and seed.curves.epochs[-1] < (run.epochs or 0)
        rows.append(
            np.interp(grid, x, y, right=worst if seed.has_diverged else np.nan if is_under_way else y[-1])
        )
    values = np.array(rows)
    median, finite = np.nanmedian(values, axis=0), np.where(np.isfinite(values), values, np.nan)
    sound = values[[not seed.has_diverged for seed, _, _ in lines]]
    return Band(
        grid,
        np.where(np.isfinite(median), median, np.nan),
        np.fmin.reduce(finite),
        np.fmax.reduce(finite),
        np.array([(x[-1], y[-1]) for seed, x, y in lines if seed.has_diverged]).reshape(-1, 2).T,
        _telling(grid, sound, rises) if len(sound) else np.empty(0),
    )


def band_of(
    run: KeptRun, measure: Measure, part: Part, against: Against = "epochs", is_smooth: bool = False
) -> Band | None:
    """None if nothing is known, as without validation examples."""
    key = (measure, part, against, is_smooth)
    if key not in run.summaries:
        run.summaries[key] = _band(run, *key)
    band: Band | None = run.summaries[key]
    return band


def telling_range(bands: Sequence[Band]) -> Array:
    """The values that the axis must show. If every run has diverged, these are near where they began."""
    values = np.concatenate([band.telling for band in bands])
    starts = np.array([band.median[0] for band in bands])
    return values if values.size else np.concatenate([starts, starts + _RUNAWAY_RATIO * np.abs(starts)])


def is_jittery(bands: Sequence[Band]) -> bool:
    """Whether the jumps from epoch to epoch would hide the course of these curves."""
    medians = (band.median[np.isfinite(band.median)] for band in bands if band.telling.size)
    jumps = [np.median(np.abs(np.diff(median, 2))) for median in medians if len(median) > 20]
    return bool(jumps and np.median(jumps) > _HIDING_JITTER * np.ptp(telling_range(bands)))


def _spread(values: Sequence[float]) -> Spread:
    return Spread(float(np.median(values)), min(values), max(values))


def _standing(run: KeptRun, measure: Measure, part: Part) -> Standing | None:
    rows, sign = [], -1 if is_higher_better(run, measure) else 1
    for seed in run.seeds:
        epochs, values = _points(seed, measure, part, "epochs")
        if epochs.size and not seed.has_diverged:
            best = (sign * values).argmin()
            rows.append((float(epochs[best]), float(values[best]), float(values[-1])))
    return Standing(*map(_spread, zip(*rows, strict=True))) if rows else None


def standing_of(run: KeptRun, measure: Measure, part: Part) -> Standing | None:
    """None if every seed has diverged."""
    key = (measure, part)
    if key not in run.summaries:
        run.summaries[key] = _standing(run, *key)
    standing: Standing | None = run.summaries[key]
    return standing


def judged_part(run: KeptRun) -> Part:
    return "validation" if "validation" in run.project.dataset.rows else "training"


def typical_seed(run: KeptRun) -> SeedRun:
    """The seed with the median error at its last epoch."""
    part = judged_part(run)
    ranked = sorted(run.seeds, key=lambda seed: (seed.has_diverged, getattr(seed.curves, f"{part}_loss")[-1]))
    return ranked[(len(ranked) - 1) // 2]
