"""Where and when on the body: evidence pooled over each joint's neighbours in the skeleton and in time.

This is a scan statistic on the product of the skeleton graph and the cycle. Each place is the joint, those
that share a bone with it, and the steps of the cycle before and after; its test is of that neighbourhood.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from gftmocap.motion import Array
from gftmocap.study.models import Model, Scores

STEP_PCT = 5
"""The cycle is cut into steps of this length."""

_Values = TypeVar("_Values", Array, Scores)


class BodyMap(NamedTuple):
    """What the test over joints × cycle takes.

    Attributes:
        moves: (rows, joints, steps, 3): each joint's displacement from the pelvis's in each step, or NaN.
        bones: (joints, joints): 1 where two share an edge, and on the diagonal.
        share: Each place's share of the error rate.
    """

    joints: Sequence[str]
    moves: Array
    bones: Array
    share: float


class Scan:
    """A model of a body's moves, which scores each (joint, step) in place of each column."""

    def __init__(self, model: Model, bones: Array) -> None:
        self._model, self._bones, self.paired = model, bones.astype(np.float32), model.paired
        columns = 1.0 * model.testable[:, None]
        self.testable = columns.reshape(-1, 3).any(axis=1)
        self._counts = np.maximum(self._pooled(columns.astype(np.float32)), 1)
        # Twice a surprise is about χ² with one degree of freedom, and two have the covariance 2 r². So a sum
        # is about a scaled χ². No draw changes r, so an error here costs power and never the level.
        unit = model.unit_values / (np.linalg.norm(model.unit_values, axis=1, keepdims=True) + 1e-30)
        steps = unit.reshape(len(bones), -1, 3, unit.shape[1]).swapaxes(0, 1)
        near = np.concatenate([np.roll(steps, shift, axis=0) for shift in (-1, 0, 1)], axis=2)
        places = (near[:, joints > 0].reshape(len(near), -1, unit.shape[1]) for joints in bones)
        overlap = np.reshape([np.square(own @ own.mT).sum(axis=(1, 2)) for own in places], (-1, 1))
        self._df = np.maximum(self._counts**2 / np.maximum(overlap, 1), 1)

    def evidence(self) -> Array:
        """As `Model.evidence`, for each place."""
        return self._scored(np.nan_to_num(self._model.evidence())[:, None])[:, 0]

    def surprise(self, draws: Array, *, flip: bool) -> Scores:
        """As `Model.surprise`, for each place."""
        return self._scored(self._model.surprise(draws, flip=flip))

    def _pooled(self, scores: _Values) -> _Values:
        """(joints × steps, …): the sums of (joints × steps × 3, …) over each place's neighbourhood."""
        own = (scores[::3] + scores[1::3] + scores[2::3]).reshape(len(self._bones), -1, scores.shape[1])
        own += np.roll(own, 1, axis=1) + np.roll(own, -1, axis=1)
        pooled: _Values = (self._bones @ own.reshape(len(own), -1)).reshape(-1, scores.shape[1])
        return pooled

    def _scored(self, scores: _Values) -> _Values:
        """Back on the scale of one column's surprise, by Fisher's √(2χ²) − √(2ν − 1) ≈ z."""
        z = np.sqrt(self._pooled(scores) * (4 * self._df / self._counts)) - np.sqrt(2 * self._df - 1)
        surprise: _Values = np.square(np.maximum(z, 0)) / 2
        return surprise
