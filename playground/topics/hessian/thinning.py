"""Using fewer images for a surface (PRML 5.2.1) or a Hessian (5.4), where all would take many minutes."""

import numpy as np

from playground.data.dataset import Batch
from playground.topics.grids import fixed_sample
from playground.topics.hessian.exact import MAX_DENSE_WEIGHTS
from playground.training.objective import Objective

# The budget in multiplications for one point of a surface, and for all products Hv of one Hessian.
_PER_POINT, _PER_HESSIAN = 8e6, 3e9
_LANCZOS_PRODUCTS = 300
_LEAST_EXAMPLES = 20


def _thinned(objective: Objective, batch: Batch, budget: float) -> Batch:
    count = max(int(budget / objective.multiplications), _LEAST_EXAMPLES)
    if objective.network.architecture.image is None or count >= batch.size:
        return batch
    return batch.take(fixed_sample(np.arange(batch.size), count))


def surface_examples(objective: Objective, batch: Batch) -> Batch:
    return _thinned(objective, batch, _PER_POINT)


def curvature_examples(objective: Objective, batch: Batch) -> Batch:
    """With a penalty on slopes, the Hessian takes one product for each weight."""
    if not objective.slope_penalties:
        return batch
    weights = max(objective.network.layout.size, 1)
    products = weights if weights <= MAX_DENSE_WEIGHTS else _LANCZOS_PRODUCTS
    return _thinned(objective, batch, _PER_HESSIAN / products)
