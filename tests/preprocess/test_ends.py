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
