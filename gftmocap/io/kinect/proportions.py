"""Whether unlabelled points make a body when they are taken for certain joints."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array
from gftmocap.skeleton import bones, mirror_indices

WORST_MISFIT_M = 0.1
"""Badly tracked bodies stay under this, and other joint orders lie over it."""

# An adult's bones, by the joint that each ends at. Trackers put the trunk's joints in different places, and
# squash the trunk of someone who crouches, so only the long bones are faulted for being short.
_LONG_BONES_M = {"knee": 0.42, "ankle": 0.39, "elbow": 0.27, "wrist": 0.25}
_BONES_M = _LONG_BONES_M | {"hip": 0.12, "toe": 0.13, "shoulder": 0.19, "hand": 0.08, "fingertip": 0.08}
_BONES_M |= {"thumb": 0.07, "spine": 0.28, "neck": 0.3, "upper_neck": 0.08, "head": 0.2}
_WHOLE_TRUNK_M = 0.52
_FRAMES_JUDGED = 16


class Fit(NamedTuple):
    """How points compare with an adult's body. Both are NaN where too few of them are seen to tell.

    Attributes:
        misfit_m: At an adult's size, the root mean square of each bone's departure from its usual length
            and from its twin's.
        size: The points' size over an adult's in metres.
    """

    misfit_m: float
    size: float


class _Body(NamedTuple):
    parents: list[int]
    children: list[int]
    twins: list[int]
    lengths: Array
    is_long: NDArray[np.bool_]


def body_fit(points: Array, joints: tuple[str, ...]) -> Fit:
    """The fit of (frames, joints, 3) in its better frames: tracking fails in some, a wrong order in all."""
    body = _body(joints)
    seen = ~np.isnan(points[..., 0])
    whole = seen[:, body.parents] & seen[:, body.children]
    frames = np.flatnonzero(whole[:, body.is_long].sum(axis=1) >= len(_LONG_BONES_M))
    if not len(frames):
        return Fit(np.nan, np.nan)
    frames = frames[:: len(frames) // _FRAMES_JUDGED + 1]
    sample, whole = points[frames], whole[frames]
    with np.errstate(all="ignore"):  # a damaged file may hold any number
        lengths = np.linalg.norm(sample[:, body.parents] - sample[:, body.children], axis=2)
        long = whole & body.is_long
        sizes = np.where(long, lengths, 0).sum(axis=1) / (long @ body.lengths)
        lengths /= sizes[:, None]
        excess = np.where(body.is_long, lengths - body.lengths, np.maximum(lengths - body.lengths, 0))
        squares = np.fmax(excess**2, 0) + np.fmax((lengths - lengths[:, body.twins]) ** 2, 0)
        misfits = np.where(sizes > 0, np.sqrt(squares.sum(axis=1) / whole.sum(axis=1)), np.inf)
    return Fit(float(np.sort(misfits)[(len(frames) - 1) // 4]), float(np.sort(sizes)[len(frames) // 2]))


@cache
def _body(joints: tuple[str, ...]) -> _Body:
    parents, children = zip(*bones(joints), strict=True)
    parts = [child.removeprefix("left_").removeprefix("right_") for child in children]
    usual = _BONES_M if "spine" in joints else _BONES_M | {"neck": _WHOLE_TRUNK_M}
    return _Body(
        [joints.index(parent) for parent in parents],
        [joints.index(child) for child in children],
        mirror_indices(children),
        np.array([usual[part] for part in parts]),
        np.array([part in _LONG_BONES_M for part in parts]),
    )
