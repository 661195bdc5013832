"""Points as a figure to draw, and the camera and floor that suit them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from gftmocap.motion import Array
from gftmocap.player.scene import Figure, Series, Stage
from gftmocap.preprocess.filters import blur
from gftmocap.preprocess.resampling import bridged
from gftmocap.skeleton import SIDES, bones, limb_of, mirror_pairs
from gftmocap.vectors import length

WALKING_YAW, STANDING_YAW = -1.05, -0.75
"""From straight ahead towards the person's right, in radians."""

_STEPS = 2500  # in the stage's size: under a millimetre for a person
_RADII = {"head": 0.05, "hip": 0.024, "knee": 0.02, "shoulder": 0.019, "pelvis": 0.019, "neck": 0.017}
_RADII |= {"elbow": 0.016, "ankle": 0.015, "spine": 0.017, "upper_neck": 0.014, "wrist": 0.013}
_FACES = (
    ("left_shoulder", "neck", "right_shoulder", "right_hip", "pelvis", "left_hip"),
    *((f"{side}_ankle", f"{side}_heel", f"{side}_toe") for side in SIDES),
)


def figure(
    name: str,
    points: Sequence[str],
    positions: Array,
    size: float,
    *,
    links: Iterable[tuple[str, str]] | None = None,
    colour: str = "",
) -> Figure:
    """A solid body with these `links`, by default its bones. Without a `colour`, each side has its own."""
    index = {point: column for column, point in enumerate(points)}
    sides = {point: side for pair in mirror_pairs(points) for point, side in zip(pair, SIDES, strict=True)}
    sides |= {point: side for point in points for side in SIDES if point.startswith(f"{side}_")}
    parts = [point.removeprefix("left_").removeprefix("right_") * bool(limb_of(point)) for point in points]
    return Figure(
        name,
        "solid",
        points,
        Series(positions, size / _STEPS),
        [colour or sides.get(point, "middle") for point in points],
        [_RADII.get(part, 0.01) for part in parts],
        [(index[a], index[b]) for a, b in (bones(points) if links is None else links)],
        [[index[corner] for corner in face] for face in _FACES if set(face) <= index.keys()],
    )


def stage(
    positions: Array, rate: float, *, unit: str, flat: bool, yaw: float, heading: Array | None = None
) -> Stage:
    """For (frames, points, 3), not all missing. The camera follows only a body that leaves its place."""
    from scipy.ndimage import minimum_filter1d

    low, high = np.fmin.reduce(positions, axis=1), np.fmax.reduce(positions, axis=1)
    seen = (~np.isnan(positions[..., 0])).sum(axis=1)
    most = seen >= 0.75 * np.quantile(seen[seen > 0], 0.75)
    size = float(np.quantile(length(high - low)[most], 0.9)) or 1.0
    low, high = (bridged(np.where(most[:, None], ends, np.nan)) for ends in (low, high))

    # The floor is where the body has lately reached down to, so that it follows stairs and a tilted sensor.
    floor = blur(minimum_filter1d(low[:, 1], round(3 * rate) + 1, mode="nearest"), rate / 2)
    if np.ptp(floor) < size / 10:
        floor[:] = 0 if abs(floor.min()) < size / 15 and unit == "m" else floor.min() - size / 50
    middle = blur((low + high) / 2, rate / 3)
    if length(np.ptp(middle[:, ::2], axis=0)) < size / 2:
        middle[:] = np.median(middle, axis=0)
    middle[:, 1] = floor + np.quantile(high[:, 1] - floor, 0.95) / 2

    heading = np.zeros(len(floor)) if heading is None else heading
    yaw, pitch = square_on(positions) if flat else (yaw + float(heading[most.argmax()]), 0.2)
    decade = 10 ** np.floor(np.log10(size / 3))
    grid = float(decade * max(step for step in (1, 2, 5) if step * decade <= size / 3 or step == 1))
    path = Series(np.column_stack([middle, floor, heading]), min(size / _STEPS, 0.01))
    return Stage(size, path, yaw, pitch, flat, grid, unit)


def square_on(positions: Array) -> tuple[float, float]:
    """The yaw and pitch that face the plane of flat points (…, 3)."""
    points = positions.reshape(-1, 3)
    missing = int(np.argmin(np.fmax.reduce(points) - np.fmin.reduce(points)))
    return ((-np.pi / 2, 0.0), (0.0, np.pi / 2), (0.0, 0.0))[missing]
