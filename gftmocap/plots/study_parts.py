"""What the figures of a study share: panels, dots, labels and keys."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gftmocap.errors import MotionError
from gftmocap.plots.panels import Canvas, panel_grid
from gftmocap.plots.style import MARKERS, colour, plain, wrapped
from gftmocap.study.contrasts import ALPHA
from gftmocap.wording import listed

if TYPE_CHECKING:
    from gftmocap.study.result import Study

WIDTH = 9.0


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def study_panels(ax: Axes | None, count: int, columns: int, height: float) -> tuple[Canvas, list[Axes]]:
    if not count:
        raise MotionError("No valid gait cycle of the study shows this, so there is nothing to draw.")
    width = min(WIDTH, 1 + 3 * min(count, columns))
    return panel_grid(ax, count, columns, width=width, row_height=height, margin=0.4)


def lettered(panels: Sequence[Axes]) -> None:
    for letter, ax in zip(ascii_lowercase, panels if len(panels) > 1 else (), strict=False):
        ax.annotate(letter, (0, 1), (-36, 6), "axes fraction", "offset points", fontweight="bold")


def require_known(names: Sequence[str], known: Iterable[str], kind: str) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise MotionError(f"The study has no {kind} {', '.join(unknown)}. study.measures lists the names.")


def group_legend(holder: Any, study: Study, key: str, effects: Mapping[int, str] | None = None) -> None:
    """The groups and any effects' bars, under a line on how to read the marks; for axes or a figure."""
    names = dict(enumerate(study.groups)) | dict(effects or {})
    marks = [marker(i) if i < len(study.groups) else "" for i in names]
    handles = [Line2D([], [], color=colour(i), marker=mark) for i, mark in zip(names, marks, strict=True)]
    key = textwrap.fill(key, int(15 * holder.bbox.width / holder.figure.dpi))
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
    where = above if isinstance(holder, Axes) else {"loc": "outside lower center"}
    holder.legend(handles, map(plain, names.values()), ncols=min(len(handles), 6), title=key, **where)


def passed(study: Study) -> str:
    held = f"; at equal {plain(listed(study.design.covariates))}" * bool(len(study.design.covariates.columns))
    return f"corrected p ≤ {ALPHA:g}{held}"


def dots_key(study: Study, star: str, *, starred: bool) -> str:
    return (
        f"Dots: {'subjects' if study.subjects_known else 'recordings'}. Bars: means."
        + f" ★ {star}." * starred
    )


def measure_label(study: Study, measure: str, width: int) -> tuple[str, str]:
    about = study.measures.iloc[study.measures["measure"].tolist().index(measure)]
    name = about["name"][:1].upper() + about["name"][1:]
    return wrapped(name, width), about["unit"].replace("°", "degrees")


def dots_by_group(
    study: Study, ax: Axes, columns: Sequence[str], scale: float, spread: float, *, sideways: bool = False
) -> None:
    """Each group's dots for some columns, and a line that joins each subject's from group to group."""
    width, people = 2 * spread / len(study.groups), pd.factorize(study.subjects["subject"])[0]
    groups, values = study.subjects["group"].to_numpy(), study.subjects[list(columns)].to_numpy(float) * scale
    last, lines, bars = np.full((len(people), 2), np.nan), [], []
    for index, group in enumerate(study.groups):
        own = (groups == group) & ~np.isnan(values).any(axis=1)
        places = np.arange(len(columns)) - spread + (index + 0.5) * width
        offsets = np.linspace(-0.4 * width, 0.4 * width, own.sum() + 2)[1:-1, None]
        x, y = ((places + offsets).ravel(), values[own].ravel())[:: -1 if sideways else 1]
        ax.plot(x, y, marker(index), color=colour(index), ms=3, alpha=0.6, mew=0)
        if own.any():
            bars += [
                (mean, place, index) for mean, place in zip(values[own].mean(axis=0), places, strict=True)
            ]
        if not sideways:
            points = np.column_stack([x, y])
            lines.append(np.stack([last[people[own]], points, points * np.nan], axis=1).reshape(-1, 2))
            last[people[own]] = points
    if bars:
        means, middles, indices = np.transpose(bars)
        colours = [colour(int(index)) for index in indices]
        draw = ax.vlines if sideways else ax.hlines
        draw(means, middles - 0.4 * width, middles + 0.4 * width, colors=colours, lw=2, zorder=3)
    if lines:
        ax.plot(*np.concatenate(lines).T, color="0.7", lw=0.5, zorder=1)
