"""The quantities of a step: those of its project, and what the window shows."""

from functools import cache
from typing import Any

import numpy as np
from msgspec import structs, to_builtins

from playground.course.conditions import NotYet, whole_numbers
from playground.course.quantities import Quantities
from playground.data.dataset import Data

from ...base.text import tr
from ...pages import VIEWS
from ...runtime.frame import Frame
from ...runtime.options import saved_options
from ...runtime.walking import trace_of
from .stage import Stage


def quantities_of(frame: Frame, stage: Stage) -> Quantities:
    project, options, walk, step = frame.project, frame.options, frame.walk, stage.step

    def look(path: str) -> Any:
        """An option, such as "backprop.why.nudge"."""
        usual = {name: options[view.options] for name, view in VIEWS.items() if view.options}
        found = saved_options(options) | to_builtins(usual)
        for key in str(path).split("."):
            if not isinstance(found, dict) or key not in found:
                raise NotYet(f"the option {path}")
            found = found[key]
        return list(found) if isinstance(found, tuple) else found

    @cache
    def numbers(name: str) -> list[Any]:
        figure = stage.figure(name)
        return list(figure.numbers()) if figure else []

    def column(name: str, heading: str | int) -> Any:
        """A column of the numbers that a figure exports, by its heading or by its place."""
        columns, names = enumerate(numbers(name)), (heading, tr(str(heading)))
        cells = next((cells for place, (each, cells) in columns if place == heading or each in names), None)
        if cells is None:
            raise NotYet(f"{name}: {heading}")
        return np.array([np.nan if cell is None else cell for cell in cells])

    def method(name: str) -> Any:
        """A row of the Hessian view's table of methods."""
        found: Any = frame.results["methods"].value if "methods" in frame.results else None
        for result in found.results if found else ():
            if result.name == name and result.error is not None:
                return result
        raise NotYet(name)

    def hessian(*cell: int) -> float:
        matrix, cell = method(look("hessian.method")).matrix, whole_numbers(*cell)
        if matrix is None or len(cell) != 2 or not all(0 <= each < len(matrix) for each in cell):
            raise NotYet("a cell of the Hessian")
        return float(matrix[cell])

    def answered(name: str) -> int:
        """How many questions of practice are right or given up, such as "delta", "delta 1" or "delta 1 0"."""
        attempts = frame.quiz.practice.attempts if frame.quiz else ()
        return sum(each.outcome != "open" and f"{each.key} ".startswith(f"{name} ") for each in attempts)

    def has_same_examples(given: Data) -> bool:
        return structs.replace(data, features=given.features) == given

    data, start = project.experiment.data, (frame.document.variant or step)
    others = {
        "method_error": lambda: lambda name: method(name).error,
        "hessian": lambda: hessian,
        "answered": lambda: answered,
        "look": lambda: look,
        "column": lambda: column,
        "variant": lambda: frame.document.variant and frame.document.variant.label,
        "same_data": lambda: data == start.given.data,
        "same_examples": lambda: has_same_examples(start.given.data),
        "stop": lambda: walk and walk.index + 1,
        "stops": lambda: walk and len(walk.stops),
    }
    trace = (lambda: walk.trace) if walk else lambda: trace_of(project, options)[0]
    return Quantities(project, trace, others, frame.assessment)
