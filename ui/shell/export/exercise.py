"""The questions of a walk as a sheet to hand out, and the worked solution with their answers."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

from msgspec import structs

from playground.course.practice.matrix_questions import blanks_in
from playground.course.practice.questions import Question, can_ask, can_ask_matrices, is_frozen, questions_at
from playground.course.practice.record import Exercise
from playground.messages import Refusal, mark
from playground.progress import Progress
from playground.topics.backprop.matrix_algebra import Matrix
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import Walk, stops_of, walk_to

from ...base.text import tr
from ...figures import names
from ...figures.explanation import Explanation, Row, equation
from ...figures.matrix_layout import MatrixGrid
from ...figures.notation import Math, Notation, joined
from ...pages.backprop.matrices.symbols import MatrixSymbols
from ...pages.backprop.practice.wording import given_target_weights, posed
from ...pages.backprop.wording import explain_stop
from ...runtime.options import Options
from . import matrix_solution
from .additions import given_additions
from .solution import (
    MatrixLine,
    MatrixSection,
    Section,
    Solution,
    given_weights,
    require_short,
    setting_of,
    work_out,
)

_BLANK = Math("_" * 12, r"\underline{\hspace{5em}}")
_EMPTY_MATRIX = r"\left[\begin{array}{c} \hspace{8em} \\ \\ \end{array}\right]"
_OF_MATRICES = (Phase.FORWARD, Phase.BACKWARD, Phase.GRADIENT, Phase.UPDATE)
_QUESTIONS_PER_ROW = 3
TASKS = {
    Phase.FORWARD: (mark("1. Forward"), mark("Work out each unit’s net input and activity.")),
    Phase.ERROR: (mark("2. Error"), mark("Work out the error for this example.")),
    Phase.BACKWARD: (
        mark("3. Deltas"),
        mark("A delta is the derivative of the error by a unit’s net input."),
    ),
    Phase.GRADIENT: (mark("4. Gradients"), mark("Work out the derivative of the error by each weight.")),
    Phase.UPDATE: (mark("5. Update"), mark("Take one step of gradient descent.")),
    Phase.AFTER: (mark("6. Error after the update"), mark("Send the same example through the new weights.")),
}


def all_questions(walk: Walk, as_matrices: bool = False) -> list[tuple[Phase, Question]]:
    """Each question builds on the earlier ones, so a walk is refused if some step has no question."""
    require_short(walk)
    trace, found = walk.trace, dict[str, tuple[Phase, Question]]()
    for stop in stops_of(trace.project, "weight"):
        questions = questions_at(trace, stop)
        if not can_ask(trace) or not (questions or stop.phase == Phase.INPUT or is_frozen(trace, stop)):
            raise Refusal(
                "A sheet needs a question for every step: a small dense network with plain gradient descent "
                "and no penalty. Practice ▸ New exercise makes one."
            )
        for question in questions:
            found.setdefault(question.key, (stop.phase, question))
    if as_matrices and not can_ask_matrices(trace):
        raise Refusal(
            "Dropout, normalization and residual links are asked by neuron only. Export the sheet by neuron."
        )
    return list(found.values())


def _tasks(walk: Walk, notation: Notation, with_answers: bool) -> list[Explanation]:
    sections = []
    for phase, group in groupby(all_questions(walk), key=lambda pair: pair[0]):
        questions, rows = [question for _, question in group], []
        # Each unit gets a row. A unit has only one delta, so the deltas of a layer share a row.
        for _, of_unit in groupby(questions, key=lambda q: q.unit[0] if q.kind == "delta" else q.unit):
            parts = [
                posed(walk.trace, each, notation, notation.number(each.answer) if with_answers else _BLANK)
                for each in of_unit
            ]
            per_row = 2 if len(parts) == _QUESTIONS_PER_ROW + 1 else _QUESTIONS_PER_ROW
            for start in range(0, len(parts), per_row):
                rows.append(Row(joined("\u2003\u2003", parts[start : start + per_row])))
        title, sentence = TASKS[phase]
        sections.append(Explanation(tr(title), "" if with_answers else tr(sentence), "", rows))
    return sections


def _matrix_tasks(walk: Walk, notation: Notation, with_answers: bool) -> list[MatrixSection]:
    """Each matrix that practice asks for. On the question sheet it is an empty box, which hides its shape."""
    all_questions(walk, as_matrices=True)
    lines: dict[Phase, list[MatrixLine]] = {phase: [] for phase in TASKS}
    for stop in stops_of(walk.trace.project, "layer"):
        step = MatrixStep.at(walk.trace, stop)
        factors = (blank.matrix for blank in blanks_in(step) if not blank.stop and not blank.veiled)
        results = (each.result for each in step.equations if each.expression)
        for matrix in dict.fromkeys((*factors, *results)):
            name = MatrixSymbols(notation, 1).name(matrix)
            empty = MatrixLine([MatrixGrid.veil(name.html)], "", rf"{name.latex} = {_EMPTY_MATRIX}")
            lines[stop.phase] += matrix_solution.given_lines([matrix], notation) if with_answers else [empty]
    advice = tr("Give each matrix with its shape.")
    return [
        MatrixSection(
            tr(title),
            "" if with_answers else f"{tr(sentence)} {advice}" if phase in _OF_MATRICES else tr(sentence),
            "",
            lines[phase],
            notation.digits,
        )
        for phase, (title, sentence) in TASKS.items()
    ]


def _given_matrices(walk: Walk, notation: Notation) -> list[Section]:
    trace, weights = walk.trace, list[Matrix]()
    for block in trace.network.layout.blocks:
        weights.append(
            Matrix("weights", block.layer, trace.matrix(block.layer, block.source)[0], block.source)
        )
    example = (each.result for each in MatrixStep.at(trace, Stop()).equations)
    parts = (
        (tr("The example"), tr("The inputs are one column, and so are the targets."), example),
        (tr("The weights"), tr("Row j of W holds the weights into unit j."), weights),
    )
    sections: list[Section] = [
        MatrixSection(title, sentence, "", matrix_solution.given_lines(matrices, notation), notation.digits)
        for title, sentence, matrices in parts
    ]
    if rules := _rules(walk, notation):
        sections.append(Explanation(tr("Also given"), "", "", rules))
    return sections


def _rules(walk: Walk, notation: Notation) -> list[Row]:
    """The other givens: activation parameters, shared weights, target weights and frozen weights."""
    project, architecture, rows = walk.trace.project, notation.architecture, []
    for layer in range(1, architecture.depth):
        if names.parameter_letter(project, layer):
            value = notation.setting(architecture.layer(layer).parameter_value)
            remark = tr("hidden layer {number}", number=layer)
            rows.append(Row(equation(notation.parameter(layer, 0), value), remark=remark))
    rows += [
        Row(equation(*map(notation.weight, group)), remark=tr("one shared weight"))
        for group in architecture.tied
    ]
    rows += [
        Row(weight, remark=tr("the target’s weight in the error"))
        for weight in given_target_weights(walk.trace, notation, range(architecture.outputs))
    ]
    if frozen := [notation.weight(link) for link, _ in architecture.frozen]:
        rows.append(Row(joined(",\u2003", frozen), remark=tr("frozen")))
    return rows


def _title(exercise: Exercise | None) -> str:
    """Only a solution has the exercise's number, with which New exercise would show every answer."""
    if exercise is None:
        return tr("Backpropagation exercise: solution")
    return tr("Backpropagation exercise {seed}: solution", seed=exercise.seed)


