"""What a goal or a fact can ask about the live experiment."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from playground.course.conditions import NotYet, whole_numbers
from playground.data.dataset import PARTS
from playground.messages import Refusal
from playground.network import editing
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.trace import Trace
from playground.topics.compare.settings import SETTINGS
from playground.topics.fit.scores import Assessment, assess
from playground.topics.gradients.flow import measure_flow
from playground.training import effort


class Quantities:
    """Call it with a name. Only what is asked for is computed."""

    def __init__(
        self,
        project: Project,
        trace: Callable[[], Trace],
        others: Mapping[str, Callable[[], Any]],
        assessment: Assessment | None = None,
    ) -> None:
        """`trace` follows the chosen example, and `others` give what only the window knows."""
        self._project, self._make_trace, self._assessment = project, trace, assessment
        history = project.run.history
        now, best = history.nearest(project.epoch), history.best
        self._getters: dict[str, Callable[[], Any]] = {
            **{key: lambda read=each.read: read(project) for key, each in SETTINGS.items()},
            **{
                f"{part}_{score}": lambda part=part, score=score: self._score(part, score)
                for part in PARTS
                for score in ("accuracy", "rmse")
            },
            "epoch": lambda: project.epoch,
            "weights": lambda: project.weights.size,
            "frozen_weights": lambda: len(project.experiment.architecture.frozen),
            "updates": self._updates,
            "examples": lambda: project.dataset.training_size,
            "stopped": lambda: project.run.stopped or "",
            "training_error": lambda: now.training_error if project.dataset.has_examples else None,
            "validation_error": lambda: now.validation_error,
            "best_epoch": lambda: best and best.epoch,
            "best_validation_error": lambda: best and best.validation_error,
            "dead_units": lambda: len(measure_flow(project, project.weights).dead),
            "kept_runs": lambda: len(project.kept_runs),
            "has_posterior": lambda: project.posterior is not None,
            "has_mixed": lambda: bool(
                project.posterior
                and project.posterior.chains
                and project.posterior.chains.diagnostics.has_mixed
            ),
            "example_error": lambda: self._trace.error,
            "error_after_update": lambda: self._trace.error_after,
            "predict": lambda: self._predict,
            "weight": lambda: lambda *place: project.weight(self._link(place)),
            "gradient": lambda: self._gradient,
            "net_input": lambda: lambda *unit: self._trace.net_input(self._unit(unit)),
            "activity": lambda: lambda *unit: self._trace.activity(self._unit(unit, first_layer=0)),
            "delta": lambda: lambda *unit: self._trace.delta(self._unit(unit)),
            **others,
        }

    def __contains__(self, name: object) -> bool:
        return name in self._getters

    def __call__(self, name: str) -> Any:
        if name not in self._getters:
            raise NameError(f"There is no quantity “{name}”.")
        if (value := self._getters[name]()) is None:
            raise NotYet(name)
        return list(value) if isinstance(value, tuple) else value

    @cached_property
    def _trace(self) -> Trace:
        try:
            return self._make_trace()
        except Refusal as refusal:
            raise NotYet from refusal

    def _updates(self) -> float:
        project = self._project
        settings, examples = project.experiment.training, project.dataset.training_size
        return effort.until(project.efforts, project.epoch, settings, examples)[-1].updates

    def _score(self, part: Any, score: str) -> float | None:
        if not self._project.dataset.has_examples:
            return None
        self._assessment = self._assessment or assess(self._project)
        found = self._assessment.scores.get(part)
        return getattr(found, score, None)

    def _predict(self, *inputs: float) -> Any:
        are_numbers = all(isinstance(each, Real) and math.isfinite(each) for each in inputs)
        if not are_numbers or len(inputs) != len(self._project.dataset.input_names):
            raise NotYet("predict")
        return np.squeeze(self._project.predict([inputs]))

    def _gradient(self, *place: int) -> float:
        if (found := self._trace.gradient_sum(self._link(place))) is None:
            raise NotYet("a frozen weight")
        return found.total

    def _link(self, place: tuple[int, ...]) -> Link:
        if not 3 <= len(place) <= 5:
            raise NotYet("a link")
        link = Link(*whole_numbers(*place))
        try:
            editing.require_link(self._project.experiment.architecture, link)
        except Refusal as refusal:
            raise NotYet from refusal
        return link

    def _unit(self, unit: tuple[int, ...], first_layer: int = 1) -> tuple[int, int]:
        if len(unit) != 2:
            raise NotYet("a unit")
        layer, number = whole_numbers(*unit)
        if layer < first_layer or not self._project.experiment.architecture.has_unit((layer, number)):
            raise NotYet(f"unit {number} of layer {layer}")
        return layer, number
