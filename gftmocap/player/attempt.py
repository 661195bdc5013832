"""An assessment as the scene "Two bodies": attempt and reference in step, and the findings."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from gftmocap.features.directions import JOINT_ANGLES, joint_angles, stick_figure
from gftmocap.motion import Array
from gftmocap.player import staging, timeline
from gftmocap.player.curves import series
from gftmocap.player.page import Player
from gftmocap.player.scene import Curve, Lane, Mark, Moment, Panel, Scene, Series
from gftmocap.player.thinning import Thinning
from gftmocap.preprocess.resampling import sample_at
from gftmocap.quality.assessment.aligned import both_directions, in_step
from gftmocap.skeleton import STANDARD_JOINTS, limb_of
from gftmocap.vectors import Mask, length

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.quality import Assessment

_WIDTH = 165  # numbers a frame: two bodies, the deviations and the angles with their bands
_LEAST_SCALE_DEG = 15.0
_NOTHING = "Nothing lies outside the references' variation and the tracker's noise."
_NOTE = (
    "Both are on a standard body and joined at the pelvis. The reference keeps step with the attempt, so a "
    "difference in tempo does not show, and outside the repetitions there is none. Colour is the deviation "
    "in weighted degrees. A band holds the references' variation."
)


def attempt_player(assessment: Assessment) -> Player:
    """On the frames at which the attempt was judged."""
    performance, comparisons = assessment.performance, assessment.comparisons
    body, times, joints = performance.body, performance.times, assessment.joints
    rate, start = body.rough.rate, float(times[0])
    thinning = Thinning.of(len(times), rate, _WIDTH)
    directions, theirs = both_directions(performance, comparisons)
    columns, held = [STANDARD_JOINTS.index(joint) for joint in joints], body.rough.indices(joints)
    ours, reference = (stick_figure(own)[:, columns] for own in (directions, theirs))
    if "left_ankle" in joints and "right_ankle" in joints:  # so that a squat goes down, and not its feet up
        ankles = ours[:, [joints.index("left_ankle"), joints.index("right_ankle")]]
        feet = np.where([True, False, True], ankles.mean(axis=1), ankles.min(axis=1))[:, None]
        ours, reference = ours - feet, reference - feet
    ours[~body.seen[:, held]] = np.nan
    judged = np.where(np.isnan(theirs[:, 0, 0]), np.nan, 1.0)
    frames = np.interp(times, assessment.times, np.arange(len(assessment.times)))
    deviation = sample_at(assessment.joint_map.reindex(columns=joints).to_numpy(), frames) * judged[:, None]

    ours, reference = thinning.paths(ours), thinning.paths(reference)
    flat = "depth" in assessment.recipe.lacks
    stage = staging.stage(ours, thinning.shown_rate, unit="", flat=flat, yaw=staging.STANDING_YAW)
    if flat:  # the standard body may have a width that the recording does not show
        yaw, pitch = staging.square_on(body.rough.positions)
        stage = replace(stage, yaw=yaw, pitch=pitch)
    figures = [
        replace(
            staging.figure("Attempt", joints, ours, stage.size, colour="middle"),
            values=Series(deviation[:: thinning.every], 0.1),
            filled=Series(body.filled[:: thinning.every, held].astype(float), 1),
        ),
        replace(
            staging.figure("Reference", joints, reference, stage.size, colour="reference"), style="ghost"
        ),
    ]
    whole = thinning.curve(sample_at(assessment.per_frame.to_numpy(), frames) * judged)
    panels = [
        *_angle_panels(assessment, joint_angles(directions), times, performance.seen, thinning),
        Panel("deviation", "°", [Curve("body", "attempt", series(whole, "°"))]),
    ]
    panels.insert(1, panels.pop())
    findings = assessment.findings
    findings = findings.assign(start_s=findings["start_s"] - start, end_s=findings["end_s"] - start)
    lanes = [
        timeline.repetition_lane((c.span[0] - start, c.span[1] - start) for c in comparisons),
        *_finding_lanes(findings),
        timeline.mask_lane("Gaps", "gap", "missing", ~body.seen, body.rough.joints, rate),
        timeline.repair_lane(body.rough),
    ]
    greatest = np.quantile(np.nan_to_num(np.fmax.reduce(deviation, axis=1)), 0.95)
    scene = Scene(
        "Two bodies",
        thinning.shown_rate,
        stage,
        figures,
        [*[_NOTHING] * findings.empty, _NOTE, *thinning.notes],
        [lane for lane in lanes if lane.marks],
        panels,
        _moments(findings, np.nan_to_num(length(ours - reference)), joints, panels, thinning.shown_rate),
        start=start,
        first=max(comparisons[0].span[0] - start, 0.0),
        scale=("deviation", "°", float(max(5 * np.ceil(greatest / 5), _LEAST_SCALE_DEG))),
    )
    return Player(PurePath(assessment.name).name, [scene])


def _angle_panels(
    assessment: Assessment, degrees: Array, times: Array, seen: Mask, thinning: Thinning
) -> list[Panel]:
    """The angles of `Assessment.curves` in every frame, those furthest from the references first."""
    table, ranked = assessment.curves, []
    measured = set(table.loc[table["angle_deg"].notna(), "angle"])
    bands = table[table["repetition"] == 1].groupby("angle")
    for (name, segments), ours in zip(JOINT_ANGLES.items(), degrees.T, strict=True):
        if name in measured:
            band = bands.get_group(name)[["reference_deg", "reference_low_deg", "reference_high_deg"]]
            theirs = in_step(band.to_numpy(), times, assessment.comparisons)
            ours = np.where(seen[:, segments].all(axis=1), ours, np.nan)
            shown = thinning.paths(theirs[..., None])[..., 0]
            curves = [
                Curve("reference", "reference", series(shown[:, 0], "°"), series(shown[:, 1:], "°")),
                Curve("attempt", "attempt", series(thinning.curve(ours), "°")),
            ]
            beyond = (ours - theirs[:, 0]) / (np.nan_to_num(theirs[:, 2] - theirs[:, 1]) + _LEAST_SCALE_DEG)
            ranked.append((np.nansum(beyond**2), Panel(name.replace("_", " "), "°", curves)))
    return [panel for _, panel in sorted(ranked, key=lambda item: -item[0])]


def _finding_lanes(findings: pd.DataFrame) -> list[Lane]:
    """A lane for each limb. The findings come worst first, and the worst is drawn last."""
    return [
        Lane(
            str(limb).replace("_", " ").capitalize(),
            [Mark(row.start_s, row.end_s, row.grade, row.text) for row in rows[::-1].itertuples()],
        )
        for limb, rows in findings.groupby("limb", sort=False)
        if limb
    ]


def _moments(
    findings: pd.DataFrame, apart: Array, joints: tuple[str, ...], panels: list[Panel], rate: float
) -> list[Moment]:
    """Each fault once, in the repetition where it is largest.

    Its moment is when its angle differs most or, if it has no curve, when its limb's joints are most `apart`.
    """
    moments = []
    for _, rows in findings.groupby(["limb", "measure", findings["amount"] > 0], sort=False):
        worst = rows.iloc[rows["amount"].abs().argmax()]
        own = [limb_of(joint) == worst["limb"] for joint in joints]
        words = worst["measure"].replace("_", " ")
        names = words, f"{worst['limb'].partition('_')[0]} {words}"
        panel = next((panel for panel in panels if panel.name in names), None)
        off = (
            np.abs(np.subtract(*(c.line.values for c in panel.curves)))
            if panel
            else apart[:, own].sum(axis=1)
        )
        times = np.arange(len(off)) / rate
        outside = np.maximum(np.maximum(worst["start_s"] - times, times - worst["end_s"]), 0)
        moments.append(
            Moment(
                float(times[np.lexsort((-np.nan_to_num(off), outside))[0]]),
                worst["text"][0].upper() + worst["text"][1:],
                worst["grade"] + f" × {len(rows)}" * (len(rows) > 1),
                worst["grade"],
                list(compress(joints, own)),
                panel.name if panel else "",
            )
        )
    return moments
