"""What each of the three posteriors predicts: bands, probabilities over the inputs, or those of one image."""

from typing import ClassVar

from playground.data.dataset import PARTS
from playground.files.spreadsheet import Columns, with_mixing_warning
from playground.messages import mark
from playground.posterior.draws import METHOD_LABELS, Method
from playground.topics.bayes.pictures import Moderation, Slice
from playground.topics.bayes.side_by_side import Three

from ....base.text import fixed, tr
from ....figures.figure import Figure
from ....figures.prediction import Prediction
from ....runtime.frame import Frame
from ..posterior.error_bars import BandsPlot
from ..posterior.probabilities import ModeratedImage, ModeratedPlot
from .analyses import KEPT, RUN, three_in, wanted_in

_CAPTIONS: dict[Method, str] = {
    "laplace": mark("A Gaussian at the mode, linearized."),
    "variational": mark("An average over independent Gaussian weights."),
    "hmc": mark("An average over draws from the posterior."),
}


def why_missing(frame: Frame, method: Method) -> str:
    if three_in(frame) is None:
        return frame.why_missing(RUN if wanted_in(frame) else KEPT)
    wanted = wanted_in(frame)
    if method == "hmc":
        return (
            tr("Sampling…") if wanted and wanted.draws else tr("Press “Sample” to draw from the posterior.")
        )
    return (
        tr("Computing…") if wanted and wanted.variational else tr("Press “Fit the Gaussian” to see it train.")
    )


def is_unmixed(three: Three) -> bool:
    return three.posterior.by("hmc").is_unmixed


class _OfMethod(Figure):
    method: ClassVar[Method]
    _is_unmixed = False
    _drawn: tuple[object, ...] = ()

    def show_picture(self, picture: Slice | Moderation, frame: Frame) -> None:
        assert isinstance(picture, Moderation)
        assert isinstance(self, ModeratedPlot | ModeratedImage)
        scene, example = picture.moderated.scene, frame.options.example
        shown = Prediction(
            picture.project, scene, output=picture.output, example=example, fades_held_out=True
        )
        self.show_probabilities(shown, picture.moderated.contours)

    def present(self, frame: Frame) -> None:
        three, subtitle = three_in(frame), ""
        answer = three.answers.get(self.method) if three else None
        self.message, self._is_unmixed = "" if answer else why_missing(frame, self.method), False
        if three and answer:
            # While the variational fit trains, the other two pictures stay as they are.
            if (drawn := (answer.picture, frame.options)) != self._drawn:
                self._drawn = drawn
                self.show_picture(answer.picture, frame)
            # Beside the demo's badge there is no room for the part.
            words = tr("{value} nats") if frame.is_example else tr("{value} nats · {part}")
            subtitle = words.format(part=tr(PARTS[three.part]), value=fixed(answer.log_loss, 3))
            self._is_unmixed = self.method == "hmc" and is_unmixed(three)
        self.title = tr("Sampler: not mixed") if self._is_unmixed else tr(METHOD_LABELS[self.method])
        self.subtitle, self.caption = subtitle, tr(_CAPTIONS[self.method])
        chains = three.posterior.chains if three and answer and self.method == "hmc" else None
        if self._is_unmixed:
            self.caption = tr("Not mixed, so not the true posterior.")
        elif chains and chains.diagnostics.diverges_often:
            self.caption = tr("Many divergences: it may miss narrow places.")

    def numbers(self) -> Columns:
        return with_mixing_warning(super().numbers(), self._is_unmixed)


class _Bands(_OfMethod, BandsPlot):
    mean_label = mark("mean")

    def show_picture(self, picture: Slice | Moderation, frame: Frame) -> None:
        assert isinstance(picture, Slice)
        self.output = frame.output
        self.show_bands(picture)


class LaplaceMap(_OfMethod, ModeratedPlot):
    name, method = "laplace-prediction", "laplace"


class VariationalMap(_OfMethod, ModeratedPlot):
    name, method = "variational-prediction", "variational"


class SamplerMap(_OfMethod, ModeratedPlot):
    name, method = "sampler-prediction", "hmc"


class LaplaceBands(_Bands):
    name, method = LaplaceMap.name, "laplace"


class VariationalBands(_Bands):
    name, method = VariationalMap.name, "variational"


class SamplerBands(_Bands):
    name, method = SamplerMap.name, "hmc"


class LaplaceImage(_OfMethod, ModeratedImage):
    name, method = LaplaceMap.name, "laplace"


class VariationalImage(_OfMethod, ModeratedImage):
    name, method = VariationalMap.name, "variational"


class SamplerImage(_OfMethod, ModeratedImage):
    name, method = SamplerMap.name, "hmc"


MAPS = (LaplaceMap, VariationalMap, SamplerMap)
BANDS = (LaplaceBands, VariationalBands, SamplerBands)
IMAGES = (LaplaceImage, VariationalImage, SamplerImage)
