import numpy as np
import pytest

import gftmocap as gm
from gftmocap.preprocess.ends import active, settled


@pytest.mark.parametrize("noise_m", [0, 0.001])
def test_a_walk_that_stops_dead_is_cut_at_that_frame(noise_m):
    walk = gm.synthetic.walk()
    positions = np.pad(walk.positions, ((200, 300), (0, 0), (0, 0)), mode="edge")
    positions += np.random.default_rng(0).normal(0, noise_m, positions.shape)
    kept = settled(walk.replace(positions=positions))
    assert [kept.start, kept.stop] == pytest.approx([200, 200 + walk.n_frames], abs=1)


def test_a_walk_that_dies_away_keeps_its_last_strike(corpus):
    walk = gm.read(corpus / "c3d/gaitkit/pd_sub01_off.c3d")
    assert active(walk).stop < walk.annotations[-1].time * walk.rate < settled(walk).stop - 10


def test_a_real_trackers_standing_is_idle(corpus):
    joints = gm.skeleton.STANDARD_JOINTS
    standing = gm.read(next(corpus.glob("kimore/B_ID1/Es1/JointPosition*"))).select(joints).positions
    start = min(range(len(standing) - 45), key=lambda i: standing[i : i + 45].var(axis=0).sum())
    sway = standing[start : start + 45] - standing[start]
    sway = np.concatenate([sway, sway[::-1]])
    curl = gm.read(corpus / "irds/101_18_0_1_1_stand.txt").select(joints)
    padded = np.concatenate([curl.positions[0] + sway, curl.positions, curl.positions[-1] + sway])
    alone, kept = active(curl), active(curl.replace(positions=padded))
    assert (kept.start - 90, kept.stop - 90) == pytest.approx((alone.start, alone.stop), abs=6)
