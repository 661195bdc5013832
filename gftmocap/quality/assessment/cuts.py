"""Repetitions as a person has cut them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.features.performance import RATE, Performance
from gftmocap.files import PathLike
from gftmocap.io.manifests.headings import meaning
from gftmocap.io.text import find_delimiter, parse_numbers, read_text, split_fields
from gftmocap.motion import Array
from gftmocap.quality.movement.damage import SHORTEST_S

Cuts: TypeAlias = PathLike | pd.DataFrame | Iterable[tuple[float, float]]


def cut_frames(cuts: Cuts, performance: Performance) -> list[slice]:
    """The frames of each cut in a performance, in time order."""
    seconds, times, slack = _seconds(cuts), performance.times, SHORTEST_S / 2
    seconds, frames, before = seconds[np.argsort(seconds[:, 0])], [], -np.inf
    for start, end in seconds:
        cut = f"{performance.name}: the cut from {start:g} to {end:g} s"
        if not end - start >= SHORTEST_S:
            raise MotionError(f"{cut} must end at least {SHORTEST_S} s after it starts.")
        first, last = np.clip(np.rint((np.array([start, end]) - times[0]) * RATE), 0, len(times) - 1)
        if start < times[0] - SHORTEST_S or end > times[-1] + SHORTEST_S or last - first < slack * RATE:
            raise MotionError(
                f"{cut} lies outside the {times[0]:.1f}–{times[-1]:.1f} s in which the person is seen. "
                "Give seconds from the recording's start."
            )
        if start < before - slack:
            raise MotionError(f"{cut} overlaps the one before it, which ends at {before:g} s.")
        frames.append(slice(int(first), int(last) + 1))
        before = end
    return frames


def _seconds(cuts: Cuts) -> Array:
    """(cuts, 2)."""
    name = "cuts"
    if isinstance(cuts, str | os.PathLike):
        name, lines = str(cuts), read_text(Path(cuts)).split("\n")
        delimiter = find_delimiter(lines)
        fields = {n: cells for n, line in enumerate(lines, 1) if any(cells := split_fields(line, delimiter))}
        headings = fields.pop(min(fields)) if fields else []
        columns, factors = _time_columns(headings, name)
        if uneven := [
            n for n, cells in fields.items() if any(cells[len(headings) :]) or len(cells) <= max(columns)
        ]:
            raise MotionError(f"{name}: line {uneven[0]} does not have a cell for each heading.")
        rows = [parse_numbers([cells[k] for k in columns], name, n) for n, cells in fields.items()]
    elif isinstance(cuts, pd.DataFrame):
        columns, factors = _time_columns(cuts.columns, name)
        rows = cuts.iloc[:, columns].to_numpy().tolist()
    else:
        rows, factors = list(cuts), [1.0, 1.0]  # type: ignore[arg-type]
    try:
        seconds = np.array(rows, dtype=np.float64)
    except (TypeError, ValueError):
        seconds = np.empty(0)
    if seconds.shape[1:] != (2,) or not np.isfinite(seconds).all():
        raise MotionError(f"{name}: must hold a start and an end in seconds for each repetition.")
    return np.asarray(seconds * factors)


def _time_columns(headings: Iterable[object], name: str) -> tuple[list[int], list[float]]:
    """Where the start and the end are, and what turns each into seconds."""
    meant = [(place, meaning(heading)) for place, heading in enumerate(headings)]
    found = [
        [(place, m.factor) for place, m in meant if m and m.column == column and m.factor]
        for column in ("start_s", "end_s")
    ]
    if [len(places) for places in found] != [1, 1]:
        raise MotionError(
            f"{name}: needs one column start_s and one end_s, in seconds, as repetitions.csv has."
        )
    return [places[0][0] for places in found], [places[0][1] for places in found]
