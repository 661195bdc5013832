"""Plain tables of positions, as a spreadsheet or a laboratory's software saves them."""

from __future__ import annotations

import csv
import re
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.events import LabelledEvent
from gftmocap.io.keypoints.detections import confident, in_three_axes, one_of_several
from gftmocap.io.keypoints.orders import with_names
from gftmocap.io.kinect.tables import parse_kinect_table
from gftmocap.io.limits import check_size
from gftmocap.io.markers.custom import EVENT_NAMES
from gftmocap.io.markers.labels import squeeze
from gftmocap.io.number_tables import number_table
from gftmocap.io.tabular.clocks import FRAME_COLUMNS, TIME_COLUMNS, row_times
from gftmocap.io.tabular.columns import AS_IS, LACKS_MARK, one_person, stated_length
from gftmocap.io.tabular.dialects import unwrap
from gftmocap.io.tabular.headings import Heading, find_heading
from gftmocap.io.tabular.long_files import all_rows
from gftmocap.io.text import read_text
from gftmocap.io.timing import timed
from gftmocap.lacks import LACKS
from gftmocap.motion import Array, Event

_BODIES = ("bodyidx", "bodyid", "bodyindex")
_LACKS = {squeeze(LACKS_MARK + word): word for word in LACKS}
_SUMMARIES = ("total", "totals", "sum", "mean", "average")
_RATE, _AS_IS = "ratehz", AS_IS.replace("_", "")
_STATED_RATE = re.compile(
    r'^"?(?:trajectories\W+|(?:frequency|frame ?rate|fps)\W+)(\d+(?:\.\d+)?)', re.I | re.M
)
_CLOCK_TIME = re.compile(  # with any date before it and any zone after it
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T])?(?:(?P<hours>\d\d?):)?(?P<minutes>\d\d?):(?P<seconds>\d\d)"
    r"(?:(?P<fraction>[.,]\d+)?(?:Z|[-+]\d\d:\d\d))?"
)


def parse_table(text: str, path: Path, options: ReadOptions, *, ends: bool = False) -> Capture:
    """Read a table with columns such as `time` and `left_knee_x`, from its text or only its `ends`."""
    name = str(path)
    export = unwrap(text, name)
    lines = export.lines
    heading = find_heading(lines, name)
    if options.joints is None and len(heading.points) in (20, 25) and all(map(str.isdigit, heading.points)):
        with suppress(MotionError):  # x1, y1, z1 and so on may head a Kinect's table
            return parse_kinect_table(read_text(path) if ends else text, path, options)
    rows, first_line = lines[heading.line + 1 :], export.numbers[heading.line] + 1
    points, columns = _values(rows, heading, first_line, path, ragged=export.ragged, ends=ends)
    remarks = stated_length(export.frames or 0, len(points), lines[-1], name)
    if any(key in heading.others for key in _BODIES):
        points, columns, followed = _one_body(points, columns, options, name)
        remarks, options = [*remarks, *followed], replace(options, person=None)

    title = _STATED_RATE.search("\n".join(lines[: heading.line]))
    stated = columns[_RATE][0] if _RATE in columns else float(title[1]) if title else None
    times, rate, notes = row_times(columns, stated, len(points), options, name)
    frames, timing = timed(points, times, rate, name)
    marks, doubts = _from_first_row(export.marks, columns, times, rate)
    capture = Capture(
        name=name,
        format=export.format,
        points=frames,
        labels=tuple(heading.points),
        rate=rate,
        metres_per_unit=heading.metres_per_unit or export.metres_per_unit,
        up=export.up,
        lacks=frozenset(word for key, word in _LACKS.items() if key in columns),
        events=tuple(_events(columns, times, rate)),
        assumptions=(*remarks, *notes, *timing, *doubts),
    )
    as_is = _AS_IS in columns
    return one_person(capture if as_is else with_names(capture, options), options, as_is=as_is, marks=marks)


def _one_body(
    points: Array, columns: dict[str, Array], options: ReadOptions, name: str
) -> tuple[Array, dict[str, Array], tuple[str, ...]]:
    """Of a table with a row for each body at each moment, a row for each moment."""
    clock = next((columns[key] for key in (*TIME_COLUMNS, *FRAME_COLUMNS) if key in columns), None)
    first = np.ones(len(points), bool) if clock is None else np.diff(clock, prepend=np.nan) != 0
    points, notes = one_of_several(points, (first.cumsum() - 1).tolist(), first.sum(), options.person, name)
    return points, {key: column[first] for key, column in columns.items()}, notes


