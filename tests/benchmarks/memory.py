"""Resident memory over ten minutes of training, and going through every view and page. Linux only."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

from problems import shown
from results import Result
from stage import opened, pages, show, wait

from playground.ui.base import blas

MINUTES, SECONDS_ON_A_PAGE = 10, 1
MOST_GROWTH, MOST_MEGABYTES = 1.1, 500


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def peaks_by_minute():
    peaks = [0.0] * MINUTES
    blas.use_one_thread()
    with opened(shown()) as window:
        window.state.set_playing(True)
        start = time.perf_counter()
        for view, page in cycle(pages()):
            show(window, view, page)
            wait(SECONDS_ON_A_PAGE)
            assert window.state.playing
            if (minute := int((time.perf_counter() - start) / 60)) >= MINUTES:
                break
            peaks[minute] = max(peaks[minute], resident_megabytes())
    return peaks


def measure():
    # In a process of its own: this one may hold PyTorch.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        peaks = pool.submit(peaks_by_minute).result()
    work, detail = f"Memory after {MINUTES} minutes", " ".join(f"{peak:.0f}" for peak in peaks) + " MB"
    yield Result(work, peaks[-1] / peaks[0], "× the first minute's", most=MOST_GROWTH, detail=detail)
    yield Result(work, peaks[-1], "MB", most=MOST_MEGABYTES)
