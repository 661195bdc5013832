"""What a recording shows of itself: its size, when it moves, its steady edges and its noise."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Index, Mask, blocks, break_sizes, quantiles
from gftmocap.skeleton import bones, mirror_pairs
from gftmocap.vectors import dot, length

BRIEF_S = 0.25
"""The time over which a body is judged to move, and a fault to be brief."""

LOOSE, TORN = 2.5, 6.0
"""How many times its spread an edge is off its length when it is doubtful, and when it is surely wrong."""

_COARSE_HZ = 30.0
_SLACK = 0.05
_USUAL = 0.7
_SAMPLE = 60_000
_EDGES_EACH = 4


@dataclass(frozen=True)
class Edges:
    """Pairs of points at a steady distance.

    Attributes:
        ends: (2, edges), the points.
        usual: Their median distance.
        spread: How far it usually is from that.
        of: (points, most), each point's edges, padded with -1.
        bone: Which are bones of the skeleton.
    """

    ends: Index
    usual: Array
    spread: Array
    of: Index
    bone: Mask

    def own(self, point: int) -> Index:
        """One point's edges."""
        return np.asarray(self.of[point][self.of[point] >= 0])

    def others(self, points: Index) -> Index:
        """(…, most): the far ends of these points' edges, padded with the point itself."""
        own, points = self.of[points], points[..., None]
        return np.where(own < 0, points, self.ends[0, own] + self.ends[1, own] - points)

    def strain(self, paths: Array, frames: Index, points: Index) -> Array:
        """(…, most): by how many spreads each point's edges are off their lengths in its frame."""
        own = self.of[points]
        reach = paths[frames, points][..., None, :] - paths[frames[..., None], self.others(points)]
        return np.where(own < 0, np.nan, np.abs(length(reach) - self.usual[own]) / self.spread[own])


