"""What the kernels read and write. Scene tables run along frames, padded to whole blocks of `LANES`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.matching.compiling import inlined
from gftmocap.matching.lanes import LANES

Table = NDArray[np.float32]
Wide = NDArray[np.float64]
Shorts = NDArray[np.uint16]
Indices = NDArray[np.intp]

NODES_AT_ONCE = 4
ANYWHERE = 2**30
LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


class Weights(NamedTuple):
    time: float
    shape: float
    dummy: float
    gap: float
    offset: float  # shape · Dg ≥ offset + slope · overlap
    slope: float


class Models(NamedTuple):
    """Model chains end to end. Model `m` has the nodes from `starts[m]` to `starts[m + 1]`.

    They may be sent to another kind of processor, so nothing in them depends on `LANES`.

    Attributes:
        descriptors: (nodes, dimensions), with a zero to make the dimensions even.
        times: (nodes,).
        triangles: (joints, 2 · nodes), as in `Scene` at a window of 1.
        angles: (3 · joints, nodes), likewise. Each is two copies of a uint16, which is quicker to repeat.
    """

    descriptors: Table
    times: Wide
    triangles: Table
    angles: NDArray[np.uint32]
    starts: Indices


class Scene(NamedTuple):
    """A stretch of a scene. A triplet is a step of `a` frames and then one of `b`.

    Attributes:
        descriptors: (blocks, pairs of dimensions, 2 · LANES), `inf` past the last frame.
        steps: (window, frames + window), the time since `b` frames ago.
        triangles: (window², joints, 2 · frames), by (b, a) and the triplet's last frame, with zeros to make
            the joints even.
        angles: (3 · joints, triplets), rounded up to whole numbers, of the triplets that lie inside the
            stretch. They are in the order (b, a, frame).
        starts: (window² + 1,), where each (b, a) begins among those triplets.
    """

    descriptors: Table
    steps: Table
    triangles: Table
    angles: Shorts
    starts: Indices


class Workspace(NamedTuple):
    """Room for one pair at a time. The last three are empty where no lower bound is used.

    Attributes:
        unary: (nodes, frames), descriptor distances.
        queue: The triplets of one node that are worth measuring.
        states: (2 or more nodes, rows, margin + frames + margin), see `programme`.
        bounds: The states of the backward run.
        rest: (nodes, window, frames), a lower bound of all that follows a node and its next step.
        overlaps: (nodes, triplets as in `Scene.angles`), from which a lower bound of Dg follows.
    """

    unary: Table
    queue: Indices
    states: Table
    bounds: Table
    rest: Table
    overlaps: Shorts


class Pair(NamedTuple):
    """One matching problem: the model whose `nodes` nodes begin at `first`, and a scene of `frames` frames.

    Attributes:
        slack: Node `i` lands on a frame from `i` to `i + slack`. `ANYWHERE` lifts both limits.
        anchored: The first and last nodes land on the first and last frames.
    """

    models: Models
    first: int
    nodes: int
    scene: Scene
    frames: int
    weights: Weights
    slack: int
    anchored: bool
    work: Workspace


@inlined
def blocks_in(slack: int, first: int, last: int, blocks: int) -> tuple[int, int]:
    """The range of blocks where the nodes from `first` to `last` may land."""
    start, stop = first // LANES, (last + slack) // LANES + 1
    return 0 if slack == ANYWHERE or start < 0 else start, stop if stop < blocks else blocks
