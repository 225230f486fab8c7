"""The Backprop view's timeline and formula card, on the walk through an expression."""

from playground.messages import mark
from playground.topics.autodiff.study import Study
from playground.topics.autodiff.walk import Stop, Walk

from ...base.text import tr
from ...base.theme import Theme
from ...figures.notation import Notation
from ...panels.formula_card import VERDICTS, FormulaCard, math_lines
from ...panels.stepper import Stepper
from ...panels.timeline import Timeline
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import column, panel, row
from .analyses import study_in
from .options import AutodiffOptions
from .wording import Wording

# stage: (name, color)
_STAGES = {
    "evaluate": (mark("Evaluate"), "forward"),
    "forward": (mark("Forward mode"), "ink"),
    "reverse": (mark("Reverse mode"), "backward"),
    "gradient": (mark("Gradient"), "backward"),
}


def notation_for(frame: Frame, theme: Theme) -> Notation:
    colors = {tone: theme.hex(tone) for tone in ("forward", "backward", "muted")}
    return Notation(frame.project, frame.options.letters, frame.options.digits, colors)


class ExpressionWorking(FormulaCard):
    method = mark("reverse mode")

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.check.hide()

    def show_stop(self, frame: Frame, study: Study, stop: Stop) -> None:
        explanation = Wording(study, notation_for(frame, self._theme)).explain(stop)
        if explanation == self.explanation:
            return
        self.take(explanation)
        self.sentence.show_text(explanation.sentence)
        self.symbols.show_latex(explanation.symbols)
        # The gradient has a row for each variable, which needs the whole height.
        is_list = stop.stage == "gradient"
        self.put_rows_beside(is_list)
        check = None if is_list else explanation.rows[-1].check
        self.check.setVisible(check is not None)
        if check is not None:
            self.show_check(check)
            if check.verdict == "corner":  # The usual sentence needs a higher card.
                self.verdict.setText("{} {}".format(VERDICTS["corner"][0], tr("at a corner")))
        self.numbers.show_lines(math_lines(self._theme, explanation, 0, with_checks=is_list))


class WalkCard(Stepper):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme, _STAGES))
        self._state, px = state, theme.px
        self._walk: Walk | None = None
        self.working = ExpressionWorking(theme)
        transport = row(
            *self.buttons.values(),
            self.timeline,
            self.counter,
            spacing=px(5),
            margins=(px(14), px(5), px(14), px(5)),
        )
        self.setLayout(column(panel(column(transport, panel(look="rule"), self.working, spacing=0), "card")))
        self.setMinimumHeight(px(206))

    def present(self, frame: Frame) -> None:
        study, options = study_in(frame), frame.options[AutodiffOptions]
        self._walk = None if study is None or study.refusal else study.worked.walk
        # While a study is on its way, nothing should jump.
        if study is not None:
            self.setVisible(self._walk is not None)
        if study is not None and (walk := self._walk) is not None:
            index = walk.index_of(options.stage, options.place)
            self.timeline.show_place(walk.counts, index, options.stage)
            self._show_counter(index, len(walk.stops))
            self.working.show_stop(frame, study, walk.stops[index])

    def go_to_stop(self, stop: Stop) -> None:
        self._state.look_within("autodiff", stage=stop.stage, place=stop.place)

    @property
    def _count(self) -> int:
        return len(self._walk.stops) if self._walk else 1

    def _go_to(self, index: int) -> None:
        if self._walk:
            self.go_to_stop(self._walk.stops[min(max(index, 0), self._count - 1)])

    def _move(self, steps: int) -> None:
        # From the stop last asked for, not the one on screen, so that no quick key press is lost.
        if self._walk:
            options = self._state.options[AutodiffOptions]
            self._go_to(self._walk.index_of(options.stage, options.place) + steps)
