"""Splits that keep each subject, and each recording, on one side."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gftmocap.errors import MotionError
from gftmocap.learning.subjects import FOLDS, Subjects
from gftmocap.motion import Motion, motion_list
from gftmocap.wording import listed

Rows: TypeAlias = NDArray[np.intp]
Split: TypeAlias = tuple[Rows, Rows]


def subject_splits(
    subjects: ArrayLike,
    split: str | Iterable[Any] = "kfold",
    *,
    motions: Iterable[Motion] | None = None,
    random_state: int = 0,
) -> list[Split]:
    """The (training rows, test rows) of each split. scikit-learn takes the list as `cv`.

    Args:
        subjects: Each recording's subject.
        split: "odd" or "even" trains on the subjects whose name ends in such a number. "kfold" or "kfold:K"
            makes K folds of subjects (5). "loso" leaves one subject out at a time. "random" or "random:N"
            trains on a random half of the subjects, N times (100). Any other text, with commas, or a list
            names the subjects to train on.
        motions: The recordings. Subjects who have the same one, or clips that overlap, then stay together.
        random_state: Seeds the folds and halves.

    Examples:
        >>> gm.recognition.subject_splits(["s1", "s1", "s2", "s3"], "odd")
        [(array([0, 1, 3]), array([2]))]
    """
    if motions is not None:
        return splits_of(Subjects.of(subjects, motion_list(motions)), subjects, split, random_state)
    codes = np.unique(np.asarray(subjects).astype(str), return_inverse=True)[1]
    return splits_of(Subjects(codes, np.arange(len(codes))), subjects, split, random_state)


def splits_of(who: Subjects, filed: ArrayLike, split: str | Iterable[Any], random_state: int) -> list[Split]:
    """The `subject_splits` of these people, whose recordings are `filed` under these subjects."""
    names, codes = np.unique(np.asarray(filed).astype(str), return_inverse=True)
    mend = f" The same recording is filed under two subjects: {who.misfiled}." if who.misfiled else ""
    if not who.several:
        raise MotionError(f"Testing on unseen subjects needs at least two, but there is one.{mend}")
    people = np.unique(who.names(names[codes]), return_inverse=True)[1]
    if dealt := _dealt(people.max() + 1, split, np.random.default_rng(random_state)):
        chosen = [trains[people] for trains in dealt]
    else:
        chosen = [_named(names.tolist(), split)[codes]]
    if any(trains.all() or not trains.any() for trains in chosen):
        raise MotionError(
            f"The split {split!r} leaves nobody to train or to test on among {listed(names, 12)}."
        )
    if np.isin(people[chosen[0]], people[~chosen[0]]).any():
        raise MotionError(
            f"The split {split!r} would test on a person that it trains on.{mend} Remove the copies, or give "
            "them one subject."
        )
    return [(np.flatnonzero(trains), np.flatnonzero(~trains)) for trains in chosen]


def _dealt(count: int, split: str | Iterable[Any], rng: np.random.Generator) -> list[NDArray[np.bool_]]:
    """Who trains in each split, if the scheme does not go by name."""
    scheme = split.strip().lower() if isinstance(split, str) else ""
    if scheme == "loso":
        return list(~np.eye(count, dtype=bool))
    if not (asked := re.fullmatch(r"(kfold|random)(?::([1-9]\d{0,3}))?", scheme)):
        return []
    if asked[1] == "random":
        return [rng.permutation(count) < (count + 1) // 2 for _ in range(int(asked[2] or 100))]
    folds = rng.permutation(count) % int(asked[2] or FOLDS)
    return [folds != fold for fold in np.unique(folds)]


def _named(names: list[str], split: str | Iterable[Any]) -> NDArray[np.bool_]:
    """Which of the subjects train."""
    if isinstance(split, str) and (scheme := split.strip().lower()) in ("odd", "even"):
        return np.array([_number(name) % 2 == (scheme == "odd") for name in names])
    wanted = [str(name).strip() for name in (split.split(",") if isinstance(split, str) else split)]
    return np.isin(names, [_subject_named(name, names) for name in wanted])


def _number(name: str) -> int:
    if not (digits := re.search(r"(\d+)\D*$", name.removesuffix(".0"))):
        raise MotionError(f"Subject {name!r} has no number, so is neither odd nor even. Name the subjects.")
    return int(digits[1])


def _subject_named(wanted: str, names: list[str]) -> str:
    """The subject with this name, or the only one with this number."""
    if wanted in names:
        return wanted
    numbered = [n for n in names if wanted.isdecimal() and re.search(r"\d", n) and _number(n) == int(wanted)]
    if len(numbered) != 1:
        raise MotionError(
            f"No split or subject is called {wanted!r}. Give odd, even, loso, kfold[:K], random[:N], or the "
            f"subjects to train on, with commas, from {listed(names, 12)}."
        )
    return numbered[0]
