"""What the columns of a plain table hold, from its heading."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import product
from string import digits

from gftmocap.errors import MotionError
from gftmocap.io.body.sizes import metres_per
from gftmocap.io.keypoints.detections import CONFIDENCE_WORDS
from gftmocap.io.markers.labels import landmark_of, squeeze
from gftmocap.io.text import find_delimiter, split_fields

_UNIT = r"(?:[ _]*[(\[](?P<unit>[a-z]+)[)\]]|[ _](?P<suffix>m|cm|mm|px))?"
_AXIS = r"[(\[（]?(?P<axis>[xyz])[)\]）]?"
_AXIS_LAST = re.compile(rf"(?P<label>.*?)(?:[ _.:-]?pos(?:itions?)?)?[ _.:-]?{_AXIS}{_UNIT}", re.I)
_AXIS_FIRST = re.compile(rf"(?P<axis>[xyz])(?:[ _.:-]|(?=\d))(?P<label>.+?){_UNIT}", re.I)
_ANGLES = ("deg", "degrees", "rad", "°")
_LONGEST_HEADING = 200
_TITLE_LINES = 100


@dataclass(frozen=True)
class Heading:
    """A table's heading.

    Attributes:
        line: The index of its last line.
        points: Each point's columns, one for each of `axes`.
        axes: "xyz", or two of them in a flat table.
        confidences: The column of each point that has one.
        others: The remaining columns, by their names in lower case without punctuation.
    """

    line: int
    delimiter: str | None
    width: int
    points: dict[str, list[int]]
    axes: str
    confidences: dict[str, int]
    others: dict[str, int]
    metres_per_unit: float | None


def find_heading(lines: list[str], name: str) -> Heading:
    """The first line that names the x, y and z of a point, or else two axes of several points."""
    for n_axes, number in product((3, 2), range(min(len(lines), _TITLE_LINES))):
        if "y" in (lower := lines[number].lower()) or "z" in lower:
            delimiter = find_delimiter([lines[number]])
            cells = split_fields(lines[number], delimiter)
            axes = [
                axis if (axis := cell.rstrip(digits)).casefold() in ("x", "y", "z") else cell
                for cell in cells
            ]
            if number and sum(cell.casefold() in ("x", "y", "z") for cell in axes) > 3:
                above = [split_fields(row, delimiter) for row in reversed(lines[max(number - 4, 0) : number])]
                labels = max(above, key=_landmark_count)  # IDs and types may lie between
                cells = _with_labels(axes if _landmark_count(labels) else cells, labels, name)
            below = split_fields(lines[number + 1], delimiter) if number + 1 < len(lines) else []
            if heading := _heading(cells, below, n_axes, name):
                return replace(heading, line=number + heading.line, delimiter=delimiter)
    raise MotionError(
        f"{name}: has no heading that names three columns for a point, such as left_knee_x, left_knee_y, "
        "left_knee_z, or two for each of several."
    )


def _heading(cells: list[str], below: list[str], n_axes: int, name: str) -> Heading | None:
    """What these cells head, if it is points. `line` is 1 if the row below holds their units."""
    has_units = any(below) and not any(map(str.isdigit, "".join(below)))
    unit_row = dict(enumerate(cell.strip("()[]") for cell in below)) if has_units else {}
    for pattern in (_AXIS_LAST, _AXIS_FIRST):
        axes: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        sizes = {}
        for column, cell in enumerate(cells):
            if len(cell) < _LONGEST_HEADING and (match := pattern.fullmatch(cell)) and match["label"]:
                units = (unit_row.get(column, ""), match["unit"] or match["suffix"] or "")
                if not any(unit.casefold() in _ANGLES for unit in units):
                    axes[match["label"]][match["axis"].lower()].append(column)
                    sizes[column] = metres_per(units[0]) or metres_per(units[1])
        used = _used_axes(axes, n_axes)
        if not used or not (points := _complete(axes, used, name)):
            continue
        taken = [column for columns in points.values() for column in columns]
        if len(stated := {size for column in taken if (size := sizes[column])}) > 1:
            raise MotionError(f"{name}: its columns are in different units. Give them all in one.")
        rest = sorted(set(range(len(cells))).difference(taken), reverse=True)
        others = {squeeze(cells[i]): i for i in rest if cells[i]}
        confidences = {
            label: others[key]
            for label, word in product(points, reversed(CONFIDENCE_WORDS))
            for key in (word + squeeze(label), squeeze(label) + word)
            if key in others and (word != "v" or label[-1].isdigit())  # knee_v is a speed, and v7 is not
        }
        width = 1 + max(i for i, cell in enumerate(cells) if cell)
        line = int(any(unit_row.get(column) for column in taken))
        return Heading(line, None, width, points, used, confidences, others, min(stated, default=None))
    return None


def _used_axes(axes: dict[str, dict[str, list[int]]], n_axes: int) -> str:
    """All three if any point has them, or the two that most points have; "" if too few do."""
    counts = Counter("".join(sorted(columns)) for columns in axes.values() if len(columns) == n_axes)
    return next((used for used, count in counts.most_common(1) if count > 3 - n_axes), "")


def _landmark_count(cells: list[str]) -> int:
    return sum(bool(landmark_of(cell[:_LONGEST_HEADING].rpartition(":")[2])) for cell in cells)


def _with_labels(cells: list[str], above: list[str], name: str) -> list[str]:
    """Join a row of X, Y, Z to the labels above it, each of which stands over its point's first column."""
    pairs = list(zip(cells, above + [""] * len(cells), strict=False))
    axes = [(cell.casefold(), over) for cell, over in pairs if cell.casefold() in ("x", "y", "z")]
    is_sparse = "x" in dict(axes) and _landmark_count(above) and not all(over for _, over in axes)
    if is_sparse and (axes[0][0] != "x" or not any(over for axis, over in axes if axis == "x")):
        raise MotionError(f"{name}: each point's columns must start with X, and its label stand above that.")
    joined, label = [], ""
    for cell, over in pairs:
        follows = cell.casefold() in ("y", "z", *CONFIDENCE_WORDS)
        label = over or (label if follows else "")
        joined.append(f"{label}_{cell}" if label and (follows or cell.casefold() == "x") else cell or over)
    return joined


def _complete(axes: dict[str, dict[str, list[int]]], used: str, name: str) -> dict[str, list[int]]:
    points = {label: columns for label, columns in axes.items() if set(columns) == set(used)}
    for label, axis in product(points, used):
        if len(points[label][axis]) > 1:
            raise MotionError(f"{name}: has more than one column for the {axis} of {label}. Rename one.")
    for label, columns in axes.items():
        if len(absent := set(used) - set(columns)) == 1 and landmark_of(label):
            raise MotionError(
                f"{name}: has no column for the {min(absent)} of {label}. Add it, or remove the others."
            )
    return {label: [columns[axis][0] for axis in used] for label, columns in points.items()}
