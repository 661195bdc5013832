"""Lines of numbers to an array: in bulk where the rows are alike, and field by field where they are not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, repeat

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_NUMBER, exceeds
from gftmocap.io.text import decimal_marks, parse_numbers, split_fields, ungrouped
from gftmocap.motion import Array

_DECIMALS = re.compile(r"\.(\d*)$")


def number_table(
    lines: Sequence[str],
    name: str,
    *,
    delimiter: str | None = None,
    first_line: int = 1,
    width: int | None = None,
    trimmed: bool = False,
) -> Array:
    """Rows of numbers as a (rows, width) array. Empty rows are skipped, and a blank field is NaN.

    Args:
        lines: The rows.
        name: The file, for messages.
        delimiter: The separator, or None for runs of white space.
        first_line: The line number of `lines[0]`, for messages.
        width: The fields in a row, not counting blank ones after them; by default, as in most rows.
        trimmed: A row may lack its last fields, unless it is the unfinished last line.
    """
    rows = lines
    table = tidy_table(rows, delimiter, width)
    if table is None and delimiter and width:
        rows = [_fitted(line, delimiter, width, pad=trimmed) for line in lines[:-1]]
        rows += [_fitted(line, delimiter, width, pad=False) for line in lines[-1:]]
        table = tidy_table(rows, delimiter, width)
    if table is None:
        table = _untidy_table(rows, name, delimiter, first_line, width)
    if exceeds(table, MAX_NUMBER):
        if (infinite := np.isinf(table).any(axis=1)).any():
            raise MotionError(f"{name}: row {infinite.argmax() + 1} holds an infinite number.")
        table = table.clip(-MAX_NUMBER, MAX_NUMBER)
    if not np.isnan(table[-30:, -1]).any() and _ends_within_a_number(lines):
        raise MotionError(f"{name}: ends in the middle of a number. The file seems to be cut off.")
    return table


def tidy_table(lines: Sequence[str], delimiter: str | None, width: int | None = None) -> Array | None:
    """`number_table` of rows that are all alike and hold only numbers and blanks; None for any others."""
    if delimiter is None:
        rows = list(filter(None, map(str.strip, lines)))
    else:
        rows = [line.strip(" ") for line in lines if line.lstrip(delimiter + " ")]
    if not rows:
        return None
    if delimiter and width and (spare := delimiter * (rows[0].count(delimiter) + 1 - width)):
        rows = [row.removesuffix(spare) for row in rows]
    if delimiter != "," and any("," in row for row in rows) and not any("." in row for row in rows):
        rows = [row.replace(",", ".") for row in rows]  # where both occur, one of them may group thousands
    for spelled in (rows, map(_with_nan, rows, repeat(delimiter))) if delimiter else (rows,):
        with suppress(ValueError):
            table = np.loadtxt(spelled, delimiter=delimiter, comments=None, ndmin=2)
            return table if width in (None, table.shape[1]) else None
    return None


def _with_nan(row: str, delimiter: str) -> str:
    blank, filled = 2 * delimiter, f"{delimiter}nan{delimiter}"
    return f"{delimiter}{row}{delimiter}".replace(blank, filled).replace(blank, filled)[1:-1]


def _fitted(line: str, delimiter: str, width: int, *, pad: bool) -> str:
    """A row without blank fields past `width` and, if `pad`, with blank ones up to it."""
    row = line.rstrip(delimiter + " ")
    if not row or (line.count(delimiter) < width - 1 and not pad):
        return row and line
    return row + delimiter * (width - 1 - row.count(delimiter))


def _untidy_table(
    lines: Sequence[str], name: str, delimiter: str | None, first_line: int, width: int | None
) -> Array:
    rows = {number: split_fields(line, delimiter) for number, line in enumerate(lines, first_line)}
    rows = {number: fields for number, fields in rows.items() if any(fields)}
    if not rows:
        raise MotionError(f"{name}: holds no rows of numbers.")
    if width is None:
        width = Counter(map(len, rows.values())).most_common(1)[0][0]
    for number, fields in rows.items():
        if len(fields) < width or any(fields[width:]):
            cut = " The file seems to be cut off." if len(fields) < width and number == max(rows) else ""
            raise MotionError(f"{name}: line {number} has {len(fields)} values where {width} belong.{cut}")
    spelling = "".join(map("".join, rows.values()))
    if sum(mark in spelling for mark in ".,") > 1 or any(mark in spelling for mark in " '’\u00a0\u202f"):
        marks = decimal_marks(chain.from_iterable(rows.values()), delimiter)
        rows = {number: [ungrouped(field, marks) for field in fields] for number, fields in rows.items()}
    table = np.empty((len(rows), width))
    for row, (number, fields) in zip(table, rows.items(), strict=True):
        row[:] = parse_numbers(fields[:width], name, number)
    return table


def _ends_within_a_number(lines: Sequence[str]) -> bool:
    """Whether rows end with a fixed count of decimals, zeros included, and an unended last row has fewer."""
    if len(lines) < 2 or not lines[-1].endswith(tuple("0123456789.")):
        return False
    tails = [tail[-500:] for line in lines[-30:] if (tail := line.rstrip(" \t,;|"))]
    *above, last = (len(match[1]) if (match := _DECIMALS.search(tail)) else 0 for tail in tails)
    if len(set(above)) != 1 or above[0] <= max(last, 1):
        return False
    return re.search(rf"\.\d{{{above[0] - 1}}}0(?!\d)", " ".join(tails[:-1])) is not None
