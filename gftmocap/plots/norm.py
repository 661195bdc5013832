"""Figures of one person against a norm."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gftmocap.errors import MotionError
from gftmocap.gait.measures import CURVES
from gftmocap.gait.norm.scores import PROFILE
from gftmocap.plots.panels import canvas, panel_grid
from gftmocap.plots.style import COLOURS, SIDE_COLOURS, plain, styled
from gftmocap.skeleton import SIDES

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.gait import NormComparison

_BAND, _LINES = "#dddddd", {"left": "-", "right": "--"}
_ORDER = ("trunk", "pelvis", "hip", "knee", "ankle", "foot")


@styled
def plot_norm_curves(comparison: NormComparison, *, ax: Axes | None = None) -> Figure:
    """Each side's mean curves over the normal band, with each trial as a thin line, and dots for before.

    Args:
        comparison: The result of `GaitNorm.compare`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> controls, table = gm.synthetic.walking_cohort(n_subjects=5, n_trials=1, limp=0)
        >>> norm = gm.GaitNorm().fit(controls, groups=table["subject"])
        >>> figure = gm.plots.plot_norm_curves(norm.compare(gm.synthetic.walk(left_leg_scale=0.7)))
    """
    table = comparison.curves
    if not len(table):
        raise MotionError("Nothing to draw: the person and the controls share no curve.")
    # From the trunk down, as in a laboratory's report, and then moments, powers and forces.
    names = [name for part in _ORDER for name in CURVES if name.startswith(part) and name.endswith("_deg")]
    names = [name for name in dict.fromkeys([*names, *CURVES]) if name in set(table["curve"])]
    columns = min(len(names), 3)
    rows = -(-len(names) // columns)
    height = min(1.6, 6.4 / rows)  # so that all fit on one printed page
    figure, panels = panel_grid(ax, len(names), columns, width=7.0, row_height=height, margin=0.6)
    for ax, name in zip(panels, names, strict=True):
        own = table[table["curve"] == name]
        band = own.groupby("cycle_pct")[["expected", "low", "high"]].mean()
        ax.fill_between(band.index, band["low"], band["high"], color=_BAND, lw=0)
        ax.plot(band["expected"], color="white", lw=1)
        for side, trials in zip(SIDES, comparison.trial_curves[name].swapaxes(0, 1), strict=True):
            curve, colour = own[own["side"] == side].set_index("cycle_pct"), SIDE_COLOURS[side]
            ax.plot(trials.T, color=colour, lw=0.4, alpha=0.5)
            ax.plot(curve["value"], _LINES[side], color=colour, lw=1.5)
            if "before" in curve:
                ax.plot(curve["before"], ":", color=colour, lw=1)
        spread = np.sqrt(np.square(own["trial_sd"]).mean())
        title = f"{CURVES[name].name} ({CURVES[name].unit})"
        ax.set_title(textwrap.fill(title + f" ±{spread:.2g}" * bool(spread >= 0), 34), size=7, pad=2)
        ax.set(xlim=(0, 100), xticks=(0, 50, 100))
        ax.tick_params(labelbottom=name in names[-columns:])
        ax.locator_params("y", nbins=4)
        ax.tick_params(labelsize=6.5, length=2, pad=1.5)
    handles = [Line2D([], [], color=SIDE_COLOURS[side], ls=_LINES[side], label=side) for side in SIDES]
    handles += [Line2D([], [], color="black", ls=":", lw=1, label="before")] * ("before" in table)
    band_key = Patch(color=_BAND, label="95% of controls")
    figure.legend(handles=[*handles, band_key], loc="outside upper center", ncols=4, fontsize=8)
    spreads = "; ± is the standard deviation between trials" * bool(table["trial_sd"].notna().any())
    figure.supxlabel(f"cycle from that foot's strike (%){spreads}", size=8)
    return figure.figure


@styled
def plot_norm_profile(comparison: NormComparison, *, n_modes: int = 7, ax: Axes | None = None) -> Figure:
    """The Movement Analysis Profile, and the modes that deviate most in their mean cycle or energy.

    Args:
        comparison: The result of `GaitNorm.compare`.
        n_modes: How many modes of the mean cycle to show. Two fewer of the kinetic energy are shown.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> controls, table = gm.synthetic.walking_cohort(n_subjects=5, n_trials=1, limp=0)
        >>> norm = gm.GaitNorm().fit(controls, groups=table["subject"])
        >>> figure = gm.plots.plot_norm_profile(norm.compare(gm.synthetic.walk(left_leg_scale=0.7)))
    """
    figure = canvas(ax, (7.0, 2.9))
    left, right = figure.subplots(1, 2, width_ratios=(1.2, 1))
    _profile(left, comparison.profile.set_index("measure"))
    _modes(right, comparison, n_modes)
    for ax in (left, right):
        ax.tick_params(labelsize=7, length=2)
    return figure.figure


def _profile(ax: Axes, table: pd.DataFrame) -> None:
    names = [name for name in (*PROFILE, "gps") if any(f"{side}_{name}" in table.index for side in SIDES)]
    for side, shift in zip(SIDES, (-0.2, 0.2), strict=True):
        own, places = table.reindex([f"{side}_{name}" for name in names]), np.arange(len(names)) + shift
        ax.barh(places, own["high"], 0.4, color=_BAND, label="95% of controls" * (side == "left"))
        ax.barh(places, own["value"], 0.24, color=SIDE_COLOURS[side], label=side)
        if "before" in own:
            ax.plot(own["before"], places, "|", color="black", ms=5, label="before" * (side == "right"))
    labels = [
        name.replace("_", " ").replace("pelvis", "pelvic").replace("gps", "all (GPS)") for name in names
    ]
    ax.set(yticks=range(len(names)), yticklabels=labels, ylim=(max(len(names), 5) - 0.5, -0.5))
    ax.set_xlabel("RMS difference from the controls (°)", size=8)
    ax.legend(
        fontsize=7,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=4,
        borderaxespad=0,
        columnspacing=0.8,
        handlelength=1,
    )


def _modes(ax: Axes, comparison: NormComparison, count: int) -> None:
    kinds = {"mean cycle": comparison.spectrum[1:], "kinetic energy": comparison.kinetic}
    shown = {kind: table.dropna(subset="z") for kind, table in kinds.items()}
    # A mean cycle cannot be too close to the controls'.
    shown["mean cycle"] = shown["mean cycle"].nlargest(count, "z")
    energies = shown["kinetic energy"]
    shown["kinetic energy"] = energies.loc[energies["z"].abs().nlargest(count - 2).index]
    labels: list[str] = []
    for (kind, table), colour in zip(shown.items(), (COLOURS[2], COLOURS[4]), strict=True):
        places = len(labels) + np.arange(len(table))
        fills = [colour if outside else "white" for outside in table["outside"]]
        ax.barh(places, table["z"], 0.65, color=fills, edgecolor=colour)
        ax.plot([], [], "s", color=colour, label=kind)
        labels += map(plain, table["name"])
    ax.set(yticks=range(len(labels)), yticklabels=labels, ylim=(max(len(labels), 5) - 0.5, -0.5))
    ax.axvline(0, color="black", lw=0.5)
    ax.set_xlim(min(ax.get_xlim()[0], -2.5), max(ax.get_xlim()[1], 2.5))
    ax.set_xlabel("z (filled: outside)", size=8)
    ax.legend(fontsize=7, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0, columnspacing=1)
