"""What a layer is given in order to write itself into an exported model."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from playground.arrays import Array, Indices
from playground.network.layers.normalization import Norm
from playground.network.maps import Windows


@dataclass(frozen=True)
class Weights:
    """A matrix `[to, from]`, kernels `[to, from, row, column]` or a vector, named as in every format."""

    name: str
    values: Array
    # Each entry's place in the weight vector: the same for tied links, -1 for absent and frozen ones.
    numbers: Indices


@dataclass(frozen=True)
class Normalization:
    kind: Norm
    epsilon: float
    # γ and β, for each net input or each map of net inputs.
    scale: Weights
    shift: Weights
    # Batch normalization's running mean and variance. Layer normalization has none.
    statistics: tuple[Weights, ...]

    @property
    def arrays(self) -> tuple[Weights, ...]:
        return self.scale, self.shift, *self.statistics


@dataclass(frozen=True)
class Stage:
    """The numbers of one layer, which computes `function(net input, parameter)`.

    In an exported model the examples are rows, and maps are arrays `[example, map, row, column]`.
    """

    number: int
    windows: Windows | None
    # The weights from each layer that feeds it, and which of those layers are maps.
    sources: dict[int, Weights]
    sources_with_maps: frozenset[int]
    bias: Weights | None
    function: str
    # γ or β, fixed or learned; for maxout, the number of pieces.
    parameter: Weights | float | None
    norm: Normalization | None = None
    dropout: float = 0.0
    # The layer whose activities are added to this one's.
    residual: int | None = None

    @property
    def weights(self) -> list[Weights]:
        parts = (*self.sources.values(), self.bias, *(self.norm.arrays if self.norm else ()), self.parameter)
        return [part for part in parts if isinstance(part, Weights)]

    @property
    def given(self) -> str:
        """The name of this layer's input in the exported Python code."""
        return "image" if self.number == 1 and self.windows else activity(self.number - 1)

    def module(self, matrix: Weights | None = None) -> str:
        """In PyTorch, the name of the layer's module, or of the one that holds a skip link's matrix."""
        return f"self.layer{self.number if matrix is None else matrix.name.removeprefix('W')}"

    @property
    def norm_module(self) -> str:
        return f"self.norm{self.number}"


def activity(layer: int) -> str:
    """The name of a layer's activities in the exported Python code."""
    return f"z{layer}" if layer else "x"


class Operator(Protocol):
    """Adds an ONNX node and returns its result's name. An input that is not a name becomes a constant."""

    is_double: bool

    def __call__(self, kind: str, /, *inputs: Any, **attributes: Any) -> str: ...


NUMPY_WINDOWS = '''\
def windows(maps, side, stride):
    """The square patch at each position: [example, map, row, column, row in patch, column in patch]."""
    everywhere = np.lib.stride_tricks.sliding_window_view(maps, (side, side), axis=(2, 3))
    return everywhere[:, :, ::stride, ::stride]'''


def onnx_on_windows(op: Operator, kind: str, stage: Stage, maps: str) -> str:
    """Add a `Conv` or pooling node. onnxruntime has these for float32 only."""
    windows = stage.windows
    assert windows is not None
    if stage.number == 1:
        maps = op("Reshape", maps, np.array([0, *windows.source]))  # 0 keeps the number of examples.
    return op(
        kind,
        maps,
        *stage.sources.values(),
        *filter(None, [stage.bias]),
        kernel_shape=[windows.kernel] * 2,
        strides=[windows.stride] * 2,
        pads=[windows.padding] * 4,
    )


def onnx_patches(op: Operator, maps: str, units: Indices) -> str:
    """Gather the patches by index, for float64. The padding's index −1 reads a 0 that is appended."""
    return op("Gather", op("Pad", op("Flatten", maps), np.array([0, 0, 0, 1])), units, axis=1)
