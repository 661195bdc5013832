"""Print the figures of docs/validation/repair.md.

python benchmarks/validate_repair.py [fills | clean | kept | faults | exports]

The method was settled on the files marked "tuned" and on a sample of each Kinect set.
"""

import logging
import sys
from functools import cache

import numpy as np
import pandas as pd
from harness import corpus
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

import gftmocap as gm
from gftmocap.repairs import RepairLog
from gftmocap.skeleton import LIMBS
from gftmocap.vectors import length

KINECT = ("ui_prmd", "msr_action3d", "irds", "kimore", "nucla", "pathological_gait")
PARTS = {
    "knees": ("knee",),
    "shanks": ("knee", "ankle", "heel", "toe"),
    "legs": ("hip", "knee", "ankle", "heel", "toe"),
    "arms": ("elbow", "wrist", "hand"),
}
# Each file with the number of its first points that are real markers: a model's outputs fill too easily.
MARKER_FILES = {
    "walks, tuned": {
        "c3d/cmu/07_01.c3d": None,
        "c3d/gaitkit/pd_sub01_off.c3d": None,
        "c3d/gaitkit/vanderzee_treadmill.c3d": None,
        "c3d/gaitkit/wbds19_treadmill_t01.c3d": None,
        "c3d/ezc3d/qualisys_ior_full.c3d": None,
        "c3d/c3dparser/auc_qualisys.c3d": None,
    },
    "walks, held out": {
        "c3d/gaitkit/pd_sub05_off.c3d": None,
        "c3d/gaitalytics/hbm2_treadmill.c3d": 26,
        "c3d/c3dorg/s00_codamotion_wands.c3d": None,
        "c3d/c3dorg/s26_qualisys_lundberg.c3d": None,
        "gait_lab/pace/2014001_C4_05.c3d": None,
        "gait_lab/pace/2014001_C5_01.c3d": None,
        "gait_lab/pace/2015043_C4_04.c3d": None,
    },
    "sport, tuned": {
        "cmu/crossformat/01_01/01_01.c3d": 41,
        "c3d/cmu/16_07.c3d": 41,
        "c3d/c3dviewer/pig_running.c3d": None,
    },
    "sport, held out, skeleton": {f"cmu/subjects/49/49_0{take}.amc": None for take in (6, 7, 8)},
    "dance, held out, skeleton": {
        f"cmu/subjects/{take.partition('_')[0]}/{take}.amc": None
        for take in ("05_08", "05_11", "05_14", "05_15", "49_13", "49_14", "49_17", "93_06")
    },
}


@cache
def own_points(path, count=None):
    motion = gm.read(corpus() / path, own_points=True).crop(0, 25)
    return motion.select(motion.joints[:count])


@cache
def recordings(name, most=100):
    table = gm.read_manifest(corpus() / name / "manifest.csv")
    return gm.read_many(table.sample(min(most, len(table)), random_state=1)).motions


@cache
def cmu(label):
    table = gm.read_manifest(corpus() / "cmu/manifest.csv")
    return gm.read_many(table[table["label"] == label]).motions


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).to_string(index=False, float_format='{:.3g}'.format)}")


def spline_fill(paths, gap, point):
    known = np.flatnonzero(~np.isnan(paths[:, point, 0]))
    return CubicSpline(known, paths[known, point])(gap)


def rigid_fill(paths, gap, point):
    """Carried by the three steadiest neighbours from the frames before and after, and blended."""
    whole = np.flatnonzero(~np.isnan(paths[gap[0] - 1 : gap[-1] + 2, :, 0]).any(axis=0))
    apart = length(paths[:, whole] - paths[:, point, None])
    three = whole[np.argsort(np.nanstd(apart, axis=0))[:3]]
    moving = paths[gap][:, three]
    centres = moving.mean(axis=1)
    carried = []
    for pose in paths[[gap[0] - 1, gap[-1] + 1]]:
        centre = pose[three].mean(axis=0)
        left, _, right = np.linalg.svd((pose[three] - centre).T @ (moving - centres[:, None]))
        left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
        carried.append((pose[point] - centre) @ (left @ right) + centres)
    share = np.linspace(0, 1, len(gap) + 2)[1:-1, None]
    return (1 - share) * carried[0] + share * carried[1]


