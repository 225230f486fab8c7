"""A project's results in a few plain numbers, for scripts."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import Part
from playground.data.input_rows import row_blocks, subset
from playground.data.sources import table_of
from playground.files.estimates import estimates
from playground.files.machine_report import machine_part_report, machine_report
from playground.network.heads import HEADS
from playground.posterior.draws import CHAINS, NOT_MIXED
from playground.posterior.gaussian import Posterior
from playground.project import Project
from playground.topics.bayes.evidence import evidence_of
from playground.topics.bayes.methods import gaussian_log_loss, log_loss
from playground.topics.fit.noise import weighted
from playground.topics.fit.scores import assess, score_of
from playground.training.objective import Objective


def _averaged_nll(project: Project, posterior: Posterior, part: Part) -> float:
    examples, rows = project.dataset.examples, project.dataset.rows[part]
    total, start = 0.0, 0
    for block in row_blocks(subset(examples.inputs, rows)):
        targets = examples.targets[rows[start : start + len(block)]]
        total, start = total + len(block) * log_loss(project, posterior, block, targets), start + len(block)
    return total / len(rows)


def _class_nll(project: Project, part: Part, probabilities: Array) -> float:
    batch, function = project.dataset.batches[part], project.objective.head.function
    if project.posterior is None:  # The net inputs stay finite even where a probability rounds to 0.
        return float(Objective(project.network, HEADS[function]).error(project.weights, batch))
    if project.posterior.method != "laplace":
        return _averaged_nll(project, project.posterior, part)
    from scipy.special import xlogy  # Not needed to open the window.

    targets = batch.targets.T
    terms = xlogy(targets, probabilities)
    if function == "logistic":
        terms += xlogy(1 - targets, 1 - probabilities)
    return -float(terms.sum(axis=1).mean())


def _part_report(project: Project, noise: Array | None, part: Part) -> dict[str, float]:
    if project.machine:
        return machine_part_report(project.machine, part)
    dataset, rows = project.dataset, project.dataset.rows[part]
    found, targets = estimates(project, subset(dataset.examples.inputs, rows)), dataset.examples.targets[rows]
    score = score_of(dataset, found.expected, targets)
    # Without target weights, so that the errors of any two runs can be compared.
    plain = weighted(project.objective, ()) if project.objective.head.target_weights else project.objective
    report = {"error": float(plain.error(project.weights, dataset.batches[part]))}
    if score.confusion is not None:
        count, right = score.confusion.sum(), score.confusion.trace(axis1=1, axis2=2).sum()
        return report | {
            "error_rate": float((count - right) / count),
            "nll": _class_nll(project, part, found.expected),
        }
    assert score.rmse is not None
    report["rmse"] = score.rmse
    if noise is None:  # A mixture's error is already the negative log likelihood, of the scaled targets.
        report["nll"] = report["error"] + float(np.log(dataset.target_scaling.scale).sum())
    elif project.posterior and project.posterior.method != "laplace":
        report["nll"] = _averaged_nll(project, project.posterior, part)
    # A fit without any residual has no finite likelihood.
    elif (deviations := noise if found.spread is None else found.spread).all():
        report["nll"] = gaussian_log_loss(found.expected - targets, deviations)
    return report


def _evidence_report(project: Project) -> dict[str, object]:
    if (evidence := evidence_of(project)) is None:
        return {}
    last, count = evidence.rounds[-1], len(project.dataset.output_names)
    # A saved round may have one β for all targets.
    betas = [each.beta for each in last.targets or last.noises * count]
    figures = {
        "alpha": last.alphas[0] if evidence.grouping == "single" else list(last.alphas),
        **({} if last.beta is None else {"beta": betas if count > 1 else last.beta}),
        "gamma": sum(last.gammas),
        "log_evidence": last.log_evidence,
        "rounds": len(evidence.rounds),
        "converged": evidence.ending == "converged",
    }
    return {"evidence": figures}


def _posterior_report(project: Project, parts: Mapping[str, Mapping[str, float | None]]) -> dict[str, object]:
    if (posterior := project.posterior) is None:
        return {}
    held_out = next((part for part in ("test", "validation") if part in parts), None)
    figures: dict[str, object] = {
        "method": posterior.method,
        "held_out": held_out,
        "nll": parts[held_out].get("nll") if held_out else None,
    }
    if posterior.method == "laplace":
        figures |= {"at_mode": posterior.is_at_mode, "log_evidence": posterior.log_evidence}
    elif posterior.method == "variational" and (fit := posterior.variational):
        figures |= {"bound": float(fit.bounds[-1]), "steps": int(fit.steps[-1])}
    elif chains := posterior.chains:
        figures |= {"chains": CHAINS, **structs.asdict(chains.diagnostics), "mixed": not posterior.is_unmixed}
    return {"posterior": figures, **({"warning": NOT_MIXED} if posterior.is_unmixed else {})}


def report(project: Project) -> dict[str, object]:
    """A number that overflows, as it can on test rows far from the others, is None: JSON has no infinity."""
    dataset, table = project.dataset, table_of(project.experiment.data.source)
    with np.errstate(all="ignore"):
        noise = assess(project).noise if dataset.has_examples else None
        parts = {
            "train" if part == "training" else part: {
                name: value if math.isfinite(value) else None
                for name, value in _part_report(project, noise, part).items()
            }
            for part in (dataset.rows if dataset.has_examples else ())
        }
    return {
        "task": "mixture" if project.objective.head.is_density and not project.machine else dataset.task,
        "rows": len(dataset.row_ids) - dataset.examples.test_rows,
        "dropped_rows": dataset.examples.dropped_rows,
        "filled_cells": dataset.examples.filled_cells,
        "ignored": {column.name: column.reason for column in (table.with_role("ignored") if table else ())},
        "inputs": dataset.feature_names,
        "weights": project.weights.size,
        "epochs": project.run.history.kept[-1].epoch,
        **parts,
        **(
            machine_report(project.machine)
            if project.machine
            else _evidence_report(project) | _posterior_report(project, parts)
        ),
    }
