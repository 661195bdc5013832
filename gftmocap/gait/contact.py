"""The moments at which a swinging foot leaves and meets the ground.

Each is the mean of two signs whose errors partly cancel: a speed that passes a share of the swing's top
speed, and the nearby peak of another signal. That suits a foot that rolls, whose ankle moves while its heel
or toe is on the ground. One that does not roll is on the ground only while it rests.
docs/validation/gait.md says what settled the numbers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gftmocap.gait.swings import Swing
from gftmocap.motion import Array
from gftmocap.vectors import UP, across, dot, length, quantile, unit

_ANKLE_LANDED, _ANKLE_LIFTED, _TOE_LIFTED, _AT_REST = 0.2, 0.45, 0.3, 0.03  # of a swing's top speed
_DELAY, _PEAK_REACH = 0.03, 0.2  # spans
# In a long stride a foot rolls further at either end, and so it stands for longer while it moves.
_ROLL = 0.1  # spans for each leg length of stride
_SHORT, _USUAL, _LONG = 1.5, 1.6, 1.8  # strides in leg lengths; plates bear out no more than this range
MIN_RISE = 0.025  # leg lengths


class Foot:
    """One foot's swings, and its ankle's and toe's velocities over the ground, (frames, 3) each.

    The toe's may be all NaN. Times are in frames, and a swing would take `span` of them at its top speed.
    `body` is the direction of travel in each frame. A rise is at right angles to it, so a slope cancels.
    """

    def __init__(
        self, swings: Sequence[Swing], ankle: Array, toe: Array, body: Array, span: float, leg: float
    ) -> None:
        self.swings, self.span, self.leg = swings, span, leg
        stride = np.median([length(swing.way) / leg for swing in swings if not swing.cut] or _USUAL)
        self.rolled = _ROLL * span * float(np.clip(stride, _SHORT, _LONG) - _USUAL)
        self.pace, self.toe_pace = dot(ankle, body), dot(toe, body)
        self.rise = dot(ankle, unit(across(UP, body)))
        self.speed = np.hypot(np.maximum(self.pace, 0), self.rise)
        self.toe_gain = np.gradient(self.toe_pace) * span
        # The speed that it keeps even in stance: none, unless it drags or its skeleton is fitted badly.
        self.slide = max(quantile(self.pace, _AT_REST), 0)

    def events(
        self, backward: Sequence[bool], *, rolling: bool, walking_top: float
    ) -> Iterator[tuple[str, float]]:
        """The kind of each event, and its fractional frame; NaN where it is not seen.

        A swing that goes `backward` leaves from the heel and lands on the toe: a forward one in reverse.
        """
        for swing, reverse in zip(self.swings, backward, strict=True):
            for kind, end in (("off", -1), ("strike", +1)):
                if not rolling:
                    yield kind, self._passes(self.speed, swing, _AT_REST, swing.speed, end)
                elif (end > 0) != reverse:
                    yield kind, self._on_heel(swing, end) - end * self.rolled
                else:
                    yield kind, self._on_toe(swing, end, min(swing.speed, walking_top)) - end * self.rolled

    def heel_rise(self) -> float:
        """How much higher the ankle starts its whole swings than it ends them; NaN without any."""
        fast = self.pace > _ANKLE_LIFTED * np.median([swing.speed for swing in self.swings] or np.nan)
        rises = [-np.sum((self.rise * fast)[s.start : s.stop]) for s in self.swings if not s.cut]
        return float(np.median(rises or np.nan))

    def glides(self) -> bool:
        """Whether it stays level and rests for over half of each stride, as simple simulated feet do."""
        resting = [
            np.mean(self.speed[a.peak : b.peak] < _AT_REST * a.speed) for a, b in pairwise(self.swings)
        ]
        return bool(min(resting, default=0) > 0.5 and abs(self.heel_rise()) < MIN_RISE * self.leg)

    def _on_heel(self, swing: Swing, end: int) -> float:
        """A forward strike is when the ankle slows and falls fastest."""
        slow = self._passes(self.pace, swing, _ANKLE_LANDED, swing.speed, end)
        return self._midway(slow, self.rise, -end / swing.speed) + end * _DELAY * self.span

    def _on_toe(self, swing: Swing, end: int, top: float) -> float:
        """A forward off is when the toe gains speed, or without it when the ankle does and rises fastest."""
        if not np.isnan(fast := self._passes(self.toe_pace, swing, _TOE_LIFTED, top, end)):
            return self._midway(fast, self.toe_gain, -end / top) + end * _DELAY * self.span
        fast = self._passes(self.pace, swing, _ANKLE_LIFTED, top, end)
        return self._midway(fast, self.rise, -end / top) - end * _DELAY * self.span

    def _passes(self, pace: Array, swing: Swing, share: float, top: float, end: int) -> float:
        """The fractional frame at a swing's `end` (+1) or start (−1) where its pace is a share of `top`.

        Of several, it is that by which the foot has gained most on that pace, so a hitch ends no swing.
        """
        if end > 0:
            frames = np.arange(swing.peak, min(swing.stop + round(self.span), len(pace)))
        else:
            frames = np.arange(swing.peak, max(swing.start - round(self.span), 0) - 1, -1)
        beyond = swing.stop if end > 0 else swing.start - 1
        hidden = not 0 <= beyond < len(pace) or np.isnan(self.pace[beyond])
        if hidden and self.pace[swing.peak] < _ANKLE_LIFTED * top:  # it is cut off before it is up to speed
            return np.nan
        excess = pace[frames] - share * top - (1 - share) * self.slide
        crossings = np.flatnonzero((excess[:-1] > 0) & (excess[1:] <= 0))
        if not len(crossings):
            return np.nan
        within = (swing.start <= frames) & (frames < swing.stop)
        gained = np.nancumsum(np.where(within, excess, np.minimum(excess, 0)))
        last = crossings[np.argmax(gained[crossings])]
        if hidden and gained[-1] > gained[last]:
            return np.nan
        return float(frames[last] + end * excess[last] / (excess[last] - excess[last + 1]))

    def _midway(self, frame: float, signal: Array, scale: float) -> float:
        """Midway between a fractional frame and the centre of any peak of `scale * signal` near it."""
        if np.isnan(frame):
            return frame
        reach = _PEAK_REACH * self.span
        frames = np.arange(max(int(frame - reach) + 1, 0), min(int(frame + reach) + 1, len(signal)))
        weights = np.fmax(scale * signal[frames], _AT_REST) ** 8 * (1 - ((frames - frame) / reach) ** 2)
        return float(frame + weights @ frames / weights.sum()) / 2 if weights.sum() > 0 else frame
