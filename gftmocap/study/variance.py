"""Where a measure's variance lies: between trials, between subjects or between groups."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from gftmocap.study.contrasts import MIN_SUBJECTS


def reliability(trials: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """How well one trial stands for its subject, from subjects with repeated trials.

    `icc` is Shrout and Fleiss's ICC(1,1) with its 95% interval, for unequal numbers of trials too. `sem` is
    the standard deviation within a subject, and `mdc95` = 1.96 · √2 · `sem` the least change between two
    single trials that is unlikely to be chance. A measure needs three subjects with two trials to get a row.
    Give one group at a time, or differences between groups will pass for reliability.
    """
    by_subject = trials.groupby("subject")[list(measures)]
    counts, means = by_subject.count(), by_subject.mean()
    enough = (counts > 1).sum() >= MIN_SUBJECTS
    total, n = counts.sum()[enough], (counts > 0).sum()[enough]
    within = (by_subject.var() * (counts - 1)).sum()[enough] / (total - n)
    between = (counts * (means - trials[list(measures)].mean()) ** 2).sum()[enough] / (n - 1)
    k = (total - (counts**2).sum()[enough] / total) / (n - 1)

    def icc(quantile: pd.Series | float) -> pd.Series:
        return (between / quantile - within) / (between / quantile + (k - 1) * within)

    table = pd.DataFrame(
        {
            "subjects": n,
            "trials": total,
            "icc": icc(1.0),
            "icc_low": icc(special.fdtri(n - 1, total - n, 0.975)),
            "icc_high": icc(special.fdtri(n - 1, total - n, 0.025)),
            "sem": np.sqrt(within),
            "mdc95": special.ndtri(0.975) * np.sqrt(2 * within),
        }
    )
    return table.rename_axis("measure").reset_index()


def explained_by_groups(subjects: pd.DataFrame, measures: Sequence[str], *, by: str = "group") -> pd.Series:
    """Each measure's ω²: the share of its variance over subjects that lies between the groups, less chance.

    `subjects` has one row for each subject and group. This ranks measures; it is not a test.
    """
    values = subjects[list(measures)]
    by_group = values.groupby(subjects[by])
    counts = by_group.count()
    k = (counts > 0).sum()
    total = ((values - values.mean()) ** 2).sum()
    between = (counts * (by_group.mean() - values.mean()) ** 2).sum()
    within = (total - between) / (counts.sum() - k).where(counts.sum() > k)
    return ((between - (k - 1) * within) / (total + within)).clip(lower=0).rename("omega_squared")
