"""The Activation view: its pages under a row of tabs, beside the layer that they are about."""

from playground.network import editing
from playground.network.families import family_of

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import View
from ...widgets.choices import Choice
from ...widgets.controls import button, check_box, row
from .analyses import layer_of
from .controls import look
from .options import ActivationsOptions


class ActivationsView(PagedView):
    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__(theme, state, view)
        self.layer = Choice(tr("Layer to explore"), look="slim")
        self.layer.setFixedWidth(theme.px(170))
        self.layer.chosen.connect(lambda layer: look(state, layer=layer))
        self.every_layer = check_box(tr("Change all layers"), lambda on: look(state, every_layer=on))
        self.every_layer.setToolTip(tr("Use and the race change every hidden layer, not only this one."))
        self.add_layer = button(
            tr("Add a hidden layer"), lambda: state.edit_network(editing.add_dense_layer), "slim"
        )
        self.top.insertLayout(1, row(self.layer, self.every_layer, self.add_layer, spacing=theme.px(10)))

    def summary(self, frame: Frame) -> str:
        """The training error, on the pages that show the network as it learns."""
        if frame.options.page.name not in ("layer", "maxout"):
            return ""
        record = frame.project.run.history.nearest(frame.project.epoch)
        error = tr("Training error {value}", value=short(record.training_error))
        return names.with_mode(error, frame.project, as_one_batch=frame.options.page.name == "layer")

    def present(self, frame: Frame) -> None:
        project, options = frame.project, frame.options[ActivationsOptions]
        layers = project.network.architecture.weighted_hidden_layers
        self.layer.offer(
            {n: f"{names.layer_name(project, n)}: {names.function_name(project, n)}" for n in layers}
        )
        self.layer.setVisible(bool(layers))
        self.add_layer.setVisible(not layers)
        # The layers of a recurrent or graph network always change together.
        has_choice = len(layers) > 1 and family_of(project.network.architecture) is None
        self.every_layer.setVisible(has_choice and options.page not in ("layer", "batches"))
        if self._state.is_current:
            self.layer.show_value(layer_of(frame))
            self.every_layer.setChecked(options.every_layer)
        super().present(frame)
