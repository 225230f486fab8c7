"""A regression network seen as a density, and the least-squares rival of a mixture (PRML figure 5.19)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, Part
from playground.experiment import Experiment
from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.compare.studies import resumed
from playground.topics.density.conditional import Density, density_at
from playground.topics.fit.scores import assess
from playground.topics.retraining import rough_seconds_per_epoch, training, with_training
from playground.training.optimizers.table import Training

MOST_ITERATIONS, FEWEST_ITERATIONS = 200, 30
_LONGEST_SECONDS = 20.0
_SECONDS_BETWEEN_YIELDS = 0.1
# The least width, in the units that the network is trained in. A perfect fit would have none.
_LEAST_NOISE = 1e-9


def has_mixture(project: Project) -> bool:
    return project.objective.head.is_density


def telling_part(dataset: Dataset) -> Part:
    return "validation" if "validation" in dataset.rows else "training"


@dataclass(frozen=True, eq=False)
class DensityFit:
    """Least squares is a density too: one Gaussian, of the same width everywhere (PRML 5.12, 5.15)."""

    project: Project
    # That width, for each target. A mixture has none.
    noise: Array | None

    @staticmethod
    def of(project: Project) -> "DensityFit":
        noise = None if has_mixture(project) else assess(project).noise
        least = _LEAST_NOISE * project.dataset.target_scaling.scale
        return DensityFit(project, None if noise is None else np.maximum(noise, least))

    def at(self, rows: Array) -> Density:
        if self.noise is None:
            return density_at(self.project, rows)
        means = self.project.network_prediction(rows)[:, None]
        return Density(np.ones((len(rows), 1)), means, np.broadcast_to(self.noise, means.shape))

    def surprise(self) -> float:
        """The mean of −ln p(t | x) on the validation rows, or else the training rows, in the user's units."""
        dataset = self.project.dataset
        rows, examples = dataset.rows[telling_part(dataset)], dataset.examples
        return -float(self.at(examples.inputs[rows]).log_density(examples.targets[rows]).mean())


def rival_experiment(project: Project) -> Experiment:
    """The same data and hidden layers, with a linear output and no penalty."""
    experiment, own = project.experiment, project.experiment.architecture
    return Experiment(
        experiment.data,
        Architecture(own.inputs, own.hidden, len(project.dataset.output_names), image=own.image),
        initialization=Initialization(seed=experiment.initialization.seed),
        training=Training("lbfgs", batch=0),
    )


def least_squares(
    project: Project, progress: Progress = unobserved, stored: Sequence[KeptRun] = ()
) -> Iterator[DensityFit]:
    """Ever better fits of the rival, each at its best validation epoch so far, if there is one."""
    rival = Project.start(rival_experiment(project), project.dataset)
    if finished := resumed(rival, stored):
        yield DensityFit.of(finished)
        return
    network, examples = rival.network, rival.dataset.batches["training"].size
    size = network.architecture.depth, network.multiplications, examples
    seconds = rough_seconds_per_epoch(rival.experiment.training, *size)
    iterations = min(int(_LONGEST_SECONDS / seconds), MOST_ITERATIONS)
    if iterations < FEWEST_ITERATIONS:
        raise Refusal("A second network of this size would take too long to train on these data.")
    for latest in training(rival, iterations, progress, _SECONDS_BETWEEN_YIELDS):
        yield DensityFit.of(latest.restored() if latest.run.history.best else latest)


def with_steady_steps(project: Project) -> Project:
    """Adam in place of a fixed rate: the gradient grows like 1/σ², so no one rate suits a whole run."""
    if not has_fixed_rate(project):
        return project
    return with_training(project, optimizer="adam", rate=0.01, batch=32)


def has_fixed_rate(project: Project) -> bool:
    return not (project.optimizer.full_batch or project.optimizer.is_adaptive)
