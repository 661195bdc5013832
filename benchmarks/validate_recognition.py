"""Every figure in docs/validation/recognition.md: name parts to run only those.

The parts are accuracy, peers, ablation, preset, robustness, unknown, spotting, views and patients.
Figures are in per cent.
"""

import re
import sys
from dataclasses import replace
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import rockets
from harness import corpus
from scipy.ndimage import gaussian_filter1d

import gftmocap as gm
from gftmocap.features.clips import sample_clips
from gftmocap.learning.subjects import Subjects
from gftmocap.quality.faults import ARMS_AND_LEGS
from gftmocap.recognition import evaluate, subject_splits
from gftmocap.recognition.classifying.comparing import DEFAULT_MATCHER, Templates
from gftmocap.recognition.classifying.mirroring import likeness, remoteness
from gftmocap.recognition.classifying.paper_method import PAPER
from gftmocap.recognition.classifying.regression import Regression
from gftmocap.recognition.evaluation.reproduction import ACTION_SETS, action_numbers
from gftmocap.skeleton import LIMBS, LOWER_BODY_JOINTS, STANDARD_JOINTS

MANIFESTS = {
    "MSR": "msr_action3d/manifest.csv",
    "UTKinect": "utkinect/actionLabel.txt",
    "UI-PRMD": "ui_prmd/manifest.csv",
    "gaits": "pathological_gait/manifest.csv",
    "KIMORE": "kimore/manifest.csv",
    "N-UCLA": "nucla/manifest.csv",
}
TIMES = ["start_s", "end_s"]
IRDS_DEVELOPMENT = ("201", "205", "209", "213", "217")
PEER_SPLITS = "random:5"
ABLATED = {"MSR": "odd", "UTKinect": "loso", "gaits": "odd", "N-UCLA": "odd"}


@cache
def data(name):
    """Motions, labels and subjects, as arrays."""
    if name in ACTION_SETS:
        rows = np.isin(action_numbers(data("MSR")[1]), ACTION_SETS[name])
        return tuple(column[rows] for column in data("MSR"))
    table = gm.read_manifest(corpus() / MANIFESTS[name])
    read = gm.read_many(table[table["correct"] == 1] if "correct" in table else table)
    return np.array(read.motions), read.table["label"].to_numpy(str), read.table["subject"].to_numpy(str)


def noisy(motions, sigma):
    return [
        gm.perturb(m, limbs=ARMS_AND_LEGS[i % 4], sigma=sigma, random_state=i) for i, m in enumerate(motions)
    ]


def halves(name):
    """The odd subjects' motions, labels and subjects, and the even subjects'."""
    (split,) = subject_splits(data(name)[2], "odd")
    return [[column[rows] for column in data(name)] for rows in split]


def show(name, *shares):
    print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |", flush=True)


def even_subjects(table):
    """The rows of subjects outside the development half."""
    odd = {subject for subject in table["subject"] if int(re.findall(r"\d+", subject)[-1]) % 2}
    return table[~table["subject"].isin(odd)]


def accuracy():
    def test(name, split):
        result = evaluate(*data(name), split=split)
        even = gm.recognition.Evaluation(even_subjects(result.predictions)).accuracy
        answers = len(result.predictions)
        title = f"{name}, {split}, {round(result.accuracy * answers)} of {answers}"
        show(title, result.accuracy, result.summary["low"], result.summary["high"], even)
        return result.accuracy, even

    print("| Test | Accuracy | Low | High | Even subjects alone |")
    test("MSR", "odd")
    test("MSR", "random")
    subsets = [test(name, "random") for name in ACTION_SETS]
    show("mean of the three: accuracy, and even subjects alone", *np.mean(subsets, axis=0))
    test("UTKinect", "loso")
    test("UI-PRMD", "loso")
    test("UI-PRMD", "odd")
    test("gaits", "loso")
    test("KIMORE", "kfold")
    test("N-UCLA", "odd")
    train, (motions, labels, _) = halves("UI-PRMD")
    model = gm.ActionRecognizer().fit(*train)
    for sigma in gm.recognition.NOISE_LEVELS:
        show(f"UI-PRMD, odd, σ = {sigma:g}", model.score(noisy(motions, sigma), labels))


