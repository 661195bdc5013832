"""Excel workbooks: opened within the limits, and a recording's sheet as text."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_MANIFEST_BYTES, MAX_MANIFEST_CELLS, check_limit
from gftmocap.io.text import read_bytes

_HEAD_ROWS, _MOST_ROWS = 100, 2**20
_POSITIONS = re.compile(r"(?:segment )?positions?|trajector(?:y|ies)", re.IGNORECASE)
_RATE_LINE = re.compile(r"(?<![^\t\n])frame rate\t[\d.]+", re.IGNORECASE)


@contextmanager
def opened(path: Path, **how: bool) -> Iterator[Any]:
    """The workbook. Whatever goes wrong while it is open becomes a MotionError."""
    content = io.BytesIO(read_bytes(path))  # given a path, openpyxl would go by its suffix
    try:
        with zipfile.ZipFile(content) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_limit(str(path), "bytes when unpacked", size, MAX_MANIFEST_BYTES)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which do not matter here
            yield load_workbook(content, keep_links=False, **how)
    except (MotionError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib or the XML parser raises
        raise MotionError(
            f"{path}: cannot be read as a workbook ({error}). Save the sheet as CSV."
        ) from error


def sheet_heads(path: Path) -> dict[str, str]:
    """The first rows of each visible sheet, as text."""
    with opened(path, read_only=True, data_only=True) as book:
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        return {sheet.title: "".join(islice(_lines(sheet, path), _HEAD_ROWS)) for sheet in visible}


def recording_text(path: Path, heads: dict[str, str], tables: list[str]) -> str:
    """The one of these `tables` that holds positions, under any frame rate that another sheet states.

    Xsens gives velocities and accelerations the same headings, in sheets of their own.
    """
    title, *others = [title for title in tables if _POSITIONS.fullmatch(title.strip())] or tables
    if others:
        raise MotionError(
            f"{path}: the sheets {title!r} and {others[0]!r} each hold a table of points. Name the one to "
            "read Positions, or hide the others."
        )
    rates = [line for other in heads.keys() - set(tables) for line in _RATE_LINE.findall(heads[other])]
    with opened(path, read_only=True, data_only=True) as book:
        text = "".join(_lines(book[title], path))
    width = max(line.count("\t") for line in text.split("\n"))  # a row ends with its last filled cell
    lines = [line + "\t" * (width - line.count("\t")) for line in text.split("\n")[:-1]]
    return "\n".join([*(rates if len(set(rates)) == 1 else [])[:1], *lines, ""])


def _lines(sheet: Any, path: Path) -> Iterator[str]:
    sheet.reset_dimensions()  # some programs state a wrong size
    width = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        width = max(width, len(row))
        check_limit(str(path), "rows", number, _MOST_ROWS)
        check_limit(str(path), "cells", number * width, MAX_MANIFEST_CELLS)
        yield "\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row) + "\n"
