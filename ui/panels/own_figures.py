"""The shared figures, showing the user's own network as a frame has it."""

from playground.data.dataset import needs_examples
from playground.network.families import family_of
from playground.topics.backprop.folded import example_moment, walk_moment

from ..base.text import explain, short, tr
from ..figures.confusion import AgainstActualPlot, ConfusionPlot
from ..figures.errors import ErrorPlot
from ..figures.image_prediction import ImagePrediction
from ..figures.network.canvas import NetworkPicture
from ..figures.network.folded import FoldedFigure
from ..figures.network.functions import FunctionGraph
from ..figures.plain_prediction import show_plainly
from ..figures.prediction import Prediction, PredictionPlot
from ..figures.thinned import with_thinned
from ..runtime.frame import Frame
from ..widgets.legend import Key


def prediction_in(frame: Frame) -> Prediction:
    return Prediction(
        frame.project,
        frame.scene,
        frame.assessment,
        frame.output,
        frame.letters,
        frame.options.example,
        frame.density,
        with_density_lines=frame.walk is None,
        with_noise=not frame.is_plain,
    )


def network_in(frame: Frame) -> NetworkPicture:
    return NetworkPicture(frame.project, frame.scene, frame.options.digits, frame.letters, frame.dropped)


class OwnPrediction(PredictionPlot):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        if frame.is_plain:
            show_plainly(self, prediction_in(frame), frame.options.misses, frame.options.dots)
        elif frame.thinned:
            self.show_prediction(with_thinned(self.theme, prediction_in(frame), frame.thinned))
        else:
            self.show_prediction(prediction_in(frame))


class OwnImage(ImagePrediction):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        self.show_prediction(prediction_in(frame))


class OwnConfusion(ConfusionPlot):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        self.show_prediction(prediction_in(frame))


class OwnAgainstActual(AgainstActualPlot):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        self.show_prediction(prediction_in(frame))


class OwnErrors(ErrorPlot):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        if not frame.project.dataset.has_examples:
            self.message = explain(needs_examples())
            return
        self.message = ""
        self.show_errors(frame.project, frame.options.log_error, frame.document.previous_curves)
        if frame.is_plain:  # The usual caption would answer the question about overfitting.
            self.subtitle, self.caption = "", tr("Lower is better.")
            if self.history.best is None:  # Without validation there is only one error, so it needs no name.
                error = short(self.history.nearest(frame.project.epoch).training_error)
                self.legend.show_keys([Key(tr("error {value}", value=error), "line", self.theme.hex("ink"))])


class OwnNetwork(FunctionGraph):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        self.show_network(network_in(frame))


class OwnFolded(FoldedFigure):
    follows_weights = True

    def present(self, frame: Frame) -> None:
        project, walk = frame.project, frame.walk
        if (family := family_of(project.network.architecture)) is None:
            self.show_no_family()
        elif walk:
            self.show_folded(network_in(frame), family, walk_moment(walk, family), is_walking=True)
        else:
            moment = example_moment(project, family, frame.options.example)
            self.show_folded(network_in(frame), family, moment)
