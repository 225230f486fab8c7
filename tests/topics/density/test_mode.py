"""A mixture's mode is its highest point: against a dense grid, refined by SciPy."""

import tracemalloc

import numpy as np
import pytest
from mixture_cases import AWKWARD_MIXTURES, highest_on_a_grid, log_pdf

from playground.data.dataset import Data, Dataset
from playground.data.generators import Generated
from playground.topics.density.conditional import Density
from playground.topics.density.density_map import map_of


def random_density(examples, components, targets):
    """The components overlap, and their own peaks are about equally high."""
    random = np.random.default_rng([components, targets])
    widths = np.exp(random.normal(-0.5, 0.5, (examples, components, 1)))
    mixing = widths[..., 0] ** targets * random.uniform(0.7, 1.3, (examples, components))
    means, units = random.normal(size=(examples, components, targets)), 30.0 ** np.arange(targets)
    return Density(mixing / mixing.sum(axis=1, keepdims=True), means * units, widths * units)


@pytest.mark.parametrize(("components", "targets"), [(1, 2), (2, 1), (3, 1), (10, 1), (4, 2), (10, 2)])
def test_no_point_is_higher_than_the_mode(components, targets):
    density = random_density(12, components, targets)
    for mode, *parts in zip(density.mode, density.mixing, density.means, density.widths, strict=True):
        best = highest_on_a_grid(*parts)
        assert log_pdf(mode, *parts) >= log_pdf(best, *parts) - 1e-10
        assert (np.abs(mode - best) < 1e-4 * parts[2].max(axis=0)).all()


@pytest.mark.parametrize("name", AWKWARD_MIXTURES)
def test_peaks_that_are_hard_to_find(name):
    parts = AWKWARD_MIXTURES[name]
    (mode,) = Density(*(part[None] for part in parts)).mode
    assert log_pdf(mode, *parts) == pytest.approx(log_pdf(highest_on_a_grid(*parts), *parts), abs=1e-9)


def test_the_books_approximation_can_be_the_lowest_peak():
    density = Density(*(part[None] for part in AWKWARD_MIXTURES["the likeliest is the lowest"]))
    assert density.approximate_mode[0, 0] == 0.5
    assert density.mode[0, 0] == pytest.approx(0.2, abs=1e-3)


def test_an_unused_component_and_a_diverged_row_disturb_nothing():
    means = np.array([[[3.0], [1.0]], [[np.nan], [np.inf]]])
    density = Density(np.array([[0.0, 1.0], [0.5, 0.5]]), means, np.tile([[1e-9], [1e17]], (2, 1, 1)))
    np.testing.assert_array_equal(density.mode, [[1.0], [np.nan]])


def test_many_rows_take_little_memory_and_each_gets_its_own_mode():
    density = random_density(30_000, 4, 1)
    tracemalloc.start()
    modes = density.mode
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
    assert modes[-3:] == pytest.approx(
        Density(density.mixing[-3:], density.means[-3:], density.widths[-3:]).mode
    )


@pytest.mark.parametrize(("width", "breaks"), [(0.05, 1), (0.5, 0)])
def test_the_line_breaks_only_where_the_mode_jumps(width, breaks):
    def at(rows):
        share = 0.3 + 0.41 * rows
        means = np.tile([[0.2], [0.8]], (len(rows), 1, 1))
        return Density(np.hstack([share, 1 - share]), means, np.full(means.shape, width))

    found = map_of(at, Dataset(Data(Generated("inverse", 20))), 0, 0)
    assert np.isnan(found.mode_line[1]).sum() == breaks
    assert np.isnan(found.approximate_mode_line[1]).sum() == 1
