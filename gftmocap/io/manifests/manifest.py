"""Manifests: tables that list recordings, with their subjects, labels and anything else."""

from __future__ import annotations

import logging
import math
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.files import PathLike
from gftmocap.io.keypoints.series import holds_frames
from gftmocap.io.limits import MAX_MANIFEST_BYTES, MAX_MANIFEST_CELLS, check_limit
from gftmocap.io.manifests.columns import BARE_END, known_columns
from gftmocap.io.manifests.headings import KnownHeading
from gftmocap.io.manifests.segments import segment_rows
from gftmocap.io.manifests.sheet import cell_number, respellings, sheet_rows
from gftmocap.io.manifests.verdicts import verdict
from gftmocap.io.sniffing import is_workbook, sniff
from gftmocap.io.text import MISSING, decimal_marks, read_text
from gftmocap.wording import listed

_FILE_COLUMNS = ("path", "skeleton", "static")
_NAME_COLUMNS = ("subject", "label", "group")
_TEXT_COLUMNS = (*_FILE_COLUMNS, *_NAME_COLUMNS, "person", "joints", "unit", "aspect")
_NUMBER_COLUMNS = ("rate", "start_s", "end_s", "score")
_IDENTIFIER = re.compile(r"0\d|\d{16}")
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(?=\d)")
_MOST_FAULTS_SHOWN = 50

_Faults = list[tuple[int, str]]


def read_manifest(path: PathLike) -> pd.DataFrame:
    """Read a CSV or Excel file that lists recordings in its column ``path``, or UTKinect's list of segments.

    Paths are resolved against the manifest's folder. ``subject``, ``label`` and ``group`` stay text, so
    ``007`` is not ``7``. The columns ``rate``, ``person``, ``skeleton``, ``joints``, ``unit``, ``height`` and
    ``aspect`` say how to read a row's file, and ``start_s`` and ``end_s`` cut a clip from it. Headings may be
    typed as ``Start (ms)`` or ``AffectedSide``. Other columns are kept, as numbers where they are numbers.

    Args:
        path: The manifest.

    Raises:
        MotionError: With every fault of the manifest, each with its line.

    Examples:
        >>> _ = gm.write(gm.synthetic.walk(duration_s=2), "walks/a.trc")
        >>> sheet = pd.DataFrame({"File path": ["walks/a.trc"], "subject": ["007"], "Start (ms)": [500]})
        >>> sheet.to_csv("trials.csv", index=False)
        >>> gm.read_manifest("trials.csv")[["subject", "start_s"]]
          subject  start_s
        0     007      0.5
    """
    return manifest_table(Path(path), allow_absent=False)


def manifest_table(path: Path, *, allow_absent: bool) -> pd.DataFrame:
    """A manifest's table. With `allow_absent`, a file that does not exist is not a fault on its own."""
    rows, delimiter = _rows(path)
    n_columns = sum(map(bool, next(iter(rows.values()))))
    check_limit(str(path), "cells", len(rows) * n_columns, MAX_MANIFEST_CELLS)
    faults: _Faults = []
    cells, served = _columns(rows, str(path), faults)
    lines = list(rows)[1:]
    if not lines:
        raise MotionError(f"{path}: lists no recordings.")
    counted = {cell for key in cells if key not in _TEXT_COLUMNS for cell in cells[key]}
    marks = decimal_marks(counted, delimiter) + "." * (delimiter is None)
    for key in (key for key in _NAME_COLUMNS if key in cells):
        cells[key] = _in_one_spelling(cells[key], f"{path}: in the column {key}")
    columns = {}
    for key, column in cells.items():
        heading, meant = served.get(key, (key, KnownHeading(key)))
        columns[key] = _values(key, heading, dict(zip(lines, column, strict=True)), marks, faults)
        if meant.factor != 1:
            columns[key] = [float(f"{value * meant.factor:.15g}") for value in columns[key]]
    if "end_s" in served and served["end_s"][1].unit_assumed:
        columns[BARE_END] = columns["end_s"]
    absent: _Faults = []
    for key in (key for key in _FILE_COLUMNS if key in columns):
        folder = str(path.absolute().parent)
        columns[key] = [cell and _resolve(cell, folder) for cell in columns[key]]
        files = zip(lines, cells[key], columns[key], strict=True)
        absent += [(n, f"no such file: {cell}") for n, cell, file in files if file and not _is_file(file)]
    faults += _row_faults(lines, columns)
    if faults or (absent and not allow_absent):
        shown = [f"\n  line {line}: {fault}" for line, fault in sorted(faults + absent)]
        more = f"\n  and {len(shown) - _MOST_FAULTS_SHOWN} more" if len(shown) > _MOST_FAULTS_SHOWN else ""
        raise MotionError(f"{path}: has {len(shown)} fault(s):{''.join(shown[:_MOST_FAULTS_SHOWN])}{more}")
    return pd.DataFrame(columns)


