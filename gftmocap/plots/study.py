"""A cohort's figures. Every dot, band and mean is over subjects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gftmocap.errors import MotionError
from gftmocap.plots.study_parts import (
    WIDTH,
    dots_by_group,
    dots_key,
    group_legend,
    lettered,
    marker,
    measure_label,
    passed,
    require_known,
    study_panels,
)
from gftmocap.plots.style import DIVERGING, axes, colour, over_cycle, plain, styled, wrapped
from gftmocap.study.contrasts import contrast_name
from gftmocap.study.effects import CONTRAST
from gftmocap.study.findings import carried
from gftmocap.study.measures import is_usual_curve

if TYPE_CHECKING:
    from gftmocap.study.result import Study

_MOST_EFFECTS = 21
_MEASURES = (
    *("speed_m_s", "cadence_steps_min", "stride_length_m", "step_width_m"),
    *("stance_pct", "hip_range_deg", "knee_range_deg", "deviation_index"),
)


def _from_first(study: Study, found: pd.DataFrame) -> list[tuple[int, Any]]:
    """The findings that one mark can show, each with its colour's number.

    With one factor those are against the first group. Any other effect has a number beyond the groups'.
    """
    factors = list(study.design.factors)
    if len(factors) == 1 and study.design.against is None:
        rows = found[found["baseline"] == study.groups[0]].itertuples()
        return [(study.groups.index(row.group), row) for row in rows]
    effects = list(dict.fromkeys(contrast.effect for contrast in study.design.contrasts))
    return [(len(study.groups) + effects.index(row.effect), row) for row in found.itertuples()]


@styled
def plot_study_measures(
    study: Study, measures: Sequence[str] = _MEASURES, *, ax: Axes | None = None
) -> Figure:
    """A panel for each measure: a dot for each subject, and a bar at each group's mean.

    A line joins one subject's dots. A star marks a group that differs from the first, or names the effects
    that were found. Only tested measures can have one. In a regression, the dots are against its number.

    Args:
        study: The result of `run_study`.
        measures: Names from `study.measures`.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> figure = gm.plots.plot_study_measures(study, ["speed_m_s", "asymmetry"])
    """
    require_known(measures, study.measures.query("family != 'waveform'")["measure"], "measure")
    shown = [m for m in measures if m in study.subjects and study.subjects[m].notna().any()]
    figure, panels = study_panels(ax, len(shown), 4, 2.4)
    tests = study.tests[study.tests["measure"].isin(shown) & study.tests["p_adjusted"].notna()]
    found, against = _from_first(study, tests[tests["significant"]]), study.design.against
    for ax, measure in zip(panels, shown, strict=True):
        if against is None:
            dots_by_group(study, ax, [measure], 1, 0.5)
            ax.set(xticks=[], xlim=(-0.55, 0.55))
        else:
            _regression(study, ax, against, measure)
        ax.margins(y=0.14)
        ax.locator_params("y", nbins=5)
        marks = [(index, row.effect) for index, row in found if row.measure == measure]
        for index in (index for index, _ in marks if index < len(study.groups)):
            place = (index + 0.5) / len(study.groups) - 0.5, 0.99
            ax.annotate("★", place, xycoords=ax.get_xaxis_transform(), ha="center", va="top")
        said = ", ".join(dict.fromkeys(effect for index, effect in marks if index >= len(study.groups)))
        untested = "not tested" * bool(found and measure not in set(tests["measure"]))
        ax.set_title(wrapped(f"★ {said}", 26) if said else untested, fontsize=8)
        name, unit = measure_label(study, measure, 28)
        ax.set_ylabel(f"{name}\n({unit})" if unit else name)
    lettered(panels)
    by_group = all(index < len(study.groups) for index, _ in found)
    star = f"Differs from {plain(study.groups[0])}" if by_group else "Effects found"
    key = dots_key(study, f"{star} ({passed(study)})", starred=bool(found))
    group_legend(
        figure, study, key if against is None else key.replace("Bars: means", "Lines: least squares")
    )
    return figure.figure


def _regression(study: Study, ax: Axes, against: pd.Series, measure: str) -> None:
    for index, group in enumerate(study.groups):
        own = study.subjects.loc[study.subjects["group"] == group, measure]
        x, y = pd.concat([against, own], axis=1, ignore_index=True).dropna().to_numpy().T
        ax.plot(x, y, marker(index), color=colour(index), ms=3, alpha=0.6, mew=0)
        if len(set(x)) > 1:
            ax.plot(*np.polynomial.Polynomial.fit(x, y, 1).linspace(2), color=colour(index))
    ax.set_xlabel(plain(against.name))


@styled
def plot_study_waveforms(
    study: Study, waveforms: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Figure:
    """Mean ± standard deviation over the cycle.

    A bar under a curve marks where that group differs from the first, or where a named effect was found.

    Args:
        study: The result of `run_study`.
        waveforms: Names from `study.waveforms`; by default the joints' curves and any tested mode's.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> figure = gm.plots.plot_study_waveforms(study, ["left_knee_flexion_deg"])
    """
    if waveforms is None:
        tested = set(study.waveform_tests["waveform"])
        waveforms = [w for w in study.waveforms["waveform"].unique() if w in tested or is_usual_curve(w)]
    require_known(waveforms, study.waveforms["waveform"].unique(), "waveform")
    long = study.waveforms[study.waveforms["waveform"].isin(waveforms)]
    by_point = long.groupby(["waveform", "group", "cycle_pct"])["value"]
    means, spreads = by_point.mean().unstack(), by_point.std().unstack()
    figure, panels = study_panels(ax, len(waveforms), 4, 2.15)
    spans = _from_first(study, study.spans[study.spans["waveform"].isin(waveforms)])
    named = dict(zip(waveforms, panels, strict=True))
    for name, ax in named.items():
        if name.startswith("right_") and (twin := named.get(name.replace("right_", "left_"))):
            ax.sharey(twin)
        for group, mean in means.loc[name].iterrows():
            index, sd = study.groups.index(str(group)), spreads.loc[name, group]
            ax.plot(mean, color=colour(index), lw=1.3, marker=marker(index), ms=3, markevery=(3 * index, 25))
            ax.fill_between(mean.index, mean - sd, mean + sd, color=colour(index), alpha=0.13, lw=0)
    limits = {name: ax.get_ylim() for name, ax in named.items()}
    levels = sorted({index for index, _ in spans})
    for name, ax in named.items():
        low, high = limits[name]
        if own := [(index, span) for index, span in spans if span.waveform == name]:
            heights = [low - 0.04 * (1 + levels.index(index)) * (high - low) for index, _ in own]
            starts, ends = np.transpose([(span.from_pct - 0.5, span.to_pct + 0.5) for _, span in own])
            ax.hlines(heights, starts, ends, colors=[colour(index) for index, _ in own], lw=2.5)
        title, unit = measure_label(study, name, 28)
        over_cycle(ax)
        ax.set(xlabel="Gait cycle (%)", ylabel=unit)
        ax.set_title(title, fontsize=8.5)
    lettered(panels)
    effects = {index: span.effect for index, span in spans if index >= len(study.groups)}
    where = "an effect was found" if effects else f"a group differs from {plain(study.groups[0])}"
    bars = f" Bars: where {where} ({passed(study)})." * bool(spans)
    group_legend(figure, study, f"Mean ± standard deviation.{bars}", effects)
    return figure.figure


@styled
def plot_study_effects(study: Study, *, ax: Axes | None = None) -> Axes:
    """Hedges' g of every tested measure: with intervals for two groups, and as a map for more.

    The map has room for the 21 effects with the largest g.

    Args:
        study: The result of `run_study`.
        ax: The axes to draw on.

    Examples:
        >>> cohort = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=4, n_trials=1))
        >>> study = gm.run_study(cohort, by="group")
        >>> ax = gm.plots.plot_study_effects(study)
    """
    tests = study.tests.dropna(subset="hedges_g")
    if tests.empty:
        raise MotionError(f"The study has no tests to draw. {' '.join(study.test_notes)}")
    if tests.groupby(CONTRAST).ngroups > _MOST_EFFECTS:
        largest = (
            tests["hedges_g"].abs().groupby([tests[key] for key in CONTRAST]).max().nlargest(_MOST_EFFECTS)
        )
        tests = tests[pd.MultiIndex.from_frame(tests[CONTRAST]).isin(largest.index)]
    measures = list(tests["measure"].unique())
    columns, keys = pd.MultiIndex.from_frame(tests[CONTRAST]).factorize()
    names = [wrapped(contrast_name(*key), 28) for key in keys]
    rows, found = tests["measure"].map(measures.index).to_numpy(), tests["significant"].to_numpy()
    width, margin = (8.5, 0.8) if len(names) == 1 else (WIDTH, 1.9)
    ax = axes(ax, (width, margin + 0.19 * len(measures)))
    if len(names) == 1:
        ax.axvline(0, color="0.6", lw=0.8)
        ax.hlines(rows, tests["g_low"], tests["g_high"], color=np.where(found, colour(1), "0.45"))
        ax.scatter(
            tests["hedges_g"], rows, s=18, c=np.where(found, colour(1), "w"), edgecolors="0.2", zorder=3
        )
        ax.set_xlabel(f"Hedges' g with its 95% interval, {names[0]}\nFilled: {passed(study)}")
    else:
        grid = np.full((len(measures), len(names)), np.nan)
        grid[rows, columns] = tests["hedges_g"]
        image = ax.pcolormesh(range(len(names)), range(len(measures)), grid, cmap=DIVERGING, vmin=-4, vmax=4)
        ax.scatter(columns[found], rows[found], s=14, c="w", edgecolors="k")
        ax.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor", fontsize=8)
        ax.figure.colorbar(
            image, ax=ax, label=f"Hedges' g. Rings: {passed(study)}", extend="both", shrink=0.6
        )
    sizes = tests.groupby("measure")["n_group"].max()
    few = {measure: f" (n ≤ {n})" for measure, n in sizes.items() if 2 * n <= sizes.max()}
    carriers = {
        f"kinetic{row.mode}": f", {carried(row.carried_by)}" for row in study.kinetic_modes[1:].itertuples()
    }
    labels = [
        measure_label(study, measure, 90)[0]
        + carriers.get(measure.partition("_")[0], "")
        + few.get(measure, "")
        for measure in measures
    ]
    ax.set_yticks(range(len(measures)), labels, fontsize=8)
    ax.set_ylim(len(measures) - 0.5, -0.5)
    return ax
