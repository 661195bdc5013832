"""Assessment, live frames and the quality estimators. Peers do only parts of this work."""

import time
from importlib.util import find_spec

import numpy as np
from harness import SCRATCH, Case, command, corpus, main
from sklearn.ensemble import ExtraTreesClassifier

import gftmocap as gm
from gftmocap.synthetic import exercise


def fresh(motions):
    """Copies, which the estimators have not summarised yet."""
    return [motion.replace() for motion in motions]


def extra_trees(train, correct, test):
    def summaries(motions):
        poses = [(m.positions - m.joint("pelvis")[:, None]).reshape(m.n_frames, -1) for m in motions]
        return [np.r_[p.mean(0), p.std(0), p.min(0), p.max(0), np.diff(p, axis=0).std(0)] for p in poses]

    return ExtraTreesClassifier(random_state=0).fit(summaries(train), correct).predict(summaries(test))


def warping_paths(attempt, references):
    """DTW's alignments alone: no cleaning, splitting, angles or band."""
    from dtaidistance import dtw_ndim

    ours, *theirs = (m.positions.reshape(m.n_frames, -1).copy() for m in (attempt, *references))
    return [dtw_ndim.warping_path(ours, other, use_c=True) for other in theirs]


def live_latency():
    """The median and the 99th percentile of a frame, in milliseconds."""
    motion = exercise("knee_lift", repetitions=60, noise_m=0.004)
    assessor, times = gm.quality.LiveAssessor(exercise("knee_lift")), []
    for frame in motion.positions:
        start = time.perf_counter()
        assessor.push(frame)
        times.append(time.perf_counter() - start)
    return 1000 * np.percentile(times, [50, 99])


def cases():
    people = [exercise(style_deg=3, noise_m=0.003, random_state=seed) for seed in range(21)]
    long = exercise(repetitions=240, rate=100, noise_m=0.003)
    band = gm.quality.Reference(people[1:])
    yield Case("assess", "one repetition, one reference", lambda: gm.assess(people[0], people[1]).total)
    yield Case(
        "assess, with its feedback",
        "one repetition, prepared band",
        lambda: gm.assess(people[0], band).feedback,
    )
    peers = {"dtaidistance, alignments only": lambda: warping_paths(people[0], people[1:])}
    peers = peers if find_spec("dtaidistance") else {}
    yield Case(
        "assess", "one repetition, prepared band of 20", lambda: gm.assess(people[0], band).total, peers
    )
    yield Case("assess", "10 min at 100 Hz, 240 repetitions", lambda: gm.assess(long, band).total)
    yield Case(
        "assess_many", "20 attempts, one reference", lambda: gm.quality.assess_many(people[1:], people[0])
    )
    yield Case("Reference", "20 recordings", lambda: gm.quality.Reference(people[1:]))
    for size, motion in (("one repetition", people[0]), ("10 min at 100 Hz", long)):
        yield Case("perturb", size, lambda m=motion: gm.perturb(m, sigma=0.1, less_range=0.2, lean_deg=5))
    assessor = gm.quality.LiveAssessor(band)
    size = "76 frames; a frame: median {:.2f} ms, 99th percentile {:.2f} ms".format(*live_latency())
    yield Case("LiveAssessor.push", size, lambda: [assessor.push(frame) for frame in people[0].positions])

    for name, label, estimator, target in (
        ("ui_prmd", "m01", gm.QualityClassifier(), "correct"),
        ("kimore", "Es1", gm.QualityScorer(), "score"),
    ):
        rows = gm.read_manifest(corpus() / name / "manifest.csv").query(f"label == '{label}'")
        rows.to_csv(SCRATCH / f"{name}.csv", index=False)
        motions, truth = gm.read_many(rows).motions, rows[target].to_numpy()

        def learn(estimator=estimator, motions=motions, truth=truth):
            return estimator.fit(fresh(motions[::2]), truth[::2]).predict(fresh(motions[1::2]))

        trees = {"extra trees on summaries": lambda m=motions, y=truth: extra_trees(m[::2], y[::2], m[1::2])}
        size = f"{len(motions)} recordings of {name}"
        yield Case(
            f"{type(estimator).__name__} fit + predict", size, learn, trees if target == "correct" else {}
        )
        yield Case(
            f"gftmocap train --task {target}",
            size,
            command("train", f"{name}.csv", "--task", target, "-o", name),
        )
        yield Case(
            f"gftmocap evaluate --task {target}", size, command("evaluate", f"{name}.csv", "--task", target)
        )
    every = command("train", corpus() / "ui_prmd/manifest.csv", "--task", "correct", "-o", "every")
    yield Case("gftmocap train --task correct", "2,000 recordings of ui_prmd", every)

    for name, motion in (("reference", people[1]), ("short", people[0]), ("long", long)):
        gm.write(motion, SCRATCH / f"{name}.npz")
    for name, size in (("short", "one repetition"), ("long", "10 min at 100 Hz")):
        yield Case(
            "gftmocap assess", size, command("assess", f"{name}.npz", "-r", "reference.npz", "-o", name)
        )
    yield Case(
        "gftmocap assess --live",
        "one repetition",
        command("assess", "short.npz", "--live", "-r", "reference.npz"),
    )


if __name__ == "__main__":
    main(cases)
