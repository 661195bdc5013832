"""Cleaning, the study and the demo."""

from functools import partial

import numpy as np
from harness import SCRATCH, Case, command, corpus, main, released

import gftmocap as gm


def cases():
    for size, seconds in (("6 s", 6), ("10 min", 600)):
        walk = gm.synthetic.walk(duration_s=seconds, noise_m=0.002)
        lost = np.random.default_rng(0).random((*walk.positions.shape[:2], 1)) < 0.002
        gappy = walk.replace(positions=np.where(lost, np.nan, walk.positions))
        yield Case("clean", size, partial(gm.preprocess.clean, gappy))
        yield Case("resample", size, partial(gm.preprocess.resample, walk, 30))
    motions, table = gm.synthetic.walking_cohort()
    manifest = corpus() / "pathological_gait" / "manifest.csv"
    for size, recordings, by in (
        ("32 walks", gm.io.Recordings(motions, table), "group"),
        ("480 walks", gm.read_many(manifest), "label"),
    ):
        study = partial(gm.study.run_study, recordings, by=by)
        yield Case("run_study", size, study)
        yield Case("write_study", size, partial(gm.report.write_study, study(), SCRATCH / "report"))
    yield Case("gftmocap study", "1 walk", command("study", corpus() / "c3d" / "cmu" / "07_01.c3d"))
    words = ("study", manifest, "--by", "label")
    for name, more in (("gftmocap study", ()), ("gftmocap study --jobs 1", ("--jobs", 1))):
        yield Case(name, "480 walks", command(*words, *more), released(*words, "-o", "study-0.1.0"), 2)
    yield Case("gftmocap demo", "generated", command("demo"))


if __name__ == "__main__":
    main(cases)
