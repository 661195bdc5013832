"""From a design's factors to its contrasts: who is in each, and whether it is paired.

Only who is in which group decides that, never a tested value. A factor within subjects becomes a mean or a
change for each subject, so that every contrast is a linear model with one independent row a subject.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.study.contrasts import ALPHA, MIN_SUBJECTS, Contrast, Kind, Numbers, Side, contrast_name
from gftmocap.wording import listed


@dataclass(frozen=True)
class Design:
    """What is known of each row of a table that has one for each subject and group.

    Attributes:
        subjects: Each row's subject.
        factors: A column for each of at most two factors. Levels are in order of appearance.
        covariates: A column of numbers or of categories for each thing to hold constant.
        against: The number to regress on, if any.
        reference: The level that the others of its factor are compared with; None compares all pairs.
    """

    subjects: pd.Series
    factors: pd.DataFrame
    covariates: pd.DataFrame
    against: pd.Series | None = None
    reference: Any = None

    def __post_init__(self) -> None:
        if len(self.factors.columns) > 2:
            raise MotionError(
                f"A study takes two factors at most, not {listed(self.factors)}. Hold the others constant as "
                "covariates."
            )
        tested = [*self.factors, *([] if self.against is None else [self.against.name])]
        if twice := [name for name in tested if name in self.covariates or tested.count(name) > 1]:
            raise MotionError(
                f"{twice[0]} can be a factor, a covariate or what is regressed on, but only one."
            )
        levels = [level for factor in self.factors for level in self.factors[factor].unique()]
        if self.reference is not None and self.reference not in levels:
            raise MotionError(f"There is no group {self.reference!r}, only {', '.join(map(str, levels))}.")

    @cached_property
    def _people(self) -> tuple[Numbers, pd.Index]:
        numbers, names = pd.factorize(self.subjects, sort=True)
        return numbers, names

    @cached_property
    def _complete(self) -> Any:
        return self.covariates.notna().all(axis=1).to_numpy()

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Main effects, then interactions, then the regression; testable or not."""
        names = list(self.factors)
        found = [self._main(name, *pair) for name in names for pair in self._pairs(name)]
        if len(names) == 2:
            found += [self._interaction(*pairs) for pairs in product(*map(self._pairs, names))]
        return found if self.against is None else [*found, self._regression(self.against)]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What could not be tested, and then whom each test had to do without."""
        if not self.contrasts:
            return ("There is one group only, so nothing is compared.",)
        notes = []
        for name, column in self.covariates.items():
            who = self.subjects.map(str)
            if len(self.factors.columns):
                who = who + " (" + self.factors.map(str).agg(", ".join, axis=1) + ")"
            if column.isna().any():
                notes.append(
                    f"In no test, as they have no {name} to hold constant: {listed(who[column.isna()])}."
                )
        if few := [contrast for contrast in self.contrasts if contrast.least_p > ALPHA]:
            cells = f" Each combination of the factors needs {few[0].fewest}." * (self.factors.shape[1] == 2)
            notes.append(
                f"Described but not tested: {listed(few)}. Even the clearest difference takes 4 subjects in "
                f"each group, or 6 who are in both, to be told from chance.{cells}"
            )
        return (*notes, *(c.note for c in self.contrasts if c.note and c.least_p <= ALPHA))

    def held(self, contrast: Contrast) -> Iterator[tuple[str, Array]]:
        """Each covariate's name and regressors: its change where a change is tested, or else its level."""
        for name, values, steady in self._covariates:
            if not steady:
                yield name, contrast.rows(contrast.first.values(values), contrast.second.values(values))
            elif contrast.kind != "paired":  # pairing itself holds it constant
                sides = (
                    side._replace(mix=_mean(side.mix != 0)) for side in (contrast.first, contrast.second)
                )
                yield name, contrast.rows(*(side.values(values) for side in sides))
        if contrast.kind == "regression" and len(self.factors.columns):
            groups = pd.get_dummies(pd.MultiIndex.from_frame(self.factors).factorize()[0], dtype=float)
            yield "", contrast.first.values(groups.to_numpy())

    @cached_property
    def _covariates(self) -> list[tuple[str, Array, bool]]:
        """Each one's name, its columns, and whether every subject keeps one value of it."""
        found = []
        for name, column in self.covariates.items():
            coded = column.to_frame() if column.dtype.kind in "iufb" else pd.get_dummies(column)
            values = coded.astype(float)
            own = values[self._complete].groupby(self._people[0][self._complete])
            steady = np.allclose(own.min(), own.max(), rtol=1e-9, atol=0)
            found.append((str(name), values.to_numpy(), bool(steady)))
        return found

    def _pairs(self, factor: str) -> list[tuple[Any, Any]]:
        levels = list(self.factors[factor].unique())
        if self.reference is not None and self.reference in levels:
            return [(self.reference, level) for level in levels if level != self.reference]
        return list(combinations(levels, 2))

    def _side(self, rows: Any) -> Side:
        """The mean over those of each subject's rows."""
        rows, people = np.asarray(rows) & self._complete, self._people[0]
        subjects = np.unique(people[rows])
        return Side(subjects, _mean((people == subjects[:, None]) & rows), np.zeros_like(subjects))

    def _at(self, levels: dict[str, Any]) -> Side:
        return self._side(np.all([self.factors[name] == level for name, level in levels.items()], axis=0))

    def _is_within(self, factor: str) -> bool:
        """Whether, at one level of the other factor, half of the subjects have several of this one."""
        (other,) = set(self.factors) - {factor}
        several = self.factors.groupby([self.factors[other], self._people[0]])[factor].nunique() > 1
        return bool(several.groupby(level=0).mean().max() >= 0.5)

    def _main(self, factor: str, baseline: Any, group: Any) -> Contrast:
        """One factor's pair of levels, averaged over those levels of the other that both have enough of."""
        wholes = [self._at({factor: level}) for level in (baseline, group)]
        sides = wholes
        for other in set(self.factors) - {factor}:
            cells = [
                [self._at({factor: level, other: stratum}) for level in (baseline, group)]
                for stratum in self.factors[other].unique()
            ]
            cells = [pair for pair in cells if min(len(s.subjects) for s in pair) >= self._fewest] or cells
            shares = [1 / len(cells)] * len(cells)
            columns = list(zip(*cells, strict=True))
            sides = [_mixed(own, shares) if self._is_within(other) else _stacked(own) for own in columns]
        return self._compare(factor, baseline, group, sides, wholes)

    def _interaction(self, *pairs: tuple[Any, Any]) -> Contrast:
        """One factor's change, compared between two levels of the other. If one is within, that changes."""
        one, other = self.factors.columns
        effect, levels = f"{one} × {other}", dict(zip((one, other), pairs, strict=True))
        changing, across = (other, one) if self._is_within(other) else (one, other)
        cells = [[self._at({changing: c, across: a}) for c in levels[changing]] for a in levels[across]]
        wholes = [self._side(sum(cell.mix.sum(axis=0) for cell in own) != 0) for own in cells]
        names = [f"{levels[changing][1]} − {levels[changing][0]} in {level}" for level in levels[across]]
        if self._is_within(changing):
            return self._compare(effect, names[0], names[1], [_mixed(own, [-1, 1]) for own in cells], wholes)
        return self._compare(effect, names[0], names[1], list(map(_stacked, cells)), wholes, crossed=True)

    def _regression(self, against: pd.Series) -> Contrast:
        side, name = self._side(against.notna()), str(against.name)
        lacking = self._people[1][np.setdiff1d(self._people[0][self._complete], side.subjects)]
        note = f"Not in the regression, as they have no {name}: {listed(lacking)}." if len(lacking) else ""
        return Contrast(name, "", "", "regression", side, side, self._fewest, note=note)

    @property
    def _fewest(self) -> int:
        return MIN_SUBJECTS + bool(len(self.covariates.columns))

    def _compare(
        self,
        effect: str,
        baseline: Any,
        group: Any,
        sides: Sequence[Side],
        wholes: Sequence[Side],
        *,
        crossed: bool = False,
    ) -> Contrast:
        """The most natural way to compare two sides that can have a finding, or else the closest one."""
        first, second = sides
        one, other = first.subjects, second.subjects
        both, alone = np.intersect1d(one, other), np.setxor1d(one, other)
        n_for_first = max((len(other) - len(one) + len(both)) // 2, 0)  # evens the groups' sizes
        unfit = np.setdiff1d(np.union1d(*(whole.subjects for whole in wholes)), np.union1d(one, other))
        base = Contrast(effect, baseline, group, "independent", first, second, self._fewest, crossed)

        def way(kind: Kind, out: tuple[Numbers, Numbers], who: Numbers, fate: str) -> Contrast:
            fates = {fate: who, "set aside, as they do not fit the other factor's levels": unfit}
            said = [f"{why}: {', '.join(map(str, self._people[1][w]))}" for why, w in fates.items() if len(w)]
            note = f"{contrast_name(effect, baseline, group)}: {'; '.join(said)}." if said else ""
            kept = [side.only(np.setdiff1d(side.subjects, o)) for side, o in zip(sides, out, strict=True)]
            return replace(base, kind=kind, first=kept[0], second=kept[1], note=note)

        ways = [way("independent", (both, both), both, "set aside, as they are in both")]
        if len(both) and not crossed:
            shared_out = both[n_for_first:], both[:n_for_first]
            ways.append(way("independent", shared_out, both, "in both, but used in one"))
            if 2 * len(both) >= min(len(one), len(other)):
                ways.insert(0, way("paired", (alone, alone), alone, "set aside, as they are in only one"))
        return min(ways, key=lambda contrast: max(contrast.least_p, ALPHA))


def _mean(rows: Any) -> Array:
    weights: Array = rows / rows.sum(axis=1, keepdims=True)
    return weights


def _mixed(sides: Sequence[Side], weights: Sequence[float]) -> Side:
    """A weighted sum of sides, for the subjects who are in all."""
    subjects, counts = np.unique(np.concatenate([side.subjects for side in sides]), return_counts=True)
    subjects = subjects[counts == len(sides)]
    mix = np.sum([weight * side.only(subjects).mix for side, weight in zip(sides, weights, strict=True)], 0)
    return Side(subjects, mix, np.zeros_like(subjects))


def _stacked(sides: Sequence[Side]) -> Side:
    """Sides as the strata of one, for the subjects who are in only one."""
    subjects = np.concatenate([side.subjects for side in sides])
    strata = np.repeat(np.arange(len(sides)), [len(side.subjects) for side in sides])
    _, rows, counts = np.unique(subjects, return_index=True, return_counts=True)
    rows = rows[counts == 1]
    return Side(subjects[rows], np.vstack([side.mix for side in sides])[rows], strata[rows])
