"""Spectra, cumulative curves and spectrograms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator

from gftmocap.errors import MotionError
from gftmocap.motion import Array
from gftmocap.plots.style import COLOURS, MARKERS, SEQUENTIAL, axes, colour, plain, styled
from gftmocap.spectral.signals import SIGNALS

_PARITIES = ((1, "even: sides together", COLOURS[0], ""), (-1, "odd: sides opposed", COLOURS[3], "///"))
_MOST_GROUPS = 30
_MOST_POINTS = 60
_MOST_COLUMNS = 2000


@styled
def plot_spectrum(
    spectrum: pd.DataFrame,
    *,
    by: str | None = None,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each mode's share of the energy.

    Without `by`, bars show the mean by parity, with the modes' names and a dot for each recording. With
    it, a line shows each group's mean, with a mark for each recording.

    Args:
        spectrum: An `energy_spectrum`, or several one below another, such as the `table` of `Spectra`.
        by: The column that groups the recordings.
        names: The modes' names, `basis.names`; by default the column `name`, if there is one.
        ax: The axes to draw on.

    Examples:
        >>> ax = gm.plots.plot_spectrum(gm.energy_spectrum(gm.synthetic.walk()))
    """
    modes = spectrum.drop_duplicates("mode").sort_values("mode")
    numbers = modes["mode"].to_numpy()
    if by is not None:
        ax = axes(ax)
        for index, (label, shares) in enumerate(_groups(spectrum, by)):
            _draw_group(ax, numbers, shares, index, label)
        _finish(ax, numbers, "Mode, in rising graph frequency", _share_label(spectrum), by)
        return ax
    names = list(modes["name"]) if names is None and "name" in modes else names
    ax = axes(ax, (6.4, 0.9 + 0.2 * len(numbers)))
    _, shares = next(_groups(spectrum, None))
    for parity, label, tint, hatch in (*_PARITIES, (0, None, "0.55", "")):
        if (chosen := modes["parity"].to_numpy() == parity).any():
            look: dict[str, Any] = {
                "color": tint,
                "hatch": hatch,
                "edgecolor": "white",
                "linewidth": 0,
                "label": label,
            }
            ax.barh(numbers[chosen], shares.mean(axis=0)[chosen], **look)
    if len(shares) > 1:
        shown = _thinned(shares)
        rows = numbers + np.linspace(-0.25, 0.25, len(shown))[:, None]
        ax.scatter(shown, rows, s=4, color="black", alpha=0.55, linewidths=0, zorder=2, label="recordings")
    labels = (
        numbers if names is None else [f"{plain(name)}  {n}" for n, name in zip(numbers, names, strict=True)]
    )
    ax.set_yticks(numbers, labels, fontsize=8)
    ax.set(xlabel=_share_label(spectrum), ylabel="Mode", ylim=(numbers[-1] + 0.7, numbers[0] - 0.7))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower right", fontsize=8)
    return ax


@styled
def plot_cumulative(
    spectrum: pd.DataFrame, *, by: str | None = None, ranking: str = "frequency", ax: Axes | None = None
) -> Axes:
    """The share of the energy that the first modes hold together.

    Args:
        spectrum, by: As for `plot_spectrum`.
        ranking: Take the modes by rising "frequency", or by each recording's own falling "energy".
        ax: The axes to draw on.

    Examples:
        >>> ax = gm.plots.plot_cumulative(gm.energy_spectrum(gm.synthetic.walk()), ranking="energy")
    """
    if ranking not in ("frequency", "energy"):
        raise ValueError(f'ranking must be "frequency" or "energy", not {ranking!r}.')
    ax, counts = axes(ax, (4.6, 3.4)), np.arange(1, spectrum["mode"].nunique() + 1)
    for index, (label, shares) in enumerate(_groups(spectrum, by)):
        ordered = shares if ranking == "frequency" else -np.sort(-shares)
        _draw_group(ax, counts, ordered.cumsum(axis=1), index, label)
    order = "lowest frequency" if ranking == "frequency" else "strongest"
    _finish(ax, counts, f"Modes kept, {order} first", f"Cumulative {_share_label(spectrum).lower()}", by)
    ax.set_ylim(0, 1.03)
    return ax


