"""UI-PRMD's layout: each joint's offset from its parent in one file, and its angles in a twin."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.animation.kinematics import Link, link_positions
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.kinect.rows import find_rows
from gftmocap.io.kinect.sensor import SENSOR_RATE
from gftmocap.io.text import read_text
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES

WIDTH = 66

_LABELS = (
    *("pelvis", "spine", "neck", "upper_neck", "head", "head_tip"),
    *(f"{side}_{part}" for side in SIDES for part in ("collar", "shoulder", "elbow", "wrist")),
    *(f"{side}_{part}" for side in SIDES for part in ("hip", "knee", "ankle", "toe")),
)
_PARENTS = (-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
# About fixed y, x and z. Of the six orders, only this one keeps the feet still during a squat.
_TURN_ORDER = (2, 0, 1)
_LINKS = tuple(
    Link(
        name=label,
        parent=parent,
        shifts=tuple((axis, 3 * joint + axis) for axis in (0, 1, 2)),
        turns=tuple((axis, WIDTH + 3 * joint + axis) for axis in _TURN_ORDER),
    )
    for joint, (label, parent) in enumerate(zip(_LABELS, _PARENTS, strict=True))
)


def _holds_angles(path: Path) -> bool:
    """Whether a file of this layout is the twin with the angles. Only its name tells."""
    return "angles" in path.name.lower() and "positions" not in path.name.lower()


def parse_offsets(offsets: Array, path: Path, options: ReadOptions) -> Capture:
    """Joint positions from a table of offsets and the angles in its twin."""
    if _holds_angles(path):
        raise MotionError(f"{path}: holds only joint angles. Read its twin, the Positions file.")
    twin = _twin(path, "positions", "angles")
    if twin is None:
        raise MotionError(
            f"{path}: its {WIDTH} columns are offsets between joints, which need the joint angles. Put its "
            'twin, named with "angles" for "positions", beside it or in an Angles folder beside its folder.'
        )
    try:
        angles = find_rows(read_text(twin), str(twin)).table(WIDTH)
    except MotionError as error:
        raise MotionError(f"{path}: its twin cannot be read. {error}") from None
    if angles.shape != offsets.shape:
        raise MotionError(
            f"{path}: has {len(offsets)} rows, but its twin {twin.name} has {len(angles)}. "
            "One of them may be cut off."
        )
    points = link_positions(_LINKS, np.vstack([offsets.T, angles.T]), range(len(_LINKS)))[0]
    points[~offsets.any(axis=1)] = np.nan
    return Capture(
        name=str(path),
        format="Kinect offsets and angles",
        points=points,
        labels=_LABELS,
        rate=options.rate or SENSOR_RATE,
        joints={label: label for label in _LABELS},
        metres_per_unit=0.01,
        up="+y",
        certain=True,
        assumptions=() if options.rate else (f"The file states no rate; {SENSOR_RATE:g} Hz was assumed.",),
    )


def has_positions_twin(path: Path) -> bool:
    """Whether this is an Angles file that is read along with its Positions file."""
    return _holds_angles(path) and _twin(path, "angles", "positions") is not None


def _twin(path: Path, word: str, other: str) -> Path | None:
    """The file with the other word in its name, and perhaps in its folder's."""

    def swapped(text: str) -> str:
        spellings = {word.title(): other.title(), word.upper(): other.upper()}
        return re.sub(word, lambda found: spellings.get(found[0], other), text, flags=re.IGNORECASE)

    folder = path.absolute().parent
    twins = [folder.parent / swapped(folder.name) / swapped(path.name), folder / swapped(path.name)]
    return next((twin for twin in twins if twin != path.absolute() and twin.is_file()), None)
