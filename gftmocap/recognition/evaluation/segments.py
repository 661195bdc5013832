"""Testing spotting on the uncut recordings of unseen subjects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from gftmocap.errors import MotionError
from gftmocap.learning.evaluation import subject_interval
from gftmocap.learning.splits import splits_of
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Motion
from gftmocap.parallel import tracked
from gftmocap.recognition.recognizer import ActionRecognizer
from gftmocap.recognition.spotting.segments import checked_segments
from gftmocap.recognition.spotting.spans import overlaps

_TIMES = ["start_s", "end_s"]


def match_segments(found: pd.DataFrame, truth: pd.DataFrame, *, overlap: float = 0.5) -> pd.DataFrame:
    """Pair one recording's found and true segments, both with `label`, `start_s` and `end_s`, one to one.

    The result has those columns and the `outcome`: "hit" for a found segment whose intersection over union
    with a true one of its label is at least `overlap`, "false" for another, and "missed" for a true one left.
    """
    shares = overlaps(found[_TIMES].to_numpy(float), truth[_TIMES].to_numpy(float))
    shares *= found["label"].to_numpy()[:, None] == truth["label"].to_numpy()
    hit, taken = np.zeros(len(found), dtype=bool), np.zeros(len(truth), dtype=bool)
    for ours, theirs in sorted(
        np.argwhere(shares >= overlap).tolist(), key=lambda pair: -shares[tuple(pair)]
    ):
        if not hit[ours] and not taken[theirs]:
            hit[ours] = taken[theirs] = True
    parts = found.assign(outcome=np.where(hit, "hit", "false")), truth[~taken].assign(outcome="missed")
    return pd.concat([part[["label", *_TIMES, "outcome"]] for part in parts], ignore_index=True)


def evaluate_spotting(
    recordings: Mapping[str, Motion],
    segments: pd.DataFrame,
    *,
    recognizer: ActionRecognizer | None = None,
    split: str | Iterable[Any] = "kfold",
    random_state: int = 0,
) -> pd.DataFrame:
    """Train and spot on each of the `subject_splits`: `match_segments` with `split`, `path` and `subject`.

    `recordings` and `segments` are as for `ActionRecognizer.fit_uncut`, with a `subject` column.
    """
    model, tables = clone(recognizer or ActionRecognizer()), []
    checked_segments(recordings, segments, "subject")
    if (people := segments.groupby("path")["subject"].nunique()).max() > 1:
        raise MotionError(
            f"{people.idxmax()}: has segments of several subjects, so it would both train and test. "
            "Cut it into a recording for each."
        )
    subjects = Subjects.of(segments["subject"], [recordings[path] for path in segments["path"]])
    splits = splits_of(subjects, segments["subject"], split, random_state)
    segments = segments.assign(subject=subjects.names(segments["subject"]))
    for number, (train, test) in enumerate(tracked(splits, len(splits), "Testing"), 1):
        model.fit_uncut(recordings, segments.iloc[train])
        for path, truth in segments.iloc[test].groupby("path"):
            outcomes = match_segments(model.spot(recordings[path]), truth)
            tables.append(outcomes.assign(split=number, path=path, subject=truth["subject"].iloc[0]))
    return pd.concat(tables, ignore_index=True)[["split", "path", "subject", "label", *_TIMES, "outcome"]]


def spotting_summary(outcomes: pd.DataFrame) -> dict[str, float]:
    """`f1` with its 95% interval over subjects (`low`, `high`), `precision` and `recall`."""
    table = pd.crosstab(outcomes["subject"], outcomes["outcome"])
    hits, false, missed = table.reindex(columns=["hit", "false", "missed"], fill_value=0).to_numpy().T

    def f1(rows: Any) -> float:
        return float(2 * hits[rows].sum() / (2 * hits + false + missed)[rows].sum())

    low, high = subject_interval(f1, table.index)
    precision, recall = (float(hits.sum() / max(1, (hits + errors).sum())) for errors in (false, missed))
    return {"f1": f1(slice(None)), "low": low, "high": high, "precision": precision, "recall": recall}
