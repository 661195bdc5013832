"""From a Motion to its GaitAnalysis."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.gait.annotations import EVENT_SOURCES, choose_events
from gftmocap.gait.asymmetry import body_asymmetry, limb_asymmetry, weaker_side
from gftmocap.gait.curves import Curves, curve_measures, gait_curves, no_curves
from gftmocap.gait.cycles import LEG_JOINTS, Cycles, cut_cycles, guide_of, no_cycles
from gftmocap.gait.events import FEET, RECIPE, find_steps
from gftmocap.gait.forces import force_curves
from gftmocap.gait.measures import OF_CURVES, shown
from gftmocap.gait.plates import clean_contacts, contact_events
from gftmocap.gait.result import GaitAnalysis
from gftmocap.gait.spatiotemporal import spatiotemporal
from gftmocap.gait.spectra import arm_leg_phase_deg
from gftmocap.gait.summary import summarise
from gftmocap.gait.turns import find_turns, is_inner, turn_measures
from gftmocap.kinematics.definitions import check_source
from gftmocap.lacks import LACKS, lacking_parts
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body, Recipe, leg_length, prepare, repair
from gftmocap.preprocess.joints import seen_joints, usable_joints, without_lone
from gftmocap.skeleton import SIDES, STANDARD_JOINTS, standard_subset
from gftmocap.spectral import graph_name, resolve_basis
from gftmocap.vectors import length, quantile

if TYPE_CHECKING:
    from gftmocap.spectral import Basis, GraphLike

_logger = logging.getLogger(__name__)

_OF_CONTACT = ("stance_time_s", "swing_time_s", "stance_pct", "swing_pct", "double_support_pct", "flight_pct")
_SURE_WALK_PCT = 13  # of double support; from the hips alone, a jog seems to have up to 11
_UNTIMED = (
    "This may be a run, whose flight does not show when it is measured from the hips. Phases are blank."
)


def analyse_gait(
    motion: Motion,
    *,
    graph: GraphLike = "natural",
    events: str = "auto",
    angles: str = "auto",
    cutoff_hz: float | None = 6.0,
) -> GaitAnalysis:
    """Events, cycles, spatiotemporal measures, gait spectra and asymmetry of one walk or run.

    The recording is repaired first, and a tilted sensor levelled. One that is not gait, or that lacks a leg,
    gives an analysis with no valid cycle and a `reason`. A measure that needs what it lacks is NaN.

    Args:
        motion: A recording with hips, knees and ankles.
        graph: A graph's name, file, networkx graph or Basis. A named graph adapts to the recording, and
            leaves out a pair of joints whose gaps would cost most of the cycles. To hold several trials to
            the same joints, give a graph or a Basis.
        events: "auto" takes the recording's annotated events if they fit, then clean contacts on force
            plates, and detects the rest. "plates" leaves out the annotations; "annotated" and "detected" take
            only the one kind.
        angles: The `source` of `joint_angles`. The result's `angle_definition` is the one used.
        cutoff_hz: The low-pass for lengths, angles and spectra, or None for neither it nor repair. Event
            detection has its own.

    Examples:
        >>> gait = gm.analyse_gait(gm.synthetic.walk(stride_time_s=1.0, stride_length_m=1.3))
        >>> gait.summary[["speed_m_s", "cadence_steps_min", "stance_pct"]].astype(float).round(1).to_dict()
        {'speed_m_s': 1.3, 'cadence_steps_min': 120.0, 'stance_pct': 62.0}
    """
    analysis = measure_gait(
        motion, graph=graph, events=events, angles=angles, cutoff_hz=cutoff_hz, alone=True
    )
    for note in analysis.notes:
        if not analysis.basis or note not in analysis.basis.notes:  # the graph has logged its own
            _logger.warning(note)
    return analysis


def measure_gait(
    motion: Motion,
    *,
    graph: GraphLike,
    events: str,
    cutoff_hz: float | None,
    angles: str = "auto",
    alone: bool = False,
    mended: Motion | None = None,
) -> GaitAnalysis:
    """`analyse_gait` for one trial of many: it leaves its notes on the result, and out of the log.

    The graph is then what the trials share, so unless the trial is `alone` it has no say in which cycles are
    valid. The measures of arms and legs never depend on its joints. `mended` is as for `prepare`.
    """
    if events not in EVENT_SOURCES:
        raise MotionError(f"events must be {', '.join(EVENT_SOURCES)}, not {events!r}.")
    check_source(angles)
    recipe, seen = replace(RECIPE, cutoff_hz=cutoff_hz or None, repair=bool(cutoff_hz)), seen_joints(motion)
    if absent := [joint for joint in LEG_JOINTS if joint not in seen]:
        return _without_legs(motion, recipe, f"gait needs both legs, but there is no {', '.join(absent)}")
    try:
        leg_length(motion)
    except MotionError:
        reason = "the legs have no length: their joints coincide or are never seen together"
        return _without_legs(motion, recipe, reason)

    given = None if graph_name(graph) else _own_basis(graph, motion)
    needed = {*STANDARD_JOINTS, *FEET, *(given.joints if given else ())}
    mended = (mended or repair(motion)) if recipe.repair else motion
    body = prepare(motion, recipe, [joint for joint in seen if joint in needed], mended=mended)
    leg, steps = leg_length(body.rough), find_steps(body.rough)
    contacts, broken = clean_contacts(body.rough, steps, leg)
    on_plates = contact_events(contacts)
    chosen, notes = choose_events(body.rough.annotations, on_plates, steps.events, events, steps.swing_s)
    ground = steps.ground.velocity.mean(axis=1)
    guide = guide_of(body)
    cut = cut_cycles(body, guide, list(chosen), ground, leg)
    own = _own_joints(cut if "" in cut.reason else cut.turning(), recipe)
    basis = given or resolve_basis(graph, own)
    straight, turning = (kind.flag_unseen(basis.joints if alone else own) for kind in (cut, cut.turning()))

    lacks = motion.lacks | lacking_parts(own) & {"arms"}
    if not steps.ground.steady and "travel" not in lacks and "" in straight.reason:
        lacks |= {"travel"}
        notes.append("The standing ankles are too unsteady to show the belt's speed, so lengths are blank.")
    turns = find_turns(guide, replace(cut, turn_reason=turning.reason), list(chosen), body.start_s)
    of_turns = turn_measures(turns, turning.valid(), leg) if turns else {}
    lacks |= set() if turns else {"turns"}
    speeds = _ankle_speeds(guide, body.start_s, ground, motion.n_frames)

    def analysis_of(cycles: Cycles, of_turning: GaitAnalysis | None) -> GaitAnalysis:
        valid = cycles.valid()
        curves = gait_curves(mended, valid, body.start_s, angles, recipe.cutoff_hz)
        curves = curves.with_forces(force_curves(guide, valid, contacts), on_plates=bool(contacts))
        on_graph, lacking = valid.of(basis.joints), lacks | curves.lacks
        measures = _measures(on_graph if tuple(own) == basis.joints else valid.of(own), on_graph, curves, leg)
        if untimed := "travel" in motion.lacks and quantile(measures["double_support_pct"]) < _SURE_WALK_PCT:
            measures |= {key: measures[key] * np.nan for key in _OF_CONTACT}
        whole = on_graph.flag_unseen(basis.joints).valid()
        summary = summarise(valid.side, measures, whole) | of_turns
        summary |= {"leg_length_m": leg, "repaired_pct": 100 * body.repaired if len(valid.side) else np.nan}
        return GaitAnalysis(
            name=motion.name,
            summary=pd.Series(shown(summary, lacking), dtype=float, name=motion.name),
            basis=basis,
            recipe=recipe,
            lacks=lacking,
            cycle_curves=shown(curves.values, lacking),
            angle_definition=curves.definition,
            rate=motion.rate,
            treadmill=bool(len(valid.side) and ground.any() and "travel" not in motion.lacks),
            reason="" if len(valid.side) else _why_none(cycles, len(chosen), events),
            notes=(
                *broken,
                *notes,
                *_notes(body, valid, motion.lacks),
                *[_UNTIMED] * untimed,
                *curves.notes,
                *basis.notes,
            ),
            event_sources={e._replace(time=e.time + body.start_s): source for e, source in chosen.items()},
            cycle_columns=_columns(cycles, measures, curves.definition.name, body.start_s, lacking),
            _speeds=speeds,
            _sides=valid.side,
            _whole=whole,
            _leg=leg,
            turning=of_turning,
            _turns=tuple(turns),
        )

    return analysis_of(straight, analysis_of(turning, None) if turns else None)


def gait_asymmetry(motion: Motion, *, events: str = "auto", cutoff_hz: float | None = 6.0) -> pd.DataFrame:
    """The asymmetry of each valid gait cycle: 0 for symmetric gait, and ½ when one side is still.

    For a cycle x(φ) relative to the pelvis, with its mean removed, and the mirror M:

        asymmetry = ‖(x(φ) − M x(φ + ½)) / 2‖² / ‖x‖²

    The columns are the cycle's `side`, `start_s` and `end_s`; `asymmetry`, `asymmetry_legs` and
    `asymmetry_arms`, each with its `_root`; `asymmetry_side`, the side that clearly moves less; and postural
    asymmetry. Cycles with turns or gaps are left out, and a recording that is not gait gives no rows. See
    `analyse_gait` for the flagged cycles, and the split by mode, harmonic, axis and joint.

    Args:
        motion: A recording with hips, knees and ankles.
        events, cutoff_hz: As for `analyse_gait`.

    Examples:
        >>> cycles = gm.gait_asymmetry(gm.synthetic.walk(left_arm_scale=0.0))
        >>> cycles[["asymmetry_legs", "asymmetry_arms"]].mean().round(2).to_dict()
        {'asymmetry_legs': 0.0, 'asymmetry_arms': 0.5}
    """
    motion.indices(LEG_JOINTS)
    analysis = analyse_gait(motion, events=events, cutoff_hz=cutoff_hz)
    if analysis.reason:
        _logger.warning("%s: %s.", motion.name, analysis.reason)
    cycles = analysis.cycles
    columns = ["cycle", "side", "start_s", "end_s", *cycles.filter(like="asymmetry")]
    table = cycles.loc[cycles["valid"], columns].reset_index(drop=True)
    table.attrs["notes"] = analysis.notes
    return table


def _own_basis(graph: GraphLike, motion: Motion) -> Basis:
    basis = resolve_basis(graph, motion)
    if lone := [joint for joint in basis.joints if joint not in without_lone(basis.joints)]:
        raise MotionError(f"{basis.name}: asymmetry needs both sides, but {', '.join(lone)} has no twin.")
    return basis


def _own_joints(cycles: Cycles, recipe: Recipe) -> Sequence[str]:
    """The standard joints that are usable when each fit cycle counts as one frame."""
    fit = cycles.valid()
    if not len(fit.side):
        return standard_subset(without_lone(cycles.joints))
    seen = np.where((fit.gaps | fit.filled)[..., None], np.nan, np.zeros(3))
    return standard_subset(usable_joints(Motion(seen, cycles.joints, 1), recipe))


def _notes(body: Body, valid: Cycles, lacks: Set[str]) -> list[str]:
    notes = []
    if body.repaired:
        notes.append(
            f"{100 * body.repaired:.2g}% of the positions were repaired; `gftmocap repair` lists them."
        )
    if body.levelled:
        notes.append(
            "The body and the floor lean together, so the sensor is taken to be tilted, and levelled."
        )
    if valid.backward.any():
        notes.append("The person moves backwards, or else the file has left and right swapped.")
    if lacking := [LACKS[name] for name in ("depth", "scale", "travel") if name in lacks]:
        notes.append(f"The recording lacks {' and '.join(lacking)}, so the measures that need it are blank.")
    return notes


def _ankle_speeds(motion: Motion, start_s: float, ground: Array, n_frames: int) -> Array:
    """On the recording's own clock, with NaN at the ends that were left out."""
    speeds = np.full((n_frames, 2), np.nan)
    if motion.n_frames > 1:
        ankles = motion.positions[:, motion.indices(f"{side}_ankle" for side in SIDES)]
        velocity = np.gradient(ankles, 1 / motion.rate, axis=0) - ground[:, None]
        speeds[round(start_s * motion.rate) :][: motion.n_frames] = length(velocity)
    return speeds


