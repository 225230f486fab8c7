"""What a frame of the Backprop view holds: the walk, the page's reading of it, and the quiz."""

from playground.course.practice.quiz import Quiz
from playground.project import Project
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.trace import Trace
from playground.topics.backprop.walk import Walk, trace_example, trace_next_update, walk_to

from .options import Options


def trace_of(project: Project, options: Options) -> tuple[Trace, int | None]:
    """The step that the Backprop view follows, and its example's row. Practice is on one example."""
    if options.on_batch and not options.practice.on and project.dataset.has_examples:
        return trace_next_update(project, options.column)
    return trace_example(project, options.example)


def walk_for(project: Project, options: Options, output: int) -> Walk:
    stride = "weight" if options.practice.on and not project.dataset.image else options.stride
    return walk_to(*trace_of(project, options), options.page.stride or stride, options.stop, output)


def quiz_for(walk: Walk, options: Options, reading: object) -> Quiz | None:
    if not options.practice.on:
        return None
    # A reading that takes a whole layer at a step is asked in matrix form.
    step = reading if isinstance(reading, MatrixStep) else None
    if step is None and options.page.stride == "layer":
        step = MatrixStep.at(walk.trace, walk.stop)
    return Quiz.at(walk, options.practice, options.digits, step)
