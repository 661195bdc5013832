"""Who is in a study: each recording's subject, group and side, and the joints that they are compared on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.fingerprints import fingerprint, first_copies
from gftmocap.io.manifests.columns import with_known_columns
from gftmocap.io.manifests.headings import find_column
from gftmocap.io.manifests.sheet import folded, respellings
from gftmocap.io.recordings import Recordings
from gftmocap.motion import Motion
from gftmocap.preprocess import mirror
from gftmocap.preprocess.joints import shared_joints, usable_joints, without_lone
from gftmocap.skeleton import mirror_pairs, standard_subset
from gftmocap.spectral import Basis, GraphLike, graph_name, misfits, resolve_basis
from gftmocap.study.identity import namesakes_apart
from gftmocap.study.variables import as_list, is_continuous
from gftmocap.wording import listed

_REFERENCE_NAMES = ("control", "controls", "healthy", "normal", "reference", "baseline")
_VAGUE_SIDES = ("side", "affected", "leg", "limb")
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
        mended: The same, once a study has repaired them for all its analyses.
        table: Starts with ``path``, ``subject``, ``group``, ``mirrored``, ``recording_number`` (one for
            all copies) and ``has_all_joints`` (of the basis), and keeps the user's columns.
        basis: On the joints that most recordings of each group have.
        factors: For each group, its level of each factor.
        own: The name in `table` of each of the user's columns.
        numbers: The columns that were given as factors, but hold numbers to regress on.
        left_out: ``path`` and ``reason`` of the others.
        subjects_known: False where every file had to count as its own subject.
        notes: What was decided on the way.
        caveats: Those decisions that a reader of the findings must know.
    """

    motions: list[Motion]
    mended: list[Motion]
    table: pd.DataFrame
    basis: Basis
    factors: pd.DataFrame
    own: dict[str, str]
    numbers: list[str]
    left_out: pd.DataFrame
    subjects_known: bool
    notes: tuple[str, ...]
    caveats: tuple[str, ...]


def assemble_cohort(recordings: Recordings, by: str | Sequence[str] | None, graph: GraphLike) -> Cohort:
    """Check the table of recordings, and leave out, with the reason, those that cannot take part."""
    given, motions, notes = recordings.table.reset_index(drop=True), recordings.motions, list[str]()
    _require_some(motions, list(recordings.failures["reason"]))
    given = with_known_columns(given)
    subjects_known = "subject" in given
    table = pd.DataFrame({"path": given["path"].map(str)})
    table["subject"] = _names(given, "subject", notes) if subjects_known else table["path"]
    headings = list(dict.fromkeys(_heading(given, name) for name in as_list(by)))
    numbers = [
        name for name in headings if name != "subject" and is_continuous(given[name], table["subject"])
    ]
    notes += [f"{name} holds numbers, so measures are regressed on it." for name in numbers]
    levels = pd.DataFrame({n: _names(given, n, notes) for n in headings if n not in numbers}, table.index)
    table["group"] = ["" if "" in row else ", ".join(row) or "all" for row in levels.to_numpy().tolist()]
    table["subject"], caveats = namesakes_apart(table, motions)
    table["mirrored"] = _affected_sides(given, table["subject"], headings, caveats) == "right"
    table["recording_number"] = first_copies(list(map(fingerprint, motions))) + 1
    table["has_all_joints"] = True
    if table["mirrored"].any():
        notes.append(
            f"{table['mirrored'].sum()} recordings whose affected side is the right were mirrored, so in "
            "every result left means the affected side, for those who have one."
        )
    same = ["path", "subject", *["group"] * (list(levels) == ["group"])]
    others = given.drop(columns=same, errors="ignore")
    own = dict(zip(others, yielding(others, table), strict=True))
    table = pd.concat([table, others.rename(columns=own)], axis=1)

    reasons = {
        row: f"{motions[row].name}: has no {name} in the manifest."
        for column, name in (("group", " or ".join(levels)), ("subject", "subject"))
        for row in table.index[table[column] == ""]
    }
    motions = [mirror(m) if flip else m for m, flip in zip(motions, table["mirrored"], strict=True)]
    reasons = dict(sorted((misfits(motions, graph) | reasons).items()))
    motions = [motion for row, motion in enumerate(motions) if row not in reasons]
    _require_some(motions, list(reasons.values()))
    dropped = pd.DataFrame({"path": table["path"][list(reasons)], "reason": list(reasons.values())})
    left_out = pd.concat([recordings.failures, dropped], ignore_index=True)
    factors = levels.set_axis(table["group"])[~table["group"].duplicated().to_numpy()]
    table = table.drop(index=list(reasons)).reset_index(drop=True)
    if graph_name(graph) is None:
        basis = resolve_basis(graph, motions)
    else:
        basis, table["has_all_joints"] = _usual_basis(graph, motions, table["group"], caveats)
        notes += basis.notes
    return Cohort(
        motions,
        motions,
        table,
        basis,
        factors,
        own,
        numbers,
        left_out,
        subjects_known,
        tuple(notes),
        tuple(caveats),
    )


