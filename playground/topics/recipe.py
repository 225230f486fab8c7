"""From a table to a trained network in one go. `playground train` and `new_project` both follow this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from playground.data.dataset import Data, Dataset, usual_validation
from playground.data.tables.choices import TableChoices
from playground.data.tables.table import Table
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.editing import usual_layers
from playground.network.initialization import Initialization
from playground.network.layers import Dense, Layer
from playground.posterior.draws import USUAL_DRAWS, Method, check_draws
from playground.posterior.gaussian import Round
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.relatives.machines import check_numbers
from playground.topics.bayes import obstacles
from playground.topics.bayes.evidence import by_evidence, trained_to_mode
from playground.topics.bayes.laplace import decays
from playground.topics.bayes.methods import with_method
from playground.topics.relatives.fitting import fitted
from playground.topics.relatives.machine_settings import settings_for
from playground.topics.residual_links import with_residual_links
from playground.topics.retraining import with_penalties
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.training.penalties.regularization import Regularization

# The flags that a kernel machine has no use for.
_OF_A_NETWORK = (
    "components",
    "hidden",
    "activation",
    "optimizer",
    "rate",
    "batch",
    "epochs",
    "decay",
    "early_stopping",
    "evidence",
    "dropout",
    "norm",
    "residual",
    "schedule",
    "clip",
    "precision",
    "posterior",
    "draws",
)


@dataclass(frozen=True)
class Recipe(TableChoices):
    """Each field is a flag of `playground train`, with that flag's default."""

    components: int | None = None
    hidden: tuple[int, ...] | None = None
    activation: str = "tanh"
    dropout: float = 0.0
    norm: str = "none"
    residual: bool = False
    optimizer: str = "adam"
    rate: float | None = None
    schedule: str = "constant"
    clip: float = 0.0
    precision: str = "float64"
    batch: int = 32
    epochs: int = 200
    decay: float = 0.0
    validation: float | None = None
    early_stopping: bool = False
    evidence: bool = False
    posterior: Method | None = None
    draws: int | None = None
    raw: bool = False
    seed: int | None = None
    split_seed: int | None = None
    model: Literal["network", "svm", "rvm"] = "network"
    width: float | None = None
    cost: float | None = None
    epsilon: float | None = None

    def check(self) -> None:
        """Refuse what is wrong whatever the table holds."""
        self.check_model(name for name in _OF_A_NETWORK if getattr(self, name) != getattr(Recipe, name))
        if self.components is not None and self.task != "mixture":
            raise Refusal("--components goes with --task mixture.")
        if self.evidence and self.early_stopping:
            raise Refusal("--evidence trains to a minimum, so it cannot go with --early-stopping.")
        if self.posterior and self.early_stopping:
            raise Refusal("--posterior trains to a minimum, so it cannot go with --early-stopping.")
        if self.draws is not None:
            if self.posterior != "hmc":
                raise Refusal("--draws goes with --posterior hmc.")
            check_draws(self.draws)
        if self.epochs < 0:
            raise Refusal("The number of epochs cannot be negative.")
        if self.hidden == () and (self.dropout or self.norm != "none"):
            raise Refusal("--dropout and --norm act on hidden layers, but this network has none.")

    def training(self, usual_rate: float) -> Training:
        """A schedule lasts for all the epochs."""
        rate = usual_rate if self.rate is None else self.rate
        length = Training().schedule_epochs if self.schedule == "constant" else max(self.epochs, 1)
        return Training(
            self.optimizer,
            rate,
            self.batch,
            schedule=self.schedule,
            schedule_epochs=length,
            clip=self.clip or None,
            precision=self.precision,
        )

    def check_model(self, given: Iterable[str]) -> None:
        """Refuse the flags that this model has no use for. `given` names fields that were set."""
        if self.model == "network" and self.width is not None:
            raise Refusal("--width is for a kernel machine. Set --model to svm or rvm.")
        if self.model != "svm" and (self.cost, self.epsilon) != (None, None):
            raise Refusal("--cost and --epsilon are for the SVM alone. Set --model to svm.")
        check_numbers(self.width, self.cost, self.epsilon)
        unused = [name for name in given if name in _OF_A_NETWORK] + ["task"] * (self.task == "mixture")
        if self.model != "network" and unused:
            name = "task mixture" if unused[0] == "task" else unused[0].replace("_", "-")
            raise Refusal(
                "--{flag} is for a network, and --model asks for a kernel machine. Leave one out.", flag=name
            )


