"""Turns: each run of turning cycles that go the same way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gftmocap.gait.cycles import Cycles, steady_heading
from gftmocap.gait.measures import OF_LEGS_IN_TURNS
from gftmocap.gait.spatiotemporal import spatiotemporal
from gftmocap.motion import Array, Event, Motion, runs
from gftmocap.preprocess import heading
from gftmocap.skeleton import SIDES

_TAIL = 0.05  # of a turn's angle at either end, which is lost in the sway of walking


class Turn(NamedTuple):
    """One turn, as far as it was recorded. The inner leg is on the side of its `direction`."""

    start_s: float
    end_s: float
    direction: str
    angle_deg: float
    duration_s: float
    steps: int
    inner_leg: str
    outer_leg: str


def find_turns(motion: Motion, cycles: Cycles, events: Sequence[Event], start_s: float) -> list[Turn]:
    """The turns that hold a fit turning cycle, on a clock on which the motion starts at `start_s`."""
    turns = []
    for side, sign in enumerate((1, -1)):
        for first, stop in runs(cycles.turns & (sign * cycles.turn_deg > 0)):
            if not np.any(cycles.turn_reason[first:stop] == ""):
                continue
            begin, end = cycles.start[first] * motion.rate, cycles.end[first:stop].max() * motion.rate
            stride = np.median(cycles.end[first:stop] - cycles.start[first:stop]) * motion.rate
            frames = np.arange(max(begin - stride / 4, 0), min(end + stride / 4, motion.n_frames - 1))
            angle = sign * np.degrees(steady_heading(heading(motion), frames, stride))
            share = np.maximum.accumulate((angle - angle[0]) / (angle[-1] - angle[0]))
            early, late = np.interp([_TAIL, 1 - _TAIL], share, frames) / motion.rate
            tail = (late - early) * _TAIL / (1 - 2 * _TAIL)
            early, late = float(early - tail), float(late + tail)
            steps = sum(event.kind == "strike" and early <= event.time <= late for event in events)
            size, inner, outer = float(angle[-1] - angle[0]), SIDES[side], SIDES[1 - side]
            turns.append(
                Turn(early + start_s, late + start_s, inner, size, late - early, steps, inner, outer)
            )
    return sorted(turns)


def is_inner(cycles: Cycles) -> Array:
    """1 for a turning cycle of the inner leg, 0 for one of the outer, and NaN for a straight one."""
    return np.where(cycles.turns, (cycles.turn_deg < 0) == cycles.side, np.nan)


def turn_measures(turns: Sequence[Turn], cycles: Cycles, leg_length_m: float) -> dict[str, float]:
    """The family "turn" of `measure_table`, from one or more turns and the fit turning cycles."""
    measures = spatiotemporal(cycles, leg_length_m)
    summary = {
        f"turn_{key}": float(np.mean([getattr(turn, key) for turn in turns]))
        for key in ("angle_deg", "duration_s", "steps")
    }
    for leg, own in (("inner", is_inner(cycles) == 1), ("outer", is_inner(cycles) == 0)):
        if own.any():
            summary |= {f"{leg}_{key}": float(measures[key][own].mean()) for key in OF_LEGS_IN_TURNS}
    return summary
