import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from playground.training.optimizers.landscape import Point
from playground.training.optimizers.line_search import search


class Kink:
    """|w|, where no point is flat enough for SciPy. `pause` is called before each evaluation."""

    def __init__(self, pause):
        self._pause = pause

    def at(self, weights):
        self._pause()
        return Point(weights, float(np.abs(weights).sum()), np.where(weights < 0, -1.0, 1.0))


def test_a_search_that_outlasts_one_in_another_thread_warns_of_nothing():
    first_began, second_began = threading.Event(), threading.Event()

    def searched(pause):
        return search(Kink(pause), Kink(lambda: None).at(np.array([1.0])), np.array([-0.7]), 0.1)

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(searched, lambda: (first_began.set(), second_began.wait(10)))
        first_began.wait(10)
        second = searched(lambda: (second_began.set(), first.result(10)))
    assert second.value == first.result().value < 0.01