def poses(motions):
    """What the peers get: the same clips' positions, already smoothed, turned and on the standard body."""
    return sample_clips(list(motions), STANDARD_JOINTS)[:, :, 0, :-1].reshape(len(motions), -1, 45)


def peers():
    from dtaidistance import dtw_ndim

    def compare(name, series, labels, splits, ours):
        warps = dtw_ndim.distance_matrix_fast(series, parallel=False)
        answers = [[labels[train][warps[np.ix_(test, train)].argmin(axis=1)] for train, test in splits]]
        if rockets.available():
            answers.append(rockets.run("MultiRocket", series, labels, splits)[0])
        truth = np.concatenate([labels[test] for _, test in splits])
        show(name, ours, *(np.mean(np.concatenate(answer) == truth) for answer in answers))

    print("| Test | gftmocap | DTW nearest neighbour | MultiRocket |")
    tests = [("MSR", "odd"), *((name, PEER_SPLITS) for name in ("MSR", *ACTION_SETS))]
    for name, split in [*tests, ("UTKinect", "loso"), ("UI-PRMD", "odd")]:
        motions, labels, subjects = data(name)
        ours = evaluate(motions, labels, subjects, split=split).accuracy
        compare(f"{name}, {split}", poses(motions), labels, subject_splits(subjects, split), ours)
    train, (motions, labels, _) = halves("UI-PRMD")
    tested, rows = noisy(motions, 1.0), np.split(np.arange(len(train[0]) + len(motions)), [len(train[0])])
    ours = gm.ActionRecognizer().fit(*train).score(tested, labels)
    compare("UI-PRMD, odd, σ = 1", poses([*train[0], *tested]), np.r_[train[1], labels], [rows], ours)


def ablation():
    print(f"| Variant | {' | '.join(ABLATED)} |")
    default = gm.ActionRecognizer()
    alone = ("default", "angles", "distances", "positions", "bilateral", "pca")
    variants = gm.recognition.feature_variants(default, alone) | {
        "positions for Fourier features": gm.ActionRecognizer(features=("positions", "spans")),
        "no shape": gm.ActionRecognizer(features="fourier"),
        "no limbs or hands": gm.ActionRecognizer(limbs=False),
        "no time term": gm.ActionRecognizer(matcher=replace(DEFAULT_MATCHER, time_weight=0)),
        "with the shape term": gm.ActionRecognizer(matcher=replace(DEFAULT_MATCHER, shape_weight=0.004)),
        "no mirroring": gm.ActionRecognizer(mirror=False),
    }
    for name, model in variants.items():
        show(name, *ablated(model))
    show("no hands", *ablated(default, lambda motion: motion.select(STANDARD_JOINTS)))
    controls = (gm.ActionRecognizer(features="fourier", graph=shuffled(i), limbs=False) for i in range(3))
    show("a shuffled graph alone, mean of three", *np.mean(list(map(ablated, controls)), axis=0))
    table = pd.DataFrame([by_view(key, how) for key, how in ABLATED.items()])
    for name, shares in table.items():
        show(name, *shares)


def shuffled(seed):
    names = np.random.default_rng(seed).permutation(STANDARD_JOINTS).tolist()
    return nx.relabel_nodes(gm.skeleton_graph("bilateral"), dict(zip(STANDARD_JOINTS, names, strict=True)))


def ablated(model, change=lambda motion: motion):
    tests = ((map(change, data(key)[0]), *data(key)[1:], how) for key, how in ABLATED.items())
    return [evaluate(*given, recognizer=model, split=how).accuracy for *given, how in tests]


