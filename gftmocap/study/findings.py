"""A study's significant differences, as a ranked table and in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gftmocap.motion import Array, runs
from gftmocap.spectral import Basis
from gftmocap.spectral.kinetic.energies import carrier_words
from gftmocap.study.body import STEP_PCT
from gftmocap.study.contrasts import contrast_name
from gftmocap.study.designs import Design
from gftmocap.study.effects import CONTRAST
from gftmocap.study.measures import kinetic_energies, kinetic_shares, with_masses
from gftmocap.wording import number_of

if TYPE_CHECKING:
    from gftmocap.study.result import Study

_MOST = 3
_UNITS = {"": "", "°": "°", "%": " percentage points", "% of cycle": "% of the cycle"}
_COLUMNS = (
    *(*CONTRAST, "kind", "measure", "finding", "difference", "difference_low", "difference_high"),
    *("hedges_g", "g_low", "g_high", "p_adjusted", "joints"),
)
_KINDS = ("mode", "measure", "body", "waveform", "spread")
_JOINTS_BY_WORD = {
    **{joint: (joint,) for joint in ("pelvis", "hip", "knee", "ankle")},
    **dict.fromkeys(("step", "stride", "stance", "swing", "cadence", "foot", "support"), ("ankle",)),
    **dict.fromkeys(("arm", "arms"), ("elbow", "wrist")),
    **dict.fromkeys(("leg", "legs"), ("knee", "ankle")),
}


def with_carriers(
    tests: pd.DataFrame, design: Design, basis: Basis, subjects: pd.DataFrame, moments: Array
) -> pd.DataFrame:
    """`tests` with each kinetic mode's shares, and the joints that carry it in the contrast's own subjects.

    `subjects` and `moments` have a row for each of the design's.
    """
    rows, kinetic, shares = [], with_masses(basis), kinetic_shares(basis)
    for contrast in design.contrasts:
        sides = [(side.mix != 0).any(axis=0) for side in (contrast.first, contrast.second)]
        own = moments[(sides[0] | sides[1]) & ~np.isnan(moments).any(axis=(1, 2))]
        if kinetic is None or not len(own):
            continue
        means = np.array([subjects.loc[side, shares].mean() for side in sides]).T
        if contrast.effect not in design.factors:  # the sides of other effects are not groups
            means = means * np.nan
        modes = zip(
            kinetic_energies(basis)[1:], shares, kinetic.carriers(own.mean(axis=0))[1:], means, strict=True
        )
        for *measures, (joints, _), mean in modes:
            key = contrast.effect, contrast.baseline, contrast.group
            rows += [(*key, measure, *mean, " ".join(joints)) for measure in measures]
    added = pd.DataFrame(rows, columns=[*CONTRAST, "measure", "share_baseline", "share_group", "carriers"])
    added = added.astype({"share_baseline": float, "share_group": float})
    return tests.merge(added, how="left").fillna({"carriers": ""})


def ranked_findings(study: Study) -> pd.DataFrame:
    """A row for each finding. Effects take turns; so do each one's kinds, the largest first."""
    about = study.measures.set_index("measure").to_dict("index")
    rows = [*_of_measures(study, about), *_of_waveforms(study, about), *_of_body(study)]
    carriers = study.tests.set_index([*CONTRAST, "measure"])["carriers"].to_dict()
    for row in study.spread_tests[study.spread_tests["significant"]].to_dict("records"):
        name, joints = _named(
            row, carriers[tuple(row[key] for key in (*CONTRAST, "measure"))], about, study.basis
        )
        said = f"the spread of the {name} is {row['spread_ratio']:.2g} times as large"
        rows.append(row | {"kind": "spread", "finding": said, "joints": joints})
    table = pd.DataFrame(rows, columns=_COLUMNS)
    size = -table["hedges_g"].astype(float).abs()
    # Modes share a unit, so theirs is the order of the energy at stake.
    order = table.assign(size=size, own=size.mask(table["kind"] == "mode", -table["difference"].abs()))
    order = order.sort_values("own", kind="stable")
    order = order.assign(
        turn=order.groupby([*CONTRAST, "kind"]).cumcount(), kind=order["kind"].map(_KINDS.index)
    )
    order = order.sort_values(["turn", "kind"], kind="stable")
    order = order.assign(turn=order.groupby(CONTRAST).cumcount()).sort_values(["turn", "size"], kind="stable")
    return table.loc[order.index].reset_index(drop=True)


