from itertools import combinations, pairwise, product

import numpy as np
import pytest

from gftmocap.recognition.spotting.decoding import Decoder, Trial, best_path, log_succession

ROUTINE = [0, 1, 2, 3, 4]


def scored(labels, scores=0.7):
    """One span after another, each scoring for one class alone."""
    spans = 20 * np.arange(len(labels))[:, None] + [0, 10]
    return spans, np.eye(5)[labels] * np.reshape(scores, (-1, 1))


def trials(orders):
    """In each, one action is faint, and after it comes a false alarm that scores more."""
    made = []
    for fold, order in enumerate(orders):
        spans, scores = scored([*order[:3], order[0], *order[3:]], [0.7, 0.7, 0.25, 0.5, 0.7, 0.7])
        hits = (scores > 0) & (scores != 0.5)
        made.append(Trial(spans, scores, hits, np.array(order), fold))
    return made


@pytest.mark.parametrize("seed", range(10))
def test_the_best_path_is_that_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    spans = rng.integers(8, size=(6, 1)) + np.column_stack([np.zeros(6, int), rng.integers(1, 4, 6)])
    gains, steps = rng.uniform(-0.5, 1, (6, 2)), rng.uniform(-0.8, 0, (3, 3))

    def total(rows, labels):
        taken = gains[list(rows), list(labels)]
        if (taken <= 0).any() or any(spans[a, 1] > spans[b, 0] for a, b in pairwise(rows)):
            return -np.inf
        return taken.sum() + sum(steps[pair] for pair in pairwise([2, *labels, 2]))

    subsets = (rows for n in range(7) for rows in combinations(spans[:, 0].argsort(), n))
    best = max(total(rows, labels) for rows in subsets for labels in product((0, 1), repeat=len(rows)))
    assert total(*best_path(spans, gains, steps)) == pytest.approx(best)


def test_succession_is_smoothed_counts_with_a_start_and_an_end():
    counts = np.array([[1, 1, 0], [0, 0, 1], [1, 0, 0]]) + 1 / 2
    np.testing.assert_allclose(np.exp(log_succession([[0, 0, 1]], 2)), counts / counts.sum(axis=1)[:, None])


@pytest.mark.parametrize(
    ("labels", "scores", "expected"),
    [
        ([0, 1, 2, 0, 3, 4], [0.7, 0.7, 0.2, 0.5, 0.7, 0.7], ROUTINE),
        ([0, 1, 1, 2, 3, 4], 0.7, [0, 1, 1, 2, 3, 4]),
        ([0, 1, 3, 4], 0.7, [0, 1, 3, 4]),
        ([4, 3, 2, 1, 0], 0.6, [4, 3, 2, 1, 0]),
        ([2, 2, 2, 2], 0.6, [2, 2, 2, 2]),
        ([0, 1, 2, 3, 4], 0.1, []),
    ],
)
def test_a_routine_settles_doubts_but_repeats_omissions_and_other_orders_stand(labels, scores, expected):
    decoder = Decoder.fit(trials([ROUTINE] * 5))
    restored = Decoder.from_state(vars(decoder), 5)
    assert restored.choose(*scored(labels, scores))[1].tolist() == expected


def test_no_order_is_learned_unless_asked_for():
    assert Decoder.fit(trials([ROUTINE] * 5), learn_order=False).succession is None


def test_an_order_that_other_subjects_do_not_share_is_not_kept():
    rng = np.random.default_rng(0)
    assert Decoder.fit(trials([rng.permutation(5) for _ in range(5)])).succession is None
