"""What a norm keeps of a trial, and of several together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gftmocap.gait.analysis import measure_gait
from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.measures import MEASURES, OF_GRAPH
from gftmocap.kinematics.definitions import Definition
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe
from gftmocap.preprocess.joints import usable_joints
from gftmocap.skeleton import SIDES
from gftmocap.spectral import Basis

_UNCOMPARED = ("trial", "circular", "turn")


class Trial(NamedTuple):
    """One analysed trial. Without a valid cycle `reason` says why.

    Attributes:
        values: Its measures, and its kinetic energy by mode as ``kinetic_<key>``.
        curves: Each waveform's mean, (2 sides, 101).
        system: How it was recorded and measured, in words.
        on_graph: Whether it shows all the joints of the graph.
    """

    name: str
    reason: str
    values: pd.Series
    curves: dict[str, Array]
    features: pd.Series
    system: dict[str, str]
    definition: Definition
    rate: float
    on_graph: bool
    recipe: Recipe
    notes: tuple[str, ...]


def measure_trial(motion: Motion, basis: Basis, options: dict[str, Any]) -> Trial:
    """Analyse a recording on the norm's graph. If it lacks a joint of that, all that needs it is NaN."""
    on_graph = set(basis.joints) <= set(usable_joints(motion, Recipe(least_seen=0.5, fewest_joints=0)))
    analysis = measure_gait(motion, graph=basis if on_graph else basis.name, **options)
    values, features = analysis.summary.copy(), analysis.features
    if not on_graph:
        values[list(OF_GRAPH)], features = np.nan, features[:0]
    elif analysis.kinetic:
        modes = analysis.kinetic.modes
        values = pd.concat([values, modes["energy_j_kg"].set_axis("kinetic_" + modes["key"])])
    system = {
        "format": motion.format or "arrays",
        "ground": "a treadmill" if analysis.treadmill else "the floor",
        "depth": "2D" if "depth" in analysis.lacks else "3D",
        "angles": analysis.angle_definition.describe(),
        "definition": analysis.angle_definition.name,
    }
    return Trial(
        motion.name,
        analysis.reason,
        values,
        analysis.mean_curves,
        features[~features.index.str.endswith("_level")] if len(features) else features,
        system,
        analysis.angle_definition,
        motion.rate,
        on_graph,
        analysis.recipe,
        analysis.notes,
    )


def compared_measures() -> list[str]:
    """The measures of `measure_table` that a norm has a band for."""
    return [key for key, measure in MEASURES.items() if measure.family not in _UNCOMPARED]


@dataclass(frozen=True, eq=False)
class Trials:
    """Trials side by side, a row each.

    Attributes:
        values, features: As in `Trial`, with NaN where a trial has none.
        curves: For each waveform, (trials, 2 sides, 101).
    """

    values: pd.DataFrame
    features: pd.DataFrame
    curves: dict[str, Array]

    @classmethod
    def of(cls, trials: Sequence[Trial], like: Trials | None = None) -> Trials:
        """With all the trials' columns and curves, or with those of `like`."""
        values = pd.DataFrame([trial.values for trial in trials], range(len(trials)), dtype=float)
        features = pd.DataFrame([trial.features for trial in trials], range(len(trials)), dtype=float)
        names = list(like.curves if like else dict.fromkeys(name for t in trials for name in t.curves))
        blank = np.full((2, N_POINTS), np.nan)
        curves = {name: np.array([trial.curves.get(name, blank) for trial in trials]) for name in names}
        if like:
            values, features = (
                values.reindex(columns=like.values.columns),
                features.reindex(columns=like.features.columns),
            )
        return cls(values, features, curves)

    @property
    def speeds(self) -> Array:
        """Each trial's speed, scaled by leg length."""
        return np.asarray(self.values["speed_scaled"])

    def mirrored(self, basis: Basis) -> Trials:
        """The trials as their mirror images would give them."""
        names = list(self.values)
        signs = [-1 if name.endswith("_si_pct") else 1 for name in names]
        values = self.values[[_twin(name) for name in names]].set_axis(names, axis=1) * signs
        # The other leg leads half a cycle later, which negates the first harmonic.
        signs = [
            basis.parity[mode_of(name)] * (-1) ** (("_lateral_" in name) + name.endswith("1"))
            for name in self.features
        ]
        return Trials(values, self.features * signs, {n: c[:, ::-1] for n, c in self.curves.items()})


def mode_of(feature: object) -> int:
    """The index of the mode that one of `GaitAnalysis.features` belongs to."""
    return int(str(feature).partition("_")[0].removeprefix("mode")) - 1


def _twin(name: str) -> str:
    side, _, rest = name.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{rest}" if side in SIDES else name
