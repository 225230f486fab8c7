"""Convolution and subsampling (PRML 5.5.6). Maps are flattened, so nodes stay `(..., units, examples)`."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array, Indices
from playground.network.dual import primal
from playground.network.maps import OUTSIDE, Windows
from playground.network.operations import Tape, multiply_add


def _pick(rows: Array, table: Indices, has_gaps: bool) -> Array:
    """`(..., *table.shape, examples)`. `OUTSIDE` counts from the end, where a row of zeros is put for it."""
    if has_gaps:
        rows = np.concatenate([rows, np.zeros((*rows.shape[:-2], 1, rows.shape[-1]))], axis=-2)
    return rows[..., table, :]


def _cut(windows: Windows, rows: Array) -> Array:
    """The patches, `(..., entries, positions, examples)`."""
    return _pick(rows, windows.patches, windows.padding > 0)


def _paste(windows: Windows, patches: Array, leading: tuple[int, ...]) -> Array:
    """The transpose of `_cut`: each unit gets the sum over the patches that it lies in."""
    rows, readers = patches.reshape((*leading, windows.patches.size, -1)), windows.readers
    return _pick(rows, readers, bool((readers[-1] == OUTSIDE).any())).sum(axis=-3)  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True)
class Convolve:
    """a = Σ kernel × patch + b at every position: a dense layer, with the patches as its examples.

    As in every neural network library, the kernel is not flipped.
    """

    source: int
    windows: Windows
    kernels: int
    bias: int | None

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.source,)

    def _columns(self, tape: Tape) -> Array:
        patches = _cut(self.windows, tape.nodes[self.source])
        return patches.reshape((*patches.shape[:-2], -1))

    def forward(self, tape: Tape) -> Array:
        bias = None if self.bias is None else tape.matrices[self.bias]
        maps: Array = multiply_add(tape.matrices[self.kernels], self._columns(tape), bias, tape.is_plain)
        return maps.reshape((*maps.shape[:-2], -1, tape.nodes[self.source].shape[-1]))

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        kernels = tape.matrices[self.kernels]
        by_map = adjoint.reshape((*adjoint.shape[:-2], kernels.shape[-2], -1))
        # A shared weight's gradient is δ z summed over its positions (PRML exercise 5.28).
        tape.gradients[self.kernels] = by_map @ self._columns(tape).mT
        if self.bias is not None:
            tape.gradients[self.bias] = by_map.sum(axis=-1, keepdims=True)
        if self.source or tape.reaches_inputs:
            shares = kernels.mT @ by_map
            tape.send_back(self.source, _paste(self.windows, shares, shares.shape[:-2]))


@dataclass(frozen=True, slots=True)
class Subsample:
    """The mean or the largest of each window. Of equal largest, the first alone gets the delta."""

    source: int
    windows: Windows
    takes_maximum: bool

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.source,)

    def _by_window(self, rows: Array) -> Array:
        """`(..., maps, entries, positions, examples)`."""
        patches = _cut(self.windows, rows)
        return patches.reshape((*patches.shape[:-3], self.windows.source.maps, -1, *patches.shape[-2:]))

    def shares(self, tape: Tape) -> Array:
        """∂(result)/∂(entry of its window), to broadcast against `_by_window`."""
        entries = self.windows.kernel**2
        if not self.takes_maximum:
            return np.full((entries, 1, 1), 1 / entries)
        # `argmax` along an outer axis takes several times as long.
        windows = self._by_window(primal(tape.nodes[self.source]))
        wins = windows == windows.max(axis=-3, keepdims=True)
        is_open = ~wins[..., 0, :, :]
        for entry in range(1, entries):
            wins[..., entry, :, :] &= is_open
            is_open ^= wins[..., entry, :, :]
        return wins * 1.0  # type: ignore[no-any-return]

    def forward(self, tape: Tape) -> Array:
        windows = self._by_window(tape.nodes[self.source])
        if self.takes_maximum and tape.is_plain:
            maps: Array = windows.max(axis=-3)
        elif self.takes_maximum:
            maps = (windows * self.shares(tape)).sum(axis=-3)
        else:
            maps = windows.sum(axis=-3) / self.windows.kernel**2
        return maps.reshape((*maps.shape[:-3], -1, maps.shape[-1]))

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        if self.source or tape.reaches_inputs:
            self.hand_back(tape, adjoint, self.shares(tape))

    def hand_back(self, tape: Tape, adjoint: Array, shares: Array) -> None:
        by_map = adjoint.reshape((*adjoint.shape[:-2], self.windows.source.maps, 1, -1, adjoint.shape[-1]))
        patches = by_map * shares
        tape.send_back(self.source, _paste(self.windows, patches, patches.shape[:-4]))
