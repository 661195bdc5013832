"""A score on the user's own scale."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from gftmocap.errors import MotionError
from gftmocap.learning.calibration import conformal_reach
from gftmocap.motion import Array
from gftmocap.quality.learning.estimator import Attempts, Exercises, QualityEstimator, unpaired
from gftmocap.quality.learning.examples import Examples
from gftmocap.quality.learning.learners import BY_EXTENT, KernelRidge
from gftmocap.quality.learning.paper_machine import PaperMachine
from gftmocap.quality.manifests import numbers


class QualityScorer(RegressorMixin, QualityEstimator):
    """Scores a performance of an exercise as the examples were scored, with an interval.

    It is kernel ridge regression on the scores' ranks, so any scale serves, and no answer leaves the range
    of the examples. The interval comes from the errors on left-out subjects.

    Args:
        preset: "celiktutan2013" for the paper's support vector regression on matching energies.
        graph: The skeleton graph of the Fourier coefficients, on standard joints. The preset uses none.
        either_side: Whether a movement and its mirror image get the same answer. The preset ignores it.
        random_state: Seeds the preset; the default method draws nothing.

    Examples:
        >>> sizes = [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
        >>> squats = [gm.synthetic.exercise(amplitude=size) for size in sizes]
        >>> scorer = gm.QualityScorer().fit(squats, [10 * size for size in sizes], groups=range(7))
        >>> shallow, deep = scorer.predict([gm.synthetic.exercise(amplitude=size) for size in (0.55, 0.95)])
        >>> print(shallow < 7 < deep)
        True
    """

    _SCORES = True

    def fit(
        self,
        motions: Attempts,
        scores: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        exercises: Exercises = None,
    ) -> Self:
        """Learn from scored examples.

        Args:
            motions: The recordings.
            scores: A number for each.
            groups: Each one's subject. Give it, or intervals are too narrow for new people.
            exercises: Each one's exercise, to hold a model for each. `predict` then needs them too.
                Every method also takes pairs (motion, exercise) for the motions.
        """
        listed, exercises = unpaired(motions, exercises)
        return self._fit(listed, numbers(scores, [motion.name for motion in listed]), groups, exercises)

    def _learn(self, examples: Examples, views: Array) -> dict[str, Any]:
        levels, codes, counts = np.unique(examples.values, return_inverse=True, return_counts=True)
        if len(levels) < 2:
            raise MotionError(f"Every example has the score {levels[0]:g}, so there is nothing to learn.")
        if not (groups := examples.subjects.folds(None)).any():
            raise MotionError(f"{examples.one_take()}, so nothing shows how well another would be scored.")
        learned: dict[str, KernelRidge | PaperMachine] = {}
        if not examples.paper_bodies:
            marks = (np.cumsum(counts) - counts / 2) / counts.sum() - 0.5
            learned["ridge"], held_out = KernelRidge.fit(
                views, marks[codes], groups, np.ones(len(codes)), BY_EXTENT
            )
        else:
            marks = (levels - levels[0]) / np.ptp(levels) - 0.5
            data = examples.paper_bodies, marks[codes], examples.subjects
            learned["machine"], held_out = PaperMachine.fit(
                *data, classify=False, random_state=self.random_state
            )
        errors = np.sort(np.abs(held_out - marks[codes]))
        return {"scale": np.array([levels, marks]), "errors": errors, **learned}

    def table(self, motions: Attempts, *, exercises: Exercises = None, coverage: float = 0.9) -> pd.DataFrame:
        """DataFrame(path, predicted, low, high, note, repaired). A refused motion's note says why.

        The true score lies from `low` to `high` for about the share `coverage` of new people.
        """
        if not 0 < coverage < 1:
            raise ValueError(f"coverage must lie between 0 and 1, such as 0.9, not {coverage}.")
        listed, exercises = unpaired(motions, exercises)
        scores, notes = np.empty((len(listed), 4)), np.empty(len(listed), dtype=object)
        for rows, model, answers in self._answers(listed, exercises):
            levels, marks = np.asarray(model.scale)
            # With too few examples to promise the coverage, the interval is the whole scale.
            reach = conformal_reach(np.asarray(model.errors), coverage)
            scores[rows, :3] = np.interp(answers.values[:, None] + [0, -reach, reach], marks, levels)
            notes[rows], scores[rows, 3] = answers.refusals, answers.repaired
        columns = dict(zip(("predicted", "low", "high"), scores.T[:3], strict=True))
        return pd.DataFrame(
            {"path": [motion.name for motion in listed], **columns, "note": notes, "repaired": scores[:, 3]}
        )

    def predict(self, motions: Attempts, *, exercises: Exercises = None) -> Array:
        """Each motion's score.

        Another exercise, one too damaged to judge, and one that moves under half as far as any example are
        logged and get NaN.
        """
        scores: Array = self.table(motions, exercises=exercises)["predicted"].to_numpy(copy=True)
        return scores

    def predict_interval(
        self, motions: Attempts, *, exercises: Exercises = None, coverage: float = 0.9
    ) -> Array:
        """(motions, 2): the `low` and `high` of `table`."""
        ends: Array = self.table(motions, exercises=exercises, coverage=coverage)[["low", "high"]].to_numpy(
            copy=True
        )
        return ends

    def score(
        self,
        motions: Attempts,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        exercises: Exercises = None,
    ) -> float:
        """R² against the scores `y`. A refused motion counts as their mean, and so explains nothing."""
        listed, exercises = unpaired(motions, exercises)
        truth, predicted = numbers(y, [m.name for m in listed]), self.predict(listed, exercises=exercises)
        predicted[np.isnan(predicted)] = truth.mean()
        return float(r2_score(truth, predicted, sample_weight=sample_weight))
