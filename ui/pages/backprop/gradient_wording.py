"""The words and formulas of the gradients."""

from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link
from playground.topics.backprop.norm_trace import uses_running_statistics

from ...base.text import tr
from ...figures.explanation import Explanation, Row, Writer, added, derivative, equation
from ...figures.notation import Math, formula, symbol
from . import norm_wording
from .map_symbols import any_entry, kernel_gradient
from .penalty_wording import gradient_symbols, share_rows, share_term
from .sharing_wording import mixture_gradient, mixture_gradient_symbols, responsibility_rows

# If more links than this share a weight, the formula names only the first and the last.
_MOST_NAMED_LINKS = 4


def general_weight(writer: Writer) -> Math:
    stop = writer.stop
    if stop.link is not None:
        return writer.notation.weight(stop.link)
    if stop.layer == MIXTURE:
        return symbol("w")
    origin = any_entry(writer) if writer.windows else "i"
    return writer.notation.weight_between(stop.layer, writer.index, stop.layer - 1, origin, "p")


def _sharing_remark(writer: Writer, count: int) -> str:
    if writer.windows:
        return tr("over {count} positions", count=count) if writer.stop.link and count > 1 else ""
    return tr("shared by {count} links", count=count) if count > 1 else ""


def _gradient_row(writer: Writer, link: Link) -> Row:
    notation, trace = writer.notation, writer.trace
    if (total := trace.gradient_sum(link)) is None:
        return frozen_row(writer, link)
    penalties, terms = writer.walk.penalties.gradients[link], writer.products(total, "backward", "forward")
    if (size := trace.batch.size) > 1 and terms:
        terms = [formula(f"[{{sum}}] / {size}", sum=added(terms))]
    if link.layer == MIXTURE:
        sides = [added(terms + [mixture_gradient(writer, link, penalty) for penalty in penalties])]
    else:
        sides = [added(terms + [share_term(writer, link, penalty) for penalty in penalties])]
        if penalties:
            shares = (total.rest(0) / size, *(penalty.value for penalty in penalties))
            sides.append(added([notation.factor(value) for value in shares]))
    name = formula("∂{error}/∂{w}", error=notation.objective, w=notation.weight(link))
    working = equation(name, *sides, notation.number(total.total, "backward"))
    remark = _sharing_remark(writer, len(total.left) // size)
    if link.source == BIAS and _is_bias_cancelled(writer):
        remark = remark or tr("subtracting the mean cancels a bias")
    return Row(working, writer.walk.checks[link], remark)


def _is_bias_cancelled(writer: Writer) -> bool:
    trace, layer = writer.trace, writer.stop.layer
    return layer in trace.network.batch_norms and not uses_running_statistics(trace, layer)


def frozen_row(writer: Writer, link: Link) -> Row:
    value = writer.notation.number(writer.trace.weight(link))
    return Row(equation(writer.notation.weight(link), value), remark=tr("frozen, so it stays as it is"))


def _has_shared_weights(writer: Writer) -> bool:
    return any(len(writer.architecture.tied_with(each)) > 1 for each in writer.walk.links)


def _gradient_symbols(writer: Writer, link: Link | None) -> str:
    """The gradient of the error without penalties (PRML 5.53), for this weight or any of the stop's."""
    notation, layer = writer.notation, writer.stop.layer
    if writer.windows:
        return kernel_gradient(writer, link)
    if link is None:
        delta, activity = notation.delta(layer, writer.index, "p"), notation.activity(layer - 1, "i")
        return rf"{delta.latex}\,{activity.latex}" + (r" + \cdots" if _has_shared_weights(writer) else "")

    def share(member: Link) -> str:
        if member.source in (SCALE, SHIFT):
            return norm_wording.gradient_term(writer, member.source, member.layer, member.unit, member.piece)
        if member.source == ACTIVATION_PARAMETER:
            activity = notation.before_mask(member.layer, member.unit)
            return rf"{derivative(notation.error, activity)}\,{derivative(activity, notation.weight(member))}"
        delta = notation.delta(member.layer, member.unit, member.piece).latex
        if member.source == BIAS:
            return delta
        return rf"{delta}\,{notation.activity(member.source, member.source_unit).latex}"

    members = writer.architecture.tied_with(link)
    if len(members) > _MOST_NAMED_LINKS:
        return rf"{share(members[0])} + \cdots + {share(members[-1])}"
    return " + ".join(map(share, members))


def _explain_mixture(writer: Writer) -> Explanation:
    sentence = tr("The error does not depend on the mixture: only the penalty moves it, toward the weights.")
    if writer.walk.penalties.mixture is None:
        sentence = tr("Soft weight sharing has strength 0, so nothing moves the mixture.")
    rows = [_gradient_row(writer, link) for link in writer.walk.links]
    if writer.stop.link:
        rows += responsibility_rows(writer, None)
    title = tr("Gradient: {subject}") if writer.stop.link else tr("Gradients of {subject}")
    symbols = mixture_gradient_symbols(writer)
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)


def _sentence(writer: Writer) -> str:
    link = writer.stop.link
    if link is not None and link.source == ACTIVATION_PARAMETER:
        return tr(
            "What comes back to the unit’s activity, times how the activity changes with this parameter."
        )
    if writer.windows and link is not None and link.source == BIAS:
        return tr("All positions of a map share its bias, so its gradient is the sum of their deltas.")
    if writer.windows:
        return tr("A shared weight adds up, over all positions, the delta times the activity under it.")
    if _has_shared_weights(writer):
        return tr(
            "Delta at the end times activity at the start; a shared weight adds this up over its links."
        )
    return tr(
        "The delta at a link’s end times the activity at its start. A bias is a link from a constant 1."
    )


def explain_gradients(writer: Writer) -> Explanation:
    if writer.stop.layer == MIXTURE:
        return _explain_mixture(writer)
    link, weight = writer.stop.link, general_weight(writer)
    own, sentence = _gradient_symbols(writer, link), _sentence(writer)
    if writer.trace.batch.size > 1:
        own = rf"\frac{{1}}{{B}}\sum_n \Big[{own}\Big]_n"
        sentence = tr("Each example n has its own delta times activity, and the batch of B takes their mean.")
    terms = [own, *gradient_symbols(writer, weight)]
    symbols = [f"{derivative(writer.notation.objective, weight)} = {' + '.join(terms)}"]
    if link is None:
        symbols += norm_wording.gradient_symbols(writer)
    elif link.source in (SCALE, SHIFT):
        sentence = norm_wording.gradient_sentence(link)
    title = tr("Gradient: {subject}") if link else tr("Gradients of the weights into {subject}")
    rows = [_gradient_row(writer, each) for each in writer.walk.links]
    if link:
        rows += share_rows(writer, link)
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)