def pca_fill(paths, gap, point):
    """After Gløersen and Federolf (2016): components of the whole poses, with the markers weighted by their
    nearness to the lost one. We also blend away its misses at the gap's ends, which helps it."""
    around = np.arange(gap[0] - 1, gap[-1] + 2)
    seen = ~np.isnan(paths[..., 0])
    others = np.flatnonzero(seen[around].all(axis=0) & (seen.mean(axis=0) > 0.9))
    others = others[others != point]
    known = seen[:, others].all(axis=1) & seen[:, point]
    weights = np.exp(-(length(paths[known][:, others] - paths[known, point, None]).mean(axis=0) ** 2) / 0.08)
    centre = weights @ paths[:, others] / weights.sum()
    poses = ((paths[:, others] - centre[:, None]) * weights[:, None]).reshape(len(paths), -1)
    target = paths[:, point] - centre
    poses -= poses[known].mean(axis=0)
    _, sizes, components = np.linalg.svd(poses[known], full_matrices=False)
    scores = poses @ components[: np.searchsorted(np.cumsum(sizes), 0.99 * sizes.sum()) + 1].T
    mean = target[known].mean(axis=0)
    guess = mean + scores[around] @ np.linalg.lstsq(scores[known], target[known] - mean)[0]
    misses = target[around[[0, -1]]] - guess[[0, -1]]
    return (centre[around] + guess + np.linspace(*misses, len(around)))[1:-1]


def lost_markers(motion, rng, seconds):
    """Three markers lost together: each one's errors by every method, in millimetres."""
    count = max(round(seconds * motion.rate), 1)
    start = rng.integers(3, motion.n_frames - count - 3)
    gap = np.arange(start, start + count)
    whole = np.flatnonzero(~np.isnan(motion.positions[start - 2 : start + count + 2, :, 0]).any(axis=0))
    if len(whole) < 10:
        return
    paths, points = motion.positions.copy(), rng.choice(whole, 3, replace=False)
    paths[gap[:, None], points] = np.nan
    repaired = gm.repair(motion.replace(positions=paths))
    for point in points:
        truth = motion.positions[gap, point]
        errors = 1000 * length(repaired.positions[gap, point] - truth)
        rivals = {"spline": spline_fill, "rigid": rigid_fill, "pca": pca_fill}
        stated = next(
            r.expected_error_m
            for r in repaired.repair_log.repairs
            if motion.joints[point] in r.points and r.start_s <= start / motion.rate <= r.end_s
        )
        yield {
            "repair": errors.mean(),
            **{name: 1000 * length(fill(paths, gap, point) - truth).mean() for name, fill in rivals.items()},
            "within": errors.mean() <= 1000 * stated,
            "frames within": (errors <= 1000 * stated).mean(),
        }


def fill_row(name, motions, seconds):
    rng, turns = np.random.default_rng(0), 64 // len(motions)
    gaps = pd.DataFrame(row for motion in turns * motions for row in lost_markers(motion, rng, seconds))
    mean = gaps.dropna().mean()
    ratios = {f"/ {rival}": mean["repair"] / mean[rival] for rival in ("spline", "rigid", "pca")}
    return {
        "": name,
        "s": seconds,
        "gaps": len(gaps),
        "filled": gaps["repair"].notna().mean(),
        **mean,
        **ratios,
    }


def fills():
    groups = {name: [own_points(*file) for file in files.items()] for name, files in MARKER_FILES.items()}
    rows = [fill_row(name, motions, 0.5) for name, motions in groups.items()]
    rows += [fill_row("walks, held out", groups["walks, held out"], seconds) for seconds in (0.02, 0.1, 0.25)]
    rows.append(fill_row("sport, tuned", groups["sport, tuned"][:1], 3.0))
    rows.append(fill_row("dance, 19 joints", [motion.crop(0, 10) for motion in cmu("dance")], 0.5))
    walks = recordings("pathological_gait")[:32]
    rows += [fill_row("Kinect walks, 19 joints", walks, seconds) for seconds in (0.1, 0.5)]
    show("Three points lost together: mean errors in mm, over the gaps that repair filled", rows)


def moved(motion, repaired):
    """The share of the positions that repair moved by over 5 mm, or removed."""
    seen = ~np.isnan(motion.positions[..., 0])
    return (~(length(repaired.positions - motion.positions) <= 0.005))[seen].mean()


