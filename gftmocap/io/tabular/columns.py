"""What TRC files and plain tables share: whose points their columns hold, and how gaps are marked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.events import LabelledEvent, foot_events, inside, outside_notes
from gftmocap.io.markers.people import choose_person

AS_IS = "as_is"
"""Marks a written file whose points would otherwise be renamed, rescaled or turned when it is read."""
LACKS_MARK = "lacks_"
"""Before a word of `LACKS`, marks a written file that cannot show it."""


def stated_length(stated: float, rows: int, last_line: str, name: str) -> list[str]:
    """A note if a header's count of frames is not the rows'. A file that ends within a row is refused."""
    if stated > rows and last_line.strip():
        raise MotionError(f"{name}: is cut off: it states {stated:g} frames but ends within frame {rows}.")
    if stated > 0 and stated != rows:
        return [f"The header states {stated:g} frames; the {rows} that the file holds were read."]
    return []


def one_person(
    capture: Capture, options: ReadOptions, *, as_is: bool, marks: Sequence[LabelledEvent] = ()
) -> Capture:
    """The chosen person's points, with NaN where the file marks a gap by zeros or lacks a coordinate.

    That person's strikes and offs among the `marks`, in seconds from the first frame, join the events.
    """
    if not len(capture.points):
        raise MotionError(f"{capture.name}: holds no frames.")
    if as_is and options.markers is None:
        return replace(
            capture, certain=True, labels=tuple(label.removeprefix("'") for label in capture.labels)
        )
    person = choose_person(
        capture.labels, options, capture.name, lambda own: bool((np.abs(capture.points[:, own]) > 0).any())
    )
    points = capture.points
    if list(person.labels) != list(range(points.shape[1])):
        points = points[:, list(person.labels)]
    is_zero, is_blank = points == 0, np.isnan(points)
    zeros = is_zero[..., 0] & is_zero[..., 1] & is_zero[..., 2]  # numpy is slow along an axis of length 3
    may_be_origin = [label.casefold() in ("pelvis", "midhip") for label in person.labels.values()]
    zeros &= ~(zeros.all(axis=0) & may_be_origin)
    if (gaps := zeros | is_blank[..., 0] | is_blank[..., 1] | is_blank[..., 2]).any():
        points = points.copy("K")
        points[gaps] = np.nan
    events, notes = foot_events(marks, capture.rate, options, person.others)
    kept = inside(events, 0.0, (len(points) - 1) / capture.rate, capture.rate)
    return replace(
        capture,
        events=(*capture.events, *kept),
        points=points,
        labels=tuple(person.labels.values()),
        assumptions=(*capture.assumptions, *person.notes, *notes, *outside_notes(kept, events)),
    )
