"""Hands, which join a clip's standard joints where the recordings have them. They come last."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe
from gftmocap.preprocess.joints import attached_joints, usable_joints
from gftmocap.skeleton import standard_subset
from gftmocap.vectors import unit

HANDS = ("left_hand", "right_hand")

_WRISTS = ("left_wrist", "right_wrist")
_LENGTH = 0.2  # in trunk lengths


def without_hands(joints: Sequence[str]) -> tuple[str, ...]:
    """The joints less the hands that `with_hands` added. A skeleton of the user's own stays whole."""
    body = tuple(joints[:-2])
    added = tuple(joints[-2:]) == HANDS and body == standard_subset(body) and set(_WRISTS) <= set(body)
    return body if added else tuple(joints)


def with_hands(joints: tuple[str, ...], motions: Iterable[Motion], recipe: Recipe) -> tuple[str, ...]:
    """Standard joints, and after them both hands if every motion shows those as well as the recipe asks."""
    any_joint, handed = Recipe(least_seen=recipe.least_seen, bridge=recipe.bridge), (*joints, *HANDS)
    shown = (set(HANDS) <= set(usable_joints(motion, any_joint)) for motion in motions)
    return handed if without_hands(handed) == joints and all(shown) else joints


def joints_to_judge(motion: Motion, wanted: tuple[str, ...], recipe: Recipe) -> tuple[str, ...]:
    """The `attached_joints` among a model's, which may end in hands."""
    joints = attached_joints(motion, body := without_hands(wanted), recipe)
    return joints if body == wanted else with_hands(joints, [motion], recipe)


def holding_hands(poses: Array, motion: Motion) -> Array:
    """A motion's poses on the standard body, and after them its hands at a standard length."""
    wrists = motion.indices(_WRISTS)
    hands = poses[:, wrists] + _LENGTH * unit(motion.positions[:, -2:] - motion.positions[:, wrists])
    return np.concatenate([poses, hands], axis=1)
