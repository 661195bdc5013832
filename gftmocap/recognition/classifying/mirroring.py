"""Taking a movement done with the other side for the same movement, unless the side tells classes apart."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.labels import Codes
from gftmocap.motion import Array
from gftmocap.recognition.classifying.regression import Regression

_CLEARLY_NEARER = 0.5
_RIGHT_ANSWERS_KEPT = 0.8  # a class that cannot be told from its twin keeps about a half


class Sides(NamedTuple):
    """Distances (views, clips, examples) from some clips, and from their mirror images."""

    plain: Array
    mirrored: Array

    def nearer(self, sided: NDArray[np.bool_]) -> Array:
        """For each pair, the distances of the side that is nearer in the last view, the covariance."""
        return np.where((self.mirrored[-1] < self.plain[-1]) & ~sided, self.mirrored, self.plain)

    def other_side(self, sided: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each clip's mirror image is far nearer to an example than it is."""
        return np.asarray(self.nearer(sided)[-1].min(axis=1) < _CLEARLY_NEARER * self.plain[-1].min(axis=1))

    def sided(self, examples: Codes, labels: Codes, folds: Codes) -> NDArray[np.bool_]:
        """For training clips: whether the side matters to each example's class.

        It does if the class and another are each other's mirror image, as left and right kicks are, or if
        people who are left out are named less often once the side is ignored, as with a left and right limp.
        """
        classes, own = np.arange(labels.max() + 1), labels[examples]
        apart = self.mirrored[-1, examples]
        to_class = np.column_stack([apart[:, own == label].min(axis=1) for label in classes])
        twins = np.array([to_class[own == label].mean(axis=0).argmin() for label in classes])
        told, ignored = (
            _right_answers(distances, examples, labels, folds)
            for distances in (self.plain, self.nearer(np.zeros(len(own), dtype=bool)))
        )
        return np.asarray(
            (((twins != classes) & (twins[twins] == classes)) | (ignored < _RIGHT_ANSWERS_KEPT * told))[own]
        )


def _right_answers(distances: Array, examples: Codes, labels: Codes, folds: Codes) -> Array:
    """How many clips of each class are named rightly when their fold is left out."""
    scores = Regression.fit(distances, examples, labels, folds)[1]
    right = (scores.argmax(axis=1) == labels) & np.isfinite(scores).all(axis=1)
    return np.asarray(np.bincount(labels, right))
