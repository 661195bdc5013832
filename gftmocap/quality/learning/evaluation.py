"""Testing a classifier or a scorer on subjects that it has not seen."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import clone

from gftmocap.labels import encoded
from gftmocap.learning.evaluation import Tested, predictions_of, subject_interval
from gftmocap.learning.splits import Rows, splits_of
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.quality.learning.classifier import QualityClassifier
from gftmocap.quality.learning.scorer import QualityScorer
from gftmocap.quality.manifests import numbers, verdicts


class QualityEvaluation(Tested):
    """The answers on unseen subjects.

    Attributes:
        predictions: A row for each time that a recording was tested: `split` from 1, `subject`, `label` (the
            exercise), the true `correct` or `score`, and the columns of the estimator's `table`.
    """

    @property
    def per_exercise(self) -> pd.DataFrame:
        """A row of measures for each exercise."""
        rows = [{"label": label} | _measures(table) for label, table in self.predictions.groupby("label")]
        return pd.DataFrame(rows)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The measures over all exercises. `low` and `high` bound the first, by resampling subjects (95%).

        A classifier has `accuracy`, where a refusal counts as the answer "wrong". A scorer has `spearman`,
        the mean over exercises, and the `coverage` of its 90% intervals, both without refused recordings.
        """
        table = self.predictions
        measures = _measures(table)
        if "correct" in table:
            return self._accuracy(_right(table)) | measures | self._sizes
        low, high = subject_interval(_mean_spearman(table), table["subject"])
        return {"spearman": measures["spearman"], "low": low, "high": high} | measures | self._sizes

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name."""
        summary = pd.DataFrame([self.summary])
        return {"summary": summary, "per_exercise": self.per_exercise, "predictions": self.predictions}

    def __repr__(self) -> str:
        (name, value), (_, low), (_, high), *_ = self.summary.items()
        return (
            f"<QualityEvaluation: {name} {value:.3f} ({low:.3f}–{high:.3f}), {len(self.predictions)} tests>"
        )

    def _repr_html_(self) -> str:
        return self._html(self.summary, self.per_exercise)


def _right(table: pd.DataFrame) -> pd.Series:
    return (table["decision"] > 0) == table["correct"]


def _mean_spearman(table: pd.DataFrame) -> Any:
    pairs, labels = table[["score", "predicted"]].to_numpy(), pd.factorize(table["label"])[0]
    labels = np.where(np.isnan(pairs[:, 1]), -1, labels)

    def statistic(rows: Rows) -> float:
        each = [_spearman(pairs[rows[labels[rows] == label]]) for label in range(labels.max() + 1)]
        defined = [value for value in each if value == value]
        return float(np.mean(defined)) if defined else np.nan

    return statistic


def _spearman(pairs: Array) -> float:
    if len(pairs) < 2 or not np.ptp(pairs, axis=0).all():
        return np.nan
    a, b = (rankdata(pairs, axis=0) - (len(pairs) + 1) / 2).T
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def _measures(table: pd.DataFrame) -> dict[str, float]:
    everything, judged = np.arange(len(table)), table[table["note"] == ""]
    counts = {"tests": len(table), "refused": len(table) - len(judged)}
    if "correct" in table:
        passed = table["decision"] > 0
        return {
            "accuracy": float(_right(table).mean()),
            "correct_passed": float(passed[table["correct"]].mean()),
            "wrong_caught": float(1 - passed[~table["correct"]].mean()),
        } | counts
    return {
        "spearman": _mean_spearman(table)(everything),
        "mean_error": float((judged["predicted"] - judged["score"]).abs().mean()),
        "coverage": float(judged["score"].between(judged["low"], judged["high"]).mean()),
        "interval_width": float((judged["high"] - judged["low"]).mean()),
    } | counts


def evaluate_quality(
    estimator: QualityClassifier | QualityScorer,
    motions: Iterable[Motion],
    targets: ArrayLike,
    groups: ArrayLike,
    *,
    exercises: ArrayLike | None = None,
    split: str | Iterable[Any] = "kfold",
    correct_only: bool = False,
    random_state: int = 0,
) -> QualityEvaluation:
    """Train and test a copy of an estimator on each of the `recognition.subject_splits` of `groups`.

    Args:
        estimator: A classifier or a scorer.
        motions: The recordings.
        targets: Whether each is correct, or its score.
        groups: Each one's subject.
        exercises: Each one's exercise, if there are several.
        split: As for `recognition.subject_splits`.
        correct_only: Train a classifier on the correct examples alone.
        random_state: Seeds the splits.

    Examples:
        >>> motions, table = gm.synthetic.exercise_cohort(n_subjects=4, n_trials=2, exercises=["squat"])
        >>> motions[1::2] = [gm.perturb(motion, less_range=0.4) for motion in motions[1::2]]
        >>> result = gm.quality.evaluate_quality(
        ...     gm.QualityClassifier(), motions, [1, 0] * 4, table["subject"], split="loso"
        ... )
        >>> print(result.summary["accuracy"])
        1.0
    """
    listed = motion_list(motions)
    labels = (
        np.full(len(listed), "") if exercises is None else np.take(*encoded(exercises, listed, "exercise"))
    )
    subjects = Subjects.of(groups, listed)
    classify = isinstance(estimator, QualityClassifier)
    if correct_only and not classify:
        raise ValueError("Only a classifier can learn from correct examples alone.")
    truth: Any = (
        verdicts(np.take(*encoded(targets, listed, "verdict")))
        if classify
        else numbers(targets, [motion.name for motion in listed])
    )

    def answer(train: Rows, test: Rows) -> pd.DataFrame:
        rows = train[truth[train]] if correct_only else train
        learned, tested = (None if exercises is None else labels[part] for part in (rows, test))
        model = clone(estimator).fit(
            [listed[r] for r in rows], truth[rows], subjects.people[rows], exercises=learned
        )
        table: pd.DataFrame = model.table([listed[r] for r in test], exercises=tested)
        return table

    splits = splits_of(subjects, groups, split, random_state)
    known = {"subject": subjects.names(groups), "label": labels, "correct" if classify else "score": truth}
    return QualityEvaluation(predictions_of(splits, known, starmap(answer, splits)))
