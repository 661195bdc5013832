"""Jumps: stretches in which a point is somewhere else."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array, runs
from gftmocap.preprocess.repairing.continuity import Index, Mask, blocks, excess, steps_around, surprise
from gftmocap.preprocess.repairing.graph import Recording
from gftmocap.vectors import length

_EVIDENCE = 2.5
_LOOSE, _TORN = 2.5, 6.0
_AROUND = np.arange(-4, 5)


class Jump(NamedTuple):
    """The frames from `start` up to `stop` in which a point is wrong."""

    start: int
    stop: int
    point: int


def excursions(recording: Recording) -> list[Jump]:
    """Where a point leaves its path by one break, and returns by another that undoes it."""
    breaks, paths = recording.breaks, recording.paths
    points, steps = np.nonzero((breaks > recording.slack).T)
    if len(steps) < 2:
        return []
    keep = breaks[steps, points] > 2 * recording.noise[points]
    points, steps = points[keep], steps[keep]
    key = points * (len(paths) + 4 * recording.brief) + steps
    partners = np.searchsorted(key, key + 4 * recording.brief, side="right") - np.arange(len(key)) - 1
    out = np.repeat(np.arange(len(key)), partners)
    back = out + 1 + np.arange(len(out)) - np.repeat(np.cumsum(partners) - partners, partners)
    offsets = excess(*steps_around(paths, steps, points, points))
    size, mismatch = length(offsets[out] - offsets[back]) / 2, length(offsets[out] + offsets[back])
    keep = mismatch < size
    out, back, size, mismatch = out[keep], back[keep], size[keep], mismatch[keep]
    if not len(out):
        return []
    point, first, last = points[out], steps[out], steps[back]
    near = np.concatenate([first[:, None] + _AROUND, last[:, None] + _AROUND], axis=1)
    others = (near != first[:, None]) & (near != last[:, None]) & (near >= 0) & (near < len(breaks))
    rough = np.fmax(breaks[near * others, point[:, None]], 0.0) * others
    noise = (rough**2).mean(axis=1) + recording.noise[point] ** 2 + (mismatch / 2) ** 2 + recording.slack**2
    mended = _mended(
        recording,
        np.r_[first + 1, last],
        np.r_[first, last + 1],
        np.r_[point, point],
        np.r_[offsets[out], -offsets[back]],
    )
    gain = (
        surprise(size / np.sqrt(noise))
        + np.clip(mended.reshape(2, -1).mean(axis=0), -_EVIDENCE, 2 * _EVIDENCE)
        - (last - first) / (2 * recording.brief)
    )
    found: list[Jump] = []
    taken: set[int] = set()
    for i in np.argsort(-gain, kind="stable")[: np.count_nonzero(gain > _EVIDENCE)].tolist():
        if taken.isdisjoint((out[i], back[i])):
            taken.update(range(out[i], back[i] + 1))
            found.append(Jump(int(first[i]) + 1, int(last[i]) + 1, int(point[i])))
    return found


def _mended(recording: Recording, frames: Index, beside: Index, points: Index, offsets: Array) -> Array:
    """How much better each point's edges fit in a frame once its offset is taken off.

    Where edges waver, their length in the frame `beside` says as much as their usual one.
    """
    edges, paths, own = recording.edges, recording.paths, recording.edges.of[points]
    others = (edges.ends[0, own] + edges.ends[1, own] - points[:, None]) * (own >= 0)
    spans, sound = (paths[at, points][:, None] - paths[at[:, None], others] for at in (frames, beside))
    right = (edges.usual[own] + length(sound)) / 2
    now, then = surprise((length(np.array([spans, spans - offsets[:, None]])) - right) / edges.spread[own])
    return np.asarray(
        ((now - then) * (own >= 0)).sum(axis=1) / np.sqrt(np.maximum((own >= 0).sum(axis=1), 1))
    )


def moved_back(recording: Recording, jump: Jump) -> tuple[Array, float]:
    """A jumped point's own path less its offset, and its error, which is small if it moved rightly."""
    start, stop, point = jump
    where = np.full(2, point)
    before, step, after = steps_around(recording.paths, np.array([start - 1, stop - 1]), where, where)
    out, back = step - (before + after) / 2
    path = recording.paths[start:stop, point] - np.linspace(out, -back, stop - start)
    edges = recording.edges
    own = edges.of[point][edges.of[point] >= 0]
    others = recording.paths[start:stop, edges.ends[:, own].sum(axis=0) - point]
    strain = np.fmax(
        np.abs(length(others - path[:, None]) - edges.usual[own]) - _LOOSE * edges.spread[own], 0.0
    )
    inner = recording.breaks[start : stop - 1, point]
    error = (
        recording.noise[point] + length(out + back) / 2 + inner.mean() + strain.mean(axis=0).max(initial=0.0)
    )
    return path, float(error)


