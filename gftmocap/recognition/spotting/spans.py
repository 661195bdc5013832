"""How spans of a recording overlap."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.uncut import Spans
from gftmocap.motion import Array

OVERLAP = 0.3
"""The share of an action that its neighbours may overlap."""


def overlaps(spans: NDArray[np.number], others: NDArray[np.number]) -> Array:
    """Intersection over union of (start, end) pairs, (spans, others)."""
    first, last = spans[:, :1], spans[:, 1:]
    shared = np.maximum(np.minimum(last, others[:, 1]) - np.maximum(first, others[:, 0]), 0)
    return np.asarray(
        shared / np.maximum(np.maximum(last, others[:, 1]) - np.minimum(first, others[:, 0]), 1e-9)
    )


def best_apart(spans: Spans, merit: Array) -> NDArray[np.intp]:
    """Rows of the spans, in time order, that share under `OVERLAP` of the shorter with any of more merit."""
    owners, kept = np.full(spans.max(initial=0) + 1, -1), []
    for row in np.argsort(-merit, kind="stable").tolist():
        first, last = spans[row]
        taken = owners[first:last]
        rivals, shared = np.unique(taken[taken >= 0], return_counts=True)
        lengths = spans[rivals, 1] - spans[rivals, 0]
        if shared.sum() < OVERLAP * (last - first) and (shared < OVERLAP * lengths).all():
            taken[taken < 0] = row
            kept.append(row)
    return np.array(sorted(kept, key=lambda row: spans[row, 0]), dtype=np.intp)
