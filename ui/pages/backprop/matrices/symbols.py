"""An equation between matrices in a book's letters: the names of its grids, and the signs between them."""

import unicodedata
from collections.abc import Iterator

from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT
from playground.topics.backprop.matrix_algebra import (
    ColumnSum,
    Entrywise,
    Equation,
    Expression,
    Function,
    Matrix,
    Negated,
    Product,
    Ratio,
    Rearranged,
    Root,
    Scaled,
    Spread,
    Squared,
)
from playground.topics.backprop.matrix_groups import GroupMean, Repeated

from ....base.text import short, tr
from ....figures import names
from ....figures.notation import Math, Notation, formula, symbol

# The color of each role's shading. The others are shaded by their sign.
TONES = {
    **dict.fromkeys(
        ("activity", "net_input", "slope", "patches", "jacobian", "shares", "log_term"), "forward"
    ),
    **dict.fromkeys(
        ("delta", "returned", "gradient", "tied", "penalty", "parameter_term", "responsibility"), "backward"
    ),
    **dict.fromkeys(("target", "target_weight", "error", "mean_error"), "faint"),
    **dict.fromkeys(("standardized", "argument", "function", "dropped", "mask"), "forward"),
    **dict.fromkeys(("group_mean", "variance", "spread", "kept_mean", "kept_variance"), "forward"),
    **dict.fromkeys(("direct", "through_mean", "through_variance", "stretch"), "backward"),
}
OPEN, CLOSE, EQUALS = formula("("), formula(")"), formula("=")
SQUARED = formula("²")
_LETTERS = {
    "patches": "P",
    "shares": "S",
    "velocity": "V",
    "mean": "M\u0302",
    "square": "V\u0302",
    "running_mean": "M",
    "running_square": "V",
}
_VECTORS = {"target_weight": "r", "log_term": "q", "responsibility": "γ"}
# The three terms of a normalized layer's δ, and the index of each.
ROUTES = {"direct": "dir", "through_mean": "μ", "through_variance": "σ"}
# A normalization's statistics: the letter, what stands above it, and what below.
STATISTICS = {
    "group_mean": ("μ", "", ""),
    "variance": ("σ", "2", ""),
    "spread": ("s", "", ""),
    "stretch": ("c", "", ""),
    "kept_mean": ("μ", "", "run"),
    "kept_variance": ("σ", "2", "run"),
}


def bold(letter: str, above: str = "", below: str = "") -> Math:
    """A vector or a matrix. The math font's bold letters are characters of their own."""
    plain, name = symbol(letter, below, above), unicodedata.name(letter[0])
    kind = name.replace("LATIN ", "").replace("GREEK ", "").replace(" LETTER", "")
    face = unicodedata.lookup(f"MATHEMATICAL BOLD ITALIC {kind}")
    latex = formula(letter[0]).latex
    return Math(
        face + plain.html[1:],
        plain.latex.replace(latex, rf"\boldsymbol{{{latex}}}", 1) if len(letter) == 1 else plain.latex,
    )


def _word(text: str) -> Math:
    return Math(text, rf"\operatorname{{{text}}}")


