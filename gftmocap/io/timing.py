"""From time-stamped rows to a rate and evenly spaced frames."""

from __future__ import annotations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_RATE_HZ, check_size
from gftmocap.motion import Array
from gftmocap.vectors import quantile

MAX_FRAMES_PER_ROW = 100
"""Time stamps that spread the rows more thinly than this are damaged."""

_SHARED_TIMES = "several rows have the same time or frame number. Give each person a file of their own."


class NoRate(MotionError):
    """A file states no rate, and the user gave none."""


def no_rate(name: str) -> NoRate:
    """The refusal of a file that states no rate."""
    return NoRate(f"{name}: states no frame rate. Give it with --rate.")


def implied_rate(times: Array, name: str) -> float:
    """The roundest rate that fits times in seconds, which may be rounded, jittery or missing some rows."""
    steps = _steps(times, name)
    span = float(times[-1] - times[0])
    rises = steps[steps > 0]
    usual = np.quantile(rises, 0.5, method="lower") if len(rises) else 0.0
    if usual < 1 / MAX_RATE_HZ or span >= 1e9:
        raise MotionError(f"{name}: its times give no frame rate. Correct them, or remove their column.")
    if len(steps) > 2 and steps[-1] > max(span / 2, 1.0):
        raise MotionError(
            f"{name}: time leaps by {steps[-1]:g} s at the last row. Remove it if it is a total."
        )
    if (steps == 0).mean() > 0.1 and usual > 1.5 * _rounding(times):
        raise MotionError(f"{name}: {_SHARED_TIMES}")
    regular = np.abs(steps - usual) < 0.4 * usual
    if regular.mean() < 0.85 and (steps < 2.5 * usual).mean() > 0.95:  # coarse stamps, not dropped rows
        regular = steps < 2.5 * usual
    interval = steps[regular].mean()
    rate = float(round(span / interval) / span)
    doubt = rate * (np.ptp(steps[regular]) / span + 1e-9)
    return next((r for digits in range(10) if abs((r := round(rate, digits)) - rate) <= doubt and r), rate)


def _rounding(times: Array) -> float:
    """The last decimal place that the times are given to."""
    return next((10.0**-n for n in range(7) if np.abs(times.round(n) - times).max() < 1e-9), 0.0)


def timed(points: Array, times: Array, rate: float, name: str) -> tuple[Array, tuple[str, ...]]:
    """The rows as frames at `rate`. Rows that miss it only by rounded times stay as they are."""
    if _alternates(points, times):
        raise MotionError(f"{name}: {_SHARED_TIMES}")
    drift = times - times[0] - np.arange(len(times)) / rate
    dropped = np.abs(drift[-1]) * rate > 0.9
    if not dropped and np.ptp(drift) <= max(1.01 * _rounding(times), 0.25 / rate):
        return points, ()
    return on_even_clock(points, times, rate, name)


def _alternates(points: Array, times: Array) -> bool:
    """Whether rows of one moment differ more than moments do, which rounded times cannot explain."""
    later = np.diff(times, prepend=np.nan) != 0
    if later.mean() > 0.9:
        return False
    within, between = np.diff(points, axis=0)[~later[1:]], np.diff(points[later], axis=0)
    return quantile(np.abs(within)) > 2 * quantile(np.abs(between))


def _steps(times: Array, name: str) -> Array:
    if not np.isfinite(times).all():
        raise MotionError(f"{name}: row {np.isfinite(times).argmin() + 1} has no time or frame number.")
    steps = np.diff(times)
    if (steps < 0).any():
        raise MotionError(f"{name}: time runs backwards at row {(steps < 0).argmax() + 2}.")
    return steps


def on_even_clock(points: Array, times: Array, rate: float, name: str) -> tuple[Array, tuple[str, ...]]:
    """Put rows (rows, points, 3), stamped in seconds, on frames at `rate`, and say what that took.

    Rows from a steady clock keep their values, however late some stamps are, and a dropped frame becomes a
    gap. Rows that are really uneven are interpolated, but never across more than three usual intervals.
    """
    steps = _steps(times, name)
    ticks = (times - times[0]) * rate
    if ticks[-1] > MAX_FRAMES_PER_ROW * len(times):
        raise MotionError(f"{name}: time leaps by {steps.max():g} s at row {steps.argmax() + 2}.")
    check_size(name, ticks[-1] + 1, points.shape[1])

    # A stamp can be late but not early, so only a delay that is never made up is a dropped frame.
    rows = np.arange(len(ticks))
    delay = np.minimum.accumulate((ticks - rows)[::-1])[::-1]
    slots = rows + np.rint(delay - delay[0]).astype(np.intp)
    lateness = ticks - slots
    steady = np.quantile(np.abs(lateness - np.median(lateness)), 0.8) < 0.25
    if not steady or (len(rows) > 2 and np.mean(np.diff(slots) > 1) > 0.4):
        return _interpolated(points, ticks), (f"Unevenly timed rows were interpolated to {rate:g} Hz.",)
    if slots[-1] == rows[-1]:
        return points, ()
    frames = np.full((slots[-1] + 1, *points.shape[1:]), np.nan)
    frames[slots] = points
    return frames, ()


def _interpolated(points: Array, ticks: Array) -> Array:
    ticks, first = np.unique(np.round(ticks, 6), return_index=True)
    points = points[first]
    if len(ticks) == 1:
        return points
    grid = np.arange(int(ticks[-1]) + 1)
    before = np.searchsorted(ticks, grid, side="right") - 1
    after = np.searchsorted(ticks, grid, side="left")
    span = ticks[after] - ticks[before]
    weight = (grid - ticks[before]) / np.where(span > 0, span, 1.0)
    frames, change = points[before], points[after]
    change -= frames
    change *= weight[:, None, None]
    frames += change
    frames[span > 3 * np.median(np.diff(ticks))] = np.nan
    return frames
