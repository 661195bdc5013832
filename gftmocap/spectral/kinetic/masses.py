"""The mass matrix of a segment model on any skeleton, at a body mass of 1.

Masses, centres and radii of gyration are those of de Leva (1996), Table 4, for men: "Adjustments to
Zatsiorsky-Seluyanov's segment inertia parameters", Journal of Biomechanics 29.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES, limb_of
from gftmocap.wording import listed


class Part(NamedTuple):
    """A segment between the means of two sets of joints, or a mass that is spread over one set.

    `centre` and the `radius` of gyration are shares of its length, and `spread` is the share of its mass that
    moves with each joint of a set about that set's mean.
    """

    name: str
    start: tuple[str, ...]
    end: tuple[str, ...]
    mass: float
    centre: float = 0.0
    radius: float = 0.0
    spread: float = 0.1


def _sided(side: str, *parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts)


_CHEST, _PELVIS = ("neck", "left_shoulder", "right_shoulder"), ("pelvis", "left_hip", "right_hip")
_PARTS = (
    Part("head", ("head", "upper_neck"), (), 0.0694),
    # This spread gives the standard body's trunk de Leva's radius of 0.191 about its long axis.
    Part("trunk", _CHEST, _PELVIS, 0.4346, 0.4486, 0.347, 0.113),
    *(
        part
        for side in SIDES
        for part in (
            Part("upper arms", _sided(side, "shoulder"), _sided(side, "elbow"), 0.0271, 0.5772, 0.269),
            Part("forearms", _sided(side, "elbow"), _sided(side, "wrist"), 0.0162, 0.4574, 0.265),
            Part("hands", _sided(side, "wrist", "hand", "fingertip", "thumb"), (), 0.0061),
            Part("thighs", _sided(side, "hip"), _sided(side, "knee"), 0.1416, 0.4095, 0.329),
            Part("shanks", _sided(side, "knee"), _sided(side, "ankle"), 0.0433, 0.4459, 0.249),
            Part("feet", _sided(side, "ankle", "heel", "toe"), (), 0.0137),
        )
    ),
)
_HALVES = Part("upper trunk", _CHEST, (), 0.1596), Part("pelvis", _PELVIS, (), 0.1117)


def mass_matrix(joints: Sequence[str]) -> tuple[Array, tuple[str, ...]]:
    """The matrix M for which the kinetic energy is ½ Σ over axes vᵀ M v, and the parts that it holds.

    A segment from p to d with mass m, centre c and radius r adds m (g gᵀ + r² (d − p)(d − p)ᵀ), where
    g = (1 − c) p + c d. One that the joints do not span is left out. A limb's turn about its own axis
    is not seen.
    """
    if foreign := [joint for joint in joints if limb_of(joint) is None]:
        raise MotionError(
            f"Kinetic energy needs a human skeleton's joints, and no mass is known for {listed(foreign)}."
        )
    points = dict(zip(joints, np.eye(len(joints)), strict=True))
    parts = [part for part in _PARTS if _spanned(part, points)]
    if _PARTS[1] not in parts:
        parts += [half for half in _HALVES if _spanned(half, points)]
    matrix = np.zeros((len(joints),) * 2)
    for part in parts:
        sets = [
            np.array([points[j] for j in own if j in points]) for own in (part.start, part.end or part.start)
        ]
        start, end = (own.mean(axis=0) for own in sets)
        offsets = [own - own.mean(axis=0) for own in sets[: 1 + bool(part.end)]]
        if "spine" in points and "pelvis" in (*part.start, *part.end):
            offsets.append(points["spine"] - (start + end)[None] / 2)
        rows = [
            start + part.centre * (end - start),
            part.radius * (end - start),
            np.sqrt(part.spread) * np.vstack(offsets),
        ]
        matrix += part.mass * np.vstack(rows).T @ np.vstack(rows)
    if loose := [joint for joint, mass in zip(joints, matrix.diagonal(), strict=True) if not mass]:
        raise MotionError(f"Kinetic energy needs whole segments, and none ends at {listed(loose)}.")
    return matrix, tuple(dict.fromkeys(part.name for part in parts))


def _spanned(part: Part, points: dict[str, Array]) -> bool:
    return all(points.keys() & own for own in (part.start, part.end) if own)
