"""The figures in docs/validation/formats.md. Add the name of a part, such as centres, for that alone."""

import logging
import resource
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from damage import SAMPLES, trials
from harness import SCRATCH, corpus

import gftmocap as gm
from gftmocap.io.body.assemble import to_motion
from gftmocap.io.c3d import parse_c3d
from gftmocap.io.capture import ReadOptions
from gftmocap.io.kinect.proportions import WORST_MISFIT_M, body_fit
from gftmocap.io.markers.labels import landmark_of
from gftmocap.preprocess.resampling import bridged

LEGS = [joint for joint in gm.skeleton.LOWER_BODY_JOINTS if joint != "pelvis"]
WRISTS = ("left_wrist", "right_wrist")
CMU_UNIT_M = 0.0254 / 0.45
TAKES = {
    "01_01": ("cmu/crossformat/01_01/01_01.c3d", "cmu/crossformat/01_01/01_01.amc"),
    "16_07": ("c3d/cmu/16_07.c3d", "cmu/subjects/16/16_07.amc"),
}


def millimetres(a, b, joint, average=np.nanmedian):
    return 1000 * average(np.linalg.norm(a.joint(joint) - b.joint(joint), axis=1))


def agreement() -> None:
    folder = corpus() / "cmu/crossformat"
    amc = gm.read(folder / "02_01/02_01.amc", own_points=True).select(["lfemur", "lfoot", "rfemur", "rfoot"])
    other = pd.read_csv(folder / "02_01/02_01_xyz.csv").to_numpy().reshape(-1, 4, 3) * CMU_UNIT_M
    worst = np.linalg.norm(amc.positions - other, axis=2).max()
    print(f"AMC against another program, 02_01: at most {1000 * worst:.2g} mm")
    for take, bvh_name in ("01_01", "01_01.bvh"), ("05_20", "05_20-mb.bvh"):
        amc, bvh = (gm.read(folder / take / n).select(LEGS).positions for n in (f"{take}.amc", bvh_name))
        worst = np.linalg.norm(amc - bvh[1:], axis=2).max()  # the BVH file starts with an extra T-pose
        print(f"AMC against BVH, {take}: at most {1000 * worst:.2g} mm")
    print("AMC against markers, mean distance in mm")
    for take, files in TAKES.items():
        markers, skeleton = (gm.read(corpus() / file) for file in files)
        errors = np.reshape([millimetres(markers, skeleton, joint, np.nanmean) for joint in LEGS], (2, 3))
        print(f"  {take}: hip, knee, ankle {errors.mean(axis=0).round()}, all {errors.mean():.0f}")
    squats = gm.read_manifest(corpus() / "ui_prmd/manifest.csv").query("label == 'm01' and correct == 1")
    sway = [motion.joint("left_ankle").std(axis=0).mean() for motion in gm.read_many(squats).motions]
    print(f"UI-PRMD, {len(sway)} squats: the ankle's standard deviation is {100 * np.median(sway):.1f} cm")


def sides() -> None:
    print("IntelliRehabDS, exercise 0 (left elbow flexion): each wrist's standard deviation in cm")
    for path in sorted(corpus().glob("kinect_samples/irds_*/*.txt")):
        motion = gm.read(path)
        left, right = (np.linalg.norm(np.nanstd(motion.joint(wrist), axis=0)) for wrist in WRISTS)
        print(f"  {path.name}: left {100 * left:.1f}, right {100 * right:.1f}")


def without(capture, *landmarks):
    """The motion of a file if it lacked these kinds of landmark."""
    kinds = [(landmark_of(label) or (0, ""))[1] for label in capture.labels]
    kept = [i for i, kind in enumerate(kinds) if not kind.endswith(landmarks)]
    fewer = replace(capture, points=capture.points[:, kept], labels=tuple(capture.labels[i] for i in kept))
    return to_motion(fewer, ReadOptions())


