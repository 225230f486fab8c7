"""Each step as matrices in words: its title, what it does, and notes on its unusual parts."""

from collections.abc import Iterable

from playground.course.practice.questions import function_of
from playground.messages import mark
from playground.network.links import BIAS, MIXTURE
from playground.topics.backprop.matrix_algebra import Matrix
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase

from ....base.text import short, tr
from ....figures import names
from ....figures.explanation import Writer
from ..update_wording import notes_on_step
from ..wording import explain

_TITLES = {
    Phase.FORWARD: mark("Forward through {subject}"),
    Phase.BACKWARD: mark("Deltas of {subject}"),
    Phase.GRADIENT: mark("Gradients of {subject}"),
    Phase.UPDATE: mark("Update of {subject}"),
}
_ROLE_NOTES = {
    "patches": mark(
        "P has one column for each window, with the activities under it. A row of W is one map’s kernel."
    ),
    "shares": mark("S holds each entry’s share in its window, and paste adds it back where the entry lies."),
    "tied": mark(
        "Links with the same letter share one weight, and G is what the others add to its gradient."
    ),
    "slope": mark("⊙ multiplies entry by entry, and × is the matrix product."),
    "mask": mark("⊙ multiplies entry by entry. Each update draws new masks, and a prediction uses none."),
    "penalty": mark("∂Ω/∂W is what the penalties add."),
    "mean": mark("M̂ and V̂ are Adam’s running means of the gradient and of its square."),
    "running_mean": mark("k = 1/(1 − βⁿ) undoes a mean’s start at 0, where β is the share that it keeps."),
    "running_square": mark("V is the running mean of the gradient’s square, taken entry by entry."),
}
_ADAM = mark("Each weight steps against its mean gradient, over that gradient’s usual size, with {rate}.")
_UPDATES = {
    "sgd": mark("Every weight takes a small step against its gradient, with {rate}."),
    "momentum": mark("The velocity keeps ρ = {share} of itself, and the gradient steers it, with {rate}."),
    "nesterov": mark(
        "The weights look one step further along the new velocity, with ρ = {share} and {rate}."
    ),
    "rmsprop": mark("Each weight steps against its gradient, over that gradient’s usual size, with {rate}."),
    "adam": _ADAM,
    "adamw": _ADAM,
}


def title_of(writer: Writer) -> str:
    stop = writer.stop
    if stop.phase == Phase.INPUT:
        return tr("The batch") if writer.trace.among else tr("The example")
    if stop.phase == Phase.AFTER:
        return tr("The error after the update")
    if stop.softmax:
        return explain(writer).title
    return tr(_TITLES[stop.phase], subject=writer.subject) if stop.phase in _TITLES else tr("The error")


def _forward(writer: Writer) -> str:
    layer = writer.architecture.layer(writer.stop.layer)
    if not layer.has_weights:
        return explain(writer).sentence
    if writer.stop.layer == writer.architecture.depth and writer.head.couples_outputs:
        return tr("Row j of W holds the weights into unit j, so one product gives every weighted sum.")
    if writer.windows:
        return tr("A convolution is one matrix product, once its windows are written as columns.")
    if layer.pieces > 1:
        return tr("W has a row for each piece of each unit, and a unit passes on its largest piece.")
    if function_of(writer.trace, writer.stop.layer) == "identity":
        return tr(
            "Row j of W holds the weights into unit j. This layer passes its net inputs on as they are."
        )
    return tr(
        "Row j of W holds the weights into unit j. Then {h}, here {function}, acts on each entry by itself.",
        h=writer.notation.letters["function"],
        function=names.function_name(writer.project, writer.stop.layer),
    )


def _backward(writer: Writer) -> str:
    head, layer = writer.head, writer.stop.layer
    if layer < writer.architecture.depth:
        if writer.trace.residual_ends(layer):
            return tr("The deltas come back through the weights, and a residual link adds its share whole.")
        if not writer.architecture.layer(layer + 1).has_weights:
            return tr(writer.architecture.layer(layer + 1).backward_note)
        return tr("The weights that carried activity forward, transposed, carry the deltas back.")
    if head.couples_outputs and head.loss == "squared":
        return tr(
            "Each output depends on every net input, so softmax’s slopes fill a matrix for each example."
        )
    return explain(writer).sentence


