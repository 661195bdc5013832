"""What a laboratory recorded or computed beside the positions: angles, moments, powers, poses and forces."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Geometry: TypeAlias = Literal["scalar", "point", "vector", "axial", "pose"]
Signals: TypeAlias = Mapping[str, "Signal"]

_LAST_AXES = {"scalar": (), "point": (3,), "vector": (3,), "axial": (3,), "pose": (3, 3)}
_SLACK = 1e-3  # samples


@dataclass(frozen=True, eq=False)
class Signal:
    """One series on its motion's clock and axes. The name of one that has a side starts with that side.

    Attributes:
        values: Read-only (samples, …). NaN is missing.
        rate: Samples a second; 0 for a constant, which has one sample.
        unit: Such as "deg", "N" or "W/kg".
        geometry: How it follows the room's axes. A "scalar" does not. A "point", a "vector" such as a force,
            and an "axial" vector such as a free moment end in an axis of 3. A "pose" ends in a matrix whose
            columns are a segment's leftward, upward and forward axes.
        source: The file's label for it, and what was done to it.
        start_s: The time of its first sample.
    """

    values: NDArray[np.float64]
    rate: float
    unit: str = ""
    geometry: Geometry = "scalar"
    source: str = ""
    start_s: float = 0.0

    def __post_init__(self) -> None:
        values, last = np.asarray(self.values, dtype=np.float64).view(), _LAST_AXES[self.geometry]
        if values.ndim <= len(last) or values.shape[values.ndim - len(last) :] != last or not len(values):
            raise ValueError(f"a {self.geometry} signal cannot have the shape {values.shape}")
        if not (0 <= self.rate < math.inf and math.isfinite(self.start_s)):
            raise ValueError(f"a signal cannot have the rate {self.rate} and the start {self.start_s}")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @property
    def times(self) -> NDArray[np.float64]:
        """Each sample's time in seconds from the motion's first frame."""
        return self.start_s + np.arange(len(self.values), dtype=np.float64) / (self.rate or 1.0)

    def at(self, times: ArrayLike) -> NDArray[np.float64]:
        """The values at these times, interpolated linearly; NaN beside a gap and beyond either end."""
        at = (np.asarray(times, dtype=np.float64) - self.start_s) * self.rate
        last = len(self.values) - 1
        inside = (at > -_SLACK) & (at < last + _SLACK)
        at = np.where(inside, at, 0.0)
        before, after = np.floor(at + _SLACK).astype(int), np.ceil(at - _SLACK).astype(int)
        share = np.where(inside, at - before, np.nan).reshape(at.shape + (1,) * (self.values.ndim - 1))
        return np.asarray(self.values[before] + share * (self.values[after] - self.values[before]))

    def cropped(self, first_s: float, last_s: float) -> Signal:
        """The samples that span this time, on a clock that starts at `first_s`."""
        first = math.floor((first_s - self.start_s) * self.rate + _SLACK)
        first = min(max(first, 0), len(self.values) - 1)
        last = max(math.ceil((last_s - self.start_s) * self.rate - _SLACK), first)
        start_s = self.start_s + first / self.rate - first_s if self.rate else 0.0
        return replace(self, values=self.values[first : last + 1], start_s=start_s)

    def stretched(self, factor: float) -> Signal:
        """The same samples, on a clock on which everything takes `factor` times as long."""
        return replace(self, rate=self.rate / factor, start_s=self.start_s * factor)

    def turned(self, matrix: ArrayLike, metres_per_unit: float = 1.0) -> Signal:
        """The same signal in other axes: an orthogonal `matrix` takes the old coordinates to the new."""
        turn = np.asarray(matrix, dtype=np.float64)
        if self.geometry == "scalar":
            return self
        if self.geometry == "pose":
            if (turn == np.eye(3)).all():
                return self
            return replace(self, values=np.tensordot(self.values, turn, (-2, 1)).swapaxes(-1, -2))
        factor = {"point": metres_per_unit, "vector": 1.0, "axial": np.linalg.det(turn)}[self.geometry]
        return replace(self, values=factor * (self.values @ turn.T))


def pose_signals(poses: Mapping[str, NDArray[np.float64]], rate: float) -> dict[str, Signal]:
    """Signals such as `left_thigh_pose`, for the pelvis, the trunk, and each side's thigh, shank and foot."""
    return {f"{segment}_pose": Signal(axes, rate, geometry="pose") for segment, axes in poses.items()}
