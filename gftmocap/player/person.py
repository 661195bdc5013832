"""One person against a norm: their mean cycle beside the controls', and one of their trials."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gftmocap.gait.spectra import waveform
from gftmocap.motion import Array
from gftmocap.player.cycles import cycle_scene
from gftmocap.player.page import Player
from gftmocap.player.recording import IN_REPORTS_S, recording_scenes
from gftmocap.player.scene import Scene
from gftmocap.spectral import Basis
from gftmocap.spectral.signals import AXES

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.gait import NormComparison

_OF_NORM = (
    "Each body is a mean cycle in two harmonics, in leg lengths and held at the pelvis. It starts when the "
    "left leg is furthest ahead. The controls' is the one expected of this person; every healthy person "
    "differs from it somewhat."
)


def person_player(comparison: NormComparison) -> Player:
    """The mean cycles, and today's trial with the most cycles."""
    today = comparison.trials[comparison.trials["session"] == "now"]
    row = int(today["cycles"].argmax())
    trial = recording_scenes(comparison.motions[row], comparison.basis.name, most_s=IN_REPORTS_S)
    scenes = [_norm_scene(comparison), *trial]
    return Player(today["trial"].iloc[row], list(filter(None, scenes)))


def _norm_scene(comparison: NormComparison) -> Scene | None:
    """The controls' mean cycle, the person's, and any earlier one; None if the person lacks some joints."""
    names, cycles = {"controls": "controls", "now": "this person", "before": "before"}, {}
    for session, features in comparison.features.items():
        if (parts := _parts(features, comparison.basis)) is not None:
            mean, cos1, cos2, sin1, sin2 = parts
            waves = np.sqrt(2) * np.array([cos1 - 1j * sin1, cos2 - 1j * sin2])
            cycles[names[str(session)]] = waveform(np.concatenate([mean[None], waves]))
    if list(cycles)[:2] != list(names.values())[:2]:
        return None
    return cycle_scene("Against the norm", comparison.basis, cycles, _OF_NORM)


def _parts(features: pd.Series, basis: Basis) -> Array | None:
    """(5, modes, 3) from `GaitAnalysis.features`."""
    keys = [
        f"mode{mode + 1}_{axis}_{part}"
        for part in ("mean", "cos1", "cos2", "sin1", "sin2")
        for mode in range(len(basis.joints))
        for axis in AXES
    ]
    parts: Array = features.reindex(keys).to_numpy(float).reshape(5, -1, 3)
    return None if np.isnan(parts[..., 1]).any() else parts
