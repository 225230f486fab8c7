"""A two-link arm in the plane (PRML figure 5.18). Each place of the hand has two sets of angles."""

import numpy as np
from numpy.random import Generator as Random

from playground.arrays import Array

UPPER_ARM, FOREARM = 0.6, 0.5
# The sector that the examples' hands lie in: its radii, and its directions in radians.
REACH = (0.45, 1.0)
DIRECTIONS = (np.pi / 6, 5 * np.pi / 6)


def joints(angles: Array) -> tuple[Array, Array]:
    """The elbow and the hand, `(..., 2)` each. The second angle is measured from the upper arm."""
    elbow = UPPER_ARM * np.exp(1j * angles[..., 0])
    hand = elbow + FOREARM * np.exp(1j * angles.sum(axis=-1))
    return np.stack([elbow.real, elbow.imag], axis=-1), np.stack([hand.real, hand.imag], axis=-1)


def angles_to(hands: Array, side: Array | float) -> Array:
    """The angles that reach each hand, with the elbow's angle of sign `side`."""
    x, y = hands[..., 0], hands[..., 1]
    elbow = side * np.arccos((x**2 + y**2 - UPPER_ARM**2 - FOREARM**2) / (2 * UPPER_ARM * FOREARM))
    shoulder = np.arctan2(y, x) - np.angle(UPPER_ARM + FOREARM * np.exp(1j * elbow))
    return np.stack([shoulder, elbow], axis=-1)


def is_in_sector(hand: Array) -> bool:
    """Whether there are examples around this place."""
    radius, direction = np.hypot(*hand), np.arctan2(hand[1], hand[0])
    return bool(REACH[0] <= radius <= REACH[1] and DIRECTIONS[0] <= direction <= DIRECTIONS[1])


def sector_outline() -> Array:
    """`(2, points)`, closed."""
    arc = np.exp(1j * np.linspace(*DIRECTIONS, 60))
    outline = np.r_[REACH[0] * arc, REACH[1] * arc[::-1], REACH[0] * arc[0]]
    return np.array([outline.real, outline.imag])


def draw_arm(random: Random, count: int) -> tuple[Array, Array]:
    """Hands spread evenly over the sector, each with one of its two solutions."""
    radii = np.sqrt(random.uniform(REACH[0] ** 2, REACH[1] ** 2, count))
    places = radii * np.exp(1j * random.uniform(*DIRECTIONS, count))
    hands = np.column_stack([places.real, places.imag])
    return hands, angles_to(hands, random.choice([-1.0, 1.0], count))
