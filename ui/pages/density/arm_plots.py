"""The two plots of the Robot arm page, and the arms that they draw."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.robot_arm import FOREARM, UPPER_ARM, is_in_sector, sector_outline
from playground.files.spreadsheet import Columns
from playground.topics.density.conditional import density_at
from playground.topics.density.least_squares import has_mixture
from playground.topics.density.robot_arm import Pose, angle_map, exact_angles, has_arm, pose_of

from ...base.text import fixed, short, tr
from ...base.theme import Theme
from ...figures.fit_plot import nearest_cell
from ...figures.plot import Plot, Scatter
from ...figures.points import shown_rows
from ...runtime.frame import Frame
from ...widgets.colors import component_color, signed_pixels
from ...widgets.legend import Key
from .analyses import NO_ARM, NO_MIXTURE, rival_of
from .options import DensityOptions
from .steering import Steering

# The region that must stay in view. It reaches below 0, since an elbow can dip below the shoulder.
_LEFT_TO_RIGHT, _BOTTOM_TO_TOP = (-1.18, 1.18), (-0.36, 1.2)
_LEAST_LABELED_WEIGHT = 0.1
_LABEL_OFFSET, _ROOM_FOR_A_LABEL = 0.05, 0.3
_LEAST_RINGED_WEIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Arm:
    name: str
    color: QColor
    pose: Pose
    # A component's π. Least squares has none.
    weight: float | None = None


def arms_in(frame: Frame, theme: Theme) -> list[Arm]:
    """One arm per component, and one for least squares. A forward pass is quick, so no analysis is used."""
    project, hand, arms = frame.project, np.array(frame.options[DensityOptions].hand), []
    if has_mixture(project):
        density = density_at(project, hand[None])
        for number, (angles, weight) in enumerate(zip(density.means[0], density.mixing[0], strict=True)):
            name = tr("component {number}", number=number + 1)
            arms.append(Arm(name, component_color(theme, number), pose_of(angles, hand), float(weight)))
        if (rival := rival_of(frame)) is None:
            return arms
        project = rival.fit.project
    return [
        *arms,
        Arm(tr("least squares"), theme.color("negative"), pose_of(project.predict([hand])[0], hand)),
    ]


def _labeled(arms: list[Arm]) -> list[Arm]:
    """The arms that get a label: those with a large π, and only the largest where elbows are close."""
    chosen: list[Arm] = []
    for arm in sorted(arms, key=lambda arm: -(arm.weight or 0.0)):
        gaps = (np.hypot(*(arm.pose.points - other.pose.points)[:, 1]) for other in chosen)
        if (arm.weight or 0.0) >= _LEAST_LABELED_WEIGHT and min(gaps, default=np.inf) > _ROOM_FOR_A_LABEL:
            chosen.append(arm)
    return chosen


class _Limb:
    """The lines, joints and label that draw one arm."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.bones = plot.add_curve(plot.theme.color("ink"), depth=2)
        self.joints = plot.add(Scatter(antialias=True), 3)
        self.words = plot.add_text(size=12)

    def show(self, arm: Arm | None, target: Array, is_labeled: bool) -> None:
        for item in (self.bones, self.joints, self.words):
            item.setVisible(arm is not None)
        if arm is None:
            return
        theme, color, points = self._plot.theme, QColor(arm.color), arm.pose.points
        strength = 0.5 if arm.weight is None else arm.weight
        color.setAlphaF(min(0.12 + 1.6 * strength, 0.92))
        width = 5.0 if arm.weight is None else 2 + 16 * strength
        pen = self._plot.pen(color, width, "dashed" if arm.weight is None else "line")
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap if arm.weight is None else Qt.PenCapStyle.RoundCap)
        self.bones.setPen(pen)
        self._plot.set_line(self.bones, points)
        rim, brushes = self._plot.pen(color, 2.5), [theme.color("card"), color]
        self.joints.setData(*points[:, 1:], size=theme.px(width + 6), pen=rim, brush=brushes)
        # A component's π is written outside its elbow, and the miss of least squares beside its hand.
        place, inner = (points[:, 2], target) if arm.weight is None else (points[:, 1], points[:, 2] / 2)
        away = (place - inner) / (np.hypot(*(place - inner)) or 1.0)
        if arm.weight is None:
            self.words.setText(tr("misses by {distance}", distance=fixed(round(arm.pose.miss, 3), 3)))
            away = np.array([0.0, 1.0 if away[1] >= 0 else -1.0])
        else:
            self.words.setText(f"π = {fixed(round(arm.weight, 2), 2)}")
            self.words.setVisible(is_labeled)
        self.words.setAnchor(0.5 - 0.5 * away * (1, -1))
        place = place + _LABEL_OFFSET * away
        self.words.setPos(np.clip(place[0], -0.9, 0.9) if arm.weight is None else place[0], place[1])


