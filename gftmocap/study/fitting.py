"""Every contrast of a design, fitted to many measures and tested as one family."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.study.body import BodyMap, Scan
from gftmocap.study.contrasts import ALPHA, MIN_SUBJECTS, Contrast, Numbers, Side, least_p
from gftmocap.study.designs import Design
from gftmocap.study.models import Model
from gftmocap.study.permutation import Block, adjusted_p

N_DRAWS = 2000
"""The arrangements of the subjects that a test compares, the real one among them."""

_MANY_EFFECTS = 15
_ESTIMATED, _TESTED, _MOVE, _SPREAD = range(4)  # what a column is for


class Fit(NamedTuple):
    """One contrast on all columns: the measures, the body's moves, and some spreads. NaN where untested.

    `p_body` has a value for each place on the body, and not for each of its columns.
    """

    contrast: Contrast
    first: Array
    second: Array
    effect: Array
    standard_error: Array
    df: Array
    p_floor: Array
    p_adjusted: Array
    p_body: Array


def fit_design(
    design: Design,
    values: Array,
    names: Sequence[str],
    shares: Array,
    spread_shares: Array,
    seed: int,
    body: BodyMap | None = None,
) -> list[Fit]:
    """Fit and test each contrast that has enough subjects, on (rows of the design, measures).

    Args:
        names: The measures'. One that is a covariate, or what is regressed on, is not held against itself.
        shares: Each measure's share of the error rate, up to a factor. With 0 it is only estimated.
        spread_shares: The same for its spread, which with 0 is left out.
    """
    fits, blocks, places = [], [], []
    varied = np.flatnonzero(spread_shares)
    moves = values[:, :0] if body is None else body.moves.reshape(len(values), -1)
    values = np.hstack([values, moves])
    weights = np.concatenate([shares, np.zeros(moves.shape[1]), spread_shares[varied]])
    roles = np.concatenate(
        [np.where(shares > 0, _TESTED, _ESTIMATED), [_MOVE] * moves.shape[1], [_SPREAD] * len(varied)]
    )
    for contrast in design.contrasts:
        if contrast.least_p > ALPHA:
            continue
        first, second = contrast.first.values(values), contrast.second.values(values)
        if contrast.kind == "paired":
            first, second = np.where(np.isnan(first - second), np.nan, [first, second])
        # The spread of a change or about a line is not what anyone means by a group's spread.
        has_spread = contrast.kind != "regression" and contrast.effect in design.factors
        first, second = (
            np.hstack([own, _deviations(own[:, varied], side) if has_spread else own[:, varied] * np.nan])
            for own, side in ((first, contrast.first), (second, contrast.second))
        )
        effect, error, df, floor, p = np.full((5, len(weights)), np.nan)
        fit = Fit(contrast, first, second, effect, error, df, floor, p, np.full(moves.shape[1] // 3, np.nan))
        for rows, columns, model in _models(design, contrast, contrast.rows(first, second), names, roles):
            fit.effect[columns], fit.standard_error[columns] = model.effect, model.standard_error
            n = int(rows[: len(first)].sum())
            fit.df[columns], fit.p_floor[columns] = model.df, least_p(contrast.kind, n, int(rows.sum()) - n)
            subjects, floor = contrast.subjects[rows], fit.p_floor[columns[0]]
            if body is not None and roles[columns[0]] == _MOVE:
                blocks.append(Block(Scan(model, body.bones), subjects, np.full(len(fit.p_body), body.share)))
                places.append((fit.p_body, np.arange(len(fit.p_body)), floor))
            elif roles[columns[0]] != _ESTIMATED:
                blocks.append(Block(model, subjects, weights[columns]))
                places.append((fit.p_adjusted, columns, floor))
        fit.p_floor[np.isnan(fit.effect)] = 1.0
        fits.append(fit)
    # The level does not depend on the number of draws, so many effects make do with as few as a quarter.
    n_draws = max(N_DRAWS * _MANY_EFFECTS // max(len(fits), _MANY_EFFECTS), N_DRAWS // 4)
    found = adjusted_p(blocks, n_draws, np.random.default_rng(seed))
    for (target, columns, floor), p in zip(places, found, strict=True):
        target[columns] = np.maximum(p, floor)
    return fits


def _models(
    design: Design, contrast: Contrast, values: Array, names: Sequence[str], roles: Array
) -> Iterator[tuple[Any, Numbers, Model]]:
    """The rows, the columns and the model of each block whose columns share subjects and covariates."""
    (effect, rest), cells, held = contrast.regressors(), contrast.cells, list(design.held(contrast))
    known = ~np.isnan(values)
    if contrast.kind == "regression" and design.against is not None:
        effect = contrast.first.values(design.against.to_numpy(float)[:, None])[:, 0]
        known[:, : len(names)] &= np.not_equal(names, contrast.effect)
    adjusted = np.tile(roles != _SPREAD, (len(held), 1))  # spreads are compared as they are
    for row, (name, _) in enumerate(held):
        adjusted[row, : len(names)] = np.not_equal(names, name)
    patterns = np.vstack([np.packbits(np.vstack([known, adjusted]), axis=0), roles.astype(np.uint8)]).T.copy()
    kinds = np.unique(patterns.view(f"V{patterns.shape[1]}")[:, 0], return_inverse=True)[1]
    for kind in range(kinds.max() + 1):
        columns = np.flatnonzero(kinds == kind)
        rows, holds = known[:, columns[0]], adjusted[:, columns[0]]
        fewest = contrast.fewest if holds.any() else MIN_SUBJECTS
        if np.bincount(cells[rows], minlength=contrast.n_cells).min() >= fewest:
            nuisance = np.hstack([rest, *(part for (_, part), on in zip(held, holds, strict=True) if on)])
            paired = contrast.kind == "paired"
            own = values[np.ix_(rows, columns)]
            yield rows, columns, Model(own, effect[rows], nuisance[rows], cells[rows], paired=paired)


def _deviations(values: Array, side: Side) -> Array:
    """Brown and Forsythe's distances from the stratum's median, less their bias in a small one."""
    result = np.empty_like(values)
    for stratum in np.unique(side.strata):
        own = values[side.strata == stratum]
        n = (~np.isnan(own)).sum(axis=0)
        median = np.take_along_axis(np.sort(own, axis=0), np.array([(n - 1) // 2, n // 2]), 0).mean(axis=0)
        result[side.strata == stratum] = np.abs(own - median) * np.sqrt(n / np.maximum(n - 1, 1))
    return result
