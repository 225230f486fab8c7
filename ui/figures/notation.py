"""Formulas that are built once, in two forms: rich text for the screen, and LaTeX."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from playground.course.books import Letters
from playground.course.practice.rounding import leading_zeros
from playground.data.examples import subscript
from playground.network.families import family_of, originals
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link, Unit
from playground.network.maps import Shape
from playground.project import Project
from playground.training.updates import penalties_in_gradient

from ..base.book import LETTERS
from ..base.text import MINUS, fixed, short
from . import names

# Plain letters and signs, and how LaTeX spells them.
_LATEX = {
    MINUS: "-", "×": r"\times ", "⋯": r"\cdots ", "←": r"\leftarrow ", "²": "^2", "³": "^3", "′": "'",
    "½": r"\tfrac{1}{2}", "√": r"\surd ", "∂": r"\partial ", "π": r"\pi ", "Φ": r"\Phi ", "φ": r"\varphi ",
    "α": r"\alpha ", "β": r"\beta ", "γ": r"\gamma ", "δ": r"\delta ", "η": r"\eta ", "λ": r"\lambda ",
    "μ": r"\mu ", "σ": r"\sigma ", "ε": r"\varepsilon ", "≤": r"\le ", "\u0302": "", "\u0303": "",
    "\u2003": r"\quad ", "→": r"\to ", "\u2009": r"\,", "Ω": r"\Omega ", "ρ": r"\rho ", "τ": r"\tau ",
    "‖": r"\| ", "⟨": r"\langle ", "⟩": r"\rangle ", "⊙": r"\odot ",
    "κ": r"\kappa ", "ξ": r"\xi ", "ψ": r"\psi ", "ζ": r"\zeta ",
}  # fmt: skip
_IN_AN_INDEX = str.maketrans({MINUS: "-", "·": r"\cdot "})
_SIGNIFICANT = 3
# The letters for a component's mean, log width and logit. PRML's η for the logit would clash with its
# learning rate, and ρ is the momentum.
_MIXTURE_LETTERS = "μsζ"
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde"}


@dataclass(frozen=True)
class Math:
    html: str
    latex: str


def _italic(letter: str) -> str:
    """The math font has no italic style: its italic letters are characters of their own."""
    name = unicodedata.name(letter)
    name = re.sub(r"^(LATIN|GREEK) (SMALL|CAPITAL) LETTER", r"MATHEMATICAL ITALIC \2", name)
    return "ℎ" if letter == "h" else unicodedata.lookup(name)


@lru_cache(maxsize=1024)
def _plain(text: str) -> Math:
    """Set single letters in italics. Whole words are function names, and stay upright."""
    html = re.sub(r"(?<![a-z])[A-Za-zα-ω](?![a-z])", lambda letter: _italic(letter[0]), text)
    latex = re.sub(r"[a-z]{2,}", lambda word: rf"\operatorname{{{word[0]}}}", text)
    # The typesetter spaces a sign as it does a subtraction, and sets ln hard against its argument.
    latex = re.sub(r"(?<=[(\[])−|(?<=, )−", "{-}", latex).replace("{ln} ", r"{ln}\,")
    latex = re.sub(r"√\(([^()]*)\)", r"\\sqrt{\1}", latex)
    latex = "".join(_LATEX.get(sign, sign) for sign in latex)
    return Math(html.replace("<", "&lt;").replace(">", "&gt;"), latex)


def formula(template: str, /, **parts: Math) -> Math:
    """Plain notation such as `1 − {z}²`, with the named parts put in."""
    pieces = re.split(r"\{(\w+)\}", template)
    return joined("", (parts[piece] if place % 2 else _plain(piece) for place, piece in enumerate(pieces)))


def juxtaposed(template: str) -> str:
    """A template for symbols, which are multiplied without a sign."""
    return template.replace(" × ", "\u2009")


def joined(separator: str, parts: Iterable[Math]) -> Math:
    between, listed = _plain(separator), list(parts)
    return Math(
        between.html.join(part.html for part in listed), between.latex.join(part.latex for part in listed)
    )


def symbol(letter: str, below: str = "", above: str = "") -> Math:
    base = _plain(letter)
    latex = f"{_ACCENTS[letter[-1]]}{{{base.latex}}}" if letter[-1:] in _ACCENTS else base.latex
    html = base.html
    if below:
        html += f"<sub>{_plain(below).html}</sub>"
        latex += f"_{{{below.translate(_IN_AN_INDEX)}}}"
    if above:
        html += f"<sup>{above}</sup>"
        latex += f"^{{{above}}}"
    return Math(html, latex)


def number_text(value: float, digits: int) -> str:
    """A number that is exact in fewer digits, as in a textbook exercise, is not padded with zeros."""
    value = float(value)
    text = fixed(value, digits)
    is_exact = abs(round(value, digits) - value) <= 1e-15 * abs(value)
    return text.rstrip("0").rstrip(".") if is_exact and "e" not in text else text


def _counted(indices: Iterable[int]) -> str:
    return ",".join(str(index + 1) for index in indices)


class Notation:
    """The symbols of one network, in one book's letters. An index may be a number from 0, or a letter."""

    def __init__(self, project: Project, letters: Letters, digits: int, colors: Mapping[str, str]) -> None:
        self.project, self.letters, self.digits, self._colors = project, LETTERS[letters], digits, colors
        self.book, self.architecture = letters, project.network.architecture
        self.output_names = names.output_names(project, letters)
        self._shapes, self._mixture = self.architecture.shapes, names.mixture_head(project)
        self.rate, self.function = symbol(self.letters["rate"]), symbol(self.letters["function"])
        self.error = symbol(self.letters["error"])
        self.mean_error = formula("⟨{error}⟩", error=self.error)
        # With penalties, PRML writes a tilde on the error.
        tilde = "\u0303" if penalties_in_gradient(project.objective, project.experiment.training) else ""
        self.objective = symbol(self.letters["error"] + tilde)

    def toned(self, part: Math, tone: str) -> Math:
        color = self._colors.get(tone)
        if color is None:
            return part
        return Math(
            f"<span style='color:{color}'>{part.html}</span>", rf"\textcolor{{{color}}}{{{part.latex}}}"
        )

    def number(self, value: float, tone: str = "") -> Math:
        return self._written(self._text(value), tone)

    def _text(self, value: float) -> str:
        """Use more decimals if the chosen number would show little of a small value, or round it to ±1."""
        gap = abs(value) if abs(value) < 0.5 else max(1 - abs(value), 0.0)
        zeros = leading_zeros(gap)
        if abs(value) < 0.5:
            needed = zeros + min(self.digits, _SIGNIFICANT) if zeros < 4 else 0
        else:
            needed = zeros + 2 if 2 <= zeros < 9 else 0
        return number_text(value, max(self.digits, needed))

    def change(self, before: float, after: float) -> Math:
        """Write `before → after`, with enough digits to tell the two apart."""

        def differ(digits: int) -> bool:
            return short(before, digits) != short(after, digits)

        size = max(abs(before), abs(after))
        usual = max(self.digits + (len(f"{size:.0f}") if 1 <= size < 1e4 else 0), 3)
        digits = next((n for n in range(usual, 13) if differ(n - 1) and differ(n)), usual)
        return joined(" → ", (self._written(short(value, digits), "") for value in (before, after)))

    def _written(self, text: str, tone: str) -> Math:
        mantissa, _, exponent = text.partition("e")
        html, latex = mantissa, mantissa.replace(MINUS, "-")
        if exponent:
            html += f"·10<sup>{exponent}</sup>"
            latex += rf"\cdot 10^{{{exponent.replace(MINUS, '-')}}}"
        # The word joiner keeps a line from breaking after the sign.
        return self.toned(Math(html.replace(MINUS, MINUS + "\u2060"), f"{{{latex}}}"), tone)

    def factor(self, value: float, tone: str = "") -> Math:
        """A number inside an expression: in brackets if its sign or exponent could be misread."""
        return self._bracketed(self._text(value), tone)

    def precise(self, value: float, tone: str = "", is_alone: bool = False) -> Math:
        """A factor that keeps its significant digits: a divisor, a root or a logarithm magnifies rounding."""
        zeros = leading_zeros(value)
        has_exponent = zeros >= 4 or abs(value) >= 1e7
        text = short(value, self.digits) if has_exponent else number_text(value, self.digits + zeros)
        return (self._written if is_alone else self._bracketed)(text, tone)

    def close_pair(self, one: float, other: float, scale: float) -> tuple[Math, Math]:
        """Write two numbers with enough digits to work out (one − other) / scale by hand."""
        if (size := max(abs(one), abs(other))) < 1e6:
            return self.precise(one, is_alone=True), self.precise(other)
        digits = min(self.digits + max(math.ceil(math.log10(size / scale)), 0) + 1, 17)
        return self._written(short(one, digits), ""), self._bracketed(short(other, digits), "")

    def dividend(self, value: float, divisor: float, tone: str = "", is_alone: bool = False) -> Math:
        """A term of a difference that is divided by something small, with the decimals that this takes."""
        text = number_text(value, self.digits + min(leading_zeros(divisor), 6))
        return (self._written if is_alone else self._bracketed)(text, tone)

    def probability(self, value: float) -> Math:
        """An output with the significant digits of both it and 1 minus it."""
        if value < 0.5:
            return self.precise(value, "forward")
        return self._written(number_text(value, self.digits + leading_zeros(1 - value)), "forward")

    def setting(self, value: float) -> Math:
        """A factor that the user chose, such as the learning rate, with at least six significant digits."""
        return self._bracketed(short(value, max(self.digits, 6)), "")

    def _bracketed(self, text: str, tone: str) -> Math:
        number = self._written(text, tone)
        return formula("({n})", n=number) if text.startswith(MINUS) or "e" in text else number

    def _place(self, layer: int, unit: int | str) -> str:
        """A unit on a map has three numbers: map, row and column. A pixel has the last two."""
        if isinstance(unit, str):
            return unit
        shape = self._shapes[layer]
        return _counted(shape.place(unit)[0 if layer else 1 :] if shape else (unit,))

    def _with_piece(self, layer: int, text: str, piece: int | str | None) -> str:
        if piece is None or layer < 1 or self.architecture.layer(layer).pieces == 1:
            return text
        return f"{text}[{piece if isinstance(piece, str) else piece + 1}]"

    def _index(self, layer: int, unit: int | str, piece: int | str | None = None) -> str:
        return self._with_piece(layer, self._place(layer, unit), piece)

    def owner(self, layer: int, unit: int | str, piece: int | str | None = None) -> str:
        """The index of a unit's weights: its own, or its map's."""
        return self._with_piece(layer, self._place(layer, unit).partition(",")[0], piece)

    def _output_index(self, unit: int | str) -> str:
        is_single = len(self.project.dataset.output_names) == 1
        return "" if is_single else self._place(self.architecture.depth, unit)

    def net_input(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        return symbol(self.letters["net"], self._index(layer, unit, piece), f"({layer})")

    def standardized(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        """â = (a − μ)/s."""
        return symbol(self.letters["net"] + "\u0302", self._index(layer, unit, piece), f"({layer})")

    def argument(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        """What the activation is applied to: ã = γâ + β in a normalized layer, and else the net input."""
        tilde = "\u0303" if self.architecture.layer(layer).norm else ""
        return symbol(self.letters["net"] + tilde, self._index(layer, unit, piece), f"({layer})")

    def function_value(self, layer: int, unit: int | str) -> Math:
        """The activation's result: z̃ if dropout or a residual link follows, and else the activity."""
        network = self.project.network
        if network.function_node.get(layer) == network.activity_node.get(layer) or not layer:
            return self.activity(layer, unit)
        letter = symbol(self.letters["activity"] + "\u0303", self._index(layer, unit), f"({layer})")
        return self.toned(letter, "forward")

    def statistic(self, letter: str, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        """μ, σ² or s. Batch normalization has one for each unit or map, and layer normalization only one."""
        is_own = self.architecture.layer(layer).norm == "batch"
        return symbol(letter[0], self.owner(layer, unit, piece) if is_own else "", "2" * (letter == "σ²"))

    def adjoint(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        """∂E/∂â, written as a δ with the hat of â. The letter g is the optimizers' gradient."""
        return self.toned(symbol("δ\u0302", self._index(layer, unit, piece)), "backward")

    def group_means(self) -> tuple[Math, Math]:
        """The means of that adjoint, and of its product with â, over the group that is standardized."""
        adjoint, standardized = symbol("δ\u0302"), symbol(self.letters["net"] + "\u0302")
        return formula("⟨{d}⟩", d=adjoint), formula("⟨{d}\u2009{a}⟩", d=adjoint, a=standardized)

    def error_by(self, value: Math) -> Math:
        return formula("∂{error}/∂{value}", error=self.error, value=value)

    def before_mask(self, layer: int, unit: int | str) -> Math:
        """The symbol under which the activation's result gets its adjoint. Only dropout changes that."""
        return (self.function_value if self.architecture.layer(layer).dropout else self.activity)(layer, unit)

    def mask(self, layer: int, unit: int | str) -> Math:
        return symbol("ξ", self._index(layer, unit), f"({layer})")

    def scale(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        letter = names.norm_letter(self.project, layer, SCALE)
        return symbol(letter, self.owner(layer, unit, piece), f"({layer})")

    def shift(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        letter = names.norm_letter(self.project, layer, SHIFT)
        return symbol(letter, self.owner(layer, unit, piece), f"({layer})")

    def activity(self, layer: int, unit: int | str) -> Math:
        if layer == self.architecture.depth and self._mixture and isinstance(unit, int):
            letter = symbol(*names.mixture_letter(self._mixture, unit))
        elif layer == self.architecture.depth:
            letter = symbol(self.letters["output"], self._output_index(unit))
        elif layer:
            letter = symbol(self.letters["activity"], self._index(layer, unit), f"({layer})")
        else:
            letter = symbol(self.input_letter, self._index(0, unit))
        return self.toned(letter, "forward")

    @property
    def input_letter(self) -> str:
        """The network's inputs are the x themselves, or else basis functions of them."""
        dataset = self.project.dataset
        is_bare = dataset.has_bare_inputs or all(
            feature.is_bare and feature.inputs == (n,) for n, feature in enumerate(dataset.features)
        )
        return "x" if is_bare else "φ"

    def target(self, unit: int | str) -> Math:
        return symbol(self.letters["target"], self._output_index(unit))

    def target_weight(self, unit: int | str) -> Math:
        return symbol("r", self._output_index(unit))

    def delta(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        return self.toned(symbol("δ", self._index(layer, unit, piece), f"({layer})"), "backward")

    def weight_between(
        self, layer: int, unit: int | str, source: int, source_unit: int | str, piece: int | str | None = None
    ) -> Math:
        """A skip link carries both layers' numbers. In a kernel, the second index is the weight's place."""
        to, origin = self.owner(layer, unit, piece), self._place(source, source_unit)
        windows = self.architecture.windows(layer)
        if windows and isinstance(unit, int) and isinstance(source_unit, int):
            entry = windows.entry(unit % self.architecture.positions(layer), source_unit)
            assert entry is not None
            origin = _counted(Shape(1, windows.kernel, windows.kernel).place(entry)[0 if source else 1 :])
        elif "," in origin and not windows:
            origin = f"({origin})"
        layers = f"({layer})" if source == layer - 1 else f"({layer},{source})"
        return symbol("w", f"{to}{origin}" if len(to + origin) == 2 else f"{to},{origin}", layers)

    def bias(self, layer: int, unit: int | str, piece: int | str | None = None) -> Math:
        return symbol("b", self.owner(layer, unit, piece), f"({layer})")

    def parameter(self, layer: int, unit: int | str) -> Math:
        letter = names.parameter_letter(self.project, layer) or "γ"
        is_learned = self.architecture.layer(layer).learns_parameter
        return symbol(letter, self.owner(layer, unit), f"({layer})") if is_learned else symbol(letter)

    def weight(self, link: Link) -> Math:
        if link.layer == MIXTURE:
            return symbol(_MIXTURE_LETTERS[link.source_unit], str(link.unit + 1))
        if family := family_of(self.architecture):
            shared = originals(family)[link]
            return symbol(shared.letter, "".join(str(number + 1) for number in shared.place))
        if link.source == BIAS:
            return self.bias(link.layer, link.unit, link.piece)
        if link.source in (SCALE, SHIFT):
            return (self.scale if link.source == SCALE else self.shift)(link.layer, link.unit, link.piece)
        if link.source == ACTIVATION_PARAMETER:
            return self.parameter(link.layer, link.unit)
        return self.weight_between(link.layer, link.unit, link.source, link.source_unit, link.piece)

    def short_name(self, unit: Unit) -> str:
        """A unit's name without its layer, for the graph, where the column shows the layer."""
        layer, number = unit
        if layer == self.architecture.depth and self._mixture:
            return names.output_unit_names(self.project)[number]
        if layer == self.architecture.depth:
            index = subscript(number + 1) if self.architecture.outputs > 1 else ""
            return names.output_letter(self.book) + index
        letter = self.letters["activity"] if layer else self.input_letter
        return letter if self._shapes[layer] else letter + subscript(number + 1)
