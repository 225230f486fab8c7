"""Which figures have a movie, and the frames that it shows. All follows from what their pages declare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from playground.files.movies import PICTURES_PER_SECOND
from playground.messages import Refusal
from playground.progress import Progress, checkpoint
from playground.project import Project
from playground.topics.replay import past_records, replay, trained

from ...base.text import tr
from ...figures.figure import Figure
from ...runtime.analysis import Analysis, complete
from ...runtime.frame import Frame, Result, compose
from ...runtime.options import Options

MOST_PICTURES = 750
SECONDS, EPOCHS = range(1, 601), range(1, 1_000_001)
_USUAL_SECONDS = 8
# An untrained project is filmed for as many epochs as it would train in this time.
SECONDS_OF_PLAY = 5


class Shot(NamedTuple):
    kind: type[Figure]
    frame: Frame
    # What is written on it: its epoch or its step.
    stamp: str


def _analyses_of(kind: type[Figure], frame: Frame) -> list[Analysis]:
    """Those that the figure draws. One without a name for `plot` may draw those that no name claims."""
    page = frame.options.page.load()
    named = next((each for each, other in page.stand_ins(frame.project).items() if other is kind), kind)
    if named in page.named_figures:
        return [each for each in page.analyses if each.name in page.named_figures[named]]
    claimed = {name for names in page.named_figures.values() for name in names}
    return [each for each in page.analyses if kind.follows_weights and each.name not in claimed]


def _moves(analysis: Analysis, frame: Frame) -> bool:
    return analysis.follows_weights and not analysis.stands_alone and analysis.request(frame) is not None


def answered(frame: Frame, analyses: Sequence[Analysis]) -> Frame:
    """The frame with final results for its own weights. An analysis that refuses leaves its reason."""
    cache: dict[str, Any] = {}
    for analysis in analyses:
        old, request = frame.results.get(analysis.name), analysis.request(frame)
        is_known = old and old.is_complete and analysis.is_answered_by(old, frame)
        if request is not None and _moves(analysis, frame) and not is_known:
            result = Result(None, frame.project, request, is_complete=True)
            try:
                with np.errstate(all="ignore"):
                    for value in analysis.steps(frame, lambda _: checkpoint(), cache):
                        result = replace(result, value=value)
            except Refusal as refusal:
                result = replace(result, value=None, refusal=refusal.to_keep())
            frame = replace(frame, results={**frame.results, analysis.name: result})
    return frame


@dataclass(frozen=True)
class Storyboard:
    kind: type[Figure]
    frame: Frame
    # The figure and the options at each stop of a walk. A movie of training has none.
    stops: Sequence[tuple[type[Figure], Options]] = ()

    @staticmethod
    def of(kind: type[Figure], frame: Frame) -> "Storyboard | None":
        """None if the figure follows neither a walk nor the weights. An example follows neither."""
        if frame.is_example:
            return None
        if stops := list(islice(frame.options.page.load().walk_of(kind, frame), MOST_PICTURES + 1)):
            return Storyboard(kind, frame, stops)
        if not frame.project.dataset.has_examples:  # There is no training to film.
            return None
        follows = kind.follows_weights or any(_moves(each, frame) for each in _analyses_of(kind, frame))
        return Storyboard(kind, frame) if follows else None

    @staticmethod
    def required(kind: type[Figure], frame: Frame) -> "Storyboard":
        if (board := Storyboard.of(kind, frame)) is None:
            raise Refusal(
                "This figure follows neither training nor a walk, so it has no movie. Save it as a picture."
            )
        return board

    def check(self) -> None:
        if len(self.stops) > MOST_PICTURES:
            raise Refusal(
                "A movie has up to {most} steps, and this walk has more. Choose a larger step size.",
                most=MOST_PICTURES,
            )
        if self.needs_training:
            raise Refusal("Training stops before its first epoch, so there is nothing to film.")

    @property
    def needs_training(self) -> bool:
        return not (self.stops or past_records(self.frame.project))

    @property
    def usual_epochs(self) -> int:
        return min(SECONDS_OF_PLAY * (self.frame.options.speed or Options().speed), EPOCHS[-1])

    @property
    def usual_seconds(self) -> int:
        seconds = round(len(self.stops) * self.frame.options.pace) if self.stops else _USUAL_SECONDS
        return min(max(seconds, SECONDS[0]), SECONDS[-1])

    def widest_stamp(self, more_epochs: int = 0) -> str:
        return self._stamp(len(self.stops) or self.frame.project.epoch + more_epochs)

    @property
    def present_stamp(self) -> str:
        """For a preview of the figure as it stands."""
        present = self.kind, self.frame.options
        if not self.stops:
            return self._stamp(self.frame.project.epoch)
        return self._stamp(self.stops.index(present) + 1) if present in self.stops else ""

    def _stamp(self, number: int) -> str:
        if self.stops:
            return tr("step {number} of {count}", number=number, count=len(self.stops))
        return tr("epoch {epoch:,}", epoch=number)

    def _frame_of(self, earlier: Frame, options: Options, project: Project | None = None) -> Frame:
        frame = compose(replace(earlier.document, project=project or earlier.project), options)
        return replace(frame, results=earlier.results, asked=earlier.asked, asks_all=earlier.asks_all)

    def prepared(self, epochs: int, progress: Progress) -> "Storyboard":
        """After that many more epochs, with the analyses that were still under way run to their end."""
        frame = self.frame
        if epochs:
            frame = self._frame_of(frame, frame.options, trained(frame.project, epochs, progress))
        return replace(self, frame=answered(frame, _analyses_of(self.kind, frame)))

    def count(self, seconds: float) -> int:
        """How many pictures a movie of this length has."""
        wanted = min(max(round(seconds * PICTURES_PER_SECOND), 2), MOST_PICTURES)
        return len(self.stops) or min(wanted, len(past_records(self.frame.project)) + 1)

    def shots(self, count: int) -> Iterator[Shot]:
        """`count` of them, from the first to the last. Each is computed when it is asked for."""
        frame = self.frame
        if self.stops:
            for place in np.linspace(0, len(self.stops) - 1, count).round().astype(int).tolist():
                kind, options = self.stops[place]
                shown = self._frame_of(frame, options)
                # An analysis may work out the stop itself, as it does for a round of the RVM.
                asked = [
                    each for each in _analyses_of(kind, frame) if each.request(shown) != each.request(frame)
                ]
                yield Shot(kind, complete(shown, asked) if asked else shown, self._stamp(place + 1))
            return
        analyses = _analyses_of(self.kind, frame)
        options = frame.options.page.load().steadied(frame)
        for project in replay(frame.project, count)[:-1]:
            frame = answered(self._frame_of(frame, options, project), analyses)
            yield Shot(self.kind, frame, self._stamp(project.epoch))
        yield Shot(self.kind, self.frame, self._stamp(self.frame.project.epoch))
