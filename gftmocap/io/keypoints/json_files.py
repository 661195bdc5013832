"""Keypoints in JSON: OpenPose's file a frame, COCO's list of results, Azure Kinect's and Keraal's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.keypoints.detections import confident, in_three_axes, one_of_several
from gftmocap.io.keypoints.orders import how_to_name, in_order, with_names
from gftmocap.io.keypoints.series import frame_number, series_files
from gftmocap.io.limits import MAX_FILE_BYTES, MAX_NUMBER, check_limit, check_size
from gftmocap.io.tabular.columns import one_person
from gftmocap.io.text import read_text
from gftmocap.io.timing import MAX_FRAMES_PER_ROW, implied_rate, no_rate, timed
from gftmocap.motion import Array

_Numbers = list[Annotated[float, msgspec.Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)] | None]
_USUAL_ORDERS = {17: "coco", 133: "coco", 18: "coco18", 25: "body25", 26: "halpe", 136: "halpe"}
_NAN = re.compile(r"NaN(?=\s*[,\]}])")  # Python's programs write it, though JSON has no such word
_UNKNOWN = (
    "is not JSON in a known layout of keypoints ({}). Those of OpenPose, AlphaPose, Azure Kinect and Keraal "
    "are read; save any other as a table or an array."
)


class _Person(msgspec.Struct):
    pose_keypoints_2d: _Numbers = []
    pose_keypoints: _Numbers = []  # before OpenPose 1.3
    pose_keypoints_3d: _Numbers = []


class _Body(msgspec.Struct):
    joint_positions: list[_Numbers]


class _Frame(msgspec.Struct):
    timestamp_usec: Annotated[int, msgspec.Meta(ge=0, le=2**62)]
    bodies: list[_Body] = []


class _Document(msgspec.Struct):
    people: list[_Person] | None = None
    frames: list[_Frame] | None = None
    positions: dict[str, dict[str, _Numbers]] | None = None


class _Result(msgspec.Struct):
    image_id: int | str
    keypoints: _Numbers


_DECODER = msgspec.json.Decoder(_Document | list[_Result], strict=False)


def parse_json(path: Path, options: ReadOptions) -> Capture:
    """Read a JSON file. A folder of OpenPose's files, or any one of them, gives all of their frames."""
    name = str(path)
    if files := series_files(path):
        check_limit(name, "bytes", sum(file.stat().st_size for file in files.values()), MAX_FILE_BYTES)
        capture = _openpose({number: _document(file) for number, file in files.items()}, name, options)
    elif isinstance(document := _document(path), list):
        capture = _results(document, name, options)
    elif document.frames is not None:
        capture = _azure_kinect(document.frames, name, options)
    elif document.positions is not None:
        capture = _by_name(document.positions, name, options)
    else:
        capture = _openpose({0: document}, name, options)
    return one_person(capture, replace(options, person=None), as_is=False)


