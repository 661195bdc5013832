"""What the page draws. Times are in the scene's `unit`, from its first frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gftmocap.motion import Array


class Series(NamedTuple):
    """Numbers (frames, …), which the page keeps to the nearest `step`. NaN is not drawn."""

    values: Array
    step: float


@dataclass(frozen=True)
class Figure:
    """Points, and the bones between them. Colours are named as in ``player.css``.

    Attributes:
        style: A "solid" body, a pale "ghost" of one, "dots", or "crosses".
        colours: One for each point. A bone has that of its second end.
        radii: Each point's, as a share of the stage's size.
        faces: The corners of the trunk and the feet.
        filled: (frames, points): 1 where repair made the position.
        values: (frames, points) on the scene's `scale`, which colour the points where they are known.
    """

    name: str
    style: Literal["solid", "ghost", "dots", "crosses"]
    points: Sequence[str]
    positions: Series
    colours: Sequence[str]
    radii: Sequence[float]
    bones: Sequence[Sequence[int]] = ()
    faces: Sequence[Sequence[int]] = ()
    filled: Series | None = None
    values: Series | None = None


@dataclass(frozen=True)
class Stage:
    """Where the camera looks.

    Attributes:
        size: The width of the space that the body needs.
        path: (frames, 5): the x, y and z to look at, the floor's height, and the heading in radians.
        yaw, pitch: The first view, in radians. A `flat` recording keeps it.
        grid: The side of the floor's squares, in `unit`.
        plates: The corners of each force plate.
    """

    size: float
    path: Series
    yaw: float
    pitch: float
    flat: bool
    grid: float
    unit: str
    plates: Sequence[Sequence[Sequence[float]]] = ()


class Mark(NamedTuple):
    """A stretch of a lane, or an instant. `label` is written on it, and `text` shown on pointing at it."""

    start: float
    end: float
    colour: str
    text: str
    label: str = ""


@dataclass(frozen=True)
class Lane:
    """A row of the timeline. It shows while all of its `figures` do."""

    name: str
    marks: Sequence[Mark]
    figures: Sequence[int] = ()


@dataclass(frozen=True)
class Curve:
    """A line (frames,), with a `band` (frames, 2) around it. It shows while all of its `figures` do."""

    name: str
    colour: str
    line: Series
    band: Series | None = None
    figures: Sequence[int] = ()


@dataclass(frozen=True)
class Panel:
    """Curves on one axis."""

    name: str
    unit: str
    curves: Sequence[Curve]


@dataclass(frozen=True)
class Moment:
    """Something to jump to. That rings its `points`, opens its `panel`, and shows its `figures` alone."""

    time: float
    text: str
    tag: str
    colour: str
    points: Sequence[str] = ()
    panel: str = ""
    figures: Sequence[int] = ()


@dataclass(frozen=True)
class Modes:
    """One graph's modes. The body is its posture plus Σ over the modes that are on of shape × weights · pose.

    Attributes:
        shapes, weights: (modes, joints). Orthonormal shapes are their own weights.
        shares: Each mode's share of the whole recording's energy, or None.
        energy: (samples, modes), evenly spread over the recording, where 1 is a full bar.
        edges: Those of the graph that are no bones.
    """

    name: str
    names: Sequence[str]
    shapes: Series
    weights: Series | None
    shares: Sequence[float | None]
    energy: Series
    edges: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Scene:
    """One tab of the player.

    Attributes:
        rate: Frames in a `unit` of time, which is "s", or "%" of a cycle.
        pace: Units of time that play in a second.
        start: The first frame's time on the recording's clock.
        first: The time at which the player opens.
        point: The one whose coordinates along the `axes` are plotted until another is chosen; "" for none.
        scale: The name, unit and greatest of the figures' `values`.
        graphs, posture: For rebuilding the first figure from modes; the posture is (joints × 3,).
        groups: Whether the figures are mean cycles, whose differences may be exaggerated.
    """

    name: str
    rate: float
    stage: Stage
    figures: Sequence[Figure]
    notes: Sequence[str]
    lanes: Sequence[Lane] = ()
    panels: Sequence[Panel] = ()
    moments: Sequence[Moment] = ()
    unit: str = "s"
    pace: float = 1.0
    start: float = 0.0
    first: float = 0.0
    point: str = ""
    axes: Sequence[str] = ("x", "y", "z")
    scale: tuple[str, str, float] | None = None
    graphs: Sequence[Modes] = ()
    posture: Sequence[float] = ()
    groups: bool = False
