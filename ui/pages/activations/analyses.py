"""What the pages ask of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator

from playground.messages import Refusal
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS, MAXOUT
from playground.progress import Progress
from playground.topics.activations.curves import Candidate, Envelope
from playground.topics.activations.net_inputs import NetInputs, activated_layers, maxout_unit, net_inputs_of
from playground.topics.activations.race import RacePlan, Runner, layers_to_change, plan_race, race

from ...runtime.analyst import Analysis
from ...runtime.asking import Question
from ...runtime.frame import Frame
from .options import ActivationsOptions

NET_INPUTS, UNIT, RACE = "activation_inputs", "activation_unit", "activation_race"


def layer_of(frame: Frame) -> int | None:
    layers, wanted = activated_layers(frame.project.network.architecture), frame.options.activations.layer
    return wanted if wanted in layers else next(iter(layers), None)


def changed_layers(frame: Frame) -> tuple[int, ...]:
    layer = None if frame.options.activations.every_layer else layer_of(frame)
    return layers_to_change(frame.project.network.architecture, layer)


def candidate(options: ActivationsOptions, name: str) -> Candidate:
    if name == MAXOUT:
        return Candidate(name, pieces=len(options.pieces))
    return Candidate(name, options.parameter_of(name) if ACTIVATIONS[name].parameter_name else None)


def candidates(options: ActivationsOptions, with_maxout: bool = False) -> tuple[Candidate, ...]:
    known = ACTIVATION_LABELS if with_maxout else ACTIVATIONS
    return tuple(candidate(options, name) for name in dict.fromkeys(options.chosen) if name in known)


def _ask_net_inputs(frame: Frame) -> Hashable:
    return layer_of(frame) if frame.options.activations.page in ("functions", "layer") else None


def _net_inputs(frame: Frame, _: Progress) -> Iterator[NetInputs]:
    layer = layer_of(frame)
    assert layer is not None
    yield net_inputs_of(frame.project, layer)


def shown_unit(frame: Frame) -> tuple[int, int, int] | None:
    """Layer, unit and input, if there is a maxout unit to draw."""
    project, options, layer = frame.project, frame.options.activations, layer_of(frame)
    if layer is None or project.dataset.image:
        return None
    settings, inputs = project.network.architecture.layer(layer), len(project.dataset.input_names)
    unit, along = (
        n if n < count else 0
        for n, count in ((options.unit, project.network.architecture.width(layer)), (options.along, inputs))
    )
    return (layer, unit, along) if settings.activation == MAXOUT else None


def _ask_unit(frame: Frame) -> Hashable:
    return shown_unit(frame) if frame.options.activations.page == "maxout" else None


def _unit(frame: Frame, _: Progress) -> Iterator[Envelope]:
    shown = shown_unit(frame)
    assert shown is not None
    yield maxout_unit(frame.project, *shown)


def race_question(frame: Frame) -> Question[RacePlan]:
    options = frame.options.activations
    try:
        plan = plan_race(frame.project, changed_layers(frame), candidates(options, True), options.epochs)
    except Refusal as refusal:
        return Question(refusal.to_keep(), options.started)
    return Question(plan, options.started)


def _ask_race(frame: Frame) -> Hashable:
    return race_question(frame).request if frame.options.activations.page == "race" else None


def _race(frame: Frame, progress: Progress) -> Iterator[tuple[Runner, ...]]:
    plan = race_question(frame).plan
    assert plan is not None
    return race(frame.project, plan, progress)


def runners(frame: Frame) -> tuple[Runner, ...]:
    """Of the race that the controls now describe, and of no earlier one."""
    return (race_question(frame).is_answered_in(frame, RACE) and frame.found(RACE, tuple)) or ()


ANALYSES: tuple[Analysis, ...] = (
    Analysis(NET_INPUTS, _ask_net_inputs, _net_inputs),
    Analysis(UNIT, _ask_unit, _unit),
    Analysis(RACE, _ask_race, _race, follows_weights=False, stands_alone=True),
)
