import numpy as np
import pytest

import gftmocap as gm
from gftmocap import features
from gftmocap.features.clips import clip_times, mirror_clips
from gftmocap.features.covariances import covariances
from gftmocap.features.views import directions
from gftmocap.preprocess import rotate
from gftmocap.skeleton import LOWER_BODY_JOINTS, STANDARD_JOINTS

SQUAT = gm.synthetic.exercise("squat")
KICK = gm.synthetic.exercise("side_kick", style_deg=5)
LEFT_ELBOW = features.angle_triples(STANDARD_JOINTS).index(("left_shoulder", "left_elbow", "left_wrist"))


def without(motion, joints, frames=slice(None)):
    positions = motion.positions.copy()
    positions[frames, motion.indices(joints)] = np.nan
    return motion.replace(positions=positions)


def forearm_circling(bend):
    """A standing person whose left forearm, bent by `bend`, goes once round the hanging upper arm."""
    standing = gm.synthetic.exercise(amplitude=0)
    turn = np.linspace(-np.pi, np.pi, standing.n_frames)
    forearm = np.column_stack(
        [np.sin(bend) * np.cos(turn), 0 * turn - np.cos(bend), np.sin(bend) * np.sin(turn)]
    )
    positions = standing.positions.copy()
    positions[:, standing.joints.index("left_wrist")] = standing.joint("left_elbow") + 0.25 * forearm
    return standing.replace(positions=positions), turn


def test_the_papers_angles_are_spherical_coordinates_about_the_bone():
    motion, turn = forearm_circling(1.0)
    angles = features.paper_angles(motion)
    assert angles.shape[1] == 29
    np.testing.assert_allclose(angles[:, 2 * LEFT_ELBOW], 1.0)
    np.testing.assert_allclose(angles[1:-1, 2 * LEFT_ELBOW + 1], turn[1:-1], atol=1e-9)
    turned = motion.replace(positions=rotate(motion.positions, 0.7))
    np.testing.assert_allclose(features.paper_angles(turned)[:, -1], 0.7)


@pytest.mark.parametrize("bend", [1e-4, 1.0])
def test_the_smooth_angles_never_jump_and_ignore_heading(bend):
    motion, _ = forearm_circling(bend)
    angles = features.angle_descriptors(motion)
    at_elbow = angles[:, 4 * LEFT_ELBOW :][:, :4]
    assert 0.05 * bend < np.abs(np.diff(at_elbow, axis=0)).max() < 0.1 * bend
    turned = motion.replace(positions=rotate(motion.positions, 2.5))
    np.testing.assert_allclose(features.angle_descriptors(turned), angles, atol=1e-6)


def test_tilt_and_knee_bend_are_those_of_the_generated_squat():
    knee = features.angle_triples(STANDARD_JOINTS).index(("left_hip", "left_knee", "left_ankle"))
    assert np.degrees(features.inclinations(SQUAT)[:, knee].max()) == pytest.approx(95, abs=0.1)
    assert np.degrees(features.angle_descriptors(SQUAT)[:, -1].max()) == pytest.approx(25, abs=0.1)


def test_105_distances_separate_poses_as_the_papers_210_do():
    body = KICK.select(STANDARD_JOINTS)
    ours = features.distance_descriptors(body)
    theirs = np.linalg.norm(body.positions[:, :, None] - body.positions[:, None], axis=-1)
    assert ours.shape[1] == 105
    assert np.linalg.norm(ours[30] - ours[0]) == pytest.approx(np.linalg.norm(theirs[30] - theirs[0]))


def test_all_modes_keep_distances_and_fewer_do_not():
    body = features.prepare(KICK)
    apart = np.linalg.norm(body.positions[30] - body.positions[0])
    whole, few = (features.fourier_descriptors(body, n_modes=n) for n in (15, 3))
    assert np.linalg.norm(whole[30] - whole[0]) == pytest.approx(apart)
    assert np.linalg.norm(few[30] - few[0]) < 0.9 * apart


def test_a_chain_ignores_place_size_and_heading():
    moved = KICK.replace(positions=rotate(KICK.positions, 1.3) * 1.4 - 2)
    np.testing.assert_allclose(*(features.to_chain(m).descriptors for m in (KICK, moved)), atol=1e-6)


def test_a_gap_that_repair_leaves_is_left_out_of_a_chain_and_shows_in_its_times():
    chain = features.to_chain(without(SQUAT, SQUAT.joints, slice(20, 50)))
    assert len(chain) == SQUAT.n_frames - 30
    assert np.diff(chain.times).max() == pytest.approx(31 / 30)


def test_lower_bodies_and_single_frames_make_chains(caplog):
    assert features.to_chain(SQUAT.select(LOWER_BODY_JOINTS), n_nodes=9).positions.shape == (9, 7, 3)
    assert len(features.to_chain(SQUAT.crop(0, 0))) == 1
    assert "head" not in features.shared_joints([SQUAT, without(KICK, ["head"])])
    assert "side_kick" in caplog.text


