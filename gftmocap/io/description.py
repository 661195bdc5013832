"""What a recording holds, and how far it can be trusted."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.lacks import LACKS
from gftmocap.motion import Motion, runs
from gftmocap.skeleton import STANDARD_JOINTS, bones
from gftmocap.vectors import length

_RIGID_ENDS = ("elbow", "wrist", "knee", "ankle")
_PARTS = ("arms", "legs", "trunk")


def describe(motion: Motion) -> dict[str, Any]:
    """A recording's format, rate, duration, gaps, events, steadiness and assumptions, as plain values.

    Returns:
        Among others: `missing_share`, the share of all positions that are gaps; `bone_spread`, the largest
        such value among the limbs' bones; `absent`, the standard joints that the motion has not; `lacks`,
        what it cannot show; `events`; and `joints`, the rows of `describe_joints`.
    """
    joints = _joint_rows(motion)
    is_person = not set(STANDARD_JOINTS).isdisjoint(motion.joints)
    limbs = [row["bone_spread"] for row in joints if row["joint"].endswith(_RIGID_ENDS)]
    return {
        "path": motion.name,
        "format": motion.format,
        "rate_hz": motion.rate,
        "frames": motion.n_frames,
        "duration_s": motion.duration,
        "n_joints": len(joints),
        "missing_share": sum(row["missing_share"] for row in joints) / len(joints),
        "longest_gap_s": max(row["longest_gap_s"] for row in joints),
        "bone_spread": max((spread for spread in limbs if not math.isnan(spread)), default=math.nan),
        "n_events": len(motion.annotations),
        "absent": [joint for joint in STANDARD_JOINTS if joint not in motion.joints],
        "lacks": [word for word in LACKS if word in motion.lacks and (is_person or word not in _PARTS)],
        "assumptions": list(motion.assumptions),
        "events": [event._asdict() for event in motion.annotations],
        "joints": joints,
    }


def describe_joints(motion: Motion) -> pd.DataFrame:
    """A row for each joint: its gaps, the bone from its parent, and the points that it was made from.

    `bone_length_m` is the median, or blank without a scale, and `bone_spread` is the standard deviation over
    the median. A limb's bone is rigid, so its spread measures the tracking error.

    Args:
        motion: Any recording.

    Examples:
        >>> joints = gm.io.describe_joints(gm.synthetic.walk()).set_index("joint")
        >>> print(*joints.loc["left_knee", ["parent", "gaps"]])
        left_hip 0
    """
    return pd.DataFrame(_joint_rows(motion))


def _joint_rows(motion: Motion) -> list[dict[str, Any]]:
    parents = {child: parent for parent, child in bones(motion.joints)}
    paths = dict(zip(motion.joints, motion.positions.transpose(1, 0, 2), strict=True))
    rows = []
    for joint, path in paths.items():
        missing = np.isnan(path[:, 0])
        gaps = [stop - start for start, stop in runs(missing)] if missing.any() else []
        lengths = length(path - paths[parents[joint]]) if joint in parents else np.zeros(0)
        lengths = lengths[~np.isnan(lengths)]
        median = float(np.median(lengths)) if len(lengths) else math.nan
        rows.append(
            {
                "joint": joint,
                "missing_share": sum(gaps) / motion.n_frames,
                "gaps": len(gaps),
                "longest_gap_s": max(gaps, default=0) / motion.rate,
                "parent": parents.get(joint, ""),
                "bone_length_m": math.nan if "scale" in motion.stated_lacks else median,
                "bone_spread": float(lengths.std()) / median if median > 1e-9 else math.nan,
                "source": motion.joint_sources.get(joint, ""),
            }
        )
    return rows
