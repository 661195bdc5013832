"""A parametric walker whose gait measures are its parameters."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.synthetic import figure

_TAU = 2 * np.pi
_CYCLE = np.arange(400) / 400


def walk(
    *,
    duration_s: float = 6.0,
    rate: float = 100.0,
    height_m: float = 1.75,
    stride_time_s: float = 1.1,
    stride_length_m: float = 1.3,
    step_width_m: float = 0.12,
    stance: float = 0.62,
    arm_swing_deg: float = 20.0,
    left_arm_scale: float = 1.0,
    left_leg_scale: float = 1.0,
    treadmill: bool = False,
    turn_deg_s: float = 0.0,
    noise_m: float = 0.0,
    random_state: int | np.random.Generator = 0,
) -> Motion:
    """A walk along +z with heels and toes, and with its true events as annotations.

    The left foot strikes a quarter of a cycle after the start.

    Args:
        duration_s: The recording's length.
        rate: Frames a second.
        height_m: The person's stature.
        stride_time_s: The time from a foot's strike to its next.
        stride_length_m: The distance covered in that time.
        step_width_m: The sideways distance between the feet.
        stance: The share of the cycle through which a foot stays planted.
        arm_swing_deg: How far the upper arms swing to either side of the vertical.
        left_arm_scale, left_leg_scale: Multiply that limb's movement about its mean posture by k, so that the
            pair's asymmetry is (1 − k)² / (2 (1 + k²)). A scaled leg's foot slides.
        treadmill: Walk on the spot, over a moving belt.
        turn_deg_s: Bend the path to the left at this rate. It has no effect on a treadmill.
        noise_m: The standard deviation of Gaussian noise on each coordinate.
        random_state: The seed or generator of the noise.

    Examples:
        >>> walk = gm.synthetic.walk(duration_s=3, stride_time_s=1.0)
        >>> walk
        <Motion 'synthetic walk': 301 frames at 100 Hz (3.00 s), 19 joints>
        >>> walk.events.head(2)
           time   side    kind
        0  0.25   left  strike
        1  0.37  right     off
    """
    times = np.arange(round(duration_s * rate) + 1) / rate
    # One evenly sampled cycle rides along behind the frames, for the body's height and the mean posture.
    phase = np.concatenate([times / stride_time_s - 0.25, _CYCLE])
    n = len(times)
    sway, bob = 0.012 * np.sin(_TAU * phase), -0.012 * np.cos(2 * _TAU * phase)
    pelvis = height_m * np.column_stack([sway, bob, np.zeros_like(phase)])

    paths: dict[str, Array] = {}
    phases = {"left": phase % 1, "right": (phase + 0.5) % 1}
    for side, sign in figure.SIGNS.items():
        foot = _foot(phases[side], stance, stride_length_m, height_m)
        paths |= {
            f"{side}_{part}": path + np.array([sign * step_width_m / 2, 0, 0]) for part, path in foot.items()
        }
    hip_offset = np.array([figure.HALF_HIPS * height_m, 0, 0])
    reach = (paths["left_ankle"] - pelvis - hip_offset)[n:]
    slack = (0.995 * (figure.THIGH + figure.SHANK) * height_m) ** 2 - reach[:, 0] ** 2 - reach[:, 2] ** 2
    if slack.min() <= 0:
        raise ValueError(f"Someone {height_m:g} m tall cannot take strides of {stride_length_m:g} m.")
    pelvis[:, 1] += np.min(reach[:, 1] + np.sqrt(slack))

    neck = pelvis + np.array([0, figure.TRUNK * height_m, 0])
    paths |= {"pelvis": pelvis, "neck": neck, "head": neck + np.array([0, figure.HEAD * height_m, 0])}
    for side, sign in figure.SIGNS.items():
        hip = pelvis + sign * hip_offset
        shoulder = neck + np.array([sign * figure.HALF_SHOULDERS * height_m, 0, 0])
        swing = -np.radians(arm_swing_deg) * np.cos(_TAU * phases[side])
        elbow = shoulder + figure.UPPER_ARM * height_m * _hanging(swing)
        paths |= {
            f"{side}_hip": hip,
            f"{side}_knee": _knee(hip, paths[f"{side}_ankle"], height_m),
            f"{side}_shoulder": shoulder,
            f"{side}_elbow": elbow,
            f"{side}_wrist": elbow + figure.FOREARM * height_m * _hanging(1.5 * swing + 0.4),
        }
    scales = dict.fromkeys(("elbow", "wrist"), left_arm_scale)
    for part, scale in (scales | dict.fromkeys(("knee", "ankle", "heel", "toe"), left_leg_scale)).items():
        relative = paths[f"left_{part}"] - pelvis
        paths[f"left_{part}"] += (scale - 1) * (relative - relative[n:].mean(axis=0))

    speed = 0.0 if treadmill else stride_length_m / stride_time_s
    travel = np.outer(speed * times, [0, 0, 1])
    curvature = np.radians(turn_deg_s) / speed if speed else 0.0
    paths = {joint: _bent(path[:n] + travel, curvature) for joint, path in paths.items()}
    events = [
        (time, side, kind)
        for side, start in (("left", 0.25), ("right", 0.75))
        for kind, delay in (("strike", 0.0), ("off", stance))
        for time in (np.arange(-2, duration_s / stride_time_s + 1) + start + delay) * stride_time_s
        if 0 <= time <= times[-1]
    ]
    return figure.recorded(paths, rate, "synthetic walk", noise_m, random_state, events)


def _hanging(angle: Array) -> Array:
    """Unit vectors that point down, swung forwards by `angle`."""
    return np.column_stack([np.zeros_like(angle), -np.cos(angle), np.sin(angle)])


def _eased(share: Array) -> Array:
    share = np.clip(share, 0, 1)
    return share**2 * (3 - 2 * share)


def _foot(phase: Array, stance: float, stride_m: float, height_m: float) -> dict[str, Array]:
    """A rigid foot that lands on its heel and leaves from its toe, seen from above the moving pelvis."""
    swing = np.clip((phase - stance) / (1 - stance), 0, 1)
    # Like a real foot, it is still moving a little as it leaves the ground and as it lands.
    ahead = stride_m * (0.37 * stance - phase + 0.7 * _eased(swing**0.85) + 0.3 * swing)
    vigour = min(stride_m / (0.7 * height_m), 1)  # short steps are low and flat-footed
    flat = np.column_stack([np.zeros_like(phase), 0.02 * vigour * height_m * np.sin(np.pi * swing), ahead])
    landing, push = 1 - _eased(phase / 0.12), _eased((phase - 0.55 * stance) / (0.45 * stance + 0.06))
    pitch = vigour * np.radians(
        15 * landing - 55 * push + 70 * _eased((phase - stance - 0.06) / (0.94 - stance))
    )
    pivot = np.where(pitch > 0, -figure.HEEL_BEHIND, figure.TOE_AHEAD) * height_m
    along, up = _hanging(pitch + np.pi / 2), _hanging(pitch + np.pi)
    sole = flat + np.outer(pivot, [0, 0, 1]) - pivot[:, None] * along
    return {
        "ankle": sole + figure.ANKLE_HEIGHT * height_m * up,
        "heel": sole - figure.HEEL_BEHIND * height_m * along,
        "toe": sole + figure.TOE_AHEAD * height_m * along,
    }


def _knee(hip: Array, ankle: Array, height_m: float) -> Array:
    thigh, shank = figure.THIGH * height_m, figure.SHANK * height_m
    distance = np.linalg.norm(ankle - hip, axis=1, keepdims=True)
    down = (ankle - hip) / distance
    forwards = np.cross(down, [1.0, 0, 0])
    forwards /= np.linalg.norm(forwards, axis=1, keepdims=True)
    along = (distance**2 + thigh**2 - shank**2) / (2 * distance)
    knee: Array = hip + along * down + np.sqrt(np.maximum(thigh**2 - along**2, 0)) * forwards
    return knee


def _bent(path: Array, curvature: float) -> Array:
    """A straight walkway bent into a circle to the left, which keeps planted feet still."""
    if not curvature:
        return path
    x, y, z = path.T
    radius = 1 / curvature - x
    return np.column_stack(
        [1 / curvature - radius * np.cos(curvature * z), y, radius * np.sin(curvature * z)]
    )
