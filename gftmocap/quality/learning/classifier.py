"""Correct or wrong."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from gftmocap.errors import MotionError
from gftmocap.labels import encoded
from gftmocap.motion import Array
from gftmocap.quality.learning.estimator import Attempts, Exercises, QualityEstimator, unpaired
from gftmocap.quality.learning.examples import Examples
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
        graph: The skeleton graph of the Fourier coefficients, on standard joints. The preset uses none.
        either_side: Whether a movement and its mirror image get the same answer. The preset ignores it.
        random_state: Seeds the preset; the default method draws nothing.

    Attributes:
        classes_: The labels for wrong and for correct, spelled as in training, and sorted.

    Examples:
        >>> motions, table = gm.synthetic.exercise_cohort(n_subjects=6, n_trials=2, exercises=["squat"])
        >>> checker = gm.QualityClassifier().fit(motions, groups=table["subject"])
        >>> checker.predict([motions[0], gm.perturb(motions[0], less_range=0.5)]).tolist()
        [True, False]
    """

    __metadata_request__decision_function: ClassVar = {"exercises": True}

    _SCORES = False

    def fit(
        self,
        motions: Attempts,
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
                Every method also takes pairs (motion, exercise) for the motions.
        """
        listed, exercises = unpaired(motions, exercises)
        names, codes = encoded([True] * len(listed) if correct is None else correct, listed, "verdict")
        right = verdicts(names)
        good: Any = names[right][0] if right.any() else None
        bad = names[~right][0] if not right.all() else "wrong" if isinstance(good, str) else type(good)(0)
        self._fit(listed, np.where(right[codes], 1.0, -1.0), groups, exercises)
        return self._spelled(np.array([bad, good]))

    def _spelled(self, wrong_and_correct: NDArray[Any]) -> Self:
        self._verdicts, self.classes_ = wrong_and_correct, np.sort(wrong_and_correct)
        return self

    def _learn(self, examples: Examples, views: Array) -> dict[str, Any]:
        right, groups = examples.values > 0, examples.subjects.folds(None)
        if right.sum() < 2:
            raise MotionError(f"Learning needs at least 2 correct examples, not {right.sum()}.")
        if examples.paper_bodies:
            if right.all():
                raise MotionError("The preset needs wrong examples too. Without it, correct ones are enough.")
            data = examples.paper_bodies, examples.values, examples.subjects
            machine, _ = PaperMachine.fit(*data, classify=True, random_state=self.random_state)
            return {"machine": machine}
        apart = examples.subjects[right].folds(None)
        novelty = Novelty.fit(views[right], apart) if apart.any() else None
        if right.all():
            if not novelty:
                raise MotionError(f"{examples.one_take()}, so nothing shows how correct ones differ.")
            return {"novelty": novelty}
        balance = 0.5 / np.where(right, right.mean(), 1 - right.mean())
        ridge, _ = KernelRidge.fit(views, examples.values, groups, balance, BY_RANGE)
        return {"ridge": ridge, "novelty": novelty}

    def table(self, motions: Attempts, *, exercises: Exercises = None) -> pd.DataFrame:
        """DataFrame(path, predicted, decision, note, repaired). A refused motion's note says why.

        `decision` is above 0 for correct, and higher the more clearly so. `repaired` is the share of the
        positions that `repair` changed.
        """
        listed, exercises = unpaired(motions, exercises)
        (decision, repaired), notes = np.empty((2, len(listed))), np.empty(len(listed), dtype=object)
        for rows, model, (values, novelty, shares, refusals) in self._answers(listed, exercises):
            usual = -np.log(novelty + 1e-9)
            decision[rows] = (
                np.fmin(values, 2 * (usual + np.log(_FAR))) if model.ridge or model.machine else usual
            )
            notes[rows], repaired[rows] = refusals, shares
        predicted = pd.Series(self._verdicts[(decision > 0).astype(int)]).convert_dtypes().where(notes == "")
        names = [motion.name for motion in listed]
        return pd.DataFrame(
            {"path": names, "predicted": predicted, "decision": decision, "note": notes, "repaired": repaired}
        )

    def decision_function(self, motions: Attempts, *, exercises: Exercises = None) -> Array:
        """Above 0 for `classes_[1]`, as scikit-learn expects.

        That is `table`'s `decision` where correct sorts last, as 1 and True do, and its negative for words
        such as "correct" and "wrong". A refused motion is logged, and counts as a `decision` of −2.
        """
        decision: Array = self.table(motions, exercises=exercises)["decision"].fillna(-2.0).to_numpy()
        return decision * (1 if self.classes_[1] == self._verdicts[1] else -1)

    def predict(self, motions: Attempts, *, exercises: Exercises = None) -> NDArray[Any]:
        """Each motion's label. One that cannot be judged is not passed as correct."""
        passed = self.table(motions, exercises=exercises)["decision"].to_numpy() > 0
        return np.asarray(self._verdicts[passed.astype(int)])

    def score(
        self,
        motions: Attempts,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        exercises: Exercises = None,
    ) -> float:
        """The share of the motions that get the verdict in `y`, however that is spelled."""
        listed, exercises = unpaired(motions, exercises)
        names, codes = encoded(y, listed, "verdict")
        passed = verdicts(self.predict(listed, exercises=exercises))
        return float(accuracy_score(verdicts(names)[codes], passed, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.target_tags.required = False
        return tags

    def to_state(self) -> dict[str, Any]:
        """Parameters and all that was learned, for `gftmocap.save`."""
        return super().to_state() | {"classes": self._verdicts.tolist()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Check and rebuild what `to_state` gave."""
        classifier = super().from_state(state)._spelled(np.array(state["classes"]))
        if verdicts(classifier._verdicts).tolist() != [False, True]:
            raise ValueError("its classes are not wrong and correct")
        return classifier
