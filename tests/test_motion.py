import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap import skeleton


def test_a_motion_owns_its_positions_and_a_missing_axis_loses_the_joint():
    array = np.ones((2, 2, 3))
    array[1, 0, 2] = np.nan
    motion = gm.Motion(array, ["a", "b"], 10)
    array[0] = 5
    assert np.isnan(motion.positions[1, 0]).all()
    assert np.nansum(motion.positions) == 9
    assert not motion.positions.flags.writeable
    assert np.array([motion, motion]).shape == (2,)
    assert "2 frames at 10 Hz" in repr(motion)


@pytest.mark.parametrize(
    ("positions", "joints", "rate", "cause"),
    [
        (np.ones((2, 3)), "a", 1, "shape"),
        (np.ones((0, 1, 3)), "a", 1, "at least one"),
        (np.ones((1, 2, 3)), "aa", 1, "more than one joint is named a"),
        (np.full((1, 1, 3), np.inf), "a", 1, "infinite"),
        (np.ones((1, 1, 3)), "a", 0, "rate"),
        (np.ones((1, 1, 3)), "a", np.nan, "rate"),
    ],
)
def test_impossible_motions_are_refused(positions, joints, rate, cause):
    with pytest.raises(gm.MotionError, match=cause):
        gm.Motion(positions, joints, rate)


def test_events_are_sorted_counted_once_and_checked():
    table = pd.DataFrame({"kind": ["off", "strike", "off"], "side": "left", "time": [2, 1, 2]})
    motion = gm.Motion(np.ones((30, 1, 3)), ["a"], 10, events=table)
    assert motion.events.values.tolist() == [[1.0, "left", "strike"], [2.0, "left", "off"]]
    with pytest.raises(gm.MotionError, match="side left or right"):
        motion.replace(events=[(1, "L", "off")])


def test_cropping_moves_the_events_to_the_new_clock():
    walk = gm.synthetic.walk(stride_time_s=1.0)
    part = walk.crop(1.0, 2.0)
    np.testing.assert_array_equal(part.positions, walk.positions[100:201])
    assert list(part.events.query("kind == 'strike'").time) == pytest.approx([0.25, 0.75])
    with pytest.raises(gm.MotionError, match="lasts 6 s"):
        walk.crop(7, 8)


def test_absent_joints_are_named():
    with pytest.raises(gm.MotionError, match=r"synthetic walk: needs tail"):
        gm.synthetic.walk().select(["head", "tail"])


def test_bones_skip_absent_joints():
    assert len(skeleton.bones()) == 14
    assert len(skeleton.bones(skeleton.KINECT_V2_JOINTS)) == 24
    assert set(skeleton.bones(["left_hip", "right_hip", "left_ankle", "LTHI"])) == {
        ("left_hip", "right_hip"),
        ("left_hip", "left_ankle"),
    }


@pytest.mark.parametrize(
    "pair",
    [
        ("LKNE", "RKNE"),
        ("l knee", "r knee"),
        ("Knee_L", "Knee_R"),
        ("HandLeft", "HandRight"),
        ("s:LASI", "s:RASI"),
    ],
)
def test_own_labels_find_their_mirror_twins(pair):
    assert skeleton.mirror_pairs([*pair, "CLAV", "L5"]) == (pair,)


def test_a_motion_knows_what_it_lacks():
    walk = gm.synthetic.walk()
    legs = walk.select(gm.skeleton.LOWER_BODY_JOINTS)
    handless = walk.select(j for j in walk.joints if not j.endswith(("elbow", "wrist", "hand")))
    assert walk.lacks == set()
    assert legs.lacks == {"arms", "trunk"}
    assert handless.lacks == {"arms"}
    assert walk.select(gm.skeleton.STANDARD_JOINTS[:-1]).lacks == {"legs"}
    assert gm.preprocess.centre(walk).lacks == {"travel"}
    in_place = walk.positions - walk.joint("pelvis")[:, None] * [1, 0, 1]
    assert walk.replace(positions=in_place).lacks == {"travel"}
    assert walk.replace(positions=walk.positions * [0, 1, 1]).lacks == {"depth"}
    assert "depth" not in gm.synthetic.exercise("arm_raise").lacks  # it really keeps to one plane


def test_a_stated_lack_stays_with_the_motion():
    pixels = gm.synthetic.walk().replace(lacks="scale")
    assert gm.preprocess.mirror(pixels.crop(1, 2)).lacks == {"scale"}
    with pytest.raises(gm.MotionError, match="not 'colour'"):
        pixels.replace(lacks=["colour"])
