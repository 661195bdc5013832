"""The looped alignment: one cycle of a signal, laid round and round along a whole recording.

Every cost is an integral along the way moved, by the signal or by the loop, so pace and pauses cost nothing.
Lengths are in the loop's radius.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.matching.circling import TURNED, circle, trace
from gftmocap.matching.tables import Wide

NODES = 40

AGAINST = 2.0
ASTRAY = 1.0
TOLL = 0.2
TURNING = 12.0
ROUND = 0.4
MOST = 0.6
LEAST_GAIN = 0.12
REFITS = 2


def lengths(vectors: Wide) -> Wide:
    """Euclidean lengths along the last axis."""
    return np.sqrt(np.einsum("...k,...k->...", vectors, vectors))


def weighted_median(values: Wide, weights: Wide) -> Wide:
    """Along the first axis."""
    order = values.argsort(axis=0)
    middle = (weights[order].cumsum(axis=0) < weights.sum() / 2).sum(axis=0, keepdims=True)
    return np.asarray(np.take_along_axis(values, np.take_along_axis(order, middle, 0), 0)[0])


class Lap(NamedTuple):
    """One time round.

    Attributes:
        frames: (nodes + 1,), the fractional frame at each node in the order passed, and at the first again.
            Nodes beyond the recording's ends have the first or last frame of the movement.
        nodes: (nodes + 1,), which nodes those are.
        shown: (nodes + 1,), False beyond the recording's ends.
    """

    frames: Wide
    nodes: np.ndarray
    shown: np.ndarray

    @property
    def span(self) -> slice:
        """Its whole frames."""
        return slice(round(self.frames[0]), round(self.frames[-1]) + 1)

    def by_node(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values at `frames` in the loop's own order, from node 0 to node 0."""
        rows = np.argsort(self.nodes[:-1])
        if self.nodes[0]:
            return values[np.append(rows, rows[0])]
        return values if self.nodes[1] == 1 else values[::-1]

    def by_step(self, values: Wide) -> Wide:
        """Values between `frames` in the loop's own order."""
        forwards = self.nodes[1] == (self.nodes[0] + 1) % NODES
        return values[np.argsort(self.nodes[:-1] if forwards else self.nodes[1:])]


