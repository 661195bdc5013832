"""Every file of the corpus's `exports`, with its right answer. A built file's is that of its twin."""

import numpy as np
import pytest

import gftmocap as gm

HBM, OPENSIM = "../c3d/gaitalytics/hbm2_treadmill.c3d", "../trc/opensim_subject01_walk1.trc"
FLAT = {"depth", "scale"}
LEGS = [joint for joint in gm.skeleton.LOWER_BODY_JOINTS if joint != "pelvis"]

# The options that a file needs; its frames, rate and leg in metres; and what it states that it lacks.
FILES = {
    "real/azure_kinect.csv": ({}, 400, 30, 0.84, set()),
    "real/captury_walk.csv": ({"rate": 50}, 159, 50, 0.86, set()),
    "real/child_in_inches.bvh": ({}, 1774, 119.875, 0.52, set()),
    "real/freemocap.npy": ({"rate": 30, "joints": "freemocap"}, 114, 30, None, set()),
    "real/keraal_blazepose.json": ({"rate": 30, "aspect": "16:9"}, 193, 30, None, FLAT),
    "real/keraal_kinect.txt": ({}, 193, 30, 0.74, set()),
    "real/mediapipe_image_jump.csv": ({"rate": 30, "aspect": "9:16"}, 149, 30, None, FLAT),
    "real/mediapipe_numbered.csv": ({"rate": 30, "aspect": "9:16"}, 176, 30, None, FLAT),
    "real/mediapipe_world_walk.csv": ({"rate": 30}, 400, 30, 0.77, {"travel"}),
    "real/motive_rigid_bodies.csv": ({"own_points": True}, 32891, 100, None, set()),
    "real/openpose": ({"rate": 30}, 30, 30, None, FLAT),
    "real/qualisys_no_heading.tsv": ({"own_points": True}, 904, 256, None, set()),
    "real/smpl_joints.npy": ({"rate": 20, "joints": "smpl"}, 170, 20, 0.83, set()),
    "real/sports2d_flat_sprint.trc": ({}, 436, 116, 0.82, {"depth"}),
    "real/sports2d_metres.trc": ({}, 780, 60, 0.72, {"depth"}),
    "real/sports2d_pixels.trc": ({}, 780, 60, None, FLAT),
    "real/theia_2025.c3d": ({}, 661, 300, 0.83, set()),
    "real/xsens.mvnx": ({}, 112, 60, 0.80, {"legs", "travel"}),
    "built/hbm_events_0.15s_early.c3d": ({}, 1206, 100, 0.83, set()),
    "built/hbm_motive_twin_markers.csv": ({}, 1206, 100, 0.84, set()),
    "built/hbm_nexus_events.csv": ({}, 1206, 100, 0.84, set()),
    "built/hbm_qualisys_events.tsv": ({}, 1206, 100, 0.84, set()),
    "built/hbm_qualisys_no_heading.tsv": ({}, 1206, 100, 0.84, set()),
    "built/openpose_body25_bare.csv": ({"rate": 60, "joints": "body25"}, 222, 60, 0.88, set()),
    "built/parkinson.trc": ({}, 1809, 150, 0.81, set()),
    "built/parkinson_hip_centred.trc": ({}, 1809, 150, 0.81, {"travel"}),
    "built/pig_bone_points.csv": ({}, 255, 100, 0.68, set()),
    "built/qualisys_sports_set.csv": ({}, 255, 100, 0.67, set()),
    "built/spaces_in_heading.trc": ({}, 151, 60, None, set()),
    "built/treadmill.trc": ({}, 603, 50, 0.83, set()),
    "built/treadmill_shanks_swap_0.2s.trc": ({}, 603, 50, 0.84, set()),
    "built/treadmill_shanks_swap_0.5s.trc": ({}, 603, 50, 0.84, set()),
    "built/walk.trc": ({}, 158, 60, 0.77, set()),
    "built/walk_flat.trc": ({}, 158, 60, 0.77, {"depth"}),
    "built/walk_mediapipe_image.csv": ({}, 158, 60, None, FLAT),
    "built/walk_mediapipe_world.csv": ({}, 158, 60, 0.77, {"travel"}),
    "built/walk_motive_bones.csv": ({}, 158, 60, 0.77, set()),
    "built/walk_xsens_sheet.csv": ({"rate": 60}, 158, 60, 0.77, set()),
}
WALKS = {
    "built/walk_flat.trc": "built/walk.trc",
    "built/walk_mediapipe_image.csv": "built/walk.trc",
    "built/walk_mediapipe_world.csv": "built/walk.trc",
    "built/walk_motive_bones.csv": "built/walk.trc",
    "built/walk_xsens_sheet.csv": "built/walk.trc",
    "built/parkinson_hip_centred.trc": "built/parkinson.trc",
}
TREADMILLS = {f"built/treadmill_shanks_swap_{time}s.trc": "built/treadmill.trc" for time in (0.2, 0.5)}


