"""The recurrence of the looped alignment, in which each frame picks a node and the nodes come round again.

The triplet programme cannot serve: there each node picks one frame, so a model is used once.
"""

import numpy as np
from numpy.typing import NDArray

from gftmocap.matching.compiling import kernel
from gftmocap.matching.tables import Wide

LONGEST_STEP = 5
"""The most nodes that a path moves on by in a frame."""

TURNED = -1
"""In place of a step: the path changed its way round."""


@kernel
def circle(totals: Wide, staying: Wide, passing: Wide, turning: float, steps: NDArray[np.int8]) -> None:
    """Carry the least cost of each state, a way round and a node, through some frames.

    Args:
        totals: (2, ways, nodes). The first holds the costs so far and is updated; the second is scratch.
        staying: (frames, ways, nodes), the cost of a frame in each state.
        passing: (frames, nodes), the cost of moving onto or over each node in that frame.
        turning: The cost of changing the way round. Way 0 counts the nodes up, and way 1 down.
        steps: (frames, ways, nodes), filled with the step that led to each state.
    """
    frames, ways, nodes = staying.shape
    for frame in range(frames):
        for way in range(ways):
            for node in range(nodes):
                least, best, passed, before = totals[0, way, node], 0, 0.0, node
                for step in range(1, LONGEST_STEP + 1):
                    passed += passing[frame, before]
                    before += 2 * way - 1
                    before = nodes - 1 if before < 0 else 0 if before == nodes else before
                    if totals[0, way, before] + passed < least:
                        least, best = totals[0, way, before] + passed, step
                if totals[0, ways - 1 - way, node] + turning < least:
                    least, best = totals[0, ways - 1 - way, node] + turning, TURNED
                totals[1, way, node], steps[frame, way, node] = least + staying[frame, way, node], best
        for way in range(ways):
            for node in range(nodes):
                totals[0, way, node] = totals[1, way, node]


@kernel
def trace(steps: NDArray[np.int8], way: int, node: int, path: NDArray[np.int64]) -> None:
    """Fill `path`, (2, frames), with the ways and the unwound nodes that end in this state."""
    for frame in range(len(steps) - 1, -1, -1):
        path[0, frame], path[1, frame] = way, node
        step = steps[frame, way, node % steps.shape[2]]
        if step == TURNED:
            way = 1 - way
        else:
            node += step * (2 * way - 1)
