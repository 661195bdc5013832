import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.kinematics.definitions import Definition, shared_source
from gftmocap.kinematics.kinetics import stored_kinetics
from gftmocap.kinematics.sources import find_angles
from gftmocap.preprocess import mirror
from tests.kinematics.puppet import puppet, read, stored, without, worst, write

MARKERS, TRUTH = puppet()
JOINTS = ("hip", "knee", "ankle")


def blank(table):
    return {column.removesuffix("_deg") for column in table if table[column].isna().all()}


def both(*names):
    return {f"{side}_{name}" for side in ("left", "right") for name in names}


@pytest.mark.parametrize("removed", [(), ("KNM", "MED")])
@pytest.mark.parametrize("course", [0, 135])
def test_known_angles_come_back(tmp_path, removed, course):
    markers, truth = puppet(course=course)
    table = gm.joint_angles(read(tmp_path, without(markers, *removed)))
    assert set(table) == {"time", *truth}
    assert table.attrs["definition"] == "skin"
    assert worst(table, truth) < 0.5


def test_a_treadmill_s_belt_is_the_line_of_progression(tmp_path):
    markers, truth = puppet(speed=0, course=40)
    assert worst(gm.joint_angles(read(tmp_path, markers)), truth) < 1


def test_a_mirror_swaps_the_sides(tmp_path):
    markers, truth = puppet(left_hip=15)
    walk = read(tmp_path, without(markers, "KNM"), stored(truth))
    swapped = {("right" + k[4:] if k[0] == "l" else "left" + k[5:]): values for k, values in truth.items()}
    for source in "auto", "markers":
        assert worst(gm.joint_angles(mirror(walk), source), swapped) < 0.5


def test_what_the_markers_cannot_show_is_blank(tmp_path):
    table = gm.joint_angles(read(tmp_path, without(MARKERS, "KNM", "MED", "THI", "LHEE", "C7")))
    trunk = both("trunk_tilt", "trunk_obliquity", "trunk_rotation")
    assert blank(table) == both("hip_rotation") | trunk | {"left_ankle_dorsiflexion", "left_foot_progression"}
    assert worst(table, TRUTH, "hip_flexion", "knee", "adduction") < 2


def test_joint_centres_put_the_hip_against_the_trunk_or_the_vertical():
    walk = gm.synthetic.walk()
    thigh, points = walk.joint("left_knee") - walk.joint("left_hip"), walk.positions.copy()
    upper = walk.indices(["neck", "left_shoulder", "right_shoulder"])
    points[:, upper, 2] += np.tan(np.radians(20)) * (walk.joint("neck") - walk.joint("pelvis"))[:, 1:2]
    stooped = walk.replace(positions=points)
    vertical = np.degrees(np.arctan2(thigh[:, 2], -thigh[:, 1]))
    legs = stooped.select(j for j in walk.joints if j.endswith((*JOINTS, "heel", "toe")))
    for table, name, lean in (gm.joint_angles(stooped), "trunk", 20), (gm.joint_angles(legs), "vertical", 0):
        assert table.attrs["definition"] == name
        assert both("pelvis_tilt", "hip_rotation") <= blank(table)
        np.testing.assert_allclose(table["left_hip_flexion_deg"], vertical + lean, atol=0.1)


def test_a_flat_recording_shows_the_sagittal_plane_from_the_side_only():
    walk = gm.synthetic.walk()
    side, front = (
        gm.joint_angles(walk.replace(positions=walk.positions * k)) for k in ([0, 1, 1], [1, 1, 0])
    )
    shown = both("trunk_tilt", "hip_flexion", "knee_flexion", "ankle_dorsiflexion")
    assert blank(front) - blank(side) == shown
    assert len(blank(front)) == len(TRUTH)
    columns = [f"{name}_deg" for name in shown]
    np.testing.assert_allclose(side[columns], gm.joint_angles(walk)[columns], atol=1)


def test_angles_follow_a_turn():
    straight, turning = (gm.joint_angles(gm.synthetic.walk(turn_deg_s=rate)) for rate in (0, 20))
    assert (straight - turning)[100:-100].filter(regex="pelvis|trunk|hip|knee").abs().max().max() < 2


