"""Choosing a generated exercise, which then becomes the user's project."""

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from playground.course.practice.exercises import DIGITS, KINDS, MAX_SEED, SIZES, Exercise, experiment_of
from playground.course.practice.quiz import Practice
from playground.project import Project

from ...base.text import tr
from ...base.theme import Theme
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, column, label, row
from ...widgets.number_field import NumberField


def open_exercise(state: State, exercise: Exercise) -> None:
    """It is a new project, with nothing to save until it is changed."""
    options = structs.replace(state.options, practice=Practice(True, exercise), digits=DIGITS)
    state.start_project(lambda _: Project.start(experiment_of(exercise)), is_work=False, options=options)


class ExerciseDialog(QDialog):
    def __init__(self, theme: Theme, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("New exercise"))
        self._state, last = state, state.options.practice.exercise
        proposal = Exercise(last.kind, last.size, (last.seed + 1) % (MAX_SEED + 1)) if last else Exercise()
        self.kind = Choice(tr("Kind"), {name: tr(kind.label) for name, kind in KINDS.items()}).fitted()
        self.kind.show_value(proposal.kind)
        self.layers = Choice(tr("Layers"), dict.fromkeys(SIZES, ""))
        self.layers.show_value(proposal.size)
        self.seed = NumberField(tr("Number"), 0, MAX_SEED)
        self.seed.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.seed.show_value(proposal.seed)
        self._name_sizes()
        self.kind.chosen.connect(self._name_sizes)
        form = QFormLayout()
        for field in (self.kind, self.layers, self.seed):
            form.addRow(label(field.accessibleName()), field)
        note = tr("The same three choices always give the same exercise. Export ▸ Exercise hands it out.")
        self.use = button(tr("Open"), self._use, "primary")
        self.use.setDefault(True)
        buttons = row(None, button(tr("Cancel"), self.reject), self.use)
        self.setLayout(
            column(
                form,
                label(note, "muted", wrap=True),
                buttons,
                spacing=theme.px(10),
                margins=(theme.px(14),) * 4,
            )
        )

    @property
    def _exercise(self) -> Exercise:
        return Exercise(
            list(KINDS)[self.kind.currentIndex()], SIZES[self.layers.currentIndex()], self.seed.value()
        )

    def _name_sizes(self) -> None:
        """Softmax has one output more."""
        chosen = self._exercise
        self.layers.offer({size: "–".join(map(str, Exercise(chosen.kind, size).sizes)) for size in SIZES})
        self.layers.show_value(chosen.size)

    def _use(self) -> None:
        self.seed.interpretText()
        open_exercise(self._state, self._exercise)
        self.accept()
