"""Filling a gap from the point's neighbours on the graph."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Index, Mask, blocks
from gftmocap.preprocess.repairing.graph import Recording, evenly
from gftmocap.vectors import cross, dot, length

_NEIGHBOURS = 12
_EXAMPLES = 120
_RIDGE = 2e-3
_OWN_SHARE = 0.015


def predict(
    recording: Recording, seen: Mask, start: int, stop: int, point: int
) -> tuple[Array, float] | None:
    """A point's path through a gap and its usual error, or None if there is nothing to learn it from.

    1. The point is an affine combination of its steadiest neighbours and of the normals between them.
    2. What that leaves, on the neighbours' own axes, is a Gaussian process of their pose and of time: it
       recurs when the pose does, as skin movement does, and it joins the path at both ends of the gap.
    3. Stretches as long as the gap are hidden and predicted in turn, which scales the process's own error.
    """
    stride = recording.stride
    neighbours, known = _teachers(recording, seen, start, stop, point, stride)
    hidden = -(-(stop - start) // stride)
    if not len(neighbours) or len(known) < max(min(hidden, _EXAMPLES // 2), _NEIGHBOURS):
        return None
    count = len(known)
    frames = np.concatenate([known, np.arange(start, stop)])
    around = recording.paths[frames[:, None], neighbours]
    weights = recording.looseness[point, neighbours] ** -2.0
    weights /= weights.sum()
    centre = weights @ around
    around -= centre[:, None]
    target = recording.paths[known, point] - centre[:count]
    affine = _affine(around * np.sqrt(weights)[:, None], target)
    axes = _axes(around, weights, (count + len(frames)) // 2)
    residual = ((target - affine[:count])[:, None] @ axes[:count])[:, 0]
    poses, times = _standardised(around @ axes, count, recording.slack / 30), frames / recording.brief

    inverse = np.asarray(
        np.linalg.inv(_kernel(poses, times, slice(count), count) + _RIDGE * np.eye(count)), float
    )
    dual = inverse @ residual
    rest, variance = np.empty((len(frames), 3)), 2 + _OWN_SHARE + _RIDGE + dot(poses, poses)
    for block in blocks(stop - start, count // 8):
        rows = slice(count + block.start, count + block.stop)
        kernel = _kernel(poses, times, rows, count)
        rest[rows] = (axes[rows] @ (kernel @ dual)[..., None])[..., 0]
        variance[rows] -= dot(kernel @ inverse, kernel)
    scale = _scale(inverse, dual, min(hidden, count // 3))
    return (centre + affine)[count:] + rest[count:], scale * float(np.sqrt(np.abs(variance[count:])).mean())


def _teachers(
    recording: Recording, seen: Mask, start: int, stop: int, point: int, stride: int
) -> tuple[Index, Index]:
    """The neighbours that are seen throughout a gap, steadiest first, and the frames to learn from."""
    reach = np.arange(1, 4 * _EXAMPLES) * stride
    steps = np.concatenate([np.arange(min(stride, 2)), reach])
    frames = np.concatenate([start - 1 - steps[::-1], stop + steps])
    clock = recording.clock
    frames = frames[(frames >= 0) & (frames < len(seen))]
    near = np.maximum(start - frames, frames - stop) <= _EXAMPLES // 6 * stride
    # A pose that is held at an end teaches only a gap that reaches into it.
    in_held_end = clock[start] != start or clock[stop - 1] != stop - 1
    useful = seen[frames, point] & ((clock[frames] == frames) | (near & in_held_end))
    frames, near = frames[useful], near[useful]
    loose = recording.looseness[point]
    ranked = np.argsort(loose, kind="stable")
    ranked = ranked[np.isfinite(loose[ranked]) & seen[start:stop, ranked].all(axis=0)]
    together, neighbours = np.ones(len(frames), dtype=bool), []
    for other, column in zip(ranked.tolist(), seen[frames].T[ranked], strict=True):
        if 2 * np.count_nonzero(together & column) > len(frames):
            together &= column
            neighbours.append(other)
            if len(neighbours) == _NEIGHBOURS:
                break
    close = frames[together & near]
    known = np.concatenate([close, evenly(frames[together & ~near], _EXAMPLES - len(close))])
    return np.array(neighbours, dtype=np.intp), np.sort(known)


def _affine(around: Array, target: Array) -> Array:
    """The ridge regression of the first frames' target on these vectors and their normals, in every frame."""
    first, second = np.triu_indices(min(around.shape[1], 4), 1)
    normals = cross(around[:, first], around[:, second]) / (np.sqrt(dot(around, around).mean()) + 1e-300)
    terms = np.concatenate([around, normals], axis=1)
    design = terms[: len(target)].transpose(0, 2, 1).reshape(target.size, -1)
    gram = design.T @ design
    gram += (_RIDGE * np.trace(gram) / len(gram) + 1e-30) * np.eye(len(gram))
    return np.asarray(np.linalg.solve(gram, design.T @ target.ravel()) @ terms)


def _axes(around: Array, weights: Array, reference: int) -> Array:
    """(frames, 3, 3): the rotation that best lays each frame's neighbours on those of one frame."""
    fit = around.transpose(0, 2, 1) @ (weights[:, None] * around[reference])
    # Neighbours on a line leave a turn about it open: a trace of the identity settles it.
    left, _, right = np.linalg.svd(fit + (_RIDGE * np.trace(fit[reference]) + 1e-30) * np.eye(3))
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return np.asarray(left @ right)


def _standardised(local: Array, count: int, still: float) -> Array:
    """Poses as rows, in which every neighbour that moves at all counts alike."""
    local = local - local[:count].mean(axis=0)
    local /= (np.sqrt(dot(local[:count], local[:count]).mean(axis=0)) + still)[:, None]
    return np.asarray(local.reshape(len(local), -1) / np.sqrt(local.shape[1]))


def _kernel(poses: Array, times: Array, rows: slice, count: int) -> Array:
    """A constant, a linear and a Matérn kernel of the pose, and a Matérn kernel of time."""
    squares, linear = dot(poses, poses), poses[rows] @ poses[:count].T
    apart = np.sqrt(np.maximum(squares[rows, None] + squares[:count] - 2 * linear, 0.0))
    elapsed = 2 * np.abs(times[rows, None] - times[:count])
    return np.asarray(
        1 + linear + (1 + apart) * np.exp(-apart) + _OWN_SHARE * (1 + elapsed) * np.exp(-elapsed)
    )


def _scale(inverse: Array, dual: Array, hidden: int) -> float:
    """The ratio of true to predicted error when runs of `hidden` examples are left out, in closed form."""
    runs = evenly(np.arange(len(dual) - hidden + 1), _NEIGHBOURS)[:, None] + np.arange(hidden)
    covariance = np.linalg.inv(inverse[runs[:, :, None], runs[:, None]])
    missed = length(covariance @ dual[runs]).mean(axis=1)
    expected = np.sqrt(np.abs(np.diagonal(covariance, axis1=1, axis2=2))).mean(axis=1)
    return float(np.sqrt(((missed / expected) ** 2).mean()))
