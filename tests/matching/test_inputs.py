import copy
import math

import numpy as np
import pytest

from gftmocap.errors import MotionError
from gftmocap.matching import Chain, TripletMatcher, alignment
from tests.matching.reference import energy_function, random_chain

GOOD = {"descriptors": np.zeros((4, 2)), "positions": np.zeros((4, 1, 3)), "times": np.arange(4)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"descriptors": np.zeros(4)}, r"shape \(nodes, dimensions\)"),
        ({"positions": np.zeros((4, 1, 2))}, r"shape \(nodes, joints, 3\)"),
        ({"descriptors": [[1], [1, 2]]}, "array of numbers"),
        ({"descriptors": np.zeros((0, 2))}, "at least one node"),
        ({"times": [0, 1, 2]}, "as many"),
        ({"times": [0, 2, 1, 3]}, "go back at node 2"),
        ({"times": [0, 1, np.nan, 3]}, "times are missing.* node 2"),
        ({"descriptors": np.full((4, 2), -np.inf)}, "infinite"),
        ({"positions": np.full((4, 1, 3), 1e10)}, "beyond 1e"),
    ],
)
def test_a_bad_chain_is_refused(change, cause):
    with pytest.raises(MotionError, match=cause):
        Chain(**GOOD | change)


def test_a_chain_cannot_change():
    times = np.arange(4.0)
    chain = Chain(**GOOD | {"times": times})
    times[:] = 0
    assert chain.take([1, 3]).times.tolist() == [1, 3]
    assert repr(chain) == "Chain(4 nodes, 2 dimensions, 1 joints)"
    for frozen in chain, copy.deepcopy(chain):
        with pytest.raises(ValueError, match="read-only"):
            frozen.descriptors[0] = 1


@pytest.mark.parametrize(
    "setting",
    [
        {"window": 0},
        {"window": 2.5},
        {"window": 65},
        {"time_weight": math.inf},
        {"shape_weight": -1},
        {"gap_cost": math.nan},
    ],
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(MotionError, match=next(iter(setting))):
        TripletMatcher(**setting)


def test_unlike_chains_are_refused_but_joints_matter_only_to_the_shape_term():
    rng = np.random.default_rng(0)
    chain, wider, jointless = random_chain(rng, 4), random_chain(rng, 4, 5), random_chain(rng, 6, joints=0)
    for other in wider, jointless:
        with pytest.raises(MotionError, match="scene 1"):
            TripletMatcher().pairwise([chain], [chain, other])
    with pytest.raises(TypeError, match="model 0 is a ndarray"):
        TripletMatcher().match(chain.descriptors, chain)
    found = TripletMatcher(shape_weight=0).match(chain, jointless)
    assert sum(found.terms.totals.values()) == pytest.approx(found.energy)
    assert TripletMatcher().pairwise([jointless], [jointless]) == 0


def test_chains_without_descriptors_are_matched_by_the_other_terms():
    model, scene = (Chain(np.zeros((3, 0)), np.zeros((3, 0, 3)), times) for times in ([0, 0, 0], [0, 1, 3]))
    assert TripletMatcher().match(model, scene).energy == TripletMatcher().pairwise([model], [scene]) == 3


def test_work_past_the_limits_is_refused(monkeypatch):
    crowd = Chain(**GOOD | {"positions": np.zeros((4, 10_001, 3))})
    with pytest.raises(MotionError, match="at most 10000 joints"):
        TripletMatcher().match(crowd, crowd)
    monkeypatch.setattr(alignment, "MOST_BYTES", 10)
    with pytest.raises(MotionError, match="Resample"):
        TripletMatcher().match(Chain(**GOOD), Chain(**GOOD))


def test_the_terms_of_a_worked_example():
    corner = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [5, 5, 5]])[:, None]
    model = Chain([[0], [10], [20], [99]], corner, [0, 1, 2, 3])
    scene = Chain([[1], [10], [22]], np.zeros((3, 1, 3)), [0, 1.5, 2])  # still, so equilateral
    found = TripletMatcher(time_weight=2, shape_weight=3, dummy_cost=7, gap_cost=6).match(model, scene)
    shape = 3 * math.pi * math.sqrt(2 / 12**2 + 1 / 6**2)
    assert found.terms.totals == pytest.approx(
        {"descriptor": 3, "time": 2, "shape": shape, "dummy": 7, "gap": 6}
    )
    assert found.terms.descriptor.tolist() == [1, 0, 2, 0]
    assert found.terms.gap.tolist() == [0, 0, 6, 0]
    assert found.energy == pytest.approx(18 + shape)
    assert repr(found) == "Match(energy 19.9238, 3 of 4 nodes on frames 0–2)"
    assert repr(found.terms).startswith("Terms(descriptor 3, time 2,")


def test_an_impossible_match_has_no_terms():
    found = TripletMatcher().match(Chain(**GOOD), Chain(**GOOD).take([0]))
    assert repr(found) == "Match(energy inf, 0 of 4 nodes)"
    with pytest.raises(MotionError, match="Allow dummies"):
        found.terms  # noqa: B018


@pytest.mark.parametrize("scale", [1e-5, 1, 1e8])
@pytest.mark.parametrize("squash", [1, 1e-4, 1e-9])
def test_angles_hold_in_tiny_huge_flat_and_needle_triangles(scale, squash):
    rng, matcher = np.random.default_rng(0), TripletMatcher(window=1, shape_weight=1)
    for _ in range(20):
        positions = rng.normal(size=(2, 3, 4, 3))
        positions[:, :, :2, 1:] *= squash  # flat
        positions[:, 2, 2] = positions[:, 0, 2] + squash * positions[:, 2, 2]  # back where it began
        positions[:, 2, 3] = positions[:, 1, 3] + squash * positions[:, 2, 3]  # nearly at rest
        model, scene = (Chain(np.zeros((3, 1)), scale * corners, range(3)) for corners in positions)
        expected = energy_function(matcher, model, scene)([0, 1, 2])
        assert matcher.pairwise([model], [scene])[0, 0] == pytest.approx(expected, abs=5e-6)
