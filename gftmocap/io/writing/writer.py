"""A Motion to CSV, TRC or `.npz`, so that it reads back the same."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import TextIO

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.files import PathLike, atomic_path, spreadsheet_safe
from gftmocap.io.body.assemble import to_motion
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.keypoints.orders import with_names
from gftmocap.io.tabular.columns import AS_IS, LACKS_MARK, one_person
from gftmocap.io.writing.npz import write_npz
from gftmocap.motion import Array, Motion

FORMATS = ("csv", "trc", "npz")
_ROWS_AT_ONCE = 2000


def write(motion: Motion, path: PathLike) -> Path:
    """Write a motion in the format that the path's extension names: `.csv`, `.trc` or `.npz`.

    Joints, rate, gaps, events and lacks read back the same from all three, and positions to a nanometre. Only
    `.npz` is exact, and keeps the assumptions, joint sources and steps too. The file appears whole or not
    at all, and never replaces the one that the motion was read from.

    Args:
        motion: What to write, in metres with y up.
        path: The new file. Its folders are made.

    Returns:
        The path.

    Examples:
        >>> path = gm.write(gm.synthetic.walk(duration_s=2), "walk.csv")
        >>> list(pd.read_csv(path).columns[:4])
        ['time', 'head_x', 'head_y', 'head_z']
    """
    target = Path(path)
    kind = target.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise MotionError(f"{target}: can write only .csv, .trc or .npz. End the name with one of them.")
    if target.exists() and _is_source(target, motion):
        raise MotionError(f"{target}: is the file that this motion was read from. Choose another name.")
    if kind == "npz":
        write_npz(motion, target)
        return target
    for joint in motion.joints:
        if not joint or joint != joint.strip() or not joint.isprintable() or set(joint) & set('";|'):
            raise MotionError(f"{target}: a text file cannot hold the label {joint!r}. Write a .npz file.")
    with atomic_path(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        (_write_csv if kind == "csv" else _write_trc)(motion, file)
    return target


def _is_source(target: Path, motion: Motion) -> bool:
    for name in (motion.name, motion.name.rpartition(" [")[0]):  # a clip's name ends with its span
        try:
            if target.samefile(name):
                return True
        except (OSError, ValueError):
            continue
    return False


def _write_csv(motion: Motion, file: TextIO) -> None:
    extras: dict[str, Array] = {}

    def put(column: str, row: int, value: float) -> None:
        extras.setdefault(column, np.full(motion.n_frames, np.nan))[row] = value

    for time, side, kind in motion.annotations:
        put(f"{side}_{kind}", min(max(round(time * motion.rate), 0), motion.n_frames - 1), time)
    if motion.n_frames == 1:
        put("rate_hz", 0, motion.rate)
    if _would_change(motion, metres_per_unit=None, up=None):
        put(AS_IS, 0, 1)
    for word in sorted(motion.stated_lacks):
        put(LACKS_MARK + word, 0, 1)
    axes = [spreadsheet_safe(f"{joint}_{axis}") for joint in motion.joints for axis in "xyz"]
    csv.writer(file, lineterminator="\n").writerow(["time", *axes, *extras])
    table = np.column_stack([motion.times, motion.positions.reshape(motion.n_frames, -1), *extras.values()])
    _write_rows(file, table, ["%.15g", *["%.9f"] * len(axes), *["%.15g"] * len(extras)], ",", gap="")


def _write_trc(motion: Motion, file: TextIO) -> None:
    title = ["gftmocap", *(f"{side}_{kind}={time:.9f}" for time, side, kind in motion.annotations)]
    if _would_change(motion, metres_per_unit=1.0, up="+y"):
        title[1:1] = [f"[{AS_IS}]", *(f"[{LACKS_MARK}{word}]" for word in sorted(motion.stated_lacks))]
    rate, frames, markers = motion.rate, motion.n_frames, len(motion.joints)
    header = {
        "DataRate": rate,
        "CameraRate": rate,
        "NumFrames": frames,
        "NumMarkers": markers,
        "Units": "m",
        "OrigDataRate": rate,
        "OrigDataStartFrame": 1,
        "OrigNumFrames": frames,
    }
    lines = [
        ["PathFileType", "4", "(X/Y/Z)", " ".join(title)],
        list(header),
        [str(value) for value in header.values()],
        [
            "Frame#",
            "Time",
            *(cell for joint in motion.joints for cell in (str(spreadsheet_safe(joint)), "", "")),
        ],
        ["", "", *(f"{axis}{i}" for i in range(1, markers + 1) for axis in "XYZ")],
        [],
    ]
    file.writelines("\t".join(line) + "\n" for line in lines)
    table = np.column_stack([np.arange(1, frames + 1), motion.times, motion.positions.reshape(frames, -1)])
    formats = ["%d", *["%.9f"] * (1 + 3 * markers)]
    _write_rows(file, table, formats, "\t", gap="NaN")  # OpenSim refuses a row that ends in a blank


def _write_rows(file: TextIO, table: Array, formats: list[str], delimiter: str, *, gap: str) -> None:
    line = delimiter.join(formats) + "\n"
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = table[start : start + _ROWS_AT_ONCE]
        file.write((line * len(rows) % tuple(rows.ravel().tolist())).replace("nan", gap))


def _would_change(motion: Motion, *, metres_per_unit: float | None, up: str | None) -> bool:
    """Whether the reader, left to judge the points as it does anyone's, would make another motion of them."""
    if motion.stated_lacks:
        return True
    capture = Capture(
        name=motion.name,
        format="",
        points=motion.positions.round(9),
        labels=motion.joints,
        rate=motion.rate,
        metres_per_unit=metres_per_unit,
        up=up,
    )
    options = ReadOptions()
    try:
        again = to_motion(one_person(with_names(capture, options), options, as_is=False), options)
    except MotionError:
        return True
    return (
        bool(again.stated_lacks)
        or again.joints != motion.joints
        or not np.array_equal(again.positions, capture.points, equal_nan=True)
    )
