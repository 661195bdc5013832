"""Finding the numbers in a table that has no header, under any title and with any separator."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_SAMPLES, check_limit
from gftmocap.io.number_tables import number_table
from gftmocap.io.text import find_delimiter, split_fields
from gftmocap.motion import Array

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?|nan", re.IGNORECASE)
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-−]?\d+,\d")


@dataclass(frozen=True)
class Rows:
    """A file's lines, with those above the numbers blanked.

    `widths` has the possible numbers of columns: a blank at the end of every row may be a gap or nothing.
    `heading` has the cells of a row above the numbers that is as wide as they are.
    """

    name: str
    lines: list[str]
    delimiter: str | None
    widths: range
    heading: list[str]

    def table(self, width: int) -> Array:
        """The numbers, (rows, width)."""
        check_limit(self.name, "samples (frames times points)", len(self.lines) * (width // 3), MAX_SAMPLES)
        return number_table(self.lines, self.name, delimiter=self.delimiter, width=width)


def find_rows(text: str, name: str) -> Rows:
    """Find a table's separator and width from its first rows."""
    lines = text.split("\n")
    filled = ((number, line) for number, line in enumerate(lines) if line.strip(' \t,;"'))
    sample = dict(islice(filled, 12))
    last = list(sample.values())[-3:]
    delimiter = find_delimiter(last)
    if delimiter == "," and " " in last[-1] and _SPACED_DECIMAL_COMMAS.search(last[-1]):
        delimiter = None
    fields = {number: split_fields(line, delimiter) for number, line in sample.items()}
    first = next((number for number, row in fields.items() if _holds_numbers(row)), None)
    if first is None:
        raise MotionError(f"{name}: holds no rows of numbers.")
    lines[:first] = [""] * first
    rows = [row for number, row in fields.items() if number >= first]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    heading = next(
        (row for number, row in fields.items() if number < first and len(row) >= width and row[-1]), []
    )
    filled_width = width
    while filled_width > 1 and not any(row[filled_width - 1] for row in rows if len(row) == width):
        filled_width -= 1
    return Rows(name, lines, delimiter, range(filled_width, width + 1), heading)


def _holds_numbers(row: list[str]) -> bool:
    """Whether a row is data: not a title, and not the column numbers that pandas writes as a header."""
    filled = [field for field in row if field]
    if filled[:4] == ["0", "1", "2", "3"] and filled == [str(number) for number in range(len(filled))]:
        return False
    return 4 * sum(bool(_NUMBER.fullmatch(field)) for field in filled[:8]) >= 3 * len(filled[:8]) > 0
