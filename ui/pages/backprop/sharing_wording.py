"""The words and formulas of soft weight sharing (PRML 5.5.7), with q_k = ln π_k N(w | μ_k, σ_k²)."""

import numpy as np

from playground.network.links import Link
from playground.network.weight_mixture import LEAST_WIDTH, LOG_WIDTH, LOGIT, MEAN
from playground.topics.backprop.penalty_trace import MixtureTrace
from playground.topics.backprop.trace import PenaltyTerm

from ...base.text import tr
from ...figures import names
from ...figures.explanation import Row, Writer, added, derivative, equation
from ...figures.notation import Math, formula, joined, symbol

# Beyond this an exponential is written relative to the largest, so that no calculator overflows.
_LARGEST_EXPONENT = 10


def _mixture(writer: Writer) -> MixtureTrace:
    assert writer.walk.penalties.mixture is not None
    return writer.walk.penalties.mixture


def _component(writer: Writer, number: int) -> dict[str, Math]:
    notation, mixture = writer.notation, _mixture(writer)
    return {
        "mean": notation.factor(mixture.parameters[number, MEAN]),
        "width": notation.precise(mixture.widths[number]),
        "share": notation.precise(mixture.shares[number]),
    }


def _place_of(writer: Writer, link: Link) -> int:
    """The index of this link's weight among the weights that the mixture covers."""
    number = writer.trace.network.layout.weight_number(link) or 0
    return int(np.searchsorted(_mixture(writer).numbers, number))


def _component_rows(writer: Writer) -> list[Row]:
    notation, mixture = writer.notation, _mixture(writer)
    logits = mixture.parameters[:, LOGIT]
    logits = logits - (logits.max() if abs(logits.max()) > _LARGEST_EXPONENT else 0)
    powers = [formula("exp({logit})", logit=notation.number(logit)) for logit in logits]
    rows = []
    for number, parameters in enumerate(mixture.parameters):
        width = formula(f"{LEAST_WIDTH} + exp({{s}})", s=notation.number(parameters[LOG_WIDTH]))
        share = formula("{own} / ({total})", own=powers[number], total=added(powers))
        index = str(number + 1)
        sides = (
            equation(symbol("μ", index), notation.number(parameters[MEAN])),
            equation(symbol("σ", index), width, notation.precise(mixture.widths[number], is_alone=True)),
            equation(symbol("π", index), share, notation.precise(mixture.shares[number], is_alone=True)),
        )
        rows.append(Row(joined(",\u2003", sides)))
    return rows


def _density_rows(writer: Writer, place: int) -> list[Row]:
    """How likely one weight is under each component, and under them all."""
    notation, mixture = writer.notation, _mixture(writer)
    link, terms = writer.trace.network.layout.first_link(mixture.numbers[place]), mixture.log_terms[:, place]
    weight_name = names.link_name(writer.project, link, notation.book)
    rows = []
    for number, term in enumerate(terms):
        parts = _component(writer, number) | {"w": notation.number(mixture.weights[place])}
        # If the mixing weight has underflowed to 0, its logarithm cannot be written, so only q is given.
        working = formula("ln({share} / ({width} × √(2π))) − ½ × (({w} − {mean}) / {width})²", **parts)
        sides = [working] if mixture.shares[number] else []
        remark = "" if number else tr("each component’s log term for {weight}", weight=weight_name)
        rows.append(Row(equation(symbol("q", str(number + 1)), *sides, notation.number(term)), remark=remark))
    top = terms.max() if abs(terms.max()) > _LARGEST_EXPONENT else 0.0
    total = added([formula("exp({q})", q=notation.number(term - top)) for term in terms])
    working = formula("{top} + ln({sum})" if top else "ln({sum})", top=notation.number(top), sum=total)
    name = formula("ln p({w})", w=notation.weight(link))
    return [*rows, Row(equation(name, working, notation.number(mixture.log_densities[place])))]


