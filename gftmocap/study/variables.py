"""The user's own columns as a design's variables: numbers or categories, one value a subject and group."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.io.manifests.sheet import folded, respellings
from gftmocap.io.text import MISSING
from gftmocap.study.contrasts import MIN_SUBJECTS
from gftmocap.wording import listed


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """No name, one or several, without repeats."""
    return [] if names is None else list(dict.fromkeys([names] if isinstance(names, str) else names))


def tidied(column: pd.Series) -> pd.Series:
    """Numbers if all of its cells that are not blank are numbers; else text, with one spelling a word."""
    if column.dtype.kind in "iufb":
        return column.astype(float)
    text = column.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell).strip())
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    if (numbers.notna() | text.map(folded).isin([*MISSING, "-"])).all():
        return numbers
    return text.replace(respellings(list(text))).mask(text.map(folded).isin(("", "-", "n/a", "na")))


def as_variable(column: pd.Series, keys: Sequence[pd.Series], *, number: bool = False) -> pd.Series:
    """`per_subject` for a covariate, or for a `number` to regress on. What is neither kind is refused."""
    values = tidied(column)
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    if len(odd := values[values.notna() & ~np.isfinite(numbers)]):
        if number or len(odd) <= numbers.count():
            raise MotionError(
                f"{column.name} must hold numbers, but has {listed(map(repr, odd))}. Correct those cells or "
                "leave them blank. Categories are compared as groups."
            )
        if (values.groupby(list(keys)).nunique() > 1).any():
            raise MotionError(
                f"{column.name} differs between one subject's rows in one group, which are averaged, so it "
                "cannot be held constant. Make it a factor."
            )
    return per_subject(values, keys)


def per_subject(column: pd.Series, keys: Sequence[pd.Series]) -> pd.Series:
    """For each subject (the first key) and group, the mean of numbers, or the text that the rows agree on.

    Where nobody has two values, one that is stated on some of a subject's rows holds for all.
    """
    if (column.groupby(keys[0]).nunique() <= 1).all():
        return column.groupby(keys[0]).transform("first").groupby(list(keys), sort=False).first()
    cells = column.groupby(list(keys), sort=False)
    return cells.mean() if column.dtype.kind in "iufb" else cells.first().where(cells.nunique() == 1)


def is_continuous(column: pd.Series, subjects: pd.Series) -> bool:
    """Whether a column holds numbers of so many values, some of them rare, that they cannot name groups."""
    sizes = subjects.groupby(values := tidied(column)).nunique()
    many = len(sizes) > max(MIN_SUBJECTS, np.sqrt(sizes.sum()))
    return bool(values.dtype.kind == "f" and many and sizes.min() < MIN_SUBJECTS)
