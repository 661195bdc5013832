"""Every figure of docs/validation/invariance.md: real recordings, changed in ways that must not matter.

Words on the command line pick the parts to run. Each part yields checks, and the tests run them on fewer
recordings. A new analysis joins by adding a part.
"""

import logging
import os
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import gftmocap as gm

sys.path.append(str(Path(__file__).parent))
from changes import CHANGES


class Check(NamedTuple):
    """`answers(motions)` has a row a motion, and a column for each key of `within`.

    An answer stays if it moves by under that key's limit, or for a limit of 0 if it is equal.
    """

    name: str
    motions: list
    answers: Callable
    within: dict


@cache
def manifest(name):
    return gm.read_manifest(Path(os.environ["GFTMOCAP_DATA"]) / name / "manifest.csv")


def some(rows, count):
    """The motions and the rows of at most so many, evenly spread over a manifest."""
    read = gm.read_many(rows.iloc[np.unique(np.linspace(0, len(rows) - 1, count).round().astype(int))])
    return read.motions, read.table


def halves(name, count, training):
    """Training motions and rows from every other subject, and test motions from the rest."""
    table = manifest(name)
    trains = table.subject.isin(sorted(set(table.subject))[::2])
    return *some(table[trains], training), some(table[~trains], count)[0]


def each(answer):
    """From one motion's answers as a dict to a table of many. A refusal has none."""

    def attempt(motion):
        try:
            return answer(motion)
        except gm.MotionError:
            return {}

    return lambda motions: pd.DataFrame([attempt(motion) for motion in motions], index=range(len(motions)))


def walks(count):
    cmu = manifest("cmu")
    yield "CMU", some(cmu[cmu.label.isin(["walk", "limp"])], count)[0]
    yield "markers", some(manifest("gait_lab/pace"), count)[0]
    yield "Kinect", some(manifest("pathological_gait"), count)[0]


def spectra(count):
    def answer(motion):
        return {
            "mode shares": gm.energy_spectrum(motion)["share"].to_numpy(),
            "axis shares": gm.spectral.energy_by(motion, by="axis")["share"].to_numpy(),
            "kinetic shares": gm.gait.kinetic_energy(motion).modes["internal_share"].to_numpy()[1:],
        }

    for name, motions in walks(count):
        yield Check(f"Spectrum, {name}", motions, each(answer), dict.fromkeys(answer(motions[0]), 0.02))


def gait(count):
    def answer(motion):
        analysis = gm.analyse_gait(motion)
        return (
            {
                "knee range": analysis.summary["knee_range_deg"],
                "asymmetry": analysis.summary["asymmetry_legs_root"],
                "shares": analysis.spectrum.groupby("mode")["share"].sum().to_numpy(),
            }
            if analysis.n_cycles
            else {}
        )

    for name, motions in walks(count):
        yield Check(
            f"Gait, {name}", motions, each(answer), {"knee range": 2, "asymmetry": 0.02, "shares": 0.02}
        )


def norms(count):
    """The changed walks of half of the people, against the norm of the others' unchanged ones."""
    acted = manifest("pathological_gait")
    for name, table in ("markers", manifest("gait_lab/pace")), ("Kinect", acted):
        trains = table.subject.isin(sorted(set(table.subject))[::2])
        healthy = table[trains & (table.get("label", "normal") == "normal")]
        controls, rows = some(healthy, len(healthy))
        # A changed recording has only its joints, so the angles are those of joint centres.
        norm = gm.GaitNorm(angles="trunk", events="detected").fit(controls, groups=rows.subject)

        def answer(motion, norm=norm):
            result = norm.compare(motion)
            knee = result.measures.set_index("measure")["z"].get("knee_range_deg")
            return {"knee z": knee, "GPS": result.gps, "deviation index": result.deviation_index}

        tested = some(table[~trains], count)[0]
        yield Check(f"Norm, {name}", tested, each(answer), {"knee z": 0.5, "GPS": 1, "deviation index": 5})


def recognition(count, sets=("msr_action3d", "ui_prmd", "nucla")):
    for name in sets:
        motions, table, tested = halves(name, count, 400)
        model = gm.ActionRecognizer().fit(motions, table.label, table.subject)
        yield Check(f"Recogniser, {name}", tested, model.recognize, {"label": 0})


