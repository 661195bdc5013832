"""All that only model files of version 1 need.

They hold what was learned, but no recipe and no examples. So they cannot be fitted again, and get the recipes
that come nearest to how their training recordings were prepared. Their poses lie on a standard body
with other bone lengths, and are moved to today's.
"""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from gftmocap.features.clips import SAMPLES
from gftmocap.features.descriptors import distance_descriptors
from gftmocap.features.stored import checked_joints
from gftmocap.features.summaries import figure_modes
from gftmocap.learning.stored import checked, checked_labels
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe, rescale_bones

_SAMPLED = Recipe(
    least_seen=0.5, fewest_joints=5, repair=True, trim="empty", rate=30.0, bridge=True, scaled=True
)
_CLIPS = replace(_SAMPLED, blur_s=0.04, denoise=True)
_EXERCISES = asdict(
    replace(_SAMPLED, least_seen=0.75, up="legs", heading="followed", blur_s=0.05, median_s=0.15)
)
_PAPER = asdict(replace(_SAMPLED, repair=False, rate=None, scaled=False))


def upgraded(estimator: str, state: dict[str, Any]) -> dict[str, Any]:
    """A stored state of version 1 in the layout of version 2."""
    if estimator == "ActionRecognizer":
        method = _paper(state["method"]) if state["paper"] else _spectral(state)
        return state | {"method": method, "examples": None}
    models = [[name, _exercise(model)] for name, model in state["models"]]
    return state | {"parameters": state["parameters"] | {"graph": "natural"}, "models": models}


def _spectral(state: dict[str, Any]) -> dict[str, Any]:
    """Its regression was on other views, and is learned again from its clips."""
    from gftmocap.recognition.classifying.spectral_method import SpectralMethod, metric_from_state

    method, count = state["method"], len(state["names"])
    joints = checked_joints(method["views"]["joints"])
    clips = checked(method["clips"], "f", count, SAMPLES, 2, len(joints) + 1, 3)
    poses, velocities, moment = clips[:, :, 0, :-1], clips[:, :, 1, :-1], 1e-6
    now, soon = (_rebuilt(at, joints, midpoints=True) for at in (poses, poses + moment * velocities))
    clips[:, :, :, :-1] = np.stack([now, (soon - now) / moment], axis=2)
    return SpectralMethod.fit(
        _CLIPS,
        metric_from_state(method | {"views": method["views"] | {"limbs": True}}),
        clips,
        checked_labels(method["labels"], count, len(state["classes"])),
        Subjects.from_state({"people": method["subjects"], "takes": np.arange(count)}, count),
        np.arange(count),
        mirror=not checked(method["sided"], "b", count).all(),
    ).to_state()


def _paper(method: dict[str, Any]) -> dict[str, Any]:
    joints = checked_joints(method["joints"])
    old = checked(method["positions"], "f", None, len(joints), 3)
    new, descriptors = (
        _rebuilt(old, joints, midpoints=False),
        checked(method["descriptors"], "f", len(old), None),
    )
    before, after = (distance_descriptors(Motion(poses, joints, rate=1)) for poses in (old, new))
    descriptors[:, -before.shape[1] :] += after - before
    return method | {"recipe": _PAPER, "positions": new, "descriptors": descriptors}


def _rebuilt(poses: Array, joints: tuple[str, ...], *, midpoints: bool) -> Array:
    body = Motion(poses.reshape(-1, len(joints), 3), joints, rate=1)
    return rescale_bones(body, midpoints=midpoints).positions.reshape(poses.shape)


def _exercise(model: dict[str, Any]) -> dict[str, Any]:
    if machine := model["machine"]:
        machine = machine | {"library": _paper(machine["library"])}
    return model | {
        "machine": machine,
        "recipe": _EXERCISES,
        "modes": figure_modes("natural"),
        "examples": None,
    }
