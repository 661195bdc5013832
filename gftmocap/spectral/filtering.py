"""Changing a movement in its spectrum: graph filters, and reconstruction from a few modes."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.spectral.bases.basis import Basis, mix_joints
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.moments import mode_energies, mode_order
from gftmocap.spectral.signals import graph_signal, without_gaps


class Reconstruction(NamedTuple):
    """A motion rebuilt from some modes (counted from 1), and the root-mean-square error of its joints."""

    motion: Motion
    modes: tuple[int, ...]
    error_mm: float


def graph_filter(
    motion: Motion,
    graph: GraphLike = "natural",
    *,
    low: float = 0.0,
    high: float = math.inf,
    response: Any = None,
    keep_posture: bool = True,
) -> Motion:
    """Keep the graph frequencies from `low` to `high`, and weigh them by `response`.

    Give `high` for a low-pass, `low` for a high-pass and both for a band-pass. The result has the graph's
    joints only, and a frame with a gap becomes a gap in all of them.

    The filtered signal is U h(Λ) Uᵀ x, for the modes U, their frequencies Λ and the gains h.

    Args:
        motion: The recording.
        graph: See `resolve_basis`.
        low: The least eigenvalue kept.
        high: The greatest eigenvalue kept.
        response: A PyGSP filter, such as `pygsp.filters.Heat(basis.to_pygsp())`, or a function from
            eigenvalues to gains.
        keep_posture: Filter only the movement about the mean posture, and keep the travel. If False, filter
            the positions themselves, which shrinks the body under a low-pass.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> smooth = gm.spectral.graph_filter(walk, "natural", high=0.5)
        >>> smooth.n_frames == walk.n_frames, smooth.steps[-1]
        (True, 'filtered on the graph natural')
    """
    basis = resolve_basis(graph, as_motion(motion))
    frequencies = basis.frequencies
    slack = 1e-9 * frequencies[-1]
    gains = ((frequencies >= low - slack) & (frequencies <= high + slack)).astype(np.float64)
    if not gains.any():
        raise MotionError(
            f"No mode of {basis.name} lies from {low:g} to {high:g}; its frequencies run from 0 to "
            f"{frequencies[-1]:.3g}."
        )
    if response is not None:
        weights = np.asarray(getattr(response, "evaluate", response)(frequencies.copy()), dtype=np.float64)
        if weights.size != len(gains) or not np.isfinite(weights).all():
            raise MotionError(
                "The response must give one finite gain for each mode. Of a bank, give one filter."
            )
        gains *= weights.ravel()
    moving = _moving_part(motion, basis, keep_posture)
    return _with_gains(motion, basis, moving, gains, f"filtered on the graph {basis.name}")


def reconstruct(
    motion: Motion,
    graph: GraphLike = "natural",
    *,
    n_modes: int = 5,
    ranking: str = "energy",
    keep_posture: bool = True,
) -> Reconstruction:
    """Rebuild a motion from a few of its modes.

    Args:
        motion: The recording.
        graph: As for `energy_spectrum`, or a `pca_basis`.
        n_modes: How many modes to keep.
        ranking: Keep those with the most "energy", or those of the lowest "frequency".
        keep_posture: As for `graph_filter`, which also says what becomes of gaps.

    Returns:
        The rebuilt `motion`, the `modes` kept, and `error_mm`, the root-mean-square error of a joint.

    Examples:
        >>> rebuilt = gm.spectral.reconstruct(gm.synthetic.walk(), "natural", n_modes=5)
        >>> rebuilt.modes, round(rebuilt.error_mm)
        ((4, 3, 8, 7, 13), 26)
    """
    basis = resolve_basis(graph, as_motion(motion))
    count = basis.checked_count(n_modes)
    moving = _moving_part(motion, basis, keep_posture)
    known = without_gaps(moving)
    energy = mode_energies(np.tensordot(known, known, axes=((0, 2), (0, 2))) / len(known), basis.vectors)
    kept, gains = mode_order(energy, ranking)[:count], np.zeros(len(energy))
    gains[kept] = 1
    rebuilt = _with_gains(motion, basis, moving, gains, f"rebuilt from {count} modes of {basis.name}")
    error_mm = math.nan if "scale" in motion.lacks else 1000 * math.sqrt(energy @ (1 - gains) / len(energy))
    return Reconstruction(rebuilt, tuple((kept + 1).tolist()), error_mm)


def _moving_part(motion: Motion, basis: Basis, keep_posture: bool) -> Array:
    signal = "pose" if keep_posture else "position"
    return graph_signal(motion, basis.joints, signal=signal, relative=keep_posture, cutoff_hz=None)


def _with_gains(motion: Motion, basis: Basis, moving: Array, gains: Array, step: str) -> Motion:
    body = motion.select(basis.joints)
    change = (basis.vectors * (gains - 1)) @ basis.vectors.T
    return body.replace(positions=body.positions + mix_joints(change, moving), step=step)
