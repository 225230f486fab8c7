"""Each step of backprop as equations between whole matrices (NNDL 4.4), with the numbers of the tape."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playground.arrays import Array, Indices
from playground.network.heads import MixtureHead
from playground.network.layers.subsampling import Subsample
from playground.network.layout import Block
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link
from playground.network.operations import Activate
from playground.topics.backprop.choices import Part
from playground.topics.backprop.matrix_additions import Additions, parts_at
from playground.topics.backprop.matrix_algebra import (
    Cell,
    ColumnSum,
    Entrywise,
    Equation,
    Expression,
    Function,
    Matrix,
    Product,
    Rearranged,
    Role,
    Scaled,
    cell_for,
)
from playground.topics.backprop.matrix_update import update_equations
from playground.topics.backprop.stops import Phase, Stop, link_stop, unit_stop
from playground.topics.backprop.trace import Trace
from playground.training.penalties.regularization import L2


def _added(parts: list[Expression]) -> Expression:
    return parts[0] if len(parts) == 1 else Entrywise("+", *parts)


def _each(count: int) -> Indices:
    """The table in which every unit is made of itself."""
    return np.arange(count)[None]


class _Equations:
    """Writes the equations of one layer."""

    def __init__(self, trace: Trace, layer: int) -> None:
        self.trace, self.layer, self.architecture = trace, layer, trace.network.architecture
        self.head, self.depth = trace.project.objective.head, self.architecture.depth
        self.blocks = [block for block in trace.network.layout.blocks if block.layer == layer]

    @cached_property
    def additions(self) -> Additions:
        return Additions(self.trace, self.layer, self._of_units)

    def _positions(self, layer: int) -> int:
        return self.architecture.positions(layer) if self.architecture.windows(layer) else 1

    def _of_units(self, role: Role, layer: int, values: Array, positions: int | None = None) -> Matrix:
        """`values` are `(units, examples)`, as on the tape."""
        positions = positions or self._positions(layer)
        by_map = values.reshape(-1, positions, values.shape[1]).swapaxes(1, 2)
        return Matrix(role, layer, by_map.reshape(len(by_map), -1), positions=positions)

    def _activities(self, layer: int, positions: int | None = None) -> Matrix:
        return self._of_units("activity", layer, self.trace.batch_activities(layer), positions)

    def _net_inputs(self) -> Matrix:
        return self._of_units("net_input", self.layer, self.trace.batch_net_inputs(self.layer))

    def _deltas(self, layer: int) -> Matrix:
        return self._of_units("delta", layer, self.trace.batch_deltas(layer))

    def _targets(self) -> Matrix:
        return Matrix("target", self.depth, self.trace.batch.targets)

    def _weights(self, layer: int, source: int, after: bool = False) -> Matrix:
        values = self.trace.matrix(layer, source, after)
        return Matrix("weights", layer, values.reshape(-1, values.shape[2]), source, is_new=after)

    def _by_weight(self, role: Role, block: Block, numbers: Array) -> Matrix:
        values = self.trace.by_slot(numbers, block.layer, block.source).reshape(block.shape)
        return Matrix(role, block.layer, values, block.source)

    def _patches(self) -> Matrix:
        """What a convolution multiplies by: one column for each window, with the activities under it."""
        windows = self.architecture.windows(self.layer)
        assert windows is not None
        patches = windows.cut(self.trace.batch_activities(self.layer - 1))
        return self._of_units("patches", self.layer, patches.reshape(-1, self.trace.batch.size))

    def _maps_below(self) -> Matrix:
        return self._activities(self.layer - 1, self.architecture.positions(self.layer - 1))

    def _multiplied(self, block: Block) -> Matrix:
        return self._patches() if block.windows else self._activities(block.source, positions=1)

    def inputs(self) -> list[Equation]:
        return [Equation(self._activities(0)), Equation(self._targets())]

    def forward(self) -> list[Equation]:
        layer, windows = self.architecture.layer(self.layer), self.architecture.windows(self.layer)
        activities, size = self._activities(self.layer), self.architecture.sizes[self.layer]
        if not layer.has_weights:
            pools = np.transpose([windows.pool(unit) for unit in range(size)]) if windows else None
            below = self._maps_below() if windows else self._activities(self.layer - 1, positions=1)
            return [Equation(activities, Function((below,), pools, activities))]
        equations = self.weighted_sums()
        if self.layer == self.depth and self.head.couples_outputs:  # That has a stop of its own.
            return equations
        pieces = np.arange(layer.pieces * size).reshape(-1, size)
        return [*equations, Equation(activities, Function((equations[-1].result,), pieces, activities))]

    def weighted_sums(self) -> list[Equation]:
        equations, terms, windows = (
            list[Equation](),
            list[Expression](),
            self.architecture.windows(self.layer),
        )
        for block in self.blocks:
            if block.source == BIAS:
                terms.append(self._weights(self.layer, BIAS))
            elif block.source >= 0:
                terms.append(
                    Product(self._weights(self.layer, block.source), below := self._multiplied(block))
                )
                if windows:
                    cut = Rearranged(
                        "patches", self._maps_below(), windows.patches.reshape(1, -1), below.positions
                    )
                    equations.append(Equation(below, cut))
        return [*equations, Equation(self._net_inputs(), _added(terms))]

    def coupled_outputs(self) -> list[Equation]:
        outputs = self._activities(self.depth)
        return [Equation(outputs, Function((self._net_inputs(),), None, outputs))]

    def _log_terms(self) -> Matrix:
        assert isinstance(self.head, MixtureHead)
        values = self.head.log_terms(self.trace.batch_net_inputs(self.depth), self.trace.batch.targets)
        return Matrix("log_term", self.depth, values)

    def densities(self) -> list[Equation]:
        terms = self._log_terms()
        return [Equation(terms, Function((self._activities(self.depth), self._targets()), None, terms))]

    def responsibilities(self) -> list[Equation]:
        assert isinstance(self.head, MixtureHead)
        values = self.head.responsibilities(self.trace.batch_net_inputs(self.depth), self.trace.batch.targets)
        shares = Matrix("responsibility", self.depth, values)
        return [Equation(shares, Function((self._log_terms(),), None, shares))]

    def errors(self, after: bool) -> list[Equation]:
        trace = self.trace
        outputs = Matrix("activity", self.depth, trace.batch_activities(self.depth, after), is_new=after)
        errors = Matrix("error", self.depth, trace.batch_errors(after)[None], is_new=after)
        equations = [Equation(errors, Function((outputs, self._targets()), None, errors))]
        if trace.batch.size > 1:
            mean = Matrix("mean_error", self.depth, np.array([[trace.mean_error(after)]]), is_new=after)
            equations.append(Equation(mean, self._averaged(ColumnSum(errors))))
        return equations

    def _averaged(self, total: Expression) -> Expression:
        return total if (size := self.trace.batch.size) == 1 else Scaled("mean", 1 / size, total)

    def output_deltas(self) -> list[Equation]:
        head, deltas = self.head, self._deltas(self.depth)
        outputs, targets = self._activities(self.depth), self._targets()
        if head.is_density:
            return [Equation(deltas, Function((outputs, targets), None, deltas))]
        if head.loss == "squared" and head.couples_outputs:
            return [self._through_jacobian(deltas, targets)]
        factors: list[Expression] = [Entrywise("−", outputs, targets)]
        if head.target_weights:
            factors.insert(0, Matrix("target_weight", self.depth, np.array(head.target_weights)[:, None]))
        if head.loss == "squared" and head.is_bounded:
            slopes = head.pull_back(outputs.values, np.ones(outputs.values.shape))
            factors.insert(0, Matrix("slope", self.depth, slopes))
        product = factors[0] if len(factors) == 1 else Entrywise("⊙", *factors)
        return [Equation(deltas, product if head.error_factor == 1 else Scaled("number", 2, product))]

    def _through_jacobian(self, deltas: Matrix, targets: Matrix) -> Equation:
        """Softmax's slopes fill a whole matrix, which differs by example. So this is for one alone."""
        column, y = self.trace.column, self.trace.outputs[:, None]
        jacobian = Matrix("jacobian", self.depth, self.head.pull_back(y, np.eye(len(y))))
        by_output = self.head.error_factor * (y - targets.values[:, [column]])
        gaps = Matrix("returned", self.depth, by_output, first_example=column)
        own = replace(deltas, values=deltas.values[:, [column]], first_example=column)
        return Equation(own, Product(jacobian, gaps))

    def _returned_by(self, later: int) -> Expression | None:
        """What one later layer sends back to this layer's activities. None if that is no matrix algebra."""
        trace, windows, deltas = self.trace, self.architecture.windows(later), self._deltas(later)
        operation = trace.network.operations[trace.network.net_input_node[later] - 1]
        sent: Expression
        if self.architecture.layer(later).has_weights:
            sent = Product(self._weights(later, self.layer).T, deltas)
        elif isinstance(operation, Subsample) and windows:
            shape = (windows.source.maps, windows.kernel**2, deltas.positions)
            shares = np.broadcast_to(operation.shares(trace.tape), (*shape, trace.batch.size))
            owners = np.broadcast_to(_each(shape[0] * shape[2]).reshape(shape[0], 1, -1), shape)
            repeated = Rearranged("repeat", deltas, owners.reshape(1, -1), deltas.positions)
            sent = Entrywise(
                "⊙", self._of_units("shares", later, shares.reshape(-1, trace.batch.size)), repeated
            )
        else:
            return None
        if windows:
            return Rearranged("paste", sent, windows.readers, self._positions(self.layer))
        if (positions := self._positions(self.layer)) > 1:
            return Rearranged("reshape", sent, _each(self.architecture.sizes[self.layer]), positions)
        return sent

    def _returned(self, layer: int) -> Matrix:
        return self._of_units("returned", layer, self.trace.batch_returned(layer))

    def returning(self) -> Equation:
        """What comes back to the activities: through later weights, and whole along residual links."""
        parts = [self._returned_by(later) for later in self.trace.fed_layers(self.layer)]
        parts += map(self._returned, self.trace.residual_ends(self.layer))
        return Equation(self._returned(self.layer), _added(list(filter(None, parts))) if all(parts) else None)

    def times_slopes(self, returned: Expression) -> Expression:
        if (pieces := self.architecture.layer(self.layer).pieces) > 1:
            owners = np.tile(_each(self.architecture.sizes[self.layer]), pieces)
            returned = Rearranged("repeat", returned, owners, self._positions(self.layer))
        return Entrywise(
            "⊙", self._of_units("slope", self.layer, self.trace.batch_slopes(self.layer)), returned
        )

    def hidden_deltas(self) -> list[Equation]:
        layer, (whole, terms) = self.architecture.layer(self.layer), self.returning()
        is_passed_on, returned = not layer.has_weights and layer.activation == "identity", terms or whole
        return [Equation(self._deltas(self.layer), returned if is_passed_on else self.times_slopes(returned))]

    def _error_gradient(self, block: Block, deltas: Matrix) -> Expression:
        terms: Expression = deltas
        if block.source >= 0:
            return self._averaged(Product(deltas, self._multiplied(block).T))
        if block.source in (SCALE, SHIFT):
            terms = self.additions.gradient_terms(block.source)
        if block.source == ACTIVATION_PARAMETER:
            operation, trace = self.trace.network.nonlinearity[self.layer], self.trace
            assert isinstance(operation, Activate)
            values = trace.batch_inner_adjoints(self.layer, "function") * operation.parameter_slope(
                trace.tape
            )
            terms = self._of_units("parameter_term", self.layer, values)
        return terms if deltas.values.shape[1] == 1 else self._averaged(ColumnSum(terms))

    def _from_ties(self, block: Block) -> list[Expression]:
        """What the other links of a shared weight add to each link's own gradient."""
        trace, network = self.trace, self.trace.network
        links = (link for group in self.architecture.tied for link in group)
        if not any((link.layer, link.source) == (block.layer, block.source) for link in links):
            return []
        by_slot = network.slot_gradients(trace.tape) / trace.batch.size
        whole = self._by_weight("tied", block, network.layout.gather(by_slot))
        return [replace(whole, values=whole.values - by_slot[block.slots].reshape(block.shape))]

    def _from_penalties(self, block: Block) -> list[Expression]:
        """Plain weight decay is written as λW, and any other penalty as the matrix of its gradients."""
        trace, acting = self.trace, []
        for penalty in trace.minimized.penalties:
            strengths = self._by_weight("penalty", block, penalty.strengths).values
            if any(own := set(strengths[~np.isnan(strengths)].tolist())):
                acting.append((penalty, own))
        if len(acting) == 1 and isinstance(acting[0][0], L2) and len(acting[0][1]) == 1:
            return [Scaled("decay", max(acting[0][1]), self._weights(block.layer, block.source))]
        return (
            [self._by_weight("penalty", block, np.sum(trace.gradients_of_penalties, axis=0))]
            if acting
            else []
        )

    def _gradient(self, block: Block) -> Matrix:
        return self._by_weight("gradient", block, self.trace.gradient)

    def gradients(self) -> list[Equation]:
        if self.layer == MIXTURE:  # Only its penalty moves soft sharing's mixture.
            return [Equation(self._gradient(block)) for block in self.blocks]
        deltas = self._deltas(self.layer)
        return [
            Equation(
                self._gradient(block),
                _added(
                    [
                        self._error_gradient(block, deltas),
                        *self._from_ties(block),
                        *self._from_penalties(block),
                    ]
                ),
            )
            for block in self.blocks
        ]

    def _update(self, block: Block) -> list[Equation]:
        old, new = (self._weights(block.layer, block.source, after) for after in (False, True))
        return update_equations(self.trace, block, old, new)

    def updates(self) -> list[Equation]:
        return [equation for block in self.blocks for equation in self._update(block)]


