"""Kernels for U, the distance between descriptors."""

import math

from gftmocap.matching.compiling import kernel, subkernel
from gftmocap.matching.lanes import (
    LANES,
    add_neighbours,
    add_squares,
    empty_sums,
    prefetch,
    root,
    store,
    store_two_differences,
)
from gftmocap.matching.tables import NODES_AT_ONCE, Table, Wide, blocks_in


@kernel
def interleave(descriptors: Wide, centre: Wide, out: Table) -> None:
    """Write centred descriptors to (blocks, pairs of dimensions, 2 · frames of a block), then `inf`."""
    frames, size = descriptors.shape
    blocks, pairs, width = out.shape
    for frame in range(blocks * width // 2):
        block, lane = divmod(2 * frame, width)
        if frame >= frames:
            out[block, 0, lane] = math.inf
            continue
        for pair in range(size // 2):
            to = (block * pairs + pair) * width + lane
            store_two_differences(out, to, descriptors, frame * size + 2 * pair, centre, 2 * pair)
        if size < 2 * pairs:
            out[block, pairs - 1, lane] = descriptors[frame, size - 1] - centre[size - 1] if size else 0.0
            out[block, pairs - 1, lane + 1] = 0.0


@subkernel
def distances(nodes: Table, first: int, count: int, frames: Table, slack: int, out: Table) -> None:
    """Fill `Workspace.unary`, for the model whose `count` nodes begin at `first`.

    Differences are taken outright, so that equal descriptors are exactly 0 apart. Nodes go four at a time and
    dimensions two at a time, to keep eight sums in flight; the tables are padded for both.
    """
    blocks, size = len(frames), nodes.shape[1]
    width, next_model = blocks * LANES, (first + count) * size
    for block in range(blocks):
        for node in range(0, count, NODES_AT_ONCE):
            start, stop = blocks_in(slack, node, node + NODES_AT_ONCE - 1, blocks)
            if not start <= block < stop:
                continue
            a = b = c = d = empty_sums()
            at, column = (first + node) * size, block * size * LANES
            for _ in range(size >> 1):
                a = add_squares(a, frames, column, nodes, at)
                b = add_squares(b, frames, column, nodes, at + size)
                c = add_squares(c, frames, column, nodes, at + 2 * size)
                d = add_squares(d, frames, column, nodes, at + 3 * size)
                prefetch(nodes, next_model)
                at, column, next_model = at + 2, column + 2 * LANES, next_model + 4
            at = node * width + block * LANES
            store(out, at, root(add_neighbours(a)))
            store(out, at + width, root(add_neighbours(b)))
            store(out, at + 2 * width, root(add_neighbours(c)))
            store(out, at + 3 * width, root(add_neighbours(d)))
