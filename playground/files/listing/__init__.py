"""One step of training as a few lines of NumPy, with one column an example (NNDL 4.4).

The app never runs this text. The value of each name is read from the `Trace`, and the tests run the text.
"""

from playground.course.books import Letters
from playground.files.listing.gradients import write_gradients
from playground.files.listing.lines import Listing
from playground.files.listing.passes import (
    write_backward,
    write_forward,
    write_inputs,
    write_running_statistics,
)
from playground.files.listing.penalties import write_penalties
from playground.files.listing.updates import write_updates
from playground.files.listing.wiring import wiring_of
from playground.files.listing.writer import Writer
from playground.topics.backprop.trace import Trace


def listing_of(trace: Trace, letters: Letters) -> Listing:
    code = Writer(trace, letters)
    wiring = wiring_of(code)
    write_inputs(code, wiring)
    write_forward(code, wiring)
    write_penalties(code, wiring)
    write_backward(code, wiring)
    write_gradients(code, wiring)
    write_updates(code, wiring)
    write_running_statistics(code)
    code.is_after = True
    write_forward(code, wiring)
    write_penalties(code, wiring)
    return code.finished()
