"""What the training of a "What if" has given so far."""

from dataclasses import dataclass

from playground.kept_runs import KeptRun


@dataclass(frozen=True, eq=False)
class Outcome:
    """How far the variations have come."""

    # With the seeds that are still training.
    runs: tuple[KeptRun, ...] = ()
    # Only the seeds that have ended.
    finished: tuple[KeptRun, ...] = ()
