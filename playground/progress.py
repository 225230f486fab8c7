"""How a long job reports its progress, and where it can be cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Told the share done, from 0 to 1. It may raise, to cancel.
Progress = Callable[[float], None]


class Cancelled(Exception):
    """Raised inside a job that is no longer wanted."""


_is_unwanted = ContextVar[Callable[[], bool]]("is_unwanted", default=lambda: False)


@contextmanager
def cancelled_when(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    """While this is true, a `checkpoint` inside the block raises `Cancelled`. Such blocks can be nested."""
    outer = _is_unwanted.get()
    token = _is_unwanted.set(lambda: is_unwanted() or outer())
    try:
        yield
    finally:
        _is_unwanted.reset(token)


def checkpoint() -> None:
    """A place to stop, for work too deep in the engine to know what share of its job is done."""
    if _is_unwanted.get()():
        raise Cancelled


def unobserved(share: float) -> None:
    """The progress of a caller that does not ask for any."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of one stage of a longer job."""
    return lambda share: progress(start + (stop - start) * share)
