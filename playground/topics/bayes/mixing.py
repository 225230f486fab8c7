"""Whether Markov chains have mixed: split R-hat and the effective sample size.

Values are `(chains, draws, quantities)`. Each chain is cut in two, so that one which drifts disagrees with
itself. The values are replaced by the normal scores of their ranks, so that a few far ones do not decide.
"""

import numpy as np

from playground.arrays import Array

# Chains that never move have an infinite R-hat, which neither a file nor JSON can hold.
_HIGHEST_R_HAT = 1000.0


def _halves(values: Array) -> Array:
    half = values.shape[1] // 2
    return np.concatenate([values[:, :half], values[:, -half:]])


def _normal_scores(values: Array) -> Array:
    from scipy.special import ndtri  # Not needed to open the window.

    columns = values.reshape(-1, values.shape[-1]).T
    # Equal values share the mean of their ranks.
    ranks = [
        (ordered.searchsorted(column, "left") + ordered.searchsorted(column, "right")) / 2
        for column, ordered in zip(columns, np.sort(columns), strict=True)
    ]
    scores: Array = ndtri(np.transpose(ranks) / columns.shape[1])
    return scores.reshape(values.shape)


def _variances(halves: Array) -> tuple[Array, Array]:
    """The variance within a chain, and the estimate of the true one, which adds that between the chains."""
    count, within = halves.shape[1], halves.var(axis=1, ddof=1).mean(axis=0)
    return within, (count - 1) / count * within + halves.mean(axis=1).var(axis=0, ddof=1)


def _r_hat(halves: Array) -> Array:
    within, pooled = _variances(_normal_scores(halves))
    ratio = pooled / np.maximum(within, pooled / _HIGHEST_R_HAT**2).clip(min=1e-300)
    return np.where(pooled > 0, np.sqrt(ratio), 1.0)


def split_r_hat(values: Array) -> Array:
    """√(all variance / variance within a chain): 1 if the chains agree, in their centers and their widths."""
    halves = _halves(values)
    return np.maximum(_r_hat(halves), _r_hat(np.abs(halves - np.median(halves, axis=(0, 1)))))


def effective_size(values: Array) -> Array:
    """How many independent draws would give as good a mean: S/(1 + 2Σρₜ), for the autocorrelations ρₜ."""
    halves = _normal_scores(_halves(values))
    (chains, count, _), (within, pooled) = halves.shape, _variances(halves)
    spectrum = np.fft.rfft(halves - halves.mean(axis=1, keepdims=True), 2 * count, axis=1)
    covariances = np.fft.irfft(np.abs(spectrum) ** 2, axis=1)[:, :count].mean(axis=0) / (count - 1)
    correlations = 1 - (within - covariances) / np.where(pooled > 0, pooled, 1.0)
    # The sums of neighbors are positive and falling in truth. Where they are not, only noise is left.
    pairs = correlations[: count // 2 * 2].reshape(count // 2, 2, -1).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs.clip(min=0)).sum(axis=0) - 1
    # Draws that alternate can beat independent ones, but no such gain is claimed.
    sizes: Array = chains * count / np.where(pooled > 0, time.clip(min=1), 1.0)
    return sizes
