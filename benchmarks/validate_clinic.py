"""The figures in docs/validation/clinic.md. Name sections to run only those."""

import logging
import re
import subprocess
import sys
import tempfile
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from harness import corpus
from sklearn.metrics import roc_auc_score

import gftmocap as gm
from gftmocap.skeleton import SIDES
from gftmocap.vectors import cross, degrees_between, turned, unit


def show(title, table):
    print(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}", flush=True)


@cache
def cohort(name):
    return gm.read_many(corpus() / name / "manifest.csv")


def delays_ms(events, others):
    """For each event, how much later the nearest of its side and kind is among the others."""
    return np.array(
        [
            1000
            * min(others["time"][(others.side == side) & (others.kind == kind)] - time, key=abs, default=9)
            for time, side, kind in events[["time", "side", "kind"]].to_numpy()
        ]
    )


def plates():
    listed = pd.read_csv(corpus() / "gait_lab/plate_contacts.csv").rename(columns={"time_s": "time"})
    paths = [*sorted(corpus().glob("c3d/*/*.c3d")), *(corpus() / p for p in sorted(set(listed["path"])))]
    found, errors, lone = [], [], []
    for path in dict.fromkeys(paths):
        name = path.relative_to(corpus()).as_posix()
        try:
            motion = gm.read(path)
        except gm.MotionError:
            continue
        if not any(signal.startswith("plate") for signal in motion.signals):
            continue
        analysis = gm.analyse_gait(motion, events="plates")
        ours, theirs = analysis.events.query("source == 'plate'"), listed[listed["path"] == name]
        notes = (*motion.assumptions, *analysis.notes, *gm.analyse_gait(motion).notes)
        for note in dict.fromkeys(
            note for note in notes if re.search("plates? (.* )?passed|annotated", note)
        ):
            print(f"{name}: {note}")
        found += list(missed := np.abs(delays_ms(theirs, ours)))
        lone.append((name, np.sum(missed > 200), np.sum(np.abs(delays_ms(ours, theirs)) > 200)))
        if len(ours):
            errors.append(ours.assign(file=name, ms=np.abs(delays_ms(ours, gm.detect_events(motion)))))
    print(f"\nFound within 4 ms: {np.sum(np.array(found) <= 4)} of {len(found)} events")
    lone = pd.DataFrame(lone, columns=["file", "only listed", "only ours"]).set_index("file")
    show("Events that only one has", lone[lone.any(axis=1)])
    errors = pd.concat(errors)
    print(f"\nDetected within 0.1 s: {np.sum(errors['ms'] <= 100)} of {len(errors)} events on plates")
    errors = errors[errors["ms"] <= 100]
    by_file = errors.groupby(["kind", "file"])["ms"].median()
    others = by_file[by_file.index.get_level_values("file").str.startswith("c3d")]
    figures = {"events": errors.groupby("kind")["ms"], "files": by_file.groupby("kind")}
    figures["files of other laboratories"] = others.groupby("kind")
    show("Detected against plates, ms", pd.concat({k: g.agg(["size", "median"]) for k, g in figures.items()}))


def pace():
    """Stance on the same contacts, by plates and by the detector; and the weight that the forces imply."""
    rows = []
    for motion, mass in zip(
        cohort("gait_lab/pace").motions, cohort("gait_lab/pace").table["mass_kg"], strict=True
    ):
        analysis = gm.analyse_gait(motion, events="plates")
        events = analysis.events.query("source == 'plate'")
        events = events.assign(detected=events["time"] + delays_ms(events, gm.detect_events(motion)) / 1000)
        events = events[abs(events["detected"] - events["time"]) < 0.2]
        times = events.pivot_table(["time", "detected"], "side", "kind").dropna()
        stance = (times.xs("off", axis=1, level=1) - times.xs("strike", axis=1, level=1)).mean()
        rows.append(dict(100 * stance.rename({"time": "plates"}) / analysis.summary["stride_time_s"]))
        loaded = analysis.cycles.dropna(subset="vertical_force_bw").iloc[0]
        middle = np.linspace(loaded["start_s"], loaded["end_s"], 101)[30]
        newtons = max(abs(s.at(middle)[1]) for name, s in motion.signals.items() if name.endswith("_force"))
        in_weights = analysis.cycle_curves["vertical_force_bw"][:, 30]
        rows[-1]["weight_error_pct"] = 100 * (
            newtons / in_weights[~np.isnan(in_weights)][0] / 9.81 / float(mass) - 1
        )
    table = pd.DataFrame(rows)
    means = table[["plates", "detected"]].groupby(cohort("gait_lab/pace").table["pace"]).mean()
    show("Stance, fast less preferred, % of the cycle", means.loc["fast"] - means.loc["preferred"])
    show("Error of the weight, %", table["weight_error_pct"].describe())


def turns():
    rows = []
    for motion in cohort("gait_lab/children").motions:
        analysis = gm.analyse_gait(motion)
        counts = {"cycles": len(analysis.cycles), "straight": analysis.n_cycles, "turns": len(analysis.turns)}
        rows.append(counts | {"turning": analysis.turning.n_cycles if analysis.turning else 0})
        rows[-1] |= analysis.summary.filter(regex="^turn_").to_dict()
    table = pd.DataFrame(rows)
    show("Cycles", table.iloc[:, :4].groupby(cohort("gait_lab/children").table["condition"]).sum())
    show("Turns", table.iloc[:, 4:].describe())


