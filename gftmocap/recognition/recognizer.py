"""The action recogniser, as a scikit-learn classifier."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from gftmocap.errors import MotionError
from gftmocap.features.bodies import CLIP_RECIPE, PAPER_RECIPE, prepare_all, shared_joints
from gftmocap.features.clips import sample_clip
from gftmocap.features.examples import described
from gftmocap.features.hands import with_hands, without_hands
from gftmocap.features.key_poses import paper_chain
from gftmocap.features.stored import graph_from_state, graph_to_state
from gftmocap.features.views import DEFAULT_FEATURES, DEFAULT_GRAPH, Views
from gftmocap.labels import Codes, encoded
from gftmocap.learning.stored import kept
from gftmocap.learning.subjects import Subjects
from gftmocap.matching import TripletMatcher
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.preprocess import Body, Recipe
from gftmocap.preprocess.kinds import for_kind_of
from gftmocap.recognition.answering import Method, Predictor
from gftmocap.recognition.classifying.comparing import DEFAULT_MATCHER, Metric
from gftmocap.recognition.classifying.explanation import Explanation, explain
from gftmocap.recognition.classifying.paper_method import PAPER, PaperMethod
from gftmocap.recognition.classifying.spectral_method import SpectralMethod, choose_examples
from gftmocap.recognition.examples import Examples, Segments
from gftmocap.recognition.spotting.finding import spot, uncut_recipe
from gftmocap.recognition.spotting.locator import Locator
from gftmocap.recognition.spotting.segments import checked_segments
from gftmocap.recognition.spotting.training import fit_locator
from gftmocap.spectral import GraphLike

_logger = logging.getLogger(__name__)


class ActionRecognizer(ClassifierMixin, BaseEstimator):
    """Learns actions from one or more examples of each, and names the action in other clips.

    Clips may differ in rate, length, heading, body size and sensor, and may have gaps. Each holds one action
    from start to end; `spot` finds actions in an uncut recording.

    Args:
        preset: None, or "celiktutan2013" for that paper's method, which is less accurate. It has features of
            its own and does not mirror.
        features: Names from `features.FEATURES`. The first is aligned and gives the body's covariance. Any
            others give the shape's covariance, with the joints' heights and speeds.
        graph: The skeleton graph of the "fourier" features. One with other than the standard joints is a
            skeleton of your own, such as a hand.
        matcher: A `TripletMatcher` in place of the method's own. `set_params` and grid searches change its
            fields as `matcher__window` and so on.
        limbs: Also compare each limb and the trunk by itself, so that a badly tracked one does less harm.
            The arms include the hands if every training clip has both.
        mirror: Take a movement done with the other side for the same movement. Classes that their side
            tells apart, such as left and right kicks, are kept apart either way.
        mining: Whether the paper's preset keeps only the prototypes that graph mining chooses.
        learn_order: Whether `fit_uncut` learns which action follows which, if that helps on subjects left
            out. `spot` then asks less of an action that is due, and more of one out of turn.
        unknown: What `predict` says of a movement unlike any class. With None it names the likeliest class.
        random_state: Seeds the paper's key poses, and the choice of examples among over 1,000 clips.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        joints_: The standard joints that all the training clips had, and the hands if all had those.
        recipe_: How clips are prepared.
        examples_: DataFrame(path, label) of the training clips that were kept.
        label_column_: Where `gftmocap recognize` finds a manifest's labels: "label", or as `train` was told.

    Examples:
        >>> names = ["squat", "curl", "side_kick"]
        >>> recognizer = gm.ActionRecognizer().fit([gm.synthetic.exercise(name) for name in names], names)
        >>> recognizer.predict([gm.synthetic.exercise("curl", height_m=1.3, rate=100)]).tolist()
        ['curl']
    """

    # Under scikit-learn's metadata routing, subjects arrive without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True}

    method_: Method
    label_column_: str
    locator_: Locator | None
    _examples: Examples | None

    def __init__(
        self,
        *,
        preset: str | None = None,
        features: str | Sequence[str] = DEFAULT_FEATURES,
        graph: GraphLike = DEFAULT_GRAPH,
        matcher: TripletMatcher | None = None,
        limbs: bool = True,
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
        self.limbs = limbs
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
        motions = motion_list(motions)
        classes, labels = encoded(y, motions, "label")
        return self._learn(motions, *self.preparation(motions), classes, labels, Subjects.of(groups, motions))

    def fit_uncut(self, recordings: Mapping[str, Motion], segments: pd.DataFrame) -> ActionRecognizer:
        """`fit` to the segments of uncut recordings, and also learn their edges and what is no action.

        This makes `spot` much more accurate than clips alone can.

        Args:
            recordings: The whole recordings by path.
            segments: DataFrame(path, label, start_s, end_s), and `subject` if known. It must list every
                occurrence of the actions in the recordings that it names.
        """
        clips = checked_segments(recordings, segments)
        recipe, joints = self.preparation(clips)
        joints = without_hands(joints)  # or a recording that lacks them would have no use of the edges
        named = encoded(segments["label"], clips, "label")
        self._learn(clips, recipe, joints, *named, Subjects.of(segments.get("subject"), clips))
        self._predictor.whole("spot")
        owners, paths = pd.factorize(segments["path"], sort=True)
        wholes = prepare_all([recordings[path] for path in paths], uncut_recipe(self.recipe_), joints)
        subjects = Subjects.of(segments.get("subject"), [recordings[path] for path in segments["path"]])
        return self._learn_edges(
            Segments(wholes, owners, segments[["start_s", "end_s"]].to_numpy(float), subjects)
        )

    def refit(self) -> ActionRecognizer:
        """Learn again from the examples that the model keeps, as after `load` and `set_params`."""
        check_is_fitted(self)
        (bodies, labels, subjects, _, segments), column = kept(self._examples), self.label_column_
        if (self.preset == PAPER) != isinstance(self.method_, PaperMethod):
            raise MotionError("The examples were prepared for another preset. Train from the recordings.")
        self._learn(
            bodies, self.recipe_, self.joints_, self.classes_, labels, subjects
        ).label_column_ = column
        return self._learn_edges(segments) if segments else self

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
        answered = self._fitted().answers(motion_list(motions), mirror=self.mirror)
        judged = [(rows, m.calibration.probabilities(a.scores)) for rows, _, m, a in answered]
        order = np.argsort(np.concatenate([rows for rows, _ in judged]))
        return np.vstack([probabilities for _, probabilities in judged])[order]

    def recognize(self, motions: Iterable[Motion]) -> pd.DataFrame:
        """A row for each motion.

        The columns are its name (`path`), the likeliest `label`, its `probability`, whether the motion is
        like that class at all (`known`), the class's `nearest` example, the `distance` to it, whether the
        motion was `mirrored`, the model's joints that it was judged `without`, and the share of its
        positions that was `repaired`.
        """
        motions = motion_list(motions)
        tables = []
        for rows, bodies, method, answers in self._fitted().answers(motions, mirror=self.mirror):
            nearest, distances = answers.nearest(method.labels)
            columns = {
                "path": [motions[row].name for row in rows],
                "label": self.classes_[answers.scores.argmax(axis=1)],
                "probability": method.calibration.probabilities(answers.scores).max(axis=1),
                "known": method.calibration.known(answers.scores, distances),
                "nearest": self.examples_["path"].to_numpy()[nearest],
                "distance": distances,
                "mirrored": answers.mirrored,
                "without": self._predictor.lacking(method.joints),
                "repaired": [body.repaired for body in bodies],
            }
            tables.append(pd.DataFrame(columns, index=rows))
        return pd.concat(tables).sort_index().reset_index(drop=True)

    def explain(self, motion: Motion) -> Explanation:
        """Why a motion got its label: the nearest examples, the alignment, the deciding joints and modes."""
        return explain(self._fitted().spectral(motion, "explain"), motion, self.examples_, mirror=self.mirror)

    def spot(self, motion: Motion) -> pd.DataFrame:
        """Find the actions in an uncut recording, in time order.

        The columns are `label`, `repetition` (the count of that label so far), `start_s`, `end_s`,
        `probability`, `mirrored`, and the share of the whole recording that was `repaired`.
        """
        method = self._fitted().spectral(motion, "spot")
        locator = self.locator_ if method is self.method_ else None
        if self.locator_ and not locator:
            _logger.warning(
                "Without all its joints the model spots as if trained on clips, which is less accurate."
            )
        return spot(method, locator, motion, self.classes_, mirror=self.mirror)

    def preparation(self, motions: Sequence[Motion]) -> tuple[Recipe, tuple[str, ...]]:
        """The recipe and the joints on which these motions would be learned."""
        if self.preset == PAPER:
            return for_kind_of(motions, PAPER_RECIPE, "depth", "travel"), shared_joints(motions)
        recipe, joints = (
            for_kind_of(motions, CLIP_RECIPE, "depth", "travel"),
            shared_joints(motions, self.graph),
        )
        return recipe, with_hands(joints, motions, recipe) if self.limbs else joints

    def metric(self, clips: Array, joints: Sequence[str]) -> Metric:
        """What compares clips under these settings. Only the "pca" features learn from `clips`."""
        features = (self.features,) if isinstance(self.features, str) else self.features
        views = Views.of(joints, features, self.graph, clips, limbs=self.limbs)
        return Metric(views, self.matcher or DEFAULT_MATCHER)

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
            "examples": self._examples and self._examples.to_state(),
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
        stored, known = state["examples"], (method.recipe, method.joints, len(classes), len(names))
        examples = None if stored is None else Examples.from_state(stored, *known)
        recognizer._keep(method, classes, names, examples).label_column_ = str(state["label_column"])
        if state["locator"] and isinstance(method, SpectralMethod):
            views, clip = method.metric.views, method.clips[0]
            recognizer.locator_ = Locator.from_state(state["locator"], views, clip, len(classes))
        return recognizer

    def _learn(
        self,
        given: Sequence[Motion | Body],
        recipe: Recipe,
        joints: tuple[str, ...],
        classes: NDArray[Any],
        labels: Codes,
        subjects: Subjects,
    ) -> ActionRecognizer:
        method: Method
        if self.preset == PAPER:
            bodies, scenes = described(paper_chain, given, joints, recipe)
            how: dict[str, Any] = {
                "mining": self.mining,
                "matcher": self.matcher,
                "random_state": self.random_state,
            }
            method, rows = PaperMethod.fit(scenes, recipe, joints, labels, subjects, **how)
        elif self.preset is None:
            bodies, sampled = described(sample_clip, given, joints, recipe)
            clips, rows = np.array(sampled), choose_examples(labels, self.random_state)
            method = SpectralMethod.fit(
                recipe, self.metric(clips, joints), clips, labels, subjects, rows, mirror=self.mirror
            )
        else:
            raise ValueError(f"There is no preset {self.preset!r}; the only one is {PAPER!r}.")
        names = [bodies[row].rough.name for row in rows]
        return self._keep(method, classes, names, Examples(bodies, labels, subjects, rows))

    def _learn_edges(self, segments: Segments) -> ActionRecognizer:
        examples = self._examples = kept(self._examples)._replace(segments=segments)
        self.locator_ = fit_locator(
            self._predictor.whole("spot").metric.views,
            segments,
            examples.labels,
            learn_order=self.learn_order,
            random_state=self.random_state,
        )
        if self.locator_.decoder.succession is not None:
            _logger.warning(
                "The actions come in a usual order, which spotting will expect. To study departures from it, "
                "train with --no-learn-order (learn_order=False)."
            )
        return self

    def _keep(
        self, method: Method, classes: NDArray[Any], names: list[str], examples: Examples | None
    ) -> ActionRecognizer:
        self.method_, self.classes_, self.joints_ = method, classes, method.joints
        self.recipe_, self.locator_, self.label_column_ = method.recipe, None, "label"
        bodies = [examples.bodies[row] for row in examples.chosen] if examples else []
        self._examples, self._predictor = examples, Predictor(method, self.graph, bodies)
        self.examples_ = pd.DataFrame({"path": names, "label": classes[method.labels]})
        return self

    def _fitted(self) -> Predictor:
        check_is_fitted(self)
        return self._predictor
