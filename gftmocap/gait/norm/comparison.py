"""NormComparison: one person against a norm."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gftmocap.motion import Array
from gftmocap.wording import number_of


@dataclass(frozen=True, eq=False, repr=False)
class NormComparison:
    """One person's trials against a norm. What they or the controls do not show has no row.

    `measures`, `profile`, `kinetic` and `spectrum` have the columns `measure`, `value` (the mean of the
    trials), `z`, `outside`, `expected`, `low` and `high` (the 95% band), `trial_sd`, `name` and `unit`. With
    earlier trials they also have `before`, `change`, `mdc` (the minimal detectable change) and `changed`.

    Attributes:
        measures: Those of `measure_table`.
        profile: The Gait Profile Score, as `gps`, `left_gps` and `right_gps`, and its part in each angle.
        kinetic: The kinetic energy of each mode, by its key.
        spectrum: The mean cycle's `deviation` from the controls', and each mode's, with its `share`.
        curves: DataFrame(curve, side, cycle_pct, value, trial_sd, expected, low, high), and `before`.
        trials: DataFrame(trial, session, cycles, speed_m_s, gps_deg), of those with a valid cycle.
        trial_curves: For each curve, (trials, 2 sides, 101), without the earlier trials.
        warnings: Why the norm may not suit this person.
        notes: What the analyses had to decide.
        left_out: Each trial without a valid cycle, and why.
        description: The norm, in a sentence.
        methods: How trials were prepared and angles defined.
    """

    measures: pd.DataFrame
    profile: pd.DataFrame
    kinetic: pd.DataFrame
    spectrum: pd.DataFrame
    curves: pd.DataFrame
    trials: pd.DataFrame
    trial_curves: Mapping[str, Array]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    left_out: tuple[str, ...]
    description: str
    methods: str

    @property
    def gps(self) -> float:
        """The Gait Profile Score in degrees, or NaN."""
        return float(self.profile.set_index("measure")["value"].get("gps", np.nan))

    @property
    def deviation_index(self) -> float:
        """100 for the controls, and 10 less for each of their standard deviations of log `deviation`."""
        return float(100 - 10 * self.spectrum.set_index("measure")["z"].get("deviation", np.nan))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by its name."""
        names = ("measures", "profile", "kinetic", "spectrum", "curves", "trials")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        outside = f"{self.measures['outside'].sum()} of {len(self.measures)} measures outside the norm"
        return f"<NormComparison: {number_of(int(sum(self.trials['session'] == 'now')), 'trial')}, {outside}>"
