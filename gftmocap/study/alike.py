"""Measuring a cohort's trials in one way, so that the way cannot pass for a difference between groups."""

from __future__ import annotations

from typing import Any

import pandas as pd

from gftmocap.kinematics.definitions import DEFINITIONS, shared_source
from gftmocap.parallel import parallel_map
from gftmocap.study.caveats import unlike_groups
from gftmocap.study.cohort import Cohort
from gftmocap.study.trials import Source, Trial, measure_trial
from gftmocap.wording import listed


def measure_alike(
    cohort: Cohort, events: str, angles: str, cutoff_hz: float | None, notes: list[str]
) -> list[Trial]:
    """Measure every trial, and again if the groups' events or the angles' definitions are unlike.

    Where a group turns far more often than another, the turn is its point, and its turning cycles count.
    """
    table = cohort.table
    work = list(map(Source, cohort.motions, cohort.mended, table["path"], table["has_all_joints"]))

    def measured() -> list[Trial]:
        return parallel_map(
            measure_trial, work, cohort.basis, events, angles, cutoff_hz, description="Analysing gait"
        )

    trials, asked = measured(), (events, angles)
    shares = pd.Series([trial.facts["n_turns"] > 0 for trial in trials]).groupby(table["group"]).mean()
    turns = shares > shares.min() + 0.5
    if turns.any():
        alike = not table["mirrored"].any()  # else left is the affected side already
        kind: Any = "left is inner" if alike else "turning"
        work = [
            source._replace(cycles=kind) if turns[group] else source
            for source, group in zip(work, table["group"], strict=True)
        ]
        notes.append(
            f"Most trials of {listed(turns.index[turns])} hold a turn, so their turning cycles are compared "
            "with the other groups' straight ones."
            + " Right turns are mirrored, so that left is the inner leg."
            * alike
        )
        trials = measured()
    facts = pd.DataFrame([trial.facts for trial in trials]).assign(group=table["group"])
    walks = facts[facts["reason"] == ""]
    for source, kind in (("annotated", "annotated events"), ("plate", "events from force plates")):
        if events == "auto" and (pair := unlike_groups(walks["events"].str.contains(source), walks["group"])):
            events = "detected"
            notes.append(
                f"Of {pair}, one has {kind} more often, and their timing could pass for a difference. "
                "So events were detected in every recording."
            )
    definitions = [trials[row].angles for row in walks.index if trials[row].angles.possible]
    if len({definition.name for definition in definitions}) > 1:
        angles = shared_source(definitions)
    if (events, angles) != asked:
        trials = measured()
    if angles != asked[1]:
        shared = next(trial.angles.name for trial in trials if trial.facts["angles"])
        notes.append(
            f"The recordings' own angles have different definitions, so all have {DEFINITIONS[shared]}."
        )
    return trials
