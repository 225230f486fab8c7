"""What a user can choose in the readings of a step.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Literal

# A stop that is not divided has the one part "". "links" is what the layer's weights and biases do.
Part = Literal[
    "", "links", "mean", "variance", "running", "standardize", "scale", "activation", "dropout", "residual",
    "direct", "through_mean", "stretch", "through_variance", "total",
]  # fmt: skip

LARGEST_NUDGE = 0.5
