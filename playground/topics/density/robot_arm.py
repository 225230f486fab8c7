"""How a network sets the robot arm to reach a place (PRML figure 5.18)."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.generators import Generated
from playground.data.robot_arm import FOREARM, UPPER_ARM, angles_to, joints
from playground.project import Project
from playground.topics.density.conditional import Density
from playground.topics.density.density_map import target_span

_CELLS = 200


def has_arm(project: Project) -> bool:
    source = project.experiment.data.source
    return isinstance(source, Generated) and source.name == "arm"


@dataclass(frozen=True, eq=False)
class Pose:
    angles: Array
    # The shoulder, the elbow and the hand, `(2, 3)`.
    points: Array
    # From the hand to the target.
    miss: float


def pose_of(angles: Array, target: Array) -> Pose:
    elbow, hand = joints(angles)
    return Pose(angles, np.column_stack([np.zeros(2), elbow, hand]), float(np.hypot(*(hand - target))))


def exact_angles(target: Array) -> Array:
    """`(solutions, 2)`: two, or none where the arm cannot reach."""
    if not abs(UPPER_ARM - FOREARM) + 1e-9 < np.hypot(*target) < UPPER_ARM + FOREARM - 1e-9:
        return np.empty((0, 2))
    return angles_to(target, np.array([-1.0, 1.0]))


def angle_map(density: Density, dataset: Dataset) -> tuple[Array, Array, Array]:
    """The middles of the cells along both angles, and the first example's mean density over each cell."""
    across, up = (np.linspace(*target_span(dataset, angle), _CELLS + 1) for angle in (0, 1))
    masses = (density.cell_masses(1, up)[0].T * density.mixing[0]) @ density.cell_masses(0, across)[0]
    area = (across[1] - across[0]) * (up[1] - up[0])
    return (across[:-1] + across[1:]) / 2, (up[:-1] + up[1:]) / 2, masses / area
