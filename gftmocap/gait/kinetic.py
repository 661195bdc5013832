"""The kinetic spectrum of any movement, and of gait over its whole cycles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.gait import spectra
from gftmocap.gait.cycles import LEG_JOINTS, N_POINTS, PHASE, Cycles
from gftmocap.gait.events import FEET, find_steps
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Body, rotate, sample_at
from gftmocap.preprocess.joints import usable_joints
from gftmocap.spectral import Basis, GraphLike, KineticEnergy, graph_signal, resolve_basis
from gftmocap.spectral.energy.recordings import beside
from gftmocap.spectral.energy.spectrum import provenance
from gftmocap.spectral.kinetic.basis import KineticBasis, kinetic_basis
from gftmocap.spectral.kinetic.energies import coefficients, mean_moments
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
        >>> spectrum = gm.kinetic_spectrum(gm.synthetic.walk(stride_time_s=1.0, stride_length_m=1.2))
        >>> print(f"{spectrum['energy_j_kg'][0]:.1f} J/kg")  # the centre of mass, at 1.2 m/s
        0.7 J/kg
    """
    energy, body, count = _measured(motion, graph, cutoff_hz)
    table = energy.modes[["mode", "eigenvalue", "parity", "energy_j_kg", "share"]].copy()
    table.attrs = provenance(energy.basis.weighted, "kinetic", count, body.repaired, body.recipe)
    return table


def kinetic_energy(
    motion: Motion, graph: GraphLike = "natural", *, cutoff_hz: float | None = 6.0
) -> KineticEnergy:
    """`kinetic_spectrum` with each mode's name, key and the joints that carry it (`modes`), and `by_axis`.

    Args:
        motion, graph, cutoff_hz: As for `kinetic_spectrum`.

    Examples:
        >>> modes = gm.gait.kinetic_energy(gm.synthetic.walk()).modes
        >>> modes.nlargest(2, "energy_j_kg")[["name", "energy_j_kg"]].round(2)
                              name  energy_j_kg
        0           centre of mass         0.71
        2  legs against each other         0.05
    """
    return _measured(motion, graph, cutoff_hz)[0]


def kinetic_spectra(
    motions: Sequence[Motion], graph: Basis, *, table: pd.DataFrame, cutoff_hz: float | None = 6.0
) -> pd.DataFrame:
    """The `modes` of each motion's `kinetic_energy` in one basis, after its row of `table`.

    There are no rows on a graph whose masses are unknown.

    Args:
        motions: The recordings.
        graph: The basis that they share, such as that of `energy_spectra`.
        table: A row for each motion, whose columns are carried along.
        cutoff_hz: As for `energy_spectrum`.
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


def _measured(motion: Motion, graph: GraphLike, cutoff_hz: float | None) -> tuple[KineticEnergy, Body, int]:
    basis = kinetic_basis(resolve_basis(graph, as_motion(motion)))
    feet = [joint for joint in usable_joints(motion) if joint in FEET and joint not in basis.joints]
    body = signal_body(motion, [*basis.joints, *feet], cutoff_hz, axes=True)
    smooth = body.motion
    velocities = graph_signal(body, basis.joints, body_axes=True)
    travel = np.diff(body_origin(smooth, basis.joints), axis=0) * smooth.rate - _belt(body.rough)[1:]
    travel = rotate(travel, -turning(smooth)[:-1])
    whole = is_whole(velocities)
    velocities, travel = velocities[whole], travel[whole]
    energy = np.mean(coefficients(basis, velocities, travel) ** 2, axis=0) / 2
    return KineticEnergy(basis, mean_moments(velocities), motion.lacks, energy), body, len(velocities)


def _belt(motion: Motion) -> Array:
    """The velocity of the ground in each frame: zero but for a walk on a treadmill, and NaN if unsure."""
    if set(LEG_JOINTS) <= set(motion.joints) and (steps := find_steps(motion)).events:
        known = steps.ground.steady and "travel" not in motion.lacks
        return np.asarray(steps.ground.velocity.mean(axis=1) * (1 if known else np.nan))
    # A pelvis may really keep still in someone who does not walk.
    return np.full((motion.n_frames, 3), np.nan if "travel" in motion.stated_lacks else 0.0)


@dataclass(frozen=True, eq=False, repr=False)
class CycleKinetics(KineticEnergy):
    """Kinetic energy over whole gait cycles, with equal weight for each side."""

    _cycles: Cycles

    @classmethod
    def of(cls, cycles: Cycles, graph: Basis, lacks: frozenset[str]) -> CycleKinetics:
        """From one or more valid cycles on the graph's joints."""
        basis, weights = kinetic_basis(graph), spectra.side_weights(cycles.side)
        moments = cycles.weighted(weights, lambda block: mean_moments(_velocities(block, block.pose)))
        energy = cycles.weighted(
            weights, lambda block: np.mean(_coefficients(block, basis, lacks) ** 2, axis=1)
        )
        return cls(basis, moments, lacks, energy / 2, cycles)

    @property
    def velocities(self) -> Array:
        """(cycles, 100, joints, 3), relative to the pelvis, in m/s."""
        return _velocities(self._cycles, self._cycles.pose)

    @cached_property
    def waveforms(self) -> Array:
        """(101, modes): each mode's energy in J/kg through the mean cycle, from the left strike."""

        def from_left_strike(block: Cycles, values: Array) -> Array:
            energy, count = np.sum(values**2, axis=3) / 2, N_POINTS - 1
            # A velocity belongs midway between two points of the cycle, and the last has the first beside it.
            at = (np.add.outer(spectra.left_strike_phase(block), PHASE) * count - 0.5) % count
            closed = np.concatenate([energy, energy[:, :1]], axis=1).reshape(-1, energy.shape[2])
            return sample_at(closed, at + N_POINTS * np.arange(len(at))[:, None])

        return self.in_units(self._mean(from_left_strike))

    @cached_property
    def over_cycle(self) -> pd.DataFrame:
        """`waveforms` as a DataFrame(mode, key, cycle_pct, energy_j_kg)."""
        return self.tidy("cycle_pct", range(N_POINTS), self.waveforms.T)

    @cached_property
    def by_harmonic(self) -> pd.DataFrame:
        """DataFrame(mode, key, harmonic, energy_j_kg). Harmonic 0 is the steady part, nearly all in mode 1.

        The ninth and tenth hold all higher odd and even ones too.
        """

        def by_harmonic(_: Cycles, values: Array) -> Array:
            steady = values.mean(axis=1, keepdims=True) ** 2
            return np.asarray(
                np.concatenate([steady, spectra.harmonic_energy(values)], axis=1).sum(axis=3) / 2
            )

        return self.tidy("harmonic", range(spectra.N_HARMONICS + 1), self._mean(by_harmonic).T)

    def _mean(self, measure: Callable[[Cycles, Array], Array]) -> Array:
        """Over the cycles, of a measure of some of them and their coefficients."""
        weights = spectra.side_weights(self._cycles.side)
        return self._cycles.weighted(weights, lambda b: measure(b, _coefficients(b, self.basis, self.lacks)))


def _velocities(cycles: Cycles, paths: Array) -> Array:
    rates = (N_POINTS - 1) / (cycles.end - cycles.start)
    return np.asarray((np.diff(paths, axis=1).T * rates).T)


def _coefficients(cycles: Cycles, basis: KineticBasis, lacks: frozenset[str]) -> Array:
    travel = _velocities(cycles, cycles.path) * (np.nan if "travel" in lacks else 1)
    return coefficients(basis, _velocities(cycles, cycles.pose), travel)
