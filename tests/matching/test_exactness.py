import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.matching.reference import energy_function, enumerated, random_case, random_chain, random_matcher


def close(value):
    return pytest.approx(value, rel=2e-6, abs=2e-6)


def test_energies_and_assignments_equal_enumeration():
    dummies = impossible = 0
    for seed in range(400):
        matcher, model, scene = random_case(seed)
        table, energy = enumerated(matcher, model, scene), energy_function(matcher, model, scene)
        pinned = [value for x, value in table.items() if x[0] == 0 and x[-1] == len(scene) - 1]
        for anchored, least in (False, min(table.values())), (True, min(pinned, default=math.inf)):
            found = matcher.match(model, scene, anchored=anchored)
            assert found.energy == close(least), seed
            if least == math.inf:
                assert (found.assignment == -1).all()
                impossible += 1
                continue
            assert energy(found.assignment) == close(least), seed
            assert sum(found.terms.totals.values()) == close(least), seed
            assert not anchored or (found.assignment[0], found.assignment[-1]) == (0, len(scene) - 1)
            dummies += found.assignment.min() < 0 <= found.assignment.max()
        assert matcher.pairwise([model], [scene])[0, 0] == close(min(table.values())), seed
    assert dummies > 50
    assert impossible > 50


@pytest.mark.parametrize("way", ["match", "anchored", "pairwise"])
def test_an_answer_does_not_depend_on_the_calls_before_it(way):
    def answer(matcher, model, scene):
        if way == "pairwise":
            return matcher.pairwise([model], [scene]).tolist()
        found = matcher.match(model, scene, anchored=way == "anchored")
        return found.energy, found.assignment.tolist()

    rng = np.random.default_rng(0)
    for _ in range(400):  # all of nearly one size, so that they share their tables
        dimensions = rng.integers(3)
        case = random_matcher(rng), *(random_chain(rng, n, dimensions) for n in (4, rng.integers(1, 9)))
        with ThreadPoolExecutor(1) as fresh:
            assert answer(*case) == fresh.submit(answer, *case).result()
