"""One pose as a stick figure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from gftmocap.motion import Array
from gftmocap.plots.style import SIDE_COLOURS, axes, styled
from gftmocap.skeleton import bones

VIEWS = {"front": 0.0, "oblique": 40.0, "side": 90.0}
"""Degrees by which each view turns a person who faces the viewer towards the right of the page."""


def project(positions: ArrayLike, view: str = "front") -> Array:
    """Positions (…, 3) of a person who faces +z, as page coordinates (…, 2)."""
    if view not in VIEWS:
        raise ValueError(f"view must be one of {', '.join(VIEWS)}, not {view!r}.")
    angle = np.radians(VIEWS[view])
    x, y, z = np.moveaxis(np.asarray(positions, dtype=np.float64), -1, 0)
    return np.stack([np.cos(angle) * x + np.sin(angle) * z, y], axis=-1)


@styled
def plot_pose(
    pose: ArrayLike,
    joints: Sequence[str],
    *,
    view: str = "oblique",
    colour: str | None = None,
    alpha: float = 1.0,
    offset: tuple[float, float] = (0.0, 0.0),
    edges: Iterable[tuple[str, str]] | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one pose (joints, 3) to scale. Missing joints and their bones are left out.

    Args:
        pose: A frame of a motion that faces +z; see `preprocess.face_forward`.
        joints: The rows' names.
        view: "front", "oblique" or "side". `project` gives the same page coordinates, to mark joints.
        colour: One colour for the figure. By default the left side is blue and the right vermilion.
        alpha: Opacity.
        offset: A shift on the page in metres, to set poses side by side.
        edges: The pairs to join, in place of the bones.
        label: The figure's entry in a legend.
        ax: The axes to draw on.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> ax = gm.plots.plot_pose(walk.positions[25], walk.joints, view="side")
    """
    ax = axes(ax, (2.4, 3.6))
    points = dict(zip(joints, project(pose, view) + offset, strict=True))
    tint = {joint: colour or SIDE_COLOURS.get(joint.partition("_")[0], "0.25") for joint in joints}
    links = list(bones(joints) if edges is None else edges)
    lines = [[points[a], points[b]] for a, b in links]
    colours = [tint[b] for _, b in links]
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=1.6, alpha=alpha, label=label))
    x, y = np.transpose(list(points.values()))
    sizes = [45 if joint == "head" else 7 for joint in joints]
    ax.scatter(x, y, s=sizes, c=list(tint.values()), alpha=alpha, linewidths=0, zorder=2)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax
