"""From the moments that a file marks, under any labels, to foot strikes and offs."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gftmocap.errors import MotionError
from gftmocap.io.capture import ReadOptions
from gftmocap.io.markers.custom import EVENT_NAMES, event_namings
from gftmocap.io.markers.labels import squeeze
from gftmocap.motion import Event
from gftmocap.wording import listed

_SIDE = "(?:left|right|lt|rt|l|r)"
_LIMB = "(?:foot|leg|side)?"
_KINDS = (  # each with whether it comes from a force plate
    (
        "strike",
        False,
        "(?:foot|heel|toe|ground|floor|initial|first)?(?:strike|contact)|(?:touch|foot|heel)down"
        "|(?:foot|heel)on|landing|hs|fs|ic|hc|fc|td|sc|ec",
    ),
    ("off", False, "(?:foot|toe|toes|lift|take)off|(?:final|terminal|end|last)contact|to|fo|tc"),
    ("strike", True, "on"),
    ("off", True, "off"),
)
_PATTERNS = [
    re.compile(f"e?(?:(?P<first>{_SIDE}){_LIMB})?(?P<word>{words})(?:(?P<last>{_SIDE}){_LIMB})?")
    for *_, words in _KINDS
]
_CONTEXT = re.compile(f"({_SIDE}){_LIMB}")


class LabelledEvent(NamedTuple):
    """A moment as the file has it. The context is often a side."""

    time: float
    label: str
    context: str = ""
    subject: str = ""

    @property
    def title(self) -> str:
        """What a note calls it, and the user may."""
        return (
            self.label if squeeze(self.context) in ("", "general") else f"{self.context} {self.label}".strip()
        )


class _Meaning(NamedTuple):
    side: str  # empty where the file gives none
    kind: str
    word: str = ""
    from_plate: bool = False


def foot_events(
    marks: Iterable[LabelledEvent], rate: float, options: ReadOptions, others: Collection[str]
) -> tuple[list[Event], list[str]]:
    """The strikes and offs among the marks of all but the `others`, and notes on the marks passed over."""
    own = [mark for mark in marks if mark.title and mark.subject not in others and math.isfinite(mark.time)]
    if not own:
        return [], []
    named = _named(options)
    kinds = {mark._replace(time=0) for mark in own}
    meanings = {mark: _by_user(mark, named) or _by_label(mark) for mark in kinds}
    words = {meaning.word for meaning in meanings.values() if meaning}
    if "ic" in words and not words & {"to", "fo", "tc"}:  # FC is then a final contact, not a foot contact
        meanings |= {mark: m._replace(kind="off") for mark, m in meanings.items() if m and m.word == "fc"}
    read = [(mark, meanings[mark._replace(time=0)]) for mark in own]
    notes = []
    if unknown := [mark for mark, meaning in read if meaning is None]:
        notes.append(
            f"Events called {_titles(unknown)} were passed over. If one is a foot strike or off, name it "
            f'with --markers FILE, as in left_strike = "{unknown[0].title[:40]}".'
        )
    if sideless := [mark for mark, meaning in read if meaning and not meaning.side]:
        notes.append(
            f"Events called {_titles(sideless)} name no side, and were passed over. If a label is one foot's "
            f'alone, name it with --markers FILE, as in left_strike = "{sideless[0].title[:40]}".'
        )
    return _once([(mark.time, meaning) for mark, meaning in read if meaning and meaning.side], rate), notes


def inside(events: Iterable[Event], start: float, duration: float, rate: float) -> list[Event]:
    """The events within frames that begin at `start` on the events' clock, timed from the first frame."""
    return [
        event._replace(time=min(max(round(event.time - start, 6), 0), duration))
        for event in events
        if -0.51 <= (event.time - start) * rate <= duration * rate + 0.51
    ]


def outside_notes(kept: Collection[Event], events: Collection[Event]) -> list[str]:
    """A note on the events that are not kept, if there are any."""
    lost = len(events) - len(kept)
    return [f"{lost} of {len(events)} events lie outside the frames; left out."] if lost else []


def _titles(marks: list[LabelledEvent]) -> str:
    return listed(f'"{mark.title[:40]}"' for mark in marks)


def _once(read: list[tuple[float, _Meaning]], rate: float) -> list[Event]:
    """Each event once. A force plate's count only where a side has no others of the kind."""
    marked = {(m.side, m.kind) for _, m in read if not m.from_plate}
    wanted = (Event(time, m.side, m.kind) for time, m in read if not (m.from_plate and m[:2] in marked))
    events: list[Event] = []
    latest: dict[tuple[str, str], float] = {}
    for event in sorted(wanted):
        if event.time - latest.get(event[1:], -math.inf) > max(0.05, 1.5 / rate):  # else marked twice
            events.append(event)
            latest[event[1:]] = event.time
    return events


def _named(options: ReadOptions) -> list[tuple[str, _Meaning, str]]:
    """The user's labels, each with its meaning and where it was given."""
    return [
        (squeeze(label), _Meaning(*EVENT_NAMES[event]), where)
        for event, label, where in event_namings(options.markers)
    ]


def _by_user(mark: LabelledEvent, named: list[tuple[str, _Meaning, str]]) -> _Meaning | None:
    """A label that is named without its context holds on the side that the context gives, if it gives one."""
    side = _side(match[1]) if (match := _CONTEXT.fullmatch(squeeze(mark.context))) else ""
    whole = {meaning: where for key, meaning, where in named if key == squeeze(mark.title)}
    bare = {m: where for key, m, where in named if key == squeeze(mark.label) and side in ("", m.side)}
    if len(found := whole or bare) > 1:
        (first, _), (second, where), *_ = found.items()
        raise MotionError(
            f"{where}: the event {mark.title} cannot be both {first.side}_{first.kind} and "
            f"{second.side}_{second.kind}, as the recording gives nothing to tell them apart by."
        )
    return next(iter(found), None)


def _by_label(mark: LabelledEvent) -> _Meaning | None:
    texts = (re.sub("[^a-z]", "", text.lower()) for text in (mark.label, mark.title, mark.context))
    meanings = [
        _Meaning(_side(match["first"] or match["last"] or ""), kind, match["word"], from_plate)
        for text in texts
        for (kind, from_plate, _), pattern in zip(_KINDS, _PATTERNS, strict=True)
        if (match := pattern.fullmatch(text))
    ]
    return max(meanings, key=lambda meaning: bool(meaning.side), default=None)


def _side(word: str) -> str:
    return {"l": "left", "r": "right"}.get(word[:1], "")