def test_a_static_trial_corrects_a_wand_and_levels_the_foot(tmp_path):
    walk, standing = (puppet(wand_error=15, standing=still)[0] for still in (False, True))
    for markers in walk, standing:  # the heel's marker sits 2 cm too low
        for side in "LR":
            up = np.cross(
                markers[f"{side}TOE"] - markers[f"{side}HEE"], markers[f"{side}ANK"] - markers[f"{side}MED"]
            )
            markers[f"{side}HEE"] -= (
                (20 if side == "L" else -20) * up / np.linalg.norm(up, axis=1, keepdims=True)
            )
    walk = without(walk, "KNM", "MED")
    alone = gm.joint_angles(read(tmp_path, walk))
    assert min(worst(alone, TRUTH, "hip_rotation"), worst(alone, TRUTH, "ankle")) > 4
    table = gm.joint_angles(read(tmp_path, walk, static=write(tmp_path / "static.c3d", standing)))
    assert worst(table, TRUTH, *JOINTS) < 1
    assert "with a static trial" in table.attrs["description"]


def test_a_static_trial_lets_clusters_be_read_from_a_manifest(tmp_path):
    landmarks = ("KNE", "KNM", "ANK", "MED", "THI", "TIB")
    standing = without(puppet(standing=True, course=90)[0], "THI", "TIB")
    write(tmp_path / "static.c3d", standing | {"LThumb": standing["LKNE"] + [0, 80, 300]})
    markers = without(MARKERS, *landmarks) | {"LThumb": MARKERS["C7"] + [0, 300, -500]}
    markers["L_UP1"] = np.where(np.arange(401)[:, None] < 200, markers["L_UP1"], np.nan)
    with pytest.raises(gm.MotionError, match="no marker for left_knee"):
        read(tmp_path, markers)
    (tmp_path / "manifest.csv").write_text("path,static\nwalk.c3d,static.c3d\n")
    (walk,) = gm.read_many(tmp_path / "manifest.csv").motions
    assert worst(gm.joint_angles(walk), TRUTH) < 0.5
    gm.write(walk, tmp_path / "walk.npz")
    pd.testing.assert_frame_equal(gm.joint_angles(gm.read(tmp_path / "walk.npz")), gm.joint_angles(walk))


def test_a_static_trial_does_not_invent_a_lost_landmark(tmp_path):
    static = write(tmp_path / "static.c3d", puppet(standing=True)[0])
    with pytest.raises(gm.MotionError, match="no marker for left_hip"):
        read(tmp_path, without(MARKERS, "LASI"), static=static)


@pytest.mark.parametrize(
    ("turn_out", "bend", "flexion"), [(0, 60, 60), (90, 60, 60), (110, 140, 140), (180, 25, -25), (90, 10, 0)]
)
def test_a_deep_bend_is_flexion_however_the_leg_is_turned(turn_out, bend, flexion):
    turn, half, points = np.radians(turn_out), np.radians(bend) / 2, {"neck": [0, 0.5, 0]}
    for side, sign in ("left", 1), ("right", -1):
        out = 0.42 * np.sin(half) * np.array([sign * np.sin(turn), 0, np.cos(turn)])
        hip, down = np.array([sign * 0.09, 0, 0]), np.array([0, -0.42 * np.cos(half), 0])
        points |= {f"{side}_hip": hip, f"{side}_knee": hip + down + out, f"{side}_ankle": hip + 2 * down}
    table = gm.joint_angles(gm.Motion([list(points.values())] * 30, list(points), 30))
    np.testing.assert_allclose(table[["left_knee_flexion_deg", "right_knee_flexion_deg"]], flexion, atol=0.5)


def test_a_static_trial_that_cannot_serve_says_so(tmp_path):
    standing = puppet(standing=True)[0]
    other = write(tmp_path / "other.c3d", {label: 0.8 * path for label, path in standing.items()})
    with pytest.raises(gm.MotionError, match="same person"):
        read(tmp_path, MARKERS, static=other)
    standing["LHEE"] = standing["LHEE"] + [0, 0, 50]
    walk = read(tmp_path, MARKERS, static=write(tmp_path / "tiptoe.c3d", standing))
    assert "left foot does not stand flat" in " ".join(walk.assumptions)
    assert worst(gm.joint_angles(walk), TRUTH, "ankle") < 0.5


