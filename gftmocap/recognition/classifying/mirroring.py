"""Taking a movement done with the other side for the same movement, unless the side tells classes apart."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.labels import Codes
from gftmocap.motion import Array
from gftmocap.recognition.classifying.comparing import Distances, Metric
from gftmocap.recognition.classifying.regression import Kernels, Regression
from gftmocap.skeleton import mirror_indices

_DECAY = 1.5  # of a kernel over the usual distance
_OTHER_SIDE = 0.25  # the share of the less likely side
_CLEARLY_NEARER = 0.5
_SHARE_LOST = 0.2  # of its right answers; a class that cannot be told from its twin loses about a half
_CHANCE = 1.5  # standard deviations of their count


class Likeness(NamedTuple):
    """How like each example, or its mirror image, some clips are.

    Attributes:
        kernels: (views, clips, examples), from 0 to 1.
        overall: (clips, examples): the distance to the nearer of the two.
        mirrored: (clips,): whether a mirror image is far nearer than any example as it is.
    """

    kernels: Kernels
    overall: Array
    mirrored: NDArray[np.bool_]


def remoteness(sides: Distances) -> Array:
    """(views, clips): each clip's mean distance to the examples, from `Templates.distances`."""
    return np.asarray(sides.mean(axis=(0, 3), dtype=np.float64) + 1e-9)


def likeness(metric: Metric, sides: Distances, theirs: Array, sided: NDArray[np.bool_]) -> Likeness:
    """From `Templates.distances` and the examples' `remoteness`. `sided` examples count only as they are.

    A distance counts relative to the geometric mean of its two clips' `remoteness`: a noisy limb is far from
    all, and so says little. An example's likelier side counts in full, and its other side in part.
    """
    ours, scales = ((values**-0.5).astype(np.float32) for values in (remoteness(sides), theirs))
    rates = -_DECAY * ours[..., None]
    kernels, apart = np.exp(sides[0] * rates * scales[:, None]), metric.overall(sides)
    if not sided.all():
        # In a mirror, a left arm is the right one.
        gain = np.exp(sides[-1] * rates * scales[mirror_indices(metric.names), None]) - kernels
        other = np.tensordot(metric.kinds.mean(axis=0).astype(np.float32), gain, 1) > 0
        kernels += gain * (np.where(other, 1 - _OTHER_SIDE, _OTHER_SIDE) * ~sided).astype(np.float32)
    overall = np.where(sided, apart[0], apart.min(axis=0))
    return Likeness(kernels, overall, overall.min(axis=1) < _CLEARLY_NEARER * apart[0].min(axis=1))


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
        kernels = likeness(metric, sides, theirs, np.full(len(own), sided)).kernels
        scores = Regression.fit(kernels, evenly, examples, labels, folds)[1]
        return np.bincount(labels, (scores.argmax(axis=1) == labels) & np.isfinite(scores).all(axis=1))

    apart = metric.overall(sides[1:])[0, examples]
    to_class = np.column_stack([apart[:, own == label].min(axis=1) for label in classes])
    twins = np.array([to_class[own == label].mean(axis=0).argmin() for label in classes])
    heeded = right_answers(sided=True)
    lost = heeded - right_answers(sided=False)
    suffers = lost > np.maximum(_SHARE_LOST * heeded, _CHANCE * np.sqrt(heeded))
    return np.asarray((((twins != classes) & (twins[twins] == classes)) | suffers)[own])
