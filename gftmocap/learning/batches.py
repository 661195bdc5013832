"""Long arrays a part at a time, so that memory does not grow with the number of recordings."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

_BATCH = 400


def batches(rows: NDArray[Any]) -> list[NDArray[Any]]:
    """The rows, a few hundred at a time."""
    return [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