def preset():
    train, (motions, labels, _) = halves("MSR")
    mined = [gm.ActionRecognizer(preset=PAPER, random_state=seed).fit(*train) for seed in range(5)]
    scores = [model.score(motions, labels) for model in mined]
    show("mining, seeds 0 to 4 and their mean", *scores, np.mean(scores))
    print(f"Seed 0 keeps {len(mined[0].examples_)} of {len(train[0])} models.")
    ours = mined[0].method_.matcher
    readings = {
        "no mining": ours,
        "time in frames": replace(ours, time_weight=ours.shape_weight),
        "a dummy costs a node": replace(ours, dummy_cost=3 * ours.gap_cost),
        "no triplet terms": replace(ours, time_weight=0, shape_weight=0, gap_cost=0),
    }
    for name, matcher in readings.items():
        model = gm.ActionRecognizer(preset=PAPER, mining=False, matcher=matcher)
        show(name, model.fit(*train).score(motions, labels))
    counts = pd.Series(data("MSR")[2]).value_counts().sort_index()
    fives = [five for five in combinations(counts.index, 5) if counts[list(five)].sum() == 291]
    print(f"{len(fives)} sets of five subjects have the paper's 291 clips. The first and the last:")
    paper = gm.ActionRecognizer(preset=PAPER, mining=False)
    for five in fives[0], fives[-1]:
        show(f"{', '.join(five)} train", evaluate(*data("MSR"), recognizer=paper, split=five).accuracy)


def by_view(name, split):
    """Without hands, and with every class free to mirror."""
    motions, labels, subjects = data(name)
    clips = sample_clips(list(motions), STANDARD_JOINTS)
    metric = gm.ActionRecognizer().metric(clips, STANDARD_JOINTS)
    sides = Templates(metric, clips).distances(clips, mirror=True)
    y, right = np.unique(labels, return_inverse=True)[1], {}
    choices = {"movement alone": [0], "no movement": [1, 2, 3]}
    for train, test in subject_splits(subjects, split):
        folds, free = Subjects.of(subjects[train], motions[train]).folds(), np.zeros(len(train), dtype=bool)
        to_train = sides[..., train]
        kernels, apart, _ = likeness(metric, to_train, remoteness(to_train)[:, train], free)
        right.setdefault("nearest neighbour", []).extend(y[train][apart[test].argmin(axis=1)] == y[test])
        for choice, kinds in choices.items():
            ridge = Regression.fit(
                kernels[:, train], metric.kinds[kinds], np.arange(len(train)), y[train], folds
            )[0]
            right.setdefault(choice, []).extend(ridge.scores(kernels[:, test]).argmax(axis=1) == y[test])
    return {choice: np.mean(hits) for choice, hits in right.items()}


def views():
    """The usual protocol, and again without the test clips that are copies of a training clip."""
    motions, labels, subjects = data("N-UCLA")
    taught = gm.read_manifest(corpus() / MANIFESTS["N-UCLA"])["view"].to_numpy() < 3
    model = gm.ActionRecognizer().fit(motions[taught], labels[taught], subjects[taught])
    right, takes = model.predict(motions[~taught]) == labels[~taught], Subjects.of(None, motions).takes
    fresh = ~np.isin(takes[~taught], takes[taught])
    even = even_subjects(pd.DataFrame({"subject": subjects[~taught]})).index
    for title, rows in {"all": np.ones_like(fresh), "without copies": fresh}.items():
        show(
            f"view 3, {title}, {rows.sum()} clips; even subjects alone",
            right[rows].mean(),
            right[even][rows[even]].mean(),
        )


def drifting(motion, seed):
    """Each joint of one limb, below the shoulder or hip, wanders by half a trunk length (SD) on each axis."""
    columns = motion.indices(joint for joint in LIMBS[ARMS_AND_LEGS[seed % 4]][1:] if joint in motion.joints)
    noise = np.random.default_rng(seed).normal(size=(motion.n_frames + 1000, len(columns), 3))
    path = gaussian_filter1d(noise, 0.3 * motion.rate, axis=0)
    spine = (
        sum(motion.joint(f"{side}_shoulder") - motion.joint(f"{side}_hip") for side in ("left", "right")) / 2
    )
    positions = motion.positions.copy()
    positions[:, columns] += np.nanmedian(np.linalg.norm(spine, axis=1)) / 2 * path[500:-500] / path.std()
    return motion.replace(positions=positions)


