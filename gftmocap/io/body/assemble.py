"""From a file's own points to a Motion: joints, in metres, right-handed, y up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.pictures import as_picture
from gftmocap.io.body.placement import find_placement
from gftmocap.io.body.posture import Body
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.limits import exceeds
from gftmocap.io.markers.centres import joint_centres
from gftmocap.io.markers.checks import checked_joints
from gftmocap.io.markers.exchanges import exchanged_back
from gftmocap.io.markers.labels import names_a_limb
from gftmocap.io.markers.landmarks import Landmarks, Point, find_landmarks, rough_body
from gftmocap.markers import Markers
from gftmocap.motion import Array, Fresh, Motion
from gftmocap.signals import Signals
from gftmocap.skeleton import EXTRA_JOINTS, STANDARD_JOINTS

_FARTHEST_M = 1e5
_BODY_SPAN_M = 4.0
_CENTRED_M = 0.01
_OWN_POINTS = "The file holds a recording's own points, as they were written. --joints standard makes joints."


def to_motion(capture: Capture, options: ReadOptions) -> Motion:
    """Make a Motion of a parser's capture."""
    if capture.certain and capture.joints is None:  # a file that was written from a Motion
        advice = [_OWN_POINTS] * (not options.own_points and _are_markers(capture.labels, options))
        labels = {label: label for label in capture.labels}
        return _motion(capture, labels, capture.points, [*capture.assumptions, *advice])
    markers = None
    with np.errstate(over="ignore", invalid="ignore"):  # a damaged file may hold any number
        points, body, exchanges = _body(capture, options)
        if capture.joints is None and (picture := as_picture(capture, body, options)):
            capture = picture
            points, body, exchanges = _body(capture, options)
        placement = find_placement(capture, body, options)
        notes = [*capture.assumptions, *exchanges, *placement.notes]
        lacks = capture.lacks - {"scale"} | ({"scale"} if placement.unscaled else set())
        if options.own_points:
            sources = dict(zip(_distinct(capture.labels), capture.labels, strict=True))
            positions = placement.apply(capture.points)
        elif capture.joints is None:
            markers = _markers(capture, points, placement.apply(capture.points))
            landmarks = {name: p._replace(path=markers.landmark(name)) for name, p in points.items()}
            joints, missing = checked_joints(capture, options, landmarks, joint_centres(landmarks))
            notes += missing
            sources, positions = _stacked(capture, joints)
        else:
            sources, positions = _stacked(capture, points)
            positions = placement.apply(positions)
        notes += _settled(positions, lacks, whole_body=not options.own_points)
    seen = np.asarray(~np.isnan(positions[..., 0]).all(axis=0))
    if not seen.any():
        raise MotionError(f"{capture.name}: no point is seen in any frame.")
    if not seen.all():
        sources, positions = dict(compress(sources.items(), seen.tolist())), positions[:, seen]
    turn = placement.apply(np.eye(3)).T / placement.metres_per_unit
    signals = {name: s.turned(turn, placement.metres_per_unit) for name, s in capture.signals.items()}
    if "pelvis" in sources and _stays_at_origin(positions[:, list(sources).index("pelvis")]):
        lacks |= {"travel"}
        notes.append("The points are measured from the hips, so they do not show where the person goes.")
    return _motion(replace(capture, lacks=lacks), sources, positions, notes, markers, signals)


def with_joints(motion: Motion, options: ReadOptions) -> Motion:
    """A motion that was stored as its own points, with the joints that they make. Any other as it is."""
    if not _are_markers(motion.joints, options):
        return motion
    capture = Capture(
        name=motion.name,
        format=motion.format,
        points=motion.positions,
        labels=motion.joints,
        rate=motion.rate,
        metres_per_unit=1.0,
        up="+y",
        lacks=motion.stated_lacks,
        events=motion.annotations,
        signals=motion.signals,
        assumptions=tuple(note for note in motion.assumptions if note != _OWN_POINTS),
    )
    return to_motion(capture, replace(options, up="+y", unit="m", metres_per_unit=1.0)).replace(
        lacks=motion.stated_lacks, steps=motion.steps
    )


def _are_markers(labels: Sequence[str], options: ReadOptions) -> bool:
    is_made = any(label in STANDARD_JOINTS for label in labels if label.endswith(("knee", "elbow")))
    return not is_made and names_a_limb(labels, options)


def _body(capture: Capture, options: ReadOptions) -> tuple[dict[str, Point], Body, list[str]]:
    """The landmarks or named joints, a rough body of them, and notes on labels that were exchanged."""
    if capture.joints is None:
        landmarks, notes = find_landmarks(capture, options), list[str]()
        if not (capture.keypoints or options.own_points or "depth" in capture.lacks):  # placed by hand, in 3D
            landmarks, notes = exchanged_back(landmarks)
        return landmarks, rough_body(landmarks), notes
    joints = _named_joints(capture)
    return joints, {joint: point.path for joint, point in joints.items()}, []


def _stays_at_origin(pelvis: Array) -> bool:
    return len(pelvis) > 1 and not (np.abs(pelvis) > _CENTRED_M).any()