def test_the_laboratory_s_angles_come_first(tmp_path):
    theirs = {column: values + 3 * ("hip" in column) for column, values in TRUTH.items()}
    second = {f"{label}_2": values + 9 for label, values in stored(theirs).items()}
    walk = read(tmp_path, MARKERS, {f"Ann:{k}": v for k, v in (second | stored(theirs)).items()})
    auto, file = gm.joint_angles(walk), gm.joint_angles(walk, source="file")
    assert worst(file, theirs, "pelvis", "foot", *JOINTS) < 1e-4
    assert worst(auto, theirs) < 0.1
    assert auto.attrs["description"] == "the laboratory's own angles (trunk from skin markers)"
    assert blank(file) == both("trunk_tilt", "trunk_obliquity", "trunk_rotation")
    assert worst(gm.joint_angles(walk, source="markers"), TRUTH) < 0.5
    assert len(blank(gm.joint_angles(read(tmp_path, MARKERS), source="file"))) == len(TRUTH)


def test_other_conventions_are_put_right(tmp_path):
    outputs = stored(TRUTH)
    for side in "LR":
        outputs[f"{side}PelvisAngles"] = outputs[f"{side}PelvisAngles"] * [-1, 1, 1] + [0, 0, 180]
        outputs[f"{side}FootProgressAngles"] = outputs[f"{side}FootProgressAngles"][:, [0, 2, 1]]
    outputs["RKneeAngles"] *= -1
    table = gm.joint_angles(read(tmp_path, MARKERS, outputs), source="file")
    assert worst(table, TRUTH, "pelvis", "foot", *JOINTS) < 1e-4
    assert "pelvis_tilt (negated)" in table.attrs["notes"][0]


def test_angles_of_another_movement_are_not_used(tmp_path):
    outputs = {label: np.roll(values, 45, axis=0) for label, values in stored(TRUTH).items()}
    table = gm.joint_angles(read(tmp_path, MARKERS, outputs))
    assert table.attrs["definition"] == "skin"
    assert "do not fit" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("factor", "mass", "used"), [(1, 1, True), (-0.001, 1, True), (1, 70, False), (30, 1, False)]
)
def test_moments_are_checked_against_powers(tmp_path, factor, mass, used):
    outputs = stored(TRUTH)
    right = outputs["LAnkleMoment"][:, 0] / 1000
    outputs["LAnkleMoment"] = factor * mass * outputs["LAnkleMoment"][:, [1, 0, 2]]
    outputs["LAnklePower"] *= mass
    walk = read(tmp_path, MARKERS, outputs)
    series, notes = stored_kinetics(walk, find_angles(walk, "auto", None).values)
    assert ("left_ankle_moment_nm_kg" in series, not notes) == (used, used)
    if used:
        np.testing.assert_allclose(series["left_ankle_moment_nm_kg"], right, atol=1e-5)


def test_poses_of_an_animation(tmp_path):
    """Channels in the order of the decomposition are the angles themselves."""
    turns = "CHANNELS 3 Xrotation Zrotation Yrotation"
    legs = "".join(
        f"JOINT {side}UpLeg {{ OFFSET {x} 0 0 {turns} JOINT {side}Leg {{ OFFSET 0 -42 0 {turns} "
        f"JOINT {side}Foot {{ OFFSET 0 -42 0 {turns} End Site {{ OFFSET 0 -6 15 }} }} }} }}\n"
        for side, x in (("Left", 9), ("Right", -9))
    )
    row = "0 90 0  10 4 0  -30 -5 -12  40 0 0  -8 0 0  15 0 0  0 0 0  0 0 0\n"
    (tmp_path / "pose.bvh").write_text(
        "HIERARCHY\nROOT Hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Xrotation Zrotation "
        f"Yrotation\n{legs}}}\nMOTION\nFrames: 5\nFrame Time: 0.01\n{row * 5}"
    )
    table = gm.joint_angles(gm.read(tmp_path / "pose.bvh"))
    expected = {"pelvis_tilt": 10, "pelvis_obliquity": 4, "hip_flexion": 30, "hip_adduction": 5}
    expected |= {"hip_rotation": 12, "knee_flexion": 40, "ankle_dorsiflexion": 8}
    assert table.attrs["definition"] == "poses"
    assert worst(table, {f"left_{name}_deg": value for name, value in expected.items()}) < 0.2


