"""The covariances by which clips are compared: of the body, of its shape, and of each limb."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.views import Views, at_full_size, lengths, log_covariance, travel
from gftmocap.motion import Array
from gftmocap.skeleton import bones, limb_of
from gftmocap.vectors import length

_TORSO = ("neck", "pelvis", "left_shoulder", "right_shoulder", "left_hip", "right_hip")


def covariance_names(views: Views) -> tuple[str, ...]:
    """What the `covariances` are of: the "body", its "shape" if there are further features, and each limb."""
    limbs = _limb_bones(views.joints) if views.limbs else ()
    return ("body", *["shape"] * (len(views.features) > 1), *limbs)


def covariances(views: Views, clips: Array) -> list[NDArray[np.float32]]:
    """The descriptors (clips, dimensions) of each of the `covariance_names`.

    The body's is of the first feature. The shape's is of the others, with the joints' heights and speeds. By
    default none of those depends on the way that the body faces, which a depth camera often gets wrong. Each
    limb has its own, so that one which is badly tracked spoils no other.
    """
    way, found = travel(clips), [views.covariance(clips)]
    if len(views.features) > 1:
        ends = [i for i, joint in enumerate(views.joints) if joint not in _TORSO]
        heights, in_room = clips[:, :, 0, :, 1][..., ends], clips[:, :, 1, ends] + clips[:, :, 1, -1:]
        values, velocities = 1.4 * np.concatenate(
            [views.with_velocity(f, clips) for f in views.features[1:]], 3
        )
        values, velocities = np.dstack([values, heights]), np.dstack([velocities, in_room[..., 1]])
        speeds = at_full_size(length(in_room))
        found.append(log_covariance(values, velocities, speeds, 2 * way[..., 1:2], 2 * lengths(way)))
    for operator in _limb_bones(views.joints).values() if views.limbs else ():
        limb = (1.5 * operator @ clips[:, :, :, :-1]).reshape(*clips.shape[:3], -1)
        found.append(log_covariance(limb[:, :, 0], limb[:, :, 1], way))
    return found


@lru_cache(maxsize=16)
def _limb_bones(joints: tuple[str, ...]) -> dict[str, Array]:
    """For each limb that has bones among these joints, the matrix from joints to them."""
    points = dict(zip(joints, np.eye(len(joints)), strict=True))
    own: dict[str, list[Array]] = {}
    for parent, child in bones(joints):
        if (limb := limb_of(parent)) == limb_of(child) or parent == "neck":
            own.setdefault(str(limb), []).append(points[child] - points[parent])
    return {limb: np.array(rows) for limb, rows in own.items()}