def _exact(options: Options) -> Options:
    """What is given is never rounded so far that the answers would change."""
    return structs.replace(options, digits=max(options.digits, 6))


def given_sections(
    walk: Walk, options: Options, colors: Mapping[str, str], as_matrices: bool
) -> list[Section]:
    notation = Notation(walk.trace.project, options.letters, _exact(options).digits, colors)
    if as_matrices:
        return _given_matrices(walk, notation)
    example = explain_stop(walk_to(walk.trace, walk.row, "weight", Stop()), _exact(options), colors)
    weights = given_weights(walk, notation)
    weights = replace(weights, rows=weights.rows + _rules(walk, notation))
    return [replace(example, symbols=""), weights, *given_additions(walk.trace, notation)]


def question_sheet(
    walk: Walk, options: Options, colors: Mapping[str, str], as_matrices: bool = False
) -> Solution:
    trace, exact = walk.trace, _exact(options)
    notation = Notation(trace.project, options.letters, exact.digits, colors)
    at_error = walk_to(trace, walk.row, "weight", Stop(Phase.ERROR, trace.network.architecture.depth))
    setting = f"{setting_of(walk)} {tr('Work to {digits} decimals.', digits=options.digits)}"
    first, error, *others = (_matrix_tasks if as_matrices else _tasks)(walk, notation, False)
    assert isinstance(error, Explanation | MatrixSection)
    error = replace(error, symbols=explain_stop(at_error, exact, colors).symbols)  # Books differ on the ½.
    given = given_sections(walk, options, colors, as_matrices)
    return Solution(tr("Backpropagation exercise"), setting, [*given, first, error, *others])


def solution_sheet(
    walk: Walk,
    options: Options,
    colors: Mapping[str, str],
    exercise: Exercise | None,
    progress: Progress,
    as_matrices: bool = False,
) -> Solution:
    """The answers as the question sheet numbers them, and then the working."""
    worked = (matrix_solution.work_out if as_matrices else work_out)(walk, options, colors, progress)
    notation = Notation(walk.trace.project, options.letters, options.digits, colors)
    answers = (_matrix_tasks if as_matrices else _tasks)(walk, notation, True)
    return Solution(_title(exercise), worked.setting, [*answers, *worked.sections])
