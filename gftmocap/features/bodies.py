"""The recipes by which bodies are prepared for comparing their movements."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gftmocap import preprocess
from gftmocap.motion import Motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Body, Recipe
from gftmocap.preprocess import joints as choosing
from gftmocap.preprocess.size import standard_size
from gftmocap.skeleton import is_standard
from gftmocap.spectral import GraphLike, resolve_basis

_COMPARABLE = Recipe(least_seen=0.5, fewest_joints=5, repair=True)

CLIP_RECIPE = replace(
    _COMPARABLE, trim="idle", rate=30.0, bridge=True, up="body", scaled=True, blur_s=0.04, denoise=True
)
"""For a recording that holds one action."""

UNCUT_RECIPE = replace(CLIP_RECIPE, trim="none")
"""For a recording in which actions are to be found."""

PAPER_RECIPE = replace(_COMPARABLE, trim="empty")
"""For Çeliktutan's chains, whose axes are the sensor's."""

EXERCISE_RECIPE = replace(
    CLIP_RECIPE, least_seen=0.75, heading="followed", blur_s=0.05, median_s=0.15, denoise=False
)
"""For judging how well an exercise is done. A limb's noise is measured, and so is not smoothed away."""


def usable_joints(motion: Motion) -> tuple[str, ...]:
    """The standard joints that are seen in half of the frames: at least five."""
    return choosing.usable_joints(motion, CLIP_RECIPE)


def check_comparable(motion: Motion) -> None:
    """Refuse a motion that has too few joints to be compared with others, or no size."""
    standard_size(motion.select(usable_joints(motion)))


def shared_joints(motions: Iterable[Motion], graph: GraphLike = "natural") -> tuple[str, ...]:
    """The `usable_joints` of all the motions. If some are lost to a few, a note names those.

    A `graph` with other joints than the standard ones is a skeleton of the user's own, such as a hand or an
    animal. Every motion needs all of its joints, which come in the order of its longest axis.
    """
    if not is_standard((basis := resolve_basis(graph)).joints):
        own = tuple(basis.joints[i] for i in np.argsort(basis.vectors[:, 1].round(9), kind="stable"))
        for motion in motions:
            choosing.attached_joints(motion, own, CLIP_RECIPE)
        return own
    joints, note = choosing.shared_joints(motions, CLIP_RECIPE)
    if note:
        logging.getLogger(__name__).warning("Only %s are compared. %s", ", ".join(joints), note)
    return joints


def prepare_all(motions: Sequence[Motion], recipe: Recipe, joints: Sequence[str]) -> list[Body]:
    """`preprocess.prepare` for each motion."""
    return parallel_map(preprocess.prepare, motions, recipe, joints, description="Preparing")


def prepare(motion: Motion, joints: Sequence[str] | None = None) -> Motion:
    """The paper's preprocessing of `joints`, by default the `usable_joints`.

    After repair the pelvis becomes the origin and the body's size 1, the person faces +z on average, and a
    vector median runs over the result. The frames stay those of the recording.
    """
    body = preprocess.prepare(motion, replace(_COMPARABLE, heading="mean"), joints).motion
    return preprocess.vector_median(preprocess.normalise(body))
