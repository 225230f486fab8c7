"""Which diagram and picture stand for a lesson."""

import zlib
from dataclasses import dataclass

from msgspec import structs

from playground.course.lessons import Lesson
from playground.data.transformations import Copies
from playground.project import Project
from playground.topics.autodiff.study import study_text

from ....pages.autodiff.options import AutodiffOptions
from ....runtime.options import Options, lesson_options
from .diagrams import Diagram, expression_diagram, network_diagram
from .pictures import (
    Picture,
    activations_picture,
    curvature_picture,
    derivative_picture,
    fit_picture,
    fitted,
    images_picture,
    surface_picture,
    weights_picture,
)

_MOST_EXAMPLES = 80
_MOST_EPOCHS = 150


@dataclass(frozen=True, eq=False)
class Sketch:
    """Without a picture, the diagram takes all the room."""

    diagram: Diagram
    picture: Picture | None = None


def _picture(project: Project, options: Options) -> Picture:
    if options.view == "activations":
        return activations_picture(options)
    if options.view == "surface":
        return surface_picture(project, options)
    if options.view in ("hessian", "gradients"):
        return curvature_picture(project, options)
    if options.view == "regularize" and options.page.name == "sharing":
        return weights_picture(project)
    return fit_picture(project, options)


def sketch(lesson: Lesson) -> Sketch:
    options, experiment = lesson_options(lesson, Options()), lesson.opening
    if options.view == "autodiff" and not options[AutodiffOptions].network:
        study = study_text(
            options[AutodiffOptions].text, options[AutodiffOptions].values, options[AutodiffOptions].variable
        )
        return Sketch(expression_diagram(study), derivative_picture(study, options))
    rows = min(experiment.data.training_rows or _MOST_EXAMPLES, _MOST_EXAMPLES)
    data = structs.replace(experiment.data, training_rows=rows, copies=Copies(), validation=0, test=0)
    project = Project.start(structs.replace(experiment, data=data))
    if options.view in ("backprop", "autodiff"):
        return Sketch(network_diagram(project, is_stepped=True))
    if project.dataset.image:
        return Sketch(network_diagram(project), images_picture(project, zlib.crc32(lesson.id.encode())))
    if project.experiment.architecture.tied:
        return Sketch(network_diagram(project))
    if options.view in ("surface", "hessian", "gradients"):
        project = project.train(min(lesson.epochs, _MOST_EPOCHS))
    elif options.view != "activations":
        project = fitted(project)
    return Sketch(network_diagram(project), _picture(project, options))
