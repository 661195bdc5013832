"""Summaries of any span of an uncut recording, each in constant time."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.uncut import Spans, Uncut, facing_forwards
from gftmocap.features.views import Views
from gftmocap.learning.batches import batches

_CONTEXT_S = 0.4


class SpanSummaries:
    """Descriptors' means before a span, over its thirds and after it; their spread; and its length."""

    def __init__(self, views: Views, recording: Uncut) -> None:
        frames = facing_forwards(recording.frames, recording.joints)[None]
        pose, rates = views.pose(frames)[0], views.rates(frames)[0]
        moves = np.hstack([rates, 2 * pose[:, -3:]])
        speeds = np.linalg.norm(
            np.pad(moves, ((0, 0), (-moves.shape[1] % 3, 0))).reshape(len(moves), -1, 3), axis=2
        )
        self.rate, self.context = recording.rate, max(1, round(_CONTEXT_S * recording.rate))
        self.pose_size = pose.shape[1] - 3
        values = np.hstack([pose[:, :-3], moves, speeds])
        values = np.pad(values, ((self.context + 1, self.context), (0, 0)), mode="edge")
        self.sums, self.squares = values.cumsum(axis=0), (values**2).cumsum(axis=0)

    def of(self, spans: Spans) -> Iterator[NDArray[np.float32]]:
        """The summaries (spans, dimensions), a batch at a time."""
        return map(self._summarise, batches(spans) or [spans])

    def _summarise(self, spans: Spans) -> NDArray[np.float32]:
        first, last = spans.T + self.context
        thirds = np.linspace(first, last, 4).round().astype(int).T
        edges, length = (
            np.column_stack([first - self.context, thirds, last + self.context]),
            (last - first)[:, None],
        )
        parts = np.diff(self.sums[edges], axis=1) / np.diff(edges)[..., None]
        mean = (self.sums[last] - self.sums[first]) / length
        spread = np.sqrt(np.maximum((self.squares[last] - self.squares[first]) / length - mean**2, 0))
        parts[..., : self.pose_size] -= 0.6 * mean[:, None, : self.pose_size]  # most of a posture is personal
        parts[:, [0, -1]] *= 0.5
        columns = parts.reshape(len(spans), 5 * mean.shape[1]), spread, 0.7 * np.log(length / self.rate)
        return np.hstack(columns, dtype=np.float32)
