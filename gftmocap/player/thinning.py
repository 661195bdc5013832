"""Keeping a page small: fewer frames, without the aliasing that would invent slow movement out of fast."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.resampling import bridged

MOST_NUMBERS = 8_000_000
"""The most that a page holds of one recording."""

_NUMBERS_A_SECOND, _SHORT_S = 50_000, 10
_LEAST_RATE = 10.0
_KEPT = 0.35  # of the new rate: the filter passes all below it, and a thousandth from 0.5 on


class Thinning(NamedTuple):
    """Of a recording's first `frames` at `rate`, one in `every` is shown."""

    rate: float
    frames: int
    every: int

    @classmethod
    def of(cls, n_frames: int, rate: float, width: int) -> Thinning:
        """For frames of `width` numbers. What does not fit even at the least rate is cut off."""
        allowed = min(_NUMBERS_A_SECOND * max(n_frames / rate, _SHORT_S), MOST_NUMBERS)
        every = min(math.ceil(n_frames * width / allowed), max(int(rate / _LEAST_RATE + 0.01), 1))
        return cls(rate, min(n_frames, MOST_NUMBERS // width * every), every)

    @property
    def shown_rate(self) -> float:
        """Frames a second on the page."""
        return self.rate / self.every

    @property
    def notes(self) -> list[str]:
        """What the page says of it."""
        note = (
            f"Thinned from {self.rate:.4g} to {self.shown_rate:.3g} frames a second, to keep the page small. "
            f"Movement faster than {_KEPT * self.shown_rate:.2g} Hz is smoothed away; view a shorter stretch "
            "to see it."
        )
        return [note] * (self.every > 1)

    def paths(self, values: Array) -> Array:
        """The shown frames of (frames, points, axes), low-passed first. Gaps stay gaps."""
        if self.every == 1:
            return values
        from scipy.signal import firwin, resample_poly

        missing, whole = np.isnan(values.sum(axis=2)), values.copy()
        for point in np.flatnonzero(missing.any(axis=0)):
            whole[:, point] = bridged(values[:, point])
        taps = firwin(24 * self.every + 1, (_KEPT + 0.5) / self.every, window=("kaiser", 5.7))
        thin: Array = resample_poly(whole, 1, self.every, window=taps, padtype="antireflect")
        thin[missing[:: self.every]] = np.nan
        return thin

    def curve(self, values: Array) -> Array:
        """`paths` for (frames,)."""
        return self.paths(values[:, None, None])[:, 0, 0]