def _of_measures(study: Study, about: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for row in study.tests[study.tests["significant"]].to_dict("records"):
        own, (name, joints) = about[row["measure"]], _named(row, row["carriers"], about, study.basis)
        said = _change(row, row["difference"], own | {"name": name})
        if own["family"] == "kinetic" and not np.isnan(row["share_group"]):
            shares = f"{100 * row['share_group']:.2g}% against {100 * row['share_baseline']:.2g}%"
            said += f", and is {shares} of the internal energy"
        yield row | {"kind": "mode" if own["key"] else "measure", "finding": said, "joints": joints}


def _named(test: dict[str, Any], carriers: str, about: dict[str, Any], basis: Basis) -> tuple[str, str]:
    """A measure's name, which for an internal kinetic mode says what carries it; and its joints."""
    name = about[test["measure"]]["name"]
    if test["measure"] in (*kinetic_energies(basis)[1:], *kinetic_shares(basis)):
        return f"{name}, {carried(carrier_words(carriers.split()))},", carriers
    return name, _joints(test["measure"], basis)


def carried(words: str) -> str:
    """A phrase from `carrier_words`, or one for a mode that has no carriers."""
    return f"carried by the {words}" if words else "spread over the body"


def _of_waveforms(study: Study, about: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each waveform's longest stretch."""
    spans = study.spans.assign(length=study.spans["to_pct"] - study.spans["from_pct"])
    longest = spans.sort_values("length", ascending=False, kind="stable").drop_duplicates(
        ["waveform", *CONTRAST]
    )
    for row in longest.to_dict("records"):
        name, difference = row["waveform"], row["largest_difference"]
        said = _change(row, difference, about[name], "by up to")
        span = "–".join(dict.fromkeys(str(row[end]) for end in ("from_pct", "to_pct")))
        said += f" at {span}% of the cycle"
        own = {"measure": name, "difference": difference, "joints": _joints(name, study.basis)}
        yield row | own | {"kind": "waveform", "finding": said}


def _of_body(study: Study) -> Iterator[dict[str, Any]]:
    """For each effect, the joint of largest effect among the places that pass, and when its places do."""
    found = study.body_tests[study.body_tests["significant"]]
    n_places = study.body_tests.groupby(CONTRAST).size()
    for key, places in found.groupby(CONTRAST, sort=False):
        peak = places.loc[places["hedges_g"].abs().idxmax()]
        steps = np.isin(range(0, 100, STEP_PCT), places.loc[places["joint"] == peak["joint"], "cycle_pct"])
        start, stop = next((a, b) for a, b in runs(steps) if a <= peak["cycle_pct"] / STEP_PCT < b)
        share = max(len(places) / n_places[key], 0.01)
        said = (
            f"movement differs at {share:.0%} of the places on the body and in the "
            f"cycle, most around the {peak['joint'].replace('_', ' ')} at "
            f"{STEP_PCT * start}–{STEP_PCT * stop}%"
        )
        own = {"kind": "body", "measure": "", "finding": said, "joints": peak["joint"]}
        yield dict(zip(CONTRAST, key, strict=True)) | own | {"p_adjusted": places["p_adjusted"].min()}


def _joints(measure: str, basis: Basis) -> str:
    """The joints that a measure's name speaks of."""
    words = measure.split("_")
    parts = next((_JOINTS_BY_WORD[word] for word in words if word in _JOINTS_BY_WORD), ())
    side = words[0] if words[0] in ("left", "right") and parts != ("pelvis",) else ""
    return " ".join(joint for joint in basis.joints if joint.endswith(parts) and joint.startswith(side))


def _change(test: dict[str, Any], difference: float, about: dict[str, Any], by: str = "by") -> str:
    unit = _UNITS.get(about["unit"], f" {about['unit']}")
    if about["family"] in ("modes", "kinetic shares"):  # the figures show these shares as percentages
        difference, unit = 100 * difference, _UNITS["%"]
    size = f"{by} {np.format_float_positional(abs(difference), 3, fractional=False, trim='-')}{unit}"
    if test["baseline"] == test["group"]:  # a regression
        way = "rises" if difference > 0 else "falls"
        return f"{about['name']} {way} {size} for each unit of {test['effect']}"
    change = "the change in " * (" × " in test["effect"])
    return f"{change}{about['name']} is {'higher' if difference > 0 else 'lower'} {size}"


def effect_size(finding: Any) -> str:
    """A row's g and its interval, or nothing for a kind of finding that has none."""
    if pd.isna(finding.g_low):
        return ""
    return f"{finding.hedges_g:.1f} [{finding.g_low:.1f}, {finding.g_high:.1f}]".replace("-", "−")


def state_findings(study: Study) -> tuple[str, ...]:
    """A sentence for each effect that has findings, with its first few."""
    sentences = []
    tests = pd.concat([study.tests, study.waveform_tests]).groupby(CONTRAST, sort=False)
    sizes = tests.agg(n=("n_group", "max"), m=("n_baseline", "max"), design=("design", "first"))
    found = dict(iter(study.ranked_findings.groupby(CONTRAST)))
    for key, (n, m, design) in sizes.iterrows():
        if key in found:
            parts = []
            for row in found[key].head(_MOST).itertuples():
                size = f"g = {effect_size(row)}, " * bool(effect_size(row))
                parts.append(
                    f"{row.finding[0].upper()}{row.finding[1:]} ({size}corrected p = {row.p_adjusted:.2g})."
                )
            if (more := len(found[key]) - _MOST) > 0:
                parts.append(f"And {number_of(more, 'more finding')}.")
            who = {"paired": f"the same {n}", "independent": f"{n} and {m}", "regression": n}[design]
            sentences.append(f"{contrast_name(*key)} ({who} subjects): {' '.join(parts)}")
    return tuple(sentences)
