"""The Data card: the problem, how much of it there is, what the network is given, and further settings."""

from collections.abc import Hashable
from functools import partial
from itertools import chain

from msgspec import structs
from PySide6.QtWidgets import QPushButton, QWidget
from superqt import QFlowLayout

from playground.data.dataset import PARTS, Data, Dataset
from playground.data.features import FeatureChoice, feature_choices
from playground.data.generators import BLOB_CLASSES, Generated
from playground.data.sources import Bundled, table_of
from playground.network.initialization import SCHEME_LABELS
from playground.project import Project
from playground.topics.problems import with_source
from playground.training.penalties.base import WeightSum
from playground.training.penalties.regularization import L2, WEIGHT_SUMS

from ...base.text import listed, percent, short, tr
from ...base.theme import Theme
from ...figures import names
from ...panels.side_panel import SidePanel
from ...runtime.document import name_of
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import PENALTY_STRENGTHS, Choice, NumberChoice, translated
from ...widgets.controls import (
    Item,
    Section,
    Slider,
    button,
    check_box,
    clear,
    column,
    label,
    labeled,
    panel,
    row,
)
from ...widgets.number_field import NumberField
from .data_picker import DataPicker
from .layer_controls import ComponentCount, choose_head
from .weights_dialog import WeightsDialog

_POINT_RANGES = (range(2, 10, 2), range(10, 50, 5), range(50, 300, 10), range(300, 1000, 50))
_POINTS = (*chain(*_POINT_RANGES), 1000, 1500, 2000, 3000, 5000)
MAX_SEED = 999_999


def _with_source_changed(changes: dict[str, float], project: Project) -> Project:
    data = project.experiment.data
    if not isinstance(data.source, Generated):
        return project
    # Removed points are known by their numbers, which only a change of the noise leaves valid.
    removed = data.removed if "noise" in changes else frozenset()
    added = () if "classes" in changes else data.added
    source = structs.replace(data.source, **changes)
    return project.with_data(structs.replace(data, source=source, removed=removed, added=added))


def _with_features_toggled(choice: FeatureChoice, project: Project) -> Project:
    current = project.dataset.features
    if set(choice.features) <= set(current):
        features = tuple(feature for feature in current if feature not in choice.features)
    else:
        offered = [f for each in _choices(project.dataset) for f in each.features]
        wanted = {*current, *choice.features}
        features = tuple(feature for feature in dict.fromkeys([*offered, *current]) if feature in wanted)
    return project.with_data(structs.replace(project.experiment.data, features=features))


def _choices(dataset: Dataset) -> list[FeatureChoice]:
    return feature_choices(dataset.input_names, dataset.numeric_inputs)


def _with_logits(project: Project, are_logits: bool) -> Project:
    from playground.topics.imported import with_logits  # Not needed to open the window.

    return with_logits(project, are_logits)


