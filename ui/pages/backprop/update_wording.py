"""The words and formulas of the update, written from the optimizer's `UpdateRule`."""

from collections.abc import Callable, Iterable

from playground.messages import mark
from playground.network.links import MIXTURE, Link
from playground.topics.backprop.trace import Trace, Update
from playground.topics.backprop.update_rule import Clipping, MemoryRule, Term
from playground.training.optimizers.table import ADAM_EPSILON, OPTIMIZERS
from playground.training.updates import CLIP_EPSILON

from ...base.text import short, tr
from ...figures.explanation import Explanation, Row, Writer, derivative
from ...figures.notation import Math, Notation, formula, joined, symbol
from .gradient_wording import frozen_row, general_weight

_LETTERS = {"velocity": "v", "mean": "m", "square": "v"}
_ADAM = mark("Running means of the gradient g (m) and of its square (v), n updates after they began at 0.")
_SENTENCES = {
    "sgd": mark("Each weight takes a small step against its gradient, here on this one example."),
    "momentum": mark(
        "The velocity v keeps most of the earlier steps, and this example’s gradient steers it."
    ),
    "nesterov": mark("The gradient steers the velocity v, and the weight looks one step further along it."),
    "rmsprop": mark("Each gradient g is divided by its usual size, the root of its running mean square v."),
    "adam": _ADAM,
    "adamw": _ADAM,
}


def _summed(start: Math | None, terms: Iterable[Term], write: Callable[[Term], Math]) -> Math:
    for term in terms:
        start = joined(f" {term.sign} ", (start, write(term))) if start else write(term)
    assert start is not None
    return start


class _Numbers:
    """Writes one weight's update in numbers."""

    def __init__(self, writer: Writer, update: Update) -> None:
        self._notation, self._rule, self._update = writer.notation, writer.trace.rule, update
        # Adam and RMSProp divide one small number by another, so there all keep their significant digits.
        divides = any(term.is_over_root for term in self._rule.step)
        self._factor = self._notation.precise if divides else self._notation.factor

    def _term(self, term: Term, memory: tuple[float, ...]) -> Math:
        notation, rule, update = self._notation, self._rule, self._update
        if term.of == "gradient":
            value = self._factor(update.gradient, "backward")
            if rule.clipping:
                clipped = "({c} × {g})" if term.is_squared else "{c} × {g}"
                value = formula(clipped, c=notation.precise(rule.clipping.factor), g=value)
        elif term.of == "decayed":
            value = joined(" × ", (notation.setting(update.decay), notation.factor(update.old)))
        else:
            value = self._factor(memory[rule.place(term.of)])
        value = formula("{x}²", x=value) if term.is_squared else value
        product = joined(" × ", (*(notation.setting(factor.value) for factor in term.factors), value))
        if not term.is_over_root:
            return product
        square = notation.precise(memory[rule.place("square")], is_alone=True)
        return formula("{x} / (√({v}) + {tiny})", x=product, v=square, tiny=notation.setting(ADAM_EPSILON))

    def remembered(self, place: int, own: MemoryRule) -> Row:
        notation, update, letter = self._notation, self._update, _LETTERS[own.name]
        total = _summed(None, own.terms, lambda term: self._term(term, update.memory_before))
        if own.correction:
            parts = {
                "name": symbol(letter + "\u0302"),
                "decayed": symbol(str(own.correction), above=str(update.number)),
                "now": notation.precise(update.unbiased[place], is_alone=True),
            }
            return Row(formula("{name} = ({total}) / (1 − {decayed}) = {now}", total=total, **parts))
        after = update.memory_after[place]
        now = notation.precise(after, is_alone=True) if own.name == "square" else notation.number(after)
        return Row(formula(letter + " ← {total} = {now}", total=total, now=now))

    def step(self, link: Link) -> Row:
        notation, update = self._notation, self._update
        # A weight without a λ of its own, such as a bias, has no decay to write.
        terms = (term for term in self._rule.step if term.of != "decayed" or update.decay)
        memory = update.unbiased or update.memory_after
        total = _summed(notation.number(update.old), terms, lambda term: self._term(term, memory))
        new = notation.number(update.new)
        return Row(formula("{w} ← {total} = {new}", w=notation.weight(link), total=total, new=new))


