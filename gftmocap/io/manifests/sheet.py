"""A table of text cells as a spreadsheet saves it, and the numbers and names that people type into one."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from gftmocap.errors import MotionError
from gftmocap.io.manifests.headings import PATH_HEADING
from gftmocap.io.text import to_number, ungrouped

_SEARCHED_CHARACTERS = 100_000
_FORMULA_TEXT = re.compile(r'="([^"]*)"')  # how exporters keep a spreadsheet from making 7 of 007


def sheet_rows(text: str, name: str) -> tuple[dict[int, list[str]], str]:
    """The rows by line number, from the header with a column of paths, and the separator in that header."""
    lines = text[:_SEARCHED_CHARACTERS].split("\n")
    pattern = re.compile(PATH_HEADING, re.IGNORECASE)
    skipped, header = next(
        ((n, hit) for n, line in enumerate(lines) if (hit := pattern.search(line))), (0, None)
    )
    if header is None:
        raise MotionError(f"{name}: has no column named path. Its first line is {lines[0][:80]!r}.")
    delimiter = header[1] or header[2] or "\t"
    body = io.StringIO(text.split("\n", skipped)[-1])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    rows: dict[int, list[str]] = {}
    line = skipped + 1
    try:
        for row in reader:
            cells = [(m[1] if (m := _FORMULA_TEXT.fullmatch(cell)) else cell).strip() for cell in row]
            if any(
                delimiter in cell.partition("\n")[2] and len(row) <= cell.count(delimiter) + 1
                for cell in cells
            ):
                raise csv.Error("a quote swallows the rows below it")
            if any(cells) and not (rows and cells[0].startswith(("# ", "```")) and not any(cells[1:])):
                rows[line] = cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise MotionError(f"{name}: line {line} cannot be read ({error}). Check its quotes.") from None
    if not any(map(pattern.fullmatch, next(iter(rows.values()), []))):
        raise MotionError(f"{name}: the header on line {skipped + 1} cannot be read. Check its quotes.")
    return rows, delimiter


def cell_number(cell: str, marks: str) -> float | None:
    """A cell's number, NaN for a blank, or None if it holds anything else."""
    try:
        number = to_number(ungrouped(cell, marks))
    except ValueError:
        return None
    return None if math.isinf(number) else number


def folded(word: str) -> str:
    """A word without what typing varies: letter case and width, spacing and a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")


def respellings(names: Sequence[str]) -> dict[str, str]:
    """For names that differ only in letter case, spacing or a final full stop, the commonest spelling."""
    usual: dict[str, str] = {}
    changes = {}
    for name, _ in Counter(names).most_common():
        key = folded(name)
        if len(key) > 1 and usual.setdefault(key, name) != name:
            changes[name] = usual[key]
    return changes
