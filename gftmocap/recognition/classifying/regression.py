"""Kernel ridge regression from a clip's distances to the examples to a score for each class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gftmocap.labels import Codes
from gftmocap.learning.ridge import Ridge
from gftmocap.motion import Array

_PENALTY = 0.05
_HALF_LEARNED = 3  # examples at which a class reaches half the scores that it would with very many
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted regression. A score is near 1 for a clip just like a class's examples, and else near 0.

    Attributes:
        remoteness: (views, examples): each example's mean distance to all the examples.
        weights: (views,), summing to 1.
        coefficients: (examples, classes).
    """

    remoteness: Array
    weights: Array
    coefficients: Array

    @classmethod
    def fit(cls, distances: Array, examples: Codes, labels: Codes, folds: Codes) -> tuple[Regression, Array]:
        """The regression, and each training clip's scores when its fold is left out.

        A view's weight falls with its squared error on the folds left out, to the power of their number.

        Args:
            distances: (views, training clips, examples).
            examples: The rows of the training clips that are the examples.
            labels: Each training clip's class, from 0.
            folds: Each training clip's fold. Its scores are NaN if no other fold has its class.
        """
        remoteness = distances[:, examples].mean(axis=2) + _TINY
        kernels = _kernels(distances, remoteness)
        targets = np.eye(labels.max() + 1)[labels]
        errors = [
            np.nansum((_solve(kernel, examples, targets, folds)[1] - targets) ** 2) for kernel in kernels
        ]
        weights = (np.array(errors) + _TINY) ** -float(len(np.unique(folds)))
        weights /= weights.sum()
        coefficients, held_out = _solve(np.tensordot(weights, kernels, 1), examples, targets, folds)
        return cls(remoteness, weights, coefficients), held_out

    def scores(self, distances: Array) -> Array:
        """(clips, classes) from distances (views, clips, examples)."""
        return np.tensordot(self.weights, _kernels(distances, self.remoteness), 1) @ self.coefficients


def _kernels(distances: Array, remoteness: Array) -> Array:
    """Likeness, with each distance relative to its two clips' usual ones: a noisy clip is far from all."""
    usual = np.sqrt((distances.mean(axis=2, keepdims=True) + _TINY) * remoteness[:, None])
    return np.asarray(1 + np.exp(-distances / usual))


def _solve(kernel: Array, examples: Codes, targets: Array, folds: Codes) -> tuple[Array, Array]:
    # Energies are no true metric, so the kernel has a few negative directions. They are dropped, and with
    # them those so faint that the penalty outweighs them.
    powers, directions = np.linalg.eigh(kernel[examples])
    kept = powers > _PENALTY
    to_features = directions[:, kept] / np.sqrt(powers[kept])
    ridge = Ridge(kernel @ to_features, targets, _PENALTY * np.eye(kept.sum()))
    counts, held_out = targets.sum(axis=0), ridge.held_out(folds)
    for out in (folds == fold for fold in np.unique(folds)):
        left = counts - targets[out].sum(axis=0)
        held_out[out] *= np.where(targets[out] @ left[:, None] > 0, _gains(left), np.nan)
    return to_features @ ridge.coefficients * _gains(counts), held_out


def learned_share(counts: Array | Codes) -> Array:
    """How high the scores of a class with so many examples are, as a share of those with very many."""
    return np.asarray(counts / (counts + _HALF_LEARNED))


def _gains(counts: Array) -> Array:
    """Factors that stop a class from losing merely because it has fewer examples than another."""
    learned = learned_share(np.maximum(counts, 1))
    return np.asarray(learned.max() / learned)
