import math
from dataclasses import replace

import numpy as np
import pytest

from gftmocap.errors import MotionError
from gftmocap.matching import Chain, TripletMatcher, alignment, search
from tests.matching.reference import random_chain, random_matcher


def family(rng, count, lengths, dimensions=40, joints=3, noise=0.3):
    """Chains that follow one of three paths, so that bounds have something to rule out."""
    paths = np.random.default_rng(1).normal(size=(3, 100, dimensions + 3 * joints)).cumsum(axis=1) / 4
    chains = []
    for _ in range(count):
        at = np.sort(rng.choice(100, rng.integers(*lengths), replace=False))
        rows = paths[rng.integers(3), at] + noise * rng.normal(size=(len(at), paths.shape[2]))
        chains.append(Chain(rows[:, :dimensions], rows[:, dimensions:].reshape(len(at), joints, 3), at / 30))
    return chains


def unpruned(matcher, model, scene):
    """A scan uses no bound and no band. Only the match that is all dummies ends on no frame."""
    all_dummies = len(model) * matcher.dummy_cost + sum([matcher.gap_cost] * (len(model) - 2))
    return min(matcher.scan(model, scene).energies.min(), all_dummies)


def assert_nearest_agrees(matcher, models, scenes):
    table = matcher.pairwise(models, scenes).T / [len(model) for model in models]
    ranked = table.argsort(axis=1, kind="stable")
    for k, expected in (None, ranked[:, 0]), (3, ranked[:, :3]):
        indices, energies = matcher.nearest(models, scenes, k=k)
        np.testing.assert_array_equal(indices, expected)
        np.testing.assert_array_equal(energies.T, table[np.arange(len(scenes)), expected.T])


@pytest.mark.parametrize("seed", range(24))
def test_pruned_energies_equal_those_of_the_full_programme(seed):
    rng = np.random.default_rng(seed)
    matcher = replace(
        random_matcher(rng), window=int(rng.choice([1, 2, 4, 5, 9])), shape_weight=[0, 0.01, 0.3, 5][seed % 4]
    )
    options = {"dimensions": rng.integers(1, 9), "joints": rng.integers(1, 17)}
    models, scenes = family(rng, 8, (1, 30), **options), family(rng, 4, (1, 70), **options)
    full = np.array([[unpruned(matcher, model, scene) for scene in scenes] for model in models])
    np.testing.assert_allclose(matcher.pairwise(models, scenes), full, rtol=2e-6)
    for model, energies in zip(models, full, strict=True):
        for scene, energy in zip(scenes, energies, strict=True):
            found = matcher.match(model, scene)
            assert found.energy == pytest.approx(energy, rel=2e-6)
            assert energy == math.inf or sum(found.terms.totals.values()) == pytest.approx(energy, rel=2e-6)


@pytest.mark.parametrize("anchored", [False, True])
def test_a_match_without_room_for_the_bounds_is_the_same(monkeypatch, anchored):
    rng, matcher = np.random.default_rng(0), TripletMatcher(shape_weight=0.3, dummy_cost=3, gap_cost=1)
    (model,), (scene,) = family(rng, 1, (25, 26)), family(rng, 1, (60, 61))
    pruned = matcher.match(model, scene, anchored=anchored)
    needed = matcher._library([model], []).plan(len(scene), bounded=False, traced=True).bytes
    monkeypatch.setattr(alignment, "MOST_BYTES", needed)
    full = matcher.match(model, scene, anchored=anchored)
    assert full.energy == pruned.energy < math.inf
    assert full.assignment.tolist() == pruned.assignment.tolist()


@pytest.mark.parametrize("seed", range(24))
def test_nearest_gives_the_answers_of_pairwise(seed):
    rng = np.random.default_rng(seed)
    options = {"dimensions": [2, 23, 24, 60][seed % 4], "noise": rng.choice([0, 0.3])}
    models = family(rng, 30, (1 + seed % 3 * 5, 25), **options)
    scenes = family(rng, 8, (1, 50), **options) + models[:3]
    assert_nearest_agrees(random_matcher(rng), models + models[:10], scenes)  # with exact ties


