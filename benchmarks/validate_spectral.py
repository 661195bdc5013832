"""Print the accuracy figures of docs/validation/spectra.md.

python benchmarks/validate_spectral.py [kao | rates | kinetic | learned | comparison | builds]
"""

import logging
import sys
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
from harness import corpus
from scipy.signal import decimate

import gftmocap as gm
from gftmocap.skeleton import STANDARD_JOINTS
from gftmocap.spectral.comparison.summary import headline_rows
from gftmocap.spectral.kao2014 import CLIPS, pca_symmetry_by_axis

NOT_WALKING = "static|not gait|not documented|undocumented|jogging|running|not overground|not usable"
HEADINGS = {
    "basis": "Basis",
    "explained_variance": "Variance",
    "reconstruction_error_mm": "Error, mm",
    "stability": "Stability",
    "transfer": "Transfer",
    "noisy_training": "100 mm noise",
    "few_subjects": "1 subject",
    "accuracy": "Accuracy",
    "gap_error_mm": "Gap, mm",
}


@cache
def recordings(name):
    if name == "cmu walks":
        table = gm.read_manifest(corpus() / "cmu/manifest.csv")
        return gm.read_many(table[table["label"] == "walk"])
    if name == "gait C3Ds":
        table = pd.read_csv(corpus() / "c3d/inventory.csv")
        files = table.loc[~table["condition"].str.contains(NOT_WALKING, na=False), "file"]
        return gm.read_many([corpus() / "c3d" / file for file in files])
    return gm.read_many(corpus() / name / "manifest.csv")


def shares(motion, **options):
    return gm.energy_spectrum(motion, **options)["share"].to_numpy()


def span(values, digits=3):
    return f"{np.min(values):.{digits}f}–{np.max(values):.{digits}f}"


def markdown(table):
    rows = [list(table), ["---"] * table.shape[1], *table.to_numpy().tolist()]
    print("\n".join(f"| {' | '.join(map(str, row))} |" for row in rows), end="\n\n")


def kao():
    clips = {clip: gm.read(path) for clip, path in gm.spectral.find_kao2014_clips(corpus() / "cmu").items()}
    walks = np.array(list(CLIPS.values())) == "walk"
    for name, options in (("raw", {"relative": False, "cutoff_hz": None}), ("default", {})):
        table = np.array([shares(motion, **options) for motion in clips.values()])
        low, limbs = table[:, :5].sum(axis=1), table[:, 2:4].sum(axis=1)
        print(f"{name}: modes 1–5 {span(low)}; 3+4, walks {span(limbs[walks])}, jumps {span(limbs[~walks])}")
    markdown(gm.spectral.reproduce_kao2014(clips).values.drop(columns="note"))

    rng, graph, solvers = np.random.default_rng(0), gm.skeleton_graph(), []
    for _ in range(2000):
        order = rng.permutation(STANDARD_JOINTS).tolist()
        vectors = np.linalg.eigh(nx.normalized_laplacian_matrix(graph, order).toarray())[1]
        solvers.append(gm.basis_symmetry(vectors, joints=order))
    print(f"symm of natural from a plain solver, 2,000 joint orders: {span(solvers, 2)}")
    chance = [gm.basis_symmetry(np.linalg.qr(rng.normal(size=(15, 15)))[0]) for _ in range(2000)]
    print(f"symm of random orthonormal bases, middle 95%: {span(np.percentile(chance, [2.5, 97.5]), 2)}")
    walk = clips["105_29"]
    for signal, relative in (
        ("position", False),
        ("position", True),
        ("velocity", False),
        ("velocity", True),
    ):
        values = pca_symmetry_by_axis(walk, signal=signal, relative=relative)
        print(f"PCA symm of 105_29, {signal}, relative={relative}: {np.round(values, 2)}")
    for noise_mm in (1, 2):
        noisy = (walk.positions + rng.normal(0, noise_mm / 1000, walk.positions.shape) for _ in range(20))
        values = [pca_symmetry_by_axis(walk.replace(positions=positions)) for positions in noisy]
        print(f"PCA symm of 105_29, velocity, {noise_mm} mm of noise: {np.mean(values, axis=0).round(2)}")


def rates():
    walks = recordings("cmu walks").motions
    copies = {
        f"every 4th frame from {k}": lambda m, k=k: m.replace(positions=m.positions[k::4], rate=30)
        for k in range(4)
    }
    copies["resample"] = lambda m: gm.preprocess.resample(m, 30)
    copies["SciPy decimate"] = lambda m: m.replace(positions=decimate(m.positions, 4, axis=0), rate=30)
    original = np.array([shares(walk) for walk in walks])
    for name, copy in copies.items():
        worst = np.abs(original - [shares(copy(walk)) for walk in walks]).max()
        print(f"120 against 30 Hz, {len(walks)} walks, {name}: shares differ by at most {worst:.3f}")
    for name in ("cmu", "pathological_gait"):
        repaired = gm.spectral.energy_spectra(recordings(name).motions).summary["repaired"]
        print(f"{name}: {repaired.mean():.2%} of the positions are repaired")
    walk = gm.read(corpus() / "cmu/subjects/16/16_15.amc")
    filtered = shares(gm.preprocess.lowpass(walk), cutoff_hz=None)[3]
    default, cropped = shares(walk)[3], shares(walk.crop(0.1))[3]
    print(f"16_15, mode 4: filter only {filtered:.2f}, default {default:.2f}, from 0.1 s {cropped:.2f}")


