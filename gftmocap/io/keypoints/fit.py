"""Whether points make a body in the joint order that they were given."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.assemble import to_motion
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.keypoints.orders import known_orders
from gftmocap.io.kinect.proportions import WORST_MISFIT_M, body_fit
from gftmocap.io.markers.checks import WRONG_ORDER
from gftmocap.motion import Motion
from gftmocap.skeleton import STANDARD_JOINTS


def check_order(capture: Capture, motion: Motion, options: ReadOptions) -> None:
    """Refuse the motion of a capture whose named order makes no body.

    A picture foreshortens any body, so there the order stands unless another one fits twice as well.
    """
    if not (misfit := _misfit_m(motion)) > WORST_MISFIT_M:
        return
    refusal = f"{capture.name}: {WRONG_ORDER.format(capture.order)}"
    if "depth" not in motion.stated_lacks:
        raise MotionError(refusal)
    fits = {}
    for order in known_orders():
        if len(capture.labels) in order.counts and order.names[0] != capture.order:
            with suppress(MotionError):
                fits[order.names[0]] = _misfit_m(to_motion(order.labelled(capture), options))
    if better := [name for name, rival in fits.items() if 2 * rival < misfit]:
        raise MotionError(f"{refusal} They fit {better[0]}.")


def _misfit_m(motion: Motion) -> float:
    """How far the limbs are from a person's, with any joints that were left out for being too far away."""
    paths = dict(zip(motion.joints, motion.positions.swapaxes(0, 1), strict=True))
    if markers := motion.markers:
        paths |= {name.removesuffix("_centre"): markers.landmark(name) for name in markers.landmarks}
    judged, unseen = STANDARD_JOINTS[1:], np.full((motion.n_frames, 3), np.nan)  # heads differ between orders
    return body_fit(np.stack([paths.get(joint, unseen) for joint in judged], axis=1), judged).misfit_m
