"""Correct or wrong."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from gftmocap.errors import MotionError
from gftmocap.labels import encoded
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.quality.learning.estimator import Exercises, QualityEstimator
from gftmocap.quality.learning.exercise_model import Examples, ExerciseModel
from gftmocap.quality.learning.learners import BY_RANGE, KernelRidge, Novelty
from gftmocap.quality.learning.paper_machine import PaperMachine
from gftmocap.quality.manifests import verdicts

_FAR = 2.5  # a novelty beyond which a motion is wrong, even in a way that no example showed


class QualityClassifier(ClassifierMixin, QualityEstimator):
    """Says whether a performance of an exercise is correct.

    With correct and wrong examples it is kernel ridge regression on how far, where and in what order the
    body moves. With correct ones alone it is the distance to the nearest of them, with a limit that nine in
    ten unseen subjects pass.

    Args:
        preset: "celiktutan2013" for the paper's linear SVM on matching energies.
        either_side: Whether a movement and its mirror image get the same answer. The preset ignores it.
        random_state: Seeds the preset; the default method draws nothing.

    Attributes:
        classes_: The labels for wrong and for correct, in that order, spelled as in training.
    """

    _SCORES = False

    def fit(
        self,
        motions: Iterable[Motion],
        correct: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        exercises: Exercises = None,
    ) -> Self:
        """Learn from examples.

        Args:
            motions: The recordings.
            correct: 1 or True for each correct one, else 0 or False. Without it, all are correct.
            groups: Each one's subject. Give it, or the model is tuned for the people it has seen.
            exercises: Each one's exercise, to hold a model for each. `predict` then needs them too.
        """
        listed = motion_list(motions)
        names, codes = encoded([True] * len(listed) if correct is None else correct, listed, "verdict")
        right = verdicts(names)
        good: Any = names[right][0] if right.any() else None
        bad = names[~right][0] if not right.all() else "wrong" if isinstance(good, str) else type(good)(0)
        self._fit(listed, np.where(right[codes], 1.0, -1.0), groups, exercises)
        self.classes_ = np.array([bad, good])
        return self

    def _learn(self, examples: Examples) -> ExerciseModel:
        right, groups = examples.values > 0, examples.subjects.folds(None)
        if right.sum() < 2:
            raise MotionError(f"Learning needs at least 2 correct examples, not {right.sum()}.")
        if self.preset is not None:
            if right.all():
                raise MotionError("The preset needs wrong examples too. Without it, correct ones are enough.")
            data = examples.motions, examples.joints, examples.values, examples.subjects
            machine, _ = PaperMachine.fit(*data, classify=True, random_state=self.random_state)
            return ExerciseModel.of(examples, machine=machine)
        apart = examples.subjects[right].folds(None)
        novelty = Novelty.fit(examples.views[right], apart) if apart.any() else None
        if right.all():
            if not novelty:
                raise MotionError(f"{examples.one_take()}, so nothing shows how correct ones differ.")
            return ExerciseModel.of(examples, novelty=novelty)
        balance = 0.5 / np.where(right, right.mean(), 1 - right.mean())
        ridge, _ = KernelRidge.fit(examples.views, examples.values, groups, balance, BY_RANGE)
        return ExerciseModel.of(examples, ridge=ridge, novelty=novelty)

    def table(self, motions: Iterable[Motion], *, exercises: Exercises = None) -> pd.DataFrame:
        """DataFrame(path, predicted, decision, note). A refused motion has only a note, which says why."""
        listed = motion_list(motions)
        decision, notes = np.empty(len(listed)), np.empty(len(listed), dtype=object)
        for rows, model, (values, novelty, refusals) in self._answers(listed, exercises):
            usual = -np.log(novelty + 1e-9)
            decision[rows] = (
                np.fmin(values, 2 * (usual + np.log(_FAR))) if model.ridge or model.machine else usual
            )
            notes[rows] = refusals
        predicted = pd.Series(self.classes_[(decision > 0).astype(int)]).convert_dtypes().where(notes == "")
        names = [motion.name for motion in listed]
        return pd.DataFrame({"path": names, "predicted": predicted, "decision": decision, "note": notes})

    def decision_function(self, motions: Iterable[Motion], *, exercises: Exercises = None) -> Array:
        """Above 0 for correct, and higher the more clearly so.

        Another exercise, or a recording too damaged to judge, is logged and gets −2; see `table`.
        """
        decision: Array = (
            self.table(motions, exercises=exercises)["decision"].fillna(-2.0).to_numpy(copy=True)
        )
        return decision

    def predict(self, motions: Iterable[Motion], *, exercises: Exercises = None) -> NDArray[Any]:
        """Each motion's label. One that cannot be judged is not passed as correct."""
        passed = self.decision_function(motions, exercises=exercises) > 0
        return np.asarray(self.classes_[passed.astype(int)])

    def to_state(self) -> dict[str, Any]:
        """Parameters and all that was learned, for `gftmocap.save`."""
        return super().to_state() | {"classes": self.classes_.tolist()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Check and rebuild what `to_state` gave."""
        classifier = super().from_state(state)
        classifier.classes_ = np.array(state["classes"])
        if verdicts(classifier.classes_).tolist() != [False, True]:
            raise ValueError("its classes are not wrong and correct")
        return classifier
