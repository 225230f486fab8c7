"""From a stop of the walk to its explanation."""

from collections.abc import Callable, Mapping

from playground.analysis.stops import Phase
from playground.analysis.walk import Walk

from ...frame import Options
from .backward_wording import explain_deltas, explain_gradients
from .error_wording import explain_error
from .explanation import Explanation, Writer
from .forward_wording import explain_forward
from .input_wording import explain_inputs
from .notation import Notation
from .update_wording import explain_update

_EXPLAINERS: dict[Phase, Callable[[Writer], Explanation]] = {
    Phase.INPUT: explain_inputs,
    Phase.FORWARD: explain_forward,
    Phase.ERROR: explain_error,
    Phase.BACKWARD: explain_deltas,
    Phase.GRADIENT: explain_gradients,
    Phase.UPDATE: explain_update,
    Phase.AFTER: explain_error,
}


def explain_stop(walk: Walk, options: Options, colors: Mapping[str, str]) -> Explanation:
    notation = Notation(walk.trace.project, options.letters, options.digits, colors)
    return _EXPLAINERS[walk.stop.phase](Writer(walk, notation, options.unfolded))
