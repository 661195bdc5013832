"""How far gait is from that of a reference group."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.motion import Array

MIN_REFERENCE_SUBJECTS = 3


def gait_deviation(
    features: pd.DataFrame, reference: ArrayLike, *, groups: ArrayLike | None = None
) -> pd.DataFrame:
    """Each trial's distance from a reference group's mean cycle, as an index and by mode.

    The index is scaled like the Gait Deviation Index (Schwartz and Rozumalski 2008): the reference subjects
    have a mean of 100, and each 10 points below that is one standard deviation of their log distance. A
    reference subject is measured against the others, and so is not flattered by being part of the mean.

    Args:
        features: A row per trial of `GaitAnalysis.features`. A trial without a valid cycle gets NaN.
        reference: For each trial, whether it belongs to the reference group.
        groups: Each trial's subject; every subject weighs the same. By default each trial is a subject.

    Returns:
        DataFrame(distance, deviation_index, mode1, mode2, …) with the index of `features`. The distance is
        the RMS one between the mean cycles over all joints together, in leg lengths, with the weights of
        `balance`; the modes' columns are their shares of its square.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=4, n_trials=1, limp=0.4)
        >>> features = pd.DataFrame([gm.analyse_gait(walk).features for walk in walks], index=table.index)
        >>> index = gm.gait.gait_deviation(features, table["group"] == "control")["deviation_index"]
        >>> means = index.groupby(table["group"]).mean()
        >>> round(means["control"]), bool(means["limp"] < 90)
        (100, True)
    """
    features = features.loc[:, [not str(name).endswith("_level") for name in features.columns]]
    if features.notna().any(axis=None):  # side views all lack the lateral axis
        features = features.dropna(axis=1, how="all")
    values, chosen = features.to_numpy(dtype=float), np.asarray(reference)
    subjects = np.arange(len(values)) if groups is None else pd.factorize(np.asarray(groups))[0]
    if chosen.dtype != bool or not len(values) == len(chosen) == len(subjects) or np.any(subjects < 0):
        raise MotionError(
            f"The deviation index needs True or False, and a subject, for each of the {len(values)} trials."
        )
    missing = np.isnan(values)
    if np.any(missing.any(axis=1) & ~missing.all(axis=1)):
        raise MotionError(
            "The trials' features differ in their modes or axes. Analyse them all on the same Basis, and do "
            "not mix flat recordings with others."
        )
    chosen = chosen & ~missing.all(axis=1)
    means = pd.DataFrame(values[chosen]).groupby(subjects[chosen]).mean()
    if len(means) < MIN_REFERENCE_SUBJECTS:
        raise MotionError(
            f"The deviation index needs at least {MIN_REFERENCE_SUBJECTS} reference subjects with a valid "
            f"gait cycle, not {len(means)}."
        )

    own = means.reindex(subjects).to_numpy()
    count = len(means) - ~np.isnan(own[:, :1])
    centre = (means.sum().to_numpy() - np.nan_to_num(own)) / count
    # A mean of fewer people is itself further off: this puts both kinds of subject on one scale.
    squares: Array = (values - centre) ** 2 * count / (count + 1)
    usual_squares = pd.DataFrame(squares[chosen]).groupby(subjects[chosen]).mean().mean().to_numpy()
    squares = squares * balance(usual_squares, features.columns)
    distance = np.sqrt(squares.sum(axis=1))
    logs = np.log(np.maximum(distance, 1e-9))
    usual = pd.Series(logs[chosen]).groupby(subjects[chosen]).mean()
    if not usual.std() > 1e-9:
        raise MotionError("The reference subjects do not differ from each other, so deviation has no scale.")

    modes = [str(name).partition("_")[0] for name in features.columns]
    by_mode = pd.DataFrame(squares.T).groupby(modes, sort=False).sum(min_count=1).T
    table = pd.DataFrame(
        {"distance": distance, "deviation_index": 100 - 10 * (logs - usual.mean()) / usual.std()}
    )
    return pd.concat([table, by_mode.div(distance**2, axis=0)], axis=1).set_axis(features.index)


def balance(squares: Array, names: Iterable[object]) -> Array:
    """Weights under which an entry of posture and one of movement have the same mean of these `squares`.

    Healthy people differ far more in build than in movement, so unweighted their build would drown a limp.
    """
    posture = np.array([str(name).endswith("_mean") for name in names], dtype=bool)
    parts = np.array([np.nansum(squares[own]) / max(own.sum(), 1) for own in (~posture, posture)])
    weights = np.nansum(squares) / len(squares) / parts if parts.min() > 1e-9 * parts.max() else np.ones(2)
    return np.asarray(weights[posture.astype(int)])
