"""The words of a question in matrix form, and of its two hints."""

from playground.course.practice.matrix_questions import Blank
from playground.course.practice.questions import Kind, function_of
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import FORMULA_HINT, OPERANDS_HINT
from playground.messages import mark
from playground.network.activations import ACTIVATIONS, GELU_ARGUMENT
from playground.network.links import BIAS
from playground.topics.backprop.matrix_steps import MatrixStep

from ....base.text import tr
from ....figures.explanation import Row, Writer, equation
from ....figures.notation import Math, Notation, formula, joined, juxtaposed, symbol
from ..forward_wording import unit_numbers
from ..practice.wording import HIDDEN, conditions, given_target_weights, posed, without_result
from .cell_wording import CellWording

_PROMPTS: dict[Kind, str] = {
    "product_shape": mark("What shape has the product, and so the net input?"),
    "transpose_shape": mark("What shape has the transposed matrix?"),
    "gradient_shape": mark("What shape has the gradient?"),
    "transposed": mark("Write down row {row} of the transposed matrix."),
    "slope": mark("Work out the vector of slopes."),
    "net_input": mark("Work out the vector of net inputs."),
    "activity": mark("Work out the vector of activities."),
    "delta": mark("Work out the vector of deltas."),
    "gradient": mark("Work out row {row} of the gradient."),
    "weight": mark("Work out row {row} of the new weights."),
    "error": mark("Work out the error."),
    "error_after": mark("These are the outputs with the new weights. Work out the error."),
}
_OF_BIASES: dict[Kind, str] = {
    "gradient": mark("Work out the gradient of the biases."),
    "weight": mark("Work out the new biases."),
}
_PRODUCT_RULE = mark("A product has the rows of its left factor, and the columns of its right one.")
_RULES: dict[Kind, str] = {
    "product_shape": _PRODUCT_RULE,
    "gradient_shape": _PRODUCT_RULE,
    "transpose_shape": mark("Transposing turns the rows into columns."),
    "transposed": mark("Row {row} of the transposed matrix is column {row} of W."),
    "net_input": mark("Multiply the marked row by the marked column, and add the bias."),
    "weight": mark("Take the learning rate times the gradient from the old weight."),
}
_FOLLOW_THE_EQUATION = mark("Put the marked entries into the equation above.")


def prompt_of(blank: Blank) -> str:
    words = (_OF_BIASES if blank.matrix.source == BIAS else _PROMPTS)[blank.question.kind]
    return tr(words, row=blank.cell[0] + 1)


def _shape_hint(step: MatrixStep, blank: Blank, hints: int) -> str:
    if hints < FORMULA_HINT:
        return prompt_of(blank)
    words, (rows, columns) = tr(_RULES[blank.question.kind]), blank.matrix.values.shape
    if hints < OPERANDS_HINT:
        return words
    if blank.question.kind == "transpose_shape":
        return f"{words} {tr('W is {shape}.', shape=f'{columns} × {rows}')}"
    inner = step.trace.network.architecture.sizes[step.stop.layer - 1] if columns == 1 else 1
    inner = 1 if blank.question.kind == "gradient_shape" else inner
    return f"{words} {tr('Here it is {shapes}.', shapes=f'({rows} × {inner})({inner} × {columns})')}"


def _function_of_unit(writer: Writer, blank: Blank, with_numbers: bool) -> Math | None:
    """The formula of an activity or a slope. None for softmax, which is no function of one net input."""
    unit, notation = blank.question.unit, writer.notation
    if (name := function_of(writer.trace, unit[0])) not in ACTIVATIONS:
        return None
    formulas = ACTIVATIONS[name].formulas
    template = formulas.slope if blank.question.kind == "slope" else formulas.value
    template = template.replace("{u}", GELU_ARGUMENT)
    if with_numbers:
        return formula(template, **unit_numbers(writer, unit))
    for letter in "aAz":  # A power would run into the layer's number.
        template = template.replace(f"{{{letter}}}²", f"({{{letter}}})²").replace(
            f"{{{letter}}}³", f"({{{letter}}})³"
        )
    net_input, activity = notation.net_input(*unit), notation.activity(*unit)
    return formula(juxtaposed(template), a=net_input, A=net_input, z=activity, p=notation.parameter(*unit))


def _settings(quiz: Quiz, notation: Notation) -> list[Math]:
    """The givens that are in no matrix."""
    question, trace = quiz.hidden[0], quiz.walk.trace
    if question.kind == "weight":
        return [equation(notation.rate, notation.setting(trace.settings.rate))]
    if question.kind in ("error", "error_after"):
        return given_target_weights(trace, notation, range(len(trace.outputs)))
    is_hidden = question.unit[0] < trace.network.architecture.depth
    if (
        question.kind in ("activity", "slope")
        and is_hidden
        and (value := trace.activation_parameter(question.unit))
    ):
        return [equation(notation.parameter(*question.unit), notation.setting(value))]
    return []


def _asked_row(quiz: Quiz, step: MatrixStep, notation: Notation, most_terms: int) -> Row:
    blank, hints, hidden = quiz.blank, quiz.attempt.hints, symbol(HIDDEN)
    assert blank is not None
    question, trace = blank.question, step.trace
    if question.shape:
        return Row(formula(""), remark=_shape_hint(step, blank, hints))
    plain = joined(",\u2003", [*_settings(quiz, notation), posed(trace, question, notation, hidden)])
    if hints < FORMULA_HINT:
        return Row(plain)
    writer = Writer(quiz.walk, notation, False)
    if question.kind in ("slope", "activity") and (
        working := _function_of_unit(writer, blank, hints >= OPERANDS_HINT)
    ):
        return Row(posed(trace, question, notation, equation(working, hidden)))
    if hints < OPERANDS_HINT:
        return Row(plain, remark=tr(_RULES.get(question.kind, _FOLLOW_THE_EQUATION), row=blank.cell[0] + 1))
    if question.kind == "transposed" and question.link:
        return Row(posed(trace, question, notation, equation(notation.weight(question.link), hidden)))
    own = next(each for each in step.equations if each.result is blank.matrix)
    return Row(
        without_result(CellWording(quiz.walk, step, notation).working(own, blank.cell, most_terms).math)
    )


def question_rows(quiz: Quiz, step: MatrixStep, notation: Notation, most_terms: int) -> list[Row]:
    """What the answer depends on, and the entry that is asked, with as much working as the hints allow."""
    return [conditions(quiz, notation), _asked_row(quiz, step, notation, most_terms)]
