"""The words of practice mode: a stop's calculation without its result, and the replies to an answer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from playground.course.books import Letters
from playground.course.practice.questions import Kind, Question, function_of
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import FORMULA_HINT, OPERANDS_HINT, Reply, Verdict
from playground.messages import mark
from playground.topics.backprop.trace import Trace

from ....base.book import LETTERS
from ....base.text import listed, short, tr
from ....figures import names
from ....figures.explanation import Explanation, Row, equation
from ....figures.matrix_layout import power_text
from ....figures.notation import Math, Notation, formula, joined, number_text, symbol
from ....runtime.options import Options
from ..error_wording import error_formula
from ..wording import explain_stop
from .givens import given_by_additions

HIDDEN = "?"
_PROMPTS: dict[Kind, str] = {
    "net_input": mark("Work out the net input."),
    "activity": mark("Work out the activity."),
    "error": mark("Work out the error."),
    "delta": mark("Work out the delta."),
    "gradient": mark("Work out the gradient."),
    "weight": mark("Work out the new weight."),
    "error_after": mark("The graph has the new weights and outputs. Work out the error."),
}
REPLIES: dict[Verdict, str] = {
    "right": mark("✓ {typed} is right."),
    "short": mark("{typed} is right as far as it goes. Give more digits, or choose fewer decimals."),
    "near": mark("✗ {typed} is close. Keep more digits as you work."),
    "wrong": mark("✗ {typed} is not it. Try again, or take a hint."),
    "sign": mark("✗ {typed} is what a wrong sign gives. Check each minus."),
    "slope": mark("✗ {typed} is what you get if the delta leaves out the slope of the activation."),
    "updated": mark(
        "✗ {typed} comes from weights that were already updated. Deltas go back along the old ones."
    ),
    "bias": mark("✗ {typed} is what you get without the bias."),
    "half": mark("✗ {typed} is what you get without the ½ in the error."),
    "extra_half": mark("✗ {typed} is what you get with a ½ in the error. This error has none."),
    "extra_slope": mark("✗ {typed} has the output’s slope in it. With cross-entropy that cancels."),
    "function": mark("✗ {typed} is the net input. Now apply the activation."),
    "early": mark("✗ {typed} is the activity. The net input comes first, before the activation."),
    "activity": mark("✗ {typed} takes the delta alone. The gradient is the delta times the link’s input."),
    "rate": mark("✗ {typed} is what you get without the learning rate."),
    "log": mark("✗ {typed} uses the logarithm to base 10. Use the natural one."),
    "transpose": mark(
        "✗ {typed} comes from W in place of Wᵀ. Going back, a unit takes its column of W, not its row."
    ),
    "outer": mark(
        "✗ {typed} belongs in the transposed place. The gradient is δ{activity}ᵀ: "
        "the delta picks the row, and the activity the column."
    ),
    "swapped": mark("✗ {typed} is the shape of the transpose. The rows come first, and then the columns."),
    "shape": mark(
        "✗ {typed} is not its shape. (m × k) times (k × n) is m × n, and a transpose swaps the two."
    ),
    "mask": mark("✗ {typed} is what you get without the mask. This unit is dropped."),
    "scaling": mark("✗ {typed} is what you get without dividing by 1 − p."),
    "residual": mark("✗ {typed} is what you get without the residual link’s term."),
    "routes": mark("✗ {typed} has the direct term only. Add those through the mean and the variance."),
    "tanh_at_net": mark(
        "✗ {typed} comes from 1 − {net}², with the net input. "
        "The slope of tanh is 1 − {activity}², with the activity."
    ),
    "logistic_at_net": mark(
        "✗ {typed} comes from {net}(1 − {net}), with the net input. "
        "The logistic’s slope is {activity}(1 − {activity}), with the activity."
    ),
}
SLIP_NAMES: dict[Verdict, str] = {
    "sign": mark("wrong sign"),
    "slope": mark("forgotten slope"),
    "updated": mark("weight already updated"),
    "bias": mark("missing bias"),
    "half": mark("missing ½"),
    "extra_half": mark("extra ½"),
    "extra_slope": mark("slope too many"),
    "function": mark("missing activation"),
    "early": mark("activation too early"),
    "activity": mark("missing input"),
    "rate": mark("missing learning rate"),
    "log": mark("wrong logarithm"),
    "transpose": mark("missing transpose"),
    "outer": mark("transposed gradient"),
    "swapped": mark("transposed shape"),
    "mask": mark("missing mask"),
    "scaling": mark("missing 1/(1 − p)"),
    "residual": mark("missing residual link"),
    "routes": mark("direct term only"),
    "tanh_at_net": mark("slope from the net input"),
    "logistic_at_net": mark("slope from the net input"),
}


def reply_words(reply: Reply, book: Letters) -> str:
    if reply.score and reply.verdict == "right":
        return tr("✓ Every entry is right.")
    typed = "{} × {}".format(*reply.typed) if isinstance(reply.typed, tuple) else short(reply.typed, 12)
    words = tr(
        REPLIES[reply.verdict], typed=typed, net=LETTERS[book]["net"], activity=LETTERS[book]["activity"]
    )
    if reply.score:
        return f"{tr('{right} of {count} are right.', right=reply.score[0], count=reply.score[1])} {words}"
    return words


def tolerance_words(tolerance: float) -> str:
    """It has one significant digit. Nobody should have to count more than four zeros."""
    digit, _, power = f"{tolerance:.0e}".partition("e")
    written = number_text(tolerance, 5) if -5 <= int(power) < 6 else f"{digit} × {power_text(int(power))}"
    return tr("within ±{tolerance}", tolerance=written)


def conditions(quiz: Quiz, notation: Notation) -> Row:
    """What the answer depends on besides the numbers: the error's formula and the activation."""
    trace, question = quiz.walk.trace, quiz.hidden[0]
    project, layer, parts = trace.project, quiz.walk.stop.layer, []
    is_forward = question.kind in ("net_input", "activity", "product_shape")
    if not is_forward and not project.objective.head.is_density:
        parts.append(equation(notation.error, error_formula(notation)))
    if question.kind in ("error", "error_after") or (question.link and question.kind != "transposed"):
        layers = range(1, trace.network.architecture.depth + 1)
        functions = listed(dict.fromkeys(names.function_name(project, each) for each in layers))
        return Row(joined(",\u2003", parts), remark=tr("Activations: {names}", names=functions))
    remark = tr("This layer’s activation: {name}", name=names.function_name(project, layer))
    return Row(joined(",\u2003", parts), remark=remark)


