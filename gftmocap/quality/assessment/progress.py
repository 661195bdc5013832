"""One person's visits side by side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.quality.assessment.result import Assessment


@dataclass(frozen=True, eq=False, repr=False)
class Progress:
    """How one person's exercise changes from visit to visit. A visit is the median of its recordings.

    Attributes:
        visits: DataFrame(visit, recordings, repetitions, total_deg, consistency_deg, fatigue_percent, a
            column for each limb, grade, feedback). The last two are of the visit's middle recording.
        ranges: DataFrame(visit, angle, range_deg, reference_range_deg, reference_low_deg,
            reference_high_deg).
        usual_total: The references' own total.
        notes: What the user should know.
    """

    visits: pd.DataFrame
    ranges: pd.DataFrame
    usual_total: float
    notes: tuple[str, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Both tables by name."""
        return {"visits": self.visits, "ranges": self.ranges}

    def __repr__(self) -> str:
        first, last = self.visits["total_deg"].iloc[[0, -1]]
        return f"<Progress over {len(self.visits)} visits: total {first:.1f}° to {last:.1f}°>"


def progress(assessments: Iterable[Assessment], visits: Sequence[object] | None = None) -> Progress:
    """Gather one person's assessments, all against the same references, in the order given.

    Args:
        assessments: Results of `assess`.
        visits: The visit of each, such as a date. By default each is a visit, named as its recording.

    Examples:
        >>> reference = gm.quality.Reference(gm.synthetic.exercise())
        >>> visits = [gm.assess(gm.synthetic.exercise(amplitude=size), reference) for size in (0.6, 0.9)]
        >>> gm.quality.progress(visits, ["May", "June"]).visits["total_deg"].is_monotonic_decreasing
        True
    """
    results = list(assessments)
    if visits is None:
        names = [PurePath(result.name).name for result in results]
        visits = names if len(set(names)) == len(names) else range(1, len(names) + 1)
    if not results or len(visits) != len(results):
        raise MotionError(
            f"Progress needs assessments and a visit for each, not {len(results)} and {len(visits)}."
        )
    gathered: dict[str, list[Assessment]] = {}
    for visit, result in zip(visits, results, strict=True):
        gathered.setdefault(str(visit), []).append(result)
    ranges = pd.concat(result.ranges.assign(visit=visit) for visit, own in gathered.items() for result in own)
    ranges = ranges.drop(columns=["repetition", "least_deg", "most_deg"])
    return Progress(
        pd.DataFrame([_visit(visit, own) for visit, own in gathered.items()]),
        ranges.groupby(["visit", "angle"], sort=False).median().reset_index(),
        results[-1].usual_total,
        tuple(dict.fromkeys(note for result in results for note in result.notes)),
    )


def _visit(visit: str, results: list[Assessment]) -> dict[str, object]:
    scores = pd.DataFrame(
        {"total_deg": r.total, "consistency_deg": r.consistency, "fatigue_percent": r.fatigue}
        | r.per_limb.add_suffix("_deg").to_dict()
        for r in results
    )
    middle = sorted(results, key=lambda result: result.total)[len(results) // 2]
    return (
        {"visit": visit, "recordings": len(results), "repetitions": sum(result.count for result in results)}
        | {
            name: column.dropna().median() if column.notna().any() else float("nan")
            for name, column in scores.items()
        }
        | {"grade": middle.grade, "feedback": "; ".join(middle.feedback)}
    )
