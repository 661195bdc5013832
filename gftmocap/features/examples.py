"""Preparing many recordings and describing each, in one pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from gftmocap.motion import Motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Body, Recipe, prepare

T = TypeVar("T")


def described(
    describe: Callable[[Body, Sequence[str]], T],
    motions: Sequence[Motion | Body],
    joints: Sequence[str],
    recipe: Recipe,
) -> tuple[list[Body], list[T]]:
    """Each motion's body, and what `describe(body, joints)` makes of it."""
    pairs = parallel_map(_described, motions, describe, joints, recipe, description="Describing")
    return [body for body, _ in pairs], [description for _, description in pairs]


def _described(
    motion: Motion | Body, describe: Callable[[Body, Sequence[str]], T], joints: Sequence[str], recipe: Recipe
) -> tuple[Body, T]:
    body = prepare(motion, recipe, joints)
    return body, describe(body, joints)
