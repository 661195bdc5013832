"""Graphs and their modes, drawn on a skeleton."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.plots.panels import Canvas, panel_grid
from gftmocap.plots.skeleton import project
from gftmocap.plots.style import COLOURS, axes, plain, styled, wrapped
from gftmocap.skeleton import bones, mirror_pairs
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.signals import whole_signal

PARITY_WORDS = {1: "even", -1: "odd", 0: "mixed"}

_TRUNK = {"pelvis": 1.0, "spine": 1.22, "neck": 1.46, "upper_neck": 1.58, "head": 1.72}
_LEFT = {
    **{"shoulder": (0.22, 1.42), "elbow": (0.38, 1.17), "wrist": (0.48, 0.92), "hand": (0.52, 0.8)},
    **{"fingertip": (0.56, 0.68), "thumb": (0.42, 0.72), "hip": (0.15, 0.88), "knee": (0.19, 0.5)},
    **{"ankle": (0.21, 0.12), "heel": (0.13, 0.0), "toe": (0.34, 0.0)},
}
_STANDING = {joint: (0.0, y, 0.0) for joint, y in _TRUNK.items()} | {
    f"{side}_{part}": (sign * x, y, 0.0)
    for side, sign in (("left", 1), ("right", -1))
    for part, (x, y) in _LEFT.items()
}
_SIGNS = ((1, "s", COLOURS[0], "positive"), (-1, "o", COLOURS[1], "negative"))


def standing_pose(joints: Sequence[str], motion: Motion | None = None) -> Array:
    """Where to draw the joints, (joints, 3): a motion's mean posture, or else a schematic figure."""
    if motion is not None:
        poses = whole_signal(motion, joints, signal="position", relative=True, cutoff_hz=None)
        return np.asarray(poses.mean(axis=0))
    if unknown := [joint for joint in joints if joint not in _STANDING]:
        raise MotionError(f"The place of {unknown[0]} on the body is unknown. Give a recording as `motion`.")
    return np.array([_STANDING[joint] for joint in joints])


@styled
def plot_graph(graph: GraphLike, *, motion: Motion | None = None, ax: Axes | None = None) -> Axes:
    """A graph seen from the front. Edges that are not bones are green, and heavier edges are thicker.

    Args:
        graph: A graph's name or file, a networkx graph or a `Basis`.
        motion: A recording whose mean posture places the joints. Only a file's own markers need one.
        ax: The axes to draw on.

    Examples:
        >>> ax = gm.plots.plot_graph("contralateral")
    """
    basis, ax = resolve_basis(graph), axes(ax, (2.2, 3.2))
    points = project(standing_pose(basis.joints, motion))
    _draw_edges(ax, basis, points, "0.3", COLOURS[2], 2.0)
    ax.scatter(points[:, 0], points[:, 1], s=14, color="0.15", zorder=2)
    ax.set_title(plain(basis.name))
    return ax


@styled
def plot_mode(graph: GraphLike, mode: int, *, motion: Motion | None = None, ax: Axes | None = None) -> Axes:
    """One mode: blue squares are positive, vermilion discs negative, and area is size.

    Args:
        graph: A graph's name or file, a networkx graph or a `Basis`.
        mode: Its number, from 1.
        motion: As for `plot_graph`.
        ax: The axes to draw on.

    Examples:
        >>> gm.plots.plot_mode("natural", 4).get_title()
        '4: λ = 0.13, odd'
    """
    basis, ax = resolve_basis(graph), axes(ax, (2.2, 3.2))
    index = basis.checked_count(mode) - 1
    points, values = project(standing_pose(basis.joints, motion)), basis.vectors[:, index]
    _draw_edges(ax, basis, points, "0.6", "0.8", 1.1)
    ax.scatter(points[:, 0], points[:, 1], s=4, color="0.45", linewidths=0, zorder=2)
    for sign, marker, colour, _ in _SIGNS:
        shown = sign * values > 1e-3
        area = 170 * np.abs(values[shown]) * (math.pi / 4 if marker == "s" else 1)
        ax.scatter(
            points[shown, 0],
            points[shown, 1],
            s=area,
            marker=marker,
            color=colour,
            linewidths=0,
            zorder=3,
            clip_on=False,
        )
    size = f"λ = {basis.eigenvalues[index]:.2f}" if basis.laplacian else f"{basis.eigenvalues[index]:.0%}"
    ax.set_title(f"{mode}: {size}, {PARITY_WORDS[basis.parity[index]]}", fontsize=9)
    caption = wrapped(basis.names[index], 22)
    ax.text(0.5, -0.01, caption, transform=ax.transAxes, ha="center", va="top", fontsize=8)
    return ax


