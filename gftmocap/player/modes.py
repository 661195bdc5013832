"""One recording as the scene "Modes": a live spectrum, and what the page needs to rebuild the body."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.player import staging
from gftmocap.player.scene import Lane, Modes, Scene, Series
from gftmocap.player.thinning import Thinning
from gftmocap.spectral import Basis
from gftmocap.spectral.kinetic.basis import kinetic_basis
from gftmocap.spectral.moments import joint_moments, mode_energies, shares
from gftmocap.spectral.signals import graph_signal, signal_body, without_gaps

_CUTOFF_HZ = 6.0
_LIVE_RATE, _MOST_LIVE = 20.0, 500_000  # samples a second, and numbers in all
_NOTE = (
    "The body is held at the pelvis, low-passed at {cutoff:g} Hz and rebuilt from the modes that are on; "
    "the pale one has them all. A bar is the energy of a mode's velocity now, and its percentage is of the "
    "whole recording. With one mode on, joints of one colour move together, and against the others."
)
_MASSES = (
    "With masses, the percentages are of the internal kinetic energy, which leaves out the centre of mass."
)


def modes_scene(
    motion: Motion,
    bases: Sequence[Basis],
    thinning: Thinning,
    *,
    lanes: Sequence[Lane],
    links: tuple[tuple[str, str], ...] | None,
) -> Scene:
    """For a repaired motion and some bases on the same joints. The first is also offered with masses."""
    joints = bases[0].joints
    body = signal_body(motion, joints, _CUTOFF_HZ, axes=True, trim=False)
    positions = graph_signal(body, joints, signal="position", body_axes=True)
    posture = without_gaps(positions).mean(axis=0)
    velocities = graph_signal(body, joints)
    moments, _ = joint_moments(motion, joints, signal="velocity", relative=True, cutoff_hz=_CUTOFF_HZ)
    shown = thinning.paths(positions)
    walks = any(lane.name.endswith("cycles") for lane in lanes)
    stage = staging.stage(
        shown,
        thinning.shown_rate,
        unit="",
        flat=motion.flat,
        yaw=staging.WALKING_YAW if walks else staging.STANDING_YAW,
    )
    if links is not None:
        links = tuple(link for link in links if set(link) <= set(joints))
    figure = staging.figure("Rebuilt", joints, shown, stage.size, links=links)
    drawn = {frozenset(bone) for bone in figure.bones}
    n_live = min(round(motion.duration * _LIVE_RATE), _MOST_LIVE // (len(joints) * (len(bases) + 1)))

    def modes(
        name: str, basis: Basis, names: Sequence[str], shapes: Array, weights: Array, first: int
    ) -> Modes:
        energy = mode_energies(moments, weights)
        parts = np.append([np.nan] * first, shares(energy[first:]))
        live = _live(velocities, weights, max(n_live, 2))
        live[:, :first] = np.nan
        edges = [[joints.index(end) for end in edge] for edge in basis.edges]
        return Modes(
            name,
            names,
            Series(shapes.T, 1e-4),
            None if weights is shapes else Series(weights.T, 1e-5),
            [None if np.isnan(part) else part for part in parts.tolist()],
            Series(live / max(np.nanquantile(np.fmax.reduce(live, axis=1), 0.98), 1e-12), 0.005),
            [edge for edge in edges if frozenset(edge) not in drawn],
        )

    graphs = [modes(b.name, b, b.names, b.vectors, b.vectors, 0) for b in bases]
    notes = [_NOTE.format(cutoff=_CUTOFF_HZ)]
    with suppress(MotionError):  # only a human skeleton has masses
        kinetic = kinetic_basis(bases[0])
        name = f"{bases[0].name}, with masses"
        graphs.insert(1, modes(name, bases[0], kinetic.names, kinetic.vectors, kinetic.weights, 1))
        notes.append(_MASSES)
    return Scene(
        "Modes",
        thinning.shown_rate,
        stage,
        [figure],
        [" ".join(notes), *bases[0].notes, *thinning.notes],
        lanes,
        first=float(np.isnan(shown).any(axis=(1, 2)).argmin() / thinning.shown_rate),
        graphs=graphs,
        posture=posture.ravel().tolist(),
    )


def _live(velocities: Array, weights: Array, samples: int) -> Array:
    """(samples, modes): the mean energy around evenly spread times, or NaN where that is mostly gap."""
    coefficients = np.tensordot(velocities, weights, axes=(1, 0))
    energy = (coefficients**2).sum(axis=1)
    known = ~np.isnan(energy[:, :1])
    totals = np.cumsum(np.pad(np.hstack([known, np.nan_to_num(energy)]), ((1, 0), (0, 0))), axis=0)
    middles, reach = np.linspace(0, len(energy), samples), max(len(energy) / samples, 1)
    start, stop = (np.clip(middles + way * reach, 0, len(energy)).round().astype(int) for way in (-1, 1))
    counts, sums = np.split(totals[stop] - totals[start], [1], axis=1)
    return np.asarray(sums / np.where(2 * counts > (stop - start)[:, None], counts, np.nan))
