"""A mixture density network's last step in each format: from net inputs to the density and its mode."""

import math

import numpy as np

from playground.data.scaling import Scaling
from playground.network.heads.mixture import LARGEST_LOG_WIDTH, MixtureHead
from playground.network.layers.export import Operator
from playground.topics.density.mode import GROWTH, ROUNDS_FOR_ALL, ROUNDS_FOR_THE_BEST, SLACK

SUMMARY = """\
It is a mixture density network, and these outputs are the conditional mean. density(x) takes rows, and
gives a dict: "mixing" [example, component]; "means" and "widths" [example, component, target]; and
"mean", "mode" and "spread" [example, target]. The mode is the highest point of the density."""

_SOURCE = '''\
def mixture(a, with_mode, scale=1.0, shift=0.0):
    """The net inputs are {count} logits, then {count} × {targets} means, then {count} log widths."""
    mixing = softmax(a[:, :{count}])
    means = a[:, {count}:-{count}].reshape(len(a), {count}, {targets}) * scale + shift
    # A width is exp(a) down to the knee. Below, its logarithm bends like an ELU, so that it cannot reach 0.
    knee, logs = {knee!r}, a[:, -{count}:, None]
    logs = logs.clip(knee, {largest!r}) + {library}.expm1((logs - knee).clip(None, 0))
    widths = {library}.exp(logs) * scale * {library}.ones_like(means)
    mean = (mixing[:, :, None] * means).sum(1)
    variance = (mixing[:, :, None] * (widths**2 + (means - mean[:, None]) ** 2)).sum(1)
    parts = dict(mixing=mixing, means=means, widths=widths, mean=mean, spread=variance**0.5)
    return dict(parts, mode=highest_point(mixing, means, widths)) if with_mode else parts'''


# The search for the mode is that of `topics/density/mode.py`.
_MODE_SOURCE = '''\
def highest_point(mixing, means, widths):
    """No formula gives the mode, so it is climbed to. Axes are [example, component, start, target]."""
    if len(means) > {rows}:  # in parts, to save memory
        parts = [slice(n, n + {rows}) for n in range(0, len(means), {rows})]
        return {library}.vstack([highest_point(mixing[n], means[n], widths[n]) for n in parts])
    mu, precisions = means[:, :, None], widths[:, :, None] ** -2
    log_peaks = {library}.log(mixing.clip(1e-300, None)) - {library}.log(widths).sum(2)

    def at(points):
        """ln p up to a constant, each component's share and slope, and the mean shift: a step uphill."""
        offsets = mu - points[:, None]
        slopes = offsets * precisions
        logs = (log_peaks[:, :, None] - 0.5 * (offsets * slopes).sum(3))[..., None]
        shares = softmax(logs)
        height = {library}.amax(logs, 1) - {library}.log({library}.amax(shares, 1))
        return height, shares, slopes, (shares * slopes).sum(1) / (shares * precisions).sum(1)

    def climbed(points, rounds):
        """Newton's method stretches the step into a leap, which is taken unless it leads downhill."""
        limit = {growth!r}
        for _ in range(rounds):
            height, shares, slopes, step = at(points)
            rises = (slopes * step[:, None]).sum(3)[..., None]
            rise = (shares * rises).sum(1)
            variance = (shares * (rises - rise[:, None]) ** 2).sum(1)
            stretch = 1 / (1 - variance / rise.clip(1e-30, None)).clip(1 / limit, None)
            leap = points + stretch * step
            new_height, _, _, next_step = at(leap)
            is_good = new_height > height - {slack!r}
            points = {library}.where(is_good, leap + next_step, points + step)
            limit = {library}.where(is_good, stretch * {growth!r}, (stretch / {growth!r}).clip(1, None))
        return points

    def highest_of(points):
        return points[{library}.arange(len(points)), at(points)[0][..., 0].argmax(1)][:, None]

    # It starts at each mean, and at the highest of the points where each component meets another.
    starts = [means]
    for own in range({count}):
        others = [k for k in range({count}) if k != own]
        pull = precisions[:, others, 0] / (precisions[:, others, 0] + precisions[:, own])
        starts.append(highest_of(mu[:, own] + (means[:, others] - mu[:, own]) * pull))
    return climbed(highest_of(climbed({library}.hstack(starts), {first})), {last})[:, 0]'''

_MODE_OF_ONE_GAUSSIAN = """\
def highest_point(mixing, means, widths):
    return means[:, 0]"""
_NUMBERS_PER_PASS = 500_000


def definitions(head: MixtureHead, library: str) -> list[str]:
    sizes = {"count": head.components, "targets": head.targets}
    return [
        _SOURCE.format(library=library, knee=math.log(head.knee), largest=LARGEST_LOG_WIDTH, **sizes),
        _mode_definition(head.components, head.targets, library),
    ]


