import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.synthetic import walk

SHUFFLE = {"stride_length_m": 0.25, "stride_time_s": 0.85, "stance": 0.72}
CHILD = {"height_m": 0.9, "stride_length_m": 0.55, "stride_time_s": 0.7, "step_width_m": 0.08}
SLOW = {"stride_length_m": 0.6, "stride_time_s": 2.4, "stance": 0.75, "duration_s": 12}
RUN = {"stride_length_m": 2.0, "stride_time_s": 0.72, "stance": 0.36}


def errors(detected, motion, margin_s=0.15):
    """Each true event's error, after checking that the events match one to one away from the ends."""
    found = []
    for (side, kind), true in motion.events.groupby(["side", "kind"]):
        times = detected["time"][(detected["side"] == side) & (detected["kind"] == kind)].to_numpy()
        gaps = times[:, None] - true["time"].to_numpy()
        inner = true["time"].between(margin_s, motion.duration - margin_s).to_numpy()
        found += list(np.abs(gaps).min(axis=0)[inner])
        assert (
            np.abs(gaps).min(axis=1)[(times > margin_s) & (times < motion.duration - margin_s)] < 0.12
        ).all()
    return np.array(found)


@pytest.mark.parametrize("treadmill", [False, True])
@pytest.mark.parametrize(
    ("settings", "tolerance_s"),
    [({}, 0.015), (CHILD, 0.02), (RUN, 0.03), (SHUFFLE, 0.03), (SLOW, 0.03), ({"noise_m": 0.002}, 0.03)],
)
def test_events_are_the_walkers_own(settings, tolerance_s, treadmill):
    motion = walk(treadmill=treadmill, **settings)
    assert errors(gm.detect_events(motion), motion).max() < tolerance_s


@pytest.mark.parametrize("scale", [0.3, 0.6])
def test_a_foot_that_slides_through_its_stance(scale):
    motion = walk(left_leg_scale=scale)
    assert errors(gm.detect_events(motion), motion).max() < 0.02


def test_a_recording_cropped_to_one_cycle():
    motion = walk().crop(0.3, 1.42)
    assert len(events := gm.detect_events(motion)) == 4
    assert errors(events, motion, margin_s=0).max() < 0.015


def test_events_through_a_turn():
    motion = walk(turn_deg_s=70)
    assert errors(gm.detect_events(motion), motion).max() < 0.02


