"""Groups of generated people who differ in build, pace and style."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.motion import Motion
from gftmocap.synthetic.exerciser import EXERCISES, exercise
from gftmocap.synthetic.walker import walk


def walking_cohort(
    *, n_subjects: int = 8, n_trials: int = 2, limp: float = 0.2, random_state: int = 0
) -> tuple[list[Motion], pd.DataFrame]:
    """Walks of people in the groups "control" and "limp".

    Args:
        n_subjects: The people in each group.
        n_trials: The walks of each person.
        limp: The share by which the second group's left leg and arm move less. At 0 the groups are alike.
        random_state: The seed.

    Returns:
        The motions, and DataFrame(path, subject, group) with a row for each.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> table
                          path subject    group
        0  synthetic_s01_walk1     s01  control
        1  synthetic_s02_walk1     s02  control
        2  synthetic_s03_walk1     s03     limp
        3  synthetic_s04_walk1     s04     limp
    """
    rng = np.random.default_rng(random_state)
    motions, rows = [], []
    for person in range(2 * n_subjects):
        subject, limps = f"s{person + 1:02}", person >= n_subjects
        height = rng.uniform(1.6, 1.9)
        habits = {
            "stride_time_s": rng.normal(1.1, 0.06),
            "stride_length_m": height * rng.normal(0.73, 0.04),
            "step_width_m": rng.uniform(0.08, 0.16),
            "stance": rng.normal(0.62, 0.01),
            "arm_swing_deg": rng.uniform(14, 26),
            "left_arm_scale": rng.normal(1 - limp * limps, 0.08),
            "left_leg_scale": rng.normal(1 - limp * limps, 0.02),
        }
        for trial in range(n_trials):
            today: dict[str, Any] = {key: value * rng.normal(1, 0.01) for key, value in habits.items()}
            motion = walk(height_m=height, rate=60, noise_m=0.001, random_state=rng, **today)
            motions.append(motion.replace(name=f"synthetic_{subject}_walk{trial + 1}"))
            rows.append((motions[-1].name, subject, "limp" if limps else "control"))
    return motions, pd.DataFrame(rows, columns=["path", "subject", "group"])


def exercise_cohort(
    *,
    n_subjects: int = 6,
    n_trials: int = 2,
    exercises: Sequence[str] = EXERCISES,
    diversity: float = 0.0,
    random_state: int = 0,
) -> tuple[list[Motion], pd.DataFrame]:
    """Single repetitions of several exercises by several people.

    Args:
        n_subjects: The people.
        n_trials: The recordings of each exercise by each person.
        exercises: Names that `exercise` takes.
        diversity: From 0, where everyone does each exercise well, to 1, where postures differ by about 15°
            a joint and some make only a third of the movement. A mean pose then no longer tells the exercise.
        random_state: The seed.

    Returns:
        The motions, and DataFrame(path, subject, label) with a row for each.

    Examples:
        >>> clips, table = gm.synthetic.exercise_cohort(n_subjects=2, n_trials=1, exercises=["curl"])
        >>> table
                          path subject label
        0  synthetic_s01_curl1     s01  curl
        1  synthetic_s02_curl1     s02  curl
    """
    if not 0 <= diversity <= 1:
        raise ValueError(f"diversity must be from 0 to 1, not {diversity!r}.")
    rng = np.random.default_rng(random_state)
    motions, rows = [], []
    for person in range(n_subjects):
        subject, height, pace = f"s{person + 1:02}", rng.uniform(1.55, 1.95), rng.uniform(2, 3)
        for label in exercises:
            for trial in range(n_trials):
                motion = exercise(
                    label,
                    duration_s=pace * rng.uniform(0.9, 1.1),
                    height_m=height,
                    amplitude=rng.uniform(0.93 - 0.6 * diversity, 1.07),
                    style_deg=2 + 6 * diversity,
                    posture_deg=15 * diversity,
                    noise_m=0.003,
                    random_state=rng,
                )
                motions.append(motion.replace(name=f"synthetic_{subject}_{label}{trial + 1}"))
                rows.append((motions[-1].name, subject, label))
    return motions, pd.DataFrame(rows, columns=["path", "subject", "label"])
