"""Makes all threads take their memory from one heap."""

import ctypes
import platform

_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Linux's C library gives each thread a heap of its own, and each keeps what its largest job needed.

    The window's workers come and go, so its memory would keep rising. They take turns anyway, because of
    Python's interpreter lock.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
