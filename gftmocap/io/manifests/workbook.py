"""The sheet of an Excel workbook that lists recordings, as rows of text."""

from __future__ import annotations

import datetime
import re
from pathlib import Path
from typing import Any

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_MANIFEST_CELLS, check_limit
from gftmocap.io.manifests.headings import PATH_HEADING
from gftmocap.io.workbooks import opened, sheet_heads

_PATH = re.compile(PATH_HEADING, re.IGNORECASE)
_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")


def manifest_sheets(heads: dict[str, str]) -> dict[str, int]:
    """Those of the `sheet_heads` that have a column of paths, each with the row of its header."""
    found: dict[str, int] = {}
    for title, head in heads.items():
        for number, row in enumerate(head.split("\n"), 1):
            if any(map(_PATH.fullmatch, row.split("\t"))):
                found.setdefault(title, number)
    return found


def workbook_rows(path: Path) -> dict[int, list[str]]:
    """A manifest's rows by number, header first. A merged cell's value holds for all of its rows."""
    if not (sheets := manifest_sheets(sheet_heads(path))):
        raise MotionError(f"{path}: has no column named path in any sheet.")
    if len(sheets) > 1:
        raise MotionError(
            f"{path}: the sheets {' and '.join(map(repr, sheets))} each list recordings. Put them in one "
            "sheet, or hide the others."
        )
    ((title, header),) = sheets.items()
    with opened(path, data_only=True) as book, opened(path, read_only=True) as typed:
        sheet = book[title]
        check_limit(str(path), "cells", sheet.max_row * sheet.max_column, MAX_MANIFEST_CELLS)
        typed[title].reset_dimensions()
        for formula in (cell for row in typed[title].iter_rows() for cell in row if cell.data_type == "f"):
            result = sheet[formula.coordinate]
            if result.value is None and result.data_type == "n" and result.row >= header:
                raise MotionError(
                    f"{path}: the formula in {result.coordinate} has never been worked out. Open the file in "
                    "a spreadsheet and save it."
                )
        rows = {n: list(map(_text, row)) for n, row in enumerate(sheet.iter_rows(min_row=header), header)}
        for merged in sheet.merged_cells.ranges:
            value, column = _text(sheet.cell(merged.min_row, merged.min_col)), merged.min_col - 1
            for number in range(max(merged.min_row, header), merged.max_row + 1):
                rows[number][column] = value if merged.min_row > header or number == header else ""
    return {number: row for number, row in rows.items() if any(row)}


def _text(cell: Any) -> str:
    """A cell as text. A number keeps the zeros that its format shows, as in 007 or 1.10, and every digit."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if digits := _FIXED_DIGITS.fullmatch(cell.number_format):
            shown = f"{value:0{len(digits[0])}.{len(digits[2] or '')}f}"
            if float(shown) == value:
                return shown
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()
