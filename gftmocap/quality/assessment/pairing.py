"""Which repetition is which, and on which side: quick answers from nodes that are not yet aligned."""

from __future__ import annotations

import numpy as np

from gftmocap.features.directions import mirrored, moves
from gftmocap.motion import Array


def _squared_distances(a: Array, b: Array) -> Array:
    squares: Array = np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T, 0)
    return squares


def mismatch(these: Array, those: Array) -> Array:
    """Squared distances between the movements of two stacks of repetitions, sampled at the same nodes."""
    return _squared_distances(*(moves(stack).reshape(len(stack), -1) for stack in (these, those)))


def paired(these: Array, those: Array) -> list[int]:
    """For each of `these` repetitions, the one of `those` that it stands for; as many as can be are used."""
    if len(those) == 1:
        return [0] * len(these)
    from scipy.optimize import linear_sum_assignment

    table = mismatch(these, those)
    chosen = table.argmin(axis=1)
    rows, columns = linear_sum_assignment(table)
    chosen[rows] = columns
    return list(map(int, chosen))


def one_sided(repetitions: Array) -> bool:
    """Whether a stack of repetitions differs from its mirror image."""
    moved = moves(repetitions)
    return bool(((moved - mirrored(moved)) ** 2).sum() > 0.1 * (moved**2).sum() + 1e-3)


def prefers_mirror(these: Array, those: Array, weights: Array) -> bool:
    """Whether `those` repetitions are one-sided, and `these` are clearly done on the other side.

    Each pose is set against the nearest of the other's. So the stance counts, which is what shows the side
    of a lunge, and a repetition need not be complete. `weights` say whose pose counts.
    """
    if not one_sided(those):
        return False

    def poses(stack: Array) -> Array:
        weighted = stack[:, ::4] * np.sqrt(weights)[:, None]
        return weighted.reshape(-1, 3 * len(weights))

    same, swapped = (
        _squared_distances(poses(these), poses(side)).min(axis=1).sum() for side in (those, mirrored(those))
    )
    return bool(swapped < 0.75 * same)
