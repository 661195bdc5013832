"""Every public recording, whole and damaged."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from benchmarks.damage import SAMPLES, trials

REFUSED = {
    "c3d/btk/angles_only.c3d": "only angles",
    "c3d/btk/optitrack_mocap36.c3d": "no marker for left_hip",
    "c3d/c3dorg/s26_qualisys_clusters.c3d": "no marker for left_knee, left_ankle",
    "c3d/c3dorg/s26_qualisys_duplicates.c3d": "no marker for left_knee, left_ankle",
    "c3d/ezc3d/bts_davis.c3d": "no marker for left_ankle, right_ankle",
    "c3d/ktk/optitrack_one_leg.c3d": "no marker for left_hip",
    "cmu/crossformat/02_01/02_01_xyz.csv": "no column of times",
    "kinect_samples/msr_screen/a01_s01_e01_skeleton.txt": "screen coordinates",
    "msr_action3d/skeleton3D/a13_s09_e02_skeleton3D.txt": "nobody is tracked",
}
COUNTS = {
    "acclaim": 4,
    "bvh": 7,
    "c3d": 50,
    "cmu": 135,
    "kimore": 380,
    "kinect_samples": 7,
    "msr_action3d": 567,
    "pathological_gait": 485,
    "trc": 4,
    "ui_prmd": 2000,
    "utkinect": 20,
}
LEGS = [joint for joint in gm.skeleton.LOWER_BODY_JOINTS if joint != "pelvis"]


def middle(values):
    present = values[~np.isnan(values)]
    return np.sort(present)[len(present) // 2] if len(present) else np.nan


def anatomy(motion):
    """Lengths, and how far things lie along the way that the hips' labels say is forward."""
    if not set(LEGS) <= set(motion.joints):
        return {}
    hip, knee, ankle, other_hip = map(motion.joint, LEGS[:4])
    leftward = hip - other_hip
    forward = leftward[:, [2, 0]] * [-1, 1] / np.linalg.norm(leftward, axis=1, keepdims=True)
    velocity = np.diff(hip + other_hip, axis=0)[:, ::2] * motion.rate / 2
    toe = motion.joint("left_toe") if "left_toe" in motion.joints else np.nan
    return {
        "thigh": middle(np.linalg.norm(hip - knee, axis=1)),
        "shank": middle(np.linalg.norm(knee - ankle, axis=1)),
        "upright": middle((hip - ankle)[:, 1] / np.linalg.norm(hip - ankle, axis=1)),
        "toe_ahead": middle(np.sum((toe - ankle)[:, ::2] * forward, axis=1)),
        "speed_ahead": middle(np.sum(velocity * forward[1:], axis=1)),
    }


def test_every_recording_is_a_human_the_right_way_round_or_is_refused_for_a_true_reason(corpus):
    def inside(paths):
        return [Path(path).relative_to(corpus).as_posix() for path in paths]

    results, table, failures = gm.io.map_recordings(anatomy, [corpus / folder for folder in COUNTS])
    bodies = pd.DataFrame(results, index=inside(table["path"]))
    reasons = dict(zip(inside(failures["path"]), failures["reason"], strict=True))
    assert Counter(path.split("/")[0] for path in [*bodies.index, *reasons]) == COUNTS
    assert list(reasons) == list(REFUSED)
    assert all(REFUSED[path] in reason for path, reason in reasons.items())

    bodies = bodies.dropna(how="all")
    assert len(bodies) >= len(table) - 3
    assert bodies[["thigh", "shank"]].stack().between(0.18, 0.7).all()
    by_set = bodies.groupby(lambda path: path.split("/")[0])
    assert (by_set["upright"].median() > 0.9).all()
    assert (by_set["toe_ahead"].median() > 0.02).all()

    cmu = gm.read_manifest(corpus / "cmu/manifest.csv")
    walks = [*inside(cmu.query("label == 'walk'")["path"]), *bodies.filter(like="pathological", axis=0).index]
    assert len(walks) > 500
    assert (bodies.loc[walks, "upright"] > 0.85).all()
    assert (bodies.loc[walks, "speed_ahead"] > 0).all()


