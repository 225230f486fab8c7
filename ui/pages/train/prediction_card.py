"""The Prediction card: the choice of plot, of the slice, and of what a click adds."""

from functools import cached_property

from msgspec import structs
from PySide6.QtCore import QPointF, Qt

from playground.data.dataset import Dataset, Point
from playground.data.generators import Generated
from playground.network.families import family_of
from playground.network.network import Network
from playground.project import Project

from ...base.text import percent, short, tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...figures.names import output_names
from ...panels.cards import SwitchingCard
from ...panels.image_tools import ImageTools
from ...panels.own_figures import OwnAgainstActual, OwnConfusion, OwnImage, OwnPrediction
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, check_box, icon_button, label, panel, row
from .families import ReadOutPlot, has_read_outs

# With more inputs than this, a slice through two of them hides more than it shows.
_FEW_INPUTS = 4


def _shows_comparison(frame: Frame) -> bool:
    """Whether the card compares the predictions with the targets, instead of drawing the fit."""
    if not frame.project.dataset.has_examples:
        return False
    if frame.options.against_targets is not None:
        return frame.options.against_targets
    dataset, family = frame.project.dataset, family_of(frame.project.network.architecture)
    return len(dataset.input_names) > _FEW_INPUTS and not (dataset.image or family)


def _takes_clicks(project: Project) -> bool:
    """Only generated data may be edited, and only if a click can give all inputs and targets of a point."""
    dataset = project.dataset
    has_one_target = dataset.task != "regression" or len(dataset.output_names) == 1
    is_generated = isinstance(project.experiment.data.source, Generated)
    return is_generated and has_one_target and len(dataset.input_names) <= 2


def _brushes(dataset: Dataset) -> dict[tuple[float, ...], str]:
    """The targets that a click on a map can give a new point."""
    words = tr("add {book.target} = {value}")
    if dataset.task == "regression":
        return {(value,): words.format(value=short(value)) for value in (1.0, 0.5, 0.0, -0.5, -1.0)}
    if dataset.task == "multilabel":
        pairs = ((1.0, 0.0), (0.0, 1.0), (1.0, 1.0), (0.0, 0.0))
        return {pair: words.format(value=f"({pair[0]:g}, {pair[1]:g})") for pair in pairs}
    classes = dataset.examples.class_names
    targets = dataset.examples.targets_by_class.tolist()
    return {
        tuple(target): tr("add class {name}", name=name)
        for target, name in zip(targets, classes, strict=True)
    }


def _mode_note(network: Network) -> str:
    """How the network that predicts differs from the one that trains."""
    if network.dropouts and network.batch_norms:
        return tr("Predictions and error curves use the whole network and the running statistics.")
    if network.dropouts:
        return tr("Predictions and error curves use the whole network.")
    return tr("Predictions and error curves use the running statistics.") if network.batch_norms else ""


