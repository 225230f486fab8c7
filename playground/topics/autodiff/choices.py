"""What a user can choose about an expression's derivatives.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Literal

Stage = Literal["evaluate", "forward", "reverse", "gradient"]

MAX_NESTING = 8

# The steps of finite differences run from 10 to this power up to 1.
LEAST_POWER = -16
