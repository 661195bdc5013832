"""Jumps: stretches that a point enters by one break and leaves by another that undoes it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Index, Mask, excess, steps_around, surprise
from gftmocap.preprocess.repairing.graph import LOOSE, Recording
from gftmocap.preprocess.repairing.interpolating import gaps_of
from gftmocap.vectors import dot, length

_EVIDENCE = 1.45
_AROUND = np.arange(-4, 5)


class Jump(NamedTuple):
    """The frames from `start` up to `stop` in which a point is wrong."""

    start: int
    stop: int
    point: int


def excursions(recording: Recording) -> list[Jump]:
    """The jumps of up to a second whose removal gains enough, in continuity and in the edges' lengths.

    A punch also goes out and comes back, but taking it away would break the arm's bones, not mend them.
    """
    points, steps = np.nonzero(recording.broken.T)
    out, back = _within(points * 2 * (len(recording.paths) + recording.second) + steps, recording.second)
    if not len(out):
        return []
    offsets = excess(*steps_around(recording.paths, steps, points, points))
    size, mismatch = length(offsets[out] - offsets[back]) / 2, length(offsets[out] + offsets[back])
    undone = mismatch < size
    out, back, mismatch = out[undone], back[undone], mismatch[undone]
    if not len(out):
        return []
    point, ends = points[out], steps[np.array([out, back])]
    inside, away = ends + np.array([[1], [0]]), np.array([offsets[out], -offsets[back]])
    # Where points hop, a flicker is often mere noise, and two breaks far apart may cancel by chance.
    chance = np.interp((ends[1] - ends[0]) / recording.brief, [0, 0.6, 1, 2], [0.9, 0, 0, 1.5])
    gain = _gain(recording, point, ends, inside, away, mismatch) - chance * recording.hopping**2
    found: list[Jump] = []
    taken: set[int] = set()
    for i in np.argsort(-gain, kind="stable")[: np.count_nonzero(gain > _EVIDENCE)].tolist():
        if taken.isdisjoint(used := range(out[i], back[i] + 1)):
            taken.update(used)
            found.append(Jump(int(ends[0, i]) + 1, int(ends[1, i]) + 1, int(point[i])))
    return found


def stubs(recording: Recording) -> list[Jump]:
    """Jumps whose way back is not seen: a few frames between a break and a gap or an end.

    With one break to go by, they need more evidence.
    """
    steps, points = np.nonzero(recording.broken)
    if not len(steps):
        return []
    clock, count = recording.clock, len(recording.paths)
    unseen = np.ones((len(recording.names), count + 2), dtype=bool)
    unseen[:, 1:-1] = np.isnan(recording.paths[..., 0].T)
    lost = np.flatnonzero(unseen)
    origins = points * (count + 2) + 1
    after = np.searchsorted(lost, origins + steps)
    starts, stops = lost[after - 1] - origins + 1, lost[after] - origins
    since, until = clock[steps + 1] - clock[starts], clock[stops - 1] - clock[steps]
    brief = (2 * np.minimum(since, until) <= recording.brief + 1) & (since != until)
    if not brief.any():
        return []
    steps, points, starts, stops, early = (
        values[brief] for values in (steps, points, starts, stops, since < until)
    )
    before, step, beyond = steps_around(recording.paths, steps, points, points)
    away = excess(before, step, beyond) * np.where(early, -1, 1)[:, None]
    speed = length(np.where(early[:, None], beyond, before))
    sure = (
        _gain(recording, points, steps[None], (steps + ~early)[None], away[None], speed / 2) > _EVIDENCE + 2
    )
    found = np.transpose([np.where(early, starts, steps + 1), np.where(early, steps + 1, stops), points])
    return [Jump(*jump) for jump in found[sure].tolist()]


def _gain(
    recording: Recording, points: Index, steps: Index, inside: Index, away: Array, doubt: Array
) -> Array:
    """The gain from taking back the offsets `away`, made at (breaks, jumps) steps, in the frames `inside`."""
    hop = 2 * recording.slack * recording.hopping
    noise = np.sqrt(_roughness(recording, steps, points) + doubt**2 + hop**2)
    mended = _mended(recording, points, inside, 2 * steps + 1 - inside, away)
    return surprise(length(away.mean(axis=0)) / noise) + np.maximum(mended / 4, -1)


def _within(times: Index, reach: int) -> tuple[Index, Index]:
    """The index pairs of sorted times that are at most `reach` apart."""
    partners = np.searchsorted(times, times + reach, side="right") - np.arange(len(times)) - 1
    first = np.repeat(np.arange(len(times)), partners)
    return first, first + 1 + np.arange(len(first)) - (np.cumsum(partners) - partners)[first]


def _roughness(recording: Recording, ends: Index, points: Index) -> Array:
    """The mean square of each point's other breaks around these (breaks, jumps) steps."""
    near = np.concatenate(ends[..., None] + _AROUND, axis=1)
    others = (near != ends[..., None]).all(axis=0) & (near >= 0) & (near < len(recording.breaks))
    sizes = np.fmax(recording.breaks[near * others, points[:, None]], 0.0) * others
    return np.asarray(dot(sizes, sizes) / near.shape[1])