class PredictionCard(SwitchingCard):
    """Every figure but `plot` is built when it is first shown, so that the app starts sooner."""

    def __init__(self, theme: Theme, state: State) -> None:
        self.plot = OwnPrediction(theme)
        super().__init__(self.plot)
        self.plot.add_key_pointer()
        self._state = state
        self.mode = Choice(tr("Kind of plot"), look="slim")
        self.mode.chosen.connect(lambda compare: state.look(against_targets=compare))
        self.output = Choice(tr("Output shown"), look="slim")
        self.output.chosen.connect(lambda output: state.look(output=output))
        self.point_tool = icon_button(
            theme,
            "pencil-plus-outline",
            tr("Add or remove points"),
            lambda: state.look(edits_points=self.point_tool.isChecked()),
            "tool",
            24,
        )
        self.point_tool.setCheckable(True)
        self.point_tool.setToolTip(
            tr("While this is on, a click on the plot adds a point, and a click on a point removes it.")
        )
        self.brush = Choice(tr("What a click adds"), look="slim")
        self.brush.setToolTip(tr("What a click adds"))
        self.brush.chosen.connect(lambda _: state.look(brush=self.brush.currentIndex()))
        self.units = check_box(tr("Show hidden units"), lambda on: state.look(show_units=on))
        self.slice_axes = (Choice(tr("Input across"), look="slim"), Choice(tr("Input upward"), look="slim"))
        for axis, choice in enumerate(self.slice_axes):
            choice.setToolTip(choice.accessibleName())
            choice.chosen.connect(lambda index, axis=axis: self._choose_axis(axis, index))
        for widget, stretch in ((self.mode, 1), (self.output, 1), (self.point_tool, 0), (self.brush, 1)):
            self.tools.addWidget(widget, stretch)
        self.tools.addWidget(self.units)
        self.image_tools = ImageTools(theme, state)
        self.tools.addWidget(self.image_tools)
        self._slice_row = panel(row(*self.slice_axes, spacing=theme.px(6)))
        self.rows.insertWidget(2, self._slice_row)
        self.thinned = check_box(tr("Show thinned networks"), lambda on: state.look(show_thinned=on))
        self.thinned.setObjectName("thinned")
        self.thinned.setToolTip(
            tr("Each thin line is the prediction of the network with one fixed mask of dropout.")
        )
        self.rows.insertWidget(3, self.thinned)
        self.mode_note = label(look="small", wrap=True)
        self.rows.insertWidget(self.rows.count() - 1, self.mode_note)
        self.to_density = button(tr("Density view…"), lambda: state.look(view="density"), "slim")
        self.to_density.setToolTip(tr("See the components, samples and the least-squares fit."))
        self.footer.addWidget(self.to_density)
        self.plot.clicked.connect(self._edit_points)
        self._controls_for: tuple[object, ...] = ()

    @cached_property
    def confusion(self) -> OwnConfusion:
        confusion = self.add(OwnConfusion(self.plot.theme))
        confusion.examples_chosen.connect(self.image_tools.show_one_of)
        return confusion

    @cached_property
    def against_actual(self) -> OwnAgainstActual:
        return self.add(OwnAgainstActual(self.plot.theme))

    @cached_property
    def image(self) -> OwnImage:
        image = self.add(OwnImage(self.plot.theme))
        image.drawn.connect(self.image_tools.show_pixels)
        image.nudged.connect(self.image_tools.nudge)
        image.cleared.connect(self.image_tools.clear)
        image.class_chosen.connect(self.image_tools.show_class)
        return image

    @cached_property
    def read_outs(self) -> ReadOutPlot:
        read_outs = self.add(ReadOutPlot(self.plot.theme))
        read_outs.example_chosen.connect(lambda example: self._state.look(example=example))
        return read_outs

    def has_figure(self, name: str) -> bool:
        kinds = (OwnPrediction, OwnConfusion, OwnAgainstActual, OwnImage, ReadOutPlot)
        return any(kind.name == name for kind in kinds)

    def _figure_for(self, frame: Frame) -> Figure:
        dataset = frame.project.dataset
        if _shows_comparison(frame):
            return self.against_actual if dataset.task == "regression" else self.confusion
        # A slice through two inputs says little about a sequence or a graph, so the read-outs take its place.
        return self.image if dataset.image else self.read_outs if has_read_outs(frame.project) else self.plot

    def present(self, frame: Frame) -> None:
        dataset = frame.project.dataset
        self.switch_to(self._figure_for(frame))
        super().present(frame)
        self.to_density.setVisible(frame.project.objective.head.is_density)
        self.image_tools.stepper.present(frame)
        if frame.assessment is not None and (test := frame.assessment.scores.get("test")):
            value = short(test.rmse or 0.0) if test.accuracy is None else percent(test.accuracy)
            self.subtitle.show_text(self.figure.subtitle + " · " + tr("test {value}", value=value))
        key = (dataset, frame.options, frame.project.network.layout)
        # The tools act on the frame's data, so new data replace them at once, even if edits are pending.
        if key != self._controls_for and (self._state.is_current or self._controls_for[:1] != (dataset,)):
            self._controls_for = key
            self._show_controls(frame)

    def _show_controls(self, frame: Frame) -> None:
        dataset, compare = frame.project.dataset, _shows_comparison(frame)
        inputs, is_regression = len(dataset.input_names), dataset.task == "regression"
        is_image = dataset.image is not None
        picture = tr("Image") if is_image else {1: tr("Curve"), 2: tr("Map")}.get(inputs, tr("Slice"))
        if has_read_outs(frame.project):
            picture = tr("As it forms")
        self.image_tools.setVisible(is_image and not compare)
        self.mode.offer({False: picture, True: tr("Against actual") if is_regression else tr("Confusion")})
        self.mode.show_value(compare)
        self.mode.setVisible(dataset.has_examples)
        has_several = dataset.task != "multiclass" and len(dataset.output_names) > 1
        self.output.setVisible(has_several and (compare or not is_image))
        self.output.offer(dict(enumerate(output_names(frame.project))))
        self.output.show_value(frame.output)
        offers_tool = _takes_clicks(frame.project) and not compare
        is_editing = offers_tool and frame.options.edits_points
        self.point_tool.setVisible(offers_tool)
        self.point_tool.setChecked(is_editing)
        self.plot.takes_clicks = is_editing
        self.plot.canvas.viewport().setCursor(
            Qt.CursorShape.CrossCursor if is_editing else Qt.CursorShape.ArrowCursor
        )
        self.brush.setVisible(is_editing and inputs == 2)
        self.brush.offer(_brushes(dataset) if _takes_clicks(frame.project) else {})
        if self._state.is_current:
            self.brush.show_index(min(frame.options.brush, self.brush.count() - 1))
        self.units.setVisible(not (compare or is_image) and frame.project.network.architecture.depth > 1)
        self.units.setChecked(frame.options.show_units)
        self.thinned.setVisible(self.figure is self.plot and bool(frame.project.network.dropouts))
        self.thinned.setChecked(frame.options.show_thinned)
        self.mode_note.setText(_mode_note(frame.project.network))
        self.mode_note.setVisible(frame.project.network.differs_in_training)
        self._slice_row.setVisible(inputs > 2 and not (compare or is_image))
        for choice, index in zip(self.slice_axes, frame.scene.inputs, strict=False):
            choice.offer(dict(enumerate(dataset.input_names)))
            choice.show_value(index)
        if isinstance(self.figure, ReadOutPlot):
            for widget in (self.output, self.brush, self.units, self._slice_row):
                widget.hide()

    def _choose_axis(self, axis: int, index: int) -> None:
        plane = list(self._state.frame.scene.inputs)
        if index in plane:
            plane[plane.index(index)] = plane[axis]
        plane[axis] = index
        self._state.look(plane=tuple(plane))

    def _edit_points(self, place: QPointF, row_number: int | None, is_right_button: bool) -> None:
        shown = self._state.project
        is_editing = self._state.options.edits_points and _takes_clicks(shown)
        if not is_editing or (is_right_button and row_number is None):
            return
        if row_number is not None:
            removed, added = {int(shown.dataset.row_ids[row_number])}, []
        elif len(shown.dataset.input_names) == 1:
            removed, added = set(), [Point((place.x(),), (place.y(),))]
        else:
            targets = list(self.brush.choices)[self.brush.currentIndex()]
            removed, added = set(), [Point((place.x(), place.y()), targets)]

        def change(project: Project) -> Project:
            data = project.experiment.data
            return project.with_data(
                structs.replace(data, added=(*data.added, *added), removed=data.removed | removed)
            )

        self._state.change(change)
