"""The symbols and words that several stages share."""

from collections.abc import Sequence

from playground.messages import mark
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT
from playground.topics.backprop.edges import Step
from playground.topics.backprop.paths import Path
from playground.topics.backprop.slopes import Quantity
from playground.topics.backprop.why import Why

from ....base.text import short, tr
from ....figures import names
from ....figures.notation import Math, Notation, formula, symbol

# The letters that stand for any unit of a layer, from the first layer on.
_INDICES = "jkmn"
# A float counts exactly well beyond this, but such a number is easier to read with an exponent.
_LARGEST_WRITTEN_COUNT = 1e9
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_STEPS: dict[Step, str] = {
    "to mean": mark("1/n, to the mean"),
    "from mean": mark("−1/s, from the mean"),
    "to variance": mark("to the variance"),
    "from variance": mark("from the variance"),
    "standardize": mark("1/s, directly"),
    "scale": mark("the scale"),
    "dropout": mark("mask/(1 − p)"),
    "residual": mark("residual link"),
}


def nudge_text(size: float) -> str:
    return "+" * (size > 0) + short(size)


def count_text(count: float) -> str:
    if count < _LARGEST_WRITTEN_COUNT:
        return f"{count:,.0f}"
    mantissa, exponent = f"{count:.2e}".split("e")
    return f"{mantissa}·10{str(int(exponent)).translate(_RAISED)}"


def index_letter(layer: int) -> str:
    return _INDICES[(layer - 1) % len(_INDICES)]


def symbol_of(notation: Notation, quantities: Sequence[Quantity]) -> Math:
    """One symbol for them all. An index in which they differ becomes a letter, or is left out."""
    kind, layer, number, piece = quantities[0]
    if kind == "error":
        return notation.error
    if any(each.layer != layer for each in quantities):
        return symbol(notation.letters["activity" if kind == "activity" else "net"])
    unit = number if all(each.unit == number for each in quantities) else index_letter(layer)
    if kind == "activity":
        return notation.activity(layer, unit)
    if kind == "function":
        return notation.function_value(layer, unit)
    own = piece if all(each.piece == piece for each in quantities) else "p"
    if quantities[0].is_shared:
        return notation.statistic("μ" if kind == "mean" else "σ²", layer, unit, own)
    inner = {"standardized": notation.standardized, "argument": notation.argument}
    return inner.get(kind, notation.net_input)(layer, unit, own)


def is_joined(notation: Notation, end: Quantity) -> bool:
    """Whether a folded path ends at the sum of a residual link, and so in no delta."""
    return end.kind == "activity" and bool(notation.architecture.layer(end.layer).residual)


def delta_of(notation: Notation, quantities: Sequence[Quantity]) -> Math:
    if all(is_joined(notation, each) for each in quantities):
        return formula("∂{E}/∂{z}", E=notation.error, z=symbol_of(notation, quantities))
    quantities = [each for each in quantities if not is_joined(notation, each)]
    _, layer, unit, piece = quantities[0]
    if any(each.layer != layer for each in quantities):
        return notation.toned(symbol("δ"), "backward")
    if len(set(quantities)) > 1:
        return notation.delta(layer, index_letter(layer))
    return notation.delta(layer, unit, piece)


def meaning(why: Why, path: Path, place: int) -> str:
    """What one factor of a path is, in a few words."""
    project, (kind, layer, *_) = why.trace.project, path.factors[place].of
    architecture = project.network.architecture
    if place == 0 and path.link:
        if path.link.source == BIAS:
            return tr("1 for a bias")
        if path.link.source in (SCALE, SHIFT):
            return tr("standardized") if path.link.source == SCALE else tr("1 for a shift")
        if path.link.source == ACTIVATION_PARAMETER:
            return tr("slope by {letter}", letter=names.parameter_letter(project, layer))
        return tr("the activity") if path.link.source else tr("the input")
    if (step := path.factors[place].step) in _STEPS:
        return tr(_STEPS[step])
    if kind == "error":
        return tr("the error’s slope")
    if kind == "net input":
        return tr("a weight")
    if layer < architecture.depth and not architecture.layer(layer).has_weights:
        return tr("share of the window")
    return tr("{function} slope", function=names.function_name(project, layer))


def notes_on_additions(why: Why, paths: Sequence[Path]) -> list[str]:
    """What dropout and normalization do to these paths."""
    factors, trace, found = [factor for path in paths for factor in path.factors], why.trace, []
    if any(factor.step == "dropout" and not factor.value for factor in factors):
        found.append(tr("A dropped unit has the slope 0, so no path gets through it in this update."))
    if any(factor.of.is_shared for factor in factors):
        found.append(tr("Through μ and σ², a net input reaches all units that are standardized with it."))
    if any(not norm.measures(trace.tape.mode) for norm in trace.network.batch_norms.values()):
        found.append(
            tr("With one example the running statistics are constants, so no path runs through them.")
        )
    return found


def notes(why: Why, notation: Notation) -> list[str]:
    """What sets this weight apart, and what the update adds to the sum of its paths."""
    trace, link, digits, found = why.trace, why.link, max(notation.digits, 3), []
    architecture = trace.network.architecture
    if not why.paths.count:
        found.append(tr("No path leads from this weight to the error, so it has no effect."))
    elif not any(path.product for path in why.paths.largest):
        found.append(tr("Every path has a slope of 0 somewhere, and that blocks it."))
    found += notes_on_additions(why, why.paths.largest)
    if (sharing := len(architecture.tied_with(link))) > 1:
        found.append(tr("{count} links share this weight, and paths start at each.", count=sharing))
    if trace.network.layout.weight_number(link) is None:
        return [*found, tr("This weight is frozen: it has a gradient, but training leaves it alone.")]
    if trace.batch.size > 1:
        words = tr(
            "This is one example’s gradient. The update takes the mean over all {count:,}, which is {value}."
        )
        found.append(words.format(count=trace.batch.size, value=short(why.mean_gradient, digits)))
    if trace.penalty_gradients(link):
        words = tr("The penalties lie on no path. They add their own term, {value}.")
        found.append(words.format(value=short(why.penalty_gradient, digits)))
    return found
