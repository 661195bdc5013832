"""Where a new healthy person is expected to lie: a prediction interval (Crawford and Garthwaite 2007)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from gftmocap.gait.deviation import MIN_REFERENCE_SUBJECTS
from gftmocap.motion import Array

COVERAGE = 0.95


class Prediction(NamedTuple):
    """For each column: the `expected` value, the controls' `sd` about it, and the ends of the band."""

    expected: Array
    sd: Array
    low: Array
    high: Array


class Band:
    """Each column's line on speed, and people's spread about it. Every subject weighs the same.

    Args:
        values: (2, trials, columns): the controls' trials and their mirror images, so that the band is the
            same for both sides. NaN is passed over.
        subjects: Each trial's subject, numbered from 0.
        speeds: Each trial's speed.
        matched: For each column, whether its line has a slope.
    """

    def __init__(self, values: Array, subjects: NDArray[np.intp], speeds: Array, matched: ArrayLike) -> None:
        known, own = ~np.isnan(values), np.eye(subjects.max() + 1)[subjects].T
        counts = own @ known
        weights = known / np.maximum(counts, 1)[:, subjects] / 2
        people = weights.sum(axis=(0, 1))
        self.people = np.where(people > MIN_REFERENCE_SUBJECTS - 0.25, people, np.nan)

        def total(terms: Array) -> Array:
            return np.asarray(np.sum(weights * np.nan_to_num(terms), axis=(0, 1)))

        speeds = np.nan_to_num(speeds)[:, None]
        self.mean, self.speed = total(values) / self.people, total(speeds) / self.people
        self.speed_range = speeds.min(), speeds.max()
        faster = speeds - self.speed
        squares = total(faster**2)
        self.speed_squares = np.where(np.asarray(matched) & (squares > 1e-12), squares, np.inf)
        self.slope = total(faster * values) / self.speed_squares
        self.freedom = self.people - 1 - np.isfinite(self.speed_squares)

        residuals = values - self.mean - self.slope * faster
        usual = (own @ np.nan_to_num(residuals) / np.maximum(counts, 1))[:, subjects]
        self.between = total(usual**2) / self.freedom
        repeats = known.sum(axis=(0, 1)) - 2 * people
        self.within = np.nansum((residuals - usual) ** 2, axis=(0, 1)) / np.maximum(repeats, 1)
        self.per_trial = total(2 * weights) / self.people
        own_speed = (own @ faster / own.sum(axis=1, keepdims=True))[subjects]
        leverage = 1 / self.people + own_speed**2 / self.speed_squares
        self.left_out = residuals / (1 - np.minimum(leverage, 0.5))
        """Each control's residuals as if the band had been made without them."""

    def expected(self, speeds: Array) -> Array:
        """(trials, columns). Beyond the controls' speeds the line is not followed."""
        return np.asarray(self.mean + self.slope * self._faster(speeds))

    def predict(self, known: NDArray[np.bool_], speeds: Array, one_sided: ArrayLike = False) -> Prediction:
        """For the mean of a new person's trials, of which these values are `known`, (trials, columns).

        The mean of fewer trials than the controls gave is less sure, and so its band is wider.
        """
        known = known | ~known.any(axis=0)
        count = known.sum(axis=0)
        faster = np.sum(self._faster(speeds) * known, axis=0) / count
        expected = self.mean + self.slope * faster
        variance = self.between + self.within * np.maximum(1 / count - self.per_trial, 0)
        unsure = self.between * (1 / self.people + faster**2 / self.speed_squares)
        share = np.where(one_sided, COVERAGE, (1 + COVERAGE) / 2)
        reach = stdtrit(self.freedom, share) * np.sqrt(variance + unsure)
        low = np.where(one_sided, -np.inf, expected - reach) + 0 * reach
        return Prediction(expected, np.sqrt(variance), low, expected + reach)

    def _faster(self, speeds: Array) -> Array:
        return np.asarray(np.clip(np.nan_to_num(speeds), *self.speed_range)[:, None] - self.speed)


def detectable_change(before: Array, after: Array) -> Array:
    """The least difference of two sessions' means, (trials, columns) each, that their trials' spread allows.

    It is NaN unless one of them has two trials.
    """
    counts = np.array([np.sum(~np.isnan(trials), axis=0) for trials in (before, after)], dtype=float)
    counts[:, (counts.min(axis=0) < 1) | (counts.max(axis=0) < 2)] = np.nan
    squares = sum(np.nansum((trials - mean_of(trials)) ** 2, axis=0) for trials in (before, after))
    freedom = counts.sum(axis=0) - 2
    error = np.sqrt(squares / freedom * np.sum(1 / counts, axis=0))
    return np.asarray(stdtrit(freedom, (1 + COVERAGE) / 2) * error)


def mean_of(values: Array, axis: int = 0) -> Array:
    """The mean of those that are known, or NaN."""
    count = np.sum(~np.isnan(values), axis=axis)
    return np.asarray(np.nansum(values, axis=axis) / np.where(count, count, np.nan))


def spread_of(values: Array) -> Array:
    """The standard deviation along the first axis of those that are known; NaN without two."""
    freedom = np.sum(~np.isnan(values), axis=0) - 1
    squares = np.nansum((values - mean_of(values)) ** 2, axis=0)
    return np.asarray(np.sqrt(squares / np.where(freedom > 0, freedom, np.nan)))