def _document(path: Path) -> _Document | list[_Result]:
    text = read_text(path)
    try:
        document: _Document | list[_Result] = _DECODER.decode(_NAN.sub("null", text))
    except msgspec.ValidationError as error:
        raise MotionError(f"{path}: {_UNKNOWN.format(error)}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise MotionError(f"{path}: is damaged or cut-off JSON ({error}).") from None
    return document


def _openpose(documents: dict[int, _Document | list[_Result]], name: str, options: ReadOptions) -> Capture:
    people = []
    for number, document in documents.items():
        if isinstance(document, list) or document.people is None:
            raise MotionError(f"{name}: {_UNKNOWN.format('it lists no people')}")
        people += [(number, person) for person in document.people]
    if solid := [(number, person.pose_keypoints_3d) for number, person in people if person.pose_keypoints_3d]:
        return _detected(solid, list(documents), 4, name, "OpenPose JSON", options)
    flat = [(number, person.pose_keypoints_2d or person.pose_keypoints) for number, person in people]
    return _detected(flat, list(documents), 3, name, "OpenPose JSON", options)


def _results(results: list[_Result], name: str, options: ReadOptions) -> Capture:
    """COCO's results, as AlphaPose writes them: an entry for each person in each numbered image."""
    found = [(frame_number(str(result.image_id), name), result.keypoints) for result in results]
    return _detected(found, [number for number, _ in found], 3, name, "COCO JSON", options)


def _detected(
    found: list[tuple[int, _Numbers]],
    numbers: list[int],
    width: int,
    name: str,
    kind: str,
    options: ReadOptions,
) -> Capture:
    """People by their frames' numbers, each a list of coordinates and confidences, `width` to a point."""
    found = [(number, values) for number, values in found if values]
    values = _stacked([values for _, values in found], name)
    if values.shape[1] % width:
        raise MotionError(
            f"{name}: a person has {values.shape[1]} numbers, which are not {width} to a point."
        )
    values = values.reshape(len(values), -1, width)
    bodies = confident(in_three_axes(values[..., :-1], "xyz"[: width - 1]), values[..., -1])
    first, n_frames = _span(numbers, name)
    points, notes = one_of_several(bodies, [n - first for n, _ in found], n_frames, options.person, name)
    if (joints := options.joints or _USUAL_ORDERS.get(points.shape[1])) is None:
        raise MotionError(
            f"{name}: its {points.shape[1]} points have no names. {how_to_name(points.shape[1])}"
        )
    if options.rate is None:
        raise no_rate(name)
    capture = Capture(name=name, format=kind, points=points, labels=(), rate=options.rate, assumptions=notes)
    return in_order(capture, joints)


def _azure_kinect(frames: list[_Frame], name: str, options: ReadOptions) -> Capture:
    """As the Body Tracking SDK's offline processor writes it."""
    found = [(i, body.joint_positions) for i, frame in enumerate(frames) for body in frame.bodies]
    bodies = _stacked([joints for _, joints in found], name)
    if bodies.shape[2:] != (3,):
        raise MotionError(f"{name}: its joint_positions are not x, y and z.")
    points, notes = one_of_several(bodies, [i for i, _ in found], len(frames), options.person, name)
    times = np.array([frame.timestamp_usec - frames[0].timestamp_usec for frame in frames]) / 1e6
    if (rate := implied_rate(times, name) if len(times) > 1 else options.rate) is None:
        raise no_rate(name)
    points, timing = timed(points, times, rate, name)
    capture = Capture(
        name=name, format="Azure Kinect JSON", points=points, labels=(), rate=rate, assumptions=notes + timing
    )
    return in_order(capture, options.joints or "azure_kinect")


def _by_name(frames: dict[str, dict[str, _Numbers]], name: str, options: ReadOptions) -> Capture:
    """Keraal: for each frame's number, each point's name and coordinates."""
    labels = {label: None for points in frames.values() for label in points}
    numbers = [frame_number(key.removesuffix(".0"), name) for key in frames]
    values = _stacked([point for points in frames.values() for point in points.values()], name)
    if values.shape[1] not in (2, 3):
        raise MotionError(f"{name}: its points have {values.shape[1]} numbers each, and not 2 or 3.")
    if options.person not in (None, "1"):
        raise MotionError(f"{name}: has no person {options.person!r}. It holds one.")
    if options.rate is None:
        raise no_rate(name)
    first, n_frames = _span(numbers, name)
    check_size(name, n_frames, len(labels))
    column = {label: i for i, label in enumerate(labels)}
    places = [
        (n - first, column[key]) for n, seen in zip(numbers, frames.values(), strict=True) for key in seen
    ]
    points = np.full((n_frames, len(labels), 3), np.nan)
    points[tuple(np.transpose(places))] = in_three_axes(values, "xyz"[: values.shape[1]])
    capture = Capture(
        name=name, format="keypoint JSON", points=points, labels=tuple(labels), rate=options.rate
    )
    return with_names(capture, options)


def _stacked(items: Sequence[Any], name: str) -> Array:
    if not any(items):
        raise MotionError(f"{name}: nobody is detected in any frame.")
    try:
        return np.array(items, dtype=np.float64)
    except ValueError:
        raise MotionError(f"{name}: its people or points do not all have as many numbers.") from None


def _span(numbers: list[int], name: str) -> tuple[int, int]:
    """The first frame's number, and how many frames there are from it to the last."""
    first, last = min(numbers), max(numbers)
    if last - first > MAX_FRAMES_PER_ROW * len(numbers):
        raise MotionError(
            f"{name}: its frames' numbers leap from {first} to {last}, so they are not a video's."
        )
    return first, last - first + 1
