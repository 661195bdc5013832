import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.vectors import length

LEGS = ("hip", "knee", "ankle", "heel", "toe")


def walk(rate=100, noise_m=0.001, **options):
    return gm.synthetic.walk(duration_s=4, rate=rate, noise_m=noise_m, **options)


def changed(motion, frames, joints, offset=np.nan):
    positions = motion.positions.copy()
    positions[frames, motion.indices(joints)] += offset
    return motion.replace(positions=positions)


def swapped(motion, frames, parts):
    left, right = (motion.indices(f"{side}_{part}" for part in parts) for side in ("left", "right"))
    positions = motion.positions.copy()
    positions[frames, left + right] = positions[frames, right + left]
    return motion.replace(positions=positions)


def listed(motion):
    """Each repair as (first frame, last frame, points, fault, action)."""
    rate = motion.rate
    return [(round(r.start_s * rate), round(r.end_s * rate), *r[2:5]) for r in motion.repair_log.repairs]


def battered(rate=100):
    at = lambda start, end: slice(round(start * rate), round(end * rate))  # noqa: E731
    motion = swapped(walk(rate), at(0.6, 0.9), LEGS[1:])
    return changed(changed(motion, at(1.5, 2), ["left_elbow"]), at(2.6, 2.8), ["right_knee"], [0.2, 0.1, 0])


@pytest.mark.parametrize("rate", [15, 30, 120])
@pytest.mark.parametrize("noise_m", [0, 0.005])
def test_a_sound_walk_is_left_alone(rate, noise_m):
    motion = walk(rate, noise_m)
    repaired = gm.repair(motion)
    np.testing.assert_array_equal(repaired.positions, motion.positions)
    assert list(repaired.repairs) == ["start_s", "end_s", "points", "fault", "action", "expected_error_m"]
    assert (len(repaired.repairs), repaired.filled.any(), repaired.steps) == (0, False, motion.steps)


@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize("parts", [("knee",), LEGS[1:], LEGS, ("elbow", "wrist")])
@pytest.mark.parametrize("seconds", [0.04, 0.125, 0.5])
def test_a_swap_is_undone_exactly(rate, parts, seconds):
    motion, frames = walk(rate), slice(rate, rate + round(seconds * rate))
    repaired = gm.repair(swapped(motion, frames, parts))
    np.testing.assert_array_equal(repaired.positions, motion.positions)
    points = tuple(sorted(f"{side}_{part}" for side in ("left", "right") for part in parts))
    assert listed(repaired) == [(frames.start, frames.stop - 1, points, "swap", "swapped back")]
    assert not repaired.filled.any()


@pytest.mark.parametrize("frames", [slice(0, 40), slice(280, None)])
def test_a_swap_that_reaches_an_end_is_undone(frames):
    np.testing.assert_array_equal(gm.repair(swapped(walk(), frames, LEGS[1:])).positions, walk().positions)


def test_a_swap_that_begins_and_ends_unseen_is_undone():
    lost = changed(walk(), slice(100, 110), ["left_knee", "right_knee"])
    lost = changed(lost, slice(200, 210), ["left_knee", "right_knee"])
    repaired = gm.repair(swapped(lost, slice(110, 200), ["knee"]))
    assert length(repaired.positions - walk().positions).max() < 0.02
    assert not repaired.filled[110:200].any()


@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize("joints", [["left_knee"], ["right_wrist"], ["left_elbow", "left_wrist"]])
@pytest.mark.parametrize("count", [1, 5, 20])
def test_a_jump_is_filled(rate, joints, count):
    motion = walk(rate)
    repaired = gm.repair(changed(motion, slice(40, 40 + count), joints, [0.15, 0.2, -0.1]))
    assert listed(repaired) == [(40, 39 + count, (joint,), "jump", "filled") for joint in joints]
    assert length(repaired.positions - motion.positions).max() < 0.015
    assert repaired.filled.sum() == repaired.filled[40 : 40 + count, motion.indices(joints)].size


@pytest.mark.parametrize("kind", ["stuck", "scattered", "smooth"])
def test_a_point_that_is_wrong_in_other_ways_is_filled(kind):
    motion, rng = walk(), np.random.default_rng(0)
    knee = motion.joint("left_knee")[100:130]
    offset = {
        "stuck": knee[0] + [0.3, 0.3, 0] - knee,
        "scattered": rng.normal(0, 0.3, knee.shape),
        "smooth": np.hanning(30)[:, None] * [0.4, 0, 0],
    }[kind]
    repaired = gm.repair(changed(motion, slice(100, 130), ["left_knee"], offset[:, None]))
    assert length(repaired.positions - motion.positions).max() < 0.1


