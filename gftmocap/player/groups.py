"""Mean gait cycles as a scene: a study's groups, or one person beside a norm's controls."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.measures import CURVES
from gftmocap.gait.spectra import waveform
from gftmocap.motion import Array
from gftmocap.player import staging
from gftmocap.player.curves import series
from gftmocap.player.scene import Curve, Lane, Mark, Moment, Panel, Scene
from gftmocap.skeleton import SIDES, is_standard
from gftmocap.spectral import Basis
from gftmocap.spectral.signals import AXES
from gftmocap.study.contrasts import contrast_name
from gftmocap.vectors import length

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.gait import NormComparison
    from gftmocap.study import Study

_COLOURS, _MOST_FINDINGS, _CYCLE_S = 8, 30, 1.5
_OF_STUDY = (
    "Each body is a group's mean cycle from the left strike, in leg lengths and held at the pelvis. A "
    "difference that you see here need not pass a test; the list has those that do. Curves are mean ± "
    "standard deviation, with the right side's moved to the group's mean right strike."
)
_OF_NORM = (
    "Each body is a mean cycle in two harmonics, in leg lengths and held at the pelvis. It starts when the "
    "left leg is furthest ahead. The controls' is the one expected of this person; every healthy person "
    "differs from it somewhat."
)


def study_scene(study: Study) -> Scene | None:
    """Each group's mean cycle, curves and findings; None if no group has a whole body's."""
    basis, subjects = study.basis, study.subjects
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
    scene = _scene("Groups", basis, cycles, _OF_STUDY)
    keys = [f"{side}_{key}" for key in ("stance_time_s", "step_time_s") for side in SIDES]
    percents = 100 * subjects[keys].div(subjects["stride_time_s"], axis=0).groupby(subjects["group"]).mean()
    strikes = percents["right_step_time_s"].fillna(50).round().astype(int).to_dict()
    lanes = [
        Lane(f"{side[0].upper()} {group}", _stance(side, start, stance, _colour(i)), [i])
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
                    curves.append(Curve(group, _colour(i), series(mean, measure.unit), band, [i]))
            if curves:
                panels[f"{side}_{key}"] = Panel(f"{side} {measure.name}", measure.unit, curves)
    found = study.ranked_findings[:_MOST_FINDINGS].itertuples()
    moments = [_moment(finding, study, scene, strikes, panels) for finding in found]
    return replace(scene, lanes=lanes, panels=list(panels.values()), moments=list(filter(None, moments)))


def norm_scene(comparison: NormComparison) -> Scene | None:
    """The controls' mean cycle, the person's, and any earlier one; None if the person lacks some joints."""
    names, cycles = {"controls": "controls", "now": "this person", "before": "before"}, {}
    for session, features in comparison.features.items():
        if (parts := _parts(features, comparison.basis)) is not None:
            mean, cos1, cos2, sin1, sin2 = parts
            waves = np.sqrt(2) * np.array([cos1 - 1j * sin1, cos2 - 1j * sin2])
            cycles[names[str(session)]] = waveform(np.concatenate([mean[None], waves]))
    if list(cycles)[:2] != list(names.values())[:2]:
        return None
    return _scene("Against the norm", comparison.basis, cycles, _OF_NORM)


def _parts(features: pd.Series, basis: Basis) -> Array | None:
    """(5, modes, 3) from `GaitAnalysis.features`."""
    keys = [
        f"mode{mode + 1}_{axis}_{part}"
        for part in ("mean", "cos1", "cos2", "sin1", "sin2")
        for mode in range(len(basis.joints))
        for axis in AXES
    ]
    parts: Array = features.reindex(keys).to_numpy(float).reshape(5, -1, 3)
    return None if np.isnan(parts[..., 1]).any() else parts


def _scene(name: str, basis: Basis, cycles: Mapping[str, Array], note: str) -> Scene:
    """From each one's coefficients (101, modes, 3). An axis that one of them lacks is left out of all."""
    coefficients = np.array(list(cycles.values()))
    lacking = np.isnan(coefficients).any(axis=(0, 1, 2))
    poses = basis.inverse(np.where(lacking, 0, coefficients))
    stage = staging.stage(
        np.concatenate(poses, axis=1),
        100,
        unit="leg lengths",
        flat=bool(lacking.any()),
        yaw=staging.WALKING_YAW,
    )
    links = None if is_standard(basis.joints) else basis.edges
    figures = [
        staging.figure(group, basis.joints, pose, stage.size, links=links, colour=_colour(i))
        for i, (group, pose) in enumerate(zip(cycles, poses, strict=True))
    ]
    varied = poses.std(axis=0) if len(poses) > 1 else np.abs(poses[0] - poses[0].mean(axis=0))
    point = basis.joints[int(varied.sum(axis=(0, 2)).argmax())]
    return Scene(
        name, 1.0, stage, figures, [note], unit="%", pace=100 / _CYCLE_S, point=point, axes=AXES, groups=True
    )


def _colour(index: int) -> str:
    return f"group{index % _COLOURS}"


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
    return Moment(time, text, "", _colour(pair[-1] if pair else 0), joints, panel, pair)
