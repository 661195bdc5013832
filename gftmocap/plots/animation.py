"""Moving pictures of a mode and of a reconstruction."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from gftmocap.errors import MotionError
from gftmocap.files import PathLike, atomic_path
from gftmocap.motion import Array, Motion
from gftmocap.plots.modes import standing_pose
from gftmocap.plots.skeleton import plot_pose, project
from gftmocap.plots.style import COLOURS, axes, plain, styled
from gftmocap.preprocess import rotate
from gftmocap.preprocess.resampling import sample_at
from gftmocap.skeleton import bones
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.signals import AXES, body_origin, turning

_RATE = 20
MAX_ANIMATION_S = 60


@styled
def animate_mode(
    graph: GraphLike,
    mode: int,
    *,
    axis: str = "forward",
    motion: Motion | None = None,
    ax: Axes | None = None,
) -> FuncAnimation:
    """A figure swinging in one mode.

    In a notebook, show the result with `HTML(it.to_jshtml())`.

    Args:
        graph: A graph's name or file, a networkx graph or a `Basis`.
        mode: Its number, from 1.
        axis: The direction of the swing: "forward", "lateral" or "vertical".
        motion: A recording whose mean posture it swings about.
        ax: The axes to draw on.

    Examples:
        >>> animation = gm.plots.animate_mode("natural", 4)
        >>> gm.plots.save_animation(animation, "mode4.gif")
    """
    if axis not in AXES:
        raise ValueError(f"axis must be one of {', '.join(AXES)}, not {axis!r}.")
    basis = resolve_basis(graph)
    index = basis.checked_count(mode) - 1
    rest, vector = standing_pose(basis.joints, motion), basis.vectors[:, index]
    reach = (
        0.15 * np.ptp(rest, axis=0).max() * np.outer(vector / np.abs(vector).max(), np.array(AXES) == axis)
    )
    poses = rest + np.sin(2 * np.pi * np.arange(30) / 30)[:, None, None] * reach
    ax = axes(ax, (3.2, 3.8))
    ax.set_title(f"Mode {mode}: {plain(basis.names[index])}", fontsize=9, wrap=True)
    figures = [(np.broadcast_to(rest, poses.shape), "0.85", None), (poses, None, None)]
    return _animate(
        ax,
        figures,
        basis.joints,
        bones(basis.joints) or basis.edges,
        "side" if axis == "forward" else "front",
    )


@styled
def animate_reconstruction(
    motion: Motion, rebuilt: Motion, *, view: str = "oblique", ax: Axes | None = None
) -> FuncAnimation:
    """A filtered or reconstructed motion over the original, in real time, as if on a treadmill.

    Args:
        motion: The original, of 60 s at most.
        rebuilt: What `graph_filter` or `reconstruct` made of it.
        view: "front", "oblique" or "side".
        ax: The axes to draw on.

    Examples:
        >>> walk = gm.synthetic.walk(duration_s=0.5)
        >>> animation = gm.plots.animate_reconstruction(walk, gm.spectral.reconstruct(walk, n_modes=3).motion)
        >>> gm.plots.save_animation(animation, "rebuilt.gif")
    """
    if (motion.n_frames, motion.rate) != (rebuilt.n_frames, rebuilt.rate):
        raise MotionError(f"{rebuilt.name}: does not have the frames and rate of {motion.name}.")
    if motion.duration > MAX_ANIMATION_S:
        raise MotionError(
            f"{motion.name}: an animation lasts {MAX_ANIMATION_S} s at most. Crop the motion first."
        )
    origin, turn = body_origin(motion, rebuilt.joints)[:, None], turning(motion)
    frames = np.arange(0, motion.n_frames, motion.rate / _RATE)
    original, changed = (
        sample_at(rotate(each.select(rebuilt.joints).positions - origin, -turn), frames)
        for each in (motion, rebuilt)
    )
    figures = [(original, "0.7", "recorded"), (changed, COLOURS[0], "rebuilt")]
    return _animate(axes(ax, (3.2, 3.8)), figures, rebuilt.joints, bones(rebuilt.joints), view)


@styled
def save_animation(animation: FuncAnimation, path: PathLike) -> None:
    """Write an animation as a GIF, and close its figure.

    Args:
        animation: That of `animate_mode` or `animate_reconstruction`.
        path: A .gif file.

    Examples:
        >>> walk = gm.synthetic.walk(duration_s=0.2)
        >>> animation = gm.plots.animate_reconstruction(walk, gm.spectral.graph_filter(walk, high=0.5))
        >>> gm.plots.save_animation(animation, "filtered.gif")
    """
    try:
        with atomic_path(path) as scratch:
            if scratch.suffix.lower() != ".gif":
                raise ValueError(f"{path}: name a .gif file, or use the animation's own save method.")
            animation.save(scratch, writer="pillow", dpi=100)
    finally:
        plt.close(animation._fig)  # type: ignore[attr-defined]


def _animate(
    ax: Axes,
    figures: Sequence[tuple[Array, str | None, str | None]],
    joints: Sequence[str],
    edges: Iterable[tuple[str, str]],
    view: str,
) -> FuncAnimation:
    """Play several figures, each given as (poses, colour, label), on axes that hold them all."""
    page = project(np.concatenate([poses for poses, _, _ in figures]), view).reshape(-1, 2)
    (left, bottom), (right, top) = np.nanmin(page, axis=0) - 0.1, np.nanmax(page, axis=0) + 0.1
    ax.set(xlim=(left, right), ylim=(bottom, top))
    others = len(ax.collections)

    def draw(frame: int) -> list[Artist]:
        for drawn in ax.collections[others:]:
            drawn.remove()
        for poses, colour, label in figures:
            plot_pose(poses[frame], joints, view=view, colour=colour, edges=edges, label=label, ax=ax)
        return []

    draw(0)
    if figures[0][2]:
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    return FuncAnimation(ax.figure.figure, draw, frames=len(figures[0][0]), interval=1000 / _RATE)
