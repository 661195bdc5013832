"""Counting an action that is done several times in a row, by the looped alignment."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from gftmocap.features.clips import mirror_clips
from gftmocap.features.uncut import Spans, Uncut, facing_forwards
from gftmocap.labels import Codes
from gftmocap.matching import learn_loop
from gftmocap.motion import Array
from gftmocap.recognition.classifying.spectral_method import SpectralMethod


def sets_of(
    method: SpectralMethod, recording: Uncut, spans: Spans, labels: Codes, *, mirror: bool
) -> Iterator[tuple[list[int], Spans]]:
    """For each run of spans with one label: its rows, and the laps of that class between its neighbours.

    A single span has no laps, and nor has an action that does not come back to where it began.
    """

    def versions(frames: Array) -> list[Array]:
        sides = [frames, mirror_clips(frames, method.joints)] if mirror else [frames]
        return [facing_forwards(side, method.joints)[:, 0, :-1].reshape(len(side), -1) for side in sides]

    for label, group in groupby(range(len(spans)), key=labels.__getitem__):
        rows, laps = list(group), np.empty((0, 2), dtype=np.intp)
        if len(rows) > 1:
            loop = learn_loop([versions(clip) for clip in method.clips[method.labels == label]], cut=True)
            first = min(spans[rows[0] - 1, 1], spans[rows[0], 0]) if rows[0] else 0
            last = max(spans[rows[-1] + 1, 0], spans[rows[-1], 1]) if rows[-1] + 1 < len(spans) else None
            if loop.closed and (found := loop.align(*versions(recording.frames[first:last]))[0].laps):
                laps = first + np.rint([lap.frames[[0, -1]] for lap in found]).astype(np.intp)
        yield rows, laps[recording.usable(laps)]
