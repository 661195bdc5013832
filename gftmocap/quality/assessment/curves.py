"""Plain joint angles: each repetition's curves and ranges of motion beside the references'."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gftmocap.features.directions import JOINT_ANGLES, joint_angles
from gftmocap.motion import Array
from gftmocap.quality.assessment.comparison import Comparison
from gftmocap.quality.assessment.findings import tracked
from gftmocap.quality.assessment.limbs import LIMB_OF
from gftmocap.quality.assessment.template import spread
from gftmocap.vectors import Mask

_OUT_OF_PLANE = {
    "": (),
    "front": ("trunk_lean", "head_lean", "shoulder_turn", "hip_turn"),
    "side": ("trunk_side_lean", "head_side_lean"),
}


def _band(values: Array) -> tuple[Array, Array, Array]:
    """The references' median, and two standard deviations to each side. A single repetition has none."""
    middle = np.median(values, axis=0)
    width = 2 * spread(values) if len(values) > 1 else np.nan
    return middle, middle - width, middle + width


def _known(comparison: Comparison, present: Mask) -> dict[int, tuple[str, Mask]]:
    """For the column of each angle that is judged: its name, and the nodes at which it was measured."""
    sure = tracked(comparison)[LIMB_OF]
    return {
        column: (name, (comparison.repetition.seen & sure)[:, segments].all(axis=1))
        for column, (name, segments) in enumerate(JOINT_ANGLES.items())
        if (present & comparison.judged[LIMB_OF])[segments].all()
        and name not in _OUT_OF_PLANE[comparison.view]
    }


def curve_table(comparisons: Sequence[Comparison], present: Mask) -> pd.DataFrame:
    """The table of `Assessment.curves`."""
    band, tables = _band(comparisons[0].template.curves), []
    for number, comparison in enumerate(comparisons, 1):
        degrees, known = joint_angles(comparison.directions), _known(comparison, present)
        columns, (names, seen) = list(known), zip(*known.values(), strict=True)
        middle, low, high = (values[:, columns].T.ravel() for values in band)
        tables.append(
            {
                "repetition": number,
                "angle": np.repeat(names, len(degrees)),
                "percent": np.tile(np.linspace(0, 100, len(degrees)), len(known)),
                "time_s": np.tile(comparison.times, len(known)),
                "angle_deg": np.where(seen, degrees[:, columns].T, np.nan).ravel(),
                "reference_deg": middle,
                "reference_low_deg": low,
                "reference_high_deg": high,
            }
        )
    return pd.concat(map(pd.DataFrame, tables), ignore_index=True)


def range_table(comparisons: Sequence[Comparison], present: Mask) -> pd.DataFrame:
    """The table of `Assessment.ranges`."""
    (middle, low, high), rows = _band(comparisons[0].template.ranges), []
    for number, comparison in enumerate(comparisons, 1):
        degrees, at_nodes = joint_angles(comparison.repetition.path), joint_angles(comparison.directions)
        if comparison.finished == 1:  # the last node or two may be missing from a whole repetition
            at_nodes[~comparison.repetition.shown] = np.nan
        for column, (name, seen) in _known(comparison, present).items():
            # An extreme that lies in a gap is not known, and nor is any of a repetition that is cut off.
            ends = [np.nanargmin(at_nodes[:, column]), np.nanargmax(at_nodes[:, column])]
            known = seen[ends] & (comparison.finished == 1 or len(comparisons) == 1)
            least, most = np.where(known, [degrees[:, column].min(), degrees[:, column].max()], np.nan)
            usual = middle[column], np.maximum(low[column], 0), high[column]
            rows.append((number, name, least, most, most - least, *usual))
    usual_names = ["reference_range_deg", "reference_low_deg", "reference_high_deg"]
    return pd.DataFrame(
        rows, columns=["repetition", "angle", "least_deg", "most_deg", "range_deg", *usual_names]
    )
