"""Çeliktutan's two quality experiments, which put white noise on a limb of correct performances."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.svm import SVR

from gftmocap.motion import Motion
from gftmocap.parallel import parallel_map
from gftmocap.quality.assessment.assessing import judge
from gftmocap.quality.assessment.reference import Reference
from gftmocap.quality.faults import ARMS_AND_LEGS, perturb
from gftmocap.quality.learning.classifier import QualityClassifier
from gftmocap.quality.learning.evaluation import evaluate_quality
from gftmocap.quality.manifests import verdicts
from gftmocap.recognition.classifying.paper_method import PAPER

SIGMAS = np.arange(0.1, 1.5, 0.15).round(2)
_PUBLISHED = {"method": "published", "accuracy": 0.866, "correct_passed": 0.851, "wrong_caught": 0.882}


class QualityReproduction(NamedTuple):
    """The tables of `noise_classification` and `noise_response`, and the latter's rank correlation."""

    table6: pd.DataFrame
    figure5: pd.DataFrame
    spearman: float


def reproduce_quality(
    motions: Sequence[Motion], table: pd.DataFrame, *, random_state: int = 0
) -> QualityReproduction:
    """Both experiments on a data set whose `table` has `subject`, `label` and perhaps `correct`.

    Table 6 takes four correct repetitions of each exercise by each subject, and Figure 5 one.
    """
    rows = table.reset_index(drop=True)
    rows = (
        (rows[verdicts(rows["correct"])] if "correct" in rows else rows).groupby(["label", "subject"]).head(4)
    )
    chosen = [motions[row] for row in rows.index]
    table6 = noise_classification(chosen, rows["subject"], rows["label"], random_state=random_state)
    firsts = [motions[row] for row in rows.drop_duplicates(["label", "subject"]).index]
    figure5 = noise_response(firsts, random_state=random_state)
    return QualityReproduction(table6, figure5, figure5.attrs["spearman"])


def noise_classification(
    motions: Sequence[Motion], groups: ArrayLike, exercises: ArrayLike, *, random_state: int = 0
) -> pd.DataFrame:
    """Table 6: correct performances against their copies with σ = 0.5 or 1, leaving one subject out.

    Returns DataFrame(method, accuracy, correct_passed, wrong_caught) for the published figures, the paper's
    method and the default.
    """
    rng = np.random.default_rng(random_state)
    noisy = [
        perturb(motion, limbs=str(rng.choice(ARMS_AND_LEGS)), sigma=(0.5, 1.0)[row % 2], random_state=rng)
        for row, motion in enumerate(motions)
    ]
    data = [*motions, *noisy], np.repeat([True, False], len(noisy)), np.tile(groups, 2)
    rows = [_PUBLISHED]
    for preset in (PAPER, None):
        classifier = QualityClassifier(preset=preset, random_state=random_state)
        summary = evaluate_quality(classifier, *data, exercises=np.tile(exercises, 2), split="loso").summary
        rows.append(summary | {"method": preset or "default"})
    return pd.DataFrame(rows)[list(_PUBLISHED)]


def noise_response(motions: Sequence[Motion], *, random_state: int = 0) -> pd.DataFrame:
    """Figure 5: each motion against its own copies with σ = 0.1:0.15:1.5 on each arm and leg.

    Returns DataFrame(path, limb, sigma, total_deg, fitted_deg); the last is a polynomial support vector
    regression on σ. `attrs["spearman"]` is the rank correlation of σ and the quality measure.
    """
    seeded = list(zip(motions, np.random.default_rng(random_state).spawn(len(motions)), strict=True))
    rows = [row for rows in parallel_map(_responses, seeded, description="Adding noise") for row in rows]
    table = pd.DataFrame(rows, columns=["path", "limb", "sigma", "total_deg"])
    sigmas, scale = table[["sigma"]].to_numpy(), table["total_deg"].mean()
    regression = SVR(kernel="poly", gamma=1.0, coef0=1.0, epsilon=0.05).fit(
        sigmas, table["total_deg"] / scale
    )
    table["fitted_deg"] = scale * regression.predict(sigmas)
    table.attrs["spearman"] = float(table["sigma"].corr(table["total_deg"], method="spearman"))
    return table


def _responses(seeded: tuple[Motion, np.random.Generator]) -> list[tuple[str, str, float, float]]:
    motion, rng = seeded
    reference = Reference(motion)
    return [
        (
            motion.name,
            limb,
            sigma,
            judge(perturb(motion, limbs=limb, sigma=sigma, random_state=rng), reference).total,
        )
        for limb in ARMS_AND_LEGS
        for sigma in SIGMAS
    ]
