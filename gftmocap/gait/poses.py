"""The body through each cycle, on the axes of that cycle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array
from gftmocap.preprocess import lowpass_array, rotate, sample_at

BLOCK = 256
"""The cycles whose poses are in memory at one time."""

_SETTLED = 8  # periods of a low-pass, after which only rounding is left of its start


@dataclass(frozen=True, eq=False)
class Poses:
    """All cycles' poses would take twice the memory of a recording, so a long one's are sampled on demand.

    Attributes:
        positions: The recording's, (frames, joints, 3), before the low-pass.
        cutoff: That low-pass, in cycles a frame; None for none.
        pelvis: Its origin after the low-pass, (frames, 3).
        frames: (cycles, 101): the fractional frames of each cycle.
        axes: (cycles, 3, 3): as columns, each straight cycle's left, up and ahead.
        headings: (cycles, 101): the heading that a turning cycle's axes follow; NaN for a straight cycle.
    """

    positions: Array
    cutoff: float | None
    pelvis: Array
    frames: Array
    axes: Array
    headings: Array

    def at(self, rows: NDArray[np.intp], columns: Sequence[int]) -> Array:
        """(rows, 101, columns, 3), relative to the pelvis."""
        if len(self.frames) <= BLOCK:
            return self._all[rows].take(columns, axis=2)
        return self._sampled(rows, columns)

    @cached_property
    def _all(self) -> Array:
        return self._sampled(np.arange(len(self.frames)), range(self.positions.shape[1]))

    def _sampled(self, rows: NDArray[np.intp], columns: Sequence[int]) -> Array:
        if not (frames := self.frames[rows]).size or not len(columns):
            return np.empty((*frames.shape, len(columns), 3))
        margin = round(_SETTLED / self.cutoff) if self.cutoff else 0
        span = slice(max(int(frames.min()) - margin, 0), int(frames.max()) + 2 + margin)
        paths = self.positions[span].take(columns, axis=1)
        paths = lowpass_array(paths, 1, cutoff_hz=self.cutoff) if self.cutoff else paths
        seen = sample_at(paths - self.pelvis[span, None], frames - span.start)
        pose = (seen.reshape(len(rows), -1, 3) @ self.axes[rows]).reshape(seen.shape)
        for row in np.flatnonzero(~np.isnan(self.headings[rows, 0])):
            pose[row] = rotate(seen[row], -self.headings[rows[row]])
        return pose
