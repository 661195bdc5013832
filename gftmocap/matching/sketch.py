"""A quick lower bound of every model's energy, which spares a search most of its pairs.

A descriptor f shrinks to its coordinates p along a few main directions, the length r of what remains, and its
squared length. Then ‖f − g‖² ≥ ‖f‖² + ‖g‖² − 2 (p · p′ + r r′). Of the triplet terms and the window, only the
order of the nodes is kept. Each lane of a vector has a model.
"""

import math
from typing import NamedTuple

import numpy as np

from gftmocap.matching.allocating import Form, Plan
from gftmocap.matching.compiling import inlined, kernel
from gftmocap.matching.lanes import (
    LANES,
    Lanes,
    if_less,
    least,
    load,
    multiply_add,
    repeat,
    root,
    spread,
    store,
)
from gftmocap.matching.tables import Indices, Models, Table, Wide

_DIRECTIONS = 24
_REMAINDER, _SQUARE, _SIZE = range(_DIRECTIONS, _DIRECTIONS + 3)  # the other columns of a sketch
_FRAMES_AT_ONCE = 9
_SAMPLE = 256  # nodes that choose the directions

Three = tuple[Lanes, Lanes, Lanes]


class Sketch(NamedTuple):
    """Models in groups of `LANES`, by length.

    Attributes:
        directions: (dimensions, directions), orthonormal or 0.
        nodes: (nodes of all groups, columns, LANES), with p and r times −2.
        skips: (nodes of all groups, LANES), the dummy's cost, and 0 past a model's end.
        members: (groups, LANES), the models.
        lengths: (groups, LANES), their lengths, ascending.
    """

    directions: Table
    nodes: Table
    skips: Table
    members: Indices
    lengths: Indices

    def floors(self, descriptors: Wide) -> Wide:
        """A lower bound of each model's energy per node, in a scene with these centred descriptors."""
        count, out = len(descriptors), np.empty(self.members.max() + 1)
        frames = np.zeros((count + _FRAMES_AT_ONCE, _SIZE), np.float32)
        _shrink(descriptors.astype(np.float32), self.directions, frames[:count])
        _least_sums(self, frames, count, *Plan(Form((2, len(frames), LANES))).allocate()[0], out)
        return out


def _shrink(descriptors: Table, directions: Table, out: Table) -> None:
    """Sketch descriptors. Rounding only lowers the bound."""
    size = descriptors.shape[1]
    rounding, squares = 3e-7 * (size + 100), np.einsum("nd,nd->n", descriptors, descriptors)
    out[:, :_DIRECTIONS] = main = descriptors @ directions[:size]
    out[:, _REMAINDER] = np.sqrt(np.maximum(squares * (1 + rounding) - np.einsum("nd,nd->n", main, main), 0))
    out[:, _SQUARE] = squares * (1 - rounding)


@inlined
def _add_products(sums: Three, ours: Lanes, frames: Table, at: int) -> Three:
    return (
        multiply_add(ours, repeat(frames, at), sums[0]),
        multiply_add(ours, repeat(frames, at + _SIZE), sums[1]),
        multiply_add(ours, repeat(frames, at + 2 * _SIZE), sums[2]),
    )


@inlined
def _bounds(nodes: Table, node: int, frames: Table, start: int, stop: int, out: Table) -> None:
    """Bounds of the distances from eight models' nodes to some frames."""
    for x in range(start, stop, _FRAMES_AT_ONCE):
        ours = load(nodes, (node * _SIZE + _SQUARE) * LANES)
        a = b = c = ours, ours, ours
        for column in range(_SQUARE):
            ours, at = load(nodes, (node * _SIZE + column) * LANES), x * _SIZE + column
            a = _add_products(a, ours, frames, at)
            b = _add_products(b, ours, frames, at + 3 * _SIZE)
            c = _add_products(c, ours, frames, at + 6 * _SIZE)
        for frame, partial in enumerate(a + b + c, x):
            square = partial + repeat(frames, frame * _SIZE + _SQUARE)
            store(out, frame * LANES, root(if_less(square, 0.0, 0.0, square)))


@kernel
def _least_sums(sketch: Sketch, frames: Table, count: int, row: Table, bounds: Table, out: Wide) -> None:
    """Each model's least sum of distances, per node, over the assignments that keep their order.

    `row[x]` is that sum for the nodes so far and the frames before `x`.
    """
    first, dummies = 0, sketch.skips[0, 0] < math.inf
    for group in range(len(sketch.members)):
        shortest, longest = sketch.lengths[group, 0], sketch.lengths[group, -1]
        for x in range(count + 1):
            store(row, x * LANES, spread(0.0))
        for node in range(longest):
            start = 0 if dummies else min(node, shortest - 1, count)
            stop = count if dummies else min(node + 1 + count - shortest, count)
            _bounds(sketch.nodes, first + node, frames, start, stop, bounds)
            skip, before = load(sketch.skips, (first + node) * LANES), load(row, start * LANES)
            best = before + skip
            store(row, start * LANES, best)
            for x in range(start + 1, stop + 1):
                old = load(row, x * LANES)
                best = least(least(before + load(bounds, (x - 1) * LANES), old + skip), best)
                store(row, x * LANES, best)
                before = old
        for lane in range(LANES):
            out[sketch.members[group, lane]] = row[count, lane] / sketch.lengths[group, lane]
        first += longest


def _main_directions(descriptors: Table) -> Table:
    """Orthonormal columns near the principal axes. Any would keep the bound valid."""
    sample = descriptors[np.linspace(0, len(descriptors) - 1, _SAMPLE).astype(np.intp)].astype(np.float64)
    sample -= sample.mean(axis=0)
    found = sample[:: _SAMPLE // _DIRECTIONS][:_DIRECTIONS].T
    for _ in range(3):
        found = np.linalg.qr(sample.T @ (sample @ found))[0]
    directions = np.zeros((len(found), _DIRECTIONS), np.float32)
    directions[:, : found.shape[1]] = found
    return directions


def sketch_models(models: Models, dummy_cost: float) -> Sketch:
    descriptors, lengths = models.descriptors[: models.starts[-1]], np.diff(models.starts)
    directions, rows = _main_directions(descriptors), np.empty((len(descriptors), _SIZE), np.float32)
    _shrink(descriptors, directions, rows)
    rows[:, :_SQUARE] *= -2
    order = np.argsort(lengths, kind="stable")
    members = np.append(order, order[-1].repeat(-len(order) % LANES)).reshape(-1, LANES)
    longest = lengths[members[:, -1]]
    model = members.repeat(longest, axis=0)
    node = (np.arange(len(model)) - (longest.cumsum() - longest).repeat(longest))[:, None]
    inside = node < lengths[model]
    (nodes,) = Plan(Form((len(model), _SIZE, LANES))).allocate()
    nodes[:] = rows[models.starts[model] + node * inside].transpose(0, 2, 1)
    return Sketch(
        directions, nodes, np.where(inside, dummy_cost, 0).astype(np.float32), members, lengths[members]
    )
