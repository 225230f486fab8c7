"""The card that takes the example's place in practice mode: the tally, and the dialog for a new exercise."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QFrame, QSizePolicy, QWidget

from playground.course.practice.exercises import KINDS
from playground.course.practice.record import MAX_SEED, SIZES, Exercise
from playground.topics.backprop.stops import Stop

from ....base.text import listed, tr
from ....base.theme import Theme
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ....widgets.controls import Line, button, column, label, row, scrolling
from ....widgets.number_field import NumberField
from . import switch
from .wording import SLIP_NAMES


class PracticeCard(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self.setProperty("look", "card")
        self.subtitle, self.slips = Line(), label(look="muted", wrap=True)
        self.slips.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.counts = [label(look="title") for _ in range(3)]
        names = tr("Right at once"), tr("Right after a hint or a miss"), tr("Given up")
        self.new = button(tr("New exercise…"), lambda: ExerciseDialog(theme, state, self).open(), "slim")
        self.start_over = button(tr("Start over"), self._start_over, "slim")
        self.own = button(tr("Use my network"), lambda: switch.go_back(state, is_on=True), "slim")
        self.own.setToolTip(tr("Practice on the large network that this exercise stands in for."))
        heading = row(label(tr("Practice"), "title"), self.subtitle, self.own, spacing=px(8))
        heading.setStretch(1, 1)
        tally = [row(label(name, "prose"), None, n) for name, n in zip(names, self.counts, strict=True)]
        slips = scrolling(self.slips)
        slips.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        buttons = row(self.new, self.start_over, None)
        margins = (px(14), px(8), px(14), px(8))
        self.setLayout(column(heading, *tally, slips, buttons, spacing=px(3), margins=margins))

    def present(self, frame: Frame) -> None:
        quiz = frame.quiz
        assert quiz is not None
        self.own.setVisible(switch.is_stand_in(frame))
        *counts, misses = quiz.tally
        for place, count in zip(self.counts, counts, strict=True):
            place.setText(str(count))
        self.subtitle.show_text(tr("exercise {seed}", seed=quiz.exercise.seed) if quiz.exercise else "")
        slips = [
            f"{tr(SLIP_NAMES[slip])} ×{count}" for slip, count in misses.most_common() if slip in SLIP_NAMES
        ]
        self.slips.setText(tr("Slips: {list}", list=listed(slips)) if slips else "")

    def _start_over(self) -> None:
        self._state.look(practice=self._state.options.practice.afresh(), stop=Stop())


class ExerciseDialog(QDialog):
    """Chooses a generated exercise, and the reading in which it is asked."""

    def __init__(self, theme: Theme, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("New exercise"))
        self._state, last = state, state.options.practice.exercise
        proposal = (
            Exercise(last.kind, last.size, (last.seed + 1) % (MAX_SEED + 1))
            if last
            else Exercise(size="square")
        )
        self.kind = Choice(tr("Kind"), {name: tr(kind.label) for name, kind in KINDS.items()}).fitted()
        self.kind.show_value(proposal.kind)
        self.layers = Choice(tr("Layers"), dict.fromkeys(SIZES, ""))
        self.layers.show_value(proposal.size)
        self.seed = NumberField(tr("Number"), 0, MAX_SEED)
        self.seed.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.seed.show_value(proposal.seed)
        self.form = Choice(tr("Questions"), {"neuron": tr("By neuron"), "matrices": tr("As matrices")})
        self.form.show_value("neuron" if state.options.page.name == "neuron" else "matrices")
        self._name_sizes()
        self.kind.chosen.connect(self._name_sizes)
        form = QFormLayout()
        for field in (self.kind, self.layers, self.seed, self.form):
            form.addRow(label(field.accessibleName()), field)
        words = tr(
            "The same kind, layers and number always give the same exercise. Export ▸ Exercise hands it out."
        )
        note = label(words, "muted", wrap=True)
        self.use = button(tr("Open"), self._use, "primary")
        self.use.setDefault(True)
        buttons = row(None, button(tr("Cancel"), self.reject), self.use)
        self.setLayout(column(form, note, buttons, spacing=theme.px(10), margins=(theme.px(14),) * 4))

    @property
    def _exercise(self) -> Exercise:
        return Exercise(
            list(KINDS)[self.kind.currentIndex()], SIZES[self.layers.currentIndex()], self.seed.value()
        )

    def _name_sizes(self) -> None:
        """The layer sizes depend on the kind of exercise, since one with softmax has one more output."""
        chosen = self._exercise
        self.layers.offer({size: "–".join(map(str, Exercise(chosen.kind, size).sizes)) for size in SIZES})
        self.layers.show_value(chosen.size)

    def _use(self) -> None:
        switch.open_exercise(self._state, self._exercise, switch.ASKING_PAGES[self.form.currentIndex()])
        self.accept()
