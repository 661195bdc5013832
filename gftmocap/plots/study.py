"""A cohort's figures. Every dot, band and mean is over subjects."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gftmocap.errors import MotionError
from gftmocap.plots.style import DIVERGING, MARKERS, axes, colour, new_figure, plain, styled
from gftmocap.study.designs import ALPHA
from gftmocap.study.inference import strongest_waveforms
from gftmocap.study.measures import mode_shares

if TYPE_CHECKING:
    from gftmocap.study.result import Study

_WIDTH = 9.0
_MEASURES = (
    *("speed_m_s", "cadence_steps_min", "stride_length_m", "step_width_m"),
    *("stance_pct", "hip_range_deg", "knee_range_deg", "deviation_index"),
)


def _marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def _panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    if not count:
        raise MotionError("The study has no valid gait cycle, so there is nothing to draw.")
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = new_figure((min(_WIDTH, 1 + 3 * columns), 0.4 + rows * height))
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _lettered(panels: Sequence[Axes]) -> None:
    for letter, ax in zip(ascii_lowercase, panels if len(panels) > 1 else (), strict=False):
        ax.annotate(letter, (0, 1), (-36, 6), "axes fraction", "offset points", fontweight="bold")


def _require_known(names: Sequence[str], known: Iterable[str], kind: str) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise MotionError(f"The study has no {kind} {', '.join(unknown)}. study.measures lists the names.")


def _legend(holder: Any, study: Study, key: str) -> None:
    """The groups, under a line that says how to read the marks."""
    handles = [Line2D([], [], color=colour(i), marker=_marker(i)) for i in range(len(study.groups))]
    key = textwrap.fill(key, int(15 * holder.figure.get_figwidth()))
    holder.legend(
        handles, map(plain, study.groups), loc="outside lower center", ncols=min(len(handles), 6), title=key
    )


def _passed(study: Study) -> str:
    held = "; all but speed at equal speed" if study.settings["adjust_for_speed"] else ""
    return f"corrected p ≤ {ALPHA:g}{held}"


def _dots_key(study: Study, star: str, *, starred: bool) -> str:
    return (
        f"Dots: {'subjects' if study.subjects_known else 'recordings'}. Bars: means."
        + f" ★ {star}." * starred
    )


def _label(study: Study, measure: str, width: int) -> tuple[str, str]:
    about = study.measures.set_index("measure").loc[measure]
    name = about["name"][:1].upper() + about["name"][1:]
    return _wrapped(name, width), about["unit"].replace("°", "degrees")


def _wrapped(text: str, width: int) -> str:
    return "\n".join(map(plain, textwrap.wrap(text, width)))


def _dots(ax: Axes, at: Any, values: Any, index: int, spread: float, *, sideways: bool = False) -> None:
    """A dot for each row of (subjects, places), and a bar at the mean. Places run along x, or else y."""
    offsets = np.linspace(-spread, spread, len(values) + 2)[1:-1, None]
    x, y = ((at + offsets).ravel(), np.ravel(values))[:: -1 if sideways else 1]
    ax.plot(x, y, _marker(index), color=colour(index), ms=3, alpha=0.6, mew=0)
    if len(values):
        bars = ax.vlines if sideways else ax.hlines
        bars(np.mean(values, axis=0), at - spread, at + spread, color=colour(index), lw=2)


@styled
def plot_study_spectra(study: Study, *, ax: Axes | None = None) -> Axes:
    """Each mode's share of the energy by group. A star marks a mode that differs between some groups."""
    names, columns = study.basis.names, mode_shares(study.basis)
    ax = axes(ax, (_WIDTH, 1.1 + len(names) * max(0.28, 0.075 * len(study.groups))))
    width = 0.84 / len(study.groups)
    for index, group in enumerate(study.groups):
        shares = study.subjects.loc[study.subjects["group"] == group, columns].dropna().to_numpy()
        places = np.arange(len(names)) - 0.42 + (index + 0.5) * width
        _dots(ax, places, 100 * shares, index, 0.45 * width, sideways=True)
    for mode in range(1, len(names), 2):
        ax.axhspan(mode - 0.5, mode + 0.5, color="0.95", lw=0, zorder=0)
    differ = set(study.tests.loc[study.tests["significant"], "measure"]).intersection(columns)
    labels = [_wrapped(f"{'★ ' * (c in differ)}{i + 1}. {names[i]}", 42) for i, c in enumerate(columns)]
    ax.set_yticks(range(len(names)), labels, fontsize=8)
    most = ax.get_xlim()[1]
    ax.set_xscale("function", functions=(lambda x: np.sqrt(np.maximum(x, 0)), np.square))
    ax.set(xticks=[0, 1, 5, 10, 20, 30, 40, 60, 80, 100], xlabel="Share of the energy (%, root scale)")
    ax.set(ylim=(len(names) - 0.5, -0.5), xlim=(0, most))
    _legend(
        ax.figure, study, _dots_key(study, f"Some groups differ ({_passed(study)})", starred=bool(differ))
    )
    return ax


