"""One effect in a linear model, fitted to many columns at once, and how surprising it is in each.

The statistic is the effect over its HC2 standard error, which for two groups is Welch's t or the paired t.
Its degrees of freedom are Satterthwaite's.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg

from gftmocap.motion import Array

Scores = NDArray[np.float32]

_TINY, _LEAST = 1e-9, np.finfo(float).tiny


class Model:
    """The columns of (subjects, columns) that share one design, because the same subjects have them.

    Args:
        values: A row for each subject: the values, or in a paired design the differences.
        effect: The regressor that is tested; all ones in a paired design.
        nuisance: (subjects, regressors) that are held constant. They may repeat each other.
        cells: A number for each set of subjects who share a variance.
        paired: Whether the values are differences, so that their signs matter and not their order.
    """

    def __init__(
        self, values: Array, effect: Array, nuisance: Array, cells: NDArray[np.intp], *, paired: bool
    ) -> None:
        held = linalg.orth(nuisance / (np.abs(nuisance).max(axis=0) + _LEAST), _TINY)
        free = effect - held @ (held.T @ effect)
        self.solvable = bool(free @ free > _TINY * np.sum((effect - (not paired) * effect.mean()) ** 2) > 0)
        size = float(free @ free) if self.solvable else np.inf
        self.paired, self.contrast = paired, free / size
        self.basis = np.column_stack([held, free / np.sqrt(size)])
        room = np.maximum(1 - (self.basis**2).sum(axis=1), _TINY)
        self.weights = self.contrast**2 / room
        self.values = values - held @ (held.T @ values)
        self.errors = self._residuals(self.values)
        self.testable = self.solvable & (self.errors.std(axis=0) > _TINY * np.abs(values).max(axis=0))

        # The effect's estimated variance is a quadratic form in the values. These are its sums by cell.
        members = 1.0 * (cells == np.unique(cells)[:, None])
        form = self._residuals(self._residuals(np.diag(self.weights)).T)
        traces, squares = members @ form.diagonal(), members @ form**2 @ members.T
        variances = members @ self.errors**2 / (members @ room)[:, None]
        # With equal variances, which is what the draws are scored by; and with each cell's own.
        self.even_df = max(float(traces.sum() ** 2 / (squares.sum() + _LEAST)), 1.0)
        spread = np.sum(variances * (squares @ variances), axis=0)
        self.df: Array = (traces @ variances) ** 2 / np.where(self.testable, spread, np.nan)
        self.effect: Array = np.where(self.testable, self.contrast @ self.values, np.nan)
        self.standard_error: Array = np.where(self.testable, np.sqrt(self.weights @ self.errors**2), np.nan)
        scale = np.sqrt(self.weights @ self.values**2) + _LEAST
        self.unit_values = (self.values / np.where(self.testable, scale, np.inf)).T.astype(np.float32)

    def _residuals(self, values: Array) -> Array:
        residuals: Array = values - self.basis @ (self.basis.T @ values)
        return residuals

    def evidence(self) -> Array:
        """The data's own `surprise`, less whatever unequal spreads or skew may have added to it.

        Each of the three steps can only lower it, so a test that is exact for like groups keeps its level.
        """
        # 1. A small group may look tight by chance, so the pooled standard error counts if it is larger.
        n, k = self.basis.shape
        pooled = self.contrast @ self.contrast * (self.errors**2).sum(axis=0) / max(n - k, 1)
        t_squared = self.effect**2 / np.maximum(self.standard_error**2, pooled)
        # 2. A long tail moves a mean and not the typical subject, so the ranks must show as much.
        t_squared = np.minimum(t_squared, self._ranks_t_squared())
        # 3. The more one cell's variance dominates, the fewer degrees of freedom there are.
        df = np.clip(self.df, 1.0, self.even_df)
        evidence: Array = (df - 0.5) / 2 * np.log1p(t_squared / df)
        return evidence

    def _ranks_t_squared(self) -> Array:
        """t² of the ranks, or signed ranks if paired; 0 if they lean the other way than the effect.

        A t of ranks has a ceiling, which would keep a few subjects from ever showing anything. So it is
        stretched to be infinite there, where the order is perfect, as Brunner and Munzel's statistic is.
        """
        both = np.column_stack([self.values, self.contrast])
        both = np.round(both / (np.abs(both).max(axis=0) + _LEAST), 12)  # so that ties survive the fit
        ordered = np.abs(both) if self.paired else both
        ranks = pd.DataFrame(ordered).rank().to_numpy(copy=True)  # scipy.stats is slow to import
        ranks[:, -1] = pd.Series(ordered[:, -1]).rank(method="first")
        if self.paired:
            ranks *= np.sign(both)
        lean = self.contrast @ ranks
        squared = lean**2 / np.maximum(self.weights @ self._residuals(ranks) ** 2, _TINY * lean**2 + _LEAST)
        stretched = squared[:-1] / np.maximum(1 - squared[:-1] / (squared[-1] + _LEAST), _TINY)
        return np.where(lean[:-1] * self.effect > 0, stretched, 0)

    def surprise(self, draws: Array, *, flip: bool) -> Scores:
        """About −log p, (columns, draws). A draw is a row of signs to `flip` by, or of keys to order by."""
        values = self.unit_values
        if flip:
            weights = self.weights[None]
            contrast, basis = draws * self.contrast, draws * self.basis.T[:, None]
        else:
            # By rank, a subject is dealt to much the same group in the columns that lack some others.
            rank = draws.argsort(axis=1).argsort(axis=1)
            weights, contrast, basis = self.weights[rank], self.contrast[rank], self.basis.T[:, rank]

        def times(left: Scores, right: Array) -> Scores:
            return left @ right.T.astype(np.float32)

        # The weighted squared residuals of every draw, multiplied out so that only matrix products remain.
        gram = self.basis.T @ (self.weights[:, None] * self.basis)
        variance = times(values**2, weights)
        for vector, partner in zip(basis, np.tensordot(gram, basis, 1) - 2 * weights * basis, strict=True):
            term = times(values, vector)
            term *= times(values, partner)
            variance = np.add(term, variance, out=term)
        score = np.square(times(values, contrast / np.sqrt(self.even_df)))
        score /= np.maximum(variance, np.finfo(np.float32).eps, out=variance)
        score += 1
        np.log(score, out=score)
        score *= (self.even_df - 0.5) / 2
        return score
