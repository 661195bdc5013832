"""Whether a study's subjects are who its manifest says: one body to a name, and one name to a recording."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Motion
from gftmocap.preprocess import leg_length
from gftmocap.skeleton import SIDES
from gftmocap.wording import listed

_PLACEMENT = 0.02  # how far a leg's measured length differs between visits, beyond its recordings' noise
_COMMON_CHANGE = 0.08  # how far all legs may change alike, through growth or other equipment
_GROSS = 5  # noise levels: a difference that tells two people apart on its own


def namesakes_apart(table: pd.DataFrame, motions: Sequence[Motion]) -> tuple[pd.Series, list[str]]:
    """Each row's subject, with its group added where one name stands for different bodies; and the caveats.

    Two groups hold different people if their namesakes' leg lengths typically differ by more than noise.
    """
    subjects, caveats = table["subject"], []
    named = table[(subjects != "") & (table["group"] != "")]
    shared = named[named.groupby("subject")["group"].transform("nunique") > 1]
    legs = pd.DataFrame([_leg(motions[row]) for row in shared.index], shared.index, ["length", "noise"])
    if legs.dropna().empty:
        return subjects, []
    bodies = legs.groupby([shared["group"], shared["subject"]], sort=False).median().dropna()
    apart: set[tuple[str, str, str]] = set()
    for one, other in combinations(bodies.index.unique("group"), 2):
        first, second = bodies.loc[one].align(bodies.loc[other], join="inner", axis=0)
        if first.empty:
            continue
        change = np.log(second["length"] / first["length"])
        noise = np.sqrt(_PLACEMENT**2 + first["noise"] ** 2 + second["noise"] ** 2)
        misfit = (change - np.clip(change.median(), -_COMMON_CHANGE, _COMMON_CHANGE)).abs() / noise
        strangers = misfit.index if misfit.median() > 1 else misfit.index[misfit > _GROSS]
        if len(strangers):
            apart |= {(name, *pair) for name in strangers for pair in ((one, other), (other, one))}
            gap_cm = 100 * (second["length"] - first["length"])[strangers].abs().mean()
            caveats.append(
                f"In {one} and {other}, the subjects named {listed(strangers)} have legs that differ by "
                f"{gap_cm:.0f} cm on average, so they count as different people and are not paired. If they "
                "are the same, check which files are listed under their names."
            )
    names = {}
    for name in {name for name, _, _ in apart}:
        people: list[list[str]] = []
        for group in table["group"][subjects == name].unique():
            own = next((p for p in people if not any((name, group, g) in apart for g in p)), None)
            if own is None:
                people.append(own := [])
            own.append(group)
            names[name, group] = f"{name} ({own[0]})"
    renamed = [names.get(key, key[0]) for key in zip(subjects, table["group"], strict=True)]
    return pd.Series(renamed, table.index), caveats


def not_independent(trials: pd.DataFrame) -> tuple[set[tuple[str, str]], list[str]]:
    """The (subject, group) pairs that no test may use, as they share a recording; and a note on them.

    Within a group, the first subject stays. Across groups none does, since nothing tells which of them the
    recording belongs to.
    """
    unfit: set[tuple[str, str]] = set()
    for _, copies in trials[trials["recording_number"].duplicated(keep=False)].groupby("recording_number"):
        owners = list(dict.fromkeys(zip(copies["subject"], copies["group"], strict=True)))
        unfit.update(owners[copies["group"].nunique() == 1 :])
    who = listed(f"{subject} ({group})" for subject, group in sorted(unfit))
    note = f"In no test, as one of their recordings is also listed under another subject or group: {who}."
    return unfit, [note] if unfit else []


def _leg(motion: Motion) -> tuple[float, float]:
    """The leg's length, and how much it wavers within the recording as a share of that."""
    try:
        legs = [[motion.joint(f"{side}_{part}") for part in ("hip", "knee", "ankle")] for side in SIDES]
        length = leg_length(motion)
    except MotionError:
        return np.nan, np.nan
    lengths = pd.DataFrame(np.linalg.norm(np.diff(legs, axis=1), axis=-1).sum(axis=1).T)
    noise = (lengths.quantile(0.75) - lengths.quantile(0.25)).mean() / length
    return np.nan if "scale" in motion.lacks else length, noise
