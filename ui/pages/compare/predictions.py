"""What the runs predict, side by side."""

from playground.topics.fit.fits import Fit

from ...base.text import tr
from ...base.theme import Theme
from ...figures.any_fit import AnyFit
from ...figures.prediction import score_text
from ...panels.fit_cards import fit_caption, prediction_of
from ...runtime.frame import Frame
from .analyses import FITS, Row, predicting_rows
from .tiles import Tile, TilesFigure


class _FitTile(Tile):
    def __init__(self, theme: Theme) -> None:
        self._plot = AnyFit(theme)
        super().__init__(self._plot)

    def show_result(self, result: Fit) -> None:
        self.score.show_text(score_text(result.assessment))
        self._plot.show_prediction(prediction_of(result))
        legend = self._plot.form.legend  # One legend serves all tiles.
        self.keys = [*legend.keys] or self.keys
        legend.show_keys([])
        legend.hide()


class PredictionsFigure(TilesFigure):
    name = "runs-predictions"
    analysis, tile_kind = FITS, _FitTile

    def rows_of(self, frame: Frame) -> list[Row]:
        return predicting_rows(frame)

    def present(self, frame: Frame) -> None:
        self.title = tr("Predictions")
        if shown := self.show_runs(frame):
            self.caption, self.outer_keys = fit_caption(shown[0]), self.tiles[0].keys
