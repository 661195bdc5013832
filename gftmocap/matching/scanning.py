"""A model along a scene of any length, recorded or live."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.matching.chain import Chain
from gftmocap.matching.lanes import LANES
from gftmocap.matching.layout import TILE, Library, Stretch, check_alike
from gftmocap.matching.programme import REAL
from gftmocap.matching.solving import UNFINISHED, solve_one
from gftmocap.matching.tables import Indices, Table, Wide

_TILE_BYTES = 10**7


class Occurrence(NamedTuple):
    """A match from the scene frame `start` to the frame `end`, both included."""

    start: int
    end: int
    energy: float


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    """For every scene frame, the best match whose last real node lands there.

    Attributes:
        energies: (frames,); `inf` where no match can end.
        starts: (frames,), the frame of that match's first real node; −1 where no match can end.
    """

    energies: Wide
    starts: Indices

    def occurrences(self, *, max_energy: float = math.inf, max_overlap: float = 0.0) -> list[Occurrence]:
        """Separate matches in time order, chosen best first.

        Args:
            max_energy: Leave out matches with more energy than this.
            max_overlap: The share of a match's frames that better ones may already hold. Repetitions that
                follow each other without a pause need a little.
        """
        if not 0 <= max_overlap < 1:
            raise MotionError(f"max_overlap must be at least 0 and under 1, not {max_overlap!r}.")
        ends = np.flatnonzero((self.energies <= max_energy) & (self.starts >= 0))
        ends = ends[np.argsort(self.energies[ends], kind="stable")]
        taken, found = bytearray(len(self.starts)), []
        for start, end in zip(self.starts[ends].tolist(), ends.tolist(), strict=True):
            frames = end + 1 - start
            if taken.count(1, start, end + 1) <= max_overlap * frames:
                taken[start : end + 1] = b"\1" * frames
                found.append(Occurrence(start, end, float(self.energies[end])))
        return sorted(found)

    def __repr__(self) -> str:
        return f"Scan({len(self.energies)} frames, least energy {self.energies.min():.6g})"


class Prefixes(NamedTuple):
    """What a stream knows at its newest frame. Frames count from the first push.

    Attributes:
        energies: (nodes,), the least energy of the model's nodes 0 to `i` with node `i` on this frame.
        starts: (nodes,), the frame where each of those matches began; −1 where there is none.
        energy: The least energy of the whole model ending on this frame, as in `Scan`.
        start: The frame where that match began; −1 where there is none.
    """

    energies: Wide
    starts: Indices
    energy: float
    start: int


class _Progress:
    """The programme's states at the last `window` frames, which are all that later frames depend on."""

    def __init__(self, library: Library, most_frames: int) -> None:
        self.library = library
        self.stretch = Stretch(library.plan(most_frames, bounded=False, traced=True))
        self.stretch.tags.fill(0)
        self.frames, costs = 0, library.dummy_costs()
        self.trailing = np.append(np.cumsum(costs[:0:-1])[::-1], 0).astype(np.float32)  # dummies after a node

    def advance(self, chain: Chain, start: int, stop: int) -> tuple[Table, Table, Table, Indices]:
        """Take in some frames. Returns energies and tags by (node, frame), and those of whole matches."""
        stretch, frames = self.stretch, stop - start
        states, tags, margin = stretch.work.states, stretch.tags, stretch.margin
        before = margin - self.library.window
        last, kept = slice(before + stretch.frames, margin + stretch.frames), slice(before, margin)
        states[..., kept], tags[..., kept] = states[..., last], tags[..., last] + stretch.frames
        stretch.load(self.library, chain, start, stop)
        # Passed on from state to state, a tag keeps the value that it began with: −1 − the first frame.
        solve_one(self.library, stretch, UNFINISHED, tags)
        self.frames += frames
        energies, origins = (table[:, REAL, margin : margin + frames] for table in (states, tags))
        origins = origins + frames
        whole = energies + self.trailing[:, None]
        best = whole.argmin(axis=0), np.arange(frames)
        return energies, origins, whole[best], self.starts(whole[best], origins[best])

    def starts(self, energies: Table, tags: Table) -> Indices:
        possible = energies < np.inf
        return np.where(possible, self.frames - 1 - np.where(possible, tags, 0).astype(np.intp), -1)


def scan_scene(library: Library, scene: Chain) -> Scan:
    """Scan with the library's only model."""
    energies, starts = np.empty(len(scene)), np.empty(len(scene), np.intp)
    blocks = max(_TILE_BYTES // library.plan(LANES, bounded=False, traced=False).bytes, 1)
    tiles = math.ceil(len(scene) / min(TILE, blocks * LANES))
    tile = math.ceil(len(scene) / tiles)  # a short last tile would cost as much as a whole one
    progress = _Progress(library, tile)
    for start in range(0, len(scene), tile):
        stop = min(start + tile, len(scene))
        _, _, energies[start:stop], starts[start:stop] = progress.advance(scene, start, stop)
    return Scan(energies, starts)


class Stream:
    """Matches a model against frames as they come, in constant memory. Made by `TripletMatcher.stream`."""

    def __init__(self, library: Library, model: Chain) -> None:
        self._library, self._model = library, model
        self.reset()

    def reset(self) -> None:
        """Forget every frame so far, and count from 0 again."""
        self._progress = _Progress(self._library, 1)
        self._recent: list[tuple[Wide, Wide, float]] = []

    def push(self, descriptor: ArrayLike, positions: ArrayLike, time: float) -> Prefixes:
        """Take the next frame: (dimensions,), (joints, 3) and its time. A refused frame changes nothing."""
        frame = Chain(np.asarray(descriptor)[None], np.asarray(positions)[None], [time])
        check_alike([self._model], [frame], joints=self._library.joints > 0)
        if self._recent and time < self._recent[-1][2]:
            raise MotionError(f"A frame at time {time:g} cannot follow one at {self._recent[-1][2]:g}.")
        newest = frame.descriptors[0], frame.positions[0, : self._library.joints], time
        self._recent = [*self._recent[-2 * self._library.window :], newest]
        chain = Chain(*zip(*self._recent, strict=True))
        energies, tags, whole, start = self._progress.advance(chain, len(chain) - 1, len(chain))
        starts = self._progress.starts(energies[:, 0], tags[:, 0])
        return Prefixes(energies[:, 0].astype(np.float64), starts, float(whole[0]), int(start[0]))
