"""A shortcut for many networks at once, which spend most of their time in tanh. It can be skipped.

On a processor without AVX-512, 1 − 2/(e²ᵃ + 1) takes less time than NumPy's tanh. The two differ by rounding,
which a long run can magnify, so a few networks keep NumPy's.
"""

from copy import copy
from dataclasses import replace

import numpy as np
from numpy.lib.introspect import opt_func_info

from playground.arrays import Array, scalar
from playground.data.dataset import Batch
from playground.network.activations import ACTIVATIONS
from playground.network.operations import Activate
from playground.training.objective import Objective

FEWEST_MEMBERS = 16
# The subtraction would lose too many digits in a layer whose activities are all smaller than this.
_LEAST_ACTIVITY = 1e-3
# With AVX-512, which NumPy 2.4 calls X86_V4, NumPy's tanh is the faster one, by up to three times.
HAS_AVX512 = any(
    loop["current"].startswith(("AVX512", "X86_V4"))
    for loops in opt_func_info("^tanh$").values()
    for loop in loops.values()
)


def quick_tanh(a: Array, _: object = None) -> Array:
    """Where e²ᵃ overflows, the result is still the right one, 1."""
    z, one, two = a + a, scalar(1, a.dtype), scalar(2, a.dtype)
    np.exp(z, z)
    np.add(z, one, z)
    np.divide(two, z, z)
    np.subtract(one, z, z)
    return z


@np.errstate(all="ignore")
def with_quick_tanh(objective: Objective, weights: Array, batch: Batch) -> Objective:
    """The objective for a stack of `(members, W)` weights. `batch` shows how active its layers are."""
    if HAS_AVX512 or len(weights) < FEWEST_MEMBERS:
        return objective
    network, tanh = copy(objective.network), ACTIVATIONS["tanh"]
    results, network.operations = network.forward(weights, batch.inputs).nodes[1:], []
    for operation, result in zip(objective.network.operations, results, strict=True):
        if isinstance(operation, Activate) and operation.activation is tanh:
            if np.abs(result).max(axis=(-2, -1)).min() < _LEAST_ACTIVITY:
                return objective
            network.operations.append(replace(operation, activation=replace(tanh, value=quick_tanh)))
        else:
            network.operations.append(operation)
    return replace(objective, network=network)
