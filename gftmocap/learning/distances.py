"""Distances between many long vectors."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def squared_distances(rows: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """(rows, others), about a common point so that float32 keeps small distances."""
    rows, others = rows - others[0], others - others[0]
    squares = np.einsum("rd,rd->r", rows, rows)[:, None] + np.einsum("od,od->o", others, others)
    return np.asarray(np.maximum(squares - 2 * (rows @ others.T), 0))