@styled
def plot_study_measures(study: Study, measures: Sequence[str] = _MEASURES) -> Figure:
    """A panel for each measure: a dot for each subject, and a bar at each group's mean.

    A star marks a group that differs from the first. Only tested measures can have one.
    """
    _require_known(measures, study.measures.query("family != 'waveform'")["measure"], "measure")
    shown = [m for m in measures if m in study.subjects and study.subjects[m].notna().any()]
    figure, panels = _panels(len(shown), 4, 2.4)
    tests = study.tests[study.tests["measure"].isin(shown)]
    found = tests[tests["significant"] & (tests["baseline"] == study.groups[0])]
    for ax, measure in zip(panels, shown, strict=True):
        for index, group in enumerate(study.groups):
            values = study.subjects.loc[study.subjects["group"] == group, [measure]].dropna().to_numpy()
            _dots(ax, np.array([index]), values, index, 0.3)
        ax.margins(y=0.14)
        for group in found.loc[found["measure"] == measure, "group"]:
            place = study.groups.index(group), 0.99
            ax.annotate("★", place, xycoords=ax.get_xaxis_transform(), ha="center", va="top")
        untested = len(found) and measure not in set(tests["measure"])
        name, unit = _label(study, measure, 28)
        ax.set(xticks=[], xlim=(-0.6, len(study.groups) - 0.4), xlabel="not tested" if untested else "")
        ax.set_ylabel(f"{name}\n({unit})" if unit else name)
    _lettered(panels)
    star = f"Differs from {plain(study.groups[0])} ({_passed(study)})"
    _legend(figure, study, _dots_key(study, star, starred=bool(len(found))))
    return figure


@styled
def plot_study_waveforms(study: Study, waveforms: Sequence[str] | None = None) -> Figure:
    """Mean ± standard deviation over the cycle, by default of the tested waveforms.

    A bar under a curve marks where that group differs from the first.
    """
    wide = study.waveforms.pivot(index=["waveform", "group", "subject"], columns="cycle_pct", values="value")
    if waveforms is None:
        waveforms = strongest_waveforms(study.waveforms)
    _require_known(waveforms, study.waveforms["waveform"], "waveform")
    figure, panels = _panels(len(waveforms), 4, 2.15)
    spans = study.spans[study.spans["baseline"] == study.groups[0]]
    named = dict(zip(waveforms, panels, strict=True))
    for name, ax in named.items():
        if name.startswith("right_") and (twin := named.get(name.replace("right_", "left_"))):
            ax.sharey(twin)
        for group, curves in wide.loc[name].groupby("group"):
            index, mean, sd = study.groups.index(group), curves.mean(), curves.std()
            ax.plot(mean, color=colour(index), lw=1.3, marker=_marker(index), ms=3, markevery=(3 * index, 25))
            ax.fill_between(mean.index, mean - sd, mean + sd, color=colour(index), alpha=0.13, lw=0)
    limits = {name: ax.get_ylim() for name, ax in named.items()}
    for name, ax in named.items():
        low, high = limits[name]
        for span in spans[spans["waveform"] == name].itertuples():
            index = study.groups.index(span.group)
            level = low - 0.04 * index * (high - low)
            ax.hlines(level, span.from_pct - 0.5, span.to_pct + 0.5, color=colour(index), lw=2.5)
        title, unit = _label(study, name, 28)
        ax.set(xlim=(0, 100), xticks=[0, 50, 100], xlabel="Gait cycle (%)", ylabel=unit)
        ax.set_title(title, fontsize=8.5)
    _lettered(panels)
    bars = f" Bars: where a group differs from {plain(study.groups[0])} ({_passed(study)})."
    _legend(figure, study, "Mean ± standard deviation." + bars * bool(spans["waveform"].isin(named).any()))
    return figure