def centres() -> None:
    recordings = gm.read_many(corpus() / "c3d")
    motions = {Path(motion.name): motion for motion in recordings.motions}
    legged = sum(set(LEGS) <= set(motion.joints) for motion in motions.values())
    files = len(motions) + len(recordings.failures)
    print(f"{len(motions)} of {files} files in c3d/ read, {legged} with both legs")
    errors = defaultdict(list)
    for path, motion in motions.items():
        capture = parse_c3d(path, ReadOptions())
        try:
            paired = without(capture, "centre")
            lateral = without(capture, "centre", "knee_medial", "ankle_medial", "elbow_medial")
        except gm.MotionError:  # a file of joint centres only
            continue
        for joint, source in lateral.joint_sources.items():
            part = joint.removeprefix("left_").removeprefix("right_")
            if not any(method in source for method in ("Harrington", "inside", "below")):
                continue
            if paired.joint_sources[joint].startswith("midpoint"):
                errors[part, "the midpoint of two markers"].append(millimetres(paired, lateral, joint))
            if motion.joint_sources[joint] in capture.labels:
                errors[part, "the file's own centre"].append(millimetres(motion, lateral, joint))
    print("Distance in mm of an estimate from a better source: joints, median, largest")
    for (part, source), values in sorted(errors.items()):
        print(f"  {part} against {source}: {len(values)}, {np.median(values):.0f}, {max(values):.0f}")


def misfits(motion):
    """A recording's misfit as it is, shuffled, and with two joints exchanged; and its stream's delay."""
    random, order = np.random.default_rng(motion.n_frames), np.arange(len(motion.joints))
    exchanged, pair = order.copy(), random.choice(order, 2, replace=False)
    exchanged[pair] = pair[::-1]
    orders = (order, random.permutation(order), exchanged)
    standard = motion.select(gm.skeleton.STANDARD_JOINTS)
    starts = (body_fit(standard.positions[: n + 1], standard.joints) for n in range(motion.n_frames))
    held = next((n for n, fit in enumerate(starts) if not fit.misfit_m > WORST_MISFIT_M), np.inf)
    return [*(body_fit(motion.positions[:, columns], motion.joints).misfit_m for columns in orders), held]


def orders() -> None:
    folders = ("irds", "kimore", "msr_action3d", "nucla", "pathological_gait", "utkinect")
    rows, _, failures = gm.io.map_recordings(misfits, [corpus() / name for name in folders], own_points=True)
    *fits, held = np.transpose(rows)
    print(f"{len(rows)} Kinect recordings read, {len(failures)} refused")
    for name, misfit in zip(("as they are", "shuffled", "two joints exchanged"), fits, strict=True):
        least, median, most = 100 * np.nanquantile(misfit, [0, 0.5, 1])
        refused = np.sum(misfit > WORST_MISFIT_M)
        print(f"  {name}: misfit {least:.1f} to {most:.1f} cm, median {median:.1f}; {refused} refused")
    print(f"  As streams, {np.sum(held > 0)} are held back, by at most {held.max():g} frames")


def whole_corpus() -> None:
    formats, _, failures = gm.io.map_recordings(lambda motion: motion.format, corpus())
    print(f"{len(formats)} of {len(formats) + len(failures)} recordings read: {dict(Counter(formats))}")
    print(f"{len(failures)} refused:")
    for reason in failures["reason"]:
        print(" ", reason.removeprefix(str(corpus()))[1:150])


def in_pixels(walk, **options):
    """The walk as a camera would see it from the side, far away."""
    x, _, z = np.diff(bridged(walk.joint("pelvis"))[[0, -1]], axis=0)[0]
    view = gm.preprocess.rotate(walk.positions, np.pi / 2 - np.arctan2(x, z))[..., :2]
    return gm.from_array(view * [300, -300] + 2000, walk.joints, walk.rate, **options)


def hip_centred(walk):
    hips = (walk.joint("left_hip") + walk.joint("right_hip")) / 2
    return walk.replace(positions=walk.positions - hips[:, None])


def knee_shadow_deg(walk, cycles):
    """The range of the knee's angle in the picture over these cycles, by trigonometry alone."""
    view, ranges = gm.preprocess.lowpass(in_pixels(gm.repair(walk)), cutoff_hz=6), []
    for side, start, end in cycles[["side", "start_s", "end_s"]].to_numpy():
        hip, knee, ankle = (
            view.crop(start, end).joint(f"{side}_{part}") @ [1, 1j, 0] for part in ("hip", "knee", "ankle")
        )
        ranges.append(np.ptp(np.angle((ankle - knee) / (knee - hip), deg=True)))
    return pd.Series(ranges).groupby(cycles["side"].to_numpy()).mean().mean()