class DataPanel(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, width=232)
        px = theme.px
        self.picker = DataPicker(theme)
        self.picker.chosen.connect(self._choose)
        self._summary = label(look="small", wrap=True)
        self.open_button = button(tr("Open a table…"), state.table_asked.emit)
        self.open_button.setIcon(theme.icon("table-arrow-down"))
        self.columns_button = button(tr("Choose columns…"), state.columns_asked.emit)
        self.logits = check_box(
            tr("The outputs are class scores"), lambda on: state.change(partial(_with_logits, are_logits=on))
        )
        self.logits.setToolTip(tr("Turn the model’s bare outputs (logits) into probabilities of classes."))
        self.sliders = {
            "points": Slider(tr("Points"), _POINTS, short),
            "noise": Slider(tr("Noise"), (step / 100 for step in range(51)), lambda value: f"{value:.2f}"),
            "classes": Slider(tr("Classes"), BLOB_CLASSES, short),
        }
        for name, slider in self.sliders.items():
            slider.moved.connect(partial(self._change_source, name))
        self.shares = {
            name: Slider(text, (step / 20 for step in range(19)), lambda share: percent(share, 0))
            for name, text in (("validation", tr("Validation share")), ("test", tr("Test share")))
        }
        for name, slider in self.shares.items():
            slider.moved.connect(lambda share, drag, name=name: state.edit_data(drag, **{name: share}))
        self.seed = NumberField(tr("Seed of the data"), 0, MAX_SEED)
        self.seed.entered.connect(lambda seed: state.edit_data(seed=seed, removed=frozenset()))
        self.standardize = check_box(tr("Standardize"), lambda on: state.edit_data(standardize=on))
        self.standardize.setToolTip(
            tr("Shift and scale to mean 0 and variance 1, as measured on the training rows.")
        )
        self.reset_points = button(
            tr("Undo my points"), lambda: state.edit_data(added=(), removed=frozenset()), "slim"
        )
        self._chip_area = QWidget()
        self._chip_layout = QFlowLayout(self._chip_area)
        self._chip_layout.setContentsMargins(0, 0, 0, 0)
        self._chip_layout.setSpacing(px(4))
        self.chips: dict[FeatureChoice, QPushButton] = {}
        self.settings = Settings(theme, state)
        seed_row = row(label(tr("Seed"), "muted"), None, self.seed)
        self.sampling = Section(
            theme, tr("Split and seed"), *self.shares.values(), seed_row, self.standardize
        )
        data: tuple[Item, ...] = (
            row(label(tr("Data"), "title"), None, self.picker.group),
            self.picker,
            self._summary,
            self.open_button,
            self.columns_button,
            self.logits,
            *self.sliders.values(),
            self.reset_points,
        )
        self._features = Section(theme, tr("Input features"), self._chip_area, folded=False)
        self.lay_out(data, self._features, self.sampling, self.settings, spacing=5, gap=7)
        self._edits_shown = -1

    def _choose(self, source: Generated | Bundled) -> None:
        self._state.replace_problem(partial(with_source, source))

    def _change_source(self, name: str, value: float, drag: Hashable) -> None:
        self._state.change(partial(_with_source_changed, {name: value}), drag)

    def present(self, frame: Frame) -> None:
        if not self.chips:  # A lesson may borrow them after the very first frame.
            self._offer_features(_choices(frame.project.dataset))
        # Only an edit changes this card. A refused edit counts too, since its control must be set back.
        if not self._state.is_current or self._state.edits == self._edits_shown:
            return
        self._edits_shown = self._state.edits
        data, dataset = frame.project.experiment.data, frame.project.dataset
        source, table = data.source, table_of(data.source)
        self.picker.show_source(source)
        for name, slider in self.sliders.items():
            applies = isinstance(source, Generated) and (name != "classes" or source.name == "blobs")
            slider.setVisible(applies)
            if applies:
                slider.show_value(getattr(source, name))
        for name, slider in self.shares.items():
            slider.show_value(getattr(data, name))
        self.shares["test"].setVisible(not dataset.examples.test_rows)
        self.columns_button.setVisible(table is not None)
        self.reset_points.setVisible(bool(data.added or data.removed))
        self.seed.show_value(data.seed)
        self.standardize.setChecked(data.standardize)
        self.standardize.setVisible(data.model is None)
        for part in (self.picker, self.picker.group, self.sampling):
            part.setVisible(dataset.has_examples)
        self.logits.setVisible(bool(data.model and data.model.may_be_logits and not dataset.has_examples))
        self.logits.setChecked(dataset.task != "regression")
        self._summary.setText(_summary(data, dataset))
        if (choices := _choices(dataset)) != list(self.chips):
            self._offer_features(choices)
        self._features.setVisible(dataset.image is None or len(choices) > 1)
        features = set(dataset.features)
        for choice, chip in self.chips.items():
            chip.setChecked(features.issuperset(choice.features))
        self.settings.present(frame)

    def _offer_features(self, choices: list[FeatureChoice]) -> None:
        clear(self._chip_layout)
        self.chips = {}
        for choice in choices:
            toggle = partial(self._state.change, partial(_with_features_toggled, choice))
            chip = self.chips[choice] = button(tr(choice.label), toggle, "chip")
            chip.setCheckable(True)
            chip.setProperty("glossary", "feature")
            self._chip_layout.addWidget(chip)


def _summary(data: Data, dataset: Dataset) -> str:
    name = name_of(data.source)
    counts = [
        tr("{count:,} {part}", count=len(rows), part=tr(PARTS[part])) for part, rows in dataset.rows.items()
    ]
    if not dataset.has_examples:
        counts = [tr("An imported model, without examples")]
    if dataset.examples.dropped_rows:
        counts.append(tr("{count:,} left out for missing values", count=dataset.examples.dropped_rows))
    if dataset.examples.filled_rows:
        counts.append(tr("{count:,} with values filled in", count=dataset.examples.filled_rows))
    return f"{name if len(name) <= 32 else name[:31] + '…'}\n{listed(counts)}"


