"""What a recogniser learned from. A model keeps it, so that it can be fitted again without the recordings."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from gftmocap.features.stored import bodies_from_state, bodies_to_state
from gftmocap.labels import Codes
from gftmocap.learning.stored import checked, checked_labels
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array
from gftmocap.preprocess import Body, Recipe
from gftmocap.recognition.spotting.finding import uncut_recipe


class Segments(NamedTuple):
    """Where the clips lie in uncut recordings.

    Attributes:
        recordings: The whole recordings.
        owners: Each clip's recording.
        times: (clips, 2): its start and end in seconds.
        subjects: Each clip's, with its whole recording as the take.
    """

    recordings: list[Body]
    owners: Codes
    times: Array
    subjects: Subjects


class Examples(NamedTuple):
    """Every training clip as it was prepared.

    Attributes:
        bodies, labels, subjects: Each clip's.
        chosen: The rows that the method compares new clips with.
        segments: Where the clips lie, if they were cut from longer recordings.
    """

    bodies: list[Body]
    labels: Codes
    subjects: Subjects
    chosen: Codes
    segments: Segments | None = None

    def to_state(self) -> dict[str, Any]:
        """As arrays and JSON."""
        cut = self.segments and self.segments._asdict() | {
            "recordings": bodies_to_state(self.segments.recordings),
            "subjects": self.segments.subjects.to_state(),
        }
        bodies, subjects = bodies_to_state(self.bodies), self.subjects.to_state()
        return self._asdict() | {"bodies": bodies, "subjects": subjects, "segments": cut}

    @classmethod
    def from_state(
        cls, state: dict[str, Any], recipe: Recipe, joints: tuple[str, ...], n_classes: int, n_chosen: int
    ) -> Examples:
        """Check and rebuild."""
        bodies, segments = bodies_from_state(state["bodies"], recipe, joints), None
        count = len(bodies)
        if (cut := state["segments"]) is not None:
            recordings = bodies_from_state(cut["recordings"], uncut_recipe(recipe), joints)
            owners, times = (
                checked_labels(cut["owners"], count, len(recordings)),
                checked(cut["times"], "f", count, 2),
            )
            if (np.diff(times) < 0).any():
                raise ValueError("a segment ends before it starts")
            segments = Segments(recordings, owners, times, Subjects.from_state(cut["subjects"], count))
        labels = checked_labels(state["labels"], count, n_classes)
        chosen = np.arange(count)[checked(state["chosen"], "i", n_chosen)]
        return cls(bodies, labels, Subjects.from_state(state["subjects"], count), chosen, segments)