def stray_ends(recording: Recording) -> tuple[int, int]:
    """The first frame and the stop that leave out brief ends in which much of the body is elsewhere."""
    clock, breaks, edge = recording.clock, recording.breaks, (recording.brief + 1) // 2
    since, until = clock[1:] - clock[0], clock[-1] - clock[:-1]
    steps = np.flatnonzero(np.minimum(since, until) <= edge)
    steps = steps[(breaks[steps] > _TORN * recording.slack).any(axis=1)]
    if not len(steps):
        return 0, len(clock)
    points, early = np.arange(breaks.shape[1]), (since - until)[steps] + (2 * steps + 1) / len(breaks) < 1
    before, _, after = steps_around(recording.paths, steps[:, None], points, points)
    speed = length(np.where(early[:, None, None], after, before))
    torn = breaks[steps] > np.maximum(_TORN * recording.slack, _LOOSE * (speed + recording.noise))
    stray = 5 * torn.sum(axis=1) > (~np.isnan(breaks[steps])).sum(axis=1)
    return int(steps[stray & early].max(initial=-1)) + 1, int(
        steps[stray & ~early].min(initial=len(breaks))
    ) + 1


def strained(recording: Recording, known: Mask) -> list[Jump]:
    """Where a point's edges leave their lengths, for however long and however it got there.

    Positions that are `known` to be wrong strain no edge.
    """
    edges, paths = recording.edges, recording.paths
    strain = np.zeros((len(paths), len(edges.usual) + 1), dtype=np.float32)
    strain[:, -1] = np.nan
    for block in blocks(*strain.shape):
        poses = np.where(known[block, :, None], np.nan, paths[block]) if known[block].any() else paths[block]
        spans = poses.take(edges.ends[0], axis=1) - poses.take(edges.ends[1], axis=1)
        strain[block, :-1] = np.abs(length(spans) - edges.usual) / edges.spread
    over = np.asarray((strain > _TORN).any(axis=0))
    found = []
    for point in np.flatnonzero(
        2 * over[edges.of].sum(axis=1) >= np.maximum((edges.of >= 0).sum(axis=1), 1)
    ).tolist():
        own = edges.of[point][edges.of[point] >= 0]
        weight = edges.weight(own)
        mine = strain[:, own]
        seen = ~np.isnan(mine) @ weight
        torn, loose = (mine > _TORN) @ weight, (mine > _LOOSE) @ weight
        core = 2 * torn >= np.maximum(seen, 1e-300)
        if not core.any():
            continue
        sizes = recording.breaks[:, point]
        broken = sizes > max(recording.slack, 2 * recording.noise[point])
        cuts = np.concatenate([[0], np.flatnonzero(broken | np.isnan(sizes)) + 1, [len(paths)]])
        wrong = np.zeros(len(paths), dtype=bool)
        for piece in np.flatnonzero(
            2 * np.add.reduceat(core, cuts[:-1], dtype=np.intp) > np.diff(cuts)
        ).tolist():
            start, stop = cuts[piece : piece + 2]
            wrong[start:stop] = (start > 0 and broken[start - 1]) or (stop < len(paths) and broken[stop - 1])
        alone = (4 * torn > 3 * seen) & ((~np.isnan(mine)).sum(axis=1) > 1)
        if alone.any():
            for start, stop in runs(2 * loose > seen):
                wrong[start:stop] |= alone[start:stop].any()
        found += [Jump(start, stop, point) for start, stop in runs(wrong)]
    return found
