"""Writes a graph (NNDL 4.5) as text that the parser can read again."""

import re
from collections.abc import Sequence

from playground.topics.autodiff.graph import Graph, Node
from playground.topics.autodiff.rules import ATOM, CHOICE, OPERAND_LETTERS, RULES

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def shown_name(name: str) -> str:
    return re.sub(r"(?<![0-9_])[0-9]+$", lambda digits: digits[0].translate(_LOWERED), name)


def written_number(value: float, significant: int | None = None) -> str:
    text = repr(value).removesuffix(".0") if significant is None else f"{value:.{significant}g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def _leaf(node: Node, significant: int | None) -> tuple[str, int]:
    if not node.is_number:
        return shown_name(node.name), ATOM
    return written_number(node.constant, significant), CHOICE if node.constant < 0 else ATOM


def _applied(operation: str, operands: Sequence[tuple[str, int]]) -> str:
    """Each operand is its text and how tightly that binds."""
    rule = RULES[operation]
    texts = (
        text if binding >= least else f"({text})"
        for (text, binding), least in zip(operands, rule.operand_bindings, strict=False)
    )
    return rule.written.format(**dict(zip(OPERAND_LETTERS, texts, strict=False)))


def written_step(graph: Graph, number: int) -> str:
    """One node in terms of its operands' names, such as h₅ = h₄ + 1."""
    node = graph.nodes[number]
    if not node.operands:
        return _leaf(node, 6)[0]
    operands = [_leaf(graph.nodes[each], 6) for each in node.operands]
    return f"{shown_name(node.name)} = {_applied(node.operation, operands)}"


def written_with(operation: str, values: Sequence[float]) -> str:
    """An operation on numbers, such as ln(0)."""
    return _applied(operation, [(written_number(v, 6), CHOICE if v < 0 else ATOM) for v in values])


def written_out(graph: Graph, most: int) -> str:
    """One formula, cut off after `most` characters. Its length can double with every node."""
    parts: list[tuple[str, int]] = []
    for node in graph.nodes:
        if node.operands:
            text = _applied(node.operation, [parts[each] for each in node.operands])
            parts.append((text[: most + 1], RULES[node.operation].binding))
        else:
            parts.append(_leaf(node, None))
    text = parts[-1][0]
    return text if len(text) <= most else text[:most] + "…"