class Recording:
    """Paths under repair, which change in place, and the measures by which they are judged.

    Every measure comes from the frames in which the body moves, so that standing changes none of them.
    """

    def __init__(self, paths: Array, names: tuple[str, ...], rate: float) -> None:
        self.paths, self.names, self.rate = paths, names, rate
        self.brief = max(round(BRIEF_S * rate), 1)
        self.stride = max(round(rate / _COARSE_HZ), 1)
        self.second = max(round(rate), 1)

    @cached_property
    def breaks(self) -> Array:
        """(frames − 1, points): by how much each step breaks its point's path."""
        return break_sizes(self.paths)

    @cached_property
    def broken(self) -> Mask:
        """The breaks that are more than noise."""
        large = self.breaks > self.slack
        return large & (self.breaks > 2 * self.noise) if large.any() else large

    def refresh(self, start: int, stop: int, points: Index) -> None:
        """Bring `breaks` up to date after these points changed in these frames."""
        first, last = max(start - 2, 0), min(stop + 1, len(self.breaks))
        margin = min(first, 1)
        sizes = break_sizes(self.paths[first - margin : last + 2, points])
        self.breaks[first:last, points] = sizes[margin : margin + last - first]

    @cached_property
    def size(self) -> float:
        """The median distance between two points, about 0.65 m on an adult; 0 for a lone point."""
        flat = self.paths.reshape(len(self.paths), -1)
        changing = np.flatnonzero(((flat[1:] > flat[:-1]) | (flat[1:] < flat[:-1])).any(axis=1))
        apart = self._apart(evenly(changing if len(changing) else np.arange(len(flat)), self._sample // 10))
        apart = apart[apart > 0]
        return float(np.partition(apart, len(apart) // 2)[len(apart) // 2]) if len(apart) else 0.0

    @property
    def _sample(self) -> int:
        """How many frames the distances between all points are taken from."""
        return min(max(_SAMPLE // len(self.names) ** 2, 24), 200)

    @cached_property
    def is_sound(self) -> bool:
        """A quick look that spares most clean skeletons the rest: smooth, whole, and with steady bones."""
        paths, (a, b) = self.paths, np.nonzero(np.triu(_bones(self.names)))
        if len(a) < len(self.names) - 1:
            return False
        for block in blocks(len(paths) - 2, len(self.names)):
            bends = np.diff(paths[block.start : block.stop + 2], 2, axis=0)
            squares = dot(bends, bends)
            # A break bends the path twice running, or once at an end.
            twice = np.minimum(squares[1:], squares[:-1]).max(initial=0.0)
            if not max(twice, squares[[0, -1]].max()) <= self.slack**2 or np.isnan(squares.sum()):
                return False
        poses = paths[:: max(self.brief // 8, 1)]
        lengths = [spans(poses[block], a, b) for block in blocks(len(poses), len(a))]
        return bool(np.ptp(np.concatenate(lengths), axis=0).max() < self.slack)

    @property
    def slack(self) -> float:
        """How far skin and tracking let a sound point stray, about 3 cm. Nothing smaller is a fault."""
        return _SLACK * self.size

    @cached_property
    def moving(self) -> Index:
        """The frames into which and out of which some point travels; all that are seen, if those are few."""
        count, width = self.paths.shape[:2]
        moves = np.empty(count + self.brief, dtype=bool)
        for block in blocks(len(moves), width):
            frames = np.arange(block.start, block.stop)
            travel = (
                self.paths[np.minimum(frames, count - 1)] - self.paths[np.maximum(frames - self.brief, 0)]
            )
            moves[block] = (length(travel) > self.slack).any(axis=1)
        found = np.flatnonzero(moves[:count] & moves[self.brief :])
        return found if len(found) > 3 * self.brief else np.arange(count)

    @cached_property
    def clock(self) -> Index:
        """Each frame's number, where the pose that is held at either end counts as one frame."""
        count = len(self.paths)
        first, last = self._held(self.paths) - 1, count - self._held(self.paths[::-1])
        return np.clip(np.arange(count), first, last) if first < last else np.arange(count)

    def _held(self, paths: Array) -> int:
        for block in blocks(*paths.shape[:2]):
            if (left := (length(paths[block] - paths[0]) > self.slack).any(axis=1)).any():
                return int(block.start + left.argmax())
        return len(paths)

    @cached_property
    def jitter(self) -> Array:
        """For each point, the size of break that it makes all the time."""
        return np.fmax(quantiles(self.breaks[np.minimum(self.moving, len(self.breaks) - 1)], _USUAL), 0.0)

    @cached_property
    def wobble(self) -> Array:
        """The jitter at the recording's own rate or at the coarse one, where resampling cannot hide it."""
        if (coarse := self.coarse) is None:
            return self.jitter
        frames = np.minimum(self.moving[:: self.stride] // self.stride, len(coarse.breaks) - 1)
        return np.fmax(self.jitter, quantiles(coarse.breaks[frames], _USUAL))

    @property
    def noise(self) -> Array:
        """The wobble, and a little more for generated recordings, which have none."""
        return self.wobble + self.slack / 10

    @cached_property
    def hopping(self) -> float:
        """From 1/4 for markers, to 1 for a depth camera's joints, which often hop by twice the slack."""
        return min(max(6 * float(self.wobble.mean()) / self.slack, 0.25), 1.0)

    @cached_property
    def coarse(self) -> Recording | None:
        """A fast recording at a depth camera's rate, where a fault that was smoothed is still a break."""
        if self.stride == 1 or len(self.paths) <= 3 * self.stride:
            return None
        return Recording(self.paths[:: self.stride].copy(), self.names, self.rate / self.stride)

    @cached_property
    def distances(self) -> tuple[Array, Array]:
        """(points, points) each: the median distance, and the usual departure from it. NaN if never seen."""
        count = len(self.names)
        apart = self._apart(evenly(self.moving, self._sample))
        # Of two pairs of twins, those on one side are the nearer, so no swap can change what is usual.
        alike, crossed = _rungs(self.names)
        sides, others = apart[:, alike], apart[:, crossed]
        swapped = (sides.sum(axis=1) > others.sum(axis=1))[:, None]
        apart[:, alike], apart[:, crossed] = (
            np.where(swapped, others, sides),
            np.where(swapped, sides, others),
        )
        usual = quantiles(apart, 0.5)
        both = np.full((2, count, count), np.nan)
        a, b = _pairs(count)
        both[:, a, b] = both[:, b, a] = usual, quantiles(np.abs(apart - usual), 0.6)
        return both[0], both[1]

    @cached_property
    def looseness(self) -> Array:
        """(points, points): how poorly one point holds another. Of two as steady, the nearer holds better."""
        usual, spread = self.distances
        loose = spread + usual / 100
        return np.where(usual > self.slack / 10, loose, np.inf)

    @cached_property
    def edges(self) -> Edges:
        """The skeleton's bones, and each point's steadiest pairs."""
        usual, spread = self.distances
        loose, boned = self.looseness, _bones(self.names)
        each = min(_EDGES_EACH // 2 if boned.any() else _EDGES_EACH, len(loose)) - 1
        linked = (loose <= np.partition(loose, each, axis=1)[:, each, None]) | boned
        ends = np.array(np.nonzero(np.triu((linked | linked.T) & np.isfinite(loose))))
        point = ends.ravel()
        order = np.argsort(point, kind="stable")
        place = np.arange(len(point)) - np.searchsorted(point[order], point[order])
        of = np.full((len(loose), place.max(initial=-1) + 1), -1)
        of[point[order], place] = order % max(ends.shape[1], 1)
        return Edges(ends, usual[*ends], spread[*ends] + self.slack / 5, of, boned[*ends])

    def _apart(self, frames: Index) -> Array:
        return spans(self.paths[frames], *_pairs(len(self.names)))


def spans(poses: Array, first: Index, second: Index) -> Array:
    """(frames, pairs): the distance from each of the `first` points to its `second`."""
    by_axis = np.ascontiguousarray(poses.T)  # a point's path in one piece is several times quicker to gather
    offsets = by_axis.take(first, axis=1)
    offsets -= by_axis.take(second, axis=1)
    offsets *= offsets
    return np.asarray(np.sqrt(offsets[0] + offsets[1] + offsets[2]).T)


def evenly(frames: Index, most: int) -> Index:
    """At most so many of these frames, evenly spread."""
    return frames if len(frames) <= most else frames[(2 * np.arange(most) + 1) * len(frames) // (2 * most)]


@lru_cache(maxsize=16)
def _pairs(count: int) -> tuple[Index, ...]:
    return np.triu_indices(count, 1)


@lru_cache(maxsize=16)
def _rungs(names: tuple[str, ...]) -> tuple[Index, Index]:
    """Among `_pairs`, for every two pairs of twins: the (2, …) within each side, and the two across."""
    twins = np.array([[names.index(name) for name in pair] for pair in mirror_pairs(names)], dtype=np.intp)
    number = np.zeros((len(names),) * 2, dtype=np.intp)
    a, b = _pairs(len(names))
    number[a, b] = number[b, a] = np.arange(len(a))
    first, second = (twins.reshape(-1, 2)[rows].T for rows in _pairs(len(twins)))
    return number[first, second], number[first, second[::-1]]


@lru_cache(maxsize=16)
def _bones(names: tuple[str, ...]) -> Mask:
    linked = np.zeros((len(names), len(names)), dtype=bool)
    for parent, child in bones(names):
        linked[names.index(parent), names.index(child)] = True
    return linked | linked.T
