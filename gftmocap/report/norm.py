"""The page of one person against a norm, which prints on two sheets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gftmocap.files import PathLike
from gftmocap.player.person import person_player
from gftmocap.plots.norm import plot_norm_curves, plot_norm_profile
from gftmocap.report.page import Page
from gftmocap.skeleton import SIDES
from gftmocap.wording import listed, number_of

if TYPE_CHECKING:
    from gftmocap.gait import NormComparison

_SIDED = ("step_length_m", "stance_time_s", "hip_range_deg", "knee_range_deg")
_ALWAYS = (
    *("gps", "speed_m_s", "cadence_steps_min", "stride_length_m", "step_width_m", "double_support_pct"),
    *(f"{side}_{name}" for name in _SIDED for side in SIDES),
    "asymmetry",
)
_ROWS = 24


def norm_page(
    comparison: NormComparison, *, title: str = "Gait against the norm", movement: bool = True
) -> Page:
    """One person's findings, curves, measures, profile and modes. Its `write(path)` saves it as HTML.

    Args:
        comparison: What `GaitNorm.compare` gave.
        title: The page's heading.
        movement: Whether the page has a player, and so holds the person's movement.

    Examples:
        >>> motions, _ = gm.synthetic.walking_cohort(n_subjects=5, n_trials=1)
        >>> page = gm.report.norm_page(gm.GaitNorm().fit(motions[:5]).compare(motions[5]))
        >>> page.title
        'Gait against the norm'
        >>> page.write("patient.html")
    """
    sessions = [
        f"{'Before: ' * (session == 'before')}{number_of(len(own), 'trial')} with "
        f"{number_of(int(own['cycles'].sum()), 'cycle')} ({listed(own['trial'], 3)})."
        for session, own in comparison.trials.groupby("session", sort=False)
    ]
    if comparison.left_out:
        sessions.append(f"Left out, without a valid cycle: {number_of(len(comparison.left_out), 'trial')}.")
    page = Page(title, " ".join(sessions), compact=True)
    if comparison.warnings:
        page.text(" ".join(comparison.warnings), warning=True)
    page.text(" ".join([*comparison.findings, comparison.description]))
    if len(comparison.curves):
        page.figure(
            "curves",
            plot_norm_curves(comparison),
            f"Shown are {comparison.angles}. Thin lines are single trials, and ± is their SD.",
        )
    if movement:
        page.player(
            person_player(comparison),
            "the person's movement, and the controls' mean cycle",
        )
    page.table(*_measures(comparison))
    page.figure(
        "profile",
        plot_norm_profile(comparison),
        "Left: the Gait Profile Score and its parts; 95% of controls lie within the grey bars. Right: the "
        "modes of the skeleton graph whose mean cycle, or whose energy, is furthest from the controls'.",
    )
    page.text(comparison.preparation)
    return page


def write_norm_page(
    comparison: NormComparison, folder: PathLike, *, figures: Sequence[str] = ("svg",), movement: bool = True
) -> None:
    """Write `norm_page` as ``report.html``, every table as CSV, and every figure into a folder.

    Args:
        comparison: What `GaitNorm.compare` gave.
        folder: Where to write. It is made if need be.
        figures: The formats in which to write each figure: "svg", "png" or "pdf".
        movement: Whether the page has a player, and so holds the person's movement.

    Examples:
        >>> motions, _ = gm.synthetic.walking_cohort(n_subjects=5, n_trials=1)
        >>> gm.report.write_norm_page(gm.GaitNorm().fit(motions[:5]).compare(motions[5]), "patient")
        >>> pd.read_csv("patient/trials.csv")["session"].tolist()
        ['now']
    """
    norm_page(comparison, movement=movement).write_folder(folder, comparison.tables(), figures)


def _measures(comparison: NormComparison) -> tuple[pd.DataFrame, str]:
    """The usual measures, and then as many of those outside the band or changed as fit."""
    table = pd.concat([comparison.profile[:1], comparison.measures]).set_index("measure")
    notable = table["outside"] | table.get("changed", False)
    others = table[notable].drop(list(_ALWAYS), errors="ignore")
    # A measure of both sides, a scaled one or a root only repeats another.
    repeats = [f"left_{key}" in table.index or key.endswith(("_scaled", "_root")) for key in others.index]
    order = others.assign(repeats=repeats, size=-others["z"].abs()).sort_values(["repeats", "size"]).index
    keys = [*(key for key in _ALWAYS if key in table.index), *order]
    rows = table.loc[keys[:_ROWS]]
    ends = np.maximum(rows["high"].abs(), rows["low"].abs())
    digits = np.clip(2 - np.floor(np.log10(ends.where(ends > 0, 1))), 0, 4).astype(int)

    def text(column: str, sign: str = "") -> list[str]:
        cells = (
            f"{v:{sign}.{n}f}" if np.isfinite(v) else "–" for v, n in zip(rows[column], digits, strict=True)
        )
        return [cell.replace("-", "−") for cell in cells]

    shown = {
        "measure": rows["name"] + [f" ({unit})" * bool(unit) for unit in rows["unit"]],
        "value": text("value"),
        "SD of trials": text("trial_sd"),
        "normal band": [f"{low} to {high}" for low, high in zip(text("low"), text("high"), strict=True)],
        "z": rows["z"].round(1) + 0,
        "outside": np.where(rows["outside"], np.where(rows["value"] > rows["high"], "▲ high", "▼ low"), ""),
    }
    caption = "The band holds 95% of healthy people, so about one measure in twenty is outside by chance."
    if "before" in rows:
        shown |= {"before": text("before"), "change": text("change", "+"), "MDC": text("mdc")}
        shown["changed"] = np.where(rows["changed"], "● yes", "")
        caption += (
            " The minimal detectable change (MDC) is from the spread of this person's trials, so it needs "
            "three of them, and leaves out the placing of markers."
        )
    if len(keys) > _ROWS:
        caption += f" {len(keys) - _ROWS} more that stand out are in measures.csv."
    return pd.DataFrame(shown), caption
