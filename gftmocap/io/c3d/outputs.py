"""What a laboratory's model stored in a C3D file: angles, moments and powers, or its segments' poses."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gftmocap.io.c3d.layout import Layout
from gftmocap.io.c3d.parameters import Parameters
from gftmocap.io.c3d.samples import read_samples
from gftmocap.signals import Signal, pose_signals
from gftmocap.skeleton import SIDES

_LABEL = re.compile(
    r"(l|r|left|right)[ _.]?(pelvis|thorax|trunk|hip|knee|ankle|footprogress)(?:ion)?[ _]?"
    r"(angle|moment|power)s?(.*)",
    re.IGNORECASE,
)
_PARTS = {"thorax": "trunk", "footprogress": "foot"}
_KINETIC = ("hip", "knee", "ankle")
_SEGMENTS = {"pelvis_4x4": "pelvis", "torso_4x4": "trunk", "thorax_4x4": "trunk"} | {
    f"{side[0]}_{part}_4x4": f"{side}_{part}" for side in SIDES for part in ("thigh", "shank", "foot")
}


def read_outputs(
    path: Path, parameters: Parameters, layout: Layout, others: Collection[str], rate: float
) -> dict[str, Signal]:
    """Signals such as `left_hip_angles`, `left_hip_moments` and `left_hip_powers`, of three components.

    They are as stored: what each component is, and its sign, are settled against the markers when it is used.
    Of several sets, the one with the shortest suffix is taken. `others` are the people who are not read.
    """
    labels = parameters.texts(f"{layout.group}:LABELS")[: layout.points]
    if layout.group == "ROTATION":
        return _poses(path, parameters, layout, labels, rate)
    found = _one_set(labels, others)
    signals = {}
    stored = read_samples(path, parameters, layout, list(found.values()))
    for (name, column), values in zip(found.items(), stored.swapaxes(0, 1), strict=True):
        unit = parameters.text(f"POINT:{name.rpartition('_')[2][:-1].upper()}_UNITS")
        if name.endswith("angles"):
            values, unit = np.degrees(values) if unit.lower().startswith("rad") else values, "deg"
        if not np.isnan(values).all():
            signals[name] = Signal(values, rate, unit, source=labels[column])
    return signals


def _poses(
    path: Path, parameters: Parameters, layout: Layout, labels: list[str], rate: float
) -> dict[str, Signal]:
    """Theia3D's segments have x to the right, y forwards and z up. Their matrices are stored by columns."""
    found = {_SEGMENTS[label.lower()]: i for i, label in enumerate(labels) if label.lower() in _SEGMENTS}
    right, ahead, up = (
        read_samples(path, parameters, replace(layout, fields=(i, i + 1, i + 2, 16)), list(found.values()))
        for i in (0, 4, 8)
    )
    axes = np.stack([-right, up, ahead], axis=-1)
    return pose_signals({segment: axes[:, i] for i, segment in enumerate(found)}, rate)


def _one_set(labels: Sequence[str], others: Collection[str]) -> dict[str, int]:
    """Each signal's column. Angles share one suffix, as do the moments and the powers."""
    sets: dict[str, dict[str, dict[str, int]]] = {}
    for column, label in enumerate(labels):
        person, _, own = label.rpartition(":")
        if (person or "unnamed") in others or not (match := _LABEL.fullmatch(own)):
            continue
        side, part, kind, suffix = (text.lower() for text in match.groups())
        if kind == "angle" or part in _KINETIC:
            name = f"{'left' if side[0] == 'l' else 'right'}_{_PARTS.get(part, part)}_{kind}s"
            sets.setdefault(kind, {}).setdefault(suffix, {}).setdefault(name, column)
    return {name: i for by_suffix in sets.values() for name, i in by_suffix[min(by_suffix, key=len)].items()}
