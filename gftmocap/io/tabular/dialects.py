"""What a maker's export wraps around its table of positions.

A dialect is a row of `_DIALECTS`: the sign that its files bear, and what turns them into a plain table.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise, zip_longest
from typing import NamedTuple

from gftmocap.errors import MotionError
from gftmocap.io.body.sizes import metres_per
from gftmocap.io.events import LabelledEvent
from gftmocap.io.markers.labels import squeeze
from gftmocap.io.text import find_delimiter, parse_numbers, split_fields

_TITLE_CHARACTERS, _TITLE_LINES = 100_000, 20
_VICON_SECTION = re.compile(
    r'\n[ "]*(trajectories|devices|model outputs|joints|segments|events|analog|force plate)[",;|\t ]*(?=\n)',
    re.I,
)
_QUALISYS_EVENT = re.compile(r'[ "]*EVENT[ "]*[\t,;|]', re.I)
_QUALISYS_SETTING = re.compile(r'[ "]*([A-Z]+_[A-Z_]+|FREQUENCY|DESCRIPTION)\b|[\s,;|"]*$', re.I)
_CAPTURY_FOOTER = re.compile(r'^[ "]*Camera Calibration\b', re.I | re.M)
_UNUSED = "-"


@dataclass(frozen=True)
class Export:
    """A table, and what its file says beside it.

    Attributes:
        lines: The table's title, heading and rows.
        numbers: Each one's line number in the file, for messages.
        marks: Events, in seconds from the start of the capture, whose first frame is number 1.
        metres_per_unit: The maker's unit, for a heading that states none.
        ragged: Rows may be longer than the heading.
        frames: How many rows the file says that it has.
    """

    lines: list[str]
    numbers: range | list[int]
    marks: tuple[LabelledEvent, ...] = ()
    metres_per_unit: float | None = None
    format: str = "table"
    up: str | None = None
    ragged: bool = False
    frames: int | None = None


class _Dialect(NamedTuple):
    format: str
    sign: str
    table: Callable[[str, str], Export | None]
    frames_key: str = ""  # what stands before the number of frames
    up: str | None = None


def unwrap(text: str, name: str) -> Export:
    """The export of the first dialect that knows the text, or else the text as a plain table."""
    title = "\n" + text[:_TITLE_CHARACTERS]
    for dialect in _DIALECTS:
        if re.search(dialect.sign, title, re.I) and (export := dialect.table(text, name)):
            count = dialect.frames_key and re.search(
                rf'\b{dialect.frames_key}[\t,;|" ]+(\d{{1,9}})\b', title, re.I
            )
            return replace(
                export, format=dialect.format, up=dialect.up, frames=int(count[1]) if count else None
            )
    return _plain(text)


def _plain(text: str) -> Export:
    lines = text.split("\n")
    return Export(lines, range(1, len(lines) + 1))


def _title_rows(lines: list[str], last: str, name: str) -> tuple[list[list[str]], int, str]:
    """The filled rows down to the one whose first cell is `last`; that one's index, and its separator."""
    for at, line in enumerate(lines[:_TITLE_LINES]):
        if (mark := find_delimiter([line])) and split_fields(line, mark)[0].casefold() == last:
            rows = [split_fields(row, mark) for row in lines[: at + 1]]
            return [row for row in rows if any(row)], at, mark
    raise MotionError(f"{name}: its heading lacks the row that starts with {last!r}. Is it cut off?")


def _headed(lines: list[str], at: int, cells: list[str], mark: str) -> Export:
    """The lines after number `at`, counted from 0, under a heading of these cells."""
    heading = mark.join(re.sub(r'[\t,;|"]', " ", cell) or _UNUSED for cell in cells)
    return Export([heading, *lines[at + 1 :]], range(at + 1, len(lines) + 1))


def _motive(text: str, name: str) -> Export:
    """Motive: a line of settings, then rows for each column's type, name, id, quantity and axis."""
    lines = text.split("\n")
    rows, at, mark = _title_rows(lines, "frame", name)
    settings = {squeeze(key): value for row in rows[:-4] for key, value in pairwise(row)}
    rows = list(
        dropwhile(lambda row: not squeeze("".join(row[2:3])).endswith(("bone", "marker", "body")), rows)
    )
    if len(rows) < 4:
        raise MotionError(f"{name}: its heading lacks the rows of types, names and quantities.")
    columns = list(zip_longest(rows[0], rows[1], rows[-2], rows[-1], fillvalue=""))
    measured = {label for kind, label, _, _ in columns if squeeze(kind) == "marker"}
    cells = rows[-1][:2]
    for kind, label, quantity, axis in columns[2:]:
        is_bone = squeeze(kind) == "bone"
        if is_bone and squeeze(settings.get("coordinatespace", "")) == "local":
            raise MotionError(f"{name}: each bone is placed on its parent. Export it with world coordinates.")
        is_twin = (
            squeeze(kind) in ("bonemarker", "rigidbodymarker") and label in measured
        )  # the model's guess
        wanted = squeeze(quantity) == "position" and not is_twin
        cells.append(f"{label}{' bone' * is_bone}_{axis}" if wanted else "")
    return replace(
        _headed(lines, at, cells, mark), metres_per_unit=metres_per(settings.get("lengthunits", ""))
    )


