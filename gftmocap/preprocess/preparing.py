"""The one preparation: from a recording and a recipe to a body that is ready for an analysis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gftmocap.motion import Array, Fresh, Motion, as_motion
from gftmocap.preprocess.bridging import bridge
from gftmocap.preprocess.ends import active, in_view, settled
from gftmocap.preprocess.facing import face_forward, follow_turns
from gftmocap.preprocess.filters import blur, denoise, lowpass, vector_median
from gftmocap.preprocess.joints import usable_joints
from gftmocap.preprocess.kinds import check_kind
from gftmocap.preprocess.recipe import Recipe
from gftmocap.preprocess.repairing.repair import repair
from gftmocap.preprocess.resampling import resample
from gftmocap.preprocess.size import standard_size
from gftmocap.preprocess.up import find_up, levelled
from gftmocap.vectors import Mask

_MOVED_M = 0.01  # joints that are made again from repaired markers all shift a little


@dataclass(frozen=True, eq=False)
class Body:
    """A recording as `prepare` leaves it.

    Attributes:
        recipe: What was asked for.
        rough: The motion after every step but the smoothing.
        start_s: The time of its first frame on the recording's clock.
        seen: (frames, joints), False where there is a gap, bridged or not.
        filled: (frames, joints), True where `repair` made the position.
        repaired: The share of its positions that `repair` changed.
        levelled: Whether up came from the body, and not from the recording's y.
    """

    recipe: Recipe
    rough: Motion
    start_s: float
    seen: Mask
    filled: Mask
    repaired: float
    levelled: bool

    @cached_property
    def motion(self) -> Motion:
        """The smoothed motion, which is what analyses measure."""
        body, recipe = self.rough, self.recipe
        if recipe.median_s:
            body = vector_median(body, window_s=recipe.median_s)
        if recipe.denoise or recipe.blur_s:
            positions = body.positions
            if recipe.denoise:
                positions = denoise(positions, body.rate, 1.0 if recipe.scaled else standard_size(body))
            if recipe.blur_s:
                positions = blur(positions, recipe.blur_s * body.rate)
            body = body.replace(positions=positions, step="smoothed")
        return lowpass(body, cutoff_hz=recipe.cutoff_hz) if recipe.cutoff_hz else body


def prepare(
    motion: Motion | Body,
    recipe: Recipe,
    joints: Sequence[str] | None = None,
    *,
    mended: Motion | None = None,
) -> Body:
    """Make a body ready for an analysis, by a recipe.

    Args:
        motion: The recording. A `Body` is ready, and comes back as it is.
        recipe: What to do to it.
        joints: The joints to keep; by default all that the recipe finds usable.
        mended: `repair(motion)`, if the caller has it already.

    Examples:
        >>> recipe = gm.preprocess.Recipe(repair=True, rate=30, heading="mean")
        >>> gm.preprocess.prepare(gm.synthetic.walk(), recipe).motion.rate
        30.0
    """
    if isinstance(motion, Body):
        return motion
    check_kind(as_motion(motion), recipe)
    joints = usable_joints(motion, recipe) if joints is None else joints

    # 1. Repair sees the whole recording, since every point helps to place its neighbours.
    whole = ((mended or repair(motion)) if recipe.repair else motion).select(joints)
    if whole.markers:  # a body is its joints, and these would only slow each step
        whole = whole.replace(markers=None)

    # 2. The frames that count.
    trims = {"empty": in_view, "idle": active, "settled": settled}
    frames = trims.get(recipe.trim, lambda m: slice(0, m.n_frames))(whole)
    start_s, end_s = frames.start / motion.rate, (frames.stop - 1) / motion.rate
    body = whole if frames.stop - frames.start == whole.n_frames else whole.crop(start_s, end_s)
    repaired = (
        _share_repaired(body, motion.positions[frames], motion.indices(joints))
        if body.repair_log.repairs
        else 0.0
    )
    if recipe.rate:
        body = resample(body, recipe.rate)
    seen, filled = ~np.isnan(body.positions[..., 0]), body.filled

    # 3. The axes come from what was seen, and not from bridges.
    up = None if recipe.up == "recorded" else find_up(body, recipe.up)
    if up is not None:
        body = body.replace(positions=Fresh(levelled(body.positions, up)), step="levelled")
    if recipe.heading != "recorded":
        body = face_forward(body)

    # 4. What needs every frame.
    if recipe.bridge:
        body = bridge(body)
    if recipe.heading == "followed":
        body = follow_turns(body)
    if recipe.scaled:
        body = body.replace(positions=body.positions / standard_size(body), step="scaled to a trunk of 1")
    return Body(recipe, body, start_s, seen, filled, repaired, up is not None)


def _share_repaired(body: Motion, recorded: Array, columns: list[int]) -> float:
    """The share of positions that were filled, or that differ from the recorded ones in a listed repair."""
    listed = np.zeros(body.n_frames, dtype=bool)
    for made in body.repair_log.repairs:
        listed[round(made.start_s * body.rate) : round(made.end_s * body.rate) + 1] = True
    before = recorded[listed].take(columns, axis=1)
    changed = ~np.isclose(body.positions[listed], before, rtol=0, atol=_MOVED_M, equal_nan=True).all(axis=2)
    return float(np.count_nonzero(changed | body.filled[listed]) / (body.n_frames * len(body.joints)))
