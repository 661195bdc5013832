"""Every accuracy figure of docs/validation/quality.md. Words on the command line pick the parts to run."""

import logging
import sys
from functools import cache

import numpy as np
import pandas as pd
from harness import corpus
from scipy.spatial.transform import Rotation
from sklearn.metrics import roc_auc_score

import gftmocap as gm
from gftmocap.quality import QualityEvaluation, Reference, evaluate_quality

DEVELOPMENT = ("s01", "s03", "s05", "s07", "s09")
"""The UI-PRMD subjects whose results informed the defaults."""

EXERCISED = {f"m{number:02}": "leg" if number <= 6 else "arm" for number in range(1, 11)}


@cache
def recordings(name):
    read = gm.read_many([corpus() / name / "manifest.csv"])
    return np.array(read.motions, dtype=object), read.table.reset_index(drop=True)


def by_half(table, value, *keys, statistic="mean"):
    """A statistic on the development subjects, on the others, and on all."""
    halves = {"development": table[table.development], "held out": table[~table.development], "all": table}
    columns = {name: rows.groupby(list(keys))[value].agg(statistic) for name, rows in halves.items()}
    print(pd.DataFrame(columns).astype(float).round(3).to_string(), end="\n\n")


@cache
def unseen_subjects():
    """For each exercise and subject of UI-PRMD: their rows, and two repetitions by each other one."""
    motions, table = recordings("ui_prmd")
    found = []
    for (label, subject), rows in table.groupby(["label", "subject"]):
        others = table[(table.label == label) & (table.subject != subject) & (table.correct == 1)]
        about = {"label": label, "development": subject in DEVELOPMENT}
        found.append((about, rows, Reference(motions[others.groupby("subject").nth([2, 6]).index])))
    return found


def kimore_development(table):
    """The KIMORE subjects whose results informed the defaults."""
    return [subject for place, subject in enumerate(sorted(set(table.subject))) if place % 3 != 2]


def smooth_faults(motion, rng):
    """(kind, limb, faulty motion). Range and speed are cut in a limb that the person clearly moves."""
    ranges = gm.assess(motion, motion).limbs.set_index("limb")["range_deg"].drop("trunk")
    limb = str(rng.choice(ranges.index[ranges >= 0.8 * ranges.max()]))
    towards = rng.choice(["forwards", "left", "right"])
    yield "range cut by 25%", limb, gm.perturb(motion, limbs=limb, less_range=0.25)
    yield "side 30% slower", limb, gm.perturb(motion, limbs=limb.split("_")[0], slower=0.3)
    yield "10° lean", "trunk", gm.perturb(motion, lean_deg=10, lean_towards=towards)


def assessed(attempt, reference):
    try:
        return gm.assess(attempt, reference)
    except gm.MotionError:
        return None


def outcome(result):
    """Whether an attempt was refused, and whether it was refused or noted as perhaps another exercise."""
    return {"refused": not result, "flagged": not result or "similar exercise" in "".join(result.notes)}


def same_foot_ahead(result):
    left, right = (result.joints.index(f"{side}_ankle") for side in ("left", "right"))
    return np.prod([(pose[:, left, 2] - pose[:, right, 2]).mean() for pose in result.typical.poses]) > 0


def faults():
    """Is the faulty limb named first, against other people's references? A refusal is a miss."""
    motions, _ = recordings("ui_prmd")
    rng, rows = np.random.default_rng(0), []
    for about, own, reference in unseen_subjects():
        for motion in motions[own.index[own.correct == 1][[1, 4, 8]]]:
            for kind, limb, faulty in smooth_faults(motion, rng):
                result = assessed(faulty, reference)
                first = result and result.per_limb.idxmax()
                said = result is not None and limb in set(result.findings["limb"])
                idle = limb != "trunk" and not limb.endswith(EXERCISED[about["label"]])
                rows.append(about | {"fault": kind, "limb": limb, "first": first, "said": said, "idle": idle})
    table = pd.DataFrame(rows).assign(right=lambda t: t["first"] == t.limb)
    table = pd.concat([table, table.assign(fault="all")])
    print("The faulty limb has the largest deviation:")
    by_half(table, "right", "fault")
    print("The same without the faults put into a limb that is no part of the exercise:")
    by_half(table[~table.idle], "right", "fault")
    by_half(table[table.fault == "all"], "right", "idle", statistic="size")
    by_half(table[table.fault == "all"], "right", "label")
    print("The feedback mentions the faulty limb:")
    by_half(table, "said", "fault")


def true_angle(motion, measure):
    """An angle in every frame, straight from the joints' positions; None where there is no plain formula."""
    side, _, kind = measure.partition("_")
    chains = {"elbow_flexion": ("shoulder", "elbow", "wrist"), "knee_flexion": ("hip", "knee", "ankle")}

    def middle(part):
        return motion.joint(f"left_{part}") + motion.joint(f"right_{part}")

    if kind in chains:
        a, b, c = (motion.joint(f"{side}_{part}") for part in chains[kind])
        return between(b - a, c - b)
    if kind == "upper_arm_elevation":
        arm = motion.joint(f"{side}_elbow") - motion.joint(f"{side}_shoulder")
        return between(arm, middle("hip") - middle("shoulder"))
    if kind == "thigh_elevation":
        return between(motion.joint(f"{side}_knee") - motion.joint(f"{side}_hip"), np.array([[0, -1, 0]]))
    return None


