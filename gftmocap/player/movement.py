"""One recording as the scene "Movement": its joints and markers, events, cycles, gaps and repairs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.gait import GaitAnalysis
from gftmocap.gait.analysis import measure_gait
from gftmocap.lacks import LACKS
from gftmocap.motion import Array, Event, Motion
from gftmocap.player import staging, timeline
from gftmocap.player.curves import recording_panels
from gftmocap.player.scene import Figure, Lane, Moment, Scene, Series
from gftmocap.player.thinning import Thinning
from gftmocap.preprocess.joints import seen_joints
from gftmocap.spectral.signals import turning
from gftmocap.vectors import length
from gftmocap.wording import number_of

_CURVES = 24  # about so many numbers a frame go to curves and the camera
_MARKER_RATE = 25.0  # markers are left out sooner than have the frames thinned below it
_LONGEST_SET_S = 300.0


def fitted(motion: Motion) -> tuple[Thinning, bool]:
    """How a recording and its modes fit on a page, and whether its markers do."""
    width = 6 * len(motion.joints) + _CURVES
    bare = Thinning.of(motion.n_frames, motion.rate, width)
    if not motion.markers:
        return bare, False
    whole = Thinning.of(motion.n_frames, motion.rate, width + 3 * len(motion.markers.labels))
    return (whole, True) if whole == bare or whole.shown_rate >= _MARKER_RATE else (bare, False)


def movement_scene(
    recorded: Motion,
    motion: Motion,
    thinning: Thinning,
    *,
    markers: bool,
    links: tuple[tuple[str, str], ...] | None = None,
    repetitions: Lane | None = None,
) -> Scene:
    """`motion` is the `recorded` one after repair. `links` are the bones of a user's own skeleton."""
    gait = _gait(motion)
    walks = bool(gait and len(gait.cycles))
    positions, rate = thinning.paths(motion.positions), thinning.shown_rate
    stage = staging.stage(
        positions,
        rate,
        unit="" if "scale" in motion.lacks else "m",
        flat=motion.flat,
        yaw=staging.WALKING_YAW if walks else staging.STANDING_YAW,
        heading=turning(motion)[:: thinning.every],
    )
    plates = [s.values[0] for name, s in motion.signals.items() if name.endswith("_corners")]
    stage = replace(stage, plates=[plate.tolist() for plate in plates if np.isfinite(plate).all()])
    body = staging.figure("Joints", motion.joints, positions, stage.size, links=links)
    figures = [replace(body, filled=Series(motion.filled[:: thinning.every].astype(float), 1))]
    if markers and motion.markers:
        labels, paths = motion.markers.labels, thinning.paths(motion.markers.positions)
        dots = staging.figure("Markers", labels, paths, stage.size, links=(), colour="marker")
        figures.append(replace(dots, style="dots", radii=[0.007] * len(labels), faces=()))
    figures += _as_recorded(recorded, motion, thinning, stage.size)

    seen = seen_joints(motion)
    missing = np.isnan(motion.positions[:, motion.indices(seen), 0])
    gaps = timeline.mask_lane("Gaps", "gap", "missing", missing, seen, motion.rate)
    lanes = timeline.event_lanes(_events(motion, gait)) + (timeline.cycle_lanes(gait) if gait else [])
    if repetitions or not walks:
        lanes.append(repetitions or _repetitions(motion))
    lanes += [gaps, timeline.repair_lane(motion)]
    longest = sorted(gaps.marks, key=lambda gap: gap.start - gap.end)[: timeline.MOST_MOMENTS]
    moments = [Moment((gap.start + gap.end) / 2, gap.text, "gap", "gap") for gap in longest]
    moments = sorted(moments + timeline.repair_moments(motion), key=lambda moment: moment.time)

    panels, of_curves = recording_panels(motion, gait, thinning)
    notes = [_described(motion, seen, len(gaps.marks), len(lanes[-1].marks)), *thinning.notes]
    notes += ["Its markers do not fit; view a shorter stretch to see them."] * bool(
        motion.markers and not markers
    )
    notes += ["Repetitions were found without a reference."] * any(
        lane.name == "Repetitions" and bool(lane.marks) and not repetitions for lane in lanes
    )
    return Scene(
        "Movement",
        rate,
        stage,
        figures,
        [*notes, *of_curves, *motion.assumptions],
        [lane for lane in lanes if lane.marks],
        panels,
        moments,
        first=float(np.isnan(positions[..., 0]).sum(axis=1).argmin() / rate),
        point=motion.joints[_busiest(positions)],
    )


def _gait(motion: Motion) -> GaitAnalysis | None:
    try:
        return measure_gait(motion, graph="natural", events="auto", cutoff_hz=6.0, alone=True)
    except MotionError:  # what cannot be analysed can still be watched
        return None


def _events(motion: Motion, gait: GaitAnalysis | None) -> list[tuple[Event, str]]:
    if gait and len(gait.events):
        return [(Event(*row[:3]), row[3]) for row in gait.events.itertuples(index=False)]
    return [(event, "annotated") for event in motion.annotations]


def _repetitions(motion: Motion) -> Lane:
    """Those of a recording that is mostly a set of one movement, found with itself as the reference."""
    from gftmocap.quality.assessment.aligned import own_repetitions

    return timeline.repetition_lane(own_repetitions(motion) if motion.duration < _LONGEST_SET_S else ())


def _as_recorded(recorded: Motion, motion: Motion, thinning: Thinning, size: float) -> list[Figure]:
    """Crosses where the file has the points that repair moved. These are single frames, and not smoothed."""
    before, after = (m.markers or m for m in (recorded, motion))
    names = before.joints if isinstance(before, Motion) else before.labels
    if not motion.repair_log.repairs or before.positions.shape != after.positions.shape:
        return []
    was, now = before.positions[:: thinning.every], after.positions[:: thinning.every]
    moved = ~(length(was - now) < size / 1000) & ~np.isnan(was[..., 0])
    if not (which := np.flatnonzero(moved.any(axis=0))).size:
        return []
    paths = np.where(moved[:, which, None], was[:, which], np.nan)
    crosses = staging.figure("As recorded", [names[i] for i in which], paths, size, links=(), colour="gap")
    return [replace(crosses, style="crosses", faces=())]


def _busiest(positions: Array) -> int:
    return int(np.nansum(np.diff(positions, axis=0) ** 2, axis=(0, 2)).argmax())


def _described(motion: Motion, seen: tuple[str, ...], gaps: int, repairs: int) -> str:
    said = [f"{motion.n_frames} frames at {motion.rate:.4g} Hz, on the axes as read."]
    if gaps or repairs:
        said.append(f"{number_of(repairs, 'repair')} and {number_of(gaps, 'gap')}.")
        said += ["A hollow joint was filled in."] * bool(motion.repair_log.filled)
        said += [f"The list has the longest {timeline.MOST_MOMENTS} of each."] * (
            max(gaps, repairs) > timeline.MOST_MOMENTS
        )
    else:
        said.append("Nothing needed repair.")
    if never := [joint for joint in motion.joints if joint not in seen]:
        said.append(f"Never seen: {timeline.in_words(never)}.")
    if lacking := [LACKS[name] for name in ("depth", "scale") if name in motion.lacks]:
        said.append(f"The recording lacks {' and '.join(lacking)}.")
    return " ".join(said)