@dataclass(frozen=True, eq=False)
class Winding:
    """How a signal winds round a loop.

    Attributes:
        phase: (frames,), in nodes. It runs on through the laps, and down where the signal goes backwards.
        ways: (frames,), 1 where it goes backwards.
        fit: (frames,), the way moved in each frame that follows the loop.
        cost: The mean cost of the way moved.
        gain: The signal's size over the loop's.
    """

    phase: Wide
    ways: np.ndarray
    fit: Wide
    cost: float
    progress: float
    gain: float
    version: int

    def _stretches(self) -> list[tuple[int, Wide, Wide]]:
        """For each stretch in one way round: its sign, its frames, and the rising phase times that sign."""
        edges = [0, *(1 + np.flatnonzero(np.diff(self.ways))), len(self.ways)]
        return [
            (sign, np.arange(a, b, dtype=np.float64), np.maximum.accumulate(sign * self.phase[a:b]))
            for a, b in pairwise(edges)
            for sign in [1 - 2 * int(self.ways[a])]
        ]

    @property
    def turns(self) -> float:
        """The total phase, in laps."""
        return float(sum(phase[-1] - phase[0] for _, _, phase in self._stretches()) / NODES)

    @cached_property
    def laps(self) -> list[Lap]:
        """As many as the total phase, rounded, and at least one. They start at node 0 where they can."""
        found = []
        for sign, frames, phase in self._stretches():
            first, last = phase[0] / NODES, phase[-1] / NODES
            count = int(last - first + 1 - MOST)
            start = round(first) * NODES if round(last) - round(first) == count else int(np.ceil(phase[0]))
            found += [_lap(sign, frames, phase, start + lap * NODES) for lap in range(count)]
        if found:
            return found
        sign, frames, phase = max(self._stretches(), key=lambda stretch: np.ptp(stretch[2]))
        return [_lap(sign, frames, phase, int((phase[0] + phase[-1]) / 2 // NODES) * NODES)]


def _lap(sign: int, frames: Wide, phase: Wide, start: int) -> Lap:
    marks = start + np.arange(NODES + 1)
    rising = phase + 1e-9 * np.arange(len(phase))
    inner = np.clip(marks, max(phase[0], start) + 0.25, min(phase[-1], start + NODES) - 0.25)
    at = np.maximum.accumulate(np.interp(inner, rising, frames))
    return Lap(at, sign * marks % NODES, (marks > phase[0] - 1) & (marks < phase[-1] + 1))


@dataclass(frozen=True, eq=False)
class Loop:
    """One cycle.

    Attributes:
        nodes: (nodes, channels), evenly spaced along it from where it starts.
        weights: (channels,), by which nodes and signals are multiplied before they are compared.
    """

    nodes: Wide
    weights: Wide

    @cached_property
    def scale(self) -> Wide:
        """The weights that give the loop a radius of 1."""
        return np.asarray(self.weights / max(float(np.sqrt(self.nodes.var(axis=0) @ self.weights**2)), 1e-6))

    @cached_property
    def points(self) -> Wide:
        """The nodes about their mean, on that `scale`."""
        return np.asarray((self.nodes - self.nodes.mean(axis=0)) * self.scale)

    @cached_property
    def spacing(self) -> float:
        """The distance between neighbouring `points`."""
        return max(float(lengths(np.diff(self.points, axis=0)).mean()), 1e-6)

    @cached_property
    def closed(self) -> bool:
        """Whether it ends near its start. A movement that does not come back has no other way round."""
        return bool(lengths(self.points[-1] - self.points[0]) < 1 + self.spacing)

    @cached_property
    def tangents(self) -> Wide:
        """The way on from each node: of length 1, and shorter where the loop doubles back."""
        ring = np.pad(self.points, ((1, 1), (0, 0)), "wrap" if self.closed else "edge")
        return np.asarray((ring[2:] - ring[:-2]) / (2 * self.spacing))

    @cached_property
    def axes(self) -> Wide:
        """(channels, 3): the loop's main directions, each times the share of its radius that lies along it."""
        _, sizes, directions = np.linalg.svd(self.points, full_matrices=False)
        return np.asarray(directions[:3].T * sizes[:3] / np.sqrt(NODES))

    @cached_property
    def ways(self) -> int:
        """2 if it encloses an area, as a circle does, and so can be gone round backwards; else 1."""
        swept = self.points.T @ self.tangents * self.spacing
        return 1 + int(self.closed and np.linalg.norm(swept - swept.T) / np.sqrt(8) > ROUND * np.pi)

    def costs(self, points: Wide, moves: Wide) -> tuple[Wide, Wide, Wide]:
        """What `circle` needs for frames at `points` that move by `moves`, and the most that each costs."""
        squares = (points**2).sum(axis=1)[:, None] + (self.points**2).sum(axis=1) - 2 * points @ self.points.T
        distances = np.sqrt(np.maximum(squares, 0) + self.spacing**2)
        nearest, speed = distances.min(axis=1, keepdims=True), lengths(moves)[:, None]
        along, usual = AGAINST * moves @ self.tangents.T, weighted_median(nearest, speed[:, 0])
        apart, most = speed * (distances + AGAINST), speed * (usual + AGAINST + ASTRAY)
        staying = np.stack([apart - along, apart + along][: self.ways], axis=1)
        passing = self.spacing * (distances - np.minimum(nearest, usual) + TOLL)
        return np.minimum(staying, most[:, None]), passing, most[:, 0]

    def align(self, *versions: Wide) -> Winding:
        """Wind a smooth signal (frames, channels) round the loop, whatever its offset and its size.

        Of several versions, such as a signal and its mirror image, the one that goes furthest along counts.
        """
        signals = [signal * self.scale for signal in versions]
        tries = [self._wind(points, *self._first_fit(points), row) for row, points in enumerate(signals)]
        winding = max(tries, key=lambda found: found.progress)
        points = signals[winding.version]
        for _ in range(REFITS):
            weights = (winding.fit + 1e-18) / (winding.fit + 1e-18).sum()
            theirs = self.points[np.rint(winding.phase).astype(int) % NODES]
            about = theirs - weights @ theirs
            # The gain so far stands in for as much of the loop as was not visited.
            unseen = max(1 - (spread := weights @ (about**2).sum(axis=1)), 0) ** 2
            gain = (weights @ (about * points).sum(axis=1) + unseen * winding.gain) / (spread + unseen)
            gain = max(float(gain), LEAST_GAIN)
            winding = self._wind(points, weights @ (points - gain * theirs), gain, winding.version)
        return winding

    def _first_fit(self, points: Wide) -> tuple[Wide, float]:
        """The offset and gain that match the medians and the spreads, along the way moved and not in time."""
        main = points @ self.axes
        way = lengths(_moves(main)) + 1e-18
        way *= np.minimum(way / weighted_median(way, way), 1)  # swaying at rest is no way
        rows = np.searchsorted(np.cumsum(way), (np.arange(4 * NODES) + 0.5) / (4 * NODES) * way.sum())
        ours, theirs = np.median(points[rows], axis=0), np.median(self.points, axis=0)
        sizes = [np.median(lengths(about @ self.axes)) for about in (points[rows] - ours, self.points - theirs)]
        gain = max(float(sizes[0] / (sizes[1] + 1e-9)), LEAST_GAIN)
        return ours - gain * theirs, gain

    def _wind(self, points: Wide, offset: Wide, gain: float, version: int) -> Winding:
        points = (points - offset) / gain
        moves = _moves(points)
        staying, passing, most = self.costs(points, moves)
        totals, steps = np.zeros((2, *staying.shape[1:])), np.empty(staying.shape, np.int8)
        circle(totals, staying, passing, TURNING, steps)
        path = np.empty((2, len(points)), np.int64)
        trace(steps, *divmod(int(totals[0].argmin()), NODES), path)
        ways, nodes = path[0], path[1] % NODES
        beyond = ((points - self.points[nodes]) * self.tangents[nodes]).sum(axis=1) / self.spacing
        return Winding(
            path[1] + np.clip(beyond, -0.5, 0.5),
            ways,
            np.maximum(most - staying[np.arange(len(points)), ways, nodes], 0),
            float(totals[0].min() / (lengths(moves).sum() + 1e-18)),
            gain * float((moves * self.tangents[nodes]).sum(axis=1) @ (1 - 2 * ways)),
            gain,
            version,
        )


def _moves(points: Wide) -> Wide:
    return np.asarray(np.gradient(points, axis=0)) if len(points) > 1 else 0 * points
