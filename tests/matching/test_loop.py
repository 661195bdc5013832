import itertools

import numpy as np
import pytest

from gftmocap.matching import Follower, learn_loop
from gftmocap.matching.circling import LONGEST_STEP, circle, trace


def ellipse(laps):
    return np.column_stack([2 * np.cos(2 * np.pi * laps), np.sin(2 * np.pi * laps), 0 * laps])


def lifts(heights, frames=50):
    """Out along a line and back, once for each height."""
    rise = np.concatenate([height * np.sin(np.linspace(0, np.pi, frames)) ** 2 for height in heights])
    return np.column_stack([rise, rise / 2, 0 * rise])


def test_the_recurrence_finds_the_cheapest_of_all_paths():
    rng, nodes, frames, turning = np.random.default_rng(0), 7, 3, 0.3
    staying, passing = rng.random((frames, 2, nodes)), rng.random((frames, nodes)) / 4

    def moving(frame, before, after):
        if before[0] != after[0]:
            return turning if before[1] == after[1] else np.inf
        sign = 1 - 2 * after[0]
        step = sign * (after[1] - before[1]) % nodes
        passed = (before[1] + sign * np.arange(1, step + 1)) % nodes
        return passing[frame, passed].sum() if step <= LONGEST_STEP else np.inf

    def cost(path):
        moves = sum(moving(frame, *path[frame - 1 : frame + 1]) for frame in range(1, frames))
        return moves + sum(staying[frame, *state] for frame, state in enumerate(path))

    totals, steps, path = (
        np.zeros((2, 2, nodes)),
        np.empty(staying.shape, np.int8),
        np.empty((2, frames), int),
    )
    circle(totals, staying, passing, turning, steps)
    trace(steps, *divmod(int(totals[0].argmin()), nodes), path)
    least = min(map(cost, itertools.product(np.ndindex(2, nodes), repeat=frames)))
    assert totals[0].min() == pytest.approx(least)
    assert cost([(way, node % nodes) for way, node in path.T]) == pytest.approx(least)


@pytest.mark.parametrize("taught", [1, 2, 5])
def test_laps_are_counted_from_any_start_through_a_pause_and_a_change_of_way(taught):
    loop = learn_loop([[ellipse(np.linspace(0, taught, 40 * taught))]])
    laps = np.interp(np.arange(400), [0, 90, 150, 250, 399], [0.3, 1.8, 1.8, 3.3, 1.3])
    [winding] = loop.align(7 + 0.4 * ellipse(laps))
    assert len(winding.laps) == 5
    assert winding.gain == pytest.approx(0.4, rel=0.05)
    assert winding.ways[[100, 240, 270, 390]].tolist() == [0, 0, 1, 1]


def test_a_lap_starts_and_ends_with_its_movement():
    loop, rest = learn_loop([[lifts([1, 1, 1])]]), np.zeros((100, 3))
    [winding] = loop.align(np.concatenate([rest, lifts([1]), rest, lifts([0.6], 80), rest]))
    assert np.ravel([lap.frames[[0, -1]] for lap in winding.laps]) == pytest.approx(
        [100, 149, 250, 329], abs=2
    )


def test_the_follower_counts_as_the_alignment_does():
    loop, signal = learn_loop([[lifts([1])]]), lifts([1, 0.6, 0.1, 1.2, 0.9])
    follower = Follower(loop)
    for frame in signal:
        follower.push(frame[None])
    assert follower.count == len(loop.align(signal)[0].laps) == 4
