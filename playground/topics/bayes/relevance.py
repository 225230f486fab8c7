"""What the data have determined: directions in weight space (PRML 3.5.3), and inputs (6.4.4)."""

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.posterior.gaussian import Posterior
from playground.project import Project
from playground.topics.bayes.evidence import evidence_of
from playground.topics.bayes.groups import groups_of

# Inputs whose standard deviations differ by more than this factor cannot be ranked by their weights.
COMPARABLE_SCALES = 3.0


def relative_eigenvalues(posterior: Posterior) -> Array:
    """Those of βH with each weight measured in its prior's widths, the largest first; λ/α under one α.

    With D = diag(α), D^½A⁻¹D^½ has the eigenvalues 1/(1 + ρ). So γ = Σρ/(1 + ρ).
    """
    singular = np.linalg.svd(np.sqrt(posterior.alphas)[:, None] * posterior.root, compute_uv=False)
    relative: Array = (1 / np.maximum(singular[::-1], 1e-100) ** 2 - 1).clip(min=0)
    return relative


def input_widths(project: Project) -> dict[int, float]:
    """Under one α per input: 1/√α, the prior's standard deviation of the weights that leave each input."""
    evidence = evidence_of(project)
    if evidence is None:
        return {}
    pairs = zip(groups_of(project.network, evidence.grouping), evidence.rounds[-1].alphas, strict=True)
    return {group.number: alpha**-0.5 for group, alpha in pairs if group.kind == "input"}


def has_comparable_inputs(dataset: Dataset) -> bool:
    """As the network takes them. A constant input has no scale to compare."""
    inputs = dataset.batches["training"].inputs
    deviations = inputs.std(axis=1)[np.ptp(inputs, axis=1) > 0]
    return not deviations.size or bool(deviations.max() <= COMPARABLE_SCALES * deviations.min())
