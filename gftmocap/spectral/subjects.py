"""Who is who among recordings, so that no test sees its own subject in training."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Motion
from gftmocap.skeleton import SIDES, standard_subset

_BUILD = (("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist"))
_SAME_BUILD = 0.03


def subjects_from_paths(paths: Sequence[Any], pattern: str) -> list[str]:
    """Each recording's subject, from its path.

    Args:
        paths: The recordings' files.
        pattern: "folder" for the folder that holds the file, "file" where every file is another person, or a
            regular expression for the file's name, whose first group (or else whole match) is the subject.

    Examples:
        >>> gm.spectral.subjects_from_paths(["07_01.c3d", "07_02.c3d", "08_01.c3d"], "^[0-9]+")
        ['07', '07', '08']
    """
    files = [PurePath(path) for path in paths]
    if pattern in ("folder", "file"):
        return [str(file.parent if pattern == "folder" else file) for file in files]
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise MotionError(f"{pattern!r} is not folder, file or a regular expression ({error}).") from error
    subjects = []
    for file in files:
        if not (match := expression.search(file.name)):
            raise MotionError(f"{file}: the pattern {pattern!r} finds no subject in its name.")
        subjects.append(match[min(expression.groups, 1)])
    return subjects


def subjects_from_build(motions: Sequence[Motion]) -> list[str]:
    """A cautious guess at who is who: recordings whose limb lengths agree within about 3% are one person.

    Two people of one build are merged, which costs a test only some training data. Recordings are
    clustered by average linkage on the root-mean-square log ratio of thigh, shank, upper arm and forearm.
    Lengths tell nobody apart where they typically waver by over 3% within a recording, or come from a
    Kinect, which sizes the body anew in each take. Then all recordings count as one person.
    """
    if any(motion.format.startswith("Kinect") for motion in motions):
        return ["build 1"] * len(motions)
    from scipy.cluster.hierarchy import fclusterdata

    shared = standard_subset(*(motion.joints for motion in motions))
    bones = [(f"{side}_{a}", f"{side}_{b}") for a, b in _BUILD for side in SIDES]
    bones = [bone for bone in bones if set(bone) <= set(shared)]
    measured = np.array([[_length(motion, *bone) for motion in motions] for bone in bones])
    measured = measured[[bool((bone[:, 0] > 0).all()) for bone in measured]]
    if len(motions) < 2 or not measured.size or np.median(measured[..., 1] / measured[..., 0]) > _SAME_BUILD:
        return ["build 1"] * len(motions)
    builds = np.log(measured[..., 0].T) / np.sqrt(len(measured))
    clusters = fclusterdata(builds, _SAME_BUILD, criterion="distance", method="average")
    return [f"build {code + 1}" for code in pd.factorize(clusters)[0]]


def _length(motion: Motion, a: str, b: str) -> tuple[float, float]:
    """A bone's median length and its standard deviation; zeros if it is never seen."""
    lengths = np.linalg.norm(motion.joint(a) - motion.joint(b), axis=1)
    known = lengths[~np.isnan(lengths)]
    return (float(np.median(known)), float(known.std())) if len(known) else (0.0, 0.0)
