"""The default method: three views of a clip, its distances to the examples, and a regression on those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.features.clips import SAMPLES, clip_times, sample_clips
from gftmocap.features.stored import checked_joints, checked_recipe
from gftmocap.features.views import Views
from gftmocap.labels import Codes
from gftmocap.learning.calibration import Answers, Calibration
from gftmocap.learning.stored import checked, checked_labels
from gftmocap.learning.subjects import Subjects
from gftmocap.matching import TripletMatcher
from gftmocap.motion import Array
from gftmocap.preprocess import Body, Recipe
from gftmocap.recognition.classifying.comparing import VIEWS, Comparer, Gallery, overall
from gftmocap.recognition.classifying.mirroring import Sides
from gftmocap.recognition.classifying.regression import Regression
from gftmocap.spectral import GraphLike

MOST_EXAMPLES = 1000
"""Beyond this many training clips all still shape the regression, but only so many are kept as examples."""


def choose_examples(labels: Codes, random_state: int) -> Codes:
    """The rows to keep as examples: all, or `MOST_EXAMPLES` shared evenly among the classes."""
    order = np.lexsort((np.random.default_rng(random_state).random(len(labels)), labels))
    turn = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return np.sort(order[np.argsort(turn, kind="stable")[: max(MOST_EXAMPLES, labels.max() + 1)]])


def learn(
    sides: Sides, examples: Codes, labels: Codes, subjects: Subjects, *, mirror: bool
) -> tuple[NDArray[np.bool_], Regression, Calibration]:
    """Which examples' side matters, and the fit. `examples` are rows among the training clips."""
    folds = subjects.folds(labels=labels)
    sided = sides.sided(examples, labels, folds) if mirror else np.ones(len(examples), dtype=bool)
    distances = sides.nearer(sided)
    ridge, scores = Regression.fit(distances, examples, labels, folds)
    apart, differ = overall(distances), labels[:, None] != labels[examples]
    elsewhere = np.where(folds[:, None] == folds[examples], np.inf, apart)
    held_out = Answers(scores, elsewhere, np.zeros(len(labels), dtype=bool))
    nearest = held_out.nearest(labels[examples])[1]
    between = float(apart[differ].mean()) if differ.any() else None
    calibration = Calibration.fit(scores, nearest, labels, by_subject=subjects.several, between=between)
    return sided, ridge, calibration


@dataclass(frozen=True, eq=False)
class SpectralMethod:
    """The fitted default method. `labels`, `subjects` and `sided` have a row for each example."""

    recipe: Recipe
    gallery: Gallery
    labels: Codes
    subjects: Subjects
    sided: NDArray[np.bool_]
    ridge: Regression
    calibration: Calibration

    @classmethod
    def fit(
        cls,
        recipe: Recipe,
        comparer: Comparer,
        clips: Array,
        labels: Codes,
        subjects: Subjects,
        rows: Codes,
        *,
        mirror: bool,
    ) -> SpectralMethod:
        """Learn from all the clips, and keep those in `rows` as examples."""
        examples = clips if len(rows) == len(clips) else clips[rows]
        gallery = Gallery(comparer, examples)
        learned = learn(gallery.sides(clips, mirror=mirror), rows, labels, subjects, mirror=mirror)
        return cls(recipe, gallery, labels[rows], subjects[rows], *learned)

    @property
    def comparer(self) -> Comparer:
        """What compares its clips."""
        return self.gallery.comparer

    @property
    def clips(self) -> Array:
        """The examples."""
        return self.gallery.examples

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints that it compares."""
        return self.comparer.views.joints

    def restricted(self, joints: tuple[str, ...], graph: GraphLike, bodies: Sequence[Body]) -> SpectralMethod:
        """The method learned again on some of its joints, from its examples' `bodies` if it has them."""
        if bodies:
            # Up, size and origin follow from the joints, so the examples are prepared as a new motion is.
            again = replace(self.recipe, repair=False, shows=(), lacks=())
            clips = sample_clips([body.rough for body in bodies], joints, again)
            clip_times(clips)[:] += [[body.start_s] for body in bodies]
        elif {"left_hip", "right_hip"} <= set(joints):
            clips = self.clips[..., [*map(self.joints.index, joints), -1], :]
        else:
            raise MotionError("the model needs both hips, unless it is trained again.")
        views = Views.of(joints, self.comparer.views.features, graph, clips)
        comparer, everyone = Comparer(views, self.comparer.matcher), np.arange(len(clips))
        return self.fit(
            self.recipe, comparer, clips, self.labels, self.subjects, everyone, mirror=not self.sided.all()
        )

    def answer(self, clips: Array, *, mirror: bool) -> Answers:
        """Judge clips; with `mirror`, beside each example on the side that suits it."""
        sides = self.gallery.sides(clips, mirror=mirror and not self.sided.all())
        distances = sides.nearer(self.sided)
        return Answers(self.ridge.scores(distances), overall(distances), sides.other_side(self.sided))

    def to_state(self) -> dict[str, Any]:
        """All that was learned, as arrays and JSON."""
        return {
            "recipe": asdict(self.recipe),
            "views": asdict(self.comparer.views),
            "matcher": asdict(self.comparer.matcher),
            **{name: getattr(self, name) for name in ("clips", "labels", "sided")},
            "subjects": self.subjects.to_state(),
            "ridge": asdict(self.ridge),
            "calibration": asdict(self.calibration),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], count: int, n_classes: int) -> SpectralMethod:
        """Check and rebuild a method with `count` examples."""
        views, ridge = state["views"], state["ridge"]
        joints = checked_joints(views["joints"], own=True)
        modes = checked(views["modes"], "f", None, len(joints))
        remoteness = checked(ridge["remoteness"], "f", len(VIEWS), count)
        if len(modes) > len(joints) or (remoteness <= 0).any():
            raise ValueError("its modes or distances are impossible")
        comparer = Comparer(
            Views(joints, tuple(views["features"]), modes), TripletMatcher(**state["matcher"])
        )
        return cls(
            checked_recipe(state["recipe"]),
            Gallery(comparer, checked(state["clips"], "f", count, SAMPLES, 2, len(joints) + 1, 3)),
            checked_labels(state["labels"], count, n_classes),
            Subjects.from_state(state["subjects"], count),
            checked(state["sided"], "b", count),
            Regression(
                remoteness,
                checked(ridge["weights"], "f", len(VIEWS)),
                checked(ridge["coefficients"], "f", count, n_classes),
            ),
            Calibration.from_state(state["calibration"]),
        )
