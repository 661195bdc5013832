"""PCA on the same terms as a graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.motion import Array, Motion
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.canonical import canonical, is_mirrored
from gftmocap.spectral.fitting.training import training_moments, with_mirror_image


def pca_basis(
    motions: Sequence[Motion],
    *,
    groups: ArrayLike | None = None,
    joints: Sequence[str] | None = None,
    symmetric: bool = False,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> Basis:
    """PCA over joints: like a graph's basis, one weight a joint, shared by the three axes.

    It serves wherever a graph does, unless graph frequencies are needed. Its `eigenvalues` are the modes'
    shares of the training energy.

    Args:
        motions, groups, joints: As for `learn_graph`.
        symmetric: Fit it to the mirror images too, so that every mode is even or odd.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> basis = gm.spectral.pca_basis(walks, groups=table["subject"])
        >>> print(basis.eigenvalues[:3].round(2))
        [0.81 0.08 0.05]
    """
    nodes, moments = training_moments(
        motions, groups, joints, signal=signal, relative=relative, cutoff_hz=cutoff_hz
    )
    return pca_from_moments(moments, nodes, symmetric=symmetric)


def pca_from_moments(moments: Array, joints: tuple[str, ...], *, symmetric: bool) -> Basis:
    """`pca_basis` for second moments (joints, joints)."""
    fitted = with_mirror_image(moments, joints) if symmetric else moments
    variances, vectors = principal_axes(fitted)
    vectors, parity = canonical(variances, vectors, joints, mirrored=is_mirrored(fitted, joints))
    return Basis(joints, variances, vectors, parity, "symmetric PCA" if symmetric else "PCA")


def principal_axes(moments: Array) -> tuple[Array, Array]:
    """The variances, descending, and their directions as columns whose largest entry is positive."""
    variances, vectors = np.linalg.eigh(moments)
    signs = np.sign(vectors[np.abs(vectors).round(9).argmax(axis=0), np.arange(len(vectors))])
    return np.maximum(variances[::-1], 0), (vectors * signs)[:, ::-1]
