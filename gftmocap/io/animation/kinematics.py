"""Forward kinematics of a jointed skeleton, for all frames at once."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array

Channels = tuple[tuple[int, int], ...]
"""(axis, column) pairs: which column of the motion moves along, or turns about, x, y or z."""

ORIGIN = (0.0, 0.0, 0.0)


class Link(NamedTuple):
    """One step down a skeleton: move by `offset`, turn, then move by `reach`. Its point is where that ends.

    Attributes:
        name: The point's label.
        parent: The index of an earlier link, or -1 for a root.
        offset: In the parent's axes.
        shifts: Channels that add to the offset.
        turns: Channels in degrees. Each turns about the axes that the one before it has left.
        axes: The axes in which `turns` are stated, as columns; by default, the parent's.
        reach: In the link's own turned axes.
    """

    name: str
    parent: int
    offset: Sequence[float] = ORIGIN
    shifts: Channels = ()
    turns: Channels = ()
    axes: Array | None = None
    reach: Sequence[float] = ORIGIN


def ancestors(links: Sequence[Link], index: int) -> list[int]:
    """The links above one link, nearest first."""
    found = []
    while (index := links[index].parent) >= 0:
        found.append(index)
    return found


def rotation_matrix(degrees: Sequence[float], order: Sequence[int]) -> Array:
    """The rotation by x, y and z angles about fixed axes, taken in this order."""
    columns = np.eye(3)[:, :, None]
    for axis in reversed(order):
        _turn(columns, axis, np.radians([degrees[axis]]))
    return columns[:, :, 0].T


def link_positions(
    links: Sequence[Link], channels: Array, wanted: Sequence[int], axes: Sequence[tuple[int, Array]] = ()
) -> tuple[Array, Array]:
    """The wanted links' points, (frames, len(wanted), 3), from channels (columns, frames).

    With them come `axes`, each a link on the way to those and a matrix, as turned: (len(axes), frames, 3, 3).
    """
    above = {ancestor for index in wanted for ancestor in ancestors(links, index)}
    frames = channels.shape[1]
    positions = np.empty((frames, len(wanted), 3))
    turned = np.empty((len(axes), 3, 3, frames))
    # A stretch at a time stays in the processor's cache, and bounds the memory of a long recording.
    for start in range(0, frames, 4096):
        points, rotations = _walk(links, channels[:, start : start + 4096], above, wanted)
        positions[start : start + 4096] = np.array([points[index] for index in wanted]).transpose(2, 0, 1)
        for own, (index, matrix) in zip(turned, axes, strict=True):
            own[..., start : start + 4096] = _times(rotations[index], matrix)
    return positions, turned.transpose(0, 3, 2, 1)


def _walk(
    links: Sequence[Link], channels: Array, above: Collection[int], wanted: Collection[int]
) -> tuple[dict[int, Array], dict[int, Array]]:
    """Points (3, frames). Rotations are (column, row, frames), so that every step runs along frames."""
    frames = channels.shape[1]
    moving = set(np.flatnonzero(channels.any(axis=1)).tolist())
    points = {-1: np.zeros((3, frames))}
    rotations = {-1: np.repeat(np.eye(3)[:, :, None], frames, axis=2)}
    for index in sorted({*above, *wanted}):
        link = links[index]
        point, rotation = points[link.parent], rotations[link.parent]
        if any(link.offset):
            point = point + _times(rotation, link.offset)
        for axis, column in link.shifts:
            point = point + rotation[axis] * channels[column]
        turns = [(axis, column) for axis, column in link.turns if column in moving]
        if turns and (index in above or any(link.reach)):
            rotation = rotation.copy() if link.axes is None else _times(rotation, link.axes)
            for axis, column in turns:
                _turn(rotation, axis, channels[column] * (np.pi / 180))
            if link.axes is not None:
                rotation = _times(rotation, link.axes.T)
        if any(link.reach):
            point = point + _times(rotation, link.reach)
        points[index], rotations[index] = point, rotation
    return points, rotations


def _times(rotation: Array, constant: Array | Sequence[float]) -> Array:
    """Every frame's rotation times one vector or matrix."""
    product: Array = np.asarray(constant).T @ rotation.reshape(3, -1)
    return product.reshape(*product.shape[:-1], 3, -1)


def _turn(rotation: Array, axis: int, radians: Array) -> None:
    """Turn every frame's rotation about its own axis, in place."""
    cos, sin = np.cos(radians), np.sin(radians)
    first, second = rotation[(axis + 1) % 3], rotation[(axis + 2) % 3]
    carried = first * sin
    first *= cos
    first += second * sin
    second *= cos
    second -= carried