def _undivided(trace: Trace, stop: Stop) -> list[Equation]:
    """The equations of the stop's whole layer, in the order in which they are worked out."""
    writer = _Equations(trace, stop.layer)
    match stop.phase:
        case Phase.INPUT:
            return writer.inputs()
        case Phase.FORWARD:
            return writer.coupled_outputs() if stop.softmax else writer.forward()
        case Phase.ERROR | Phase.AFTER:
            return writer.densities() if stop.softmax else writer.errors(stop.phase == Phase.AFTER)
        case Phase.BACKWARD if stop.softmax:
            return writer.responsibilities()
        case Phase.BACKWARD:
            return writer.output_deltas() if stop.layer == writer.depth else writer.hidden_deltas()
        case Phase.GRADIENT:
            return writer.gradients()
        case Phase.UPDATE:
            return writer.updates()


def _part_of(source: int | None) -> Part:
    """The part in which a block of weights gets its gradient and its update."""
    return "scale" if source in (SCALE, SHIFT) else "links"


def chosen_part(parts: list[Part], wanted: Part, stop: Stop) -> Part:
    """The part of the stop's own weight if it has one, or else the wanted part, or else the first."""
    wanted = _part_of(stop.link.source) if stop.link else wanted
    return wanted if wanted in parts else parts[0]