@pytest.fixture
def read(corpus):
    return lambda file, **more: gm.read(corpus / "exports" / file, **FILES.get(file, [{}])[0] | more)


def assert_same(ours, theirs, tolerance):
    """The same points, but for the quarter turns about the vertical that another up axis brings."""
    turns = [ours]
    for _ in range(3 * (ours.shape[2] == 3)):
        turns.append(turns[-1][..., ::-1] * [1, 1, -1])
    assert min(np.abs(turn - theirs).max() for turn in turns) < tolerance


def test_no_file_is_left_out(corpus):
    assert {f"{path.parent.name}/{path.name}" for path in corpus.glob("exports/*/*")} == set(FILES)


@pytest.mark.parametrize("file", FILES)
def test_a_file_is_an_upright_person_and_says_what_it_lacks(read, file):
    options, frames, rate, leg, lacks = FILES[file]
    motion = read(file)
    assert (motion.n_frames, motion.rate, motion.stated_lacks) == (frames, pytest.approx(rate, 1e-4), lacks)
    assert not [note for note in motion.assumptions if "mirror" in note or "person lies" in note]
    if leg:
        bones = gm.io.describe_joints(motion).set_index("joint")["bone_length_m"]
        assert bones["left_knee"] + bones["left_ankle"] == pytest.approx(leg, abs=0.006)
    if not options.get("own_points"):
        top, bottom = (
            ("left_hip", "left_ankle") if "left_ankle" in motion.joints else ("left_shoulder", "left_elbow")
        )
        assert np.nanmedian((motion.joint(top) - motion.joint(bottom))[:, 1]) > 0.1


@pytest.mark.parametrize("file", WALKS)
def test_a_built_walk_has_its_twins_joints_as_far_as_it_shows_them(read, file):
    motion, twin = read(file), read(WALKS[file])
    joints = [joint for joint in motion.joints if joint.startswith(gm.skeleton.SIDES)]
    assert len(joints) >= 14
    ours, theirs = (m.select(joints).positions for m in (motion, twin))
    if "travel" in motion.lacks:
        ours, theirs = ours - motion.joint("pelvis")[:, None], theirs - twin.joint("pelvis")[:, None]
    if "depth" in motion.lacks:
        ours, theirs = ours[..., :2], theirs[..., :2]
    if "scale" in motion.lacks:
        ours, theirs = ((p - p.mean(axis=(0, 1))) / p.std(axis=(0, 1))[1] for p in (ours, theirs))
    assert_same(ours, theirs, 5e-4)


@pytest.mark.parametrize("file", [file for file in FILES if "hbm_" in file and not file.endswith("c3d")])
def test_an_export_of_markers_is_its_twins_markers(read, file):
    """The twin also has joint centres of its own, so its markers are put through the same recipes."""
    markers = read(HBM, own_points=True).select(read(file, own_points=True).joints)
    twin = gm.from_array(markers.positions, markers.joints, markers.rate)
    assert_same(read(file).positions, twin.positions, 2e-5)


@pytest.mark.parametrize("file", WALKS | TREADMILLS)
def test_a_built_walk_gives_its_twins_measures_or_blanks(read, file):
    motion = read(file)
    ours, theirs = (
        gm.analyse_gait(m).measures.set_index("measure") for m in (motion, read((WALKS | TREADMILLS)[file]))
    )
    lacks = motion.lacks | (set() if "left_heel" in motion.joints else {"feet"})
    unseen = np.array([not lacks.isdisjoint(needs.split(", ")) for needs in ours["needs"]])
    assert ours["value"][unseen].isna().all()
    compared = ours.index[~unseen & theirs["value"].notna()].drop("repaired_pct")
    assert len(compared) >= 50
    for name in compared:
        wanted = pytest.approx(theirs.at[name, "value"], rel=0.01, abs=slack(name, lacks))
        assert ours.at[name, "value"] == wanted, name


