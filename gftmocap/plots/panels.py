"""Where a figure of several panels is drawn."""

from __future__ import annotations

import math
from typing import TypeAlias

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gftmocap.plots.style import new_figure

Canvas: TypeAlias = Figure | SubFigure


def canvas(ax: Axes | None, size: tuple[float, float]) -> Canvas:
    """The part of the user's figure that `ax` took, which it replaces; or a new figure, `size` in inches."""
    if ax is None:
        return new_figure(size)
    if not isinstance(ax, Axes) or (place := ax.get_subplotspec()) is None:
        raise TypeError("ax must be one subplot, such as plt.subplots() gives. The panels take its place.")
    parent = ax.figure
    ax.remove()
    return parent.add_subfigure(place)


def panel_grid(
    ax: Axes | None, count: int, columns: int, *, width: float, row_height: float, margin: float
) -> tuple[Canvas, list[Axes]]:
    """A `canvas` with `count` panels in rows of at most `columns`. `margin` is the height for a legend."""
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = canvas(ax, (width, margin + rows * row_height))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def widen(ax: Axes, least: float) -> None:
    """Let the vertical axis span `least` or more, so that a joint that holds still looks still."""
    low, high = ax.get_ylim()
    more = max(least - (high - low), 0) / 2
    ax.set_ylim(low - more, high + more)