def yielding(users: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, with ``manifest_`` before each name that is also one of ours."""
    return users.rename(columns={name: f"manifest_{name}" for name in users if name in ours})


def ordered_groups(cohort: Cohort, reference: str | None) -> tuple[list[str], str | None, str | None]:
    """The groups; the one that deviation is measured from; and the level that `reference` names.

    Each factor's levels are in order of appearance, led by the reference, or by one named like a control.
    """
    factors = cohort.factors.loc[cohort.table["group"].unique()]
    columns = [list(column.unique()) for _, column in factors.items()] or [list(factors.index)]

    def named(words: Sequence[str], names: list[str]) -> str | None:
        return next((name for word in words for name in names if name.casefold() == word), None)

    levels = [level for column in columns for level in column]
    asked = reference if reference in [None, *levels] else named([_text(reference).casefold()], levels)
    if reference is not None and asked is None:
        raise MotionError(f"There is no group {reference!r}, only {', '.join(levels)}.")
    leads = [asked if asked in column else named(_REFERENCE_NAMES, column) for column in columns]

    def place(group: str) -> list[int]:
        own = zip(factors.loc[group], columns, leads, strict=False)
        return [-1 if level == lead else column.index(level) for level, column, lead in own]

    groups = sorted(factors.index, key=place)
    return groups, groups[0] if any(leads) else None, asked


def _require_some(motions: list[Motion], reasons: list[str]) -> None:
    if not motions:
        raise MotionError("\n".join(["The study has no usable recording.", *reasons[:10]]))


def _text(value: object) -> str:
    return "" if pd.isna(value) else f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _heading(table: pd.DataFrame, name: str) -> str:
    if (column := find_column(table, name)) is None:
        raise MotionError(
            f"There is no column {name!r} to group by, only {', '.join(map(str, table))}. Groups come from "
            "a manifest: a sheet with the columns path, subject and group."
        )
    return column


def _names(table: pd.DataFrame, column: str, notes: list[str]) -> pd.Series:
    """A column as text, with one spelling for each name, as a manifest's own columns have."""
    names = table[column].map(_text)
    changes = respellings(list(names))
    notes.extend(f"The {column} {old!r} is read as {new!r}." for old, new in changes.items())
    return names.replace(changes)


def _affected_sides(table: pd.DataFrame, subjects: pd.Series, by: list[str], caveats: list[str]) -> pd.Series:
    if (column := "affected_side") not in table:
        _check_other_sides(table, by, caveats)
        return pd.Series("", index=table.index)
    words = table[column].map(_text).map(folded)
    if unknown := sorted(set(words) - set(_SIDES)):
        raise MotionError(
            f"{column} must be left, right, both, none or blank, not {', '.join(map(repr, unknown))}."
        )
    sides = words.map(_SIDES)
    # A side that is stated on one of a subject's rows holds for their blank ones too.
    stated = sides.where(words != "").groupby(subjects)
    return sides.mask((words == "") & (stated.transform("nunique") == 1), stated.transform("first"))


def _check_other_sides(table: pd.DataFrame, by: list[str], caveats: list[str]) -> None:
    """Refuse a column of sides that may be meant as the affected ones, and name any other."""
    for column, cells in table.items():
        sides = {_SIDES.get(folded(cell)) for cell in cells.astype(str).fillna("").unique()}
        if None in sides or "right" not in sides or column in by:
            continue
        if str(column).strip().casefold() in _VAGUE_SIDES:
            raise MotionError(
                f"The column {column!r} may hold the affected sides. If so, rename it affected_side, to have "
                "people mirrored; if not, give it a name such as recorded_side."
            )
        caveats.append(f"Nobody is mirrored: the column {column!r} holds sides, but is not affected_side.")


def _usual_basis(
    graph: GraphLike, motions: list[Motion], groups: pd.Series, caveats: list[str]
) -> tuple[Basis, list[bool]]:
    """The basis on the joints that half of each group has, and which motions have them all.

    So a poor recording costs only itself, and a group that was recorded without arms can still be compared.
    """
    own = [set(standard_subset(usable_joints(motion))) for motion in motions]
    members = [[motions[row] for row in rows] for rows in groups.groupby(groups).groups.values()]
    samples = [motions, *(group for group in members if len(group) > 1)]
    shared = standard_subset(*(shared_joints(sample, quorum=0.5).joints for sample in samples))
    if not any(joints.issuperset(shared) for joints in own):
        shared = standard_subset(*own)
    basis = resolve_basis(graph, without_lone(shared) if mirror_pairs(shared) else shared)
    whole = [joints.issuperset(basis.joints) for joints in own]
    if poorer := [Path(m.name).name for m, fits in zip(motions, whole, strict=True) if not fits]:
        lost = standard_subset(set(basis.joints) - set.intersection(*own))
        caveats.append(
            f"These lack joints that the others have ({listed(lost)}), so their spectra and whole-body "
            f"measures are blank: {listed(poorer)}."
        )
    if unused := standard_subset(set.union(*own) - set(basis.joints)):
        caveats.append(
            f"Spectra and whole-body measures leave out {listed(unused)}, as most recordings of a group lack "
            "them or their twins."
        )
    return basis, whole
