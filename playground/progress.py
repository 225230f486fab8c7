"""How a long job reports its progress, which is also where it can be cancelled."""

from collections.abc import Callable

# Told the share done, from 0 to 1. It may raise, to cancel.
Progress = Callable[[float], None]


def unobserved(share: float) -> None:
    """The progress of a caller that does not ask for any."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of one stage of a longer job."""
    return lambda share: progress(start + (stop - start) * share)
