"""What a user can choose about a comparison of runs.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Literal

Against = Literal["epochs", "updates", "gradients"]
Moment = Literal["last", "best"]

MOST_EPOCHS = 100_000
