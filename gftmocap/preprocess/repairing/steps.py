"""The steps of a repair, in order, on bare paths."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.filling import Gap, fill
from gftmocap.preprocess.repairing.graph import Recording
from gftmocap.preprocess.repairing.jumps import excursions, moved_back, strained, stray_ends
from gftmocap.preprocess.repairing.swaps import undo_swaps
from gftmocap.repairs import FILLED, GAP, JUMP, LEFT, STRAY_FRAME, SWAP, SWAPPED_BACK


class Finding(NamedTuple):
    """A fault of these columns in the frames from `start` up to `stop`, and what was done about it."""

    start: int
    stop: int
    points: list[int]
    fault: str
    action: str
    error: float


def mend_paths(
    paths: Array, names: tuple[str, ...], rate: float, *, find: bool, longest: float | None
) -> list[Finding]:
    """Repair (frames, points, 3) in place. `longest` is as for `fill`."""
    occupied = np.flatnonzero(~np.isnan(paths[..., 0]).all(axis=1))
    if len(occupied) < 3:
        return []
    offset = int(occupied[0])
    recording = Recording(paths[offset : occupied[-1] + 1], names, rate)
    return [
        f._replace(start=f.start + offset, stop=f.stop + offset) for f in _findings(recording, find, longest)
    ]


def _findings(recording: Recording, find: bool, longest: float | None) -> Iterator[Finding]:
    paths, guides = recording.paths, {}
    wrong = np.zeros(paths.shape[:2], dtype=bool)
    if find and recording.size:
        for swap in undo_swaps(recording):
            yield Finding(swap.start, swap.stop, swap.pairs.ravel().tolist(), SWAP, SWAPPED_BACK, 0.0)
        first, last = stray_ends(recording)
        if 0 < last - first < len(paths):
            for start, stop in ((0, first), (last, len(paths))):
                if start < stop:
                    paths[start:stop] = np.nan
                    yield Finding(start, stop, list(range(paths.shape[1])), STRAY_FRAME, LEFT, np.nan)
            yield from mend_paths(paths, recording.names, recording.rate, find=find, longest=longest)
            return
        for jump in excursions(recording):
            wrong[jump.start : jump.stop, jump.point] = True
            if jump.stop - jump.start > 1:
                guides[jump.start, jump.stop, jump.point] = moved_back(recording, jump)
        for start, stop, point in strained(recording, wrong):
            wrong[start:stop, point] = True
        paths[wrong] = np.nan
    yield from _listed(fill(recording, guides, longest), wrong)


def _listed(gaps: list[Gap], wrong: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]) -> Iterator[Finding]:
    """A finding for each fill. Points that are left together, and whole frames, make one."""
    together = defaultdict(list)
    for gap in gaps:
        fault = JUMP if wrong[gap.start : gap.stop, gap.point].any() else GAP
        together[gap.start, gap.stop, fault, LEFT if np.isnan(gap.error) else FILLED].append(gap)
    for (start, stop, fault, action), alike in together.items():
        whole = len(alike) == wrong.shape[1]
        for group in [alike] if whole or action == LEFT else [[gap] for gap in alike]:
            kind = STRAY_FRAME if whole and fault == JUMP else fault
            yield Finding(
                start, stop, [gap.point for gap in group], kind, action, max(gap.error for gap in group)
            )
