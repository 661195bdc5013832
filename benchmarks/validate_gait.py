"""The accuracy figures in docs/validation/gait.md. Name sections to run only those."""

import logging
import sys

import numpy as np
import pandas as pd
from harness import corpus
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from speed_gait import PEER_METHODS, peer_detector

import gftmocap as gm
from gftmocap.gait.annotations import distinct, times_of
from gftmocap.motion import Event, event_table, runs
from gftmocap.preprocess import resample
from gftmocap.skeleton import SIDES, standard_subset

# Every laboratory with annotated walking, in alphabetical order. They go to the two halves in turn.
LABORATORIES = (
    *("biomechzoo/*_straight", "bmc/ofm_one_cycle", "btk/pig_lower", "c3dorg/s00_cgm24_walking"),
    *("c3dorg/s00_cortex_walk1", "c3dorg/s03_pig", "c3dorg/s09_plugin", "c3dorg/s11_vicon_noisy_fp"),
    *("c3dorg/s23_vicon_analysis", "c3dparser/fmc_pig", "c3dparser/rch_cgm2", "ezc3d/qualisys_ior_full"),
    *("gaitalytics/hbm2_treadmill", "gaitkit/pd_*", "gaitkit/wbds19_*", "maartenskliniek/pig_overground"),
    "motonms/unipd_ior",
)
HALVES = {"settled on": LABORATORIES[::2], "held out": LABORATORIES[1::2]}
FOUND_S = 0.1
CMU_KINDS = {
    **dict.fromkeys(("jump", "cartwheel", "dance"), "jumps, cartwheels and dances"),
    **dict.fromkeys(("kick", "punch"), "kicks and punches"),
    **dict.fromkeys(("walk", "limp"), "walks and limps"),
    "run": "runs",
}


def show(title, table):
    print(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}")


def event_errors(motion, detected):
    """One file's counts, and its median absolute and signed errors in ms."""
    annotated = distinct(motion.annotations)
    row = {"events": len(annotated), "found": 0, "extra": 0, "extra_own_foot": 0}
    errors = {"strike": [], "off": []}
    for (side, kind), group in detected.groupby(["side", "kind"]):
        times = group["time"].to_numpy()
        delays = times[:, None] - np.array(times_of(annotated, side, kind))
        gaps = np.abs(delays)
        errors[kind] += [
            1000 * d for d in delays[gaps.argmin(axis=0), range(gaps.shape[1])] if abs(d) <= FOUND_S
        ]
        extra = times[gaps.min(axis=1, initial=np.inf) > FOUND_S]
        own_foot = [event for event in annotated if event.side == side]
        for column, span in (("extra", annotated), ("extra_own_foot", own_foot)):
            row[column] += int(np.sum((extra > span[0].time) & (extra < span[-1].time))) if span else 0
    row["found"] = sum(map(len, errors.values()))
    for kind, found in errors.items():
        row[f"{kind}_ms"] = np.median(np.abs(found)) if found else np.nan
        row[f"{kind}_late_ms"] = np.median(found) if found else np.nan
    return row


def annotated_walks(half):
    paths = [path for name in HALVES[half] for path in sorted((corpus() / "c3d").glob(f"{name}.c3d"))]
    return {path.stem: gm.read(path) for path in paths}


def totals(files):
    counts = files[["found", "extra", "extra_own_foot"]].sum() / files["events"].sum()
    sizes = pd.Series({"files": len(files), "events": files["events"].sum()})
    return pd.concat([sizes, (100 * counts).add_suffix("_pct"), files[["strike_ms", "off_ms"]].median()])


def from_ankles(motion):
    return gm.detect_events(motion.select(["left_ankle", "right_ankle"]))


def by_peer(motion):
    """gaitkit on the same joints, within the frames that have them all. Ankles stand in for absent heels."""
    motion = gm.preprocess.face_forward(gm.preprocess.clean(motion))
    names = [f"{side}_{part}" for side in SIDES for part in ("hip", "knee", "ankle", "heel", "toe")]
    points = motion.positions[
        :, motion.indices(n if n in motion.joints else n.replace("heel", "ankle") for n in names)
    ]
    start, stop = max(runs(~np.isnan(points).any(axis=(1, 2))), key=lambda run: run[1] - run[0])
    found = peer_detector(gm.Motion(points[start:stop], names, motion.rate), "zeni")()
    return event_table(
        Event(event["time"] + start / motion.rate, side, kind)
        for side in SIDES
        for kind, short in (("strike", "hs"), ("off", "to"))
        for event in getattr(found, f"{side}_{short}")
    )


