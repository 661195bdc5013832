"""Kinetic energy by mode, from samples of velocity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gftmocap.motion import Array
from gftmocap.spectral.kinetic.basis import KineticBasis
from gftmocap.spectral.moments import shares
from gftmocap.spectral.signals import AXES


def carrier_words(joints: Sequence[str]) -> str:
    """Joints as in "wrists and ankles"; a left and a right one are one plural."""
    parts = [joint.removeprefix("left_").removeprefix("right_") for joint in joints]
    words = (
        f"{part}s" if parts.count(part) > 1 else joint for joint, part in zip(joints, parts, strict=True)
    )
    return " and ".join(dict.fromkeys(words)).replace("_", " ")


@dataclass(frozen=True, eq=False, repr=False)
class KineticEnergy:
    """A movement's mean kinetic energy in J/kg, by mode of the skeleton graph.

    What the recording cannot show is NaN: mode 1 without travel, and every energy without a scale.

    Attributes:
        basis: The modes.
        velocities: (…, joints, 3) relative to the pelvis, in m/s along `AXES`.
        travel: (…, 3): the pelvis's velocity over the ground, or NaN.
        weights: (…): how much each sample counts. They sum to 1.
        lacks: As `Motion.lacks`.
    """

    basis: KineticBasis
    velocities: Array
    travel: Array
    weights: Array
    lacks: frozenset[str]

    @cached_property
    def coefficients(self) -> Array:
        """(…, modes, 3). Travel moves every joint alike, so it is in mode 1 alone."""
        values = self.basis.transform(self.velocities)
        values[..., 0, :] += np.sqrt(self.basis.mass.sum()) * self.travel
        return values

    @cached_property
    def moments(self) -> Array:
        """(joints, joints): the mean of Σ over axes v vᵀ. Pool these for `basis.carriers` of many trials."""
        rows = self.velocities * np.sqrt(self.weights)[..., None, None]
        rows = rows.reshape(-1, *rows.shape[-2:])
        return np.tensordot(rows, rows, axes=((0, 2), (0, 2)))

    @cached_property
    def modes(self) -> pd.DataFrame:
        """DataFrame(mode, eigenvalue, parity, energy_j_kg, share, internal_share, key, name, carried_by).

        `share` is of the whole energy, and `internal_share` of that without mode 1. `carried_by` names the
        joints without whose movement most of the mode's energy would go.
        """
        basis, energy = self.basis, self._energy.sum(axis=1)
        columns = {
            "mode": np.arange(1, len(energy) + 1),
            "eigenvalue": basis.weighted.eigenvalues,
            "parity": basis.weighted.parity,
            "energy_j_kg": self.in_units(energy),
            "share": shares(energy),
            "internal_share": np.append(np.nan, shares(energy[1:])),
            "key": basis.keys,
            "name": basis.names,
            "carried_by": [carrier_words(joints) for joints, _ in basis.carriers(self.moments)],
        }
        return pd.DataFrame(columns)

    @cached_property
    def by_axis(self) -> pd.DataFrame:
        """DataFrame(mode, key, axis, energy_j_kg). The axes turn with the person, and need depth."""
        return self.tidy("axis", AXES, self._energy * (np.nan if "depth" in self.lacks else 1))

    def tidy(self, name: str, parts: Sequence[object], energy: Array) -> pd.DataFrame:
        """Energies (modes, parts) as a DataFrame(mode, key, `name`, energy_j_kg)."""
        modes, columns = np.divmod(np.arange(energy.size), len(parts))
        labels = {"mode": modes + 1, "key": np.take(self.basis.keys, modes), name: np.array(parts)[columns]}
        return pd.DataFrame(labels | {"energy_j_kg": self.in_units(energy.ravel())})

    def in_units(self, energy: Array) -> Array:
        """The energies, or NaN if the recording has no scale."""
        return energy * (np.nan if "scale" in self.lacks else 1)

    @cached_property
    def _energy(self) -> Array:
        return np.tensordot(self.weights, self.coefficients**2, axes=self.weights.ndim) / 2

    def __repr__(self) -> str:
        first, *others = self.modes["energy_j_kg"]
        return f"<KineticEnergy: {first:.3g} J/kg in the centre of mass, {sum(others):.3g} J/kg internal>"