def value_rows(writer: Writer) -> list[Row]:
    notation, densities = writer.notation, _mixture(writer).log_densities
    terms = added(writer.folded(densities, lambda place: notation.factor(densities[place])))
    working = equation(symbol("Ω", "s"), formula("−[{sum}]", sum=terms), notation.number(-densities.sum()))
    remark = tr(
        "soft sharing: ln p of {count:,} weights; the first is worked out below", count=len(densities)
    )
    return [Row(working, remark=remark), *_component_rows(writer), *_density_rows(writer, 0)]


def responsibility_rows(writer: Writer, link: Link | None) -> list[Row]:
    """Each component's responsibility for this weight, or for the first if there is no link (PRML 5.140)."""
    if (mixture := writer.walk.penalties.mixture) is None:
        return []
    notation, place = writer.notation, 0 if link is None else _place_of(writer, link)
    rows, density = _density_rows(writer, place), notation.factor(mixture.log_densities[place])
    for number, term in enumerate(mixture.log_terms[:, place]):
        working = formula("exp({q} − {density})", q=notation.number(term), density=density)
        result = notation.number(mixture.responsibilities[number, place])
        remark = "" if number else tr("the responsibilities")
        rows.append(Row(equation(symbol("γ", str(number + 1)), working, result), remark=remark))
    return rows


def pulls(writer: Writer, link: Link) -> Math:
    """∂Ω/∂w (PRML 5.141)."""
    notation, mixture, place = writer.notation, _mixture(writer), _place_of(writer, link)
    weight = notation.number(mixture.weights[place])
    terms = [
        formula("{g}×({w} − {mean})/{width}²", g=notation.factor(share), w=weight, **_component(writer, n))
        for n, share in enumerate(mixture.responsibilities[:, place])
    ]
    return added(terms)


def mixture_gradient(writer: Writer, link: Link, penalty: PenaltyTerm) -> Math:
    """The gradient by a mean (PRML 5.142), a log width (5.143 with the chain rule) or a logit (5.147)."""
    notation, mixture, parts = writer.notation, _mixture(writer), _component(writer, link.unit)
    shares, width = mixture.responsibilities[link.unit], mixture.widths[link.unit]
    gaps = mixture.weights - mixture.parameters[link.unit, MEAN]
    whole, term, values = {
        MEAN: ("[{sum}] / {width}²", "{g}×({mean} − {w})", -shares * gaps),
        LOG_WIDTH: (
            f"(1 − {LEAST_WIDTH} / {{width}}) × [{{sum}}]",
            "{g}×(1 − (({w} − {mean})/{width})²)",
            shares * (1 - (gaps / width) ** 2),
        ),
        LOGIT: ("[{sum}]", "({share} − {g})", mixture.shares[link.unit] - shares),
    }[link.source_unit]

    def of_weight(n: int) -> Math:
        return formula(term, g=notation.factor(shares[n]), w=notation.factor(mixture.weights[n]), **parts)

    total = added(writer.folded(values, of_weight))
    return formula("{strength} × " + whole, strength=notation.setting(penalty.strength), sum=total, **parts)


def mixture_gradient_symbols(writer: Writer) -> list[str]:
    stop = writer.stop
    k = "k" if stop.unit is None else str(stop.unit + 1)
    mean, width, share = rf"\mu_{{{k}}}", rf"\sigma_{{{k}}}", rf"\gamma_{{{k}}}(w_i)"
    sides = {
        MEAN: ("μ", rf"\sum_i {share}\frac{{{mean} - w_i}}{{{width}^2}}"),
        LOG_WIDTH: (
            "s",
            rf"\frac{{{width} - {LEAST_WIDTH}}}{{{width}}}\sum_i {share}"
            rf"\Big(1 - \frac{{(w_i - {mean})^2}}{{{width}^2}}\Big)",
        ),
        LOGIT: ("ζ", rf"\sum_i (\pi_{{{k}}} - {share})"),
    }
    return [
        rf"{derivative(writer.notation.objective, symbol(letter, k))} = \lambda_s {total}"
        for column, (letter, total) in sides.items()
        if stop.link is None or stop.link.source_unit == column
    ]