def _optimizer_step(writer: Writer) -> str:
    settings = writer.trace.settings
    rate = f"{writer.notation.letters['rate']} = {short(settings.rate, 6)}"
    return tr(_UPDATES[settings.optimizer], share=short(settings.momentum, 6), rate=rate)


def _update(writer: Writer) -> str:
    trace = writer.trace
    if writer.project.optimizer.full_batch:
        return explain(writer).sentence
    # The heading may cut the end off, so the numbers that no matrix shows come first.
    sentences = [*reversed(notes_on_step(trace)), _optimizer_step(writer)]
    if clipping := trace.rule.clipping:
        words = tr("The gradient’s length is {length}, so clipping at {limit} gives κ = {factor}.")
        sentences.insert(
            0, words.format(**{name: short(value, 6) for name, value in clipping._asdict().items()})
        )
    return " ".join(sentences)


def _errors(writer: Writer) -> str:
    trace = writer.trace
    if writer.stop.phase == Phase.AFTER:
        before, after = (
            short(trace.mean_error(after), max(writer.notation.digits, 4)) for after in (False, True)
        )
        return tr(
            "It was {before}, and is {after} with the new weights. Apply update keeps them.",
            before=before,
            after=after,
        )
    words = tr("Each column gives one example’s {error}.", error=names.error_name(writer.project))
    if trace.minimized.penalties:
        words += " " + tr(
            "With the penalties, training minimizes {value}.",
            value=short(trace.objective, max(writer.notation.digits, 4)),
        )
    return words


def sentence_of(writer: Writer) -> str:
    stop, is_batch = writer.stop, writer.trace.batch.size > 1
    if stop.softmax or (stop.layer == MIXTURE and stop.phase == Phase.GRADIENT):
        return explain(writer).sentence
    if stop.phase == Phase.INPUT:
        if is_batch:
            return tr("Each example is one column, with its inputs on the left and its targets on the right.")
        return tr("The inputs are one column, and so are the targets.")
    if stop.phase == Phase.GRADIENT:
        if is_batch:
            return tr(
                "The product sums delta × activity over {count:,} examples. Dividing gives the mean.",
                count=writer.trace.batch.size,
            )
        if writer.windows:
            return tr("A shared weight adds up, over all positions, the delta times the activity under it.")
        return tr("A column times a row is the outer product: entry (j, i) is delta j times activity i.")
    return {Phase.FORWARD: _forward, Phase.BACKWARD: _backward, Phase.UPDATE: _update}.get(
        stop.phase, _errors
    )(writer)


def _loses_bias(step: MatrixStep) -> bool:
    norm = step.trace.network.batch_norms.get(step.stop.layer)
    return norm is not None and norm.measures(step.trace.tape.mode)


def notes_on(step: MatrixStep, matrices: Iterable[Matrix], tags: Iterable[str]) -> str:
    """What a reader must know about the unusual matrices among these. `tags` are their cells' marks."""
    notes, architecture, marks = list[str](), step.trace.network.architecture, set(tags)
    for matrix in matrices:
        notes.append(tr(_ROLE_NOTES.get(matrix.role, "")))
        if matrix.role == "weights" and matrix.source is not None and matrix.source >= 0:
            if matrix.source < matrix.layer - 1 and step.stop.phase != Phase.UPDATE:
                notes.append(tr("Skip links have a matrix of their own, which names both layers."))
            if matrix.is_transposed and architecture.windows(matrix.layer):
                notes.append(tr("paste adds each window’s column back where the window lies."))
            if not step.trace.network.layout.present[step.slots(matrix)].all():
                notes.append(tr("A gray 0 is a link that is not there."))
        elif matrix.positions > 1 and matrix.role == "delta":
            notes.append(tr("A row is a map, and a column a position."))
        if matrix.role == "gradient" and matrix.source == BIAS and _loses_bias(step):
            notes.append(tr("Subtracting the mean takes b away again, so its gradient is 0, up to rounding."))
        if matrix.role == "net_input" and step.part == "mean" and matrix.positions > 1:
            notes.append(tr("A row is a map, and a column a position."))
    if "*" in marks:
        notes.append(tr("* marks a frozen weight."))
    if marks - {"*"} and tr(_ROLE_NOTES["tied"]) not in notes:
        notes.append(tr("Links with the same letter share one weight."))
    return " ".join(filter(None, dict.fromkeys(notes)))
