"""What the classifier and the scorer share: one model an exercise, refusals, saving."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from gftmocap.errors import MotionError
from gftmocap.features.stored import graph_from_state, graph_to_state
from gftmocap.features.summaries import figure_modes
from gftmocap.labels import encoded
from gftmocap.learning.splits import Rows
from gftmocap.learning.stored import kept
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.quality.learning.examples import Examples, Stacked
from gftmocap.quality.learning.exercise_model import Answers, ExerciseModel
from gftmocap.quality.learning.summaries import Summary
from gftmocap.recognition.classifying.paper_method import PAPER
from gftmocap.spectral import GraphLike

T = TypeVar("T")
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
        recipe_: How recordings are prepared for its learners.
        label_column_: Where `gftmocap recognize` finds the exercises: "label", or as `train` was told.
    """

    # Under scikit-learn's metadata routing, subjects and exercises arrive without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True, "exercises": True}
    __metadata_request__predict: ClassVar = {"exercises": True}
    __metadata_request__score: ClassVar = {"exercises": True}

    _SCORES: ClassVar[bool]
    models_: dict[str, ExerciseModel]

    def __init__(
        self,
        *,
        preset: str | None = None,
        graph: GraphLike = "natural",
        either_side: bool = True,
        random_state: int = 0,
    ) -> None:
        self.preset = preset
        self.graph = graph
        self.either_side = either_side
        self.random_state = random_state

    def refit(self) -> Self:
        """Learn again from the examples that the model keeps, as after `load` and `set_params`."""
        check_is_fitted(self)
        return self._fit_each(self.models_, lambda model, modes: kept(model.examples).summarised(modes))

    def _learn(self, examples: Examples, views: Array) -> dict[str, Any]:
        """The learners of an `ExerciseModel`, by name."""
        raise NotImplementedError

    def _fit(
        self, motions: list[Motion], values: Array, groups: ArrayLike | None, exercises: Exercises
    ) -> Self:
        subjects, paper = Subjects.of(groups, motions), self.preset == PAPER
        self._fit_each(
            _by_exercise(exercises, motions),
            lambda rows, modes: Examples.of(
                [motions[row] for row in rows], values[rows], subjects[rows], modes, paper=paper
            ),
        )
        self.label_column_ = "label"
        return self

    def _fit_each(
        self, sources: Mapping[str, T], gather: Callable[[T, Array], tuple[Examples, list[Summary]]]
    ) -> Self:
        """A model for each exercise, whose examples `gather` finds and summarises on the graph's modes."""
        if self.preset not in (None, PAPER):
            raise ValueError(f"There is no preset {self.preset!r}; the only one is {PAPER!r}.")
        modes, models = figure_modes(self.graph), {}
        for name, source in sources.items():
            try:
                examples, found = gather(source, modes)
                if (self.preset == PAPER) != bool(examples.paper_bodies):
                    raise MotionError(
                        "The examples were prepared for another preset. Train from the recordings."
                    )
                stacked = Stacked.of(found, either_side=bool(self.either_side))
                models[name] = ExerciseModel.of(
                    examples, stacked, modes, self._learn(examples, stacked.views)
                )
            except MotionError as error:
                raise MotionError(f"Exercise {name}: {error}" if name else str(error)) from None
        return self._keep(models)

    def _keep(self, models: dict[str, ExerciseModel]) -> Self:
        first = next(iter(models.values()))
        self.models_, self.recipe_ = models, first.machine.library.recipe if first.machine else first.recipe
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
        parameters = self.get_params() | {"graph": graph_to_state(self.graph)}
        return {"parameters": parameters, "label_column": self.label_column_, "models": models}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Check and rebuild what `to_state` gave."""
        estimator = cls(**state["parameters"] | {"graph": graph_from_state(state["parameters"]["graph"])})
        models = {str(n): ExerciseModel.from_state(m, scores=cls._SCORES) for n, m in state["models"]}
        if not models:
            raise ValueError("it holds no exercise")
        estimator.label_column_ = str(state["label_column"])
        return estimator._keep(models)
