"""The figures of docs/validation/quality.md on whole sets and on patients. Words pick the parts to run."""

import logging
import sys
import time
from contextlib import nullcontext
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from changes import standing
from sklearn.metrics import roc_auc_score
from validate_quality import DEVELOPMENT, assessed, by_half, kimore_development, outcome, recordings

import gftmocap as gm
from gftmocap.features.directions import mirrored
from gftmocap.features.repetitions import Repetition, loop_channels, splits
from gftmocap.preprocess.pace import paced_frames
from gftmocap.quality import Reference
from gftmocap.quality.assessment import assessing
from gftmocap.quality.assessment import reference as references
from gftmocap.quality.faults import ARMS_AND_LEGS
from gftmocap.quality.learning import estimator

IRDS_DEVELOPMENT = ("101", "105", "301", "305", "201", "205", "209", "213", "217")


def folds(name):
    """For each exercise and half of the healthy people: the rows to test, and the other half as references.

    IntelliRehabDS's patients are tested with the first half.
    """
    motions, table = recordings(name)
    table = table.assign(development=table.subject.isin(DEVELOPMENT + IRDS_DEVELOPMENT))
    healthy = table["group"].eq("control") if name == "irds" else table.subject.notna()
    people = sorted(set(table.subject[healthy]))
    for _, rows in table.groupby("label"):
        for half in people[len(people) // 2 :], people[: len(people) // 2]:
            good = rows[rows.subject.isin(half) & (rows.correct == 1)]
            good = (
                good.groupby(["subject", "position"]).nth([1, 3])
                if name == "irds"
                else good.groupby("subject").nth([2, 4, 6])
            )
            tested = rows[~rows.subject.isin(half) & (healthy[rows.index] | (half[0] != people[0]))]
            yield tested, Reference(motions[good.index])


@cache
def all_folds(name):
    return list(folds(name))


def joined(motions, pause_s):
    """Repetitions end to end, each followed by a pause with 1 mm of jitter."""
    rng, parts = np.random.default_rng(0), []
    for motion in motions:
        shape = round(pause_s * motion.rate), *motion.positions.shape[1:]
        parts += [motion.positions, motion.positions[-1] + rng.normal(0, 0.001, shape)]
    return motions[0].replace(positions=np.concatenate(parts))


def live_count(motion, reference):
    live = gm.quality.LiveAssessor(reference, joints=motion.joints, rate=motion.rate)
    return [live.push(frame).repetitions for frame in motion.positions][-1]


def counts():
    """Up to five of a person's repetitions end to end, with and without pauses. A refusal is a miss."""
    rows = []
    for name in "ui_prmd", "irds":
        motions, _ = recordings(name)
        for tested, reference in all_folds(name):
            for _, own in tested.groupby(["subject", "position" if name == "irds" else "correct"]):
                first = own.iloc[0]
                kind = first["group"] if name == "irds" else ("incorrect", "correct")[first.correct]
                sets = {f"{name}, {kind}": own}
                if kind == "patient":
                    sets[f"{name}, patient, correct ones"] = own[own.correct == 1]
                for title, part in sets.items():
                    for pause_s in (0, 1.5) if len(part) > 1 else ():
                        motion = joined(motions[part.index[:5]], pause_s)
                        result, done = assessed(motion, reference), len(part[:5])
                        rows.append({"set": title, "development": first.development})
                        rows[-1]["exact"] = bool(result) and len(result.repetitions) == done
                        rows[-1]["live"] = np.nan if pause_s else float(live_count(motion, reference) == done)
    table = pd.DataFrame(rows)
    for title, *how in ("Sets", "exact", "size"), ("Exact", "exact", "mean"), ("Exact, live", "live", "mean"):
        print(f"{title}:")
        by_half(table, how[0], "set", statistic=how[1])


def described(result):
    """What is asked of every attempt."""
    if not result:
        return outcome(result)
    grades = set(result.findings.get("grade", ()))
    legs = result.findings["limb"].str.endswith("leg").any()
    told = {
        "told": len(result.feedback),
        "marked": "marked" in grades,
        "clear": bool(grades - {"slight"}),
        "legs": legs,
    }
    return (
        outcome(result)
        | told
        | {"total": result.total, "count": len(result.repetitions), "silent": not result.feedback}
    )


def _shares(table, *keys):
    for title, value in (
        ("Refused", "refused"),
        ("Refused or doubted", "flagged"),
        ("No finding", "silent"),
        ("A clear or a marked finding", "clear"),
        ("A marked finding", "marked"),
    ):
        print(f"{title}:")
        by_half(table.astype({value: float}), value, *keys)


def _halves(table):
    return {"development": table[table.development], "held out": table[~table.development], "all": table}


def verdicts():
    """Single repetitions against healthy people's: the total's AUC by exercise, refusals and grades."""
    for name in "ui_prmd", "irds":
        motions, rows = recordings(name)[0], []
        for tested, reference in all_folds(name):
            if name == "ui_prmd":
                tested = tested.groupby(["subject", "correct"]).nth([0, 1, 4, 8])
            for row in tested.itertuples():
                who = f"{row.group}, " if name == "irds" else ""
                seated = ", seated" * (who == "control, " and row.position != "stand")
                rows.append(row._asdict() | described(assessed(motions[row.Index], reference)))
                rows[-1]["kind"] = f"{name}, {who}{('wrong', 'correct')[row.correct]}{seated * row.correct}"
        table = pd.DataFrame(rows)
        _shares(table, "kind")
        ranked = table[table["group"] == "patient"] if name == "irds" else table
        for half, part in _halves(ranked).items():
            both = [own for _, own in part.groupby("label") if own.correct.nunique() > 1]
            areas = [roc_auc_score(1 - own.correct, own.total.fillna(1e9)) for own in both]
            print(f"AUC, {name}, {half}: {np.mean(areas):.3f}", np.round(areas, 2))
        if name == "irds":
            arms = table[~table.label.str.contains("tap")]
            print(f"Arm exercises with a finding about a leg: {arms.legs.mean():.3f}")
        print(f"Most sentences: {table.told.max():.0f}\n")


@cache
def kimore_sets():
    """For each exercise: two disjoint sets of five experts, and everybody else's rows."""
    motions, table = recordings("kimore")
    table, found = table.assign(development=table.subject.isin(kimore_development(table))), []
    for _, rows in table.groupby("label"):
        experts = rows.index[rows.group == "Expert"][:10]
        found.append(
            (rows.drop(experts), Reference(motions[experts[::2]]), Reference(motions[experts[1::2]]))
        )
    return found


def kimore():
    """Patients' and healthy people's sets, against two sets of references, cropped and with standing."""
    motions, rows = recordings("kimore")[0], []
    for tested, first, second in kimore_sets():
        for row in tested.itertuples():
            motion, rng = motions[row.Index], np.random.default_rng(0)
            found = described(assessed(motion, first))
            trials = (motion, second), (motion.crop(0.2), first), (standing(motion, rng), first)
            others = [assessed(*trial) for trial in trials]
            totals = [found.get("total", np.nan), *(getattr(other, "total", np.nan) for other in others)]
            rows.append(row._asdict() | found | {"second": totals[1]})
            rows[-1]["same count"] = bool(others[0]) and found.get("count") == len(others[0].comparisons)
            rows[-1]["moved"] = not np.max(totals) <= 1.5 * np.min(totals)
            rows[-1]["who"] = "healthy" if "Expert" in row.group else "patient"
    table = pd.DataFrame(rows)
    for title, value in ("The same count", "same count"), ("The total moves by over 1.5×", "moved"):
        print(f"{title}:")
        by_half(pd.concat([table, table.assign(label="all")]), value, "label")
    _shares(table, "who")
    for half, part in _halves(table).items():
        ranks = [
            -own[["total", "second"]].corrwith(own.score, method="spearman").mean()
            for _, own in part.groupby("label")
        ]
        print(f"Spearman, {half}: {np.mean(ranks):.3f}", np.round(ranks, 2))
    print()


def strides():
    """CMU's walks, runs and jumps against themselves: begun a frame later, and with noise on one limb."""
    motions, table = recordings("cmu")
    rows = []
    for row in table[table.label.isin(["walk", "run", "jump"])].itertuples():
        motion, reference = motions[row.Index], Reference(motions[row.Index])
        rows.append({"label": row.label, "later": gm.assess(motion.crop(1 / motion.rate), reference).total})
        limb = ARMS_AND_LEGS[row.Index % 4]
        for sigma in 0.1, 0.5:
            result = assessed(gm.perturb(motion, limbs=limb, sigma=sigma), reference)
            rows[-1][f"first at {sigma}"] = bool(result) and result.per_limb.idxmax() == limb
    groups = pd.DataFrame(rows).groupby("label")
    later = (
        groups["later"]
        .agg(["size", "median", "max"])
        .assign(under_2=groups["later"].agg(lambda t: (t <= 2).mean()))
    )
    print(later.join(groups.mean().drop(columns="later")).round(2).to_string(), end="\n\n")


def spotted():
    """`spot`'s count of five UI-PRMD repetitions end to end, by a recogniser of the other half's clips."""
    motions, table = recordings("ui_prmd")
    good, rows = table[table.correct == 1], []
    for development in True, False:
        taught = good[good.subject.isin(DEVELOPMENT) != development].groupby(["label", "subject"]).nth([2, 6])
        model = gm.ActionRecognizer().fit(motions[taught.index], taught.label, taught.subject)
        for (label, _), own in good[good.subject.isin(DEVELOPMENT) == development].groupby(
            ["label", "subject"]
        ):
            found = model.spot(joined(motions[own.index[:5]], 0))
            rows.append({"set": "all", "development": development, "five": (found.label == label).sum() == 5})
    by_half(pd.DataFrame(rows), "five", "set")


def _replaced_nodes(place):
    """`splits` with the same cuts, whose nodes are put by `place(signal, loop)` on 161 paced frames."""

    def placed(performance, loop, *options):
        found = []
        for split in splits(performance, loop, *options):
            directions = mirrored(performance.directions) if split.other_side else performance.directions
            signal, laps = loop_channels(directions) * loop.scale, []
            for lap in split.laps:
                steps = np.linalg.norm(np.diff(signal[lap.span], axis=0), axis=1)
                frames = lap.span.start + paced_frames(steps, 161, share=0.5)
                laps.append(lap._replace(frames=frames[place(gm.preprocess.sample_at(signal, frames), loop)]))
            found.append(
                split._replace(laps=laps, repetitions=[Repetition.of(performance, lap) for lap in laps])
            )
        return found

    return placed


def _by_triplets(signal, loop):
    def chain(points):
        points = (points - points.mean(axis=0)) / (np.sqrt(points.var(axis=0).sum()) + 1e-9)
        return gm.matching.Chain(points, np.empty((len(points), 0, 3)), np.linspace(0, 1, len(points)))

    matcher = gm.matching.TripletMatcher(window=12, time_weight=3.0, shape_weight=0.0)
    return matcher.match(chain(np.r_[loop.points, loop.points[:1]]), chain(signal), anchored=True).assignment


def alignments():
    """UI-PRMD's AUC of the total, with the nodes within each repetition placed in three ways."""
    motions = recordings("ui_prmd")[0]
    ways = {
        "the looped alignment": splits,
        "evenly on the pace clock": _replaced_nodes(lambda *_: slice(None, None, 4)),
        "the triplet matcher": _replaced_nodes(_by_triplets),
    }
    for name, way in ways.items():
        areas = []
        with patch.object(assessing, "splits", way), patch.object(references, "splits", way):
            for tested, reference in folds("ui_prmd"):
                tested = tested.groupby(["subject", "correct"]).nth([1, 8])
                totals = [
                    getattr(assessed(motion, reference), "total", 1e9) for motion in motions[tested.index]
                ]
                areas.append(roc_auc_score(1 - tested.correct, totals))
        print(f"{name}: {np.mean(areas):.3f}")
    print()


def estimators():
    """The three estimators' figures on unseen subjects, and the same with the Fourier channels at zero."""
    for modes in "natural", "none":
        zero = patch.object(estimator, "figure_modes", lambda graph: np.zeros((15, 15)))
        with zero if modes == "none" else nullcontext():
            found = {}
            for name, model, column, split in (
                ("ui_prmd", gm.QualityClassifier(), "correct", "loso"),
                ("irds", gm.QualityClassifier(), "correct", "kfold:5"),
                ("kimore", gm.QualityScorer(), "score", "kfold:5"),
            ):
                motions, table = recordings(name)
                data = motions, table[column], table.subject
                found[name] = gm.quality.evaluate_quality(model, *data, exercises=table.label, split=split)
        rows = found["irds"].predictions
        rows = rows[rows.subject.str.startswith("2")]
        areas = [roc_auc_score(own.correct, own.decision.fillna(-1e9)) for _, own in rows.groupby("label")]
        print(
            f"Fourier modes {modes}: UI-PRMD {found['ui_prmd'].summary['accuracy']:.3f}, IntelliRehabDS's "
            f"patients {np.mean(areas):.3f}, KIMORE {found['kimore'].summary['spearman']:.3f}"
        )
    print()


def many():
    """Processor seconds for 120 attempts that are also the references."""
    motions, table = recordings("ui_prmd")
    chosen = list(motions[table[table.label == "m01"].sort_values("correct", ascending=False).index[:120]])
    gm.assess(chosen[0], chosen[1])
    start = time.process_time()
    gm.quality.assess_many(chosen, chosen)
    print(f"{time.process_time() - start:.1f} s\n")


PARTS = {
    part.__name__: part for part in (counts, verdicts, kimore, strides, spotted, alignments, estimators, many)
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[1:] or PARTS:
        print(f"== {name}: {PARTS[name].__doc__}\n")
        PARTS[name]()
