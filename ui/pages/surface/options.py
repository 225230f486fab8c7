"""What the Surface view is set to."""

from typing import Any, Literal, Self

from msgspec import structs

from playground.network.links import Link
from playground.project import Project
from playground.topics.surface.choices import PlaneKind, Survey, Vector, Window, is_sound

from ...runtime.options import Number
from ...runtime.views import ViewOptions

_VECTORS = ("pinned", "solution_a", "solution_b", "race_start")


class SurfaceOptions(ViewOptions, frozen=True):
    # None until the user or a lesson has chosen a plane.
    kind: PlaneKind | None = None
    # The weights picked for the two axes.
    links: tuple[Link, ...] = ()
    # Eigenvalues are counted from the largest, from 0.
    eigenvectors: tuple[Number, Number] = (0, 1)
    seed: Number = 0
    # A plane that stays put while the weights move on: its origin and its two directions.
    pinned: tuple[Vector, Vector, Vector] | None = None
    # Left, right, bottom and top. The curve against one weight takes only the first two.
    window: Window | None = None
    part: Literal["training", "validation"] = "training"
    log: bool = False
    solid: bool = False
    # The viewing angles of the three-dimensional plot, in degrees.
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
        """Whether kept weights fit the network. An edit makes them unfit, even if their count is the same."""
        is_same_layout = self.layout in (None, project.network.layout.fingerprint)
        return vector is not None and is_same_layout and len(vector) == project.weights.size

    def for_project(self, project: Project) -> Self:
        """Vectors without a fingerprint are taken to belong to the project that they were opened with."""
        if self.layout is not None or not any(getattr(self, name) for name in _VECTORS):
            return self
        return structs.replace(self, layout=project.network.layout.fingerprint)

    def for_other_data(self) -> Self:
        return type(self)()

    @property
    def is_plane(self) -> bool:
        """The other kinds draw the error along a line."""
        return self.kind not in ("cut", "weight")

    def is_pinned(self, project: Project) -> bool:
        return self.pinned is not None and all(self.fits(project, vector) for vector in self.pinned)

    def kind_for(self, project: Project) -> PlaneKind:
        """Once there is a path, its plane shows it best, unless two weights are all that there is."""
        if self.kind is not None:
            return self.kind
        records = project.run.history.records
        has_path = len(records) > 2 and project.epoch >= records[2].epoch
        has_moved = has_path and bool((records[0].weights != project.weights).any())
        is_open = not (self.links or self.pinned or self.window)
        return "path" if is_open and has_moved and project.weights.size > 2 else "weights"

    def survey(self, project: Project) -> Survey:
        """The plane to compute. A pinned plane that does not fit the network is dropped with its window."""
        pinned = self.pinned if self.is_pinned(project) else None
        window = self.window if pinned == self.pinned and is_sound(self.window) else None
        return Survey(
            self.kind_for(project),
            self.links,
            self.eigenvectors,
            self.seed,
            pinned,
            window,
            self.part,
            self.log,
        )

    def changed(self, project: Project, **changes: Any) -> "SurfaceOptions":
        """Storing a vector of this network drops the vectors that were stored for another network."""
        if any(changes.get(name) for name in _VECTORS):
            layout = project.network.layout.fingerprint
            if self.layout not in (None, layout):
                changes = dict.fromkeys((*_VECTORS, "window") if self.pinned else _VECTORS) | changes
            changes["layout"] = layout
        return structs.replace(self, **changes)
