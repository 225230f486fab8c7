"""A measured figure with its target, and the way in which peers are timed."""

import math
import time
from dataclasses import dataclass

ROUNDS = 21


@dataclass(frozen=True)
class Result:
    work: str
    measured: float
    unit: str
    least: float | None = None
    most: float | None = None
    detail: str = ""

    @property
    def is_met(self):
        return bool((self.least or -math.inf) <= self.measured <= (self.most or math.inf))

    @property
    def target(self):
        return f"≥ {self.least:g}" if self.least else f"≤ {self.most:g}" if self.most else ""


def best_times(jobs, rounds=ROUNDS, clock=time.process_time):
    """The jobs take turns, and each one's best round counts."""
    best = dict.fromkeys(jobs, math.inf)
    for _ in range(rounds):
        for name, job in jobs.items():
            start = clock()
            job()
            best[name] = min(best[name], clock() - start)
    return best


def speed_up(work, peer, ours, theirs, least):
    detail = f"{1000 * ours:.3g} ms against {1000 * theirs:.3g} ms"
    return Result(work, theirs / ours, f"× {peer}", least=least, detail=detail)
