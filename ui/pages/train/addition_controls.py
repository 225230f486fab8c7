"""Setting dropout, normalization and residual links: in a layer's menu, or in a table of all layers."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QWidget

from playground.messages import Refusal, mark
from playground.network import additions
from playground.network.architecture import Architecture
from playground.network.families import family_of

from ...base.text import explain, short, tr
from ...base.theme import Theme
from ...figures import names
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice, NumberChoice, translated
from ...widgets.controls import check_box, column, icon_button, label, panel, row, scrolling

_PROBABILITIES = (0.0, 0.1, 0.2, 0.3, 0.5, 0.8)
_NORMS = {"none": mark("none"), "layer": mark("layer normalization"), "batch": mark("batch normalization")}
_MOST_ROWS_IN_SIGHT, _ROW_HEIGHT, _HEADING_HEIGHT = 4, 32, 18


def _set_dropout(state: State, number: int | None, probability: float) -> None:
    state.edit_network(partial(additions.set_additions, number=number, dropout=float(probability)))


def _set_norm(state: State, number: int | None, norm: str) -> None:
    state.edit_network(partial(additions.set_additions, number=number, norm=None if norm == "none" else norm))


def _set_residual(state: State, number: int | None, is_on: bool) -> None:
    """Where the shapes do not agree, the reason comes with the offer to make them agree."""
    if not is_on:
        state.edit_network(partial(additions.set_additions, number=number, residual=0))
        return

    def offer() -> None:
        architecture = state.project.network.architecture
        layers = architecture.weighted_hidden_layers
        if family_of(architecture) or not layers or number not in (None, *layers):
            return
        try:
            additions.add_residuals(architecture, number)
        except Refusal as refusal:
            if additions.can_make_agree(architecture, number):
                agree = partial(state.edit_network, partial(additions.make_agree, number=number))
                state.offered.emit(explain(refusal), {tr("Make them agree"): agree})

    state.edit_network(partial(additions.add_residuals, number=number))
    state.when_current(offer)


def _common(architecture: Architecture, number: int | None, setting: str) -> Hashable:
    """The layer's setting, or the one that all layers share; "mixed" if they differ."""
    layers = architecture.weighted_hidden_layers if number is None else [number]
    values = {getattr(architecture.layer(each), setting) for each in layers}
    return "mixed" if len(values) > 1 else next(iter(values), None)


def _add_entries(menu: QMenu, state: State, number: int | None) -> None:
    architecture = state.project.network.architecture

    def add(to: QMenu, text: str, act: partial[None], is_checked: bool) -> None:
        action = to.addAction(text, lambda: act())
        action.setCheckable(True)
        action.setChecked(is_checked)

    dropouts, present = menu.addMenu(tr("Dropout")), _common(architecture, number, "dropout")
    for probability in _PROBABILITIES:
        text = short(probability) if probability else tr("none")
        add(dropouts, text, partial(_set_dropout, state, number, probability), probability == present)
    norms, present = menu.addMenu(tr("Normalization")), _common(architecture, number, "norm") or "none"
    for norm, text in translated(_NORMS).items():
        add(norms, text, partial(_set_norm, state, number, norm), norm == present)
    is_on = additions.has_residuals(architecture, number)
    text = tr("Residual links") if number is None else tr("Residual link")
    add(menu, text, partial(_set_residual, state, number, not is_on), is_on)


def add_addition_entries(menu: QMenu, state: State, number: int) -> None:
    architecture = state.project.network.architecture
    if architecture.layer(number).has_weights and not family_of(architecture):
        _add_entries(menu, state, number)
        _add_entries(menu.addMenu(tr("All hidden layers")), state, None)
        menu.addAction(tr("Show these in a table"), lambda: state.look(show_additions=True))
        menu.addSeparator()


