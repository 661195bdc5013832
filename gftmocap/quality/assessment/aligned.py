"""An assessment frame by frame: the attempt, and the reference in step with it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.directions import emphasis
from gftmocap.features.performance import Performance
from gftmocap.features.repetitions import exercise_loop, is_held, splits
from gftmocap.motion import Array, Motion
from gftmocap.preprocess.joints import usable_joints
from gftmocap.preprocess.resampling import sample_at
from gftmocap.preprocess.up import without_shared_tilt
from gftmocap.quality.assessment.comparison import Comparison
from gftmocap.quality.assessment.reference import RECIPE
from gftmocap.quality.movement.damage import is_distinct, judgeable
from gftmocap.vectors import unit

_ALIKE = 1 / 3  # the most of a set's movement, in squares, that its repetitions may differ by


def _nodes_at(times: Array, comparisons: Sequence[Comparison]) -> tuple[Array, Array]:
    """For each time: the template's two nodes that it lies between (times, 2), and how far; NaN outside."""
    nodes, shares = np.zeros((len(times), 2)), np.full(len(times), np.nan)
    slack = (times[1] - times[0]) / 2
    for comparison in comparisons:
        order = np.argsort(comparison.times, kind="stable")
        start, end = comparison.span
        # A repetition that starts part of the way round comes back to its first node.
        passed, order = np.append(comparison.times[order], end), np.append(order, order[0])
        if end - passed[-2] < 1e-6:
            passed, order = passed[:-1], order[:-1]
        inside = (times >= start - slack) & (times <= end + slack)
        step = np.interp(times[inside], passed, np.arange(len(order)))
        before = np.minimum(step.astype(int), len(order) - 2)
        nodes[inside], shares[inside] = np.column_stack([order[before], order[before + 1]]), step - before
    return nodes, shares


def in_step(values: Array, times: Array, comparisons: Sequence[Comparison]) -> Array:
    """Values at the template's nodes (nodes, …), at the attempt's `times`; NaN outside its repetitions."""
    nodes, shares = _nodes_at(times, comparisons)
    first, second = values[nodes.T.astype(int)]
    return np.asarray(first + shares.reshape(-1, *[1] * (values.ndim - 1)) * (second - first))


def both_directions(performance: Performance, comparisons: Sequence[Comparison]) -> tuple[Array, Array]:
    """The segments (frames, 12, 3) of the attempt as it was judged, and of the reference in step with it."""
    template, attempt = comparisons[0].template, performance.directions
    reference = unit(in_step(template.nodes, performance.times, comparisons))
    if not (performance.body.levelled and template.levelled):
        attempt = without_shared_tilt(attempt, np.nan_to_num(reference))
    return attempt, reference


def own_repetitions(motion: Motion) -> list[tuple[float, float]]:
    """The start and end of each repetition, if a recording holds several that are alike; else none."""
    try:
        performance = judgeable(motion, RECIPE, usable_joints(motion, RECIPE))
    except MotionError:
        return []
    if not is_distinct(performance) or is_held(loop := exercise_loop([performance])):
        return []
    split = splits(performance, loop)[0]
    paths = np.array([repetition.directions for repetition in split.repetitions])
    if split.count < 2:
        return []
    within, between = (paths.var(axis=axis, ddof=1).mean(axis=0).sum(axis=-1) for axis in (1, 0))
    if (between - _ALIKE * within) @ emphasis(within) > 0:
        return []
    ends = sample_at(performance.times, [lap.frames[[0, -1]] for lap in split.laps])
    return [(start, end) for start, end in ends.tolist()]
