"""Cards that show a network which an analysis has trained, drawn as the Train view would draw it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from PySide6.QtWidgets import QSizePolicy

from playground.project import Project
from playground.topics.fit.fits import Fit, has_picture

from ..base.text import percent, short, tr
from ..base.theme import Theme
from ..runtime.document import Document
from ..runtime.frame import Frame
from .confusion import AgainstActualPlot, ConfusionPlot
from .figure import Figure, SwitchingCard
from .prediction import PredictionPlot

# Held-out points fade where they would drown the training points, which the fit is about.
_DROWNING_RATIO, _FADED_OPACITY = 2, 0.4


@dataclass(frozen=True)
class Shown:
    title: str
    fit: Fit | None = None
    # Why there is no fit.
    message: str = ""
    # In place of the usual one.
    caption: str = ""


def _score(fit: Fit) -> str:
    score = fit.assessment.scores["validation"]
    if score.accuracy is not None:
        return tr("val. accuracy {value}", value=percent(score.accuracy))
    return tr("val. RMSE {value}", value=short(score.rmse or 0.0))


class FitFigure(Figure):
    """Goes before one of the prediction's figures, and hands it the picked network in place of the user's."""

    draws_only_results = True
    pick: ClassVar[Callable[[Frame], Shown]]
    # Shown in place of the pick, while it is pointed at.
    preview: Shown | None = None
    shown_fit: Fit | None = None

    def present(self, frame: Frame) -> None:
        shown = self.preview or type(self).pick(frame)
        fit, self.message = shown.fit, shown.message
        if fit is not None and fit.scene is None and isinstance(self, PredictionPlot):
            fit, self.message = None, tr("A fit is drawn for data with one or two inputs.")
        if fit is None:
            self.title, self.subtitle, self.caption, self.shown_fit = shown.title, "", "", None
            return
        if fit is not self.shown_fit:
            self.shown_fit = fit
            own = replace(
                frame,
                document=Document(fit.project),
                output=fit.output,
                scene=fit.scene or frame.scene,
                assessment=replace(fit.assessment, noise=None),
                is_training=False,
            )
            super().present(own)
        self.title, self.subtitle = shown.title, self._subtitle(frame, fit)
        # What can be clicked in the Train view cannot be clicked here.
        self.caption, self.hint = shown.caption or self._caption(fit), ""

    def _subtitle(self, frame: Frame, fit: Fit) -> str:
        return _score(fit)

    def _caption(self, fit: Fit) -> str:
        dataset = fit.project.dataset
        if fit.scene is None:
            if dataset.task == "regression":
                return tr("A point on the dashed line is predicted exactly.")
            return tr("Validation examples; the diagonal is right.")
        if len(fit.scene.inputs) == 1:
            return tr("The network has seen only the filled points.")
        if dataset.task == "regression":
            return tr("A good fit has the color of its points.")
        return tr("The line is the decision boundary.")


class FitPlot(FitFigure, PredictionPlot):
    def present(self, frame: Frame) -> None:
        super().present(frame)
        if self.frame is not None:
            rows = self.frame.project.dataset.rows
            for part, members in rows.items():
                is_drowning = len(members) > _DROWNING_RATIO * len(rows["training"])
                self._scatters[part].setOpacity(_FADED_OPACITY if is_drowning else 1.0)


FitKinds = tuple[type[FitFigure], ...]


def fit_kinds(name: str, pick: Callable[[Frame], Shown]) -> FitKinds:
    """The curve or map, the confusion matrix and predicted against actual, each for the network of `pick`.

    They are classes because a figure is exported by making another of its kind.
    """
    bases = ((FitPlot,), (FitFigure, ConfusionPlot), (FitFigure, AgainstActualPlot))
    return tuple(type(base[-1].__name__, base, {"name": name, "pick": staticmethod(pick)}) for base in bases)


class FitCard(SwitchingCard):
    def __init__(self, theme: Theme, kinds: FitKinds) -> None:
        self._figures = [kind(theme) for kind in kinds]
        super().__init__(*self._figures)
        # Titles change with the pointer, and must not push the other cards about.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(theme.px(200))
        self.preview: Shown | None = None

    def present(self, frame: Frame) -> None:
        picture, confusion, against_actual = self._figures
        table = against_actual if frame.project.dataset.task == "regression" else confusion
        figure = picture if has_picture(frame.project) else table
        figure.preview = self.preview
        self.switch_to(figure)
        super().present(frame)


def fit_stand_ins(project: Project, *fits: FitKinds) -> dict[type[Figure], type[Figure]]:
    """Where a fit has no picture, the figures that `FitCard` shows in its place."""
    place = 0 if has_picture(project) else 2 if project.dataset.task == "regression" else 1
    return {kinds[0]: kinds[place] for kinds in fits}
