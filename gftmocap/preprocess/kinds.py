"""Kinds of recording that must not be mixed: flat or solid, and hip-centred or travelling."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gftmocap.errors import MotionError
from gftmocap.motion import Motion
from gftmocap.preprocess.recipe import Recipe

_WORDS = {"depth": ("3D", "flat"), "travel": ("free to travel", "hip-centred")}


def _lacks(motion: Motion, aspect: str) -> bool:
    """A pelvis may really keep still, as in someone seated, so being hip-centred counts only if stated."""
    return motion.flat if aspect == "depth" else aspect in motion.stated_lacks


def other_kinds(motions: Sequence[Motion], *aspects: str) -> dict[int, str]:
    """The motions that differ from most in "depth" or "travel", by index, each with the reason."""
    reasons = {}
    for aspect in aspects:
        lacking, words = [_lacks(motion, aspect) for motion in motions], _WORDS[aspect]
        usual = Counter(lacking)[True] > len(motions) / 2
        for row in (row for row, lacks in enumerate(lacking) if lacks != usual):
            reasons[row] = f"{motions[row].name}: is {words[not usual]}, and the others are {words[usual]}."
    return reasons


def for_kind_of(motions: Sequence[Motion], recipe: Recipe, *aspects: str) -> Recipe:
    """The recipe, held to recordings that are like these in "depth" or "travel". A mixture is refused."""
    if reasons := other_kinds(motions, *aspects):
        raise MotionError(f"{next(iter(reasons.values()))} The two kinds do not compare; use one at a time.")
    lacks = tuple(aspect for aspect in aspects if _lacks(motions[0], aspect))
    return replace(recipe, lacks=lacks, shows=tuple(aspect for aspect in aspects if aspect not in lacks))


def check_kind(motion: Motion, recipe: Recipe) -> None:
    """Refuse a recording of another kind than the recipe is held to.

    Args:
        motion: Flat or 3D, travelling or hip-centred.
        recipe: Such as a fitted model's `recipe_`.

    Examples:
        >>> gm.preprocess.check_kind(gm.synthetic.walk(), gm.preprocess.Recipe(shows=("depth",)))
    """
    for aspect, words in _WORDS.items():
        wanted = aspect in recipe.lacks
        if (wanted or aspect in recipe.shows) and _lacks(motion, aspect) != wanted:
            raise MotionError(
                f"{motion.name}: is {words[not wanted]}, and the examples are {words[wanted]}. The two kinds "
                "do not compare; record examples in the same way."
            )