def _from_first_row(
    marks: tuple[LabelledEvent, ...], columns: dict[str, Array], times: Array, rate: float
) -> tuple[list[LabelledEvent], list[str]]:
    """An export's events, timed from its first row. The rows may be a part of the capture."""
    start, notes = 0.0, []
    if any(key in columns for key in TIME_COLUMNS):
        start = times[0]
    elif any(key in columns for key in FRAME_COLUMNS):
        start = times[0] - 1 / rate
    elif any(mark.time > len(times) / rate for mark in marks):
        return [], ["The events were passed over, as the rows are a part of the capture. Export their times."]
    elif marks:
        notes.append("The rows have no times or numbers, so events were timed from the first row.")
    return [mark._replace(time=mark.time - float(start)) for mark in marks], notes


def _values(
    lines: list[str], heading: Heading, first_line: int, path: Path, *, ragged: bool, ends: bool
) -> tuple[Array, dict[str, Array]]:
    """The points, and the other columns that mean something here. The rest may hold anything."""
    name, rows = str(path), lines
    known = {*TIME_COLUMNS, *FRAME_COLUMNS, *EVENT_NAMES, *_LACKS, _RATE, _AS_IS}
    others = {key: column for key, column in heading.others.items() if key in known}
    wanted = [*(column for axes in heading.points.values() for column in axes), *others.values()]
    wanted += heading.confidences.values()
    if ":" in next(filter(str.strip, rows), ""):
        rows = [_CLOCK_TIME.sub(_seconds, row) for row in rows]
    check_size(name, len(rows), len(wanted) // 3)
    if ragged or len(wanted) != heading.width:
        rows = _only(wanted, rows, heading, first_line, name, ragged=ragged)
        table = number_table(rows, name, delimiter="\t", first_line=first_line, width=len(wanted))
    else:
        table = number_table(
            rows, name, delimiter=heading.delimiter, first_line=first_line, width=len(wanted)
        )
        table = table[:, wanted]
    if ends:
        table = all_rows(path, table, lines, first_line, heading.delimiter, wanted)
    split = len(heading.axes) * len(heading.points)
    points = table[:, :split].reshape(len(table), len(heading.points), -1)
    if len(heading.axes) < 3:
        points = in_three_axes(points, heading.axes)
    if heading.confidences:
        rated = [i for i, label in enumerate(heading.points) if label in heading.confidences]
        points[:, rated] = confident(points[:, rated], table[:, split + len(others) :])
    return points, dict(zip(others, table.T[split:], strict=False))


def _seconds(clock: re.Match[str]) -> str:
    minutes = 60 * int(clock["hours"] or 0) + int(clock["minutes"])
    return str(60 * minutes + int(clock["seconds"])) + (clock["fraction"] or "")


def _only(
    wanted: list[int], rows: list[str], heading: Heading, first_line: int, name: str, *, ragged: bool
) -> list[str]:
    """The rows with these columns only, and without a spreadsheet's summary rows."""
    lines = rows if heading.delimiter else [" ".join(row.split()) for row in rows]
    reader = csv.reader(lines, delimiter=heading.delimiter or " ", skipinitialspace=True, strict=True)
    kept, pick = [], itemgetter(*wanted)
    try:
        for cells in reader:
            if not "".join(cells).strip() or cells[0].strip().casefold() in _SUMMARIES:
                kept.append("")
            elif len(cells) <= max(wanted) or (not ragged and "".join(cells[heading.width :]).strip()):
                raise csv.Error(f"{len(cells)} values where {heading.width} belong")
            else:
                kept.append("\t".join(pick(cells)))
    except csv.Error as error:
        raise MotionError(f"{name}: line {first_line + reader.line_num - 1} has {error}.") from None
    return kept


def _events(columns: dict[str, Array], times: Array, rate: float) -> list[Event]:
    """A cell under `left_strike` and the like holds the event's exact time, or else just flags its row."""
    events = []
    for key in EVENT_NAMES.keys() & columns:
        values = columns[key]
        marked = (values > 0) | ((values == 0) & (times == 0) & np.isnan(values).any())
        exact = np.where(np.abs(values - times) < 1 / rate, values, times)
        events += [Event(float(time), *EVENT_NAMES[key]) for time in exact[marked] - times[0]]
    return events
