"""From the scores of a recording's spans to its actions, with or without a learned order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.uncut import Spans
from gftmocap.labels import Codes
from gftmocap.learning.stored import checked
from gftmocap.motion import Array
from gftmocap.recognition.spotting.spans import OVERLAP, best_apart, overlaps

FAINTEST = 0.15
"""The score below which a span is never an action."""

_ORDER_WEIGHT = 0.3
_FOLLOWING = 2 / 3
_WORTHWHILE_F1 = 0.02


class Trial(NamedTuple):
    """A training recording, scored by a model that never saw its fold.

    `scores` and `hits` are (spans, classes); `order` lists the classes of its true segments in time order.
    """

    spans: Spans
    scores: Array
    hits: NDArray[np.bool_]
    order: Codes
    fold: int


@dataclass(frozen=True, eq=False)
class Decoder:
    """Chooses a recording's actions among its scored spans.

    Attributes:
        threshold: The least score of an action, where order is no guide.
        sure: The score of a typical true action. One that reaches it is kept wherever it comes.
        succession: The `log_succession` of the training recordings, or None if their order was no help.
    """

    threshold: float = 0.35
    sure: float = 1.0
    succession: Array | None = None

    @classmethod
    def fit(cls, trials: Sequence[Trial], *, learn_order: bool = True) -> Decoder:
        """Set the limits, and keep the order of actions only if it helps on folds that did not teach it."""
        n_true, n_classes = sum(len(trial.order) for trial in trials), trials[0].scores.shape[1]
        peaks = [(trial, _peaks(trial.spans, trial.scores)) for trial in trials]
        scores = np.concatenate([trial.scores[found] for trial, found in peaks])
        hits = np.concatenate([trial.hits[found] for trial, found in peaks])
        if not hits.any():
            return cls()
        thresholds = np.linspace(FAINTEST, 1)
        kept = scores >= thresholds[:, None]
        f1 = 2 * (kept & hits).sum(axis=1) / (n_true + kept.sum(axis=1))
        free = cls(
            float(np.median(thresholds[f1 >= f1.max() - _WORTHWHILE_F1])), float(np.median(scores[hits]))
        )
        if not learn_order:
            return free
        ordered_hits: list[bool] = []
        for trial in trials:
            others = log_succession((t.order for t in trials if t.fold != trial.fold), n_classes)
            ordered_hits.extend(
                trial.hits[replace(free, succession=others).choose(trial.spans, trial.scores)]
            )
        if 2 * sum(ordered_hits) / (n_true + len(ordered_hits)) < f1.max() + _WORTHWHILE_F1:
            return free
        return replace(free, succession=log_succession((trial.order for trial in trials), n_classes))

    def choose(self, spans: Spans, scores: Array) -> tuple[Codes, Codes]:
        """The rows of the spans that are actions, in time order, and each one's class.

        The learned order is used only for a recording whose plain detections mostly agree with it.
        """
        rows, labels = _peaks(spans, scores)
        enough = scores[rows, labels] >= self.threshold
        rows, labels = rows[enough], labels[enough]
        if self.succession is None or not len(rows):
            return rows, labels
        path, classes = best_path(spans, scores - FAINTEST, _ORDER_WEIGHT * self.succession)
        agreed = ((overlaps(spans[rows], spans[path]) > 0) & (labels[:, None] == classes)).any(axis=1)
        if agreed.mean() < _FOLLOWING:
            return rows, labels
        sure = scores[rows, labels] >= self.sure
        rows, labels = np.concatenate([path, rows[sure]]), np.concatenate([classes, labels[sure]])
        apart = best_apart(spans[rows], scores[rows, labels])
        return rows[apart], labels[apart]

    @classmethod
    def from_state(cls, state: dict[str, Any], n_classes: int) -> Decoder:
        """Check and rebuild a stored decoder."""
        threshold, sure = (float(checked(state[name], "f")) for name in ("threshold", "sure"))
        if state["succession"] is None:
            return cls(threshold, sure)
        return cls(threshold, sure, checked(state["succession"], "f", n_classes + 1, n_classes + 1))


def log_succession(orders: Iterable[Codes], n_classes: int) -> Array:
    """The smoothed log probability that a row's class is followed by a column's. The last is start or end."""
    counts = np.full((n_classes + 1, n_classes + 1), 1 / n_classes)  # Perks's prior: one observation a row
    for order in orders:
        np.add.at(counts, (np.r_[n_classes, order], np.r_[order, n_classes]), 1)
    return np.asarray(np.log(counts / counts.sum(axis=1, keepdims=True)))


def best_path(spans: Spans, gains: Array, steps: Array) -> tuple[Codes, Codes]:
    """The rows and classes of the separate spans whose positive `gains` and `steps` add up to most.

    This is a semi-Markov Viterbi search in which the time between spans is free. `gains` is (spans, classes),
    and `steps` is laid out as `log_succession`.
    """
    start = gains.shape[1]
    cores = spans + OVERLAP / 2 * np.diff(spans) * [1, -1]
    rows = np.flatnonzero(gains.max(axis=1) > 0)
    rows = rows[np.argsort(cores[rows, 1], kind="stable")]
    earlier = np.searchsorted(cores[rows, 1], cores[rows, 0], side="right")
    best = np.full((len(rows) + 1, start + 1), -np.inf)  # among the first i spans, by the last class
    best[:, start] = 0
    for i, own in enumerate(np.where(gains[rows] > 0, gains[rows], -np.inf)):
        arriving = (best[earlier[i], :, None] + steps[:, :start]).max(axis=0)
        best[i + 1, :start] = np.maximum(best[i, :start], arriving + own)
    count, label, path = len(rows), start, []
    while (label := int((best[count] + steps[:, label]).argmax())) != start:
        last = np.searchsorted(best[:, label], best[count, label]) - 1
        path.append((rows[last], label))
        count = earlier[last]
    chosen = np.array(path[::-1], dtype=np.intp).reshape(-1, 2)
    return chosen[:, 0], chosen[:, 1]


def _peaks(spans: Spans, scores: Array) -> tuple[Codes, Codes]:
    """The rows of the separate best spans, and their classes."""
    likely = np.flatnonzero(scores.max(axis=1) > FAINTEST)
    rows = likely[best_apart(spans[likely], scores[likely].max(axis=1))]
    return rows, scores[rows].argmax(axis=1)
