"""`repair`: from a Motion to its points, and back with a list of what was done."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.assemble import with_markers
from gftmocap.markers import Markers
from gftmocap.motion import Fresh, Motion, as_motion
from gftmocap.preprocess.mirroring import mirror
from gftmocap.preprocess.repairing.continuity import Mask
from gftmocap.preprocess.repairing.interpolating import gaps_of
from gftmocap.preprocess.repairing.steps import mend_paths
from gftmocap.repairs import FILLED, GAP, LEFT, Repair, RepairLog, Span
from gftmocap.skeleton import mirror_pairs
from gftmocap.vectors import length

_NUDGE_M = 1e-6


def repair(motion: Motion) -> Motion:
    """Undo swaps, remove jumps and stray frames, and fill gaps, from the lengths of the graph's edges.

    A motion that was read from markers has those repaired, and its joints made again. The frames, clock and
    joints stay. `repairs` lists what was done, and `filled` shows what rests on filled data. A gap stays
    where its fill would be a guess, and a stray first or last frame becomes empty. A repaired motion is
    returned as it is.

    Args:
        motion: The recording.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> positions = walk.positions.copy()
        >>> positions[100:120, walk.joints.index("left_knee")] += 0.2
        >>> gm.repair(walk.replace(positions=positions)).repairs[["points", "fault", "action"]]
                 points fault  action
        0  (left_knee,)  jump  filled
    """
    if as_motion(motion).repair_log.current:
        return motion
    mended, log = _mended(motion, find=True, max_gap_s=None)
    return mended.replace(repair_log=replace(log, current=True))


def repair_markers(own: Motion, repaired: Motion) -> Motion:
    """All of a file's own points, repaired so that they agree with the markers of its `repaired` joints.

    A motion may carry only the markers that its joints need.

    Args:
        own: The file, read with `own_points=True`.
        repaired: The same file, read as joints and passed through `repair`.

    Examples:
        >>> labels = ["SACR", "LASI", "LKNE", "LANK", "RASI", "RKNE", "RANK"]
        >>> positions = gm.synthetic.walk().select(gm.skeleton.LOWER_BODY_JOINTS).positions.copy()
        >>> positions[:, 0, 2] -= 0.15
        >>> positions[100:110, labels.index("LKNE")] = np.nan
        >>> _ = gm.write(gm.Motion(positions, labels, rate=100), "markers.trc")
        >>> repaired = gm.repair(gm.read("markers.trc", joints="standard"))
        >>> markers = gm.preprocess.repair_markers(gm.read("markers.trc", own_points=True), repaired)
        >>> markers.repairs[["points", "action"]]
            points  action
        0  (LKNE,)  filled
    """
    if (markers := repaired.markers) is None or own.n_frames != repaired.n_frames:
        raise MotionError(f"{repaired.name}: was not made from the markers of {own.name}.")
    positions = own.positions.copy()
    for column, label in enumerate(markers.labels):
        if label in own.joints:
            positions[:, own.joints.index(label)] = markers.positions[:, column]
    done, half = repaired.repair_log.repairs, 0.5 / own.rate
    spans = [Span(r.start_s - half, r.end_s + half, p) for r in done if r.action == FILLED for p in r.points]
    return repair(own.replace(positions=positions, repair_log=RepairLog(done, tuple(spans))))


def repair_partly(motion: Motion, *, find: bool, max_gap_s: float) -> Motion:
    """Look for faults or not, and fill exactly those gaps that last at most `max_gap_s` and touch no end."""
    if not max_gap_s >= 0:
        raise ValueError(f"max_gap_s must be a number of seconds, not {max_gap_s}.")
    if not (find or np.isnan(motion.positions[..., 0]).any()):
        return motion
    mended, log = _mended(motion, find=find, max_gap_s=max_gap_s)
    return motion if mended is motion else mended.replace(repair_log=log)


def _mended(motion: Motion, *, find: bool, max_gap_s: float | None) -> tuple[Motion, RepairLog]:
    """The motion with new positions, or itself if none changes, and its log with this repair added."""
    markers, rate = motion.markers, motion.rate
    labels, paths = (
        (markers.labels, markers.positions.copy()) if markers else (motion.joints, motion.positions.copy())
    )
    longest = None if max_gap_s is None else max_gap_s * rate + 1e-6
    findings = mend_paths(paths, _roles(markers) if markers else labels, rate, find=find, longest=longest)
    repairs = [r for r in motion.repair_log.repairs if (r.fault, r.action) != (GAP, LEFT)]
    spans = list(motion.repair_log.filled)
    filled = np.zeros(paths.shape[:2], dtype=bool)
    for start, stop, points, fault, action, error in findings:
        filled[start:stop, points] |= action == FILLED
        repairs.append(
            Repair(
                start / rate,
                (stop - 1) / rate,
                tuple(sorted(labels[p] for p in points)),
                fault,
                action,
                error,
            )
        )
    if count := sum((f.fault, f.action) != (GAP, LEFT) for f in findings):
        if markers:
            mended = _remade(motion, replace(markers, positions=paths))
            filled = _resting_on(mended, filled)
        else:
            mended = motion.replace(positions=Fresh(paths), signals=motion.signals)
        # Rounding in a fill must not give a flat or pinned recording a depth or a path.
        lacks = motion.stated_lacks | (motion.lacks & {"depth", "travel"})
        motion = mended.replace(lacks=lacks, step=f"{count} {'fault' if count == 1 else 'faults'} repaired")
        for start, stop, column in np.transpose(gaps_of(filled)).tolist():
            spans.append(Span((start - 0.5) / rate, (stop - 0.5) / rate, motion.joints[column]))
    return motion, RepairLog(tuple(sorted(repairs)), tuple(spans))


def _roles(markers: Markers) -> tuple[str, ...]:
    """Names by which twins and bones can be told, whatever the laboratory's labels."""
    names = list(markers.labels)
    for pair in mirror_pairs(markers.landmarks):
        columns = [column for landmark in pair for column in markers.landmarks[landmark]]
        roles = [landmark.removesuffix("_centre") for landmark in pair]
        if len(columns) == 2 and set(roles).isdisjoint(names):
            names[columns[0]], names[columns[1]] = roles
    return tuple(names)


def _remade(motion: Motion, markers: Markers) -> Motion:
    """The motion with joints made of these markers, on the file's own sides, as a recipe may prefer one."""
    if not markers.mirrored:
        return with_markers(motion, markers)
    own = mirror(motion.replace(markers=markers))
    return mirror(with_markers(own, own.markers or markers)).replace(steps=motion.steps)


def _resting_on(motion: Motion, filled: Mask) -> Mask:
    """Which joints rest on these of the motion's markers: those that follow when they are nudged."""
    if motion.markers is None or not filled.any():
        return filled[:, :0]
    nudged = motion.markers.positions.copy()
    nudged[filled] += _NUDGE_M * np.array([0.0, 1.0, 1.0])
    moved = length(_remade(motion, replace(motion.markers, positions=nudged)).positions - motion.positions)
    return np.asarray((moved > _NUDGE_M / 4) & filled.any(axis=1, keepdims=True))
