"""The folded sections under the data: the error, the initial weights, and when to stop."""

from PySide6.QtWidgets import QWidget

from playground.network.initialization import SCHEME_LABELS
from playground.training.penalties.base import WeightSum
from playground.training.penalties.regularization import L2, WEIGHT_SUMS

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import PENALTY_STRENGTHS, Choice, NumberChoice, translated
from ...widgets.controls import Section, button, check_box, column, label, labeled, panel, row
from ...widgets.number_field import NumberField
from .components import ComponentCount, choose_head
from .weights_dialog import WeightsDialog

MAX_SEED = 999_999


def _strength(state: State, kind: type[WeightSum]) -> NumberChoice:
    choice = NumberChoice(tr("{name} penalty", name=tr(kind.label)), PENALTY_STRENGTHS)
    choice.chosen.connect(lambda value: state.edit_settings("regularization", **{kind.name: float(value)}))
    return choice


class Settings(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()

        def draw_weights(**changes: object) -> None:
            state.change(lambda project: project.with_initialization(**changes))

        self.head = Choice(tr("Output function and error"))
        self.head.chosen.connect(lambda head: choose_head(state, head))
        self.components = ComponentCount(theme, state)
        self._components_row = panel(row(label(tr("Components"), "muted"), None, self.components))
        # Weight decay has its place in the top bar.
        self.strengths = {
            name: _strength(state, kind) for name, kind in WEIGHT_SUMS.items() if kind is not L2
        }
        self.biases = check_box(
            tr("Penalize the biases too"), lambda on: state.edit_settings("regularization", biases=on)
        )
        self.biases.setToolTip(tr("PRML includes the biases in the penalties; NNDL leaves them out."))
        self.more_penalties = button(tr("More penalties…"), lambda: state.look(view="regularize"))
        self._penalties = label(look="small", wrap=True)
        self.scheme = Choice(tr("Drawn by"), translated(SCHEME_LABELS))
        self.scheme.chosen.connect(lambda scheme: draw_weights(scheme=scheme))
        self.width_ = NumberChoice(tr("Standard deviation"), (0.01, 0.1, 0.3, 0.5, 1, 3, 10))
        self.width_.chosen.connect(lambda width: draw_weights(width=float(width)))
        self._width_row = labeled(tr("Standard deviation"), self.width_)
        self.seed = NumberField(tr("Seed"), 0, MAX_SEED)
        self.seed.entered.connect(lambda seed: draw_weights(seed=seed))
        self.type_weights = button(tr("Type the weights…"), lambda: WeightsDialog(theme, state, self).open())
        self.patience = NumberChoice(
            tr("Patience"), (0, 10, 30, 100, 300, 1000), {0: tr("never stop")}, whole=True
        )
        self.patience.chosen.connect(lambda epochs: state.edit_settings("training", patience=epochs or None))
        self._patience_note = label(look="small", wrap=True)
        for choice in (*self.strengths.values(), self.width_, self.patience):
            choice.refused.connect(state.noticed)
        self.sections = (
            Section(
                theme,
                tr("Output and error"),
                labeled(tr("Output function and error"), self.head),
                self._components_row,
                *(labeled(choice.accessibleName(), choice) for choice in self.strengths.values()),
                self.biases,
                self._penalties,
                self.more_penalties,
            ),
            Section(
                theme,
                tr("Initial weights"),
                labeled(tr("Drawn by"), self.scheme),
                self._width_row,
                labeled(tr("Seed"), self.seed),
                self.type_weights,
            ),
            Section(
                theme,
                tr("Early stopping"),
                labeled(tr("Patience, in epochs"), self.patience),
                self._patience_note,
            ),
        )
        self.setLayout(column(*self.sections, spacing=0))

    def present(self, frame: Frame) -> None:
        experiment, dataset = frame.project.experiment, frame.project.dataset
        self.head.offer(names.head_names(frame.project))
        self.head.show_value(experiment.head_for(dataset.task))
        self.components.present(frame.project)
        self._components_row.setVisible(frame.project.objective.head.is_density)
        for name, choice in self.strengths.items():
            choice.show_value(experiment.regularization.strength_of(name))
        self.biases.setChecked(experiment.regularization.biases)
        terms = ", ".join(names.penalty_names(frame.project))
        self._penalties.setText(
            tr("Penalties: {terms}", terms=terms) if terms else tr("No penalty is switched on")
        )
        self.scheme.show_value(experiment.initialization.scheme)
        self.width_.show_value(experiment.initialization.width)
        self._width_row.setVisible(experiment.initialization.scheme == "gaussian")
        self.seed.show_value(experiment.initialization.seed)
        self.patience.show_value(experiment.training.patience or 0)
        can_stop = "validation" in dataset.rows
        self.patience.setEnabled(can_stop)
        self._patience_note.setText(
            tr("Training pauses once the validation error has not improved for this long.")
            if can_stop
            else tr("This needs validation examples: raise their share under Split and seed.")
        )
