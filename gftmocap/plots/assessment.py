"""An assessment at a glance, and the quality measure's response to noise."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gftmocap.plots.panels import canvas
from gftmocap.plots.skeleton import plot_pose, project
from gftmocap.plots.style import MARKERS, SIDE_COLOURS, axes, colour, styled
from gftmocap.skeleton import LIMBS, STANDARD_JOINTS, limb_of

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.quality import Assessment

_REFERENCE_COLOUR = "0.72"
_POSES = 5
_FAINT_DEG = 1.0  # the least shake that shows in a limb that is otherwise not judged
_LEAST_SCALE_DEG = 15.0  # so that a good attempt looks pale


@styled
def plot_assessment(
    assessment: Assessment, *, repetition: int | None = None, ax: Axes | None = None
) -> Figure:
    """Both skeletons, each limb's deviation, a joint × time map of it, and the alignment.

    Args:
        assessment: The result of `assess`.
        repetition: The one that the skeletons show, counted from 1; by default the worst.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> result = gm.assess(gm.synthetic.exercise(amplitude=0.7), gm.synthetic.exercise())
        >>> figure = gm.plots.plot_assessment(result)
    """
    table = assessment.repetitions
    number = int(table["total_deg"].to_numpy().argmax()) + 1 if repetition is None else repetition
    if not 1 <= number <= len(table):
        raise ValueError(f"repetition must be from 1 to {len(table)}, not {number}.")
    figure = canvas(ax, (9.0, 8.6))
    grid = figure.add_gridspec(2, 1, height_ratios=[4, 5])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    poses = np.concatenate(assessment.comparisons[number - 1].poses)
    # A flat recording, seen along its plane, would be a bare line.
    views = [view for view in ("front", "side") if np.ptp(project(poses, view)[..., 0]) > 1e-6]
    above = top.subplot_mosaic([[view, "limbs"] for view in views], width_ratios=[3, 1])
    _draw_poses(assessment, number, {view: above[view] for view in views})
    _draw_limbs(assessment, above["limbs"])
    deviation, alignment = bottom.subplots(2, 1, sharex=True, height_ratios=[5, 2])
    _draw_map(assessment, deviation)
    _draw_alignment(assessment, alignment)
    return figure.figure


def _draw_poses(assessment: Assessment, number: int, views: dict[str, Axes]) -> None:
    comparison = assessment.comparisons[number - 1]
    rows = [STANDARD_JOINTS.index(joint) for joint in assessment.joints]
    attempt, reference = (poses[:, rows] for poses in comparison.poses)
    nodes = np.linspace(0, len(attempt) - 1, _POSES).round().astype(int)
    worst = (comparison.deviation**2).sum(axis=1).argmax()
    nodes[np.abs(nodes - worst).argmin()] = worst
    for view, ax in views.items():
        for place, node in enumerate(nodes):
            for poses, tint in ((reference, _REFERENCE_COLOUR), (attempt, None)):
                floor = -min(reference[node, :, 1].min(), attempt[node, :, 1].min())
                plot_pose(
                    poses[node], assessment.joints, view=view, colour=tint, offset=(2.9 * place, floor), ax=ax
                )
        ax.set_xlim(-1.9, 2.9 * _POSES - 1.2)
        if len(views) > 1:
            ax.text(0, 0.5, view, transform=ax.transAxes, rotation=90, va="center", ha="right", color="0.4")
    for place, node in enumerate(nodes):
        label = f"{comparison.times[node]:.1f} s" + (" (furthest off)" if node == worst else "")
        ax.annotate(label, (2.9 * place, 0), (0, -8), textcoords="offset points", ha="center", va="top")
    keys = {"reference": _REFERENCE_COLOUR} | {f"attempt's {s}": tint for s, tint in SIDE_COLOURS.items()}
    next(iter(views.values())).legend(
        [Line2D([], [], color=tint) for tint in keys.values()],
        keys,
        title=f"Repetition {number}" if len(assessment.comparisons) > 1 else None,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3,
    )


def _unjudged(assessment: Assessment) -> set[str]:
    """The limbs of which only a shake counts, since the exercise does not use them."""
    return {limb for limb, judged in zip(LIMBS, assessment.typical.judged, strict=True) if not judged}


def _draw_limbs(assessment: Assessment, ax: Axes) -> None:
    limbs = assessment.limbs
    places = np.arange(len(limbs))
    for place in places[limbs["limb"].isin(_unjudged(assessment))]:
        ax.text(0.1, place, "not judged", transform=ax.get_yaxis_transform(), va="center", color="0.4")
    for shift, part, tint in ((-0.19, "posture", "0.25"), (0.19, "timing", colour(3))):
        ax.barh(places + shift, limbs[f"{part}_deg"], 0.36, color=tint, label=part)
    ax.set_yticks(places, limbs["limb"].str.replace("_", " "))
    ax.set(xlabel="Score (weighted °)", xlim=(0, max(ax.get_xlim()[1], _LEAST_SCALE_DEG)))
    ax.invert_yaxis()
    ax.legend(loc="lower center", bbox_to_anchor=(0.4, 1), ncols=2, handlelength=1, columnspacing=1)


def _draw_map(assessment: Assessment, ax: Axes) -> None:
    table, times = assessment.joint_map, assessment.times
    spans = assessment.repetitions[["start_s", "end_s"]].to_numpy()
    judged = ((times >= spans[:, :1] - 0.02) & (times <= spans[:, 1:] + 0.02)).any(axis=0)
    cells, unjudged = table.to_numpy().T, _unjudged(assessment)
    blank = np.array([[limb_of(joint) in unjudged] for joint in table]) & (cells < _FAINT_DEG)
    image = ax.imshow(
        np.where(judged & ~blank, cells, np.nan),
        cmap="YlOrRd",
        vmin=0,
        vmax=max(table.to_numpy().max(), _LEAST_SCALE_DEG),
        aspect="auto",
        interpolation="nearest",
        extent=(times[0], times[-1], table.shape[1] - 0.5, -0.5),
    )
    ax.set_yticks(range(table.shape[1]), table.columns.str.replace("_", " "))
    ax.set_title("Where and when (white is not judged)", loc="left")
    ax.figure.colorbar(image, ax=ax, label="Off the path (weighted °)", pad=0.01)


def _draw_alignment(assessment: Assessment, ax: Axes) -> None:
    for index, comparison in enumerate(assessment.comparisons):
        usual, first = comparison.template.times, index == 0
        order = np.argsort(comparison.times, kind="stable")
        pace = "at the reference's pace" if first else None
        ax.plot(comparison.span[0] + usual, usual, "--", color=_REFERENCE_COLOUR, label=pace)
        ax.plot(comparison.times[order], usual[order], color="0.15", label="attempt" if first else None)
    ax.set(xlabel="Time in the attempt (s)", ylabel="Reference (s)", xlim=assessment.times[[0, -1]])
    ax.set_title("Alignment", loc="left")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)


@styled
def plot_noise_response(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Çeliktutan's Figure 5: the quality measure against the noise, from `quality.noise_response`."""
    ax = axes(ax, (4.8, 3.6))
    for index, (limb, rows) in enumerate(table.groupby("limb")):
        points = rows["sigma"] + 0.02 * (index - 1.5), rows["total_deg"]
        ax.plot(*points, MARKERS[index], markersize=2.5, alpha=0.5, label=str(limb).replace("_", " "))
    fitted = table.groupby("sigma")["fitted_deg"].first()
    ax.plot(fitted.index, fitted, color="black", label="support vector regression")
    ax.set(xlabel="Noise σ (body sizes)", ylabel="Quality measure (°)", ylim=(0, None))
    ax.legend()
    return ax
