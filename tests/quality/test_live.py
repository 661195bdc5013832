import pickle
import sys

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.quality import LiveAssessor
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import exercise


def followed(motion, reference):
    assessor = LiveAssessor(reference, joints=motion.joints, rate=motion.rate)
    return pd.DataFrame(map(assessor.push, motion.positions))


@pytest.mark.parametrize(
    ("name", "rate", "duration_s"), [("squat", 30, 2.5), ("curl", 60, 5), ("side_bend", 12, 2)]
)
def test_phase_and_count_follow_any_pace(name, rate, duration_s):
    motion = exercise(name, repetitions=3, rate=rate, duration_s=duration_s, noise_m=0.003)
    readings = followed(motion, exercise(name))
    phase = motion.times / duration_s % 1
    middle = (phase > 0.2) & (phase < 0.8)
    assert readings["time_s"].to_numpy() == pytest.approx(motion.times)
    assert readings["repetitions"].iloc[-1] == 3
    assert np.median(np.abs(readings["phase"] - phase)[middle]) < 0.06
    assert readings["deviation_deg"].max() < 8


def test_a_fault_is_named_on_either_side():
    leaning = gm.perturb(exercise("knee_lift", repetitions=2), lean_deg=15)
    readings = followed(leaning, exercise("knee_lift"))
    assert (readings["limb"] == "trunk").mean() > 0.95
    assert readings["deviation_deg"].median() == pytest.approx(15, abs=1)
    mirrored = followed(gm.preprocess.mirror(exercise("knee_lift", repetitions=2)), exercise("knee_lift"))
    assert mirrored["repetitions"].iloc[-1] == 2
    assert mirrored["deviation_deg"].max() < 8


def test_a_movement_to_each_side_counts_alike_whichever_comes_first():
    right = exercise("side_bend", noise_m=0.002)
    there_and_back = np.concatenate([right.positions, gm.preprocess.mirror(right).positions])
    reference, twice = (right.replace(positions=np.tile(there_and_back, (n, 1, 1))) for n in (1, 2))
    for motion in twice, gm.preprocess.mirror(twice):
        counts = followed(motion, reference)["repetitions"]
        assert counts.iloc[np.arange(1, 5) * right.n_frames - 1].tolist() == [0, 1, 1, 2]


@pytest.mark.parametrize("motion", [exercise("squat", amplitude=0.2, noise_m=0.005), exercise("side_kick")])
def test_too_little_or_another_exercise_is_not_counted(motion):
    assert followed(motion, exercise("squat"))["repetitions"].max() == 0


def test_lost_tracking_gives_no_deviation_and_loses_no_count():
    motion = exercise("squat", repetitions=2).select(LOWER_BODY_JOINTS)
    positions = motion.positions.copy()
    positions[:3] = positions[30:40] = np.nan
    readings = followed(motion.replace(positions=positions), exercise("squat"))
    assert readings["deviation_deg"].isna().sum() == 13
    assert readings["repetitions"].iloc[-1] == 2


def test_its_state_does_not_grow():
    motion = exercise("squat")
    assessor, sizes = LiveAssessor(motion), []
    for _ in range(8):
        for frame in motion.positions:
            assessor.push(frame)
        sizes.append(len(pickle.dumps(assessor)))
    assert sizes[-1] <= sizes[1] + sys.getsizeof(0)


def test_a_bad_frame_is_refused():
    motion = exercise("squat")
    assessor = LiveAssessor(motion)
    assessor.push(motion.positions[0], 1.0)
    for frame, time in (
        (motion.positions[0, :3], 2),
        (motion.positions[0], 0.5),
        (motion.positions[0], np.nan),
    ):
        with pytest.raises(gm.MotionError):
            assessor.push(frame, time)
    with pytest.raises(gm.MotionError, match="rate"):
        LiveAssessor(motion, rate=0)