class MatrixSymbols:
    def __init__(self, notation: Notation, batch_size: int) -> None:
        self.notation, self._size, self._depth = notation, batch_size, notation.architecture.depth
        # A matrix that an earlier equation has shown is only named.
        self._shown: set[Matrix] = set()

    def _weights(self, matrix: Matrix, below: str = "") -> Math:
        layer, source = matrix.layer, matrix.source
        if source == MIXTURE:
            return bold("θ", below=below)
        if source in (SCALE, SHIFT):
            return bold(names.norm_letter(self.notation.project, layer, source), f"({layer})", below)
        if source in (BIAS, ACTIVATION_PARAMETER):
            letter = "b" if source == BIAS else names.parameter_letter(self.notation.project, layer)
            return bold(letter, f"({layer})", below)
        return bold("W", f"({layer})" if source == layer - 1 else f"({layer},{source})", below)

    def _activities(self, layer: int, below: str = "") -> Math:
        letters = self.notation.letters
        if layer == self._depth:
            return self.notation.toned(bold(letters["output"], below=below), "forward")
        letter = bold(letters["activity"], f"({layer})") if layer else bold(self.notation.input_letter)
        return self.notation.toned(letter, "forward")

    def _values(self, role: str, layer: int) -> Math:
        """The name of a node on the way through a layer."""
        notation, settings = self.notation, self.notation.architecture.layer(layer)
        net, activity = notation.letters["net"], notation.letters["activity"]
        if role in ("standardized", "argument"):
            accent = "\u0302" if role == "standardized" else "\u0303" * bool(settings.norm)
            return bold(net + accent, f"({layer})")
        if role == "activity" or not (settings.dropout or settings.residual):
            return self._activities(layer)
        return notation.toned(
            bold("d" if role == "dropped" else activity + "\u0303", f"({layer})"), "forward"
        )

    def _upright_name(self, matrix: Matrix) -> Math:
        notation, layer, new = self.notation, matrix.layer, "new" * matrix.is_new
        net_input, error = bold(notation.letters["net"], f"({layer})"), notation.error
        match matrix.role:
            case "activity":
                return self._activities(layer, new)
            case "net_input":
                return net_input
            case "slope":
                return formula("{h}′({a})", h=notation.function, a=self._values("argument", layer))
            case "standardized" | "argument" | "function" | "dropped":
                return self._values(matrix.role, layer)
            case "mask":
                return bold("ξ", f"({layer})")
            case role if role in ROUTES:
                return notation.toned(bold("δ", f"({layer})", ROUTES[role]), "backward")
            case role if role in STATISTICS:
                letter, above, below = STATISTICS[role]
                return bold(letter, above, ",".join(filter(None, (below, new))))
            case "delta":
                return notation.toned(bold("δ", f"({layer})"), "backward")
            case "returned":
                return formula("∂{E}/∂{z}", E=error, z=self._values(matrix.of, layer))
            case "jacobian":
                return formula("∂{y}/∂{a}", y=self._activities(layer), a=net_input)
            case "parameter_term":
                parameter = bold(names.parameter_letter(notation.project, layer))
                return formula(
                    "∂{E}/∂{z} ⊙ ∂{z}/∂{p}", E=error, z=self._values("function", layer), p=parameter
                )
            case "target":
                return bold(notation.letters["target"])
            case "error":
                return symbol(notation.letters["error"], new)
            case "mean_error":
                return formula("⟨{E}⟩", E=symbol(notation.letters["error"], new))
            case "weights":
                return self._weights(matrix, new)
            case "gradient":
                return formula("∂{E}/∂{W}", E=notation.objective, W=self._weights(matrix))
            case "decay":
                return bold("λ", f"({layer})" if layer > 0 else "")
            case "tied":
                return bold("G", below="tied")
            case "penalty":
                return formula("∂Ω/∂{W}", W=self._weights(matrix))
            case role if role in _VECTORS:
                return bold(_VECTORS[role])
            case role:
                letter = _LETTERS[role].lower() if (matrix.source or 0) < 0 else _LETTERS[role]
                return bold(letter, f"({layer})" if layer > 0 else "", new)

    def name(self, matrix: Matrix) -> Math:
        name = self._upright_name(matrix)
        if not matrix.is_transposed:
            return name
        name = formula("({name})", name=name) if "<su" in name.html else name
        return Math(f"{name.html}<sup>T</sup>", rf"{name.latex}^{{\top}}")

    def _function_name(self, result: Matrix) -> Math:
        notation, head = self.notation, self.notation.project.objective.head
        if result.role == "error":
            return Math(tr("loss"), r"\operatorname{loss}")
        if result.role in ("delta", "log_term"):
            return (
                formula("ln πN")
                if result.role == "log_term"
                else formula("∂{E}/∂{a}", E=notation.error, a=bold(notation.letters["net"]))
            )
        if result.role == "responsibility" or (result.layer == self._depth and head.function == "softmax"):
            return _word("softmax")
        layer = notation.architecture.layer(result.layer)
        if layer.pieces > 1 or not layer.has_weights:
            return _word({"average": "mean"}.get(layer.kind, "max" if layer.pieces > 1 else layer.kind))
        return notation.function

    def _factor(self, scaled: Scaled) -> Math:
        if scaled.name == "mean":
            return Math(f"1/{self._size}", rf"\frac{{1}}{{{self._size}}}")
        if scaled.name == "rate":
            return self.notation.rate
        letter = {"decay": "λ", "momentum": "ρ", "schedule": "ψ", "clip": "κ", "correction": "k"}.get(
            scaled.name
        )
        return symbol(letter) if letter else formula(short(scaled.factor, 6))

    def _bracketed(self, part: Expression, is_needed: bool = True) -> Iterator[Math | Matrix]:
        yield from (OPEN, *self.parts(part), CLOSE) if is_needed else self.parts(part)

    def parts(self, expression: Expression) -> Iterator[Math | Matrix]:
        """The expression from left to right: its matrices, and what stands between them."""
        match expression:
            case Matrix():
                yield self.name(expression) if expression in self._shown else expression
            case Function(operands=[Matrix() as named]) if named in self._shown:
                yield formula("{f}({x})", f=self._function_name(expression.result), x=self.name(named))
            case Product():
                yield from (*self.parts(expression.left), formula("×"), *self.parts(expression.right))
            case Entrywise():
                for place, part in enumerate(expression.parts):
                    if place:
                        yield formula("÷" if expression.sign == "/" else expression.sign)
                    is_whole = isinstance(part, Matrix | Rearranged | Repeated)
                    yield from self._bracketed(part, expression.sign in "⊙/" and not is_whole)
            case Scaled():
                yield self._factor(expression)
                if isinstance(expression.operand, Ratio):
                    yield formula("×")
                is_sum = isinstance(expression.operand, Entrywise) and expression.operand.sign in "+−"
                yield from self._bracketed(expression.operand, is_sum)
            case Ratio():
                top, bottom = (short(each, 6) for each in (expression.top, expression.bottom))
                yield Math(f"{top}/{bottom}", rf"\frac{{{top}}}{{{bottom}}}")
                yield from self.parts(expression.operand)
            case Negated():
                yield from (Math(" −", "-"), *self.parts(expression.operand))
            case Squared():
                yield from (*self._bracketed(expression.operand), SQUARED)
            case Spread(operand=Matrix() as named) if named in self._shown:
                name = self.name(named)
                yield Math(formula("√({v} + ε)", v=name).html, rf"\sqrt{{{name.latex} + \varepsilon}}")
            case Spread():
                yield from (formula("√"), OPEN, *self.parts(expression.operand), formula("+ ε"), CLOSE)
            case Repeated():
                yield from self.parts(expression.operand)
            case GroupMean():
                is_batch = expression.groups.over == "examples"
                over, index = (tr("examples"), "n") if is_batch else (tr("units"), "j")
                yield Math(f"mean<sub>{over}</sub>", rf"\operatorname{{mean}}_{index}")
                yield from self._bracketed(expression.operand, isinstance(expression.operand, Entrywise))
            case ColumnSum():
                yield Math(f"∑<sub>{tr('columns')}</sub>", r"\sum_n ")
                yield from self._bracketed(expression.operand, isinstance(expression.operand, Entrywise))
            case Root():
                yield from (formula("√"), *self._bracketed(expression.operand), formula("+ ε"))
            case Rearranged():
                yield from (_word(expression.name), *self._bracketed(expression.operand))
            case Function():
                yield from (self._function_name(expression.result), OPEN)
                for place, operand in enumerate(expression.operands):
                    yield from (*[formula(",")] * bool(place), *self.parts(operand))
                yield CLOSE

    def line(self, equation: Equation) -> list[Math | Matrix]:
        parts = [
            equation.result,
            *((EQUALS, *self.parts(equation.expression)) if equation.expression else ()),
        ]
        self._shown |= {part for part in parts if isinstance(part, Matrix)}
        return parts
