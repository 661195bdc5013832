"""Which landmark a label names."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from gftmocap.errors import MotionError
from gftmocap.io.capture import ReadOptions
from gftmocap.io.markers.custom import namings
from gftmocap.skeleton import SIDES

_SIDE_NAMES = {mark: side for side in SIDES for mark in (side, side[0] + "t", side[0] + "x", side[0])}
_LETTERS, _MIRROR = ("l", "r"), str.maketrans("lLrR", "rRlL")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]")
_DECORATION = re.compile(r"(?i:^v_|_study$|(?<=jc)[_ ].*)|^p(?=[A-Z])")  # Cortex; OpenCap; CGM2; Xsens
_COMPOSED, _DECORATED = 50, 100  # ranks behind the listed aliases
CUSTOM = -1
"""The rank of a landmark that the user named."""


class Match(NamedTuple):
    """A label's claim to be a landmark. Of several claims the lowest rank is the best."""

    rank: int
    column: int
    landmark: str


@cache
def tables() -> dict[str, Any]:
    """The contents of landmarks.toml."""
    return tomllib.loads(files(__package__).joinpath("landmarks.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=4096)
def squeeze(label: str) -> str:
    """A label in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", label.casefold())


@lru_cache(maxsize=4096)
def landmark_of(label: str) -> tuple[int, str] | None:
    """The rank and the landmark of a label, if it is a known one whatever the labels beside it."""
    for penalty, text in ((0, label), (_DECORATED, _DECORATION.sub("", label))):
        key = squeeze(text)
        if found := _aliases("midline").get(key):
            return penalty + found[0], found[1]
        for side, rest in _sides(text, key):
            if found := _aliases("sided").get(rest):
                return penalty + found[0], f"{side}_{found[1]}"
    return None


def match_labels(labels: Sequence[str], options: ReadOptions) -> list[Match]:
    """Every label that names a landmark, best first: the user's names, a whole known set, then aliases."""
    keys = [squeeze(label) for label in labels]
    present = set(keys)
    named: dict[str, tuple[int, str] | None] = {}
    for members in _sets():
        if all(key in present for key, landmark in members.items() if landmark):
            named |= {key: (0, landmark) if landmark else None for key, landmark in members.items()}
    named |= {squeeze(own): (CUSTOM, landmark) for own, landmark in _custom(options, present).items()}
    meanings = map(named.get, keys, (_among(label, present) for label in labels))
    return sorted(Match(meaning[0], i, meaning[1]) for i, meaning in enumerate(meanings) if meaning)


def names_a_limb(labels: Sequence[str], options: ReadOptions) -> bool:
    """Whether any label names a person's knee or elbow."""
    return any("knee" in m.landmark or "elbow" in m.landmark for m in match_labels(labels, options))


def useful(labels: Sequence[str], options: ReadOptions) -> list[int]:
    """The columns whose labels name landmarks."""
    return sorted(match.column for match in match_labels(labels, options))


def absent_labels(labels: Sequence[str], options: ReadOptions) -> list[str]:
    """The labels that the user named and the file lacks."""
    present = {squeeze(label) for label in labels}
    return [label for label in _custom(options, present) if squeeze(label) not in present]


def _among(label: str, present: set[str]) -> tuple[int, str] | None:
    """A label's landmark in a file, where a twin shows which of its letters is the side.

    LFEL is the left FEL beside RFEL, and the left LFE beside LFER. RHEA is the rear of the head, but not
    beside LHEA.
    """
    key, meaning = squeeze(label), landmark_of(label)
    if key.startswith(_LETTERS) and key[0].translate(_MIRROR) + key[1:] in present:
        twin = landmark_of(re.sub("[lLrR]", lambda letter: letter[0].translate(_MIRROR), label, count=1))
        sides = {found[1].partition("_")[0] for found in (meaning, twin) if found}
        return meaning if sides == set(SIDES) else None
    stem = key[:-1]
    if {stem + "l", stem + "r"} <= present and key.endswith(_LETTERS) and len(stem) > 2:
        found = _aliases("sided").get(stem)
        return (found[0], f"{_SIDE_NAMES[key[-1]]}_{found[1]}") if found else meaning
    return meaning


def _custom(options: ReadOptions, present: set[str]) -> dict[str, str]:
    """The landmark for each of the user's labels."""
    named: dict[str, str] = {}
    for first, second, where in namings(options.markers):
        readings = [
            (label.rpartition(":")[2], meaning[1])
            for landmark, label in ((first, second), (second, first))
            if (meaning := _own_name(landmark) or landmark_of(landmark))
        ]
        if not readings:
            raise MotionError(
                f"{where}: neither {first!r} nor {second!r} is a landmark. "
                "Use names such as left_asis, left_knee, left_knee_medial or left_knee_centre, "
                "or for events left_strike and left_off."
            )
        label, landmark = max(readings, key=lambda reading: squeeze(reading[0]) in present)
        if named.setdefault(label, landmark) != landmark:
            raise MotionError(f"{where}: {label} cannot be both {named[label]} and {landmark}.")
    return named


def _own_name(text: str) -> tuple[int, str] | None:
    names = [*tables()["midline"], *(f"{side}_{name}" for side in SIDES for name in tables()["sided"])]
    return next(((0, name) for name in names if squeeze(name) == squeeze(text)), None)


def _sides(text: str, key: str) -> Iterator[tuple[str, str]]:
    """Each way to take a side out of a label: as a word anywhere in it, or as its first or last letters."""
    words = [word.casefold() for word in _WORDS.findall(text)]
    marks = [word for word in words if word in _SIDE_NAMES]
    if len(marks) == 1:
        yield _SIDE_NAMES[marks[0]], "".join(word for word in words if word != marks[0])
    for mark, side in _SIDE_NAMES.items():
        if key.startswith(mark) and (len(mark) != 2 or len(key) > 4):  # LTRO is not lt + ro
            yield side, key[len(mark) :]
    for mark, side in _SIDE_NAMES.items():
        # Nor is HEEL hee + l, or LFEL lfe + l.
        in_doubt = key in _aliases("sided") or (len(mark) == 1 and key.startswith(_LETTERS))
        if key.endswith(mark) and len(key) - len(mark) > 2 and not in_doubt:
            yield side, key[: -len(mark)]


@cache
def _aliases(table: str) -> dict[str, tuple[int, str]]:
    listed = {landmark: aliases.split() for landmark, aliases in tables()[table].items()}
    composed = _composed() if table == "sided" else {}
    return composed | {
        alias: (rank, landmark) for landmark, aliases in listed.items() for rank, alias in enumerate(aliases)
    }


def _composed() -> dict[str, tuple[int, str]]:
    """Every site with every aspect before or after it, such as "latcondyle" and "ankl"."""
    return {
        alias: (_COMPOSED, f"{joint}_{aspect}")
        for (joint, sites), (aspect, marks) in product(tables()["sites"].items(), tables()["aspects"].items())
        for site, mark in product(sites.split(), marks.split())
        for alias in (site + mark, mark + site)
        if len(alias) > 2
    }


@cache
def _sets() -> list[dict[str, str]]:
    return [{squeeze(k): v for k, v in members.items()} for members in tables()["sets"].values()]
