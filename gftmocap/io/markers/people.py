"""Whose markers are whose, from the prefixes of their labels."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from gftmocap.errors import MotionError
from gftmocap.io.capture import ReadOptions
from gftmocap.io.markers.labels import landmark_of, match_labels

_LANDMARKS_OF_A_BODY = 3
_CROWD = 8


class Person(NamedTuple):
    """One person's labels by column, without their prefix, and the names of the other people."""

    labels: dict[int, str]
    others: tuple[str, ...]
    notes: tuple[str, ...]


def choose_person(
    labels: Sequence[str], options: ReadOptions, name: str, is_seen: Callable[[list[int]], bool]
) -> Person:
    """The person whom the options name or number, or else the first whose columns are ever seen.

    Props and stray points are nobody.
    """
    groups = _by_prefix(labels)
    if len(groups) > 1:
        named = options.person in groups  # an animal has no landmarks, but can be asked for
        groups = _people(groups, options) or (groups if named else {"": dict(enumerate(labels))})
    people = list(groups)
    if options.person is not None:
        chosen = _named(options.person, people, name)
    elif len(people) > 1:
        chosen = next((person for person in people[:_CROWD] if is_seen(list(groups[person]))), people[0])
    else:
        return Person(groups[people[0]] if people else {}, (), ())
    others = tuple(person for person in people if person != chosen)
    note = f"The file holds {', '.join(people)}; {chosen} was read. Choose another with --person."
    return Person(groups[chosen], others, (note,) if options.person is None else ())


def _people(groups: dict[str, dict[int, str]], options: ReadOptions) -> dict[str, dict[int, str]]:
    """The groups that are bodies. Labels with no prefix are often model outputs for the one subject."""
    landmarks = {
        prefix: {match.landmark for match in match_labels(list(members.values()), options)}
        for prefix, members in groups.items()
    }
    named = [prefix for prefix in groups if prefix and len(landmarks[prefix]) >= _LANDMARKS_OF_A_BODY]
    people = {prefix: groups[prefix] for prefix in named}
    loose = landmarks.get("", set())
    if len(named) == 1 and len(loose & landmarks[named[0]]) < _LANDMARKS_OF_A_BODY:
        return {named[0]: dict(sorted((groups.get("", {}) | groups[named[0]]).items()))}
    if len(loose) >= _LANDMARKS_OF_A_BODY:
        people["unnamed"] = groups[""]
    return people


def _named(wanted: str, people: list[str], name: str) -> str:
    choices = {str(i): person for i, person in enumerate(people, 1)} | {p.casefold(): p for p in people}
    key = wanted.strip().rstrip(":").casefold()
    if key not in choices:
        held = ", ".join(filter(None, people)) or "one unnamed person"
        raise MotionError(f"{name}: has nobody called {wanted!r}. It holds {held}.")
    return choices[key]


def _by_prefix(labels: Sequence[str]) -> dict[str, dict[int, str]]:
    """Labels by what stands before a colon or, where only that makes them known, an underscore."""
    parts = [label.rpartition(":")[::2] for label in labels]
    known = sum(landmark_of(label) is not None for _, label in parts)
    if known < _LANDMARKS_OF_A_BODY:
        split = [_after_underscore(label) for label in labels]
        if prefixes := {prefix for prefix, _ in split if prefix}:
            parts = [_without(label, prefixes) for label in labels] if len(prefixes) <= _CROWD else parts
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for column, (prefix, label) in enumerate(_numbered(parts)):
        groups[prefix][column] = label
    return groups


def _numbered(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Where a whole marker set comes again under the same labels, each time is a person."""
    counts = Counter(part for part in parts if landmark_of(part[1]))
    if len(counts) < 2 * _LANDMARKS_OF_A_BODY or sum(n > 1 for n in counts.values()) < 0.9 * len(counts):
        return parts
    tallies: dict[tuple[str, str], Iterator[int]] = defaultdict(lambda: count(1))
    return [(f"{prefix or 'person'}{next(tallies[prefix, label])}", label) for prefix, label in parts]


def _after_underscore(label: str) -> tuple[str, str]:
    underscores = [i for i, letter in enumerate(label) if letter == "_"]
    cuts = (i for i in underscores[-4:] if landmark_of(label[i + 1 :]))
    cut = next(cuts, None)
    return ("", label) if cut is None else (label[:cut], label[cut + 1 :])


def _without(label: str, prefixes: set[str]) -> tuple[str, str]:
    prefix = max((p for p in prefixes if label.startswith(p + "_")), key=len, default="")
    return prefix, label.removeprefix(prefix + "_") if prefix else label