def onnx_outputs(
    op: Operator, a: str, head: MixtureHead, scaling: Scaling | None
) -> dict[str, tuple[str, list[int]]]:
    """By name: each result, and its shape for one example. The mean comes first, as `y`."""
    count, targets, knee = head.components, head.targets, math.log(head.knee)
    scaling = scaling or Scaling(np.zeros(targets), np.ones(targets))
    logits, means, widths = (rows[..., 0] for rows in head.split(np.arange(len(head.units))[:, None]))  # type: ignore[arg-type]
    log_weights = op("Gather", a, logits, axis=1)
    mixing = op("Softmax", log_weights, axis=1)
    mu, logs = op("Gather", a, means, axis=1), op("Gather", a, widths[:, None], axis=1)
    below = op("Elu", op("Min", op("Sub", logs, knee), 0.0))
    log_sigma = op("Add", op("Clip", logs, knee, LARGEST_LOG_WIDTH), below)
    sigma = op("Exp", log_sigma)

    def weighted(shares: str, values: str) -> str:
        products = op("Mul", op("Unsqueeze", shares, np.array([2])), values)
        return op("ReduceSum", products, np.array([1]), keepdims=0)

    def in_units(values: str) -> str:
        return op("Add", op("Mul", values, scaling.scale), scaling.shift)

    # The moments are taken before the shift, which would cost float32 their digits.
    mean = weighted(mixing, mu)
    offsets = op("Sub", mu, op("Unsqueeze", mean, np.array([1])))
    variance = weighted(mixing, op("Add", op("Mul", sigma, sigma), op("Mul", offsets, offsets)))
    return {
        "y": (in_units(mean), [targets]),
        "mode": (in_units(_onnx_mode(op, log_weights, mu, log_sigma, count, targets)), [targets]),
        "spread": (op("Mul", op("Sqrt", variance), scaling.scale), [targets]),
        "mixing": (mixing, [count]),
        "means": (in_units(mu), [count, targets]),
        "widths": (op("Mul", sigma, scaling.scale), [count, targets]),
    }


def _mode_definition(count: int, targets: int, library: str) -> str:
    if count == 1:
        return _MODE_OF_ONE_GAUSSIAN
    return _MODE_SOURCE.format(
        library=library,
        count=count,
        rows=max(_NUMBERS_PER_PASS // (2 * count**2 * targets), 1),
        growth=GROWTH,
        slack=SLACK,
        first=ROUNDS_FOR_ALL,
        last=ROUNDS_FOR_THE_BEST,
    )


class _OnnxMixtures:
    """The search for the mode in ONNX. Axes are `[example, component, start, target]`; sums keep theirs."""

    def __init__(self, op: Operator, log_peaks: str, means: str, precisions: str) -> None:
        self._op, self._log_peaks, self._means, self._precisions = op, log_peaks, means, precisions

    def _dot(self, first: str, second: str, axis: int) -> str:
        return self._op("ReduceSum", self._op("Mul", first, second), np.array([axis]))

    def at(self, points: str) -> tuple[str, str, str]:
        op = self._op
        offsets = op("Sub", self._means, points)
        slopes = op("Mul", offsets, self._precisions)
        logs = op("Sub", self._log_peaks, op("Mul", self._dot(offsets, slopes, 3), 0.5))
        largest = op("ReduceMax", logs, np.array([1]))
        terms = op("Exp", op("Sub", logs, largest))
        total = op("ReduceSum", terms, np.array([1]))
        return op("Add", largest, op("Log", total)), op("Div", terms, total), slopes

    def step(self, shares: str, slopes: str) -> str:
        return self._op("Div", self._dot(shares, slopes, 1), self._dot(shares, self._precisions, 1))

    def climbed(self, points: str, rounds: int) -> str:
        op, limit = self._op, self._op("Identity", GROWTH)
        for _ in range(rounds):
            height, shares, slopes = self.at(points)
            step = self.step(shares, slopes)
            rises = self._dot(slopes, step, 3)
            rise = self._dot(shares, rises, 1)
            deviations = op("Sub", rises, rise)
            variance = self._dot(op("Mul", shares, deviations), deviations, 1)
            bend = op("Sub", 1.0, op("Div", variance, op("Max", rise, 1e-30)))
            stretch = op("Reciprocal", op("Max", bend, op("Reciprocal", limit)))
            leap = op("Add", points, op("Mul", stretch, step))
            new_height, shares, slopes = self.at(leap)
            is_good = op("GreaterOrEqual", new_height, op("Sub", height, SLACK))
            points = op("Where", is_good, op("Add", leap, self.step(shares, slopes)), op("Add", points, step))
            shorter = op("Max", op("Div", stretch, GROWTH), 1.0)
            limit = op("Where", is_good, op("Mul", stretch, GROWTH), shorter)
        return points

    def highest_of(self, points: str, count: int) -> str:
        op = self._op
        is_best = op("Equal", op("ArgMax", self.at(points)[0], axis=2), np.arange(count)[:, None])
        return op("ReduceSum", op("Where", is_best, points, 0.0), np.array([2]))


def _onnx_mode(op: Operator, logits: str, means: str, log_widths: str, count: int, targets: int) -> str:
    """The arguments are `[example, component]`, `[example, component, target]` and `[…, component, 1]`."""
    if count == 1:
        return op("Squeeze", means, np.array([1]))
    means, log_widths = (op("Unsqueeze", part, np.array([2])) for part in (means, log_widths))
    log_peaks = op("Sub", op("Unsqueeze", logits, np.array([2, 3])), op("Mul", log_widths, float(targets)))
    precisions = op("Exp", op("Mul", log_widths, -2.0))
    mixtures = _OnnxMixtures(op, log_peaks, means, precisions)
    as_points = [op("Transpose", part, perm=[0, 2, 1, 3]) for part in (means, precisions)]
    starts = as_points[:1]
    for own in range(count):
        mean, precision = (op("Gather", part, np.array([own]), axis=2) for part in as_points)
        others, theirs = (op("Gather", part, np.delete(np.arange(count), own), axis=2) for part in as_points)
        pull = op("Div", theirs, op("Add", theirs, precision))
        starts.append(
            mixtures.highest_of(op("Add", mean, op("Mul", op("Sub", others, mean), pull)), count - 1)
        )
    best = mixtures.highest_of(mixtures.climbed(op("Concat", *starts, axis=2), ROUNDS_FOR_ALL), 2 * count)
    return op("Squeeze", mixtures.climbed(best, ROUNDS_FOR_THE_BEST), np.array([1, 2]))
