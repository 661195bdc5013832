"""Westfall and Young's step-down p-values, over every column of every effect of a study at once.

The signs of each subject's residuals are flipped (a wild bootstrap). Independent subjects also have their
residuals permuted, as by Freedman and Lane, and the larger p-value counts. Permuting is exact if the groups
are alike in every way, and flipping allows for one of them varying more. A subject has one sign and one place
in a draw, whatever the effect, so that effects which share subjects stay as related as they are in the data.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array
from gftmocap.study.body import Scan
from gftmocap.study.models import Model

_CHUNK = 100  # draws at a time, which keeps a model's scores in the processor's cache
_TIE = 1e-4  # scores this close count as equal, and so against a finding


class Block(NamedTuple):
    """A model, the numbers of its subjects, and each of its columns' share of the error rate."""

    model: Model | Scan
    subjects: NDArray[np.intp]
    weights: Array


def adjusted_p(blocks: Sequence[Block], n_draws: int, rng: np.random.Generator) -> list[Array]:
    """For each block, its columns' p-values; NaN where a column is untestable or has no share.

    `n_draws` of each kind are compared, the data among them. If there are fewer sign patterns, each is used.
    """
    if not blocks:
        return []
    ends = np.cumsum([len(block.weights) for block in blocks])
    shares = np.concatenate([np.where(block.model.testable, block.weights, 0) for block in blocks])
    offsets = np.log(np.where(shares > 0, shares / (shares.max() or 1), 1))
    observed = np.concatenate([block.model.evidence() for block in blocks]) + offsets
    tested = np.flatnonzero(shares > 0)
    rising = tested[np.argsort(observed[tested], kind="stable")]
    place = np.full(len(shares), len(rising))  # the row of each column's scores; the last is for the untested
    place[rising] = np.arange(len(rising))
    parts = list(
        zip(blocks, np.split(place, ends[:-1]), np.split(offsets.astype("f4"), ends[:-1]), strict=True)
    )
    people = np.unique(np.concatenate([block.subjects for block in blocks]))
    bars = (observed[rising, None] - _TIE).astype(np.float32)

    p = np.zeros(len(rising))
    for flip in (True,) if all(block.model.paired for block in blocks) else (False, True):
        draws, beaten = _draws(len(people), flip, n_draws, rng.spawn(1)[0]), np.ones(len(rising))
        for start in range(0, len(draws), _CHUNK):
            chunk = draws[start : start + _CHUNK]
            scores = np.empty((len(rising) + 1, len(chunk)), np.float32)
            for (model, subjects, _), rows, offset in parts:
                own = chunk[:, np.searchsorted(people, subjects)]
                signed = flip or model.paired
                scores[rows] = model.surprise(np.sign(own) if signed else own, flip=signed) + offset[:, None]
            beaten += np.count_nonzero(_running_max(scores[:-1]) >= bars, axis=1)
        p = np.maximum(p, beaten / (len(draws) + 1))
    result = np.full(len(shares), np.nan)
    result[rising[::-1]] = np.maximum.accumulate(p[::-1])
    return np.split(result, ends[:-1])


def _running_max(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """`np.maximum.accumulate` down the rows, in place and several times as fast, by stretches of rows."""
    step = max(int(np.sqrt(len(scores))), 1)
    for row in range(1, step):
        later = scores[row::step]
        np.maximum(later, scores[row - 1 :: step][: len(later)], out=later)
    for start in range(step, len(scores), step):
        np.maximum(scores[start : start + step], scores[start - 1], out=scores[start : start + step])
    return scores


def _draws(n: int, flip: bool, count: int, rng: np.random.Generator) -> Array:
    """The rearrangements other than the data: a number for each subject, of which sign or order is used."""
    if flip and n - 1 <= np.log2(count):  # flipping every sign changes nothing, so half of the patterns do
        return 1.0 - 2 * (np.arange(1, 2 ** (n - 1))[:, None] >> np.arange(n) & 1)
    return rng.standard_normal((count - 1, n))
