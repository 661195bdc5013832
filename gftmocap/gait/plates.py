"""Clean contacts on force plates: one foot stands within the plate, and the other does not touch it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gftmocap.gait.annotations import distinct, plates_late_s
from gftmocap.gait.events import Steps
from gftmocap.motion import Array, Event, Motion, runs
from gftmocap.preprocess import lowpass_array
from gftmocap.signals import Signal
from gftmocap.skeleton import SIDES
from gftmocap.vectors import UP, Mask, across, cross, dot, length, quantile, unit

THRESHOLD_N = 20.0
_LOADED_N = 100.0  # less than a toddler weighs
_NOISY_CUTOFF_HZ = 40.0  # 15 Hz would make strikes 12 ms early
# The parts of a sole that bear load, in leg lengths ahead of the ankle and beside the foot's line.
_SOLE = np.array([[-0.03, 0.0], [0.15, 0.03], [0.15, -0.03], [0.2, 0.0]])
_STANDING = 0.25  # of a swinging foot's speed
_OVERLAP = 0.6  # of the time in which a foot stands or its plate is loaded; it is about 0.85 in walking
_BRIEF_S = 0.1


class Contact(NamedTuple):
    """One foot's stance on a plate. A time is NaN if the recording's end cuts it off.

    Attributes:
        force: The ground's reaction, less what the unloaded plate reads.
        lingers: Whether the load lasts into the foot's full swing, as under the edge of the other foot.
    """

    side: str
    strike: float
    off: float
    plate: str
    force: Signal
    lingers: bool

    @property
    def events(self) -> list[Event]:
        """Its strike and its off."""
        times = {"strike": self.strike, "off": self.off}
        return [Event(time, self.side, kind) for kind, time in times.items() if not np.isnan(time)]


def clean_contacts(motion: Motion, steps: Steps, leg: float) -> tuple[list[Contact], list[str]]:
    """Those of `find_contacts` that do not linger; none if the plates' clock is not the markers'."""
    contacts, notes = find_contacts(motion, steps.ground.velocity, leg)
    if late_s := plates_late_s(contact_events(contacts), steps.events, steps.swing_s):
        when = f"{abs(late_s):.2f} s {'after' if late_s > 0 else 'before'} the movement"
        return [], [*notes, f"The force plates were passed over: their contacts come {when}."]
    return [contact for contact in contacts if not contact.lingers], notes


def contact_events(contacts: Sequence[Contact]) -> list[Event]:
    """Their strikes and offs, in time order."""
    return distinct([event for contact in contacts for event in contact.events])


def find_contacts(motion: Motion, ground: Array, leg: float) -> tuple[list[Contact], list[str]]:
    """One foot's contacts, in time order, and a note on the plates that are broken.

    `ground` is its velocity under each foot, (frames, 2, 3), and `leg` the length of a leg.
    """
    plates = [name.removesuffix("_corners") for name in motion.signals if name.endswith("_corners")]
    if not plates or motion.n_frames < 2:
        return [], []
    soles = _soles(motion, leg)
    speeds = length(np.gradient(soles.mean(axis=2), 1 / motion.rate, axis=0) - ground)
    top = quantile(speeds, 0.95)
    stands, swings, hidden = speeds <= _STANDING * top, speeds > (1 - _STANDING) * top, np.isnan(speeds)
    contacts, broken, times = [], [], motion.times
    for plate in plates:
        depths = _depths(soles, motion.signals[f"{plate}_corners"].values[0])
        touches = stands & (depths > 0).any(axis=2)
        if not touches.any():
            continue
        force = _zeroed(motion.signals[f"{plate}_force"], times, ~(touches[:, 0] | touches[:, 1]))
        load = force.at(times)[:, 1]
        within = (stands & (depths > 0).all(axis=2)).any(axis=1)
        empty = (depths < -leg * _SOLE.max()).all(axis=(1, 2))
        amiss = np.sum(within & (load < THRESHOLD_N) | empty & (load > _LOADED_N))
        if amiss > max((1 - _OVERLAP) / 2 * within.sum(), _BRIEF_S * motion.rate):
            broken.append(plate.removeprefix("plate"))
            continue
        for strike, off in _loads(force):
            first, last = np.searchsorted(times, [np.fmax(strike, 0), np.fmin(off, times[-1] + 1)])
            near = slice(max(2 * first - last, 0), 2 * last - first)  # a longer stand overlaps too little
            during = ~(times[near] < strike) & ~(times[near] > off)
            for side in range(2):
                stance = _stance(stands[near, side] | hidden[near, side], during) & ~hidden[near, side]
                if (
                    np.sum(stance & during) > _OVERLAP * np.sum(stance | during)
                    and np.median(depths[near][stance, side], axis=0).min() > 0
                    and not touches[near][during, 1 - side].any()
                    and hidden[near][during, 1 - side].mean() < _OVERLAP
                ):
                    lingers = bool(swings[near][during, side].any())
                    contacts.append(Contact(SIDES[side], strike, off, plate, force, lingers))
    note = f"Force plate {', '.join(broken)} was passed over: its load does not follow the feet on it."
    return sorted(contacts, key=lambda contact: contact.events[0]), [note] * bool(broken)


def _soles(motion: Motion, leg: float) -> Array:
    """(frames, sides, points, 3). A foot without a toe points the way that the hips face."""
    hips = motion.joint("left_hip") - motion.joint("right_hip")
    soles = []
    for side in SIDES:
        ankle, ahead = motion.joint(f"{side}_ankle"), unit(cross(hips, UP))
        if f"{side}_toe" in motion.joints:
            along = motion.joint(f"{side}_toe") - ankle
            ahead = np.where(np.isnan(along), ahead, unit(along))
        axes = np.stack([ahead, unit(cross(UP, ahead))], axis=1)
        soles.append(ankle[:, None] + leg * _SOLE @ axes)
    return np.stack(soles, axis=1)


def _depths(points: Array, corners: Array) -> Array:
    """How far inside a plate's nearest edge each point lies; negative outside."""
    edges = unit(np.roll(corners, -1, axis=0) - corners)
    inwards = unit(across(corners.mean(axis=0) - corners, edges))
    return np.asarray((points @ inwards.T - dot(corners, inwards)).min(axis=-1))