def slack(name, lacks):
    """The difference that passes where 1% is less, as it is of an angle or an index that is near zero."""
    if "depth" in lacks and name.endswith(("_deg", "_range_si_pct")):  # a shadow of the angle in the room
        return 4.5 if "ankle" in name else 2.5
    if lacks.isdisjoint({"depth", "travel"}):
        return 1e-4
    return {"deg": 0.2, "pct": 0.6, "s": 0.005}.get(name.rpartition("_")[2], 0.001)


def test_a_real_hip_centred_walk_has_the_stride_that_its_ankles_show(read):
    motion = read("real/mediapipe_world_walk.csv")
    apart = (motion.joint("left_ankle") - motion.joint("right_ankle"))[:, 0]
    crossings = np.flatnonzero(np.diff((apart > apart.mean()).astype(int)) > 0)
    strikes = gm.detect_events(motion).query("side == 'left' and kind == 'strike'")["time"]
    assert strikes.diff().mean() == pytest.approx(np.diff(crossings).mean() / motion.rate, rel=0.03)


def test_early_events_reach_no_measure(read):
    ours = gm.analyse_gait(read("built/hbm_events_0.15s_early.c3d")).measures.set_index("measure")["value"]
    theirs = gm.analyse_gait(read(HBM).replace(events=())).measures["value"]
    np.testing.assert_allclose(ours, theirs, rtol=0.01)
    assert ours["step_width_m"] == pytest.approx(0.094, abs=0.002)


def test_spaces_in_a_heading_shift_no_label(read):
    ours, theirs = (read(file, own_points=True) for file in ("built/spaces_in_heading.trc", OPENSIM))
    assert ours.joints == theirs.joints
    np.testing.assert_array_equal(ours.positions, theirs.positions)


def test_the_sports_markers_give_the_joints_of_the_same_childs_own_centres(read):
    ours, theirs = read("built/qualisys_sports_set.csv"), read("built/pig_bone_points.csv")
    assert ours.joint_sources["left_toe"] == "LForefoot2"
    assert "WaistBack" in ours.joint_sources["left_hip"]
    apart = np.linalg.norm(ours.select(LEGS).positions - theirs.select(LEGS).positions, axis=2)
    assert apart.mean(axis=0).max() < 0.04


def test_pixels_are_their_twin_in_metres_but_for_size(read):
    """Sports2D also turned the twin by 31°, towards what it took for the floor."""
    pixels, metres = (
        read(f"real/sports2d_{unit}.trc").positions @ [1, 1j, 0] for unit in ("pixels", "metres")
    )
    pixels, metres = pixels - pixels.mean(), metres - metres.mean()
    factor = np.vdot(pixels, metres) / np.vdot(pixels, pixels)
    assert np.abs(factor * pixels - metres).mean() < 0.02
    assert np.degrees(np.angle(factor)) == pytest.approx(-31.5, abs=0.5)


def test_a_camera_and_a_kinect_see_the_same_arm_rise(read):
    camera, kinect = read("real/keraal_blazepose.json"), read("real/keraal_kinect.txt")
    rises = [[m.joint(f"{side}_wrist")[:, 1] for side in gm.skeleton.SIDES] for m in (camera, kinect)]
    alike = np.corrcoef(*rises)[:2, 2:]
    assert alike[1, 0] > 0.99  # the camera's right is the Kinect's left: one of the two is a mirror image


def test_a_childs_unit_is_noted_as_one_of_two(read):
    assert "Two units fit: with --unit cmu it is 1.14 m" in read("real/child_in_inches.bvh").assumptions[0]
    assert "unit" not in " ".join(read("real/child_in_inches.bvh", unit="in").assumptions)


@pytest.mark.parametrize("file", [file for file in FILES if "aspect" in FILES[file][0]])
def test_an_aspect_that_the_bones_do_not_show_is_asked_for(read, file):
    with pytest.raises(gm.MotionError, match="--aspect"):
        read(file, aspect=None)


def test_own_points_are_the_files_numbers(read):
    bodies, leg = read("real/motive_rigid_bodies.csv"), read("real/qualisys_no_heading.tsv")
    assert bodies.joints == ("device02", "device03", "device05")
    assert bodies.positions[0, 0].tolist() == [0.142319, 0.160392, 2.000101]
    assert (len(leg.joints), leg.joints[2]) == (14, "Knee Hinge")
    assert np.linalg.norm(leg.positions[0, 0]) == pytest.approx(
        np.linalg.norm([0.853445, 0.066329, 1.027941])
    )
