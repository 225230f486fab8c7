"""Figures by the names that the command line gives them."""

from pathlib import Path

from msgspec import structs

from ...base.language import spoken
from ...base.language_choice import choose_language
from ...figures.confusion import AgainstActualPlot, ConfusionPlot
from ...figures.errors import ErrorPlot
from ...figures.figure import Figure
from ...figures.image_prediction import ImagePrediction
from ...figures.network.folded import FoldedFigure
from ...figures.network.functions import FunctionGraph
from ...figures.prediction import PredictionPlot
from ...pages.activations import view as activations
from ...pages.autodiff import view as autodiff
from ...pages.backprop.activation_plot import ActivationPlot
from ...pages.backprop.example_card import ExamplePlot
from ...pages.backprop.example_image import ExampleImage
from ...pages.backprop.graph import StepGraph
from ...pages.bayes import view as bayes
from ...pages.catalog import analyses_of
from ...pages.density import view as density
from ...pages.hessian.flow_page import DeltasPlot, FlowGraph, GradientsPlot
from ...pages.hessian.jacobian_images import JacobianImages, SensitivityImage
from ...pages.hessian.jacobian_page import JacobianPlot, SensitivityPlot
from ...pages.hessian.matrix_page import CostPlot, MatrixPlot
from ...pages.hessian.spectrum_page import EigenvectorGraph
from ...pages.hessian.spectrum_plots import ExtremesPlot, HistogramPlot, ProfilePlot, SpectrumPlot
from ...pages.regularization.invariance import page as invariance
from ...pages.regularization.priors import page as priors
from ...pages.regularization.sharing import page as sharing
from ...pages.regularization.stopping import page as stopping
from ...pages.regularization.sweeps import page as sweeps
from ...pages.surface.analyses import known_racers
from ...pages.surface.contours import ContourPlot
from ...pages.surface.curves import CutPlot, PathPlot, RacePlot
from ...pages.surface.solid import SolidPlot
from ...pages.train.read_out_plot import ReadOutPlot
from ...runtime.analyst import complete
from ...runtime.asking import without_waiting
from ...runtime.document import Document
from ...runtime.frame import Options, ViewName, compose
from ...runtime.studies import SurfaceOptions
from ..app import application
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
