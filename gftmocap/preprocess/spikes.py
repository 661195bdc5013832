"""The finding of `repair`, with no filling or only the shortest."""

from __future__ import annotations

from gftmocap.motion import Motion
from gftmocap.preprocess.gaps import MAX_GAP_S
from gftmocap.preprocess.repairing.repair import repair_partly


def remove_spikes(motion: Motion) -> Motion:
    """Undo the swaps that `repair` finds, and turn its jumps and stray frames into gaps.

    Args:
        motion: The recording.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> positions = walk.positions.copy()
        >>> positions[100:105, walk.joints.index("left_knee")] += 0.3
        >>> gm.preprocess.remove_spikes(walk.replace(positions=positions)).repairs[["fault", "action"]]
          fault         action
        0  jump  left as a gap
    """
    return repair_partly(motion, find=True, max_gap_s=0.0)


def clean(motion: Motion, *, max_gap_s: float = MAX_GAP_S) -> Motion:
    """`repair`, with a fixed limit on the gaps that it fills. Gaps at either end stay.

    Args:
        motion: The recording.
        max_gap_s: Every gap of at most so many seconds is filled, and no other.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> positions = walk.positions.copy()
        >>> positions[100:105, walk.joints.index("left_knee")] += 0.3
        >>> gm.preprocess.clean(walk.replace(positions=positions)).repairs[["fault", "action"]]
          fault  action
        0  jump  filled
    """
    return repair_partly(motion, find=True, max_gap_s=max_gap_s)
