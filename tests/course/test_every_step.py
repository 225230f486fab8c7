"""What every lesson must have, and that each number in its words is checked somewhere."""

import ast
import re
import tomllib
from functools import cache
from pathlib import Path

import pytest

from playground.course.books import BOOKS, cited
from playground.course.lessons import lessons
from playground.ui.widgets.prose_document import FORMULA

every_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
FILES = Path(__file__).parents[2] / "assets" / "lessons"
# Numbers up to this are counts that can be seen, such as "two paths", or they stand in a formula.
SMALL = 4


def numbers_in(text):
    text = re.sub(r"(?<=\d)(,|\{,\})(?=\d{3}\b)", "", text)
    return {float(each) for each in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?:e-?\d+)?", text, re.ASCII)}


def stated_in(text):
    """Without the numbers of sections, equations and the like."""
    places = r"(PRML|NNDL|[Ss]ection|[Ee]quation|[Ff]igure|[Ee]xercise|式|图|习题) ?\(?\d+(\.\d+)*"
    return {each for each in numbers_in(re.sub(places, "", text)) if each > SMALL or each % 1}


def settings_in(value):
    """The numbers of a lesson's file outside its words and its answers: its settings, goals and facts."""
    if isinstance(value, dict):
        skipped = ("en", "zh", "answer", "tolerance", "order", "section", "shares", "light", "seed")
        return {number for key, each in value.items() if key not in skipped for number in settings_in(each)}
    if isinstance(value, list):
        return {len(value), *(number for each in value for number in settings_in(each))}
    return numbers_in(str(value))


@cache
def claim_tests():
    """The source of each test of the course, by its name."""
    trees = (ast.parse(path.read_text("utf-8")) for path in Path(__file__).parent.glob("test_*lessons.py"))
    return {
        node.name: ast.unparse(node)
        for tree in trees
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }


@every_lesson
def test_each_stated_number_is_a_setting_or_is_checked_by_a_fact_or_a_test(lesson):
    names = tuple(
        "test_" + name.replace("-", "_") for name in (lesson.id, *(s.id for s in lesson.steps)) if name
    )
    tests = " ".join(source for name, source in claim_tests().items() if name.startswith(names))
    known = settings_in(tomllib.loads((FILES / f"{lesson.id}.toml").read_text("utf-8"))) | numbers_in(tests)
    known |= {round(100 * each, 8) for each in known}  # A share may be written in percent.
    stated = {number for text in lesson.texts for number in stated_in(text)}
    stated |= {
        abs(step.answer) for step in lesson.steps if step.answer is not None and abs(step.answer) > SMALL
    }
    assert sorted(stated - known) == []


@every_lesson
def test_the_chinese_has_the_same_numbers_and_formulas(lesson):
    for text in lesson.texts:
        chinese = text.translations.get("zh", "")
        assert chinese, text
        assert stated_in(text) == stated_in(chinese), text
        assert sorted(FORMULA.findall(text)) == sorted(FORMULA.findall(chinese)), text


@every_lesson
def test_a_lesson_asks_something_and_ends_with_its_place_in_the_book(lesson):
    assert len(lesson.title) <= 40
    assert "$" not in lesson.title + lesson.about
    assert all(len(variant.label) <= 20 for variant in lesson.variants)
    assert lesson.speed in (0, 1, 3, 10, 30, 100, 300, 1000)
    assert [other.order for other in lessons()].count(lesson.order) == 1
    assert any(step.kind != "look" for step in lesson.steps)
    assert re.search("equation|figure|algorithm|table|exercise", lesson.section)
    if lesson.part != "chapter":
        assert all(cited(lesson.section, book) for book in BOOKS)


@every_lesson
def test_every_step_is_whole(lesson):
    for step in lesson.steps:
        assert 1 <= len(step.show) <= 2
        assert len(step.shares) in (0, len(step.show))
        assert not step.variant or step.variant_named(step.variant)
        assert [bool(step.choices), step.answer is not None, bool(step.goal)].count(True) == bool(step.ask)
        if step.choices:
            assert 2 <= len(step.choices) <= 4
            assert [choice.right for choice in step.choices].count(True) == 1
            assert len({choice.why for choice in step.choices}) == len(step.choices)
        elif step.ask:
            assert step.hint
            assert step.why
        assert step.then or not step.goal
        assert step.ask or not (step.then or step.facts_after)
        assert not any(step.judge(slip.number)[0] for slip in step.slips)
