"""One effect's two sides, and the linear model that compares them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array
from gftmocap.wording import number_of

ALPHA = 0.05
MIN_SUBJECTS = 3
"""The fewest values, in each group or as pairs, that a test needs; one more with a covariate."""

Kind = Literal["independent", "paired", "regression"]
Numbers = NDArray[np.intp]


def least_p(kind: Kind, n: int, m: int) -> float:
    """The p-value of the most extreme data that these numbers of subjects can give."""
    if kind == "independent":
        return (2 if n == m else 1) / math.comb(n + m, n)
    return min(2.0 ** (1 - n), 1.0)


def contrast_name(effect: str, baseline: str, group: str) -> str:
    """What a row of tests compares, in words."""
    if baseline == group == "":
        return f"regression on {effect}"
    return f"{effect}: " * (" × " in effect) + f"{group} against {baseline}"


class Side(NamedTuple):
    """One value for each of some subjects: a row of the table, a mean of rows, or a change between them.

    Attributes:
        subjects: Their numbers, ascending.
        mix: (subjects, rows of the table): the weights that make each one's value.
        strata: Each one's level of the other factor, if that lies between subjects, and else 0.
    """

    subjects: Numbers
    mix: Array
    strata: Numbers

    def only(self, subjects: Numbers) -> Side:
        """The side without anyone else."""
        kept = np.isin(self.subjects, subjects)
        return Side(self.subjects[kept], self.mix[kept], self.strata[kept])

    def values(self, table: Array) -> Array:
        """(subjects, columns), NaN where a row that a subject needs is."""
        used = self.mix.any(axis=0)
        mix, blank = self.mix[:, used], np.isnan(table[used])
        return np.where(np.abs(mix) @ blank > 0, np.nan, mix @ np.where(blank, 0, table[used]))


@dataclass(frozen=True)
class Contrast:
    """An effect as the second side against the first. A regression has the same side twice.

    Attributes:
        crossed: Whether each side stands for the difference between its two strata, and not their mean.
        fewest: The subjects that each side needs in each stratum.
        note: Who had to be set aside.
    """

    effect: str
    baseline: str
    group: str
    kind: Kind
    first: Side
    second: Side
    fewest: int
    crossed: bool = False
    note: str = ""

    @property
    def subjects(self) -> Numbers:
        """The number of the subject in each row of the model."""
        one, other = self.first.subjects, self.second.subjects
        return np.concatenate([one, other]) if self.kind == "independent" else one

    @property
    def strata(self) -> Numbers:
        """Each row's stratum, from 0. A pair's is made of both of its sides', as in a crossover."""
        one, other = self.first.strata, self.second.strata
        both = np.concatenate([one, other]) if self.kind == "independent" else one + 1j * other
        return np.unique(both, return_inverse=True)[1]

    @property
    def cells(self) -> Numbers:
        """Each row's side and stratum, as one number from 0."""
        later = np.arange(len(self.subjects)) >= len(self.first.subjects)
        cells: Numbers = self.strata + later * (self.strata.max(initial=0) + 1)
        return cells

    @property
    def n_cells(self) -> int:
        """How many `cells` the model needs to be filled."""
        return max(int(self.strata.max(initial=0)) + 1, 1 + self.crossed) * (1 + (self.kind == "independent"))

    @property
    def least_p(self) -> float:
        """`least_p` for a measure that all of its subjects have."""
        if np.bincount(self.cells, minlength=self.n_cells).min() < self.fewest:
            return 1.0
        return least_p(self.kind, len(self.first.subjects), len(self.second.subjects))

    def rows(self, first: Array, second: Array) -> Array:
        """The two sides' values as the rows of the model."""
        if self.kind == "independent":
            return np.vstack([first, second])
        return second - first if self.kind == "paired" else first

    def regressors(self) -> tuple[Array, Array]:
        """The effect's column, which a regression replaces, and those of the rest of the design.

        Strata are coded to sum to zero, so each counts alike however many subjects it has (type III).
        """
        strata = self.strata
        ones = np.ones(len(strata))
        codes = 1.0 * (strata[:, None] == np.arange(1, strata.max() + 1)) - (strata[:, None] == 0)
        if self.kind != "independent":
            return ones, codes if self.kind == "paired" else ones[:, None]
        side = np.repeat([-0.5, 0.5], [len(self.first.subjects), len(self.second.subjects)])
        if self.crossed:
            return side * codes[:, 0] / 2, np.column_stack([ones, codes, side])
        return side, np.column_stack([ones, codes, side[:, None] * codes])

    def __str__(self) -> str:
        n, m = len(self.first.subjects), len(self.second.subjects)
        both = " in both" * (self.kind == "paired")
        size = f"{m} and {n} subjects" if self.kind == "independent" else number_of(n, "subject") + both
        return f"{contrast_name(self.effect, self.baseline, self.group)} ({size})"