def stiffened(motion, side, share=0.3):
    """The joints, with one shank and foot turned about the knee so that its flexion is less by `share`."""
    hip, knee, ankle = (motion.joint(f"{side}_{part}") for part in ("hip", "knee", "ankle"))
    axis, flexion = (
        unit(cross(knee - hip, ankle - knee)),
        np.radians(degrees_between(unit(knee - hip), unit(ankle - knee))),
    )
    positions = motion.positions.copy()
    for joint in {f"{side}_{part}" for part in ("ankle", "heel", "toe")} & set(motion.joints):
        positions[:, motion.joints.index(joint)] = knee + turned(
            motion.joint(joint) - knee, axis, -share * flexion[:, None]
        )
    return motion.replace(positions=positions)


def left_out(motions, table, is_control):
    """For each subject: their rows, and the norm of the other subjects' controls. Each is analysed once."""
    norm = gm.GaitNorm().fit([m for m, used in zip(motions, is_control, strict=True) if used])
    trials = pd.Series(norm._measure(motions, norm.basis_, "auto"))
    for subject, own in table.groupby("subject"):
        others = is_control & (table["subject"] != subject)
        yield norm._learn(list(trials[others]), table["subject"][others], norm.basis_), trials[own.index]


def norms():
    """Healthy people, whole and with a stiff knee. That is made on joint centres, so its norm is too."""
    rows = []
    sets = {"adults": "gait_lab/pace", "children": "gait_lab/children", "Kinect": "pathological_gait"}
    for name, folder in sets.items():
        recordings = cohort(folder)
        kept = recordings.table.get("label", recordings.table.get("condition", recordings.table.get("pace")))
        kept = kept.isin(["normal", "straight", "fast", "preferred"]).to_numpy()
        table, motions = (
            recordings.table[kept].reset_index(),
            np.array(recordings.motions, dtype=object)[kept],
        )
        every = np.ones(len(table), dtype=bool)
        for norm, own in left_out(list(motions), table, every):
            own = [trial for trial in own if not trial.reason]
            for how, sessions in {"one trial": [[trial] for trial in own], "all trials": [own]}.items():
                for result in (norm._compare({"now": trials}) for trials in sessions):
                    curves = result.curves
                    shares = {
                        key: result.tables()[key]["outside"].mean()
                        for key in ("measures", "profile", "kinetic", "spectrum")
                    }
                    shares["curves"] = (
                        1 - curves["value"].between(curves["low"] - 1e-9, curves["high"] + 1e-9).mean()
                    )
                    rows.append({"data": name, "how": how} | shares)
        joints = [motion.replace(positions=motion.positions) for motion in motions]
        flagged = []
        for (norm, own), side in zip(left_out(joints, table, every), cycle(SIDES)):
            stiff = norm._measure(
                [stiffened(joints[index], side) for index in own.index], norm.basis_, "auto"
            )
            for how, trials in [*(("one trial", [trial]) for trial in stiff), ("all trials", stiff)]:
                outside = {}
                if not all(trial.reason for trial in trials):
                    outside = norm._compare({"now": trials}).measures.set_index("measure")["outside"]
                keys = (f"{side}_knee_range_deg", f"{side}_peak_knee_flexion_deg", "knee_range_si_pct")
                flagged.append([how, *(bool(outside.get(key)) for key in keys)])
        flagged = pd.DataFrame(flagged, columns=["how", "range", "peak", "symmetry"]).set_index("how")
        flagged = flagged.assign(either=flagged["range"] | flagged["peak"], any=flagged.any(axis=1), of=True)
        show(f"Stiff knees flagged, {name}", flagged.groupby("how").sum())
    show("Healthy people outside the band, %", 100 * pd.DataFrame(rows).groupby(["data", "how"]).mean())


def deviation():
    motions, table = cohort("pathological_gait").motions, cohort("pathological_gait").table
    normal, index = table["label"] == "normal", pd.DataFrame(np.nan, table.index, ["norm", "gait_deviation"])
    features = {}
    for norm, own in left_out(motions, table, normal):
        for row, trial in own.items():
            features[row] = trial.features
            index.loc[row, "norm"] = (
                np.nan if trial.reason else norm._compare({"now": [trial]}).deviation_index
            )
    features = pd.DataFrame(features).T.sort_index()
    index["gait_deviation"] = gm.gait.gait_deviation(features, normal, groups=table["subject"])[
        "deviation_index"
    ]
    known = index.notna().all(axis=1)
    areas = {
        gait: {how: roc_auc_score(normal[used], index[how][used]) for how in index}
        for gait in sorted(set(table["label"][~normal]))
        for used in [known & (normal | (table["label"] == gait))]
    }
    show(f"AUC of the deviation index, in {known.sum()} walks", pd.DataFrame(areas))


def page():
    """The fullest page: every curve, earlier trials, many differences and warnings. Needs chromium."""
    motions, table = cohort("gait_lab/children").motions, cohort("gait_lab/children").table
    norm = gm.GaitNorm().fit(motions, groups=table["subject"])
    names = ("c3dorg/s09_plugin", "biomechzoo/hc003b_straight", "c3dparser/fmc_pig", "btk/pig_lower")
    trials = [gm.read(corpus() / f"c3d/{name}.c3d").replace(format="TRC") for name in names]
    with tempfile.TemporaryDirectory() as folder:
        gm.report.write_norm_page(norm.compare(trials[:1], before=trials[1:]), folder)
        options = ["--headless", "--no-sandbox", f"--user-data-dir={folder}/user", "--print-to-pdf=page.pdf"]
        subprocess.run(["chromium", *options, "report.html"], cwd=folder, check=True, capture_output=True)
        print("\nSheets:", len(re.findall(rb"/Type\s*/Page\b", Path(folder, "page.pdf").read_bytes())))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for section in (plates, pace, turns, norms, deviation, page):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            section()
