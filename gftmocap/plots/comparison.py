"""The comparison of graphs with PCA."""

from __future__ import annotations

import math
from string import ascii_lowercase
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gftmocap.errors import MotionError
from gftmocap.plots.style import COLOURS, axes, new_figure, plain, styled
from gftmocap.spectral.comparison.rivals import KINETIC, KINETIC_SHUFFLED, MASS_PCA, SHUFFLED
from gftmocap.spectral.comparison.summary import ALL_MODES, CURVES, comparison_caption, headline_rows

_LABELS = {
    "explained_variance": "Variance explained",
    "reconstruction_error_mm": "Reconstruction error (mm)",
    "symm": "Symmetry (symm)",
    "stability": "Overlap between subjects",
    "transfer": "Variance explained\nin other activities",
    "noisy_training": "Variance explained,\n{} noise in training",
    "few_subjects": "Variance explained,\n{} training subject",
    "accuracy": "Classification accuracy",
    "gap_error_mm": "Error of a hidden\njoint (mm)",
    "kinetic_energy": "Internal kinetic\nenergy held",
}
_FITTED_LOOKS = {
    **dict.fromkeys((SHUFFLED, KINETIC_SHUFFLED), ("0.5", "x")),
    KINETIC: (COLOURS[0], "o"),
    MASS_PCA: (COLOURS[1], "v"),
    "learned": (COLOURS[2], "D"),
    "symmetric PCA": (COLOURS[3], "^"),
    "PCA": (COLOURS[1], "v"),
    "pose PCA": (COLOURS[6], "P"),
}
_KINETIC = (KINETIC, KINETIC_SHUFFLED, MASS_PCA)
_GRAPH_COLOURS = (COLOURS[0], COLOURS[5], COLOURS[4], COLOURS[7], "#332288")
_GRAPH_MARKERS = ("o", "s", "X", "p", "*", "<")


@styled
def plot_comparison(
    comparison: pd.DataFrame, *, measure: str | None = None, ax: Axes | None = None
) -> Figure:
    """The table of `compare_bases`: means over subjects with their 95% intervals.

    By default the figure has curves over the number of modes, and a panel for each other measure. Of the
    curves, only the first graph's, the learned graph's and PCA's are shaded with their intervals.

    Args:
        comparison: The table of means, not that of `per_subject` values.
        measure: Draw only this one of its measures.
        ax: The axes for one measure, by default the explained variance.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> comparison = gm.compare_bases(walks, groups=table["subject"])
        >>> figure = gm.plots.plot_comparison(comparison, measure="explained_variance")
    """
    if "low" not in comparison:
        raise MotionError("plot_comparison needs the means of compare_bases, not its per_subject values.")
    present = [name for name in _LABELS if name in set(comparison["measure"])]
    if not present or measure not in (None, *present):
        raise MotionError(f"There is no {measure or 'measure'} to draw. The table has {present}.")
    looks, headline = _looks(comparison), headline_rows(comparison)
    if measure is None and ax is None and present != ["explained_variance"]:
        return _overview(comparison, headline, present, looks)
    ax, measure = axes(ax, (5.6, 3.8)), measure or present[0]
    if measure in CURVES:
        _curves(ax, comparison, measure, looks)
        ax.legend(fontsize=7.5, ncols=2, columnspacing=1)
    else:
        _dots(ax, headline, measure, looks)
    ax.set_title(_caption(comparison), fontsize=9)
    return ax.figure.figure


