"""A mixture density network's last step in each format: from net inputs to the density."""

import math

import numpy as np

from playground.data.scaling import Scaling
from playground.files.models import mode
from playground.network.heads.mixture import LARGEST_LOG_WIDTH, MixtureHead
from playground.network.layers.export import Operator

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


def definitions(head: MixtureHead, library: str) -> list[str]:
    sizes = {"count": head.components, "targets": head.targets}
    return [
        _SOURCE.format(library=library, knee=math.log(head.knee), largest=LARGEST_LOG_WIDTH, **sizes),
        mode.definition(head.components, head.targets, library),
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
        "mode": (in_units(mode.onnx_mode(op, log_weights, mu, log_sigma, count, targets)), [targets]),
        "spread": (op("Mul", op("Sqrt", variance), scaling.scale), [targets]),
        "mixing": (mixing, [count]),
        "means": (in_units(mu), [count, targets]),
        "widths": (op("Mul", sigma, scaling.scale), [count, targets]),
    }