def patients():
    """Trained on IntelliRehabDS's controls. Each patient's clips are joined, by exercise and shuffled."""
    read = gm.read_many(corpus() / "irds/manifest.csv")
    motions, table = read.motions, read.table
    taught, rows = table.query("group == 'control' and correct == 1"), []
    model = gm.ActionRecognizer().fit(
        [motions[row] for row in taught.index], taught["label"], taught["subject"]
    )
    for subject, own in table.query("group == 'patient'").groupby("subject"):
        for order, clips in {"in sets": own, "shuffled": own.sample(frac=1, random_state=0)}.items():
            parts = [motions[row] for row in clips.index]
            ends = np.cumsum([part.n_frames / part.rate for part in parts])
            truth = clips.assign(start_s=np.r_[0, ends[:-1]], end_s=ends)
            found = model.spot(parts[0].replace(positions=np.concatenate([part.positions for part in parts])))
            correct, every = (
                (gm.recognition.match_segments(found, true)["outcome"] == "hit").sum()
                for true in (truth[truth["correct"] == 1], truth)
            )
            counts = correct, (truth["correct"] == 1).sum(), every, len(truth), len(found)
            rows += [
                (order, who, *counts) for who in ("all", "held out")[: 1 + (subject not in IRDS_DEVELOPMENT)]
            ]
    print("| Order, patients | Correct ones found | All found | Precision |")
    for key, (correct, of, every, true, found) in pd.DataFrame(rows).groupby([0, 1]).sum().iterrows():
        show(f"{', '.join(key)}, {of} correct", correct / of, every / true, every / found)


