"""Many attempts against the same references, as one table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Motion, motion_list
from gftmocap.parallel import parallel_map
from gftmocap.quality.assessment.assessing import assess, checked_controls
from gftmocap.quality.assessment.limbs import NAMES
from gftmocap.quality.assessment.reference import Reference

_SCORES = [f"{name}_deg" for name in ("total", "posture", "timing", *NAMES)]
_OF_THE_SET = ["consistency_deg", "fatigue_percent", "repaired"]


def assess_many(
    attempts: Iterable[Motion],
    reference: Motion | Iterable[Motion] | Reference,
    *,
    either_side: bool = True,
    limbs: str | Iterable[str] | None = None,
    repetitions: int | None = None,
) -> pd.DataFrame:
    """`assess` for each attempt, a row each.

    Args:
        attempts: The recordings to judge.
        reference, either_side, limbs, repetitions: As for `assess`.

    Returns:
        DataFrame(path, total_deg, posture_deg, timing_deg, a column for each limb, repetitions,
        consistency_deg, fatigue_percent, repaired, grade, feedback, note). A refused attempt has only a note,
        which says why.

    Examples:
        >>> attempts = [gm.synthetic.exercise(repetitions=count) for count in (2, 4)]
        >>> gm.quality.assess_many(attempts, gm.synthetic.exercise())["repetitions"].tolist()
        [2, 4]
    """
    limbs = limbs if limbs is None or isinstance(limbs, str) else list(limbs)
    checked_controls(limbs, repetitions)
    options = {"either_side": either_side, "limbs": limbs, "repetitions": repetitions}
    rows = parallel_map(
        _row, motion_list(attempts), Reference.of(reference), options, description="Assessing"
    )
    table = pd.DataFrame(
        rows, columns=["path", *_SCORES, "repetitions", *_OF_THE_SET, "grade", "feedback", "note"]
    )
    return table.astype({"repetitions": "Int64"} | dict.fromkeys(_SCORES + _OF_THE_SET, float))


def _row(attempt: Motion, reference: Reference, options: dict[str, Any]) -> dict[str, Any]:
    try:
        result = assess(attempt, reference, **options)
    except MotionError as error:
        return {"path": attempt.name, "grade": "", "feedback": "", "note": str(error)}
    scores = {"total": result.total, "posture": result.posture, "timing": result.timing, **result.per_limb}
    return {f"{name}_deg": score for name, score in scores.items()} | {
        "path": attempt.name,
        "repetitions": result.count,
        "consistency_deg": result.consistency,
        "fatigue_percent": result.fatigue,
        "repaired": result.repaired,
        "grade": result.grade,
        "feedback": "; ".join(result.feedback),
        "note": " ".join(result.notes),
    }
