"""Foot strikes and offs from a C3D file, on the clock of its stored frames."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from gftmocap.io.c3d.layout import first_frames
from gftmocap.io.c3d.parameters import Parameters, decode
from gftmocap.io.capture import ReadOptions
from gftmocap.io.events import LabelledEvent, foot_events, inside, outside_notes
from gftmocap.motion import Event

_HEADER_EVENTS = 18


def read_events(
    parameters: Parameters, rate: float, duration: float, options: ReadOptions, others: Collection[str]
) -> tuple[list[Event], list[str]]:
    """The events inside the recording that are not those of `others`, and notes on any liberty taken."""
    events, notes = foot_events(_listed(parameters), rate, options, others)
    if not events:
        events, notes = foot_events([*_listed(parameters), *_in_header(parameters)], rate, options, others)

    def from_frame(first: int) -> list[Event]:
        return inside(events, (first - 1) / rate, duration, rate)

    by_header, by_trial = first_frames(parameters)
    kept = from_frame(by_header)
    if len(kept) < len(events) == len(fitting := from_frame(by_trial)):
        kept = fitting
        notes.append(f"The first frame was taken to be number {by_trial}, as only then do the events fit.")
    if len(events) > 1 and not kept and len(from_frame(1)) == len(events):
        kept = from_frame(1)
        notes.append("Event times were taken to count from the first stored frame, as only then do they fit.")
    return kept, notes + outside_notes(kept, events)


def _listed(parameters: Parameters) -> Iterator[LabelledEvent]:
    labels, contexts, subjects = (
        parameters.texts(f"EVENT:{key}") for key in ("LABELS", "CONTEXTS", "SUBJECTS")
    )
    times = parameters.numbers("EVENT:TIMES")
    named = max(len(labels), len(contexts))
    if len(times) != named or named > (parameters.number("EVENT:USED") or named):
        times = [60 * minutes + seconds for minutes, seconds in zip(times[::2], times[1::2], strict=False)]
    used = parameters.number("EVENT:USED")
    for i, time in enumerate(times[: len(times) if used is None else int(used)]):
        yield LabelledEvent(time, *("".join(texts[i : i + 1]) for texts in (labels, contexts, subjects)))


def _in_header(parameters: Parameters) -> Iterator[LabelledEvent]:
    count = parameters.word(151)
    for i, time in enumerate(parameters.header_floats(153, count if count <= _HEADER_EVENTS else 0)):
        yield LabelledEvent(time, decode(parameters.header[396 + 4 * i : 400 + 4 * i]))