def robustness():
    def moved(motion, turn):
        positions = gm.preprocess.rotate(motion.positions, turn) * 0.7 + 3
        return gm.preprocess.resample(motion.replace(positions=positions), 100)

    def gappy(motion, seed):
        rng, positions = np.random.default_rng(seed), motion.positions.copy()
        for joint in rng.choice(len(motion.joints), 4, replace=False):
            start = rng.integers(motion.n_frames)
            positions[start : start + motion.n_frames // 5, joint] = np.nan
        return motion.replace(positions=positions)

    def flattened(motions):
        return [motion.replace(positions=motion.positions * [1, 1, 0], lacks="depth") for motion in motions]

    results = {}
    for name in "MSR", "UTKinect", "UI-PRMD", "gaits", "N-UCLA":
        train, (motions, labels, _) = halves(name)
        model = gm.ActionRecognizer().fit(*train)
        tested = {
            "as recorded": motions,
            "one limb drifting": [drifting(m, i) for i, m in enumerate(motions)],
            "turned, shrunk and at 100 Hz": [moved(m, i) for i, m in enumerate(motions)],
            "four joints lost for a fifth of the clip": [gappy(m, i) for i, m in enumerate(motions)],
            "mirrored": [gm.preprocess.mirror(m) for m in motions],
            "lower body": [m.select(LOWER_BODY_JOINTS) for m in motions],
        }
        results[name] = {key: model.score(changed, labels) for key, changed in tested.items()}
        flat = gm.ActionRecognizer().fit(flattened(train[0]), *train[1:])
        results[name]["flat, in training too"] = flat.score(flattened(motions), labels)
        order = np.random.default_rng(0).permutation(len(train[1]))
        turn = pd.Series(train[1][order]).groupby(train[1][order]).cumcount().to_numpy()
        rare = np.isin(train[1][order], np.unique(train[1])[::2])
        for key, rows in {
            "one example a class": turn < 1,
            "half the classes have two": ~rare | (turn < 2),
        }.items():
            few = gm.ActionRecognizer().fit(*(column[order[rows]] for column in train))
            results[name][key] = few.score(motions, labels)
    print(f"| Change | {' | '.join(results)} |")
    for key, shares in pd.DataFrame(results).iterrows():
        show(key, *shares)
    shared = {"a06": "throw", "a10": "clapHands", "a11": "waveHands", "a13": "pickUp"}
    motions, labels, subjects = data("MSR")
    ours, theirs = np.isin(labels, list(shared)), np.isin(data("UTKinect")[1], list(shared.values()))
    model = gm.ActionRecognizer().fit(
        motions[ours], [shared[label] for label in labels[ours]], subjects[ours]
    )
    show("MSR to UTKinect, four actions", model.score(*(column[theirs] for column in data("UTKinect")[:2])))


def unknown():
    print(
        "| Set | Accuracy | Mean probability | Calibration error | Known, said unknown | New, said unknown |"
    )
    for name in "MSR", "UTKinect", "UI-PRMD", "gaits":
        train, (motions, labels, _) = halves(name)
        table = gm.ActionRecognizer().fit(*train).recognize(motions)
        right = table["label"] == labels
        bins = (right - table["probability"]).groupby((table["probability"] * 10).astype(int).clip(upper=9))
        new = np.unique(labels)[::3]
        fewer = gm.ActionRecognizer().fit(*(column[~np.isin(train[1], new)] for column in train))
        refused = ~fewer.recognize(motions)["known"]
        rates = refused[~np.isin(labels, new)].mean(), refused[np.isin(labels, new)].mean()
        show(name, right.mean(), table["probability"].mean(), bins.sum().abs().sum() / len(table), *rates)


def respliced(motion, truth, order):
    """A recording cut between its actions and joined again in another order, and its segments then."""
    truth = truth.sort_values("start_s")
    between = (truth["end_s"].to_numpy()[:-1] + truth["start_s"].to_numpy()[1:]) / 2
    cuts = np.r_[0, np.round(between * motion.rate), motion.n_frames].astype(int)
    pelvis, parts, rows = motion.indices(["pelvis"]), [], []
    for action in order:
        part = motion.positions[cuts[action] : cuts[action + 1]]
        shift_s = (sum(map(len, parts)) - cuts[action]) / motion.rate
        times = np.clip(truth[TIMES].to_numpy()[action], *cuts[action : action + 2] / motion.rate) + shift_s
        rows.append((truth["label"].iloc[action], *times))
        parts.append(part + (np.nan_to_num(parts[-1][-1, pelvis] - part[0, pelvis]) if parts else 0))
    return motion.replace(positions=np.concatenate(parts)), pd.DataFrame(rows, columns=["label", *TIMES])


def departures(motion, truth, rng):
    """A recording and its segments as they are, and with departures from the routine."""
    usual, at = np.arange(len(truth)), rng.integers(len(truth) - 1)
    orders = {
        "two actions swapped": np.r_[usual[:at], at + 1, at, usual[at + 2 :]],
        "three left out": np.delete(usual, rng.choice(usual, 3, replace=False)),
        "three done twice": np.sort(np.r_[usual, rng.choice(usual, 3, replace=False)]),
        "shuffled": rng.permutation(usual),
    }
    return {"as recorded": (motion, truth)} | {
        k: respliced(motion, truth, order) for k, order in orders.items()
    }


def spotting():
    segments = gm.read_manifest(corpus() / MANIFESTS["UTKinect"])
    recordings = {path: gm.read(path) for path in segments["path"].unique()}
    results, rng = {}, np.random.default_rng(0)
    for train, test in subject_splits(segments["subject"], "loso"):
        model = gm.ActionRecognizer().fit_uncut(recordings, segments.iloc[train])
        # What `learn_order=False` and `fit` would give, without training twice more.
        free = replace(model.locator_, decoder=replace(model.locator_.decoder, succession=None))
        locators = {"with the order": model.locator_, "without": free, "clips alone": None}
        for path, truth in segments.iloc[test].groupby("path"):
            for change, (motion, true) in departures(recordings[path], truth, rng).items():
                for name, model.locator_ in locators.items():
                    if model.locator_ or change == "as recorded":
                        outcomes = gm.recognition.match_segments(model.spot(motion), true)
                        outcomes["subject"] = truth["subject"].iloc[0]
                        results.setdefault((change, name), []).append(outcomes)
    print("| Recordings | Training | F1 | Low | High | Precision | Recall | F1, even subjects alone |")
    for names, parts in results.items():
        outcomes = pd.concat(parts)
        everyone, even = map(gm.recognition.spotting_summary, (outcomes, even_subjects(outcomes)))
        show(" | ".join(names), *everyone.values(), even["f1"])


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (accuracy, views, peers, robustness, unknown, spotting, patients, ablation, preset)
    }
    for asked in sys.argv[1:] or parts:
        print(f"\n{asked}")
        parts[asked]()
