"""Learning a loop from signals that each hold one cycle or many."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gftmocap.matching.loop import NODES, Lap, Loop, Winding, lengths
from gftmocap.matching.tables import Wide

TEACHERS = 10  # signals that seeds are tried on
SEEDED = 4
ROUNDS = 3
LONGER = 0.6  # what a seed e times as long must save in cost
SAMPLES = 256


def at_frames(signal: Wide, frames: Wide) -> Wide:
    """Linear interpolation along the first axis."""
    before = np.clip(frames.astype(int), 0, max(len(signal) - 2, 0))
    share = (frames - before)[:, None]
    return np.asarray(signal[before] * (1 - share) + signal[np.minimum(before + 1, len(signal) - 1)] * share)


def evenly(signal: Wide, weights: Wide, count: int) -> Wide:
    """So many points from the first to the last, the same way apart."""
    way = np.append(0, np.cumsum(lengths(np.diff(signal, axis=0) * weights) + 1e-12))
    return at_frames(signal, np.interp(np.linspace(0, way[-1], count), way, np.arange(len(way))))


def _seeds(signal: Wide, weights: Wide) -> Iterator[Wide]:
    """The whole signal, and a stretch of each length after which it nearly repeats itself."""
    yield evenly(signal, weights, NODES + 1)[:-1]
    count = int(np.clip(len(signal) // 2, SAMPLES // 2, 4 * SAMPLES))
    path = evenly(signal, weights, count)
    moves = np.gradient(path * weights, axis=0)
    moves /= lengths(moves)[:, None] + 1e-18
    alike = moves @ moves.T
    lags = np.arange(int(0.9 * count))
    echo = np.array([alike.diagonal(lag).sum() / (count - lag / 2) for lag in lags])
    peaks = 1 + np.flatnonzero((echo[1:-1] > echo[:-2]) & (echo[1:-1] >= echo[2:]))
    peaks = peaks[(np.minimum.accumulate(echo)[peaks] < 0) & (echo[peaks] > 0)]
    for lag in peaks[echo[peaks] >= echo[peaks].max(initial=0) / 2][:2]:
        repeated = np.convolve(alike.diagonal(lag), np.ones(min(lag, count - lag)), "same")
        gaps = lengths((path[lag:] - path[:-lag]) * weights)
        start = int((repeated / lag - gaps / (np.sqrt(path.var(axis=0) @ weights**2) + 1e-18)).argmax())
        yield evenly(path[start : start + lag + 1], weights, NODES + 1)[:-1]


def _best_side(loop: Loop, sides: Sequence[Wide]) -> tuple[Wide, Winding]:
    winding = loop.align(*sides)
    return sides[winding.version], winding


def _averaged(loop: Loop, wound: Sequence[tuple[Wide, Winding]]) -> Loop:
    """The mean of the signals' laps, with each channel weighted by signal / (signal + residual)."""
    own = [np.array([lap.by_node(at_frames(s, lap.frames)) for lap in w.laps]) for s, w in wound]
    mean = np.mean([np.median(laps, axis=0) for laps in own], axis=0)
    about = mean - mean.mean(axis=0)
    residual = np.mean(
        [
            np.median((laps / w.gain - about).var(axis=1), axis=0)
            for laps, (_, w) in zip(own, wound, strict=True)
        ],
        axis=0,
    )
    weights = about.var(axis=0) / (about.var(axis=0) + residual + 1e-3 * about.var(axis=0).max() + 1e-18)
    return Loop(evenly(mean, weights, NODES + 1)[:-1], weights)


def _from_home(loop: Loop, windings: Sequence[Winding]) -> Loop:
    """The loop from the node at which most signals start and end."""
    ends = np.array([winding.phase[[0, -1]] for winding in windings]).ravel()
    votes = np.exp(4 * np.cos(2 * np.pi * (ends - np.arange(NODES)[:, None]) / NODES)).sum(axis=1)
    return Loop(np.roll(loop.nodes, -int(votes.argmax()), axis=0), loop.weights) if loop.closed else loop


def learn_loop(signals: Sequence[Sequence[Wide]]) -> Loop:
    """The loop that these smooth signals wind round most cheaply.

    Each comes as a list of versions (frames, channels), such as itself and its mirror image, of which the one
    that fits best counts.
    """
    def some(count: int) -> list[Sequence[Wide]]:
        return [signals[i] for i in np.unique(np.linspace(0, len(signals) - 1, count).round().astype(int))]

    ones, teachers = np.ones(signals[0][0].shape[1]), some(TEACHERS)
    seeds = [Loop(nodes, ones) for sides in some(SEEDED) for nodes in _seeds(sides[0], ones)]

    def cost(seed: Loop) -> float:
        costs = [_best_side(seed, sides)[1].cost for sides in some(SEEDED + 1)]
        return float(np.mean(costs) + LONGER * np.log(seed.spacing))

    loop = min(seeds, key=cost)
    for _ in range(ROUNDS):
        wound = [_best_side(loop, sides) for sides in teachers]
        loop = _averaged(loop, wound)
        loop = _from_home(loop, [loop.align(side) for side, _ in wound])
    return loop
