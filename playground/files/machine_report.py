"""What `playground train` says of a kernel machine."""

import math

import numpy as np

from playground.data.dataset import Part
from playground.data.input_rows import row_blocks, subset
from playground.relatives.machines import Machine
from playground.topics.bayes.methods import gaussian_log_loss
from playground.topics.fit.scores import score_of
from playground.topics.relatives.contrast import scores_of
from playground.topics.relatives.fitting import cross_entropy


def machine_part_report(machine: Machine, part: Part) -> dict[str, float]:
    """The keys mean what they mean for a network. An SVM's regression has no likelihood."""
    dataset, scores = machine.dataset, scores_of(machine, part)
    targets, predictions = dataset.examples.targets[dataset.rows[part]], machine.from_scores(scores)
    score = score_of(dataset, predictions, targets)
    if score.confusion is not None:
        count, right = score.confusion.sum(), score.confusion.trace(axis1=1, axis2=2).sum()
        nll = cross_entropy(dataset, machine.slope * scores, targets)
        return {"error": nll, "error_rate": float((count - right) / count), "nll": nll}
    assert score.rmse is not None
    error = float(np.square(scores - dataset.target_scaling.apply(targets)).sum(axis=1).mean() / 2)
    blocks = row_blocks(subset(dataset.examples.inputs, dataset.rows[part]))
    spreads = [each for each in map(machine.spread, blocks) if each is not None]
    nll = gaussian_log_loss(predictions - targets, np.vstack(spreads)) if spreads else math.nan
    return {"error": error, "rmse": score.rmse, "nll": nll}


def machine_report(machine: Machine) -> dict[str, object]:
    settings = machine.settings
    numbers = {"width": settings.width, "cost": settings.cost, "epsilon": settings.epsilon}
    return {
        "weights": int(np.count_nonzero(machine.weights[:, :-1])) + len(machine.weights),
        "epochs": None,
        "model": settings.kind,
        **{name: value for name, value in numbers.items() if value is not None},
        "vectors": machine.size,
        **({} if settings.kind == "svm" else {"rounds": machine.stages[-1].round}),
        "converged": machine.converged,
    }
