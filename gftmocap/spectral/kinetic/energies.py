"""Kinetic energy by mode, from samples of velocity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gftmocap.motion import Array
from gftmocap.spectral.kinetic.basis import KineticBasis
from gftmocap.spectral.moments import over_joints, shares
from gftmocap.spectral.signals import AXES


def carrier_words(joints: Sequence[str]) -> str:
    """Joints as in "wrists and ankles"; a left and a right one are one plural."""
    parts = [joint.removeprefix("left_").removeprefix("right_") for joint in joints]
    words = (
        f"{part}s" if parts.count(part) > 1 else joint for joint, part in zip(joints, parts, strict=True)
    )
    return " and ".join(dict.fromkeys(words)).replace("_", " ")


def coefficients(basis: KineticBasis, velocities: Array, travel: Array) -> Array:
    """(…, modes, 3), from velocities (…, joints, 3) relative to the pelvis and the pelvis's own, (…, 3).

    Travel moves every joint alike, so it is in mode 1 alone.
    """
    values = basis.transform(velocities)
    values[..., 0, :] += np.sqrt(basis.mass.sum()) * travel
    return values


def mean_moments(velocities: Array) -> Array:
    """(…, joints, joints): the mean of Σ over axes v vᵀ, for (…, samples, joints, 3)."""
    rows = velocities.reshape(*velocities.shape[:-2], -1)
    return over_joints(rows.swapaxes(-1, -2) @ rows / rows.shape[-2])


@dataclass(frozen=True, eq=False, repr=False)
class KineticEnergy:
    """A movement's mean kinetic energy in J/kg, by mode of the skeleton graph.

    What the recording cannot show is NaN: mode 1 without travel, and every energy without a scale.

    Attributes:
        basis: The modes.
        moments: (joints, joints): the mean of Σ over axes v vᵀ, for velocities relative to the pelvis. Pool
            these for `basis.carriers` of many trials.
        lacks: As `Motion.lacks`.
    """

    basis: KineticBasis
    moments: Array
    lacks: frozenset[str]
    _energy: Array  # (modes, axes)

    @property
    def energy_j_kg(self) -> Array:
        """Each mode's."""
        return self.in_units(self._energy.sum(axis=1))

    @property
    def internal_shares(self) -> Array:
        """The share of each mode after the first in the sum of those."""
        return shares(self._energy[1:].sum(axis=1))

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
            "energy_j_kg": self.energy_j_kg,
            "share": shares(energy),
            "internal_share": np.append(np.nan, self.internal_shares),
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

    def __repr__(self) -> str:
        first, *others = self.energy_j_kg
        return f"<KineticEnergy: {first:.3g} J/kg in the centre of mass, {sum(others):.3g} J/kg internal>"
