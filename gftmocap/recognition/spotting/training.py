"""Learning a `Locator` from labelled uncut recordings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.features.uncut import Spans, Uncut
from gftmocap.features.views import Views
from gftmocap.labels import Codes
from gftmocap.learning.distances import squared_distances
from gftmocap.learning.ridge import Ridge
from gftmocap.motion import Array
from gftmocap.recognition.examples import Segments
from gftmocap.recognition.spotting.decoding import FAINTEST, Decoder, Trial
from gftmocap.recognition.spotting.locator import Locator, candidate_spans, filling
from gftmocap.recognition.spotting.spans import overlaps
from gftmocap.recognition.spotting.summaries import SpanSummaries

_DRAWN = 4000  # spans; a quarter become landmarks, and up to three times as many lookalikes join them
_PENALTY = 0.1
_GROWTH = 1.25  # from one length of span to the next


class Take(NamedTuple):
    """A recording, its segments (start, end) in seconds, their classes one-hot, and its fold."""

    recording: Uncut
    segments: Array
    classes: NDArray[np.bool_]
    fold: int

    def cover(self, spans: Spans) -> Array:
        """(spans, classes): the best intersection over union with a segment of each class."""
        shares = overlaps(spans / self.recording.rate, self.segments)
        return np.column_stack([shares[:, own].max(axis=1, initial=0) for own in self.classes.T])

    def under_way(self, frames: Codes) -> Array:
        """(frames, classes): 1 where a frame lies in a segment of the class, and else 0."""
        times = frames[:, None] / self.recording.rate
        return np.asarray(
            ((times >= self.segments[:, 0]) & (times <= self.segments[:, 1])) @ self.classes, float
        )

    def order(self) -> Codes:
        """The segments' classes in time order."""
        return np.asarray(self.classes.argmax(axis=1)[self.segments[:, 0].argsort()])


def _takes(segments: Segments, labels: Codes) -> list[Take]:
    """The recordings, in folds by subject, or by recording if need be."""
    classes, folds, takes = np.eye(labels.max() + 1, dtype=bool)[labels], segments.subjects.folds(), []
    for number, body in enumerate(segments.recordings):
        rows, recording = segments.owners == number, Uncut.of(body, body.rough.joints)
        takes.append(Take(recording, segments.times[rows], classes[rows], folds[rows][0]))
    return takes


class _Candidates:
    """The `candidate_spans` of all the takes, a row each, with their take and wanted scores."""

    def __init__(self, views: Views, takes: Sequence[Take], durations: Array) -> None:
        self.views, self.takes = views, takes
        spans = [candidate_spans(take.recording, durations) for take in takes]
        self.spans = np.vstack(spans)
        self.owners = np.repeat(np.arange(len(takes)), [len(own) for own in spans])
        self.cover = np.vstack([take.cover(own) for take, own in zip(takes, spans, strict=True)])
        self.wanted = np.clip((self.cover - 0.4) / 0.4, 0, 1)
        if not self.wanted.any():
            raise MotionError("The segments are too short, or too full of gaps, to learn their edges from.")

    def draw(self, random_state: int) -> Codes:
        """Some rows, in random order. Spans on an action are rare, so they get half of the odds."""
        odds, rng = self.wanted.max(axis=1), np.random.default_rng(random_state)
        odds += odds.mean()
        return rng.choice(len(odds), min(_DRAWN, len(odds)), replace=False, p=odds / odds.sum())

    def summaries(self, rows: Codes) -> Iterator[NDArray[np.float32]]:
        """The summaries of ascending rows, a batch at a time."""
        for owner in np.unique(self.owners[rows]):
            own = self.spans[rows[self.owners[rows] == owner]]
            yield from SpanSummaries(self.views, self.takes[owner].recording).of(own)

    def kernel(self, rows: Codes, locator: Locator) -> Array:
        """(rows, landmarks) for ascending rows."""
        return np.vstack([locator.kernel(part) for part in self.summaries(rows)], dtype=np.float64)


def fit_locator(
    views: Views, segments: Segments, labels: Codes, *, learn_order: bool, random_state: int
) -> Locator:
    """Learn from random spans, then also from all that look like actions; fit the decoder by fold."""
    takes = _takes(segments, labels)
    lengths = np.vstack([np.diff(each.segments).clip(3 / each.recording.rate) for each in takes])
    steps = np.log(lengths.max() / lengths.min()) / np.log(_GROWTH)
    durations = lengths.min() * _GROWTH ** np.arange(-1, np.ceil(steps) + 1)
    candidates = _Candidates(views, takes, durations)
    drawn = candidates.draw(random_state)

    landmarks = np.vstack(list(candidates.summaries(np.sort(drawn[: -(-len(drawn) // 4)]))))
    width = float(squared_distances(landmarks, landmarks).mean()) + 1e-9
    locator = Locator(durations, float(np.median(lengths)), landmarks, width, np.empty(0), Decoder())
    penalty = _PENALTY * locator.kernel(landmarks) + np.finfo(np.float32).eps * len(landmarks) * np.eye(
        len(landmarks)
    )

    rows = _with_lookalikes(np.sort(drawn), candidates, locator, penalty)
    kernel = candidates.kernel(rows, locator)
    wholes = Ridge(kernel, candidates.wanted[rows], penalty)
    frames, kernels = zip(
        *(locator.moments(SpanSummaries(views, each.recording), each.recording) for each in takes),
        strict=True,
    )
    under_way = np.vstack([take.under_way(own) for take, own in zip(takes, frames, strict=True)])
    moments = Ridge(np.vstack(kernels, dtype=np.float64), under_way, penalty)

    folds, owners, trials = np.array([take.fold for take in takes]), candidates.owners[rows], []
    for fold in np.unique(folds) if np.ptp(folds) else ():
        for_wholes = wholes.without(folds[owners] == fold)
        for_moments = moments.without(np.repeat(folds, [len(own) for own in frames]) == fold)
        for i in np.flatnonzero(folds == fold).tolist():
            here = owners == i
            spans, hits = candidates.spans[rows[here]], candidates.cover[rows[here]] >= 0.5
            scores = (kernel[here] @ for_wholes + filling(spans, frames[i], kernels[i] @ for_moments)) / 2
            trials.append(Trial(spans, scores, hits, takes[i].order(), fold))
    decoder = Decoder.fit(trials, learn_order=learn_order) if trials else Decoder()
    return replace(
        locator, coefficients=np.array([wholes.coefficients, moments.coefficients]), decoder=decoder
    )


def _with_lookalikes(drawn: Codes, candidates: _Candidates, locator: Locator, penalty: Array) -> Codes:
    """The drawn rows, and those that a regression on them alone takes most for actions."""
    first = Ridge(candidates.kernel(drawn, locator), candidates.wanted[drawn], penalty).coefficients
    parts = candidates.summaries(np.arange(len(candidates.spans)))
    looks = np.concatenate([(locator.kernel(part) @ first.astype(np.float32)).max(axis=1) for part in parts])
    return np.union1d(drawn, np.argsort(-looks)[: min(3 * _DRAWN, (looks > FAINTEST).sum())])