@pytest.mark.parametrize("treadmill", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_noisy_ankles_seen_by_a_tilted_depth_camera(seed, treadmill):
    motion = walk(rate=30, noise_m=0.008, random_state=seed, treadmill=treadmill)
    turn = Rotation.from_euler("yx", [90 * seed + 20, 15], degrees=True).as_matrix()
    motion = motion.replace(positions=motion.positions @ turn.T).select(["left_ankle", "right_ankle"])
    assert errors(gm.detect_events(motion), motion).max() < 0.07


@pytest.mark.parametrize("seed", range(5))
def test_place_heading_and_mirror_change_nothing(seed):
    rng = np.random.default_rng(seed)
    motion = walk(stride_time_s=rng.uniform(0.9, 1.4), left_leg_scale=0.9, noise_m=0.001, random_state=rng)
    moved = gm.preprocess.rotate(motion.positions, rng.uniform(0, 6)) + rng.normal(0, 5, 3)
    events, seen = (
        gm.detect_events(motion),
        gm.detect_events(gm.preprocess.mirror(motion.replace(positions=moved))),
    )
    np.testing.assert_allclose(seen["time"], events["time"], atol=1e-6)
    assert (seen["side"] != events["side"]).all()


def test_a_hidden_ankle_is_stood_in_for_and_a_hidden_leg_is_not():
    motion = walk()
    positions = motion.positions.copy()
    positions[100:220, motion.indices(["left_ankle"])] = np.nan
    assert errors(gm.detect_events(motion.replace(positions=positions)), motion).max() < 0.05
    positions[:220, motion.indices(["left_knee", "left_ankle", "left_heel", "left_toe"])] = np.nan
    events = gm.detect_events(motion.replace(positions=positions))
    left, right = (events["time"][events["side"] == side] for side in ("left", "right"))
    assert (left.lt(2.2).sum(), left.gt(2.3).sum(), right.lt(2.2).sum()) == (0, 7, 4)


def standing(seconds=4.0):
    pose = walk().positions[:1]
    return np.repeat(pose, round(100 * seconds), axis=0), np.arange(round(100 * seconds)) / 100


def test_standing_and_exercises_have_no_events():
    still = gm.Motion(standing()[0], walk().joints, 100)
    noisy = still.replace(
        positions=still.positions + np.random.default_rng(0).normal(0, 0.01, still.positions.shape)
    )
    for motion in (still, noisy, still.crop(0, 0), *map(gm.synthetic.exercise, gm.synthetic.EXERCISES)):
        assert gm.detect_events(motion).empty


def test_jumping_forwards_has_no_events():
    positions, times = standing()
    flight = np.clip(times % 1 / 0.4, 0, 1)
    positions[..., 2] += (0.8 * (times // 1 + flight))[:, None]
    positions[..., 1] += (0.8 * flight * (1 - flight))[:, None]
    assert gm.detect_events(gm.Motion(positions, walk().joints, 100)).empty


def test_kicking_with_alternate_feet_has_no_events():
    positions, times = standing()
    motion = walk()
    for side, turn in (("left", 0), ("right", 1)):
        kick = 0.5 * np.sin(np.pi * times) ** 4 * (times // 1 % 2 == turn)
        foot = motion.indices(f"{side}_{part}" for part in ("ankle", "heel", "toe"))
        positions[:, foot] += np.outer(kick, [0, 0.5, 1])[:, None]
    assert gm.detect_events(motion.replace(positions=positions)).empty


def test_a_motion_without_ankles_is_refused():
    with pytest.raises(gm.MotionError, match="needs left_ankle, right_ankle"):
        gm.detect_events(walk().select(["head", "neck"]))


@pytest.mark.parametrize("lift_m", [0, 0.06])
@pytest.mark.parametrize("speed_m_s", [0, 0.5, 0.8, 1.2])
def test_feet_that_slide_backwards_as_the_body_advances(speed_m_s, lift_m):
    """Legs that swing as sines, the right 0.6 as far: the ground is anything from a belt to still."""
    standing = walk(duration_s=6, rate=60).select(gm.skeleton.LOWER_BODY_JOINTS)
    phase = 2 * np.pi * standing.times
    rest = gm.preprocess.centre(standing).positions.mean(axis=0) * [1, 1, 0]
    positions = rest + np.outer(speed_m_s * standing.times, [0, 0, 1])[:, None]
    for side, size in (("left", 1), ("right", -0.6)):
        ankle = standing.joints.index(f"{side}_ankle")
        positions[:, ankle, 2] += 0.35 * size * np.sin(phase)
        positions[:, ankle, 1] += lift_m * np.maximum(size * np.cos(phase), 0)
    cycles = gm.gait_asymmetry(standing.replace(positions=positions, events=()))
    assert len(cycles) >= 8
    assert cycles.asymmetry.median() == pytest.approx(0.4**2 / (2 * (1 + 0.6**2)), abs=0.002)


def gliding(treadmill, noise_m=0.0, toes=False):
    """Level feet that rest through 60% of the cycle, and swing on a cycloid."""
    times, paths, events = np.arange(600) / 100, {}, []
    for side, x, start in (("left", 0.1, 0.25), ("right", -0.1, 0.75)):
        cycle = times / 1.1 - start
        angle = 2 * np.pi * np.clip((cycle % 1 - 0.6) / 0.4, 0, 1)
        ahead = 1.3 * (cycle // 1 + (angle - np.sin(angle)) / (2 * np.pi) - treadmill * cycle)
        paths[f"{side}_ankle"] = np.column_stack([x + 0 * times, 0.12 - 0.04 * np.cos(angle), ahead])
        if toes:
            paths[f"{side}_toe"] = paths[f"{side}_ankle"] + [0, -0.06, 0.15]
        for kind, phase in (("strike", start), ("off", start + 0.6)):
            events += [(time, side, kind) for time in 1.1 * (np.arange(-1, 6) + phase) if 0 < time < 5.99]
    noise = np.random.default_rng(0).normal(0, noise_m, (600, len(paths), 3))
    return gm.Motion(np.stack(list(paths.values()), axis=1) + noise, list(paths), 100).replace(events=events)


@pytest.mark.parametrize("motion", [gliding(False), gliding(True), gliding(False, noise_m=0.001, toes=True)])
def test_feet_that_do_not_roll_stand_only_while_they_rest(motion):
    assert errors(gm.detect_events(motion), motion).max() < 0.025


def test_slow_feet_that_rest_for_most_of_the_cycle_still_roll():
    motion = walk(stride_length_m=0.5, stride_time_s=3, stance=0.85, duration_s=12)
    assert np.median(errors(gm.detect_events(motion), motion)) < 0.03
