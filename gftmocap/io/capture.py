"""What a format's parser hands on: a file's own points, before they become joints in metres."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gftmocap.motion import Array, Event
from gftmocap.signals import Signals


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keyword arguments of `read`. `metres_per_unit` is what `unit` means, and None for pixels."""

    rate: float | None = None
    skeleton: str | os.PathLike[str] | None = None
    markers: str | os.PathLike[str] | Mapping[str, str] | None = None
    person: str | None = None
    up: str | None = None
    own_points: bool = False
    joints: str | Sequence[str] | None = None
    unit: str | None = None
    metres_per_unit: float | None = None
    height: float | str | None = None
    aspect: float | str | None = None


@dataclass(frozen=True, kw_only=True)
class Capture:
    """One person's points as the file has them.

    Attributes:
        name: The file, for messages.
        format: The format's name, as `gftmocap info` shows it.
        points: (frames, points, 3) in the file's unit and axes, evenly spaced in time. NaN is missing.
        labels: The points' labels.
        rate: Frames a second by the file's own clock, or the user's rate where it has none.
        joints: For a skeleton format, each joint's label. None for markers, which are matched by alias.
        metres_per_unit: None where the file does not say.
        up: "+y", "+z" and so on; None where the file does not say.
        certain: The unit and axes are beyond doubt, so they are not checked against the body.
        keypoints: The points are a model's joints, and never markers on the skin.
        order: The joint order that gave the labels, "" for a user's list, or None if the file has its own.
        lacks: What the file cannot show, as words of `LACKS`.
        skipped: The labels of points that the parser left out because no joint needs them.
        events: Annotated foot strikes and offs, in seconds from the first frame.
        signals: The laboratory's own series, in the file's axes; points in its unit too.
        assumptions: What the parser had to assume.
    """

    name: str
    format: str
    points: Array
    labels: tuple[str, ...]
    rate: float
    joints: Mapping[str, str] | None = None
    metres_per_unit: float | None = None
    up: str | None = None
    certain: bool = False
    keypoints: bool = False
    order: str | None = None
    lacks: frozenset[str] = frozenset()
    skipped: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    signals: Signals = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
