"""Choosing between a recording's own events, its force plates' and detected ones."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gftmocap.motion import EVENT_KINDS, Array, Event
from gftmocap.skeleton import SIDES

EVENT_SOURCES = ("auto", "annotated", "plates", "detected")

SAME_S = 0.2  # two events of one side and kind that are this close are one event
_STRETCH = 9  # events: two strides, from strike to strike
_MAX_OFFSET = 0.18  # of a swing, or about 0.06 s; good annotations are within 0.1 of the detected events


def distinct(events: Sequence[Event]) -> list[Event]:
    """The events in time order, with each one that is stored twice kept once."""
    latest: dict[tuple[str, str], float] = {}
    kept = []
    for event in sorted(events):
        if event.time - latest.get(event[1:], -np.inf) > SAME_S:
            kept.append(event)
            latest[event[1:]] = event.time
    return kept


def times_of(events: Sequence[Event], side: str, kind: str) -> list[float]:
    """The times of one side's strikes or offs."""
    return [event.time for event in events if event[1:] == (side, kind)]


def choose_events(
    annotated: Sequence[Event],
    on_plates: Sequence[Event],
    detected: Sequence[Event],
    source: str,
    swing_s: float,
) -> tuple[dict[Event, str], list[str]]:
    """The events to use, in time order and with the source of each, and notes on the choice.

    "auto" takes the annotations if they fit, adds the plates' events that they lack, and then detected ones.
    Where the annotations hold a whole cycle, it adds none outside their span, which the laboratory chose.
    """
    own = distinct(annotated) if source in ("auto", "annotated") else []
    notes = ["No force plate has a clean contact, so the events are detected."] * (
        source == "plates" and not on_plates
    )
    if misfit := _misfit(own, on_plates, detected, swing_s):
        notes.append(f"{misfit}." if source == "annotated" else f"{misfit}, so they are not used.")
        own = own if source == "annotated" else []
    astray = _astray(own, on_plates, detected, swing_s) if not misfit else []
    if astray:
        notes.append(
            f"{len(astray)} annotated events of {len(own)} do not fit "
            f"the movement{'' if source == 'annotated' else ', so they are not used'}."
        )
    chosen = dict.fromkeys(own if source == "annotated" else set(own) - set(astray), "annotated")
    whole = any(len(times_of(own, side, "strike")) > 1 for side in SIDES)
    others = {"plate": on_plates if source != "detected" else [], "detected": detected}
    for name, events in others.items() if source != "annotated" else ():
        for event, apart_s in zip(events, _apart_s(events, sorted(chosen)), strict=True):
            if apart_s > np.fmax(SAME_S, swing_s) and (not whole or own[0].time < event.time < own[-1].time):
                chosen[event] = name
    return dict(sorted(chosen.items())), notes


def plates_late_s(on_plates: Sequence[Event], detected: Sequence[Event], swing_s: float) -> float:
    """How much later than the movement the plates' clock runs; 0 if the detector's error explains it."""
    delays = [
        min((event.time - time for time in times_of(detected, *event[1:])), key=abs, default=np.inf)
        for event in on_plates[:100]
    ]
    late = float(np.median([delay for delay in delays if abs(delay) < swing_s] or 0))
    return late if abs(late) > _MAX_OFFSET * swing_s else 0.0


def _misfit(
    own: Sequence[Event], on_plates: Sequence[Event], detected: Sequence[Event], swing_s: float
) -> str:
    """Why annotations are not trusted, or "". Plates judge them where they can, and twice as strictly."""
    if not own or not detected:
        return ""
    near = [event for event, s in zip(on_plates, _apart_s(on_plates, own), strict=True) if s < swing_s]
    judge, events, limit = ("force plates", near, 0.5) if near else ("movement", detected, 1)
    if (offset_s := _offset_s(own, events)) > limit * _MAX_OFFSET * swing_s:
        return f"The annotated events do not fit the {judge}: they are about {offset_s:.2f} s off"
    return ""


def _astray(
    own: Sequence[Event], on_plates: Sequence[Event], detected: Sequence[Event], swing_s: float
) -> list[Event]:
    """The annotations in stretches of about two strides in which most are off, though the rest may fit."""
    apart = _apart_s(own, on_plates)
    apart = np.where(apart < swing_s, apart, _apart_s(own, detected))
    judged = np.flatnonzero(apart < swing_s)
    if len(judged) < _STRETCH:
        return []
    usual = np.median(sliding_window_view(np.pad(apart[judged], _STRETCH // 2, "reflect"), _STRETCH), axis=1)
    return [own[index] for index in judged[usual > _MAX_OFFSET * swing_s]]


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
