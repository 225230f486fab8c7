"""From a stop of the walk to its explanation."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk

from ...figures.explanation import Explanation, Writer, sentences
from ...figures.notation import Notation
from ...runtime.options import Options
from .backward_wording import explain_deltas
from .error_wording import explain_error
from .forward_wording import explain_forward
from .gradient_wording import explain_gradients
from .input_wording import explain_inputs
from .map_grids import grids_of
from .norm_wording import single_example_sentence, speaks_of_single_example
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


def explain(writer: Writer) -> Explanation:
    explanation = _EXPLAINERS[writer.stop.phase](writer)
    if writer.stop.phase == Phase.INPUT and speaks_of_single_example(writer.walk):
        return replace(explanation, sentence=sentences(explanation.sentence, single_example_sentence()))
    return explanation


def explain_stop(walk: Walk, options: Options, colors: Mapping[str, str]) -> Explanation:
    notation = Notation(walk.trace.project, options.letters, options.digits, colors)
    return replace(explain(Writer(walk, notation, options.unfolded)), grids=grids_of(walk))