def _strength_choice(state: State, kind: type[WeightSum]) -> NumberChoice:
    choice = NumberChoice(tr("{name} penalty", name=tr(kind.label)), PENALTY_STRENGTHS)
    choice.chosen.connect(lambda value: state.edit_settings("regularization", **{kind.name: float(value)}))
    return choice


class Settings(QWidget):
    """The folded sections under the data: the error, the initial weights, and when to stop."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()

        def draw_weights(**changes: object) -> None:
            state.change(lambda project: project.with_initialization(**changes))

        self.head = Choice(tr("Output function and error"))
        self.head.chosen.connect(lambda head: choose_head(state, head))
        self.components = ComponentCount(theme, state)
        self._components_row = panel(row(label(tr("Components"), "muted"), None, self.components))
        # Weight decay has its place in the top bar.
        self.strengths = {
            name: _strength_choice(state, kind) for name, kind in WEIGHT_SUMS.items() if kind is not L2
        }
        self.biases = check_box(
            tr("Penalize the biases too"), lambda on: state.edit_settings("regularization", biases=on)
        )
        self.biases.setToolTip(tr("PRML includes the biases in the penalties; NNDL leaves them out."))
        self.more_penalties = button(tr("More penalties…"), lambda: state.look(view="regularize"))
        self._penalties = label(look="small", wrap=True)
        self.scheme = Choice(tr("Drawn by"), translated(SCHEME_LABELS))
        self.scheme.chosen.connect(lambda scheme: draw_weights(scheme=scheme))
        self.width_ = NumberChoice(tr("Standard deviation"), (0.01, 0.1, 0.3, 0.5, 1, 3, 10))
        self.width_.chosen.connect(lambda width: draw_weights(width=float(width)))
        self._width_row = labeled(tr("Standard deviation"), self.width_)
        self.seed = NumberField(tr("Seed"), 0, MAX_SEED)
        self.seed.entered.connect(lambda seed: draw_weights(seed=seed))
        self.type_weights = button(tr("Type the weights…"), lambda: WeightsDialog(theme, state, self).open())
        self.patience = NumberChoice(
            tr("Patience"), (0, 10, 30, 100, 300, 1000), {0: tr("never stop")}, whole=True
        )
        self.patience.chosen.connect(lambda epochs: state.edit_settings("training", patience=epochs or None))
        self._patience_note = label(look="small", wrap=True)
        for choice in (*self.strengths.values(), self.width_, self.patience):
            choice.refused.connect(state.noticed)
        self.sections = (
            Section(
                theme,
                tr("Output and error"),
                labeled(tr("Output function and error"), self.head),
                self._components_row,
                *(labeled(choice.accessibleName(), choice) for choice in self.strengths.values()),
                self.biases,
                self._penalties,
                self.more_penalties,
            ),
            Section(
                theme,
                tr("Initial weights"),
                labeled(tr("Drawn by"), self.scheme),
                self._width_row,
                labeled(tr("Seed"), self.seed),
                self.type_weights,
            ),
            Section(
                theme,
                tr("Early stopping"),
                labeled(tr("Patience, in epochs"), self.patience),
                self._patience_note,
            ),
        )
        self.setLayout(column(*self.sections, spacing=0))

    def present(self, frame: Frame) -> None:
        experiment, dataset = frame.project.experiment, frame.project.dataset
        self.head.offer(names.head_names(frame.project))
        self.head.show_value(experiment.head_for(dataset.task))
        self.components.present(frame.project)
        self._components_row.setVisible(frame.project.objective.head.is_density)
        for name, choice in self.strengths.items():
            choice.show_value(experiment.regularization.strength_of(name))
        self.biases.setChecked(experiment.regularization.biases)
        terms = listed(names.penalty_names(frame.project))
        self._penalties.setText(
            tr("Penalties: {terms}", terms=terms) if terms else tr("No penalty is switched on")
        )
        self.scheme.show_value(experiment.initialization.scheme)
        self.width_.show_value(experiment.initialization.width)
        self._width_row.setVisible(experiment.initialization.scheme == "gaussian")
        self.seed.show_value(experiment.initialization.seed)
        self.patience.show_value(experiment.training.patience or 0)
        can_stop = "validation" in dataset.rows
        self.patience.setEnabled(can_stop)
        self._patience_note.setText(
            tr("Training pauses once the validation error has not improved for this long.")
            if can_stop
            else tr("This needs validation examples: raise their share under Split and seed.")
        )
