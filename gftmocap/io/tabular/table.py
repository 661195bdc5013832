"""Plain tables of positions, as a spreadsheet or a laboratory's software saves them."""

from __future__ import annotations

import csv
import re
from operator import itemgetter
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.events import Mark
from gftmocap.io.limits import MAX_RATE_HZ, MIN_RATE_HZ, check_size
from gftmocap.io.markers.custom import EVENT_NAMES
from gftmocap.io.number_tables import number_table
from gftmocap.io.tabular.columns import AS_IS, one_person
from gftmocap.io.tabular.dialects import unwrap
from gftmocap.io.tabular.headings import Heading, find_heading
from gftmocap.io.timing import implied_rate, timed
from gftmocap.motion import Array, Event

_SECONDS = {"": None, "s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3}
_SECONDS |= {"milliseconds": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
_TIME_WORDS = ("time", "timestamp", "t", "zeit", "temps", "tiempo", "tempo", "tijd")
TIME_COLUMNS = {word + unit: size for word in _TIME_WORDS for unit, size in _SECONDS.items()}
TIME_COLUMNS |= {"seconds": 1.0, "milliseconds": 1e-3}
"""The names of a column of times, each with its unit in seconds, or None where the name states none."""
_FRAMES = ("frame", "frames", "framenumber", "frameno", "framenum", "frameindex", "frameid", "field")
_SUMMARIES = ("total", "totals", "sum", "mean", "average")
_RATE, _AS_IS = "ratehz", AS_IS.replace("_", "")
_STATED_RATE = re.compile(
    r'^"?(?:trajectories\W+|(?:frequency|frame ?rate|fps)\W+)(\d+(?:\.\d+)?)', re.I | re.M
)
_CLOCK_TIME = re.compile(  # with any date before it and any zone after it
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T])?(?:(?P<hours>\d\d?):)?(?P<minutes>\d\d?):(?P<seconds>\d\d)"
    r"(?:(?P<fraction>[.,]\d+)?(?:Z|[-+]\d\d:\d\d))?"
)


def parse_table(text: str, path: Path, options: ReadOptions) -> Capture:
    """Read a table that has columns such as `time`, `left_knee_x`, `left_knee_y` and `left_knee_z`."""
    name = str(path)
    export = unwrap(text, name)
    lines = export.lines
    heading = find_heading(lines, name)
    points, columns = _values(lines[heading.line + 1 :], heading, export.numbers[heading.line] + 1, name)

    title = _STATED_RATE.search("\n".join(lines[: heading.line]))
    stated = columns[_RATE][0] if _RATE in columns else float(title[1]) if title else None
    times, rate, notes = _clock(columns, stated, len(points), options, name)
    frames, timing = timed(points, times, rate, name)
    marks, doubts = _from_first_row(export.marks, columns, times, rate)
    capture = Capture(
        name=name,
        format="table",
        points=frames,
        labels=tuple(heading.points),
        rate=rate,
        metres_per_unit=heading.metres_per_unit or export.metres_per_unit,
        events=tuple(_events(columns, times, rate)),
        assumptions=(*notes, *timing, *doubts),
    )
    return one_person(capture, options, as_is=_AS_IS in columns, marks=marks)


def _from_first_row(
    marks: tuple[Mark, ...], columns: dict[str, Array], times: Array, rate: float
) -> tuple[list[Mark], list[str]]:
    """An export's events, timed from its first row. The rows may be a part of the capture."""
    start, notes = 0.0, []
    if any(key in columns for key in TIME_COLUMNS):
        start = times[0]
    elif any(key in columns for key in _FRAMES):
        start = times[0] - 1 / rate
    elif any(mark.time > len(times) / rate for mark in marks):
        return [], ["The events were passed over, as the rows are a part of the capture. Export their times."]
    elif marks:
        notes.append("The rows have no times or numbers, so events were timed from the first row.")
    return [mark._replace(time=mark.time - float(start)) for mark in marks], notes


