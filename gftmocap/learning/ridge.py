"""Kernel ridge regression, from which folds can be left out without starting again."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from gftmocap.labels import Codes
from gftmocap.motion import Array


class Ridge:
    """Finds the coefficients a that minimise Σ weight · (kernel a − target)² + aᵀ penalty a.

    With the examples as their own landmarks and the penalty λ · kernel, this is kernel ridge regression. With
    fewer landmarks it is the subset of regressors (Rasmussen and Williams 2006, section 8.3.1).

    Args:
        kernel: (examples, landmarks).
        targets: (examples, outputs).
        penalty: (landmarks, landmarks), positive semidefinite.
        weights: (examples,), positive.
    """

    def __init__(self, kernel: Array, targets: Array, penalty: Array, weights: Array | None = None) -> None:
        self._roots = np.ones((len(kernel), 1)) if weights is None else np.sqrt(weights)[:, None]
        self._kernel, self._targets = (
            kernel if weights is None else kernel * self._roots,
            targets * self._roots,
        )
        self._gram, self._moments = self._kernel.T @ self._kernel + penalty, self._kernel.T @ self._targets
        # Landmarks that coincide would make it singular, so it is lifted just clear of its rounding errors.
        self._gram[np.diag_indices_from(penalty)] += 10 * np.finfo(float).eps * np.trace(self._gram)
        self._factor: Any = cho_factor(self._gram, check_finite=False)
        self.coefficients: Array = cho_solve(self._factor, self._moments, check_finite=False)

    def without(self, rows: NDArray[np.bool_]) -> Array:
        """The coefficients (landmarks, outputs) that the other examples alone give."""
        kernel, targets = self._kernel[rows], self._targets[rows]
        rest = cho_factor(self._gram - kernel.T @ kernel, check_finite=False)
        return np.asarray(cho_solve(rest, self._moments - kernel.T @ targets, check_finite=False))

    def held_out(self, folds: Codes) -> Array:
        """(examples, outputs): what is predicted of each example when its fold is left out."""
        whitened = solve_triangular(self._factor[0], self._kernel.T, trans="T", check_finite=False).T
        residuals = self._targets - self._kernel @ self.coefficients
        for rows in (folds == fold for fold in np.unique(folds)):
            own = whitened[rows]
            if len(own) <= own.shape[1]:  # the smaller of two equivalent systems
                residuals[rows] = np.linalg.solve(np.eye(len(own)) - own @ own.T, residuals[rows])
            else:
                residuals[rows] = self._targets[rows] - self._kernel[rows] @ self.without(rows)
        return np.asarray((self._targets - residuals) / self._roots)
