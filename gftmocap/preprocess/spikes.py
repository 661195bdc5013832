"""The finding of `repair`, with no filling or only the shortest."""

from __future__ import annotations

from gftmocap.motion import Motion
from gftmocap.preprocess.gaps import MAX_GAP_S
from gftmocap.preprocess.repairing.repair import repair_partly


def remove_spikes(motion: Motion) -> Motion:
    """Undo the swaps that `repair` finds, and turn its jumps and stray frames into gaps."""
    return repair_partly(motion, find=True, max_gap_s=0.0)


def clean(motion: Motion, *, max_gap_s: float = MAX_GAP_S) -> Motion:
    """`repair`, filling every gap of at most `max_gap_s` and no other. Gaps at either end stay."""
    return repair_partly(motion, find=True, max_gap_s=max_gap_s)
