"""What the looped alignment finds: a signal's phase in each frame, and from that its laps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.matching.tables import Indices, Wide

NODES = 40
"""The number of a loop's nodes."""

LEAST_LAP = 0.4
"""This much of a lap counts as one. Recordings often hold just a half, so the rounding keeps away from it."""

NEARLY_ROUND = 0.85
"""This much of a lap is whole, as a signal may stop short of where it started."""

_NEAR = NODES // 5
_AT_REST = 0.02  # of the top speed


def lengths(vectors: Wide) -> Wide:
    """Euclidean lengths along the last axis."""
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def way_moved(points: Wide) -> Wide:
    """The length of a path up to each frame. It never quite stands still."""
    return np.append(0, np.cumsum(lengths(np.diff(points, axis=0)) + 1e-12))


def midmean(values: Wide, weights: Wide) -> Wide:
    """Along the first axis, the mean of the values that hold the middle third of the weight.

    It ignores outliers as a median does, but changes smoothly with the weights. Where all are 0, all count.
    """
    weights = weights.reshape(weights.shape + (1,) * (values.ndim - weights.ndim)) + 1e-12
    order = values.argsort(axis=0)
    passed = np.take_along_axis(weights / weights.sum(axis=0), order, axis=0).cumsum(axis=0)
    shares = np.diff(np.clip(3 * passed, 1, 2), axis=0, prepend=1)
    return np.asarray((np.take_along_axis(values, order, axis=0) * shares).sum(axis=0))


class Lap(NamedTuple):
    """One time round a loop.

    Attributes:
        frames: (nodes + 1,), the fractional frame at each node in the order passed, and at the first again.
        nodes: (nodes + 1,), which nodes those are.
        shown: (nodes + 1,), False at nodes beyond the signal's ends, which have the frame of that end.
    """

    frames: Wide
    nodes: Indices
    shown: NDArray[np.bool_]

    @classmethod
    def through(cls, clock: Wide) -> Lap:
        """The lap whose nodes are evenly spaced on a rising clock, from its first frame to its last."""
        frames = np.interp(np.linspace(clock[0], clock[-1], NODES + 1), clock, np.arange(len(clock)))
        return cls(frames, np.arange(NODES + 1) % NODES, np.ones(NODES + 1, dtype=bool))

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
        points: (frames, channels), the signal at the loop's place and size.
        phase: (frames,), in nodes. It runs on through the laps, and down where the signal goes backwards.
        ways: (frames,), 1 where it goes backwards, else 0.
        fit: (frames,), by how much each frame costs less than one that does something else.
        cost: The mean cost of the way moved.
        progress: How far the signal moves along the loop, at its own size.
        gain: The signal's size over the loop's.
        version: Which of the signal's versions this is.
    """

    points: Wide
    phase: Wide
    ways: Indices
    fit: Wide
    cost: float
    progress: float
    gain: float
    version: int

    @cached_property
    def _stretches(self) -> list[tuple[int, int, Wide]]:
        """For each stretch in one way round: its sign, its first frame, and the phase times that sign."""
        edges = [0, *(1 + np.flatnonzero(np.diff(self.ways))), len(self.ways)]
        return [
            (sign, start, np.maximum.accumulate(sign * self.phase[start:stop]))
            for start, stop in pairwise(edges)
            for sign in [1 - 2 * int(self.ways[start])]
        ]

    @cached_property
    def laps(self) -> list[Lap]:
        """As many as the total phase, rounded. They start at node 0, but for a lone one across it."""
        found = []
        for sign, frame, phase in self._stretches:
            first, last = phase[0] / NODES, phase[-1] / NODES
            count = int(last - first + 1 - LEAST_LAP)
            covered = {
                lap: min(last, lap + 1) - max(first, lap)
                for lap in range(int(first // 1), int(last // 1) + 1)
            }
            starts = sorted(sorted(covered, key=covered.__getitem__, reverse=True)[:count])
            if count == 1 and covered[starts[0]] < NEARLY_ROUND <= last - first:
                found.append(self._lap(sign, frame, phase, round(phase[0])))
            else:
                found += [self._lap(sign, frame, phase, lap * NODES) for lap in starts]
        return found

    @property
    def attempt(self) -> Lap:
        """For a signal without a lap: the part of one that it holds or, if it hardly gets on, all of it."""
        sign, frame, phase = max(self._stretches, key=lambda stretch: np.ptp(stretch[2]))
        if np.ptp(phase) < LEAST_LAP / 2 * NODES:
            return Lap.through(np.arange(len(self.phase), dtype=np.float64))
        return self._lap(sign, frame, phase, int((phase[0] + phase[-1]) / 2 // NODES) * NODES)

    def _lap(self, sign: int, frame: int, phase: Wide, start: int) -> Lap:
        marks, steps = start + np.arange(NODES + 1), np.arange(len(phase))
        frames = frame + np.interp(marks, phase + 1e-9 * steps, steps)
        # A pause lies at some node near the lap's ends, and is no part of it.
        first, middle, last = int(frames[0]), round(frames[NODES // 2]), int(np.ceil(frames[-1]))
        begun = first + _departure(self.points[first : middle + 1], frames[_NEAR] - first)
        ended = last - _departure(self.points[middle : last + 1][::-1], last - frames[-1 - _NEAR])
        frames = np.clip(frames, begun, ended) if begun < ended else frames
        return Lap(frames, sign * marks % NODES, (marks > phase[0] - 1) & (marks < phase[-1] + 1))


def _departure(points: Wide, latest: float) -> int:
    """The frame, at `latest`, from which a path goes steadily away from where it starts."""
    away = lengths(points - points[0])
    leaving = int(np.flatnonzero(away[: min(int(away.argmax()), round(latest)) + 1] <= away.max() / 4)[-1])
    moving = np.diff(away[: leaving + 1]) > _AT_REST * np.diff(away).max(initial=0)
    return int(np.flatnonzero(np.append(True, ~moving))[-1])
