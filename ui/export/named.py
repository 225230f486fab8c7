"""Figures by the names that the command line gives them."""

from pathlib import Path

from msgspec import structs

from ..app import application
from ..document import Document
from ..frame import Options, ViewName, compose
from ..graph.functions import FunctionGraph
from ..views.step.activation_plot import ActivationPlot
from ..views.step.example_card import ExamplePlot
from ..views.step.graph import StepGraph
from ..views.train.comparison import AgainstActualPlot, ConfusionPlot
from ..views.train.errors import ErrorPlot
from ..widgets.figure import Figure
from ..widgets.prediction import PredictionPlot
from .sheet import Sheet, check_format


def save_named_plot(document: Document, options: Options, name: str, path: Path) -> None:
    check_format(path)
    comparison = AgainstActualPlot if document.project.dataset.task == "regression" else ConfusionPlot
    figures: dict[ViewName, tuple[type[Figure], ...]] = {
        "train": (FunctionGraph, PredictionPlot, comparison, ErrorPlot),
        "step": (StepGraph, ExamplePlot, ActivationPlot),
    }
    view, kind = next((view, kind) for view, kinds in figures.items() for kind in kinds if kind.name == name)
    application()
    with Sheet(kind, compose(document, structs.replace(options, view=view))) as sheet:
        sheet.save(path)
