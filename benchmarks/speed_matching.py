"""The matcher beside dynamic time warping, which solves an easier problem: no triplets and no dummies.

Every row but the last two runs on one thread, on descriptors of MSR Action3D unless it says otherwise. aeon
needs an environment of its own: name that Python in GFTMOCAP_AEON_PYTHON.
"""

import os
import subprocess
import timeit
from dataclasses import replace
from functools import partial

import numpy as np
from dtaidistance import dtw_cc, dtw_ndim
from harness import SCRATCH, Case, corpus, main
from tslearn.metrics import cdist_dtw

import gftmocap as gm
from gftmocap.features.clips import sample_clips
from gftmocap.matching import Chain, TripletMatcher
from gftmocap.recognition.classifying.paper_method import tuned_matcher

AEON = """
import sys, numpy as np
from aeon.distances import dtw_pairwise_distance
for line in sys.stdin:
    path, repeats = line.rsplit(maxsplit=1)
    if path != globals().get("loaded"):
        loaded, (models, scenes) = path, np.load(path).values()
    for _ in range(int(repeats)):
        dtw_pairwise_distance(models, scenes)
    print(flush=True)
"""


class Aeon:
    """aeon's DTW in its own process, in float32, where it is fastest."""

    def __init__(self, python):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process, self.jobs = subprocess.Popen([python, "-Wignore", "-c", AEON], text=True, **pipes), 0

    def peer(self, models, scenes, repeats):
        self.jobs += 1
        path = SCRATCH / f"aeon{self.jobs}.npz"
        np.savez(
            path, *(np.ascontiguousarray(side.transpose(0, 2, 1), np.float32) for side in (models, scenes))
        )

        def work():
            print(path, repeats, file=self.process.stdin, flush=True)
            if not self.process.stdout.readline():
                raise RuntimeError("aeon stopped.")

        if self.jobs == 1:
            work()  # aeon compiles on its first call
        return work


def repeated(work, repeats):
    return lambda: [work() for _ in range(repeats)]


def contenders(peers):
    """The peers that could be the fastest, by one run each, so that little time goes to the others."""
    times = {name: timeit.timeit(work, number=1) for name, work in peers.items()}
    return {name: work for name, work in peers.items() if times[name] < 1.5 * min(times.values())}


def dtw_peers(models, scenes, aeon, repeats=1):
    models, scenes = (np.array([chain.descriptors for chain in side]) for side in (models, scenes))
    block = (0, len(models)), (len(models), len(models) + len(scenes))
    matrix = partial(dtw_ndim.distance_matrix, [*models, *scenes], block=block, compact=True, use_c=True)
    peers = {
        "dtaidistance": matrix,
        "dtaidistance, pruning": partial(matrix, use_pruning=True),
        "tslearn": partial(cdist_dtw, models, scenes),
    }
    cdist_dtw(models[:1], scenes[:1])  # it compiles on its first call
    peers = {name: repeated(work, repeats) for name, work in peers.items()}
    return peers | ({"aeon": aeon.peer(models, scenes, repeats)} if aeon else {})


def abandoning_search(models, scenes):
    """dtaidistance's nearest neighbour: each pair is given up once it passes the best so far."""
    models = [np.array(chain.descriptors) for chain in models]
    for scene in (np.array(chain.descriptors) for chain in scenes):
        best = 0  # no limit
        for model in models:
            found = dtw_cc.distance_ndim(model, scene, max_dist=best)
            best = min(best or found, found)


def paper_sized(motions, nodes, descriptors):
    """Chains without gaps, with time as phase."""
    bodies = (gm.features.prepare(motion) for motion in motions)
    chains = (gm.features.build_chain(body, descriptors(body), n_nodes=nodes) for body in bodies)
    phase = np.linspace(0, 1, nodes)
    return [Chain(chain.descriptors, chain.positions, phase) for chain in chains if len(chain) == nodes]


def angles_and_distances(body):
    """The paper's 29 angles and 210 distances."""
    once = gm.features.distance_descriptors(body) / 2**0.5
    return np.hstack([gm.features.paper_angles(body), once, once])


def coordinates(body):
    return body.positions.reshape(-1, 45)


def noise(count, nodes, seed):
    rng, phase = np.random.default_rng(seed), np.linspace(0, 1, nodes)
    return [
        Chain(rng.normal(size=(nodes, 239)), rng.normal(size=(nodes, 15, 3)), phase) for _ in range(count)
    ]


