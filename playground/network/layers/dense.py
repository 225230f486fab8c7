"""The dense layer, in which every unit sees every unit of the layer before (PRML 5.1, NNDL 4.3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from playground.arrays import Array
from playground.messages import mark
from playground.network.layers.base import Factors, Place, WeightedLayer
from playground.network.layers.export import Operator, Stage, activity
from playground.network.layers.listing import Operands, Rules
from playground.network.links import BIAS
from playground.network.operations import Operation, Tape
from playground.network.speed import ones


@dataclass(frozen=True, slots=True)
class WeightedSum:
    """a = Σ W z + b (PRML 5.48). The sum has more than one term only if there are skip links."""

    sources: tuple[tuple[int, int], ...]  # (node, matrix)
    bias: int | None

    def forward(self, tape: Tape) -> Array:
        a: Any = None if self.bias is None else tape.matrices[self.bias]
        for node, matrix in self.sources:
            a = tape.arithmetic.times_plus(tape.matrices[matrix], tape.nodes[node], a)  # W z + a
        return a  # type: ignore[no-any-return]

    def backward(self, tape: Tape, result: Array, delta: Array) -> None:
        times, gradients = tape.arithmetic.times, tape.gradients
        for node, matrix in self.sources:
            gradients[matrix] = times(delta, tape.nodes[node].mT)  # ∂E/∂W = δ zᵀ (PRML 5.53)
            if node or tape.reaches_inputs:  # Node 0 holds the inputs.
                tape.send_back(node, times(tape.matrices[matrix].mT, delta))  # ∂E/∂z = Wᵀ δ (PRML 5.56)
        if self.bias is not None:
            gradients[self.bias] = times(delta, ones(delta.shape[-1]))  # The bias is the weight of a 1.

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(node for node, _ in self.sources)


_IN_TORCH = """\
def linear(weight, bias=None):
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias=bias is not None, dtype=torch.float64)
    layer.weight = nn.Parameter(weight.clone())
    if bias is not None:
        layer.bias = nn.Parameter(bias.clone())
    return layer"""


class Dense(WeightedLayer, frozen=True, tag="dense"):
    label: ClassVar[str] = mark("dense")
    backward_note: ClassVar[str] = mark(
        "The deltas of the units it feeds come back along the weights, and its own slope scales their sum."
    )
    has_free_links: ClassVar[bool] = True
    torch_helpers: ClassVar[tuple[str, ...]] = (_IN_TORCH,)

    def fan_in(self, place: Place, source_units: int) -> int:
        return source_units

    def joins(self, place: Place, unit: int, source_unit: int) -> bool:
        return True

    def operation(self, place: Place, nodes: Mapping[int, int], matrices: Mapping[int, int]) -> Operation:
        sources = tuple((node, matrices[source]) for source, node in nodes.items())
        return WeightedSum(sources, matrices.get(BIAS))

    def incoming(self, place: Place, weights: Array, below: Array, unit: int, piece: int) -> Factors:
        return weights[piece, unit], below

    def outgoing(
        self, place: Place, weights: Array, below: Array, source_unit: int, deltas: Array
    ) -> Factors:
        return weights[:, :, source_unit], deltas

    def multiplied(self, place: Place, below: Array, unit: int, source_unit: int) -> Array:
        return below[[source_unit]]

    def in_listing(self, names: Operands) -> Rules:
        below, back = names.below, f"{names.weights}.T @ {names.delta}"
        if names.maps:
            below, back = f"{below}.reshape({names.maps.size}, -1)", f"({back}).reshape({below}.shape)"
        return Rules(f"{names.weights} @ {below}", back, f"{names.delta} @ {below}.T")

    def in_numpy(self, stage: Stage) -> str:
        terms = []
        for source, matrix in stage.sources.items():
            flat = f".reshape(-1, {matrix.values.shape[1]})" if source in stage.sources_with_maps else ""
            terms.append(f"{activity(source)}{flat} @ {matrix.name}.T")
        return " + ".join(terms)

    def torch_modules(self, stage: Stage) -> dict[str, str]:
        modules = {}
        for source, matrix in stage.sources.items():
            bias = f", {stage.bias.name}" if stage.bias is not None and source == stage.number - 1 else ""
            modules[stage.module(matrix)] = f"linear({matrix.name}{bias})"
        return modules

    def in_torch(self, stage: Stage) -> str:
        return " + ".join(
            f"{stage.module(matrix)}({activity(source)}{'.flatten(1)' * (source in stage.sources_with_maps)})"
            for source, matrix in stage.sources.items()
        )

    def in_onnx(self, op: Operator, stage: Stage, activities: Sequence[str]) -> str:
        total: list[Any] = [] if stage.bias is None else [stage.bias]
        for source, matrix in stage.sources.items():
            z = op("Flatten", activities[source]) if source in stage.sources_with_maps else activities[source]
            total = [op("Gemm", z, matrix, *total, transB=1)]
        return str(total[0])
