"""Limit BLAS to one thread. On matrices this small, more threads slow each other and the window down."""

import os

from threadpoolctl import threadpool_limits


def use_one_thread() -> None:
    threadpool_limits(1)
    # SciPy brings an OpenBLAS of its own, which is loaded when it is first needed and reads this.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Apple's Accelerate is out of `threadpool_limits`' reach, and reads this when NumPy is loaded.
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
