"""A performance as repetitions, each sampled at the nodes of the exercise's loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gftmocap.features.directions import TWINS, mirrored
from gftmocap.features.performance import RATE, Performance
from gftmocap.matching import Loop, learn_loop
from gftmocap.matching.laps import LEAST_LAP, Lap, midmean
from gftmocap.motion import Array
from gftmocap.preprocess import sample_at
from gftmocap.preprocess.filters import blur
from gftmocap.preprocess.standard_body import LENGTHS
from gftmocap.vectors import Mask, degrees_between, unit

BLUR_FRAMES = 1.5
"""The smoothing of what is aligned, and of the references' variation along the nodes."""

_HELD = np.radians(2.0)  # a loop with a smaller radius is a pose that is held


def loop_channels(directions: Array) -> Array:
    """Poses (…, segments, 3) as the rows that a loop is made of. Long segments count more."""
    return np.asarray((directions * np.sqrt(LENGTHS)[:, None]).reshape(*directions.shape[:-2], -1))


def _both_sides(directions: Array) -> list[Array]:
    smooth = blur(directions, BLUR_FRAMES)
    return [loop_channels(smooth), loop_channels(mirrored(smooth))]


def exercise_loop(performances: Sequence[Performance]) -> Loop:
    """One repetition of what these show, once or many times each and on either side."""
    return learn_loop([_both_sides(performance.directions) for performance in performances])


def is_held(loop: Loop) -> bool:
    """Whether an exercise is a pose to be held, which has no repetitions."""
    return bool(loop.nodes.var(axis=0).sum() < _HELD**2)


@dataclass(frozen=True, eq=False)
class Repetition:
    """The body at each node of a loop, and at the first again.

    Attributes:
        directions: (nodes, segments, 3).
        steps_s: (nodes - 1,), the time from each node to the next.
        shown: (nodes,), False where the recording begins too late or ends too soon, and its end stands in.
        seen: (nodes, segments), False there, and where the `Performance` is not `measured`.
        shake, stretch: (segments,), the means of the `Performance`'s.
        tremor: (segments,), the median of the `Performance`'s, which a tracker's brief faults leave alone.
        path: (frames, segments, 3), the directions in every frame.
        error: (segments,), for a typical one the squared standard error of its directions, in degrees.
    """

    directions: Array
    steps_s: Array
    shown: Mask
    seen: Mask
    shake: Array
    stretch: Array
    tremor: Array
    path: Array
    error: Array

    @classmethod
    def of(cls, performance: Performance, lap: Lap) -> Repetition:
        """The part of a performance that makes one lap."""
        measured = sample_at(performance.measured.astype(np.float64), lap.frames) > 1 / 2
        return cls(
            lap.by_node(unit(sample_at(performance.directions, lap.frames))),
            lap.by_step(np.diff(lap.frames) / RATE),
            lap.by_node(lap.shown),
            lap.by_node(measured & lap.shown[:, None]),
            performance.shake[lap.span].mean(axis=0),
            performance.stretch[lap.span].mean(axis=0),
            np.median(performance.tremor[lap.span], axis=0),
            performance.directions[lap.span],
            np.zeros(len(LENGTHS)),
        )

    @classmethod
    def typical(cls, repetitions: Sequence[Repetition]) -> Repetition:
        """At each node, the `midmean` of the repetitions that show it.

        One that is cut short weighs less, and nothing where it ceases to count, so a frame decides nothing.
        """
        if len(repetitions) == 1:
            return repetitions[0]
        shown, seen, each = (
            np.array([getattr(r, name) for r in repetitions]) for name in ("shown", "seen", "directions")
        )
        whole = np.maximum((shown.mean(axis=1) - LEAST_LAP) / (1 - LEAST_LAP), 1e-3)
        weights = whole[:, None, None] * (seen + 1e-6 * shown[..., None] + 1e-12)
        directions = unit(midmean(each, weights))
        scatter = np.average(degrees_between(each, directions) ** 2, axis=(0, 1), weights=weights)
        shake, stretch, tremor = midmean(
            np.array([(r.shake, r.stretch, r.tremor) for r in repetitions]), whole
        )
        steps_s = midmean(
            np.array([r.steps_s for r in repetitions]), whole[:, None] * shown[:, 1:] * shown[:, :-1]
        )
        known = np.asarray(shown.any(axis=0)), np.asarray(seen.any(axis=0))
        return cls(directions, steps_s, *known, shake, stretch, tremor, directions, scatter / whole.sum())

    def mirror(self) -> Repetition:
        """The same on the other side."""
        return replace(
            self,
            directions=mirrored(self.directions),
            seen=self.seen[:, TWINS],
            shake=self.shake[TWINS],
            stretch=self.stretch[TWINS],
            tremor=self.tremor[TWINS],
            path=mirrored(self.path),
            error=self.error[TWINS],
        )


class Split(NamedTuple):
    """A performance's repetitions, as one side of the exercise sees them.

    Attributes:
        laps, repetitions: Where each is, and what it holds. Without a whole one, there is what was done.
        count: The number of whole ones.
        other_side: Whether they follow the loop's mirror image.
    """

    laps: list[Lap]
    repetitions: list[Repetition]
    count: int  # type: ignore[assignment]
    other_side: bool


def splits(
    performance: Performance, loop: Loop, cuts: Sequence[slice] | None = None, trust: Array | None = None
) -> list[Split]:
    """The ways in which a performance may follow a loop, the side that is nearest to it first.

    Args:
        performance: The recording.
        loop: The exercise.
        cuts: The frames of each repetition, if they are known.
        trust: (segments,), 0 to 1: how much each segment of the performance may say about its phase.
    """
    whole = [slice(0, len(performance.times))]
    sides = _both_sides(performance.directions)
    if trust is not None:
        loop = replace(loop, weights=loop.weights * np.repeat(np.minimum(trust, trust[TWINS]), 3))
    if is_held(loop):
        found = [(side, [_over(cut) for cut in cuts or whole], len(cuts or whole)) for side in (0, 1)]
    elif cuts is None:
        found = [(w.version, w.laps or [w.attempt], len(w.laps)) for w in loop.align(*sides)]
    else:
        found = [(side, [_within(cut, loop, sides[side]) for cut in cuts], len(cuts)) for side in (0, 1)]

    moved = loop.weights.reshape(-1, 3).max(axis=1) + 1e-3

    def distance(split: Split) -> float:
        typical = Repetition.typical(split.repetitions).directions[:-1]
        offsets = loop_channels(mirrored(typical) if split.other_side else typical) - loop.nodes
        return float((offsets**2).sum(axis=0) @ np.repeat(np.maximum(moved, moved[TWINS]), 3))

    ways = [
        Split(laps, [Repetition.of(performance, lap) for lap in laps], count, bool(side))
        for side, laps, count in found
    ]
    if len(ways) == 1:  # a stance may show another side than the movement does
        ways.append(ways[0]._replace(other_side=not ways[0].other_side))
    return sorted(ways, key=lambda split: (round(distance(split), 9), split.other_side))


def _over(cut: slice) -> Lap:
    lap = Lap.through(np.arange(cut.stop - cut.start, dtype=np.float64))
    return lap._replace(frames=lap.frames + cut.start)


def _within(cut: slice, loop: Loop, signal: Array) -> Lap:
    """The one lap from a cut's first frame to its last."""
    winding = loop.align(signal[cut])[0]
    if len(winding.laps) > 1:
        return _over(cut)
    lap = (winding.laps or [winding.attempt])[0]
    return lap._replace(frames=np.r_[cut.start, lap.frames[1:-1] + cut.start, cut.stop - 1])
