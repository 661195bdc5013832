"""The harmonics of cycles: over the phase, what the graph's modes are over the body."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gftmocap.gait.asymmetry import limb_mask, movement_of, ratio
from gftmocap.gait.cycles import PHASE, Cycles
from gftmocap.motion import Array
from gftmocap.spectral.bases.basis import mix_joints

N_HARMONICS = 10
FEATURE_PARTS = ("mean", "cos1", "cos2", "sin1", "sin2", "level")

_FEATURE_HARMONICS = 2
_STILL = 0.001  # leg lengths: a movement that is below any system's noise


def harmonics(values: Array) -> NDArray[np.complex128]:
    """The complex amplitudes of (cycles, 100, …) along the phase; harmonic 0 is the mean."""
    amplitudes = np.fft.rfft(values, axis=1, norm="forward")
    amplitudes[:, 1:-1] *= 2
    return amplitudes


def harmonic_energy(movement: Array) -> Array:
    """The mean square of (cycles, 100, …) in harmonics 1 to 10.

    The ninth also holds all higher odd harmonics and the tenth all higher even ones, so nothing is lost.
    """
    energy = np.abs(harmonics(movement)[:, 1:]) ** 2
    energy[:, :-1] /= 2
    for harmonic in (N_HARMONICS - 2, N_HARMONICS - 1):
        energy[:, harmonic] = energy[:, harmonic::2].sum(axis=1)
    return energy[:, :N_HARMONICS]


def side_weights(side: NDArray[np.int64]) -> Array:
    """Weights for a mean over cycles in which each side counts equally."""
    weights = 1 / np.bincount(side, minlength=2)[side]
    return weights / max(len(set(side)), 1)


def left_strike_phase(cycles: Cycles) -> Array:
    """Where in each cycle the left foot strikes, from 0 to 1."""
    return cycles.side * (cycles.other_strike - cycles.start) / (cycles.end - cycles.start)


def left_lead_phase(cycles: Cycles, leg_length_m: float) -> Array:
    """Where in each cycle the left leg is furthest ahead of the right; without legs, the left strike.

    It comes from the first harmonic of the whole cycle, so it is steadier than any event.
    """
    swing = cycles.each(lambda block: _swing(block, "left_leg", "right_leg")) / leg_length_m
    return np.where(np.abs(swing) > _STILL, -np.angle(swing) / (2 * np.pi), left_strike_phase(cycles))


def mean_harmonics(cycles: Cycles, origin: Array) -> NDArray[np.complex128]:
    """Harmonics 0 to 10 of the mean pose, (11, joints, 3), with each cycle timed from its phase `origin`."""
    shifts = np.exp(2j * np.pi * np.outer(np.arange(N_HARMONICS + 1), origin)) * side_weights(cycles.side)
    every_pair = cycles.weighted(shifts, lambda block: harmonics(block.pose[:, :-1])[:, : N_HARMONICS + 1])
    return np.moveaxis(np.diagonal(every_pair), -1, 0)


def feature_vector(cycles: Cycles, vectors: Array, leg_length_m: float) -> Array:
    """(modes, 3, `FEATURE_PARTS`) in leg lengths, for the modes in the columns of `vectors`."""
    scaled = vectors / leg_length_m
    amplitudes = scaled.T @ mean_harmonics(cycles, left_lead_phase(cycles, leg_length_m))
    waves = amplitudes[1 : _FEATURE_HARMONICS + 1] / np.sqrt(2)
    level = cycles.weighted(
        side_weights(cycles.side),
        lambda block: np.log(mix_joints(scaled, block.pose[:, :-1]).std(axis=1) + _STILL),
    )
    return np.concatenate([amplitudes[:1].real, waves.real, -waves.imag, level[None]]).transpose(1, 2, 0)


def waveform(amplitudes: NDArray[np.complex128]) -> Array:
    """The 101 points of the cycle that has these harmonics (harmonics, …)."""
    waves = np.exp(2j * np.pi * np.outer(PHASE, np.arange(len(amplitudes))))
    return np.tensordot(waves, amplitudes, axes=1).real


def arm_leg_phase_deg(cycles: Cycles, leg_length_m: float) -> Array:
    """How far the arms' swing is ahead of the opposite legs', in the first harmonic; NaN without a swing.

    The swings are "arms against each other" and "legs against each other" along the forward axis, taken
    from the joints so that they are the same on any graph.
    """
    arms, legs = _swing(cycles, "right_arm", "left_arm"), _swing(cycles, "left_leg", "right_leg")
    swinging = np.minimum(np.abs(arms), np.abs(legs)) > _STILL * leg_length_m
    return np.where(swinging, np.degrees(np.angle(arms * legs.conj())), np.nan)


def _swing(cycles: Cycles, limb: str, against: str) -> NDArray[np.complex128]:
    """The first harmonic of how far one limb's joints are ahead of another's, in each cycle."""
    ahead = cycles.pose[:, :-1, :, 2]
    one, other = (ahead[..., limb_mask(cycles.joints, name)] for name in (limb, against))
    return harmonics(one.sum(axis=2) - other.sum(axis=2))[:, 1] / max(one.shape[2] + other.shape[2], 1)


def waveform_variability_pct(cycles: Cycles) -> float:
    """The RMS spread of the cycles' movement about its mean for that side, as a share of the RMS movement."""
    counts = np.bincount(cycles.side, minlength=2)
    if (freedom := counts.sum() - np.count_nonzero(counts)) < 2:
        return np.nan
    means = cycles.weighted(
        (cycles.side == np.arange(2)[:, None]) / np.maximum(counts, 1)[:, None], movement_of
    )
    spread = cycles.each(lambda block: _squares(movement_of(block) - means[block.side])).sum() / freedom
    return float(100 * np.sqrt(ratio(spread, energies(cycles).mean())))


def energies(cycles: Cycles) -> Array:
    """Each cycle's movement, squared and summed over its phases, joints and axes."""
    return cycles.each(lambda block: _squares(movement_of(block)))


def _squares(movement: Array) -> Array:
    return np.asarray(np.einsum("cpjk,cpjk->c", movement, movement))