def _zeroed(force: Signal, times: Array, free: Mask) -> Signal:
    """The reaction, less its unloaded median; low-passed only if its noise reaches the threshold.

    The frames that are `free` of standing feet give a first median, and the loads found with it a second.
    """
    unloaded, values = np.interp(force.times, times, free) > 0.5, force.values
    if not unloaded.any():
        return replace(force, values=values * np.sign(values[:, 1].sum()))
    values = values - np.median(values[unloaded], axis=0)
    values *= np.sign(np.sum(values[:, 1] ** 3))
    if quantile(-values[unloaded, 1], 0.99) > THRESHOLD_N:  # below zero there is only noise
        values = lowpass_array(values[:, None], force.rate, cutoff_hz=_NOISY_CUTOFF_HZ)[:, 0]
    return replace(force, values=values - np.median(values[values[:, 1] < THRESHOLD_N], axis=0))


def _loads(force: Signal) -> Iterator[tuple[float, float]]:
    """When the vertical force passes the threshold on its way to a body's load, and back."""
    vertical = np.concatenate([[np.nan], force.values[:, 1], [np.nan]]) - THRESHOLD_N

    def crossing(after: int) -> float:
        share = vertical[after - 1] / (vertical[after - 1] - vertical[after])
        return float(force.start_s + (after - 2 + share) / force.rate)

    loads = [run for run in runs(vertical > 0) if vertical[slice(*run)].max() > _LOADED_N]
    # A load that is back at once was not lifted: the signal dropped out.
    apart = [later[0] - earlier[1] > _BRIEF_S / 2 * force.rate for earlier, later in pairwise(loads)]
    for (start, stop), before, after in zip(loads, [True, *apart], [*apart, True], strict=False):
        if before and after and stop - start < len(force.values):
            yield crossing(start), crossing(stop)


def _stance(stands: Mask, during: Mask) -> Mask:
    """The whole of each stand that reaches into these frames."""
    number = np.cumsum(~stands)
    return stands & np.isin(number, number[stands & during])
