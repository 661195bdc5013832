"""What a manifest's columns say about quality."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.io.manifests.headings import find_column
from gftmocap.io.manifests.verdicts import verdict
from gftmocap.motion import Array
from gftmocap.vectors import Mask
from gftmocap.wording import listed


def verdicts(values: Iterable[Any]) -> Mask:
    """True for correct and False for wrong, from 1 and 0, True and False, yes and no, or those words."""
    meant = [(value, verdict(value)) for value in values]
    if unknown := [str(value) for value, right in meant if right is None]:
        raise MotionError(f"Cannot tell whether {unknown[0]!r} means correct or wrong. Use 1 and 0.")
    return np.array([right for _, right in meant], dtype=bool)


def exercise_rows(table: pd.DataFrame, *, exercise: str | None = None) -> pd.DataFrame:
    """The rows of a manifest with this `label`, or with none. Several labels need an `exercise`."""
    if not (labels := sorted(map(str, table["label"].dropna().unique())) if "label" in table else []):
        return table
    if exercise is None and len(labels) > 1:
        raise MotionError(
            f"The manifest holds the exercises {', '.join(labels)}. Choose one with --exercise."
        )
    if exercise is not None and exercise not in labels:
        raise MotionError(f"No recording has the label {exercise!r}; there are {', '.join(labels)}.")
    return table[table["label"].isna() | (table["label"].astype(str) == (exercise or labels[0]))]


def reference_rows(table: pd.DataFrame, *, exercise: str | None = None) -> pd.DataFrame:
    """The rows of a manifest that can be references: those of one exercise that are not marked as wrong."""
    if exercise is not None and "label" not in table:
        raise MotionError(f"The references have no column label in which to find {exercise!r}.")
    table = exercise_rows(table, exercise=exercise)
    if "correct" in table:
        table = table[verdicts(table["correct"].astype(object).where(table["correct"].notna(), True))]
    if table.empty:
        raise MotionError("No reference is left: there is none that is not marked as wrong.")
    varied = [
        f"{column}s" for column in ("score", "group") if column in table and table[column].nunique() > 1
    ]
    if varied and "correct" not in table:
        logging.getLogger(__name__).warning(
            "The references have different %s, but all %d count as good performances. If some are not, mark "
            "the good ones with 1 in a column correct.",
            " and ".join(varied),
            len(table),
        )
    return table


def visit_rows(table: pd.DataFrame) -> pd.DataFrame:
    """One person's rows, with a column `visit` if one is named so, or `date` or `session`.

    Numbers and dates such as 2025-03-31 are put in order; anything else stays as it is listed.
    """
    if "subject" in table and len(people := table["subject"].dropna().unique()) > 1:
        raise MotionError(
            f"Progress is one person's, but the manifest lists {listed(people)}. List only one."
        )
    named = (find_column(table.columns, name) for name in ("visit", "date", "session"))
    if (column := next(filter(None, named), None)) is None:
        return table
    if (visits := table[column]).isna().any():
        raise MotionError(f"{table['path'][visits.isna()].iloc[0]}: its {column} is blank. Fill it in.")
    table = table.assign(visit=visits)
    ordered = visits.dtype.kind in "iuf" or visits.astype(str).str.match(r"\d{4}-\d\d-\d\d").all()
    return table.sort_values("visit", kind="stable") if ordered else table


def numbers(scores: ArrayLike, names: Sequence[str]) -> Array:
    """A finite score for each of the named recordings."""
    given = np.asarray(scores, dtype=object)
    if given.shape != (len(names),):
        raise MotionError(f"{len(names)} motions need as many scores, in a flat list, not {given.shape}.")
    values: Array = pd.to_numeric(pd.Series(given), errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if len(bad := np.flatnonzero(~(np.abs(values) < 1e12))):
        raise MotionError(
            f"{names[bad[0]]}: its score {given[bad[0]]!r} is not a number. Give one, or leave it out."
        )
    return values
