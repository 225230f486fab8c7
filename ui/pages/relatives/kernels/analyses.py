"""What the page asks of the engine."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

from playground.relatives.machines import KIND_LABELS, Kind, Machine, Settings
from playground.topics.relatives.contrast import Fit, Growth, growth, machine_fit, network_fit
from playground.topics.relatives.machine_settings import settings_for

from ....runtime.analysis import Analysis
from ....runtime.frame import Frame
from ....runtime.state import State
from ..options import KernelOptions, RelativesOptions

# Each machine's analysis is named by `name_of`.
NETWORK, GROWTH = "kernels_network", "kernels_growth"


def name_of(model: str) -> str:
    return f"kernels_{model}"


def options_in(frame: Frame) -> KernelOptions:
    return frame.options[RelativesOptions].kernels


def look(state: State, **changes: Any) -> None:
    state.look_within("relatives", "kernels", **changes)


def set_machines(state: State, drag: Hashable, **changes: Any) -> None:
    state.look_undoably(("relatives", "kernels"), drag, **changes)


def settings_in(frame: Frame, kind: Kind) -> Settings:
    options, own = options_in(frame), frame.project.machine
    values = [getattr(options, name) for name in ("width", "cost", "epsilon")]
    if own is not None:
        saved = own.settings.width, own.settings.cost, own.settings.epsilon
        values = [old if new is None else new for new, old in zip(values, saved, strict=True)]
    return settings_for(frame.project.dataset, kind, *values)


def machine_in(frame: Frame, kind: Kind) -> Machine | None:
    """The machine with the present settings, once it has been fitted."""
    fit = frame.found(name_of(kind), Fit)
    machine = fit.machine if fit else None
    return machine if machine and machine.settings == settings_in(frame, kind) else None


def _drawing(frame: Frame) -> tuple[Any, ...]:
    return frame.output, frame.options.plane, options_in(frame).as_slice


def _ask_machine(kind: Kind, frame: Frame) -> tuple[Any, ...]:
    return settings_in(frame, kind), options_in(frame).stage if kind == "rvm" else None, *_drawing(frame)


def _known(frame: Frame) -> Mapping[str, Any]:
    shown = (fit.machine for kind in KIND_LABELS if (fit := frame.found(name_of(kind), Fit)))
    return {"known": (*filter(None, [frame.project.machine, *shown]), *frame.document.work.machines)}


def _of_fit(fit: Fit) -> tuple[Machine, ...]:
    return (fit.machine,) if fit.machine else ()


def _of_growth(found: Growth) -> tuple[Machine, ...]:
    return tuple(machine for machine, _ in found.tallies)


ANALYSES = (
    Analysis(NETWORK, network_fit, _drawing),
    *(
        Analysis(
            name_of(kind),
            machine_fit,
            partial(_ask_machine, kind),
            hints=_known,
            follows_weights=False,
            machines_to_store=_of_fit,
        )
        for kind in KIND_LABELS
    ),
    Analysis(
        GROWTH,
        growth,
        lambda frame: (tuple(settings_in(frame, kind) for kind in KIND_LABELS),),
        hints=_known,
        follows_weights=False,
        machines_to_store=_of_growth,
    ),
)
