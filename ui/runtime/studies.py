"""The options and results of the slow analyses, as plain values."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from playground.messages import Refusal
from playground.network.links import Link
from playground.project import Project
from playground.topics.surface.planes import Window

PlaneKind = Literal["weights", "eigenvectors", "path", "random", "cut"]
HessianPage = Literal["spectrum", "matrix", "jacobian", "flow"]
Vector = tuple[float, ...]
Number = Annotated[int, Meta(ge=0)]
_VECTORS = ("pinned", "solution_a", "solution_b", "race_start")


class SurfaceOptions(Struct, frozen=True, forbid_unknown_fields=True):
    kind: PlaneKind = "weights"
    # The weights picked for the two axes.
    links: tuple[Link, ...] = ()
    # Eigenvalues are counted from the largest, from 0.
    eigenvectors: tuple[Number, Number] = (0, 1)
    seed: Number = 0
    # A plane that stays put while the weights move on: its origin and its two directions.
    pinned: tuple[Vector, Vector, Vector] | None = None
    window: Window | None = None
    part: Literal["training", "validation"] = "training"
    log: bool = False
    solid: bool = False
    # Of the solid view, in degrees.
    turn: float = -35.0
    tilt: float = 32.0
    gradient: bool = True
    quadratic: bool = False
    solution_a: Vector | None = None
    solution_b: Vector | None = None
    racers: tuple[str, ...] = ("sgd", "momentum", "cg", "bfgs")
    # The weights that the race starts from, once it has been started.
    race_start: Vector | None = None
    # The fingerprint of the weight layout that the vectors above are for. A lesson or an older file has none.
    layout: int | None = None

    def fits(self, project: Project, vector: Vector | None) -> bool:
        """Weights kept from before an edit no longer do, even if there are as many again."""
        is_same_layout = self.layout in (None, project.network.layout.fingerprint)
        return vector is not None and is_same_layout and len(vector) == project.weights.size

    def claimed_by(self, project: Project) -> "SurfaceOptions":
        """Vectors that do not say whose they are, are those of the project that they come with."""
        if self.layout is not None or not any(getattr(self, name) for name in _VECTORS):
            return self
        return structs.replace(self, layout=project.network.layout.fingerprint)

    def changed(self, project: Project, **changes: Any) -> "SurfaceOptions":
        """Keeping weights of this project drops those that were kept of another network."""
        if any(changes.get(name) for name in _VECTORS):
            layout = project.network.layout.fingerprint
            if self.layout not in (None, layout):
                changes = dict.fromkeys((*_VECTORS, "window") if self.pinned else _VECTORS) | changes
            changes["layout"] = layout
        return structs.replace(self, **changes)


class HessianOptions(Struct, frozen=True, forbid_unknown_fields=True):
    page: HessianPage = "spectrum"
    eigenvalue: Number = 0
    # The extreme eigenvalues through training, in place of the histogram.
    trend: bool = False
    method: str = "exact"


@dataclass(frozen=True, eq=False)
class Result:
    """What an analysis has found so far, and what it was asked."""

    value: object
    project: Project
    request: Hashable
    is_complete: bool = False
    is_cancelled: bool = False
    refusal: Refusal | None = None
