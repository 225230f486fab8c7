"""A network that an analysis has trained, kept so that it can be drawn and loaded at once."""

from dataclasses import dataclass, replace

from playground.project import Project
from playground.topics.fit.scene import Scene, scene_of
from playground.topics.fit.scores import Assessment, assess
from playground.topics.retraining import path_records
from playground.training.optimizers.table import Memory
from playground.training.run import Run


@dataclass(frozen=True, eq=False)
class Fit:
    project: Project
    assessment: Assessment
    # The output that the scene is drawn for. With more than two inputs there is no scene.
    output: int
    scene: Scene | None

    def is_loaded_in(self, project: Project) -> bool:
        return project.weights is self.project.weights and project.experiment == self.project.experiment


def has_picture(project: Project) -> bool:
    return len(project.dataset.input_names) <= 2 and not project.dataset.image


def fit_of(project: Project, output: int = 0) -> Fit:
    scene = replace(scene_of(project, output=output), unit_maps=[]) if has_picture(project) else None
    return Fit(project, assess(project), output, scene)


def with_short_history(project: Project, records: int) -> Project:
    """A smaller copy to keep: `records` epochs of history and the best one, and no optimizer memory."""
    history = project.run.history
    kept = tuple(replace(record, memory=Memory()) for record in path_records(project, records))
    best = history.best and replace(history.best, memory=Memory())
    return replace(project, run=Run.at(kept[-1], replace(history, kept=kept, best=best)))
