"""What a sheet shows: the givens, and the boxes for the answers. The PDF and the window both lay it out."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from playground.course.homework.items import Item, items_of
from playground.course.homework.plan import Plan
from playground.course.homework.sheets import Sheet
from playground.course.practice.record import DIGITS
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import Walk, walk_to

from ...base.text import tr
from ...figures.explanation import equation
from ...figures.notation import Math, Notation, formula
from ...pages.backprop.error_wording import error_formula
from ...pages.backprop.matrices.symbols import MatrixSymbols
from ...pages.backprop.practice.wording import name_of
from ...runtime.options import Options
from ..export.exercise import TASKS, given_sections
from ..export.solution import Section, setting_of

_LONGEST_SHOWN_NAME = 160


class Block(NamedTuple):
    """One number or one matrix that is asked for, with what stands before it."""

    name: Math
    rows: list[list[Item]]
    is_matrix: bool


class Part(NamedTuple):
    title: str
    sentence: str
    # The error's formula, in the part that asks for the error.
    rule: Math | None
    # The blocks of a group start a new line.
    groups: list[list[Block]]


@dataclass(frozen=True)
class Form:
    title: str
    student: str
    setting: str
    givens: list[Section]
    parts: list[Part]
    walk: Walk
    options: Options
    notation: Notation


def shown_name(student: str) -> str:
    """A very long name keeps its end, where the number of an equal name stands."""
    half = _LONGEST_SHOWN_NAME // 2
    return student if len(student) <= _LONGEST_SHOWN_NAME else f"{student[:half]}…{student[-half:]}"


def _by_neuron(items: list[Item], walk: Walk, notation: Notation) -> list[list[Block]]:
    def block(item: Item) -> Block:
        template = "{name} ←" if item.question.kind == "weight" else "{name} ="
        return Block(formula(template, name=name_of(walk.trace, item.question, notation)), [[item]], False)

    # A unit has only one delta, so the deltas of a layer share a line.
    groups = groupby(items, key=lambda item: item.question.unit[: 1 if item.phase == Phase.BACKWARD else 2])
    return [list(map(block, group)) for _, group in groups]


def _as_matrices(items: list[Item], walk: Walk, notation: Notation) -> list[list[Block]]:
    blocks = []
    for matrix, entries in groupby(items, key=lambda item: item.blank and item.blank.matrix):
        assert matrix
        rows = [list(row) for _, row in groupby(entries, key=lambda item: item.blank and item.blank.cell[0])]
        name = formula("{name} =", name=MatrixSymbols(notation, 1).name(matrix))
        blocks.append(Block(name, rows, matrix.role != "error"))
    return [list(group) for _, group in groupby(blocks, key=lambda block: block.rows[0][0].question.unit[0])]


def form_of(plan: Plan, sheet: Sheet) -> Form:
    """In the language and the terms that `tr` follows at present."""
    trace, options = plan.trace(sheet.givens), Options(digits=DIGITS, letters=plan.letters)
    walk, notation = walk_to(trace, 0, "layer", Stop()), Notation(trace.project, plan.letters, DIGITS, {})
    arrange, parts = _by_neuron if plan.form == "neuron" else _as_matrices, []
    for phase, items in groupby(items_of(trace, plan.form), key=lambda item: item.phase):
        rule = equation(notation.error, error_formula(notation)) if phase == Phase.ERROR else None
        title, sentence = map(tr, TASKS[phase])
        parts.append(Part(title, sentence, rule, arrange(list(items), walk, notation)))
    marking = tr(
        "Work to {digits} decimals. Each box earns one mark, also if it is right only given your own earlier "
        "numbers.",
        digits=DIGITS,
    )
    return Form(
        plan.title or tr("Backpropagation homework"),
        shown_name(sheet.student),
        f"{setting_of(walk)} {marking}",
        given_sections(walk, options, {}, plan.form == "matrices"),
        parts,
        walk,
        options,
        notation,
    )