class ArmPlot(Plot):
    """The arm of each component and of least squares, reaching for a target that the user moves."""

    name = "arm"
    follows_weights = True
    proportions = "widened"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(False)
        self.canvas.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.canvas.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.arms: list[Arm] = []
        self._limbs: list[_Limb] = []
        self._target = np.zeros(2)
        self.add_area(theme.color("selected")).setPath(pg.arrayToQPath(*sector_outline()))
        rim = (UPPER_ARM + FOREARM) * np.exp(1j * np.linspace(0, np.pi, 120))
        self.set_line(self.add_curve(theme.color("faint"), 1.2, "dotted"), np.array([rim.real, rim.imag]))
        base = pg.arrayToQPath(np.array([0.0, -0.08, 0.08]), np.array([0.03, -0.11, -0.11]))
        self.add_area(theme.color("faint")).setPath(base)
        shoulder = Scatter([0], [0], size=theme.px(17), brush=theme.color("card"), antialias=True)
        self.add(shoulder, 4).setPen(self.pen(theme.color("ink"), 2.5))
        self._gap = self.add_curve(theme.color("negative"), 1.5, "dotted", depth=4)
        self._ring = self.add(Scatter(size=theme.px(30), brush=None, antialias=True), 5)
        self._center = self.add(Scatter(size=theme.px(5), pen=None, brush=theme.color("ink")), 5)
        self.steering = Steering(self, self._show_focus)
        self.set_ranges(_LEFT_TO_RIGHT, _BOTTOM_TO_TOP)

    def _show_focus(self, has_focus: bool) -> None:
        self._ring.setPen(
            self.pen(self.theme.color("positive" if has_focus else "ink"), 3 if has_focus else 2)
        )

    def present(self, frame: Frame) -> None:
        self.title = tr("Robot arm")
        self.message = "" if has_arm(frame.project) else tr(NO_ARM)
        if self.message:
            return
        self._target = target = np.array(frame.options[DensityOptions].hand)
        self.arms = arms_in(frame, self.theme)
        self.subtitle = tr("target ({x}, {y})", x=short(target[0]), y=short(target[1]))
        if not len(exact_angles(target)):
            self.subtitle += " · " + tr("out of reach")
        elif not is_in_sector(target):
            self.subtitle += " · " + tr("no examples here")
        self.caption = tr("A component’s arm is as thick as its weight π.")
        self.hint = tr("Drag the target, or use the arrow keys. A thicker arm has more weight π.")
        self.name_axes(*frame.project.dataset.input_names)
        labeled = _labeled(self.arms)
        while len(self._limbs) < len(self.arms):
            self._limbs.append(_Limb(self))
        for number, limb in enumerate(self._limbs):
            arm = self.arms[number] if number < len(self.arms) else None
            limb.show(arm, target, arm in labeled)
        last = self.arms[-1]
        self.set_line(
            self._gap, np.column_stack([last.pose.points[:, 2], target]) if last.weight is None else None
        )
        for mark in (self._ring, self._center):
            mark.setData(pos=target[None])
        keys = [
            Key(arm.name, "dashed" if arm.weight is None else "line", arm.color.name()) for arm in self.arms
        ]
        keys.append(Key(tr("target"), "hollow", self.theme.hex("ink")))
        keys.append(Key(tr("reach"), "dotted", self.theme.hex("faint")))
        self.legend.show_keys([*keys, Key(tr("examples"), "band", self.theme.hex("selected"))])

    def read_out(self, point: QPointF) -> str:
        places = np.array([arm.pose.points[:, joint] for arm in self.arms for joint in (1, 2)])
        if (nearest := self.nearest(places, point, 24)) is None:
            return ""
        arm = self.arms[nearest // 2]
        return tr(
            "{arm}: θ₁ = {shoulder}, θ₂ = {elbow}, misses by {distance}",
            arm=arm.name,
            shoulder=short(arm.pose.angles[0]),
            elbow=short(arm.pose.angles[1]),
            distance=short(arm.pose.miss),
        )

    def numbers(self) -> Columns:
        names = ("θ1", "θ2", "elbow x1", "elbow x2", "hand x1", "hand x2", "target x1", "target x2", "miss")
        rows = [
            np.r_[arm.pose.angles, arm.pose.points[:, 1:].T.ravel(), self._target, arm.pose.miss]
            for arm in self.arms
        ]
        return [
            ("arm", [arm.name for arm in self.arms]),
            ("π", [arm.weight for arm in self.arms]),
            *zip(names, np.transpose(rows), strict=True),
        ]


class AnglesPlot(Plot):
    """The density over both angles of the arm, for one target."""

    name = "arm-angles"
    follows_weights = True
    proportions = "framed"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._image = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._marks = self.add(Scatter(antialias=True), 2)
        self._exact = self.add(Scatter(symbol="+", size=theme.px(9), antialias=True), 3)
        self._exact.setPen(pg.mkPen(theme.color("card"), width=0.6 * theme.scale))
        self._exact.setBrush(theme.color("ink"))
        faint = Scatter(size=theme.px(3), pen=None, brush=theme.color("faint", 0.55))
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
                pen = self.pen(arm.color, 0.5 + 2.5 * arm.weight)
                look = {"size": theme.px(36), "pen": pen, "brush": pg.mkBrush(None)}
            else:
                continue
            spots.append({"pos": tuple(arm.pose.angles), **look})
        self._marks.setData(spots)
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        across, up, heights = self._map
        column, line = nearest_cell((across, up), point)
        return f"p({short(across[column])}, {short(up[line])}) = {short(heights[line, column])}"

    def numbers(self) -> Columns:
        across, up, heights = self._map
        shoulders, elbows = np.meshgrid(across, up)
        return [("θ1", shoulders.ravel()), ("θ2", elbows.ravel()), ("density", heights.ravel())]
