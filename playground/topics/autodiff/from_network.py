"""A small network's error on one example, written as text that a student could have typed (NNDL 4.5.3)."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from playground.data.dataset import Point
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.architecture import Architecture
from playground.network.heads import Head
from playground.network.layers import Dense
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT, Link
from playground.project import Project
from playground.topics.autodiff.writing import written_number
from playground.topics.backprop.walk import trace_example

MAX_LINKS = 24
MAX_UNITS = 16
_SMALL = (Dense(2),)


class Names(NamedTuple):
    """The letters that the text uses. The usual ones are PRML's."""

    net: str = "a"
    activity: str = "z"
    output: str = "y"
    target: str = "t"
    error: str = "E"


USUAL_NAMES = Names()


@dataclass(frozen=True, eq=False)
class Written:
    text: str
    # The variables are the free weights. The example and the frozen weights are constants of the text.
    point: dict[str, float]
    # What the network's own backpropagation finds for the same error, without penalties.
    backprop: dict[str, float]


def why_not(project: Project) -> Refusal | None:
    layout, architecture = project.network.layout, project.network.architecture
    if project.objective.head.is_density:
        return Refusal("The error of a mixture density is too long to draw one operation at a time.")
    if architecture.image:
        return Refusal("A network that reads images is too large to draw one operation at a time.")
    if not layout.size:
        return Refusal("Every weight is frozen, so there is nothing to differentiate by.")
    if (links := int(layout.present.sum())) > MAX_LINKS:
        return Refusal(
            "This network has {count:,} weights. One operation at a time, at most {limit} can be drawn.",
            count=links,
            limit=MAX_LINKS,
        )
    if (units := sum(architecture.sizes)) > MAX_UNITS:
        return Refusal(
            "This network has {count:,} units. One operation at a time, at most {limit} can be drawn.",
            count=units,
            limit=MAX_UNITS,
        )
    return None


def small_project(project: Project) -> Project:
    """Two hidden units on the same data, or on the usual data if these have too many columns."""
    usual = Experiment(architecture=Architecture(hidden=_SMALL))
    if not project.dataset.image:
        same_data = Project.start(structs.replace(usual, data=project.experiment.data), project.dataset)
        if why_not(same_data) is None:
            return same_data
    return Project.start(usual)


