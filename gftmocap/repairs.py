"""The record of a motion's repairs. It goes by time and name, so that it outlives a change of rate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

GAP, JUMP, SWAP, STRAY_FRAME = ("gap", "jump", "swap", "stray frame")
FILLED, SWAPPED_BACK, LEFT = ACTIONS = ("filled", "swapped back", "left as a gap")


class Repair(NamedTuple):
    """One fault of some points, from its first frame to its last, and what was done about it.

    `expected_error_m` is the error that nine such fills in ten stay within: 0 for a swap, NaN for a gap left.
    """

    start_s: float
    end_s: float
    points: tuple[str, ...]
    fault: str
    action: str
    expected_error_m: float


class Span(NamedTuple):
    """A time in which a joint rests on filled data, from half a frame before it to half a frame after."""

    start_s: float
    end_s: float
    joint: str


@dataclass(frozen=True)
class RepairLog:
    """What was repaired.

    Attributes:
        repairs: In time order.
        filled: Where the joints rest on filled data.
        current: The positions are still those that repair made, so there is nothing left to do.
    """

    repairs: tuple[Repair, ...] = ()
    filled: tuple[Span, ...] = ()
    current: bool = False

    def table(self) -> pd.DataFrame:
        """The repairs, a row each."""
        import pandas as pd

        numbers = dict.fromkeys(("start_s", "end_s", "expected_error_m"), float)
        return pd.DataFrame(list(self.repairs), columns=Repair._fields).astype(numbers)

    def mask(self, times: NDArray[np.float64], joints: Sequence[str]) -> NDArray[np.bool_]:
        """(times, joints): what lies in a filled span."""
        mask = np.zeros((len(times), len(joints)), dtype=bool)
        for start, end, joint in self.filled:
            if joint in joints:
                mask[slice(*np.searchsorted(times, (start, end))), joints.index(joint)] = True
        return mask

    def cropped(self, first_s: float, last_s: float, slack_s: float) -> RepairLog:
        """What touches this time, on a clock that starts with it."""
        repairs = [
            r._replace(start_s=max(r.start_s - first_s, 0.0), end_s=max(min(r.end_s, last_s) - first_s, 0.0))
            for r in self.repairs
            if r.end_s >= first_s - slack_s and r.start_s <= last_s + slack_s
        ]
        spans = [
            Span(start - first_s, end - first_s, joint)
            for start, end, joint in self.filled
            if end >= first_s and start <= last_s
        ]
        return RepairLog(tuple(repairs), tuple(spans), self.current)

    def stretched(self, factor: float) -> RepairLog:
        """With every time multiplied."""
        return RepairLog(
            tuple(r._replace(start_s=r.start_s * factor, end_s=r.end_s * factor) for r in self.repairs),
            tuple(Span(start * factor, end * factor, joint) for start, end, joint in self.filled),
            self.current,
        )

    def renamed(self, names: Mapping[str, str | None]) -> RepairLog:
        """With these points under new names, and without those whose new name is None."""
        repairs = (
            r._replace(
                points=tuple(sorted(new for old in r.points if (new := names.get(old, old)) is not None))
            )
            for r in self.repairs
        )
        spans = (
            s._replace(joint=new) for s in self.filled if (new := names.get(s.joint, s.joint)) is not None
        )
        return RepairLog(tuple(sorted(r for r in repairs if r.points)), tuple(spans), self.current)
