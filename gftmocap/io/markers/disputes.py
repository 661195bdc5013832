"""Landmarks of one joint that lie too far apart to be both what their labels say."""

from __future__ import annotations

import math
from itertools import pairwise, product

import numpy as np

from gftmocap.io.body.sizes import distance
from gftmocap.io.markers.landmarks import LIMB_JOINTS, Landmarks, Point
from gftmocap.skeleton import SIDES
from gftmocap.vectors import length, quantile

LONGEST_SEGMENT_M = 0.7
_WIDEST_JOINT_M = 0.2
_CLEARLY_M = 0.05
_LIMBS = (LIMB_JOINTS[:3], LIMB_JOINTS[3:])


def undisputed(landmarks: Landmarks) -> tuple[Landmarks, list[str]]:
    """The landmarks without the loser of each dispute, and a note on each.

    The file's own centre stands unless the marker makes a clearly more human limb.
    """
    kept, notes = dict(landmarks), []
    for side, part, role in product(SIDES, LIMB_JOINTS, ("centre", "medial")):
        joint = f"{side}_{part}"
        names = (f"{joint}_lateral", f"{side}_asis") if part == "hip" else (f"{joint}_lateral",)
        claim, rival = f"{joint}_{role}", next((name for name in names if name in kept), "")
        if claim not in kept or not rival or kept[claim].custom:
            continue
        if not (apart := distance(kept[claim].path, kept[rival].path)) > _WIDEST_JOINT_M:
            continue
        by_claim, by_rival = (_oddity(kept[name], side, part, kept) for name in (claim, rival))
        stands = role == "centre" and not kept[rival].custom and not by_claim > by_rival + _CLEARLY_M
        winner, loser = (claim, rival) if stands else (rival, claim)
        notes.append(
            f"{kept[loser].source} was not taken for {loser}: it lies {apart:.1f} m from "
            f"{kept[winner].source}. If it is right, name it with --markers FILE."
        )
        del kept[loser]
    return kept, notes


def _oddity(point: Point, side: str, part: str, landmarks: Landmarks) -> float:
    """How unequal a limb's two long bones are with this point for one joint. NaN if the limb is not whole."""
    paths = []
    for other in next(limb for limb in _LIMBS if part in limb):
        names = [f"{side}_{other}_lateral", f"{side}_{other}_centre", *[f"{side}_asis"] * (other == "hip")]
        found = point if other == part else next(filter(None, map(landmarks.get, names)), None)
        if found is None:
            return math.nan
        paths.append(found.path)
    upper, lower = (length(start - end) for start, end in pairwise(paths))
    return (
        math.inf if quantile(np.maximum(upper, lower)) > LONGEST_SEGMENT_M else quantile(abs(upper - lower))
    )
