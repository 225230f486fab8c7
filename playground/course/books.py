"""The two chapters, and the lessons in the order in which each book is read."""

import re
from functools import cache
from typing import Literal, NamedTuple

from playground.course.lessons import Lesson, Part, lessons
from playground.messages import mark

Book = Literal["PRML", "NNDL"]
# The book whose notation the formulas use.
Letters = Literal["prml", "nndl"]
BOOKS: dict[Book, str] = {
    "PRML": mark("PRML: Bishop, chapter 5"),
    "NNDL": mark("NNDL: Qiu, chapter 4"),
}
PARTS: dict[Part, str] = {
    "first-steps": mark("First steps"),
    "beyond": mark("Beyond the chapters"),
    "challenges": mark("Challenges"),
    "own": mark("My lessons"),
}
# What each section is about, in our words.
SECTIONS: dict[Book, dict[str, str]] = {
    "PRML": {
        "5.1": mark("What a network computes"),
        "5.1.1": mark("Other weights, the same function"),
        "5.2": mark("Errors, and how to lower them"),
        "5.2.1": mark("The error as a surface"),
        "5.2.2": mark("A quadratic model nearby"),
        "5.2.3": mark("Why gradients help"),
        "5.2.4": mark("Stepping downhill"),
        "5.3": mark("Sending errors back"),
        "5.3.1": mark("Deltas and gradients"),
        "5.3.2": mark("A small network worked through"),
        "5.3.3": mark("The cost of a gradient"),
        "5.3.4": mark("Outputs against inputs"),
        "5.4": mark("Second derivatives"),
        "5.4.1": mark("Keeping only the diagonal"),
        "5.4.2": mark("Curvature from first derivatives"),
        "5.4.3": mark("The inverse, example by example"),
        "5.4.4": mark("Curvature by differences"),
        "5.4.5": mark("The whole matrix, exactly"),
        "5.4.6": mark("Products without the matrix"),
        "5.5": mark("Keeping a network from overfitting"),
        "5.5.1": mark("Priors that survive rescaling"),
        "5.5.2": mark("Stopping in time"),
        "5.5.3": mark("Changes that should not matter"),
        "5.5.4": mark("A penalty along tangents"),
        "5.5.5": mark("Transformed examples as a penalty"),
        "5.5.6": mark("Kernels and feature maps"),
        "5.5.7": mark("Weights drawn into clusters"),
        "5.6": mark("Predicting a whole distribution"),
        "5.7": mark("Uncertain weights"),
        "5.7.1": mark("A Gaussian around the best weights"),
        "5.7.2": mark("Letting the evidence choose"),
        "5.7.3": mark("Uncertain class probabilities"),
    },
    "NNDL": {
        "4.1": mark("One unit and its activation"),
        "4.1.1": mark("S-shaped activations"),
        "4.1.2": mark("ReLU and its relatives"),
        "4.1.3": mark("Swish, a gated unit"),
        "4.1.4": mark("GELU, a Gaussian gate"),
        "4.1.5": mark("Maxout, the largest piece"),
        "4.2": mark("Ways to wire units"),
        "4.2.1": mark("Links that only lead forward"),
        "4.2.2": mark("Loops that remember"),
        "4.2.3": mark("Units on a graph"),
        "4.3": mark("Layer upon layer"),
        "4.3.1": mark("Enough units fit any curve"),
        "4.3.2": mark("Hidden layers as learned features"),
        "4.3.3": mark("Descent on a penalized error"),
        "4.4": mark("Sending errors back"),
        "4.5": mark("Derivatives by machine"),
        "4.5.1": mark("By small differences"),
        "4.5.2": mark("By rewriting formulas"),
        "4.5.3": mark("By walking a graph"),
        "4.6": mark("Why training is hard"),
        "4.6.1": mark("Surfaces that are not convex"),
        "4.6.2": mark("Deltas that fade"),
    },
}
# Figures and exercises are numbered like sections, and are cited after them.
_AFTER_SECTIONS = re.compile(r"\b(?:figure|exercise|equation|table|algorithm)")
_NUMBER = r"\d+\.\d+(?:\.\d+)?"
_SPAN = re.compile(rf"({_NUMBER})(?:(?:–| to )({_NUMBER}))?")


def cited(citation: str, book: Book) -> list[str]:
    """The sections of a book's chapter that a text such as "PRML 5.1, figure 5.3; NNDL 4.3.1" names."""
    numbers, found = list(SECTIONS[book]), []
    for part in citation.split(";"):
        if part.strip().startswith(book):
            for first, last in _SPAN.findall(_AFTER_SECTIONS.split(part)[0]):
                if first in numbers and (last or first) in numbers:
                    found += numbers[numbers.index(first) : numbers.index(last or first) + 1]
    return found


def main_section(number: str) -> str:
    """The section that holds a subsection: "5.4" for "5.4.1"."""
    return ".".join(number.split(".")[:2])


class Place(NamedTuple):
    """A lesson in the course of one book. It is filed under the first of the sections that it cites."""

    book: Book
    sections: tuple[str, ...]
    lesson: Lesson

    @property
    def group(self) -> str:
        """A key of `PARTS`, or the number of a main section."""
        return self.lesson.part if self.lesson.part in PARTS else main_section(self.sections[0])


@cache
def course(book: Book) -> tuple[Place, ...]:
    """First steps, then the chapter section by section, what lies beyond it, and the challenges."""
    numbers = list(SECTIONS[book])
    places = (Place(book, tuple(cited(lesson.section, book)), lesson) for lesson in lessons())

    def rank(place: Place) -> int:
        outside = {"first-steps": -1, "beyond": len(numbers), "challenges": len(numbers) + 1}
        return outside.get(place.lesson.part, numbers.index(place.sections[0]))

    # The sort is stable, so `order` decides within a section.
    return tuple(sorted((place for place in places if place.sections), key=rank))


def place_of(lesson: Lesson, book: Book | None = None) -> Place:
    """The lesson's place in `book` if it has one there, or else in the book that it cites first."""
    if lesson.is_own:
        return Place(book or "PRML", (), lesson)
    places = [place for each in BOOKS for place in course(each) if place.lesson.id == lesson.id]
    return min(places, key=lambda place: (place.book != book, lesson.section.index(place.book)))


@cache
def whole_course(book: Book) -> tuple[Place, ...]:
    """Every lesson once: the book's own course, and then what only the other book has."""
    others = (place for other in BOOKS if other != book for place in course(other))
    return (*course(book), *(place for place in others if not cited(place.lesson.section, book)))


def neighbor(place: Place, step: int) -> Place | None:
    """The place `step` lessons further on, or None beyond either end of the book."""
    if place.lesson.is_own:
        return None
    places = course(place.book)
    number = places.index(place) + step
    return places[number] if 0 <= number < len(places) else None
