"""The signal on the joints whose spectrum is taken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body, Recipe, pelvis_path, prepare, rotate
from gftmocap.preprocess.facing import smooth_heading
from gftmocap.preprocess.joints import usable_joints
from gftmocap.skeleton import SIDES

SIGNALS = {"position": "m", "pose": "m", "velocity": "m/s", "acceleration": "m/s²"}
"""Each signal's unit. `pose` is position less the recording's mean posture, which turns with the person."""

AXES = ("lateral", "vertical", "forward")
"""The body's own axes: to the person's left, up, and ahead."""

DERIVATIVES = {"position": 0, "pose": 0, "velocity": 1, "acceleration": 2}

_CHUNK_FRAMES = 1024
_ANCHORS = ("pelvis", *(f"{side}_{part}" for part in ("hip", "shoulder", "knee", "ankle") for side in SIDES))


class SignalOptions(TypedDict):
    """The arguments of `energy_spectrum` that choose its signal."""

    signal: str
    relative: bool
    cutoff_hz: float | None


@lru_cache(maxsize=16)
def signal_recipe(cutoff_hz: float | None, *, axes: bool = False, trim: bool = True) -> Recipe:
    """Without a cutoff nothing is repaired or left out. Only a split by `axes` needs the vertical."""
    raw = Recipe(up="checked" if axes else "recorded")
    return (
        replace(raw, repair=True, trim="idle" if trim else "none", cutoff_hz=cutoff_hz) if cutoff_hz else raw
    )


def signal_body(
    motion: Motion, joints: Sequence[str], cutoff_hz: float | None, *, axes: bool = False, trim: bool = True
) -> Body:
    """The joints prepared for a spectrum, beside the usable ones that give the body's origin and axes."""
    anchors = [joint for joint in _ANCHORS if joint in motion.joints and joint not in joints]
    usable = usable_joints(motion) if anchors else ()
    wanted = [*joints, *(joint for joint in anchors if joint in usable)]
    if not cutoff_hz and not axes and len(wanted) == len(joints):
        motion.indices(joints)  # a raw signal is gathered piece by piece, in no extra memory
        wanted = list(motion.joints)
    return prepare(motion, signal_recipe(cutoff_hz, axes=axes, trim=trim), wanted)


def graph_signal(
    motion: Motion | Body,
    joints: Sequence[str],
    *,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
    body_axes: bool = False,
) -> Array:
    """The signal (samples, joints, 3) that `energy_spectrum` analyses, with NaN at gaps.

    A motion's signal covers all of its frames, and that of a `signal_body` those that were kept. Velocity and
    acceleration are differences of successive frames, so they are one and two samples short. With
    `body_axes`, the axes are `AXES`: they turn with the person, which changes no vector's length. A
    MotionError refuses a motion in which every sample has a gap.
    """
    body = (
        motion
        if isinstance(motion, Body)
        else signal_body(motion, joints, cutoff_hz, axes=body_axes, trim=False)
    )
    values = np.concatenate(list(signal_chunks(body.motion, joints, signal=signal, relative=relative)))
    if not is_whole(values).any():
        raise no_whole_sample(body.motion, joints, signal)
    values *= body.motion.rate ** DERIVATIVES[signal]
    return rotate(values, -turning(body.motion)[: len(values)]) if body_axes else values


def whole_signal(motion: Motion, joints: Sequence[str], **options: Unpack[SignalOptions]) -> Array:
    """The samples of the movement's `graph_signal`, in the body's axes, that have no gap."""
    body = signal_body(motion, joints, options["cutoff_hz"], axes=True)
    return without_gaps(graph_signal(body, joints, body_axes=True, **options))


def signal_chunks(motion: Motion, joints: Sequence[str], *, signal: str, relative: bool) -> Iterator[Array]:
    """A prepared motion's signal in pieces, with derivatives per frame and not yet per second."""
    if signal not in SIGNALS:
        raise MotionError(f"The signal must be one of {', '.join(SIGNALS)}, not {signal!r}.")
    values, columns = motion.positions, None if tuple(joints) == motion.joints else motion.indices(joints)
    origin = body_origin(motion, joints) if relative else None
    if signal == "pose":
        values = values[:, columns or slice(None)] - (0 if origin is None else origin[:, None])
        values = _less_posture(values, turning(motion) if relative else np.zeros(len(values)))
        origin = columns = None
    for frames in _pieces(len(values), overlap=DERIVATIVES[signal]):
        chunk = values[frames] if columns is None else values[frames].take(columns, axis=1)
        if origin is not None:
            # The product repeats the origin for each joint, quicker than broadcasting along three numbers.
            chunk = chunk - origin[frames].dot(_repeater(len(joints))).reshape(chunk.shape)
        for _ in range(DERIVATIVES[signal]):
            chunk = chunk[1:] - chunk[:-1]
        yield chunk


def is_whole(values: Array) -> NDArray[np.bool_]:
    """For each sample, whether nothing is missing in it."""
    sums: Array = values.sum(axis=tuple(range(1, values.ndim)))
    return ~np.isnan(sums)


def without_gaps(values: Array) -> Array:
    """The samples in which nothing is missing."""
    whole = is_whole(values)
    return values if whole.all() else values[whole]


def no_whole_sample(motion: Motion, joints: Sequence[str], signal: str) -> MotionError:
    """The refusal of a motion that gives no sample of the signal without a gap."""
    needed = DERIVATIVES[signal] + 1
    if motion.n_frames < needed:
        return MotionError(f"{motion.name}: {signal} needs {needed} frames, but it has {motion.n_frames}.")
    gaps = dict(zip(motion.joints, np.isnan(motion.positions[..., 0]).mean(axis=0), strict=True))
    worst = max({*joints, "pelvis"} & set(gaps), key=lambda joint: (gaps[joint], joint))
    return MotionError(
        f"{motion.name}: no frame has the {signal} of every joint; {worst} is missing in "
        f"{gaps[worst]:.0%} of them. Fill the gaps, or leave that joint out."
    )


def body_origin(motion: Motion, joints: Sequence[str]) -> Array:
    """The path of the pelvis, else of mid-hip, else of the centroid of `joints`."""
    if "pelvis" not in joints:
        anchors = {"pelvis", "left_hip", "right_hip"}.intersection(usable_joints(motion))
        motion = motion.select([*joints, *sorted(anchors.difference(joints))])
    return pelvis_path(motion)


def turning(motion: Motion) -> Array:
    """The `smooth_heading` of the usable joints; 0, the laboratory's own axes, where they show none."""
    return np.nan_to_num(smooth_heading(motion.select(usable_joints(motion))))


def _less_posture(values: Array, turn: Array) -> Array:
    """Positions less their mean posture, which faces the way of `turn` in each frame."""
    known = without_gaps(rotate(values, -turn))
    if not len(known):
        return values
    return values - rotate(np.broadcast_to(known.mean(axis=0), values.shape), turn)


def _pieces(count: int, *, overlap: int = 0) -> list[slice]:
    """Slices of `count` frames, at least one, each small enough to stay in the processor's cache."""
    starts = range(0, max(count - overlap, 1), _CHUNK_FRAMES)
    return [slice(start, start + _CHUNK_FRAMES + overlap) for start in starts]


@lru_cache(maxsize=16)
def _repeater(n_joints: int) -> Array:
    return np.tile(np.eye(3), n_joints)