def test_refusals_name_the_cause():
    with pytest.raises(gm.MotionError, match=r"squat.*none are seen"):
        features.to_chain(without(SQUAT, SQUAT.joints))
    with pytest.raises(gm.MotionError, match="no frame holds"):
        features.to_chain(without(without(SQUAT, ["head"], slice(38)), ["neck"], slice(38, None)))
    with pytest.raises(gm.MotionError, match="no size"):
        features.check_comparable(SQUAT.replace(positions=0 * SQUAT.positions))
    with pytest.raises(gm.MotionError, match="share only"):
        features.shared_joints(
            [SQUAT.select(LOWER_BODY_JOINTS), SQUAT.select([*STANDARD_JOINTS[:10], "right_hip"])]
        )
    with pytest.raises(gm.MotionError, match="head is never seen"):
        features.sample_clip(without(SQUAT, ["head"]), STANDARD_JOINTS)
    with pytest.raises(ValueError, match="features must"):
        features.to_chain(SQUAT, features=["colour"])
    with pytest.raises(TypeError, match=r"gftmocap\.read"):
        features.usable_joints("walk.c3d")


@pytest.mark.parametrize("rate", [15, 50, 240])
def test_a_clip_is_the_same_at_any_rate_size_and_heading(rate):
    other = gm.synthetic.exercise("side_kick", style_deg=5, rate=rate, height_m=1.2)
    other = other.replace(positions=rotate(other.positions, rate))
    ours, theirs = (features.sample_clip(m, STANDARD_JOINTS) for m in (KICK, other))
    np.testing.assert_allclose(ours[:, 0], theirs[:, 0], atol=0.04)
    np.testing.assert_allclose(ours[:, 1], theirs[:, 1], atol=0.15)
    assert clip_times(ours)[[0, -1]] == pytest.approx([0, 2.5], abs=0.07)


def test_mirroring_a_clip_equals_the_clip_of_the_mirrored_motion():
    clip, mirrored = (features.sample_clip(m, STANDARD_JOINTS) for m in (KICK, gm.preprocess.mirror(KICK)))
    np.testing.assert_allclose(mirror_clips(clip, STANDARD_JOINTS), mirrored, atol=1e-9)


def test_a_joint_lost_to_the_end_of_a_walk_stays_with_the_body():
    clip = features.sample_clip(without(gm.synthetic.walk(), ["head"], slice(-60, None)), STANDARD_JOINTS)
    assert clip[:, 0, 0, 1].min() > 1.35


def test_the_covariances_are_matrix_logarithms():
    """The body's has more channels than a clip has samples, and a leg's fewer."""
    from scipy.linalg import logm

    clips = np.array([features.sample_clip(m, LOWER_BODY_JOINTS) for m in (KICK, SQUAT)])
    views = features.Views.of(LOWER_BODY_JOINTS, ["positions"])
    bones = 1.5 * np.diff(clips[:, :, :, 4:7], axis=3).reshape(2, 32, 2, 6)
    clock, travel = (np.linspace(-0.5, 0.5, 32), np.full(32, 0.3)), views.pose(clips)[..., 21:]
    body = views.pose(clips)[..., :21], views.movement(clips)[..., :21]
    whole, _, right_leg = covariances(views, clips)
    for ours, (poses, moves) in (whole, body), (right_leg, (bones[:, :, 0], directions(bones[:, :, 1]))):
        rows = [np.column_stack([0.7 * poses[i], 0.7 * moves[i], travel[i], *clock]) for i in (0, 1)]
        kick, squat = (logm(own.T @ own / 32 + 0.02 * np.eye(own.shape[1])) for own in rows)
        assert np.linalg.norm(ours[0] - ours[1]) == pytest.approx(np.linalg.norm(kick - squat), rel=1e-4)


def test_the_shape_covariance_is_the_same_for_a_body_tracked_back_to_front():
    clips = features.sample_clip(SQUAT, STANDARD_JOINTS)[None]
    views = features.Views.of(STANDARD_JOINTS)
    (body, shape, *_), (flipped_body, flipped_shape, *_) = (
        covariances(views, clips * [1, 1, depth]) for depth in (1, -1)
    )
    np.testing.assert_allclose(flipped_shape, shape, atol=1e-4)
    assert np.linalg.norm(flipped_body - body) > 3


def test_fewer_poses_than_key_poses_stay_as_they_are():
    rng = np.random.default_rng(0)
    held = [
        gm.Chain(np.tile(rng.normal(size=150), (32, 1)), np.zeros((32, 1, 3)), np.arange(32))
        for _ in range(3)
    ]
    for model, chain in zip(features.quantise(held), held, strict=True):
        np.testing.assert_array_equal(model.descriptors, chain.descriptors[1::2])


def test_quantised_models_hold_only_key_poses():
    chains = [features.paper_chain(m, STANDARD_JOINTS) for m in (KICK, SQUAT)]
    models = features.quantise(chains, n_key_poses=5)
    assert [len(model) for model in models] == [16, 16]
    assert len(np.unique(np.vstack([model.descriptors for model in models]), axis=0)) == 5
