"""Kernels for Dg, the distance between triangles, and for a lower bound of it that needs no square roots.

Two triangles' angles differ by d with Σ d = 0, so ‖d‖ is 1 to 1.155 times √(3/8) · Σ |d|, and
Σ |d| = 2 (π − Σ min(angle, other angle)). That last sum, the overlap, takes two 16-bit instructions an angle.
Angles are rounded up for it, which can only lower the bound.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gftmocap.matching.compiling import inlined, kernel, subkernel
from gftmocap.matching.lanes import (
    LANES,
    Lanes,
    add_minima,
    add_neighbours,
    difference,
    empty_sums,
    if_less,
    join,
    least,
    load,
    load_shorts,
    multiply_add,
    polynomial,
    repeat_pair,
    root,
    spread,
    store,
    store_pairs,
    store_shorts,
    swap_halves,
)
from gftmocap.matching.tables import LANE_NUMBERS, NODES_AT_ONCE, Indices, Shorts, Table, Wide

SHORTEST_SIDE = 1e-6
MOST_JOINTS = 10_000
_ROUND_UP = 1.25  # the quarter covers float32's rounding
# 2 asin(h) / h as a polynomial in h², highest power first, fitted up to √½ to below float32's precision.
_SINES = 0.5**0.5 * np.cos(np.pi * (np.arange(64) + 0.5) / 128)
_ARCSINE = tuple(np.polyfit(_SINES**2, 2 * np.arcsin(_SINES) / _SINES, 7).astype(np.float32))


@inlined
def _square(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return multiply_add(x, x, multiply_add(y, y, z * z))


@inlined
def _angle(sides: Table, one: int, other: int, stride: int) -> Lanes:
    """The angle between two vectors of length ½, from their distance: arccos fails in a flat triangle."""
    ux, uy, uz = load(sides, one), load(sides, one + stride), load(sides, one + 2 * stride)
    vx, vy, vz = load(sides, other), load(sides, other + stride), load(sides, other + 2 * stride)
    apart, together = _square(ux - vx, uy - vy, uz - vz), _square(ux + vx, uy + vy, uz + vz)
    square = least(apart, together)
    acute = polynomial(_ARCSINE, square) * root(square)
    return if_less(apart, together, acute, math.pi - acute)


@inlined
def _round(values: Lanes, early: int, angles: Shorts, at: int) -> None:
    """Write all but the `early` first lanes, whose triplets begin before the stretch."""
    values = values + _ROUND_UP
    if early > 0:
        values = if_less(load(LANE_NUMBERS, 0), float(early), load_shorts(angles, at), values)
    store_shorts(angles, at, values)


def per_radian(joints: int) -> float:
    """The scale at which the rounded angles of all joints still sum to a uint16."""
    return (65535 / max(joints, 1) - 4) / math.pi


def bound_line(joints: int, weight: float) -> tuple[float, float]:
    """(offset, slope), where weight · Dg ≥ offset + slope · overlap."""
    return weight * 1.5**0.5 * math.pi * joints, -weight * 1.5**0.5 / per_radian(joints)


@kernel
def tabulate(
    positions: Wide,
    start: int,
    frames: int,
    scale: float,
    triangles: Table,
    angles: Shorts,
    starts: Indices,
    track: Wide,
    sides: Table,
) -> None:
    """Fill `Scene.triangles`, `angles` and `starts`, for `frames` frames from `start`.

    Three angles sum to π, so `triangles` holds two coordinates that keep distances. For one joint at a time,
    `track` holds the coordinates from three windows before the start, and `sides` the directions from each
    earlier frame, from one window before the start.
    """
    lags, _, stride = sides.shape
    window, length, width, triplets = lags // 2, track.shape[1], triangles.shape[2], angles.shape[1]
    joints = positions.shape[1]
    for joint in range(joints):
        for x in range(3 * window + frames):
            frame = start + x - 3 * window
            frame = frame if 0 <= frame < len(positions) else 0
            track[0, x], track[1, x] = positions[frame, joint, 0], positions[frame, joint, 1]
            track[2, x] = positions[frame, joint, 2]
        for lag in range(1, lags + 1):
            for x in range(lags, lags + window + frames, LANES):
                dx, dy = difference(track, x, x - lag), difference(track, x + length, x + length - lag)
                dz = difference(track, x + 2 * length, x + 2 * length - lag)
                square = _square(dx, dy, dz)
                shrink = if_less(square, SHORTEST_SIDE**2, math.nan, 0.5 / root(square))
                side = 3 * (lag - 1) * stride + x - lags
                store(sides, side, dx * shrink)
                store(sides, side + stride, dy * shrink)
                store(sides, side + 2 * stride, dz * shrink)
        row, triplet = 0, 2
        for b in range(1, window + 1):
            for a in range(1, window + 1):
                for x in range(0, frames, LANES):
                    chord = 3 * (a + b - 1) * stride + window + x
                    first = _angle(sides, chord, chord - 3 * b * stride - b, stride)
                    last = _angle(sides, chord, chord - 3 * a * stride, stride)
                    both = first + last  # NaN where a side is too short
                    first = if_less(both, math.inf, first, math.pi / 3)
                    last = if_less(both, math.inf, last, math.pi / 3)
                    cell = (row * triangles.shape[1] + joint) * width + 2 * x
                    store_pairs(triangles, cell, (first - last) * 0.5**0.5, (first + last) * 1.5**0.5)
                    if joint == joints - 1 and joints & 1:
                        store_pairs(triangles, cell + width, 0.0, 0.0)
                    if a + b < frames:
                        cell, early = 3 * joint * triplets + triplet + x - a - b, a + b - x
                        _round(first * scale, early, angles, cell)
                        _round(last * scale, early, angles, cell + triplets)
                        _round((math.pi - first - last) * scale, early, angles, cell + 2 * triplets)
                starts[row] = triplet
                row, triplet = row + 1, triplet + (frames - a - b if a + b < frames else 0)
        starts[row] = triplet


@inlined
def shape_distance(model: Table, node: int, scene: Table, row: int, frame: int) -> Lanes:
    """Dg between the triangles that end at a model node and those that end on half a block of the scene.

    Few lanes of a block are wanted, so each half of a vector takes every other joint. Both hold the answer.
    """
    _, joints, width = scene.shape
    total, ours, theirs, nodes = spread(0.0), 2 * node, row * joints * width + 2 * frame, model.shape[1]
    for _ in range(joints >> 1):
        even = load(scene, theirs) - repeat_pair(model, ours)
        odd = load(scene, theirs + width) - repeat_pair(model, ours + nodes)
        total = total + root(add_neighbours(join(even * even, odd * odd)))
        ours, theirs = ours + 2 * nodes, theirs + 2 * width
    return total + swap_halves(total)


@subkernel
def overlap(
    model: NDArray[np.uint32], first: int, count: int, scene: Shorts, triplets: int, out: Shorts
) -> None:
    """Fill `Workspace.overlaps` for the model whose `count` nodes begin at `first`."""
    width = out.shape[1]
    for triplet in range(0, triplets, 4 * LANES):
        for node in range(2, count, NODES_AT_ONCE):
            a = b = c = d = empty_sums()
            at, column = first + node, triplet
            for _ in range(len(scene)):
                a = add_minima(a, scene, column, model, at)
                b = add_minima(b, scene, column, model, at + 1)
                c = add_minima(c, scene, column, model, at + 2)
                d = add_minima(d, scene, column, model, at + 3)
                at, column = at + model.shape[1], column + scene.shape[1]
            at = node * width + triplet
            store(out, at, a)
            store(out, at + width, b)
            store(out, at + 2 * width, c)
            store(out, at + 3 * width, d)