def name_of(trace: Trace, question: Question, notation: Notation) -> Math:
    if question.kind == "slope":
        return formula("{h}′({a})", h=notation.function, a=notation.net_input(*question.unit))
    if question.link is not None and question.kind == "transposed":
        place = f"{question.link.source_unit + 1},{question.link.unit + 1}"
        return Math(f"({symbol('W').html}<sup>T</sup>)<sub>{place}</sub>", rf"(W^{{\top}})_{{{place}}}")
    if question.link is not None:
        weight = notation.weight(question.link)
        gradient = formula("∂{error}/∂{w}", error=notation.objective, w=weight)
        return gradient if question.kind == "gradient" else weight
    if question.kind == "net_input":
        net_input = notation.net_input(*question.unit)
        layer = question.unit[0]
        is_activity_too = function_of(trace, layer) == "identity" and not trace.has_additions(layer)
        return equation(notation.activity(*question.unit), net_input) if is_activity_too else net_input
    if question.kind == "activity":
        return notation.activity(*question.unit)
    return notation.delta(*question.unit) if question.kind == "delta" else notation.error


def posed(trace: Trace, question: Question, notation: Notation, value: Math) -> Math:
    template = "{name} ← {value}" if question.kind == "weight" else "{name} = {value}"
    return formula(template, name=name_of(trace, question, notation), value=value)


def given_target_weights(trace: Trace, notation: Notation, outputs: Iterable[int]) -> list[Math]:
    weights = trace.target_weights
    return [equation(notation.target_weight(k), notation.setting(weights[k])) for k in outputs if weights]


def _givens(trace: Trace, question: Question, notation: Notation) -> list[Math]:
    """The operands that the graph does not always show."""
    depth, outputs = trace.network.architecture.depth, range(len(trace.outputs))
    if question.link is not None and question.kind == "weight":
        update = trace.update(question.link)
        assert update is not None
        value = notation.number(update.gradient, "backward")
        gradient = posed(trace, replace(question, kind="gradient"), notation, value)
        return [equation(notation.rate, notation.setting(trace.settings.rate)), gradient]
    if question.kind in ("error", "error_after") or (question.kind == "delta" and question.unit[0] == depth):
        wanted = [question.unit[1]] if question.kind == "delta" else outputs
        targets = [equation(notation.target(k), notation.number(trace.targets[k])) for k in wanted]
        return targets + given_target_weights(trace, notation, wanted)
    if question.kind not in ("activity", "delta"):
        return []
    found, function = [], function_of(trace, question.unit[0])
    if function == "softmax" or (question.kind == "delta" and not trace.standardization(question.unit[0])):
        units = [(depth, k) for k in outputs] if function == "softmax" else [question.unit]
        found = [
            equation(notation.net_input(*unit), notation.number(trace.net_input(unit))) for unit in units
        ]
    if question.unit[0] < depth and (parameter := trace.activation_parameter(question.unit)):
        found.append(equation(notation.parameter(*question.unit), notation.setting(parameter)))
    return found


def without_result(math: Math) -> Math:
    working = Math(math.html.rpartition(" = ")[0], math.latex.rpartition(" = ")[0])
    return equation(working, symbol(HIDDEN))


def explain_question(quiz: Quiz, options: Options, colors: Mapping[str, str]) -> Explanation:
    """The stop's explanation as a question. The central differences are left out, as they are the answer."""
    question, hints, trace = quiz.hidden[0], quiz.attempt.hints, quiz.walk.trace
    unfolded = Options(digits=options.digits, letters=options.letters, unfolded=True)
    whole = explain_stop(quiz.walk, unfolded, colors)
    notation = Notation(trace.project, options.letters, options.digits, colors)
    # A result that takes several steps has the last row. Otherwise each question has one row, in order.
    has_steps = question.kind == "delta" or (
        question.kind == "activity" and trace.has_additions(question.unit[0])
    )
    place = len(whole.rows) - 1 if has_steps else quiz.questions.index(question)
    if hints >= OPERANDS_HINT:
        math = without_result(whole.rows[place].math)
    else:
        asked = posed(trace, question, notation, symbol(HIDDEN))
        math = joined(",\u2003", [*_givens(trace, question, notation), asked])
    if not has_steps:
        before = whole.rows[max(place - 1, 0) : place]
    elif hints >= OPERANDS_HINT:
        before = whole.rows[:place]
    else:  # An activity follows its net input.
        before = whole.rows[:1] if question.kind == "activity" else []
    if hints < OPERANDS_HINT:
        before += given_by_additions(trace, question, notation)
    rows = [
        conditions(quiz, notation),
        *(Row(row.math, remark=row.remark) for row in before),
        Row(math),
    ]
    if hints >= FORMULA_HINT:
        return Explanation(whole.title, whole.sentence, whole.symbols, rows)
    return Explanation(whole.title, tr(_PROMPTS[question.kind]), "", rows)