def _deeplabcut(text: str, name: str) -> Export:
    """DeepLabCut: rows for the scorer, any individuals, the body parts and the coordinates."""
    lines = text.split("\n")
    rows, at, mark = _title_rows(lines, "coords", name)
    levels = {row[0].casefold(): row[1:] for row in rows}
    columns = zip_longest(
        *(levels.get(key, []) for key in ("individuals", "bodyparts", "coords")), fillvalue=""
    )
    cells = [f"{who}:{part}_{axis}".lstrip(":") if axis else "" for who, part, axis in columns]
    return _headed(lines, at, ["frame", *cells], mark)


def _captury(text: str, name: str) -> Export:
    """Captury: rows that go on beyond their heading, and then a table of cameras."""
    return replace(_plain(_CAPTURY_FOOTER.split(text, maxsplit=1)[0]), ragged=True)


def _vicon(text: str, name: str) -> Export | None:
    """Nexus and Workstation: sections under titles, of which Trajectories and Events matter."""
    titles = list(_VICON_SECTION.finditer("\n" + text))
    sections: dict[str, tuple[list[str], range]] = {}
    for title, end in zip(titles, [*(later.start() for later in titles[1:]), None], strict=True):
        if (key := title[1].casefold()) in ("trajectories", "events") and key not in sections:
            lines, first = text[title.start() : end].split("\n"), text.count("\n", 0, title.start()) + 1
            sections[key] = lines, range(first, first + len(lines))
    if "trajectories" not in sections:
        return None
    marks = _vicon_events(*sections["events"], name) if "events" in sections else []
    return Export(*sections["trajectories"], tuple(marks))


def _vicon_events(lines: list[str], numbers: range, name: str) -> list[LabelledEvent]:
    """The rows under the heading Subject, Context, Name, Time (s)."""
    delimiter = find_delimiter([line for line in lines if "context" in line.casefold()][:1])
    rows = ((n, split_fields(line, delimiter)) for n, line in zip(numbers, lines, strict=True))
    filled = [(number, cells) for number, cells in rows if any(cells)]
    for at, (_, heading) in enumerate(filled):
        keys = [squeeze(cell).removesuffix("s") for cell in heading]
        if not {"name", "time"} <= set(keys):
            continue
        marks = []
        for number, cells in filled[at + 1 :]:
            row = dict(zip(keys, cells, strict=False))
            time = _time(row.get("time", ""), name, number)
            marks.append(LabelledEvent(time, *(row.get(key, "") for key in ("name", "context", "subject"))))
        return marks
    if len(filled) > 2:  # more than the title and the rate
        raise MotionError(f"{name}: its Events section lacks the heading Subject, Context, Name, Time (s).")
    return []


def _qualisys(text: str, name: str) -> Export:
    """Qualisys Track Manager: a line for each setting, and `EVENT name frame time` for each event."""
    lines = dict(enumerate(text.split("\n"), 1))
    marks = []
    for number in [number for number, line in lines.items() if _QUALISYS_EVENT.match(line)]:
        line = lines.pop(number)
        _, label, _, time, *_ = [*split_fields(line, find_delimiter([line])), "", "", ""]
        marks.append(LabelledEvent(_time(time, name, number), label))
    rows, numbers = list(lines.values()), list(lines)
    settings = {}
    for at, row in enumerate(rows[:_TITLE_LINES]):
        cells = split_fields(row, mark := find_delimiter([row]))
        if setting := _QUALISYS_SETTING.match(row):
            settings[(setting[1] or "").upper()] = [cell for cell in cells[1:] if cell]
        elif mark and (labels := settings.get("MARKER_NAMES")):
            if not any(cell.upper().endswith("X") for cell in cells):  # the heading is optional
                clock = ["Frame", "Time"] * (len(cells) >= 3 * len(labels) + 2)
                rows.insert(
                    at, mark.join([*clock, *(f"{label} {axis}" for label in labels for axis in "XYZ")])
                )
                numbers.insert(at, numbers[at] - 1)
            break
    if (included := settings.get("DATA_INCLUDED", ["3D"])) != ["3D"]:
        raise MotionError(f"{name}: holds {' '.join(included)[:20]} data, not markers. Export its 3D data.")
    return Export(rows, numbers, tuple(marks), metres_per_unit=1e-3)


def _time(cell: str, name: str, line: int) -> float:
    (time,) = parse_numbers([cell], name, line)
    if math.isnan(time):
        raise MotionError(f"{name}: the event on line {line} has no time. Add it, or remove the line.")
    return time


_DIALECTS = (
    _Dialect("Vicon CSV", _VICON_SECTION.pattern, _vicon),
    _Dialect("Qualisys TSV", r'\n[ "]*NO_OF_MARKERS\b', _qualisys, "NO_OF_FRAMES"),
    _Dialect("Motive CSV", r'\n[ "]*Format Version\b', _motive, "Total Exported Frames", "+y"),
    _Dialect("Captury CSV", r'\n[ "]*Frame\W+Sub Frame\W+Annotations\b', _captury, "Frames", "+y"),
    _Dialect("DeepLabCut CSV", r'\n[ "]*bodyparts\b', _deeplabcut),
)
