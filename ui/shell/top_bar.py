"""The bar above every view, with the Play button, the epoch and the settings of training."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel

from ..base.text import tr
from ..base.theme import Theme, asset
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.controls import action_button, button, column, label, row
from .actions import Actions
from .playback import Playback
from .training_settings import TrainingSettings

SIDE_BAR_WIDTH = 78


class TopBar(QFrame):
    def __init__(self, theme: Theme, state: State, actions: Actions, playback: Playback) -> None:
        super().__init__()
        self.setProperty("look", "top")
        px = theme.px
        logo = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        logo.setPixmap(QIcon(str(asset("icon.svg"))).pixmap(px(32), px(32)))
        logo.setFixedWidth(px(SIDE_BAR_WIDTH - 6))
        self.new_weights = action_button(theme, actions.new_weights)
        self.rewind = action_button(theme, actions.rewind)
        self.play = action_button(theme, actions.play, "play", 42)
        self.one_epoch = action_button(theme, actions.one_epoch)
        self.keep_run = button(tr("Keep this run"), actions.keep_run.trigger, "slim")
        self.keep_run.setToolTip(actions.keep_run.toolTip())
        self.keep_run.setEnabled(actions.keep_run.isEnabled())
        actions.keep_run.enabledChanged.connect(self.keep_run.setEnabled)
        self.epoch = label(look="counter")
        self.epoch.setFixedWidth(px(92))
        self.epoch.setAccessibleName(tr("Epoch"))

        self.settings = TrainingSettings(theme, state, playback)
        self.undo, self.redo = action_button(theme, actions.undo), action_button(theme, actions.redo)
        self.lessons = button(tr("Lessons"), actions.lessons.trigger)
        self.lessons.setIcon(theme.icon("school-outline"))
        self.export = button(tr("Export"), None, "primary")
        self.export.setIcon(theme.icon("export-variant", "card"))
        self.export.setMenu(actions.export)
        self.setLayout(
            row(
                logo,
                row(self.new_weights, self.rewind, self.play, self.one_epoch, spacing=px(4)),
                column(label(tr("Epoch"), "small"), self.epoch, spacing=0, margins=(px(6), 0, 0, 0)),
                self.settings,
                None,
                self.keep_run,
                row(self.undo, self.redo, spacing=0),
                self.lessons,
                self.export,
                spacing=px(6),
                margins=(0, px(6), px(10), px(8)),
            )
        )

    def present(self, frame: Frame) -> None:
        self.epoch.setText(f"{frame.project.epoch:,}")
        self.epoch.setFixedHeight(self.epoch.sizeHint().height())  # Avoids a new layout at each epoch.
        self.epoch.setEnabled(frame.options.page.is_of_network)
        self.settings.present(frame)
