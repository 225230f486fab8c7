"""The arms that the Robot arm page shows, for its two plots and its table."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from playground.topics.density.conditional import density_at
from playground.topics.density.least_squares import has_mixture
from playground.topics.density.robot_arm import Pose, pose_of

from ...base.text import tr
from ...base.theme import Theme
from ...runtime.frame import Frame
from ...widgets.colors import component_color
from .analyses import rival_of
from .options import DensityOptions


@dataclass(frozen=True, eq=False)
class Arm:
    name: str
    color: QColor
    pose: Pose
    # A component's π. Least squares has none.
    weight: float | None = None


def arms_in(frame: Frame, theme: Theme) -> list[Arm]:
    """Each costs one example's forward pass, so they follow the pointer without waiting for an analysis."""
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
