"""Keys for modes that survive a change of marker set, where their numbers do not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gftmocap.spectral.bases.basis import Basis


def mode_keys(
    basis: Basis, names: Sequence[str], whole: Basis, whole_names: Sequence[str]
) -> tuple[str, ...]:
    """Each mode's name as an identifier, such as ``legs_against_each_other``.

    A mode of part of the body takes the name of the `whole` body's mode that has the same shape there: their
    squared cosine is over a half, and the best for both. Any other has its own, with the number of joints.
    """
    theirs = _identifiers(whole_names)
    if basis.joints == whole.joints or not set(basis.joints) <= set(whole.joints):
        return _identifiers(names)
    # The whole body's modes are not scaled up, which counts against one that lies mostly elsewhere.
    shapes = whole.vectors[[whole.joints.index(joint) for joint in basis.joints]]
    overlap = np.round((basis.vectors.T @ shapes) ** 2, 9)
    overlap[0, 0] = 1  # both are the body as a whole
    best = overlap.argmax(axis=1)
    return tuple(
        theirs[other]
        if overlap[mode, other] > 0.5 and overlap[:, other].argmax() == mode
        else f"{own}_of_{len(names)}"
        for mode, (other, own) in enumerate(zip(best, _identifiers(names), strict=True))
    )


def _identifiers(names: Sequence[str]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    keys = []
    for name in names:
        counts[key := "_".join(re.findall(r"\w+", name))] += 1
        keys.append(key if counts[key] == 1 else f"{key}_{counts[key]}")
    return tuple(keys)