def _symbols(writer: Writer) -> list[str]:
    notation, rule, weight = writer.notation, writer.trace.rule, general_weight(writer)
    is_adaptive = OPTIMIZERS[writer.trace.settings.optimizer].is_adaptive
    gradient = "g" if is_adaptive else derivative(notation.objective, weight)
    gradient = rf"\kappa\,{gradient}" if rule.clipping else gradient

    def summed(terms: Iterable[Term], beta: str = "", hat: str = "") -> str:
        factors = {"rate": notation.rate.latex, "momentum": r"\rho", "schedule": r"\psi", "kept": beta}
        factors["added"] = f"(1 - {beta})"
        values = {name: f"{hat}{{{letter}}}" if hat else letter for name, letter in _LETTERS.items()}
        values |= {"gradient": gradient, "decayed": rf"\lambda\,{weight.latex}"}
        written = ""
        for term in terms:
            value = f"({values[term.of]})" if term.is_squared and rule.clipping else values[term.of]
            product = r"\,".join([*(factors[each.name] for each in term.factors), value])
            product += "^2" * term.is_squared
            if term.is_over_root:
                product = rf"\frac{{{product}}}{{\sqrt{{{values['square']}}} + \varepsilon}}"
            written += f" {formula(term.sign).latex} {product}"
        return written

    lines = []
    for number, own in enumerate(rule.memory, 1):
        letter, beta = _LETTERS[own.name], rf"\beta_{number}" if own.correction else r"\beta"
        total = summed(own.terms, beta).removeprefix(" + ")
        corrected = rf"\hat{{{letter}}} = \frac{{{total}}}{{1 - {beta}^n}}"
        lines.append(corrected if own.correction else rf"{letter} \leftarrow {total}")
    step = summed(rule.step, hat=r"\hat" * rule.is_corrected)
    return [*lines, rf"{weight.latex} \leftarrow {weight.latex}{step}"]


def _clipping_row(notation: Notation, clipping: Clipping) -> Row:
    parts = {
        "limit": notation.setting(clipping.limit),
        "length": notation.precise(clipping.length),
        "tiny": notation.setting(CLIP_EPSILON),
        "c": notation.precise(clipping.factor, is_alone=True),
    }
    math = formula("κ = min(1, {limit} / ({length} + {tiny})) = {c}", **parts)
    return Row(math, remark=tr("clipping: the limit over the whole gradient’s length"))


def notes_on_step(trace: Trace) -> list[str]:
    """What the schedule and AdamW's decay do to this update, and how training's own differs from it."""
    rule, notes = trace.rule, []
    if trace.project.experiment.training.is_float32:
        notes.append(tr("This is worked in float64; training rounds to float32, about 7 digits."))
    if rule.has_decay:
        notes.append(tr("AdamW keeps the decay λ out of the gradient, and shrinks the weight directly."))
    elif OPTIMIZERS[trace.settings.optimizer].decouples_decay:
        notes.append(tr("Without weight decay, AdamW is the same as Adam."))
    if rule.schedule is not None:
        words = tr("In this epoch the schedule multiplies the step by ψ = {factor}.")
        notes.append(words.format(factor=short(rule.schedule, 6)))
    return notes


def explain_update(writer: Writer) -> Explanation:
    trace, rule = writer.trace, writer.trace.rule
    sentence = tr(_SENTENCES[trace.settings.optimizer])
    if trace.batch.size > 1 and trace.settings.optimizer in ("sgd", "momentum"):
        sentence = tr("One step for the whole batch, against the mean of its examples’ gradients.")
    if writer.stop.layer == MIXTURE:
        sentence = tr("The mixture’s means μ, log widths s and logits ζ are updated like any weight w.")
    if (chosen := writer.project.optimizer).full_batch:
        sentence = tr(
            "{optimizer} searches for its step, so a plain gradient-descent step at the learning rate "
            "stands in for it here.",
            optimizer=tr(chosen.label),
        )
    rows = [_clipping_row(writer.notation, rule.clipping)] if rule.clipping else []
    for link in writer.walk.links:
        if (update := trace.update(link)) is None:
            rows.append(frozen_row(writer, link))
        else:
            numbers = _Numbers(writer, update)
            rows += [*(numbers.remembered(*each) for each in enumerate(rule.memory)), numbers.step(link)]
    title = tr("Update: {subject}") if writer.stop.link else tr("Update of the weights into {subject}")
    if writer.stop.layer == MIXTURE and not writer.stop.link:
        title = tr("Update of {subject}")
    sentence = " ".join([sentence, *notes_on_step(trace)])
    return writer.explanation(title.format(subject=writer.subject), sentence, _symbols(writer), rows)
