"""The Train view: the data, the network that can be edited, its prediction and its error curves."""

from collections.abc import Mapping
from typing import Any, ClassVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QPushButton, QWidget

from playground.project import Project

from ...base.text import tr
from ...base.theme import Theme
from ...figures.errors import has_log_scale
from ...panels.cards import Card, GraphCard
from ...panels.own_figures import (
    OwnAgainstActual,
    OwnConfusion,
    OwnErrors,
    OwnFolded,
    OwnImage,
    OwnNetwork,
    OwnPrediction,
)
from ...panels.table_offer import TableOffer
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import PageDeclaration
from ...widgets.controls import button, check_box, column, on_click, panel, row, splitter
from .addition_controls import AdditionTable
from .data_panel import DataPanel
from .editor import GraphEditor
from .families import FamilyControls, FoldedCard, ReadOutPlot
from .prediction_card import PredictionCard

# The width of the Network card's title, margins and small buttons.
_REST_OF_HEADING = 229


class _StepThroughButton(QPushButton):
    """It stands in the card's heading, and shortens its words where they would cut off the network's size."""

    def __init__(self, theme: Theme, state: State, card: Card) -> None:
        super().__init__(theme.icon("debug-step-over"), "", autoDefault=False)
        self._card, self._theme = card, theme
        self.setProperty("look", "slim")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("Step through the next update"))
        self.setToolTip(tr("Pause, and follow the next batch forward and back, number by number."))
        on_click(self, state.step_through_next_update)
        card.installEventFilter(self)

    def fit(self) -> None:
        subtitle, width_of = self._card.subtitle, self._card.subtitle.fontMetrics().horizontalAdvance
        room = self._card.width() - width_of(subtitle.full_text) - self._theme.px(_REST_OF_HEADING)
        texts = (self.accessibleName(), tr("Step through"))
        self.setText(next((text for text in texts if width_of(text) <= room), ""))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.fit()
        return False


class TrainView(QWidget, PageDeclaration):
    figure_choices = ("against_targets", "show_additions")
    named_figures: ClassVar = dict.fromkeys(
        (OwnNetwork, OwnPrediction, OwnConfusion, OwnErrors, OwnFolded, ReadOutPlot), ()
    )

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        return {
            OwnConfusion: OwnAgainstActual if project.dataset.task == "regression" else OwnConfusion,
            OwnPrediction: OwnImage if project.dataset.image else OwnPrediction,
        }

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.data = DataPanel(theme, state)
        self.graph = GraphEditor(theme, state)
        self.network = GraphCard(self.graph)
        self.step_through = _StepThroughButton(theme, state, self.network)
        self.network.header.insertWidget(2, self.step_through)
        self.family = FamilyControls(theme, state)
        self.network.tools.addWidget(self.family)
        self.folded = FoldedCard(theme, state, self.graph)
        self.prediction = PredictionCard(theme, state)
        self.prediction.plot.unit_pointed.connect(self.graph.point_at)
        self.graph.hovered.connect(lambda: self.prediction.plot.light_unit(self.graph.pointed))
        self.error_plot = OwnErrors(theme)
        self.error_plot.scrubbed.connect(state.go_to_epoch)
        self.errors = Card(self.error_plot)
        self.log_scale = check_box(tr("Log"), lambda on: state.look(log_error=on))
        self.log_scale.setAccessibleName(tr("Logarithmic error axis"))
        self.errors.header.insertWidget(2, self.log_scale)
        self.restore = button("", lambda: state.pause_and_change(Project.restored), "slim")
        self.restore.setObjectName("restore")
        self.restore.setToolTip(tr("Go back to the epoch with the lowest validation error."))
        self.errors.footer.addWidget(self.restore)
        words = tr("The model came without examples, so it has no error to show and nothing to train on.")
        self.offer = TableOffer(theme, state, words)
        self.offer.hide()
        lower: dict[QWidget, int] = {self.errors: 40, self.offer: 40}
        plots = splitter(theme, "train-plots", Qt.Orientation.Vertical, {self.prediction: 60, **lower})
        plots.setMinimumWidth(theme.px(340))
        forms = splitter(theme, "train-forms", Qt.Orientation.Vertical, {self.network: 62, self.folded: 38})
        self.additions = AdditionTable(theme, state)
        middle = column(forms, self.additions, spacing=theme.px(10))
        middle.setStretch(0, 1)
        cards = splitter(theme, "train-cards", Qt.Orientation.Horizontal, {panel(middle): 60, plots: 40})
        self.setLayout(row(self.data, cards, spacing=theme.px(10)))

    @property
    def cards(self) -> list[Card]:
        folded = [self.folded] if self.folded.isVisibleTo(self) else []
        errors = [self.errors] if self.offer.isHidden() else []
        return [self.network, self.prediction, *errors, *folded]

    def present(self, frame: Frame) -> None:
        self.data.present(frame)
        self.family.present(frame)
        self.additions.present(frame)
        for card in (self.network, self.prediction, self.errors, self.folded):
            card.present(frame)
        self.step_through.fit()
        if (has_examples := frame.project.dataset.has_examples) != self.offer.isHidden():
            self.offer.setVisible(not has_examples)
            self.errors.setVisible(has_examples)
        best = frame.project.run.history.best
        self.restore.setVisible(best is not None and len(frame.project.run.history.kept) > 1)
        if best is not None:
            self.restore.setText(tr("Restore epoch {epoch}", epoch=best.epoch))
            # Without a fixed size, each new text would make Qt lay out the whole view again.
            self.restore.setFixedSize(self.restore.sizeHint())
            self.restore.setEnabled(self._state.playing or best.epoch != frame.project.epoch)
        can_log = has_log_scale(frame.project)
        self.log_scale.setEnabled(can_log)
        self.log_scale.setToolTip(
            "" if can_log else tr("This error is a logarithm already, and can be negative.")
        )
        if self._state.is_current:
            self.log_scale.setChecked(frame.options.log_error and can_log)
