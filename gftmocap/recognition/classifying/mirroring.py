"""Taking a movement done with the other side for the same movement, unless the side tells classes apart."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.labels import Codes
from gftmocap.motion import Array
from gftmocap.recognition.classifying.comparing import Distances, Metric
from gftmocap.recognition.classifying.regression import Regression
from gftmocap.skeleton import mirror_indices

_CLEARLY_NEARER = 0.5
_SHARE_LOST = 0.2  # of its right answers; a class that cannot be told from its twin loses about a half
_CHANCE = 1.5  # standard deviations of their count


class Nearer(NamedTuple):
    """Clips beside each example or its mirror image, whichever is nearer.

    Attributes:
        distances: (views, clips, examples), each over the geometric mean of its two clips' `remoteness`. A
            noisy limb is far from all, and so counts for little.
        overall: (clips, examples).
        mirrored: (clips,): whether a mirror image is far nearer than any example as it is.
    """

    distances: Distances
    overall: Array
    mirrored: NDArray[np.bool_]


def remoteness(sides: Distances) -> Array:
    """(views, clips): each clip's mean distance to the examples, from `Templates.distances`."""
    return np.asarray(sides.mean(axis=(0, 3), dtype=np.float64) + 1e-9)


def nearer_side(metric: Metric, sides: Distances, theirs: Array, sided: NDArray[np.bool_]) -> Nearer:
    """From `Templates.distances` and the examples' `remoteness`. `sided` examples count only as they are."""
    apart = metric.overall(sides)
    other = (apart[-1] < apart[0]) & ~sided
    overall, distances = np.where(other, apart[-1], apart[0]), np.empty_like(sides[0])
    ours, scales = ((values**-0.5).astype(np.float32) for values in (remoteness(sides), theirs))
    for view, twin in enumerate(mirror_indices(metric.names)):  # in a mirror, a left arm is the right one
        chosen = np.where(other, sides[-1, view] * scales[twin], sides[0, view] * scales[view])
        distances[view] = chosen * ours[view, :, None]
    return Nearer(distances, overall, overall.min(axis=1) < _CLEARLY_NEARER * apart[0].min(axis=1))


def sided_examples(
    metric: Metric, sides: Distances, examples: Codes, labels: Codes, folds: Codes
) -> NDArray[np.bool_]:
    """From the training clips' distances: whether the side matters to each example's class.

    It does if the class and another are each other's mirror image, as left and right kicks are, or if people
    who are left out are named less often once the side is ignored, as with a left and a right limp.
    """
    classes, own = np.arange(labels.max() + 1), labels[examples]
    theirs, evenly = remoteness(sides)[:, examples], metric.kinds.mean(axis=0, keepdims=True)

    def right_answers(*, sided: bool) -> Codes:
        distances = nearer_side(metric, sides, theirs, np.full(len(own), sided)).distances
        scores = Regression.fit(distances, evenly, examples, labels, folds)[1]
        return np.bincount(labels, (scores.argmax(axis=1) == labels) & np.isfinite(scores).all(axis=1))

    apart = metric.overall(sides[1:])[0, examples]
    to_class = np.column_stack([apart[:, own == label].min(axis=1) for label in classes])
    twins = np.array([to_class[own == label].mean(axis=0).argmin() for label in classes])
    heeded = right_answers(sided=True)
    lost = heeded - right_answers(sided=False)
    suffers = lost > np.maximum(_SHARE_LOST * heeded, _CHANCE * np.sqrt(heeded))
    return np.asarray((((twins != classes) & (twins[twins] == classes)) | suffers)[own])
