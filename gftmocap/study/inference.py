"""A study's tests: measures, their spreads, waveforms and places on the body, as one family."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gftmocap.gait.cycles import N_POINTS
from gftmocap.motion import Array, runs
from gftmocap.spectral import Basis
from gftmocap.spectral.signals import AXES
from gftmocap.study.body import STEP_PCT, BodyMap
from gftmocap.study.designs import Design
from gftmocap.study.effects import CONTRAST
from gftmocap.study.measures import is_usual_curve
from gftmocap.study.statistics import compare

MEASURES_SHARE = 0.8
"""The measures' part of the 5% chance of a false finding. Spreads, waveforms and the body split the rest."""

_INDEPENDENT_POINTS = 10  # about how many independent values a smooth waveform has


class Family(NamedTuple):
    """What a study tests. Each array has a row for each subject and group.

    Attributes:
        shares: The share of the error rate of each of the columns of `values`: first the measures, with 0
            for one that is only estimated, then each point of the `waveforms`.
        spreads: The same for the measures whose spread is tested.
    """

    values: Array
    shares: dict[str, float]
    spreads: dict[str, float]
    waveforms: list[str]
    body: BodyMap | None


class Tests(NamedTuple):
    """The tables of `Study` that hold tests, and the notes on them."""

    tests: pd.DataFrame
    waveform_tests: pd.DataFrame
    spread_tests: pd.DataFrame
    body_tests: pd.DataFrame
    test_notes: tuple[str, ...]


def family_of(
    measures: pd.DataFrame, waveforms: Mapping[str, Array], basis: Basis, primary: Sequence[str] = ()
) -> Family:
    """All of these measures and the usual waveforms, or else only those that are `primary`.

    The modes' waveforms give the joints' paths, which are tested on the body. Each is an array (rows, 101).
    """
    shown = [name for name, curves in waveforms.items() if not np.isnan(curves).all()]
    curves = [name for name in shown if (name in primary if primary else is_usual_curve(name))]
    other, body = (1 - MEASURES_SHARE) / 3, None
    if primary:
        shares, spreads, of_curve = {name: 1.0 * (name in primary) for name in measures}, {}, 1.0
    else:
        count = max(measures.notna().any().sum(), 1)
        shares = dict.fromkeys(measures, MEASURES_SHARE / count)
        spreads, of_curve = dict.fromkeys(measures, other / count), other / max(len(curves), 1)
        if any(name.startswith("mode") for name in shown):
            body = _body_map(waveforms, basis, other)
    shares |= {f"{name}@{pct}": of_curve / _INDEPENDENT_POINTS for name in curves for pct in range(N_POINTS)}
    values = np.hstack([measures.to_numpy(float), *(waveforms[name] for name in curves)])
    return Family(values, shares, spreads, curves, body)


def _body_map(waveforms: Mapping[str, Array], basis: Basis, share: float) -> BodyMap:
    n = len(basis.joints)
    modes = np.array([[waveforms[f"mode{mode + 1}_{axis}"] for axis in AXES] for mode in range(n)])
    steps = np.diff(modes[..., ::STEP_PCT], axis=-1)
    steps[:, np.isnan(steps).all(axis=(0, 2, 3))] = 0  # an axis that no recording shows
    moves = np.einsum("jm,mars->rjsa", basis.vectors, steps).round(
        10
    )  # leaves the pelvis no rounding to test
    moves[np.isnan(moves).any(axis=(1, 2, 3))] = np.nan
    bones = np.eye(n) + (0 if basis.weights is None else basis.weights > 0)
    # Neighbourhoods overlap, so there are about as many independent ones as fit side by side.
    return BodyMap(basis.joints, moves, bones, share * bones.sum() / n**2 / _INDEPENDENT_POINTS)


def run_tests(design: Design, family: Family, random_state: int) -> Tests:
    """Test a family on a design that has a row for each of its rows."""
    result, on_body = compare(design, family.values, family.shares, family.spreads, random_state, family.body)
    points = {f"{name}@{pct}": (name, pct) for name in family.waveforms for pct in range(N_POINTS)}
    is_point = result.tests["measure"].isin(points)
    along = result.tests[is_point].reset_index(drop=True)
    places = pd.DataFrame([points[name] for name in along.pop("measure")], columns=["waveform", "cycle_pct"])
    tests = result.tests[~is_point & (result.tests["n_baseline"] + result.tests["n_group"] > 0)]
    along = pd.concat([places, along], axis=1)
    return Tests(tests.reset_index(drop=True), along, result.spread_tests, on_body, result.notes)


def significant_spans(waveform_tests: pd.DataFrame) -> pd.DataFrame:
    """Each stretch of the cycle in which a waveform has an effect, with its largest difference."""
    rows, found = [], waveform_tests[waveform_tests["significant"]]
    peak = ["difference", "difference_low", "difference_high", "hedges_g", "g_low", "g_high"]
    for key, points in found.groupby(["waveform", *CONTRAST], sort=False):
        pct, values, p = (
            points["cycle_pct"].to_numpy(),
            points[peak].to_numpy(),
            points["p_adjusted"].to_numpy(),
        )
        for start, stop in runs(np.isin(range(N_POINTS), pct)):
            own = (start <= pct) & (pct < stop)
            rows.append((*key, start, stop - 1, *values[own][np.abs(values[own, 0]).argmax()], p[own].min()))
    columns = ["waveform", *CONTRAST, "from_pct", "to_pct", "largest_difference", *peak[1:], "p_adjusted"]
    return pd.DataFrame(rows, columns=columns)
