"""The bases of a comparison, fitted to one training set and put on equal terms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.spectral.bases.basis import Basis, for_poses, fourier_basis
from gftmocap.spectral.bases.symmetry import basis_symmetry
from gftmocap.spectral.fitting.learned_graph import graph_from_moments
from gftmocap.spectral.fitting.pca import pca_from_moments, principal_axes
from gftmocap.spectral.kinetic.basis import KineticBasis
from gftmocap.spectral.moments import mode_energies, mode_order, over_joints

SHUFFLED = "shuffled"
FITTED = ("learned", "symmetric PCA", "PCA", "pose PCA")
KINETIC, KINETIC_SHUFFLED, MASS_PCA = "kinetic", "kinetic, shuffled", "mass-weighted PCA"

_SHUFFLES = 10


class Rival(NamedTuple):
    """A basis of flattened poses, (3 joints, 3 joints), whose first 3 k columns are its first k modes."""

    name: str
    ranking: str
    columns: Array
    symm: float = math.nan

    def energies(self, moments: Array, n_modes: int | None = None) -> Array:
        """The energy (…, coefficients) of poses with these moments, in all modes or in the first ones."""
        return mode_energies(moments, self.columns[:, : None if n_modes is None else 3 * n_modes])


def shuffled_graphs(graph: Basis, random_state: int) -> list[Basis]:
    """The same graph with its joints in random places: its shape and frequencies, without the anatomy."""
    rng = np.random.default_rng(random_state)
    orders = (rng.permutation(len(graph.joints)) for _ in range(_SHUFFLES))
    return [
        replace(
            graph,
            name=SHUFFLED,
            vectors=graph.vectors[order],
            parity=0 * graph.parity,
            weights=None if graph.weights is None else graph.weights[np.ix_(order, order)],
        )
        for order in orders
    ]


def fit_rivals(moments: Array, joints: tuple[str, ...], graphs: Sequence[Basis]) -> list[Rival]:
    """Every basis for training poses with these moments: graphs in both rankings, then the PCAs."""
    summed = over_joints(moments)
    learned = fourier_basis(graph_from_moments(summed, joints))
    pcas = [pca_from_moments(summed, joints, symmetric=symmetric) for symmetric in (True, False)]
    rivals = []
    for basis in (*graphs, learned, *pcas):
        energy, symm = mode_energies(summed, basis.vectors), basis_symmetry(basis)
        for ranking in ("frequency", "energy") if basis.laplacian and basis.name != SHUFFLED else ("energy",):
            columns = for_poses(basis.vectors[:, mode_order(energy, ranking)])
            rivals.append(Rival(basis.name, ranking, columns, symm))
    return [*rivals, Rival("pose PCA", "energy", principal_axes(moments)[1])]


def fit_kinetic_rivals(
    moments: Array, kinetic: KineticBasis, shuffled: Sequence[KineticBasis]
) -> list[Rival]:
    """The bases of the internal kinetic energy, for training moments over `kinetic`'s modes after the first.

    All share the mass matrix, and so the centre of mass, which leaves each a rotation of those modes.
    """
    rivals = []
    for name, basis in (KINETIC, kinetic), *((KINETIC_SHUFFLED, other) for other in shuffled):
        turn = (kinetic.weights.T @ basis.vectors)[1:, 1:]
        rivals.append(Rival(name, "energy", turn[:, mode_order(mode_energies(moments, turn), "energy")]))
    return [*rivals, Rival(MASS_PCA, "energy", principal_axes(moments)[1])]