def _values(rows: list[str], heading: Heading, first_line: int, name: str) -> tuple[Array, dict[str, Array]]:
    """The points, and the other columns that mean something here. The rest may hold anything."""
    known = {*TIME_COLUMNS, *_FRAMES, *EVENT_NAMES, _RATE, _AS_IS}
    others = {key: column for key, column in heading.others.items() if key in known}
    wanted = [*(column for axes in heading.points.values() for column in axes), *others.values()]
    if ":" in next(filter(str.strip, rows), ""):
        rows = [_CLOCK_TIME.sub(_seconds, row) for row in rows]
    check_size(name, len(rows), len(wanted) // 3)
    delimiter, places = heading.delimiter, wanted
    if len(wanted) != heading.width:
        rows = _only(wanted, rows, heading, first_line, name)
        delimiter, places = "\t", list(range(len(wanted)))
    table = number_table(rows, name, delimiter=delimiter, first_line=first_line, width=len(wanted))
    split = 3 * len(heading.points)
    points = table.take(places[:split], axis=1).reshape(len(table), -1, 3)
    return points, {key: table[:, place] for key, place in zip(others, places[split:], strict=True)}


def _seconds(clock: re.Match[str]) -> str:
    minutes = 60 * int(clock["hours"] or 0) + int(clock["minutes"])
    return str(60 * minutes + int(clock["seconds"])) + (clock["fraction"] or "")


def _only(wanted: list[int], rows: list[str], heading: Heading, first_line: int, name: str) -> list[str]:
    """The rows with these columns only, and without a spreadsheet's summary rows."""
    lines = rows if heading.delimiter else [" ".join(row.split()) for row in rows]
    reader = csv.reader(lines, delimiter=heading.delimiter or " ", skipinitialspace=True, strict=True)
    kept, pick = [], itemgetter(*wanted)
    try:
        for cells in reader:
            if not "".join(cells).strip() or cells[0].strip().casefold() in _SUMMARIES:
                kept.append("")
            elif len(cells) <= max(wanted) or "".join(cells[heading.width :]).strip():
                raise csv.Error(f"{len(cells)} values where {heading.width} belong")
            else:
                kept.append("\t".join(pick(cells)))
    except csv.Error as error:
        raise MotionError(f"{name}: line {first_line + reader.line_num - 1} has {error}.") from None
    return kept


def _clock(
    columns: dict[str, Array], stated: float | None, rows: int, options: ReadOptions, name: str
) -> tuple[Array, float, list[str]]:
    """Each row's time in seconds, the file's own rate, and what was assumed."""
    key = next((key for key in TIME_COLUMNS if key in columns and np.ptp(columns[key]) != 0), None)
    counts = next((columns[key] for key in _FRAMES if key in columns), np.arange(rows, dtype=float))
    if key is not None and rows > 1:
        times, unit, notes = columns[key], TIME_COLUMNS[key], []
        step = np.median(np.diff(times))
        if unit is None and 1 < step < 500:
            unit = 1e-3
            notes.append(f"The times state no unit and rise by {step:g} a row; milliseconds were assumed.")
        if unit is not None or not step >= 1:
            times = times * (unit or 1.0)
            return times, implied_rate(times, name), notes
        counts = times / step
    rate = stated if stated is not None and MIN_RATE_HZ <= stated <= MAX_RATE_HZ else options.rate
    if rate is None:
        raise MotionError(
            f"{name}: has no column of times in seconds. Add one, or give the rate with --rate."
        )
    return counts / rate, rate, []


def _events(columns: dict[str, Array], times: Array, rate: float) -> list[Event]:
    """A cell under `left_strike` and the like holds the event's exact time, or else just flags its row."""
    events = []
    for key in EVENT_NAMES.keys() & columns:
        values = columns[key]
        marked = (values > 0) | ((values == 0) & (times == 0) & np.isnan(values).any())
        exact = np.where(np.abs(values - times) < 1 / rate, values, times)
        events += [Event(float(time), *EVENT_NAMES[key]) for time in exact[marked] - times[0]]
    return events
