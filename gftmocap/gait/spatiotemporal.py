"""Each cycle's times and lengths."""

from __future__ import annotations

import numpy as np

from gftmocap.gait.cycles import Cycles
from gftmocap.motion import Array
from gftmocap.vectors import UP, cross, dot, length, unit

GRAVITY = 9.80665
ANGLES = ("hip", "knee")


def spatiotemporal(cycles: Cycles, leg_length_m: float) -> dict[str, Array]:
    """Times and lengths, raw and made dimensionless by leg length (Hof 1996).

    A side's step is the one that ends with its strike.
    """
    stride_time, step_time = cycles.end - cycles.start, cycles.end - cycles.other_strike
    stance = cycles.off - cycles.start
    # At each change of feet, both stand or neither does.
    overlaps = np.array(
        [np.minimum(cycles.other_off, cycles.off) - cycles.start, cycles.off - cycles.other_strike]
    )
    double, flight = np.maximum(overlaps, 0).sum(axis=0), np.maximum(-overlaps, 0).sum(axis=0)

    other, stride = cycles.prints[:, 1], cycles.prints[:, 2]
    stride_length, line = length(stride), unit(stride)
    step_length = stride_length - dot(other, line)
    leftwards = dot(other, unit(cross(UP, line))) * np.sign(line[:, 2])
    step_width = leftwards * (2 * cycles.side - 1)
    speed, cadence = stride_length / stride_time, 120 / stride_time
    return {
        "speed_m_s": speed,
        "cadence_steps_min": cadence,
        "stride_time_s": stride_time,
        "step_time_s": step_time,
        "stride_length_m": stride_length,
        "step_length_m": step_length,
        "step_width_m": step_width,
        "stance_time_s": stance,
        "swing_time_s": stride_time - stance,
        "stance_pct": 100 * stance / stride_time,
        "swing_pct": 100 - 100 * stance / stride_time,
        "double_support_pct": 100 * double / stride_time,
        "flight_pct": 100 * flight / stride_time,
        "speed_scaled": speed / np.sqrt(GRAVITY * leg_length_m),
        "cadence_scaled": cadence / 60 * np.sqrt(leg_length_m / GRAVITY),
        "stride_length_scaled": stride_length / leg_length_m,
        "step_length_scaled": step_length / leg_length_m,
        "step_width_scaled": step_width / leg_length_m,
    }
