"""Motion, the one data model."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gftmocap.errors import MotionError
from gftmocap.lacks import LACKS, evident_lacks, is_projected
from gftmocap.markers import Markers
from gftmocap.repairs import RepairLog
from gftmocap.signals import Signals
from gftmocap.skeleton import SIDES

if TYPE_CHECKING:
    import pandas as pd

Array: TypeAlias = NDArray[np.float64]

EVENT_KINDS = ("strike", "off")

_UNREPAIRED = RepairLog()


class Event(NamedTuple):
    """A foot strike or foot off, in seconds from the first frame."""

    time: float
    side: str
    kind: str


class _Checked(tuple[Event, ...]):
    """Events that a Motion has checked and sorted, and that its copies need not check again."""


def event_table(events: Iterable[Event]) -> pd.DataFrame:
    """Events as a DataFrame(time, side, kind), in time order."""
    import pandas as pd

    times, sides, kinds = np.array(sorted(events), dtype=object).reshape(-1, 3).T
    return pd.DataFrame({"time": times.astype(float), "side": sides, "kind": kinds})


def runs(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The (start, stop) of each unbroken run of True, as for a slice."""
    padded = np.concatenate([[False], mask, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Fresh(NamedTuple):
    """Positions that nobody will write to again, so that a Motion can keep them without a copy."""

    array: Array
    checked: bool = False  # they are another Motion's


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Motion:
    """One person's joints over time.

    `read` and `from_array` make one, and check names, units and axes on the way. The constructor takes them
    as they are.

    Args:
        events: Foot strikes and offs as (time in seconds, side, kind), or a DataFrame with those columns.
        lacks: What the recording cannot show, such as "scale" or "depth". The other arguments are the
            attributes.

    Attributes:
        positions: Read-only (frames, joints, 3) in metres, right-handed, y up. NaN is a missing joint.
        joints: The joints' names.
        rate: Frames a second.
        annotations: The recording's own foot strikes and offs; `events` has them as a table.
        name: Where the motion came from. Error messages start with it.
        format: The format of its file.
        assumptions: What the reader had to assume, such as a rate or a unit.
        joint_sources: For each joint, the file's points that made it, and how.
        steps: What has been done to the motion since it was read.
        stated_lacks: What it was said to lack, through the argument `lacks`.
        markers: The file's own markers, for as long as the joints are those made of them.
        signals: The laboratory's own series by name, such as its angles and forces; see `Signal`.
        repair_log: What `repair` did; `repairs` has it as a table, and `filled` as a mask.

    Examples:
        >>> motion = gm.Motion(np.zeros((61, 2, 3)), ["pelvis", "neck"], rate=30, name="trial 1")
        >>> motion.crop(0.5, 1.5).select(["neck"])
        <Motion 'trial 1': 31 frames at 30 Hz (1.00 s), 1 joints>
    """

    positions: Array
    joints: tuple[str, ...]
    rate: float
    annotations: tuple[Event, ...] = ()
    name: str = "motion"
    format: str = ""
    assumptions: tuple[str, ...] = ()
    joint_sources: Mapping[str, str] = field(default_factory=dict)
    steps: tuple[str, ...] = ()
    stated_lacks: frozenset[str] = frozenset()
    markers: Markers | None = None
    signals: Signals = field(default_factory=dict)
    repair_log: RepairLog = _UNREPAIRED

    def __init__(
        self,
        positions: ArrayLike | Fresh,
        joints: Iterable[str],
        rate: float,
        *,
        events: pd.DataFrame | Iterable[tuple[float, str, str]] = (),
        name: str = "motion",
        format: str = "",
        assumptions: Iterable[str] = (),
        joint_sources: Mapping[str, str] | None = None,
        steps: Iterable[str] = (),
        lacks: Iterable[str] = (),
        markers: Markers | None = None,
        signals: Signals | None = None,
        repair_log: RepairLog = _UNREPAIRED,
    ) -> None:
        names = tuple(map(str, joints))
        if not 0 < rate < math.inf:
            raise MotionError(f"{name}: the rate must be a positive number of frames a second, not {rate}.")
        vars(self).update(
            positions=_checked_positions(positions, names, name),
            joints=names,
            rate=float(rate),
            annotations=_checked_events(events, name),
            name=name,
            format=format,
            assumptions=tuple(assumptions),
            joint_sources={j: how for j, how in (joint_sources or {}).items() if j in names},
            steps=tuple(steps),
            stated_lacks=frozenset([lacks] if isinstance(lacks, str) else lacks),
            markers=markers,
            signals=dict(signals or {}),
            repair_log=repair_log,
        )
        if markers is not None and markers.positions.shape != (self.n_frames, len(markers.labels), 3):
            raise MotionError(f"{name}: its markers do not have its {self.n_frames} frames.")
        if unknown := self.stated_lacks - LACKS.keys():
            raise MotionError(f"{name}: can lack {', '.join(LACKS)}, not {min(map(repr, unknown))}.")

    @cached_property
    def lacks(self) -> frozenset[str]:
        """What the recording cannot show, as words of `LACKS`. A measure that needs one of them is blank."""
        return self.stated_lacks | evident_lacks(self.positions, self.joints)

    @property
    def flat(self) -> bool:
        """Whether it `lacks` depth, which is quicker to tell than the rest."""
        return "depth" in self.stated_lacks or is_projected(self.positions, self.joints)

    @property
    def n_frames(self) -> int:
        """The number of frames."""
        return len(self.positions)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return (self.n_frames - 1) / self.rate

    @property
    def times(self) -> Array:
        """Each frame's time in seconds from the first."""
        return np.arange(self.n_frames, dtype=np.float64) / self.rate

    @property
    def events(self) -> pd.DataFrame:
        """The annotated events as a DataFrame(time, side, kind)."""
        return event_table(self.annotations)

    @property
    def repairs(self) -> pd.DataFrame:
        """What `repair` found and did: DataFrame(start_s, end_s, points, fault, action, expected_error_m)."""
        return self.repair_log.table()

    @property
    def filled(self) -> NDArray[np.bool_]:
        """(frames, joints): which positions rest on data that `repair` filled in."""
        if not self.repair_log.filled:
            return np.zeros(self.positions.shape[:2], dtype=bool)
        return self.repair_log.mask(self.times, self.joints) & ~np.isnan(self.positions[..., 0])

    def indices(self, joints: Iterable[str]) -> list[int]:
        """The columns of these joints in `positions`; a MotionError names any that are absent."""
        wanted = list(joints)
        if absent := [joint for joint in wanted if joint not in self.joints]:
            raise MotionError(
                f"{self.name}: needs {', '.join(map(str, absent))}, but has only {', '.join(self.joints)}."
            )
        return [self.joints.index(joint) for joint in wanted]

    def joint(self, name: str) -> Array:
        """One joint's path, (frames, 3)."""
        return self.positions[:, self.indices([name])[0]]

    def select(self, joints: Iterable[str]) -> Motion:
        """The same motion with these joints only, in this order."""
        wanted = tuple(joints)
        if wanted == self.joints:
            return self
        return self.replace(
            positions=Fresh(self.positions.take(self.indices(wanted), axis=1), checked=True),
            joints=wanted,
            markers=self.markers,
            signals=self.signals,
            repair_log=self.repair_log.renamed(dict.fromkeys(set(self.joints) - set(wanted))),
        )

    def crop(self, start_s: float = 0.0, end_s: float = math.inf) -> Motion:
        """The frames from `start_s` to `end_s` inclusive, with their events on the new clock."""
        slack = 1e-3 / self.rate
        times = self.times
        kept = np.flatnonzero((times >= start_s - slack) & (times <= end_s + slack))
        if not len(kept):
            raise MotionError(
                f"{self.name}: no frame from {start_s:g} to {end_s:g} s; it lasts {self.duration:g} s."
            )
        first, last = times[kept[0]], times[kept[-1]]
        events = [e for e in self.annotations if first - slack <= e.time <= last + slack]
        frames = slice(kept[0], kept[-1] + 1)
        return self.replace(
            positions=self.positions[frames],
            markers=self.markers and replace(self.markers, positions=self.markers.positions[frames]),
            signals={name: signal.cropped(first, last) for name, signal in self.signals.items()},
            repair_log=self.repair_log.cropped(float(first), float(last), slack),
            events=[(max(time - first, 0.0), side, kind) for time, side, kind in events],
            step=f"cropped to {first:g}–{last:g} s",
        )

    def replace(self, *, step: str | None = None, **changes: Any) -> Motion:
        """A copy with some of the constructor's arguments changed, and `step` added to its `steps`.

        New positions lose the markers and signals, which may not fit them, and count as unrepaired. They keep
        the list of repairs if they have as many frames as the old ones, or last as long.
        """
        current = {item.name: getattr(self, item.name) for item in fields(self)}
        current["positions"] = Fresh(self.positions, checked=True)
        current["events"] = current.pop("annotations")
        current["lacks"] = current.pop("stated_lacks")
        if step is not None:
            current["steps"] = (*self.steps, step)
        if "positions" in changes or "joints" in changes:
            current["markers"] = current["signals"] = None
        new = Motion(**(current | changes))
        if "signals" not in changes and new.rate != self.rate:
            vars(new)["signals"] = {n: s.stretched(self.rate / new.rate) for n, s in new.signals.items()}
        if "repair_log" not in changes and self.repair_log is not _UNREPAIRED:
            vars(new)["repair_log"] = self._log_for(new, moved="positions" in changes)
        return new

    def filtered(self, change: Callable[[Array], Array], **changes: Any) -> Motion:
        """A copy whose joints and markers have passed through a filter in time. It keeps its signals."""
        markers = self.markers and replace(self.markers, positions=change(self.markers.positions))
        return self.replace(
            positions=Fresh(change(self.positions)), markers=markers, signals=self.signals, **changes
        )

    def _log_for(self, new: Motion, *, moved: bool) -> RepairLog:
        log = replace(self.repair_log, current=False) if moved else self.repair_log
        if new.n_frames == self.n_frames:
            log = log if new.rate == self.rate else log.stretched(self.rate / new.rate)
        elif new.rate == self.rate or abs(new.duration - self.duration) > 1 / min(new.rate, self.rate):
            return _UNREPAIRED
        if new.joints == self.joints:
            return log
        if moved:
            return log.renamed(dict.fromkeys(set(self.joints) - set(new.joints)))
        return log.renamed(dict(zip(self.joints, new.joints, strict=True)))

    def __repr__(self) -> str:
        return (
            f"<Motion {self.name!r}: {self.n_frames} frames at {self.rate:g} Hz "
            f"({self.duration:.2f} s), {len(self.joints)} joints>"
        )


def as_motion(given: object) -> Motion:
    """`given` itself, which must be a Motion."""
    if not isinstance(given, Motion):
        remedy = "Read files with gftmocap.read, or arrays with gftmocap.from_array."
        if hasattr(given, "motions"):
            remedy = "Give its .motions."
        raise TypeError(f"Expected a Motion, not {type(given).__name__}. {remedy}")
    return given


def motion_list(motions: Motion | Iterable[Motion]) -> list[Motion]:
    """One or more motions, in any container, as a list."""
    several = isinstance(motions, Iterable) and not isinstance(motions, str)
    if not (listed := list(motions) if several else [motions]):  # type: ignore[arg-type]
        raise MotionError("No motions were given.")
    return [as_motion(item) for item in listed]


def _checked_positions(positions: ArrayLike | Fresh, joints: tuple[str, ...], name: str) -> Array:
    given, checked = (
        positions if isinstance(positions, Fresh) else (np.array(positions, float, order="C"), False)
    )
    array = np.ascontiguousarray(given, dtype=np.float64)
    if array.ndim != 3 or array.shape[1:] != (len(joints), 3) or array.size == 0:
        raise MotionError(
            f"{name}: positions must have the shape (frames, {len(joints)} joints, 3) with at least one "
            f"frame and one joint, not {array.shape}."
        )
    if len(set(joints)) < len(joints):
        repeated = [joint for joint, count in Counter(joints).items() if count > 1]
        raise MotionError(f"{name}: more than one joint is named {', '.join(repeated)}.")
    if not (checked or np.isfinite(array).all()):
        if np.isinf(array).any():
            raise MotionError(f"{name}: some positions are infinite. Mark a missing joint with NaN.")
        array = np.require(array, requirements="W")
        array[np.isnan(array[..., 0] + array[..., 1] + array[..., 2])] = np.nan
    array.flags.writeable = False
    return array


def _checked_events(events: pd.DataFrame | Iterable[tuple[float, str, str]], name: str) -> tuple[Event, ...]:
    if isinstance(events, _Checked):
        return events
    rows = events[list(Event._fields)].itertuples(index=False) if hasattr(events, "columns") else events  # type: ignore[index]
    checked = {Event(float(time), str(side), str(kind)) for time, side, kind in rows}
    for event in checked:
        if not math.isfinite(event.time) or event.side not in SIDES or event.kind not in EVENT_KINDS:
            raise MotionError(
                f"{name}: an event needs a time, the side left or right and the kind strike or off, "
                f"not {tuple(event)}."
            )
    return _Checked(sorted(checked))
