"""Choosing between a recording's own events and detected ones."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.motion import EVENT_KINDS, Array, Event
from gftmocap.skeleton import SIDES

EVENT_SOURCES = ("auto", "annotated", "detected")

_SAME_S = 0.2  # two events of one side and kind that are this close are one event
_MAX_OFFSET = 0.18  # of a swing, or about 0.06 s; good annotations are within 0.1 of the detected events


def distinct(events: Sequence[Event]) -> list[Event]:
    """The events in time order, with each one that is stored twice kept once."""
    latest: dict[tuple[str, str], float] = {}
    kept = []
    for event in sorted(events):
        if event.time - latest.get(event[1:], -np.inf) > _SAME_S:
            kept.append(event)
            latest[event[1:]] = event.time
    return kept


def times_of(events: Sequence[Event], side: str, kind: str) -> list[float]:
    """The times of one side's strikes or offs."""
    return [event.time for event in events if event[1:] == (side, kind)]


def choose_events(
    annotated: Sequence[Event], detected: Sequence[Event], source: str, swing_s: float
) -> tuple[dict[Event, str], list[str]]:
    """The events to use, in time order and with the source of each, and notes on the choice.

    "auto" takes the annotations if they fit the movement, and adds the detected events that they lack. Where
    the annotations hold a whole cycle, it adds none outside their span: the laboratory chose that stretch.
    """
    own, found = distinct(annotated) if source != "detected" else [], dict.fromkeys(detected, "detected")
    given = dict.fromkeys(own, "annotated")
    if not own or not detected:
        return (given if own or source == "annotated" else found), []
    if (offset_s := _offset_s(own, detected)) > _MAX_OFFSET * swing_s:
        misfit = f"The annotated events do not fit the movement: they are about {offset_s:.2f} s off"
        if source == "annotated":
            return given, [f"{misfit}."]
        return found, [f"{misfit}, so detected ones are used."]
    if source == "annotated":
        return given, []
    added = [e for e, s in zip(detected, _apart_s(detected, own), strict=True) if s > max(_SAME_S, swing_s)]
    if any(len(times_of(own, side, "strike")) > 1 for side in SIDES):
        added = [event for event in added if own[0].time < event.time < own[-1].time]
    return {event: given.get(event, "detected") for event in sorted(own + added)}, []


def _apart_s(events: Sequence[Event], others: Sequence[Event]) -> Array:
    """How far each event is from the nearest of its side and kind among `others`, which are in time order."""
    times = {(s, k): np.array([-np.inf, *times_of(others, s, k), np.inf]) for s in SIDES for k in EVENT_KINDS}

    def apart(event: Event) -> float:
        near = times[event[1:]]
        after = np.searchsorted(near, event.time)
        return float(min(near[after] - event.time, event.time - near[after - 1]))

    return np.array([apart(event) for event in events])


def _offset_s(own: Sequence[Event], detected: Sequence[Event]) -> float:
    """How far annotations are from the detected events: the mean of each side's and kind's median.

    So a fault of one side or kind counts too. An event that was not detected says nothing, unless none was.
    """
    apart = _apart_s(own, detected)
    # An annotation is comparable if it is the nearest to some detected event, and that the nearest to it.
    closest = set(_apart_s(detected, own).tolist()) - {np.inf}
    groups: dict[tuple[str, str], list[float]] = {}
    for event, seconds in zip(own, apart.tolist(), strict=True):
        if seconds in closest:
            groups.setdefault(event[1:], []).append(seconds)
    if not groups:
        return 0.0
    medians, counts = zip(*((np.median(group), len(group)) for group in groups.values()), strict=True)
    return float(np.average(medians, weights=counts))