def _settled(positions: Array, lacks: frozenset[str], *, whole_body: bool) -> list[str]:
    """Keep a flat body flat and drop its strays, in place. In a picture, whoever comes near is a giant."""
    if "depth" in lacks:
        positions[..., 2] = positions[..., 0] - positions[..., 0]
    return _drop_strays(positions, whole_body=whole_body and "depth" not in lacks)


def with_markers(motion: Motion, markers: Markers) -> Motion:
    """The motion with these markers, and its joints made of them again. A file's own centres stay in use."""
    landmarks = {}
    for name, columns in markers.landmarks.items():
        source = "midpoint of " * (len(columns) > 1) + ", ".join(markers.labels[c] for c in columns)
        in_use = name.endswith("_centre") and motion.joint_sources.get(name.removesuffix("_centre")) == source
        if (point := Point(markers.landmark(name), source, in_use or name in markers.custom)).coverage:
            landmarks[name] = point
    made = joint_centres(landmarks).joints
    positions, sources = motion.positions.copy(), dict(motion.joint_sources)
    for column, joint in enumerate(motion.joints):
        if joint in made:
            positions[:, column], sources[joint] = made[joint].path, made[joint].source
    _settled(positions, motion.stated_lacks, whole_body=True)
    return motion.replace(positions=positions, joint_sources=sources, markers=markers, signals=motion.signals)


def _markers(capture: Capture, landmarks: Landmarks, positions: Array) -> Markers:
    """The file's points, placed, and which of them each landmark is."""
    _drop_strays(positions, whole_body=False)
    return Markers(
        positions,
        tuple(_distinct(capture.labels)),
        {name: _columns(capture, point) for name, point in landmarks.items()},
        frozenset(name for name, point in landmarks.items() if point.custom),
    )


def _columns(capture: Capture, landmark: Point) -> tuple[int, ...]:
    labels = capture.labels
    if labels.count(landmark.source) == 1:
        return (labels.index(landmark.source),)
    for column in (i for i, label in enumerate(labels) if label == landmark.source):
        if np.array_equal(capture.points[:, column], landmark.path, equal_nan=True):
            return (column,)
    listed = f", {landmark.source.removeprefix('midpoint of ')}, "
    return tuple(labels.index(label) for label in dict.fromkeys(labels) if f", {label}, " in listed)


def _motion(
    capture: Capture,
    sources: dict[str, str],
    positions: Array,
    notes: Iterable[str],
    markers: Markers | None = None,
    signals: Signals | None = None,
) -> Motion:
    return Motion(
        Fresh(positions),
        sources,
        capture.rate,
        events=capture.events,
        name=capture.name,
        format=capture.format,
        assumptions=notes,
        joint_sources=sources,
        lacks=capture.lacks,
        markers=markers,
        signals=signals,
    )


def _named_joints(capture: Capture) -> dict[str, Point]:
    columns = {label: i for i, label in reversed(list(enumerate(capture.labels)))}
    named = {
        j: Point(capture.points[:, columns[k]], k) for j, k in (capture.joints or {}).items() if k in columns
    }
    return {joint: point for joint, point in named.items() if point.coverage}


def _stacked(capture: Capture, joints: dict[str, Point]) -> tuple[dict[str, str], Array]:
    """Each joint's source, and all of their paths, in the order that a Motion has them."""
    names = [joint for joint in (*STANDARD_JOINTS, *EXTRA_JOINTS) if joint in joints]
    if not names:
        raise MotionError(f"{capture.name}: no joint is seen in any frame.")
    paths = np.array([joints[name].path.T for name in names])  # each coordinate in one piece
    return {name: joints[name].source for name in names}, paths.transpose(2, 0, 1)


def _distinct(labels: Iterable[str]) -> list[str]:
    """The labels, with "#2" after the second of a name, and so on."""
    counts: Counter[str] = Counter()
    names = []
    for label in labels:
        name = label
        while counts[name]:
            counts[label] += 1
            name = f"{label}#{counts[label]}"
        counts[name] += 1
        names.append(name)
    return names


def _drop_strays(positions: Array, *, whole_body: bool) -> list[str]:
    """Turn positions that no body can have into gaps, in place, and say how many there were."""
    if whole_body:
        by_joint = np.ascontiguousarray(positions.transpose(1, 2, 0))
        low, high = np.fmin.reduce(by_joint), np.fmax.reduce(by_joint)
        torn = (high - low > _BODY_SPAN_M).any(axis=0)
        if not (torn.any() or exceeds(high, _FARTHEST_M)):
            return []
    elif not exceeds(positions, _FARTHEST_M):
        return []
    stray = np.abs(positions) > _FARTHEST_M
    if whole_body:
        ranked = np.sort(positions[torn], axis=1)  # gaps come last
        middle = np.take_along_axis(ranked, np.isfinite(ranked).sum(axis=1, keepdims=True) // 2, axis=1)
        stray[torn] |= np.abs(positions[torn] - middle) > _BODY_SPAN_M / 2
    if not (lost := stray.any(axis=2)).any():
        return []
    positions[lost] = np.nan
    return [f"{lost.sum()} positions lay metres away from the body, and were read as gaps."]