def kinetic():
    rows = []
    for name in ("cmu walks", "gait_lab/pace"):
        found = recordings(name)
        each = gm.compare_bases(
            found.motions,
            groups=found.table["subject"],
            graphs=["natural"],
            tests=["variance", "kinetic"],
            per_subject=True,
        )
        held = headline_rows(gm.spectral.comparison_means(each)).set_index("basis")["value"]
        gains = gm.spectral.comparison_differences(each).set_index("basis")
        row = {"Walks": name} | {
            basis: f"{held[basis]:.3f}" for basis in ("kinetic", "kinetic, shuffled", "mass-weighted PCA")
        }
        row["Gain over shuffled"] = "{difference:.2f} ({low:.2f}–{high:.2f})".format(**gains.loc["kinetic"])
        analyses = [analysis for walk in found.motions if (analysis := gm.analyse_gait(walk)).kinetic]
        speeds = np.log([analysis.summary["speed_m_s"] for analysis in analyses])
        internal = np.log([analysis.kinetic.modes["energy_j_kg"][1:].sum() for analysis in analyses])
        row["J/kg at 1.4 m/s"] = f"{np.exp(np.polyval(np.polyfit(speeds, internal, 1), np.log(1.4))):.3f}"
        shares = np.mean([analysis.kinetic.modes["internal_share"][1:] for analysis in analyses], axis=0)
        rows.append(row | {"Five modes, whole cycles": f"{np.sort(shares)[-5:].sum():.3f}"})
    markdown(pd.DataFrame(rows))


def learned():
    walks = recordings("cmu walks")
    subjects = walks.table["subject"]
    table = gm.compare_bases(walks.motions, groups=subjects, tests=["variance"])
    at_five = table[(table["n_modes"] == 5) & (table["ranking"] == "energy")].set_index("basis")["value"]
    print(
        f"5 modes, {subjects.nunique()} subjects: learned {at_five['learned']:.3f}, PCA {at_five['PCA']:.3f}"
    )
    natural = table.query("basis == 'natural' and ranking == 'energy'")
    needed = natural.loc[natural["value"] >= at_five["PCA"], "n_modes"].min()
    print(f"natural needs {needed} modes to match PCA's 5")
    graph = gm.spectral.learn_graph(walks.motions, groups=subjects)
    print(f"{len(graph.edges)} of 105 edges; parities {gm.fourier_basis(graph).parity.tolist()}")


def comparison():
    for name in ("cmu walks", "cmu", "gait C3Ds", "pathological_gait"):
        found = recordings(name)
        table = gm.compare_bases(
            found.motions,
            groups=found.table.get("subject"),
            labels=found.table.get("label"),
            tests=[test for test in gm.spectral.TESTS if test != "kinetic"],
        )
        caption = gm.spectral.comparison_caption(table)
        count = len(found.motions) - len(table.attrs["left_out"])
        activities = found.table["label"].nunique() if "label" in found.table else 1
        print(
            f"{name}: {count} recordings, {activities} activities, {table.attrs['n_modes']} modes. {caption}"
        )
        rows = headline_rows(table)
        reach = np.maximum(rows["high"] - rows["value"], rows["value"] - rows["low"])
        digits = rows["measure"].map({"reconstruction_error_mm": 0, "gap_error_mm": 0}).fillna(2).astype(int)
        cells = [
            f"{v:.{d}f}" + f" ± {r:.{d}f}" * (round(r, d) > 0)
            for v, r, d in zip(rows["value"], reach, digits, strict=True)
        ]
        wide = rows.assign(cell=cells).pivot_table("cell", "basis", "measure", aggfunc="first", sort=False)
        markdown(wide.fillna("").reset_index().rename(columns=HEADINGS))


def builds():
    found = recordings("cmu")
    guesses = pd.crosstab(np.array(gm.spectral.subjects_from_build(found.motions)), found.table["subject"])
    whole = ((guesses > 0).sum() == 1).sum()
    print(f"cmu: {len(guesses)} builds for {guesses.shape[1]} subjects, of whom {whole} are kept whole")


if __name__ == "__main__":
    logging.getLogger("gftmocap").setLevel(logging.ERROR)
    for part in (kao, rates, kinetic, learned, comparison, builds):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
