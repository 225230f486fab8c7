"""Typed text: what it means, and where it is refused."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.topics.autodiff.graph import VARIABLE, Builder, Fault, Node
from playground.topics.autodiff.parser import parse
from playground.topics.autodiff.rules import OPERAND_LETTERS, RULES
from playground.topics.autodiff.study import study_text
from playground.topics.autodiff.symbolic import value_at
from playground.topics.autodiff.writing import written_out

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=120)
X, Y = 0.7, 1.3


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x − y × 2 ÷ 4", X - Y * 2 / 4),
        ("（ｘ＋１。５）＊ｙ－ｓｉｎ（ｘ）／２", (X + 1.5) * Y - math.sin(X) / 2),
        ("ｂ＝ｘ……２；ｍａｘ（ｂ，ｙ）", Y),
        ("【x》0】·y", Y),
        ("-x^2", -(X**2)),
        ("2^-x", 2**-X),
        ("x**y^2", X ** (Y**2)),
        ("x - y - 1", X - Y - 1),
        ("x / y / 2", X / Y / 2),
        ("½x² + y⁻¹", X**2 / 2 + 1 / Y),
        ("2xy", 2 * X * Y),
        ("sin 2x cos y", math.sin(2 * X) * math.cos(Y)),
        ("e^x + log(y) + √x + pi", math.exp(X) + math.log(Y) + X**0.5 + math.pi),
        ("f(x, y) = logistic(x) + 1e-3y", 1 / (1 + math.exp(-X)) + 1e-3 * Y),
        ("if x > y then log(-1) else y", Y),
        ("a = x + 1\nb = a a\nb + a", (X + 1) ** 2 + X + 1),
    ],
)
def test_text_means_what_it_does_on_paper(text, value):
    assert value_at(parse(text), {"x": X, "y": Y}) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "words", "place"),
    [
        ("", "Type an expression", ""),
        ("2 + 3", "nothing to differentiate", ""),
        ("x + * 2", "cannot stand here", "*"),
        ("x ＋", "must follow", "＋"),
        ("sin(x + 1", "never closed", "("),
        ("x + 1)", "cannot stand here", ")"),
        ("tan(x)", "no function", "tan"),
        ("lg(x)", "no function", "lg"),
        ("eˣ", "no meaning", "ˣ"),
        ("¼x", "no meaning", "¼"),
        ("x if x > 0", "“else” is missing", "if x > 0"),
        ("x = x + 1", "already in use", "x"),
        ("__import__('os')", "no meaning", "_"),
        ("x + log(0)", "ln(0) is undefined", "log(0)"),
        ("9^9^9", "too large", "9^9^9"),
        ("1 / (x - 1)", "division by zero", "1 / (x - 1)"),
        ("(-x)^0.5", "only whole powers", "(-x)^0.5"),
        ("sqrt(x - 1)", "no finite derivative", "sqrt(x - 1)"),
        ("1e999 x", "too large", "1e999"),
        pytest.param("(" * 900 + "x" + ")" * 900, "nested more than 40", "(", id="brackets"),
        pytest.param("-" * 1500 + "x", "nested more than 40", "-", id="signs"),
        pytest.param("x^" * 900 + "x", "nested more than 40", "^", id="powers"),
        pytest.param("sin " * 400 + "x", "nested more than 40", "sin", id="functions"),
        pytest.param("1 if x else " * 150 + "x", "nested more than 40", "if", id="branches"),
        pytest.param("x" + "+1" * 300, "300 operations", "x" + "+1" * 201, id="long"),
        pytest.param("+".join(f"x{n}" for n in range(31)), "31 variables", "x30", id="wide"),
        pytest.param("x" * 2000 + "+x" * 500_000, "1,002,000 characters", "+x" * 500_000, id="huge"),
    ],
)
def test_a_refusal_names_its_cause_and_points_at_it(text, words, place):
    refusal = study_text(text).refusal
    assert words in str(refusal)
    assert text[slice(*refusal.span)] == place


def test_equal_subexpressions_are_one_node():
    graph = parse("sin(x y) + exp(y × x) + sin(x*y)")
    assert [graph.nodes[n].operation for n in graph.operations] == ["multiply", "sin", "exp", "add", "add"]


PIECES = [
    *"xyeπ019.+-−*÷^()（），;=<>²⁻½√_ \n𝑥权",
    "sin",
    "max",
    "log",
    " if ",
    " else ",
    "then",
    "1e308",
    "f(x)=",
]


@SEEDED
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_worked_out_or_refused_at_a_place(text):
    outcome = study_text(text).outcome
    if isinstance(outcome, Fault):
        assert 0 <= outcome.span[0] <= outcome.span[1] <= len(text)
        assert outcome.span[0] < outcome.span[1] or str(outcome).startswith(("Type an", "There is nothing"))
    else:
        assert all(map(math.isfinite, [outcome.walk.tape.value, *outcome.walk.adjoints.values()]))


def _applications(operands):
    def of(operation):
        count = sum(f"{{{letter}}}" in RULES[operation].written for letter in OPERAND_LETTERS)
        return st.tuples(st.just(operation), *[operands] * count)

    return st.one_of([of(operation) for operation in RULES])


def _built(builder, tree):
    if isinstance(tree, str):
        return builder.add(Node(VARIABLE, name=tree))
    if isinstance(tree, float):
        return builder.number(tree)
    operands = [_built(builder, each) for each in tree[1:]]
    if tree[0] == "negate" and builder.nodes[operands[0]].is_number:  # In text, −2 is a number.
        return builder.number(-builder.nodes[operands[0]].constant)
    return builder.apply(tree[0], *operands)


def _tree(graph, number=-1):
    node = graph.nodes[number]
    operands = [_tree(graph, each) for each in node.operands]
    if node.operation in ("add", "multiply"):
        operands.sort(key=repr)
    return (node.operation, *operands) if operands else node.name or node.constant


LEAVES = st.sampled_from(["x", "y", "w12"]) | st.floats(allow_nan=False, allow_infinity=False)


@SEEDED
@given(st.recursive(LEAVES, _applications, max_leaves=8))
def test_what_is_written_is_read_back_as_the_same_graph(tree):
    builder = Builder()
    graph = builder.graph(_built(builder, tree))
    assert _tree(parse(written_out(graph, 2000))) == _tree(graph)
