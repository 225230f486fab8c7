"""How the time and the memory of a gradient grow with the rows and with the weights."""

import tracemalloc
from functools import partial

from problems import wide
from results import Result, best_times

MOST_GROWTH = 12


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth(work, *projects):
    jobs = [
        partial(each.objective.gradient, each.weights, each.dataset.batches["training"]) for each in projects
    ]
    for unit, scale, sign, (before, after) in (
        ("× the time", 1e3, "ms", best_times(dict(enumerate(jobs))).values()),
        ("× the memory", 1e-6, "MB", map(peak_bytes, jobs)),
    ):
        detail = f"{scale * before:.3g} {sign} to {scale * after:.3g} {sign}"
        yield Result(work, after / before, unit, most=MOST_GROWTH, detail=detail)


def measure():
    usual = wide(64, (64, 64), 1800)
    yield from growth("Gradient of 64-64-64-1, 1,800 to 18,000 rows", usual, wide(64, (64, 64), 18_000))
    larger = wide(64, (258, 258), 1800)
    work = f"Gradient on 1,800 rows, {usual.weights.size:,} to {larger.weights.size:,} weights"
    yield from growth(work, usual, larger)
