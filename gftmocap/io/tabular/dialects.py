"""What a maker's export wraps around its table of positions. Each dialect is one function."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from gftmocap.errors import MotionError
from gftmocap.io.events import Mark
from gftmocap.io.markers.labels import squeeze
from gftmocap.io.text import find_delimiter, parse_numbers, split_fields

_TITLE_CHARACTERS = 100_000
_VICON_SECTION = re.compile(
    r'\n[ "]*(trajectories|devices|model outputs|joints|segments|events|analog|force plate)[",;|\t ]*(?=\n)',
    re.I,
)
_QUALISYS_SIGN = re.compile(r'^[ "]*NO_OF_MARKERS\b', re.I | re.M)
_QUALISYS_EVENT = re.compile(r'[ "]*EVENT[ "]*[\t,;|]', re.I)


@dataclass(frozen=True)
class Export:
    """A table, and what its file says beside it.

    Attributes:
        lines: The table's title, heading and rows.
        numbers: Each one's line number in the file, for messages.
        marks: Events, in seconds from the start of the capture, whose first frame is number 1.
        metres_per_unit: The maker's unit, for a heading that states none.
    """

    lines: list[str]
    numbers: range | list[int]
    marks: tuple[Mark, ...] = ()
    metres_per_unit: float | None = None


def unwrap(text: str, name: str) -> Export:
    """The export of the first dialect that knows the text, or else the text as a plain table."""
    for dialect in (_vicon, _qualisys):
        if export := dialect(text, name):
            return export
    lines = text.split("\n")
    return Export(lines, range(1, len(lines) + 1))


def _vicon(text: str, name: str) -> Export | None:
    """Nexus and Workstation: sections under titles, of which Trajectories and Events matter."""
    if not _VICON_SECTION.search("\n" + text[:_TITLE_CHARACTERS]):
        return None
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


def _vicon_events(lines: list[str], numbers: range, name: str) -> list[Mark]:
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
            marks.append(Mark(time, *(row.get(key, "") for key in ("name", "context", "subject"))))
        return marks
    if len(filled) > 2:  # more than the title and the rate
        raise MotionError(f"{name}: its Events section lacks the heading Subject, Context, Name, Time (s).")
    return []


def _qualisys(text: str, name: str) -> Export | None:
    """Qualisys Track Manager: a line for each setting, and `EVENT name frame time` for each event."""
    if not _QUALISYS_SIGN.search(text[:_TITLE_CHARACTERS]):
        return None
    lines = dict(enumerate(text.split("\n"), 1))
    marks = []
    for number in [number for number, line in lines.items() if _QUALISYS_EVENT.match(line)]:
        line = lines.pop(number)
        _, label, _, time, *_ = [*split_fields(line, find_delimiter([line])), "", "", ""]
        marks.append(Mark(_time(time, name, number), label))
    return Export(list(lines.values()), list(lines), tuple(marks), metres_per_unit=1e-3)


def _time(cell: str, name: str, line: int) -> float:
    (time,) = parse_numbers([cell], name, line)
    if math.isnan(time):
        raise MotionError(f"{name}: the event on line {line} has no time. Add it, or remove the line.")
    return time
