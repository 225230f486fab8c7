"""Figures by the names that the command line gives them."""

from pathlib import Path

from msgspec import structs

from ..analyst import complete
from ..app import application
from ..document import Document
from ..frame import Options, ViewName, compose
from ..graph.folded import FoldedFigure
from ..graph.functions import FunctionGraph
from ..language import spoken
from ..language_choice import choose_language
from ..studies import SurfaceOptions
from ..views.activations import view as activations
from ..views.autodiff import view as autodiff
from ..views.bayes import view as bayes
from ..views.catalog import analyses_of
from ..views.density import view as density
from ..views.hessian.flow_page import DeltasPlot, FlowGraph, GradientsPlot
from ..views.hessian.jacobian_images import JacobianImages, SensitivityImage
from ..views.hessian.jacobian_page import JacobianPlot, SensitivityPlot
from ..views.hessian.matrix_page import CostPlot, MatrixPlot
from ..views.hessian.spectrum_page import EigenvectorGraph
from ..views.hessian.spectrum_plots import ExtremesPlot, HistogramPlot, ProfilePlot, SpectrumPlot
from ..views.regularize.asking import without_waiting
from ..views.regularize.invariance import page as invariance
from ..views.regularize.priors import page as priors
from ..views.regularize.sharing import page as sharing
from ..views.regularize.stopping import page as stopping
from ..views.regularize.sweeps import page as sweeps
from ..views.step.activation_plot import ActivationPlot
from ..views.step.example_card import ExamplePlot
from ..views.step.example_image import ExampleImage
from ..views.step.graph import StepGraph
from ..views.surface.analyses import known_racers
from ..views.surface.contours import ContourPlot
from ..views.surface.curves import CutPlot, PathPlot, RacePlot
from ..views.surface.solid import SolidPlot
from ..views.train.comparison import AgainstActualPlot, ConfusionPlot
from ..views.train.errors import ErrorPlot
from ..views.train.image_prediction import ImagePrediction
from ..views.train.read_out_plot import ReadOutPlot
from ..widgets.figure import Figure
from ..widgets.prediction import PredictionPlot
from .sheet import Sheet, check_format

_PAGES: dict[ViewName, dict[str, dict[type[Figure], tuple[str, ...]]]] = {
    "regularize": {
        "sweeps": sweeps.FIGURES,
        "stopping": stopping.FIGURES,
        "priors": priors.FIGURES,
        "sharing": sharing.FIGURES,
        "invariance": invariance.FIGURES,
    },
    "density": density.FIGURES,
    "activations": activations.FIGURES,
    "bayes": bayes.FIGURES,
    "autodiff": autodiff.FIGURES,
}
# (view, its page, the analyses that they draw, figures)
_FIGURES: tuple[tuple[ViewName, str, tuple[str, ...], tuple[type[Figure], ...]], ...] = (
    ("train", "", (), (FunctionGraph, PredictionPlot, ConfusionPlot, ErrorPlot)),
    ("train", "", (), (FoldedFigure, ReadOutPlot)),
    ("step", "", (), (StepGraph, ExamplePlot, ActivationPlot)),
    ("surface", "", ("landscape", "race"), (ContourPlot, SolidPlot, PathPlot)),
    ("surface", "", ("cut",), (CutPlot,)),
    ("surface", "", ("race",), (RacePlot,)),
    ("hessian", "spectrum", ("curvature",), (SpectrumPlot, HistogramPlot, EigenvectorGraph, ProfilePlot)),
    ("hessian", "spectrum", ("extremes",), (ExtremesPlot,)),
    ("hessian", "matrix", ("methods",), (MatrixPlot,)),
    ("hessian", "matrix", ("costs",), (CostPlot,)),
    ("hessian", "jacobian", ("sensitivity",), (JacobianPlot, SensitivityPlot)),
    ("hessian", "flow", ("flow",), (DeltasPlot, GradientsPlot, FlowGraph)),
    *(
        (view, page, analyses, (kind,))
        for view, pages in _PAGES.items()
        for page, figures in pages.items()
        for kind, analyses in figures.items()
    ),
)
_FOR_IMAGES: dict[type[Figure], type[Figure]] = {
    PredictionPlot: ImagePrediction,
    ExamplePlot: ExampleImage,
    JacobianPlot: JacobianImages,
    SensitivityPlot: SensitivityImage,
}


def _asking_for(analysis: str, options: Options, document: Document) -> Options:
    """The saved options, changed no more than it takes for this analysis to run."""
    surface = options.surface
    if (analysis == "cut") != (surface.kind == "cut"):
        kind = "cut" if analysis == "cut" else "weights"
        surface = structs.replace(surface, kind=kind, pinned=None, window=None)
    if analysis == "race" and not known_racers(surface):
        surface = structs.replace(surface, racers=SurfaceOptions().racers)
    if analysis == "race" and not surface.fits(document.project, surface.race_start):
        surface = surface.changed(document.project, race_start=tuple(document.project.weights.tolist()))
    pages = without_waiting(options).regularize
    priors = structs.replace(pages.priors, topic="draws" if analysis == "prior_draws" else "rescaling")
    return structs.replace(
        options,
        surface=surface,
        hessian=structs.replace(options.hessian, trend=True),
        regularize=structs.replace(pages, priors=priors),
        activations=without_waiting(options).activations,
    )


def save_named_plot(document: Document, options: Options, name: str, path: Path) -> None:
    check_format(path)
    view, page, analyses, kind = next(
        (view, page, analyses, kind)
        for view, page, analyses, kinds in _FIGURES
        for kind in kinds
        if kind.name == name
    )
    if kind is ConfusionPlot and document.project.dataset.task == "regression":
        kind = AgainstActualPlot
    if document.project.dataset.image:
        kind = _FOR_IMAGES.get(kind, kind)
    kind = bayes.suited_to(document.project, kind)
    paged = {view: structs.replace(getattr(options, view), page=page)} if page else {}
    options = _asking_for(next(iter(analyses), ""), structs.replace(options, view=view, **paged), document)
    wanted = [each for each in analyses_of(view) if each.name in analyses]
    frame = complete(compose(document, options), wanted)
    application()
    choose_language(spoken())
    with Sheet(kind, frame) as sheet:
        sheet.save(path)
