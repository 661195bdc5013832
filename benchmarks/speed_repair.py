"""Repair: the short clips that it meets before every analysis, a minute of markers, and long recordings."""

import numpy as np
from harness import Case, corpus, main

import gftmocap as gm


def markers(seconds):
    """50 markers at 100 Hz, which ride on a generated walker's bones."""
    walk = gm.synthetic.walk(duration_s=seconds, treadmill=True)
    rng, bones = np.random.default_rng(0), gm.skeleton.bones(walk.joints)
    ends = np.array([walk.indices(bones[i % len(bones)]) for i in range(50)])
    along = rng.random((50, 1))
    paths = along * walk.positions[:, ends[:, 0]] + (1 - along) * walk.positions[:, ends[:, 1]]
    paths += rng.normal(0, 0.03, (50, 3)) + rng.normal(0, 0.0003, paths.shape)
    return gm.Motion(paths, [f"{'LR'[i % 2]}M{i // 2}" for i in range(50)], walk.rate)


def damaged(motion):
    """A gap of 0.5 s in every second, and a jump of 0.2 s in every other."""
    positions, rng = motion.positions.copy(), np.random.default_rng(0)
    for start in range(20, motion.n_frames - 100, 100):
        lost, jumping = rng.choice(len(motion.joints), 2, replace=False)
        positions[start : start + 50, lost] = np.nan
        positions[start + 60 : start + 80, jumping] += 0.1 * (start % 200 < 100)
    return motion.replace(positions=positions)


def cases():
    for seconds, size in ((1, "100 frames"), (5, "500 frames"), (3600, "an hour at 100 Hz")):
        walk = gm.synthetic.walk(duration_s=seconds, treadmill=True, noise_m=0.0005)
        yield Case("repair, 19 clean joints", size, lambda walk=walk: gm.repair(walk))
    for seconds, size in ((60, "a minute at 100 Hz"), (600, "ten minutes")):
        clean = markers(seconds)
        yield Case("repair, 50 clean markers", size, lambda m=clean: gm.repair(m))
        yield Case("repair, 50 markers, 90 faults a minute", size, lambda m=damaged(clean): gm.repair(m))  # noqa: B008
    for name in ("msr_action3d", "ui_prmd", "pathological_gait", "kimore"):
        clips = gm.read_many(
            gm.read_manifest(corpus() / name / "manifest.csv").sample(100, random_state=0)
        ).motions
        yield Case("repair", f"100 clips of {name}", lambda clips=clips: [gm.repair(clip) for clip in clips])


if __name__ == "__main__":
    main(cases)
