"""What a user can choose about the pictures of a posterior.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Literal

Ellipse = Literal["conditional", "marginal", "axes"]
