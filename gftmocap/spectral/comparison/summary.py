"""The table of `compare_bases` in brief."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.spectral.comparison.rivals import KINETIC_SHUFFLED, SHUFFLED

CURVES = ("explained_variance", "reconstruction_error_mm")
"""The measures that are taken at every number of modes."""

ALL_MODES = ("symm", "gap_error_mm")
"""Those that are taken with all of them."""


def comparison_means(per_subject: pd.DataFrame) -> pd.DataFrame:
    """From the `per_subject` table of `compare_bases` to its usual one.

    The intervals are Student's, at 95%, cut to the range that the measure can have.

    Args:
        per_subject: The table of `compare_bases` with `per_subject=True`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> options = {"graphs": ["natural"], "tests": ["variance"], "per_subject": True}
        >>> each = gm.compare_bases(walks, groups=table["subject"], **options)
        >>> means = gm.spectral.comparison_means(each)
        >>> means[["basis", "n_modes", "value", "low", "high"]].head(1).round(2)
             basis  n_modes  value   low  high
        0  natural        1   0.02  0.02  0.02
    """
    table, count, reach = _mean_and_reach(per_subject)
    ceiling = np.where(table["measure"].str.endswith(("_mm", "symm")), np.inf, 1.0)
    low, high = np.maximum(table["value"] - reach, 0), np.minimum(table["value"] + reach, ceiling)
    table = table.assign(low=low, high=high, n_subjects=count, held_out=per_subject["held_out"].iloc[0])
    table.attrs = dict(per_subject.attrs)
    return table


def comparison_differences(per_subject: pd.DataFrame, *, against: str = SHUFFLED) -> pd.DataFrame:
    """Each basis less another in the same subjects, at the comparison's `n_modes`.

    Against "shuffled" this says whether anatomy matters: it does where the 95% interval leaves out 0. The
    kinetic bases are then set against their own shuffled control.

    Args:
        per_subject: The table of `compare_bases` with `per_subject=True`.
        against: The basis to subtract, such as "PCA".

    Returns:
        DataFrame(measure, condition, basis, against, n_modes, difference, low, high, n_subjects).

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> options = {"graphs": ["natural"], "tests": ["variance"], "per_subject": True}
        >>> each = gm.compare_bases(walks, groups=table["subject"], **options)
        >>> gm.spectral.comparison_differences(each, against="PCA")[["basis", "difference"]].head(1).round(2)
             basis  difference
        0  natural       -0.13
    """
    rows, keys = headline_rows(per_subject), ["measure", "condition", "n_modes", "subject"]
    if "subject" not in rows or against not in set(rows["basis"]) | {SHUFFLED}:
        raise MotionError(
            f"Differences need the per_subject table of compare_bases, with the basis {against!r}."
        )
    controls = rows["basis"].isin([against, KINETIC_SHUFFLED] if against == SHUFFLED else [against])
    pairs = rows[~controls].merge(
        rows.loc[controls, [*keys, "basis", "value"]], on=keys, suffixes=("", "_other")
    )
    pairs = pairs.assign(value=pairs["value"] - pairs["value_other"], ranking=pairs["basis_other"])
    table, count, reach = _mean_and_reach(pairs)
    table = table.assign(low=table["value"] - reach, high=table["value"] + reach, n_subjects=count)
    return table.rename(columns={"ranking": "against", "value": "difference"})


def _mean_and_reach(values: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The mean over subjects, their number, and half the width of Student's 95% interval."""
    from scipy.special import stdtrit

    keys = ["measure", "condition", "basis", "ranking", "n_modes"]
    grouped = values.groupby(keys, sort=False, as_index=False, dropna=False)["value"]
    table = grouped.agg(value="mean", spread="sem", n_subjects="count")
    count = table.pop("n_subjects")
    return table, count, table.pop("spread") * stdtrit(np.maximum(count - 1, 1), 0.975)


def comparison_summary(comparison: pd.DataFrame) -> pd.DataFrame:
    """The means of `compare_bases` at its `n_modes`: a row per basis and a column per measure.

    Graphs have their modes ranked by energy. A measure with conditions shows the hardest: the most noise,
    or the fewest subjects.

    Args:
        comparison: The table of `compare_bases`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> comparison = gm.compare_bases(walks, groups=table["subject"], tests=["symm"])
        >>> gm.spectral.comparison_summary(comparison).head(2).round(2)
               basis  symm
        0    natural  5.42
        1  bilateral  5.52
    """
    wide = headline_rows(comparison).pivot_table("value", "basis", "measure", sort=False)
    return wide.rename_axis(columns=None).reset_index()


def comparison_caption(comparison: pd.DataFrame) -> str:
    """Whom and what the numbers of `compare_bases` are about, in a few words."""
    count, held_out, about = comparison["n_subjects"].max(), comparison["held_out"].iloc[0], comparison.attrs
    whom = {
        "subject": f"Means over {count} unseen subjects",
        "build": f"Means over {count} unseen subjects, told apart by build",
        "nothing": "One subject, in-sample",
    }[held_out]
    return f"{whom} ({about['signal']} of {len(about['joints'])} joints)" if "joints" in about else whom


def headline_rows(comparison: pd.DataFrame) -> pd.DataFrame:
    """The rows behind `comparison_summary`. The table may have been through a CSV file."""
    rows = comparison[(comparison["ranking"] == "energy") & (comparison["measure"] != "transfer_from")]
    rows = rows[(rows["n_modes"] == _headline_modes(comparison)) | rows["measure"].isin(ALL_MODES)]
    condition = rows["condition"].astype(object).fillna("")
    return rows[condition == condition.groupby(rows["measure"]).transform("first")]


def _headline_modes(comparison: pd.DataFrame) -> int:
    """The `n_modes` of the comparison. A CSV file keeps no `attrs`, but most measures have only that many."""
    fixed = comparison.loc[~comparison["measure"].isin([*CURVES, *ALL_MODES]), "n_modes"]
    if len(fixed):
        return int(fixed.max())
    return int(comparison.attrs.get("n_modes", round(comparison["n_modes"].max() / 3)))
