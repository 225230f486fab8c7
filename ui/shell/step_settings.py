"""The rate's schedule, the gradient's clipping and the precision, in a dialog that the top bar opens."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QWidget

from playground.project import Project
from playground.training.optimizers.schedules import SCHEDULES
from playground.training.optimizers.table import PRECISIONS, Training

from ..base.text import short, tr
from ..base.theme import Theme
from ..runtime.state import State
from ..widgets.choices import Choice, NumberChoice
from ..widgets.controls import button, column, label, labeled, row


def _summary(settings: Training, epoch: int) -> str:
    words = tr("The rate stays at {rate}.", rate=short(settings.rate, 4))
    if settings.is_scheduled:
        words = tr(
            "The rate is now {rate}. The schedule counts from epoch 0, and stays at a hundredth of the "
            "learning rate once it ends.",
            rate=short(settings.rate_at(epoch), 4),
        )
    if settings.clip:
        words += " " + tr("The gradient is clipped at length {limit}.", limit=short(settings.clip, 6))
    if settings.is_float32:
        words += " " + tr("Training computes in float32.")
    return words


def _state_words(settings: Training) -> str:
    if settings.is_scheduled:
        return tr("on")
    if settings.clip:
        return tr("clip")
    return settings.precision if settings.is_float32 else tr("off")


class StepSettings(QDialog):
    def __init__(self, theme: Theme, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        px, name = theme.px, tr("Schedule, clipping and precision")
        self.setWindowTitle(name)
        self.opener = button("", self._open, "field")
        self.field = labeled(tr("Schedule"), self.opener)
        self.field.setContentsMargins(0, 0, px(4), 0)  # Its name is as wide as it is.
        self.opener.setAccessibleName(name)
        self.schedule = Choice("", {key: tr(each.label) for key, each in SCHEDULES.items()}).fitted()
        self.schedule.chosen.connect(lambda key: state.edit_settings("training", schedule=key))
        self.length = NumberChoice("", (20, 50, 100, 200, 500, 1000, 5000), whole=True)
        self.length.chosen.connect(lambda epochs: state.edit_settings("training", schedule_epochs=epochs))
        self.clip = NumberChoice("", (0, 0.01, 0.1, 0.5, 1, 5), {0: tr("no limit")})
        self.clip.chosen.connect(lambda limit: state.edit_settings("training", clip=float(limit) or None))
        for typed in (self.length, self.clip):
            typed.setMinimumWidth(px(96))
            typed.refused.connect(state.noticed)
        self._note = label(look="muted", wrap=True)
        self._note.setMinimumHeight(px(54))
        self._note.setAlignment(Qt.AlignmentFlag.AlignTop)
        fields = (
            labeled(tr("Schedule"), self.schedule),
            labeled(tr("Length in epochs"), self.length),
            labeled(tr("Clip gradient at"), self.clip),
        )
        self.precision = Choice("", {name: name for name in PRECISIONS}).fitted()
        self.precision.chosen.connect(lambda key: state.edit_settings("training", precision=key))
        about = tr(
            "In float32, training keeps about 7 digits of each number in place of 16. A large network then "
            "trains faster, and a small one does not. Predictions and analyses stay in float64."
        )
        precision = row(labeled(tr("Precision"), self.precision), None), label(about, "muted", wrap=True)
        close = button(tr("Close"), self.accept)
        close.setToolTip(tr("Your changes apply at once."))
        rows = row(*fields, spacing=px(8)), self._note, *precision, row(None, close)
        self.setLayout(column(*rows, spacing=px(8), margins=(px(14),) * 4))

    def _open(self) -> None:
        self.move(self.opener.mapToGlobal(QPoint(0, self.opener.height())))
        self.open()
        self.schedule.setFocus()

    def present(self, project: Project) -> None:
        settings, is_used = project.experiment.training, not project.optimizer.full_batch
        self.field.setVisible(is_used)
        self.schedule.show_value(settings.schedule)
        self.length.show_value(settings.schedule_epochs)
        self.clip.show_value(settings.clip or 0)
        self.precision.show_value(settings.precision)
        # A lesson may show these outside the dialog, so they are switched off as well.
        self.schedule.setEnabled(is_used)
        self.clip.setEnabled(is_used)
        self.precision.setEnabled(is_used)
        self.length.setEnabled(settings.is_scheduled)
        self.length.setToolTip("" if settings.is_scheduled else tr("Only a schedule has a length."))
        self._note.setText(summary := _summary(settings, project.epoch))
        self.opener.setToolTip(f"{tr('Schedule, clipping and precision')}\n{summary}")
        self.opener.setText(_state_words(settings))
