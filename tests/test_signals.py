from pathlib import Path

import numpy as np
import pytest

import gftmocap as gm
from gftmocap.io.body.assemble import to_motion
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.preprocess import face_forward, lowpass, mirror, resample
from gftmocap.signals import Signal


@pytest.fixture(scope="module")
def walk():
    """Each signal is something that the joints also show, so that they are its check."""
    walk = gm.synthetic.walk().crop(0, 2)
    hip, knee, other = (walk.joint(name) for name in ("left_hip", "left_knee", "right_hip"))
    signals = {
        "left_height": Signal(knee[:, 1], walk.rate, "m"),
        "left_knee": Signal(knee, walk.rate, "m", "point"),
        "left_thigh": Signal(hip - knee, walk.rate, "", "vector"),
        "left_normal": Signal(np.cross(hip - knee, hip - other), walk.rate, "", "axial"),
        "left_pose": Signal(np.stack([hip - other, hip - knee, knee], axis=2), walk.rate, "", "pose"),
        "clock": Signal(np.arange(2001) / 1000, 1000, "s", source="a channel"),
        "corners": Signal(np.ones((1, 4, 3)), 0, "m", "point"),
    }
    return walk.replace(signals=signals)


def check(motion, side="left"):
    hip, knee = motion.joint(f"{side}_hip"), motion.joint(f"{side}_knee")
    across = motion.joint("left_hip") - motion.joint("right_hip")
    expected = {
        "height": knee[:, 1],
        "knee": knee,
        "thigh": hip - knee,
        "normal": np.cross(hip - knee, across if side == "left" else -across),
        "pose": np.stack([across, hip - knee, knee], axis=2),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(motion.signals[f"{side}_{name}"].at(motion.times), values, atol=1e-9)


def test_signals_follow_the_clock(walk):
    part = walk.crop(0.504, 1.5)
    check(part)
    check(part.replace(rate=2 * walk.rate))
    first = walk.times[walk.times >= 0.504][0]
    for motion in part, resample(part, 37):
        np.testing.assert_allclose(motion.signals["clock"].at(motion.times), first + motion.times)
        assert motion.signals["corners"].at([9.0]).tolist() == np.ones((1, 4, 3)).tolist()
    assert np.isnan(part.signals["clock"].at([-0.1, 1.2, np.nan])).all()


def test_signals_follow_a_mirror(walk):
    check(mirror(walk), "right")


def test_signals_stay_only_with_positions_that_they_fit(walk):
    broken = walk.positions.copy()
    broken[50:55, walk.joints.index("left_knee")] += 0.3
    for kept in lowpass(walk), gm.repair(walk.replace(positions=broken, signals=walk.signals)):
        assert kept.signals == walk.signals
    assert not face_forward(walk).signals


def test_signals_are_stored(walk, tmp_path):
    gm.write(walk.crop(0.504), tmp_path / "walk.npz")
    stored = gm.read(tmp_path / "walk.npz")
    check(stored)
    assert (stored.signals["clock"].unit, stored.signals["clock"].source) == ("s", "a channel")


def test_signals_of_format_version_2_always_open():
    signals = gm.read(Path(__file__).parents[1] / "data" / "motion_v2.npz").signals
    assert signals["left_knee_angles"].at(0.01).tolist() == [3, 4, 5]
    assert (signals["plate1_force"].geometry, signals["plate1_force"].rate) == ("vector", 200)


def test_a_file_s_signals_are_placed_like_its_points(walk):
    z_up = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    capture = Capture(
        name="walk",
        format="",
        points=1000 * walk.positions @ z_up.T,
        labels=walk.joints,
        joints={joint: joint for joint in walk.joints},
        rate=walk.rate,
        signals={name: signal.turned(z_up, 1000) for name, signal in walk.signals.items()},
    )
    check(to_motion(capture, ReadOptions()))
