"""Each recording's summary for the estimators, or the reason why it has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.summaries import summarise
from gftmocap.motion import Array, Motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Body, Recipe
from gftmocap.quality.movement.damage import is_distinct, judgeable
from gftmocap.quality.movement.likeness import signatures


class Summary(NamedTuple):
    """One recording. Its arrays have a row for it and a row for its mirror image.

    Attributes:
        body: What they were made from.
        views: The views, end to end.
        signatures: For `likeness`.
        distinct: Whether it moves enough, and is tracked well enough, to tell which exercise it is.
    """

    body: Body
    views: Array
    signatures: Array
    distinct: bool


# Cross-validation meets each motion many times, and a Motion never changes.
_known: WeakKeyDictionary[Motion | Body, tuple[object, Summary | str]] = WeakKeyDictionary()


def summaries(
    motions: Sequence[Motion | Body],
    joints: tuple[str, ...],
    modes: Array,
    recipe: Recipe,
) -> list[Summary | str]:
    """Each motion's Summary on these joints and `figure_modes`, or the reason why it has none."""
    asked = joints, modes.tobytes(), recipe
    found = {motion: known[1] for motion in motions if (known := _known.get(motion)) and known[0] == asked}
    new = [motion for motion in motions if motion not in found]
    made = parallel_map(_summary, new, joints, modes, recipe, description="Summarising")
    found.update(zip(new, made, strict=True))
    # A Body's summary holds the Body, which would then never be freed.
    _known.update({motion: (asked, found[motion]) for motion in new if isinstance(motion, Motion)})
    return [found[motion] for motion in motions]


def _summary(motion: Motion | Body, joints: tuple[str, ...], modes: Array, recipe: Recipe) -> Summary | str:
    try:
        performance = judgeable(motion, recipe, joints)
    except MotionError as error:
        return str(error)
    views, signed = summarise(performance, modes), signatures([performance.directions])[0]
    body = replace(performance.body)  # without its smoothed copy, as a model keeps thousands
    return Summary(body, views.astype(np.float32), signed.astype(np.float32), is_distinct(performance))
