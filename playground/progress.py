"""How a long job reports its progress, and where it can be cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A job calls this with the fraction done, from 0 to 1. It may raise an exception to cancel the job.
Progress = Callable[[float], None]


class Cancelled(Exception):
    """Raised inside a job that is no longer wanted."""


_is_unwanted = ContextVar[Callable[[], bool]]("is_unwanted", default=lambda: False)


@contextmanager
def cancelled_when(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    """Inside the block, `checkpoint` raises `Cancelled` once `is_unwanted()` is true. Blocks can nest."""
    outer = _is_unwanted.get()
    token = _is_unwanted.set(lambda: is_unwanted() or outer())
    try:
        yield
    finally:
        _is_unwanted.reset(token)


def checkpoint() -> None:
    """Stop here if the job was cancelled. This is for code that cannot tell how far its job has come."""
    if _is_unwanted.get()():
        raise Cancelled


def unobserved(share: float) -> None:
    """The progress of a caller that does not ask for any."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of one stage of a longer job."""
    return lambda share: progress(start + (stop - start) * share)
