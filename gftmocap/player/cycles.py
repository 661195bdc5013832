"""Mean gait cycles as a scene in which their differences can be exaggerated."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from gftmocap.motion import Array
from gftmocap.player import staging
from gftmocap.player.scene import Scene
from gftmocap.skeleton import is_standard
from gftmocap.spectral import Basis
from gftmocap.spectral.signals import AXES

if TYPE_CHECKING:
    pass

_COLOURS, _CYCLE_S = 8, 1.5


def cycle_scene(name: str, basis: Basis, cycles: Mapping[str, Array], note: str) -> Scene:
    """From each one's coefficients (101, modes, 3). An axis that one of them lacks is left out of all."""
    coefficients = np.array(list(cycles.values()))
    lacking = np.isnan(coefficients).any(axis=(0, 1, 2))
    poses = basis.inverse(np.where(lacking, 0, coefficients))
    stage = staging.stage(
        np.concatenate(poses, axis=1),
        100,
        unit="leg lengths",
        flat=bool(lacking.any()),
        yaw=staging.WALKING_YAW,
    )
    links = None if is_standard(basis.joints) else basis.edges
    figures = [
        staging.figure(group, basis.joints, pose, stage.size, links=links, colour=group_colour(i))
        for i, (group, pose) in enumerate(zip(cycles, poses, strict=True))
    ]
    varied = poses.std(axis=0) if len(poses) > 1 else np.abs(poses[0] - poses[0].mean(axis=0))
    point = basis.joints[int(varied.sum(axis=(0, 2)).argmax())]
    return Scene(
        name, 1.0, stage, figures, [note], unit="%", pace=100 / _CYCLE_S, point=point, axes=AXES, groups=True
    )


def group_colour(index: int) -> str:
    """The name in ``player.css`` of a figure's colour."""
    return f"group{index % _COLOURS}"
