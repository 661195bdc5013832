"""Finding actions with a model that has learned their edges, and what is no action, from uncut recordings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.uncut import Spans, Uncut
from gftmocap.features.views import Views
from gftmocap.labels import Codes
from gftmocap.learning.distances import squared_distances
from gftmocap.learning.stored import checked
from gftmocap.motion import Array
from gftmocap.recognition.spotting.decoding import Decoder
from gftmocap.recognition.spotting.summaries import SpanSummaries

_STEPS = 8  # places at which a span or a window is tried, within its own length


@dataclass(frozen=True, eq=False)
class Locator:
    """Scores a span by how well it covers an action of each class, as the mean of two kernel regressions.

    One judges the span as a whole. The other judges each moment from the window about it; see `filling`.

    Attributes:
        durations: The lengths of span that are tried, in seconds.
        window_s: The length of a moment's window, which is that of a typical action.
        landmarks: (landmarks, dimensions): summaries of training spans.
        width: The kernel's squared width.
        coefficients: (2, landmarks, classes): for spans, and for moments.
        decoder: Chooses the actions among the scored spans.
    """

    durations: Array
    window_s: float
    landmarks: NDArray[np.float32]
    width: float
    coefficients: Array
    decoder: Decoder

    def find(self, views: Views, recording: Uncut) -> tuple[Spans, Codes]:
        """The separate spans that are actions, in time order, and each one's class."""
        spans, summaries = candidate_spans(recording, self.durations), SpanSummaries(views, recording)
        wholes = np.vstack([self.kernel(part) @ self.coefficients[0] for part in summaries.of(spans)])
        frames, kernel = self.moments(summaries, recording)
        scores = (wholes + filling(spans, frames, kernel @ self.coefficients[1])) / 2
        rows, labels = self.decoder.choose(spans, scores)
        return spans[rows], labels

    def moments(self, summaries: SpanSummaries, recording: Uncut) -> tuple[Codes, NDArray[np.float32]]:
        """Evenly spaced frames, and the kernel of the window about each."""
        count, half = len(recording.frames), max(3, round(self.window_s * recording.rate / 2))
        frames = np.arange(0, count, max(1, 2 * half // _STEPS))
        windows = np.clip(frames[:, None] + [-half, half], 0, count - 1).astype(np.intp)
        if count < 4:
            return frames, np.zeros((len(frames), len(self.landmarks)), dtype=np.float32)
        return frames, np.vstack([self.kernel(part) for part in summaries.of(windows)])

    def kernel(self, summaries: NDArray[np.float32]) -> NDArray[np.float32]:
        """(summaries, landmarks): their likeness, from 0 to 1."""
        return np.asarray(np.exp(-squared_distances(summaries, self.landmarks) / self.width))

    @classmethod
    def from_state(cls, state: dict[str, Any], views: Views, clip: Array, n_classes: int) -> Locator:
        """Check and rebuild a stored locator, whose summaries must be those of these views of a clip."""
        sample = Uncut(clip, views.joints, 1.0, np.ones(len(clip), dtype=bool))
        size = next(SpanSummaries(views, sample).of(np.array([[0, 3]]))).shape[1]
        landmarks = checked(state["landmarks"], "f", None, size).astype(np.float32)
        durations = checked(state["durations"], "f", None)
        window_s, width = (float(checked(state[name], "f")) for name in ("window_s", "width"))
        if len(durations) > 200 or min(durations.min(), window_s, width) <= 0:
            raise ValueError("its spans are impossible")
        coefficients = checked(state["coefficients"], "f", 2, len(landmarks), n_classes)
        decoder = Decoder.from_state(state["decoder"], n_classes)
        return cls(durations, window_s, landmarks, width, coefficients, decoder)


def candidate_spans(recording: Uncut, durations: Array) -> Spans:
    """Usable spans of these lengths in seconds, at `_STEPS` places within their length."""
    count = len(recording.frames)
    lengths = np.unique(np.clip(np.round(durations * recording.rate), 3, max(3, count - 1)).astype(int))
    spans = np.vstack([np.arange(0, count - n, max(2, n // _STEPS))[:, None] + [0, n] for n in lengths])
    return np.asarray(spans[recording.usable(spans)])


def filling(spans: Spans, frames: Codes, shares: NDArray[np.floating]) -> Array:
    """(spans, classes): a soft intersection over union with the moments in and near each span.

    `shares` (frames, classes) says how surely each class is under way at those frames. A span scores well if
    its class fills it, and does not go on for half a length either side.
    """
    every = np.arange(max(frames[-1], spans.max(initial=0)) + 1)
    totals = np.column_stack([np.interp(every, frames, own.clip(0, 1)).cumsum() for own in shares.T])
    lengths = np.diff(spans)
    near = np.clip(spans + lengths // 2 * [-1, 1], 0, every[-1])
    inside, about = (totals[edges[:, 1]] - totals[edges[:, 0]] for edges in (spans, near))
    return np.asarray(inside / (lengths + about - inside))
