"""Testing a recogniser on subjects that it has not seen."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from gftmocap.features.bodies import CLIP_RECIPE
from gftmocap.features.clips import sample_clip
from gftmocap.features.examples import described
from gftmocap.features.hands import with_hands
from gftmocap.features.key_poses import paper_chain
from gftmocap.labels import Codes, encoded
from gftmocap.learning.calibration import Calibration
from gftmocap.learning.evaluation import Evaluation, predictions_of
from gftmocap.learning.splits import Split, splits_of
from gftmocap.learning.subjects import Subjects, renumbered
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.preprocess import Body
from gftmocap.preprocess.joints import usable_joints
from gftmocap.recognition.classifying.comparing import Templates
from gftmocap.recognition.classifying.paper_method import PAPER, PaperMethod
from gftmocap.recognition.classifying.spectral_method import Classifier, choose_examples
from gftmocap.recognition.recognizer import ActionRecognizer
from gftmocap.skeleton import is_standard
from gftmocap.spectral import resolve_basis

_MOST_REUSED = 2500  # clips, whose distances to each other take 64 bytes a pair

Verdicts: TypeAlias = Iterator[tuple[Codes, Array, Array]]
"""For each split, its test clips' predicted classes, their probabilities, and their repaired shares."""


def evaluate(
    motions: Iterable[Motion],
    labels: ArrayLike,
    groups: ArrayLike,
    *,
    recognizer: ActionRecognizer | None = None,
    split: str | Iterable[Any] = "kfold",
    random_state: int = 0,
) -> Evaluation:
    """Train and test a copy of `recognizer` on each of the `subject_splits` of the subjects in `groups`.

    What depends on nothing that is learned, such as the distance between two clips, is computed once for all
    the splits. The answers are those of fitting each split afresh.

    Args:
        motions: The clips.
        labels: Each clip's class.
        groups: Each clip's subject.
        recognizer: The settings to test; by default those of `ActionRecognizer()`.
        split: Who trains; see `subject_splits`.
        random_state: Seeds the folds and halves.

    Examples:
        >>> clips, table = gm.synthetic.exercise_cohort(n_subjects=2, n_trials=1, exercises=["squat", "curl"])
        >>> gm.recognition.evaluate(clips, table["label"], table["subject"], split="loso").accuracy
        1.0
    """
    motions, model = motion_list(motions), clone(recognizer or ActionRecognizer())
    if not isinstance(model, ActionRecognizer):
        raise TypeError(
            "recognizer must be an ActionRecognizer. Test others with scikit-learn's cross_val_score."
        )
    (classes, y), subjects = encoded(labels, motions, "label"), Subjects.of(groups, motions)
    splits = splits_of(subjects, groups, split, random_state)
    if untaught := {label for train, test in splits for label in np.setdiff1d(y[test], y[train])}:
        logging.getLogger(__name__).warning(
            "In some split no training subject does %s; those test clips count as wrong.",
            ", ".join(map(str, classes[sorted(untaught)])),
        )
    answers = _quickest_way(model, motions, len(splits))(model, motions, y, subjects, splits)
    known = {"path": [m.name for m in motions], "subject": subjects.names(groups), "label": classes[y]}
    tables = (
        pd.DataFrame({"predicted": classes[codes], "probability": sure, "repaired": repaired})
        for codes, sure, repaired in answers
    )
    return Evaluation(predictions_of(splits, known, tables))


def _quickest_way(model: ActionRecognizer, motions: list[Motion], n_splits: int) -> Callable[..., Verdicts]:
    """Work is shared between splits only where no split's test clips could shape what it learns."""
    own = not is_standard(resolve_basis(model.graph).joints)
    kinds = (with_hands(usable_joints(motion, CLIP_RECIPE), [motion], CLIP_RECIPE) for motion in motions)
    if n_splits == 1 or (not own and len(set(kinds)) > 1):
        return _refitting
    if model.preset == PAPER:
        return _reusing_chains
    if model.preset is None and "pca" not in model.features and len(motions) <= _MOST_REUSED:
        return _reusing_distances
    return _refitting


def _refitting(
    model: ActionRecognizer, motions: list[Motion], y: Codes, subjects: Subjects, splits: list[Split]
) -> Verdicts:
    for train, test in splits:
        model.fit([motions[row] for row in train], y[train], subjects.people[train])
        table = model.recognize([motions[row] for row in test])
        yield table["label"].to_numpy(), table["probability"].to_numpy(), table["repaired"].to_numpy()


def _reusing_chains(
    model: ActionRecognizer, motions: list[Motion], y: Codes, subjects: Subjects, splits: list[Split]
) -> Verdicts:
    recipe, joints = model.preparation(motions)
    bodies, scenes = described(paper_chain, motions, joints, recipe)
    for train, test in splits:
        method, _ = PaperMethod.fit(
            [scenes[row] for row in train],
            recipe,
            joints,
            renumbered(y[train]),
            subjects[train],
            mining=model.mining,
            matcher=model.matcher,
            random_state=model.random_state,
        )
        yield _verdicts(
            method.answer([scenes[row] for row in test]).scores,
            method.calibration,
            y[train],
            [bodies[row] for row in test],
        )


def _reusing_distances(
    model: ActionRecognizer, motions: list[Motion], y: Codes, subjects: Subjects, splits: list[Split]
) -> Verdicts:
    recipe, joints = model.preparation(motions)
    bodies, sampled = described(sample_clip, motions, joints, recipe)
    clips = np.array(sampled)
    metric = model.metric(clips, joints)
    distances = Templates(metric, clips).distances(clips, mirror=model.mirror)
    for train, test in splits:
        labels = renumbered(y[train])
        rows = choose_examples(labels, model.random_state)
        taught, tested = (distances.take(part, axis=2).take(train[rows], axis=3) for part in (train, test))
        classifier = Classifier.fit(metric, taught, rows, labels, subjects[train])
        scores, calibration = classifier.answer(metric, tested).scores, classifier.calibration
        yield _verdicts(scores, calibration, y[train], [bodies[row] for row in test])


def _verdicts(
    scores: Array, calibration: Calibration, taught: Codes, tested: list[Body]
) -> tuple[Codes, Array, Array]:
    repaired = np.array([body.repaired for body in tested])
    return np.unique(taught)[scores.argmax(axis=1)], calibration.probabilities(scores).max(axis=1), repaired
