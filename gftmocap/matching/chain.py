"""The matcher's input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gftmocap.errors import MotionError

LARGEST = 1e15  # squares of differences must fit in float32
_FARTHEST = 1e9  # for positions, squares of areas


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Chain:
    """A sequence of nodes to match. It holds read-only float64 copies of its arrays.

    `gm.features.to_chain` makes one of a recording. Every value must be finite: leave out the frames of a
    gap, and let `times` show it.

    Attributes:
        descriptors: (nodes, dimensions), in any unit, compared by Euclidean distance.
        positions: (nodes, joints, 3), in any unit of length. Each joint's path gives the triangles of the
            shape term. There may be no joints.
        times: (nodes,), in seconds or as phase, never decreasing.

    Examples:
        >>> times = np.arange(5) / 10
        >>> chain = gm.Chain(np.sin(times)[:, None], np.zeros((5, 0, 3)), times)
        >>> chain.take([0, 2, 4])
        Chain(3 nodes, 1 dimensions, 0 joints)
    """

    descriptors: NDArray[np.float64]
    positions: NDArray[np.float64]
    times: NDArray[np.float64]

    def __init__(self, descriptors: ArrayLike, positions: ArrayLike, times: ArrayLike) -> None:
        for name, values, axes in (
            ("descriptors", descriptors, ("nodes", "dimensions")),
            ("positions", positions, ("nodes", "joints", "3")),
            ("times", times, ("nodes",)),
        ):
            object.__setattr__(self, name, _checked(name, values, axes))
        counts = len(self.descriptors), len(self.positions), len(self.times)
        if len(set(counts)) > 1:
            raise MotionError(f"A chain needs as many descriptors, positions and times; got {counts}.")
        backwards = self.times[1:] < self.times[:-1]
        if backwards.any():
            raise MotionError(
                f"A chain's times go back at node {backwards.argmax() + 1}. Sort the nodes by time."
            )

    def __len__(self) -> int:
        return len(self.times)

    def take(self, nodes: slice | ArrayLike) -> "Chain":
        """The chain of some nodes: a slice, ascending indices or a mask."""
        index = nodes if isinstance(nodes, slice) else np.asarray(nodes)
        return Chain(self.descriptors[index], self.positions[index], self.times[index])

    def __reduce__(self) -> tuple[type["Chain"], tuple[NDArray[np.float64], ...]]:
        return Chain, (self.descriptors, self.positions, self.times)  # copies stay read-only

    def __repr__(self) -> str:
        return (
            f"Chain({len(self)} nodes, {self.descriptors.shape[1]} dimensions, "
            f"{self.positions.shape[1]} joints)"
        )


def _checked(name: str, values: ArrayLike, axes: tuple[str, ...]) -> NDArray[np.float64]:
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise MotionError(f"A chain's {name} must be an array of numbers: {error}") from error
    if array.ndim != len(axes) or array.shape[2:] not in ((), (3,)):
        raise MotionError(f"A chain's {name} must have the shape ({', '.join(axes)}); got {array.shape}.")
    if not len(array):
        raise MotionError("A chain needs at least one node.")
    limit = _FARTHEST if name == "positions" else LARGEST
    if not np.vdot(array, array) <= limit**2 and not (within := np.abs(array) <= limit).all():
        node = np.argwhere(~within)[0, 0]
        raise MotionError(
            f"A chain's {name} are missing, infinite or beyond {limit:g} at node {node}. "
            "Fill the gap or leave those nodes out."
        )
    array.flags.writeable = False
    return array