def events():
    detectors = {"whole foot": gm.detect_events, "ankles only": from_ankles}
    if PEER_METHODS:
        detectors["Zeni's rule, by gaitkit"] = by_peer
    rows, both = {}, []
    for half in HALVES:
        walks = annotated_walks(half)
        for name, detect in detectors.items():
            files = pd.DataFrame({file: event_errors(walk, detect(walk)) for file, walk in walks.items()}).T
            rows[half, name] = totals(files)
            if detect is gm.detect_events:
                show(f"Events by file, {half}", files)
                both.append(files)
    rows["both", "whole foot"] = totals(pd.concat(both))
    show("Events: the median over files of the median absolute error", pd.DataFrame(rows).T)


def walker():
    rng, rows = np.random.default_rng(0), []
    for trial in range(40):
        height, time, stance = rng.uniform(1.1, 1.9), rng.uniform(0.9, 1.4), rng.uniform(0.58, 0.68)
        length, width = height * rng.uniform(0.5, 0.8), rng.uniform(0.05, 0.2)
        arm, leg = rng.uniform(0.5, 1, 2)
        given = {"height_m": height, "stride_time_s": time, "stride_length_m": length, "step_width_m": width}
        given |= {"stance": stance, "treadmill": trial % 2 == 1}
        true = {"speed_m_s": length / time, "stride_time_s": time, "stride_length_m": length}
        true |= {"step_length_m": length / 2, "step_width_m": width, "stance_pct": 100 * stance}
        true |= {"double_support_pct": 200 * stance - 100}
        uneven = pd.Series({"asymmetry_arms": arm, "asymmetry_legs": leg})
        limping = gm.synthetic.walk(**given, left_arm_scale=arm, left_leg_scale=leg)
        cases = [
            (gm.synthetic.walk(**given), pd.Series(true)),
            (limping, (1 - uneven) ** 2 / (2 + 2 * uneven**2)),
        ]
        for source in ("annotated", "detected"):
            errors = [gm.analyse_gait(m, events=source).summary[known.index] - known for m, known in cases]
            rows.append(pd.concat(errors).abs().rename(source))
    largest = pd.DataFrame(rows).groupby(level=0).max(skipna=False)
    show("Largest error over 40 generated walkers, by events", largest.T)


def limps():
    """Each limp, and the walks that are not said to turn or to be uneven."""
    table = gm.read_manifest(corpus() / "cmu/manifest.csv")
    straight = ~table["description"].str.contains("veer|turn|uneven")
    recordings = gm.read_many(table[table["label"].isin(["walk", "limp"]) & straight])
    table = recordings.table.assign(
        value=[gm.gait_asymmetry(m)["asymmetry"].median() for m in recordings.motions]
    )
    kinds = table["description"].where(table["label"] == "limp", "straight, level walks")
    show("Median asymmetry over cycles", table.groupby(kinds)["value"].agg(["count", "min", "max"]))


def travelling(motion):
    """The pelvis's steady velocity."""
    path = gm.preprocess.pelvis_path(motion)
    seen = ~np.isnan(path[:, 0])
    return np.polyfit(motion.times[seen], path[seen], 1)[0]


def with_velocity(motion, velocity):
    return motion.replace(positions=motion.positions + np.outer(motion.times, velocity)[:, None])


def on_a_belt(motion):
    return with_velocity(motion, -travelling(motion))


def side_view(motion):
    x, _, z = travelling(motion)
    positions = gm.preprocess.rotate(motion.positions, np.pi / 2 - np.arctan2(x, z))
    return motion.replace(positions=positions * [300, 300, 0], lacks=["scale"])


# Each alteration, and the measures that it should leave alone.
ALTERED = {
    "three times slower": (lambda m: resample(m.replace(rate=m.rate / 3), m.rate), "stance_pct"),
    "30 Hz to 60, others to 30": (lambda m: resample(m, 60 if m.rate == 30 else 30), "stance_pct"),
    "reversed in time": (lambda m: m.replace(positions=m.positions[::-1]), "stance_pct"),
    "on a belt": (on_a_belt, "speed_m_s"),
    "on a belt, no toes": (lambda m: on_a_belt(m).select(standard_subset(m.joints)), "speed_m_s"),
    "10° climb": (
        lambda m: with_velocity(m, [0, np.tan(np.radians(10)) * np.linalg.norm(travelling(m)), 0]),
        "hip_flexion_deg",
    ),
    "side view in pixels": (side_view, "cadence_steps_min knee_range_deg"),
}


