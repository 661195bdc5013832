"""Faults of a known kind and size, put into a good recording to test a measure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import body_size, pelvis_path, sample_at
from gftmocap.preprocess.standard_body import HIP_LINE, SHOULDER_LINE, SPINE, segment_operator
from gftmocap.skeleton import LIMBS, SIDES, bones, limb_of
from gftmocap.vectors import axes_of, cross, dot, turned, unit

ARMS_AND_LEGS = tuple(limb for limb in LIMBS if limb != "trunk")
_LEANS = {"forwards": (1, 0), "backwards": (-1, 0), "left": (0, -1), "right": (0, 1)}


def perturb(
    motion: Motion,
    *,
    limbs: str | Iterable[str] = ARMS_AND_LEGS,
    sigma: float = 0.0,
    less_range: float = 0.0,
    slower: float = 0.0,
    lean_deg: float = 0.0,
    lean_towards: str = "forwards",
    random_state: int | np.random.Generator = 0,
) -> Motion:
    """A copy of a motion with faults. All but the noise keep the lengths of the bones, and gaps stay gaps.

    Args:
        motion: One repetition, which starts at rest.
        limbs: Where `sigma`, `less_range` and `slower` act: "left_arm", "legs", "left" and the like.
            Shoulders and hips stay with the trunk.
        sigma: Çeliktutan's white noise on each coordinate, in body sizes.
        less_range: The share, 0 to 1, by which every bone turns less from its first direction.
        slower: The share by which the limbs take longer to get halfway; then they catch up. Under 1.
        lean_deg: A lean of the whole upper body about the hips, throughout.
        lean_towards: "forwards", "backwards", "left" or "right".
        random_state: The seed of the noise.

    Examples:
        >>> squat = gm.synthetic.exercise("squat")
        >>> leaning = gm.perturb(squat, lean_deg=10, lean_towards="left")
        >>> print(gm.assess(leaning, squat).per_limb.idxmax())
        trunk
    """
    if not (0 <= sigma < np.inf and 0 <= less_range <= 1 and 0 <= slower < 1 and abs(lean_deg) <= 180):
        raise MotionError(
            "perturb needs sigma of at least 0, less_range from 0 to 1, slower from 0 to under 1 and "
            f"lean_deg within ±180, not {sigma}, {less_range}, {slower} and {lean_deg}."
        )
    if lean_towards not in _LEANS:
        raise MotionError(f"lean_towards must be one of {', '.join(_LEANS)}, not {lean_towards!r}.")
    chosen = _limbs(limbs)
    links = [
        (parent, child)
        for parent, child in bones(motion.joints)
        if limb_of(child) in chosen and limb_of(parent) == limb_of(child)
    ]
    if (sigma or less_range or slower) and not links:
        raise MotionError(f"{motion.name}: has no bone of the {' or '.join(chosen)} to perturb.")
    positions = motion.positions.copy()
    if less_range or slower:
        _restrain(motion, positions, links, less_range, slower)
    if lean_deg:
        _lean(motion, positions, np.radians(lean_deg), _LEANS[lean_towards])
    if sigma:
        columns = motion.indices(child for _, child in links)
        noise = np.random.default_rng(random_state).normal(size=(motion.n_frames, len(columns), 3))
        positions[:, columns] += sigma * body_size(motion) * noise
    sizes = {"sigma": sigma, "less_range": less_range, "slower": slower, "lean_deg": lean_deg}
    said = ", ".join(f"{key} {value:g}" for key, value in sizes.items() if value)
    return motion.replace(
        positions=positions, step=f"perturbed ({said or 'by nothing'}; {', '.join(chosen)})"
    )


def _limbs(names: str | Iterable[str]) -> list[str]:
    chosen = []
    for name in [names] if isinstance(names, str) else names:
        if name not in (known := (*ARMS_AND_LEGS, "arms", "legs", *SIDES)):
            raise MotionError(f"No limb {name!r} to perturb. Choose from {', '.join(known)}.")
        chosen += [limb for limb in ARMS_AND_LEGS if name.removesuffix("s") in limb]
    return chosen


def _body_axes(motion: Motion, limb: str | None) -> Array:
    """The axes (frames, 3, 3) in which a limb moves: the trunk's for an arm, else the room's."""
    operator = segment_operator(motion.joints)[[SPINE, SHOULDER_LINE]]
    if not (limb or "").endswith("arm") or not operator.any(axis=1).all():
        return np.broadcast_to(np.eye(3), (motion.n_frames, 3, 3))
    spine, across = (row[row != 0] @ motion.positions[:, row != 0] for row in operator)
    return axes_of(unit(spine), across)


def _restrain(
    motion: Motion, positions: Array, links: Sequence[tuple[str, str]], less_range: float, slower: float
) -> None:
    last = motion.n_frames - 1
    frames = np.interp(np.arange(last + 1), [0, (1 + slower) * last / 2, last], [0, last / 2, last])
    for parent, child in links:
        axes = _body_axes(motion, limb_of(child))
        bone = np.einsum("fij,fj->fi", axes, motion.joint(child) - motion.joint(parent))
        now = unit(sample_at(bone, frames))
        first = now[np.isnan(now[:, 0]).argmin()]
        angle = np.arccos(np.clip(now @ first, -1, 1))[:, None]
        new = turned(now, unit(cross(now, first)), less_range * angle) * np.sqrt(dot(bone, bone))[:, None]
        start, end = motion.indices([parent, child])
        positions[:, end] = positions[:, start] + np.einsum("fij,fi->fj", axes, new)


def _lean(motion: Motion, positions: Array, angle: float, towards: tuple[int, int]) -> None:
    upper = [i for i, joint in enumerate(motion.joints) if joint != "pelvis" and _above_hips(joint)]
    hips = segment_operator(motion.joints)[HIP_LINE]
    if not upper or not hips.any():
        raise MotionError(f"{motion.name}: a lean needs both hips and joints above them.")
    left = np.nansum(hips[hips != 0] @ motion.positions[:, hips != 0], axis=0)
    axis = np.asarray(towards, dtype=np.float64) @ axes_of(np.array([0.0, 1.0, 0.0]), left)[[0, 2]]
    pivot = pelvis_path(motion.select(["left_hip", "right_hip"]))[:, None]
    positions[:, upper] = pivot + turned(positions[:, upper] - pivot, axis, angle)


def _above_hips(joint: str) -> bool:
    limb = limb_of(joint)
    return limb is not None and not limb.endswith("leg")
