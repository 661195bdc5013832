"""How far and when each limb moves in one repetition."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.performance import RATE
from gftmocap.features.repetitions import Repetition
from gftmocap.motion import Array
from gftmocap.preprocess.standard_body import LENGTHS, SEGMENTS
from gftmocap.skeleton import LIMBS
from gftmocap.vectors import Mask, degrees_between

NAMES = tuple(LIMBS)
OTHER_SIDE = [1, 0, 3, 2, 4]
TRUNK = NAMES.index("trunk")
LEGS = np.char.endswith(NAMES, "leg")
LIMB_OF = np.array([NAMES.index(segment.limb) for segment in SEGMENTS])

_LESSER_SHARE = 0.15  # a tracker sees the head and the lines of shoulders and hips less well than the spine
SHARES = np.eye(len(NAMES))[LIMB_OF].T * [
    1 / 2 if segment.limb != "trunk" else 1 if segment.name == "spine" else _LESSER_SHARE
    for segment in SEGMENTS
]
"""(limbs, segments): each segment's weight in its limb's mean square."""

_TIMED = slice(4, -4)  # the middle 80% of the nodes: people start and stop as they like


class LimbMeasures(NamedTuple):
    """A value for each limb. The last two are the whole body's, and so the same for all.

    Attributes:
        range_deg: The angle between its two poses that lie furthest apart.
        turn: When it is furthest out, as a share of `duration_s`.
        duration_s: The time in which the body does the middle 80% of its movement.
        shown: The share of the movement that the recording holds.
    """

    range_deg: Array
    turn: Array
    duration_s: Array
    shown: Array


def measure(repetition: Repetition) -> LimbMeasures:
    """The measures of one repetition."""
    by_segment = repetition.directions.swapaxes(0, 1)
    angles = np.degrees(np.arccos(np.clip(by_segment @ by_segment.swapaxes(1, 2), -1, 1)))
    squares = np.tensordot(SHARES, angles**2, 1)
    times = np.append(0, np.cumsum(repetition.steps_s))[_TIMED]
    duration = max(times[-1] - times[0], 1 / RATE)
    away = np.gradient(times) * squares[:, 0, _TIMED] + 1e-6
    turn = away @ (times - times[0]) / away.sum(axis=1) / duration
    of_body = np.outer([duration, repetition.shown.mean()], np.ones(len(NAMES)))
    return LimbMeasures(np.sqrt(squares.max(axis=(1, 2))), turn, *of_body)


def flexion(directions: Array) -> Array:
    """(limbs,): the mean bend of each elbow and knee along a path, in degrees; 0 for the trunk."""
    return np.append(degrees_between(directions[:, 4::2], directions[:, 5::2]).mean(axis=0), 0)


def extent(directions: Array) -> Array:
    """(limbs,): the range in degrees of an even sweep that has the variance of this path."""
    return np.asarray(np.degrees(np.sqrt(12 * SHARES @ directions.var(axis=0).sum(axis=-1))))


def involvement(movement: Array) -> Array:
    """0 to 1 for each limb; 1 if it moves at least half as much as the limb that moves most."""
    moved = SHARES @ (movement * LENGTHS)
    shares: Array = np.minimum(2 * moved / max(moved.max(), 1e-9), 1)
    return shares


def named(names: str | Iterable[str]) -> Mask:
    """The limbs that some words name: "left_arm", "trunk", "arms", "legs" or a side, with commas between."""
    chosen = np.zeros(len(NAMES), dtype=bool)
    for name in ",".join([names] if isinstance(names, str) else names).split(","):
        word = "_".join(name.lower().replace("-", " ").split())
        meant = [word == limb or word.removesuffix("s") in limb.split("_") for limb in NAMES]
        if not any(meant):
            raise MotionError(
                f"No limb {name!r} to judge. Choose from {', '.join(NAMES)}, arms, legs, left and right."
            )
        chosen |= meant
    return chosen
