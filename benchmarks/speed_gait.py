"""Gait events and the whole analysis, beside gaitkit's marker-based detectors where it is installed."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
from harness import SCRATCH, Case, command, corpus, main, released

import gftmocap as gm

KINECT_WALK = "pathological_gait/human10_antalgic1_SkeletonData3.csv"
PEER_METHODS = ("zeni", "ghoussayni", "oconnor", "hreljac") if find_spec("gaitkit") else ()


def peer_detector(motion, method):
    """gaitkit's detection as a call, with its input built beforehand: z up, in millimetres."""
    import gaitkit
    from gaitkit._core import _dicts_to_angle_frames

    points = np.nan_to_num(1000 * motion.positions[..., [2, 0, 1]]).tolist()
    frames = [
        {"frame_index": index, "landmark_positions": dict(zip(motion.joints, frame, strict=True))}
        for index, frame in enumerate(points)
    ]
    ready = _dicts_to_angle_frames(frames)
    return lambda: gaitkit.detect(ready, method=method, fps=motion.rate)


def with_tables(motion):
    analysis = gm.gait.analyse_gait(motion)
    return analysis.cycles, analysis.spectrum, analysis.waveforms, analysis.asymmetry_split, analysis.features


def cases():
    for size, seconds in (("6 s at 100 Hz", 6), ("10 min of treadmill at 100 Hz", 600)):
        walk = gm.synthetic.walk(duration_s=seconds, treadmill=seconds > 6, noise_m=0.0005).replace(events=())
        peers = {f"gaitkit {method}": peer_detector(walk, method) for method in PEER_METHODS}
        yield Case("detect_events", size, lambda walk=walk: gm.detect_events(walk), peers, 2)
        yield Case("gait_asymmetry", size, lambda walk=walk: gm.gait_asymmetry(walk))
        yield Case("analyse_gait, with its tables", size, lambda walk=walk: with_tables(walk))
        gm.write(walk, path := SCRATCH / f"walk{seconds}.npz")
        yield Case("gftmocap gait", size, command("gait", path))
        yield Case("gftmocap gait -o", size, command("gait", path, "-o", f"gait{seconds}"))

    for size, trial in (("a C3D walk", "c3d/cmu/07_01.c3d"), ("a Kinect walk", KINECT_WALK)):
        words = ("gait", corpus() / trial, "-o")
        yield Case("gftmocap gait -o", size, command(*words, "trial"), released(*words, "trial-0.1.0"), 2)
    hour = gm.synthetic.walk(duration_s=3600, treadmill=True, noise_m=0.0005).replace(events=())
    gm.write(hour, path := SCRATCH / "hour.npz")
    yield Case("gftmocap gait", "an hour at 100 Hz", command("gait", path))

    walks = gm.read_many(corpus() / "pathological_gait/manifest.csv").motions
    yield Case("analyse_gait", "480 Kinect walks", lambda: [gm.gait.analyse_gait(walk) for walk in walks])
    names = gm.gait.analyse_gait(walks[0]).features.index
    for count in (50, 50_000):
        features = pd.DataFrame(np.random.default_rng(0).normal(size=(count, len(names))), columns=names)
        normal = np.arange(count) % 2 == 0
        yield Case(
            "gait_deviation", f"{count:,} trials", lambda f=features, n=normal: gm.gait.gait_deviation(f, n)
        )


if __name__ == "__main__":
    main(cases)
