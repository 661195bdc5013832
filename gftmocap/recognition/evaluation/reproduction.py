"""The recognition experiments of Çeliktutan et al. 2013, beside the published figures."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.learning.splits import subject_splits
from gftmocap.motion import Motion
from gftmocap.recognition.classifying.paper_method import PAPER
from gftmocap.recognition.evaluation.clips import evaluate
from gftmocap.recognition.recognizer import ActionRecognizer

ACTION_SETS = {
    "AS1": (2, 3, 5, 6, 10, 13, 18, 20),
    "AS2": (1, 4, 7, 8, 9, 11, 12, 14),
    "AS3": (6, 14, 15, 16, 17, 18, 19, 20),
}
"""MSR Action3D's three subsets, by action number."""

_TABLE_2_MSR = (71.8, 72.9)
_TABLE_4 = {"AS1": 84.5, "AS2": 85.0, "AS3": 72.2, "mean": 80.5}
_WORKOUT = {0.0: (94.9, 99.5), 0.1: (93.4, 98.8), 0.5: (86.4, 96.2), 1.0: (75.7, 87.8)}
_COLUMNS = ["table", "test", "mining", "published", "reproduced", "default"]

NOISE_LEVELS = tuple(_WORKOUT)[1:]
"""The σ of Table 3, in body sizes."""


def _methods(random_state: int) -> list[ActionRecognizer]:
    """The paper's method without mining and with it, and the default."""
    papers = [
        ActionRecognizer(preset=PAPER, mining=mining, random_state=random_state) for mining in (False, True)
    ]
    return [*papers, ActionRecognizer(random_state=random_state)]


def action_numbers(labels: Sequence[str] | pd.Series) -> list[int]:
    """The numbers in MSR Action3D's labels, such as 7 for a07."""
    found = [re.fullmatch(r"\D*(\d+)", str(label)) for label in labels]
    if sorted({int(number[1]) if number else 0 for number in found}) != list(range(1, 21)):
        raise MotionError("MSR Action3D's labels must be its 20 actions, a01 to a20.")
    return [int(number[1]) for number in found if number]


def reproduce_msr(
    motions: Sequence[Motion], table: pd.DataFrame, *, repeats: int = 100, random_state: int = 0
) -> pd.DataFrame:
    """Tables 2 and 4 on MSR Action3D, whose `table` has each motion's `label` and `subject`.

    The columns are `table`, `test`, `mining`, and the accuracies in per cent: `published`, `reproduced` by
    the preset, and of gftmocap's `default` on the same splits. Table 4 uses `repeats` random halves.
    """
    numbers, methods = action_numbers(table["label"]), _methods(random_state)

    def accuracy(method: ActionRecognizer, actions: Sequence[int], split: str) -> float:
        rows = np.flatnonzero(np.isin(numbers, actions))
        labels, subjects = table["label"].iloc[rows], table["subject"].iloc[rows]
        chosen = [motions[row] for row in rows.tolist()]
        result = evaluate(chosen, labels, subjects, recognizer=method, split=split, random_state=random_state)
        return 100 * result.accuracy

    *papers, default = (accuracy(method, numbers, "odd") for method in methods)
    rows = [(2, "MSR Action3D", bool(i), _TABLE_2_MSR[i], paper, default) for i, paper in enumerate(papers)]
    subsets = [
        [accuracy(m, actions, f"random:{repeats}") for m in methods[::2]] for actions in ACTION_SETS.values()
    ]
    for (name, published), ours in zip(_TABLE_4.items(), [*subsets, np.mean(subsets, axis=0)], strict=True):
        rows.append((4, name, False, published, ours[0], ours[1]))
    return pd.DataFrame(rows, columns=_COLUMNS)


def reproduce_workout(
    motions: Sequence[Motion],
    table: pd.DataFrame,
    noisy: Mapping[float, Sequence[Motion]],
    *,
    random_state: int = 0,
) -> pd.DataFrame:
    """Tables 2 and 3 on exercises that stand in for WorkoutSU-10, in the columns of `reproduce_msr`.

    Odd subjects train, without noise. `noisy` holds the motions perturbed at each of `NOISE_LEVELS`.
    """
    ((train, test),) = subject_splits(table["subject"], "odd", motions=motions)
    labels, subjects = table["label"].to_numpy(), table["subject"].to_numpy()
    methods = [
        m.fit([motions[row] for row in train], labels[train], subjects[train]) for m in _methods(random_state)
    ]
    rows = []
    for sigma, tested in {0.0: motions, **noisy}.items():
        *papers, default = (100 * m.score([tested[row] for row in test], labels[test]) for m in methods)
        number, name = (3, f"UI-PRMD, σ = {sigma:g}") if sigma else (2, "UI-PRMD")
        rows += [
            (number, name, bool(i), _WORKOUT[sigma][i], paper, default) for i, paper in enumerate(papers)
        ]
    return pd.DataFrame(rows, columns=_COLUMNS)
