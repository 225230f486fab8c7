"""What the page asks of the engine. A finished run is kept with the project's posterior, and saved there."""

from playground.messages import Refusal, mark
from playground.posterior.gaussian import Posterior
from playground.topics import examples
from playground.topics.bayes import obstacles
from playground.topics.bayes.side_by_side import Look, Three, Wanted, missing, side_by_side, with_found

from ....base.text import explain
from ....runtime.analysis import Analysis
from ....runtime.examples import Example, Examples, Gap
from ....runtime.frame import Frame
from ....runtime.options import is_guided
from ....runtime.state import State
from ..options import BayesOptions
from ..posterior.analyses import LAPLACE, MODE, POSTERIOR, TO_THE_MODE, axis_links, checksum, is_seeking_mode

# What the project keeps, and what the user has started.
KEPT, RUN = "three_posteriors", "three_posteriors_run"
# It is asked for together with the mode, if the run is to follow.
_THEN_RUN = "three_posteriors_after_mode"


def look_in(frame: Frame) -> Look:
    """The input and the two weights are those that the Posterior page shows."""
    options, example = frame.options[BayesOptions].posterior, frame.options.example
    links = tuple(axis_links(frame.project, options))
    return Look(
        frame.options.plane,
        frame.output,
        options.along,
        example if frame.project.dataset.image else None,
        links,
    )


def wanted_in(frame: Frame) -> Wanted | None:
    """What the user has started. A request holds for one set of weights."""
    weights, wanted = frame.asked.get(RUN, (None, None))
    return wanted if wanted and weights == checksum(frame.project) else None


def start(state: State, wanted: Wanted | None = None) -> None:
    """Without `wanted`, it starts all that the project lacks."""

    def ask() -> None:
        draws = state.options[BayesOptions].three.draws
        state.analyst.ask(RUN, (checksum(state.project), wanted or missing(state.project, draws)))

    state.set_playing(False)
    state.when_current(ask)


def keep_finished(state: State, frame: Frame) -> None:
    """Give the project what a run has finished. The request is withdrawn, or Undo would restart it."""
    if RUN not in frame.asked or not state.is_current:
        return
    result = frame.results.get(RUN) if _RUN.answers(frame) else None
    if wanted_in(frame) is None:
        state.analyst.withdraw(RUN)
    elif result and (result.is_complete or result.is_cancelled):
        if result.refusal:
            state.noticed.emit(explain(result.refusal))
        elif isinstance(three := result.value, Three) and not three.is_fitting and len(three.answers) > 1:
            state.change(lambda project: with_found(project, three.posterior))
        # Only once the project has it, or the demo would show for a moment.
        state.when_current(lambda: state.analyst.withdraw(RUN))


def three_in(frame: Frame) -> Three | None:
    """The latest stage of a run, or else what the project keeps."""
    running, kept = frame.found(RUN, Three), frame.found(KEPT, Three)
    if running and _RUN.answers(frame):
        return running
    # Just after a run, its last stage stands in until the project's own pictures are there.
    found = (each for each in (kept, running) if each and each.project.weights is frame.project.weights)
    own = frame.project.posterior
    return next((each for each in (kept, running) if each and each.posterior is own), next(found, None))


def obstacle_in(frame: Frame) -> Refusal | None:
    laplace = frame.found(POSTERIOR, Posterior)
    return frame.refusal_of(POSTERIOR) or (
        obstacles.improper() if laplace and not laplace.alphas.all() else None
    )


def _has_own(frame: Frame) -> bool:
    return bool(frame.project.posterior and len(frame.project.posterior.methods) > 1)


def _subject(frame: Frame) -> object:
    return checksum(frame.project), frame.project.posterior


def _kept(frame: Frame) -> tuple[object, ...] | None:
    if frame.asks_all or not (_has_own(frame) or is_guided(frame.document, frame.options)):
        return None
    return frame.options[BayesOptions].curvature, Wanted(), look_in(frame), False


def _run(frame: Frame) -> tuple[object, ...] | None:
    options = frame.options[BayesOptions]
    wanted = missing(frame.project, options.three.draws) if frame.asks_all else wanted_in(frame)
    return None if wanted is None else (options.curvature, wanted)


def _lacks_mode(frame: Frame) -> bool:
    """Whether the weights are not at a mode, and training would bring them nearer."""
    laplace, has_ended = (
        frame.found(POSTERIOR, Posterior),
        frame.project.run.stopped in ("converged", "stalled"),
    )
    return laplace is not None and not laplace.is_at_mode and not has_ended


def _prepare(state: State) -> None:
    """Give the project what it lacks of a prior and a mode. `go_on_from_mode` then starts the run."""

    def ask() -> None:
        for name in (MODE, _THEN_RUN):
            state.analyst.ask(name, checksum(state.project))

    state.set_playing(False)
    if obstacles.lacks_prior(obstacle_in(state.frame)):
        state.change(obstacles.improper().mend)
    state.when_current(ask)


def go_on_from_mode(state: State) -> None:
    if _THEN_RUN in state.frame.asked:
        start(state)


def forget_preparing(state: State, frame: Frame) -> None:
    """Once training to the mode has ended or was stopped, a later one must not start a run."""
    if _THEN_RUN in frame.asked and MODE not in frame.asked:
        state.analyst.withdraw(_THEN_RUN)


def _gap(frame: Frame) -> Gap | None:
    """One click fills the page, unless it takes a change of the network. That has a note of its own."""
    if _has_own(frame) or wanted_in(frame):
        return None
    if is_seeking_mode(frame):
        return Gap(_EXAMPLE)
    if obstacles.lacks_prior(obstacle := obstacle_in(frame)):
        reason = mark("These methods need a prior on every weight, and the weights at a mode.")
        effect = mark(
            "This puts weight decay on all weights and biases, and trains on. Undo takes both back."
        )
        return Gap(_EXAMPLE, reason, mark("Add a prior, train and run"), _prepare, effect)
    if obstacle:
        return Gap(_EXAMPLE)
    if _lacks_mode(frame):
        return Gap(
            _EXAMPLE, mark("The weights are not at a mode."), mark("Train to the mode and run"), _prepare
        )
    reason = mark("On your project this takes a while, so it waits for you.")
    return Gap(_EXAMPLE, reason, mark("Run on my project"), start)


def offers_preparing(frame: Frame) -> bool:
    gap = EXAMPLES.gap_in(frame)
    return gap is not None and gap.mend is _prepare


# Looking at another input or other weights is no reason to start a run anew.
_RUN = Analysis(
    RUN,
    side_by_side,
    _run,
    _subject,
    lambda frame: {"look": look_in(frame), "is_watched": not frame.asks_all},
    follows_weights=False,
)
_EXAMPLE = Example(examples.gap_at_a_mode, (_RUN,), ("three",), {"draws": 100})
EXAMPLES = Examples(KEPT, _gap)
ANALYSES = (
    LAPLACE,
    TO_THE_MODE,
    Analysis(KEPT, side_by_side, _kept, _subject, follows_weights=False),
    _RUN,
    EXAMPLES.analysis,
)