def views() -> None:
    """What a side view and hip-centring change. Cadence is in per cent, the rest in their units."""
    logging.disable(logging.WARNING)
    cmu, rows, close = gm.read_manifest(corpus() / "cmu/manifest.csv"), [], []
    sets = {
        "marker walks": gm.read_manifest(corpus() / "gait_lab/pace/manifest.csv"),
        "CMU walks": cmu[cmu["label"] == "walk"],
        "Kinect walks": gm.read_manifest(corpus() / "pathological_gait/manifest.csv")[::6],
        "runs": cmu[cmu["label"] == "run"],
    }
    for data, table in sets.items():
        for read in gm.read_many(table).motions:
            walk = gm.Motion(read.positions, read.joints, read.rate)
            whole, flat, centred = (gm.analyse_gait(m) for m in (walk, in_pixels(walk), hip_centred(walk)))
            if not whole.n_cycles:
                continue
            shadow = knee_shadow_deg(walk, whole.cycles.query("valid")) - whole.summary["knee_range_deg"]
            rows.append((data, "trigonometry", "knee_range_deg", shadow))
            for view, analysis in ("side view", flat), ("hip-centred", centred):
                for key in "cadence_steps_min", "stance_pct", "knee_range_deg", "ankle_range_deg":
                    unit = whole.summary[key] / 100 if key.startswith("cadence") else 1
                    rows.append((data, view, key, (analysis.summary[key] - whole.summary[key]) / unit))
            cadence, knee = (
                flat.summary[key] - whole.summary[key] for key in ("cadence_steps_min", "knee_range_deg")
            )
            within = abs(cadence) <= whole.summary["cadence_steps_min"] / 100 and abs(knee) <= 3
            close.append((data, not whole.cycles["reason"].str.contains("turn").any(), within))
    changes = pd.DataFrame(rows, columns=["data", "view", "measure", "change"]).dropna()
    figures = changes.groupby(["view", "measure", "data"])["change"].agg(
        n="size", median="median", size_95=lambda change: change.abs().quantile(0.95)
    )
    print(figures.round(2).to_string())
    for (data, straight), found in pd.DataFrame(close).groupby([0, 1])[2]:
        print(
            f"{data}, {'straight' if straight else 'turning'}: {found.sum()} of {len(found)} within 1% and 3°"
        )


def heights() -> None:
    """The scale that a known height gives to a side view in pixels, over the true one."""
    ratios = []
    for row in gm.read_manifest(corpus() / "gait_lab/pace/manifest.csv").to_dict("records"):
        walk = gm.io.read_row(row)
        flat = in_pixels(walk, height=row["height_m"])
        ratios.append(
            np.nanstd(flat.joint("pelvis")[:, 0]) / np.hypot(*np.nanstd(walk.joint("pelvis"), 0)[::2])
        )
    errors = 100 * (np.array(ratios) - 1)
    print(f"{len(errors)} walks: SD {errors.std():.1f}%, worst {abs(errors).max():.1f}%")


def damage(places: int = 200) -> None:
    print("| Sample | Refused | Sound | Unsound | Slowest, s |\n|---|---|---|---|---|")
    unsound = []
    for sample in SAMPLES:
        done = list(trials(corpus(), sample, SCRATCH, places))
        counts = Counter(trial.verdict for trial in done)
        wrong = [f"{sample}, {t.damage}: {t.verdict}" for t in done if t.verdict not in ("refused", "sound")]
        slowest = max(trial.seconds for trial in done)
        cells = [sample, counts["refused"], counts["sound"], len(wrong), f"{slowest:.2f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        unsound += wrong
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{len(unsound)} of {2 * places * len(SAMPLES)} damaged copies of {len(SAMPLES)} files are unsound."
    )
    print(*unsound, f"The whole process peaked at {peak:.0f} MB.", sep="\n")


if __name__ == "__main__":
    parts = {
        "agreement": agreement,
        "sides": sides,
        "centres": centres,
        "orders": orders,
        "views": views,
        "heights": heights,
        "corpus": whole_corpus,
        "damage": damage,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