def _mended(recording: Recording, points: Index, wrong: Index, beside: Index, offsets: Array) -> Array:
    """How much better a point's edges fit in the `wrong` frames once the offsets are taken off.

    Where edges waver, their length in the frames `beside` says as much as their usual one.
    """
    edges, paths = recording.edges, recording.paths
    own = edges.of[points]
    others = edges.others(points)
    inside, outside = (
        paths[frames, points][:, :, None] - paths[frames[..., None], others] for frames in (wrong, beside)
    )
    right = (edges.usual[own] + length(outside)) / 2
    now, then = surprise(
        (length(np.array([inside, inside - offsets[:, :, None]])) - right) / edges.spread[own]
    )
    gains = np.where(np.isnan(now - then) | (own < 0), 0.0, now - then).mean(axis=0)
    return np.asarray(gains.sum(axis=1) / np.sqrt(np.maximum((own >= 0).sum(axis=1), 1)))


def companions(recording: Recording, wrong: Mask) -> list[Jump]:
    """Points that left or came back with a wrong one, the same way, which their own edges may not show."""
    found, broken = [], recording.broken
    for start, stop, point in np.transpose(gaps_of(wrong)).tolist():
        steps = np.array(
            [s for s in (start - 1, stop - 1) if 0 <= s < len(broken) and broken[s, point]], np.intp
        )
        others = np.flatnonzero(broken[steps].all(axis=0) & ~wrong[start:stop].all(axis=0))
        if len(steps) and 0 < len(others) < broken.shape[1] / 2:
            points = np.append(others, point)
            offsets = excess(*steps_around(recording.paths, steps[:, None], points, points))
            theirs, own = offsets[:, :-1], offsets[:, -1:]
            alike = (dot(theirs, own) > np.maximum(0.9 * length(theirs), length(own) / 3) * length(own)).all(
                axis=0
            )
            found += [Jump(start, stop, other) for other in others[alike].tolist()]
    return found


def moved_back(recording: Recording, jump: Jump) -> tuple[Array, float]:
    """A jumped point's own path less its offset, and its error, which is small if it moved rightly."""
    start, stop, point = jump
    paths, edges, where = recording.paths, recording.edges, np.full(2, point)
    before, step, after = steps_around(paths, np.array([start - 1, stop - 1]), where, where)
    out, back = step - (before + after) / 2
    path = (
        paths[start:stop, point] - out + np.arange(stop - start)[:, None] * (out + back) / (stop - start - 1)
    )
    own = edges.own(point)
    lengths = length(paths[start:stop, edges.ends[:, own].sum(axis=0) - point] - path[:, None])
    strain = np.fmax(np.abs(lengths - edges.usual[own]) - LOOSE * edges.spread[own], 0.0)
    rough = recording.breaks[start : stop - 1, point].mean() + recording.jitter[point]
    return path, float(length(out + back) / 2 + rough + strain.mean(axis=0).max(initial=0.0))
