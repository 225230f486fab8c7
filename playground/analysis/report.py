"""A project's results in a few plain numbers, for scripts."""

import math

import numpy as np

from playground.analysis.assessment import Assessment, assess
from playground.data.dataset import Part
from playground.network.heads import HEADS
from playground.project import Project
from playground.training.objective import Objective


def _part_report(project: Project, assessment: Assessment, part: Part) -> dict[str, float]:
    dataset, score = project.dataset, assessment.scores[part]
    report = {"error": float(project.objective.error(project.weights, dataset.batches[part]))}
    if score.confusion is not None:
        likelihood = Objective(project.network, HEADS[project.objective.head.function])
        nll = float(likelihood.error(project.weights, dataset.batches[part]))
        answers, right = score.confusion.sum(), score.confusion.trace(axis1=1, axis2=2).sum()
        return report | {"error_rate": float((answers - right) / answers), "nll": nll}
    assert score.rmse is not None
    assert assessment.noise is not None
    report["rmse"] = score.rmse
    # A fit without any residual has no finite likelihood.
    if assessment.noise.all():
        residuals = (score.predictions - dataset.examples.targets[dataset.rows[part]]) / assessment.noise
        terms = 0.5 * residuals**2 + np.log(np.sqrt(2 * np.pi) * assessment.noise)
        report["nll"] = float(terms.sum(axis=1).mean())
    return report


def report(project: Project) -> dict[str, object]:
    """A number that overflows, as it can on test rows far from the others, is None: JSON has no infinity."""
    dataset = project.dataset
    with np.errstate(all="ignore"):
        assessment = assess(project)
        parts = {
            "train" if part == "training" else part: {
                name: value if math.isfinite(value) else None
                for name, value in _part_report(project, assessment, part).items()
            }
            for part in dataset.rows
        }
    return {
        "task": dataset.task,
        "rows": len(dataset.row_ids) - dataset.examples.test_rows,
        "dropped_rows": dataset.examples.dropped_rows,
        "inputs": dataset.feature_names,
        "weights": project.weights.size,
        "epochs": project.run.history.kept[-1].epoch,
        **parts,
    }
