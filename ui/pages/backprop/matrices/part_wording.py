"""The parts of a stop in words, in a layer with normalization, dropout or a residual link."""

from playground.messages import mark
from playground.network.layers.normalization import RUNNING_SHARE
from playground.topics.backprop.choices import Part
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase

from ....base.text import percent, short, tr
from ....figures import names
from ....figures.explanation import Writer
from .step_wording import sentence_of, title_of

PART_NAMES: dict[Part, str] = {
    "links": mark("Weights"),
    "mean": mark("Mean"),
    "variance": mark("Variance"),
    "running": mark("Running statistics"),
    "standardize": mark("Standardize"),
    "scale": mark("Scale and shift"),
    "activation": mark("Activation"),
    "dropout": mark("Dropout"),
    "residual": mark("Residual link"),
    "direct": mark("Direct term"),
    "through_mean": mark("Through the mean"),
    "stretch": mark("Stretch"),
    "through_variance": mark("Through the variance"),
    "total": mark("Sum of the three"),
}
_FORWARD: dict[Part, str] = {
    "variance": mark("The variance is the mean squared distance from μ. ε = {epsilon} keeps s above 0."),
    "running": mark("One example has no variance, so the running statistics stand in. They are constants."),
    "standardize": mark("Each net input loses its μ, and is divided by its s."),
    "scale": mark("Each row gets a scale and a shift of its own, which are learned like weights."),
    "activation": mark("{h}, here {function}, acts on each entry by itself."),
    "dropout": mark("A 0 in the mask drops a unit. Dividing by 1 − p = {kept} keeps the mean as it was."),
    "residual": mark("The residual link adds the earlier layer’s values as they are, with no weights."),
}
_BACKWARD: dict[Part, str] = {
    "residual": mark("A sum has the slope 1, so this goes back whole: into the layer, and along the link."),
    "dropout": mark("The same mask and the same 1 − p = {kept} act going back, so a dropped unit gets 0."),
    "activation": mark("The activation’s slope scales what has come back."),
    "scale": mark("The scale multiplies going back as it did going forward. The shift has the slope 1."),
    "standardize": mark("With one example the running statistics are constants, so only 1/s is left."),
    "direct": mark("A net input acts on three routes. The first is direct, with μ and σ² held still."),
    "through_mean": mark("A net input also moves μ, and μ is taken from all that are standardized with it."),
    "stretch": mark(
        "c says how the error changes if the standardized values are stretched. σ² acts that way."
    ),
    "through_variance": mark("A net input also moves σ², the more so the farther it is from the mean."),
}


def part_title(writer: Writer, step: MatrixStep) -> str:
    return f"{title_of(writer)} · {tr(PART_NAMES[step.part])}" if step.part else title_of(writer)


def _running(step: MatrixStep) -> str:
    if not step.equations[0].expression:
        return tr("With one example the running statistics are constants, and stay as they are.")
    return tr(
        "They move {share} of the way to this batch’s, whose variance gets the factor n/(n − 1).",
        share=percent(RUNNING_SHARE, 0),
    )


def part_sentence(writer: Writer, step: MatrixStep) -> str:
    part, phase, layer = step.part, step.stop.phase, writer.architecture.layer(max(step.stop.layer, 1))
    match phase, part:
        case Phase.FORWARD, "links" if not writer.windows and layer.pieces == 1:
            return tr("Row j of W holds the weights into unit j, so one product gives every weighted sum.")
        case Phase.FORWARD, "activation" if layer.pieces > 1:
            return tr("W has a row for each piece of each unit, and a unit passes on its largest piece.")
        case Phase.FORWARD, "mean" if layer.norm == "batch":
            return tr("Batch normalization takes a mean along each row, over the whole batch.")
        case Phase.FORWARD, "mean":
            return tr("Layer normalization takes a mean for each example, over all its net inputs.")
        case Phase.BACKWARD, "total" if layer.norm == "batch":
            return tr(
                "The three routes add. Each δ counts the errors of all examples, since they share μ and σ²."
            )
        case Phase.BACKWARD, "total":
            return tr("The three routes add, and the deltas of each example add up to 0.")
        case Phase.GRADIENT, "scale":
            return tr("The scale multiplies the standardized net input, and the shift a 1, as a bias does.")
        case Phase.UPDATE, "running":
            return _running(step)
    if words := {Phase.FORWARD: _FORWARD, Phase.BACKWARD: _BACKWARD}.get(phase, {}).get(part):
        return tr(
            words,
            epsilon=short(layer.norm_epsilon, 6),
            kept=short(1 - layer.dropout, 6),
            h=writer.notation.letters["function"],
            function=names.function_name(writer.project, step.stop.layer),
        )
    return sentence_of(writer)
