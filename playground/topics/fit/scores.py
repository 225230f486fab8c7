"""How well a project predicts its training, validation and test examples (PRML 5.2)."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset, Part
from playground.project import Project


@dataclass(frozen=True)
class Score:
    # In the user's units, one row per example.
    predictions: Array
    # Classes: the share that is right. Labels: the share of all yes-or-no answers.
    accuracy: float | None = None
    # [actual, predicted] counts; for labels, one such matrix per label.
    confusion: Indices | None = None
    rmse: float | None = None


@dataclass(frozen=True)
class Assessment:
    scores: dict[Part, Score]
    # None for classes and for a mixture density. Else each target's noise
    # deviation by maximum likelihood (PRML 5.15), in its own units.
    noise: Array | None

    @property
    def telling_part(self) -> Part:
        """The part whose score is quoted. Never the test rows, which must not guide any tuning."""
        return "validation" if "validation" in self.scores else "training"


def class_numbers(dataset: Dataset, rows: Array) -> Indices:
    """Turns targets or outputs into class numbers, `(examples, questions)`. Each label is one question."""
    if dataset.task == "multiclass":
        return rows.argmax(axis=1, keepdims=True)  # type: ignore[no-any-return]
    return (rows > 0.5).astype(np.intp)


def score_of(dataset: Dataset, predictions: Array, targets: Array) -> Score:
    if dataset.task == "regression":
        return Score(predictions, rmse=float(np.sqrt(np.mean((predictions - targets) ** 2))))
    actual, predicted = class_numbers(dataset, targets), class_numbers(dataset, predictions)
    classes = targets.shape[1] if dataset.task == "multiclass" else 2
    counts = [np.bincount(pairs, minlength=classes**2) for pairs in (actual * classes + predicted).T]
    return Score(predictions, float(np.mean(actual == predicted)), np.reshape(counts, (-1, classes, classes)))


def assess(project: Project) -> Assessment:
    dataset = project.dataset
    targets = dataset.examples.targets
    scores = {
        part: score_of(dataset, project.predict_part(part), targets[rows])
        for part, rows in dataset.rows.items()
    }
    if dataset.task != "regression" or project.objective.head.is_density:
        return Assessment(scores, None)
    residuals = scores["training"].predictions - targets[dataset.rows["training"]]
    return Assessment(scores, np.sqrt(np.mean(residuals**2, axis=0)))
