"""Kinect recordings that are bare tables of numbers. The number of columns tells the layout."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.kinect import offsets
from gftmocap.io.kinect.named import SIDES_NOTE
from gftmocap.io.kinect.proportions import WORST_MISFIT_M, body_fit
from gftmocap.io.kinect.rows import find_rows
from gftmocap.io.kinect.sensor import SDK_JOINTS, SENSOR_RATE, sensor_capture
from gftmocap.io.kinect.states import BODY_WIDTH, parse_states
from gftmocap.io.timing import implied_rate
from gftmocap.motion import Array
from gftmocap.wording import listed

FRAME_NUMBERS_PER_SECOND = 60.0
"""UTKinect's frame numbers rise by 2 for each frame of its 30 Hz sensor."""

_MSR_ROWS = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]
"""For each joint in SDK order, its row within a frame."""
_INTELLIREHAB_NAME = re.compile(r"\d{3}_\d+_\d_\d+_\d_[A-Za-z]")


def parse_kinect_table(text: str, path: Path, options: ReadOptions) -> Capture:
    """Read a table of numbers in whichever layout has its width."""
    rows = find_rows(text, str(path))
    width = next((width for width in rows.widths if width in _LAYOUTS or width % BODY_WIDTH == 0), None)
    if width is None and {"x", "y"} <= set(map(str.casefold, rows.heading)):
        raise MotionError(
            f"{path}: has one x and one y in a row, and no names of points above them. Give it a row for "
            "each frame, with columns such as left_knee_x and left_knee_y; pandas's pivot does that."
        )
    if width is None and rows.heading:
        cells = listed((cell[:30] for cell in rows.heading), 4)
        raise MotionError(
            f"{path}: its heading ({cells}) names no points' coordinates. "
            "Rename the columns to left_knee_x, left_knee_y and so on, or name their order with --joints."
        )
    if width is None:
        raise MotionError(
            f"{path}: no known layout has {rows.widths[0]} columns of numbers. Give the table a header with "
            "names such as time, left_knee_x, left_knee_y and left_knee_z, or name its order with --joints."
        )
    if width % BODY_WIDTH == 0:
        return _checked(parse_states(rows, path, options))
    capture = _LAYOUTS[width](rows.table(width), path, options)
    return capture if width == offsets.WIDTH else _checked(capture)


def _checked(capture: Capture) -> Capture:
    """Other tables can have a Kinect table's width, so see that the columns make a body, and in metres."""
    misfit_m, size = body_fit(capture.points, capture.labels)
    if misfit_m > WORST_MISFIT_M:
        raise MotionError(
            f"{capture.name}: has the width of a {capture.format}, but its columns do not make a body in "
            "Kinect's joint order. Give it a header with names such as time, left_knee_x and left_knee_y, "
            "or name its order with --joints."
        )
    in_metres = np.isnan(size) or 0.3 < size < 2.1
    return capture if in_metres else replace(capture, metres_per_unit=None, certain=False)


def _joint_rows(table: Array, path: Path, options: ReadOptions) -> Capture:
    """MSR Action3D: 20 rows of x, y, z and confidence a frame."""
    if len(table) % 20:
        raise MotionError(f"{path}: has {len(table)} rows, but a frame takes 20. It may be cut off.")
    points = table.reshape(-1, 20, 4)[:, _MSR_ROWS, :3]
    if (points == np.round(points)).all() and points[..., :2].any() and points.min() > -100:
        raise MotionError(f"{path}: holds screen coordinates, not metres. Read its twin, *_skeleton3D.txt.")
    return sensor_capture(points, str(path), "Kinect v1 joint rows", options, usual_rate=15.0)


def _numbered(table: Array, path: Path, options: ReadOptions) -> Capture:
    """A frame number or a time, then x, y and z of 20 joints, as in UTKinect, or of 25."""
    table = table[np.diff(table[:, 0], prepend=np.nan) != 0]  # a repeated number is the same moment again
    stamps, points = table[:, 0], table[:, 1:].reshape(len(table), -1, 3)
    step = np.median(np.diff(stamps)) if len(stamps) > 1 else 1
    if step < 1 and (stamps % 1).any():
        per_second, meaning = 1.0, "seconds"
    elif step > 12:
        per_second, meaning = 1000.0, "milliseconds"
    else:
        per_second = FRAME_NUMBERS_PER_SECOND if step >= 2 else SENSOR_RATE
        meaning = f"a count of {per_second:g} a second"
    layout = f"Kinect v{1 if points.shape[1] == 20 else 2} numbered table"
    notes = () if options.rate else (f"The first column was taken to be {meaning}.",)
    times, rate = stamps / per_second, SENSOR_RATE
    if per_second in (1, 1000) and not 0.8 < rate * step / per_second < 1.25:
        rate = implied_rate(times, str(path))
    return sensor_capture(points, str(path), layout, options, times=times, usual_rate=rate, notes=notes)


def _plain(table: Array, path: Path, options: ReadOptions) -> Capture:
    """x, y and z of 20 or 25 joints. Any program may have written those, so the axes are open to doubt."""
    layout = f"Kinect v{1 if table.shape[1] == 60 else 2} table"
    notes = (SIDES_NOTE,) if _INTELLIREHAB_NAME.match(path.name) else ()
    capture = sensor_capture(table.reshape(len(table), -1, 3), str(path), layout, options, notes=notes)
    return replace(capture, certain=False)


def _with_quaternions(table: Array, path: Path, options: ReadOptions) -> Capture:
    """Keraal: a position and an orientation for each of 25 joints."""
    points = table.reshape(-1, 25, 7)[..., :3]
    return sensor_capture(points, str(path), "Kinect v2 table with quaternions", options)


def _timed(table: Array, path: Path, options: ReadOptions) -> Capture:
    """The pathological-gait set: seconds past the minute, then the index, x, y and z of 25 joints."""
    joints = table[:, 1:].reshape(-1, 25, 4)
    if not (joints[0, :, 0] == np.arange(25)).all():
        raise MotionError(f"{path}: has 101 columns, but not a time and then each joint's index, x, y and z.")
    times = np.unwrap(table[:, 0], period=60)
    return sensor_capture(joints[..., 1:], str(path), "Kinect v2 timed table", options, times=times, up="+z")


_LAYOUTS = {
    4: _joint_rows,
    **dict.fromkeys(SDK_JOINTS, _plain),
    **{1 + width: _numbered for width in SDK_JOINTS},
    offsets.WIDTH: offsets.parse_offsets,
    101: _timed,
    175: _with_quaternions,
}
