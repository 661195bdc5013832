"""The modes of a skeleton graph under the body's mass."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.skeleton import STANDARD_JOINTS, mirror_indices
from gftmocap.spectral.bases.basis import Basis, mix_joints
from gftmocap.spectral.bases.canonical import canonical, is_mirrored
from gftmocap.spectral.bases.keys import mode_keys
from gftmocap.spectral.bases.resolve import GraphLike, graph_name, named_basis, resolve_basis
from gftmocap.spectral.kinetic.masses import mass_matrix
from gftmocap.spectral.moments import STILL

CENTRE_OF_MASS = "centre of mass"


@dataclass(frozen=True, eq=False, repr=False)
class KineticBasis:
    """The solutions of L u = λ M u with Uᵀ M U = I, for a graph's Laplacian L and the mass matrix M.

    Attributes:
        weighted: The modes as M^½ U, which are orthonormal and show where on the body each one's energy lies.
            It has the joints, eigenvalues and parities, and the plots of modes take it.
        mass: M, (joints, joints), at a body mass of 1.
        vectors: U, (joints, modes): how each joint moves in each mode.
    """

    weighted: Basis
    mass: Array
    vectors: Array

    @property
    def joints(self) -> tuple[str, ...]:
        """The rows' joints."""
        return self.weighted.joints

    @cached_property
    def weights(self) -> Array:
        """M U, (joints, modes): a mode's coefficient is Σ over joints weight × velocity."""
        return self.mass @ self.vectors

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What moves against what in each mode. Which joints carry it depends on the data: see `carriers`."""
        return (CENTRE_OF_MASS, *self.weighted.names[1:])

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """A key for each mode that is the same on a marker set with fewer joints."""
        name = graph_name(self.weighted.name)
        whole = kinetic_basis(named_basis(name, STANDARD_JOINTS)) if name else self
        return mode_keys(self.weighted, self.names, whole.weighted, whole.names)

    def transform(self, velocities: Array) -> Array:
        """The coefficients (…, modes, 3) of velocities (…, joints, 3). Half their squares are J/kg."""
        return mix_joints(self.weights, velocities)

    def carriers(self, moments: Array) -> list[tuple[tuple[str, ...], float]]:
        """For each mode, the one or two joints or pairs that carry it, and the share that goes without them.

        That is the share of the mode's energy which is lost if they are frozen relative to the pelvis. A
        second is named unless the first takes three quarters, and none if no two take most. `moments` are the
        mean of Σ over axes v vᵀ, for velocities relative to the pelvis. The centre of mass has no carrier.
        """
        twins = mirror_indices(self.joints)
        parts = sorted({tuple(sorted({joint, twin})) for joint, twin in enumerate(twins)})
        choices = [*parts, *(a + b for a, b in combinations(parts, 2))]
        free = np.array([[joint not in frozen for joint in range(len(twins))] for frozen in [(), *choices]])
        weights = free[:, :, None] * self.weights
        whole, *left = (weights * (moments @ weights)).sum(axis=1)
        lost = np.round(1 - np.array(left) / np.where(whole > STILL, whole, np.nan), 9)
        found: list[tuple[tuple[str, ...], float]] = [((), np.nan)]
        for column in lost.T[1:]:
            best = column[: len(parts)].argmax() if column[: len(parts)].max() >= 0.75 else column.argmax()
            found.append(
                (tuple(self.joints[j] for j in choices[best]) * bool(column[best] > 0.5), column[best])
            )
        return found

    def __repr__(self) -> str:
        return f"<KineticBasis {self.weighted.name!r}: {len(self.joints)} modes>"


def kinetic_basis(graph: GraphLike = "natural") -> KineticBasis:
    """A skeleton graph's modes under the body's mass (the transform of Girault, Ortega and Narayanan 2018).

    Mode 1 is the centre of mass, and the others split the internal kinetic energy (König's theorem). The
    Laplacian is always the combinatorial one. To adapt a named graph to a recording, give `resolve_basis`'s
    result.
    """
    return _solved(resolve_basis(graph))


@lru_cache(maxsize=64)
def _solved(graph: Basis) -> KineticBasis:
    if graph.weights is None:
        raise MotionError(f"{graph.name}: is not a graph, so it has no modes under the body's mass.")
    mass, parts = mass_matrix(graph.joints)
    masses, directions = np.linalg.eigh(mass)
    inverse_root = directions / np.sqrt(masses) @ directions.T
    laplacian = np.diag(graph.weights.sum(axis=1)) - graph.weights
    eigenvalues, modes = np.linalg.eigh(inverse_root @ laplacian @ inverse_root)
    eigenvalues[0] = 0
    symmetric = is_mirrored(laplacian, graph.joints) and is_mirrored(mass, graph.joints)
    modes, parity = canonical(eigenvalues, modes, graph.joints, mirrored=symmetric)
    notes = graph.notes
    if mass.sum() < 0.999:
        notes += (
            f"Kinetic energy is that of the {', '.join(parts)} alone ({mass.sum():.0%} of the body's mass), "
            "per kilogram of the whole body, and mode 1 is their centre of mass.",
        )
    weighted = Basis(
        graph.joints, eigenvalues, modes, parity, graph.name, "combinatorial", graph.weights, notes
    )
    return KineticBasis(weighted, mass, inverse_root @ modes)
