"""From a cohort's recordings to its Study."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.deviation import gait_deviation
from gftmocap.gait.spectra import N_HARMONICS
from gftmocap.io.recordings import Recordings, Sources, read_many
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import repair
from gftmocap.spectral import GRAPH_NAMES, GraphLike, compare_bases, energy_spectra, graph_name
from gftmocap.spectral.energy.summaries import SUMMARY
from gftmocap.study.alike import measure_alike
from gftmocap.study.caveats import trial_notes
from gftmocap.study.cohort import Cohort, assemble_cohort, ordered_groups, yielding
from gftmocap.study.findings import with_carriers
from gftmocap.study.identity import not_independent
from gftmocap.study.inference import family_of, run_tests
from gftmocap.study.measures import TESTED_GAIT, mode_shares, primary_names, tested_modes, with_masses
from gftmocap.study.result import Study
from gftmocap.study.subjects import KEYS, Means
from gftmocap.study.trials import Trial, joint_centres, stacked
from gftmocap.study.variables import as_list
from gftmocap.wording import listed, number_of

_logger = logging.getLogger(__name__)
_NO_SUBJECTS = (
    "Nothing is tested, because there is no subject column: trials of one person would count as independent "
    "people. Add the column to the manifest."
)


def run_study(
    sources: Sources | Recordings,
    *,
    by: str | Sequence[str] | None = None,
    reference: str | None = None,
    covariate: str | Sequence[str] | None = None,
    against: str | None = None,
    primary: str | Sequence[str] | None = None,
    adjust_for_speed: bool = False,
    graph: GraphLike = "natural",
    events: str = "auto",
    angles: str = "auto",
    cutoff_hz: float | None = 6.0,
    random_state: int = 0,
) -> Study:
    """Spectra, gait measures, asymmetry and group statistics for a cohort.

    Cycles are averaged into trials and trials into subjects, who are the unit of every test. A manifest's
    ``affected_side`` column mirrors people, so that left is the affected side for all.

    Args:
        sources: A manifest, files or folders, or what `read_many` made of them.
        by: The manifest's column of groups or conditions; or two, for both main effects and their
            interaction. A column of numbers with many values, such as age, is taken as `against`.
        reference: Compare each group with this one only, and measure the deviation index from it. By default
            all pairs are compared, and a group named control, healthy or the like gives the index.
        covariate: Columns of the manifest, or measures, to hold constant: numbers or categories.
        against: A column of the manifest, or a measure, to regress on.
        primary: Measures or waveforms chosen in advance. Only they are tested, so they get all of the power.
        adjust_for_speed: Hold walking speed constant in every other test.
        graph: A graph's name, file, networkx graph or Basis.
        events: As for `analyse_gait`, but if one group has annotated events much more often than another,
            "auto" detects them for all.
        angles: As for `analyse_gait`, but all recordings get the best definition that they all support.
        cutoff_hz: As for `analyse_gait` and `energy_spectrum`.
        random_state: Seeds the permutations.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=5, n_trials=1, limp=0.4))
        >>> study = gm.run_study(cohort, by="group", primary="asymmetry")
        >>> study.tests.query("significant")["measure"].tolist()
        ['asymmetry']
    """
    cohort = assemble_cohort(sources if isinstance(sources, Recordings) else read_many(sources), by, graph)
    if cutoff_hz:
        cohort = replace(cohort, mended=parallel_map(repair, cohort.motions, description="Repairing"))
    cohort, spectra = _with_spectra(cohort, cutoff_hz)
    basis, table, notes = cohort.basis, cohort.table, list(cohort.notes)
    if len(slopes := as_list([*cohort.numbers, *as_list(against)])) > 1:
        raise MotionError(
            f"A study regresses on one number, not on {listed(slopes)}. Make the others covariates."
        )
    if kinetic := with_masses(basis):
        notes += [note for note in kinetic.weighted.notes if note not in basis.notes]
    groups, control, level = ordered_groups(cohort, reference)
    measured = measure_alike(cohort, events, angles, cutoff_hz, notes)
    for note in (*notes, *(f"Left out: {reason}" for reason in cohort.left_out["reason"])):
        _logger.warning(note)

    values = _trial_values(measured, spectra, cohort, control, notes)
    facts = pd.DataFrame([trial.facts for trial in measured])
    facts["counted"] = counted = _counted(table, facts["reason"] == "")
    notes += trial_notes(measured, table["path"])
    if (repaired := values["repaired_pct"].fillna(0)).any():
        notes.append(
            f"Positions were repaired in {number_of(int((repaired > 0).sum()), 'recording')}, up to "
            f"{repaired.max():.2g}% of them. trials.csv gives each one's repaired_pct."
        )
    results = pd.concat([facts, values], axis=1)

    means = Means(cohort, counted, groups)
    subjects, blank = means.table(values), np.full(N_POINTS, np.nan)
    names = list(dict.fromkeys(name for trial in measured for name in trial.waveforms))
    curves = means.of(
        np.reshape([[t.waveforms.get(n, blank) for n in names] for t in measured], (len(table), -1, N_POINTS))
    )
    share, asymmetry = np.moveaxis(means.of([trial.harmonics for trial in measured]), -1, 0)
    cells = {"mode": range(1, len(basis.joints) + 1), "harmonic": range(1, N_HARMONICS + 1)}
    moments = means.of([trial.moments for trial in measured])

    if adjust_for_speed and subjects["speed_m_s"].isna().all():
        adjust_for_speed = False
        notes.append("Nobody walks, so nothing is adjusted for speed.")
    held = [means.variable(name, subjects) for name in as_list(covariate)]
    held += [subjects["speed_m_s"]] * adjust_for_speed
    slope = means.variable(slopes[0], subjects, number=True) if slopes else None
    tested, identity_notes = _independent(cohort, counted, subjects)
    design = means.design(subjects[tested], held, slope, level)
    chosen = primary_names(as_list(primary), basis, subjects, names)
    measures = as_list([*tested_modes(basis, subjects), *TESTED_GAIT, *(n for n in chosen if n not in names)])
    waveforms = dict(zip(names, curves[tested].swapaxes(0, 1), strict=True))
    found = run_tests(
        design, family_of(subjects.loc[tested, measures], waveforms, basis, chosen), random_state
    )
    untestable = (len(groups) > 1 or slopes) and not cohort.subjects_known
    return Study(
        basis=basis,
        groups=tuple(groups),
        reference=control,
        subjects_known=cohort.subjects_known,
        design=design,
        cycles=_cycle_table(measured, table),
        trials=pd.concat([yielding(table, results), results], axis=1),
        subjects=subjects,
        waveforms=_tidy(subjects, {"waveform": names, "cycle_pct": range(N_POINTS)}, value=curves),
        harmonics=_tidy(subjects, cells, share=share, asymmetry=asymmetry),
        postures=means.of([trial.posture for trial in measured]),
        moments=moments,
        joint_centres=joint_centres(measured),
        tests=with_carriers(found.tests, design, basis, subjects[tested], moments[tested]),
        waveform_tests=found.waveform_tests,
        spread_tests=found.spread_tests,
        body_tests=found.body_tests,
        comparison=_compare_with_pca(cohort, counted & table["has_all_joints"], graph, cutoff_hz),
        left_out=cohort.left_out,
        notes=tuple(notes),
        cohort_caveats=(*cohort.caveats, *identity_notes),
        test_notes=(_NO_SUBJECTS,) if untestable else found.test_notes,
        gait_recipe=measured[0].recipe,
        settings={
            "by": by,
            "reference": reference,
            "covariate": covariate,
            "against": against,
            "primary": chosen,
            "adjust_for_speed": adjust_for_speed,
            "graph": basis.name,
            "random_state": random_state,
            "events": events,
            "angles": angles,
            "cutoff_hz": cutoff_hz,
        },
    )


def _with_spectra(cohort: Cohort, cutoff_hz: float | None) -> tuple[Cohort, pd.DataFrame]:
    """The cohort less those whose spectrum fails, and a row for each: blank if it lacks some joints."""
    table = cohort.table
    whole = table.index[table["has_all_joints"]]
    spectra = energy_spectra([cohort.mended[row] for row in whole], cohort.basis, cutoff_hz=cutoff_hz)
    shares = spectra.table["share"].to_numpy().reshape(len(spectra.kept), -1)
    values = spectra.summary[list(SUMMARY)].set_axis(whole[list(spectra.kept)])
    values[mode_shares(cohort.basis)] = shares
    failed = whole.difference(values.index)
    kept = table.index.difference(failed)
    others = pd.DataFrame({"path": table["path"][failed], "reason": spectra.left_out})
    cohort = replace(
        cohort,
        motions=[cohort.motions[row] for row in kept],
        mended=[cohort.mended[row] for row in kept],
        table=table.loc[kept].reset_index(drop=True),
        left_out=pd.concat([cohort.left_out, others], ignore_index=True),
    )
    return cohort, values.reindex(kept).reset_index(drop=True)


def _compare_with_pca(
    cohort: Cohort, rows: pd.Series, graph: GraphLike, cutoff_hz: float | None
) -> pd.DataFrame:
    motions = [motion.select(cohort.basis.joints) for motion in compress(cohort.mended, rows)]
    subjects = cohort.table["subject"][rows].to_numpy()
    return compare_bases(
        motions,
        groups=Subjects.of(subjects, motions).names(subjects) if cohort.subjects_known else None,
        graphs=GRAPH_NAMES if graph_name(graph) else [cohort.basis],
        tests=("variance", "symm", "stability"),
        cutoff_hz=cutoff_hz,
    )


def _trial_values(
    trials: Sequence[Trial], spectra: pd.DataFrame, cohort: Cohort, control: str | None, notes: list[str]
) -> pd.DataFrame:
    """A row for each trial, with every scalar measure."""
    # What is left of a symmetric gait's indices is rounding, and must not be tested.
    values = pd.concat([pd.DataFrame([trial.summary for trial in trials]), spectra], axis=1).round(10)
    if control is not None:
        features, table = stacked([trial.features for trial in trials]), cohort.table
        try:
            deviation = gait_deviation(features, table["group"] == control, groups=table["subject"])
            values["deviation_index"] = deviation["deviation_index"]
        except MotionError as error:
            notes.append(str(error))
    return values


def _counted(table: pd.DataFrame, is_gait: pd.Series) -> pd.Series:
    """The trials that subjects' means are made of. In a group that walks, a static trial would skew them.

    A group walks if half of its subjects do. Counting trials would let one failed walk tip a group whose
    members have a static trial each, and then its spectra would differ from the other groups' for that.
    """
    walkers = is_gait.groupby([table[key] for key in KEYS]).any().groupby("group").mean()
    return is_gait | (table["group"].map(walkers) < 0.5)


def _independent(cohort: Cohort, counted: pd.Series, subjects: pd.DataFrame) -> tuple[Any, list[str]]:
    """Which rows of `subjects` a test may use, and notes on the others."""
    unfit, notes = not_independent(cohort.table[counted]) if cohort.subjects_known else (set(), [])
    tested = np.array([key not in unfit for key in zip(subjects["subject"], subjects["group"], strict=True)])
    if lost := [group for group in subjects["group"].unique() if group not in set(subjects["group"][tested])]:
        notes.append(f"That leaves nobody in {listed(lost)}.")
    return tested, notes


def _cycle_table(trials: Sequence[Trial], table: pd.DataFrame) -> pd.DataFrame:
    parts = [trial.cycles for trial in trials]
    owners = table[["path", *KEYS]].loc[table.index.repeat([len(part["cycle"]) for part in parts])]
    cycles = pd.DataFrame({key: np.concatenate([part[key] for part in parts]) for key in parts[0]})
    return pd.concat([owners.reset_index(drop=True), cycles], axis=1)


def _tidy(subjects: pd.DataFrame, grid: Mapping[str, Any], **values: Array) -> pd.DataFrame:
    """Arrays (subjects, *grid) as a long table, without the rows that have no value."""
    cells = pd.MultiIndex.from_product(grid.values(), names=list(grid)).to_frame(index=False)
    table = subjects[KEYS].merge(cells, how="cross")
    table = table.assign(**{key: array.ravel() for key, array in values.items()})
    return table.dropna(how="all", subset=list(values), ignore_index=True)
