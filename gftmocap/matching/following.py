"""The looped alignment a frame at a time, in constant memory."""

from __future__ import annotations

import numpy as np

from gftmocap.matching.circling import TURNED, circle
from gftmocap.matching.laps import LEAST_LAP, NODES
from gftmocap.matching.loop import TURNING, Loop
from gftmocap.matching.tables import Wide

_COUNTED = 0.75  # of a lap: a smoothed signal lags, and may stop short of where it started
_LATELY = 3  # a version leads by about the last third of a lap


class Follower:
    """The best path so far round a loop, for each version of a signal, such as itself and its mirror image.

    Args:
        loop: The cycle to follow.
        versions: The number of versions in each frame.
        alike: Whether every version goes round the loop, perhaps from halfway, as does the mirror image of
            a bend to each side. Then one that began at its start leads, and it alone counts.

    Attributes:
        version: The one that has lately got furthest along the loop.
        count: The laps made. Each counts for the version that led as it ended, and none has made more.
    """

    def __init__(self, loop: Loop, versions: int = 1, *, alike: bool = False) -> None:
        self._paths = [_Paths(loop) for _ in range(versions)]
        self._lead, self._alike = np.zeros(versions), alike
        self.version, self.count = 0, 0

    @property
    def node(self) -> int:
        """Where the best path is."""
        return self._paths[self.version].node

    def push(self, frames: Wide) -> None:
        """Take the next frame of each version, (versions, channels), of a smooth signal."""
        before = [paths.count for paths in self._paths]
        shares, progress = np.transpose([paths.push(f) for paths, f in zip(self._paths, frames, strict=True)])
        self._lead = self._lead * max(1 - _LATELY * shares.max(), 0) + progress
        counts = [paths.count for paths in self._paths]
        if self._alike:
            self.version = int(np.lexsort([self._lead, [paths.from_start for paths in self._paths]])[-1])
            self.count = max(self.count, counts[self.version])
        else:
            self.version = int(self._lead.argmax())
            self.count = max(self.count + counts[self.version] - before[self.version], *counts)


class _Paths:
    """The states of `circle`, each with the nodes that its own path has passed.

    The signal's offset and usual distance are running means over about a lap of its way; its gain is 1.
    """

    def __init__(self, loop: Loop) -> None:
        self.loop, self.node, self.count, self.from_start = loop, 0, 0, True
        self._totals = np.zeros((2, loop.ways, NODES))
        self._steps = np.zeros((1, loop.ways, NODES), np.int8)
        self._ways, self._nodes = np.indices((loop.ways, NODES))
        # A path that starts late in a lap counts from the next.
        ahead = (1 - 2 * self._ways) * self._nodes % NODES
        self._passed = np.where(ahead > (1 - LEAST_LAP) * NODES, ahead - NODES, ahead)
        self._from_start = np.minimum(ahead, NODES - ahead) < NODES / 4
        self._centre = loop.nodes.mean(axis=0) * loop.scale
        self._offset, self._usual = np.zeros_like(self._centre), 0.0
        self._last: Wide | None = None
        circle(self._totals, np.zeros((0, loop.ways, NODES)), np.zeros((0, NODES)), TURNING, self._steps)

    def push(self, frame: Wide) -> tuple[float, float]:
        """Take a frame. Give the share of a lap that it moved, and how far along the loop that took it."""
        loop, scaled = self.loop, frame * self.loop.scale - self._centre
        distances = loop.distances((scaled - self._offset)[None])
        if self._last is None:
            self._last, self._usual = scaled, float(distances.min())
            self._totals[0] = distances
        move, self._last = scaled - self._last, scaled
        staying, passing, _ = loop.costs(distances, move[None], self._usual)
        circle(self._totals, staying, passing, TURNING, self._steps)
        self._totals[0] -= self._totals[0].min()

        turned, steps = self._steps[0] == TURNED, np.maximum(self._steps[0], 0)
        before = (self._nodes - (1 - 2 * self._ways) * steps) % NODES
        self._passed = self._passed[self._ways ^ turned, before] + steps
        self._from_start = self._from_start[self._ways ^ turned, before]
        way, self.node = divmod(int(self._totals[0].argmin()), NODES)
        self.from_start = bool(self._from_start[way, self.node])
        self.count = max(self.count, int(self._passed[way, self.node] / NODES + 1 - _COUNTED))

        off, share = scaled - loop.points[self.node], min(np.sqrt(move @ move) / (NODES * loop.spacing), 1)
        self._offset += share * (off - self._offset)
        self._usual += share * (distances.min() - self._usual)
        return share, float(move @ loop.tangents[self.node]) * (1 - 2 * way)
