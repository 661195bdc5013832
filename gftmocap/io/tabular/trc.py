"""TRC, the marker text format of Motion Analysis and OpenSim."""

from __future__ import annotations

import math
import re
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.sizes import metres_per
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.limits import MAX_RATE_HZ, MIN_RATE_HZ, check_size
from gftmocap.io.number_tables import number_table
from gftmocap.io.tabular.columns import AS_IS, LACKS_MARK, one_person, stated_length
from gftmocap.io.tabular.long_files import all_rows
from gftmocap.io.text import find_delimiter, split_fields, to_number
from gftmocap.io.timing import implied_rate, timed
from gftmocap.lacks import LACKS
from gftmocap.motion import Array, Event

_HEADER_LINES = 50
_EVENT = re.compile(r"\b(left|right)_(strike|off)=(-?\d+(?:\.\d+)?)")
_SPACED_START = re.compile(r"^\s*frame#?(?:\s+time +(?=\w)| +time *\t)", re.I)  # where tabs belong
_ROW = re.compile(r'[\s"]*[-+]?\d')


def parse_trc(text: str, path: Path, options: ReadOptions, *, ends: bool = False) -> Capture:
    """Read a TRC file, from its text or only its `ends`. Where header and rows disagree, the rows decide."""
    name, lines = str(path), text.split("\n")
    head = [line.lstrip(' \t"').casefold() for line in lines[:_HEADER_LINES]]
    keys_at, labels_at = (
        next((i for i, line in enumerate(head) if line.startswith(word)), None)
        for word in ("datarate", "frame")
    )
    if keys_at is None or labels_at is None or labels_at < keys_at + 2:
        raise MotionError(f"{name}: its TRC header lacks the DataRate or the Frame# line. Is it cut off?")
    delimiter = find_delimiter([lines[labels_at]])
    keys, *values = (_cells(line) for line in lines[keys_at:labels_at] if _cells(line))
    header = dict(zip((key.casefold() for key in keys), values[0] if values else [], strict=False))
    heading = (
        _SPACED_START.sub(f"Frame#{delimiter}Time{delimiter}", lines[labels_at])
        if delimiter
        else lines[labels_at]
    )
    labels = _labels(split_fields(heading, delimiter)[2:])
    start = next((i for i in range(labels_at + 1, len(lines)) if _ROW.match(lines[i])), None)
    if start is None or not labels:
        raise MotionError(f"{name}: holds no {'frames' if labels else 'markers'}. Is it cut off?")

    axes = "".join(cell[0] for line in lines[labels_at + 1 : start] for cell in _cells(line)).lower()
    if set(axes) == set("xyz") and not ("xyz" * len(axes)).startswith(axes):
        raise MotionError(f"{name}: its columns are not in the order X, Y, Z that a TRC file must have.")

    rows = lines[start:]
    if delimiter is not None:
        labels += _unlabelled(rows, delimiter, len(labels))
    check_size(name, len(rows), len(labels))
    width = 2 + 3 * len(labels)
    table = number_table(rows, name, delimiter=delimiter, first_line=start + 1, width=width, trimmed=True)
    if ends:
        table = all_rows(path, table, rows, start + 1, delimiter, range(width), trimmed=True)
    notes = stated_length(_number(header, "numframes"), len(table), lines[-1], name)
    points, rate, timing = _frames(table, _number(header, "datarate"), options, name)
    title = " ".join(lines[:keys_at])
    capture = Capture(
        name=name,
        format="TRC",
        points=points,
        labels=tuple(labels),
        rate=rate,
        metres_per_unit=metres_per(header.get("units", "")),
        up="+y",
        lacks=frozenset(word for word in LACKS if f"[{LACKS_MARK}{word}]" in title),
        events=tuple(Event(float(time), side, kind) for side, kind, time in _EVENT.findall(title)),
        assumptions=(*notes, *timing),
    )
    return one_person(capture, options, as_is=f"[{AS_IS}]" in title)


def _cells(line: str) -> list[str]:
    return [cell for cell in split_fields(line, find_delimiter([line])) if cell]


def _number(header: dict[str, str], key: str) -> float:
    try:
        return to_number(header.get(key, ""))
    except ValueError:
        return math.nan


def _labels(cells: list[str]) -> list[str]:
    """Labels stand in every third cell, where one may be blank, or else one after another."""
    filled = [i for i, cell in enumerate(cells) if cell]
    if not filled or any(i % 3 for i in filled):
        return [cells[i] for i in filled]
    return [cells[i] or f"point{i // 3 + 1}" for i in range(0, filled[-1] + 1, 3)]


def _unlabelled(rows: list[str], delimiter: str, labelled: int) -> list[str]:
    """Names for the points that follow the labelled ones, as a capture's unidentified markers do."""
    extra = max(row.rstrip(delimiter + " ").count(delimiter) for row in rows) - 1 - 3 * labelled
    return [f"point{labelled + i + 1}" for i in range(extra // 3)] if extra % 3 == 0 else []


def _frames(
    table: Array, stated: float, options: ReadOptions, name: str
) -> tuple[Array, float, tuple[str, ...]]:
    """The points on an even clock, the file's own rate, and what was assumed."""
    points, times = table[:, 2:].reshape(len(table), -1, 3), table[:, 1]
    usable = MIN_RATE_HZ <= stated <= MAX_RATE_HZ
    if np.isnan(times).all() or times[-1] == times[0]:
        if not usable and options.rate is None:
            raise MotionError(f"{name}: states no usable frame rate. Give it with --rate.")
        return points, stated if usable else options.rate or 0, ()
    rate = implied_rate(times, name)
    if usable and abs(rate - stated) * (times[-1] - times[0]) < 1 + 0.002 * len(times):
        rate = stated
    elif usable and options.rate is None:
        raise MotionError(
            f"{name}: its header states {stated:g} Hz but its times give {rate:g} Hz. "
            "Give the right one with --rate."
        )
    points, notes = timed(points, times, rate, name)
    return points, rate, notes
