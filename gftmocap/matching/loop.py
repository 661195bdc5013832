"""The looped alignment: one cycle of a signal, laid round and round along a whole recording.

Every cost is an integral along the way moved, by the signal or by the loop, so pace and pauses cost nothing.
Lengths are in the loop's radius.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gftmocap.matching.circling import circle, trace
from gftmocap.matching.laps import NODES, Winding, lengths
from gftmocap.matching.tables import Wide

AGAINST = 2.0
"""The cost of moving at right angles to the loop, as a distance from it. Moving against it costs double."""

TURNING = 12.0
"""The cost of going round the other way from here on: about that of a lap at right angles."""

_ASTRAY = 1.0  # a frame this far beyond the signal's usual distance does something else, and costs no more
_TOLL = 0.2  # for moving on along the loop, even with the signal right on it
_LEAST_GAIN = 0.12
_ROUND = 0.4  # of the area of a circle of its radius


def weighted_median(values: Wide, weights: Wide) -> float:
    """The value below which half of the weight lies."""
    order = values.argsort()
    return float(values[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]])


@dataclass(frozen=True, eq=False)
class Loop:
    """One cycle of a signal.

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
        """Whether it ends near its start, and is not a movement from one pose to another."""
        return bool(lengths(self.points[-1] - self.points[0]) < 1 + self.spacing)

    @cached_property
    def tangents(self) -> Wide:
        """The way on from each node: of length 1, and shorter where the loop doubles back."""
        ring = np.pad(self.points, ((1, 1), (0, 0)), "wrap" if self.closed else "edge")
        return np.asarray((ring[2:] - ring[:-2]) / (2 * self.spacing))

    @cached_property
    def ways(self) -> int:
        """2 if it encloses an area, as a circle does, and so can be gone round backwards; else 1."""
        swept = self.points.T @ self.tangents * self.spacing
        return 1 + int(self.closed and np.linalg.norm(swept - swept.T) / np.sqrt(8) > _ROUND * np.pi)

    @cached_property
    def _axes(self) -> Wide:
        """(channels, 3): the loop's main directions, each times the part of its radius along it."""
        _, sizes, directions = np.linalg.svd(self.points, full_matrices=False)
        return np.asarray(directions[:3].T * sizes[:3] / np.sqrt(NODES))

    @cached_property
    def _middle(self) -> tuple[Wide, float]:
        return self._median_and_spread(self.points)

    def _median_and_spread(self, points: Wide) -> tuple[Wide, float]:
        median = np.median(points, axis=0)
        return median, float(np.median(lengths((points - median) @ self._axes)))

    def distances(self, points: Wide) -> Wide:
        """(frames, nodes). Nearer than the nodes are to each other, all is much the same."""
        squares = (points**2).sum(axis=1)[:, None] + (self.points**2).sum(axis=1) - 2 * points @ self.points.T
        return np.asarray(np.sqrt(np.maximum(squares, 0) + self.spacing**2))

    def costs(self, distances: Wide, moves: Wide, usual: float) -> tuple[Wide, Wide, Wide]:
        """The two tables for `circle`, and the most that each frame costs.

        Args:
            distances: The frames' `distances`.
            moves: (frames, channels), how the signal changes in each.
            usual: The signal's usual distance from the loop, which is its style.
        """
        speed, along = lengths(moves)[:, None], AGAINST * moves @ self.tangents.T
        apart, most = speed * (distances + AGAINST), speed * (usual + AGAINST + _ASTRAY)
        staying = np.minimum(np.stack([apart - along, apart + along][: self.ways], axis=1), most[:, None])
        style = np.minimum(distances.min(axis=1, keepdims=True), usual)
        return staying, self.spacing * (distances - style + _TOLL), most[:, 0]

    def align(self, *versions: Wide, refits: int = 2) -> list[Winding]:
        """Wind a smooth signal (frames, channels) round the loop, whatever its offset and its size.

        Of several versions, such as a signal and its mirror image, the one that gets furthest comes first,
        and those that get half as far follow.
        """
        signals = [signal * self.scale for signal in versions]
        tries = [self._wind(points, *self._first_fit(points), row) for row, points in enumerate(signals)]
        tries.sort(key=lambda winding: -winding.progress)
        rivals = [tries[0], *(w for w in tries[1:] if w.progress >= tries[0].progress / 2)]
        for _ in range(refits):
            rivals = [self._refitted(signals[winding.version], winding) for winding in rivals]
        return rivals

    def _first_fit(self, points: Wide) -> tuple[Wide, float]:
        """The offset and gain that match the medians and the spreads, along the way moved and not in time."""
        way = lengths(_moves(points @ self._axes)) + 1e-18
        way *= np.minimum(way / weighted_median(way, way), 1)  # swaying at rest is no way
        rows = np.searchsorted(np.cumsum(way), (np.arange(4 * NODES) + 0.5) / (4 * NODES) * way.sum())
        (ours, spread), (theirs, usual) = self._median_and_spread(points[rows]), self._middle
        gain = max(spread / (usual + 1e-9), _LEAST_GAIN)
        return ours - gain * theirs, gain

    def _refitted(self, points: Wide, winding: Winding) -> Winding:
        """Again, with the offset and gain that regress the frames that fit on their nodes."""
        weights = (winding.fit + 1e-18) / (winding.fit + 1e-18).sum()
        theirs = self.points[np.rint(winding.phase).astype(int) % NODES]
        about = theirs - weights @ theirs
        spread = weights @ (about**2).sum(axis=1)
        unseen = max(1 - spread, 0) ** 2  # the gain so far stands in for what was not visited
        gain = (weights @ (about * points).sum(axis=1) + unseen * winding.gain) / (spread + unseen)
        gain = max(float(gain), _LEAST_GAIN)
        return self._wind(points, weights @ (points - gain * theirs), gain, winding.version)

    def _wind(self, points: Wide, offset: Wide, gain: float, version: int) -> Winding:
        points = (points - offset) / gain
        moves, distances = _moves(points), self.distances(points)
        speed = lengths(moves)
        staying, passing, most = self.costs(distances, moves, weighted_median(distances.min(axis=1), speed))
        totals, steps = np.zeros((2, *staying.shape[1:])), np.empty(staying.shape, np.int8)
        circle(totals, staying, passing, TURNING, steps)
        path = np.empty((2, len(points)), np.int64)
        trace(steps, *divmod(int(totals[0].argmin()), NODES), path)
        ways, nodes = path[0], path[1] % NODES
        tangents = self.tangents[nodes]
        beyond = ((points - self.points[nodes]) * tangents).sum(axis=1) / self.spacing
        return Winding(
            points,
            path[1] + np.clip(beyond, -0.5, 0.5),
            ways,
            np.maximum(most - staying[np.arange(len(points)), ways, nodes], 0),
            float(totals[0].min() / (speed.sum() + 1e-18)),
            gain * float((moves * tangents).sum(axis=1) @ (1 - 2 * ways)),
            gain,
            version,
        )


def _moves(points: Wide) -> Wide:
    return np.asarray(np.gradient(points, axis=0)) if len(points) > 1 else 0 * points