def test_nearest_in_scenes_of_several_tiles():
    rng = np.random.default_rng(0)
    models, scenes = (
        [random_chain(rng, nodes) for _ in range(count)] for count, nodes in ((70, 6), (3, 700))
    )
    assert_nearest_agrees(TripletMatcher(dummy_cost=1.5), models, scenes)


def test_nearest_prunes(monkeypatch):
    rng, tables, energies = np.random.default_rng(0), [], search.energies
    monkeypatch.setattr(search, "energies", lambda *given: tables.append(energies(*given)) or tables[-1])
    TripletMatcher(time_weight=0.1).nearest(family(rng, 90, (10, 12)), family(rng, 5, (30, 40)))
    assert np.isfinite(tables[0]).mean() < 0.25


def test_nearest_ranks_by_energy_per_node():
    def level(value, nodes):
        return Chain(np.full((nodes, 1), value), np.zeros((nodes, 1, 3)), np.arange(nodes))

    models, matcher = [level(3, 2), level(2, 8), level(0, 11)], TripletMatcher()
    assert matcher.pairwise(models, [level(0, 10)]).tolist() == [[6], [16], [math.inf]]
    indices, energies = matcher.nearest(models, [level(0, 10), level(0, 1)])
    assert (indices.tolist(), energies.tolist()) == ([1, 0], [2, math.inf])


@pytest.mark.parametrize("offset", [0, 1e7])
def test_a_chain_is_exactly_nothing_from_itself_wherever_it_lies(offset):
    near = family(np.random.default_rng(0), 20, (5, 30))
    far = [
        Chain(chain.descriptors + offset, chain.positions + offset, chain.times + offset) for chain in near
    ]
    matcher = TripletMatcher(dummy_cost=9)
    table = matcher.pairwise(far, far)
    assert not table.diagonal().any()
    np.testing.assert_allclose(table, matcher.pairwise(near, near), rtol=1e-5)
    assert matcher.nearest(far, far)[0].tolist() == list(range(20))


def test_pairs_too_large_to_table_are_scanned(monkeypatch):
    rng = np.random.default_rng(0)
    models, scenes = family(rng, 4, (1, 30)), family(rng, 2, (10, 60))
    for matcher in TripletMatcher(), TripletMatcher(dummy_cost=0.1), TripletMatcher(dummy_cost=5, gap_cost=1):
        expected = matcher.pairwise(models, scenes)
        with monkeypatch.context() as patch:
            patch.setattr(search, "MOST_BYTES", 0)
            np.testing.assert_allclose(matcher.pairwise(models, scenes), expected, rtol=2e-6)


def test_empty_lists():
    chains, matcher = family(np.random.default_rng(0), 2, (3, 5)), TripletMatcher()
    assert matcher.pairwise([], chains).shape == (0, 2)
    assert matcher.pairwise(iter(chains), []).shape == (2, 0)
    assert [part.shape for part in matcher.nearest(chains, [])] == [(0,), (0,)]
    for models, k in ([], None), (chains, 0), (chains, 3), (chains, 1.5):
        with pytest.raises(MotionError, match="Cannot choose"):
            matcher.nearest(models, chains, k=k)


def test_a_limit_guessed_from_pairs_without_any_excess_still_ends_in_the_least_energy():
    matcher = TripletMatcher(shape_weight=0.3, dummy_cost=20, gap_cost=1.5)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        triangleless, model, scene = (random_chain(rng, nodes) for nodes in (2, 7, 14))
        found = matcher.pairwise([triangleless] * 100 + [model], [scene])[-1, 0]
        assert found == pytest.approx(unpruned(matcher, model, scene), rel=2e-6)
