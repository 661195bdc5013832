"""Recognising a recording by what it holds, whatever its name and format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array, Motion
from gftmocap.skeleton import standard_subset

_ROUNDING_M = 1e-7  # text files hold nanometres
_GRID_M = 1e-4
_RUN = 8  # frames that make a mark, and marks that make a shared stretch


class Fingerprint(NamedTuple):
    """What identifies a recording. It is small, so it can be kept where the recording is not.

    Attributes:
        whole: The numbers of frames, joints and missing values, and three fixed projections of all positions.
        marks: A hash of each short run of the joints' spread about their centre, while it changes.
            Cutting, turning, moving and mirroring leave these alone.
    """

    whole: Array
    marks: NDArray[np.int64]


# Cross-validation meets each motion many times, and a Motion never changes.
_known: WeakKeyDictionary[Motion, Fingerprint] = WeakKeyDictionary()


def fingerprint(motion: Motion) -> Fingerprint:
    """The fingerprint of a recording."""
    if motion not in _known:
        _known[motion] = _fingerprint(motion)
    return _known[motion]


def _fingerprint(motion: Motion) -> Fingerprint:
    values, rng = motion.positions.reshape(motion.n_frames, -1), np.random.default_rng(0)
    factors = rng.integers(2**62, size=_RUN)
    across, along = (rng.standard_normal((size, 3)) / np.sqrt(size) for size in values.shape[::-1])
    missing = np.isnan(values)
    projections = (np.where(missing, 0, values) @ across * along).sum(axis=0)
    return Fingerprint(np.r_[values.shape, missing.sum(), projections], np.unique(_runs(motion) @ factors))


def _runs(motion: Motion) -> NDArray[np.int64]:
    """(runs, frames): the spread of the joints, on a grid, over each run in which it changes."""
    points = motion.select(standard_subset(motion.joints) or motion.joints).positions
    centre = np.nansum(points, axis=1, keepdims=True) / np.isfinite(points).sum(axis=1, keepdims=True).clip(1)
    spread = np.sqrt(np.nansum((points - centre) ** 2, axis=(1, 2)))
    steps = np.round(spread[spread < 1 / _ROUNDING_M] / _GRID_M).astype(np.int64)
    steps = steps[np.diff(steps, prepend=-1) != 0]
    runs = steps[np.arange(len(steps) - _RUN + 1)[:, None] + np.arange(_RUN)]
    return np.asarray(runs[np.ptp(runs, axis=1) > _RUN**2])


def first_copies(prints: Sequence[Fingerprint]) -> NDArray[np.intp]:
    """For each recording, the row of the first with all the same positions: its own, unless it is a copy."""
    return first_linked(len(prints), _equal_pairs(prints))


def shared_pairs(prints: Sequence[Fingerprint]) -> NDArray[np.intp]:
    """(pairs, 2): rows of copies, each with the next, and of other recordings that share some movement."""
    from scipy.sparse import csr_array, triu

    equal = _equal_pairs(prints)
    originals = np.unique(first_linked(len(prints), equal))
    owners = np.repeat(originals, [len(prints[row].marks) for row in originals])
    if not len(owners):
        return equal
    columns = np.unique(np.concatenate([prints[row].marks for row in originals]), return_inverse=True)[1]
    held = csr_array((np.ones(len(owners)), (owners, columns)))
    stretches = np.column_stack(triu(held @ held.T >= _RUN, 1).nonzero())
    return np.unique(np.vstack([equal, stretches]), axis=0).astype(np.intp)


def first_linked(count: int, pairs: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each of `count` things, the first that a chain of these pairs leads to."""
    if not len(pairs):
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    groups = connected_components(links, directed=False)[1]
    return np.asarray(np.unique(groups, return_index=True)[1][groups])


def _equal_pairs(prints: Sequence[Fingerprint]) -> NDArray[np.intp]:
    wholes = np.array([each.whole for each in prints]).reshape(-1, 6)
    order = np.argsort(wholes[:, -1], kind="stable")
    ends = np.searchsorted(wholes[order, -1], wholes[order, -1] + _ROUNDING_M, side="right")
    pairs = []
    for at in np.flatnonzero(ends > np.arange(len(order)) + 1):
        near = order[at + 1 : ends[at]]
        for other in near[np.abs(wholes[near] - wholes[order[at]]).max(axis=1) <= _ROUNDING_M][:1]:
            pairs.append(sorted((order[at], other)))
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)