def clean():
    lab = sorted((corpus() / "gait_lab").glob("*/*.c3d"))
    groups = {
        "marker files above": [
            own_points(*file) for files in MARKER_FILES.values() for file in files.items()
        ],
        "gait_lab, own points": [gm.read(path, own_points=True) for path in lab],
        "gait_lab, joints": [gm.read(path) for path in lab],
        "cmu": recordings("cmu", 127),
        **{f"{name} (Kinect)": recordings(name) for name in KINECT},
    }
    rows = []
    for name, motions in groups.items():
        repaired = [gm.repair(motion) for motion in motions]
        shares = np.array([moved(*pair) for pair in zip(motions, repaired, strict=True)])
        lost = [
            np.isnan(r.positions).mean() - np.isnan(m.positions).mean()
            for m, r in zip(motions, repaired, strict=True)
        ]
        rows.append(
            {
                "": name,
                "files": len(motions),
                "moved %": 100 * shares.mean(),
                "worst file %": 100 * shares.max(),
                "files over 0.5%": (shares > 0.005).sum(),
                "gaps added %": 100 * np.mean(lost),
            }
        )
    show("Undamaged recordings", rows)
    for walk in cmu("walk"):
        if (repaired := gm.repair(walk)).repair_log.repairs:
            as_recorded = walk.replace(repair_log=RepairLog(current=True))
            before, after = (gm.energy_spectrum(motion)["share"] for motion in (as_recorded, repaired))
            leap = np.nanmax(length(np.diff(walk.positions, axis=0)))
            name, change = walk.name.rpartition("/")[2], (after - before).abs().max()
            print(f"CMU walk {name}: a joint leaps {leap:.2f} m in a frame; a share moves by {change:.3f}")
    print(f"The others of the {len(cmu('walk'))} CMU walks are untouched.")


def tremor_kept(motion, columns, hz, size_m, rng):
    """What is left, after repair, of a tremor that was added to the middle half of a recording."""
    wave = np.sin(2 * np.pi * hz * motion.times) * (np.abs(motion.times / motion.duration - 0.5) < 0.25)
    way = rng.normal(size=3)
    tremor = np.zeros(motion.positions.shape)
    tremor[:, columns] = size_m * wave[:, None, None] * way / np.linalg.norm(way)
    plain = gm.repair(motion).positions
    left = np.nan_to_num(gm.repair(motion.replace(positions=motion.positions + tremor)).positions - plain)
    return (left * tremor).sum() / (tremor[~np.isnan(plain)] ** 2).sum()


