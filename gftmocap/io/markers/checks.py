"""Whether the joints made from markers amount to a body."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.sizes import distance
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.markers.centres import Centres
from gftmocap.io.markers.disputes import LONGEST_SEGMENT_M
from gftmocap.io.markers.labels import absent_labels
from gftmocap.io.markers.landmarks import Landmarks
from gftmocap.skeleton import SIDES
from gftmocap.wording import listed

_LEGS = [[f"{side}_{part}" for part in ("hip", "knee", "ankle")] for side in SIDES]
_ARMS = [[f"{side}_{part}" for part in ("shoulder", "elbow", "wrist")] for side in SIDES]
_LEG_SEGMENT_M = (0.05, LONGEST_SEGMENT_M)
_REACH_M = {  # the farthest that a joint can be from the one that it hangs on
    "elbow": ("shoulder", 0.55),
    "wrist": ("elbow", 0.55),
    "hand": ("wrist", 0.3),
    "heel": ("ankle", 0.25),
    "toe": ("ankle", 0.35),
}
_SHOWN = 12
WRONG_ORDER = (
    "its points do not make a body in the order {}. Name the right one with --joints, "
    "or list the points' names."
)


def checked_joints(
    capture: Capture, options: ReadOptions, landmarks: Landmarks, centres: Centres
) -> tuple[Landmarks, list[str]]:
    """The joints that are where they can be, and notes on the others.

    A body with a hole in a leg, with a leg that is not human, or with no whole limb is refused.
    """
    joints, notes = dict(centres.joints), list(centres.notes)
    if absent := absent_labels(capture.labels, options):
        notes.append(f"The file has no {_some(absent)}, named with --markers.")
    whole = [limb for limb in _LEGS + _ARMS if all(joint in joints for joint in limb)]
    partial = [leg for leg in _LEGS if leg not in whole]
    holed = [leg for leg in partial if any(joint in joints for joint in leg[1:])]
    if capture.keypoints:  # a camera need not see the feet, and no other label could supply them
        holed = []
    if holed or not whole:
        missing = _missing(capture, landmarks, joints, holed or partial)
        has_limb = any(joint in joints for limb in _LEGS + _ARMS for joint in limb)
        notes += [] if has_limb else ["If they are not a person's, read them with --own-points."]
        raise MotionError(" ".join([f"{capture.name}: {missing}", *notes]))
    flat = "depth" in capture.lacks  # a bone that points at the camera has no length
    for leg in (leg for leg in _LEGS if leg in whole and not flat):
        _check_leg(capture, {joint: joints[joint] for joint in leg})
    if footed := [leg for leg in partial if any(leg[0].replace("hip", p) in joints for p in ("heel", "toe"))]:
        notes.append(f"There is {_missing(capture, landmarks, joints, footed)}")
    for side, (part, (parent, reach)) in product(SIDES, _REACH_M.items()):
        joint, base = joints.get(f"{side}_{part}"), joints.get(f"{side}_{parent}")
        if joint and base and not joint.custom and distance(joint.path, base.path) > reach:
            del joints[f"{side}_{part}"]
            notes.append(f"{side}_{part} ({joint.source}) was left out: it is too far from the {parent}.")
    return joints, notes


def _check_leg(capture: Capture, leg: Landmarks) -> None:
    name = capture.name
    thigh, shank = (distance(upper.path, lower.path) for upper, lower in pairwise(leg.values()))
    shortest, longest = _LEG_SEGMENT_M
    if shortest < thigh < min(longest, 2 * shank) and shortest < shank < min(longest, 2 * thigh):
        return
    sources = "; ".join(f"{joint}: {point.source}" for joint, point in leg.items())
    if math.isnan(thigh + shank):
        raise MotionError(f"{name}: the markers of a leg are never seen in the same frame ({sources}).")
    if capture.order:
        raise MotionError(f"{name}: {WRONG_ORDER.format(capture.order)}")
    raise MotionError(
        f"{name}: its markers make a thigh of {thigh:.2f} m and a shank of {shank:.2f} m ({sources}). "
        "Check their labels, and name the right ones with --markers FILE."
    )


def _missing(capture: Capture, landmarks: Landmarks, joints: Landmarks, legs: list[list[str]]) -> str:
    absent = [joint for leg in legs for joint in leg if joint not in joints]
    seen = dict(zip(capture.labels, np.isfinite(capture.points[..., 0]).sum(axis=0) > 0, strict=True))
    used = {point.source for point in landmarks.values()}
    found = [label for label in (*capture.skipped, *seen) if label not in used and seen.get(label, True)]
    details = f"found {_some([*found, *sorted(used)]) or 'none'}"
    if unseen := [label for label in seen if not seen[label]]:
        details += f"; labelled but never seen: {_some(unseen)}"
    them = "it" if len(absent) == 1 else "them"
    return f"no marker for {', '.join(absent)} ({details}). Name {them} with --markers FILE."


def _some(labels: Sequence[str]) -> str:
    return listed((label[:40] for label in labels), _SHOWN)
