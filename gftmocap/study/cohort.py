"""Who is in a study: each recording's subject, group and side, and the joints that all share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.io.manifests.sheet import respellings
from gftmocap.io.recordings import Recordings
from gftmocap.motion import Motion
from gftmocap.preprocess import mirror
from gftmocap.skeleton import SIDES, mirror_pairs, standard_subset
from gftmocap.spectral import Basis, GraphLike, graph_name, misfits, resolve_basis, well_seen_joints
from gftmocap.wording import listed

_REFERENCE_NAMES = ("control", "controls", "healthy", "normal", "reference", "baseline")
_SIDES = {
    **dict.fromkeys(("left", "l"), "left"),
    **dict.fromkeys(("right", "r"), "right"),
    **dict.fromkeys(("", "-", "n/a", "na", "no", "none", "both", "bilateral"), ""),
}


@dataclass(frozen=True)
class Cohort:
    """The usable recordings, mirrored where the right side is affected.

    Attributes:
        motions: One for each row of `table`.
        table: Starts with ``path``, ``subject``, ``group`` and ``mirrored``, and keeps the user's columns.
        basis: On the joints that all share.
        left_out: ``path`` and ``reason`` of the others.
        subjects_known: False where every file had to count as its own subject.
        notes: What was decided on the way.
    """

    motions: list[Motion]
    table: pd.DataFrame
    basis: Basis
    left_out: pd.DataFrame
    subjects_known: bool
    notes: tuple[str, ...]


def assemble_cohort(recordings: Recordings, by: str | None, graph: GraphLike) -> Cohort:
    """Check the table of recordings, and leave out, with the reason, those that cannot take part."""
    given, motions, notes = recordings.table.reset_index(drop=True), recordings.motions, list[str]()
    _require_some(motions, list(recordings.failures["reason"]))
    subjects_known = _column(given, "subject") is not None
    table = pd.DataFrame({"path": given["path"].map(str)})
    table["subject"] = _names(given, "subject", notes) if subjects_known else table["path"]
    table["group"] = "all" if by is None else _names(given, by, notes)
    table["mirrored"] = _affected_sides(given, table["subject"]) == "right"
    if table["mirrored"].any():
        notes.append(
            f"{table['mirrored'].sum()} recordings whose affected side is the right were mirrored, so in "
            "every result left means the affected side, for those who have one."
        )
    others = given.drop(columns=["path", _column(given, "subject")], errors="ignore")
    if by is not None and by.strip().casefold() == "group":
        others = others.drop(columns=_column(given, by))
    table = pd.concat([table, yielding(others, table)], axis=1)

    reasons = {
        row: f"{motions[row].name}: has no {name} in the manifest."
        for column, name in (("group", by), ("subject", "subject"))
        for row in table.index[table[column] == ""]
    }
    motions = [mirror(m) if flip else m for m, flip in zip(motions, table["mirrored"], strict=True)]
    reasons = dict(sorted((misfits(motions, graph) | reasons).items()))
    motions = [motion for row, motion in enumerate(motions) if row not in reasons]
    _require_some(motions, list(reasons.values()))
    basis = _shared_basis(graph, motions, notes)
    dropped = pd.DataFrame({"path": table["path"][list(reasons)], "reason": list(reasons.values())})
    left_out = pd.concat([recordings.failures, dropped], ignore_index=True)
    table = table.drop(index=list(reasons)).reset_index(drop=True)
    return Cohort(motions, table, basis, left_out, subjects_known, tuple(notes))


def yielding(users: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, with ``manifest_`` before each name that is also one of ours."""
    return users.rename(columns={name: f"manifest_{name}" for name in users if name in ours})


def ordered_groups(groups: pd.Series, reference: str | None) -> tuple[list[str], str | None]:
    """The groups in order of appearance, led by the reference: as asked, or one named like a control."""
    names = list(groups.unique())
    wanted = _REFERENCE_NAMES if reference is None else [_text(reference).casefold()]
    alike = (name for word in wanted for name in names if name.casefold() == word)
    found = reference if reference in names else next(alike, None)
    if reference is not None and found is None:
        raise MotionError(f"There is no group {reference!r}, only {', '.join(names)}.")
    return sorted(names, key=lambda name: name != found), found


def _require_some(motions: list[Motion], reasons: list[str]) -> None:
    if not motions:
        raise MotionError("\n".join(["The study has no usable recording.", *reasons[:10]]))


def _column(table: pd.DataFrame, name: str) -> str | None:
    wanted = name.strip().casefold().replace(" ", "_")
    return next((c for c in table if str(c).strip().casefold().replace(" ", "_") == wanted), None)


def _text(value: object) -> str:
    return "" if pd.isna(value) else f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _names(table: pd.DataFrame, name: str, notes: list[str]) -> pd.Series:
    """A column as text, with one spelling for each name, as a manifest's own columns have."""
    if (column := _column(table, name)) is None:
        raise MotionError(
            f"There is no column {name!r} to group by, only {', '.join(map(str, table))}. Groups come from "
            "a manifest: a CSV file with the columns path, subject and group."
        )
    names = table[column].map(_text)
    changes = respellings(list(names))
    notes.extend(f"The {column} {old!r} is read as {new!r}." for old, new in changes.items())
    return names.replace(changes)


def _affected_sides(table: pd.DataFrame, subjects: pd.Series) -> pd.Series:
    if (column := _column(table, "affected_side")) is None:
        return pd.Series("", index=table.index)
    words = table[column].map(_text).str.casefold()
    if unknown := sorted(set(words) - set(_SIDES)):
        raise MotionError(
            f"{column} must be left, right, both, none or blank, not {', '.join(map(repr, unknown))}."
        )
    sides = words.map(_SIDES)
    # A side that is stated on one of a subject's rows holds for their blank ones too.
    stated = sides.where(words != "").groupby(subjects)
    return sides.mask((words == "") & (stated.transform("nunique") == 1), stated.transform("first"))


def _shared_basis(graph: GraphLike, motions: list[Motion], notes: list[str]) -> Basis:
    if graph_name(graph) is None:
        return resolve_basis(graph, motions)
    own = [standard_subset(well_seen_joints(motion)) for motion in motions]
    shared = standard_subset(*own)
    paired = {joint for pair in mirror_pairs(shared) for joint in pair}
    symmetric = [joint for joint in shared if joint in paired or not joint.startswith(SIDES)]
    basis = resolve_basis(graph, symmetric if paired else motions)
    notes.extend(basis.notes)
    most = max(map(len, own))
    if poorer := [Path(m.name).name for m, joints in zip(motions, own, strict=True) if len(joints) < most]:
        notes.append(f"All are compared on the joints that they share. These have fewer: {listed(poorer)}.")
    return basis
