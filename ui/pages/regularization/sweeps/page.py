"""The Sweeps page and its controls: many networks are trained over a range of one quantity."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt

from playground.messages import mark
from playground.network import editing
from playground.topics.regularization.choices import Quantity
from playground.topics.regularization.sweep_plan import available_rows
from playground.topics.regularization.sweep_trials import has_common_error_scale

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures import names, sweep_wording
from ....panels.cards import Card
from ....panels.example_bar import ExampleBar
from ....panels.fit_cards import FitCard, PickedFit, Shown
from ....panels.pages import Page
from ....panels.plan_panel import USUAL_DECAYS, PlanPanel
from ....panels.side_panel import number_choice
from ....panels.sweeps import TrialCard
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import check_box, label, labeled, panel, row, splitter
from ..options import MOST_STARTS, MOST_STEPS, MOST_SWEEP_EPOCHS, RegularizeOptions
from .analyses import ANALYSES, EXAMPLES, NAME, ask, can_be_logarithmic, measure_of, sweep_in
from .plot import SweepPlot

_QUANTITIES: dict[Quantity, str] = {
    "units": mark("Hidden units"),
    "decay": mark("Weight decay"),
    "rows": mark("Training examples"),
}
_USUAL_ENDS: dict[Quantity, tuple[float, ...]] = {
    "units": (1, 2, 4, 6, 8, 10, 16, 32, 64),
    "decay": USUAL_DECAYS,
    "rows": (2, 5, 10, 20, 50, 100, 200, 500, 1000),
}


class SweepPanel(PlanPanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, NAME, ask)
        self.quantity = Choice(tr("Quantity to sweep"), translated(_QUANTITIES))
        self.quantity.chosen.connect(lambda quantity: self.set(quantity=quantity))
        self.layer = Choice(tr("Layer to resize"))
        self.layer.chosen.connect(lambda layer: self.set(layer=layer))
        self.ends = {
            quantity: [
                number_choice(
                    state, name, usual, partial(self._set_end, quantity, end), whole=quantity != "decay"
                )
                for end, name in enumerate((tr("From"), tr("To")))
            ]
            for quantity, usual in _USUAL_ENDS.items()
        }
        self._ranges = {
            quantity: panel(row(*(labeled(end.accessibleName(), end) for end in ends)))
            for quantity, ends in self.ends.items()
        }
        self.counts = {
            "steps": self.count_choice(tr("Values"), "steps", (3, 5, 10, 15, 20), 2, MOST_STEPS),
            "starts": self.count_choice(tr("Starts"), "starts", (1, 3, 5, 10, 30), 1, MOST_STARTS),
            "epochs": self.count_choice(
                tr("Epochs"), "epochs", (30, 100, 300, 1000, 3000), 1, MOST_SWEEP_EPOCHS
            ),
        }
        steps, starts, epochs = (labeled(each.accessibleName(), each) for each in self.counts.values())
        self.measure = Choice(tr("Height"))
        self.measure.chosen.connect(lambda measure: self.set(measure=measure))
        self.log = check_box(tr("Logarithmic"), lambda on: self.set(log=on))
        self.lay_out(
            (
                label(tr("Sweep over"), "title"),
                self.quantity,
                self.layer,
                *self._ranges.values(),
                row(steps, starts),
                epochs,
                self.start,
                self.remedy,
                self.note,
                panel(look="rule"),
                labeled(tr("Height"), self.measure),
                self.log,
            ),
            gap=6,
        )

    def _set_end(self, quantity: Quantity, end: int, value: float) -> None:
        ends = list(getattr(self._state.options[RegularizeOptions].sweeps, quantity))
        ends[end] = value
        self.set(**{quantity: tuple(ends)})

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        options, project = frame.options[RegularizeOptions].sweeps, frame.project
        quantity = options.quantity
        plan, layers = ask(frame).plan, project.experiment.architecture.weighted_hidden_layers
        self.quantity.show_value(quantity)
        self.layer.offer({layer: names.layer_name(project, layer) for layer in layers})
        self.layer.show_value(options.layer if options.layer in layers else next(iter(layers), None))
        self.layer.setVisible(quantity == "units" and len(layers) > 1)
        for each, fields in self.ends.items():
            self._ranges[each].setVisible(each == quantity)
            for field, end in zip(fields, getattr(options, each), strict=True):
                field.show_value(min(end, available_rows(project.dataset)) if each == "rows" else end)
        for name, choice in self.counts.items():
            choice.show_value(getattr(options, name))
        has_choice = plan is None or has_common_error_scale(plan, project.dataset)
        self.measure.offer(sweep_wording.measure_names(project))
        self.measure.show_value(measure_of(frame, plan) if plan else options.measure)
        self.measure.setEnabled(has_choice)
        self.measure.setToolTip(
            "" if has_choice else tr("Each size standardizes the targets anew, so only the RMSE compares.")
        )
        self.log.setChecked(options.log)
        self.log.setVisible(can_be_logarithmic(frame))
        self.note.setVisible(plan is not None)
        if plan is not None:
            words = tr("{count} networks, each trained with your optimizer and penalties.")
            self.note.setText(words.format(count=short(plan.count)))
        needs_layer = quantity == "units" and not layers
        add_layer = (tr("Add a hidden layer"), partial(self._state.edit_network, editing.add_dense_layer))
        self.show_state(frame, add_layer if needs_layer else None)


class SweepFit(PickedFit):
    name = "sweep-fit"

    def pick(self, frame: Frame) -> Shown:
        if not (sweep := sweep_in(frame)) or not sweep.trials:
            return Shown(tr("Best network"), message=tr("The network that you point at appears here."))
        loaded = sweep.trial_of(frame.project)
        trial = loaded or sweep.best(measure_of(frame, sweep.plan))
        title = tr("Loaded: {network}") if loaded else tr("Best: {network}")
        return Shown(title.format(network=sweep_wording.trial_name(sweep.plan, trial)), trial.fit)


class _TypicalFit(PickedFit):
    """The median network at the low end (`place` 0), inside (1) or at the high end (2) of the range."""

    place: ClassVar[int]

    def pick(self, frame: Frame) -> Shown:
        if not (sweep := sweep_in(frame)) or len(sweep.by_value) < 2:
            title = (tr("Lowest value"), tr("In between"), tr("Highest value"))[self.place]
            return Shown(title, message=tr("A typical fit appears here."))
        trial = sweep.typical(measure_of(frame, sweep.plan))[self.place]
        return Shown(
            sweep_wording.value_name(sweep.plan, trial.value),
            trial.fit,
            caption=tr("The start with the median validation error."),
        )


class LowFit(_TypicalFit):
    name, place = "sweep-low", 0


class MiddleFit(_TypicalFit):
    name, place = "sweep-middle", 1


class HighFit(_TypicalFit):
    name, place = "sweep-high", 2


class SweepsPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys((SweepPlot, SweepFit, LowFit, MiddleFit, HighFit), (NAME,))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.panel, self.plot = SweepPanel(theme, state), SweepPlot(theme)
        self.sweep, self.fit = Card(self.plot), TrialCard(SweepFit(theme), state, self.plot)
        self.typical = [FitCard(kind(theme)) for kind in (LowFit, MiddleFit, HighFit)]
        self.cards = [self.sweep, self.fit, *self.typical]
        across = Qt.Orientation.Horizontal
        top = splitter(theme, "sweep-top", across, {self.sweep: 54, self.fit: 46})
        bottom = splitter(theme, "sweep-fits", across, dict.fromkeys(self.typical, 33))
        cards = splitter(theme, "sweep-cards", Qt.Orientation.Vertical, {top: 57, bottom: 43})
        self.example = ExampleBar(theme, state, EXAMPLES)
        self.setLayout(row(self.panel, self.example.above(cards), spacing=theme.px(10)))

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        super().present(self.example.follow(frame))
