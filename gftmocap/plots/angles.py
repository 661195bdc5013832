"""An exercise in plain joint angles: within one recording, and from visit to visit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gftmocap.plots.panels import Canvas, panel_grid, widen
from gftmocap.plots.style import SEQUENTIAL, colour, plain, styled

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.quality import Assessment, Progress

_BAND, _MEDIAN = "0.88", "0.45"
_MOST_ANGLES, _COLUMNS = 6, 3
_LEAST_SPAN_DEG = 20


def _main_angles(ranges: pd.DataFrame, first: Sequence[str] = (), count: int = _MOST_ANGLES) -> list[str]:
    """The angles named `first`, then those that the exercise moves most; in the table's order."""
    sizes = ranges.groupby("angle", sort=False)["reference_range_deg"].first()
    ranked = [*(name for name in first if name in sizes.index), *sizes.sort_values(ascending=False).index]
    shown = list(dict.fromkeys(ranked))[:count]
    return [name for name in sizes.index if name in shown]


def _panels(ax: Axes | None, count: int) -> tuple[Canvas, list[Axes]]:
    return panel_grid(ax, count, _COLUMNS, width=3.0 * min(count + 1, _COLUMNS), row_height=2.4, margin=0.5)


def _legend(figure: Canvas, own: dict[str, Line2D], *, band: bool) -> None:
    keys = own | {"references' median": Line2D([], [], color=_MEDIAN, linestyle="--")}
    keys |= {"± 2 standard deviations": Patch(color=_BAND)} if band else {}  # type: ignore[dict-item]
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=len(keys))


@styled
def plot_angle_curves(
    assessment: Assessment, *, angles: Sequence[str] | None = None, ax: Axes | None = None
) -> Figure:
    """Each repetition's joint angles over the references' band, with the median range of motion.

    Args:
        assessment: The result of `assess`.
        angles: Names from its `ranges`. By default six: those with a finding, and those that the exercise
            moves most.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> result = gm.assess(gm.synthetic.exercise(amplitude=0.7), gm.synthetic.exercise())
        >>> figure = gm.plots.plot_angle_curves(result)
    """
    curves, ranges = assessment.curves, assessment.ranges
    if unknown := set(angles or ()) - set(ranges["angle"]):
        raise ValueError(f"No angle {min(unknown)!r}. Choose from {', '.join(ranges['angle'].unique())}.")
    names = angles or _main_angles(ranges, assessment.findings["measure"].unique()[:_COLUMNS])
    figure, panels = _panels(ax, len(names))
    count = len(assessment.comparisons)
    tints = colormaps[SEQUENTIAL](np.linspace(0.15, 0.8, count))
    for name, ax in zip(names, panels, strict=True):
        own = curves[curves["angle"] == name]
        band = own[own["repetition"] == 1]
        ax.fill_between(band["percent"], band["reference_low_deg"], band["reference_high_deg"], color=_BAND)
        ax.plot(band["percent"], band["reference_deg"], "--", color=_MEDIAN)
        for tint, (_, rows) in zip(tints, own.groupby("repetition"), strict=True):
            ax.plot(rows["percent"], rows["angle_deg"], color=tint, linewidth=1.2)
        rows = ranges[ranges["angle"] == name]
        done = rows["range_deg"].dropna()
        said = f"range {done.median():.0f}°" if len(done) else "range not measured"
        ax.set_title(
            f"{name.replace('_', ' ')}\n{said}, reference {rows['reference_range_deg'].iloc[0]:.0f}°"
        )
        ax.set(xlim=(0, 100), xlabel="Share of the movement (%)", ylabel="Angle (°)")
        widen(ax, _LEAST_SPAN_DEG)
    ends = {f"repetition {k + 1}": Line2D([], [], color=tints[k]) for k in (0, count - 1)}
    _legend(figure, ends, band=bool(curves["reference_low_deg"].notna().any()))
    return figure.figure


@styled
def plot_progress(progress: Progress, *, ax: Axes | None = None) -> Figure:
    """The total and the main ranges of motion at each visit, beside the references'.

    Args:
        progress: The result of `quality.progress`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> reference = gm.quality.Reference(gm.synthetic.exercise())
        >>> visits = [gm.assess(gm.synthetic.exercise(amplitude=size), reference) for size in (0.6, 0.9)]
        >>> figure = gm.plots.plot_progress(gm.quality.progress(visits, ["May", "June"]))
    """
    visits, ranges = progress.visits, progress.ranges
    names, places = _main_angles(ranges, count=_MOST_ANGLES - 1), np.arange(len(visits))
    figure, (total, *panels) = _panels(ax, 1 + len(names))
    total.plot(places, visits["total_deg"], "o-", color=colour(0), clip_on=False)
    total.axhline(progress.usual_total, linestyle="--", color=_MEDIAN)
    total.set(title="total (lower is better)", ylabel="Score (weighted °)", ylim=(0, None))
    for name, ax in zip(names, panels, strict=True):
        rows = ranges[ranges["angle"] == name].set_index("visit").reindex(visits["visit"])
        ax.fill_between(places, rows["reference_low_deg"], rows["reference_high_deg"], color=_BAND)
        ax.plot(places, rows["reference_range_deg"], "--", color=_MEDIAN)
        ax.plot(places, rows["range_deg"], "o-", color=colour(0), clip_on=False)
        ax.set(title=name.replace("_", " "), ylabel="Range of motion (°)")
        ax.set_ylim(0, max(ax.get_ylim()[1], _LEAST_SPAN_DEG))
    ticks = places[:: -(-len(places) // 8)]
    labels = [plain(visit if len(visit) < 17 else f"…{visit[-15:]}") for visit in visits["visit"][ticks]]
    slanted = sum(map(len, labels)) > 24
    for ax in total, *panels:
        ax.set_xticks(ticks, labels, rotation=30 * slanted, ha="right" if slanted else "center")
    own = {"this person": Line2D([], [], color=colour(0), marker="o")}
    _legend(figure, own, band=bool(ranges["reference_low_deg"].notna().any()))
    return figure.figure
