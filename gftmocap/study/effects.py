"""Fitted contrasts as tables: estimates, intervals, effect sizes and p-values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from gftmocap.motion import Array
from gftmocap.spectral.signals import AXES
from gftmocap.study.body import STEP_PCT, BodyMap
from gftmocap.study.contrasts import ALPHA, Side
from gftmocap.study.designs import Design
from gftmocap.study.fitting import Fit

CONTRAST = ["effect", "baseline", "group"]
"""The columns that say which contrast a row of any table of tests belongs to."""

_WHAT = ("measure", *CONTRAST, "design", "n_baseline", "n_group")
_VERDICT = ("t", "df", "p", "p_adjusted", "significant", "p_floor")
_COLUMNS = (
    *(*_WHAT, "mean_baseline", "mean_group", "difference", "difference_low", "difference_high"),
    *("hedges_g", "g_low", "g_high", *_VERDICT),
)
_SPREAD_COLUMNS = (*_WHAT, "spread_baseline", "spread_group", "spread_ratio", *_VERDICT)
_BODY_COLUMNS = (*CONTRAST, "joint", "cycle_pct", "axis", "difference", "hedges_g", *_VERDICT[3:])


def effect_tables(
    design: Design, fits: Sequence[Fit], names: Sequence[str], varied: Sequence[str], body: BodyMap | None
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tests of the measures `names`, of the spreads of the measures `varied`, and on the body."""
    tests, spreads, places = [], [], []
    for fit in fits:
        columns = _columns(design, fit)
        tests.append(_rows(columns, np.arange(len(names))) | {"measure": names})
        own = _rows(columns, len(fit.effect) - len(varied) + np.arange(len(varied))) | {"measure": varied}
        spreads.append(own | {"spread_baseline": own["mean_baseline"], "spread_group": own["mean_group"]})
        if body is not None:
            # Each place shows the axis along which its own joint differs most clearly.
            starts = len(names) + 3 * np.arange(len(fit.p_body))
            axis = np.nan_to_num(np.abs(columns["t"][starts[:, None] + np.arange(3)])).argmax(axis=1)
            joint, step = np.divmod(np.arange(len(starts)), body.moves.shape[2])
            where = {"joint": np.take(body.joints, joint), "cycle_pct": STEP_PCT * step}
            verdict = {"p_adjusted": fit.p_body, "significant": fit.p_body <= ALPHA}
            places.append(_rows(columns, starts + axis) | where | verdict | {"axis": np.take(AXES, axis)})
    of_spreads = _table(spreads, _SPREAD_COLUMNS).dropna(subset="p", ignore_index=True)
    of_spreads["spread_ratio"] = of_spreads["spread_group"] / of_spreads["spread_baseline"]
    of_places = _table(places, _BODY_COLUMNS).dropna(subset="p_adjusted", ignore_index=True)
    return _table(tests, _COLUMNS), of_spreads, of_places


def _rows(columns: dict[str, Any], rows: Any) -> dict[str, Any]:
    return {key: value[rows] if isinstance(value, np.ndarray) else value for key, value in columns.items()}


def _table(parts: Sequence[dict[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    tables = [pd.DataFrame({key: part.get(key, np.nan) for key in columns}) for part in parts]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)
    return table.astype({"significant": bool})


def _columns(design: Design, fit: Fit) -> dict[str, Any]:
    contrast, t = fit.contrast, fit.effect / fit.standard_error
    margin = special.stdtrit(fit.df, 1 - ALPHA / 2)
    (mean_one, one, df_one), (mean_other, other, df_other) = (
        _centred(values, side, contrast.crossed)
        for values, side in ((fit.first, contrast.first), (fit.second, contrast.second))
    )
    tested, step = np.where(np.isnan(t), np.nan, 1.0), 1.0
    df, squares = tested * (df_one + df_other), tested * ((one**2).sum(axis=0) + (other**2).sum(axis=0))
    spread = np.sqrt(squares / df)
    if contrast.kind == "paired":
        df = df / (1 + (2 * (one * other).sum(axis=0) / squares) ** 2)
    if contrast.kind == "regression" and design.against is not None:
        # Two groups of one size lie two standard deviations of their code apart, so this makes g compare.
        x = contrast.first.values(design.against.to_numpy(float)[:, None]) + 0 * fit.first
        x, df = _centred(x, contrast.first, False)[1], tested * (df_one - 1)
        sum_x = tested * (x**2).sum(axis=0)
        step = 2 * np.sqrt(sum_x / (df + 1))
        spread = np.sqrt(((one - x * (x * one).sum(axis=0) / sum_x) ** 2).sum(axis=0) / df)
        mean_one = mean_other = np.full_like(t, np.nan)
    scale = (1 - 3 / (4 * df - 1)) * step / spread
    g = scale * fit.effect
    g_error = np.sqrt((scale * fit.standard_error) ** 2 + g**2 / (2 * df))
    return {
        "effect": contrast.effect,
        "baseline": contrast.baseline,
        "group": contrast.group,
        "design": contrast.kind,
        "n_baseline": (~np.isnan(fit.first)).sum(axis=0),
        "n_group": (~np.isnan(fit.second)).sum(axis=0),
        "mean_baseline": mean_one,
        "mean_group": mean_other,
        "difference": fit.effect,
        "difference_low": fit.effect - margin * fit.standard_error,
        "difference_high": fit.effect + margin * fit.standard_error,
        "hedges_g": g,
        "g_low": g - margin * g_error,
        "g_high": g + margin * g_error,
        "t": t,
        "df": fit.df,
        "p": 2 * special.stdtr(fit.df, -np.abs(t)),
        "p_adjusted": fit.p_adjusted,
        "significant": fit.p_adjusted <= ALPHA,
        "p_floor": fit.p_floor,
    }


def _centred(values: Array, side: Side, crossed: bool) -> tuple[Array, Array, Array]:
    """A side's mean over its strata, its values about their stratum's (0 if blank), and their freedom."""
    members, known = 1.0 * (side.strata == np.unique(side.strata)[:, None]), ~np.isnan(values)
    counts = members @ known
    means = members @ np.where(known, values, 0) / np.where(counts > 0, counts, np.nan)
    about = np.where(known, values - members.T @ np.nan_to_num(means), 0)
    return (
        means[-1] - means[0] if crossed else means.mean(axis=0),
        about,
        np.maximum(counts - 1, 0).sum(axis=0),
    )
