"""The density over both angles of the arm, for one target."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.data.dataset import Dataset
from playground.files.spreadsheet import Columns
from playground.topics.density.conditional import density_at
from playground.topics.density.least_squares import has_mixture
from playground.topics.density.robot_arm import angle_map, exact_angles, has_arm

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.plot import Plot
from ...figures.points import shown_rows
from ...runtime.frame import Frame
from ...widgets.colors import signed_pixels
from ...widgets.legend import Key
from .analyses import NO_ARM, NO_MIXTURE
from .arms import arms_in
from .options import DensityOptions

_LEAST_RINGED_WEIGHT = 0.01


class AnglesPlot(Plot):
    name = "arm-angles"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._image = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._marks = self.add(pg.ScatterPlotItem(antialias=True), 2)
        self._exact = self.add(pg.ScatterPlotItem(symbol="+", size=theme.px(9), antialias=True), 3)
        self._exact.setPen(pg.mkPen(theme.color("card"), width=0.6))
        self._exact.setBrush(theme.color("ink"))
        faint = pg.ScatterPlotItem(size=theme.px(3), pen=None, brush=theme.color("faint", 0.55))
        self._examples = self.add(faint, -5)
        self._dataset: Dataset | None = None
        self._map = np.empty(0), np.empty(0), np.empty((0, 0))

    def present(self, frame: Frame) -> None:
        project, theme = frame.project, self.theme
        self.title, self.subtitle = tr("Angles"), tr("p(θ₁, θ₂ | target)")
        self.caption = tr("Each peak is one way to reach the target.")
        self.message = tr(NO_ARM) if not has_arm(project) else "" if has_mixture(project) else tr(NO_MIXTURE)
        if self.message:
            return
        target = np.array(frame.options[DensityOptions].hand)
        self._map = across, up, heights = angle_map(density_at(project, target[None]), project.dataset)
        deepest = float(heights.max()) or 1.0
        self.set_map(self._image, signed_pixels(theme, heights / deepest, 1.0), across, up)
        self.set_ranges((across[0], across[-1]), (up[0], up[-1]))
        self.name_axes(tr("shoulder θ₁, in radians"), tr("elbow θ₂, in radians"))
        if (dataset := project.dataset) is not self._dataset:
            self._dataset, rows = dataset, dataset.rows["training"][shown_rows(dataset)["training"]]
            self._examples.setData(pos=dataset.examples.targets[rows])
        self._exact.setData(*exact_angles(target).T)
        keys = [
            Key(short(deepest, 2), "rising", low_text=tr("density 0")),
            Key(tr("exact"), "point", theme.hex("ink"), "+"),
            Key(tr("components"), "hollow", theme.hex("muted")),
            Key(tr("all training examples"), "point", theme.hex("faint")),
        ]
        spots = []
        for arm in arms_in(frame, theme):
            if arm.weight is None:
                look = {"symbol": "s", "size": theme.px(11), "pen": None, "brush": pg.mkBrush(arm.color)}
                keys.append(Key(arm.name, "point", arm.color.name(), "s"))
            elif arm.weight >= _LEAST_RINGED_WEIGHT:
                look = {
                    "size": theme.px(36),
                    "pen": self.pen(arm.color, 0.5 + 2.5 * arm.weight),
                    "brush": pg.mkBrush(None),
                }
            else:
                continue
            spots.append({"pos": tuple(arm.pose.angles), **look})
        self._marks.setData(spots)
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        across, up, heights = self._map
        column, line = np.abs(across - point.x()).argmin(), np.abs(up - point.y()).argmin()
        return f"p({short(across[column])}, {short(up[line])}) = {short(heights[line, column])}"

    def numbers(self) -> Columns:
        across, up, heights = self._map
        shoulders, elbows = np.meshgrid(across, up)
        return [("θ1", shoulders.ravel()), ("θ2", elbows.ravel()), ("density", heights.ravel())]
