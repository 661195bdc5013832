import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.io.body.assemble import to_motion
from gftmocap.io.body.sizes import metres_per
from gftmocap.io.capture import Capture, ReadOptions
from tests.io.laboratory import skin_markers, walker, write_c3d

BODY = walker()
TO_Z_UP = [2, 0, 1]


def read(points, labels=BODY.joints, *, skeleton=False, own_points=False, **stated):
    joints = {label: label for label in labels} if skeleton else None
    capture = Capture(name="take", format="", points=points, labels=labels, rate=50, joints=joints, **stated)
    return to_motion(capture, ReadOptions(own_points=own_points))


def test_unit_names():
    names = ["mm", "MM ", "millimeters", "m", "Metres", "cm", "inches", "", "ms", "deg"]
    assert list(map(metres_per, names)) == [0.001, 0.001, 0.001, 1, 1, 0.01, 0.0254, None, None, None]


@pytest.mark.parametrize("height_m", [0.8, 1.75, 2.1])
@pytest.mark.parametrize("true_unit", [1.0, 0.01, 0.001])
@pytest.mark.parametrize("stated", [None, 1.0, 0.001])
def test_the_body_decides_the_unit(height_m, true_unit, stated):
    body = walker(height_m=height_m, stride_length_m=0.7 * height_m, duration_s=0.2)
    motion = read(body.positions / true_unit, metres_per_unit=stated, up="+y")
    np.testing.assert_allclose(motion.positions, body.positions, atol=1e-12)
    assert len(motion.assumptions) == (stated != true_unit)


@pytest.mark.parametrize("unit", [0.0254, 0.0254 / 0.45])
def test_units_of_animation(unit):
    np.testing.assert_allclose(
        read(BODY.positions / unit, skeleton=True).positions, BODY.positions, atol=1e-12
    )


def test_an_arbitrary_unit_scales_a_skeleton_and_refuses_markers():
    motion = read(BODY.positions * 3.3, skeleton=True, up="+y")
    leg = motion.select(["left_hip", "left_knee", "left_ankle"]).positions[0]
    assert np.linalg.norm(np.diff(leg, axis=0), axis=1).sum() == pytest.approx(0.85)
    assert motion.stated_lacks == {"scale"}
    with pytest.raises(gm.MotionError, match="not human"):
        read(BODY.positions * 3.3)


@pytest.mark.parametrize("stated", [None, "+y", "+z"])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_walker_is_set_upright_from_any_axes(stated, mirrored):
    markers = skin_markers(BODY)
    points = np.stack(list(markers.values()), axis=1) + np.array([3.0, 0.0, 2.0])
    expected = read(points, tuple(markers))
    for rotation in Rotation.create_group("O").as_matrix().round():
        motion = read((points * [-1 if mirrored else 1, 1, 1]) @ rotation.T, tuple(markers), up=stated)
        np.testing.assert_allclose(motion.positions[..., 1], expected.positions[..., 1], atol=1e-9)
        left = motion.joint("left_hip")[0] - motion.joint("right_hip")[0]
        travel = motion.joint("pelvis")[-1] - motion.joint("pelvis")[0]
        assert np.cross(left, [0, 1, 0]) @ travel > 0
        assert any("left-handed" in note for note in motion.assumptions) == mirrored


@pytest.mark.parametrize(("height", "stated"), [(0.15, None), (0.15, "+z"), (0.8, "+z")])
@pytest.mark.parametrize("heading", [0, 90, 180, 270])
def test_a_person_lying_down_stays_down(height, stated, heading):
    lying = turned(SUPINE - SUPINE[0, 2], "y", heading) + np.array([0, height, 0])
    np.testing.assert_allclose(read(lying[..., TO_Z_UP], up=stated).positions, lying, atol=1e-12)


def test_a_person_bent_double_or_on_a_treadmill_stays_so():
    bent = walker(treadmill=True).positions + np.array([0.2, 0.25, 0.0])
    upper = [i for i, joint in enumerate(BODY.joints[:9]) if joint != "pelvis"]
    bow = Rotation.from_euler("x", 80, degrees=True).as_matrix()
    bent[:, upper] = (bent[:, upper] - bent[:, 2:3]) @ bow.T + bent[:, 2:3]
    np.testing.assert_allclose(read(bent[..., TO_Z_UP], up="+z").positions, bent, atol=1e-12)
    bent[..., 1] -= 0.25
    np.testing.assert_allclose(read(bent[..., TO_Z_UP]).positions, bent, atol=1e-12)


def test_arms_alone():
    arm = BODY.select(["left_shoulder", "left_elbow", "left_wrist"])
    np.testing.assert_allclose(read(1000 * arm.positions[..., TO_Z_UP], arm.joints).positions, arm.positions)
    raised = arm.positions * [1, -1, -1]
    np.testing.assert_allclose(read(raised[..., TO_Z_UP], arm.joints, up="+z").positions, raised)


def test_points_that_are_no_body():
    motion = read(1000 * BODY.positions[:, :2], ("a", "b"), own_points=True)
    np.testing.assert_allclose(motion.positions, BODY.positions[:, :2])
    assert "mm was assumed" in motion.assumptions[0]
    with pytest.raises(gm.MotionError, match="no point is seen"):
        read(np.nan * BODY.positions, own_points=True)
    with pytest.raises(gm.MotionError, match="no joint is seen"):
        read(np.nan * BODY.positions, skeleton=True)


