"""What the Hessian view asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.backprop.walk import example_of
from playground.topics.gradients.flow import Flow, measure_flow
from playground.topics.gradients.jacobian import Sensitivity, sensitivity
from playground.topics.hessian.methods import MethodResult, compare_methods, gradient_costs
from playground.topics.hessian.spectrum import Spectrum, extreme_eigenvalues, spectrum
from playground.topics.hessian.thinning import curvature_examples
from playground.topics.retraining import path_records
from playground.topics.surface.error_surface import Profile, profile_along
from playground.training.history import Record

from ...runtime.analyst import Analysis
from ...runtime.frame import Frame
from ...runtime.studies import HessianPage

_TREND_POINTS = 30
MOST_CELLS_A_SIDE = 300
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Curvature:
    project: Project
    spectrum: Spectrum
    chosen: int
    profile: Profile


@dataclass(frozen=True, eq=False)
class Trend(Generic[T]):
    """Something measured at some epochs of the run, the last being the present one."""

    records: list[Record]
    values: list[T]

    @property
    def epochs(self) -> Array:
        return np.array([record.epoch for record in self.records], float)


@dataclass(frozen=True, eq=False)
class Methods:
    # Their matrices are thinned to what a screen can show.
    results: tuple[MethodResult, ...]


def _require_weights(project: Project) -> None:
    if not project.weights.size:
        raise Refusal("Every weight is frozen, so there is no curvature to show.")


def examples_used(project: Project) -> Batch:
    return curvature_examples(project.objective, project.dataset.batches["training"])


def _curvatures(frame: Frame, progress: Progress) -> Iterator[Curvature]:
    project, earlier = frame.project, frame.found("curvature", Curvature)
    _require_weights(project)
    objective, batch = project.objective, examples_used(project)
    is_known = earlier is not None and earlier.project.weights is project.weights
    found = (
        earlier.spectrum if earlier and is_known else spectrum(objective, project.weights, batch, progress)
    )
    chosen = min(frame.options.hessian.eigenvalue, len(found.eigenvalues) - 1)
    yield Curvature(
        project,
        found,
        chosen,
        profile_along(objective, batch, project.weights, found.eigenvectors[chosen], progress),
    )


def _trend(frame: Frame, name: str, measure: Callable[[Array], T], progress: Progress) -> Trend[T]:
    """While training goes on, the epochs measured before are kept, and thinned as they pile up."""
    project, earlier = frame.project, frame.found(name, Trend)
    known = dict(zip(map(id, earlier.records), earlier.values, strict=True)) if earlier else {}
    records = path_records(project, _TREND_POINTS)
    history = project.run.history
    if earlier and len(earlier.records) >= _TREND_POINTS and earlier.records[0] is history.kept[0]:
        kept = [record for record in earlier.records if record.epoch < project.epoch]
        recent = [record for record in records if kept and record.epoch > kept[-1].epoch]
        if recent and history.nearest(kept[-1].epoch) is kept[-1]:
            records = (kept[::2] if len(kept) > 2 * _TREND_POINTS else kept) + recent
    values = []
    for number, record in enumerate(records):
        progress(number / len(records))
        values.append(known[id(record)] if id(record) in known else measure(record.weights))
    return Trend(records, values)


def _extremes(frame: Frame, progress: Progress) -> Iterator[Trend[tuple[float, float]]]:
    project, share = frame.project, 0.0
    _require_weights(project)

    def note(done: float) -> None:
        nonlocal share
        progress(share := done)

    def measure(weights: Array) -> tuple[float, float]:
        return extreme_eigenvalues(
            project.objective, weights, examples_used(project), lambda _: progress(share)
        )

    yield _trend(frame, "extremes", measure, note)


def _flows(frame: Frame, progress: Progress) -> Iterator[Trend[Flow]]:
    yield _trend(frame, "flow", lambda weights: measure_flow(frame.project, weights), progress)


def cell_size(weights: int) -> int:
    """Weights along each side of one cell of a heat map."""
    return -(-weights // MOST_CELLS_A_SIDE)


def _thinned(matrix: Array | None) -> Array | None:
    """Each cell keeps the entry of largest size in its square."""
    if matrix is None or (size := cell_size(len(matrix))) == 1:
        return matrix
    starts = np.arange(0, len(matrix), size)
    high, low = (
        pick.reduceat(pick.reduceat(matrix, starts, axis=0), starts, axis=1)
        for pick in (np.maximum, np.minimum)
    )
    return np.where(high > -low, high, low)


def _methods(frame: Frame, progress: Progress) -> Iterator[Methods]:
    project, earlier = frame.project, frame.found("methods", Methods)
    _require_weights(project)
    results: list[MethodResult] = []
    for result in compare_methods(project.objective, project.weights, examples_used(project), progress):
        results.append(replace(result, matrix=_thinned(result.matrix)))
        # A table that is on screen is replaced whole, not row by row.
        if earlier is None:
            yield Methods(tuple(results))
    yield Methods(tuple(results))


def _costs(frame: Frame, progress: Progress) -> Iterator[Array]:
    rows = []
    for row in gradient_costs(progress):
        rows.append(row)
        yield np.array(rows)


def _sensitivities(frame: Frame, progress: Progress) -> Iterator[Sensitivity]:
    inputs, _, _ = example_of(frame.project, frame.options.example)
    yield sensitivity(frame.project, inputs, frame.scene.inputs, frame.output)


def _on(
    page: HessianPage, request: Callable[[Frame], Hashable] = lambda _: ()
) -> Callable[[Frame], Hashable]:
    return lambda frame: request(frame) if frame.options.hessian.page == page else None


ANALYSES = (
    Analysis("curvature", _on("spectrum", lambda frame: frame.options.hessian.eigenvalue), _curvatures),
    Analysis("extremes", _on("spectrum", lambda frame: frame.options.hessian.trend or None), _extremes),
    Analysis("methods", _on("matrix"), _methods),
    Analysis("costs", _on("matrix"), _costs, follows_weights=False),
    Analysis(
        "sensitivity",
        _on("jacobian", lambda frame: (frame.options.example, frame.scene.inputs, frame.output)),
        _sensitivities,
    ),
    Analysis("flow", _on("flow"), _flows),
)