def kept():
    rng, rows = np.random.default_rng(0), []
    markers = [own_points(*file) for group in list(MARKER_FILES.values())[:3] for file in group.items()]
    for name, motions in {
        "markers": markers,
        "cmu walks": cmu("walk"),
        "irds": recordings("irds", 40),
    }.items():
        for size in (0.005, 0.02, 0.04):
            sizes = []
            for motion in motions:
                limb = [j for j in LIMBS["right_arm"][2:] if j in motion.joints]
                columns = motion.indices(limb) or [rng.integers(len(motion.joints))]
                sizes.append(tremor_kept(motion.crop(0, 8), columns, rng.uniform(4, 8), size, rng))
            rows.append(
                {"": name, "amplitude mm": 1000 * size, "mean kept": np.mean(sizes), "least": min(sizes)}
            )
    show("A 4–8 Hz tremor of a hand, or of one marker", rows)
    for limp in cmu("limp"):
        before, after = (limp_size(motion) for motion in (limp, gm.repair(limp)))
        print(f"{limp.name.rpartition('/')[2]}: the limp keeps {after / before:.4f} of its size")
    crossing = [m for label in ("dance", "cartwheel", "kick", "run") for m in cmu(label) if feet_cross(m)]
    for rate in (120, 30):
        copies = [m.replace(positions=m.positions[:: 120 // rate], rate=rate) for m in crossing]
        swaps = sum((gm.repair(motion).repairs["fault"] == "swap").sum() for motion in copies)
        print(f"{len(crossing)} CMU clips in which the feet cross, at {rate} Hz: {swaps} swaps")


def limp_size(motion):
    """How differently the legs move: between the two sides, of the spread of knee height and ankle speed."""
    smooth = sosfiltfilt(butter(2, 6, fs=motion.rate, output="sos"), motion.positions, axis=0)
    left, right = (smooth[:, motion.indices([f"{side}_knee", f"{side}_ankle"])] for side in ("left", "right"))
    spreads = [
        np.array([leg[:, 0, 1].std(), length(np.diff(leg[:, 1], axis=0)).std()]) for leg in (left, right)
    ]
    return np.abs(np.log(spreads[0] / spreads[1])).sum()


def feet_cross(motion):
    across = motion.joint("left_hip") - motion.joint("right_hip")
    return ((motion.joint("left_ankle") - motion.joint("right_ankle")) * across).sum(axis=1).min() < 0


def jumped(motion, rng, size_m, parts=("knee", "ankle", "elbow", "wrist")):
    named = [i for i, joint in enumerate(motion.joints) if joint.partition("_")[2] in parts]
    count = rng.choice([5, round(0.2 * motion.rate)])
    start, way = rng.integers(2, motion.n_frames - count - 2), rng.normal(size=3)
    positions = motion.positions.copy()
    positions[start : start + count, rng.choice(named or len(motion.joints))] += (
        size_m * way / np.linalg.norm(way)
    )
    return motion.replace(positions=positions)


def swapped(motion, rng, parts):
    parts = [part for part in parts if f"left_{part}" in motion.joints]
    left, right = (motion.indices(f"{side}_{part}" for part in parts) for side in ("left", "right"))
    count = round(rng.uniform(0.125, 0.5) * motion.rate)
    start = rng.integers(2, motion.n_frames - count - 2)
    positions = motion.positions.copy()
    positions[start : start + count, left + right] = positions[start : start + count, right + left]
    return motion.replace(positions=positions)


def undone(motion, damaged, plain):
    """Whether repair took away at least half of the damage, or made a gap of it."""
    harm = length(damaged.positions - motion.positions)
    left = np.nan_to_num(length(gm.repair(damaged).positions - plain.positions))
    return left[harm > 0].sum() <= harm[harm > 0].sum() / 2


def knee_ranges(motion):
    cycles = gm.analyse_gait(gm.repair(motion)).cycles
    return (
        cycles[cycles["valid"]].groupby("side")["knee_range_deg"].mean().reindex(["left", "right"]).to_numpy()
    )


def faults():
    damage = {f"{size} m": lambda m, rng, size=size: jumped(m, rng, size) for size in (0.15, 0.3, 0.5)}
    damage |= {name: lambda m, rng, parts=parts: swapped(m, rng, parts) for name, parts in PARTS.items()}
    rng, rows = np.random.default_rng(0), []
    for name in (*KINECT, "cmu"):
        motions = [m.crop(0, 10) for m in recordings(name) if m.duration > 0.8]
        pairs = [(motion, gm.repair(motion)) for motion in motions]
        shares = {
            kind: np.mean([undone(m, harm(m, rng), r) for m, r in pairs]) for kind, harm in damage.items()
        }
        rows.append({"": name, "clips": len(motions), **shares})
    show("The share of planted jumps and swaps that are undone", rows)

    markers = [
        own_points(*file).crop(0, 8) for group in list(MARKER_FILES.values())[:3] for file in group.items()
    ]
    for size in (0.05, 0.1, 0.3):
        share = np.mean([undone(m, jumped(m, rng, size), gm.repair(m)) for m in 4 * markers])
        print(f"One marker jumps by {size} m: {share:.2f} undone")

    damage |= {
        f"{size} m": lambda m, rng, size=size: jumped(m, rng, size, ["knee"]) for size in (0.15, 0.3, 0.5)
    }
    walks = recordings("pathological_gait")
    before = np.array([knee_ranges(walk) for walk in walks])
    row = {}
    for kind in list(damage)[:-1]:
        after = np.array([knee_ranges(damage[kind](walk, rng)) for walk in walks])
        row[kind] = np.isclose(after, before, rtol=0, atol=2, equal_nan=True).all(axis=1).mean()
    show(f"{len(walks)} Kinect walks: the share in which neither knee's range moves by 2°", [row])


def exports():
    twin = gm.repair(gm.read(corpus() / "exports/built/treadmill.trc"))
    for seconds in (0.5, 0.2):
        repaired = gm.repair(gm.read(corpus() / f"exports/built/treadmill_shanks_swap_{seconds}s.trc"))
        apart = np.abs(repaired.positions - twin.positions).max()
        print(
            f"Shanks swapped for {seconds} s: {len(repaired.repairs)} swaps undone, {apart:g} m from the twin"
        )


if __name__ == "__main__":
    logging.getLogger("gftmocap").setLevel(logging.ERROR)
    for part in (fills, clean, kept, faults, exports):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