@styled
def plot_spectrogram(spectrogram: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each mode's energy over time, on a logarithmic colour scale. Gaps stay white.

    Args:
        spectrogram: The table of `spectral.spectrogram`.
        ax: The axes to draw on.

    Examples:
        >>> ax = gm.plots.plot_spectrogram(gm.spectral.spectrogram(gm.synthetic.exercise()))
    """
    unit = SIGNALS.get(spectrogram.attrs.get("signal", ""))
    return _heat_map(
        spectrogram, "time", "energy", "Time (s)", f"Energy, ({unit})²" if unit else "Energy", ax
    )


@styled
def plot_joint_spectrum(spectrum: pd.DataFrame, *, max_hz: float = 6.0, ax: Axes | None = None) -> Axes:
    """The shares of the energy by mode and temporal frequency, on a logarithmic colour scale.

    Args:
        spectrum: The table of `spectral.joint_spectrum`.
        max_hz: The highest temporal frequency shown.
        ax: The axes to draw on.

    Examples:
        >>> ax = gm.plots.plot_joint_spectrum(gm.spectral.joint_spectrum(gm.synthetic.walk()))
    """
    shown = spectrum[spectrum["frequency_hz"] <= max_hz]
    return _heat_map(shown, "frequency_hz", "share", "Temporal frequency (Hz)", _share_label(spectrum), ax)


def _heat_map(
    table: pd.DataFrame, across: str, value: str, x_label: str, label: str, ax: Axes | None
) -> Axes:
    ax = axes(ax, (6.4, 3.2))
    grid = table.pivot(index=across, columns="mode", values=value)
    if len(grid) > _MOST_COLUMNS:
        bins = np.arange(len(grid)) * _MOST_COLUMNS // len(grid)
        grid = grid.reset_index().groupby(bins).mean().set_index(across)
    top = grid.max(axis=None)
    scale = LogNorm(top / 1000, top) if top > 0 else LogNorm(1e-3, 1)
    cells = np.maximum(grid.to_numpy().T, scale.vmin or 0)
    mesh = ax.pcolormesh(
        grid.index, grid.columns.astype(int), cells, norm=scale, cmap=SEQUENTIAL, rasterized=True
    )
    ax.figure.colorbar(mesh, ax=ax, label=label, extend="min", pad=0.02)
    ax.set(xlabel=x_label, ylabel="Mode")
    ax.yaxis.set_major_locator(MaxNLocator(16, integer=True))
    return ax


def _groups(spectrum: pd.DataFrame, by: str | None) -> Iterator[tuple[Any, Array]]:
    """Each group's label and its shares, (recordings, modes)."""
    if by is not None and by not in spectrum:
        raise MotionError(f"There is no column {by!r} to group by, only {', '.join(map(str, spectrum))}.")
    if by is not None and spectrum[by].nunique() > _MOST_GROUPS:
        raise MotionError(f"{by} has {spectrum[by].nunique()} groups, and one figure holds {_MOST_GROUPS}.")
    for label, rows in [(None, spectrum)] if by is None else spectrum.groupby(by, sort=False, dropna=False):
        recording = rows.groupby("mode").cumcount()
        yield (
            label,
            rows.assign(turn=recording).pivot(index="turn", columns="mode", values="share").to_numpy(),
        )


def _thinned(rows: Array) -> Array:
    return rows[:: 1 + len(rows) // _MOST_POINTS]


def _draw_group(ax: Axes, x: np.ndarray, rows: Array, index: int, label: Any) -> None:
    look: dict[str, Any] = {"color": colour(index), "marker": MARKERS[index % len(MARKERS)]}
    if len(rows) > 1:
        shown = _thinned(rows)
        places = x + np.linspace(-0.15, 0.15, len(shown))[:, None]
        ax.scatter(places, shown, s=6, alpha=0.35, linewidths=0, **look)
    ax.plot(
        x,
        rows.mean(axis=0),
        markersize=4,
        linewidth=1.2,
        label=None if label is None else plain(label),
        **look,
    )


def _finish(ax: Axes, x: np.ndarray, x_label: str, y_label: str, by: str | None) -> None:
    ax.set(xlabel=x_label, ylabel=y_label, xticks=x[:: 1 + len(x) // 26])
    ax.set_ylim(bottom=0)
    if by is not None:
        count = len(ax.get_legend_handles_labels()[1])
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": 7}
        ax.legend(title=plain(by), ncols=1 + count // 16, **(beside if count > 5 else {}))


def _share_label(spectrum: pd.DataFrame) -> str:
    return f"Share of {spectrum.attrs['signal']} energy" if "signal" in spectrum.attrs else "Share of energy"
