"""The page of the reading: the drawing with its slider above, and the board of the current stage below."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from playground.project import Project
from playground.topics.backprop.inner_slopes import couples_examples
from playground.topics.backprop.stops import Stop
from playground.topics.backprop.walk import largest_batch
from playground.topics.backprop.why import COUPLED

from ....base.text import tr
from ....base.theme import Theme
from ....panels.cards import Card, SwitchingCard
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.state import State
from ....widgets.controls import button, column, label, panel, row
from ..options import Stage
from ..practice.cover import cover
from ..reading import Reading
from ..side import Side
from .board import Board
from .controls import NudgeSlider, StageBar, wanted_place
from .derivation import DerivationBoard
from .folding_boards import FoldingBoard, SavingsBoard
from .graph import WhyGraph
from .nudge_board import NudgeBoard, NudgeCurve
from .path_boards import AllPaths, OnePath
from .stages import WITH_NUDGE

BOARDS: dict[Stage, type[Board]] = {
    "nudge": NudgeBoard,
    "path": OnePath,
    "sum": AllPaths,
    "fold": FoldingBoard,
    "count": SavingsBoard,
    "output": DerivationBoard,
}
# What the drawing keeps for itself and its slider, with the handle of the splitter.
_LEAST_UPPER_HEIGHT = 226


class BoardCard(SwitchingCard):
    # A board has its own sentence, so what is under the pointer is told in a tooltip.
    least_height_with_caption = 10_000


class WhyPage(Reading):
    figure_choices = (*Reading.figure_choices, "stop", "backprop.why.stage", "backprop.why.chosen_at")
    named_figures: ClassVar = dict.fromkeys((AllPaths, WhyGraph), ())
    bar: StageBar

    @classmethod
    def options_for(cls, figure: Any, options: Options, project: Project) -> Options:
        """The drawing shows the nudge, and a batch that cannot be followed gives way to the one example."""
        size = project.experiment.training.batch_size(project.dataset.training_size)
        can_follow = size <= largest_batch(project.network) and not project.network.batch_norms
        options = options.changed(on_batch=options.on_batch and can_follow)
        return options.changed("backprop", "why", stage="sum", chosen_at=options.stop)

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        """The walk goes through the stages, each of which has a board of its own."""
        options, is_board = frame.options, issubclass(figure, Board)
        for stage, layer in frame.reading.places if is_board or figure is WhyGraph else ():
            there = options.changed("backprop", "why", stage=stage, layer=layer, chosen_at=options.stop)
            yield BOARDS[stage] if is_board else figure, there

    def __init__(self, theme: Theme, state: State) -> None:
        self.graph = WhyGraph(theme)
        super().__init__(theme, state, self.graph)
        self.graph.stop_chosen.connect(self._pick)
        self._scrolled_to: tuple[Stage, int] | None = None
        self.bar, self.side = StageBar(theme, state), Side(theme, state, self.graph)
        self.slider = NudgeSlider(theme, state)
        self.network.footer.addWidget(self.slider)
        self.boards = {stage: kind(theme) for stage, kind in BOARDS.items()}
        for board in self.boards.values():
            board.path_pointed.connect(self.graph.light)
        self.card, self.curve = BoardCard(*self.boards.values()), Card(NudgeCurve(theme))
        self.hint = label(look="small")
        self.card.header.insertLayout(2, row(self.hint))
        lower = row(self.card, self.curve, spacing=theme.px(10))
        lower.setStretch(0, 75)
        lower.setStretch(1, 25)
        self.arrange("why", self.side, panel(lower), 42)
        self._cover = cover(theme, state, "card")
        self._cover.hide()
        layout = self.layout()
        assert layout is not None
        layout.addWidget(self._cover)
        self._refusal = self._offer_of_one_example()
        layout.addWidget(self._refusal)

    def _offer_of_one_example(self) -> QWidget:
        state, px, words = self._state, self._theme.px, label(tr(COUPLED), "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        one = button(tr("Follow one example"), partial(state.look, on_batch=False), "primary")
        one.setToolTip(tr("With one example, batch normalization uses its running statistics."))
        matrices = button(
            tr("Show the batch as matrices"), partial(state.look_within, "backprop", page="matrices")
        )
        matrices.setToolTip(tr("It has the terms through the mean and the variance."))
        parts = column(
            None, words, row(None, one, matrices, None), None, spacing=px(10), margins=(px(120), 0) * 2
        )
        offer = panel(parts, "card")
        offer.hide()
        return offer

    @property
    def board(self) -> Board:
        assert isinstance(self.card.figure, Board)
        return self.card.figure

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        # Every stage shows activities, deltas or the gradient, which practice asks for.
        is_covered = frame.quiz is not None or couples_examples(frame.walk.trace)
        self._rows.setHidden(is_covered)
        self._cover.setVisible(frame.quiz is not None)
        self._refusal.setVisible(is_covered and frame.quiz is None)
        self.bar.setEnabled(not is_covered)
        if is_covered:
            self.bar.present(frame)
            self.cards = []
            return
        stage = frame.reading.stage
        self.card.switch_to(self.boards[stage])
        self.slider.setVisible(stage in WITH_NUDGE and frame.reading.why is not None)
        self.curve.setVisible(stage == "nudge")
        lower: list[Card] = [self.card, self.curve] if stage == "nudge" else [self.card]
        for part in (self.bar, self.slider, self.network, self.side):
            part.present(frame)
        for card in lower:
            card.present(frame)
        self.hint.setText(self.board.hint)
        self.cards = [self.network, *self.side.cards, *lower]
        QTimer.singleShot(0, self, self._make_room)  # By then the board has its width.

    def _make_room(self) -> None:
        if self._rows.isHidden():
            return
        wanted = self.board.wanted_height + self.card.height() - self.board.height()
        self.give_room(min(wanted, self.height() - self._theme.px(_LEAST_UPPER_HEIGHT)))
        self._scroll()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._make_room)

    def _scroll(self) -> None:
        """In a network too deep for its card, a new screen brings its own layer into view."""
        stage, why = self.graph.shown
        if why is None:
            return
        layer = {"fold": why.folding.layer, "output": why.layers[0]}.get(stage, why.link.layer)
        if (stage, layer) != self._scrolled_to:
            self._scrolled_to, scroller = (stage, layer), self.network.scroller
            margin = min(2 * self.graph.arrangement.column_width, scroller.viewport().width() / 2)
            middle = scroller.verticalScrollBar().value() + scroller.viewport().height() // 2
            scroller.ensureVisible(round(self.graph.places.columns[layer].x), middle, round(margin), 0)

    def _pick(self, stop: Stop) -> None:
        """The stage stays, and the walk goes to the weight, so that the other readings open there."""
        stage, layer = wanted_place(self._state)
        self._state.look(stop=stop, stride="weight" if stop.link else self._state.options.stride)
        self._state.look_within("backprop", "why", stage=stage, layer=layer, chosen_at=stop)
