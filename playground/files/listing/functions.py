"""A layer's activation or output function, and its backward rule, in the names of the listing."""

import numpy as np

from playground.files.listing.writer import NAME, Writer, substituted
from playground.files.models.functions import FUNCTIONS, Function
from playground.network.activations import MAXOUT

# Up to this size, neither the exponential of a net input nor the quotient of two leaves the floats' range.
_LARGEST_EXPONENT = 300


def largest_net_input(code: Writer, layer: int) -> float:
    """Of both passes, so that they are written alike."""
    return max(
        float(np.abs(code.trace.batch_inner(layer, "argument", after)).max()) for after in (False, True)
    )


def may_overflow(code: Writer, layer: int) -> bool:
    return largest_net_input(code, layer) > _LARGEST_EXPONENT


class LayerFunction:
    def __init__(self, code: Writer, layer: int) -> None:
        self._code, self._layer, own = code, layer, code.architecture.layer(layer)
        is_output = layer == code.architecture.depth
        function = FUNCTIONS[code.trace.project.objective.head.function if is_output else own.activation]
        self._function: Function = function
        self._forward = function.as_in_books or function.numpy
        if function.without_overflow and may_overflow(code, layer):
            self._forward = function.without_overflow
        # The name of the parameter if it is learned, and otherwise its number.
        self.parameter = ""
        if own.learns_parameter:
            self.parameter = f"{function.parameter}{layer}"
        elif function.parameter:
            self.parameter = repr(own.pieces if own.activation == MAXOUT else float(own.parameter_value))

    @property
    def is_identity(self) -> bool:
        return self._forward == "a"

    @property
    def reads_once(self) -> bool:
        """Whether the net input stands only once in its expression."""
        return NAME.findall(self._forward).count("a") == 1

    def _filled(self, template: str, **parts: str) -> str:
        code, layer = self._code, self._layer
        usual = {
            "a": code.argument(layer),
            "z": code.function_value(layer),
            self._function.parameter: self.parameter,
        }
        return substituted(template, **usual | parts)

    def forward(self, net_input: str) -> str:
        return self._filled(self._forward, a=net_input)

    def backward(self, returned: str) -> str:
        """The deltas, given the derivative of the error by the function's result."""
        return self._filled(self._function.backward, dz=returned)

    def by_parameter(self, returned: str) -> str:
        return self._filled(self._function.by_parameter, dz=returned)