class _Writer:
    def __init__(self, project: Project, names: Names) -> None:
        self._names = names
        self._project, self._architecture = project, project.network.architecture
        self._counts = Counter[str]()
        self.lines: list[str] = []
        # The name of each free weight, by its number.
        self.weights: dict[int, str] = {}

    def _name(self, letter: str) -> str:
        self._counts[letter] += 1
        return f"{letter}{self._counts[letter]}"

    def define(self, letter: str, text: str) -> str:
        name = self._name(letter)
        self.lines.append(f"{name} = {text}")
        return name

    def _weight(self, link: Link) -> str:
        letter = {BIAS: "b", ACTIVATION_PARAMETER: "p", SCALE: "g", SHIFT: "c"}.get(link.source, "w")
        if (number := self._project.network.layout.weight_number(link)) is None:
            return self.define(letter, written_number(self._project.weight(link)))
        if number not in self.weights:
            self.weights[number] = self._name(letter)
        return self.weights[number]

    def _net_input(self, layer: int, unit: int, piece: int, activities: list[list[str]]) -> str:
        terms = [
            f"{self._weight(link)} × {activity}"
            for source in self._architecture.sources(layer)
            for source_unit, activity in enumerate(activities[source])
            if self._architecture.has(link := Link(layer, unit, source, source_unit, piece))
        ]
        if self._architecture.has(bias := Link(layer, unit, BIAS, 0, piece)):
            terms.append(self._weight(bias))
        return self.define(self._names.net, " + ".join(terms) or "0")

    def layer(self, number: int, activities: list[list[str]]) -> list[str]:
        """The layer as it predicts: no unit is dropped, and the running statistics are constants."""
        layer, units = self._architecture.layer(number), range(self._architecture.sizes[number])
        # Without normalization, each unit is written out before the next one begins.
        by_unit: Iterable[list[str]] = (
            [self._net_input(number, unit, piece, activities) for piece in range(layer.pieces)]
            for unit in units
        )
        if layer.norm:
            by_unit = self._normalized(number, list(by_unit))
        results = [self._activity(number, unit, net_inputs) for unit, net_inputs in enumerate(by_unit)]
        if (earlier := self._architecture.residual_source(number)) is None:
            return results
        pairs = zip(results, activities[earlier], strict=True)
        return [self.define(self._names.activity, f"{own} + {added}") for own, added in pairs]

    def _normalized(self, number: int, by_unit: list[list[str]]) -> list[list[str]]:
        network, epsilon = (
            self._project.network,
            written_number(self._architecture.layer(number).norm_epsilon),
        )
        running, every = network.batch_norms.get(number), [a for pieces in by_unit for a in pieces]
        if running is None:
            mean = self.define("m", f"({' + '.join(every)}) / {len(every)}")
            squares = " + ".join(f"({a} − {mean})^2" for a in every)
            spread = self.define("s", f"sqrt(({squares}) / {len(every)} + {epsilon})")

        def normalized(unit: int, piece: int, a: str) -> str:
            if running is None:
                middle, width = mean, spread
            else:
                column = running.columns.start + piece * len(by_unit) + unit
                of_mean, of_variance = map(written_number, network.mode.statistics[:, column].tolist())
                middle, width = (
                    self.define("m", of_mean),
                    self.define("s", f"sqrt({of_variance} + {epsilon})"),
                )
            scale, shift = (self._weight(Link(number, unit, source, 0, piece)) for source in (SCALE, SHIFT))
            return self.define("u", f"{scale} × ({a} − {middle}) / {width} + {shift}")

        return [
            [normalized(unit, *each) for each in enumerate(pieces)] for unit, pieces in enumerate(by_unit)
        ]

    def _activity(self, number: int, unit: int, net_inputs: list[str]) -> str:
        layer = self._architecture.layer(number)
        if layer.activation == "identity":
            return net_inputs[0]
        if layer.activation == MAXOUT:
            return self.define(self._names.activity, f"max({', '.join(net_inputs)})")
        if layer.learns_parameter:
            parameter = self._weight(Link(number, unit, ACTIVATION_PARAMETER))
        else:
            parameter = written_number(layer.parameter_value)
        typed = ACTIVATIONS[layer.activation].formulas.typed
        return self.define(self._names.activity, typed.format(a=net_inputs[0], p=parameter))

    def error(self, head: Head, net_inputs: list[str], targets: list[str]) -> str:
        """As in the network, cross-entropy is written with net inputs, which avoids taking ln 0."""
        pairs = list(zip(net_inputs, targets, strict=True))
        if head.function == "softmax":
            total = self.define("s", " + ".join(f"exp({a})" for a in net_inputs))
            if head.loss == "cross_entropy":
                return " + ".join(f"{t} × (ln({total}) − {a})" for a, t in pairs)
            pairs = [(self.define(self._names.output, f"exp({a}) / {total}"), t) for a, t in pairs]
        elif head.function == "logistic":
            if head.loss == "cross_entropy":
                return " + ".join(f"softplus({a}) − {t} × {a}" for a, t in pairs)
            pairs = [(self.define(self._names.output, f"σ({a})"), t) for a, t in pairs]
        squares = [f"({y} − {t})^2" for y, t in pairs]
        for k, weight in enumerate(head.target_weights):
            squares[k] = f"{self.define('r', written_number(weight))} × {squares[k]}"
        total = " + ".join(squares)
        return total if head.error_factor == 2 else f"0.5 × ({total})"


def write_network(project: Project, example: int | Point, names: Names = USUAL_NAMES) -> Written:
    if refusal := why_not(project):
        raise refusal
    (trace, _), writer = trace_example(project, example), _Writer(project, names)
    inputs, targets = (
        [writer.define(letter, written_number(value)) for value in numbers[:, 0].tolist()]
        for letter, numbers in (("x", trace.batch.inputs), (names.target, trace.batch.targets))
    )
    activities = [inputs]
    for layer in range(1, project.network.architecture.depth + 1):
        activities.append(writer.layer(layer, activities))
    error = writer.error(project.objective.head, activities[-1], targets)
    gradient = replace(project.objective, penalties=()).gradient(project.weights, trace.batch)
    return Written(
        "\n".join([*writer.lines, f"{names.error} = {error}"]),
        {name: float(project.weights[number]) for number, name in writer.weights.items()},
        {name: float(gradient[number]) for number, name in writer.weights.items()},
    )
