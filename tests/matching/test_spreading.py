import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

from gftmocap import parallel
from gftmocap.matching import TripletMatcher, search, spreading
from tests.matching.reference import random_chain

MATCHER = TripletMatcher(dummy_cost=2, gap_cost=0.5)


@pytest.fixture
def chains(monkeypatch):
    monkeypatch.setattr(spreading, "_WORTH_THREADS", 0)
    rng = np.random.default_rng(0)
    return [[random_chain(rng, rng.integers(1, most)) for _ in range(40)] for most in (20, 60)]


def test_threads_change_no_answer(chains, monkeypatch):
    alone = MATCHER.pairwise(*chains, threads=1), *MATCHER.nearest(*chains, k=2, threads=1)
    energies, together, met = search.energies, threading.Barrier(3, timeout=60), threading.Event()

    def meeting(*given):
        if not met.is_set():
            together.wait()  # passes only with three chunks under way at once
            met.set()
        return energies(*given)

    monkeypatch.setattr(search, "energies", meeting)
    spread = MATCHER.pairwise(*chains, threads=3), *MATCHER.nearest(*chains, k=2, threads=3)
    np.testing.assert_equal(spread, alone)
    with pytest.raises(ValueError, match="threads must be"):
        MATCHER.pairwise(*chains, threads=0)


def test_the_default_threads_respect_the_limits_of_a_process_pool(monkeypatch):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert spreading.usable_threads() == 1
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    assert spreading.usable_threads() == 3


PLAIN_WORKER = """
import pickle, sys
from gftmocap.matching import lanes, search
scenes, library = pickle.load(sys.stdin.buffer)
assert lanes.LANES == 8
answers = search.energies(scenes, library).T, *search.nearest(scenes, library, 2, True)
pickle.dump(answers, sys.stdout.buffer)
"""


def test_a_worker_with_the_plainest_processor_gives_the_same_answers(chains):
    models, scenes = chains
    library = MATCHER._library(models, scenes)
    indices, energies = search.nearest(scenes, library, 2, True)
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CPU_FEATURES"}
    done = subprocess.run(
        [sys.executable, "-c", PLAIN_WORKER],
        input=pickle.dumps((scenes, library)),
        env=environment | {"NUMBA_CPU_NAME": "generic"},
        capture_output=True,
        check=True,
    )
    for theirs, ours in zip(
        pickle.loads(done.stdout), (MATCHER.pairwise(*chains), indices, energies), strict=True
    ):
        np.testing.assert_allclose(theirs, ours, rtol=2e-6)


def test_a_cluster_gives_the_local_answers_though_a_worker_stops(chains, cluster):
    local = MATCHER.pairwise(*chains), MATCHER.nearest(*chains)
    workers_seen = []

    def stopping(results, total, description):
        for done, result in enumerate(results):
            if done == 2:
                workers_seen.append(len(cluster.scheduler.workers))
                if len(workers_seen) == 2:
                    cluster.sync(next(iter(cluster.workers.values())).close)
            yield result

    with parallel.workers(scheduler=cluster.scheduler_address), parallel.progress(stopping):
        whole = MATCHER.pairwise(*chains)
        interrupted = MATCHER.pairwise(*chains)
        nearest = MATCHER.nearest(*chains)
    assert workers_seen == [2, 2, 1]
    np.testing.assert_equal((whole, interrupted, nearest), (local[0], *local))
