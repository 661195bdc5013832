"""Effects of groups and of numbers on any table of measures, with the subject as the unit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.study.body import BodyMap
from gftmocap.study.designs import Design
from gftmocap.study.effects import effect_tables
from gftmocap.study.fitting import fit_design
from gftmocap.study.variables import as_list, as_variable
from gftmocap.wording import listed


@dataclass(frozen=True)
class GroupComparison:
    """`tests` has a row for each measure and effect; `notes` says what was not tested, and why.

    `spread_tests` compares the groups' mean distances from their medians.
    """

    tests: pd.DataFrame
    notes: tuple[str, ...]
    spread_tests: pd.DataFrame

    def __repr__(self) -> str:
        return f"<GroupComparison: {len(self.tests)} tests, {self.tests['significant'].sum()} significant>"

    def _repr_html_(self) -> str:
        return str(self.tests.to_html(index=False, max_rows=30))


def compare_groups(
    table: pd.DataFrame,
    measures: Sequence[str] | Mapping[str, float],
    *,
    by: str | Sequence[str] | None = "group",
    reference: str | None = None,
    covariate: str | Sequence[str] | None = None,
    against: str | None = None,
    spread: Sequence[str] | Mapping[str, float] = (),
    random_state: int = 0,
) -> GroupComparison:
    """Test many measures, so that at most 5% of studies claim a difference that the typical subject lacks.

    Rows of one subject in one group are averaged first, so trials and cycles never count as subjects. Two
    groups that share most of their subjects are compared in pairs. Differences are group minus baseline, or
    a regression's slope, and intervals are 95% and not corrected. `p` is parametric: Welch's or the paired
    t-test's, or a linear model's with HC2 errors. `p_adjusted` comes from resampling and allows for every
    measure and effect. `p_floor` is the least that it could be with as many subjects as have that measure.

    Args:
        table: Has the column ``subject``, and those that the other arguments name.
        measures: Column names, or a mapping from each to its share of the error rate.
        by: The column of groups; or two, for both main effects and their interaction; or None.
        reference: Compare each group of its factor with this one only, and not with every other.
        covariate: Columns of numbers or categories to hold constant in every other measure. Subjects who
            lack one are set aside.
        against: A column of numbers to regress on, between subjects and within the groups.
        spread: Those of the measures whose spread is tested too, within the same error rate.
        random_state: Seeds the permutations.

    Examples:
        >>> table = pd.DataFrame({"subject": range(12), "group": ["a", "b"] * 6})
        >>> table["speed"] = [1.2, 0.9, 1.3, 1.0, 1.1, 0.8, 1.4, 1.0, 1.2, 0.7, 1.3, 0.9]
        >>> gm.study.compare_groups(table, ["speed"]).tests[["difference", "significant"]].round(2)
           difference  significant
        0       -0.37         True
    """
    shares, spreads = _shares(measures), _shares(spread)
    if not shares or not all(0 < share < np.inf for share in (*shares.values(), *spreads.values())):
        raise MotionError("Name at least one measure, and give none a share of the error rate of 0 or less.")
    if strays := [name for name in spreads if name not in shares]:
        raise MotionError(f"spread names {listed(strays)}, which must be among the measures too.")
    factors, covariates, slopes = as_list(by), as_list(covariate), as_list(against)
    if absent := [name for name in ("subject", *factors, *shares, *covariates, *slopes) if name not in table]:
        hint = " For a regression without groups, pass by=None." * bool(slopes and absent == ["group"])
        raise MotionError(f"The table has no column {listed(absent)}.{hint}")
    if blank := [name for name in ("subject", *factors) if table[name].isna().any()]:
        raise MotionError(f"Some rows of the table have no {blank[0]}. Fill it in, or drop those rows.")
    table = table.reset_index(drop=True)
    keys = [table[name] for name in dict.fromkeys(["subject", *factors])]
    means = pd.DataFrame(_numbers(table, list(shares)), columns=list(shares)).groupby(keys, sort=False).mean()
    known = [
        as_variable(table[n], keys, number=n in slopes).reset_index(drop=True) for n in covariates + slopes
    ]
    cells = means.index.to_frame(index=False)
    design = Design(
        cells["subject"],
        cells[factors],
        pd.DataFrame(dict(zip(covariates, known, strict=False)), cells.index),
        known[-1] if slopes else None,
        reference,
    )
    return compare(design, means.to_numpy(), shares, spreads, random_state)[0]


def compare(
    design: Design,
    values: Array,
    shares: Mapping[str, float],
    spreads: Mapping[str, float],
    seed: int,
    body: BodyMap | None = None,
) -> tuple[GroupComparison, pd.DataFrame]:
    """`compare_groups` for (rows of the design, measures), and the tests on the `body`.

    A measure with a share of 0 is only estimated.
    """
    names, weights = list(shares), np.array(list(shares.values()), float)
    fits = fit_design(
        design, values, names, weights, np.array([spreads.get(n, 0.0) for n in names]), seed, body
    )
    tests, spread_tests, on_body = effect_tables(
        design, fits, names, [n for n in names if n in spreads], body
    )
    notes = list(design.notes)
    adjusted = ~np.isin(names, list(design.covariates))
    if blank := [fit.contrast for fit in fits if np.isnan(fit.effect[: len(names)][adjusted]).all()]:
        held = f", or cannot be told from that of {listed(design.covariates)}" * bool(
            design.covariates.shape[1]
        )
        notes.insert(
            0, f"Nothing could be tested in {listed(blank)}: the effect has no variation to go by{held}."
        )
    return GroupComparison(tests, tuple(notes), spread_tests), on_body


def _shares(measures: Sequence[str] | Mapping[str, float]) -> dict[str, float]:
    return dict(measures) if isinstance(measures, Mapping) else dict.fromkeys(measures, 1.0)


def _numbers(table: pd.DataFrame, columns: list[str]) -> Array:
    try:
        values: Array = table[columns].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise MotionError(f"The measures must be numbers: {error}.") from error
    if infinite := list(compress(columns, np.isinf(values).sum(axis=0))):
        raise MotionError(f"Some values of {listed(infinite)} are infinite. Use NaN for a missing value.")
    return values