def _measures(own: Cycles, on_graph: Cycles, curves: Curves, leg: float) -> dict[str, Array]:
    of_curves = curve_measures(curves.values, own)
    of_poses = [
        body_asymmetry(whole, leg)
        | limb_asymmetry(limbs)
        | {"arm_leg_phase_deg": arm_leg_phase_deg(limbs, leg)}
        for whole, limbs in zip(on_graph.blocks(), own.blocks(), strict=True)
    ]
    return {
        **spatiotemporal(own, leg),
        **{key: of_curves[key] for key in OF_CURVES},
        **{key: np.concatenate([block[key] for block in of_poses]) for key in of_poses[0]},
    }


def _columns(
    cycles: Cycles, measures: Mapping[str, Array], angles: str, start_s: float, lacks: Set[str]
) -> dict[str, Any]:
    valid = cycles.reason == ""
    spread = np.full((len(measures), len(valid)), np.nan)
    spread[:, valid] = list(measures.values())
    columns = shown(dict(zip(measures, spread, strict=True)), lacks)
    balances = columns["amplitude_si_pct"]
    return {
        "cycle": np.arange(1, len(valid) + 1),
        "side": np.array(SIDES)[cycles.side],
        "start_s": cycles.start + start_s,
        "end_s": cycles.end + start_s,
        "valid": valid,
        "reason": cycles.reason,
        "direction": np.where(cycles.backward, "backward", "forward"),
        "kind": np.where(cycles.turns, "turning", "straight"),
        "leg": np.select([is_inner(cycles) == 1, is_inner(cycles) == 0], ["inner", "outer"], ""),
        **shown({"turn_deg": cycles.turn_deg}, lacks),
        **columns,
        "asymmetry_side": weaker_side(balances, balances, pooled=False),
        "angle_definition": np.full(len(valid), angles),
    }


