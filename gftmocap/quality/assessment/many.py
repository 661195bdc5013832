"""Many attempts against the same references, as one table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Motion, motion_list
from gftmocap.parallel import parallel_map
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.assessing import assess
from gftmocap.quality.assessment.reference import Reference

_SCORES = [f"{name}_deg" for name in ("total", "posture", "timing", *limbs.NAMES)]


def assess_many(
    attempts: Iterable[Motion], reference: Motion | Iterable[Motion] | Reference, *, either_side: bool = True
) -> pd.DataFrame:
    """`assess` for each attempt, a row each.

    Returns:
        DataFrame(path, total_deg, posture_deg, timing_deg, a column for each limb, repetitions, repaired,
        feedback, note). A refused attempt has only a note, which says why.
    """
    prepared = Reference.of(reference)
    rows = parallel_map(_row, motion_list(attempts), prepared, either_side, description="Assessing")
    table = pd.DataFrame(rows, columns=["path", *_SCORES, "repetitions", "repaired", "feedback", "note"])
    return table.astype({"repetitions": "Int64"} | dict.fromkeys([*_SCORES, "repaired"], float))


def _row(attempt: Motion, reference: Reference, either_side: bool) -> dict[str, Any]:
    try:
        result = assess(attempt, reference, either_side=either_side)
    except MotionError as error:
        return {"path": attempt.name, "feedback": "", "note": str(error)}
    scores = {"total": result.total, "posture": result.posture, "timing": result.timing, **result.per_limb}
    return {f"{name}_deg": score for name, score in scores.items()} | {
        "path": attempt.name,
        "repetitions": len(result.comparisons),
        "repaired": result.repaired,
        "feedback": "; ".join(result.feedback),
        "note": " ".join(result.notes),
    }