def test_plug_in_gaits_bone_points_give_its_own_centres_on_both_sides(corpus):
    motion = gm.read(corpus / "exports/built/pig_bone_points.csv")
    assert [motion.joint_sources[joint] for joint in LEGS] == ["LFEP", "LFEO", "LTIO", "RFEP", "RFEO", "RTIO"]


def test_a_centre_that_lies_at_the_wrong_joint_gives_way_with_a_note(corpus):
    motion = gm.read(corpus / "c3d/opensim/jogging_pig.c3d")  # its LHUP is 3 cm from the elbow
    assert motion.joint_sources["left_shoulder"].endswith("below LSHO")
    assert any(note.startswith("LHUP was not taken") for note in motion.assumptions)


def test_openposes_order_is_refused_and_the_worst_tracked_kinect_clips_are_read(corpus):
    with pytest.raises(gm.MotionError, match="do not make a body in Kinect's joint order"):
        gm.read(corpus / "exports/built/openpose_body25_bare.csv")
    clips = sorted(corpus.glob("nucla/a0[89]_s04_*.csv"))
    assert corpus / "nucla/a08_s04_e04_v01.csv" in clips
    for clip in clips:
        assert len(list(gm.io.read_frames(clip.read_text().splitlines())[1])) == gm.read(clip).n_frames


def test_amc_agrees_with_another_program_to_a_hundredth_of_a_millimetre(corpus):
    folder = corpus / "cmu/crossformat/02_01"
    ours = gm.read(folder / "02_01.amc").select(["left_knee", "left_toe", "right_knee", "right_toe"])
    theirs = pd.read_csv(folder / "02_01_xyz.csv").to_numpy().reshape(-1, 4, 3) * 0.0254 / 0.45
    assert np.abs(ours.positions - theirs).max() < 1e-5


@pytest.mark.parametrize(("take", "bvh"), [("01_01", "01_01.bvh"), ("05_20", "05_20-mb.bvh")])
def test_the_same_take_in_amc_and_bvh_agrees_to_a_tenth_of_a_millimetre(corpus, take, bvh):
    folder = corpus / "cmu/crossformat" / take
    amc, bvh = (gm.read(folder / name).select(LEGS).positions for name in (f"{take}.amc", bvh))
    assert np.linalg.norm(amc - bvh[1:], axis=2).max() < 1e-4


def test_the_feet_stay_still_in_squats_built_from_offsets_and_angles(corpus):
    squats = gm.read_many(sorted(corpus.glob("ui_prmd/correct/Positions/m01_*_e02_*"))).motions
    assert np.median([motion.joint("left_ankle").std(axis=0).mean() for motion in squats]) < 0.03


@pytest.mark.parametrize(
    ("pattern", "side"),
    [
        ("ui_prmd/correct/Positions/m07_s02_*", "right"),
        ("ui_prmd/correct/Positions/m07_s07_*", "left"),  # documented as leading with the left
        ("msr_action3d/skeleton3D/a01_s01_*", "right"),
    ],
)
def test_the_arm_that_is_raised_is_on_its_documented_side(corpus, pattern, side):
    for motion in gm.read_many(sorted(corpus.glob(pattern))).motions:
        rise = {s: np.nanstd(motion.joint(f"{s}_wrist")[:, 1]) for s in gm.skeleton.SIDES}
        assert max(rise, key=rise.get) == side


def test_utkinects_labels_cut_199_short_clips(corpus):
    clips = gm.read_many(corpus / "utkinect/actionLabel.txt")
    assert (len(clips.motions), clips.table["subject"].nunique(), clips.table["label"].nunique()) == (
        199,
        10,
        10,
    )
    assert max(motion.duration for motion in clips.motions) < 10


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_file_is_refused_or_read_soundly(corpus, tmp_path, sample):
    done = list(trials(corpus, sample, tmp_path, places=6, seed=1))
    assert [trial for trial in done if trial.verdict not in ("refused", "sound")] == []
