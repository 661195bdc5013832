"""A cohort's spectra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from gftmocap.errors import MotionError
from gftmocap.plots.study_parts import (
    WIDTH,
    dots_by_group,
    dots_key,
    group_legend,
    passed,
    study_panels,
)
from gftmocap.plots.style import axes, plain, styled, wrapped
from gftmocap.study.findings import carried
from gftmocap.study.measures import mode_shares, tested_modes

if TYPE_CHECKING:
    from gftmocap.study.result import Study


def _mode_rows(
    study: Study, ax: Axes | None, columns: Sequence[str], names: Sequence[str], scale: float
) -> Axes:
    """A row for each mode, with a star at those that have a finding."""
    ax = axes(ax, (WIDTH, 1.1 + len(names) * max(0.28, 0.075 * len(study.groups))))
    dots_by_group(study, ax, columns, scale, 0.42, sideways=True)
    for mode in range(1, len(names), 2):
        ax.axhspan(mode - 0.5, mode + 0.5, color="0.95", lw=0, zorder=0)
    differ = set(study.tests.loc[study.tests["significant"], "measure"]).intersection(columns)
    labels = [wrapped("★ " * (c in differ) + name, 42) for c, name in zip(columns, names, strict=True)]
    ax.set_yticks(range(len(names)), labels, fontsize=8)
    ax.set_ylim(len(names) - 0.5, -0.5)
    group_legend(ax, study, dots_key(study, f"Has a finding ({passed(study)})", starred=bool(differ)))
    return ax


@styled
def plot_study_spectra(study: Study, *, ax: Axes | None = None) -> Axes:
    """Each mode's share of `energy_spectrum`'s energy, by group.

    Args:
        study: The result of `run_study`.
        ax: The axes to draw on.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> ax = gm.plots.plot_study_spectra(study)
    """
    names = [f"{index + 1}. {name}" for index, name in enumerate(study.basis.names)]
    ax = _mode_rows(study, ax, mode_shares(study.basis), names, 100)
    most = ax.get_xlim()[1]
    ax.set_xscale("function", functions=(lambda x: np.sqrt(np.maximum(x, 0)), np.square))
    ax.set(xticks=[0, 1, 5, 10, 20, 30, 40, 60, 80, 100], xlabel="Share of the energy (%, root scale)")
    ax.set_xlim(0, most)
    return ax


@styled
def plot_study_kinetic(study: Study, *, ax: Axes | None = None) -> Axes:
    """Each kinetic mode's energy by group, with its mean share and the joints that carry it.

    Args:
        study: The result of `run_study`.
        ax: The axes to draw on.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> ax = gm.plots.plot_study_kinetic(study)
    """
    if study.kinetic_modes.empty:
        raise MotionError("The study has no kinetic spectrum, which needs a graph on a human skeleton.")
    columns = tested_modes(study.basis, study.subjects)
    names = [
        f"{row.mode}. {carried(row.carried_by)} ({100 * row.internal_share:.2g}%)"
        if row.mode > 1
        else f"1. {row.name}"
        for row in study.kinetic_modes[-len(columns) :].itertuples()
    ]
    shown = {c: name for c, name in zip(columns, names, strict=True) if study.subjects[c].notna().any()}
    ax = _mode_rows(study, ax, list(shown), list(shown.values()), 1)
    name = "Kinetic energy (J/kg)" if columns[0].endswith("j_kg") else "Share of the internal kinetic energy"
    ax.set(xscale="log" if (study.subjects[list(shown)] > 0).any(axis=None) else "linear", xlabel=name)
    return ax


@styled
def plot_study_harmonics(
    study: Study, *, value: str = "share", n_harmonics: int = 6, ax: Axes | None = None
) -> Figure:
    """Each group's mean mode × harmonic spectrum.

    Args:
        study: The result of `run_study`.
        value: "share" of the energy, or "asymmetry".
        n_harmonics: The highest multiple of the stride frequency shown.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> figure = gm.plots.plot_study_harmonics(study)
    """
    cells = study.harmonics[study.harmonics["harmonic"] <= n_harmonics].dropna(subset=value)
    means = 100 * cells.pivot_table(value, ["group", "mode"], "harmonic")
    groups = [group for group in study.groups if group in set(cells["group"])]
    figure, panels = study_panels(ax, len(groups), 6, 3.0)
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
    return figure.figure
