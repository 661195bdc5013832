import numpy as np
import pytest

import gftmocap as gm
from gftmocap.preprocess import body_size, normalise, rescale_bones, rotate, torso_basis, vector_median
from gftmocap.preprocess.size import standard_size
from gftmocap.skeleton import LOWER_BODY_JOINTS, bones

SQUAT = gm.synthetic.exercise("squat", noise_m=0.005)


def bone(motion, parent, child):
    return motion.joint(child) - motion.joint(parent)


def test_normalising_removes_place_and_size():
    body = normalise(SQUAT.replace(positions=SQUAT.positions * 0.6 + 4))
    np.testing.assert_allclose(body.positions, normalise(SQUAT).positions, atol=1e-12)
    assert body_size(body) == pytest.approx(1)
    assert not body.joint("pelvis").any()


def test_the_standard_body_has_human_bones_in_the_recorded_directions():
    lengths = {"head": 0.4, "neck": 1, "shoulder": 0.36, "elbow": 0.62, "wrist": 0.52}
    lengths |= {"hip": 0.18, "knee": 0.85, "ankle": 0.85}
    body = rescale_bones(SQUAT, midpoints=False)
    for parent, child in bones():
        recorded = bone(SQUAT, parent, child)
        wanted = lengths[child.split("_")[-1]] * recorded / np.linalg.norm(recorded, axis=1, keepdims=True)
        np.testing.assert_allclose(bone(body, parent, child), wanted, atol=1e-12)
    assert standard_size(rescale_bones(SQUAT).select(LOWER_BODY_JOINTS)) == pytest.approx(1)


def test_where_a_sensor_puts_neck_and_pelvis_does_not_matter():
    positions = SQUAT.positions.copy()
    positions[:, SQUAT.indices(["neck", "pelvis"])] += [0, 0.08, -0.03]
    other = rescale_bones(SQUAT.replace(positions=positions))
    np.testing.assert_allclose(other.positions, rescale_bones(SQUAT).positions, atol=1e-12)


def test_a_gap_takes_what_hangs_from_it_and_no_more():
    positions = SQUAT.positions.copy()
    positions[5, SQUAT.joints.index("left_elbow")] = positions[9] = np.nan
    body = rescale_bones(SQUAT.replace(positions=positions))
    missing = np.isnan(body.positions[..., 0])
    assert np.array(body.joints)[missing[5]].tolist() == ["left_elbow", "left_wrist"]
    assert missing[9].all()
    assert missing.sum() == 17


@pytest.mark.parametrize(("frames", "reach"), [(1, 1), (3, 4), (30, 0), (30, 1), (30, 3)])
def test_the_vector_median_equals_brute_force(frames, reach):
    points = np.random.default_rng(reach).normal(size=(frames, 2, 3))
    filtered = vector_median(gm.Motion(points, "ab", 10), window_s=reach / 5).positions
    reach = min(reach, frames)
    for frame, joint in np.ndindex(frames, 2):
        window = points[np.clip(np.arange(frame - reach, frame + reach + 1), 0, frames - 1), joint]
        sums = np.linalg.norm(window[:, None] - window, axis=-1).sum(axis=1)
        assert np.linalg.norm(window - filtered[frame, joint], axis=1).sum() == pytest.approx(sums.min())


def test_the_vector_median_keeps_gaps_and_refuses_a_negative_window():
    points = np.ones((9, 1, 3))
    points[2], points[6] = 50, np.nan
    filtered = vector_median(gm.Motion(points, "a", 15)).positions[:, 0, 0]
    np.testing.assert_array_equal(filtered, [1, 1, 1, 1, 1, 1, np.nan, 1, 1])
    with pytest.raises(ValueError, match="window_s"):
        vector_median(SQUAT, window_s=-1)


@pytest.mark.parametrize("joints", [SQUAT.joints, LOWER_BODY_JOINTS])
@pytest.mark.parametrize("breadth", [1, 4])
def test_the_torso_basis_turns_with_the_body_however_broad(joints, breadth):
    standing = gm.synthetic.exercise(amplitude=0).select(joints)
    turned = standing.replace(positions=rotate(standing.positions * [breadth, 1, 1], 2.0))
    np.testing.assert_allclose(torso_basis(turned)[0], rotate(np.eye(3), 2.0), atol=1e-9)
