"""Which of a table's columns serves as each of those that gftmocap knows."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.io.manifests.headings import KnownHeading, meaning

BARE_END = "end"
"""A table keeps its clips' ends under this name too if their heading states no unit, to have them checked."""


def known_columns(
    columns: Mapping[str, Sequence[Any]], name: str
) -> tuple[dict[str, tuple[str, KnownHeading]], list[str]]:
    """For each known column, the heading that serves as it; and a fault for each that is ambiguous."""
    candidates: dict[str, dict[str, KnownHeading]] = {}
    for heading in columns:
        if meant := meaning(heading):
            candidates.setdefault(meant.column, {})[heading] = meant
    chosen, faults = {}, []
    for column, headings in candidates.items():
        headings = {heading: meant for heading, meant in headings.items() if not meant.stands_in} or headings
        (first, meant), *others = headings.items()
        if rivals := [h for h, m in others if m.factor != meant.factor or columns[h] != columns[first]]:
            faults.append(f"two columns are named {column}: {first!r} and {rivals[0]!r}. Rename or drop one")
        elif meant.factor is None:
            faults.append(
                f"{first!r} is not in seconds, and programs count frames from different starts. Give the "
                f"time from the file's first frame in a column {column}, or rename it if it cuts no clip"
            )
            continue
        elif meant.stands_in or meant.unit_assumed:
            unit = ", in seconds" * meant.unit_assumed
            logging.getLogger(__name__).warning(
                "%s: the column %s serves as %s%s.", name, first, column, unit
            )
        chosen[column] = first, meant
    lengths = [heading for heading in columns if "duration" in str(heading).lower()]
    if lengths and "start_s" in chosen and "end_s" not in candidates:
        faults.append(f"{lengths[0]!r} may be the clip's length or the file's. Add a column end_s")
    return chosen, faults


def with_known_columns(table: pd.DataFrame) -> pd.DataFrame:
    """A user's own table, and beside its columns the known ones that it has under other headings."""
    lacking = {
        heading: table[heading].astype(str).tolist()
        for heading in table.columns.drop_duplicates(keep=False)
        if (meant := meaning(heading)) and meant.column not in table
    }
    chosen, faults = known_columns(lacking, "The table")
    if faults:
        raise MotionError(f"The table of recordings is ambiguous: {'; '.join(faults)}.")
    added = {}
    for column, (heading, meant) in chosen.items():
        added[column] = table[heading]
        if column in ("rate", "start_s", "end_s"):
            try:
                added[column] = pd.to_numeric(table[heading]) * meant.factor
            except (TypeError, ValueError):
                raise MotionError(
                    f"The column {heading!r} serves as {column}, so it must hold numbers. Or rename it."
                ) from None
        if column == "end_s" and meant.unit_assumed:
            added[BARE_END] = added[column]
    return table.assign(**added)
