"""The conditional mode (PRML 5.6). No formula gives a mixture's peak, so it is climbed from several starts.

The examples are on the last axis. Points are `(starts, targets, examples)`.
"""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array

# Every start climbs for a few rounds, and then the highest goes on alone.
ROUNDS_FOR_ALL, ROUNDS_FOR_THE_BEST = 4, 12
# By this factor the limit on a leap grows after a good one, and shrinks after a bad one.
GROWTH = 4.0
# A leap may lose this much of ln p. At the very top, rounding alone would otherwise turn it down.
SLACK = 1e-6
# The square of a step, in widths, that is too short to matter.
_ARRIVED = 1e-26
_NUMBERS_PER_PASS = 100_000


@dataclass(frozen=True)
class _Mixtures:
    # ln of each component's own peak, up to a constant: `(components, examples)`.
    log_peaks: Array
    # Both `(components, targets, examples)`. A precision is 1/σ².
    means: Array
    precisions: Array

    def at(self, points: Array) -> tuple[Array, Array, Array]:
        """ln p, each component's share of p, and the slope of each component's logarithm."""
        offsets = self.means - points[:, None]
        slopes = offsets * self.precisions
        logs = self.log_peaks - 0.5 * (offsets * slopes).sum(axis=2)
        largest = logs.max(axis=1, keepdims=True)
        terms = np.exp(logs - largest)
        total = terms.sum(axis=1, keepdims=True)
        return largest + np.log(total), (terms / total)[:, :, None], slopes

    def step(self, shares: Array, slopes: Array) -> Array:
        """The mean shift: to the average of the means, weighted by share/σ². It never leads downhill."""
        return (shares * slopes).sum(axis=1) / (shares * self.precisions).sum(axis=1)  # type: ignore[no-any-return]

    def climbed(self, points: Array, rounds: int) -> Array:
        """The mean shift crawls on a flat top, so Newton's method says how many times as far to leap."""
        limit = np.full((), GROWTH)
        for _ in range(rounds):
            height, shares, slopes = self.at(points)
            step = self.step(shares, slopes)
            # Along the step, ln p has the slope `rise` and the second derivative `variance − rise`.
            rises = (slopes * step[:, None]).sum(axis=2, keepdims=True)
            rise = (shares * rises).sum(axis=1)
            if not (rise > _ARRIVED).any():
                return points + step
            variance = (shares * (rises - rise[:, None]) ** 2).sum(axis=1)
            stretch = 1 / np.maximum(1 - variance / np.maximum(rise, 1e-30), 1 / limit)
            leap = points + stretch * step
            new_height, shares, slopes = self.at(leap)
            is_good = new_height > height - SLACK
            points = np.where(is_good, leap + self.step(shares, slopes), points + step)
            limit = np.where(is_good, stretch * GROWTH, np.maximum(stretch / GROWTH, 1))
        return points

    def highest_of(self, points: Array) -> Array:
        return np.take_along_axis(points, self.at(points)[0].argmax(axis=0, keepdims=True), axis=0)

    def highest_point(self) -> Array:
        """Components that overlap can make a peak which no mean leads to. So each component gives two
        starts: its mean, and the highest of the points where it meets one of the others."""
        starts = [self.means]
        for own, (mean, precision) in enumerate(zip(self.means, self.precisions, strict=True)):
            meetings = mean + (self.means - mean) * self.precisions / (self.precisions + precision)
            starts.append(self.highest_of(np.delete(meetings, own, axis=0)))
        best = self.highest_of(self.climbed(np.concatenate(starts), ROUNDS_FOR_ALL))
        return self.climbed(best, ROUNDS_FOR_THE_BEST)[0]  # type: ignore[no-any-return]


def highest_points(mixing: Array, means: Array, widths: Array) -> Array:
    """`(examples, targets)`, for the parts of a `Density`."""
    examples, components, targets = means.shape
    points = means[:, 0].copy()
    if components == 1:
        return points
    size = max(_NUMBERS_PER_PASS // (2 * components**2 * targets), 1)
    with np.errstate(all="ignore"):  # A weight may be 0, and a network that has diverged gives NaN.
        for rows in (slice(start, start + size) for start in range(0, examples, size)):
            pi, mu, sigma = (np.moveaxis(part[rows], 0, -1).copy() for part in (mixing, means, widths))
            points[rows] = _Mixtures(np.log(pi) - np.log(sigma).sum(axis=1), mu, sigma**-2).highest_point().T
    return points
