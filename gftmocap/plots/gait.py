"""Figures of one trial's gait."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gftmocap.errors import MotionError
from gftmocap.gait.measures import CURVES
from gftmocap.gait.spectra import N_HARMONICS
from gftmocap.plots.panels import canvas, panel_grid, widen
from gftmocap.plots.style import COLOURS, SIDE_COLOURS, over_cycle, plain, styled, wrapped
from gftmocap.skeleton import SIDES
from gftmocap.spectral.signals import AXES

if TYPE_CHECKING:
    from gftmocap.gait.result import GaitAnalysis
    from gftmocap.spectral import Basis

_VALID, _FLAGGED = "#555555", "#cccccc"
_LEAST_SHARE = 1e-4
_LEAST_SPAN_DEG = 15
_LINES = {"left": "-", "right": "--"}


@styled
def plot_gait_events(analysis: GaitAnalysis, *, ax: Axes | None = None) -> Figure:
    """Each ankle's speed over the ground, with that foot's strikes and offs, above a bar for each cycle.

    Flagged cycles are pale, and numbered by reason.

    Args:
        analysis: The result of `analyse_gait`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> figure = gm.plots.plot_gait_events(gm.analyse_gait(gm.synthetic.walk(left_leg_scale=0.8)))
    """
    figure = canvas(ax, (7.5, 3.4))
    events, times = analysis.events, np.arange(len(analysis.ankle_speeds)) / analysis.rate
    reasons = list(dict.fromkeys(analysis.cycles["reason"][~analysis.cycles["valid"]]))
    known = analysis.shows("ankle_speeds")
    speeds = analysis.ankle_speeds if known else analysis.relative_ankle_speeds
    height = 0.16 * np.nanmax(speeds, initial=1)
    panels = figure.subplots(2, sharex=True, sharey=True)
    for ax, side, speed in zip(panels, SIDES, speeds.T, strict=True):
        for kind, marker, fill in (("strike", "v", "black"), ("off", "^", "white")):
            at = events["time"][(events["side"] == side) & (events["kind"] == kind)].to_numpy()
            level = np.nan_to_num(np.interp(at, times, speed)) if len(at) else at
            ax.plot(at, level, marker, color="black", mfc=fill, ms=5, zorder=3, label=f"foot {kind}")
        ax.plot(times, speed, color=SIDE_COLOURS[side], lw=1)
        cycles = analysis.cycles[analysis.cycles["side"] == side]
        spans = np.column_stack([cycles["start_s"], cycles["end_s"] - cycles["start_s"]])
        colours = np.where(cycles["valid"], _VALID, _FLAGGED)
        ax.broken_barh(spans.tolist(), (-1.4 * height, height), facecolors=colours, edgecolor="white")
        for (start, length), reason in zip(spans, cycles["reason"], strict=True):
            if reason:
                number = str(reasons.index(reason) + 1)
                ax.text(start + length / 2, -0.95 * height, number, ha="center", va="center", size=8)
        ax.set_ylabel(f"{side} ankle ({'m/s' if known else 'of top speed'})")
    panels[1].set_xlabel("time (s)")
    flags = [Patch(color=_FLAGGED, label=f"{number}: {reason}") for number, reason in enumerate(reasons, 1)]
    handles = [*panels[0].get_legend_handles_labels()[0], Patch(color=_VALID, label="valid cycle"), *flags]
    figure.legend(handles=handles, loc="outside upper center", ncols=4)
    return figure.figure


@styled
def plot_gait_angles(analysis: GaitAnalysis, *, ax: Axes | None = None) -> Figure:
    """Each angle, moment and power that the recording shows: every valid cycle, and each side's mean.

    Args:
        analysis: The result of `analyse_gait`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> figure = gm.plots.plot_gait_angles(gm.analyse_gait(gm.synthetic.walk(left_leg_scale=0.8)))
    """
    _basis(analysis)
    if not (means := analysis.mean_curves):
        raise MotionError(f"{analysis.name}: nothing to draw: it shows no angle.")
    figure, panels = panel_grid(ax, len(means), 3, width=7.5, row_height=1.5, margin=1)
    sides = analysis.cycles["side"][analysis.cycles["valid"]].to_numpy()
    for ax, (key, both) in zip(panels, means.items(), strict=True):
        for side, mean in zip(SIDES, both, strict=True):
            cycles, colour = analysis.cycle_curves[key][sides == side], SIDE_COLOURS[side]
            if len(cycles):
                ax.plot(cycles.T, color=colour, lw=0.5, alpha=0.3)
                ax.plot(mean, _LINES[side], color=colour, lw=2, label=f"{side} (n = {len(cycles)})")
        ax.set_title(f"{CURVES[key].name} ({CURVES[key].unit})", size=8)
        widen(ax, _LEAST_SPAN_DEG if key.endswith("_deg") else 0)
        over_cycle(ax)
    about = textwrap.fill(analysis.angle_definition.describe(), 120)
    figure.supxlabel(f"cycle from that foot's strike (%)\n{about}", size=8)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure.figure


@styled
def plot_gait_modes(analysis: GaitAnalysis, *, n_modes: int = 6, ax: Axes | None = None) -> Figure:
    """The mean waveforms, about their means, of the modes that hold most of the movement.

    Args:
        analysis: The result of `analyse_gait`.
        n_modes: How many modes to show.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> figure = gm.plots.plot_gait_modes(gm.analyse_gait(gm.synthetic.walk(left_leg_scale=0.8)))
    """
    basis = _basis(analysis, "coefficient_m")
    shares = analysis.spectrum.groupby("mode")["share"].sum()
    modes = sorted(shares.nlargest(n_modes).index)
    waves = analysis.mean_mode_waveforms - analysis.mean_mode_waveforms[:-1].mean(axis=0)
    figure, panels = panel_grid(ax, len(modes), 3, width=7.5, row_height=2, margin=0.6)
    for ax, mode in zip(panels, modes, strict=True):
        for axis, (name, line) in enumerate(zip(AXES, (":", "--", "-"), strict=True)):
            ax.plot(100 * waves[:, mode - 1, axis], line, color=COLOURS[4 - axis], label=name)
        caption = wrapped(basis.names[mode - 1], 34)
        ax.set_title(f"mode {mode}: {shares[mode]:.1%} of the energy\n{caption}", size=8)
        over_cycle(ax)
    figure.supxlabel("cycle from the left strike (%)", size=9)
    figure.supylabel("coefficient (cm)", size=9)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure.figure


@styled
def plot_gait_spectrum(analysis: GaitAnalysis, *, ax: Axes | None = None) -> Figure:
    """The mode × harmonic spectrum on each axis. A dot marks the cells that symmetric gait leaves empty.

    Args:
        analysis: The result of `analyse_gait`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> figure = gm.plots.plot_gait_spectrum(gm.analyse_gait(gm.synthetic.walk(left_leg_scale=0.8)))
    """
    basis = _basis(analysis)
    count = len(basis.joints)
    share, uneven = analysis.spectrum[["share", "asymmetry"]].to_numpy().T.reshape(2, count, N_HARMONICS, 3)
    figure = canvas(ax, (7.5, 1.3 + 0.2 * count))
    panels = figure.subplots(1, 3)
    for axis, ax in enumerate(panels):
        cells = np.maximum(share[..., axis], _LEAST_SHARE)
        mesh = ax.pcolormesh(
            np.arange(N_HARMONICS) + 1, np.arange(count), cells, norm=LogNorm(_LEAST_SHARE, 1)
        )
        mode, harmonic = np.nonzero((uneven[..., axis] > 0.999 * share[..., axis]) & (cells > _LEAST_SHARE))
        ax.plot(harmonic + 1, mode, "o", ms=3.5, mfc="white", mec="black", mew=0.5)
        ax.set(title=AXES[axis], xlabel="harmonic", xticks=range(1, N_HARMONICS + 1, 2))
        ax.set(yticks=[], ylim=(count - 0.5, -0.5))
        ax.tick_params(labelsize=7)
    labels = [f"{plain(name)}  {mode}" for mode, name in enumerate(basis.names, 1)]
    panels[0].set_yticks(range(count), labels)
    figure.colorbar(
        mesh, ax=panels, label="share of the energy (dots: asymmetric)", extend="min", format="%g"
    ).minorticks_off()
    return figure.figure


@styled
def plot_gait_asymmetry(analysis: GaitAnalysis, *, ax: Axes | None = None) -> Figure:
    """The trial's asymmetry by mode, harmonic, axis and joint. Each panel's bars add up to it.

    Args:
        analysis: The result of `analyse_gait`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> figure = gm.plots.plot_gait_asymmetry(gm.analyse_gait(gm.synthetic.walk(left_leg_scale=0.8)))
    """
    _basis(analysis, "asymmetry")
    split = analysis.asymmetry_split
    split = split.assign(part=split["part"].str.replace(r"^(left|right)_(.*)", r"\2s", regex=True))
    figure = canvas(ax, (7.5, 3.2))
    for ax, (by, parts) in zip(
        figure.subplots(1, 4, sharex=True), split.groupby("by", sort=False), strict=True
    ):
        sums = parts.groupby("part", sort=False)["asymmetry"].sum()
        ax.barh(range(len(sums)), sums, tick_label=list(map(plain, sums.index)))
        ax.set(title=f"by {by}", ylim=(max(len(sums), 9) - 0.5, -0.5))
        ax.locator_params("x", nbins=2)
    less = f"; the {analysis.side} side moves less" if analysis.side else ""
    figure.supxlabel(f"asymmetry: {analysis.summary['asymmetry']:.2g} in all{less}", size=9)
    return figure.figure


def _basis(analysis: GaitAnalysis, *columns: str) -> Basis:
    if analysis.basis is None or analysis.reason:
        raise MotionError(f"{analysis.name}: nothing to draw: {analysis.reason}.")
    if not all(map(analysis.shows, columns)):
        raise MotionError(f"{analysis.name}: nothing to draw: it lacks {', '.join(sorted(analysis.lacks))}.")
    return analysis.basis
