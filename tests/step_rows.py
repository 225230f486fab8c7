"""Reads the Backprop view's rows of numbers back and works them out, as a student would."""

import ast
import html
import math
import operator
import re
import unicodedata

from latex2mathml.converter import convert

from playground.topics.backprop.stops import Stop
from playground.topics.backprop.walk import trace_example, walk_to
from playground.ui.pages.backprop.wording import explain_stop
from playground.ui.runtime.options import Options
from playground.ui.widgets.formula import typeset

STRIDES = ("weight", "node", "layer")
COLORS = {"forward": "#008060", "backward": "#b03090", "muted": "#808080"}

FUNCTIONS = {
    "tanh": math.tanh,
    "sin": math.sin,
    "exp": math.exp,
    "ln": math.log,
    "sqrt": math.sqrt,
    "max": max,
    "min": min,
    "sign": lambda x: (x > 0) - (x < 0),
    "σ": lambda x: 1 / (1 + math.exp(-x)),
    "Φ": lambda x: (1 + math.erf(x / math.sqrt(2))) / 2,
}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Gt: operator.gt,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
}
SPELLINGS = {
    "−": "-",
    "×": "*",
    "·": "*",
    "½": "(1/2)",
    "²": "**2",
    "³": "**3",
    "≤": "<=",
    "[": "(",
    "]": ")",
}


def evaluate(node):
    match node:
        case ast.Constant(value=int() | float() as value):
            return value
        case ast.Name(id="π"):
            return math.pi
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -evaluate(operand)
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](evaluate(left), evaluate(right))
        case ast.Compare(left, ops, rest):
            values = [evaluate(part) for part in (left, *rest)]
            return all(OPERATORS[type(op)](*values[n : n + 2]) for n, op in enumerate(ops))
        case ast.Call(ast.Name(id=name), arguments):
            return FUNCTIONS[name](*map(evaluate, arguments))
    raise AssertionError(f"Not arithmetic: {ast.unparse(node)}")


def readable(markup):
    """The text on the screen, with powers as ^(…) and plain letters for the italic ones."""
    text = re.sub(r"<sup>(.*?)</sup>", r"^(\1)", markup.replace("\u2060", ""))
    text = html.unescape(re.sub(r"<[^>]*>", "", text))
    return "".join(unicodedata.normalize("NFKC", sign) if sign.isalpha() else sign for sign in text)


def value_of(side):
    text = (
        side.translate(str.maketrans(SPELLINGS)).replace("^", "**").replace("2π", "2*π").replace("√", "sqrt ")
    )
    text = re.sub(r"\b(ln|sqrt) (σ\([^()]*\)|[\d.]+)", r"\1(\2)", text)
    return evaluate(ast.parse(text.strip(), mode="eval").body)


def equations(row):
    """Each as its name and its sides."""
    for text in readable(row.math.html).replace("⋯ = ", "").split(",\u2003"):
        if "→" not in text:
            name, *sides = re.split(" [=←] ", text)
            assert sides, text
            yield name, sides


def explanations(project, example=0, strides=STRIDES, **options):
    trace, row = trace_example(project, example)
    for stride in strides:
        for stop in walk_to(trace, row, stride, Stop()).stops:
            yield explain_stop(walk_to(trace, row, stride, stop), Options(**{"digits": 10} | options), COLORS)


def explanation_at(project, stop, example=0, stride="node", **options):
    return explain_stop(walk_to(*trace_example(project, example), stride, stop), Options(**options), COLORS)


def assert_adds_up(explained):
    rows = {row.math.html: row for explanation in explained for row in explanation.rows}
    worked = 0
    for row in rows.values():
        for name, sides in equations(row):
            *workings, result = map(value_of, sides)
            for value in workings:
                # Rounding to 10 decimals, times the factors beside it.
                assert math.isclose(value, result, rel_tol=1e-8, abs_tol=1e-8), (name, sides)
                worked += 1
    assert worked


def assert_typesets(latex):
    svg = typeset(latex, "#000000", 20)
    assert b"<path" in svg, latex
    assert 10 < float(re.search(rb'height="([\d.]+)', svg)[1]) < 90, latex
    # An unknown command is no error to the typesetter: it would be printed as it is.
    assert "\\" not in convert(latex), latex
