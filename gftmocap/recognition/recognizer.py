"""The action recogniser, as a scikit-learn classifier."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from gftmocap.errors import MotionError
from gftmocap.features.bodies import CLIP_RECIPE, shared_joints
from gftmocap.features.clips import sample_clips
from gftmocap.features.views import DEFAULT_FEATURES, DEFAULT_GRAPH, Views
from gftmocap.labels import encoded
from gftmocap.learning.batches import batches
from gftmocap.learning.calibration import Answers
from gftmocap.learning.subjects import Subjects
from gftmocap.matching import TripletMatcher
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.preprocess import attached_joints
from gftmocap.recognition.classifying.comparing import DEFAULT_MATCHER, Comparer
from gftmocap.recognition.classifying.explanation import Explanation, explain
from gftmocap.recognition.classifying.paper_method import PAPER, PaperMethod, paper_chains
from gftmocap.recognition.classifying.spectral_method import SpectralMethod, choose_examples
from gftmocap.recognition.spotting.finding import spot
from gftmocap.recognition.spotting.locator import Locator
from gftmocap.recognition.spotting.segments import checked_segments
from gftmocap.recognition.spotting.training import fit_locator, lessons_of
from gftmocap.recognition.stored import graph_from_state, graph_to_state
from gftmocap.spectral import GraphLike

Method: TypeAlias = PaperMethod | SpectralMethod

_logger = logging.getLogger(__name__)


class ActionRecognizer(ClassifierMixin, BaseEstimator):
    """Learns actions from one or more examples of each, and names the action in other clips.

    Clips may differ in rate, length, heading, body size and sensor, and may have gaps. Each holds one action
    from start to end; `spot` finds actions in an uncut recording.

    Args:
        preset: None, or "celiktutan2013" for that paper's method, which is less accurate. It has features of
            its own and does not mirror.
        features: Names from `features.FEATURES`. All describe the pose, and the first its movement too.
        graph: The skeleton graph of the "fourier" features.
        matcher: A `TripletMatcher` in place of the method's own. `set_params` and grid searches change its
            fields as `matcher__window` and so on.
        mirror: Accept a movement done with the other side, where its mirror image fits far better. Classes
            that are each other's mirror image, such as left and right kicks, are kept apart either way.
        mining: Whether the paper's preset keeps only the prototypes that graph mining chooses.
        learn_order: Whether `fit_uncut` learns which action follows which, if that helps on subjects left
            out. `spot` then asks less of an action that is due, and more of one out of turn.
        unknown: What `predict` says of a movement unlike any class. With None it names the likeliest class.
        random_state: Seeds the paper's key poses, and the choice of examples among over 1,000 clips.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        joints_: The joints that all the training clips had.
        examples_: DataFrame(path, label) of the training clips that were kept.
        label_column_: Where `gftmocap recognize` finds a manifest's labels: "label", or as `train` was told.
    """

    # Under scikit-learn's metadata routing, subjects arrive without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True}

    method_: Method
    label_column_: str
    locator_: Locator | None
    _latest_restricted: SpectralMethod | None

    def __init__(
        self,
        *,
        preset: str | None = None,
        features: str | Sequence[str] = DEFAULT_FEATURES,
        graph: GraphLike = DEFAULT_GRAPH,
        matcher: TripletMatcher | None = None,
        mirror: bool = True,
        mining: bool = True,
        learn_order: bool = True,
        unknown: str | float | None = None,
        random_state: int = 0,
    ) -> None:
        self.preset = preset
        self.features = features
        self.graph = graph
        self.matcher = matcher
        self.mirror = mirror
        self.mining = mining
        self.learn_order = learn_order
        self.unknown = unknown
        self.random_state = random_state

    def set_params(self, **params: Any) -> ActionRecognizer:
        """As in scikit-learn. `matcher__…` changes a copy of the matcher, by default of the method's own."""
        nested = [name for name in params if name.startswith("matcher__")]
        changes = {name.removeprefix("matcher__"): params.pop(name) for name in nested}
        super().set_params(**params)
        if changes:
            if self.preset == PAPER and self.matcher is None:
                raise ValueError(
                    f"The preset {PAPER} learns its matcher. To set {nested[0]}, give a matcher."
                )
            self.matcher = replace(self.matcher or DEFAULT_MATCHER, **changes)
        return self

    def fit(
        self, motions: Iterable[Motion], y: ArrayLike, groups: ArrayLike | None = None
    ) -> ActionRecognizer:
        """Learn the labels `y`. With each clip's subject in `groups`, probabilities hold for new people."""
        if self.preset not in (None, PAPER):
            raise ValueError(f"There is no preset {self.preset!r}; the only one is {PAPER!r}.")
        motions = motion_list(motions)
        joints = shared_joints(motions)
        (classes, labels), subjects = encoded(y, motions, "label"), Subjects.of(groups, motions)
        method: Method
        if self.preset == PAPER:
            method, rows = PaperMethod.fit(
                paper_chains(motions, joints),
                joints,
                labels,
                subjects,
                mining=self.mining,
                matcher=self.matcher,
                random_state=self.random_state,
            )
        else:
            clips, rows = sample_clips(motions, joints), choose_examples(labels, self.random_state)
            method = SpectralMethod.fit(self.comparer(clips, joints), clips, labels, subjects, rows)
        return self._keep(method, classes, [motions[row].name for row in rows])

    def fit_uncut(self, recordings: Mapping[str, Motion], segments: pd.DataFrame) -> ActionRecognizer:
        """`fit` to the segments of uncut recordings, and also learn their edges and what is no action.

        This makes `spot` much more accurate than clips alone can.

        Args:
            recordings: The whole recordings by path.
            segments: DataFrame(path, label, start_s, end_s), and `subject` if known. It must list every
                occurrence of the actions in the recordings that it names.
        """
        clips = checked_segments(recordings, segments)
        self.fit(clips, segments["label"], segments.get("subject"))
        views = self._spectral(clips[0], "spot").comparer.views
        lessons = lessons_of(recordings, segments, views.joints)
        self.locator_ = fit_locator(
            views, lessons, learn_order=self.learn_order, random_state=self.random_state
        )
        if self.locator_.decoder.succession is not None:
            _logger.warning(
                "The actions come in a usual order, which spotting will expect. To study departures from it, "
                "train with --no-learn-order (learn_order=False)."
            )
        return self

    def predict(self, motions: Iterable[Motion]) -> NDArray[Any]:
        """Each motion's label, or `unknown` if that is set and the motion is unlike any class."""
        table = self.recognize(motions)
        labels: NDArray[Any] = table["label"].to_numpy().astype(self.classes_.dtype)
        if self.unknown is None:
            return labels
        alike = isinstance(self.unknown, str) == (labels.dtype.kind == "U")
        return np.where(table["known"], labels if alike else labels.astype(object), self.unknown)

    def score(self, motions: Iterable[Motion], y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the motions for which `predict` gives the label in `y`."""
        motions = motion_list(motions)
        right = self.predict(motions).astype(object) == np.take(*encoded(y, motions, "label")).astype(object)
        return float(np.average(right, weights=None if sample_weight is None else np.asarray(sample_weight)))

    def predict_proba(self, motions: Iterable[Motion]) -> Array:
        """(motions, classes): the probabilities, given that each motion is one of the classes."""
        motions = motion_list(motions)
        judged = [(rows, m.calibration.probabilities(a.scores)) for rows, m, a in self._answers(motions)]
        order = np.argsort(np.concatenate([rows for rows, _ in judged]))
        return np.vstack([probabilities for _, probabilities in judged])[order]

    def recognize(self, motions: Iterable[Motion]) -> pd.DataFrame:
        """A row for each motion.

        The columns are its name (`path`), the likeliest `label`, its `probability`, whether the motion is
        like that class at all (`known`), the class's `nearest` example, the `distance` to it, whether the
        motion was `mirrored`, and the model's joints that it was judged `without`.
        """
        motions = motion_list(motions)
        tables = []
        for rows, method, answers in self._answers(motions):
            nearest, distances = answers.nearest(method.labels)
            columns = {
                "path": [motions[row].name for row in rows],
                "label": self.classes_[answers.scores.argmax(axis=1)],
                "probability": method.calibration.probabilities(answers.scores).max(axis=1),
                "known": method.calibration.known(answers.scores, distances),
                "nearest": self.examples_["path"].to_numpy()[nearest],
                "distance": distances,
                "mirrored": answers.mirrored,
                "without": self._lacking(method.joints),
            }
            tables.append(pd.DataFrame(columns, index=rows))
        return pd.concat(tables).sort_index().reset_index(drop=True)

    def explain(self, motion: Motion) -> Explanation:
        """Why a motion got its label: the nearest examples, the alignment, the deciding joints and modes."""
        return explain(self._spectral(motion, "explain"), motion, self.examples_, mirror=self.mirror)

    def spot(self, motion: Motion) -> pd.DataFrame:
        """Find the actions in an uncut recording, in time order.

        The columns are `label`, `repetition` (the count of that label so far), `start_s`, `end_s`,
        `probability` and `mirrored`.
        """
        method = self._spectral(motion, "spot")
        locator = self.locator_ if method is self.method_ else None
        if self.locator_ and not locator:
            _logger.warning(
                "Without all its joints the model spots as if trained on clips, which is less accurate."
            )
        return spot(method, locator, motion, self.classes_, mirror=self.mirror)

    def comparer(self, clips: Array, joints: Sequence[str]) -> Comparer:
        """What compares clips under these settings. Only the "pca" features learn from `clips`."""
        features = (self.features,) if isinstance(self.features, str) else self.features
        return Comparer(Views.of(joints, features, self.graph, clips), self.matcher or DEFAULT_MATCHER)

    def to_state(self) -> dict[str, Any]:
        """Parameters and all that was learned, for `gftmocap.save`."""
        check_is_fitted(self)
        parameters = self.get_params() | {"matcher": self.matcher and asdict(self.matcher)}
        parameters["graph"] = graph_to_state(self.graph)
        return {
            "parameters": parameters,
            "classes": self.classes_.tolist(),
            "label_column": self.label_column_,
            "names": self.examples_["path"].tolist(),
            "paper": isinstance(self.method_, PaperMethod),
            "method": self.method_.to_state(),
            "locator": self.locator_ and asdict(self.locator_),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> ActionRecognizer:
        """Check and rebuild what `to_state` gave."""
        recognizer = cls(**state["parameters"])
        recognizer.matcher = recognizer.matcher and TripletMatcher(**state["parameters"]["matcher"])
        if isinstance(recognizer.features, list):
            recognizer.features = tuple(recognizer.features)
        recognizer.graph = graph_from_state(recognizer.graph)
        classes, names = np.array(state["classes"]), list(map(str, state["names"]))
        if (
            classes.ndim != 1
            or classes.dtype.hasobject
            or not isinstance(recognizer.unknown, str | int | float | None)
        ):
            raise ValueError("its labels are neither text nor numbers")
        kind = PaperMethod if state["paper"] else SpectralMethod
        method = kind.from_state(state["method"], len(names), len(classes))
        recognizer._keep(method, classes, names).label_column_ = str(state["label_column"])
        if state["locator"] and isinstance(method, SpectralMethod):
            views, clip = method.comparer.views, method.clips[0]
            recognizer.locator_ = Locator.from_state(state["locator"], views, clip, len(classes))
        return recognizer

    def _keep(self, method: Method, classes: NDArray[Any], names: list[str]) -> ActionRecognizer:
        self.method_, self.classes_, self.joints_ = method, classes, method.joints
        self.locator_, self.label_column_ = None, "label"
        self._latest_restricted = None
        self.examples_ = pd.DataFrame({"path": names, "label": classes[method.labels]})
        return self

    def _answers(self, motions: list[Motion]) -> Iterator[tuple[list[int], Method, Answers]]:
        """Some of the motions' rows, the method that suits their joints, and its answers."""
        check_is_fitted(self)
        if isinstance(self.method_, PaperMethod):
            yield list(range(len(motions))), self.method_, self.method_.answer(motions)
            return
        alike: dict[tuple[str, ...], list[int]] = {}
        for row, motion in enumerate(motions):
            alike.setdefault(attached_joints(motion, self.joints_, CLIP_RECIPE), []).append(row)
        for rows in alike.values():
            method = self._spectral(motions[rows[0]], "recognize")
            for batch in (part.tolist() for part in batches(np.array(rows))):
                yield batch, method, method.answer([motions[row] for row in batch], mirror=self.mirror)

    def _spectral(self, motion: Motion, purpose: str) -> SpectralMethod:
        """The default method; for a motion that lacks joints, learned again without them."""
        check_is_fitted(self)
        method = self.method_
        if isinstance(method, PaperMethod):
            raise MotionError(f"The preset {PAPER} cannot {purpose}. Train without a preset.")
        joints = attached_joints(motion, method.joints, CLIP_RECIPE)
        if joints == method.joints:
            return method
        latest = self._latest_restricted
        if latest is None or latest.joints != joints:
            try:
                latest = self._latest_restricted = method.restricted(joints, self.graph)
            except MotionError as error:
                raise MotionError(f"{motion.name}: cannot be judged on its joints alone; {error}") from None
        _logger.warning(
            "Recordings that lack %s are judged without them; actions that differ only there look the same.",
            self._lacking(joints),
        )
        return latest

    def _lacking(self, joints: tuple[str, ...]) -> str:
        return ", ".join(joint for joint in self.joints_ if joint not in joints)