def with_machine(recipe: Recipe, project: Project, progress: Progress = unobserved) -> Project:
    """The project with the recipe's kernel machine, fitted. Its network stays untrained."""
    assert recipe.model != "network"
    dataset = project.dataset
    if recipe.epsilon is not None and dataset.task != "regression":
        raise Refusal("--epsilon is the tube of a regression, and these targets are classes. Leave it out.")
    settings = settings_for(dataset, recipe.model, recipe.width, recipe.cost, recipe.epsilon)
    return replace(project, machine=fitted(dataset, settings, progress=progress))


def _hidden(recipe: Recipe) -> tuple[Layer, ...]:
    if recipe.hidden is None and recipe.image is not None:
        layers = usual_layers(recipe.image)
    else:
        layers = tuple(map(Dense, (8, 8) if recipe.hidden is None else recipe.hidden))
    norm = None if recipe.norm == "none" else recipe.norm
    changes = {"activation": recipe.activation, "dropout": recipe.dropout, "norm": norm}
    return tuple(each.changed(**changes) if each.has_weights else each for each in layers)


def validation_share(recipe: Recipe, table: Table) -> float:
    if recipe.validation is not None:
        return float(recipe.validation)
    return Data().validation if recipe.early_stopping else usual_validation(table)


def _decays_biases(recipe: Recipe) -> bool:
    """A posterior needs a prior on the biases too. The evidence procedure gives them one itself."""
    return recipe.posterior is not None and not recipe.evidence


def with_prior_for(recipe: Recipe, project: Project) -> Project:
    """For a project that was started without a thought of a posterior."""
    is_missing = _decays_biases(recipe) and not project.experiment.regularization.biases
    return with_penalties(project, biases=True) if is_missing else project


def started(recipe: Recipe, table: Table, known: Sequence[Dataset] = ()) -> Project:
    """The untrained project. One of the `known` data sets is used if it fits."""
    seed: dict[str, Any] = {} if recipe.seed is None else {"seed": recipe.seed}
    split = seed if recipe.split_seed is None else {"seed": recipe.split_seed}
    components = Experiment().head_components if recipe.components is None else recipe.components
    experiment = Experiment(
        Data(table, validation=validation_share(recipe, table), standardize=not recipe.raw, **split),
        Architecture(hidden=_hidden(recipe)),
        "mixture" if recipe.task == "mixture" else None,
        initialization=Initialization(**seed),
        regularization=Regularization(l2=recipe.decay, biases=_decays_biases(recipe)),
        training=recipe.training(OPTIMIZERS[recipe.optimizer].usual_rate),
        head_components=components,
    )
    project = Project.start(experiment, next((each for each in known if each.holds(experiment.data)), None))
    if recipe.residual:  # Only now is the size of the input layer known.
        project = Project.start(with_residual_links(project.experiment), project.dataset)
    task = project.dataset.task
    # A binary task is accepted as the smallest multiclass or multilabel task.
    if recipe.task not in (None, task, "mixture") and task != "binary":
        raise Refusal("These targets make a {found} task, not a {asked} one.", found=task, asked=recipe.task)
    check_finish(recipe, project)
    return project


def check_finish(recipe: Recipe, project: Project) -> None:
    """Refuse, before any training, a project that cannot train, and what `finished` could not do with it."""
    if obstacle := project.obstacle:
        raise obstacle.refusal
    if recipe.early_stopping and "validation" not in project.dataset.rows:
        raise Refusal("Early stopping needs validation rows: raise --validation.")
    if recipe.evidence or recipe.posterior:
        obstacles.check(project)
    needs_prior = recipe.posterior in ("variational", "hmc") and not recipe.evidence
    if needs_prior and not decays(project)[obstacles.uncertain_weights(project)].all():
        raise Refusal("This --posterior needs a prior on every weight: give --decay, or add --evidence.")


def require_not_diverged(project: Project) -> None:
    if project.run.stopped == "diverged":
        raise Refusal("Training diverged after epoch {epoch}. Lower --rate or --decay.", epoch=project.epoch)


def finished(
    recipe: Recipe,
    project: Project,
    tell: Callable[[Round], None] = lambda _: None,
    progress: Progress = unobserved,
) -> Project:
    """What is done to a network once it is trained. `tell` hears of each round of the evidence procedure."""
    if recipe.posterior:
        first = portion(progress, 0, 0.2)
        if recipe.evidence:
            project = by_evidence(project, tell, first)
        else:
            require_not_diverged(project := trained_to_mode(project, "outer_product", first))
        draws = recipe.draws or USUAL_DRAWS
        return with_method(project, recipe.posterior, draws, progress=portion(progress, 0.2, 1))
    if recipe.evidence:
        return by_evidence(project, tell, progress)
    if recipe.early_stopping:
        restored = project.restored()
        return replace(restored, run=replace(restored.run, stopped=project.run.stopped))
    return project
