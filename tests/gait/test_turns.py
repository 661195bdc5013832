import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.preprocess import mirror, pelvis_path, rotate
from gftmocap.synthetic import walk


def corner(angle_deg, start_s=2.3, duration_s=2.0):
    """A straight walk, bent so that its heading changes evenly for a while."""
    motion = walk(duration_s=7)
    heading = np.radians(angle_deg) * np.clip((motion.times - start_s) / duration_s, 0, 1)
    line = pelvis_path(motion) * [0, 0, 1]
    bent = np.cumsum(rotate(np.diff(line, axis=0, prepend=line[:1]), heading), axis=0)
    return motion.replace(positions=rotate(motion.positions - line[:, None], heading) + bent[:, None])


@pytest.mark.parametrize(("angle", "inner", "outer"), [(90, "left", "right"), (-180, "right", "left")])
def test_a_turn_has_its_angle_duration_steps_and_legs(angle, inner, outer):
    analysis = gm.analyse_gait(corner(angle), events="annotated")
    (turn,) = analysis.turns.itertuples()
    assert (turn.direction, turn.inner_leg, turn.outer_leg, turn.steps) == (inner, inner, outer, 4)
    assert turn.angle_deg == pytest.approx(abs(angle), abs=3)
    assert [turn.start_s, turn.end_s] == pytest.approx([2.3, 4.3], abs=0.2)
    cycles, turning = analysis.cycles, analysis.turning.cycles
    assert (cycles["valid"] == (cycles["kind"] == "straight")).all()
    assert (turning["valid"] == (cycles["kind"] == "turning")).all()
    assert set(turning.query("leg == 'inner'")["side"]) == {inner}
    assert analysis.summary["inner_stride_length_m"] < analysis.summary["outer_stride_length_m"]


def test_on_axes_that_follow_the_pelvis_a_bent_walk_is_the_straight_one():
    straight = gm.analyse_gait(walk(), events="annotated")
    turning = gm.analyse_gait(corner(300, -1, 9), events="annotated").turning
    np.testing.assert_allclose(turning.mean_mode_waveforms, straight.mean_mode_waveforms, atol=0.005)
    assert straight.turning is None
    assert straight.summary.filter(regex="^(turn|inner|outer)_").isna().all()


def test_a_mirror_swaps_the_direction_and_keeps_inner_and_outer():
    one, other = (gm.analyse_gait(motion) for motion in (corner(90), mirror(corner(90))))
    assert (one.turns["direction"][0], other.turns["direction"][0]) == ("left", "right")
    pd.testing.assert_series_equal(*(a.summary.filter(regex="^(turn|inner|outer)_") for a in (one, other)))