def test_what_is_certain_is_left_alone():
    odd = BODY.positions[..., ::-1] / 10
    motion = read(odd, skeleton=True, certain=True, metres_per_unit=1.0, up="+y")
    np.testing.assert_array_equal(motion.positions, odd)


def test_a_position_far_from_the_body_is_a_gap():
    points = BODY.positions.copy()
    points[7, 5, 0], points[9, 11, 2] = 40, 1e30
    motion = read(points, skeleton=True, metres_per_unit=1.0, up="+y")
    assert np.argwhere(np.isnan(motion.positions[..., 1])).tolist() == [[7, 5], [9, 11]]
    assert motion.assumptions == ("2 positions lay metres away from the body, and were read as gaps.",)


def turned(points, axes, degrees):
    return points @ Rotation.from_euler(axes, degrees, degrees=True).as_matrix().T


STILL = np.repeat(walker(treadmill=True, stride_length_m=0.2, arm_swing_deg=0).positions[:1], 9, axis=0)
SUPINE = turned(STILL - [0, 0, STILL[0, 2, 2]], "x", -90)  # the feet are at the origin


@pytest.mark.parametrize("heading", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("stated", "skeleton", "shift"),
    [
        ("+z", False, (0, 0.12, 0)),
        ("+z", False, (0, 0.8, 0)),  # a couch
        ("+z", False, (2, 0.0, 2)),  # the origin is level with the body
        ("+y", False, (0, 0.12, 0)),
        ("+y", False, (2, 0.8, 2)),
        ("+y", True, (0, 0.8, 0)),
        ("+y", True, (0.9, -0.8, 2.5)),  # below a depth camera
    ],
)
def test_a_stated_axis_holds_for_a_person_who_lies_throughout(stated, skeleton, shift, heading):
    lying = turned(SUPINE, "y", heading) + shift
    motion = read(lying[..., TO_Z_UP] if stated == "+z" else lying, up=stated, skeleton=skeleton)
    np.testing.assert_allclose(motion.positions, lying, atol=1e-12)
    assert "the person lies" in motion.assumptions[-1]


@pytest.mark.parametrize("heading", [0, 90, 180, 270])
@pytest.mark.parametrize("stated", [None, "+y"])
def test_a_seated_person_and_a_raised_treadmill_are_not_laid_down(stated, heading):
    seated = STILL.copy()
    thigh = STILL[0, 9, 1] - STILL[0, 10, 1]
    shanks = [joint.endswith(("knee", "ankle", "heel", "toe")) for joint in BODY.joints]
    seated[:, np.logical_not(shanks)] -= [0, thigh, thigh]
    for body in seated, walker(treadmill=True).positions + np.array([0, 0.25, 0]):
        placed = turned(body, "y", heading) + np.array([0.55, 0, 0.55])
        np.testing.assert_allclose(read(placed[..., TO_Z_UP], up=stated).positions, placed, atol=1e-12)


def test_steps_disprove_even_a_firmly_stated_axis():
    body = walker(treadmill=True).positions + np.array([0.6, 0, 0.6])
    np.testing.assert_allclose(read(body, up="+z").positions, body, atol=1e-12)


def test_the_user_has_the_last_word_on_the_up_axis(tmp_path):
    lying = SUPINE + np.array([0, 0.8, 0])
    path = write_c3d(tmp_path / "a.c3d", 1000 * lying[..., TO_Z_UP], labels=list(BODY.joints))
    np.testing.assert_allclose(gm.read(path, up="Z").positions, lying, atol=1e-6)
    np.testing.assert_allclose(gm.read(path, up="-x").positions[..., 1], -lying[..., 2], atol=1e-6)
    with pytest.raises(gm.MotionError, match="must be x, y or z"):
        gm.read(path, up="north")


def test_a_newborn_keeps_its_size():
    small = {label: 0.22 * path for label, path in skin_markers(BODY, medial=True).items()}
    motion = read(1000 * np.stack(list(small.values()), axis=1), tuple(small), metres_per_unit=0.001, up="+y")
    np.testing.assert_allclose(motion.joint("left_knee"), 0.22 * BODY.joint("left_knee"), atol=1e-9)


def test_without_feet_only_deeply_bent_knees_show_a_mirror_image():
    joints = gm.skeleton.STANDARD_JOINTS
    walk = BODY.select(joints).positions
    np.testing.assert_allclose(read(walk * [1, 1, -1], joints).positions, walk)
    standing = STILL[:, :15].copy()
    standing[:, [10, 13], 2] = standing[:, [9, 12], 2] - 0.08  # knees as a depth camera can place them
    np.testing.assert_allclose(read(standing, joints).positions, standing)


def test_keypoints_with_short_thighs_are_not_taken_for_skin_markers():
    squat = BODY.positions * [1.6, 0.8, 0.8]
    motion = read(squat)
    assert motion.joints == BODY.joints
    np.testing.assert_allclose(motion.positions, squat)


def test_z_up_markers_with_no_floor_at_zero_overrule_a_weakly_stated_y():
    standing = STILL - [0, 0.9, 0]
    np.testing.assert_allclose(read(standing[..., TO_Z_UP], up="+y").positions, standing)
