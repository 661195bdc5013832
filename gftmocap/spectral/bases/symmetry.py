"""Kao's measure of how left–right symmetric a basis is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.skeleton import STANDARD_JOINTS, mirror_pairs

if TYPE_CHECKING:
    from gftmocap.spectral.bases.basis import Basis


def mode_symmetry(vectors: ArrayLike, joints: Sequence[str] = STANDARD_JOINTS) -> Array:
    """Kao's symm (eq. 3) of each column of (joints, modes); NaN for a constant mode.

    symm = Σ over mirror pairs |(v[left] − mean) (v[right] − mean)| / variance, with the sample variance.
    Its greatest value is (joints − 1) / 2.
    """
    modes = np.asarray(vectors, dtype=np.float64)
    if modes.ndim != 2 or len(modes) != len(joints):
        raise MotionError(f"symm needs a mode per column, ({len(joints)} joints, modes), not {modes.shape}.")
    left, right = ([joints.index(pair[side]) for pair in mirror_pairs(joints)] for side in (0, 1))
    centred, variance = modes - modes.mean(axis=0), modes.var(axis=0, ddof=1)
    varies = variance > 1e-14 * np.mean(modes**2, axis=0)
    paired: Array = np.abs(centred[left] * centred[right]).sum(axis=0)
    return paired / np.where(varies, variance, np.nan)


def basis_symmetry(basis: Basis | ArrayLike, *, joints: Sequence[str] = STANDARD_JOINTS) -> float:
    """How left–right symmetric a basis is: the mean of symm (Kao 2014, eq. 3) over the modes that vary.

    For a mode v, symm = Σ over mirror pairs |(v[left] − mean) (v[right] − mean)| / variance. It has no unit,
    and is at most (joints − 1) / 2.

    Args:
        basis: A `Basis`, or any matrix with a mode per column, such as scikit-learn's `pca.components_.T`.
        joints: The rows of a bare matrix.

    Examples:
        >>> round(gm.basis_symmetry(gm.fourier_basis(gm.skeleton_graph("natural"))), 2)
        5.42
    """
    values = mode_symmetry(getattr(basis, "vectors", basis), getattr(basis, "joints", joints))  # type: ignore[arg-type]
    return math.nan if np.isnan(values).all() else float(np.nanmean(values))
