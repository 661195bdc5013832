"""A study as the scene "Groups": each one's mean cycle and curves, and the findings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.measures import CURVES
from gftmocap.player.curves import series
from gftmocap.player.cycles import cycle_scene, group_colour
from gftmocap.player.page import Player
from gftmocap.player.scene import Curve, Lane, Mark, Moment, Panel, Scene
from gftmocap.skeleton import SIDES
from gftmocap.spectral.signals import AXES
from gftmocap.study.contrasts import contrast_name
from gftmocap.vectors import length

if TYPE_CHECKING:
    from gftmocap.study import Study

_MOST_FINDINGS = 30
_OF_STUDY = (
    "Each body is a group's mean cycle from the left strike, in leg lengths and held at the pelvis. A "
    "difference that you see here need not pass a test; the list has those that do. Curves are mean ± "
    "standard deviation, with the right side's moved to the group's mean right strike."
)


def study_player(study: Study) -> Player | None:
    """Each group's mean cycle, curves and findings; None if no group has a whole body's."""
    basis, subjects = study.basis, study.subjects
    if study.waveforms.empty:
        return None
    modes = [f"mode{mode + 1}_{axis}" for mode in range(len(basis.joints)) for axis in AXES]
    table = study.waveforms.groupby(["group", "waveform", "cycle_pct"], observed=True)["value"]
    means, spreads = table.mean().unstack(), table.std().unstack()
    cycles = {}
    for group in study.groups:
        postures = study.postures[(subjects["group"] == group).to_numpy()]
        if (group, "mode1_vertical") in means.index:
            about = means.loc[group].reindex(modes).to_numpy().T.reshape(N_POINTS, -1, 3)
            cycles[group] = about + postures[~np.isnan(postures[:, 0, 1])].mean(axis=0)
    if not cycles:
        return None
    scene = cycle_scene("Groups", basis, cycles, _OF_STUDY)
    keys = [f"{side}_{key}" for key in ("stance_time_s", "step_time_s") for side in SIDES]
    percents = 100 * subjects[keys].div(subjects["stride_time_s"], axis=0).groupby(subjects["group"]).mean()
    strikes = percents["right_step_time_s"].fillna(50).round().astype(int).to_dict()
    lanes = [
        Lane(f"{side[0].upper()} {group}", _stance(side, start, stance, group_colour(i)), [i])
        for i, group in enumerate(cycles)
        for side, start in zip(SIDES, (0, strikes[group]), strict=True)
        if (stance := float(percents.loc[group, f"{side}_stance_time_s"])) > 0
    ]
    panels = {}
    for key, measure in CURVES.items():
        for side in SIDES:
            curves = []
            for i, group in enumerate(cycles):
                if (row := (group, f"{side}_{key}")) in means.index:
                    at = (np.arange(N_POINTS) - strikes[group]) % 100 if side == "right" else slice(None)
                    mean, sd = means.loc[row].to_numpy()[at], spreads.loc[row].to_numpy()[at]
                    band = series(np.column_stack([mean - sd, mean + sd]), measure.unit)
                    curves.append(Curve(group, group_colour(i), series(mean, measure.unit), band, [i]))
            if curves:
                panels[f"{side}_{key}"] = Panel(f"{side} {measure.name}", measure.unit, curves)
    found = study.ranked_findings[:_MOST_FINDINGS].itertuples()
    moments = [_moment(finding, study, scene, strikes, panels) for finding in found]
    scene = replace(scene, lanes=lanes, panels=list(panels.values()), moments=list(filter(None, moments)))
    return Player("Mean gait cycles", [scene])


def _stance(side: str, start: float, percent: float, colour: str) -> list[Mark]:
    """Twice, as it may run over the cycle's end."""
    text = f"{side} stance, {percent:.0f}% of the cycle"
    return [
        Mark(at, at + percent, f"{colour}-pale", text, "stance")
        for at in (start, start - 100)
        if at + percent > 0
    ]


def _moment(
    finding: Any, study: Study, scene: Scene, strikes: Mapping[str, int], panels: Mapping[str, Panel]
) -> Moment | None:
    """Where a finding is largest. One that has no place in the cycle goes to where its joints differ most."""
    names, joints = [figure.name for figure in scene.figures], finding.joints.split()
    pair = [names.index(name) for name in (finding.baseline, finding.group) if name in names]
    pair = pair if len(set(pair)) == 2 else []
    if finding.kind in ("waveform", "body"):
        tests, column = (
            (study.body_tests, "joint") if finding.kind == "body" else (study.waveform_tests, "waveform")
        )
        tests = tests[tests["significant"] & (tests[column] == (finding.measure or finding.joints))]
        for key in ("effect", "baseline", "group"):
            tests = tests[tests[key] == getattr(finding, key)]
        if finding.kind == "body":
            peak = tests["hedges_g"].abs().fillna(0).idxmax()
        else:  # its size is the largest of one stretch, which need not be the largest of all
            peak = (tests["difference"] - finding.difference).abs().idxmin()
        time = float(tests.loc[peak, "cycle_pct"])
        if finding.measure.startswith("right_"):
            time = (time + strikes.get(finding.group, 50)) % 100
    elif pair and joints and finding.kind != "spread":
        first, second = (scene.figures[i].positions.values for i in pair)
        time = float(length(second - first)[:, np.isin(study.basis.joints, joints)].sum(axis=1).argmax())
    else:
        return None
    text = finding.finding[0].upper() + finding.finding[1:]
    if len(study.design.contrasts) > 1:
        text = f"{contrast_name(finding.effect, finding.baseline, finding.group)}: {text}"
    panel = panels[finding.measure].name if finding.measure in panels else ""
    return Moment(time, text, "", group_colour(pair[-1] if pair else 0), joints, panel, pair)
