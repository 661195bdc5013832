"""Descriptors, recognition, spotting and their commands, beside MiniRocket and MultiRocket (see rockets.py).

The rockets get prepared clips. So does gftmocap "from clips"; "from recordings" it also repairs and prepares.
"""

import numpy as np
import rockets
from harness import SCRATCH, Case, command, corpus, main
from validate_recognition import MANIFESTS, data, halves, poses

import gftmocap as gm
from gftmocap.features.clips import sample_clips
from gftmocap.learning.subjects import Subjects
from gftmocap.recognition.classifying.spectral_method import SpectralMethod


def _fit_and_predict(name):
    train, (test, *_) = halves(name)
    peers = {}
    if rockets.available():
        motions, labels, subjects = data(name)
        job = poses(motions), labels, gm.recognition.subject_splits(subjects, "odd") * 2
        peers = {peer: rockets.run(peer, *job)[1] for peer in ("MiniRocket", "MultiRocket")}
    model = gm.ActionRecognizer()
    recipe, joints = model.preparation(train[0])
    taught, tested = (sample_clips(list(motions), joints, recipe) for motions in (train[0], test))
    known = (
        np.unique(train[1], return_inverse=True)[1],
        Subjects.of(train[2], train[0]),
        np.arange(len(taught)),
    )

    def from_clips():
        method = SpectralMethod.fit(recipe, model.metric(taught, joints), taught, *known, mirror=True)
        return method.answer(tested, mirror=True)

    size = f"{name}, {len(taught)} + {len(tested)} clips"
    for start, ours in {"recordings": lambda: model.fit(*train).predict(test), "clips": from_clips}.items():
        for peer in peers or [None]:
            beside, target = {peer: peers[peer]} if peer else {}, 2 if peer == "MultiRocket" else None
            yield Case(f"recognition: fit + predict, from {start}", size, ours, beside, target)


def cases():
    for size, repetitions in {"2.5 s": 1, "10 min": 240}.items():
        squats = gm.synthetic.exercise(repetitions=repetitions, noise_m=0.005)
        yield Case("recognition: to_chain", size, lambda m=squats: gm.features.to_chain(m))
        yield Case("recognition: align", size, lambda m=squats: gm.recognition.align(m.crop(0, 2.5), m))
    for name in "MSR", "UTKinect":
        yield from _fit_and_predict(name)
    train, (test, *_) = halves("MSR")
    model, paper = gm.ActionRecognizer().fit(*train), gm.ActionRecognizer(preset="celiktutan2013")
    yield Case("recognition: the paper's fit + predict", "MSR", lambda: paper.fit(*train).predict(test))
    yield Case("recognition: recognize", "1 clip, 284 examples", lambda: model.recognize(test[:1]))
    yield Case("recognition: explain", "1 clip, 284 examples", lambda: model.explain(test[0]))
    yield Case("recognition: rank_clips", "284 clips", lambda: gm.recognition.rank_clips(test[0], train[0]))
    yield Case("recognition: evaluate", "MSR, 5 folds", lambda: gm.recognition.evaluate(*data("MSR")))
    yield Case("recognition: save", "284 examples", lambda: gm.save(model, SCRATCH / "actions.npz"))
    gm.save(model, SCRATCH / "actions.npz")
    yield Case("recognition: load", "284 examples", lambda: gm.load(SCRATCH / "actions.npz"))

    segments = gm.read_manifest(corpus() / MANIFESTS["UTKinect"])
    uncut = {path: gm.read(path) for path in segments["path"].unique()}
    first = next(iter(uncut.values()))
    located = gm.ActionRecognizer().fit_uncut(uncut, segments)
    scanned = gm.ActionRecognizer().fit(*data("UTKinect"))
    yield Case("recognition: fit_uncut", "20 recordings", lambda: located.fit_uncut(uncut, segments))
    yield Case("recognition: spot, trained uncut", "35 s", lambda: located.spot(first))
    yield Case("recognition: spot, trained on clips", "35 s", lambda: scanned.spot(first))

    msr = corpus() / MANIFESTS["MSR"]
    walks = corpus() / "c3d/cmu/07_01.c3d", corpus() / "cmu/subjects/105/105_29.amc"
    yield Case("gftmocap match", "2.6 s in 18 s", command("match", *walks))
    yield Case("gftmocap train", "MSR", command("train", msr))
    yield Case("gftmocap recognize", "1 clip", command("recognize", "actions.npz", test[0].name))
    yield Case("gftmocap recognize", "MSR", command("recognize", "actions.npz", msr))
    yield Case("gftmocap evaluate", "MSR, odd", command("evaluate", msr, "--split", "odd"))


if __name__ == "__main__":
    main(cases)
