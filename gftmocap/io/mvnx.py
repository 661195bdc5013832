"""MVNX, the XML format of Xsens: each segment's origin, which is its proximal joint, in metres with z up."""

from __future__ import annotations

import io
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.limits import MAX_RATE_HZ, MIN_RATE_HZ, check_size
from gftmocap.io.number_tables import number_table
from gftmocap.io.text import header_numbers
from gftmocap.io.timing import no_rate, timed
from gftmocap.motion import Array
from gftmocap.signals import pose_signals
from gftmocap.skeleton import SIDES
from gftmocap.vectors import cross, unit

_WITHOUT_SENSORS = {"upperbody": "legs", "lowerbody": "arms"}
_SEGMENTS = {"Pelvis": "pelvis", "T8": "trunk"} | {
    f"{side.title()}{label}": f"{side}_{part}"
    for side in SIDES
    for label, part in (("UpperLeg", "thigh"), ("LowerLeg", "shank"), ("Foot", "foot"))
}


def parse_mvnx(text: str, path: Path, options: ReadOptions) -> Capture:
    """Read the frames of type `normal`; the others are calibration poses."""
    name = str(path)
    subjects, labels, frames = _contents(text, name)
    if len(subjects) != 1 or options.person not in (None, "1", subjects[0].get("label")):
        held = ", ".join(subject.get("label", "one unnamed") for subject in subjects) or "none"
        raise MotionError(f"{name}: must hold just the person to be read, but its subjects are: {held}.")
    if not frames or not labels:
        raise MotionError(f"{name}: holds no positions of segments. Export it with Position ticked.")
    check_size(name, len(frames), len(labels))
    rows = [" ".join(positions.split()) for _, positions, _ in frames]
    if short := [i for i, row in enumerate(rows) if row.count(" ") + 1 != 3 * len(labels)]:
        raise MotionError(f"{name}: frame {short[0] + 1} lacks x, y and z for its {len(labels)} segments.")
    points = number_table([*rows, ""], name, width=3 * len(labels)).reshape(-1, len(labels), 3)
    stated = subjects[0].get("frameRate")
    rate = header_numbers([stated], 1, f"{name}: frameRate")[0] if stated else options.rate
    if rate is None or not MIN_RATE_HZ <= rate <= MAX_RATE_HZ:
        raise no_rate(name)
    notes: tuple[str, ...] = ()
    poses = _poses([turns for _, _, turns in frames], labels, name)
    if all(time for time, *_ in frames):  # in whole milliseconds; an export may skip frames
        times = np.array(header_numbers([time for time, *_ in frames], len(frames), f"{name}: time")) / 1000
        rate /= max(round(float(np.median(np.diff(times))) * rate), 1) if len(times) > 1 else 1
        points, notes = timed(points, times, rate, name)
        poses = {segment: timed(axes, times, rate, name)[0] for segment, axes in poses.items()}
    suit = subjects[0].get("configuration", "").casefold()
    lacks = frozenset(part for start, part in _WITHOUT_SENSORS.items() if suit.startswith(start))
    return Capture(
        name=name,
        format="Xsens MVNX",
        points=points,
        labels=tuple(labels),
        rate=rate,
        metres_per_unit=1.0,
        up="+z",
        keypoints=True,
        lacks=lacks,
        signals={} if "legs" in lacks else pose_signals(poses, rate),
        assumptions=(
            *notes,
            *(f"The suit had no sensors on the {part}, which are only posed." for part in lacks),
        ),
    )


def _poses(rows: list[str], labels: list[str], name: str) -> dict[str, Array]:
    """Quaternions (w, x, y, z) turn each segment from x forwards, y to the left and z up."""
    words = [row.split() for row in rows]
    if any(len(row) != 4 * len(labels) for row in words):
        return {}
    table = number_table([*map(" ".join, words), ""], name, width=4 * len(labels)).reshape(len(rows), -1, 4)
    poses = {}
    for column, label in enumerate(labels):
        if label in _SEGMENTS:
            turn, axes = unit(table[:, column, None]), np.eye(3)[[1, 2, 0]]
            half = 2 * cross(turn[..., 1:], axes)
            poses[_SEGMENTS[label]] = (axes + turn[..., :1] * half + cross(turn[..., 1:], half)).swapaxes(
                1, 2
            )
    return poses


def _contents(text: str, name: str) -> tuple[list[dict[str, str]], list[str], list[tuple[str, str, str]]]:
    """The subjects' attributes, the segments' labels, and each frame's time, positions and orientations."""
    subjects, labels, frames = [], [], []
    try:
        for _, element in iterparse(io.StringIO(text.lstrip())):
            match element.tag.rpartition("}")[2]:
                case "subject":
                    subjects.append(dict(element.attrib))
                case "segments":
                    labels += [segment.get("label", "") for segment in element.iterfind("{*}segment")]
                case "frame":
                    if (
                        element.get("type") == "normal"
                        and (found := element.findtext("{*}position")) is not None
                    ):
                        frames.append(
                            (element.get("time", ""), found, element.findtext("{*}orientation", ""))
                        )
                    element.clear()
    except DefusedXmlException:
        raise MotionError(
            f"{name}: declares XML entities, which are never expanded. Export it again."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise MotionError(f"{name}: is damaged or cut-off XML ({error}). Copy or export it again.") from None
    return subjects, labels, frames
