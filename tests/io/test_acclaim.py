import re
import shutil

import numpy as np
import pytest

import gftmocap as gm
from tests.io.layouts import acclaim, assert_joints, saved

ASF, AMC, TRUTH = acclaim()


def read(folder, asf=ASF, amc=AMC, **options):
    saved(folder, "07.asf", asf)
    return gm.read(saved(folder, "07_01.amc", amc), **options)


@pytest.mark.parametrize("seed", range(6))
def test_positions_equal_scipys_for_any_axes_and_orders(tmp_path, seed):
    asf, amc, truth = acclaim(frames=seed + 1, seed=seed, radians=seed % 2)
    motion = read(tmp_path, asf, amc)
    assert_joints(motion, truth)
    assert motion.joints[:15] == gm.skeleton.STANDARD_JOINTS
    assert motion.joint_sources["left_knee"] == "lfemur"


def test_a_long_recording_is_right_across_its_stretches(tmp_path):
    asf, amc, truth = acclaim(frames=4100)
    assert_joints(read(tmp_path, asf, amc), truth)


def _reversed_in_frame_two(text):
    head, frame, rest = re.split(r"(?m)^[23]\n", text)
    return f"{head}2\n{''.join(reversed(frame.splitlines(keepends=True)))}3\n{rest}"


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        str.rstrip,
        _reversed_in_frame_two,
        lambda text: text.replace("\n", " \r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\n3\n", "\n# für Jörg\n3\n"),
        lambda text: text[text.index("1\nroot") :],
    ],
)
def test_other_writers_spellings_give_the_same_motion(tmp_path, change):
    assert_joints(read(tmp_path, amc=change(AMC)), TRUTH)


def test_the_skeleton_may_have_commas_capitals_and_a_root_position(tmp_path):
    asf = ASF.replace("position 0 0 0", "position (0.45, 0, 0)").upper()
    assert_joints(
        read(tmp_path, asf), {joint: path + np.array([0.0254, 0, 0]) for joint, path in TRUTH.items()}
    )


def test_the_rate_is_assumed_unless_the_file_or_the_user_states_it(tmp_path):
    assumed = read(tmp_path)
    assert (assumed.rate, assumed.assumptions) == (120, ("The file states no rate; 120 Hz was assumed.",))
    stated = ":SAMPLES-PER-SECOND 60\n" + AMC
    assert (read(tmp_path, amc=stated).rate, read(tmp_path, amc=stated).assumptions) == (60, ())
    assert read(tmp_path, amc=stated, rate=50).rate == 50


def test_a_skipped_frame_number_is_a_gap(tmp_path):
    motion = read(tmp_path, amc=re.sub(r"(?s)\n4\n.*\n5\n", "\n5\n", AMC))
    assert np.isnan(motion.positions).all(axis=(1, 2)).tolist() == [False, False, False, True, False, False]


def test_own_points_are_the_far_ends_of_all_bones(tmp_path):
    motion = read(tmp_path, own_points=True)
    assert len(motion.joints) == 20
    assert_joints(motion, {"rtibia": TRUTH["right_ankle"], "root": TRUTH["pelvis"]})


@pytest.mark.parametrize(
    ("motion", "skeleton", "others"),
    [
        ("105_29.amc", "105.asf", ["10.asf", "1.asf"]),
        ("HDM_bk_walk.AMC", "hdm_BK.ASF", ["HDM.asf", "HDM_bd.asf"]),
        ("gång [1].dat", "skeleton.asf", ["._skeleton.asf"]),
    ],
)
def test_the_skeleton_is_found_beside_the_motion(tmp_path, motion, skeleton, others):
    for other in others:
        saved(tmp_path, other, acclaim(seed=1)[0])
    saved(tmp_path, skeleton, ASF)
    assert_joints(gm.read(saved(tmp_path, motion, AMC)), TRUTH)


def test_another_subjects_skeleton_is_used_only_on_request(tmp_path):
    other, motion = saved(tmp_path, "02.asf", ASF), saved(tmp_path, "07_01.amc", AMC)
    with pytest.raises(gm.MotionError, match=r"07_01.amc: its skeleton 07.asf .*found 02.asf.*--skeleton"):
        gm.read(motion)
    assert_joints(gm.read(motion, skeleton=other), TRUTH)


