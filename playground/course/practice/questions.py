"""Which numbers a student is asked for at each stop of the walk. Their values are the trace's own."""

from dataclasses import dataclass
from typing import Literal

from playground.course.practice.record import Shape
from playground.data.sources import Listed
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, Link, Unit
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.trace import Trace

# A longer sum tests patience, not understanding, so it is simply shown.
MOST_TERMS = 12

# A network with more weights than this is too large to start practice on.
MOST_WEIGHTS_BY_HAND = 24

Kind = Literal[
    "net_input", "activity", "error", "delta", "gradient", "weight", "error_after",
    # These are asked only in matrix form.
    "slope", "transposed", "product_shape", "transpose_shape", "gradient_shape",
]  # fmt: skip


@dataclass(frozen=True)
class Question:
    kind: Kind
    # Identifies the question within one walk. Links that share a weight share their questions.
    key: str
    answer: float
    unit: Unit = (0, 0)
    link: Link | None = None
    # The rows and columns, if they are what is asked for in place of a number.
    shape: Shape | None = None


def function_of(trace: Trace, layer: int) -> str:
    """The name of a hidden layer's activation, or of the output function."""
    architecture = trace.network.architecture
    if layer < architecture.depth:
        return architecture.layer(layer).activation
    function = trace.project.objective.head.function
    return "identity" if function == "linear" else function


def bias_of(trace: Trace, unit: Unit) -> float:
    link = Link(*unit, BIAS)
    return trace.weight(link) if trace.network.architecture.has(link) else 0.0


def can_ask(trace: Trace) -> bool:
    """Networks on images get no questions, since all their sums are too long."""
    return trace.network.architecture.image is None


def can_ask_matrices(trace: Trace) -> bool:
    """Dropout, normalization and residual links are asked by neuron only."""
    return can_ask(trace) and not any(map(trace.has_additions, range(trace.network.architecture.depth)))


def has_plain_delta(trace: Trace, layer: int) -> bool:
    """Whether a hidden delta is just the slope times the weighted sum of the later deltas."""
    return not trace.has_additions(layer) and not trace.residual_ends(layer)


def suits_hand_work(project: Project) -> bool:
    """A network whose examples were typed in is meant for hand work, whatever its size."""
    if project.dataset.image:
        return False
    is_small = int(project.network.layout.present.sum()) <= MOST_WEIGHTS_BY_HAND
    return is_small or isinstance(project.experiment.data.source, Listed)


def _is_plain(trace: Trace, layer: int) -> bool:
    """Whether the layer's units have one net input each and an activation without a learned parameter."""
    settings = trace.network.architecture.layer(layer)
    return settings.pieces == 1 and not settings.learns_parameter


def _of_unit(kind: Kind, unit: Unit, answer: float) -> Question:
    return Question(kind, f"{kind} {unit[0]} {unit[1]}", answer, unit)


def _forward(trace: Trace, unit: Unit) -> list[Question]:
    if not _is_plain(trace, unit[0]) or len(trace.forward_sum(unit).left) > MOST_TERMS:
        return []
    questions = [_of_unit("net_input", unit, trace.net_input(unit))]
    if function_of(trace, unit[0]) not in ("identity", "softmax", "mixture") or trace.has_additions(unit[0]):
        questions.append(_of_unit("activity", unit, trace.activity(unit)))
    return questions


def _has_simple_delta(trace: Trace, unit: Unit) -> bool:
    head, layer = trace.project.objective.head, unit[0]
    if layer == trace.network.architecture.depth:
        return not head.is_density and (head.function, head.loss) != ("softmax", "squared")
    layers = [layer, *trace.fed_layers(layer)]
    return all(_is_plain(trace, each) for each in layers) and len(trace.backward_sum(unit).left) <= MOST_TERMS


def _of_weight(trace: Trace, phase: Phase, link: Link) -> list[Question]:
    if (update := trace.update(link)) is None or link.layer == MIXTURE:
        return []
    number, unit = trace.network.layout.weight_number(link), (link.layer, link.unit)
    if phase == Phase.UPDATE:
        is_asked = trace.rule.is_plain
        return [Question("weight", f"weight {number}", update.new, unit, link)] if is_asked else []
    members = trace.network.architecture.tied_with(link)
    if (
        len(members) > MOST_TERMS
        or any(each.source == ACTIVATION_PARAMETER or not _is_plain(trace, each.layer) for each in members)
        or trace.penalty_gradients(link)
    ):
        return []
    return [Question("gradient", f"gradient {number}", update.gradient, unit, link)]


def questions_at(trace: Trace, stop: Stop) -> list[Question]:
    """The questions at one stop, in the order of the calculation. A stop without any is simply shown."""
    if not can_ask(trace):
        return []
    if stop.link is not None:
        return _of_weight(trace, stop.phase, stop.link)
    if stop.unit is not None:
        unit = (stop.layer, stop.unit)
        if stop.phase == Phase.FORWARD:
            return _forward(trace, unit)
        is_asked = stop.phase == Phase.BACKWARD and _has_simple_delta(trace, unit)
        return [_of_unit("delta", unit, trace.delta(unit))] if is_asked else []
    if trace.project.objective.head.is_density or len(trace.outputs) > MOST_TERMS:
        return []
    if stop.softmax:
        return [_of_unit("activity", (stop.layer, k), float(y)) for k, y in enumerate(trace.outputs)]
    if stop.phase == Phase.ERROR:
        return [Question("error", "error", trace.error)]
    return [Question("error_after", "error_after", trace.error_after)] if stop.phase == Phase.AFTER else []


def is_frozen(trace: Trace, stop: Stop) -> bool:
    return stop.link is not None and trace.network.layout.weight_number(stop.link) is None
