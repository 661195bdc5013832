"""The lanes of the timeline, and the moments to jump to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import TYPE_CHECKING

from gftmocap.motion import Event, Motion, runs
from gftmocap.player.scene import Lane, Mark, Moment
from gftmocap.repairs import GAP, LEFT, Repair
from gftmocap.skeleton import SIDES
from gftmocap.vectors import Mask
from gftmocap.wording import listed

if TYPE_CHECKING:
    from gftmocap.gait import GaitAnalysis

MOST_MOMENTS = 100


def in_words(names: Iterable[str]) -> str:
    """The first few points' names."""
    return listed((name.replace("_", " ") for name in names), 4)


def event_lanes(events: Sequence[tuple[Event, str]]) -> list[Lane]:
    """Each foot's events, with where each came from, and a bar from each strike to the off that follows."""
    lanes = []
    for side in SIDES:
        own = [(event, source) for event, source in events if event.side == side]
        stances = [
            Mark(a.time, b.time, f"{side}-pale", f"{side} stance, {b.time - a.time:.2f} s", "stance")
            for (a, _), (b, _) in pairwise(own)
            if (a.kind, b.kind) == ("strike", "off")
        ]
        ticks = [Mark(e.time, e.time, side, f"{side} foot {e.kind} ({source})", e.kind) for e, source in own]
        lanes.append(Lane(f"{side.title()} foot", stances + ticks))
    return lanes


def cycle_lanes(gait: GaitAnalysis) -> list[Lane]:
    """Each side's cycles, with the reason for any that is left out, and the turns."""
    cycles: dict[str, list[Mark]] = {side: [] for side in SIDES}
    for row in gait.cycles[["cycle", "side", "start_s", "end_s", "reason"]].itertuples():
        text = f"cycle {row.cycle}, {row.end_s - row.start_s:.2f} s" + f"; left out: {row.reason}" * bool(
            row.reason
        )
        colour = "flagged" if row.reason else f"{row.side}-pale"
        cycles[row.side].append(
            Mark(row.start_s, row.end_s, colour, text, row.reason or f"cycle {row.cycle}")
        )
    turns = [
        Mark(t.start_s, t.end_s, "span", f"turn to the {t.direction}", t.direction)
        for t in gait.turns.itertuples()
    ]
    return [*(Lane(f"{side.title()} cycles", marks) for side, marks in cycles.items()), Lane("Turns", turns)]


def repetition_lane(spans: Iterable[tuple[float, float]]) -> Lane:
    """From each one's start and end."""
    marks = [
        Mark(float(start), float(end), "span", f"repetition {number}, {end - start:.1f} s", str(number))
        for number, (start, end) in enumerate(spans, 1)
    ]
    return Lane("Repetitions", marks)


def mask_lane(name: str, colour: str, word: str, mask: Mask, points: Sequence[str], rate: float) -> Lane:
    """The stretches in which some of `mask` (frames, points) is True."""
    marks = [
        Mark(
            (start - 0.5) / rate, (stop - 0.5) / rate, colour, f"{word}: {in_words(compress(points, which))}"
        )
        for start, stop in runs(mask.sum(axis=1) > 0)
        for which in [mask[start:stop].sum(axis=0)]
    ]
    return Lane(name, marks)


def repair_lane(motion: Motion) -> Lane:
    """What `repair` changed."""
    half = 0.5 / motion.rate
    marks = [
        Mark(r.start_s - half, r.end_s + half, "repair", f"{r.fault}, {_said(r)}") for r in _made(motion)
    ]
    return Lane("Repairs", marks)


def repair_moments(motion: Motion) -> list[Moment]:
    """The longest of the repairs, in time order."""
    longest = sorted(_made(motion), key=lambda r: r.start_s - r.end_s)[:MOST_MOMENTS]
    return [Moment((r.start_s + r.end_s) / 2, _said(r), r.fault, "repair", r.points) for r in sorted(longest)]


def _made(motion: Motion) -> list[Repair]:
    return [r for r in motion.repair_log.repairs if (r.fault, r.action) != (GAP, LEFT)]


def _said(repair: Repair) -> str:
    return f"{repair.action}: {in_words(repair.points)}"