@pytest.mark.parametrize(
    ("amc", "message"),
    [
        (AMC[: AMC.rindex("rwrist")], "frame 6 has no line for rwrist"),
        (AMC[: AMC.rindex("root") + 12], "values for 'root'.*cut off"),
        (AMC[: AMC.index("1\nroot")], "holds no frames"),
        (AMC.replace("head", "skull"), "'skull', but 07.asf has no such bone"),
        (AMC.replace("\n3\n", "\n"), "lists root with no new frame number"),
        (AMC.replace("\n3\n", "\n1\n"), "time runs backwards"),
        (AMC.replace("\n6\n", "\n6000000\n"), "time leaps"),
        (re.sub(r"root \S+", "root x", AMC), "line 5 has 'x' where a number belongs"),
        (re.sub(r"root \S+", "root nan", AMC), "frame 1 holds a value that is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_motion_is_refused_with_its_cause(tmp_path, amc, message):
    with pytest.raises(gm.MotionError, match=f"07_01.amc: .*{message}"):
        read(tmp_path, amc=amc)


@pytest.mark.parametrize(
    ("asf", "message"),
    [
        (ASF[: ASF.index(":hierarchy")], "no :hierarchy section"),
        (ASF[: ASF.rindex("  rradius rwrist")], "does not join rwrist"),
        (ASF + "lfoot lfemur\n", "more than one parent"),
        (ASF + "lfoot tail\n", "'tail', which is not in :bonedata"),
        (ASF.replace("length 0.45", "length 0"), "must be positive"),
        (ASF.replace("name rfoot", "name lfoot"), "a name of its own"),
        (ASF.replace("  dof ", "  dof l "), "Only tx, ty"),
        (ASF.replace("direction", "direction 34", 1), "not a unit vector"),
        (ASF.replace("axis XYZ", "axis XXZ"), "axis order"),
        (ASF.replace("direction", "direction up", 1), "lhipjoint: direction needs 3 number"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_skeleton_is_refused_with_its_cause(tmp_path, asf, message):
    with pytest.raises(gm.MotionError, match=f"07_01.amc: .*07.asf: .*{message}"):
        read(tmp_path, asf)


def test_a_skeleton_past_the_depth_limit_is_refused(tmp_path):
    bones = "".join(f"begin\nname b{i}\nend\n" for i in range(300))
    chain = "root b0\n" + "".join(f"b{i} b{i + 1}\n" for i in range(299))
    with pytest.raises(gm.MotionError, match="levels of bones, and the limit is 200"):
        read(tmp_path, f":root\n:bonedata\n{bones}:hierarchy\n{chain}")


@pytest.mark.parametrize(
    ("trial", "rate"), [("79_01", 60), ("60_12_copy", 60), ("136_19", 60), ("136_18", 120), ("179_01", 120)]
)
def test_a_cmu_trial_is_read_at_the_rate_that_cmu_lists(corpus, tmp_path, trial, rate):
    source = corpus / "cmu/crossformat/02_01"
    path = shutil.copyfile(source / "02_01.amc", tmp_path / f"{trial}.amc")
    motion = gm.read(path, skeleton=source / "02.asf")
    assert motion.rate == rate
    assert f"{rate} Hz" in motion.assumptions[0]
    assert gm.read(path, skeleton=source / "02.asf", rate=100).rate == 100


def test_a_renamed_cmu_trial_is_known_by_its_skeletons_number(corpus, tmp_path):
    source = corpus / "cmu/crossformat/02_01"
    shutil.copyfile(source / "02.asf", tmp_path / "60.asf")
    assert gm.read(shutil.copyfile(source / "02_01.amc", tmp_path / "salsa.amc")).rate == 60


def test_a_name_like_cmus_does_not_set_another_writers_rate(corpus, tmp_path):
    source = corpus / "acclaim/endorphin"
    path = shutil.copyfile(source / "walking.amc", tmp_path / "79_01.amc")
    assert gm.read(path, skeleton=source / "skeleton.asf").rate == 120
