"""NormComparison: one person against a norm."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gftmocap.motion import Array, Motion
from gftmocap.spectral import Basis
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
        angles, preparation: How angles were defined, and trials prepared.
        basis, features: The modes, and the mean `GaitAnalysis.features` of "controls", "now" and "before".
        motions: Today's recordings that have a valid cycle, in the order of `trials`.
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
    angles: str
    preparation: str
    basis: Basis
    features: pd.DataFrame
    motions: tuple[Motion, ...] = ()

    @property
    def gps(self) -> float:
        """The Gait Profile Score in degrees, or NaN."""
        return float(self.profile.set_index("measure")["value"].get("gps", np.nan))

    @property
    def deviation_index(self) -> float:
        """100 for the controls, and 10 less for each of their standard deviations of log `deviation`."""
        return float(100 - 10 * self.spectrum.set_index("measure")["z"].get("deviation", np.nan))

    @property
    def findings(self) -> list[str]:
        """The result in a few sentences."""
        table, sentences = self.measures, []
        sentences.append(f"Outside the normal band: {table['outside'].sum()} of {len(table)} measures.")
        for row in self.profile[:1].to_dict("records"):
            angles = {name.partition("_")[2] for name in self.profile["measure"]} - {"", "gps"}
            sentences.append(
                f"The Gait Profile Score is {row['value']:.1f}°, on {len(angles)} of its 9 angles; 95% of "
                f"controls are below {row['high']:.1f}°."
            )
        if np.isfinite(self.deviation_index):
            modes = self.spectrum[1:].query("outside").nlargest(2, "z")["name"]
            where = f", and it deviates most in {' and '.join(f'“{name}”' for name in modes)}"
            sentences.append(
                f"The spectrum's deviation index is {self.deviation_index:.0f} (controls 100 ± 10)"
                f"{where * bool(len(modes) and self.spectrum['outside'][0])}."
            )
        if "mdc" in table:
            known = table["mdc"].notna().sum()
            sentences.append(
                f"Changed by more than the minimal detectable change: {table['changed'].sum()} of {known}."
                if known
                else "One trial before and one after cannot show whether a change is real."
            )
        return sentences

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by its name."""
        names = ("measures", "profile", "kinetic", "spectrum", "curves", "trials")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        outside = f"{self.measures['outside'].sum()} of {len(self.measures)} measures outside the norm"
        return f"<NormComparison: {number_of(int(sum(self.trials['session'] == 'now')), 'trial')}, {outside}>"