def _in_parts(trace: Trace, stop: Stop) -> dict[Part, list[Equation]]:
    if (parts := parts_at(trace, stop)) == [""]:
        return {"": _undivided(trace, stop)}
    writer = _Equations(trace, stop.layer)
    if stop.phase == Phase.FORWARD:
        return {
            "links": writer.weighted_sums(),
            **{part: writer.additions.forward(part) for part in parts[1:]},
        }
    if stop.phase == Phase.BACKWARD:
        later = {part: writer.additions.backward(part, writer.times_slopes) for part in parts[1:]}
        return {"links": [writer.returning()], **later}
    equations = _undivided(trace, stop)
    return {
        part: [each for each in equations if _part_of(each.result.source) == part]
        or writer.additions.running_statistics()
        for part in parts
    }


@dataclass(frozen=True)
class MatrixStep:
    """The equations at one stop, and the way from their cells to the network's units and links, and back."""

    trace: Trace
    stop: Stop
    parts: dict[Part, list[Equation]]

    @staticmethod
    def at(trace: Trace, stop: Stop) -> "MatrixStep":
        return MatrixStep(trace, stop, _in_parts(trace, stop))

    @cached_property
    def equations(self) -> list[Equation]:
        return [equation for equations in self.parts.values() for equation in equations]

    @property
    def part(self) -> Part:
        """The first of its parts."""
        return next(iter(self.parts))

    def only(self, part: Part) -> "MatrixStep":
        return replace(self, parts={part: self.parts[part]})

    def slots(self, matrix: Matrix) -> Indices:
        """For a matrix in the shape of a block of weights, the slot of each cell."""
        assert matrix.source is not None
        block = self.trace.network.layout.block(matrix.layer, matrix.source)
        slots = np.arange(block.slots.start, block.slots.stop).reshape(block.shape)
        return slots.T if matrix.is_transposed else slots

    def link_at(self, matrix: Matrix, cell: Cell) -> Link:
        assert matrix.source is not None
        block, (row, column) = (
            self.trace.network.layout.block(matrix.layer, matrix.source),
            matrix.upright(cell),
        )
        return block.link(block.slots.start + row * block.shape[1] + column)

    def stop_at(self, result: Matrix, cell: Cell) -> Stop:
        """Where the reading by neuron works out a cell of a result."""
        network, stop = self.trace.network, self.stop
        if result.source is not None:
            link = self.link_at(result, cell)
            return link_stop(network, stop.phase, link) if network.architecture.has(link) else stop
        has_units = result.role != "patches" and not result.over
        if stop.softmax or stop.phase not in (Phase.FORWARD, Phase.BACKWARD) or not has_units:
            return stop
        return unit_stop(
            network, stop.phase, (stop.layer, result.place(cell)[0] % network.architecture.sizes[stop.layer])
        )

    def cell_of(self, wanted: Stop) -> tuple[Matrix, Cell]:
        """The cell of a result that belongs to a finer stop, in the followed example's column."""
        results, layout = [each.result for each in self.equations], self.trace.network.layout
        link, owner = (wanted.link, wanted.unit or 0) if self.stop.covers(wanted) else (None, 0)
        is_here = link is not None and any(each.source == link.source for each in results)
        if link is not None and is_here and self.trace.network.architecture.has(link):
            block = layout.block(link.layer, link.source)
            result = next(each for each in reversed(results) if each.source == link.source)
            return result, divmod(layout.slot(link) - block.slots.start, block.shape[1])
        result = next(each for each in results if each.role != "patches")
        rows, columns = result.values.shape
        row, column = owner if wanted.map is None else wanted.map, 0
        if result.over:
            positions = self.trace.network.architecture.positions(result.layer)
            row, column = row if wanted.unit is None else owner // positions, self.trace.column
        elif result.source is None:
            unit = row * result.positions if wanted.unit is None else owner
            row, column = cell_for(unit, self.trace.column - result.first_example, result.positions)
        return result, (row if row < rows else 0, column if column < columns else 0)