def test_a_fault_is_found_after_resampling_has_blurred_it():
    repaired = gm.repair(gm.preprocess.resample(battered(30), 120))
    assert {repair.fault for repair in repaired.repair_log.repairs} == {"swap", "gap", "jump"}
    assert length(repaired.positions - gm.preprocess.resample(walk(30), 120).positions).max() < 0.08


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("arms_only", [False, True])
def test_a_stray_end_frame_becomes_empty(end, arms_only):
    motion = walk()
    joints = [j for j in motion.joints if j.endswith(("elbow", "wrist")) or not arms_only]
    repaired = gm.repair(changed(motion, end, joints, [0.2, 0.4, 0]))
    assert np.isnan(repaired.positions[end]).all()
    np.testing.assert_array_equal(np.delete(repaired.positions, end, 0), np.delete(motion.positions, end, 0))
    assert [row[3:] for row in listed(repaired)] == [("stray frame", "left as a gap")]


def test_a_splice_is_cut_and_not_bridged():
    motion = walk()
    repaired = gm.repair(changed(motion, slice(200, None), motion.joints, [0.5, 0, 0]))
    assert [(row[:2], row[4]) for row in listed(repaired)] == [((199, 200), "left as a gap")]
    assert np.isnan(repaired.positions[199:201]).all()


def test_a_point_on_a_tumbling_rigid_body_is_filled_to_a_millimetre():
    times, shape = np.arange(400) / 100, np.random.default_rng(0).normal(0, 0.2, (5, 3))
    turns = Rotation.from_rotvec(np.column_stack([3 * times, np.sin(5 * times), np.cos(2 * times)]))
    body = gm.Motion(shape @ turns.as_matrix() + times[:, None, None], "abcde", 100)
    repaired = gm.repair(changed(body, slice(150, 250), "a"))
    assert length(repaired.positions - body.positions).max() < 0.001


def test_a_gap_stays_where_the_fill_would_be_a_guess():
    motion = walk()
    for damaged in (
        changed(motion, slice(100, 200), motion.joints),
        changed(motion, slice(300, None), ["left_wrist"]),
        changed(motion, slice(None), ["head"]),
    ):
        repaired = gm.repair(damaged)
        np.testing.assert_array_equal(repaired.positions, damaged.positions)
        assert list(repaired.repairs["action"]) == ["left as a gap"]
        assert repaired.repairs["expected_error_m"].isna().all()


@pytest.mark.parametrize("rate", [30, 100])
def test_tremor_and_a_limbs_own_noise_stay(rate):
    motion = walk(rate)
    wave = 0.02 * np.sin(2 * np.pi * 7 * motion.times) * (motion.times > 2.5)
    trembling = changed(motion, slice(None), ["left_wrist"], wave[:, None, None])
    for real in (trembling, *(gm.perturb(motion, limbs="left_arm", sigma=s) for s in (0.05, 0.2))):
        assert (gm.repair(real).positions == real.positions).mean() > 0.998


@pytest.mark.parametrize("rate", [30, 100])
def test_size_axes_mirror_and_order_do_not_matter(rate):
    motion, turn = battered(rate), 0.6 * Rotation.from_rotvec([0.4, 2, -1]).as_matrix()
    repaired = gm.repair(motion)
    assert [row[3] for row in listed(repaired)] == ["swap", "gap", "jump"]
    for change in (
        lambda m: m.replace(positions=m.positions @ turn + 5),
        gm.preprocess.mirror,
        lambda m: m.select(m.joints[::-1]),
    ):
        first, last = gm.repair(change(motion)), change(repaired)
        np.testing.assert_allclose(first.positions, last.positions, atol=1e-8)
        assert listed(first) == listed(last)
        np.testing.assert_array_equal(first.filled, last.filled)