def between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1)))


def angles():
    """The error of the first stated angle, against the clean repetition that the fault was put into."""
    motions, table = recordings("ui_prmd")
    rng, rows = np.random.default_rng(0), []
    for row in table[table.correct == 1].groupby(["label", "subject"]).nth([1, 4, 8]).itertuples():
        clean = motions[row.Index]
        for kind, limb, faulty in smooth_faults(clean, rng):
            result = gm.assess(faulty, clean)
            errors = []
            for found in result.findings[result.findings.limb == limb].itertuples():
                if found.measure in ("trunk_lean", "trunk_side_lean") and limb == "trunk":
                    errors.append(abs(found.amount) - 10)
                elif "range" in kind and (truth := true_angle(clean, found.measure)) is not None:
                    change = np.sign(found.amount) * (true_angle(faulty, found.measure) - truth)
                    errors.append(abs(found.amount) - np.nanmax(change))
            named = result.per_limb.idxmax() == limb
            error = abs(errors[0]) if errors else np.nan
            rows.append(
                {"fault": kind, "development": row.subject in DEVELOPMENT, "named": named, "error": error}
            )
    table = pd.DataFrame(rows)
    print("The faulty limb has the largest deviation:")
    by_half(table, "named", "fault")
    stated = table.dropna().assign(within=lambda t: t.error <= 5)
    for title, *how in (
        ("Cases", "error", "size"),
        ("Mean error", "error", "mean"),
        ("Within 5°", "within", "mean"),
    ):
        print(f"{title}:")
        by_half(stated, how[0], "fault", statistic=how[1])


def style():
    """Real repetitions against other people's references: what is said, and what is refused."""
    motions, table = recordings("ui_prmd")
    rows = []
    for about, own, reference in unseen_subjects():
        theirs = table[(table.subject == own.subject.iloc[0]) & (table.correct == 1)]
        others = theirs[theirs.label != about["label"]].groupby("label").head(1)
        for row in pd.concat([own.groupby("correct").nth([1, 4, 8]), others]).itertuples():
            result, same = assessed(motions[row.Index], reference), row.label == about["label"]
            kind = "another exercise" if not same else "correct" if row.correct else "incorrect"
            rows.append(about | outcome(result) | {"kind": kind, "shown": row.label})
            if result:
                rows[-1] |= {"total": result.total, "silent": not result.feedback}
            if result and same and row.label == "m03":
                rows[-1]["side"] = same_foot_ahead(result)
    table = pd.DataFrame(rows)
    for title, value, statistic in (
        ("No feedback at all", "silent", "mean"),
        ("Median total", "total", "median"),
        ("Refused", "refused", "mean"),
        ("Refused, or noted as perhaps another exercise", "flagged", "mean"),
        ("A lunge is compared with the same foot ahead", "side", "mean"),
    ):
        print(f"{title}:")
        by_half(table.dropna(subset=value).astype({value: float}), value, "kind", statistic=statistic)
    own = table[table.kind.isin(["correct", "incorrect"])]
    for half, part in (
        ("development", own[own.development]),
        ("held out", own[~own.development]),
        ("all", own),
    ):
        areas = [
            roc_auc_score(rows.kind == "incorrect", rows.total.fillna(1e9))
            for _, rows in part.groupby("label")
        ]
        print(f"AUC of the total by exercise, {half}: {np.mean(areas):.3f}")
    missed = table[(table.kind == "another exercise") & (table.flagged == 0)]
    print("Another exercise with neither:", missed.groupby(["shown", "label"]).size().nlargest(12).to_dict())


