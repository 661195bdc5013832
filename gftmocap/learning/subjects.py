"""Who made each recording, and the folds that keep a person, or at least a recording, on one side."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gftmocap.fingerprints import fingerprint, first_linked, shared_pairs
from gftmocap.labels import Codes, subject_codes
from gftmocap.learning.stored import checked
from gftmocap.motion import Motion
from gftmocap.wording import listed

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Subjects:
    """Two numbers for each recording, from 0 and with none skipped. Indexing picks recordings.

    Attributes:
        people: Its person. Subjects under whom one recording is filed are one person.
        takes: Its take. Copies of a recording, and clips of it that overlap, are one take.
        misfiled: For messages: the recordings that are filed under two subjects, or "".
    """

    people: Codes
    takes: Codes
    misfiled: str = ""

    @classmethod
    def of(cls, groups: ArrayLike | None, motions: Sequence[Motion]) -> Subjects:
        """From each motion's subject; without `groups` all are one person. A note names what is misfiled."""
        filed, pairs = subject_codes(groups, motions), shared_pairs([fingerprint(m) for m in motions])
        across, names = pairs[filed[pairs[:, 0]] != filed[pairs[:, 1]]], np.asarray(groups, dtype=object)
        misfiled = listed(
            (f"{motions[a].name} ({names[a]}) = {motions[b].name} ({names[b]})" for a, b in across), 3
        )
        if misfiled:
            logging.getLogger(__name__).warning(
                "Subjects who have the same recording count as one person: %s. Check who is who.", misfiled
            )
        people = first_linked(filed.max() + 1, filed[across])[filed]
        return cls(renumbered(people), renumbered(first_linked(len(motions), pairs)), misfiled)

    def __getitem__(self, rows: Any) -> Subjects:
        return Subjects(renumbered(self.people[rows]), renumbered(self.takes[rows]))

    @property
    def several(self) -> bool:
        """Whether there is more than one person."""
        return bool(self.people.any())

    def names(self, groups: ArrayLike) -> NDArray[Any]:
        """Each recording's subject, with one name for a person: the first of theirs in order."""
        names, filed = np.unique(np.array(np.asarray(groups, dtype=object).tolist()), return_inverse=True)
        first = np.full(self.people.max() + 1, len(names))
        np.minimum.at(first, self.people, filed)
        return np.asarray(names[first[self.people]])

    def folds(self, most: int | None = FOLDS, labels: Codes | None = None) -> Codes:
        """A fold for each recording: by person, or by take if there is only one person.

        Args:
            most: The most folds, or None to leave out one at a time.
            labels: Each recording's class. One person's takes of a class are then spread over the folds.
        """
        units = self.people if self.several else self.takes
        if labels is not None and not self.several:
            firsts = np.unique(units, return_index=True)[1]
            units = np.argsort(np.argsort(labels[firsts], kind="stable"))[units]
        return units % most if most else units

    def to_state(self) -> dict[str, Any]:
        """The numbers to store, which name nobody."""
        return {"people": self.people, "takes": self.takes}

    @classmethod
    def from_state(cls, state: dict[str, Any], count: int) -> Subjects:
        """Check and rebuild those of `count` recordings."""
        return cls(checked(state["people"], "i", count), checked(state["takes"], "i", count))[:]


def renumbered(codes: NDArray[Any]) -> Codes:
    """The same groups, numbered from 0 in their order."""
    return np.unique(codes, return_inverse=True)[1]
