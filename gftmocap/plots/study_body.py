"""A study's findings on the body."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.plots.modes import standing_pose
from gftmocap.plots.panels import canvas
from gftmocap.plots.skeleton import project
from gftmocap.plots.style import colour, new_figure, plain, styled
from gftmocap.skeleton import bones
from gftmocap.study.body import STEP_PCT
from gftmocap.study.contrasts import ALPHA, contrast_name
from gftmocap.study.effects import CONTRAST

if TYPE_CHECKING:
    from gftmocap.study.result import Study

_MOST_EFFECTS = 5


def _body(joints: Sequence[str]) -> tuple[Array, Array]:
    """A figure seen from the front: its joints (joints, 2) and its bones (bones, 2, 2)."""
    points = project(standing_pose(joints))
    return points, points[np.array([[joints.index(end) for end in bone] for bone in bones(joints)], int)]


@styled
def body_picture(joints: Sequence[str], marked: Sequence[str]) -> Figure:
    """A thumbnail of the body from the front, with some joints marked, or all of it if none are."""
    points, lines = _body(joints)
    figure = new_figure((0.4, 0.62))
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, 1), aspect="equal")
    ax.add_collection(LineCollection(list(lines), colors="0.6" if marked else colour(1), linewidths=1.1))
    x, y = points[np.isin(joints, marked)].T
    ax.scatter(x, y, s=16, color=colour(1), linewidths=0, zorder=2, clip_on=False)
    ax.margins(0.08)
    ax.set_axis_off()
    return figure


@styled
def plot_study_body(study: Study, *, ax: Axes | None = None) -> Figure:
    """Where and when movement differs: a body for each 5% of the cycle, and a row for each effect.

    Of many effects, the five that differ in the most places are shown.

    Args:
        study: The result of `run_study`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> figure = gm.plots.plot_study_body(study)
    """
    if study.body_tests.empty:
        raise MotionError(
            "The study has no test on the body, which needs gait cycles and no primary measure."
        )
    joints, effects = study.basis.joints, study.body_tests.groupby(CONTRAST, sort=False)
    counts = effects["significant"].sum()
    shown = counts[counts >= min(counts.max(), 1)].sort_values(ascending=False, kind="stable")[:_MOST_EFFECTS]
    points, lines = _body(joints)
    pitch = STEP_PCT * 0.85 / np.ptp(points[:, 0])
    points, lines = points * pitch, lines * pitch
    figure = canvas(ax, (9.0, 0.75 + 1.05 * len(shown)))
    panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    middles = np.arange(STEP_PCT / 2, 100, STEP_PCT)
    most = study.body_tests.loc[study.body_tests["significant"], "hedges_g"].abs().quantile(0.95)
    for ax, key in zip(panels, shown.index, strict=True):
        figures = [line + np.array([middle, 0]) for middle in middles for line in lines]
        ax.add_collection(LineCollection(figures, colors="0.75", linewidths=0.8, zorder=1))
        found = effects.get_group(key).query("significant")
        x, y = points[[joints.index(joint) for joint in found["joint"]]].T
        dots = ax.scatter(
            x + found["cycle_pct"] + STEP_PCT / 2,
            y,
            s=20,
            c=found["hedges_g"].abs(),
            cmap="YlOrRd",
            vmin=0,
            vmax=most if most > 0 else 1,
            edgecolors="0.3",
            linewidths=0.3,
            clip_on=False,
        )
        ax.set_title(
            plain(contrast_name(*key)) + ": no difference found" * found.empty, loc="left", fontsize=9
        )
        ax.margins(y=0.08)
        ax.set(xlim=(0, 100), xticks=range(0, 101, 10), yticks=[])
        ax.spines["left"].set_visible(False)
    panels[-1].set_xlabel(
        "Gait cycle from the left strike (%). Seen from the front, so the left side is on the right.\n"
        f"A dot: the joint or its neighbours move differently then (corrected p ≤ {ALPHA:g})."
    )
    if counts.any():
        figure.colorbar(
            dots, ax=panels, label="Joint's own |g|", extend="max", aspect=8 * len(shown), pad=0.015
        )
    return figure.figure