def refusals():
    """Real KIMORE attempts, and the same people's other exercises, against one or five other people."""
    motions, table = recordings("kimore")
    development, rows = kimore_development(table), []
    for label, own in table.groupby("label"):
        for start in range(0, len(own), 20):
            order = np.roll(own.index, -start)
            for count in 1, 5:
                reference = Reference(motions[order[20 : 20 + count]])
                for at in range(start, min(start + 20, len(own)), 2):
                    subject = own.subject.iloc[at]
                    others = table.index[(table.subject == subject) & (table.label != label)]
                    attempts = {"the exercise": own.index[at], "another": others[at // 2 % len(others)]}
                    about = {"references": count, "development": subject in development}
                    for kind, row in attempts.items():
                        rows.append(about | {"attempt": kind} | outcome(assessed(motions[row], reference)))
    for title, value, statistic in (
        ("Cases", "refused", "size"),
        ("Refused", "refused", "mean"),
        ("Refused, or noted as perhaps another exercise", "flagged", "mean"),
    ):
        print(f"{title}:")
        by_half(pd.DataFrame(rows), value, "attempt", "references", statistic=statistic)


def invariance():
    """The total of a UI-PRMD repetition against itself, changed in ways that must not count."""
    motions, table = recordings("ui_prmd")
    camera = Rotation.from_euler("yx", [130, 12], degrees=True).as_matrix()
    rows = []
    for motion in motions[table[table.correct == 1].groupby(["label", "subject"]).nth(3).index]:
        changed = {
            "itself": motion,
            "moved, turned, tilted, scaled": motion.replace(positions=1.3 * motion.positions @ camera.T + 2),
            "at 100 Hz": gm.preprocess.resample(motion, 100),
            "at 15 Hz": gm.preprocess.resample(motion, 15),
        }
        reference = Reference(motion)
        rows.append({name: getattr(assessed(m, reference), "total", np.nan) for name, m in changed.items()})
    print(pd.DataFrame(rows).agg(["count", "median", "max"]).T.round(2).to_string(), end="\n\n")


def less():
    """How often doing less scores over 5% better than doing more, at any of several steps."""
    motions, _ = recordings("ui_prmd")
    rows = []
    for about, own, band in unseen_subjects():
        motion = motions[own.index[own.correct == 1][3]]
        series = {
            "range cut in 4 steps": [gm.perturb(motion, less_range=share) for share in (0.2, 0.5, 0.8, 1)],
            "stopped at 7 points": [
                motion.crop(0, tenths / 10 * motion.duration) for tenths in range(9, 2, -1)
            ],
        }
        for against, reference in ("itself", Reference(motion)), ("other people", band):
            for name, attempts in series.items():
                results = [assessed(attempt, reference) for attempt in (motion, *attempts)]
                scores = np.array([result.total for result in results if result])
                better = (scores < 0.95 * np.maximum.accumulate(scores)).any()
                rows.append(about | {"series": name, "against": against, "better": better})
                rows[-1]["refused"] = 1 - len(scores) / len(results)
    for title, value in ("Some step scores better", "better"), ("Attempts refused", "refused"):
        print(f"{title}:")
        by_half(pd.DataFrame(rows), value, "series", "against")


def classifier():
    """UI-PRMD's real correct against incorrect repetitions, leaving one subject out."""
    motions, table = recordings("ui_prmd")
    for name, options in (("default", {}), ("from correct examples alone", {"correct_only": True})):
        data = motions, table.correct, table.subject
        result = evaluate_quality(
            gm.QualityClassifier(), *data, exercises=table.label, split="loso", **options
        )
        report(name, result, DEVELOPMENT)


def scorer():
    """KIMORE's clinical scores in 5 folds by subject. Three deals of the folds show how much those matter."""
    motions, table = recordings("kimore")
    development = kimore_development(table)
    for seed in range(3):
        data = motions, table.score, table.subject
        result = evaluate_quality(gm.QualityScorer(), *data, exercises=table.label, random_state=seed)
        report(f"default, seed {seed}", result, development)
    known = table.subject.isin(development)
    model = gm.QualityScorer().fit(
        motions[known], table.score[known], table.subject[known], exercises=table.label[known]
    )
    refused = [
        np.isnan(model.predict(motions[~known & (table.label != label)], exercises=label))
        for label in model.models_
    ]
    print(f"Held-out subjects' other exercises refused: {np.concatenate(refused).mean():.2f}\n")


def report(name, result, development):
    known = result.predictions.subject.isin(development)
    parts = {"development": result.predictions[known], "held out": result.predictions[~known]}
    summaries = {part: QualityEvaluation(rows).summary for part, rows in parts.items()} | {
        "all": result.summary
    }
    print(f"{name}:\n{pd.DataFrame(summaries).T.round(3).to_string()}")
    print("by exercise:", result.per_exercise.iloc[:, 1].round(2).tolist(), end="\n\n")


def noise():
    """The paper's Table 6 and Figure 5 on UI-PRMD."""
    motions, table = recordings("ui_prmd")
    found = gm.quality.reproduce_quality(motions, table)
    print(found.table6.round(3).to_string(index=False), f"Spearman {found.spearman:.3f}\n", sep="\n")


def live():
    """An hour of frames at 30 Hz: the count, and the memory that it holds."""
    motion = gm.synthetic.exercise("squat", noise_m=0.004)
    assessor, held = gm.quality.LiveAssessor(gm.synthetic.exercise("squat")), []
    for repetition in range(1440):
        for frame in motion.positions[:-1]:
            reading = assessor.push(frame)
        if repetition in (239, 1439):  # by minute 10 the interpreter has filled its own caches
            held.append(sys.getallocatedblocks())
    print(f"{reading.repetitions} of 1440 counted; {held[1] - held[0]:+} memory blocks since minute 10")


PARTS = {
    part.__name__: part
    for part in (noise, faults, angles, classifier, scorer, style, refusals, invariance, less, live)
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[1:] or PARTS:
        print(f"== {name}: {PARTS[name].__doc__}\n")
        PARTS[name]()
