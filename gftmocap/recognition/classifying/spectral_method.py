"""The default method: a clip's distances to the examples in several views, and a regression on those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.features.clips import SAMPLES, clip_times, sample_clips
from gftmocap.features.hands import without_hands
from gftmocap.features.stored import checked_joints, checked_recipe
from gftmocap.features.views import Views
from gftmocap.labels import Codes
from gftmocap.learning.calibration import Answers, Calibration
from gftmocap.learning.stored import checked, checked_labels
from gftmocap.learning.subjects import Subjects
from gftmocap.matching import TripletMatcher
from gftmocap.motion import Array
from gftmocap.preprocess import Body, Recipe
from gftmocap.recognition.classifying.comparing import Distances, Metric, Templates
from gftmocap.recognition.classifying.mirroring import likeness, remoteness, sided_examples
from gftmocap.recognition.classifying.regression import Regression
from gftmocap.spectral import GraphLike

MOST_EXAMPLES = 1000
"""Beyond this many training clips all still shape the regression, but only so many are kept as examples."""


def choose_examples(labels: Codes, random_state: int) -> Codes:
    """The rows to keep as examples: all, or `MOST_EXAMPLES` shared evenly among the classes."""
    order = np.lexsort((np.random.default_rng(random_state).random(len(labels)), labels))
    turn = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return np.sort(order[np.argsort(turn, kind="stable")[: max(MOST_EXAMPLES, labels.max() + 1)]])


@dataclass(frozen=True, eq=False)
class Classifier:
    """What is learned from the distances. `labels`, `sided` and `remoteness` are the examples'."""

    labels: Codes
    sided: NDArray[np.bool_]
    remoteness: Array
    regression: Regression
    calibration: Calibration

    @classmethod
    def fit(
        cls, metric: Metric, sides: Distances, examples: Codes, labels: Codes, subjects: Subjects
    ) -> Classifier:
        """Learn from the training clips' distances to the `examples`, which are rows among them."""
        folds, own = subjects.folds(labels=labels), labels[examples]
        sided = np.ones(len(own), dtype=bool)
        if len(sides) > 1 and (sided := sided_examples(metric, sides, examples, labels, folds)).all():
            sides = sides[:1]
        remote, differ = remoteness(sides)[:, examples], labels[:, None] != own
        kernels, apart, mirrored = likeness(metric, sides, remote, sided)
        regression, scores = Regression.fit(kernels, metric.kinds, examples, labels, folds)
        elsewhere = np.where(folds[:, None] == folds[examples], np.inf, apart)
        nearest = Answers(scores, elsewhere, mirrored).nearest(own)[1]
        between = float(apart[differ].mean()) if differ.any() else None
        calibration = Calibration.fit(scores, nearest, labels, by_subject=subjects.several, between=between)
        return cls(own, sided, remote, regression, calibration)

    def answer(self, metric: Metric, sides: Distances) -> Answers:
        """Judge clips by their distances to the examples."""
        kernels, apart, mirrored = likeness(
            metric, sides[: 2 - self.sided.all()], self.remoteness, self.sided
        )
        return Answers(self.regression.scores(kernels), apart, mirrored)

    @classmethod
    def from_state(cls, state: dict[str, Any], n_views: int, count: int, n_classes: int) -> Classifier:
        """Check and rebuild one with `count` examples."""
        stored, remote = state["regression"], checked(state["remoteness"], "f", n_views, count)
        regression = Regression(
            checked(stored["weights"], "f", n_views), checked(stored["coefficients"], "f", count, n_classes)
        )
        if (remote <= 0).any():
            raise ValueError("its distances are impossible")
        labels, sided = checked_labels(state["labels"], count, n_classes), checked(state["sided"], "b", count)
        return cls(labels, sided, remote, regression, Calibration.from_state(state["calibration"]))


@dataclass(frozen=True, eq=False)
class SpectralMethod:
    """The fitted default method. `subjects` are the examples'."""

    recipe: Recipe
    templates: Templates
    subjects: Subjects
    classifier: Classifier

    @classmethod
    def fit(
        cls,
        recipe: Recipe,
        metric: Metric,
        clips: Array,
        labels: Codes,
        subjects: Subjects,
        rows: Codes,
        *,
        mirror: bool,
    ) -> SpectralMethod:
        """Learn from all the clips, and keep those in `rows` as examples."""
        templates = Templates(metric, clips if len(rows) == len(clips) else clips[rows])
        classifier = Classifier.fit(metric, templates.distances(clips, mirror=mirror), rows, labels, subjects)
        return cls(recipe, templates, subjects[rows], classifier)

    @property
    def metric(self) -> Metric:
        """What compares its clips."""
        return self.templates.metric

    @property
    def clips(self) -> Array:
        """The examples."""
        return self.templates.examples

    @property
    def labels(self) -> Codes:
        """Each example's class."""
        return self.classifier.labels

    @property
    def calibration(self) -> Calibration:
        """From scores to probabilities and `known`."""
        return self.classifier.calibration

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints that it compares."""
        return self.metric.views.joints

    @property
    def mirrors(self) -> bool:
        """Whether some class may be done with either side."""
        return not self.classifier.sided.all()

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
        views = Views.of(joints, self.metric.views.features, graph, clips, limbs=self.metric.views.limbs)
        metric, everyone = Metric(views, self.metric.matcher), np.arange(len(clips))
        return self.fit(self.recipe, metric, clips, self.labels, self.subjects, everyone, mirror=self.mirrors)

    def answer(self, clips: Array, *, mirror: bool) -> Answers:
        """Judge clips; with `mirror`, also beside the examples' mirror images."""
        return self.classifier.answer(
            self.metric, self.templates.distances(clips, mirror=mirror and self.mirrors)
        )

    def to_state(self) -> dict[str, Any]:
        """All that was learned, as arrays and JSON."""
        return {
            "recipe": asdict(self.recipe),
            "views": asdict(self.metric.views),
            "matcher": asdict(self.metric.matcher),
            "clips": self.clips,
            "subjects": self.subjects.to_state(),
            "classifier": asdict(self.classifier),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], count: int, n_classes: int) -> SpectralMethod:
        """Check and rebuild a method with `count` examples."""
        metric = metric_from_state(state)
        return cls(
            checked_recipe(state["recipe"]),
            Templates(
                metric, checked(state["clips"], "f", count, SAMPLES, 2, len(metric.views.joints) + 1, 3)
            ),
            Subjects.from_state(state["subjects"], count),
            Classifier.from_state(state["classifier"], len(metric.names), count, n_classes),
        )


def metric_from_state(state: dict[str, Any]) -> Metric:
    """Check and rebuild the metric of a stored method."""
    views = state["views"]
    joints = checked_joints(views["joints"], own=True)
    modes = checked(views["modes"], "f", None, len(without_hands(joints)))
    if len(modes) > len(joints):
        raise ValueError("its modes are impossible")
    views = Views(joints, tuple(views["features"]), modes, bool(views["limbs"]))
    return Metric(views, TripletMatcher(**state["matcher"]))