class _Row:
    """The controls of one hidden layer, or of all. Lessons name them `dropout-1`, `norm-all` and so on."""

    def __init__(self, state: State, number: int | None) -> None:
        self._number, self.name = number, label()
        if number is None:
            dropout, norm = tr("Dropout in all hidden layers"), tr("Normalization of all hidden layers")
            residual = tr("Residual links around all hidden layers")
        else:
            dropout, norm = tr("Dropout in layer {n}", n=number), tr("Normalization of layer {n}", n=number)
            residual = tr("Residual link into layer {n}", n=number)
        self.dropout = NumberChoice(dropout, _PROBABILITIES, {0.0: tr("none")})
        self.dropout.chosen.connect(partial(_set_dropout, state, number))
        self.dropout.refused.connect(state.noticed)
        self.dropout.setMinimumContentsLength(6)
        self.norm = Choice(norm, translated(_NORMS)).fitted()
        self.norm.setPlaceholderText(tr("mixed"))
        self.norm.chosen.connect(partial(_set_norm, state, number))
        text = tr("Residual links") if number is None else tr("Residual link")
        self.residual = check_box(text, partial(_set_residual, state, number))
        self.residual.setAccessibleName(residual)
        self.dropout.setToolTip(
            tr("The probability with which training drops each unit. You can type any value up to 0.9.")
        )
        self.norm.setToolTip(
            tr("Standardize the net inputs across the layer or across the batch, then scale and shift them.")
        )
        self.residual.setToolTip(
            tr("Add an earlier layer’s activities to this layer’s own, with no weights.")
        )
        self.controls: dict[str, QWidget] = {
            "dropout": self.dropout,
            "norm": self.norm,
            "residual": self.residual,
        }
        for name, control in self.controls.items():
            control.setObjectName(f"{name}-{number or 'all'}")

    def present(self, frame: Frame) -> None:
        architecture, number = frame.project.network.architecture, self._number
        is_there = number is None or number in architecture.weighted_hidden_layers
        for widget in (self.name, *self.controls.values()):
            widget.setVisible(is_there)
        if not is_there:
            return
        self.name.setText(
            tr("All hidden layers") if number is None else names.layer_name(frame.project, number)
        )
        dropout = _common(architecture, number, "dropout") or 0.0
        if isinstance(dropout, float | int):
            self.dropout.show_value(dropout)
        else:
            self.dropout.show_value(-1, tr("mixed"))
        self.norm.show_value(_common(architecture, number, "norm") or "none")
        self.residual.setChecked(additions.has_residuals(architecture, number))


class AdditionTable(QFrame):
    """It stands under the network once the user has asked for it. A lesson borrows single controls."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, self._state, px = theme, state, theme.px
        self.setProperty("look", "card")
        self._rows: list[_Row] = []
        self._shown: tuple[object, int] | None = None
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(px(2))
        self._grid.setColumnStretch(4, 1)
        for across, words in enumerate((tr("Dropout"), tr("Normalization")), 1):
            self._grid.addWidget(label(words, "small"), 0, across)
        self._scroller = scrolling(panel(self._grid), sideways=True)
        close = icon_button(theme, "close", tr("Close the table"), self._close, size=24)
        close.setToolTip(tr("The layers keep their settings, which are also in each layer’s menu."))
        heading = row(label(tr("Dropout, normalization and residual links"), "title"), None, close)
        self.setLayout(column(heading, self._scroller, spacing=px(2), margins=(px(14), px(6), px(10), px(6))))
        self.hide()

    def _close(self) -> None:
        self._state.look(show_additions=False)

    def present(self, frame: Frame) -> None:
        architecture = frame.project.network.architecture
        self.setVisible(frame.options.show_additions and not family_of(architecture))
        # A refused change leaves the network as it was, and the controls must then go back too.
        shown = (frame.project.network.layout, self._state.edits)
        is_needed = frame.options.show_additions or frame.options.guided
        if shown == self._shown or not is_needed or not (self._state.is_current or self._shown is None):
            return
        self._shown = shown if self._state.is_current else (None, 0)
        while (place := len(self._rows)) < architecture.depth:
            self._rows.append(new := _Row(self._state, place or None))
            for across, widget in enumerate((new.name, *new.controls.values())):
                self._grid.addWidget(widget, place + 1, across)
        for each in self._rows:
            each.present(frame)
        count = min(len(architecture.weighted_hidden_layers) + 1, _MOST_ROWS_IN_SIGHT)
        self._scroller.setFixedHeight(self._theme.px(count * _ROW_HEIGHT + _HEADING_HEIGHT))
