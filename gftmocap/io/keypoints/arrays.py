"""A bare array of numbers, with its axes in any order, to named points."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.keypoints.detections import CONFIDENCE_WORDS, LOWEST_CONFIDENCE, confident, in_three_axes
from gftmocap.io.keypoints.orders import how_to_name, orders_by_count
from gftmocap.io.kinect.rows import find_rows
from gftmocap.io.limits import MAX_NUMBER, MAX_RATE_HZ, MIN_RATE_HZ, check_size
from gftmocap.io.markers.labels import squeeze
from gftmocap.io.tabular.clocks import row_times
from gftmocap.io.tabular.columns import one_person
from gftmocap.io.timing import no_rate, timed
from gftmocap.motion import Array
from gftmocap.vectors import quantile
from gftmocap.wording import listed

_CHANNELS = (2, 3, 4)  # x and y, with or without z, with or without a confidence
_RATES = ("rate", "ratehz", "fps", "fs", "framerate", "mocapframerate", "samplerate", "samplingrate")
_NAMES = ("jointnames", "joints", "labels", "names", "markernames", "bodyparts")
_HIGHEST_SCORE = 1.5  # some estimators' scores pass 1
_FEWEST_PIXELS = 20


def array_capture(
    variables: Mapping[str, NDArray[Any]], name: str, kind: str, options: ReadOptions
) -> Capture:
    """The one array of positions among a file's variables, with any names, rate and confidences beside it."""
    beside = {squeeze(key.rpartition(".")[2]): value for key, value in variables.items()}
    stored_names = (beside[key] for key in _NAMES if key in beside and beside[key].dtype.kind in "US")
    joints = options.joints
    if joints is None and (labels := next(stored_names, None)) is not None:
        joints = np.strings.strip(labels.ravel().astype(str, copy=False)).tolist()
    numbers = {key: value for key, value in variables.items() if value.dtype.kind in "fiu"}
    scores = {key: numbers.pop(key) for key in list(numbers) if len(numbers) > 1 and _is_confidence(key)}
    shapes = listed(f"{key} {value.shape}".strip() for key, value in numbers.items()) or "no array of numbers"
    if joints is None:
        sizes = {
            size // n for value in numbers.values() for size in value.shape for n in (1, 3) if not size % n
        }
        also = " Give --rate too." * (options.rate is None and beside.keys().isdisjoint(_RATES))
        raise MotionError(f"{name}: holds {shapes}, and no names for its points. {how_to_name(*sizes)}{also}")
    orders = orders_by_count(joints, name)
    fitting = {key: found for key, value in numbers.items() if (found := _readings(value, orders))}
    if not fitting:
        raise MotionError(
            f"{name}: holds {shapes}, but --joints calls for frames, {' or '.join(map(str, sorted(orders)))} "
            "points and 2 or 3 coordinates, in any order, of one person."
        )
    if len(fitting) > 1:
        raise MotionError(f"{name}: {listed(fitting)} could each be the positions. Save one of them alone.")
    values = _likeliest(fitting.popitem()[1], name)
    points, notes = _points(values, name, options)
    for score in map(np.squeeze, scores.values()):
        if points.shape[:2] in (score.shape, score.T.shape):
            points = confident(points, _floats(score if score.shape == points.shape[:2] else score.T))
    rates = (beside[key] for key in _RATES if key in beside and beside[key].dtype.kind in "fiu")
    stated = (float(rate.item()) for rate in rates if rate.size == 1)
    rate = options.rate or next((rate for rate in stated if MIN_RATE_HZ <= rate <= MAX_RATE_HZ), None)
    if rate is None:
        raise no_rate(name)
    capture = Capture(name=name, format=kind, points=points, labels=(), rate=rate, assumptions=notes)
    return one_person(orders[points.shape[1]].labelled(capture), options, as_is=False)


