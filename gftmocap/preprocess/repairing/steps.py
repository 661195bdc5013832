"""The steps of a repair, in order, on bare paths."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Mask
from gftmocap.preprocess.repairing.filling import Gap, Guides, fill
from gftmocap.preprocess.repairing.graph import Recording
from gftmocap.preprocess.repairing.interpolating import gaps_of
from gftmocap.preprocess.repairing.jumps import Jump, companions, excursions, moved_back, stubs
from gftmocap.preprocess.repairing.splices import sound_span, splices
from gftmocap.preprocess.repairing.strain import strained
from gftmocap.preprocess.repairing.swaps import Swap, exchange, undo_swaps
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
    """Repair (frames, points, 3) in place. `longest` is as for `fill`.

    Empty ends are left alone, and copies of the first or the last frame share its fate.
    """
    occupied = np.flatnonzero(~np.isnan(paths[..., 0]).all(axis=1))
    if len(occupied) < 2:
        return []
    begin, end = int(occupied[0]), int(occupied[-1]) + 1
    first, stop = begin + _copies(paths[begin:end]), end - _copies(paths[begin:end][::-1])
    if stop - first < 3:
        first, stop = begin, end
    findings = list(_findings(Recording(paths[first:stop], names, rate), find, longest))
    paths[begin:first], paths[stop:end] = paths[first], paths[stop - 1]
    return [
        f._replace(
            start=first + f.start if f.start else begin, stop=first + f.stop if first + f.stop < stop else end
        )
        for f in findings
    ]


def _copies(paths: Array) -> int:
    """How many of the next frames repeat the first."""
    same = (paths[frame].tobytes() == paths[0].tobytes() for frame in range(1, len(paths)))
    return sum(takewhile(bool, same))


def _findings(recording: Recording, find: bool, longest: float | None) -> Iterator[Finding]:
    paths, names, rate = recording.paths, recording.names, recording.rate
    wrong = np.zeros(paths.shape[:2], dtype=bool)
    guides: Guides = {}
    if find and recording.size:
        if recording.is_sound:
            return
        if swaps := undo_swaps(recording):
            yield from (_swapped(swap) for swap in swaps)
            recording = Recording(paths, names, rate)  # the swaps had their part in every measure
        first, last = sound_span(recording)
        if 0 < last - first < len(paths):
            for start, stop in ((0, first), (last, len(paths))):
                if start < stop:
                    paths[start:stop] = np.nan
                    yield Finding(start, stop, list(range(len(names))), STRAY_FRAME, LEFT, np.nan)
            yield from mend_paths(paths, names, rate, find=find, longest=longest)
            return
        wrong, guides = _jumps(recording)
        paths[wrong] = np.nan
        if coarse := recording.coarse:
            if wrong.any():
                coarse = Recording(paths[:: recording.stride].copy(), names, coarse.rate)
            yield from _blurred(recording, coarse, wrong, guides)
    yield from _listed(fill(recording, guides, longest), wrong)
    if find and recording.size and (cut := splices(recording)).any():
        paths[cut] = np.nan
        yield from _listed(
            [Gap(a, b, point, np.nan) for a, b, point in np.transpose(gaps_of(cut)).tolist()], cut
        )


def _swapped(swap: Swap) -> Finding:
    return Finding(swap.start, swap.stop, swap.pairs.ravel().tolist(), SWAP, SWAPPED_BACK, 0.0)


def _jumps(recording: Recording) -> tuple[Mask, Guides]:
    """Which positions are wrong, and for some stretches of them the path that they may have had."""
    wrong = np.zeros(recording.paths.shape[:2], dtype=bool)
    guides: Guides = {}

    def add(jump: Jump) -> None:
        start, stop, point = jump
        wrong[start:stop, point] = True
        if 0 < start < stop - 1 < len(wrong) - 1:
            guides[start, stop, point] = moved_back(recording, jump)

    for jump in excursions(recording) + stubs(recording):
        add(jump)
    wrong |= strained(recording, wrong)
    for jump in companions(recording, wrong) if wrong.any() else ():
        add(jump)
    if wrong.any():  # what a point does most of the time is what it does
        seen = ~np.isnan(recording.paths[recording.moving, :, 0])
        wrong &= 2 * wrong[recording.moving].sum(axis=0) <= seen.sum(axis=0)
    return wrong, guides


def _blurred(recording: Recording, coarse: Recording, wrong: Mask, guides: Guides) -> Iterator[Finding]:
    """Look again at the coarse rate, for swaps and jumps that were resampled or smoothed.

    What is found is taken out of the paths, and added to `wrong` and `guides`.
    """
    paths, stride = recording.paths, recording.stride
    if not (coarse.breaks > 2 * recording.slack).any():
        return
    found = np.zeros_like(wrong)
    for swap in undo_swaps(coarse):
        start = swap.start * stride
        stop = (swap.stop - 1) * stride + 1 if swap.stop < len(coarse.paths) else len(paths)
        exchange(paths[start:stop], swap.pairs)
        for crossing in (slice(max(start - stride + 1, 0), start), slice(stop, stop + stride - 1)):
            found[crossing, swap.pairs.ravel()] = True
        yield _swapped(swap._replace(start=start, stop=stop))
    astray, coarse_guides = _jumps(coarse)
    for first, last, point in np.transpose(gaps_of(astray)).tolist():
        start, stop = max((first - 1) * stride + 1, 0), last * stride
        found[start:stop, point] = True
        if guide := coarse_guides.get((first, last, point)):
            known = np.vstack([paths[start - 1, point], guide[0], paths[stop, point]])
            at = np.arange(1, stop - start + 1) / stride
            path = np.transpose([np.interp(at, np.arange(len(known)), axis) for axis in known.T])
            guides[start, stop, point] = path, guide[1]
    wrong |= found & ~np.isnan(paths[..., 0])
    paths[found] = np.nan


def _listed(gaps: list[Gap], wrong: Mask) -> Iterator[Finding]:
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
