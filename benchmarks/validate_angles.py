"""Angles from skin markers against those that laboratories stored: `python benchmarks/validate_angles.py`.

Needs GFTMOCAP_DATA. `--half settled` or `--half held` runs half of the laboratories; `--files` lists all.
"""

import argparse
import logging
import os
from pathlib import Path

import numpy as np
import pandas as pd

import gftmocap as gm
from gftmocap.kinematics.definitions import PLANES
from gftmocap.kinematics.room import room_axes

CORPUS = Path(os.environ["GFTMOCAP_DATA"])
# Every laboratory with stored angles and markers, in alphabetical order, dealt alternately into two halves.
# c3d/biomechzoo holds three more files of the laboratory of gait_lab/children.
LABORATORIES = [
    "c3d/bmc/*",
    "c3d/btk/pig_lower*",
    "c3d/c3dorg/s00_cgm24*",
    "c3d/c3dorg/s03_pig*",
    "c3d/c3dorg/s09*",
    "c3d/c3dorg/s11*",
    "c3d/c3dorg/s23*",
    "c3d/c3dparser/fmc*",
    "c3d/c3dparser/rch*",
    "c3d/gaitalytics/*",
    "c3d/maartenskliniek/*",
    "c3d/opensim/jogging*",
    "c3d/pycgm/*",
    "gait_lab/children/manifest.csv",
]


def trials(pattern):
    """(file, static trial or None)."""
    if pattern.endswith(".csv"):
        folder, rows = (CORPUS / pattern).parent, pd.read_csv(CORPUS / pattern)
        own = [(folder / row.path, folder / row.static) for row in rows.itertuples()]
        return own + [(path, None) for path in sorted(CORPUS.glob("c3d/biomechzoo/*.c3d"))]
    return [(path, None) for path in sorted(CORPUS.glob(pattern))]


def differences(path, static, source):
    """For each side and angle: the RMS difference, the offset, and the RMS without it."""
    motion = gm.read(path, static=static)
    ours, theirs = gm.joint_angles(motion, source), gm.joint_angles(motion, "file")
    ahead = room_axes(motion)[:, 2]
    turns = (ahead @ ahead[0]).min() < np.cos(np.radians(20))
    for column in ours.columns[1:]:
        angle = column.partition("_")[2].removesuffix("_deg")
        # The laboratories measure these against their walls, and gftmocap along the path.
        if turns and angle in (*PLANES["pelvis"], *PLANES["trunk"], "foot_progression"):
            continue
        if len(error := (ours[column] - theirs[column]).dropna()):
            yield angle, np.sqrt(np.mean(error**2)), error.mean(), error.std(ddof=0)
    for note in theirs.attrs["notes"]:
        print(f"{path.name}: {note}")


def table(rows, by):
    """Medians over the units `by`, each of which counts once."""
    units = rows.groupby(["angle", by], sort=False)[["rms", "offset", "shape"]].median()
    groups = units.groupby("angle", sort=False)
    return groups.median().assign(worst=groups["rms"].max(), n=groups.size()).round(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--half", choices=["settled", "held"])
    parser.add_argument("--files", action="store_true")
    parser.add_argument("--source", default="skin", choices=["skin", "markers"])
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    rows = pd.DataFrame(
        [
            (half, pattern, path.name, *row)
            for number, pattern in enumerate(LABORATORIES)
            if options.half in (None, half := ("held", "settled")[number % 2])
            for path, static in trials(pattern)
            for row in differences(path, static, options.source)
        ],
        columns=["half", "laboratory", "file", "angle", "rms", "offset", "shape"],
    )
    pd.options.display.width, pd.options.display.max_columns, pd.options.display.max_rows = 200, 20, 200
    for half, part in rows.groupby("half"):
        print(f"\n{half} half, over laboratories\n{table(part, 'laboratory')}")
    print(f"\nOver all files\n{table(rows, 'file')}")
    if options.files:
        for value in "offset", "shape":
            print(value, rows.pivot_table(value, "file", "angle", sort=False).round(1).to_string(), sep="\n")
