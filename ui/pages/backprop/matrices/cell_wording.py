"""One cell of a matrix in words, and its sum written out."""

from dataclasses import replace

from playground.network.activations import ACTIVATIONS, GELU_ARGUMENT
from playground.network.links import MIXTURE
from playground.topics.backprop.matrix_algebra import (
    Cell,
    ColumnSum,
    Entrywise,
    Equation,
    Expression,
    Function,
    Matrix,
    Negated,
    Product,
    Ratio,
    Rearranged,
    Root,
    Scaled,
    Spread,
    Squared,
)
from playground.topics.backprop.matrix_groups import GroupMean, Repeated
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase, unit_stop
from playground.topics.backprop.walk import Walk, at_column, walk_to

from ....base.text import tr
from ....figures import names
from ....figures.explanation import Row, Writer, added, bracket_remark, equation
from ....figures.notation import Math, Notation, formula, joined, number_text, symbol
from ..error_wording import error_working
from ..mixture_wording import log_term_row
from ..wording import explain
from .symbols import ROUTES, STATISTICS, TONES, MatrixSymbols

# A root or a division magnifies their rounding, so they keep their significant digits.
_SPREADS = ("variance", "kept_variance", "spread")
# The roles whose rows are not a layer's units.
_WITHOUT_UNITS = ("patches", "shares", "jacobian", "log_term", "responsibility", "error", "mean_error")
# The letter of one entry of an optimizer's memory, where it is not v.
_REMEMBERED = {"mean": "m\u0302", "square": "v\u0302"}
# Adam and RMSProp divide one small number by another, so these keep their significant digits.
_PRECISE = ("mean", "square", "running_mean", "running_square")


def _ink(matrix: Matrix) -> str:
    return tone if (tone := TONES.get(matrix.role, "")) != "faint" else ""


