"""The kinetic spectrum of any movement, and of gait over its whole cycles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.gait import spectra
from gftmocap.gait.cycles import LEG_JOINTS, N_POINTS, Cycles
from gftmocap.gait.events import FEET, find_steps
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Body, rotate, usable_joints
from gftmocap.spectral import Basis, GraphLike, KineticEnergy, graph_signal, kinetic_basis, resolve_basis
from gftmocap.spectral.energy.recordings import beside
from gftmocap.spectral.energy.spectrum import provenance
from gftmocap.spectral.signals import body_origin, is_whole, signal_body, turning


def kinetic_spectrum(
    motion: Motion, graph: GraphLike = "natural", *, cutoff_hz: float | None = 6.0
) -> pd.DataFrame:
    """The mean kinetic energy in each mode of a skeleton graph, in J/kg of body mass.

    With the graph's Laplacian L, the mass matrix M of de Leva's (1996) segments, and velocities v:

        L u = λ M u,   Uᵀ M U = I,   c = Uᵀ M v,   energy = ½ mean ‖c‖²

    Mode 1 is the centre of mass, over the belt if there is one, and the others sum to the internal kinetic
    energy. `kinetic_energy` also names the modes and splits them by axis. For walks, `GaitAnalysis.kinetic`
    takes whole cycles, and so does not depend on where a clip was cut.

    Args:
        motion: The recording.
        graph: As for `energy_spectrum`, on joints of the human skeleton.
        cutoff_hz: As for `energy_spectrum`.

    Returns:
        DataFrame(mode, eigenvalue, parity, energy_j_kg, share), with the `attrs` of `energy_spectrum`. A
        hip-centred recording has NaN for mode 1, and so for the shares; an unscaled one for the energies.

    Examples:
        >>> import gftmocap as gm
        >>> spectrum = gm.kinetic_spectrum(gm.synthetic.walk(treadmill=True))
        >>> int(spectrum["energy_j_kg"].idxmax())
        0
    """
    energy, body = _measured(motion, graph, cutoff_hz)
    table = energy.modes[["mode", "eigenvalue", "parity", "energy_j_kg", "share"]].copy()
    table.attrs = provenance(
        energy.basis.weighted, "kinetic", len(energy.weights), body.repaired, body.recipe
    )
    return table


def kinetic_energy(
    motion: Motion, graph: GraphLike = "natural", *, cutoff_hz: float | None = 6.0
) -> KineticEnergy:
    """`kinetic_spectrum` with each mode's name, key and carriers (`modes`), and split `by_axis`."""
    return _measured(motion, graph, cutoff_hz)[0]


def kinetic_spectra(
    motions: Sequence[Motion], graph: Basis, *, table: pd.DataFrame, cutoff_hz: float | None = 6.0
) -> pd.DataFrame:
    """The `modes` of each motion's `kinetic_energy` in one basis, after its row of `table`.

    There are no rows on a graph whose masses are unknown.
    """
    try:
        kinetic_basis(graph)
    except MotionError:
        return pd.DataFrame()
    modes = pd.concat(
        parallel_map(_modes, motions, graph, cutoff_hz, description="Energies"), ignore_index=True
    )
    return beside(
        table.iloc[np.repeat(np.arange(len(table)), len(graph.joints))].reset_index(drop=True), modes
    )


def _modes(motion: Motion, graph: Basis, cutoff_hz: float | None) -> pd.DataFrame:
    return kinetic_energy(motion, graph, cutoff_hz=cutoff_hz).modes


def _measured(motion: Motion, graph: GraphLike, cutoff_hz: float | None) -> tuple[KineticEnergy, Body]:
    basis = kinetic_basis(resolve_basis(graph, as_motion(motion)))
    feet = [joint for joint in usable_joints(motion) if joint in FEET and joint not in basis.joints]
    body = signal_body(motion, [*basis.joints, *feet], cutoff_hz, axes=True)
    smooth = body.motion
    velocities = graph_signal(body, basis.joints, body_axes=True)
    travel = np.diff(body_origin(smooth, basis.joints), axis=0) * smooth.rate - _belt(body.rough)[1:]
    travel = rotate(travel, -turning(smooth)[:-1])
    whole = is_whole(velocities)
    weights = np.full(whole.sum(), 1 / whole.sum())
    return KineticEnergy(basis, velocities[whole], travel[whole], weights, motion.lacks), body


def _belt(motion: Motion) -> Array:
    """The velocity of the ground in each frame: zero but for a walk on a treadmill, and NaN if unsure."""
    if set(LEG_JOINTS) <= set(motion.joints) and (steps := find_steps(motion)).events:
        known = steps.ground.steady and "travel" not in motion.lacks
        return np.asarray(steps.ground.velocity.mean(axis=1) * (1 if known else np.nan))
    # A pelvis may really keep still in someone who does not walk.
    return np.full((motion.n_frames, 3), np.nan if "travel" in motion.stated_lacks else 0.0)


@dataclass(frozen=True, eq=False, repr=False)
class CycleKinetics(KineticEnergy):
    """Kinetic energy over whole gait cycles, with equal weight for each side.

    Attributes:
        origins: Where in each cycle the left foot strikes, from 0 to 1.
    """

    origins: Array

    @classmethod
    def of(cls, cycles: Cycles, graph: Basis, lacks: frozenset[str]) -> CycleKinetics:
        """From one or more valid cycles on the graph's joints."""
        rates = ((N_POINTS - 1) / (cycles.end - cycles.start))[:, None, None]
        velocities = np.diff(cycles.pose, axis=1) * rates[..., None]
        travel = np.diff(cycles.path, axis=1) * rates * (np.nan if "travel" in lacks else 1)
        weights = np.repeat(spectra.side_weights(cycles.side)[:, None] / (N_POINTS - 1), N_POINTS - 1, axis=1)
        return cls(
            kinetic_basis(graph), velocities, travel, weights, lacks, spectra.left_strike_phase(cycles)
        )

    @cached_property
    def waveforms(self) -> Array:
        """(101, modes): each mode's energy in J/kg through the mean cycle, from the left strike."""
        energy, phases = np.sum(self.coefficients**2, axis=3) / 2, np.linspace(0, 1, N_POINTS)
        middles = (phases[1:] + phases[:-1]) / 2
        shifted = [
            [np.interp(phases + origin, middles, mode, period=1) for mode in cycle.T]
            for cycle, origin in zip(energy, self.origins, strict=True)
        ]
        return self.in_units(np.tensordot(self.weights.sum(axis=1), shifted, axes=1).T)

    @cached_property
    def over_cycle(self) -> pd.DataFrame:
        """`waveforms` as a DataFrame(mode, key, cycle_pct, energy_j_kg)."""
        return self.tidy("cycle_pct", range(N_POINTS), self.waveforms.T)

    @cached_property
    def by_harmonic(self) -> pd.DataFrame:
        """DataFrame(mode, key, harmonic, energy_j_kg). Harmonic 0 is the steady part, nearly all in mode 1.

        The ninth and tenth hold all higher odd and even ones too.
        """
        steady = self.coefficients.mean(axis=1, keepdims=True) ** 2
        energy = np.concatenate([steady, spectra.harmonic_energy(self.coefficients)], axis=1).sum(axis=3) / 2
        mean = np.tensordot(self.weights.sum(axis=1), energy, axes=1)
        return self.tidy("harmonic", range(spectra.N_HARMONICS + 1), mean.T)