@pytest.mark.parametrize("jitter", [0, 0.001, np.nan])
def test_standing_and_empty_frames_do_not_matter(jitter):
    motion, rng = battered(30), np.random.default_rng(0)
    ends = [pose + jitter * rng.normal(size=(300, *pose.shape)) for pose in motion.positions[[0, -1]]]
    padded = motion.replace(positions=np.concatenate([ends[0], motion.positions, ends[1]]))
    inner, plain = gm.repair(padded).crop(10, 14), gm.repair(motion)
    assert listed(inner) == listed(plain)
    np.testing.assert_allclose(inner.positions, plain.positions, atol=0.002 if jitter > 0 else 0)


def test_a_flat_recording_stays_flat():
    flat = battered().replace(positions=battered().positions * [0, 1, 1] + [0.3, 0, 0])
    assert "depth" in gm.repair(flat).lacks


@pytest.mark.filterwarnings("error")
def test_any_small_or_ragged_motion_is_answered():
    rng = np.random.default_rng(0)
    for _ in range(300):
        motion = walk(rng.choice([1, 8, 30, 250]), rng.choice([0, 0.2])) if rng.random() < 0.1 else SMALL
        joints = rng.choice(motion.joints, rng.choice([1, 2, 3, 9, 19]), replace=False)
        positions = motion.select(joints).positions[: rng.choice([1, 2, 3, 5, 12, 60])] * rng.choice(
            [0, 1, 1, 1]
        )
        positions += rng.normal(size=positions.shape) * (rng.random((*positions.shape[:2], 1)) < 0.05)
        positions[rng.random(positions.shape[:2]) < rng.choice([0, 0.1, 0.7])] = np.nan
        ragged = gm.Motion(positions, joints, rng.choice([1, 30, 120]))
        repaired = gm.repair(ragged)
        untouched = np.ones(positions.shape[:2], dtype=bool)
        for first, last, points, *_ in listed(repaired):
            untouched[first : last + 1, repaired.indices(points)] = False
        np.testing.assert_array_equal(repaired.positions[untouched], ragged.positions[untouched])
        gm.preprocess.clean(ragged)


SMALL = walk(30)


@pytest.mark.parametrize("seconds", [0.2, 0.5])
def test_real_swapped_shanks_give_their_twin(corpus, seconds):
    twin, damaged = (
        gm.read(corpus / f"exports/built/treadmill{end}.trc") for end in ("", f"_shanks_swap_{seconds}s")
    )
    np.testing.assert_array_equal(gm.repair(damaged).positions, twin.positions)


def test_real_markers_are_filled_within_the_stated_error(corpus):
    motion = gm.read(corpus / "cmu/crossformat/01_01/01_01.c3d", own_points=True).crop(0, 10)
    rng, errors, stated = np.random.default_rng(0), [], []
    for start in range(100, 1100, 50):
        lost = rng.choice(motion.joints[:41], 3, replace=False)
        repaired = gm.repair(changed(motion, slice(start, start + 60), lost))
        for point in lost:
            errors.append(length(repaired.joint(point) - motion.joint(point))[start : start + 60].mean())
            stated += [r.expected_error_m for r in repaired.repair_log.repairs if r.points == (point,)]
    assert np.mean(errors) < 0.004
    assert 0.8 <= np.mean(np.less(errors, stated)) <= 0.97


@pytest.mark.parametrize("take", ["05/05_11", "49/49_06", "105/105_25"])
@pytest.mark.parametrize("step", [1, 4])
def test_real_pirouettes_cartwheels_and_limps_stay(corpus, take, step):
    motion = gm.read(corpus / f"cmu/subjects/{take}.amc")
    motion = motion.replace(positions=motion.positions[::step], rate=motion.rate / step)
    np.testing.assert_array_equal(gm.repair(motion).positions, motion.positions)


@pytest.mark.parametrize("span", [(0.2, 0.8), (0.4, 1), (0, 0.6)])
@pytest.mark.parametrize("parts", [("knee",), ("ankle", "heel", "toe")])
def test_a_swap_that_lasts_most_of_a_trial_is_the_part_that_is_undone(corpus, parts, span):
    walk = gm.read(corpus / "gait_lab/pace/2014001_C4_05.c3d")
    columns = [i for i, joint in enumerate(walk.joints) if joint.endswith(parts)]
    twins = np.array(gm.skeleton.mirror_indices(walk.joints))[columns]
    positions, frames = walk.positions.copy(), slice(*(int(share * walk.n_frames) for share in span))
    positions[frames, columns] = walk.positions[frames, twins]
    np.testing.assert_allclose(gm.repair(walk.replace(positions=positions)).positions, walk.positions)