def _rows(path: Path) -> tuple[dict[int, list[str]], str | None]:
    """The rows by line number, header first, and what separates their cells: None in a workbook."""
    if is_workbook(path):
        from gftmocap.io.manifests.workbook import workbook_rows

        return workbook_rows(path), None
    kind = sniff(path)
    if kind in ("binary", "c3d", "npz"):
        raise MotionError(
            f"{path}: is not a manifest. Save the sheet as CSV or .xlsx, with a column named path."
        )
    check_limit(str(path), "bytes", path.stat().st_size, MAX_MANIFEST_BYTES)
    return (segment_rows(path), ",") if kind == "segments" else sheet_rows(read_text(path), str(path))


def _columns(
    rows: dict[int, list[str]], name: str, faults: _Faults
) -> tuple[dict[str, list[str]], dict[str, tuple[str, KnownHeading]]]:
    """Each column's cells, with known columns under their own names, and the headings that gave those."""
    (header_line, header), *body = rows.items()
    counts = Counter(filter(None, header))
    faults += [(header_line, f"two columns are named {n}") for n in counts if counts[n] > 1]
    for line, row in body:
        if any(row[len(header) :]):
            faults.append((line, f"{len(row)} fields under {len(header)} names; quote any with a separator"))
    places = {heading: header.index(heading) for heading in counts}
    typed = {heading: [row[i] if i < len(row) else "" for _, row in body] for heading, i in places.items()}
    served, ambiguous = known_columns(typed, name)
    faults += [(header_line, fault) for fault in ambiguous]
    renamed = {heading: key for key, (heading, meant) in served.items() if not meant.stands_in}
    cells = {renamed.get(heading, heading): column for heading, column in typed.items()}
    return cells | {key: typed[heading] for key, (heading, _) in served.items()}, served


def _in_one_spelling(names: list[str], where: str) -> list[str]:
    logger = logging.getLogger(__name__)
    if changes := respellings(names):
        names = [changes.get(name, name) for name in names]
        logger.warning("%s, read %s.", where, listed((f"{a!r} as {b!r}" for a, b in changes.items()), 10))
    first: dict[str, str] = {}
    alike = {name: first.setdefault(_LEADING_ZEROS.sub("", name), name) for name in dict.fromkeys(names)}
    if pairs := [f"{name!r} from {other!r}" for name, other in alike.items() if name != other]:
        logger.warning("%s, only zeros tell %s. They count as different.", where, listed(pairs))
    return names


def _values(column: str, heading: str, cells: dict[int, str], marks: str, faults: _Faults) -> list[Any]:
    """A column as numbers if it holds or must hold them, else as text. A blank is missing."""
    text = [cell or None for cell in cells.values()]
    if column in _TEXT_COLUMNS:
        return text
    numbers = {cell: _number(cell, column, marks) for cell in set(cells.values())}
    if column in (*_NUMBER_COLUMNS, "correct"):
        wanted = "1 or 0" if column == "correct" else "a number"
        wanted += f" (rename the column if it is not {column})" * (heading.lower() != column)
        faults += [(n, f"{heading} is {c!r}, not {wanted}") for n, c in cells.items() if numbers[c] is None]
    elif _are_names(numbers):
        return text
    values = [math.nan if (number := numbers[cell]) is None else number for cell in cells.values()]
    whole = column not in _NUMBER_COLUMNS and all(v.is_integer() and abs(v) < 1e15 for v in values)
    return [int(value) for value in values] if whole else values


def _are_names(numbers: dict[str, float | None]) -> bool:
    """Whether cells would lose something as numbers: 007 its zeros, or 1.10 its difference from 1.1."""
    filled = [number for number in numbers.values() if number == number]
    return None in filled or len(set(filled)) < len(filled) or any(map(_IDENTIFIER.match, numbers))


def _number(cell: str, column: str, marks: str) -> float | None:
    if column == "correct" and cell.lower() not in MISSING:
        return None if (right := verdict(cell)) is None else float(right)
    return cell_number(cell, marks)


def _resolve(cell: str, folder: str) -> str:
    # Plain strings, because a manifest may have a hundred thousand rows.
    return os.path.normpath(os.path.join(folder, cell.replace("\\", "/")))  # noqa: PTH118


def _is_file(path: str) -> bool:
    return os.path.isfile(path) or holds_frames(Path(path))  # noqa: PTH113


def _row_faults(lines: list[int], columns: dict[str, list[Any]]) -> _Faults:
    faults: _Faults = []
    first_line: dict[tuple[str, ...], int] = {}
    keys = ("path", "person", "rate", "start_s", "end_s")
    for line, file, person, rate, start, end in zip(
        lines, *(columns.get(key, [math.nan] * len(lines)) for key in keys), strict=True
    ):
        if file is None:
            faults.append((line, "the path is blank"))
        elif (first := first_line.setdefault(tuple(map(str, (file, person, start, end))), line)) != line:
            faults.append((line, f"repeats the recording of line {first}"))
        if rate <= 0:
            faults.append((line, f"rate is {rate:g}, but must be positive"))
        if start < 0 or end < 0 or end < start:
            faults.append(
                (line, f"start_s is {start:g} and end_s is {end:g}, but 0 ≤ start_s ≤ end_s must hold")
            )
    return faults
