"""The column of controls at a page's left, and the one in which activations are ticked and tuned."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout

from playground.messages import mark
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS, MAXOUT
from playground.network.layers.base import MAX_PIECES

from ...base.text import short, tr
from ...base.theme import Theme
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import Item, Slider, check_box, column, label, panel, scrolling
from .options import ActivationsOptions
from .steering import look, with_piece_count

# In two columns, with the long names at the right.
GROUPS: dict[str, tuple[str, ...]] = {
    mark("Sigmoid type"): ("logistic", "hard_logistic", "tanh", "hard_tanh"),
    mark("ReLU family"): ("relu", "leaky_relu", "prelu", "elu", "softplus"),
    mark("Self-gated"): ("swish", "swish_learned", "gelu", "gelu_tanh", "", "gelu_logistic"),
}
GROUPS[mark("Others")] = tuple(name for name in ACTIVATION_LABELS if name not in sum(GROUPS.values(), ()))
_SLIDER_VALUES = {
    "γ": (0.0, 0.01, 0.02, *(n / 20 for n in range(1, 21)), *(n / 10 for n in range(11, 21))),
    "β": (0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.2, 1.5, 1.702, 2.0, 3.0, 5.0, 7.0, 10.0, 20.0, 50.0, 100.0),
}


class SidePanel(QFrame):
    def lay_out(self, theme: Theme, title: str, *items: Item) -> None:
        px = theme.px
        self.setProperty("look", "card")
        content = column(
            label(title, "title"), *items, None, spacing=px(6), margins=(px(13), px(6), px(11), px(4))
        )
        self.setLayout(column(scrolling(panel(content)), margins=(1, px(3), 1, px(3))))
        self.setFixedWidth(px(252))


def piece_count_slider(state: State, name: str) -> Slider:
    slider = Slider(name, range(2, MAX_PIECES + 1), short)
    slider.moved.connect(
        lambda count, _: look(state, pieces=with_piece_count(state.options[ActivationsOptions].pieces, count))
    )
    return slider


class Chooser(SidePanel):
    """Maxout is no function of one net input, so only a page `with_maxout` offers it."""

    def __init__(self, theme: Theme, state: State, title: str, with_maxout: bool, above: Item) -> None:
        super().__init__()
        self._state, grid = state, QGridLayout()
        grid.setHorizontalSpacing(theme.px(4))
        grid.setVerticalSpacing(theme.px(4))
        self.boxes: dict[str, QCheckBox] = {}
        for heading, members in GROUPS.items():
            top = grid.rowCount()
            grid.addWidget(label(tr(heading), "small"), top, 0, 1, 2)
            for place, name in enumerate(members):
                if not name or (name == MAXOUT and not with_maxout):
                    continue
                self.boxes[name] = check_box(tr(ACTIVATION_LABELS[name]), partial(self._tick, name))
                grid.addWidget(self.boxes[name], top + 1 + place // 2, place % 2)
        self.sliders: dict[str, Slider] = {}
        for name in self.boxes:
            if name == MAXOUT:
                self.sliders[name] = piece_count_slider(state, tr("Pieces of maxout"))
            elif letter := ACTIVATIONS[name].parameter_name:
                words = tr("{letter} of {name}", letter=letter, name=tr(ACTIVATION_LABELS[name]))
                self.sliders[name] = Slider(words, _SLIDER_VALUES[letter], partial(short, significant=4))
                self.sliders[name].moved.connect(partial(self._set_parameter, name))
        self.lay_out(theme, title, above, grid, *self.sliders.values())

    def _set_parameter(self, name: str, value: float, _: object) -> None:
        look(self._state, parameters=self._state.options[ActivationsOptions].parameters_with(name, value))

    def _tick(self, name: str, is_ticked: bool) -> None:
        others = tuple(each for each in self._state.options[ActivationsOptions].chosen if each != name)
        look(self._state, chosen=(*others, name) if is_ticked else others)

    def present(self, frame: Frame) -> None:
        options = frame.options[ActivationsOptions]
        for name, slider in self.sliders.items():
            slider.setVisible(name in options.chosen)
        if self._state.is_current:
            for name, box in self.boxes.items():
                box.setChecked(name in options.chosen)
            for name, slider in self.sliders.items():
                slider.show_value(len(options.pieces) if name == MAXOUT else options.parameter_of(name))
