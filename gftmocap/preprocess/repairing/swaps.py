"""Swaps: the relabelling of left and right that restores continuity and the edges' lengths."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Index, Mask, blocks, excess, steps_around, surprise
from gftmocap.preprocess.repairing.graph import TORN, Recording, spans
from gftmocap.skeleton import mirror_indices
from gftmocap.vectors import length

_EVIDENCE = 6.0


class Swap(NamedTuple):
    """The frames from `start` up to `stop` in which each of these (2, pairs) had the other's label."""

    start: int
    stop: int
    pairs: Index
    gain: float


def undo_swaps(recording: Recording) -> list[Swap]:
    """Find the swaps and undo them, the clearest first."""
    pairs = _twins(recording.names)
    found = []
    for cut in _cuts(recording, pairs):
        for _ in pairs.T:  # several limbs may change at one step, and change back at different ones
            if (swap := _best_swap(recording, pairs, cut)) is None:
                break
            exchange(recording.paths[swap.start : swap.stop], swap.pairs)
            recording.refresh(swap.start, swap.stop, swap.pairs.ravel())
            found.append(swap)
    return found


def exchange(paths: Array, pairs: Index) -> None:
    """Let each of these (2, pairs) points take the other's path."""
    paths[:, pairs.ravel()] = paths[:, pairs[::-1].ravel()]


@lru_cache(maxsize=16)
def _twins(names: tuple[str, ...]) -> Index:
    pairs = [(i, twin) for i, twin in enumerate(mirror_indices(names)) if i < twin]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T


def _cuts(recording: Recording, pairs: Index) -> list[int]:
    """The steps at which a swap may begin or end, the likeliest first."""
    both = recording.breaks[:, pairs[0]] + recording.breaks[:, pairs[1]]
    unseen = np.isnan(both)
    steps, which = np.nonzero((both > 2 * recording.slack) | (unseen & ~np.roll(unseen, -1, axis=0)))
    if not len(steps):
        return []
    total = np.bincount(steps, _suspicion(recording, steps, pairs[:, which]))
    cuts = np.flatnonzero(total > _EVIDENCE / 2)
    return [int(cut) for cut in cuts[np.argsort(-total[cuts], kind="stable")]]


def _suspicion(recording: Recording, steps: Index, pairs: Index) -> Array:
    """What speaks for a change of labels: smoother paths, or else torn edges on coming back from a gap."""
    gains = _cut_gains(recording, steps, pairs)
    back = np.isnan(recording.breaks[steps, pairs]).any(axis=0)
    if back.any():
        torn = recording.edges.strain(recording.paths, steps[back] + 1, pairs[:, back]) > TORN
        gains[back] = _EVIDENCE * torn.any(axis=2).all(axis=0)
    return np.where(gains > 1, gains, 0.0)


def _cut_gains(recording: Recording, steps: Index, pairs: Index) -> Array:
    """How much smoother each of (2, …) pairs of paths becomes if they change labels at its step."""
    noise = recording.noise[pairs].mean(axis=0)
    crossed = length(excess(*steps_around(recording.paths, steps, pairs, pairs[::-1])))
    gain = (surprise(recording.breaks[steps, pairs] / noise) - surprise(crossed / noise)).sum(axis=0)
    return np.where(np.isnan(crossed + recording.breaks[steps, pairs]).any(axis=0), 0.0, gain)


def _best_swap(recording: Recording, pairs: Index, cut: int) -> Swap | None:
    """The swap that starts or ends at this step and gains most, if it gains enough."""
    suspicion = _suspicion(recording, np.full(pairs.shape[1], cut), pairs)
    if suspicion.sum() <= _EVIDENCE / 2:
        return None
    here, best = _cut_gains(recording, np.array([cut]), pairs), None
    for way in (1, -1):
        other = _other_end(recording, pairs[:, suspicion > 0], cut, way)
        start, stop = min(cut, other) + 1, max(cut, other) + 1
        at_end = not 0 <= other < len(recording.breaks)
        there = 0.0 if at_end else _cut_gains(recording, np.array([other]), pairs)
        chosen, gain = _best_pairs(recording, pairs, here + there, suspicion > 0, slice(start, stop))
        gain -= (recording.clock[stop - 1] - recording.clock[start]) / recording.brief
        if chosen.any() and gain > (best.gain if best else _EVIDENCE):
            best = Swap(start, stop, pairs[:, chosen], gain)
    return best


def _other_end(recording: Recording, pairs: Index, cut: int, way: int) -> int:
    """The step, after or before the cut, at which these pairs best change back. An end is a step too."""
    count, labels = len(recording.breaks), np.arange(len(recording.names))
    labels[pairs] = pairs[::-1]
    edges = np.flatnonzero((labels[recording.edges.ends] != recording.edges.ends).any(axis=0))
    ends = recording.edges.ends[:, edges]
    reach = 8 * recording.brief
    while True:
        steps = np.arange(cut + way, min(max(cut + way * reach, -1), count) + way, way)
        frames = steps + (way < 0)
        mended = _strain(recording, frames, edges, ends) - _strain(recording, frames, edges, labels[ends])
        elapsed = np.abs(recording.clock[frames] - recording.clock[frames[0]])
        gain = (np.cumsum(np.nansum(mended, axis=1)) - elapsed) / recording.brief
        inside = (steps >= 0) & (steps < count)
        if not inside[-1] or gain[-1] < gain.max() - _EVIDENCE / 2:
            gain[inside] += _cut_gains(recording, steps[inside, None], pairs[:, None]).sum(axis=1)
            return int(steps[gain.argmax()])
        reach *= 4


def _strain(recording: Recording, frames: Index, edges: Index, ends: Index) -> Array:
    """(frames, edges): the cost of these edges' lengths if they joined these (2, edges) points."""
    usual, spread = recording.edges.usual[edges], recording.edges.spread[edges]
    cost = np.empty((len(frames), len(edges)))
    for block in blocks(*cost.shape):
        cost[block] = surprise((spans(recording.paths[frames[block]], *ends) - usual) / spread)
    return cost


def _best_pairs(
    recording: Recording, pairs: Index, smoother: Array, suspects: Mask, span: slice
) -> tuple[Mask, float]:
    """Which pairs to exchange in these frames, and the gain. An edge ties the choices at its two ends."""
    count, ends = pairs.shape[1], recording.edges.ends
    twin, pair = np.arange(len(recording.names)), np.full(len(recording.names), count)
    twin[pairs], pair[pairs] = pairs[::-1], np.arange(count)
    frames, edges = np.arange(span.start, span.stop), np.arange(ends.shape[1])
    cost = np.zeros((2, 2, len(edges)))
    for block in blocks(len(frames), len(edges)):
        costs = [
            [_strain(recording, frames[block], edges, np.array([a, b])) for b in (ends[1], twin[ends[1]])]
            for a in (ends[0], twin[ends[0]])
        ]
        cost += np.where(np.isnan(costs).any(axis=(0, 1)), 0.0, costs).sum(axis=2)
    chosen = np.append(suspects | (smoother > 0), False)
    flips = np.eye(count + 1, dtype=bool)
    flips[-1] = False
    while True:
        options = (chosen ^ flips).astype(np.intp)
        mended = cost[0, 0] - cost[options[:, pair[ends[0]]], options[:, pair[ends[1]]], edges]
        gains = options[:, :-1] @ smoother + mended.sum(axis=1) / recording.brief
        if gains.max() <= gains[-1] + 1e-9:
            return chosen[:-1], float(gains[-1])
        chosen = options[gains.argmax()].astype(bool)
