"""Probabilities, the answer "unknown" and intervals, learned on subjects that were left out."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from gftmocap.labels import Codes
from gftmocap.learning.stored import checked
from gftmocap.motion import Array

_USUAL_SHARPNESS = 16.0
_MISSED = 0.025  # the share of rightly named clips that each of the two limits may call unknown
_TIGHTEST_DISTANCE, _LOOSEST_GUESS = 0.75, 1.2
_TIGHTEST_SCORE_LIMIT = 0.5


class Answers(NamedTuple):
    """What a method says of some clips.

    Attributes:
        scores: (clips, classes); the highest wins.
        distances: (clips, examples). About 1 separates a movement's variants from other movements.
        mirrored: (clips,): whether the clip was clearly done with the other side.
    """

    scores: Array
    distances: Array
    mirrored: NDArray[np.bool_]

    def nearest(self, labels: Codes) -> tuple[Codes, Array]:
        """The nearest example of each clip's winning class, and its distance, given the examples' labels."""
        own = np.where(labels == self.scores.argmax(axis=1)[:, None], self.distances, np.inf)
        return own.argmin(axis=1), own.min(axis=1)


@dataclass(frozen=True)
class Calibration:
    """A softmax's sharpness, and the limits within which an answer counts as known."""

    sharpness: float
    least_score: float
    most_distance: float

    @classmethod
    def usual(cls, between: float | None = None) -> Calibration:
        """For when nothing could be left out. `between` is the mean distance between classes' examples."""
        guess = 1.0 if between is None else _TIGHTEST_DISTANCE * between
        return cls(_USUAL_SHARPNESS, 0.0, float(np.clip(guess, _TIGHTEST_DISTANCE, _LOOSEST_GUESS)))

    @classmethod
    def from_state(cls, state: dict[str, float]) -> Calibration:
        """Check and rebuild a stored calibration."""
        return cls(**{key: float(checked(value, "f")) for key, value in state.items()})

    @classmethod
    def fit(
        cls, scores: Array, distances: Array, labels: Codes, *, by_subject: bool, between: float | None = None
    ) -> Calibration:
        """Learn from the scores and winning distances of clips that were left out; NaN scores are ignored.

        One person's repetitions are more alike than two people's, so unless the clips were left out
        `by_subject` they can only blunt the `usual` probabilities and widen its limit.
        """
        tested = ~np.isnan(scores[:, 0])
        scores, distances, labels = scores[tested], distances[tested], labels[tested]
        if not len(labels):
            return cls.usual(between)

        def loss(step: float) -> float:
            """With a prior, as few or flawless results must not be taken for certainty."""
            logs = log_softmax(_USUAL_SHARPNESS * np.exp(step) * scores, axis=1)
            return float(2 * step**2 - logs[np.arange(len(labels)), labels].sum())

        sharpness = _USUAL_SHARPNESS * math.exp(minimize_scalar(loss, bounds=(-3, 3 * by_subject)).x)
        usual, right = cls.usual(between), scores.argmax(axis=1) == labels
        if not right.any():
            return replace(usual, sharpness=sharpness)
        # The medians keep one odd subject from stretching the limits until nothing is unknown.
        tops, distances = scores[right].max(axis=1), distances[right]
        farthest = float(min(np.quantile(distances, 1 - _MISSED), 2 * np.median(distances)))
        if not by_subject:
            return cls(sharpness, 0.0, max(farthest, usual.most_distance))
        lowest = float(max(np.quantile(tops, _MISSED), np.median(tops) / 2))
        return cls(sharpness, min(lowest, _TIGHTEST_SCORE_LIMIT), max(farthest, _TIGHTEST_DISTANCE))

    def probabilities(self, scores: Array) -> Array:
        """(clips, classes), each row summing to 1."""
        return np.asarray(softmax(self.sharpness * scores, axis=1))

    def known(self, scores: Array, distances: Array) -> NDArray[np.bool_]:
        """Whether each clip is like its winning class, given its distance to that class."""
        return np.asarray((scores.max(axis=1) >= self.least_score) & (distances <= self.most_distance))


def conformal_reach(errors: Array, coverage: float) -> float:
    """The size that a new error stays within with the probability `coverage`, from sorted left-out errors.

    It is infinite if there are too few of them to promise that.
    """
    return float(np.append(errors, np.inf)[math.ceil(coverage * (len(errors) + 1)) - 1])
