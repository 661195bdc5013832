"""Ground reaction forces over the cycles whose stance is a clean contact."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.gait.annotations import SAME_S
from gftmocap.gait.cycles import PHASE, Cycles, blank
from gftmocap.gait.plates import Contact
from gftmocap.gait.spatiotemporal import GRAVITY
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import pelvis_path, sample_at
from gftmocap.skeleton import SIDES
from gftmocap.vectors import unit


def force_curves(motion: Motion, cycles: Cycles, contacts: Sequence[Contact]) -> dict[str, Array]:
    """The upward and the forward force in body weights, (cycles, 101); NaN without a clean contact.

    Files seldom state a mass. But while one foot stands alone, its force is the weight times 1 + a / g, where
    the pelvis shows the acceleration a.
    """
    curves = dict.fromkeys(("vertical_force_bw", "forward_force_bw"), blank(len(cycles.side)))
    if not contacts:
        return curves
    upward, forward = (curves := {key: values.copy() for key, values in curves.items()}).values()
    pelvis, impulse, lift = pelvis_path(motion), 0.0, 0.0
    velocity = np.gradient(pelvis, 1 / motion.rate, axis=0)
    over_feet = {side: pelvis - motion.joint(f"{side}_ankle") for side in SIDES}
    for contact in contacts:
        own = (cycles.side == SIDES.index(contact.side)) & (np.abs(cycles.start - contact.strike) < SAME_S)
        if not own.any() or np.isnan(contact.off):
            continue
        row = int(own.argmax())
        times = cycles.start[row] + PHASE * (cycles.end[row] - cycles.start[row])
        stands = (times >= contact.strike) & (times <= contact.off)
        force = np.where(stands[:, None], contact.force.at(times), 0)
        over_foot = sample_at(over_feet[contact.side], times[stands] * motion.rate)
        way = unit((over_foot[-1] - over_foot[0]) * [1, 0, 1]) * (-1 if cycles.backward[row] else 1)
        upward[row] = force[:, 1]
        # The force points from the foot to the body. Some files have its level part reversed, or turned.
        with np.errstate(invalid="ignore"):
            fit = np.corrcoef(over_foot @ way, force[stands] @ way)[0, 1]
        forward[row] = force @ way * (np.sign(fit) if abs(fit) > 0.5 else np.nan)

        alone = np.linspace(
            max(cycles.other_off[row], contact.strike), min(cycles.other_strike[row], contact.off)
        )
        rise = sample_at(velocity, alone[[0, -1]] * motion.rate)[:, 1]
        impulse += np.ptp(alone) * contact.force.at(alone)[:, 1].mean()
        lift += np.ptp(alone) + (rise[1] - rise[0]) / GRAVITY
    weight = impulse / lift if impulse > 0 < lift else np.nan
    return {key: newtons / weight for key, newtons in curves.items()}
