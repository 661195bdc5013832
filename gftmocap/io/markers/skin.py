"""Joint centres for angles: from the markers on the skin, and from the wands among them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gftmocap.io.body.sizes import distance
from gftmocap.io.markers.centres import HINGES, joint_centres
from gftmocap.io.markers.disputes import undisputed
from gftmocap.io.markers.landmarks import ENOUGH, Landmarks, Point
from gftmocap.markers import Markers
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import across, dot, length, quantile, unit

_WANDS = {"knee": ("hip", "thigh_wand"), "ankle": ("knee", "shank_wand")}
_SIDEWAYS = np.sqrt(0.5)  # a marker further round the limb than 45° is on its front or back, and no wand


class Skin(NamedTuple):
    """Paths of landmarks and joints, and for each knee and ankle what shows its axis, in words."""

    paths: dict[str, Array]
    axes: dict[str, str]


def skin_points(markers: Markers, *, modelled: bool = False) -> Skin:
    """The landmarks, with the joints made of them.

    The file's own centres come first if `modelled`, and otherwise serve only where the markers make none.
    Without a medial marker, a knee or ankle lies in the plane of its lateral marker, the joint above and the
    wand, as in the conventional gait model (Davis and others 1991). Both legs are made alike.
    """
    points = {name: Point(markers.landmark(name), "", name in markers.custom) for name in markers.landmarks}
    known, _ = undisputed({name: point for name, point in points.items() if point.coverage})
    known = {name: p for name, p in known.items() if modelled or p.custom or not _on_skin_too(name, known)}
    joints = joint_centres(known).joints
    paths = {name: point.path for name, point in (known | joints).items()}
    axes: dict[str, str] = {}
    for part in _WANDS:
        names = [f"{side}_{part}" for side in SIDES if f"{side}_{part}_lateral" in known]
        for role, words in ("centre", "the file's centres"), ("medial", "medial markers"):
            if all(_as_often(known, f"{name}_{role}", f"{name}_lateral") for name in names):
                axes |= dict.fromkeys(names, words)
                break
        else:
            made = {name: centre for name in names if (centre := _by_wand(name, known, paths)) is not None}
            if len(made) == len(names):
                paths |= made
                axes |= dict.fromkeys(names, "wands")
    return Skin(paths, axes)


def _as_often(known: Landmarks, name: str, other: str) -> bool:
    return name in known and other in known and known[name].coverage >= ENOUGH * known[other].coverage


def _on_skin_too(name: str, known: Landmarks) -> bool:
    if not name.endswith("hip_centre"):
        return name.endswith("_centre") and _as_often(known, name.replace("_centre", "_lateral"), name)
    front, back = (all(_as_often(known, f"{s}_{part}", name) for s in SIDES) for part in ("asis", "psis"))
    return front and (back or _as_often(known, "sacrum", name))


def _by_wand(joint: str, known: Landmarks, paths: dict[str, Array]) -> Array | None:
    """The centre from which the lateral marker and the joint above lie at a right angle."""
    side, part = joint.split("_")
    above, wand = (f"{side}_{name}" for name in _WANDS[part])
    ends = [f"{side}_knee", f"{side}_ankle"]
    if not _as_often(known, wand, f"{joint}_lateral") or not paths.keys() >= {above, *ends}:
        return None
    marker = paths[f"{joint}_lateral"]
    down = marker - paths[above]
    outward = unit(across(paths[wand] - marker, unit(down)))
    if not quantile(dot(outward, unit(marker - paths[joint]))) > _SIDEWAYS:
        return None
    offset = HINGES[part][-1] * distance(*(paths[end] for end in ends))
    sine = np.minimum(offset / np.maximum(length(down), 1e-12), 1)[:, None]
    return np.asarray(marker - offset * (sine * unit(down) + np.sqrt(1 - sine**2) * outward))
