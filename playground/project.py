"""A project: an experiment, built, with the weights that training has reached. A change makes a new one."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import Data, Dataset, Part
from playground.data.input_rows import row_blocks, subset
from playground.data.tables.table import Table
from playground.experiment import Experiment
from playground.kept_runs import KeptRun, Study, check_runs
from playground.messages import Refusal
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.editing import Edit
from playground.network.families import family_of
from playground.network.initialization import initial_weights
from playground.network.links import MIXTURE, Link
from playground.network.network import Network
from playground.network.weight_mixture import spanning_block
from playground.posterior.gaussian import Posterior
from playground.posterior.predictive import moderated
from playground.progress import checkpoint
from playground.relatives.machines import Machine
from playground.relatives.memories import NO_MEMORIES, Memories
from playground.training import effort
from playground.training import run as runs
from playground.training.history import History
from playground.training.objective import Objective
from playground.training.obstacles import TrainingObstacle, obstacle_to
from playground.training.optimizers.table import OPTIMIZERS, Memory, Optimizer, Training
from playground.training.penalties.regularization import penalties
from playground.training.run import Run

MAX_TYPED_WEIGHT = 1e12


@dataclass(frozen=True, eq=False, repr=False)
class Project:
    experiment: Experiment
    dataset: Dataset
    objective: Objective
    # The weights that Rewind returns to. An edit of the network updates them along with the current weights.
    initial_weights: Array
    run: Run
    # This may be out of date, so read the property `posterior`, which checks.
    kept_posterior: Posterior | None = None
    # What the project file stores for the window, such as a lesson's title. The engine does not read it.
    view: Mapping[str, Any] | None = None
    # The updates and gradients that the run has taken.
    efforts: effort.Efforts = effort.NO_EFFORT
    # Other runs to compare with, and finished sweeps by name. They stay through every change.
    kept_runs: tuple[KeptRun, ...] = ()
    studies: Mapping[str, Study] = field(default_factory=dict)
    memories: Memories = NO_MEMORIES
    # A kernel machine that predicts for tables and is exported in the network's place. Other data drop it.
    machine: Machine | None = None
    # Other machines for these data, saved so that they need not be fitted again.
    spare_machines: tuple[Machine, ...] = ()
    # The settings of the latest training, if others have been chosen since.
    trained_with: Experiment | None = None
    # The running statistics that Rewind returns to, if they are not means of 0 and variances of 1.
    initial_statistics: Array | None = None

    def __post_init__(self) -> None:
        """The objective and its network are always those that predict, with the run's statistics."""
        if self.run.statistics.size:
            object.__setattr__(self, "objective", self.objective.predicting_with(self.run.statistics))

    def __repr__(self) -> str:
        task = "mixture" if self.objective.head.is_density else self.dataset.task
        if self.machine:
            return f"<Project: {task} {self.machine.settings.kind}, {self.machine.size:,} basis functions>"
        sizes = "-".join(map(str, self.network.architecture.sizes))
        parts = [f"{task} {sizes}", f"{self.weights.size:,} weights", f"epoch {self.epoch}"]
        record = self.run.history.nearest(self.epoch)
        errors = {"training": record.training_error, "validation": record.validation_error}
        measured = [f"{part} error {error:.4g}" for part, error in errors.items() if error is not None]
        parts += measured if self.dataset.has_examples else ["no examples"]
        return f"<Project: {', '.join([*parts, *filter(None, [self.run.stopped])])}>"

    @staticmethod
    def start(experiment: Experiment, dataset: Dataset | None = None, run: Run | None = None) -> "Project":
        """Build an untrained project, or resume a saved `run`. Pass `dataset` if it is prepared already."""
        experiment.check()
        dataset = dataset or Dataset(experiment.data)
        architecture = experiment.architecture
        inputs, outputs = len(dataset.features), experiment.outputs_for(dataset)
        ends = (architecture.inputs, architecture.outputs, architecture.image)
        if ends != (inputs, outputs, dataset.image):
            kept = {unit: unit for unit in range(inputs)} if architecture.inputs == inputs else {}
            edit = editing.fit_ends(architecture, inputs, outputs, kept, dataset.image)
            experiment = experiment.edited(edit)
        objective = _objective(experiment, dataset, Network(experiment.architecture))
        weights = initial_weights(objective.network, experiment.initialization)
        experiment.training.check_size(weights.size)
        run = run or runs.start(objective, dataset, weights)
        return Project(experiment, dataset, objective, weights, run)

    @property
    def network(self) -> Network:
        return self.objective.network

    @property
    def weights(self) -> Array:
        return self.run.weights

    @property
    def optimizer(self) -> Optimizer:
        return OPTIMIZERS[self.experiment.training.optimizer]

    @property
    def epoch(self) -> int:
        return self.run.epoch

    @property
    def obstacle(self) -> TrainingObstacle | None:
        """Why it cannot train with its present settings."""
        return obstacle_to(self.objective, self.experiment.training, self.dataset.training_size)

    @property
    def posterior(self) -> Posterior | None:
        """The kept posterior, or None if the weights or the penalties have changed since."""
        kept = self.kept_posterior
        if kept and kept.weights is self.weights and kept.penalties == self.experiment.regularization:
            return kept
        return None

    @property
    def is_moderated(self) -> bool:
        """Whether a kept posterior changes the predictions. Laplace's leaves a regression's mean as it is."""
        kept = self.posterior
        return kept is not None and (self.dataset.task != "regression" or kept.method != "laplace")

    @property
    def is_unmixed(self) -> bool:
        """Whether its predictions come from a sampler that has not mixed. Whoever shows them must say so."""
        return self.posterior is not None and self.posterior.is_unmixed

    def snapshots(self) -> Iterator["Project"]:
        """Train without end, or until the run stops by itself."""
        return self.along(runs.train(self.objective, self.dataset, *self._schedule, self.run))

    @property
    def _schedule(self) -> tuple[Training, int]:
        return self.experiment.training, self.experiment.initialization.seed

    def along(self, later_runs: Iterator[Run]) -> Iterator["Project"]:
        """The project at each of these snapshots of its training."""
        settings, examples = self.experiment.training, self.dataset.training_size
        efforts = effort.until(self.efforts, self.epoch, settings, examples)
        updates = effort.updates_per_epoch(settings, examples)
        for run in later_runs:
            if run.epoch > efforts[-1].epoch:
                efforts = effort.one_epoch_on(efforts, updates, run.cost)
            yield self.at(run, efforts)

    def at(self, run: Run, efforts: effort.Efforts | None = None) -> "Project":
        """The project at a later snapshot of its training."""
        fixed = self.experiment, self.dataset, self.objective, self.initial_weights
        beside = self.kept_runs, self.studies, self.memories
        later = run, None, self.view, efforts or self.efforts
        return Project(*fixed, *later, *beside, self.machine, initial_statistics=self.initial_statistics)

    def train(self, epochs: int) -> "Project":
        """The project after that many more epochs; fewer if the run stops by itself."""
        project = self
        if epochs > 0:
            for project in self.snapshots():
                if project.epoch >= self.epoch + epochs:
                    break
        return project

    def after_one_update(self) -> "Project":
        """Training's own next update. Training on from there gives what it would have given anyway."""
        later_runs = runs.train(self.objective, self.dataset, *self._schedule, self.run, most_updates=1)
        return next(self.along(later_runs))

    def predict(self, inputs: np.typing.ArrayLike, *, most_probable: bool = False) -> Array:
        """Rows of inputs to rows of outputs, both in the user's units.

        Classes come as probabilities, and a mixture density as its mean. A kept posterior moderates the
        probabilities, unless `most_probable` asks for those of the network at its most probable weights.
        NaN marks a missing input. A project that does not fill those answers such a row with NaN.
        """
        rows = np.asarray(inputs, float)
        if rows.ndim != 2 or rows.shape[1] != len(self.dataset.input_names):
            raise Refusal(
                "Give one row per example, each with {count} inputs.", count=len(self.dataset.input_names)
            )
        filled = self.dataset.filled(rows)
        if self.is_moderated and self.posterior and len(rows) and not most_probable:
            outputs = moderated(self, self.posterior, filled)
        else:
            outputs = self.network_prediction(filled)
        if not self.dataset.fills_gaps:
            outputs[np.isnan(rows).any(axis=1)] = np.nan
        return outputs

    def predict_part(self, part: Part) -> Array:
        """As `predict`, for the examples of one part. It is quicker, since those are scaled already."""
        dataset, rows = self.dataset, self.dataset.rows[part]
        if self.is_moderated:
            blocks = row_blocks(subset(dataset.examples.inputs, rows))
            return np.vstack([self.predict(block) for block in blocks])
        parts = dataset.batches[part].take(slice(len(rows))).parts(self.network.examples_per_pass)
        return self._in_user_units(np.hstack([self._output(each.inputs) for each in parts]))

    def network_prediction(self, rows: Array) -> Array:
        """What the network itself computes at its present weights, for rows without gaps."""
        return self._in_user_units(self.outputs(rows))

    def outputs(self, rows: Array) -> Array:
        """Rows of inputs to the activities of the output layer, `(outputs, examples)`."""
        step, parts = self.network.examples_per_pass, []
        for part in np.split(rows, range(step, len(rows), step)):
            checkpoint()
            parts.append(self._output(self.dataset.network_inputs(part)))
        return np.hstack(parts)

    def _output(self, features: Array) -> Array:
        return self.objective.head.output(self.network.forward(self.weights, features).nodes[-1])

    def _in_user_units(self, outputs: Array) -> Array:
        return self.dataset.target_scaling.undo(self.objective.head.prediction(outputs).T)

    def weight(self, link: Link) -> float:
        editing.require_link(self.experiment.architecture, link)
        layout = self.network.layout
        return float(layout.spread(self.weights)[layout.slot(link)])

    def rewound(self) -> "Project":
        statistics = self.initial_statistics
        return self.moved_to(
            self.initial_weights, self.network.initial_statistics if statistics is None else statistics
        )

    def at_epoch(self, epoch: float) -> "Project":
        """The nearest epoch in the history. The later ones stay until training goes on from here."""
        return replace(self, run=Run.at(self.run.history.nearest(epoch), self.run.history))

    def restored(self) -> "Project":
        """At the epoch with the lowest validation error."""
        if self.run.history.best is None:
            raise Refusal("There is no best epoch without validation examples.")
        return self.at_epoch(self.run.history.best.epoch)

    def with_weights(
        self, weights: Array, memory: Memory | None = None, statistics: Array | None = None
    ) -> "Project":
        """The project with other weights, at the same epoch."""
        record = runs.measure(
            self._using(statistics), self.dataset, self.epoch, weights, memory or self.run.memory
        )
        return replace(self, run=Run.at(record, self.run.history.with_record(runs.checked(record))))

    def _using(self, statistics: Array | None) -> Objective:
        return self.objective if statistics is None else self.objective.predicting_with(statistics)

    def moved_to(self, weights: Array, statistics: Array | None = None) -> "Project":
        """A new run from other weights. Rewind still returns to the initial ones."""
        return replace(self, run=runs.start(self._using(statistics), self.dataset, weights))

    def with_weight(self, link: Link, value: float) -> "Project":
        """Set one weight by hand. Before any training, this sets its initial value too."""
        architecture = self.experiment.architecture
        editing.require_link(architecture, link)
        if not abs(value) <= MAX_TYPED_WEIGHT:
            raise Refusal("A weight must be a number between −10¹² and 10¹².")
        number = self.network.layout.weight_number(link)
        if number is None:
            return self.edited(editing.set_frozen(architecture, link, value))
        weights = self.weights.copy()
        weights[number] = value
        is_untrained = np.array_equal(self.weights, self.initial_weights)
        project = self.with_weights(weights)
        return replace(project, initial_weights=weights) if is_untrained else project

    def with_settings(self, experiment: Experiment) -> "Project":
        """Take another experiment's optimizer and penalties, and go on with the same run."""
        experiment = structs.replace(
            self.experiment, training=experiment.training, regularization=experiment.regularization
        )
        experiment.check()
        experiment.training.check_size(self.weights.size)
        run, objective = self.run, _objective(experiment, self.dataset, self.network)
        is_adaptive = run.memory.optimizer and OPTIMIZERS[run.memory.optimizer].is_adaptive
        if is_adaptive and experiment.regularization != self.experiment.regularization:
            # Adam divides by the gradients that it remembers. A good fit's are tiny, so the first steps under
            # a new penalty would wreck the weights.
            run = replace(run, memory=Memory())
        if objective.head != self.objective.head:  # The targets have other weights in the error.
            run = replace(run, history=_remeasured(run.history, objective, self.dataset))
        trained_with = self.trained_with or self.experiment
        return replace(self, experiment=experiment, objective=objective, run=run, trained_with=trained_with)

    def with_sharing(self, components: int, strength: float) -> "Project":
        """Start soft weight sharing with a new mixture that spans the weights. 0 components turn it off."""
        settings = structs.replace(self.experiment.regularization, sharing=strength if components else 0.0)
        project = self.with_settings(structs.replace(self.experiment, regularization=settings))
        project = project.edited(editing.set_components(self.experiment.architecture, components))
        if not components:
            return project
        layout = project.network.layout

        def spanned(weights: Array) -> Array:
            slots, links = layout.spread(weights).copy(), weights[layout.weight_sources >= 0]
            slots[layout.block(MIXTURE, MIXTURE).slots] = spanning_block(links, components).ravel()
            return slots[layout.first_slots]

        started = replace(project, initial_weights=spanned(project.initial_weights))
        return started._continued(spanned(project.weights))

    def with_initialization(self, **changes: Any) -> "Project":
        """Draw the weights anew, with these fields of `Initialization` changed."""
        initialization = structs.replace(self.experiment.initialization, **({"typed": ()} | changes))
        experiment = structs.replace(self.experiment, initialization=initialization)
        return Project.start(experiment, self.dataset).with_runs_of(self)

    def with_head(self, head: str, components: int | None = None) -> "Project":
        """Change the head. If it needs another number of outputs, as a mixture does, all are drawn anew."""
        old, count = self.experiment, self.experiment.head_components if components is None else components
        new = structs.replace(old, head=head, head_components=count)
        new.check()
        if (outputs := new.outputs_for(self.dataset)) != old.architecture.outputs:
            edit = editing.renew_outputs(old.architecture, outputs)
            return self._carried(new.edited(edit), self.dataset, edit)
        objective = _objective(new, self.dataset, self.network)
        return replace(self, experiment=new, objective=objective, kept_posterior=None)._continued(
            self.weights
        )

    def with_posterior(self, posterior: Posterior) -> "Project":
        """Keep a posterior for predicting and saving. It must fit the current weights and penalties."""
        project = replace(self, kept_posterior=posterior)
        if project.posterior is None:
            raise Refusal("The weights or the penalties have changed since this posterior was computed.")
        return project

    def edited(self, edit: Edit) -> "Project":
        """Apply an edit of the architecture. Links that survive it keep their weights."""
        return self._carried(self.experiment.edited(edit), self.dataset, edit)

    def with_data(self, data: Data) -> "Project":
        """The same problem with other points, shares or features; the weights that survive are kept."""
        experiment, dataset = structs.replace(self.experiment, data=data), self.dataset.changed_to(data)
        if dataset.task != self.dataset.task:
            experiment = structs.replace(experiment, head=None)
        place = {name: number for number, name in enumerate(dataset.feature_names)}
        kept = {old: place[name] for old, name in enumerate(self.dataset.feature_names) if name in place}
        inputs, outputs = len(dataset.features), experiment.outputs_for(dataset)
        edit = editing.fit_ends(experiment.architecture, inputs, outputs, kept, dataset.image)
        return self._carried(experiment.edited(edit), dataset, edit)

    def with_ignored_kept(self, keep: bool) -> "Project":
        """Choose whether the project file stores a table's ignored columns. The run is not disturbed."""
        data = self.experiment.data
        if not isinstance(data.source, Table) or data.source.keep_ignored == keep:
            return self
        data = structs.replace(data, source=structs.replace(data.source, keep_ignored=keep))
        return replace(self, experiment=structs.replace(self.experiment, data=data))

    def with_problem(self, data: Data) -> "Project":
        """Start another problem from fresh weights. Hidden layers stay unless they suit only the old one."""
        old, dataset = self.experiment, Dataset(data)
        architecture = structs.replace(old.architecture, frozen=(), tied=())
        initialization = structs.replace(old.initialization, typed=())
        head = old.head if self.objective.head.is_density and dataset.task == "regression" else None
        regularization = structs.replace(old.regularization, inputs=(), target_weights=())
        if dataset.image != architecture.image or family_of(old.architecture):
            hidden = editing.usual_layers(dataset.image)
            architecture = Architecture(hidden=hidden, components=architecture.components)
            regularization = structs.replace(regularization, layers=())
        new = structs.replace(
            old,
            data=data,
            architecture=architecture,
            head=head,
            initialization=initialization,
            regularization=regularization,
        )
        return Project.start(new, dataset).with_runs_of(self)

    def with_runs(self, kept_runs: Iterable[KeptRun]) -> "Project":
        kept_runs = tuple(kept_runs)
        check_runs(kept_runs)
        return self if kept_runs == self.kept_runs else replace(self, kept_runs=kept_runs)

    def with_runs_of(self, other: "Project") -> "Project":
        """This project, with the kept runs, the finished sweeps and the memory networks of the other."""
        machine = other.machine if other.dataset is self.dataset else None
        if machine is not self.machine:
            return replace(self, machine=machine).with_runs_of(other)
        if (self.kept_runs, self.studies, self.memories) == (other.kept_runs, other.studies, other.memories):
            return self
        return replace(self, kept_runs=other.kept_runs, studies=other.studies, memories=other.memories)

    def _continued(self, weights: Array) -> "Project":
        run = runs.after_an_edit(self.objective, self.dataset, weights, self.run)
        return replace(self, run=run, trained_with=None)

    def _carried(self, experiment: Experiment, dataset: Dataset, edit: Edit) -> "Project":
        fresh = Project.start(experiment, dataset)
        # With the same seed, a new unit could be drawn with the same weights as an existing one. Two such
        # units can get equal gradients and stay equal forever, so the seed is changed.
        seed = experiment.initialization.seed + zlib.crc32(self.initial_weights.tobytes())
        drawn = initial_weights(fresh.network, structs.replace(experiment.initialization, seed=seed))
        initial = edit.carry(self.network, self.initial_weights, fresh.network, drawn)
        weights = edit.carry(self.network, self.weights, fresh.network, drawn)
        carried = partial(edit.carry_statistics, self.network, new=fresh.network)
        first = None if self.initial_statistics is None else carried(self.initial_statistics)
        run = replace(self.run, statistics=carried(self.run.statistics))
        project = replace(
            fresh, initial_weights=initial, run=run, efforts=self.efforts, initial_statistics=first
        )
        project = project.with_runs_of(self)
        has_kept_training = not np.array_equal(weights, initial)
        return project._continued(weights) if has_kept_training else project.moved_to(weights)


def _remeasured(history: History, objective: Objective, dataset: Dataset) -> History:
    """The history with its errors recomputed, so that the whole curve shows the same error function."""
    records = {
        old.epoch: runs.checked(
            runs.measure(
                objective.predicting_with(old.statistics), dataset, old.epoch, old.weights, old.memory
            )
        )
        for old in history.records
    }
    best = history.best and min(records.values(), key=lambda record: record.validation_error or 0.0)
    return replace(history, kept=tuple(records[old.epoch] for old in history.kept), best=best)


def _objective(experiment: Experiment, dataset: Dataset, network: Network) -> Objective:
    head = experiment.built_head(dataset)
    return Objective(network, head, penalties(experiment.regularization, network, head, dataset))
