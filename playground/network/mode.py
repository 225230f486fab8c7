"""Whether a network predicts or trains. Only dropout and batch normalization tell the two apart."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from playground.arrays import Array

NO_STATISTICS = np.empty((2, 0))


class Mode(NamedTuple):
    """A network that predicts keeps all its units, and treats each example by itself."""

    # Batch normalization's running means, and below them its running variances.
    statistics: Array = NO_STATISTICS
    # The number of examples in the one batch that the network trains on; 0 if it predicts.
    batch: int = 0
    # By layer, `(units, examples)`: 1 where dropout keeps a unit, else 0. A layer without a mask keeps all.
    masks: Mapping[int, Array] = {}


PREDICTING = Mode()
