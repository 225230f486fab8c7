"""The card that takes the example's place in practice: the tally, and the way to a new exercise."""

from PySide6.QtWidgets import QFrame

from playground.course.practice.quiz import Quiz
from playground.topics.backprop.stops import Stop

from ...base.text import tr
from ...base.theme import Theme
from ...runtime.state import State
from ...widgets.controls import Line, button, column, label, row
from .exercise_dialog import ExerciseDialog
from .practice_wording import SLIP_NAMES


class PracticeCard(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self.setProperty("look", "card")
        self.subtitle, self.slips = Line(), Line()
        self.counts = [label(look="title") for _ in range(3)]
        names = tr("Right at once"), tr("Right after a hint or a miss"), tr("Given up")
        self.new = button(tr("New exercise…"), lambda: ExerciseDialog(theme, state, self).open(), "slim")
        self.start_over = button(tr("Start over"), self._start_over, "slim")
        heading = row(label(tr("Practice"), "title"), self.subtitle, spacing=px(8))
        heading.setStretch(1, 1)
        self.setLayout(
            column(
                heading,
                *(
                    row(label(name, "prose"), None, count)
                    for name, count in zip(names, self.counts, strict=True)
                ),
                self.slips,
                None,
                row(self.new, self.start_over, None),
                spacing=px(4),
                margins=(px(14), px(11), px(14), px(10)),
            )
        )

    def present(self, quiz: Quiz) -> None:
        *counts, misses = quiz.tally
        for place, count in zip(self.counts, counts, strict=True):
            place.setText(str(count))
        self.subtitle.show_text(tr("exercise {seed}", seed=quiz.exercise.seed) if quiz.exercise else "")
        slips = [
            f"{tr(SLIP_NAMES[slip])} ×{count}" for slip, count in misses.most_common() if slip in SLIP_NAMES
        ]
        self.slips.show_text(tr("Slips: {list}", list=", ".join(slips)) if slips else "")

    def _start_over(self) -> None:
        self._state.look(practice=self._state.options.practice.afresh(), stop=Stop())
