"""From a table to a trained network in one go. `playground train` and `new_project` both follow this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from playground.data.dataset import Data, Dataset, usual_validation
from playground.data.tables.choices import TableChoices
from playground.data.tables.table import Table
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.editing import usual_layers
from playground.network.initialization import Initialization
from playground.network.layers import Dense, Layer
from playground.posterior.gaussian import Round
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.bayes.evidence import by_evidence
from playground.topics.residual_links import with_residual_links
from playground.topics.retraining import with_training
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.training.penalties.regularization import Regularization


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
    batch: int = 32
    epochs: int = 200
    decay: float = 0.0
    validation: float | None = None
    early_stopping: bool = False
    evidence: bool = False
    raw: bool = False
    seed: int | None = None
    split_seed: int | None = None

    def check(self) -> None:
        """Refuse what is wrong whatever the table holds."""
        if self.components is not None and self.task != "mixture":
            raise Refusal("--components goes with --task mixture.")
        if self.evidence and self.early_stopping:
            raise Refusal("--evidence trains to a minimum, so it cannot go with --early-stopping.")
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
        )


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
        regularization=Regularization(l2=recipe.decay),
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
    if recipe.evidence:
        if project.network.dropouts:
            raise Refusal(
                "--evidence trains to the minimum of a fixed objective, so it cannot go with --dropout."
            )
        if obstacle := with_training(project, optimizer="lbfgs").obstacle:
            raise obstacle.refusal
        obstacles.check(project)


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
    if recipe.evidence:
        return by_evidence(project, tell, progress)
    if recipe.early_stopping:
        restored = project.restored()
        return replace(restored, run=replace(restored.run, stopped=project.run.stopped))
    return project
