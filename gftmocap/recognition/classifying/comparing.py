"""How far apart clips are, in each view: by the matcher's alignment, and by their covariances."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.clips import SAMPLES, mirror_clips
from gftmocap.features.covariances import covariance_names, covariances
from gftmocap.features.views import Views
from gftmocap.learning.batches import batches
from gftmocap.learning.distances import squared_distances
from gftmocap.matching import Chain, TripletMatcher
from gftmocap.motion import Array

DEFAULT_MATCHER = TripletMatcher(window=4, time_weight=0.25, shape_weight=0)

Distances: TypeAlias = NDArray[np.float32]
"""(…, views, clips, examples)."""

# Most pairs of different movements are at least this far apart.
_USUAL_DISTANCES = {"movement": 0.8, "body": 20.0, "shape": 27.0, "limb": 10.0}
_POOLED = 2  # samples to a scene's frame


class _Described(NamedTuple):
    """Some clips as the matcher's models and scenes, and their covariances."""

    models: list[Chain]
    scenes: list[Chain]
    covariances: list[NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Metric:
    """Compares clips. What it says of a pair depends on no other clip."""

    views: Views
    matcher: TripletMatcher

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The views, in the order of the distances."""
        return ("movement", *covariance_names(self.views))

    @cached_property
    def kinds(self) -> Array:
        """(kinds, views): the matrix that averages the views of each kind. The limbs are one kind."""
        kinds = [name if name in _USUAL_DISTANCES else "limb" for name in self.names]
        members = np.array(list(dict.fromkeys(kinds)))[:, None] == kinds
        return np.asarray(members / members.sum(axis=1, keepdims=True))

    def overall(self, distances: Distances) -> Array:
        """One distance (sides, clips, examples). Different movements are typically 1 or more apart."""
        usual = [_USUAL_DISTANCES.get(name, _USUAL_DISTANCES["limb"]) for name in self.names]
        weights = self.kinds.mean(axis=0) / usual
        return np.asarray(np.einsum("v,svce->sce", weights.astype(np.float32), distances), np.float64)

    def chains(self, clips: Array, pooled: int = 1) -> tuple[list[Chain], list[Chain]]:
        """The clips' movement as models and as scenes.

        A scene has a frame for every `pooled` samples, and a model a node for every second frame.
        """
        joints = len(self.views.joints) if self.matcher.shape_weight else 0
        rows, poses = (
            values.reshape(len(clips), SAMPLES // pooled, pooled, *values.shape[2:]).mean(axis=2)
            for values in (self.views.movement(clips), clips[:, :, 0, :joints])
        )
        phases = np.linspace(0, 1, rows.shape[1])
        models = [
            Chain(own, pose, phases[1::2]) for own, pose in zip(rows[:, 1::2], poses[:, 1::2], strict=True)
        ]
        return models, [Chain(own, pose, phases) for own, pose in zip(rows, poses, strict=True)]


@dataclass(frozen=True, eq=False)
class Templates:
    """Examples to compare clips with. Their descriptors are made when first needed, and kept."""

    metric: Metric
    examples: Array

    def distances(self, clips: Array, *, mirror: bool) -> Distances:
        """(sides, views, clips, examples): to each example and, with `mirror`, to its mirror image.

        The movement's is the matcher's energy per node, averaged over both directions. A covariance's is the
        squared Frobenius distance.
        """
        sides = [self._plain, self._mirrored] if mirror else [self._plain]
        distances = np.empty((len(sides), len(self.metric.names), len(clips), len(self.examples)), np.float32)
        own, pairwise = clips is self.examples, self.metric.matcher.pairwise
        for rows in [slice(None)] if own else batches(np.arange(len(clips))):
            ours = self._plain if own else self._describe(clips[rows])
            for table, theirs in zip(distances, sides, strict=True):
                there = pairwise(ours.models, theirs.scenes)
                # Mirroring both clips changes no energy, so the examples' own table holds both directions.
                back = there if own else pairwise(theirs.models, ours.scenes)
                table[0, rows] = (there + back.T) / (2 * len(ours.models[0]))
                for view, pair in enumerate(zip(ours.covariances, theirs.covariances, strict=True), 1):
                    table[view, rows] = squared_distances(*pair)
        return distances

    @cached_property
    def _plain(self) -> _Described:
        return self._describe(self.examples)

    @cached_property
    def _mirrored(self) -> _Described:
        return self._describe(mirror_clips(self.examples, self.metric.views.joints))

    def _describe(self, clips: Array) -> _Described:
        parts = zip(*(covariances(self.metric.views, batch) for batch in batches(clips)), strict=True)
        return _Described(*self.metric.chains(clips, _POOLED), [np.vstack(part) for part in parts])
