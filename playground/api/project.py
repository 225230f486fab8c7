"""The project that a script or a notebook holds."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from playground import project as engine
from playground.api import keywords, notebook, waiting
from playground.api.figure import Figure
from playground.api.keywords import naming_keywords, require_among
from playground.api.results import (
    History,
    Layer,
    Posterior,
    Surface,
    history_of,
    layers_of,
    posterior_from,
    skip_key,
)
from playground.api.rows import input_rows, one_input, one_target
from playground.api.threads import one_thread
from playground.api.trace import Trace
from playground.api.values import locked
from playground.arrays import Array
from playground.data.dataset import Batch, Part
from playground.data.tables.in_memory import as_array
from playground.files.estimates import estimates
from playground.files.project_file import project_bytes, project_from
from playground.files.report import report
from playground.messages import Refusal, mark
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT
from playground.posterior.draws import NOT_MIXED, Method
from playground.posterior.gaussian import Curvature
from playground.topics import layer_weights, recipe, retraining
from playground.topics.backprop import trace
from playground.topics.bayes.laplace import laplace
from playground.topics.compare.curves import losses_of
from playground.topics.gradients.jacobian import jacobian_at
from playground.topics.hessian.exact import exact_hessian, full_gradient
from playground.topics.hessian.spectrum import all_eigenvalues
from playground.topics.surface import landscape
from playground.topics.surface.choices import Survey
from playground.topics.surface.error_surface import objective_on
from playground.training.objective import Objective

PlaneKind = Literal["weights", "eigenvectors", "path", "random"]
_MOST_POINTS = 1001


@dataclass(frozen=True, eq=False, repr=False)
class Project:
    """A network with its data and its training. It never changes: a method gives a new project.

    Weights and their derivatives are in the network's units, that is, for the standardized data. Predictions
    and the Jacobian are in the user's. Long work shows a bar, unless a method is given `progress=False`.
    """

    _engine: engine.Project
    # How `train` ends, unless it is told otherwise.
    _early_stopping: bool = False
    _evidence: bool = False
    _method: Method | None = None
    _draws: int | None = None

    def __repr__(self) -> str:
        return repr(self._engine)

    def __reduce__(self) -> tuple[Any, ...]:
        """When another library copies a project or sends it to a process, it travels as its file would."""
        ending = self._early_stopping, self._evidence, self._method, self._draws
        return _from_bytes, (project_bytes(self._engine), *ending)

    def _repr_html_(self) -> str:
        return notebook.project_html(self._engine)

    def figure(
        self,
        name: str,
        *,
        language: str | None = None,
        book: str | None = None,
        progress: bool = True,
        **style: Any,
    ) -> Figure:
        """A figure of `playground plot`, such as "network", "prediction", "error" or "surface".

        `language` is "en" or "zh_CN", and `book` is "PRML" or "NNDL". The style is `title`, `subtitle`,
        `caption`, `x_name`, `y_name`, `x_range`, `y_range`, `shape`, `size` and `text_size`.
        """
        return Figure(self._engine, name, language, book, progress, **style)

    # What it is

    @property
    def _network(self) -> engine.Project:
        """For what only a network has. The one beside a kernel machine must not answer in its place."""
        if self._engine.machine:
            raise Refusal(
                "This needs a network, and the project’s model is a kernel machine. See without_machine()."
            )
        return self._engine

    @property
    def vectors(self) -> Array:
        """The training inputs at the centers of a kernel machine's Gaussians, in the user's units."""
        if (machine := self._engine.machine) is None:
            raise Refusal('Only a kernel machine has vectors. Give new_project model="svm" or "rvm".')
        return locked(np.asarray(machine.dataset.examples.inputs[machine.rows]))

    def without_machine(self) -> "Project":
        """The project with its network as the model, in place of a kernel machine."""
        return replace(self, _engine=replace(self._engine, machine=None))

    @property
    def weights(self) -> Array:
        """All free weights and biases, `(W,)`: layer by layer, each matrix row by row and then its biases.

        A normalization's scales and shifts are among them, but its running statistics are not.
        """
        return locked(self._network.weights)

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The weights of each layer, from the first hidden one to the output layer."""
        network = self._network.network
        return layers_of(network, network.layout.spread(self._engine.weights), self._engine.run.statistics)

    @property
    def epoch(self) -> int:
        return self._engine.epoch

    @property
    def stopped(self) -> str | None:
        """Why training ended by itself: "converged", "stalled", "patience" or "diverged"."""
        return self._engine.run.stopped

    @property
    def input_names(self) -> tuple[str, ...]:
        """The columns of an array for `predict`, and those of the Jacobian."""
        return self._engine.dataset.input_names

    @property
    def output_names(self) -> tuple[str, ...]:
        """The columns that `predict` gives, and the rows of the Jacobian."""
        return self._engine.dataset.output_names

    @property
    def class_names(self) -> tuple[str, ...]:
        return self._engine.dataset.examples.class_names

    @property
    def history(self) -> History:
        """The learning curves. A long run keeps only every second epoch, then every fourth, and so on."""
        self._engine.dataset.require_examples()
        return history_of(losses_of(self._network))

    def scores(self) -> dict[str, Any]:
        """What `playground train` prints as JSON, such as `scores()["validation"]["error_rate"]`."""
        with one_thread():
            return report(self._engine)

    def examples(self, part: Part = "training") -> tuple[Array, Array]:
        """The inputs and the targets as the network gets them, with one row for each example."""
        batch = self._objective_on(part)[1]
        return locked(batch.inputs.T), locked(batch.targets.T)

    # Other projects

    def train(
        self,
        epochs: int,
        *,
        early_stopping: bool | None = None,
        evidence: bool | None = None,
        posterior: Method | None = None,
        draws: int | None = None,
        progress: bool = True,
    ) -> "Project":
        """The project after that many more epochs; fewer if the run stops by itself.

        Then `early_stopping` returns to the best epoch, or `evidence` runs the evidence procedure.
        `posterior` finds one by "laplace", "variational" or "hmc", the last with `draws` for each chain. All
        are by default as `new_project` was told.
        After Ctrl+C, the exception's `project` has the epochs so far.
        """
        options = {
            "epochs": keywords.whole("epochs", epochs),
            "early_stopping": self._early_stopping if early_stopping is None else early_stopping,
            "evidence": self._evidence if evidence is None else evidence,
            "posterior": self._method if posterior is None else posterior,
            "draws": self._draws if draws is None and posterior in (None, "hmc") else draws,
        }
        self._engine.dataset.require_examples()
        plan = keywords.recipe_from(options)
        start = latest = recipe.with_prior_for(plan, self._network)
        with naming_keywords():
            plan.check()
            recipe.check_finish(plan, latest)
        try:
            with one_thread(), waiting.shown("Training", progress) as tell:
                for latest in retraining.training(start, plan.epochs, tell, every=0):  # noqa: B007
                    pass
            if latest.run.stopped != "diverged":
                title = "Posterior" if plan.posterior else "Evidence"
                with (
                    one_thread(plan.evidence or bool(plan.posterior)),
                    waiting.shown(title, progress) as tell,
                ):
                    latest = recipe.finished(plan, latest, progress=tell)
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["project"] = replace(self, _engine=latest)
            interrupt.add_note(f"Epoch {latest.epoch} is kept. In a notebook, it is sys.last_value.project.")
            raise
        if latest.run.stopped == "diverged":
            warnings.warn(f"Training diverged after epoch {latest.epoch}. Lower rate or decay.", stacklevel=2)
        _warn_if_unmixed(latest)
        return replace(self, _engine=latest)

    def with_weights(self, weights: np.typing.ArrayLike) -> "Project":
        """A project that starts at epoch 0 from these weights, which are in the order of `weights`.

        It keeps batch normalization's running statistics.
        """
        return self._starting_from(weights, self._engine.run.statistics)

    def _starting_from(self, weights: np.typing.ArrayLike, statistics: Array) -> "Project":
        chosen = _weights_like("weights", weights, self._network.weights)
        first = statistics if statistics.size else None
        start = replace(self._engine, initial_weights=chosen, initial_statistics=first)
        return replace(self, _engine=start.rewound())

    def with_layer(
        self,
        index: int,
        weights: np.typing.ArrayLike | None = None,
        biases: np.typing.ArrayLike | None = None,
        *,
        parameters: np.typing.ArrayLike | None = None,
        skips: Mapping[int | str, np.typing.ArrayLike] | None = None,
        scales: np.typing.ArrayLike | None = None,
        shifts: np.typing.ArrayLike | None = None,
        running_mean: np.typing.ArrayLike | None = None,
        running_variance: np.typing.ArrayLike | None = None,
    ) -> "Project":
        """As `with_weights`, but only these arrays of `layers[index]` change."""
        network, present = self._engine.network, self._engine.weights
        depth = network.architecture.depth
        if not -depth <= keywords.whole("index", index) < depth:
            raise Refusal("The layers have the indices 0 to {last}.", last=depth - 1)
        layer = index % depth + 1
        own = layer_weights.by_source(network, network.layout.spread(present), layer)
        sources = {"weights": layer - 1, "biases": BIAS, "parameters": ACTIVATION_PARAMETER}
        sources |= {f"skips[{skip_key(source)!r}]": source for source in range(layer - 1)}
        sources |= {"scales": SCALE, "shifts": SHIFT}
        given = {"weights": weights, "biases": biases, "parameters": parameters}
        given |= {"scales": scales, "shifts": shifts}
        given |= {f"skips[{key!r}]": values for key, values in (skips or {}).items()}
        arrays = {}
        for name, values in given.items():
            if values is None:
                continue
            if sources.get(name) not in own:
                raise Refusal("Layer {index} has no {name}.", index=index, name=name)
            arrays[sources[name]] = _weights_like(name, values, own[sources[name]])
        statistics = self._engine.run.statistics.copy()
        running = {"running_mean": running_mean, "running_variance": running_variance}
        for row, (name, values) in enumerate(running.items()):
            if values is None:
                continue
            if layer not in network.batch_norms:
                raise Refusal("Layer {index} has no {name}.", index=index, name=name)
            columns = network.batch_norms[layer].columns
            statistics[row, columns] = _weights_like(name, values, statistics[row, columns])
            if (statistics[1] < 0).any():
                raise Refusal("A variance cannot be negative.")
        return self._starting_from(layer_weights.with_arrays(network, present, layer, arrays), statistics)

    def with_posterior(self, curvature: Curvature = "outer_product", *, progress: bool = True) -> "Project":
        """The project with a Laplace approximation at its weights. The prior is its weight decay."""
        require_among("curvature", curvature, get_args(Curvature))
        self._engine.dataset.require_examples()
        with waiting.shown("Posterior", progress) as tell:
            found = laplace(self._network, curvature, None, tell)
        return replace(self, _engine=self._engine.with_posterior(found))

    # Predictions

    def predict(self, inputs: Any, *, most_probable: bool = False) -> Array:
        """`(examples, outputs)` in the user's units: targets, or the probabilities of `output_names`.

        A DataFrame's columns are matched by name. An array has the columns of `input_names`.
        """
        if machine := self._engine.machine:
            return machine.predict(input_rows(self._engine, inputs))
        if not most_probable:
            _warn_if_unmixed(self._engine)
        return self._engine.predict(input_rows(self._engine, inputs), most_probable=most_probable)

    def spread(self, inputs: Any) -> Array:
        """The standard deviation of each predicted target, under a mixture density or a posterior."""
        project, rows = self._engine, input_rows(self._engine, inputs)
        has_spread = project.posterior or project.objective.head.is_density
        if project.dataset.task != "regression" or not (
            project.machine.uncertainties if project.machine else has_spread
        ):
            raise Refusal('A spread needs a regression with evidence=True, task="mixture" or model="rvm".')
        _warn_if_unmixed(project)
        spread = estimates(project, project.dataset.filled(rows)).spread if len(rows) else None
        spread = np.empty((0, len(self.output_names))) if spread is None else spread
        is_left_out = np.isnan(rows).any(axis=1, keepdims=True) & (not project.dataset.fills_gaps)
        return np.where(is_left_out, np.nan, spread)

    @property
    def posterior(self) -> Posterior | None:
        """What `evidence=True`, `posterior=` or `with_posterior` has found. More training drops it."""
        found = self._engine.posterior
        return None if found is None else posterior_from(found, len(self.output_names))

    # Derivatives

    def trace(self, x: Any, y: Any) -> Trace:
        """The forward pass and backprop for one example, which is given in the user's units."""
        return Trace(trace.Trace(self._network, one_input(self._engine, x), one_target(self._engine, y)))

    def jacobian(self, x: Any) -> Array:
        """∂(prediction)/∂(input) at one example, `(outputs, inputs)`, in the user's units."""
        return jacobian_at(self._network, one_input(self._engine, x))

    def _objective_on(self, part: Part) -> tuple[Objective, Batch]:
        require_among("part", part, get_args(Part))
        self._engine.dataset.require_examples()
        if part not in self._engine.dataset.rows:
            raise Refusal("This project has no {part} rows. Give new_project {part}=.", part=part)
        return objective_on(self._network, part)

    def objective(self, part: Part = "training") -> float:
        """What training minimizes: the mean error plus the penalties. Other parts have the error alone."""
        objective, batch = self._objective_on(part)
        return float(objective.value(self._engine.weights, batch))

    def gradient(self, part: Part = "training", *, progress: bool = True) -> Array:
        """The gradient of `objective`, `(W,)`, in the order of `weights`."""
        objective, batch = self._objective_on(part)
        with waiting.shown("Gradient", progress) as tell:
            return full_gradient(objective, self._engine.weights, batch, tell)

    def hessian(self, part: Part = "training", *, progress: bool = True) -> Array:
        """The exact Hessian of `objective`, `(W, W)`, in the order of `weights`."""
        objective, batch = self._objective_on(part)
        with waiting.shown("Hessian", progress) as tell:
            return exact_hessian(objective, self._engine.weights, batch, tell)

    def eigenvalues(self, part: Part = "training", *, progress: bool = True) -> Array:
        """All eigenvalues of `hessian`, `(W,)`, the largest first."""
        objective, batch = self._objective_on(part)
        with waiting.shown("Eigenvalues", progress) as tell:
            return all_eigenvalues(objective, self._engine.weights, batch, tell)

    def surface(
        self,
        plane: PlaneKind = "weights",
        *,
        axes: tuple[int, int] = (0, 1),
        reach: float | None = None,
        points: int = 51,
        seed: int = 0,
        part: Part = "training",
        progress: bool = True,
    ) -> Surface:
        """`objective` on a square grid in a plane through the project's weights.

        `axes` are the indices of two weights or two eigenvectors, and `seed` draws a random plane. The grid
        goes `reach` each way from the project's weights; by default as far as in the Surface view.
        """
        require_among("plane", plane, get_args(PlaneKind))
        project, (objective, batch), axes = (
            self._engine,
            self._objective_on(part),
            keywords.pair("axes", axes),
        )
        if axes[0] == axes[1] or not 0 <= min(axes) <= max(axes) < project.weights.size:
            raise Refusal("Choose two different axes, from 0 to {last}.", last=project.weights.size - 1)
        if not 2 <= keywords.whole("points", points) <= _MOST_POINTS:
            raise Refusal("A side of the grid has 2 to {limit:,} points.", limit=_MOST_POINTS)
        if reach is not None and keywords.number("reach", reach) <= 0:
            raise keywords.wrong("reach", reach, mark("above 0"))
        if keywords.whole("seed", seed) < 0:
            raise Refusal("A seed is a whole number from 0 up.")
        options = Survey(plane, tuple(map(project.network.layout.first_link, axes)), axes, seed)
        with waiting.shown("Surface", progress) as tell:
            found = landscape.surveyed(project, objective, batch, options, reach, points, tell)
        position = found.plane.coordinates(project.weights)
        arrays = found.x, found.y, found.values, found.plane.origin, found.plane.directions, position
        return Surface(*map(locked, arrays))


def _warn_if_unmixed(project: engine.Project) -> None:
    if (posterior := project.posterior) and posterior.chains and posterior.is_unmixed and not project.machine:
        longer = posterior.chains.diagnostics.longer
        advice = f' Try train(0, posterior="hmc", draws={longer}).' if longer else ""
        warnings.warn(NOT_MIXED + advice, stacklevel=3)


def _from_bytes(data: bytes, *ending: Any) -> Project:
    return Project(project_from(data, Path("project")), *ending)


def _weights_like(name: str, values: np.typing.ArrayLike, present: Array) -> Array:
    array = as_array(values, name)
    if array.shape != present.shape:
        raise Refusal(
            "{name} must have the shape {wanted}, and not {shape}.",
            name=name,
            wanted=present.shape,
            shape=array.shape,
        )
    if array.dtype.kind not in "iuf" or not (np.abs(array) <= engine.MAX_TYPED_WEIGHT).all():
        raise Refusal("A weight must be a number between −10¹² and 10¹².")
    return np.array(array, float)


def engine_of(project: Project) -> engine.Project:
    return project._engine
