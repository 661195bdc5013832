"""A parametric exerciser: joint angles that rise from standing to a peak and return."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.skeleton import bones
from gftmocap.synthetic import figure

# Degrees at the peak by which a joint turns all that hangs from it: (forwards, to the left).
_PEAKS: dict[str, dict[str, tuple[float, float]]] = {
    "squat": {
        "pelvis": (-25, 0),
        **dict.fromkeys(("left_hip", "right_hip"), (70, 0)),
        **dict.fromkeys(("left_knee", "right_knee"), (-95, 0)),
        **dict.fromkeys(("left_shoulder", "right_shoulder"), (80, 0)),
    },
    "arm_raise": {"left_shoulder": (0, 120), "right_shoulder": (0, -120)},
    "curl": {"left_elbow": (120, 0), "right_elbow": (120, 0)},
    "knee_lift": {"right_hip": (85, 0), "right_knee": (-90, 0)},
    "side_bend": {"pelvis": (0, -30), "right_shoulder": (0, -60)},
    "side_kick": {"right_hip": (0, -45), "pelvis": (0, -10)},
}

EXERCISES = tuple(_PEAKS)
"""The names that `exercise` takes."""

_BONES = {
    "neck": (0, figure.TRUNK, 0),
    "head": (0, figure.HEAD, 0),
    "shoulder": (figure.HALF_SHOULDERS, 0, 0),
    "elbow": (0, -figure.UPPER_ARM, 0),
    "wrist": (0, -figure.FOREARM, 0),
    "hip": (figure.HALF_HIPS, 0, 0),
    "knee": (0, -figure.THIGH, 0),
    "ankle": (0, -figure.SHANK, 0),
}


def exercise(
    name: str = "squat",
    *,
    repetitions: int = 1,
    duration_s: float = 2.5,
    rate: float = 30.0,
    height_m: float = 1.75,
    amplitude: float = 1.0,
    style_deg: float = 0.0,
    posture_deg: float = 0.0,
    noise_m: float = 0.0,
    random_state: int | np.random.Generator = 0,
) -> Motion:
    """Repetitions of an exercise, facing +z with the left foot planted.

    Args:
        name: "squat", "arm_raise", "curl", "knee_lift", "side_bend" or "side_kick".
        repetitions: How many.
        duration_s: The length of one repetition.
        rate: Frames a second.
        height_m: The person's stature.
        amplitude: Multiplies every angle. At 1 a squat bends the knees by 95°.
        style_deg: The standard deviation of a random change to each joint's peak angle.
        posture_deg: The same for the angle from which each joint starts, and to which it returns.
        noise_m: The standard deviation of Gaussian noise on each coordinate.
        random_state: The seed or generator of the style, the posture and the noise.

    Examples:
        >>> gm.synthetic.exercise("squat", repetitions=3, amplitude=0.7)
        <Motion 'synthetic squat': 226 frames at 30 Hz (7.50 s), 15 joints>
    """
    if name not in _PEAKS:
        raise ValueError(f"No exercise {name!r}. Choose from {', '.join(EXERCISES)}.")
    from scipy.spatial.transform import Rotation

    rng = np.random.default_rng(random_state)
    times = np.arange(round(repetitions * duration_s * rate) + 1) / rate
    effort = amplitude * np.sin(np.pi * times / duration_s) ** 2

    def turn(joint: str) -> Array:
        forwards, left = _PEAKS[name].get(joint, (0, 0)) + rng.normal(0, style_deg, 2)
        rest = rng.normal(0, posture_deg, 3) * [1, 0, 1] if posture_deg else 0
        turns = Rotation.from_rotvec(rest + np.outer(effort, [-forwards, 0, left]), degrees=True)
        return np.asarray(turns.as_matrix())

    paths, frames = {"pelvis": np.zeros((len(times), 3))}, {"pelvis": turn("pelvis")}
    for parent, joint in bones():
        side, _, part = joint.rpartition("_")
        frame = np.eye(3) if part == "hip" else frames[parent]  # the trunk leans, the hips stay level
        paths[joint] = paths[parent] + frame @ (
            height_m * np.multiply(_BONES[part], [figure.SIGNS.get(side, 1), 1, 1])
        )
        frames[joint] = frame @ turn(joint)
    shift = height_m * np.array([figure.HALF_HIPS, figure.ANKLE_HEIGHT, 0]) - paths["left_ankle"]
    paths = {joint: path + shift for joint, path in paths.items()}
    return figure.recorded(paths, rate, f"synthetic {name}", noise_m, rng)