def parse_bare_table(text: str, path: Path, options: ReadOptions) -> Capture:
    """A table with no heading, in the order `options.joints`. A time or a frame number may come first."""
    name = str(path)
    rows, orders = find_rows(text, name), orders_by_count(options.joints or (), name)
    widths = {count * n + first: (count, first) for first in (1, 0) for count in orders for n in _CHANNELS}
    if (width := next((width for width in rows.widths if width in widths), None)) is None:
        raise MotionError(
            f"{name}: has {rows.widths[0]} columns, which are not 2 or 3 for each of the "
            f"{' or '.join(map(str, sorted(orders)))} points that --joints names."
        )
    table, (count, first) = rows.table(width), widths[width]
    points, notes = _points(table[:, first:].reshape(len(table), count, -1), name, options)
    times, rate, guesses = row_times({"time": table[:, 0]} if first else {}, None, len(table), options, name)
    points, timing = timed(points, times, rate, name)
    notes = (*notes, *guesses, *timing)
    capture = Capture(name=name, format="table", points=points, labels=(), rate=rate, assumptions=notes)
    return one_person(orders[count].labelled(capture), options, as_is=False)


def _is_confidence(key: str) -> bool:
    return squeeze(key).removesuffix("s").endswith(tuple(word for word in CONFIDENCE_WORDS if len(word) > 3))


def _readings(array: NDArray[Any], counts: Iterable[int]) -> list[NDArray[Any]]:
    """Each way to see an array as (frames, points, channels)."""
    while array.ndim > 3 and 1 in array.shape:
        array = array.squeeze(array.shape.index(1))
    if array.ndim not in (2, 3) or not array.size:
        return []
    shapes = [(count, n) for count in counts for n in _CHANNELS]
    turns = [array.transpose(axes) for axes in permutations(range(array.ndim))]
    if array.ndim == 3:
        return [turn for turn in turns if turn.shape[1:] in shapes]
    return [turn.reshape(-1, count, n) for turn in turns for count, n in shapes if turn.shape[1] == count * n]


def _likeliest(readings: list[NDArray[Any]], name: str) -> Array:
    """The reading that changes least from frame to frame, unless two have the same length."""
    if len({len(reading) for reading in readings}) < len(readings):
        frames, points, channels = readings[0].shape
        raise MotionError(
            f"{name}: with {frames} frames, {points} points and {channels} coordinates, its axes cannot be "
            "told apart. Leave out a frame, or reshape it to (frames, points × coordinates)."
        )
    for reading in readings:
        check_size(name, *reading.shape[:2])
    if np.isinf(readings[0]).any():
        raise MotionError(f"{name}: holds an infinite number. Mark a missing point with NaN.")
    floats = list(map(_floats, readings))
    return floats[0] if len(floats) == 1 else min(floats, key=lambda a: quantile(np.abs(np.diff(a, axis=0))))


def _floats(array: NDArray[Any]) -> Array:
    """Numbers that no arithmetic overflows on, with an ordinary NaN for each of any kind."""
    with np.errstate(all="ignore"):  # a damaged file may hold any bits
        floats = np.array(array, dtype=np.float64, order="C")
        return np.where(np.isnan(floats), np.nan, floats.clip(-MAX_NUMBER, MAX_NUMBER))


def _points(values: Array, name: str, options: ReadOptions) -> tuple[Array, tuple[str, ...]]:
    """Points (frames, points, 3) of 2 to 4 channels, of which the last may be a confidence."""
    plane, last = values[..., :2], values[..., -1]
    if values.shape[2] == 2:
        return in_three_axes(plane), ()
    low, high = quantile(last, 0), quantile(last, 1)
    if values.shape[2] == 4:
        if low < 0:
            raise MotionError(
                f"{name}: each point has four numbers, and the last is no confidence. Give three."
            )
        return confident(values[..., :3], last), ()
    least, most = quantile(plane, 0.01), quantile(plane, 0.99)
    # A hand or a mouse, in metres, may also lie between 0 and 1.
    fractions = 0 <= least <= most <= 1 and not options.metres_per_unit and quantile(last) > LOWEST_CONFIDENCE
    if low >= 0 and 0 < high <= _HIGHEST_SCORE and (most - least > _FEWEST_PIXELS or fractions):
        note = (
            "Each point's third number lies between 0 and 1, so it was taken for a confidence, not a depth."
        )
        return confident(in_three_axes(plane), last), (note,)
    return values, ()
