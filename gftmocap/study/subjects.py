"""From trials to subjects: their means, the manifest's columns beside them, and the study's design."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.io.manifests.headings import find_column
from gftmocap.motion import Array
from gftmocap.study.cohort import Cohort, yielding
from gftmocap.study.designs import Design
from gftmocap.study.variables import as_variable, per_subject, tidied
from gftmocap.wording import listed

KEYS = ["subject", "group"]
_OF_FILES = ("static", "skeleton", "person", "rate", "start_s", "end_s")


@dataclass(frozen=True)
class Means:
    """Averages a cohort's `counted` trials, to a row for each subject and group in the order of `groups`."""

    cohort: Cohort
    counted: pd.Series
    groups: Sequence[str]

    @cached_property
    def index(self) -> pd.MultiIndex:
        """The subject and group of each row."""
        keys = self.cohort.table.loc[self.counted, KEYS].drop_duplicates()
        return pd.MultiIndex.from_frame(keys.sort_values("group", key=self._places, kind="stable"))

    def _places(self, groups: pd.Series) -> pd.Series:
        return groups.map(self.groups.index)

    @cached_property
    def _keys(self) -> list[pd.Series]:
        return [self.cohort.table[key] for key in KEYS]

    def of(self, trials: Any) -> Array:
        """(rows, …) from an array for each trial."""
        values = np.asarray(trials, float)
        flat = pd.DataFrame(values.reshape(len(values), -1))[self.counted]
        means: Array = flat.groupby(self._keys).mean().reindex(self.index).to_numpy()
        return means.reshape(len(means), *values.shape[1:])

    def table(self, values: pd.DataFrame) -> pd.DataFrame:
        """`Study.subjects`, from a row of measures for each trial."""
        means = pd.DataFrame(self.of(values), self.index, values.columns)
        n_trials = self.counted.groupby(self._keys).sum().reindex(self.index).rename("n_trials")
        phase = np.degrees(np.arctan2(means["arm_leg_phase_sin"], means["arm_leg_phase_cos"]))
        means = means.assign(n_cycles=(means["n_cycles"] * n_trials).round(), arm_leg_phase_deg=phase)
        ours = pd.concat([n_trials, means], axis=1)
        names = [own for name, own in self.cohort.own.items() if name not in _OF_FILES]
        users = pd.DataFrame({name: self._column(name) for name in names}, self.index)
        return pd.concat([yielding(users.dropna(axis=1, how="all"), ours), ours], axis=1).reset_index()

    def _column(self, name: str) -> pd.Series:
        column, factors = self.cohort.table[name], self.cohort.factors
        if factor := next((factor for factor in factors if self.cohort.own.get(factor) == name), None):
            return factors[factor][self.index.get_level_values("group")].set_axis(self.index)
        return per_subject(tidied(column), self._keys).reindex(self.index)

    def variable(self, name: str, subjects: pd.DataFrame, *, number: bool = False) -> pd.Series:
        """A column of the manifest, or else a measure, for each row."""
        if heading := find_column(self.cohort.own, name):
            column = self.cohort.table[self.cohort.own[heading]].rename(heading)
            # Where a subject's trials differ in it, it is averaged over those that the measures are.
            if (tidied(column).groupby(self._keys).nunique() > 1).any():
                column = column.where(self.counted)
            values = as_variable(column, self._keys, number=number).reindex(self.index)
            return values.reset_index(drop=True).rename(subjects_name(heading, subjects, self.cohort))
        if name in subjects and name not in KEYS:
            return subjects[name]
        raise MotionError(
            f"There is no column or measure {name!r}. The manifest has "
            f"{listed(self.cohort.own, 20) or 'no others'}, and measures are named as in measures.csv, such "
            "as speed_m_s."
        )

    def design(
        self, subjects: pd.DataFrame, held: Sequence[pd.Series], against: pd.Series | None, reference: Any
    ) -> Design:
        """The design on those rows of `table` that are left in `subjects`."""
        rows = subjects.index
        factors = self.cohort.factors.loc[subjects["group"]].set_axis(rows)
        covariates = pd.DataFrame({column.name: column[rows] for column in held}, rows)
        if not self.cohort.subjects_known:
            return Design(subjects["subject"], factors[[]], covariates[[]])
        known = (factors == reference).any(axis=None)
        slope = None if against is None else against[rows]
        return Design(subjects["subject"], factors, covariates, slope, reference if known else None)


def subjects_name(heading: str, subjects: pd.DataFrame, cohort: Cohort) -> str:
    """The name that a column of the manifest has in `Study.subjects`."""
    return prefixed if (prefixed := f"manifest_{heading}") in subjects else cohort.own[heading]


def participants(subjects: pd.DataFrame, groups: Sequence[str]) -> pd.DataFrame:
    """A paper's table of participants: a row for each of the manifest's columns, and a column a group.

    Numbers are mean ± standard deviation (range) and categories are counted. Columns of names are left out.
    """
    users = subjects.iloc[:, len(KEYS) : subjects.columns.get_loc("n_trials")]
    members = [subjects["group"] == group for group in groups]
    rows = [["subjects", *(str(own.sum()) for own in members)]]
    for name, column in users.join(subjects["leg_length_m"]).items():
        name = str(name).removeprefix("manifest_")
        names_groups = len(groups) > 1 and (column.groupby(subjects["group"]).nunique() == 1).all()
        if column.dtype.kind == "f" and column.notna().any():
            rows.append([name, *(_summary(column[own].dropna(), own.sum()) for own in members)])
        elif not names_groups and 0 < column.nunique() <= max(subjects["subject"].nunique() / 2, 2):
            counts = (column[own].fillna("not stated").value_counts().sort_index() for own in members)
            rows.append([name, *(", ".join(f"{n} {word}" for word, n in own.items()) for own in counts)])
    return pd.DataFrame(rows, columns=["", *groups])


def _summary(values: pd.Series, size: int) -> str:
    if values.nunique() < 2:
        text = f"{values.iloc[0]:.4g}" if len(values) else "–"
    else:
        text = f"{values.mean():.3g} ± {values.std():.2g} ({values.min():.3g} to {values.max():.3g})"
    return text + f", n = {len(values)}" * bool(0 < len(values) < size)
