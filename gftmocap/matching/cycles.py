"""Learning a loop from signals that each hold one cycle or many."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from gftmocap.matching.laps import NODES, Lap, Winding, lengths, midmean, way_moved
from gftmocap.matching.loop import Loop
from gftmocap.matching.tables import Wide

T = TypeVar("T")

_SEEDED, _AVERAGED = 5, 12  # the most signals that give and try seeds, and that are averaged
_ROUNDS = 3
_LONGER = 0.6  # what a seed e times as long must save in cost
_FAINTEST = 0.1  # the least autocorrelation of a period
_SAMPLES = 128, 1024  # the fewest and the most in which a signal is searched for a period


def some_of(items: Sequence[T], count: int) -> list[T]:
    """At most so many, evenly spread."""
    return [items[row] for row in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def _at(signal: Wide, frames: Wide) -> Wide:
    before = frames.astype(int)
    share = (frames - before)[:, None]
    return np.asarray(signal[before] * (1 - share) + signal[np.minimum(before + 1, len(signal) - 1)] * share)


def _evenly(path: Wide, weights: Wide) -> Loop:
    return Loop(_at(path, Lap.through(way_moved(path * weights)).frames[:-1]), weights)


def _seeds(signal: Wide) -> Iterator[Loop]:
    """The whole signal, and a stretch of each length after which it nearly repeats itself."""
    ones, way = np.ones(signal.shape[1]), way_moved(signal)
    yield _evenly(signal, ones)
    count = int(np.clip(len(signal) // 2, *_SAMPLES))
    path = _at(signal, np.interp(np.linspace(0, way[-1], count), way, np.arange(len(way))))
    moves = np.gradient(path, axis=0)
    moves /= lengths(moves)[:, None] + 1e-18
    alike, radius = moves @ moves.T, np.sqrt(path.var(axis=0).sum()) + 1e-18
    echo = np.array([alike.trace(lag) / (count - lag / 2) for lag in range(count - count // 10)])
    peaks = 1 + np.flatnonzero((echo[1:-1] > echo[:-2]) & (echo[1:-1] >= echo[2:]))
    peaks = peaks[(np.minimum.accumulate(echo)[peaks] < 0) & (echo[peaks] > _FAINTEST)]
    for lag in peaks[echo[peaks] >= echo[peaks].max(initial=0) / 2][:2]:
        repeated = np.convolve(alike.diagonal(lag), np.ones(min(lag, count - lag)), "same") / lag
        start = int((repeated - lengths(path[lag:] - path[:-lag]) / radius).argmax())
        yield _evenly(path[start : start + lag + 1], ones)


def _averaged(signals: Sequence[Wide], windings: Sequence[Winding]) -> Loop:
    """The mean of the signals' laps, with each channel weighted by signal / (signal + residual).

    Where a signal does not get to a node, its end stands in. So a stretch that few signals show shrinks, and
    does not jump to the offset of those few.
    """
    own = []
    for signal, winding in zip(signals, windings, strict=True):
        laps = winding.laps or [winding.attempt]
        values = np.array([lap.by_node(_at(signal, lap.frames)) for lap in laps])
        known = np.array([lap.by_node(lap.shown) for lap in laps])
        own.append(np.where(known[..., None], values, midmean(values, 1.0 * known)))
    mean = np.mean([np.median(laps, axis=0) for laps in own], axis=0)
    residuals = [
        np.median((laps / winding.gain - mean).var(axis=1), axis=0)
        for laps, winding in zip(own, windings, strict=True)
    ]
    power = mean.var(axis=0)
    return _evenly(mean, power / (power + np.mean(residuals, axis=0) + 1e-3 * power.max() + 1e-18))


def _from_home(loop: Loop, signals: Sequence[Wide]) -> Loop:
    """The loop from the node at which most signals start and end."""
    ends = np.ravel([loop.align(signal)[0].phase[[0, -1]] for signal in signals])
    votes = np.exp(4 * np.cos(2 * np.pi * (ends - np.arange(NODES)[:, None]) / NODES)).sum(axis=1)
    return Loop(np.roll(loop.nodes, -int(votes.argmax()), axis=0), loop.weights) if loop.closed else loop


def learn_loop(signals: Sequence[Sequence[Wide]], *, cut: bool = False) -> Loop:
    """The loop that some smooth signals wind round most cheaply.

    The cheapest seed is aligned with the signals and replaced by their mean, in turn.

    Args:
        signals: Each is a list of versions (frames, channels), such as itself and its mirror image, of which
            the one that fits best counts.
        cut: Whether each signal holds one cycle, even if that repeats itself.

    Examples:
        >>> phase = np.linspace(0, 6 * np.pi, 180)
        >>> circles = np.column_stack([np.cos(phase), np.sin(phase)])
        >>> loop = gm.matching.learn_loop([[circles]])
        >>> len(loop.align(circles[:120])[0].laps)
        2
    """
    seeded, averaged = some_of(signals, _SEEDED), some_of(signals, _AVERAGED)

    def cost(seed: Loop) -> float:
        costs = [min(winding.cost for winding in seed.align(*versions, refits=0)) for versions in seeded]
        return float(np.mean(costs) + _LONGER * np.log(seed.spacing))

    loop = min((seed for own in seeded for seed in islice(_seeds(own[0]), 1 if cut else None)), key=cost)
    for turn in range(_ROUNDS):
        windings = [min(loop.align(*versions), key=lambda winding: winding.cost) for versions in averaged]
        chosen = [versions[winding.version] for versions, winding in zip(averaged, windings, strict=True)]
        loop = _averaged(chosen, windings)
        if turn < _ROUNDS - 1:
            loop = _from_home(loop, chosen)
    return loop
