"""Frames from a stream of text lines, each as soon as its line is complete."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.kinect.proportions import WORST_MISFIT_M, body_fit
from gftmocap.io.kinect.sensor import SDK_JOINTS
from gftmocap.io.kinect.states import BODY_WIDTH, check_states
from gftmocap.io.markers.labels import squeeze
from gftmocap.io.tabular.clocks import TIME_COLUMNS
from gftmocap.io.tabular.headings import find_heading
from gftmocap.io.text import find_delimiter, parse_numbers, split_fields
from gftmocap.motion import Array
from gftmocap.skeleton import KINECT_V2_JOINTS, STANDARD_JOINTS

_JOINTS_BY_WIDTH = {3 * len(STANDARD_JOINTS): STANDARD_JOINTS, **SDK_JOINTS, BODY_WIDTH: KINECT_V2_JOINTS}
_MOST_FRAMES_HELD = 150

Frame: TypeAlias = tuple[Array, float | None]


@dataclass(frozen=True)
class _Layout:
    """Which columns hold what. `seconds_per_unit` is None where the times state no unit."""

    points: dict[str, list[int]]
    width: int
    time_column: int | None
    seconds_per_unit: float | None = None
    metres_per_unit: float = 1.0
    kinect: bool = False
    states: bool = False


def read_frames(lines: Iterable[str], name: str = "the frames") -> tuple[tuple[str, ...], Iterator[Frame]]:
    """The standard joints in a stream, and an iterator of its (positions, seconds or None). y must be up.

    The first line is a heading such as ``time,head_x,head_y,head_z,…``. Without one, a line holds x, y and z
    of the 15 standard joints or of a Kinect's 20 or 25, after an optional time in seconds. Such lines are
    held back until they have made a body in that order, which a well tracked first frame does.

    Args:
        lines: Lines of text, such as standard input.
        name: What messages call the stream.

    Examples:
        >>> joints, frames = gm.io.read_frames(["time,head_x,head_y,head_z", "0.5,0,1.6,0"])
        >>> joints, [(positions.tolist(), seconds) for positions, seconds in frames]
        (('head',), [([[0.0, 1.6, 0.0]], 0.5)])
    """
    rows = ((number, line.strip("\ufeff\r\n")) for number, line in enumerate(lines, 1) if line.strip())
    if (first := next(rows, None)) is None:
        raise MotionError(f"{name}: holds no frames.")
    line = first[1]
    delimiter = find_delimiter([line])
    if "x" in line.lower():
        layout = _headed(line, name)
        return tuple(layout.points), _frames(rows, layout, delimiter, name)
    layout = _bare(len(split_fields(line.rstrip(f"{delimiter or ''} "), delimiter)), name)
    frames = _frames(chain([first], rows), layout, delimiter, name)
    return tuple(layout.points), _of_a_body(frames, layout, name)


def _of_a_body(frames: Iterator[Frame], layout: _Layout, name: str) -> Iterator[Frame]:
    """Other streams can have the same width, so no pose is given until the columns have made a body."""
    held: list[Frame] = []
    for frame in frames:
        held.append(frame)
        misfit_m = body_fit(np.array([positions for positions, _ in held]), STANDARD_JOINTS).misfit_m
        if misfit_m <= WORST_MISFIT_M:
            yield from chain(held, frames)
            return
        if np.isnan(misfit_m):  # nobody is in view yet
            yield held.pop()
        elif len(held) == _MOST_FRAMES_HELD:
            break
    if held:
        order = "Kinect's joint order" if layout.kinect else f"the order {', '.join(STANDARD_JOINTS)}"
        raise MotionError(
            f"{name}: its {layout.width} columns do not make a body in {order}. "
            "Start with a heading such as time,left_knee_x,left_knee_y,left_knee_z."
        )


def _headed(line: str, name: str) -> _Layout:
    heading = find_heading([line], name)
    if len(heading.axes) < 3:
        raise MotionError(f"{name}: a stream needs x, y and z of each joint. Save flat points as a file.")
    named = {squeeze(label): columns for label, columns in heading.points.items()}
    points = {joint: named[squeeze(joint)] for joint in STANDARD_JOINTS if squeeze(joint) in named}
    if not points:
        raise MotionError(f"{name}: the heading names no standard joint, such as left_knee_x.")
    clock = next((key for key in TIME_COLUMNS if key in heading.others), None)
    time_column, seconds = (None, None) if clock is None else (heading.others[clock], TIME_COLUMNS[clock])
    return _Layout(points, heading.width, time_column, seconds, heading.metres_per_unit or 1.0)


def _bare(width: int, name: str) -> _Layout:
    timed = width - 1 in _JOINTS_BY_WIDTH
    if (joints := _JOINTS_BY_WIDTH.get(width - timed)) is None:
        raise MotionError(
            f"{name}: a line has {width} values, where a frame has {', '.join(map(str, _JOINTS_BY_WIDTH))}, "
            "or one more for the time. Start with a heading such as time,left_knee_x,left_knee_y,left_knee_z."
        )
    step = width // len(joints)
    points = {j: [timed + step * joints.index(j) + axis for axis in range(3)] for j in STANDARD_JOINTS}
    return _Layout(points, width, 0 if timed else None, kinect=joints != STANDARD_JOINTS, states=step == 4)


def _frames(
    rows: Iterable[tuple[int, str]], layout: _Layout, delimiter: str | None, name: str
) -> Iterator[Frame]:
    first_stamp, is_checked = None, layout.seconds_per_unit is not None
    for number, line in rows:
        fields = split_fields(line, delimiter)
        if len(fields) < layout.width:
            raise MotionError(f"{name}: line {number} has {len(fields)} values, not {layout.width}.")
        positions = _positions(fields, layout, name, number)
        if layout.time_column is None:
            yield positions, None
            continue
        (stamp,) = parse_numbers([fields[layout.time_column]], name, number)
        if first_stamp is None:
            first_stamp = stamp
        elif not is_checked and stamp != first_stamp:
            if (step := stamp - first_stamp) >= 1:  # frame numbers or milliseconds
                raise MotionError(
                    f"{name}: the time rises by {step:g} at line {number}, so it is not in seconds. "
                    "Give seconds, or a heading that names the unit, such as time_ms or time_s."
                )
            is_checked = True
        yield positions, stamp * (layout.seconds_per_unit or 1.0)


def _positions(fields: list[str], layout: _Layout, name: str, line: int) -> Array:
    cells = [fields[column] for columns in layout.points.values() for column in columns]
    positions: Array = np.reshape(parse_numbers(cells, name, line), (-1, 3)) * layout.metres_per_unit
    if layout.kinect:  # it puts a joint that it has lost at the origin
        positions[~positions.any(axis=1)] = np.nan
    if layout.states:
        states = np.array(parse_numbers([fields[z + 1] for _, _, z in layout.points.values()], name, line))
        check_states(states, name)
        positions[states == 0] = np.nan
    return positions