@styled
def plot_study_harmonics(study: Study, *, value: str = "share", n_harmonics: int = 6) -> Figure:
    """Each group's mean mode × harmonic spectrum: its "share" of the energy, or its "asymmetry"."""
    cells = study.harmonics[study.harmonics["harmonic"] <= n_harmonics]
    means = 100 * cells.pivot_table(value, ["group", "mode"], "harmonic")
    groups = [group for group in study.groups if group in set(cells["group"])]
    figure, panels = _panels(len(groups), 6, 3.0)
    scale = PowerNorm(0.5, 0, means.max(axis=None) or 1)
    for ax, group in zip(panels, groups, strict=True):
        grid = means.loc[group]
        image = ax.pcolormesh(grid.columns, grid.index, grid, norm=scale, rasterized=True)
        first = ax.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        ax.set(title=plain(group), xticks=grid.columns, xlabel="Harmonic", yticks=grid.index if first else [])
        ax.set_ylabel("Mode" if first else "")
        ax.invert_yaxis()
    label = "Share of the energy (%)" if value == "share" else "Asymmetric energy (% of all)"
    figure.colorbar(image, ax=panels, label=label)
    return figure


@styled
def plot_study_effects(study: Study, *, ax: Axes | None = None) -> Axes:
    """Hedges' g of every tested measure: with intervals for two groups, and as a map for more."""
    tests = study.tests.dropna(subset="hedges_g")
    if tests.empty:
        raise MotionError(f"The study has no tests to draw. {' '.join(study.test_notes)}")
    measures = list(tests["measure"].unique())
    pairs = tests["group"].map(plain) + " − " + tests["baseline"].map(plain)
    columns, names = pairs.factorize()
    rows, found = tests["measure"].map(measures.index).to_numpy(), tests["significant"].to_numpy()
    width, margin = (7.5, 0.8) if len(names) == 1 else (_WIDTH, 1.9)
    ax = axes(ax, (width, margin + 0.19 * len(measures)))
    if len(names) == 1:
        ax.axvline(0, color="0.6", lw=0.8)
        ax.hlines(rows, tests["g_low"], tests["g_high"], color=np.where(found, colour(1), "0.45"))
        ax.scatter(
            tests["hedges_g"], rows, s=18, c=np.where(found, colour(1), "w"), edgecolors="0.2", zorder=3
        )
        ax.set_xlabel(f"Hedges' g with its 95% interval, {names[0]}\nFilled: {_passed(study)}")
    else:
        grid = np.full((len(measures), len(names)), np.nan)
        grid[rows, columns] = tests["hedges_g"]
        image = ax.pcolormesh(range(len(names)), range(len(measures)), grid, cmap=DIVERGING, vmin=-4, vmax=4)
        ax.scatter(columns[found], rows[found], s=14, c="w", edgecolors="k")
        ax.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor", fontsize=8)
        ax.figure.colorbar(
            image, ax=ax, label=f"Hedges' g. Rings: {_passed(study)}", extend="both", shrink=0.6
        )
    sizes = tests.groupby("measure")["n_group"].max()
    few = {measure: f" (n ≤ {n})" for measure, n in sizes.items() if 2 * n <= sizes.max()}
    labels = [_label(study, measure, 90)[0] + few.get(measure, "") for measure in measures]
    ax.set_yticks(range(len(measures)), labels, fontsize=8)
    ax.set_ylim(len(measures) - 0.5, -0.5)
    return ax
