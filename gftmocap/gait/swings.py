"""Finding the swings: the stretches in which one foot moves over the ground and past the other.

How far the left foot has gained on the right is a zigzag, and each of its strokes is a swing. Being a
distance and not a speed, it is the same at any pace, and little moved by a tracker's jitter.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array, runs
from gftmocap.vectors import dot, length, unit

MIN_STRIDE = 0.1  # leg lengths
_TWITCH = 0.25  # of the strokes around it: a smaller one is the twitch of a standing foot
_ALIKE = 0.5  # the least cosine, and ratio of lengths, of two swings that are in step
NEAR_STEPS = 4  # on either side: the reach of a bout, of a belt's speed, and of a walk's usual pace


class Swing(NamedTuple):
    """One foot's swing.

    Attributes:
        start, stop: The frames in which it gains on the other foot.
        peak: The frame of its top `speed`.
        way: From where on the ground it begins to where it ends.
        drift: How far the other foot goes meanwhile. In a jump or between kicks it is as far.
        cut: Whether a gap or an end of the recording hides some of it.
    """

    side: int
    start: int
    stop: int
    peak: int
    speed: float
    way: Array
    drift: float
    cut: bool


def step_frames(velocity: Array) -> float:
    """The frames that a step takes: the lag at which the feet (frames, 2, 3) best undo their passing."""
    passing = np.nan_to_num(velocity[:, 0] - velocity[:, 1])
    passing = unit(passing) * np.sqrt(length(passing))[:, None]  # or one glitch would outweigh many steps
    size = 2 ** int(np.ceil(np.log2(2 * len(passing))))
    power = np.sum(np.abs(np.fft.rfft(passing, size, axis=0)) ** 2, axis=1)
    likeness = np.fft.irfft(power)[: len(passing)]
    first, last = (runs(likeness[1:-1] < likeness[1:-1].min() / 2) or [(0, 1)])[0]  # not three steps, or five
    lag = 1 + first + int(np.argmin(likeness[1 + first : 1 + last]))
    before, least, after = likeness[lag - 1 : lag + 2]
    dips = min(before, after) > least
    return lag + float((before - after) / (2 * (before - 2 * least + after)) if dips else 0)


def around(values: Array, step: float) -> Array:
    """The mean of (frames, n) over the stride around each frame, without its gaps."""
    from scipy.ndimage import gaussian_filter1d

    seen = ~np.isnan(values[:, :1])
    sums = gaussian_filter1d(np.hstack([np.where(seen, values, 0), seen]), step, axis=0, mode="constant")
    return np.asarray(sums[:, :-1] / np.maximum(sums[:, -1:], 1e-12))


def body_velocity(velocity: Array, step: float) -> Array:
    """The velocity that the feet (frames, 2, 3) have in common over a stride."""
    left, right = velocity.swapaxes(0, 1)
    return around((np.where(np.isnan(left), right, left) + np.where(np.isnan(right), left, right)) / 2, step)


def find_swings(velocity: Array, ground: Array, body: Array, step: float, leg: float) -> list[Swing]:
    """The swings of gait, in time order, from the smooth velocity of the feet and of the ground under each.

    Those are (frames, 2, 3), in lengths a frame, and `body` is the `body_velocity` over that ground. A cut
    swing is given the top speed of that foot's nearest whole swing, if that is more than its own.
    """
    pace = np.nan_to_num(dot(velocity - ground, unit(body)[:, None]))
    velocity = velocity - ground.mean(axis=1, keepdims=True)  # on a split belt, feet go equally far over that
    advance = dot(velocity, unit(body)[:, None])
    hidden = np.isnan(advance)
    advance = np.where(hidden, length(body)[:, None], advance)
    gain = advance[:, 0] - advance[:, 1]
    least = np.maximum(MIN_STRIDE * leg, _TWITCH * step * around(np.abs(gain)[:, None], step)[:, 0])
    lead = np.concatenate([[0], np.cumsum(gain)])
    swings = []
    for start, stop in pairwise(corners := _corners(lead, np.append(least, least[-1]))):
        side = int(lead[stop] < lead[start])
        peak = start + int(np.argmax(pace[start:stop, side]))
        ways = np.nansum(velocity[start:stop], axis=0) * [1, 0, 1]
        cut = bool(start == 0 or stop == len(gain) or hidden[start - 1 : stop + 1, side].any())
        cut |= bool(abs(lead[stop] - lead[start]) < least[peak] and {start, stop} & {corners[0], corners[-1]})
        swings.append(
            Swing(side, start, stop, peak, pace[peak, side], ways[side], float(length(ways[1 - side])), cut)
        )
    swings = [swing for swing in (_completed(swing, swings) for swing in swings) if swing]
    return [swing for bout in _bouts(swings, step) if _is_gait(bout, leg) for swing in bout]


def _corners(lead: Array, least: Array) -> list[int]:
    """The ends of a zigzag, and where it turns back by at least `least`."""
    rising = np.diff(lead) > 0
    corners = [0, *(1 + np.flatnonzero(rising[1:] != rising[:-1])).tolist(), len(lead) - 1]
    heights, limits = lead.tolist(), least.tolist()
    kept: list[int] = []
    for corner in corners:
        kept.append(corner)
        # A small stroke between two larger ones goes, which joins them.
        while len(kept) > 3:
            before, small, after = (abs(heights[a] - heights[b]) for a, b in pairwise(kept[-4:]))
            if small > min(before, after, (limits[kept[-3]] + limits[kept[-2]]) / 2):
                break
            del kept[-3:-1]
    for _ in range(2):  # at each end, all small strokes but the innermost are idling
        while len(kept) > 3 and abs(heights[kept[-2]] - heights[kept[-3]]) < limits[kept[-2]]:
            kept.pop()
        kept.reverse()
    return kept


def _completed(swing: Swing, swings: list[Swing]) -> Swing | None:
    """A swing with its likely top speed, or None for a cut one that is only a twitch."""
    if not swing.speed > 0:
        return None
    if not swing.cut:
        return swing
    whole = (other for other in swings if not other.cut)
    like = min(whole, key=lambda o: (o.side != swing.side, abs(o.peak - swing.peak)), default=swing)
    return swing._replace(speed=max(like.speed, swing.speed)) if swing.speed > _TWITCH * like.speed else None


def _bouts(swings: list[Swing], step: float) -> list[list[Swing]]:
    bouts: list[list[Swing]] = []
    for swing in swings:
        if not bouts or swing.peak - bouts[-1][-1].peak > NEAR_STEPS * step:
            bouts.append([])
        bouts[-1].append(swing)
    return bouts


def _is_gait(bout: list[Swing], leg: float) -> bool:
    """Whether three swings in a row are in step, or two in a recording that is cropped to one cycle."""
    in_step = [_in_step(a, b, leg) for a, b in pairwise(bout)]
    return in_step == [True] or any(map(all, pairwise(in_step)))


def _in_step(a: Swing, b: Swing, leg: float) -> bool:
    """Whether two swings are by different feet, and go about as far the same way."""
    reaches = float(length(a.way)), float(length(b.way))
    return bool(
        a.side != b.side
        and max(reaches) >= MIN_STRIDE * leg
        and all(s.cut or reach >= _ALIKE * max(reaches) for s, reach in zip((a, b), reaches, strict=True))
        and a.drift + b.drift < _ALIKE * sum(reaches)
        and a.way @ b.way > _ALIKE * reaches[0] * reaches[1]
    )
