"""Acclaim motions (AMC): a line of channel values for each bone in each frame."""

from __future__ import annotations

import re
from operator import itemgetter
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.animation import cmu
from gftmocap.io.animation.asf import Skeleton, find_skeleton, read_skeleton
from gftmocap.io.animation.rigs import pose
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.limits import check_size
from gftmocap.io.number_tables import tidy_table
from gftmocap.io.text import parse_numbers
from gftmocap.io.timing import on_even_clock
from gftmocap.motion import Array
from gftmocap.signals import pose_signals

_FRAME_NUMBER = re.compile(r"^[ \t]*+\d{1,9}[ \t]*+$", re.MULTILINE)
_BONE = re.compile(r"\s*\S*\s?")
_RATE = re.compile(r"^[ \t]*:SAMPLES-PER-SECOND[ \t]+(\d{1,5}(?:\.\d{1,15})?)", re.MULTILINE | re.IGNORECASE)
_UNIT = re.compile(r"^[ \t]*:(DEGREES|RADIANS)", re.MULTILINE | re.IGNORECASE)


def parse_amc(text: str, path: Path, options: ReadOptions) -> Capture:
    """The far end of each bone in each frame."""
    name = str(path)
    skeleton_path = find_skeleton(path) if options.skeleton is None else Path(options.skeleton)
    try:
        skeleton = read_skeleton(skeleton_path)
    except MotionError as error:
        raise MotionError(f"{name}: its skeleton cannot be read. {error}") from None
    first = _FRAME_NUMBER.search(text)
    if first is None:
        raise MotionError(f"{name}: holds no frames.")
    header, body = text[: first.start()], text[first.start() :]
    bones = {key: columns for key, columns in skeleton.columns.items() if columns}
    table = _tidy_frames(body, bones, name)
    if table is None:
        table = _untidy_frames(body, skeleton, name, skeleton_path.name, header.count("\n") + 1)
    if not (np.abs(table) < 1e9).all():
        frame = (np.abs(table) < 1e9).all(axis=0).argmin() + 1
        raise MotionError(f"{name}: frame {frame} holds a value that is missing or impossibly large.")
    numbers, channels = table[-1], table[:-1]

    unit = _UNIT.search(header)
    if not (unit[1].upper() == "DEGREES" if unit else skeleton.in_degrees):
        channels[[column for link in skeleton.links for _, column in link.turns]] *= 180 / np.pi
    stated = _RATE.search(header)
    rate = options.rate or (float(stated[1]) if stated else 0)
    assumptions: tuple[str, ...] = ()
    if not rate:
        rate, note = _assumed_rate(path, skeleton_path, skeleton)
        assumptions = (note,)
    points, labels, joints, poses = pose(skeleton.links, skeleton.joints, channels, name, options)
    if (np.diff(numbers) != 1).any():
        points, notes = on_even_clock(points, numbers / rate, rate, name)
        assumptions += notes
        poses = {key: on_even_clock(axes, numbers / rate, rate, name)[0] for key, axes in poses.items()}
    return Capture(
        name=name,
        format="ASF/AMC",
        points=points,
        labels=labels,
        rate=rate,
        joints=joints,
        metres_per_unit=skeleton.metres_per_unit,
        up="+y",
        certain=skeleton.from_vicon,
        signals=pose_signals(poses, rate),
        assumptions=assumptions,
    )


def _assumed_rate(path: Path, skeleton_path: Path, skeleton: Skeleton) -> tuple[float, str]:
    if skeleton.from_vicon and cmu.listed_rate(path.stem, skeleton_path.stem) == cmu.HALF_RATE:
        return cmu.HALF_RATE, f"The file states no rate; {cmu.HALF_RATE:g} Hz, as CMU lists it, was assumed."
    return cmu.USUAL_RATE, f"The file states no rate; {cmu.USUAL_RATE:g} Hz was assumed."


def _tidy_frames(body: str, bones: dict[str, range], name: str) -> Array | None:
    """(channels + the frame number, frames) where every frame lists the bones alike; else None."""
    lines = body.rstrip().split("\n")
    stride = 1 + len(bones)
    frames, left_over = divmod(len(lines), stride)
    check_size(name, frames, len(bones))
    if left_over:
        return None
    n_channels = sum(map(len, bones.values()))
    table, unseen = np.empty((n_channels + 1, frames)), bones | {"": range(n_channels, n_channels + 1)}
    for at in range(stride):
        start = _BONE.findall(lines[at])[0] if at else ""
        columns, rows = unseen.pop(start.strip().lower(), range(0)), lines[at::stride]
        if ("\n" + "\n".join(rows)).count("\n" + start) < frames:
            return None
        values = tidy_table(list(map(itemgetter(slice(len(start), None)), rows)), None)
        if values is None or values.shape != (frames, len(columns)):
            return None
        table[columns] = values.T
    return table


def _untidy_frames(body: str, skeleton: Skeleton, name: str, skeleton_name: str, first_line: int) -> Array:
    """The same table, line by line: with comments, bones in any order, or a fault to be named."""
    bones = skeleton.columns
    moving = [key for key, columns in bones.items() if columns]
    advice = "The file is cut off or damaged, or needs another --skeleton FILE."

    def row(number: int, frame: dict[str, list[float]]) -> Array:
        if absent := [key for key in moving if key not in frame]:
            raise MotionError(
                f"{name}: frame {number} has no line for {absent[0]}, a bone of {skeleton_name}. {advice}"
            )
        return np.array([*(value for key in moving for value in frame[key]), number], dtype=np.float64)

    first, *lines = body.split("\n")
    rows: list[Array] = []
    frame: dict[str, list[float]] = {}
    number = int(first)
    for line, text in enumerate(lines, first_line + 1):
        key, *values = text.partition("#")[0].lower().split() or [""]
        if not values and _FRAME_NUMBER.fullmatch(key):
            rows.append(row(number, frame))
            number, frame = int(key), {}
        elif key in frame:
            raise MotionError(f"{name}: line {line} lists {key} with no new frame number before it.")
        elif key in bones and len(values) == len(bones[key]):
            frame[key] = parse_numbers(values, name, line)
        elif key and not key.startswith(":"):
            expected = f"gives it {len(bones[key])}" if key in bones else "has no such bone"
            raise MotionError(
                f"{name}: line {line} has {len(values)} values for {key[:40]!r}, but {skeleton_name} "
                f"{expected}. {advice}"
            )
    return np.array([*rows, row(number, frame)]).T
