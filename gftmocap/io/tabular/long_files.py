"""Long tables: a parser learns the layout from a file's two ends, and pandas reads the rows from the disk."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_FILE_BYTES, MAX_NUMBER, check_size, exceeds
from gftmocap.io.text import MISSING, decode
from gftmocap.motion import Array

LONG_BYTES = 5 * 2**20
_HEAD_LINES, _TAIL_BYTES, _BLOCK_BYTES = 150, 2**15, 2**18
_GAPS = sorted({"NaN", *MISSING, *map(str.upper, MISSING)})
_RETURN = ord("\r")


def file_ends(path: Path) -> str | None:
    """The first and the last lines of a long file. None for a short one."""
    if not LONG_BYTES <= (size := path.stat().st_size) <= MAX_FILE_BYTES:
        return None
    with path.open("rb") as file:
        head = b"".join(islice(file, _HEAD_LINES))
        file.seek(max(file.tell(), size - _TAIL_BYTES))
        return decode(head + file.read().partition(b"\n")[2], str(path))


def all_rows(
    path: Path,
    ends: Array,
    lines: Sequence[str],
    first_line: int,
    delimiter: str | None,
    columns: Sequence[int],
    *,
    trimmed: bool = False,
) -> Array:
    """What `number_table` would make of every row of a file, given what it made of the file's `ends`.

    Args:
        path: The file.
        ends: (rows, columns), from these `lines`.
        lines: The rows among the `file_ends`.
        first_line: The line number of `lines[0]`.
        delimiter: The separator.
        columns: The fields to read.
        trimmed: A row may lack its last fields, and has none but these `columns`.

    Raises:
        MotionError: The rows are not all plain and alike, so that only the whole text can be judged.
    """
    import pandas as pd

    untidy = MotionError(f"{path}: its rows are not all alike.")
    if delimiter is None:
        raise untidy
    width = 1 + max(line.count(delimiter) for line in lines)
    separators, line_ends = _counts(path, first_line, ord(delimiter))
    check_size(str(path), line_ends, width // 3)
    try:
        frame = pd.read_csv(
            path,
            sep=delimiter,
            header=None,
            names=range(width),
            skiprows=first_line - 1,
            usecols=None if trimmed or len(columns) == width else sorted(columns),
            dtype=float,
            na_values=_GAPS,
            keep_default_na=False,  # pandas knows spellings that a short file is refused for
            decimal="," if delimiter != "," and any("," in line for line in lines) else ".",
            compression=None,
            encoding_errors="replace",
        )
        table = np.array([frame[column].to_numpy() for column in columns]).T
    except (ValueError, KeyError):
        raise untidy from None
    if trimmed:
        alike = not frame.iloc[:, len(columns) :].count().any()
    else:  # pandas fills a short row with gaps, though it may be its first field that was lost
        alike = separators == len(table) * (width - 1)
    if (empty := np.flatnonzero(np.isnan(table[:, 0]))).size:
        table = np.delete(table, empty[np.isnan(table[empty]).all(axis=1)], axis=0)
    same_ends = len(table) and np.allclose(table[[0, -1]], ends[[0, -1]], 1e-12, 0, equal_nan=True)
    if not (alike and same_ends) or exceeds(table, MAX_NUMBER):
        raise untidy
    return table


def _counts(path: Path, first_line: int, delimiter: int) -> tuple[int, int]:
    """From a line on: the number of separators, and a number that the line ends do not exceed."""
    separators = controls = 0
    with path.open("rb") as file:
        for _ in range(first_line - 1):
            file.readline()
        while (block := np.frombuffer(file.read(_BLOCK_BYTES), np.uint8)).size:
            separators += int(np.count_nonzero(block == delimiter))
            controls += int(np.count_nonzero(block <= _RETURN))
    return separators, controls - separators * (delimiter <= _RETURN)
