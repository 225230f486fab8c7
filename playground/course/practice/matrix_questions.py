"""The questions of one step in matrix form: shapes first, and then the entries, row by row.

An entry that is also asked by neuron is the very same question, so the two readings share their answers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from playground.course.practice.questions import Kind, Question, can_ask_matrices, function_of, questions_at
from playground.topics.backprop.matrix_algebra import Cell, Equation, Matrix
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase, Stop

# A larger matrix is shown, and not asked.
MOST_ENTRIES = 36


class Blank(NamedTuple):
    """A question, and the place in the equations that it fills."""

    question: Question
    matrix: Matrix
    cell: Cell = (0, 0)
    # Where the reading by neuron asks it. None if it is asked only in matrix form.
    stop: Stop | None = None
    # The keys of the questions that this one prepares. Once they are settled, it is asked no more.
    prepares: frozenset[str] = frozenset()
    # For a shape: all the matrices that would give it away.
    veiled: tuple[Matrix, ...] = ()


def _cells(matrix: Matrix) -> Iterator[Cell]:
    return ((row, column) for row, column in np.ndindex(matrix.values.shape))


def _entries(step: MatrixStep, result: Matrix) -> Iterator[Blank]:
    if result.values.size > MOST_ENTRIES or result.role == "velocity":
        return
    for cell in _cells(result):
        stop = step.stop_at(result, cell)
        if questions := questions_at(step.trace, stop):
            # A unit has its net input first and its activity last. A linear unit has one question for both.
            place = cell[0] if stop.softmax else -1 if result.role == "activity" else 0
            yield Blank(questions[place], result, cell, stop)


def _operands(equation: Equation) -> list[Matrix]:
    reads = equation.expression.reads((0, 0)) if equation.expression else ()
    return list(dict.fromkeys(matrix for matrix, _ in reads))


def _keys(blanks: list[Blank]) -> frozenset[str]:
    return frozenset(blank.question.key for blank in blanks)


def _shape(kind: Kind, matrix: Matrix, entries: list[Blank], *alike: Matrix) -> Blank:
    (rows, columns), key = matrix.values.shape, f"{kind} {matrix.layer} {matrix.source}"
    question = Question(kind, key, 0.0, (matrix.layer, -1), shape=(rows, columns))
    return Blank(question, matrix, prepares=_keys(entries), veiled=(matrix, *alike))


def _factors_of_deltas(step: MatrixStep, equation: Equation, entries: list[Blank]) -> Iterator[Blank]:
    """The transposed weights and the slopes, which the student writes down before the deltas."""
    layer, operands = step.stop.layer, _operands(equation)
    by_row = {blank.cell[0]: _keys([blank]) for blank in entries}
    for matrix in operands:
        if matrix.is_transposed and matrix.values.size <= MOST_ENTRIES:
            yield _shape("transpose_shape", matrix, entries)
            for row, column in _cells(matrix):
                if row in by_row and not np.isnan(value := float(matrix.values[row, column])):
                    key = f"transposed {matrix.layer} {layer} {row} {column}"
                    link = step.link_at(matrix, (row, column))
                    question = Question("transposed", key, value, (layer, row), link)
                    yield Blank(question, matrix, (row, column), prepares=by_row[row])
    for matrix in operands:
        if matrix.role == "slope" and function_of(step.trace, layer) != "identity":
            for row, keys in by_row.items():
                question = Question("slope", f"slope {layer} {row}", matrix.at((row, 0)), (layer, row))
                yield Blank(question, matrix, (row, 0), prepares=keys)


def blanks_in(step: MatrixStep) -> list[Blank]:
    """In the order in which they are asked. A step without any is simply shown."""
    blanks = list[Blank]()
    if not can_ask_matrices(step.trace):
        return blanks
    for equation in step.equations:
        result = equation.result
        if not (entries := list(_entries(step, result))):
            continue
        if result.role == "net_input":
            biases = [matrix for matrix in _operands(equation) if (matrix.source or 0) < 0]
            activities = [each.result for each in step.equations if each.result.role == "activity"]
            blanks.append(_shape("product_shape", result, entries, *biases, *activities))
        elif result.role == "gradient" and (result.source or 0) >= 0:
            blanks.append(_shape("gradient_shape", result, entries))
        elif step.stop.phase == Phase.BACKWARD:
            blanks += _factors_of_deltas(step, equation, entries)
        blanks += entries
    return blanks


def givens_of(step: MatrixStep, blanks: list[Blank]) -> list[Matrix]:
    """What the slopes and the transposed weights are made from. The equations do not hold it."""
    givens = [blank.matrix.T for blank in blanks if blank.question.kind == "transpose_shape"]
    if any(blank.question.kind == "slope" for blank in blanks):
        trace, layer = step.trace, step.stop.layer
        givens.append(Matrix("net_input", layer, trace.batch_net_inputs(layer)))
        if layer < trace.network.architecture.depth:
            givens.append(Matrix("activity", layer, trace.batch_activities(layer)))
    return givens
