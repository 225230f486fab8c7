"""A training step as one student worked it, with their numbers in place of the right ones.

The network's own operations do the arithmetic. After each, the student's numbers replace its results. So
`slips_of` and `tolerance` read this trace like any other, and judge a step by what the student put into it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.course.practice.questions import Kind, Question
from playground.network.heads import PlainHead
from playground.network.heads.plain import LinearHead
from playground.network.operations import Tape
from playground.topics.backprop.trace import Trace


class OwnWorking(Trace):
    """For the dense networks of an exercise. It ends with the update, and has no forward pass after that."""

    def __init__(self, right: Trace, own: Mapping[Question, float]) -> None:
        vars(self).update(vars(right))
        self._own, self._matrices, self._slopes = own, {}, dict[int, Array]()
        self.tape = tape = Tape(right.tape.matrices, [self.batch.inputs], {}, list(right.tape.matrices))
        self._forward(tape)
        self._backward(tape, self._compare_with_targets())
        self.gradient = self.network.layout.gather(self.network.slot_gradients(tape))
        for question, value in own.items():
            if question.kind == "gradient":
                self.gradient[self._weight_number(question)] = value
        change, _ = self.updater.step(self.project.weights, self.gradient, self.memory)
        self.new_weights = self.project.weights + change
        self._slots_after = self.network.layout.spread(self.new_weights)

    def _weight_number(self, question: Question) -> int:
        assert question.link is not None
        number = self.network.layout.weight_number(question.link)
        assert number is not None
        return number

    def _with_own(self, kind: Kind, layer: int, column: Array) -> Array:
        column = np.array(column, dtype=float)
        for question, value in self._own.items():
            if (question.kind, question.unit[0]) == (kind, layer):
                column[question.unit[1]] = value
        return column

    def _forward(self, tape: Tape) -> None:
        network, depth = self.network, self.network.architecture.depth
        for layer in range(1, depth + 1):
            net_inputs = network.operations[network.net_input_node[layer] - 1].forward(tape)
            tape.nodes.append(self._with_own("net_input", layer, net_inputs))
            if layer < depth:
                activities = network.nonlinearity[layer].forward(tape)
                tape.nodes.append(self._with_own("activity", layer, activities))
        outputs = self._with_own("activity", depth, self.project.objective.head.output(tape.nodes[-1]))
        self._outputs = [outputs, self._outputs[1]]

    def _compare_with_targets(self) -> Array:
        """Keep the error, and give the output deltas.

        A head works both out from the net inputs. A student starts from the outputs, which may be wrong.
        """
        head, outputs, targets = self.project.objective.head, self._outputs[0], self.batch.targets
        assert isinstance(head, PlainHead)
        squared = LinearHead(loss="squared", error_factor=head.error_factor)
        deltas, depth = squared.delta(outputs, targets), self.network.architecture.depth
        if head.loss == "squared":
            self._errors = [squared.error(outputs, targets), self._errors[1]]
            slopes = head.pull_back(outputs, np.ones_like(outputs))
            self._slopes[depth] = self._with_own("slope", depth, slopes)
            return self._slopes[depth] * deltas
        # Every target is 0 or 1, so the cross-entropy adds up −ln of the chance given to each right answer.
        chances = np.where(targets == 1, outputs, 1 - outputs if head.function == "logistic" else 1.0)
        self._errors = [-np.log(chances).sum(axis=0), self._errors[1]]
        return deltas

    def _backward(self, tape: Tape, deltas: Array) -> None:
        network, weights = self.network, self.project.weights.copy()
        for question, value in self._own.items():
            if question.kind == "transposed":
                weights[self._weight_number(question)] = value
        tape.matrices = network.layout.matrices(weights)
        for layer in range(network.architecture.depth, 0, -1):
            node = network.net_input_node[layer]
            if layer < network.architecture.depth:
                self._slopes[layer] = self._with_own("slope", layer, super().batch_slopes(layer))
                deltas = self._slopes[layer] * self.batch_returned(layer)
            tape.adjoints[node] = self._with_own("delta", layer, deltas)
            network.operations[node - 1].backward(tape, tape.nodes[node], tape.adjoints[node])

    def batch_slopes(self, layer: int) -> Array:
        return self._slopes[layer]

    def asked_again(self, question: Question) -> Question:
        """The question with the answer that follows from the student's numbers."""
        match question.kind:
            case "net_input":
                answer = self.net_input(question.unit)
            case "activity":
                answer = self.activity(question.unit)
            case "error":
                answer = self.error
            case "slope":
                answer = float(self._slopes[question.unit[0]][question.unit[1], 0])
            case "delta":
                answer = self.delta(question.unit)
            case "gradient":
                answer = float(self.gradient[self._weight_number(question)])
            case "weight":
                answer = float(self.new_weights[self._weight_number(question)])
            case _:  # An entry of Wᵀ is copied from what is given.
                answer = question.answer
        return replace(question, answer=answer)
