"""Finding, timing and counting actions in an uncut recording."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.features.clips import clip_times
from gftmocap.features.uncut import Spans, Uncut
from gftmocap.labels import Codes
from gftmocap.learning.batches import batches
from gftmocap.learning.calibration import Answers
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe, prepare
from gftmocap.recognition.classifying.regression import learned_share
from gftmocap.recognition.classifying.spectral_method import SpectralMethod
from gftmocap.recognition.spotting.counting import sets_of
from gftmocap.recognition.spotting.locator import Locator
from gftmocap.recognition.spotting.scanning import scanned_spans
from gftmocap.recognition.spotting.spans import best_apart

_LEAST_MERIT = 0.12
_SHARE_OF_BEST = 0.6
_UNLIKE = 0.25  # what a span loses for each factor e that it is too small or short, and for its distance


def uncut_recipe(clips: Recipe) -> Recipe:
    """How a model whose clips have this recipe prepares a whole recording."""
    return replace(clips, trim="none")


def spot(
    method: SpectralMethod, locator: Locator | None, motion: Motion, classes: NDArray[Any], *, mirror: bool
) -> pd.DataFrame:
    """The table of `ActionRecognizer.spot`. Candidate spans come from the locator, or else from scanning."""
    body = prepare(motion, uncut_recipe(method.recipe), method.joints)
    recording = Uncut.of(body, method.joints)
    if locator is None:
        spans = scanned_spans(method, recording, mirror=mirror)
        answers, ranges = _judged(method, recording, spans, mirror=mirror)
        rows = _plausible(method, answers, spans, ranges, recording.rate)
        spans, labels = spans[rows], answers.scores.argmax(axis=1)[rows]
    else:
        (spans, labels), mirror = locator.find(method.metric.views, recording), False
    spans, labels = _counted(method, recording, spans, labels, mirror=mirror)
    answers = _judged(method, recording, spans, mirror=mirror)[0]
    table = pd.DataFrame(
        {
            "label": classes[labels],
            "start_s": spans[:, 0] / recording.rate,
            "end_s": spans[:, 1] / recording.rate,
            "probability": method.calibration.probabilities(answers.scores)[np.arange(len(spans)), labels],
            "mirrored": answers.mirrored,
            "repaired": body.repaired,
        }
    )
    table.insert(1, "repetition", table.groupby("label").cumcount() + 1)
    return table


def _counted(
    method: SpectralMethod, recording: Uncut, spans: Spans, labels: Codes, *, mirror: bool
) -> tuple[Spans, Codes]:
    """Each set as its laps that are known as its class, and any of its spans that those leave out."""
    kept, named = [spans[:0]], [labels[:0]]
    for rows, laps in sets_of(method, recording, spans, labels, mirror=mirror):
        laps = laps[
            _judged(method, recording, laps, mirror=mirror)[0].scores.argmax(axis=1) == labels[rows[0]]
        ]
        middles = spans[rows].mean(axis=1)[:, None]
        own = np.concatenate(
            [laps, spans[rows][~((middles >= laps[:, 0]) & (middles <= laps[:, 1])).any(axis=1)]]
        )
        kept.append(own[np.argsort(own[:, 0])])
        named.append(np.full(len(own), labels[rows[0]]))
    return np.concatenate(kept), np.concatenate(named)


def _judged(method: SpectralMethod, recording: Uncut, spans: Spans, *, mirror: bool) -> tuple[Answers, Array]:
    """The answer for each span, and its range of movement."""
    nothing = (
        np.empty((0, method.labels.max() + 1)),
        np.empty((0, len(method.labels))),
        np.empty(0, dtype=bool),
    )
    answers, ranges = [Answers(*nothing)], [np.empty(0)]
    for clips in map(recording.clips, batches(spans)):
        answers.append(method.answer(clips, mirror=mirror))
        ranges.append(_ranges(clips))
    return Answers(*map(np.concatenate, zip(*answers, strict=True))), np.concatenate(ranges)


def _ranges(clips: Array) -> Array:
    return np.asarray(np.sqrt(clips[:, :, 0, :-1].var(axis=1).sum(axis=(1, 2))) + 1e-9)


def _plausible(
    method: SpectralMethod, answers: Answers, spans: Spans, ranges: Array, rate: float
) -> NDArray[np.intp]:
    """The separate spans that are like their class, and not much smaller or shorter than its examples.

    Someone who is unlike the examples scores low throughout, in every class. So a span's merit is its lead
    over the runner-up, and it is held against the best of its class in the same recording.
    """
    labels, distances = answers.scores.argmax(axis=1), answers.nearest(method.labels)[1]
    usual = pd.DataFrame({"range": _ranges(method.clips), "s": np.ptp(clip_times(method.clips), 1) + 1e-9})
    sizes = (
        np.column_stack([ranges, np.diff(spans) / rate])
        / usual.groupby(method.labels).median().to_numpy()[labels]
    )
    second, first = np.sort(np.pad(answers.scores, ((0, 0), (1, 0))), axis=1)[:, -2:].T
    merit = first - second + _UNLIKE * np.minimum(np.log(sizes), 0).sum(axis=1)
    merit[distances > max(method.calibration.most_distance, 1)] = -np.inf
    best = pd.Series(merit).groupby(labels).transform("max").to_numpy()
    least = _LEAST_MERIT * learned_share(np.bincount(method.labels)).max()
    likely = np.flatnonzero(merit >= np.maximum(least, _SHARE_OF_BEST * best))
    return np.asarray(likely[best_apart(spans[likely], (merit - _UNLIKE * distances)[likely])])
