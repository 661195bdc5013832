"""Laying one repetition over another with the triplet matcher."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.features.directions import mirrored
from gftmocap.features.performance import RATE, Performance
from gftmocap.matching import Chain, TripletMatcher
from gftmocap.motion import Array
from gftmocap.preprocess import sample_at
from gftmocap.quality.movement.damage import SHORTEST_S
from gftmocap.vectors import dot, unit

NODES = 41
"""A repetition is compared at this many instants."""

_FRAMES_PER_NODE = 4
_MOST_NODES = 600
_MATCHER = TripletMatcher(window=3 * _FRAMES_PER_NODE, time_weight=3.0, shape_weight=0.0)


@dataclass(frozen=True, eq=False)
class Course:
    """A repetition sampled on a clock that is half time and half distance moved.

    On it a pause stays short and a quick movement long, so that the matcher can neither linger in the one
    nor jump over the other.
    """

    performance: Performance
    frames: Array
    directions: Array

    @classmethod
    def of(cls, performance: Performance, weights: Array, nodes: int = NODES) -> Course:
        """Sample a repetition; `weights` say whose movement counts."""
        frames = performance.paced(weights, (nodes - 1) * _FRAMES_PER_NODE + 1)
        return cls(performance, frames, unit(sample_at(performance.directions, frames)))

    @property
    def nodes(self) -> Array:
        """The directions at the nodes."""
        return self.directions[::_FRAMES_PER_NODE]

    def mirror(self) -> Course:
        """The same on the other side."""
        return Course(self.performance.mirror(), self.frames, mirrored(self.directions))


def _chain(directions: Array, weights: Array, step: int) -> Chain:
    """Movement away from the mean pose, at a common size: neither style nor range should bend the timing."""
    nodes = slice(None, None, step)  # the same for a repetition as model and scene
    moves = (directions - directions[nodes].mean(axis=0)) * np.sqrt(weights)[:, None]
    moves /= max(float(np.sqrt(dot(moves, moves)[nodes].sum(axis=1).mean())), 0.02)
    return Chain(moves.reshape(len(moves), -1), moves[:, :0], np.linspace(0, 1, len(moves)))


def align(nodes: Array, course: Course, weights: Array) -> tuple[Array, Array]:
    """For each node of a reference, the attempt's fractional frame and its directions there.

    Both ends are anchored and no node may be a dummy, so whatever the attempt leaves out is compared with
    what it did instead.
    """
    model, scene = _chain(nodes, weights, 1), _chain(course.directions, weights, _FRAMES_PER_NODE)
    found = _MATCHER.match(model, scene, anchored=True)
    return course.frames[found.assignment], course.directions[found.assignment]


def _share_moved(performance: Performance, bounds: ArrayLike, weights: Array) -> float:
    moved = np.cumsum(np.r_[0, performance.steps(weights) + 1e-9])
    return float(np.diff(sample_at(moved, bounds)).sum() / moved[-1])


def cut_like(
    performance: Performance, guide: Performance, parts: Sequence[Performance], weights: Array
) -> list[Performance]:
    """The parts of a recording that align with these parts of a `guide`.

    There are none if one would be too short to judge, or more would be left out than of the guide.
    """
    nodes = min(len(guide.times) // 3 + 2, _MOST_NODES)
    theirs, ours = (Course.of(whole, weights, nodes) for whole in (guide, performance))
    cuts = np.searchsorted(guide.times, [part.times[[0, -1]] for part in parts])
    found = np.interp(cuts, theirs.frames[::_FRAMES_PER_NODE], align(theirs.nodes, ours, weights)[0])
    wanted, kept = _share_moved(guide, cuts, weights), _share_moved(performance, found, weights)
    if kept < wanted - 0.05 or np.diff(found).min() < SHORTEST_S * RATE:
        return []
    return [performance.part(first, last + 1) for first, last in np.rint(found).astype(int)]
