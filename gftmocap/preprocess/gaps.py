"""Finding and filling gaps. A gap is NaN: it never turns into zeros or into motion."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gftmocap.motion import Array, Motion, runs
from gftmocap.preprocess.repairing.repair import repair_partly

MAX_GAP_S = 0.15


def stretches(positions: Array) -> Iterator[tuple[slice, slice | list[int]]]:
    """Index pairs (frames, joints) that cover all that is known in (frames, joints, 3), gap to gap.

    Joints with the same gaps come together.
    """
    known = ~np.isnan(positions[..., 0])
    if known.all():
        yield slice(0, len(positions)), slice(None)
        return
    alike: dict[bytes, list[int]] = {}
    for joint, column in enumerate(known.T):
        alike.setdefault(column.tobytes(), []).append(joint)
    for joints in alike.values():
        for start, stop in runs(known[:, joints[0]]):
            yield slice(start, stop), joints


def fill_gaps(motion: Motion, *, max_gap_s: float = MAX_GAP_S) -> Motion:
    """The filling of `repair` alone. Gaps at either end stay gaps.

    Args:
        motion: The recording.
        max_gap_s: Every gap of at most so many seconds is filled, and no other.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> positions = walk.positions.copy()
        >>> positions[100:105, walk.joints.index("left_knee")] = np.nan
        >>> int(gm.preprocess.fill_gaps(walk.replace(positions=positions)).filled.sum())
        5
    """
    return repair_partly(motion, find=False, max_gap_s=max_gap_s)
