"""The reading as code: the lines of NumPy for this step, with their values beside them."""

from typing import TYPE_CHECKING

from ....runtime.options import Options

if TYPE_CHECKING:
    from playground.topics.backprop.walk import Walk


def read(walk: "Walk", options: Options) -> object:
    from playground.files.listing import listing_of  # Not needed to open the window.

    return listing_of(walk.trace, options.letters)
