"""Figures of alignments, confusions, spotted actions and explanations."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from gftmocap.plots.panels import canvas
from gftmocap.plots.skeleton import plot_pose
from gftmocap.plots.style import COLOURS, axes, plain, styled

if TYPE_CHECKING:
    from gftmocap.recognition import Alignment, Explanation

_POSES = 8
_MOST_COLUMNS = 2000
_MOST_NUMBERED = 25


@styled
def plot_alignment(alignment: Alignment, *, ax: Axes | None = None) -> Figure:
    """Matched poses side by side, above the alignment's path through the distances between all frames.

    Args:
        alignment: The result of `recognition.align`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> quick, slow = (gm.synthetic.exercise("squat", duration_s=seconds) for seconds in (2, 3))
        >>> figure = gm.plots.plot_alignment(gm.recognition.align(quick, slow))
    """
    figure = canvas(ax, (7.2, 6.0))
    poses, path = figure.subplots(2, 1, height_ratios=(1, 1))
    model, scene, frames = alignment.model, alignment.scene, alignment.match.assignment
    real = np.flatnonzero(frames >= 0)
    shown = np.unique(real[np.linspace(0, len(real) - 1, _POSES).round().astype(int)])
    top = max(chain.positions[..., 1].max() for chain in (model, scene))
    height = top - min(chain.positions[..., 1].min() for chain in (model, scene)) + 0.8
    for row, (role, chain, nodes) in enumerate([("model", model, shown), ("scene", scene, frames[shown])]):
        poses.text(-1.4, -row * height, role, ha="right", va="center")
        for column, node in enumerate(nodes):
            plot_pose(chain.positions[node], alignment.joints, offset=(2.2 * column, -row * height), ax=poses)
            poses.text(
                2.2 * column, top + 0.3 - row * height, f"{chain.times[node]:.2f} s", ha="center", size=7
            )
    columns = slice(None, None, len(scene) // _MOST_COLUMNS + 1)
    distances = cdist(model.descriptors, scene.descriptors[columns])
    mesh = path.pcolormesh(scene.times[columns], model.times, distances, cmap="viridis_r", rasterized=True)
    figure.colorbar(mesh, ax=path, label="Distance between descriptors")
    path.plot(alignment.table["scene_s"], model.times, ".-", color="black", markersize=3, linewidth=1)
    path.set_xlabel(f"Scene: {plain(Path(alignment.scene_name).name)} (s)")
    path.set_ylabel(f"Model: {plain(Path(alignment.model_name).name)} (s)")
    path.set_title(f"Energy per node {alignment.match.energy / len(model):.2f}")
    return figure.figure


@styled
def plot_confusion(confusion: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A confusion matrix, as per cent of each true label's tests.

    Args:
        confusion: Counts with a row for each true label and a column for each predicted one, such as an
            evaluation's `confusion`.
        ax: The axes to draw on.

    Examples:
        >>> counts = pd.DataFrame([[9, 1], [2, 8]], index=["curl", "squat"], columns=["curl", "squat"])
        >>> ax = gm.plots.plot_confusion(counts)
    """
    count = len(confusion)
    side = min(3.2 + 0.2 * count, 14)
    ax = axes(ax, (side + 0.8, side))
    shares = 100 * confusion.to_numpy() / np.maximum(confusion.sum(axis=1).to_numpy()[:, None], 1)
    ax.figure.colorbar(
        ax.imshow(shares, cmap="Blues", vmin=0, vmax=100), ax=ax, label="% of the row", shrink=0.7
    )
    for row, column in np.argwhere(shares >= 0.5) if count <= _MOST_NUMBERED else ():
        ink = "white" if shares[row, column] > 55 else "black"
        ax.text(column, row, f"{shares[row, column]:.0f}", ha="center", va="center", size=7, color=ink)
    ax.set_xticks(
        range(count), map(plain, confusion.columns), rotation=45, ha="right", rotation_mode="anchor"
    )
    ax.set_yticks(range(count), map(plain, confusion.index))
    ax.set(xlabel="Predicted", ylabel="True")
    return ax


@styled
def plot_spotting(found: pd.DataFrame, truth: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Axes:
    """The actions found in one recording, on a time line.

    Args:
        found: DataFrame(label, start_s, end_s), as `ActionRecognizer.spot` gives.
        truth: The true segments with the same columns, to draw behind them.
        ax: The axes to draw on.

    Examples:
        >>> found = pd.DataFrame({"label": ["squat", "curl"], "start_s": [1.0, 5.2], "end_s": [3.5, 7.0]})
        >>> ax = gm.plots.plot_spotting(found)
    """
    layers = [("true", truth, 0.8, "0.8")] if truth is not None else []
    layers.append(("found", found, 0.4, COLOURS[0]))
    labels = pd.concat([table for _, table, _, _ in layers]).sort_values("start_s")["label"].unique().tolist()
    ax = axes(ax, (7.2, 1.2 + 0.28 * len(labels)))
    for name, table, height, colour in layers:
        rows, widths = [labels.index(label) for label in table["label"]], table["end_s"] - table["start_s"]
        ax.barh(rows, widths, height, table["start_s"], color=colour, edgecolor="white", label=name)
    ax.set_yticks(range(len(labels)), map(plain, labels))
    ax.set(xlabel="Time (s)", xlim=(0, None), ylim=(max(len(labels), 1) - 0.4, -0.6))
    if truth is not None:
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax


@styled
def plot_explanation(explanation: Explanation, *, ax: Axes | None = None) -> Figure:
    """The alignment with the nearest example, and the evidence of each joint and mode.

    Args:
        explanation: The result of `ActionRecognizer.explain`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> clips, table = gm.synthetic.exercise_cohort(n_subjects=2, exercises=["curl", "squat"])
        >>> model = gm.ActionRecognizer().fit(clips, table["label"], groups=table["subject"])
        >>> figure = gm.plots.plot_explanation(model.explain(gm.synthetic.exercise("squat")))
    """
    figure = canvas(ax, (8.4, 3.4))
    path, joints, modes = figure.subplots(1, 3)
    path.plot(explanation.alignment["clip_s"], explanation.alignment["example_s"], ".-")
    path.set(xlabel="Clip (s)", ylabel="Nearest example (s)")
    for panel, table, name in (joints, explanation.joints, "joint"), (modes, explanation.modes, "mode"):
        colours = np.where(table["evidence"] < 0, COLOURS[1], COLOURS[0])
        panel.barh(table[name].astype(str).str.replace("_", " "), table["evidence"], color=colours)
        panel.set(xlabel="Share of the evidence", ylabel=name.capitalize(), ylim=(len(table) - 0.4, -0.6))
    rival = "" if explanation.runner_up is None else f" rather than {plain(explanation.runner_up)}"
    figure.suptitle(f"{plain(explanation.label)} ({explanation.probability:.0%}){rival}")
    return figure.figure
