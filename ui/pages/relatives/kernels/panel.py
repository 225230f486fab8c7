"""The page's controls: the machines' settings, the model that is exported, and the pruning's rounds."""

from dataclasses import replace
from typing import Any

from playground.messages import mark
from playground.relatives.machines import KIND_LABELS, MOST_ROWS, Machine
from playground.topics.relatives.contrast import Fit

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures.names import output_names
from ....panels.side_panel import SidePanel
from ....panels.stepper import Stepper
from ....panels.timeline import Timeline
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import Slider, button, check_box, label, labeled
from ....widgets.key_pointer import KeepsArrows
from ..options import RelativesOptions
from .analyses import look, machine_in, name_of, options_in, set_machines, settings_in
from .argument import MEASURE_LABELS
from .fits import MODEL_LABELS

_STEPS = (1, 1.5, 2, 3, 4, 5, 7)
_WIDTHS = [float(f"{step}e{power}") for power in range(-2, 3) for step in _STEPS]
_COSTS = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0]
_EPSILONS = [0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 2.0]
_EPOCHS = 200
# The pruning has many small steps, so it plays faster than other walks.
_HASTE = 3
_PHASES = {"pruning": (mark("The RVM’s pruning"), "forward")}


class KernelPanel(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, 196)
        self.width_slider = Slider(tr("Width r"), _WIDTHS, short)
        self.width_slider.moved.connect(
            lambda width, drag: set_machines(state, drag, width=width, stage=None)
        )
        self.cost = Slider(tr("Cost C"), _COSTS, short)
        self.cost.moved.connect(lambda cost, drag: set_machines(state, drag, cost=cost))
        self.epsilon = Slider(tr("Tube ε"), _EPSILONS, short)
        self.epsilon.moved.connect(lambda epsilon, drag: set_machines(state, drag, epsilon=epsilon))
        for each in (self.width_slider, self.cost, self.epsilon):
            KeepsArrows(each.slider)
        self.output, self.measure = (
            Choice(tr("Target shown")),
            Choice(tr("Growth of"), translated(MEASURE_LABELS)),
        )
        self.output.chosen.connect(lambda output: state.look(output=output))
        self.measure.chosen.connect(lambda measure: look(state, measure=measure))
        self._output = labeled(tr("Target shown"), self.output)
        self.as_slice = check_box(tr("Show a slice"), lambda on: look(state, as_slice=on))
        self.train = button(tr("Train the network"), self._train)
        self.fewer = button(tr("Train on fewer rows"), self._take_fewer_rows)
        self.used = Choice(tr("Export and predict with"))
        self.used.chosen.connect(self._use)
        self.used_note = label(look="small", wrap=True)
        self.lay_out(
            (
                label(tr("Gaussians"), "title"),
                label("φ(x) = exp(−‖x − c‖²/r²)", "small"),
                self.width_slider,
                self.cost,
                self.epsilon,
                self.fewer,
                self.train,
                self._output,
                self.as_slice,
                labeled(tr("Growth of"), self.measure),
                labeled(tr("Export and predict with"), self.used),
                self.used_note,
            ),
            spacing=9,
        )

    def _train(self) -> None:
        self._state.set_playing(True, self._state.project.epoch + _EPOCHS)

    def _take_fewer_rows(self) -> None:
        added = len(self._state.project.experiment.data.added)
        self._state.edit_data(training_rows=MOST_ROWS["rvm"] - added)

    def _use(self, model: Any) -> None:
        state = self._state
        frame = replace(state.frame, options=state.options)
        machine = machine_in(frame, model) if model in KIND_LABELS else None
        if model in KIND_LABELS and machine is None:
            refusal = frame.refusal_of(name_of(model))
            state.noticed.emit(
                frame.why_missing(name_of(model)) if refusal else tr("Wait until this machine is fitted.")
            )
            self.present(state.frame)
        elif model != "own":
            # The sliders may have been following the machine that is replaced.
            shown = settings_in(frame, "svm")
            if frame.project.machine:
                look(state, width=shown.width, cost=shown.cost, epsilon=shown.epsilon)
            state.command(lambda document: document.with_machine(machine))

    def present(self, frame: Frame) -> None:
        dataset, options, settings = frame.project.dataset, options_in(frame), settings_in(frame, "svm")
        self.epsilon.setVisible(settings.epsilon is not None)
        self.fewer.setVisible(len(dataset.rows["training"]) > MOST_ROWS["rvm"])
        self.train.setEnabled(not self._state.playing)
        self._output.setVisible(len(dataset.output_names) > 1 and dataset.task != "multiclass")
        self.as_slice.setVisible(len(dataset.input_names) > 2 and not dataset.examples.image)
        if not self._state.is_current:
            return
        self.width_slider.show_value(settings.width)
        self.cost.show_value(settings.cost or 0.0)
        self.epsilon.show_value(settings.epsilon or 0.0)
        self.output.offer(dict(enumerate(output_names(frame.project))))
        self.output.show_value(frame.output)
        self.as_slice.setChecked(options.as_slice)
        self.measure.show_value(options.measure)
        self._show_used(frame, frame.project.machine)

    def _show_used(self, frame: Frame, own: Machine | None) -> None:
        choices = translated(MODEL_LABELS)
        if own is None:
            chosen, note = "network", tr("File ▸ Export uses your network.")
        else:
            chosen, name = own.settings.kind, choices[own.settings.kind]
            words = tr("File ▸ Export uses this machine: {name}, r = {width}, {count:,} basis functions.")
            note = words.format(name=name, width=short(own.settings.width), count=own.size)
            if own.settings != settings_in(frame, own.settings.kind):
                chosen, choices["own"] = "own", tr("{name}, as chosen before", name=name)
        self.used.offer(choices)
        self.used.show_value(chosen)
        self.used_note.setText(note)


class PruningBar(Stepper):
    """Its stops are the rounds in which the RVM has lost basis functions, and the last round."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme, _PHASES))
        self._state, self._stages = state, 1
        self.words = label(look="muted")
        self.words.setMinimumWidth(theme.px(200))  # The timeline keeps its length while the numbers change.
        self.lay_out_as_card(self.words)

    def set_pace(self, seconds: float) -> None:
        super().set_pace(seconds / _HASTE)

    def present(self, frame: Frame) -> None:
        fit = frame.found(name_of("rvm"), Fit)
        self.setEnabled(fit is not None)
        if fit is None or fit.machine is None or fit.shown is None:
            self.words.setText("")
            return
        self._stages, index = len(fit.machine.stages), len(fit.shown.stages) - 1
        self.timeline.show_place({"pruning": self._stages}, index, "pruning")
        self.words.setText(
            tr(
                "Round {number:,}, vectors left: {count:,}",
                number=fit.shown.stages[-1].round,
                count=fit.shown.size,
            )
        )
        if options_in(frame).stage is None and self._state.is_current and fit.shown is fit.machine:
            self.set_playing(False)

    @property
    def _count(self) -> int:
        return self._stages

    def _go_to(self, index: int) -> None:
        look(self._state, stage=max(index, 0) if index < self._stages - 1 else None)

    def _move(self, steps: int) -> None:
        # Count from the stop last asked for, not from the one on screen, so that no quick key press is lost.
        asked, last = self._state.options[RelativesOptions].kernels.stage, self._stages - 1
        self._go_to((last if asked is None else min(asked, last)) + steps)
