"""A static trial's landmarks, carried into a moving trial by the markers that both have."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.sizes import distance
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.markers.landmarks import find_landmarks
from gftmocap.io.markers.skin import skin_points
from gftmocap.markers import Markers
from gftmocap.motion import Array, Motion
from gftmocap.signals import Signal
from gftmocap.skeleton import SIDES
from gftmocap.vectors import dot, length, quantile, unit

# Each segment's ends, and the landmarks on it. They are placed in this order.
_SEGMENTS = {
    "thigh": (("hip", "knee"), ("knee_lateral", "knee_medial", "thigh_wand")),
    "shank": (("knee", "ankle"), ("ankle_lateral", "ankle_medial", "shank_wand")),
    "foot": (("heel", "toe"), ("heel", "toe", "toe_medial", "toe_lateral")),
}
_PELVIS = ("sacrum", *(f"{side}_{part}" for side, part in product(SIDES, ("asis", "psis"))))
_STILL_S = 0.25
_REACH_M = 0.2  # from a segment's line to its markers
_SLIP_M = 0.02  # how far skin markers of one segment move against each other
_THIN_M = 0.005  # markers so near one line do not show the turn about it
_FLAT_DEG = (-7.0, 20.0)  # a toe's marker may sit well above the heel's; far below it, the heel is raised


def calibrated(walk: Capture, standing: Motion, options: ReadOptions) -> Capture:
    """The capture with the landmarks that only `standing` has, and with the pitch of the standing feet.

    Both must hold all of their files' points.
    """
    if standing.markers is None or walk.joints is not None:
        raise MotionError(
            f"{walk.name}: a static trial calibrates skin markers, which "
            f"{'this file' if walk.joints else standing.name} lacks. Leave the static trial out."
        )
    still = _still(standing.markers, standing.rate)
    rest = {name: path[0] for name, path in skin_points(still).paths.items()}
    seen = {label: walk.points[:, i] for i, label in enumerate(walk.labels)}
    shared = {
        label: still.positions[0, i]
        for i, label in enumerate(still.labels)
        if walk.labels.count(label) == 1 and not np.isnan(seen[label] + still.positions[0, i]).all()
    }
    if len(shared) < 3:
        raise MotionError(f"{walk.name}: has no markers in common with its static trial, {standing.name}.")
    scale = _metres_per_unit(shared, seen)
    moving = {label: scale * seen[label] for label in shared}
    label_of = {
        name: still.labels[columns[0]] for name, columns in still.landmarks.items() if not columns[1:]
    }
    present = find_landmarks(walk, options).keys()

    added: dict[str, Array] = {}
    misfits = []
    for segment, (members, carriers) in _segments(rest, shared, label_of).items():
        pairs = [(shared[label], moving[label]) for label in carriers]
        side, _, part = segment.partition("_")
        if len(pairs) < 3 and part:  # the joint above is the third point
            above = f"{side}_{_SEGMENTS[part][0][0] if part != 'foot' else 'ankle'}"
            paths = _skin_paths(moving | added, label_of)
            pairs += [(rest[above], paths[above])] if above in paths and above in rest else []
        if len(pairs) < 3:
            continue
        at_rest, paths_of = _rigid(pairs)
        misfits.append(_strain(at_rest, paths_of).max())
        # Landmarks alone move too much on the skin to stand in for a lost one. They only carry the medial.
        on_cluster = not set(carriers) <= set(label_of.values())
        for name in (name for name in members if on_cluster or name.endswith("medial")):
            if name in label_of and name not in present and misfits[-1] <= _SLIP_M:
                added[label_of[name]] = _carried(rest[name], at_rest, paths_of)
    if misfits and np.median(misfits) > _SLIP_M:
        raise MotionError(
            f"{walk.name}: its markers lie {1000 * np.median(misfits):.0f} mm from where they are in "
            f"{standing.name}. Give the static trial of the same person and session."
        )

    added = {label: path / scale for label, path in added.items() if not np.isnan(path).all()}
    kept = [i for i, label in enumerate(walk.labels) if label not in added]
    pitches, notes = _foot_pitches(rest, standing.name)
    return replace(
        walk,
        points=np.stack([*(walk.points[:, i] for i in kept), *added.values()], axis=1),
        labels=(*(walk.labels[i] for i in kept), *added),
        signals={**walk.signals, **pitches},
        assumptions=(
            *walk.assumptions,
            *[f"The static trial placed {', '.join(added)}."] * bool(added),
            *notes,
        ),
    )


def _still(markers: Markers, rate: float) -> Markers:
    """One frame: the median of a moment in which the most landmarks are seen."""
    columns = sorted({column for columns in markers.landmarks.values() for column in columns})
    counts = np.isfinite(markers.positions[:, columns, 0]).sum(axis=1)
    best = np.flatnonzero(counts == counts.max())
    near = best[np.abs(best - best[len(best) // 2]) <= _STILL_S * rate]
    return replace(markers, positions=_medians(markers.positions[near])[None])


def _medians(values: Array) -> Array:
    """Along the first axis, of what is not NaN."""
    middle = np.isfinite(values).sum(axis=0, keepdims=True) // 2
    return np.asarray(np.take_along_axis(np.sort(values, axis=0), middle, axis=0)[0])


def _metres_per_unit(rest: dict[str, Array], paths: dict[str, Array]) -> float:
    """The unit of the moving trial, by the distances between neighbouring markers."""
    labels, points = list(rest), np.array(list(rest.values()))
    apart = length(points[:, None] - points)
    apart[apart == 0] = np.inf
    ratios = [
        apart[i, j] / (distance(paths[labels[i]], paths[labels[j]]) or np.nan)
        for i, j in enumerate(apart.argmin(axis=1))
    ]
    ratio = quantile(np.array(ratios))
    return min((0.001, 0.01, 0.0254, 1.0), key=lambda size: abs(np.log(ratio / size)))


def _segments(
    rest: dict[str, Array], shared: dict[str, Array], label_of: dict[str, str]
) -> dict[str, tuple[list[str], list[str]]]:
    """Each segment's landmarks, and the labels that carry them.

    Those are its own landmarks and, unless a wand or enough of them are there, the other markers nearest it.
    """
    members = {"pelvis": list(_PELVIS)}
    lines: dict[str, tuple[Array, ...]] = {}
    if spines := [rest[name] for name in _PELVIS if name in rest]:
        lines["pelvis"] = (np.mean(spines, axis=0),) * 2
    for (part, (ends, sites)), side in product(_SEGMENTS.items(), SIDES):
        members[f"{side}_{part}"] = [f"{side}_{name}" for name in sites]
        if all(f"{side}_{end}" in rest for end in ends):
            lines[f"{side}_{part}"] = tuple(rest[f"{side}_{end}"] for end in ends)
    nearest = {}
    for label in shared.keys() - label_of.values():
        gaps = {segment: _gap(shared[label], *line) for segment, line in lines.items()}
        nearest[label] = min((s for s in gaps if gaps[s] < _REACH_M), key=gaps.__getitem__, default="")
    segments = {}
    for segment, names in members.items():
        own = [name for name in names if label_of.get(name) in shared]
        enough = len(own) + any(name.endswith("wand") for name in own) >= 3
        cluster = [label for label in shared if nearest.get(label) == segment and not enough]
        segments[segment] = names, [label_of[name] for name in own] + cluster
    return segments


def _gap(point: Array, start: Array, end: Array) -> float:
    along = np.clip(dot(point - start, unit(end - start)), 0, length(end - start))
    return float(length(point - start - along * unit(end - start)))


def _skin_paths(paths: dict[str, Array], label_of: dict[str, str]) -> dict[str, Array]:
    labels = list(paths)
    columns = {name: (labels.index(label),) for name, label in label_of.items() if label in paths}
    return skin_points(Markers(np.stack(list(paths.values()), axis=1), tuple(labels), columns)).paths


def _strain(rest: Array, paths: Array) -> Array:
    """How far each pair's distance is from that at rest, at the median."""
    sample = paths[:: 1 + len(paths) // 500]
    changes = np.abs(length(sample[:, :, None] - sample[:, None]) - length(rest[:, None] - rest))
    return np.nan_to_num(_medians(changes))


def _rigid(pairs: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The points at rest and their paths, without any that do not move with the others, such as a hand's."""
    rest, paths = np.array([point for point, _ in pairs]), np.stack([path for _, path in pairs], axis=1)
    strain, kept = _strain(rest, paths), np.arange(len(rest))
    while len(kept) > 3 and (own := strain[np.ix_(kept, kept)]).max() > _SLIP_M:
        kept = np.delete(kept, own.sum(axis=0).argmax())
    return rest[kept], paths[:, kept]


def _carried(point: Array, rest: Array, paths: Array) -> Array:
    """A point's path under each frame's least-squares rigid motion of those points that are seen."""
    seen = ~np.isnan(paths[..., :1])
    weights = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    origin, centre = (weights * rest).sum(axis=1), (weights * np.nan_to_num(paths)).sum(axis=1)
    spread = (weights * (rest - origin[:, None])).swapaxes(1, 2) @ np.nan_to_num(paths - centre[:, None])
    u, sizes, vt = np.linalg.svd(spread)
    u[:, :, 2] *= np.linalg.det(u @ vt)[:, None]
    path = centre + ((point - origin)[:, None] @ u @ vt)[:, 0]
    return np.where(sizes[:, 1:2] > _THIN_M**2, path, np.nan)


def _foot_pitches(rest: dict[str, Array], name: str) -> tuple[dict[str, Signal], list[str]]:
    """How far the line from heel to toe rises in a foot that stands flat."""
    pitches, notes = {}, []
    for side in SIDES:
        if f"{side}_heel" in rest and f"{side}_toe" in rest:
            pitch = np.degrees(np.arcsin(unit(rest[f"{side}_toe"] - rest[f"{side}_heel"])[1:2]))
            if not _FLAT_DEG[0] <= pitch[0] <= _FLAT_DEG[1]:
                notes.append(f"The {side} foot does not stand flat in {name}, so it was not levelled.")
                pitch[:] = 0
            pitches[f"{side}_standing_foot_pitch"] = Signal(pitch, 0, "deg", source=name)
    return pitches, notes