def _by_exercise(model, exercises, motions):
    return model.table(motions, exercises=exercises)


def _exercises(name, count, labels):
    table = manifest(name)
    table = table[table.label.isin(sorted(set(table.label))[labels])]
    trains = table.subject.isin(sorted(set(table.subject))[::2])
    return some(table[trains], len(table)), some(table[~trains], count)


def verdicts(count, sets=("ui_prmd", "irds"), labels=slice(None)):
    for name in sets:
        (motions, table), (tested, rows) = _exercises(name, count, labels)
        for kind, used in ("", table.index), (" from correct examples", table.index[table.correct == 1]):
            data = [motions[row] for row in used], table.correct[used], table.subject[used]
            model = gm.QualityClassifier().fit(*data, exercises=table.label[used])
            answers = partial(_by_exercise, model, rows.label)
            yield Check(f"Classifier{kind}, {name}", tested, answers, {"predicted": 0})


def scores(count, labels=slice(None)):
    (motions, table), (tested, rows) = _exercises("kimore", count // 2, labels)
    model = gm.QualityScorer().fit(motions, table.score, table.subject, exercises=table.label)
    yield Check("Scorer, kimore", tested, partial(_by_exercise, model, rows.label), {"predicted": 2.5})


def assessments(count, labels=slice(None), sets=("ui_prmd", "kimore")):
    for name in sets:
        (motions, table), (tested, rows) = _exercises(name, count // (2 if name == "ui_prmd" else 8), labels)
        if name == "kimore":
            good = table[table["group"] == "Expert"]
        else:
            good = table[table.correct == 1].groupby(["label", "subject"]).nth([2, 6])
        references = {
            label: gm.quality.Reference([motions[row] for row in own.index])
            for label, own in good.groupby("label")
        }
        answers = partial(_assessed, [references[label] for label in rows.label])
        within = {"ln total": np.log(1.2), "count": 0, "marked": 0, "faulted": 0, "live count": 0}
        yield Check(f"assess, {name}", tested, answers, within)


def _assessed(references, attempts):
    def answer(pair):
        result, (motion, reference) = gm.assess(*pair), pair
        live = gm.quality.LiveAssessor(reference, joints=motion.joints, rate=motion.rate)
        return {
            "ln total": np.log(result.total),
            "count": result.count,
            "marked": result.grade == "marked",
            "faulted": bool(result.feedback),
            "live count": [live.push(frame).repetitions for frame in motion.positions][-1],
        }

    return each(answer)(list(zip(attempts, references, strict=True)))


def _stays(before, after, limit):
    blank = [np.all(pd.isna(value)) for value in (before, after)]
    if any(blank):
        return all(blank)
    if not limit:
        return before == after
    return (
        np.shape(before) == np.shape(after) and np.abs(before - after).max() < limit
        if np.ndim(before)
        else abs(before - after) < limit
    )


def kept_shares(check, changes=CHANGES):
    """For each answer and change, the share of the recordings in which the answer stays."""
    clean, rows = check.answers(check.motions).reindex(columns=list(check.within)), {}
    for name in changes:
        changed = [CHANGES[name](motion, np.random.default_rng(i)) for i, motion in enumerate(check.motions)]
        after = check.answers(changed).reindex(columns=list(check.within))
        rows[name] = {
            f"{check.name}: {key} ({len(clean)})": np.mean(
                list(map(partial(_stays, limit=limit), clean[key], after[key]))
            )
            for key, limit in check.within.items()
        }
    return pd.DataFrame(rows)


PARTS = {part.__name__: part for part in (spectra, gait, norms, recognition, verdicts, scores, assessments)}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    changes = [word for word in sys.argv[1:] if word in CHANGES] or CHANGES
    for part in [word for word in sys.argv[1:] if word in PARTS] or PARTS:
        table = pd.concat(
            kept_shares(check, changes)
            for check in PARTS[part]({"spectra": 60, "gait": 60, "norms": 18}.get(part, 200))
        )
        table = 100 * table.assign(all=table.mean(axis=1)).rename(columns=lambda name: name[:9])
        print(table.round(1).to_string(), end="\n\n", flush=True)
