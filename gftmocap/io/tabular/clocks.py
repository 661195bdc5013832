"""The times of a table's rows, from a column of times or of frame numbers."""

from __future__ import annotations

import numpy as np

from gftmocap.io.capture import ReadOptions
from gftmocap.io.limits import MAX_RATE_HZ, MIN_RATE_HZ
from gftmocap.io.timing import NoRate, implied_rate
from gftmocap.motion import Array

_SECONDS = {"": None, "s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3}
_SECONDS |= {"milliseconds": 1e-3, "us": 1e-6, "μs": 1e-6, "usec": 1e-6, "microseconds": 1e-6, "ns": 1e-9}
_TIME_WORDS = ("time", "timestamp", "t", "zeit", "temps", "tiempo", "tempo", "tijd")
TIME_COLUMNS = {word + unit: size for word in _TIME_WORDS for unit, size in _SECONDS.items()}
TIME_COLUMNS |= {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6}
"""The names of a column of times, each with its unit in seconds, or None where the name states none."""
FRAME_COLUMNS = (
    *("frame", "frames", "framenumber", "frameno", "framenum", "frameindex", "frameidx", "frameid"),
    *("field", "fnum"),
)

# The steps that show a unit. Those of Windows' clock, which ticks every 100 ns, lie between the last two.
_STEPS = {"milliseconds": (1, 500), "microseconds": (1_999, 70_000), "nanoseconds": (1_999e3, 70_000e3)}


def row_times(
    columns: dict[str, Array], stated: float | None, rows: int, options: ReadOptions, name: str
) -> tuple[Array, float, list[str]]:
    """Each row's time in seconds, the file's own rate, and what was assumed."""
    key = next((key for key in TIME_COLUMNS if key in columns and np.ptp(columns[key]) != 0), None)
    counts = next((columns[key] for key in FRAME_COLUMNS if key in columns), np.arange(rows, dtype=float))
    if key is not None and rows > 1:
        times, unit, notes = columns[key], TIME_COLUMNS[key], []
        step = np.median(np.diff(times))
        for power, (word, (shortest, longest)) in enumerate(_STEPS.items(), 1):
            if unit is None and shortest < step < longest:
                unit = 1 / 1000**power
                notes.append(f"The times state no unit and rise by {step:g} a row; {word} were assumed.")
        if unit is not None or not step >= 1:
            times = times * (unit or 1.0)
            return times, implied_rate(times, name), notes
        counts = times / step
    rate = stated if stated is not None and MIN_RATE_HZ <= stated <= MAX_RATE_HZ else options.rate
    if rate is None:
        raise NoRate(f"{name}: has no column of times in seconds. Add one, or give the rate with --rate.")
    return counts / rate, rate, []
