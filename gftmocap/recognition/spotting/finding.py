"""Finding, timing and counting actions in an uncut recording."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.features.clips import clip_times
from gftmocap.features.uncut import Spans, Uncut
from gftmocap.learning.calibration import Answers
from gftmocap.motion import Array, Motion
from gftmocap.recognition.classifying.spectral_method import SpectralMethod
from gftmocap.recognition.spotting.locator import Locator
from gftmocap.recognition.spotting.scanning import scanned_spans
from gftmocap.recognition.spotting.spans import best_apart

_LEAST_RANGE = 0.45  # of the class's usual one
_LEAST_MERIT = 0.55
_BATCH = 2000


def spot(
    method: SpectralMethod, locator: Locator | None, motion: Motion, classes: NDArray[Any], *, mirror: bool
) -> pd.DataFrame:
    """The table of `ActionRecognizer.spot`. Candidate spans come from the locator, or else from scanning."""
    recording = Uncut.of(motion, method.joints)
    if locator is None:
        spans = scanned_spans(method, recording, mirror=mirror)
        answers, ranges = _judged(method, recording, spans, mirror=mirror)
        labels = answers.scores.argmax(axis=1)
        rows = _plausible(method, answers, spans, ranges, recording.rate)
    else:
        spans, labels = locator.find(method.comparer.views, recording)
        answers, rows = _judged(method, recording, spans, mirror=False)[0], np.arange(len(spans))
    labels = labels[rows]
    table = pd.DataFrame(
        {
            "label": classes[labels],
            "start_s": spans[rows, 0] / recording.rate,
            "end_s": spans[rows, 1] / recording.rate,
            "probability": method.calibration.probabilities(answers.scores)[rows, labels],
            "mirrored": answers.mirrored[rows],
        }
    )
    table.insert(1, "repetition", table.groupby("label").cumcount() + 1)
    return table


def _judged(method: SpectralMethod, recording: Uncut, spans: Spans, *, mirror: bool) -> tuple[Answers, Array]:
    """The answer for each span, and its range of movement."""
    nothing = (
        np.empty((0, method.labels.max() + 1)),
        np.empty((0, len(method.labels))),
        np.empty(0, dtype=bool),
    )
    answers, ranges = [Answers(*nothing)], [np.empty(0)]
    for start in range(0, len(spans), _BATCH):
        clips = recording.clips(spans[start : start + _BATCH])
        answers.append(method.answer_clips(clips, mirror=mirror))
        ranges.append(_ranges(clips))
    return Answers(*map(np.concatenate, zip(*answers, strict=True))), np.concatenate(ranges)


def _ranges(clips: Array) -> Array:
    return np.asarray(np.sqrt(clips[:, :, 0, :-1].var(axis=1).sum(axis=(1, 2))) + 1e-3)


def _plausible(
    method: SpectralMethod, answers: Answers, spans: Spans, ranges: Array, rate: float
) -> NDArray[np.intp]:
    """The separate spans that are like their class, and not much smaller or shorter than its examples."""
    labels, distances = answers.scores.argmax(axis=1), answers.nearest(method.labels)[1]
    usual = pd.DataFrame({"range": _ranges(method.clips), "s": np.ptp(clip_times(method.clips), 1) + 1e-3})
    sizes = (
        np.column_stack([ranges, np.diff(spans) / rate])
        / usual.groupby(method.labels).median().to_numpy()[labels]
    )
    merit = answers.scores.max(axis=1) + np.minimum(np.log(sizes), 0) @ [0.3, 0.2]
    examples = np.bincount(method.labels).max()  # few examples give lower scores
    enough = merit >= _LEAST_MERIT * min(1.0, 1.4 * examples / (examples + 3))
    likely = np.flatnonzero(
        enough & (sizes[:, 0] >= _LEAST_RANGE) & method.calibration.known(answers.scores, distances)
    )
    return np.asarray(likely[best_apart(spans[likely], (merit - 0.25 * distances)[likely])])
