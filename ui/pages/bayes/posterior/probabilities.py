"""Class probabilities before and after moderation (PRML figure 5.23): as maps, curves, or for one image."""

from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.data.dataset import PARTS
from playground.posterior.predictive import LOGIT_DRAWS
from playground.topics.bayes.pictures import LEVELS, LogLosses, Moderation, Probabilities

from ....base.text import fixed, short, tr
from ....base.theme import Theme
from ....figures.figure import Figure
from ....figures.image_prediction import ImagePrediction
from ....figures.prediction import PredictionPlot
from ....runtime.document import Document
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import LOSSES, PICTURE

# Held-out points fade where they would drown the training points, which the posterior rests on.
_DROWNING_RATIO, _FADED_OPACITY = 1.5, 0.3


class _ProbabilityFigure(Figure):
    """Goes before one of the prediction's figures, and hands it these probabilities to draw."""

    draws_only_results = True
    is_moderated = True
    # The analyses that give its `Moderation` and its `LogLosses`.
    analysis, losses = PICTURE, LOSSES
    shown: Probabilities | None = None

    def present(self, frame: Frame) -> None:
        found, self.shown, self.subtitle = self.take(frame, self.analysis, Moderation), None, ""
        if frame.project.dataset.task == "regression":
            self.message = tr("This is for classes; a regression has error bars.")
        elif found is not None:
            self.shown = found.moderated if self.is_moderated else found.plain
            document = Document(found.project)
            super().present(replace(frame, document=document, output=found.output, scene=self.shown.scene))
            self.subtitle = self._loss_words(frame)
        self.title = tr("Moderated") if self.is_moderated else tr("Plain")
        if not self.is_moderated:
            self.caption = tr("The probabilities of one network, with its weights taken as certain.")
        elif frame.project.dataset.task == "multiclass":
            self.caption = tr("The softmax, averaged over {count:,} draws of the logits.", count=LOGIT_DRAWS)
        else:
            self.caption = tr("σ(κa): nearer to 0.5 where the weights leave the logit a in doubt.")

    def _loss_words(self, frame: Frame) -> str:
        if (losses := frame.found(self.losses, LogLosses)) is None:
            return ""
        part, value = (
            tr(PARTS[losses.part]),
            fixed(losses.moderated if self.is_moderated else losses.plain, 3),
        )
        if losses.count < len(frame.project.dataset.rows[losses.part]):
            return tr(
                "log loss {value} on {count:,} {part} examples", value=value, count=losses.count, part=part
            )
        return tr("{part} log loss {value}", part=part, value=value)


class ModeratedPlot(_ProbabilityFigure, PredictionPlot):
    name = "moderated"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._levels = {
            level: (
                self.add_curve(theme.color("ink", 1 if level == 0.5 else 0.6), 1.8 if level == 0.5 else 1),
                self.add_text(short(level), size=10.5),
            )
            for level in LEVELS
        }
        for _, text in self._levels.values():
            text.fill.setStyle(text.fill.style().SolidPattern)
            text.fill.setColor(theme.color("card", 0.8))
            text.textItem.document().setDocumentMargin(1)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        if self.shown is None or self.message:
            return
        dataset = frame.project.dataset
        for part, rows in dataset.rows.items():
            is_drowning = len(rows) > _DROWNING_RATIO * len(dataset.rows["training"])
            self._scatters[part].setOpacity(_FADED_OPACITY if is_drowning else 1.0)
        self._show_contours(self.shown)
        keys = list(self.legend.keys)
        if self.shown.contours and dataset.task == "multiclass":
            keys.append(Key(tr("likeliest class’s probability"), "line", self.theme.hex("muted")))
        if len(dataset.input_names) > 2:
            keys.append(Key(tr("a slice: other inputs at their means"), "text"))
        self.legend.show_keys(keys)

    def _show_contours(self, shown: Probabilities) -> None:
        """Each is labeled where it is farthest from the edges and from the labels before it."""
        taken: list[Array] = []
        for level, (curve, text) in self._levels.items():
            line = shown.contours.get(level, np.empty((2, 0)))
            self.set_line(curve, line)
            places = line[:, ~np.isnan(line[0])].T
            text.setVisible(bool(len(places)))
            if len(places):
                low, high = np.array([axis[[0, -1]] for axis in shown.scene.axes]).T
                shares = (places - low) / (high - low)
                rooms = [2 * np.minimum(shares, 1 - shares).min(axis=1)]
                rooms += [np.linalg.norm(shares - other, axis=1) for other in taken]
                best = int(np.min(rooms, axis=0).argmax())
                taken.append(shares[best])
                text.setPos(*places[best])


class PlainPlot(ModeratedPlot):
    name = "unmoderated"
    is_moderated = False


class ModeratedImage(_ProbabilityFigure, ImagePrediction):
    name = "moderated"

    def present(self, frame: Frame) -> None:
        super().present(frame)
        # The Train view's hint would hide what sets the two pictures apart.
        self.hint = ""
        if self.message:
            self.frame = None


class PlainImage(ModeratedImage):
    name = "unmoderated"
    is_moderated = False
