"""What the classifier and the scorer share: one model an exercise, refusals, saving."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from gftmocap.errors import MotionError
from gftmocap.labels import encoded
from gftmocap.learning.splits import Rows
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.quality.learning.exercise_model import Answers, Examples, ExerciseModel
from gftmocap.recognition.classifying.paper_method import PAPER

Exercises: TypeAlias = str | ArrayLike | None
Attempts: TypeAlias = Iterable[Motion] | Iterable[tuple[Motion, Any]]

_UNNAMED = (
    "so say which each recording is: in a manifest's column {}, with --exercise or exercises=, or, through "
    "scikit-learn, by giving list(zip(motions, exercises)) for the motions"
)


def unpaired(given: Attempts, exercises: Exercises) -> tuple[list[Motion], Exercises]:
    """The motions and their exercises, whether those came beside the motions or paired with them."""
    items: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not items or not all(isinstance(item, tuple | list | np.ndarray) and len(item) == 2 for item in items):
        return motion_list(items), exercises
    if exercises is not None:
        raise ValueError("The motions come paired with their exercises, so leave out exercises=.")
    return motion_list([item[0] for item in items]), [item[1] for item in items]


def _by_exercise(exercises: Exercises, motions: list[Motion]) -> dict[str, Rows]:
    if exercises is None or isinstance(exercises, str):
        return {exercises or "": np.arange(len(motions))}
    names, codes = encoded(exercises, motions, "exercise")
    return {str(name): np.flatnonzero(codes == code) for code, name in enumerate(names)}


class QualityEstimator(BaseEstimator):
    """The base of `QualityClassifier` and `QualityScorer`.

    Attributes:
        models_: What was learned of each exercise, by its name.
        label_column_: Where `gftmocap recognize` finds the exercises: "label", or as `train` was told.
    """

    # Under scikit-learn's metadata routing, subjects and exercises arrive without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True, "exercises": True}
    __metadata_request__predict: ClassVar = {"exercises": True}
    __metadata_request__score: ClassVar = {"exercises": True}

    _SCORES: ClassVar[bool]
    models_: dict[str, ExerciseModel]

    def __init__(self, *, preset: str | None = None, either_side: bool = True, random_state: int = 0) -> None:
        self.preset = preset
        self.either_side = either_side
        self.random_state = random_state

    def _learn(self, examples: Examples) -> ExerciseModel:
        raise NotImplementedError

    def _fit(
        self, motions: list[Motion], values: Array, groups: ArrayLike | None, exercises: Exercises
    ) -> Self:
        if self.preset not in (None, PAPER):
            raise ValueError(f"There is no preset {self.preset!r}; the only one is {PAPER!r}.")
        subjects, models = Subjects.of(groups, motions), {}
        for name, rows in _by_exercise(exercises, motions).items():
            own = [motions[row] for row in rows]
            try:
                examples = Examples.of(own, values[rows], subjects[rows], either_side=bool(self.either_side))
                models[name] = self._learn(examples)
            except MotionError as error:
                raise MotionError(f"Exercise {name}: {error}" if name else str(error)) from None
        self.models_, self.label_column_ = models, "label"
        return self

    def _answers(
        self, motions: list[Motion], exercises: Exercises
    ) -> list[tuple[Rows, ExerciseModel, Answers]]:
        """For each exercise: its rows among the motions, its model and its answers. Refusals are logged."""
        check_is_fitted(self)
        found = []
        for name, rows in _by_exercise(exercises, motions).items():
            model = self._model(name)
            answers = model.answer([motions[row] for row in rows], either_side=bool(self.either_side))
            for refusal in filter(None, answers.refusals):
                logging.getLogger(__name__).warning(refusal)
            found.append((rows, model, answers))
        return found

    def _model(self, name: str) -> ExerciseModel:
        if name in self.models_:
            return self.models_[name]
        if list(self.models_) == [""] or (not name and len(self.models_) == 1):
            return next(iter(self.models_.values()))
        asked = f"not {name!r}" if name else _UNNAMED.format(self.label_column_)
        raise MotionError(f"The model holds the exercises {', '.join(self.models_)}, {asked}.")

    def to_state(self) -> dict[str, Any]:
        """Parameters and all that was learned, for `gftmocap.save`."""
        check_is_fitted(self)
        models = [[name, model.to_state()] for name, model in self.models_.items()]
        return {"parameters": self.get_params(), "label_column": self.label_column_, "models": models}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Check and rebuild what `to_state` gave."""
        estimator = cls(**state["parameters"])
        estimator.models_ = {
            str(n): ExerciseModel.from_state(m, scores=cls._SCORES) for n, m in state["models"]
        }
        estimator.label_column_ = str(state["label_column"])
        if not estimator.models_:
            raise ValueError("it holds no exercise")
        return estimator