def _why_none(cycles: Cycles, n_events: int, source: str) -> str:
    if len(cycles.side):
        counts = sorted(Counter(cycles.reason.tolist()).items(), key=lambda item: (-item[1], item[0]))
        return f"every gait cycle is flagged: {', '.join(f'{reason} ({n})' for reason, n in counts)}"
    if n_events:
        return "no whole gait cycle: no foot strikes twice in a row"
    if source == "annotated":
        return "the recording has no annotated events"
    return "no walking or running was found"


def _without_legs(motion: Motion, recipe: Recipe, reason: str) -> GaitAnalysis:
    cycles = no_cycles(LEG_JOINTS)
    curves = no_curves()
    measures = _measures(cycles, cycles, curves, np.nan)
    return GaitAnalysis(
        name=motion.name,
        summary=pd.Series(summarise(cycles.side, measures, cycles), dtype=float, name=motion.name),
        basis=None,
        recipe=recipe,
        lacks=motion.lacks,
        cycle_curves=curves.values,
        angle_definition=curves.definition,
        rate=motion.rate,
        treadmill=False,
        reason=reason,
        notes=(),
        event_sources={},
        cycle_columns=_columns(cycles, measures, curves.definition.name, 0, motion.lacks),
        _speeds=np.empty((0, 2)),
        _sides=cycles.side,
        _whole=no_cycles(()),
        _leg=np.nan,
    )
