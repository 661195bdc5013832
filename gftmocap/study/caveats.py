"""What a reader of a study's results must know about the recordings behind them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from gftmocap.study.contrasts import ALPHA
from gftmocap.study.designs import Design
from gftmocap.study.trials import Trial
from gftmocap.wording import listed

_UNLIKE = 0.25 + 1e-9


def caveats(trials: pd.DataFrame, *, subjects_known: bool) -> tuple[str, ...]:
    """A sentence for each thing in `Study.trials` that could pass for a difference, or hide one."""
    counted = trials[trials["counted"]]
    twins = trials[trials["recording_number"].duplicated(keep=False)].groupby("recording_number")["path"]
    said = [f"The same recording counts more than once: {listed(paths)}." for _, paths in twins]
    if uncounted := len(trials) - len(counted):
        people = trials.groupby(["subject", "group"], sort=False)["counted"].any()
        lost = [f"{subject} ({group})" for subject, group in people.index[~people]]
        who = f" That leaves nothing of {listed(lost)}." if lost and subjects_known else ""
        said.append(
            f"In groups that walk or run, the recordings without a valid gait cycle ({uncounted}) are in "
            f"no mean, figure or test.{who}"
        )
    if several_labels(counted):
        said.append(
            f"Subjects' means mix recordings with different labels ({listed(counted['label'].dropna())}). "
            "To study one activity, keep only its rows in the manifest."
        )
    systems = counted["format"] + " at " + counted["rate_hz"].map("{:.0f} Hz".format)
    walks = counted[counted["reason"] == ""]
    if pair := unlike_groups(systems, counted["group"]):
        said.append(f"{pair} differ in their files' format or rate, so a difference may be the equipment's.")
    if pair := unlike_groups(walks["angles"], walks["group"]):
        said.append(
            f"{pair} differ in how their angles were made, which can shift them by several degrees. The "
            "column angles of trials.csv says how."
        )
    if pair := unlike_groups(walks["cycles"] == "straight", walks["group"]):
        said.append(f"Of {pair}, one is measured in its turns and the other in its straight cycles.")
    if pair := unlike_groups(walks["treadmill"], walks["group"]):
        said.append(f"Of {pair}, one is more often on a treadmill than the other.")
    return tuple(said)


def speed_caveats(subjects: pd.DataFrame, tests: pd.DataFrame, design: Design) -> tuple[str, ...]:
    """That speed may explain the findings or, where it is held constant, that doing so may hide some."""
    of_speed = tests[tests["measure"] == "speed_m_s"].dropna(subset="p")
    if "speed_m_s" not in design.covariates:
        advice = (
            f"{'Groups' if len(design.factors.columns) else 'Subjects'} differ in walking speed, which "
            "changes most other measures. To compare them at equal speed, run the study again with "
            "--adjust-for-speed."
        )
        # A confound need not pass the correction, which a small study cannot always do.
        return (advice,) if (of_speed["p"] <= ALPHA).any() else ()
    speeds = {
        (name, level): own.dropna()
        for name, levels in design.factors.items()
        for level, own in subjects["speed_m_s"].groupby(levels)
    }

    def mostly_outside(one: Any, other: Any) -> bool:
        return bool(speeds[one].between(speeds[other].min(), speeds[other].max()).mean() < 0.5)

    pairs = [((row.effect, row.baseline), (row.effect, row.group)) for row in of_speed.itertuples()]
    pairs = [(a, b) for a, b in pairs if a in speeds]
    if apart := [f"{b[1]} against {a[1]}" for a, b in pairs if mostly_outside(a, b) and mostly_outside(b, a)]:
        return (
            f"Speeds hardly overlap in {listed(apart)}, so equal speed is an extrapolation and these tests "
            "are weak. A difference that they miss need not be due to speed.",
        )
    return ()


def several_labels(trials: pd.DataFrame) -> bool:
    """Whether some subject's trials in one group are of different activities, and so are not repeats."""
    return "label" in trials and bool((trials.groupby(["subject", "group"])["label"].nunique() > 1).any())


def trial_notes(trials: Sequence[Trial], paths: pd.Series) -> list[str]:
    """What reading and measuring had to decide, the commonest first."""
    counts = Counter(note for trial in trials for note in trial.notes)
    holder = {
        note: Path(path).name for trial, path in zip(trials, paths, strict=True) for note in trial.notes
    }
    return [f"{f'{n} recordings' if n > 1 else holder[note]}: {note}" for note, n in counts.most_common()]


def unlike_groups(values: pd.Series, groups: pd.Series) -> str:
    """The first two groups in which some value's share differs by over a quarter, or ""."""
    shares = {group: own.value_counts(normalize=True) for group, own in values.groupby(groups, sort=False)}
    gaps = {(a, b): shares[a].sub(shares[b], fill_value=0).abs().max() for a, b in combinations(shares, 2)}
    return next((f"{a} and {b}" for (a, b), gap in gaps.items() if gap > _UNLIKE), "")