class CellWording:
    def __init__(self, walk: Walk, step: MatrixStep, notation: Notation) -> None:
        self._walk, self._step, self._notation = walk, step, notation
        self._writer, self._symbols = (
            Writer(walk, notation, False),
            MatrixSymbols(notation, walk.trace.batch.size),
        )

    def _unit(self, matrix: Matrix, cell: Cell) -> tuple[int, int]:
        """A cell's unit, and which of its pieces it is."""
        architecture = self._notation.architecture
        row = cell[0] * architecture.positions(matrix.layer) if matrix.over else matrix.place(cell)[0]
        piece, unit = divmod(row, architecture.sizes[matrix.layer])
        return unit, piece

    def subject(self, matrix: Matrix, cell: Cell) -> str:
        """What a cell belongs to: a link, or a unit and an example."""
        project, book, row = self._notation.project, self._notation.book, cell[0]
        if matrix.source is not None:
            return names.link_name(project, self._step.link_at(matrix, cell), book)
        parts = []
        if matrix.over == "examples":
            unit, positions = (
                self._unit(matrix, cell)[0],
                project.network.architecture.positions(matrix.layer),
            )
            if project.network.architecture.windows(matrix.layer):
                return names.map_name(matrix.layer, unit // positions)
            return names.unit_name(project, (matrix.layer, unit), book)
        if matrix.over:
            parts.append(tr("hidden layer {number}", number=matrix.layer))
        elif matrix.role in ("target", "target_weight"):
            parts.append(self._notation.output_names[row])
        elif matrix.role in ("log_term", "responsibility"):
            parts.append(tr("component {number}", number=row + 1))
        elif matrix.role in ("patches", "shares"):
            entry, place = matrix.upright(cell)
            parts.append(
                tr("entry {entry} of window {window}", entry=entry + 1, window=place % matrix.positions + 1)
            )
        elif matrix.role not in _WITHOUT_UNITS:
            parts.append(names.unit_name(project, (matrix.layer, self._unit(matrix, cell)[0]), book))
        among = self._walk.trace.among
        if among and matrix.role not in ("jacobian", "mean_error", "target_weight"):
            parts.append(tr("example {number} of the batch", number=matrix.place(cell)[1] + 1))
        return ", ".join(parts)

    def _state_of_link(self, matrix: Matrix, cell: Cell) -> str:
        if matrix.source is None:
            return ""
        link, network = self._step.link_at(matrix, cell), self._walk.trace.network
        if not network.architecture.has(link):
            return tr("There is no such link, so it counts as 0 and stays 0.")
        if network.layout.weight_number(link) is None:
            return tr("frozen, so it stays as it is")
        count = len(network.architecture.tied_with(link))
        return tr("shared by {count} links", count=count) if count > 1 else ""

    def read_out(self, matrix: Matrix, cell: Cell) -> str:
        place = tr("row {row}, column {column}", row=cell[0] + 1, column=cell[1] + 1)
        parts = dict.fromkeys((place, self.subject(matrix, cell), self._state_of_link(matrix, cell)))
        return " · ".join((number_text(matrix.at(cell), max(self._notation.digits, 4)), *filter(None, parts)))

    def _name(self, matrix: Matrix, cell: Cell) -> Math:
        notation, layer = self._notation, matrix.layer
        if matrix.source is not None:
            link = self._step.link_at(matrix, cell)
            has_name = notation.architecture.has(link) or layer == MIXTURE
            weight = (
                notation.weight(link)
                if has_name
                else notation.weight_between(layer, link.unit, link.source, link.source_unit, link.piece)
            )
            if matrix.role == "gradient":
                return formula("∂{E}/∂{w}", E=notation.objective, w=weight)
            return weight if matrix.role == "weights" else symbol(_REMEMBERED.get(matrix.role, "v"))
        match matrix.role:
            case "activity":
                return notation.activity(layer, self._unit(matrix, cell)[0])
            case "net_input":
                return notation.net_input(layer, *self._unit(matrix, cell))
            case "delta":
                return notation.delta(layer, *self._unit(matrix, cell))
            case "standardized":
                return notation.standardized(layer, *self._unit(matrix, cell))
            case "argument":
                return notation.argument(layer, *self._unit(matrix, cell))
            case "function":
                return notation.function_value(layer, self._unit(matrix, cell)[0])
            case "dropped":
                return notation.toned(
                    symbol("d", str(self._unit(matrix, cell)[0] + 1), f"({layer})"), "forward"
                )
            case "returned" if layer < notation.architecture.depth:
                by = self._name(replace(matrix, role=matrix.of), cell)
                return formula("∂{E}/∂{by}", E=notation.error, by=by)
            case role if role in ROUTES:
                return notation.toned(symbol("δ", ROUTES[role]), "backward")
            case role if role in STATISTICS:
                letter, above, below = STATISTICS[role]
                own = notation.owner(layer, *self._unit(matrix, cell)) if matrix.over == "examples" else ""
                return symbol(letter, ",".join(filter(None, (below, own))), above)
            case "target":
                return notation.target(cell[0])
            case "patches":
                return symbol("p", f"{cell[0] + 1},{cell[1] + 1}")
            case _:
                return self._symbols.name(matrix)

    def _factor(self, part: Expression, cell: Cell) -> Math:
        terms = self._terms(part, cell)
        is_difference = isinstance(part, Entrywise) and part.sign == "−"
        return formula("[{sum}]", sum=added(terms)) if len(terms) > 1 or is_difference else added(terms)

    def _terms(self, part: Expression, cell: Cell) -> list[Math]:
        """The expression at one cell, in numbers, as the terms of a sum."""
        notation, writer = self._notation, self._writer
        match part:
            case Matrix() if part.role in _SPREADS:
                return [notation.precise(part.at(cell), _ink(part))]
            case Matrix():
                write = notation.precise if part.role in _PRECISE else notation.factor
                return [write(part.at(cell), _ink(part))]
            case Product():
                return writer.products(part.terms(cell), _ink(part.left), _ink(part.right))
            case Rearranged(operand=Product() as product):
                return writer.products(part.terms(cell), _ink(product.left), _ink(product.right), True)
            case Rearranged():
                sources = part.sources(cell)
                if len(sources) == 1:
                    return self._terms(part.operand, sources[0])
                values = [part.operand.at(source) for source in sources]
                return writer.folded(values, lambda n: self._factor(part.operand, sources[n]), True)
            case ColumnSum():
                row = part.operand.whole()[cell[0]]
                return writer.folded(row, lambda n: self._factor(part.operand, (cell[0], n)))
            case Repeated():
                return self._terms(part.operand, part.groups.of(cell))
            case GroupMean():
                group = part.terms(cell)
                terms = writer.folded(group, lambda n: self._factor(part.operand, part.source(cell, n)))
                return [formula(f"[{{sum}}] / {len(group)}", sum=added(terms))]
            case Negated():
                return [formula("−{x}", x=self._factor(part.operand, cell))]
            case Ratio():
                top = [notation.setting(part.top)] * (part.top != 1)
                above = joined(" × ", [*top, self._factor(part.operand, cell)])
                return [formula("{x} / {k}", x=above, k=notation.setting(part.bottom))]
            case Spread():
                return [
                    formula("√[{v} + {e}]", v=self._factor(part.operand, cell), e=notation.setting(part.tiny))
                ]
            case Entrywise(sign="+"):
                return [term for each in part.parts for term in self._terms(each, cell)]
            case Entrywise(sign="/", parts=[Entrywise(sign="−") as centered, Repeated() as spread]):
                # Dividing by a small s magnifies the rounding of a − μ, so those get more decimals.
                one, other = (
                    notation.dividend(each.at(cell), spread.at(cell) / 10, "forward")
                    for each in centered.parts
                )
                return [formula("[{a} − {m}] / {s}", a=one, m=other, s=self._factor(spread, cell))]
            case Entrywise():
                sign = " × " if part.sign == "⊙" else f" {part.sign} "
                return [joined(sign, (self._factor(each, cell) for each in part.parts))]
            case Scaled(name="mean"):
                return [formula(f"{{sum}} / {writer.trace.batch.size}", sum=self._factor(part.operand, cell))]
            case Scaled():
                return [
                    formula("{k} × {x}", k=notation.setting(part.factor), x=self._factor(part.operand, cell))
                ]
            case Squared():
                template = "{x}²" if isinstance(part.operand, Matrix) else "({x})²"
                return [formula(template, x=self._factor(part.operand, cell))]
            case Root():
                return [formula("√{v}", v=self._factor(part.operand, cell)), notation.setting(part.tiny)]
        raise NotImplementedError

    def _by_neuron(self, result: Matrix, cell: Cell) -> list[Row]:
        """An activation, an error and a mixture are worked out as the reading by neuron does it."""
        stop, (number, example) = self._step.stop, result.place(cell)
        trace, row = at_column(self._walk, example)
        mixture = names.mixture_head(trace.project)
        is_mixture_part = mixture and stop.phase == Phase.FORWARD and number >= mixture.components
        if stop.phase in (Phase.FORWARD, Phase.BACKWARD) and (not stop.softmax or is_mixture_part):
            stop = unit_stop(trace.network, stop.phase, (stop.layer, number))
        writer = Writer(walk_to(trace, row, "node", stop), self._notation, False)
        if result.role == "error":
            return error_working(writer, result.is_new, result.at(cell))[1]
        if result.role == "log_term":
            return [log_term_row(writer, number)]
        return [explain(writer).rows[number if stop.softmax else -1]]

    def _activation(self, function: Function, cell: Cell) -> Row:
        """The activation in a layer with additions, where it need not start or end where it usually does."""
        notation, result, (argument,) = self._notation, function.result, function.operands
        layer, values = result.layer, [argument.at(source) for source in function.sources(cell)]
        template, parts = "max({a})", {"a": joined(", ", map(notation.number, values))}
        if len(values) == 1:
            settings, trace = notation.architecture.layer(layer), self._walk.trace
            template = ACTIVATIONS[settings.activation].formulas.value.replace("{u}", GELU_ARGUMENT)
            parameter = trace.activation_parameter((layer, self._unit(result, cell)[0]))
            write = notation.factor if settings.learns_parameter else notation.setting
            parts |= {"A": notation.factor(values[0]), "p": write(parameter)}
        sides = (
            self._name(result, cell),
            formula(template, **parts),
            notation.number(result.at(cell), "forward"),
        )
        return Row(equation(*sides), remark=bracket_remark(template))

    def working(self, own: Equation, cell: Cell, most_terms: int) -> Row:
        """How a cell of the equation's result comes about."""
        result, notation = own.result, self._notation
        self._writer.most_terms = most_terms
        if isinstance(own.expression, Function) and self._step.part:
            return self._activation(own.expression, cell)
        if isinstance(own.expression, Function):
            rows = self._by_neuron(result, cell)
            return Row(joined(",\u2003", (row.math for row in rows)), remark=rows[-1].remark)
        name, remark = self._name(result, cell), self._state_of_link(result, cell)
        value = notation.number(result.at(cell), _ink(result))
        if result.role in _PRECISE:
            value = notation.precise(result.at(cell), is_alone=True)
        if result.role in _SPREADS:
            value = notation.precise(result.at(cell), _ink(result), is_alone=True)
        if result.source is not None and self._walk.trace.update(self._step.link_at(result, cell)) is None:
            return Row(equation(name, value) if result.role == "weights" else formula(""), remark=remark)
        if own.expression is None:
            return Row(equation(name, value), remark=remark)
        numbers = added(self._terms(own.expression, cell))
        if result.is_new and (result.source is not None or result.over):
            return Row(
                equation(formula("{name} ← {numbers}", name=name, numbers=numbers), value), remark=remark
            )
        is_copy = isinstance(own.expression, Matrix) or result.role == "patches"
        return Row(equation(name, *[numbers] * (not is_copy), value), remark=remark)
