"""A performance as repetitions, each sampled at the nodes of the exercise's loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gftmocap.features.directions import TWINS, mirrored
from gftmocap.features.performance import RATE, Performance
from gftmocap.matching import Lap, Loop, Winding, learn_loop
from gftmocap.motion import Array
from gftmocap.preprocess import blur, sample_at
from gftmocap.preprocess.standard_body import LENGTHS
from gftmocap.vectors import Mask, unit

_BLUR_FRAMES = 1.5


def loop_channels(directions: Array) -> Array:
    """Poses (…, segments, 3) as the rows that a loop is made of. Long segments count more."""
    return np.asarray((directions * np.sqrt(LENGTHS)[:, None]).reshape(*directions.shape[:-2], -1))


def both_sides(performance: Performance) -> list[Array]:
    """The smooth signal to align, as done and on the other side."""
    smooth = blur(performance.directions, _BLUR_FRAMES)
    return [loop_channels(smooth), loop_channels(mirrored(smooth))]


def exercise_loop(performances: Sequence[Performance]) -> Loop:
    """One repetition of what these show, once or many times each and on either side."""
    return learn_loop([both_sides(performance) for performance in performances])


@dataclass(frozen=True, eq=False)
class Repetition:
    """The body at each node of a loop, and at the first again.

    Attributes:
        directions: (nodes, segments, 3).
        steps_s: (nodes - 1,), the time from each node to the next.
        shown: (nodes,), False where the recording begins too late or ends too soon, and its end stands in.
        shake: (segments,), the mean of `Performance.shake`.
    """

    directions: Array
    steps_s: Array
    shown: Mask
    shake: Array

    @classmethod
    def of(cls, performance: Performance, lap: Lap) -> Repetition:
        """The part of a performance that makes one lap."""
        return cls(
            lap.by_node(unit(sample_at(performance.directions, lap.frames))),
            lap.by_step(np.diff(lap.frames) / RATE),
            lap.by_node(lap.shown),
            performance.shake[lap.span].mean(axis=0),
        )

    @classmethod
    def typical(cls, repetitions: Sequence[Repetition]) -> Repetition:
        """At each node, the median of the repetitions that show it."""
        if len(repetitions) == 1:
            return repetitions[0]
        shown = np.array([repetition.shown for repetition in repetitions])
        return cls(
            unit(_median_where(np.array([r.directions for r in repetitions]), shown)),
            _median_where(np.array([r.steps_s for r in repetitions]), shown[:, 1:] & shown[:, :-1]),
            np.asarray(shown.any(axis=0)),
            np.median([r.shake for r in repetitions], axis=0),
        )

    def mirror(self) -> Repetition:
        """The same on the other side."""
        return replace(self, directions=mirrored(self.directions), shake=self.shake[TWINS])


def _median_where(values: Array, counts: Mask) -> Array:
    """Along the first axis, of the values that count; of all where none does."""
    counts = (counts | ~counts.any(axis=0)).reshape(counts.shape + (1,) * (values.ndim - 2))
    ordered, number = np.sort(np.where(counts, values, np.inf), axis=0), counts.sum(axis=0, keepdims=True)
    low, high = (np.take_along_axis(ordered, rank, axis=0)[0] for rank in ((number - 1) // 2, number // 2))
    return np.asarray((low + high) / 2)


def wind(performance: Performance, loop: Loop) -> Winding:
    """A performance's way round a loop. Its `version` is 1 where its mirror image fits better."""
    return loop.align(*both_sides(performance))
