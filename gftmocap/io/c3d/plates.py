"""A C3D file's force plates, each read on its own, so that one that is unwired costs only itself."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.io.c3d.layout import Layout
from gftmocap.io.c3d.parameters import DEC, Parameters
from gftmocap.motion import Array
from gftmocap.signals import Signal
from gftmocap.vectors import cross, unit

# By type of plate, the force along its own axes as sums of its channels. Type 4 has a matrix in the file.
_SUMS = {
    1: np.eye(3),
    2: np.eye(3),
    3: np.repeat(np.eye(3), [2, 2, 4], axis=1),
}


class _Unusable(Exception):
    """Why a plate gives no force."""


def read_plates(
    path: Path, parameters: Parameters, layout: Layout, rate: float
) -> tuple[dict[str, Signal], list[str]]:
    """The signals `plate1_force` and `plate1_corners` and so on, and a note on the plates passed over.

    A force is as stored: the action or the reaction, with whatever the unloaded plate reads.
    """
    kinds = parameters.numbers("FORCE_PLATFORM:TYPE")
    count = min(int(parameters.number("FORCE_PLATFORM:USED") or 0), len(kinds))
    used, words = int(parameters.number("ANALOG:USED") or 0), layout.width - layout.stride * layout.points
    if count < 1 or used < 1 or words < 1 or words % used:
        return {}, []
    word = f"{parameters.order}u{layout.row_bytes // layout.width}"
    table = np.memmap(path, word, "r", layout.start, (layout.frames, layout.width))
    analog = np.asarray(table)[:, -words:].reshape(layout.frames, -1, used)
    signals = {}
    faults: dict[str, list[str]] = {}
    for plate in range(count):
        try:
            with np.errstate(all="ignore"):  # a damaged file may hold any number
                corners, force = _corners(parameters, plate), _force(parameters, analog, plate, kinds)
        except _Unusable as fault:
            faults.setdefault(str(fault), []).append(str(plate + 1))
            continue
        x = unit(corners[0] - corners[1])
        z = unit(cross(x, corners[0] - corners[3]))
        force = force @ np.array([x, cross(z, x), z])
        source = f"force plate {plate + 1}, of type {kinds[plate]:g}"
        signals[f"plate{plate + 1}_force"] = Signal(force, rate * words / used, "N", "vector", source)
        signals[f"plate{plate + 1}_corners"] = Signal(corners[None], 0, "m", "point", source)
    return signals, [
        f"Force plate {', '.join(which)} was passed over: {why}." for why, which in faults.items()
    ]


def _corners(parameters: Parameters, plate: int) -> Array:
    corners = np.array(parameters.numbers("FORCE_PLATFORM:CORNERS")[12 * plate :][:12])
    if len(corners) == 12:
        corners = corners.reshape(4, 3)
        if 0 < np.abs(cross(corners[0] - corners[1], corners[0] - corners[3])).sum() < 1e12:
            return corners
    raise _Unusable("the file does not say where it lies")


def _force(parameters: Parameters, analog: NDArray[Any], plate: int, kinds: list[float]) -> Array:
    """(samples, 3) along the plate's own axes."""
    if kinds[plate] == 4:
        matrix = np.array(parameters.numbers("FORCE_PLATFORM:CAL_MATRIX")[36 * plate :][:36])
        if len(matrix) < 36:
            raise _Unusable("its calibration matrix is missing")
        sums = matrix.reshape(6, 6).T[:3]
    elif kinds[plate] in _SUMS:
        sums = _SUMS[int(kinds[plate])]
    else:
        raise _Unusable(f"its type is {kinds[plate]:g}, and only types 1 to 4 are read")
    wiring = parameters.numbers("FORCE_PLATFORM:CHANNEL")
    each = 8 if 3 in kinds else max(len(wiring) // len(kinds), 6)
    channels = wiring[each * plate :][: sums.shape[1]]
    if len(set(channels).intersection(range(1, analog.shape[2] + 1))) < sums.shape[1]:
        raise _Unusable("it is not wired to the file's analog channels")
    force: Array = np.column_stack([_channel(parameters, analog, int(c) - 1) for c in channels]) @ sums.T
    if not np.abs(force).max() < 1e7:
        raise _Unusable("its channels hold numbers that are no forces")
    return force


def _channel(parameters: Parameters, analog: NDArray[Any], channel: int) -> Array:
    """One channel in its own unit. Integers wrap round their offset, so signed and unsigned read alike."""
    offset, scale = (
        next(iter(parameters.numbers(f"ANALOG:{key}")[channel:]), default)
        for key, default in (("OFFSET", 0), ("SCALE", 1))
    )
    words = analog[..., channel].ravel().astype(f"=u{analog.itemsize}")
    if analog.itemsize == 2:
        values = (words - np.float64(offset) + 2**15) % 2**16 - 2**15
    else:
        dec = parameters.processor == DEC  # its halves are swapped, and its exponent's bias is two more
        values = (words << 16 | words >> 16 if dec else words).view("f4").astype(float) / (4 if dec else 1)
        signed = offset > 2**15 and parameters.text("ANALOG:FORMAT").upper() != "UNSIGNED"
        values -= offset - 2**16 * signed
    return np.asarray(values * scale * (parameters.number("ANALOG:GEN_SCALE") or 1))
