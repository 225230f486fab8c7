"""The lines inside a hidden layer: its normalization, activation, dropout and residual link, both ways."""

from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.files.listing.functions import LayerFunction
from playground.files.listing.lines import Flow, Value
from playground.files.listing.writer import Writer, constant
from playground.messages import mark
from playground.network.layers.normalization import RUNNING_SHARE, AcrossExamples, Standardize
from playground.topics.backprop.stops import Phase, Stop

_RUNNING = {"running_mean": mark("running mean of the net inputs"), "running_var": mark("running variance")}


class InnerLines:
    """The lines inside one hidden layer, in the pass that is being written."""

    def __init__(self, code: Writer, layer: int) -> None:
        self._code, self._layer, self._trace = code, layer, code.trace
        self._settings, self._norm = code.architecture.layer(layer), code.trace.standardization(layer)
        self._function = LayerFunction(code, layer)
        self._tape = code.trace.tape_after if code.is_after else code.trace.tape
        self._measures = self._norm is not None and self._norm.measures(self._tape.mode)

    def _name(self, stem: str) -> str:
        return self._code.renewed(f"{stem}{self._layer}")

    def _assign(self, flow: Flow, name: str, columns: Array, note: str, expression: str) -> str:
        return self._write(flow, self._code.of_layer(self._layer, name, columns, note, flow), expression)

    def _write(self, flow: Flow, result: Value, expression: str) -> str:
        going_forward = self._code.going_forward(Phase.FORWARD, self._layer)
        stop = going_forward if flow == "forward" else Stop(Phase.BACKWARD, self._layer)
        return self._code.assign(stop, result, expression)

    # Normalization

    def _mean(self, of: str) -> str:
        """The mean of each group that is standardized together."""
        is_batch = isinstance(self._norm, AcrossExamples)
        axes = (("0", "1"), ("(0, 1, 2)", "(1, 2, 3)"))[bool(self._code.maps(self._layer))][is_batch]
        return f"np.mean({of}, axis={axes}, keepdims=True)"

    def _of_groups(self, name: str, numbers: Array, note: str) -> Value:
        """`numbers` have a row for each net input, or one for all of them."""
        is_batch, maps = isinstance(self._norm, AcrossExamples), self._code.maps(self._layer)
        if maps:
            numbers = numbers[:: maps.positions, None, None, :]
        return Value(name, numbers, note, "forward", is_by_example=not is_batch)

    def _running(self, stem: str, statistics: Array) -> Value:
        assert isinstance(self._norm, AcrossExamples)
        own = statistics[[*_RUNNING].index(stem), self._norm.columns]
        shape = (-1, 1, 1, 1) if self._code.maps(self._layer) else (-1, 1)
        return constant(f"{stem}{self._layer}", own.reshape(shape), _RUNNING[stem])

    def _normalize(self, norm: Standardize, a: str) -> str:
        code, layer, (means, variances) = self._code, self._layer, norm.moments(self._tape)
        if self._measures:
            mean = self._write(
                "forward", self._of_groups(self._name("mean"), means, mark("mean")), self._mean(a)
            )
            result = self._of_groups(self._name("var"), variances, mark("variance"))
            variance = self._write("forward", result, self._mean(f"({a} - {mean})**2"))
        else:
            note = mark("running statistics: constants, since one example has no variance")
            mean, variance = (
                code.give(self._running(stem, self._tape.mode.statistics), note) for stem in _RUNNING
            )
        result = self._of_groups(
            self._name("s"), np.sqrt(variances + norm.epsilon), mark("standard deviation")
        )
        tiny = repr(float(norm.epsilon)).replace("e-0", "e-")
        spread = self._write("forward", result, f"np.sqrt({variance} + {tiny})")
        numbers, name = (
            self._trace.batch_inner(layer, "standardized", code.is_after),
            code.standardized(layer),
        )
        self._assign("forward", name, numbers, mark("standardized"), f"({a} - {mean}) / {spread}")
        numbers, scaled = self._trace.batch_inner(layer, "argument", code.is_after), f"scale{layer} * {name}"
        note = mark("scaled and shifted")
        return self._assign("forward", code.argument(layer), numbers, note, f"{scaled} + shift{layer}")

    def _back_through_norm(self, returned: str) -> str:
        code, layer, trace = self._code, self._layer, self._trace
        standardized, spread = code.standardized(layer), self._name("s")
        numbers, note = trace.batch_inner_adjoints(layer, "argument"), mark("back through the activation")
        back = self._assign("backward", f"d{code.argument(layer)}", numbers, note, returned)
        numbers, note = trace.batch_inner_adjoints(layer, "standardized"), mark("back through the scale")
        back = self._assign("backward", f"d{standardized}", numbers, note, f"scale{layer} * {back}")
        if not self._measures:
            return f"{back} / {spread}"
        direct, by_mean, by_variance = trace.batch_routes(layer)
        name = self._name("via_mean")
        result = self._of_groups(name, self._one_each(by_mean), mark("the term through the mean"))
        overlap = self._mean(f"{back} * {standardized}")
        return " + ".join(
            [
                self._assign(
                    "backward", self._name("direct"), direct, mark("the direct term"), f"{back} / {spread}"
                ),
                self._write("backward", replace(result, flow="backward"), f"-{self._mean(back)} / {spread}"),
                self._assign(
                    "backward",
                    self._name("via_var"),
                    by_variance,
                    mark("the term through the variance"),
                    f"-{standardized} * {overlap} / {spread}",
                ),
            ]
        )

    def _one_each(self, columns: Array) -> Array:
        return columns[:, :1] if isinstance(self._norm, AcrossExamples) else columns[:1]

    def write_running_statistics(self) -> None:
        if not (isinstance(self._norm, AcrossExamples) and self._measures):
            return
        code, stop = self._code, Stop(Phase.UPDATE, self._layer)
        count = self._trace.batch.size * self._norm.positions
        measured = self._name("mean"), f"{self._name('var')} * {count} / {count - 1}"
        for stem, own in zip(_RUNNING, measured, strict=True):
            name = code.give(self._running(stem, self._tape.mode.statistics), mark("running statistics"))
            moved = f"{1 - RUNNING_SHARE:g} * {name} + {RUNNING_SHARE:g} * {own}"
            code.print(code.assign(stop, self._running(stem, self._trace.new_statistics), moved))

    # The whole layer

    def _masked(self, name: str) -> str:
        code, layer, mask = self._code, self._layer, self._trace.batch_mask(self._layer)
        assert mask is not None
        kept = code.give(code.of_layer(layer, f"mask{layer}", mask, mark("0 where dropout drops a unit"), ""))
        share = code.give(
            constant(f"p{layer}", float(self._settings.dropout), mark("probability of dropout"))
        )
        return f"{kept} * {name} / (1 - {share})"

    def write_forward(self, net_input: str) -> None:
        code, layer, settings = self._code, self._layer, self._settings
        argument = self._normalize(self._norm, net_input) if self._norm else net_input
        expression, note = self._function.forward(argument), mark("activities")
        if settings.dropout or settings.residual:
            numbers, name = (
                self._trace.batch_inner(layer, "function", code.is_after),
                code.function_value(layer),
            )
            expression = self._assign("forward", name, numbers, mark("the activation’s results"), expression)
        if settings.dropout:
            expression, note = self._masked(expression), mark("activities, after dropout")
        if settings.residual:
            expression += f" + {code.activity(layer - settings.residual)}"
            note = mark("activities, with the residual link")
        numbers = self._trace.batch_activities(layer, code.is_after)
        self._assign("forward", code.activity(layer), numbers, note, expression)

    def write_backward(self, returned: str) -> None:
        """`returned` is what the later weights send back to the activities."""
        code, layer, settings, trace = self._code, self._layer, self._settings, self._trace
        ends = [f"d{code.activity(later)}" for later in trace.residual_ends(layer)]
        returned = " + ".join([returned, *ends])
        # A learned parameter's gradient needs this too, and so does the layer where a residual link starts.
        if settings.learns_parameter or settings.dropout or settings.residual or ends:
            note = mark("what comes back to the activities")
            note = mark("what comes back, also along the residual link") if ends else note
            returned = self._assign(
                "backward", f"d{code.activity(layer)}", trace.batch_returned(layer), note, returned
            )
        if settings.dropout:
            numbers, name = trace.batch_inner_adjoints(layer, "function"), self.returned_to_function
            returned = self._assign(
                "backward", name, numbers, mark("back through dropout"), self._masked(returned)
            )
        deltas = self._function.backward(returned)
        if self._norm:
            deltas = self._back_through_norm(deltas)
        code.print(
            self._assign("backward", f"delta{layer}", trace.batch_deltas(layer), mark("deltas"), deltas)
        )

    @property
    def returned_to_function(self) -> str:
        """The name of ∂E/∂(the activation's result). A residual link's sum leaves it as it is."""
        code = self._code
        return "d" + (code.function_value if self._settings.dropout else code.activity)(self._layer)

    def gradient_terms(self, name: str) -> str:
        """Each unit's and example's share of the gradient of γ, β or the activation's parameter."""
        code, layer = self._code, self._layer
        if name == f"shift{layer}":
            return f"d{code.argument(layer)}"
        if name == f"scale{layer}":
            return f"(d{code.argument(layer)} * {code.standardized(layer)})"
        return f"({self._function.by_parameter(self.returned_to_function)})"
