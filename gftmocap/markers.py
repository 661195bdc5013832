"""A file's own markers, which a Motion carries beside the joints that were made of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Markers:
    """Markers on the clock and axes of their motion.

    Attributes:
        positions: Read-only (frames, markers, 3) in metres, right-handed, y up. NaN is a missing marker.
        labels: The file's labels, made distinct.
        landmarks: For each landmark, such as "left_asis", the columns whose mean it is.
        custom: The landmarks that the user named.
        mirrored: They are the mirror image of the file's.
    """

    positions: NDArray[np.float64]
    labels: tuple[str, ...]
    landmarks: Mapping[str, tuple[int, ...]]
    custom: frozenset[str] = frozenset()
    mirrored: bool = False

    def __post_init__(self) -> None:
        self.positions.flags.writeable = False

    def landmark(self, name: str) -> NDArray[np.float64]:
        """One landmark's path, (frames, 3)."""
        first, *others = columns = self.landmarks[name]
        return self.positions[:, list(columns)].mean(axis=1) if others else self.positions[:, first]