def altered():
    """Straight walks with detected events. Speed and cadence change in per cent, the rest in their units."""
    rows = []
    for data, folder, every in (("markers", "gait_lab/pace", 1), ("Kinect", "pathological_gait", 6)):
        for motion in gm.read_many(gm.read_manifest(corpus() / folder / "manifest.csv")[::every]).motions:
            before = gm.analyse_gait(motion, events="detected", angles="vertical").summary
            for name, (alter, measures) in ALTERED.items() if before["n_cycles"] else ():
                after = gm.analyse_gait(alter(motion), events="detected", angles="vertical").summary
                for key in measures.split():
                    unit = before[key] / 100 if key.startswith(("speed", "cadence")) else 1
                    rows.append((name, key, data, not after["n_cycles"], (after[key] - before[key]) / unit))
    table = pd.DataFrame(rows, columns=["alteration", "measure", "data", "lost", "change"])
    figures = table.groupby(["alteration", "measure", "data"], sort=False).agg(
        walks=("lost", "size"),
        no_cycle=("lost", "sum"),
        given=("change", "count"),
        median=("change", "median"),
        size_95=("change", lambda changes: changes.abs().quantile(0.95)),
    )
    show("Altered walks", figures.sort_index())


def annotations():
    walks = [walk for half in HALVES for walk in annotated_walks(half).values()]
    trusted = {}
    for shift_s in (0, -0.06, 0.06, -0.1, 0.1, -0.15, 0.15, 0.3):
        moved = (w.replace(events=[(time + shift_s, *e) for time, *e in w.annotations]) for w in walks)
        trusted[shift_s] = sum("annotated" in set(gm.analyse_gait(m).events["source"]) for m in moved)
    show(f"Of {len(walks)} files, those whose events are trusted when shifted", pd.Series(trusted))


def sides():
    """Whether a walk's side is that of the mean of the person's other walks in the same gait."""
    recordings = gm.read_many(corpus() / "pathological_gait/manifest.csv")
    analyses = [gm.analyse_gait(motion) for motion in recordings.motions]
    table = recordings.table.assign(
        si=[a.summary["amplitude_si_pct"] for a in analyses], named=[bool(a.side) for a in analyses]
    ).dropna(subset="si")
    others = table.groupby(["subject", "label"])["si"].transform("sum") - table["si"]
    show("Sides that agree", (table["si"] * others > 0).groupby(table["named"]).agg(["size", "mean"]))


def classify(features, table):
    """Leave-one-person-out predictions; a trial without a valid cycle is predicted as "none"."""
    usable = features.notna().all(axis=1).to_numpy()
    predicted = pd.Series("none", index=table.index)
    predicted[usable] = cross_val_predict(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        features[usable],
        table["label"][usable],
        groups=table["subject"][usable],
        cv=LeaveOneGroupOut(),
    )
    return predicted


def classification():
    recordings = gm.read_many(corpus() / "pathological_gait/manifest.csv")
    features = pd.DataFrame([gm.analyse_gait(motion).features for motion in recordings.motions])
    labels = recordings.table["label"]
    parts = {"all features": ".", "without levels": "mean|cos|sin", "levels only": "level"}
    predicted = pd.DataFrame(
        {name: classify(features.filter(regex=part), recordings.table) for name, part in parts.items()}
    )
    show("Six gaits, leaving one person out", pd.crosstab(labels, predicted["all features"]))
    show("Correct", predicted.eq(labels, axis=0).agg(["sum", "mean"]).T)


def other_movements():
    rows = []
    for folder in ("cmu", "msr_action3d", "ui_prmd", "kimore"):
        has_cycle, table, _ = gm.io.map_recordings(
            lambda motion: gm.analyse_gait(motion).n_cycles > 0, corpus() / folder / "manifest.csv"
        )
        kind = table["label"].map(CMU_KINDS) if folder == "cmu" else "all"
        rows.append(pd.DataFrame({"data": folder, "kind": kind, "has_cycle": has_cycle}))
    counts = pd.concat(rows).groupby(["data", "kind"])["has_cycle"].agg(["sum", "size"])
    show("Recordings with a valid cycle", counts)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for section in (events, annotations, walker, altered, limps, sides, classification, other_movements):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            section()