def test_a_shared_source():
    lab, raw, rig = ("file", "modelled", "skin", "vertical"), ("skin", "vertical"), ("poses", "vertical")
    for kinds, source in ([lab, lab], "auto"), ([lab, raw], "skin"), ([raw, rig], "vertical"):
        assert shared_source(Definition(kind[0], (), kind) for kind in kinds) == source


def test_against_plug_in_gait(corpus):
    folder = corpus / "gait_lab/children"
    walk = gm.read(folder / "HC002D06.c3d", static=folder / "HC002D02.c3d")
    error = gm.joint_angles(walk, "skin") - gm.joint_angles(walk, "file")
    rms = (error**2).mean() ** 0.5
    assert rms.notna().all()
    assert rms.filter(like="pelvis").max() < 1.5
    assert rms.drop(list(both("hip_rotation_deg"))).max() < 4


@pytest.mark.parametrize("path", ["c3d/ezc3d/theia_rotations.c3d", "cmu/crossformat/02_01/02_01.amc"])
def test_poses_agree_with_their_own_joints(corpus, path):
    motion = gm.read(corpus / path)
    poses, centres = gm.joint_angles(motion), gm.joint_angles(motion, "vertical")
    assert poses.attrs["definition"] == "poses"
    assert (poses - centres).filter(regex="knee|adduction").abs().median().max() < 3


def test_a_suit_s_legs_count_only_if_they_have_sensors(corpus, tmp_path):
    upper = corpus / "exports/real/xsens.mvnx"
    assert both("hip_flexion", "knee_flexion") <= blank(gm.joint_angles(gm.read(upper)))
    (tmp_path / "whole.mvnx").write_bytes(upper.read_bytes().replace(b'"UpperBody', b'"FullBody'))
    whole = gm.read(tmp_path / "whole.mvnx")
    poses, centres = gm.joint_angles(whole), gm.joint_angles(whole, "vertical")
    assert poses.attrs["definition"] == "poses"
    assert (poses - centres).filter(regex="knee|pelvis").abs().max().max() < 2


def test_one_leg_shows_its_sagittal_angles():
    walk = gm.synthetic.walk()
    leg = gm.joint_angles(walk.select(joint for joint in walk.joints if joint.startswith("left")))
    columns = ["left_hip_flexion_deg", "left_knee_flexion_deg", "left_ankle_dorsiflexion_deg"]
    np.testing.assert_allclose(leg[columns], gm.joint_angles(walk, "vertical")[columns], atol=1)
    assert "left_hip_adduction" in blank(leg)


def test_another_rate_or_a_filter_keeps_the_definition(tmp_path):
    walk = gm.preprocess.lowpass(gm.preprocess.resample(read(tmp_path, MARKERS), 50), cutoff_hz=15)
    assert worst(gm.joint_angles(walk), {column: values[::2] for column, values in TRUTH.items()}) < 0.5


@pytest.mark.parametrize(
    "pair", [("CLAV", "STRN"), ("C7", "T10"), ("LASI", "RASI"), ("LHEE", "LTOE"), ("RANK", "RHEE")]
)
def test_labels_that_are_exchanged_throughout_are_put_right_and_named(tmp_path, pair):
    first, second = pair
    walk = read(tmp_path, MARKERS | {first: MARKERS[second], second: MARKERS[first]})
    assert worst(gm.joint_angles(walk), TRUTH) < 0.5
    (note,) = (note for note in walk.assumptions if "each other's places" in note)
    assert f"{first} for" in note
    assert f"{second} for" in note
    assert not any("each other's places" in note for note in read(tmp_path, MARKERS).assumptions)


def test_a_laboratory_s_exchanged_chest_markers_do_not_bend_the_trunk(corpus):
    walk = gm.read(corpus / "gait_lab/pace/2014007_C4_04.c3d")
    assert abs(gm.joint_angles(walk)["left_trunk_tilt_deg"].mean()) < 15
