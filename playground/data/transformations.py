"""Changes of the inputs that should leave the targets as they are (PRML 5.5.3), and their tangents.

On an image they move the ink, about its center. On other data they move the point itself, about the
origin of the scaled inputs. Rows go in and come out in the user's units.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.random import Generator as Random

from playground.arrays import Array
from playground.data.input_rows import InputRows
from playground.data.scaling import Scaling
from playground.messages import Refusal, mark

TangentKind = Literal["shift", "scale", "rotation"]
Kind = Literal["shift", "scale", "rotation", "warp", "noise"]
KIND_LABELS: dict[Kind, str] = {
    "shift": mark("shift"),
    "scale": mark("scale"),
    "rotation": mark("rotation"),
    "warp": mark("smooth warp"),
    "noise": mark("input noise"),
}
TANGENT_KINDS: tuple[TangentKind, ...] = ("shift", "scale", "rotation")
MAX_COPIES = 100
MAX_AMOUNT = 1000.0
# The width of the Gaussian that smooths a warp, as a share of the image's longer side.
_WARP_SMOOTHNESS = 0.25


class Amounts(Struct, frozen=True, forbid_unknown_fields=True):
    # In pixels, or else in the scaled inputs' units.
    shift: float = 0.0
    # 0.2 is a factor of 1.2, or of 1/1.2.
    scale: float = 0.0
    # In degrees, counterclockwise.
    rotation: float = 0.0
    # The root mean square displacement, in pixels.
    warp: float = 0.0
    # A standard deviation, in the scaled inputs' units.
    noise: float = 0.0

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in KIND_LABELS if getattr(self, kind)]


class Copies(Struct, frozen=True, forbid_unknown_fields=True):
    """Each training example is joined by `count` copies, transformed at random by up to these amounts."""

    count: int = 0
    amounts: Amounts = Amounts()


@dataclass(frozen=True)
class InputSpace:
    scaling: Scaling
    numeric: list[int]
    # Rows and columns of pixels, and the value that fills in where an image has moved away.
    image: tuple[int, int] | None = None
    background: float = 0.0

    @property
    def kinds(self) -> list[Kind]:
        """The transformations that mean something for these inputs."""
        if self.image:
            return list(KIND_LABELS)
        missing = {"warp"} if len(self.numeric) == 2 else {"warp", "rotation"}
        return [kind for kind in KIND_LABELS if self.numeric and kind not in missing]

    @property
    def axes(self) -> int:
        """The number of axes along which the inputs can be shifted."""
        return 2 if self.image else len(self.numeric)

    def check(self, amounts: Amounts) -> None:
        for kind in amounts.kinds:
            if not 0 < getattr(amounts, kind) <= MAX_AMOUNT:
                raise Refusal("The amount of a transformation must be between 0 and 1,000.")
            if kind not in self.kinds:
                raise Refusal(
                    "A warp needs images, a rotation needs images or two numeric inputs, "
                    "and the other transformations need a numeric input."
                )

    def randomly(self, rows: Array, amounts: Amounts, random: Random) -> Array:
        """Shift, scale and angle are uniform between minus and plus their amounts."""
        shares = random.uniform(-1, 1, (len(rows), self.axes + 2))
        return self._transformed(rows, amounts, shares, random)

    def exactly(self, rows: Array, amounts: Amounts, random: Random) -> Array:
        """Transform by exactly these amounts, each row in a random direction."""
        direction = random.normal(size=(len(rows), self.axes))
        direction /= np.linalg.norm(direction, axis=1, keepdims=True)
        shares = np.hstack([direction, random.choice([-1.0, 1.0], (len(rows), 2))])
        return self._transformed(rows, amounts, shares, random)

    def moved(self, rows: Array, shift: Array | float = 0, factor: float = 1, degrees: float = 0) -> Array:
        """Apply the same transformation to all rows. On an image, `shift` is (right, up)."""
        each = np.ones(len(rows))
        shifts = np.broadcast_to(shift, (len(rows), self.axes))
        return self._moved(rows, shifts, factor * each, math.radians(degrees) * each, 0.0)

    def _transformed(self, rows: Array, amounts: Amounts, shares: Array, random: Random) -> Array:
        self.check(amounts)
        shifts, factors = amounts.shift * shares[:, :-2], (1 + amounts.scale) ** shares[:, -2]
        warps = amounts.warp * self._warps(len(rows), random) if amounts.warp else 0.0
        result = self._moved(rows, shifts, factors, math.radians(amounts.rotation) * shares[:, -1], warps)
        noise = random.normal(0, amounts.noise, (len(rows), len(self.numeric)))
        result[:, self.numeric] += noise * self.scaling.scale[self.numeric]
        return result

    def _moved(
        self, rows: Array, shifts: Array, factors: Array, angles: Array, warps: Array | float
    ) -> Array:
        if self.image:
            return self._resampled(rows, shifts, factors * np.exp(1j * angles), warps)
        points = self.scaling.apply(rows)[:, self.numeric]
        moved = points * factors[:, None]
        if angles.any():
            turned = (moved[:, 0] + 1j * moved[:, 1]) * np.exp(1j * angles)
            moved = np.column_stack([turned.real, turned.imag])
        result = rows.copy()
        result[:, self.numeric] += (moved + shifts - points) * self.scaling.scale[self.numeric]
        return result

    def _places(self) -> Array:
        """Each pixel as x + iy from the center, with y upward."""
        assert self.image
        rows, columns = (np.arange(side) - (side - 1) / 2 for side in self.image)
        return columns - 1j * rows[:, None]  # type: ignore[no-any-return]

    def _resampled(self, rows: Array, shifts: Array, turns: Array, warps: Array | float) -> Array:
        from scipy.ndimage import map_coordinates  # Not needed to open the window.

        assert self.image
        height, width = self.image
        offsets = (shifts[:, 0] + 1j * shifts[:, 1])[:, None, None]
        origins = (self._places() - offsets - warps) / turns[:, None, None]
        places = np.broadcast_arrays(
            np.arange(len(rows))[:, None, None],
            (height - 1) / 2 - origins.imag,
            (width - 1) / 2 + origins.real,
        )
        images = rows.reshape(-1, height, width)
        moved: Array = map_coordinates(images, places, order=1, mode="grid-constant", cval=self.background)
        return moved.reshape(rows.shape)

    def _warps(self, count: int, random: Random) -> Array:
        """Random displacements, smoothed (PRML figure 5.14), with a root mean square of 1."""
        from scipy.ndimage import gaussian_filter

        assert self.image
        noise = random.normal(size=(2, count, *self.image))
        across, upward = gaussian_filter(noise, _WARP_SMOOTHNESS * max(self.image), axes=(2, 3))
        field: Array = across + 1j * upward
        return field / np.sqrt(np.mean(np.abs(field) ** 2, axis=(1, 2), keepdims=True))  # type: ignore[no-any-return]

    def tangents(self, rows: Array, kinds: Iterable[TangentKind]) -> Array:
        """∂(row)/∂ξ (PRML 5.125), `(tangents, examples, inputs)`.

        ξ is a shift along each axis in turn, the logarithm of the scale, or the angle in radians.
        """
        along = self._image_tangents(rows) if self.image else self._point_tangents(rows)
        chosen = [tangent for kind in kinds if kind in self.kinds for tangent in along[kind]]
        return np.reshape(chosen, (len(chosen), *rows.shape))

    def _point_tangents(self, rows: Array) -> dict[TangentKind, list[Array]]:
        scaled, scale = self.scaling.apply(rows), self.scaling.scale
        axes = 1.0 * (np.array(self.numeric)[:, None] == np.arange(rows.shape[1]))
        tangents: dict[TangentKind, list[Array]] = {
            "shift": [np.broadcast_to(axis * scale, rows.shape) for axis in axes],
            "scale": [scaled * axes.sum(axis=0) * scale],
        }
        if len(axes) == 2:
            x, y = scaled.T[self.numeric, :, None]
            tangents["rotation"] = [(x * axes[1] - y * axes[0]) * scale]
        return tangents

    def _image_tangents(self, rows: Array) -> dict[TangentKind, list[Array]]:
        """Ink that moves with velocity v changes a pixel by −v·∇, here by central differences."""
        assert self.image
        padded = np.full((len(rows), self.image[0] + 2, self.image[1] + 2), self.background)
        padded[:, 1:-1, 1:-1] = rows.reshape(-1, *self.image)
        right = (padded[:, 1:-1, :-2] - padded[:, 1:-1, 2:]) / 2
        up = (padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]) / 2
        x, y = self._places().real, self._places().imag
        return {"shift": [right, up], "scale": [x * right + y * up], "rotation": [x * up - y * right]}


def background_of(rows: InputRows, image: tuple[int, int]) -> float:
    """The median of the pixels on the rim."""
    is_rim = np.ones(image, bool)
    is_rim[1:-1, 1:-1] = False
    return float(np.median(rows[:, is_rim.ravel()]))