def _overview(
    comparison: pd.DataFrame, headline: pd.DataFrame, present: list[str], looks: dict[str, Any]
) -> Figure:
    curves = [measure for measure in present if measure in CURVES]
    rows = math.ceil(len(present) / 4)
    columns = math.ceil(len(present) / rows)
    heights = [3.3] * bool(curves) + [rows * (0.75 + 0.15 * len(looks.keys() - _KINETIC)) + 0.25]
    figure = new_figure((7.2, sum(heights)))
    parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    panels = []
    if curves:
        parts[0].suptitle(_caption(comparison), fontsize=9)
        panels += list(parts[0].subplots(1, len(curves), squeeze=False)[0])
        for panel, measure in zip(panels, curves, strict=True):
            _curves(panel, comparison, measure, looks)
        parts[0].legend(*panels[0].get_legend_handles_labels(), loc="outside right center", fontsize=7.5)
    count = headline.loc[~headline["measure"].isin(ALL_MODES), "n_modes"].max()
    title = (
        f"At {count} modes ({3 * count} coefficients a frame)"
        if set(present) - set(ALL_MODES)
        else "All modes"
    )
    parts[-1].suptitle(title if curves else f"{title}. {_caption(comparison)}", fontsize=9)
    for place, measure in enumerate(present):
        panels.append(parts[-1].add_subplot(rows, columns, place + 1))
        _dots(panels[-1], headline, measure, looks)
        panels[-1].tick_params(labelleft=place % columns == 0)
    for letter, panel in zip(ascii_lowercase, panels, strict=False):
        panel.set_title(letter, loc="left", fontweight="bold", fontsize=9, pad=3)
    return figure


def _caption(comparison: pd.DataFrame) -> str:
    intervals = "\nShades and bars are 95% intervals" if comparison["low"].notna().any() else ""
    return comparison_caption(comparison) + intervals


def _looks(comparison: pd.DataFrame) -> dict[str, dict[str, str]]:
    looks = {}
    for index, name in enumerate(dict.fromkeys(comparison["basis"])):
        graph = (_GRAPH_COLOURS[index % len(_GRAPH_COLOURS)], _GRAPH_MARKERS[index % len(_GRAPH_MARKERS)])
        looks[name] = dict(zip(("color", "marker"), _FITTED_LOOKS.get(name, graph), strict=True))
    return looks


def _curves(ax: Axes, comparison: pd.DataFrame, measure: str, looks: dict[str, Any]) -> None:
    table = comparison[comparison["measure"] == measure]
    first = next(iter(looks))
    for (name, ranking), rows in table.groupby(["basis", "ranking"], sort=False):
        x, look = rows["n_modes"], looks[name]
        if ranking == "energy":
            ax.plot(x, rows["value"], linewidth=1.1, markersize=3.5, label=plain(name), **look)
            if name in (first, "learned", "PCA"):
                ax.fill_between(x, rows["low"], rows["high"], color=look["color"], alpha=0.13, linewidth=0)
        elif name == first:
            ax.plot(
                x,
                rows["value"],
                "--",
                linewidth=1.1,
                color=look["color"],
                label=f"{plain(name)},\nby frequency",
            )
    ax.set(xlabel="Modes kept, strongest first", ylabel=_LABELS[measure])
    ax.set_ylim(0, 1.02 if measure == "explained_variance" else None)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))


def _dots(ax: Axes, headline: pd.DataFrame, measure: str, looks: dict[str, Any]) -> None:
    table = headline[headline["measure"] == measure]
    names = [name for name in looks if (name in _KINETIC) == (measure == "kinetic_energy")]
    for row in table.to_dict("records"):
        place, look = names.index(row["basis"]), looks[row["basis"]]
        ax.plot([row["low"], row["high"]], [place] * 2, color=look["color"], linewidth=1.2)
        ax.plot(row["value"], place, markersize=4.5, **look)
    ax.set_yticks(range(len(names)), [plain(name) for name in names])
    if measure == "kinetic_energy":  # its bases are not those of the panels beside it
        ax.set_yticks(range(len(names)), [""] * len(names))
        for place, name in enumerate(names):
            ax.text(0.5, place - 0.12, name, transform=ax.get_yaxis_transform(), ha="center", fontsize=8)
    ax.set_ylim(len(names) - 0.4, -0.6)
    if measure == "symm":  # most bases differ by a hair, which an axis fitted to them would blow up
        ax.set_xlim(0, 1.08 * table[["value", "high"]].max(axis=None))
    ax.set_xlabel(_LABELS[measure].format(table["condition"].iloc[0]), fontsize=8)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.tick_params(labelsize=8)
    ax.grid(axis="y", color="0.92", linewidth=0.6)
