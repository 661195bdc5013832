"""The rate of a trial from CMU's database, which neither its AMC file nor its BVH conversion holds."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from gftmocap.io.animation.kinematics import Link

USUAL_RATE, HALF_RATE = 120.0, 60.0

# What CMU's index lists at half the rate.
_HALF_RATE_SUBJECTS = {33, 34, 42, 60, 61, 62, 74, 75, 77, 79, 80, 87, 88, 89}
_HALF_RATE_TRIALS = {(136, 19)}
_TRIAL = re.compile(r"(?<!\d)(?<!\d[_-])(\d{2,3})_(\d\d)(?!\d)")
_SUBJECT = re.compile(r"[0-9]{2,3}")
_LEG_SPREAD_DEG = 20.0
_DAZ_OFFSETS = {"abdomen": (0, 20.6881, -0.73152), "chest": (0, 11.7043, -0.48768)}


def listed_rate(trial: str, skeleton: str = "") -> float | None:
    """The rate in CMU's index, by the stem of a trial's file or else its skeleton's; None if renamed."""
    if found := _TRIAL.search(trial):
        subject, number = map(int, found.groups())
    elif _SUBJECT.fullmatch(skeleton):
        subject, number = int(skeleton), 0
    else:
        return None
    return (
        HALF_RATE if subject in _HALF_RATE_SUBJECTS or (subject, number) in _HALF_RATE_TRIALS else USUAL_RATE
    )


def is_conversion(links: Sequence[Link], joints: dict[str, int]) -> bool:
    """Whether a BVH skeleton is a CMU subject's, or the one figure that the release for DAZ puts them all on.

    At rest, a subject's thighs and shanks slope outwards by exactly 20°, in any unit and under any names.
    """
    offsets = {link.name: tuple(link.offset) for link in links}
    if all(offsets.get(name) == offset for name, offset in _DAZ_OFFSETS.items()):
        return True
    ends = [joints.get(f"{side}_{part}") for side in ("left", "right") for part in ("knee", "ankle")]
    bones = [links[end].offset for end in ends if end is not None]
    slopes = [math.degrees(math.atan2(math.hypot(x, z), -y)) for x, y, z in bones]
    return len(slopes) == len(ends) and all(abs(slope - _LEG_SPREAD_DEG) < 0.01 for slope in slopes)
