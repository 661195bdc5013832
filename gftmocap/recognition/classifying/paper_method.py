"""The method of Çeliktutan et al. 2013: key-pose models, graph mining and the nearest neighbour."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gftmocap.features.descriptors import angle_triples
from gftmocap.features.key_poses import quantise
from gftmocap.features.stored import checked_joints
from gftmocap.labels import Codes
from gftmocap.learning.calibration import Answers, Calibration
from gftmocap.learning.stored import checked, checked_labels
from gftmocap.learning.subjects import Subjects
from gftmocap.matching import Chain, TripletMatcher
from gftmocap.motion import Array
from gftmocap.preprocess import Recipe
from gftmocap.recognition.classifying.mining import mine

PAPER = "celiktutan2013"
"""The name of the preset."""

_WINDOW = 4
_PAIRS = 100
_TRIPLET_SHARE = 0.5
_TICKS_PER_FRAME = 4
_NODE_SHARE = (1 + _TRIPLET_SHARE) / (3 + _TRIPLET_SHARE)  # of a triangle's energy
_FARTHEST = 1000.0  # stands for a match that does not exist
_PARTS = ("descriptors", "positions", "times")


def tuned_matcher(models: Sequence[Chain], scenes: Sequence[Chain], random_state: int) -> TripletMatcher:
    """λ and the dummy cost, from aligning random pairs of training clips.

    λ makes the triplet terms half of the descriptors' distances. The paper gives time no unit; counting
    four ticks a frame keeps a model from squeezing into the part of a scene that suits it. A dummy costs
    the mean energy of a triangle (three nodes and their triplet), and a gap that of a triplet.
    """
    probe = TripletMatcher(window=_WINDOW, time_weight=0.01 * _TICKS_PER_FRAME, shape_weight=0.01)
    pairs = np.random.default_rng(random_state).integers(len(models), size=(_PAIRS, 2))
    matches = [probe.match(models[model], scenes[scene]) for model, scene in pairs]
    terms = [match.terms for match in matches if match.energy < np.inf]
    nodes = max(1, sum(len(term.descriptor) for term in terms))
    distance = float(sum(term.descriptor.sum() for term in terms) / nodes) + 1e-6
    distortion = float(sum(term.time.sum() + term.shape.sum() for term in terms) / nodes / 0.01)
    weight = _TRIPLET_SHARE * distance / max(distortion, 1.0)
    return replace(
        probe,
        time_weight=weight * _TICKS_PER_FRAME,
        shape_weight=weight,
        dummy_cost=(3 + _TRIPLET_SHARE) * distance,
        gap_cost=_TRIPLET_SHARE * distance,
    )


@dataclass(frozen=True, eq=False)
class PaperMethod:
    """The fitted paper's method. `models` and `labels` have a row for each prototype."""

    recipe: Recipe
    joints: tuple[str, ...]
    matcher: TripletMatcher
    models: list[Chain]
    labels: Codes
    calibration: Calibration

    @classmethod
    def fit(
        cls,
        scenes: Sequence[Chain],
        recipe: Recipe,
        joints: tuple[str, ...],
        labels: Codes,
        subjects: Subjects,
        *,
        mining: bool,
        matcher: TripletMatcher | None,
        random_state: int,
    ) -> tuple[PaperMethod, Codes]:
        """The method, and the rows of the training clips that became its prototypes."""
        models = quantise(scenes, random_state=random_state)
        matcher = matcher or tuned_matcher(models, scenes, random_state)
        everything = cls(recipe, joints, matcher, models, labels, Calibration.usual())
        if not mining:
            return everything, np.arange(len(models))
        distances, folds = everything.distances(scenes), subjects.folds(labels=labels)
        rows = mine(distances.T, labels, subjects.people if subjects.several else folds)
        held_out = _nearest_class(np.where(folds[:, None] == folds, np.inf, distances)[:, rows], labels[rows])
        testable = np.isfinite(held_out.scores[np.arange(len(labels)), labels])
        calibration = Calibration.fit(
            np.where(testable[:, None], np.maximum(held_out.scores, -_FARTHEST), np.nan),
            held_out.nearest(labels[rows])[1],
            labels,
            by_subject=subjects.several,
        )
        return cls(recipe, joints, matcher, [models[row] for row in rows], labels[rows], calibration), rows

    def distances(self, scenes: Sequence[Chain]) -> Array:
        """(scenes, models): energies per node, over the mean one where a dummy cost gives it."""
        unit = _NODE_SHARE * self.matcher.dummy_cost if 0 < self.matcher.dummy_cost < np.inf else 1.0
        per_node = self.matcher.pairwise(self.models, scenes).T / [len(model) for model in self.models]
        return np.asarray(np.minimum(per_node / unit, _FARTHEST))

    def answer(self, scenes: Sequence[Chain]) -> Answers:
        """Judge the `paper_chain` of each motion."""
        return _nearest_class(self.distances(scenes), self.labels)

    def to_state(self) -> dict[str, Any]:
        """All that was learned, as arrays and JSON."""
        return {
            "recipe": asdict(self.recipe),
            "joints": self.joints,
            "matcher": asdict(self.matcher),
            "lengths": np.array([len(model) for model in self.models]),
            **{part: np.concatenate([getattr(model, part) for model in self.models]) for part in _PARTS},
            "labels": self.labels,
            "calibration": asdict(self.calibration),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], count: int, n_classes: int) -> PaperMethod:
        """Check and rebuild a method with `count` prototypes."""
        joints, ends = checked_joints(state["joints"]), np.cumsum(checked(state["lengths"], "i", count))
        size = 3 * len(angle_triples(joints)) + 1 + len(joints) * (len(joints) - 1) // 2
        shapes = (size,), (len(joints), 3), ()
        parts = [
            checked(state[part], "f", ends[-1], *shape) for part, shape in zip(_PARTS, shapes, strict=True)
        ]
        return cls(
            Recipe.from_state(state["recipe"]),
            joints,
            TripletMatcher(**state["matcher"]),
            list(map(Chain, *(np.split(part, ends[:-1]) for part in parts))),
            checked_labels(state["labels"], count, n_classes),
            Calibration.from_state(state["calibration"]),
        )


def _nearest_class(distances: Array, labels: Codes) -> Answers:
    nearest = np.column_stack(
        [distances[:, labels == label].min(axis=1) for label in range(labels.max() + 1)]
    )
    return Answers(1 - nearest, distances, np.zeros(len(distances), dtype=bool))
