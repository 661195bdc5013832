"""How far apart clips are, in each of the three views."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gftmocap.features.clips import SAMPLES, mirror_clips
from gftmocap.features.views import Views
from gftmocap.learning.batches import batches
from gftmocap.matching import Chain, TripletMatcher
from gftmocap.motion import Array
from gftmocap.recognition.classifying.mirroring import Sides

VIEWS = ("pose", "movement", "covariance")
NODES = np.arange(1, SAMPLES, 2)
"""The samples of a clip that are its nodes as a model. As a scene it has them all."""

DEFAULT_MATCHER = TripletMatcher(window=4, time_weight=0.25, shape_weight=0)

_USUAL_DISTANCES = np.array([1.0, 1.2, 30.0])
_PHASES = np.linspace(0, 1, SAMPLES)


def overall(distances: Array) -> Array:
    """One distance from the three views' (views, …). Different movements are typically 1 or more apart."""
    return np.asarray(np.tensordot(1 / (3 * _USUAL_DISTANCES), distances, 1))


@dataclass(frozen=True, eq=False)
class Comparer:
    """Compares clips. What it says of a pair depends on no other clip."""

    views: Views
    matcher: TripletMatcher

    def distances(self, clips: Array, examples: Array) -> Array:
        """(views, clips, examples). The first two are energies per node, averaged over both directions."""
        return Gallery(self, examples).distances(clips)

    def chains(self, view: str, clips: Array) -> tuple[list[Chain], list[Chain]]:
        """The clips as models and as scenes, in the "pose" or "movement" view."""
        joints = len(self.views.joints) if self.matcher.shape_weight else 0
        pairs = list(zip(getattr(self.views, view)(clips), clips[:, :, 0, :joints], strict=True))
        models = [Chain(rows[NODES], poses[NODES], _PHASES[NODES]) for rows, poses in pairs]
        return models, [Chain(rows, poses, _PHASES) for rows, poses in pairs]


@dataclass(frozen=True, eq=False)
class Gallery:
    """Examples to compare clips with. Their descriptors are made when first needed, and kept."""

    comparer: Comparer
    examples: Array

    def distances(self, clips: Array) -> Array:
        """As `Comparer.distances`."""
        return np.stack([*(self._energies(view, clips) for view in VIEWS[:2]), self._squares(clips)])

    def sides(self, clips: Array, *, mirror: bool) -> Sides:
        """The distances of the clips and, with `mirror`, of their mirror images."""
        plain = self.distances(clips)
        return Sides(
            plain, self.distances(mirror_clips(clips, self.comparer.views.joints)) if mirror else plain
        )

    def _squares(self, clips: Array) -> Array:
        views, (theirs, squares) = self.comparer.views, self._covariances
        rows = [
            np.einsum("cd,cd->c", ours, ours)[:, None] + squares - 2 * (ours @ theirs.T)
            for ours in ([theirs] if clips is self.examples else map(views.covariance, batches(clips)))
        ]
        return np.vstack(rows).clip(0)

    @cached_property
    def _covariances(self) -> tuple[Array, Array]:
        rows = np.vstack([self.comparer.views.covariance(batch) for batch in batches(self.examples)])
        return rows, np.einsum("ed,ed->e", rows, rows)

    @cached_property
    def _chains(self) -> dict[str, tuple[list[Chain], list[Chain]]]:
        return {view: self.comparer.chains(view, self.examples) for view in VIEWS[:2]}

    def _energies(self, view: str, clips: Array) -> Array:
        (models, scenes), pairwise = self._chains[view], self.comparer.matcher.pairwise
        if clips is self.examples:
            one_way = pairwise(models, scenes)
            return (one_way + one_way.T) / (2 * len(NODES))
        rows = [
            pairwise(models, as_scenes).T + pairwise(as_models, scenes)
            for as_models, as_scenes in (self.comparer.chains(view, batch) for batch in batches(clips))
        ]
        return np.vstack(rows) / (2 * len(NODES))