@styled
def plot_modes(
    graph: GraphLike,
    modes: Sequence[int] | None = None,
    *,
    motion: Motion | None = None,
    ax: Axes | Sequence[Axes] | None = None,
) -> Figure:
    """`plot_mode` for several modes.

    Args:
        graph: A graph's name or file, a networkx graph or a `Basis`.
        modes: Their numbers, from 1; by default the first 15.
        motion: As for `plot_graph`.
        ax: One axes for each mode, or one whose place they all take.

    Examples:
        >>> figure = gm.plots.plot_modes("natural", [2, 3, 4])
    """
    basis = resolve_basis(graph)
    shown = [
        basis.checked_count(mode)
        for mode in (range(1, min(len(basis.joints), 15) + 1) if modes is None else modes)
    ]
    if not shown:
        raise ValueError("plot_modes needs at least one mode.")
    if ax is None or (isinstance(ax, Axes) and len(shown) > 1):
        columns = math.ceil(len(shown) / math.ceil(len(shown) / 5))
        width = max(1.45 * columns, 3.6)
        figure, panels = panel_grid(ax, len(shown), columns, width=width, row_height=2.6, margin=0.3)
        add_sign_legend(figure)
    elif len(panels := list(np.ravel(np.array(ax, dtype=object)))) < len(shown):
        raise ValueError("plot_modes needs one axes for each mode, or one for all.")
    for panel, mode in zip(panels, shown, strict=False):
        plot_mode(basis, mode, motion=motion, ax=panel)
    whole: Figure = panels[0].figure.figure
    return whole


def add_sign_legend(figure: Canvas) -> None:
    """Explain the marks of `plot_mode` under a figure."""
    marks = [
        Line2D([], [], ls="", marker=marker, color=colour, label=word) for _, marker, colour, word in _SIGNS
    ]
    figure.legend(
        handles=marks,
        loc="outside lower center",
        ncols=2,
        handletextpad=0.1,
        title="Area is a joint's weight",
        title_fontsize=8,
    )


def _draw_edges(ax: Axes, basis: Basis, points: Array, bone: str, other: str, width: float) -> None:
    row = {joint: i for i, joint in enumerate(basis.joints)}
    skeleton = bones(basis.joints)
    edges = basis.edges or skeleton
    ends = [[row[a], row[b]] for a, b in edges]
    weights = np.array([1.0 if basis.weights is None else basis.weights[i, j] for i, j in ends])
    colours = [
        bone if not skeleton or edge in skeleton or edge[::-1] in skeleton else other for edge in edges
    ]
    widths = width * np.sqrt(weights / weights.max(initial=0))
    ax.add_collection(
        LineCollection([points[pair] for pair in ends], colors=colours, linewidths=widths, zorder=1)
    )
    if mirror_pairs(basis.joints):  # without both sides, the way that the figure faces may be unknown
        for letter, x, side in (("R", points[:, 0].min(), "right"), ("L", points[:, 0].max(), "left")):
            ax.text(x, points[:, 1].max(), letter, color="0.5", fontsize=7, ha=side, va="bottom")
    ax.margins(0.1, 0.05)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
