"""Figures by the names that the command line gives them."""

from pathlib import Path

from msgspec import structs

from ..analyst import complete
from ..app import application
from ..document import Document
from ..frame import Options, ViewName, compose
from ..graph.functions import FunctionGraph
from ..studies import HessianPage, SurfaceOptions
from ..views.catalog import ANALYSES
from ..views.hessian.flow_page import DeltasPlot, FlowGraph, GradientsPlot
from ..views.hessian.jacobian_page import JacobianPlot, SensitivityPlot
from ..views.hessian.matrix_page import CostPlot, MatrixPlot
from ..views.hessian.spectrum_page import EigenvectorGraph
from ..views.hessian.spectrum_plots import ExtremesPlot, HistogramPlot, ProfilePlot, SpectrumPlot
from ..views.step.activation_plot import ActivationPlot
from ..views.step.example_card import ExamplePlot
from ..views.step.graph import StepGraph
from ..views.surface.analyses import fitting, known_racers
from ..views.surface.contours import ContourPlot
from ..views.surface.curves import CutPlot, PathPlot, RacePlot
from ..views.surface.solid import SolidPlot
from ..views.train.comparison import AgainstActualPlot, ConfusionPlot
from ..views.train.errors import ErrorPlot
from ..widgets.figure import Figure
from ..widgets.prediction import PredictionPlot
from .sheet import Sheet, check_format

# (view, page of the Hessian view, the analysis that they draw, figures)
_FIGURES: tuple[tuple[ViewName, HessianPage, str, tuple[type[Figure], ...]], ...] = (
    ("train", "spectrum", "", (FunctionGraph, PredictionPlot, ConfusionPlot, ErrorPlot)),
    ("step", "spectrum", "", (StepGraph, ExamplePlot, ActivationPlot)),
    ("surface", "spectrum", "landscape", (ContourPlot, SolidPlot, PathPlot)),
    ("surface", "spectrum", "cut", (CutPlot,)),
    ("surface", "spectrum", "race", (RacePlot,)),
    ("hessian", "spectrum", "curvature", (SpectrumPlot, HistogramPlot, EigenvectorGraph, ProfilePlot)),
    ("hessian", "spectrum", "extremes", (ExtremesPlot,)),
    ("hessian", "matrix", "methods", (MatrixPlot,)),
    ("hessian", "matrix", "costs", (CostPlot,)),
    ("hessian", "jacobian", "sensitivity", (JacobianPlot, SensitivityPlot)),
    ("hessian", "flow", "flow", (DeltasPlot, GradientsPlot, FlowGraph)),
)


def _asking_for(analysis: str, options: Options, document: Document) -> Options:
    """The saved options, changed no more than it takes for this analysis to run."""
    surface = options.surface
    if (analysis == "cut") != (surface.kind == "cut"):
        kind = "cut" if analysis == "cut" else "weights"
        surface = structs.replace(surface, kind=kind, pinned=None, window=None)
    if analysis == "race" and not known_racers(surface):
        surface = structs.replace(surface, racers=SurfaceOptions().racers)
    if analysis == "race" and fitting(document.project, surface.race_start) is None:
        surface = structs.replace(surface, race_start=tuple(document.project.weights.tolist()))
    return structs.replace(options, surface=surface, hessian=structs.replace(options.hessian, trend=True))


def save_named_plot(document: Document, options: Options, name: str, path: Path) -> None:
    check_format(path)
    view, page, analysis, kind = next(
        (view, page, analysis, kind)
        for view, page, analysis, kinds in _FIGURES
        for kind in kinds
        if kind.name == name
    )
    if kind is ConfusionPlot and document.project.dataset.task == "regression":
        kind = AgainstActualPlot
    options = structs.replace(options, view=view, hessian=structs.replace(options.hessian, page=page))
    frame = compose(document, _asking_for(analysis, options, document))
    frame = complete(
        frame,
        [
            each
            for each in ANALYSES.get(view, ())
            if each.name == analysis or (analysis, each.name) == ("landscape", "race")
        ],
    )
    application()
    with Sheet(kind, frame) as sheet:
        sheet.save(path)
