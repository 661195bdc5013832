"""Kernel ridge regression from a clip's likeness to the examples to a score for each class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from gftmocap.labels import Codes
from gftmocap.learning.ridge import Ridge
from gftmocap.motion import Array

Kernels: TypeAlias = NDArray[np.float32]
"""(views, clips, examples)."""

_PENALTY = 0.05
_LEAST_SHARE = 0.1  # for each view: a few people's errors do not show that it is of no use
_HALF_LEARNED = 3  # examples at which a class reaches half the scores that it would with very many
_TRUST = 0.3  # in the scores as they are, beside a weight of 1 for each class's clips
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted regression. A score is near 1 for a clip just like a class's examples, and else near 0.

    Attributes:
        weights: (views,), summing to 1.
        coefficients: (examples, classes).
    """

    weights: Array
    coefficients: Array

    @classmethod
    def fit(
        cls, views: Kernels, kinds: Array, examples: Codes, labels: Codes, folds: Codes
    ) -> tuple[Regression, Array]:
        """The regression, and each training clip's scores when its fold is left out.

        Args:
            views: Each view's kernel between the training clips and the examples.
            kinds: (kinds, views): mixtures of the views. They are weighted as their own regressions' scores
                best combine on the folds left out, as in Breiman's stacked regressions (1996).
            examples: The rows of the training clips that are the examples.
            labels: Each training clip's class, from 0.
            folds: Each training clip's fold. Its scores are NaN if no other fold has its class.
        """
        targets = np.eye(labels.max() + 1)[labels]
        kernels, shares = _mixed(views, kinds), np.ones(1)
        if len(kinds) > 1:
            alone = [_solve(kernel, examples, targets, folds)[1] for kernel in kernels]
            shares = _shares(alone, targets, _LEAST_SHARE * np.count_nonzero(kinds, axis=1))
        coefficients, held_out = _solve(np.tensordot(shares, kernels, 1), examples, targets, folds)
        corrected = held_out.copy()
        for out in (folds == fold for fold in np.unique(folds)):
            corrected[out] = held_out[out] @ _correction(held_out[~out], targets[~out])
        return cls(shares @ kinds, coefficients @ _correction(held_out, targets)), corrected

    def scores(self, views: Kernels) -> Array:
        """(clips, classes) from each view's kernel."""
        return np.asarray(_mixed(views, self.weights[None])[0] @ self.coefficients)


def _mixed(views: Kernels, mixtures: Array) -> Array:
    return 1 + np.tensordot(mixtures.astype(views.dtype), views, 1).astype(np.float64)


def _shares(held_out: list[Array], targets: Array, least: Array) -> Array:
    """The non-negative mixture of regressions' scores that fits best, plus `least`. Equal if untested."""
    centred = np.column_stack([(s - s.mean(axis=1, keepdims=True)).ravel() for s in (*held_out, targets)])
    tested = centred[~np.isnan(centred[:, 0])]
    if not len(tested):
        return np.full(len(held_out), 1 / len(held_out))
    best = nnls(tested[:, :-1], tested[:, -1])[0]
    shares = best / (best.sum() + _TINY) + least
    return np.asarray(shares / shares.sum())


def _correction(held_out: Array, targets: Array) -> Array:
    """The map (classes, classes) that best takes left-out scores to their classes, at the same size.

    It undoes the confusions that recur among new people, such as one class drawing in the others' clips.
    """
    tested = ~np.isnan(held_out[:, 0])
    scores, targets, prior = held_out[tested], targets[tested], _TRUST * np.eye(targets.shape[1])
    weighted = scores.T / (targets @ targets.sum(axis=0))
    mapping = np.linalg.solve(weighted @ scores + prior, weighted @ targets + prior)
    return np.asarray(mapping / np.diag(mapping).mean())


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
