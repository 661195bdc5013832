"""What a test on unseen subjects shows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gftmocap.learning.splits import Rows, Split
from gftmocap.parallel import tracked

_RESAMPLES = 2000


def predictions_of(
    splits: Sequence[Split], known: Mapping[str, Any], answers: Iterable[pd.DataFrame]
) -> pd.DataFrame:
    """A row for each test: its `split` from 1, what is `known` of the recording, and that split's answer."""
    facts, tables = pd.DataFrame(known), []
    for number, answer in enumerate(tracked(answers, len(splits), "Testing"), 1):
        tested = facts.iloc[splits[number - 1][1]].reset_index(drop=True)
        tables.append(pd.DataFrame({"split": number, **tested, **answer}))
    return pd.concat(tables, ignore_index=True)


def subject_interval(
    statistic: Callable[[Rows], float], subjects: ArrayLike, *, random_state: int = 0
) -> tuple[float, float]:
    """A 95% interval for `statistic(rows)`, from resampling whole subjects. NaN for a single subject.

    A percentile bootstrap is too narrow for few subjects, so its tails are widened as Student's t would be
    (Hesterberg's expanded percentile interval).
    """
    from scipy.special import ndtr, stdtrit

    _, codes = np.unique(np.asarray(subjects).astype(str), return_inverse=True)
    rows = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    if (count := len(rows)) < 2:
        return np.nan, np.nan
    draws = np.random.default_rng(random_state).integers(count, size=(_RESAMPLES, count))
    values = [statistic(np.concatenate([rows[subject] for subject in draw])) for draw in draws]
    tail = ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))
    low, high = np.nanquantile(values, [tail, 1 - tail])
    return float(low), float(high)


@dataclass(frozen=True, eq=False, repr=False)
class Tested:
    """What all evaluations share. `predictions` has a row for each test, with its `split` and `subject`."""

    predictions: pd.DataFrame

    def _accuracy(self, right: pd.Series) -> dict[str, float]:
        """The share of tests that are `right`, with the wider of the subjects' and Wilson's intervals."""
        people, share = right.groupby(self.predictions["subject"]), float(right.mean())
        tests, hits = people.size().to_numpy(), people.sum().to_numpy()
        low, high = subject_interval(lambda rows: hits[rows].sum() / tests[rows].sum(), people.size().index)
        pad = 1.96**2 / self._recordings
        spread = np.sqrt(pad * share * (1 - share) + pad**2 / 4)
        return {
            "accuracy": share,
            "low": float(np.clip(np.minimum(low, (share + pad / 2 - spread) / (1 + pad)), 0, 1)),
            "high": float(np.clip(np.maximum(high, (share + pad / 2 + spread) / (1 + pad)), 0, 1)),
        }

    @property
    def _recordings(self) -> int:
        return int(self.predictions.groupby(["subject", "split"]).size().groupby("subject").max().sum())

    @property
    def _sizes(self) -> dict[str, int]:
        table = self.predictions
        return {"splits": int(table["split"].nunique()), "test_subjects": int(table["subject"].nunique())}

    @staticmethod
    def _html(summary: dict[str, Any], details: pd.DataFrame) -> str:
        tables = pd.DataFrame([summary]), details
        return "".join(table.to_html(index=False, float_format="{:.3f}".format) for table in tables)


class Evaluation(Tested):
    """The classes that were predicted for unseen subjects.

    Attributes:
        predictions: DataFrame(split, path, subject, label, predicted, probability, repaired), a row for each
            time that a clip was tested. Splits count from 1.
    """

    @property
    def accuracy(self) -> float:
        """The share of all the predictions that are right."""
        return float(self._right.mean())

    @cached_property
    def summary(self) -> dict[str, Any]:
        """`accuracy` with its 95% interval (`low`, `high`), the mean over classes, and the test's size.

        The interval comes from resampling subjects. It is never narrower than Wilson's for as many
        independent clips, so a flawless small test does not claim certainty.
        """
        balanced = {"balanced_accuracy": float(self.per_class["recall"].mean())}
        return self._accuracy(self._right) | balanced | self._sizes | {"test_clips": self._recordings}

    @property
    def per_class(self) -> pd.DataFrame:
        """DataFrame(label, tests, recall, precision, confused_with); the last is its commonest mistake."""
        confusion = self.confusion
        counts = confusion.to_numpy()
        right, wrong = np.diag(counts), counts - np.diag(np.diag(counts))
        table = pd.DataFrame({"label": confusion.index, "tests": counts.sum(axis=1)})
        table["recall"] = right / table["tests"]
        table["precision"] = right / pd.Series(counts.sum(axis=0))
        table["confused_with"] = np.where(wrong.any(axis=1), confusion.columns[wrong.argmax(axis=1)], None)
        return table

    @property
    def per_subject(self) -> pd.DataFrame:
        """DataFrame(subject, tests, accuracy)."""
        return (
            self._right.groupby(self.predictions["subject"]).agg(tests="size", accuracy="mean").reset_index()
        )

    @property
    def confusion(self) -> pd.DataFrame:
        """Counts, with the true label as the index and the predicted one as the column."""
        counts = pd.crosstab(self.predictions["label"], self.predictions["predicted"])
        labels = counts.index.union(counts.columns)
        return counts.reindex(index=labels.rename("label"), columns=labels.rename("predicted"), fill_value=0)

    @property
    def _right(self) -> pd.Series:
        return self.predictions["label"] == self.predictions["predicted"]

    def __repr__(self) -> str:
        text = (
            "<Evaluation: {accuracy:.1%} right ({low:.1%}–{high:.1%}), {test_clips} clips, {splits} splits>"
        )
        return text.format(**self.summary)

    def _repr_html_(self) -> str:
        return self._html(self.summary, self.per_class)
