"""A comparison in plain words and real units."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array, runs
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.comparison import Check, Comparison
from gftmocap.quality.movement.angles import ANGLES, differences
from gftmocap.vectors import Mask

_SPREADS = 2.5  # a finding lies this many standard deviations outside the references
_NOISE_DEG = 2.0
_SHORTEST_S = 0.2
_MOST_ANGLES_A_LIMB = 2


class Finding(NamedTuple):
    """One thing that differs. `amount` is in `unit`, and `text` says it all."""

    limb: str
    measure: str
    amount: float
    unit: str
    start_s: float
    end_s: float
    text: str


def findings(comparison: Comparison) -> list[Finding]:
    """What lies outside the band of normal variation: the worst limb first, and its main cause first."""
    posture, timing = comparison.posture, comparison.timing
    of_posture, of_timing = [*_shaking(comparison), *_angles(comparison)], []
    if comparison.steadiness > 0.5:
        unfinished = list(_unfinished(comparison))
        of_posture = [*unfinished, *of_posture, *_ranges(comparison)]
        of_timing = [] if unfinished else list(_timings(comparison))
    found = []
    for limb in np.argsort(-np.hypot(posture, timing), kind="stable"):
        ordered = of_posture + of_timing if posture[limb] >= timing[limb] else of_timing + of_posture
        found += [finding for finding in ordered if finding.limb == limbs.NAMES[limb]]
    return found


def _words(limb: int) -> str:
    return limbs.NAMES[limb].replace("_", " ")


def _throughout(
    comparison: Comparison, limb: int, measure: str, amount: float, unit: str, text: str
) -> Finding:
    start, end = comparison.times[[0, -1]]
    return Finding(limbs.NAMES[limb], measure, float(amount), unit, start, end, text)


def _shaky_limbs(comparison: Comparison) -> dict[int, float]:
    shake = comparison.limb_shake
    return {int(limb): shake[limb] for limb in np.flatnonzero(shake > _SPREADS * _NOISE_DEG)}


def _shaking(comparison: Comparison) -> Iterator[Finding]:
    for limb, shake in _shaky_limbs(comparison).items():
        text = f"{_words(limb)} shakes, or is badly tracked: {shake:.0f}° more jitter than the reference"
        yield _throughout(comparison, limb, "shake", shake, "deg", text)


def _angles(comparison: Comparison) -> Iterator[Finding]:
    template, times = comparison.template, comparison.times
    degrees, ways = differences(comparison.directions, template.nodes)
    candidates: dict[int, list[tuple[float, Finding]]] = {}
    for column, angle in enumerate(ANGLES):
        limb = int(limbs.LIMB_OF[angle.segments[0]])
        size = np.abs(degrees[:, column]) * comparison.seen[:, angle.segments].all(axis=1)
        # A segment with a small share in its limb is tracked less well.
        share = min(2 * limbs.SHARES[limb, angle.segments[0]], 1)
        noise = _NOISE_DEG / np.sqrt(share)
        limit = _SPREADS * np.hypot(template.angle_spread[:, column] * template.leeway[limb], noise)
        if (episode := _worst_episode(size, size > limit, np.sign(degrees[:, column]), times)) is None:
            continue
        peak, start, end = episode
        way = angle.ways[int(ways[peak, column])]
        text = f"{angle.part} {size[peak]:.0f}° {way} than the reference, {start:.1f}–{end:.1f} s"
        finding = Finding(
            limbs.NAMES[limb], angle.name, float(degrees[peak, column]), "deg", start, end, text
        )
        candidates.setdefault(limb, []).append((share * size[peak] / limit[peak], finding))
    for limb in candidates.keys() - _shaky_limbs(comparison).keys():
        yield from (finding for _, finding in sorted(candidates[limb], reverse=True)[:_MOST_ANGLES_A_LIMB])


def _worst_episode(size: Array, outside: Mask, sign: Array, times: Array) -> tuple[int, float, float] | None:
    """The peak of the largest lasting stretch outside the band, and when it is at least half as large."""
    stretches = [
        (start, stop)
        for side in (sign > 0, sign < 0)
        for start, stop in runs(outside & side)
        if times[stop - 1] - times[start] >= _SHORTEST_S
    ]
    if not stretches:
        return None
    start, stop = max(stretches, key=lambda pair: size[slice(*pair)].max())
    peak = start + int(size[start:stop].argmax())
    large = start + np.flatnonzero(size[start:stop] >= size[peak] / 2)
    first, last = np.interp([large[0] - 0.5, large[-1] + 0.5], np.arange(len(times)), times)
    return peak, float(first), float(last)


def _outside(check: Check, noise: Array | float, share: Array) -> list[int]:
    """The limbs of the exercise whose check is outside the band."""
    outside = np.abs(check.difference) > _SPREADS * np.hypot(check.spread, noise)
    return [int(limb) for limb in np.flatnonzero(outside & (share > 0.5))]


def _unfinished(comparison: Comparison) -> Iterator[Finding]:
    limb, measures = int(comparison.shortfall.argmax()), comparison.measures
    if comparison.unfinished > 0.4 and measures.range_deg[limb] > _SPREADS * _NOISE_DEG:
        percent = 100 * measures.end_share[0]
        text = f"the movement does not come back: it ends {percent:.0f}% as far from its start as it went"
        yield _throughout(comparison, limb, "unfinished", percent, "%", text)


def _ranges(comparison: Comparison) -> Iterator[Finding]:
    checks, (alone, paired) = comparison.checks, comparison.template.shares
    done = comparison.measures.range_deg

    def moves(limb: int) -> str:
        return f"{_words(limb)} moves through {done[limb]:.0f}°"

    short = [
        limb for limb in _outside(checks["range"], _NOISE_DEG, alone) if checks["range"].difference[limb] < 0
    ]
    for limb in short:
        less = checks["range"].difference[limb]
        text = f"{moves(limb)}, the reference through {done[limb] - less:.0f}°"
        yield _throughout(comparison, limb, "range", less, "deg", text)
    for limb in _outside(checks["side_range"], _NOISE_DEG, paired):
        other = limbs.OTHER_SIDE[limb]
        if limb not in short and checks["side_range"].difference[limb] < 0 and done[limb] < done[other]:
            text = f"{moves(limb)}, the {_words(other)} through {done[other]:.0f}°"
            yield _throughout(comparison, limb, "side_range", done[limb] - done[other], "deg", text)


def _timings(comparison: Comparison) -> Iterator[Finding]:
    checks, (alone, paired) = comparison.checks, comparison.template.shares
    duration = comparison.measures.duration_s[0]
    apart = _outside(checks["side_turn"], 0.015, paired)
    for limb in apart:
        if (late := checks["side_turn"].difference[limb] * duration) > 0:
            text = f"{_words(limb)} {late:.2f} s behind the {_words(limbs.OTHER_SIDE[limb])}"
            yield _throughout(comparison, limb, "side_lag", late, "s", text)
    leading = int(np.argmax(alone * comparison.timing))
    if leading not in apart and leading in _outside(checks["turn"], 0.016, alone):
        late = checks["turn"].difference[leading] * duration
        pace = "slower out and quicker back" if late > 0 else "quicker out and slower back"
        text = f"{_words(leading)} {pace} than the reference"
        yield _throughout(comparison, leading, "rhythm", late, "s", text)
    if _outside(checks["tempo"], 0.08, alone):
        usual = duration / np.exp(checks["tempo"].difference[0])
        text = f"the movement takes {duration:.1f} s, the reference {usual:.1f} s"
        yield _throughout(comparison, leading, "tempo", duration - usual, "s", text)
