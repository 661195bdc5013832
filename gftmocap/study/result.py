"""Study: a cohort's tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.motion import Array
from gftmocap.preprocess import Recipe
from gftmocap.spectral import Basis
from gftmocap.spectral.kinetic.energies import carrier_words
from gftmocap.study.caveats import caveats, several_labels, speed_caveats
from gftmocap.study.contrasts import ALPHA, contrast_name
from gftmocap.study.designs import Design
from gftmocap.study.effects import CONTRAST
from gftmocap.study.findings import ranked_findings, state_findings
from gftmocap.study.inference import significant_spans
from gftmocap.study.measures import kinetic_energies, kinetic_shares, study_measures, with_masses
from gftmocap.study.subjects import participants
from gftmocap.study.variance import explained_by_groups, reliability
from gftmocap.wording import listed

_NO_FINDING = (
    "No tested difference{where} passes the correction for the number of tests. That does not show that the "
    "groups are alike: the intervals show what remains possible."
)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What `run_study` found. `measures` gives the name and unit of every measured column.

    Attributes:
        basis: The graph's basis, on the joints that most recordings of each group have.
        groups: The groups, the reference first. With two factors, each is a pair of levels: "patient, post".
        reference: The group that the deviation index is measured from, if there is one.
        subjects_known: False where no subjects were named, so that each recording stands for one.
        design: The factors, covariates and contrasts, for the rows of `subjects` that were tested.
        cycles: A row per gait cycle. A flagged one has its `reason` and no measures.
        trials: A row per recording. `counted` marks those that the subjects' means are made of.
        subjects: A row per subject and group: the manifest's columns, and the mean over the trials.
        waveforms: Each subject's mean cycle: (subject, group, waveform, cycle_pct, value).
        harmonics: Each subject's gait spectrum: (subject, group, mode, harmonic, share, asymmetry).
        moments: Each subject's `KineticEnergy.moments`, in the order of `subjects`.
        joint_centres: How each joint was placed, and in how many recordings.
        tests: A row per measure and effect; see `compare_groups`. A kinetic mode has its `carriers` and its
            shares of the internal energy.
        waveform_tests: The same at each point of the tested waveforms.
        spread_tests: The tests of the measures' spreads.
        body_tests: The test at each joint and step of the cycle.
        comparison: Graphs against PCA, from `compare_bases`.
        left_out: The `path` and `reason` of each recording that took no part.
        notes: What the study decided about the data.
        cohort_caveats: What it decided about subjects and joints, which `caveats` starts with.
        test_notes: What was not tested, and why.
        gait_recipe: How recordings were prepared for the gait measures.
        settings: The arguments of `run_study`.
        postures: (rows of `subjects`, modes, 3): the means that the modes' `waveforms` are taken about.
    """

    basis: Basis
    groups: tuple[str, ...]
    reference: str | None
    subjects_known: bool
    design: Design
    cycles: pd.DataFrame
    trials: pd.DataFrame
    subjects: pd.DataFrame
    waveforms: pd.DataFrame
    harmonics: pd.DataFrame
    moments: Array
    joint_centres: pd.DataFrame
    tests: pd.DataFrame
    waveform_tests: pd.DataFrame
    spread_tests: pd.DataFrame
    body_tests: pd.DataFrame
    comparison: pd.DataFrame
    left_out: pd.DataFrame
    notes: tuple[str, ...]
    cohort_caveats: tuple[str, ...]
    test_notes: tuple[str, ...]
    gait_recipe: Recipe
    settings: Mapping[str, Any]
    postures: Array

    @cached_property
    def measures(self) -> pd.DataFrame:
        """DataFrame(measure, name, unit, family, needs, key) for every measure and waveform."""
        return study_measures(self.basis, self.waveforms["waveform"].unique())

    @cached_property
    def participants(self) -> pd.DataFrame:
        """The manifest's columns summarised by group, as text for a paper's first table."""
        return participants(self.subjects, self.groups)

    @cached_property
    def kinetic_modes(self) -> pd.DataFrame:
        """DataFrame(mode, key, name, energy_j_kg, internal_share, carried_by) over all subjects."""
        known = self.moments[~np.isnan(self.moments).any(axis=(1, 2))]
        columns = ["mode", "key", "name", "energy_j_kg", "internal_share", "carried_by"]
        if not (kinetic := with_masses(self.basis)) or not len(known):
            return pd.DataFrame(columns=columns)
        values = (
            range(1, len(kinetic.keys) + 1),
            kinetic.keys,
            kinetic.names,
            self.subjects[kinetic_energies(self.basis)].mean().to_numpy(),
            [np.nan, *self.subjects[kinetic_shares(self.basis)].mean()],
            [carrier_words(joints) for joints, _ in kinetic.carriers(known.mean(axis=0))],
        )
        return pd.DataFrame(dict(zip(columns, values, strict=True)))

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """DataFrame(measure, group, n, mean, sd, median) over subjects."""
        long = self.subjects.melt("group", self._linear_measures, var_name="measure").dropna()
        grouped = long.groupby(["measure", "group"], sort=False, as_index=False)["value"]
        return grouped.agg(n="count", mean="mean", sd="std", median="median")

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """Each measure's ICC and minimal detectable change, by group and label; see `reliability`."""
        counted = self.trials[self.trials["counted"]]
        keys = ["group", "label"] if several_labels(counted) else ["group"]
        parts = {
            key: reliability(repeats, self._linear_measures)
            for key, repeats in counted.groupby(keys, sort=False)
        }
        return pd.concat(parts, names=keys).reset_index(keys).reset_index(drop=True)

    @cached_property
    def separation(self) -> pd.Series:
        """Each measure's ω² between the groups, largest first: a ranking, not a test."""
        return explained_by_groups(self.subjects, self._linear_measures).dropna().sort_values(ascending=False)

    @cached_property
    def spans(self) -> pd.DataFrame:
        """The stretches of the cycle in which waveforms differ between groups."""
        return significant_spans(self.waveform_tests)

    @cached_property
    def ranked_findings(self) -> pd.DataFrame:
        """A row for each finding: its effect, `kind`, words, size and the `joints` that it is about."""
        return ranked_findings(self)

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """The differences that pass the correction, in words. Empty if there are none."""
        return state_findings(self)

    @property
    def conclusions(self) -> tuple[str, ...]:
        """The findings, and then that there is none for the other pairs for which one was within reach."""
        tests = pd.concat([self.tests, self.waveform_tests]).dropna(subset="p_adjusted")
        reached = tests.loc[tests["p_floor"] <= ALPHA, CONTRAST].drop_duplicates()
        found = set(self.ranked_findings[CONTRAST].itertuples(index=False, name=None))
        pairs = listed(
            contrast_name(*key) for key in reached.itertuples(index=False, name=None) if key not in found
        )
        if not pairs:
            return self.findings
        return (*self.findings, _NO_FINDING.format(where=f" of {pairs}" if self.findings else ""))

    @cached_property
    def caveats(self) -> tuple[str, ...]:
        """What in the recordings could pass for a difference between groups, or hide one."""
        of_speed = speed_caveats(self.subjects, self.tests, self.design)
        return (*self.cohort_caveats, *of_speed, *caveats(self.trials, subjects_known=self.subjects_known))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by the name of its CSV file."""
        names = ["cycles", "trials", "subjects", "measures", "descriptions", "tests", "waveforms"]
        names += ["waveform_tests", "harmonics", "reliability", "comparison", "left_out"]
        names += ["spread_tests", "body_tests", "participants", "kinetic_modes", "joint_centres"]
        others = {"findings": self.ranked_findings, "modes": self.basis.modes}
        return {name: getattr(self, name) for name in names} | others

    @property
    def _linear_measures(self) -> list[str]:
        known = self.measures[~self.measures["family"].isin(["circular", "trial"])]["measure"]
        return [measure for measure in known if measure in self.subjects]

    def __repr__(self) -> str:
        people = self.subjects["subject"].nunique()
        return f"<Study: {len(self.trials)} trials, {people} subjects, {len(self.ranked_findings)} findings>"

    def _repr_html_(self) -> str:
        said = pd.DataFrame({"findings and notes": [*self.conclusions, *self.test_notes, *self.caveats]})
        return str(said.to_html(index=False))
