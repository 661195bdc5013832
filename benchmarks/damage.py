"""Cutting recordings off and changing their bytes, to see what the readers make of them."""

import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import gftmocap as gm
from gftmocap.skeleton import PARENTS

sys.path.insert(0, str(Path(__file__).parents[1]))  # the tests write the formats that the corpus lacks
from tests.io.exporters import LAYOUTS, save

# For each format: the file to damage, then any that it needs beside it. The recording is the first non-ASF.
SAMPLES = {
    "AMC": ["cmu/crossformat/02_01/02_01.amc", "cmu/crossformat/02_01/02.asf"],
    "ASF": ["cmu/crossformat/02_01/02.asf", "cmu/crossformat/02_01/02_01.amc"],
    "BVH": ["bvh/misc/walk-cycle.bvh"],
    "C3D, Intel": ["c3d/btk/pig_lower.c3d"],
    "C3D, DEC": ["c3d/c3dorg/s03_raw.c3d"],
    "C3D, MIPS": ["c3d/c3dorg/s06_mac_mips.c3d"],
    "C3D, metres": ["c3d/ezc3d/bts_davis_metres.c3d"],
    "C3D, Qualisys": ["c3d/ezc3d/qualisys_ior_full.c3d"],
    "C3D, segment poses": ["c3d/ezc3d/theia_rotations.c3d"],
    "TRC": ["trc/opensim_subject01_walk1.trc"],
    "MSR Action3D": ["msr_action3d/skeleton3D/a01_s01_e01_skeleton3D.txt"],
    "UTKinect": ["utkinect/joints_s05_e02.txt"],
    "UI-PRMD": [f"ui_prmd/correct/{kind.title()}/m01_s01_e01_{kind}.txt" for kind in ("positions", "angles")],
    "KIMORE": ["kimore/B_ID1/Es1/JointPosition110616_123040.csv"],
    "KIMORE, two bodies": [
        f"kinect_samples/kimore_two_bodies/{kind}040716_112610.csv" for kind in ("JointPosition", "TimeStamp")
    ],
    "Pathological gait": ["pathological_gait/human10_antalgic1_SkeletonData3.csv"],
    "IntelliRehabDS": ["kinect_samples/irds_simplified/101_18_0_1_1_stand.txt"],
    "IntelliRehabDS, raw": ["kinect_samples/irds_raw/215_18_0_1_1_stand.txt"],
    "Keraal": ["kinect_samples/keraal/G3-Kinect-CTK-P1T1-Unknown-C-0.txt"],
    "Theia3D 2025": ["exports/real/theia_2025.c3d"],
    "Nexus CSV": ["exports/built/hbm_nexus_events.csv"],
    "Qualisys TSV": ["exports/built/hbm_qualisys_no_heading.tsv"],
    "Motive CSV": ["exports/built/walk_motive_bones.csv"],
    "Captury CSV": ["exports/real/captury_walk.csv"],
    "Azure Kinect CSV": ["exports/real/azure_kinect.csv"],
    "MediaPipe CSV": ["exports/real/mediapipe_numbered.csv"],
    "Bare table": ["exports/built/openpose_body25_bare.csv"],
    "MVNX": ["exports/real/xsens.mvnx"],
    "Keraal JSON": ["exports/real/keraal_blazepose.json"],
    "OpenPose JSON": [f"exports/real/openpose/Kick_10_{frame:012}_keypoints.json" for frame in (12, 13, 14)],
    "NumPy": ["exports/real/smpl_joints.npy"],
    # Formats that the corpus lacks are written from one of its walks.
    **{name: [name] for name in ("xsens.xlsx", "coco.npz", "plain.mat", "compressed.mat", "azure.json")},
}
OPTIONS = {
    "Captury CSV": {"rate": 50},
    "MediaPipe CSV": {"rate": 30, "aspect": "9:16"},
    "Bare table": {"rate": 60, "joints": "body25"},
    "Keraal JSON": {"rate": 30, "aspect": "16:9"},
    "OpenPose JSON": {"rate": 30},
    "NumPy": {"rate": 20, "joints": "smpl"},
}


@dataclass
class Trial:
    """One damaged file. `verdict` is "refused", "sound", or what is wrong with the reading."""

    damage: str
    verdict: str
    seconds: float


def trials(corpus: Path, sample: str, scratch: Path, places: int, seed: int = 0) -> Iterator[Trial]:
    """Cut a sample off at so many places, and change one to eight bytes as many times.

    Half of the places lie in the first 10 kB, where the headers are. Most new bytes come from elsewhere in
    the file, so that text often stays well-formed. Anything but a MotionError propagates.
    """
    if layout := LAYOUTS.get(sample):
        walk = gm.read(corpus / "exports/built/walk.trc", rate=50).crop(0, 0.5)
        copies, options = [save(scratch, sample, layout.content(walk))], layout.options
    else:
        copies = [Path(shutil.copyfile(corpus / file, scratch / Path(file).name)) for file in SAMPLES[sample]]
        options = OPTIONS.get(sample, {})
    recording = next(path for path in copies if path.suffix != ".asf")
    whole, data, rng = gm.read(recording, **options), copies[0].read_bytes(), np.random.default_rng(seed)
    for number in range(2 * places):
        reach = len(data) if number % 4 < 2 else min(len(data), 10_000)
        if is_cut := number % 2 == 0:
            place = rng.integers(reach)
            damage, damaged = f"cut at {place}", bytearray(data[:place])
        else:
            spots = rng.integers(reach, size=rng.choice([1, 1, 2, 8])).tolist()
            changes = {
                at: data[rng.integers(len(data))] if rng.random() < 0.8 else int(rng.integers(256))
                for at in spots
            }
            damage, damaged = f"changed {changes}", bytearray(data)
            for at, value in changes.items():
                damaged[at] = value
        copies[0].write_bytes(damaged)
        start = time.process_time()
        try:
            with warnings.catch_warnings(action="error"):
                motion = gm.read(recording, **options)
            verdict = _cut_verdict(motion, whole) if is_cut else _changed_verdict(motion, whole)
        except gm.MotionError as error:
            verdict = "refused" if recording.name in str(error) else f"refused without a name: {error}"
        yield Trial(damage, verdict, time.process_time() - start)


def _cut_verdict(motion: gm.Motion, whole: gm.Motion) -> str:
    """A format that states its length must be whole. Any other must be the start of the whole, to 1 cm."""
    if whole.format in ("C3D", "BVH") and motion.n_frames != whole.n_frames:
        return "shortened"
    start = whole.select(motion.joints).positions[: motion.n_frames]
    if "scale" in whole.lacks:  # its size is arbitrary
        start = start * np.nanmax(np.abs(motion.positions)) / np.nanmax(np.abs(start))
    same = start.shape == motion.positions.shape and not (np.abs(motion.positions - start) > 0.01).any()
    return "sound" if same and abs(motion.rate / whole.rate - 1) < 0.01 else "different"


def _changed_verdict(motion: gm.Motion, whole: gm.Motion) -> str:
    """No format has a checksum, so a changed number may pass, but the body must stay a body."""
    if whole.format == "C3D" and motion.n_frames < whole.n_frames and not motion.assumptions:
        return "shortened"
    joints = gm.io.describe_joints(motion)
    in_leg = joints["joint"].str.endswith(("knee", "ankle")) & (
        joints["parent"] == joints["joint"].map(PARENTS)
    )
    lengths = joints["bone_length_m"][in_leg]
    return "not human" if ((lengths < 0.15) | (lengths > 0.75)).any() else "sound"