def pairwise_cases(train, test, aeon):
    """The shape term is on and dummies are allowed, at the weights that the paper's preset finds."""

    def case(size, models, scenes, target=None, repeats=1, **settings):
        matcher = replace(tuned_matcher(models, scenes * len(models), random_state=0), **settings)
        ours = repeated(partial(matcher.pairwise, models, scenes, threads=1), repeats)
        size = f"{len(models) * len(scenes) * repeats} pairs, {size}"
        return Case("pairwise", size, ours, contenders(dtw_peers(models, scenes, aeon, repeats)), target)

    models, scenes = (
        paper_sized(train, 20, angles_and_distances),
        paper_sized(test[::8], 40, angles_and_distances),
    )
    yield case("20 × 40 nodes, 239 dimensions, window 4", models, scenes, target=6)
    models, scenes = models[::2], scenes[::2]
    yield case("the same without dummies", models, scenes, dummy_cost=np.inf)
    yield case("the same without the shape term", models, scenes, shape_weight=0)
    yield case("window 8", models, scenes, target=2.5, window=8)
    yield case("window 16", models, scenes[::4], window=16)
    yield case("one at a time", models[:1], scenes[:1], repeats=100)
    yield case("white noise, which the bounds prune least", noise(140, 20, 0), noise(16, 40, 1))
    plain = paper_sized(train[::2], 20, coordinates), paper_sized(test[::16], 40, coordinates)
    yield case("45 dimensions", *plain, target=1)
    long = (
        paper_sized(train[::10], 100, angles_and_distances),
        paper_sized(test[::100], 300, angles_and_distances),
    )
    yield case("100 × 300 nodes", *long)
    matcher, pair = TripletMatcher(), (models[0], scenes[0])
    path = partial(dtw_ndim.warping_path, *(np.array(chain.descriptors) for chain in pair), use_c=True)
    size = "20 × 40 nodes, with the assignment"
    yield Case("match", size, partial(matcher.match, *pair), {"dtaidistance": path}, 2)


def nearest_cases(matcher, models, scenes, aeon):
    """The recogniser's own descriptors and weights."""
    size = f"{len(scenes)} clips in {len(models)}"
    peers = {"dtaidistance, abandoning": partial(abandoning_search, models, scenes)}
    peers = contenders(peers | dtw_peers(models, scenes, aeon))
    yield Case("nearest", size, partial(matcher.nearest, models, scenes, threads=1), peers, 10)
    for note, variant in ("", matcher), (", shape weight 0.004", replace(matcher, shape_weight=0.004)):
        ours, whole = (partial(way, models, scenes, threads=1) for way in (variant.nearest, variant.pairwise))
        table, (indices, energies) = whole() / len(models[0]), ours()
        assert (indices == table.argmin(axis=0)).all()
        assert (energies == table.min(axis=0)).all()
        yield Case("nearest", size + note, ours, {"our pairwise": whole}, 3)


def recogniser_cases(matcher, models, scenes, aeon):
    """The recogniser's short chains. A ratio of 1 to ten runs on a tenth means linear time."""
    size = (
        f"{len(models) * len(scenes)} pairs, {len(models[0])} × {len(scenes[0])} nodes, as in the recogniser"
    )
    ours = partial(matcher.pairwise, models, scenes, threads=1)
    yield Case("pairwise", size, ours, contenders(dtw_peers(models, scenes, aeon)))
    many, library = (scenes * 40)[:10_000], (models * 4)[:1000]
    ours, tenth = (partial(matcher.pairwise, library, part, threads=1) for part in (many, many[:1000]))
    yield Case("pairwise", "10,000 clips against 1,000 models", ours, {"10 × a tenth": repeated(tenth, 10)})


def scale_cases(matcher, models, scenes):
    shaped, model = replace(matcher, shape_weight=0.004, dummy_cost=1.5), models[0]
    stream, frame = shaped.stream(model), (scenes[0].descriptors[0], scenes[0].positions[0], 0.0)
    yield Case("stream", "one frame", partial(stream.push, *frame))
    picks = np.arange(1_000_000) % sum(map(len, scenes))
    rows = np.vstack([scene.descriptors[:, :45] for scene in scenes])
    poses = np.vstack([scene.positions for scene in scenes])
    long = Chain(rows[picks], poses[picks], np.arange(len(picks)) / 31)
    model, tenth = Chain(model.descriptors[:, :45], model.positions, model.times), long.take(slice(100_000))
    peer = {"10 × a tenth": repeated(partial(shaped.match, model, tenth), 10)}
    yield Case("match", "a million frames, 45 dimensions", partial(shaped.match, model, long), peer)
    yield Case("scan", "100,000 frames, 45 dimensions", partial(shaped.scan, model, tenth))
    del long, tenth
    for note, variant in ("", matcher), (", with the shape term", shaped):
        two, one = (partial(variant.pairwise, models, scenes, threads=count) for count in (2, 1))
        yield Case(
            "two threads", f"{len(scenes)} clips against {len(models)}{note}", two, {"one thread": one}, 1.8
        )


def cases():
    python = os.environ.get("GFTMOCAP_AEON_PYTHON")
    aeon = Aeon(python) if python else None
    recordings = gm.read_many(gm.read_manifest(corpus() / "msr_action3d/manifest.csv"))
    odd = recordings.table.subject.str.extract(r"(\d+)", expand=False).astype(int).to_numpy() % 2 == 1
    train, test = ([recordings.motions[row] for row in np.flatnonzero(side)] for side in (odd, ~odd))
    yield from pairwise_cases(train, test, aeon)

    joints = gm.skeleton.STANDARD_JOINTS
    clips = [sample_clips(side, joints) for side in (train, test)]
    metric = gm.ActionRecognizer().metric(clips[0], joints)
    yield from recogniser_cases(
        metric.matcher, *(metric.chains(clips[side], 2)[side] for side in (0, 1)), aeon
    )
    with_positions = replace(metric, matcher=TripletMatcher())
    models, scenes = (with_positions.chains(clips[side])[side] for side in (0, 1))
    yield from nearest_cases(metric.matcher, models, scenes, aeon)
    yield from scale_cases(metric.matcher, models, scenes)


if __name__ == "__main__":
    main(cases)
