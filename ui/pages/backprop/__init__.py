"""Follow one step of training forward and back. Each page is another reading of the same tape."""

from functools import partial
from typing import TYPE_CHECKING

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from . import code, why
from .options import BackpropOptions

if TYPE_CHECKING:
    from playground.topics.backprop.walk import Walk


def _matrix_step(walk: "Walk", _: object) -> object:
    from playground.topics.backprop.matrix_steps import MatrixStep  # Not needed to open the window.

    return MatrixStep.at(walk.trace, walk.stop)


_late = partial(late, __name__)
VIEW = View(
    "backprop",
    mark("Backprop"),
    "debug-step-over",
    group=0,
    pages=(
        PageEntry("neuron", mark("By neuron"), _late("neuron_page", "NeuronPage"), needs_examples=False),
        PageEntry(
            "matrices",
            mark("As matrices"),
            _late("matrices.page", "MatricesPage"),
            stride="layer",
            read=_matrix_step,
            needs_examples=False,
        ),
        why.PAGE,
        PageEntry(
            "code",
            mark("As code"),
            _late("code.page", "CodePage"),
            stride="layer",
            read=code.read,
            needs_examples=False,
        ),
    ),
    options=BackpropOptions,
    load=_late("view", "BackpropView"),
    needs="walk",
    former_name="step",
)
