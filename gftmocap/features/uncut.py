"""An uncut recording, prepared once for looking at many spans of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.bodies import UNCUT_RECIPE
from gftmocap.features.clips import cut_clip, frames_of
from gftmocap.features.views import Views
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body, Recipe, prepare, rotate
from gftmocap.preprocess.facing import own_heading

Spans: TypeAlias = NDArray[np.intp]
"""(spans, 2): first and last frames."""


@dataclass(frozen=True, eq=False)
class Uncut:
    """A recording's `frames_of`, and the share of its joints that is seen in each."""

    frames: Array
    joints: tuple[str, ...]
    rate: float
    seen: Array

    @classmethod
    def of(cls, motion: Motion | Body, joints: tuple[str, ...], recipe: Recipe = UNCUT_RECIPE) -> Uncut:
        """Prepare a recording, by a recipe that trims nothing."""
        body = prepare(motion, recipe, joints)
        frames = frames_of(body)
        return cls(frames, joints, body.rough.rate, np.resize(body.seen.mean(axis=1), len(frames)))

    def clips(self, spans: Spans) -> Array:
        """The clip of each span."""
        return np.array(
            [cut_clip(self.frames[first : last + 1], self.joints, self.rate) for first, last in spans]
        )

    def usable(self, spans: Spans) -> NDArray[np.bool_]:
        """Whether each span has three frames or more, and is mostly seen and not bridged."""
        counts, lengths = np.append(0, np.cumsum(self.seen > 0.5)), spans[:, 1] - spans[:, 0] + 1
        return np.asarray((lengths > 2) & (counts[spans[:, 1] + 1] - counts[spans[:, 0]] > lengths / 2))


def facing_forwards(frames: Array, joints: tuple[str, ...]) -> Array:
    """Frames or a clip's samples, each turned by its own heading."""
    return rotate(frames, -own_heading(frames[:, 0, :-1], joints, each=True))


def frame_descriptors(views: Views, frames: Array) -> Array:
    """Pose and velocity, a row for each frame or sample, that depend on no other frame."""
    turned = facing_forwards(frames, views.joints)[None]
    return np.hstack([views.pose(turned)[0], views.rates(turned)[0]])
